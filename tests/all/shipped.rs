//! `std:NAME`, and `.pdll` files as far as a script can stand in for `mlir-pdll`.

use crate::sandbox::Sandbox;

#[test]
fn a_shipped_set_goes_wherever_a_pattern_file_does() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.mlir",
        "func.func @f(%x: i8, %c: i1) -> i8 {
           %p = ub.poison : i8
           %s = arith.select %c, %p, %x : i8
           %d = arith.subi %s, %x : i8
           return %d : i8
         }",
    );
    let direct = sandbox.output("pdlvm apply std:arith --with std:poison in.mlir");
    assert!(direct.contains("arith.constant 0 : i8") && !direct.contains("subi"), "{direct}");
    assert_eq!(sandbox.output("pdlvm compile std:arith std:poison -o s.pdlbc && pdlvm apply s.pdlbc in.mlir"), direct);
    sandbox.refusal("pdlvm apply std:arit in.mlir", 1, &["`std:arit`", "`std:arith`"]);
}

#[test]
fn only_the_sets_that_mlir_can_run_have_a_text() {
    use pdlvm::shipped::{all_names, bytecode, names, pdll, text};
    assert!(names().all(|name| text(name).is_some()));
    assert!(all_names().all(|name| bytecode(name).is_some() && pdll(name).is_some()));
    assert_eq!(Vec::from_iter(all_names().filter(|name| text(name).is_none())), ["retype", "scf", "cf"]);
}

/// A sandbox in which `./tool` runs `script`.
fn with_tool(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("tool", format!("#!/bin/sh\n{script}\n"))
        .write("p.pdll", "")
        .write("in.mlir", "\"t.a\"() : () -> ()");
    sandbox.write("p.mlir", "pdl.pattern : benefit(1) { %op = operation \"t.a\"  rewrite %op { erase %op } }");
    sandbox.output("chmod +x tool");
    sandbox
}

#[test]
fn pdll_goes_through_the_named_program_with_the_include_folders() {
    let sandbox = with_tool("echo \"$@\" > arguments; for last; do :; done; cp \"$last/natives.pdll\" .; cat p.mlir");
    assert!(!sandbox.output("pdlvm apply p.pdll in.mlir -I one -Itwo --mlir-pdll ./tool").contains("t.a"));
    assert!(sandbox.read("arguments").starts_with("-x=mlir p.pdll -I one -I two -I "));
    assert_eq!(sandbox.read("natives.pdll"), sandbox.output("pdlvm natives --pdll"));
}

#[test]
fn an_error_from_mlir_pdll_is_a_failure_whatever_its_exit_code() {
    let apply = "pdlvm apply p.pdll in.mlir --mlir-pdll ./tool";
    with_tool("echo 'p.pdll:1:1: error: no good' >&2; cat p.mlir").refusal(apply, 1, &["p.pdll:1:1: error: no good"]);
    with_tool("echo broken >&2; exit 1").refusal(apply, 1, &["broken"]);
    let warned = with_tool("echo 'p.pdll:1:1: warning: odd' >&2; cat p.mlir").run(apply);
    assert!(warned.code == Some(0) && warned.stderr.contains("warning: odd"), "{warned:?}");
}

#[test]
fn a_missing_mlir_pdll_comes_with_how_to_get_it() {
    let script = "program=$(command -v pdlvm); PATH=/nowhere \"$program\" apply p.pdll in.mlir --mlir-pdll mlir-pdll";
    with_tool("").refusal(script, 1, &["`mlir-pdll`", "mlir-22-tools", "--mlir-pdll"]);
}
