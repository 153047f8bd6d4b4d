//! Input past each limit is refused, and large input is handled, under a cap on memory and on processor time.

use pdlvm::ir::limits::{MAX_AFFINE_OPERATORS, MAX_TEXT_BYTES};

use crate::sandbox::Sandbox;

/// Processor time does not depend on what else the machine does. Not every system can cap memory.
fn capped(command: &str) -> String {
    format!("ulimit -v 1000000 2>/dev/null; ulimit -t 120; {command}")
}

#[track_caller]
fn assert_refused(command: &str, file: &str, code: i32, words: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("file", file).write("empty", "");
    let message = sandbox.refusal(&capped(command), code, words);
    assert!(message.len() < 10_000, "the message takes {} bytes", message.len());
}

fn with_attr(attr: &str) -> String {
    format!("\"t.a\"() {{a = {attr}}} : () -> ()\n")
}

fn doubling_aliases(count: usize) -> String {
    let define = |number| format!("#a{} = [#a{number}, #a{number}]\n", number + 1);
    format!("#a0 = \"sixteen letters.\"\n{}", (0..count).map(define).collect::<String>())
}

#[test]
fn ir_past_a_limit_is_refused() {
    for text in [
        "\"t.a\"() ({".repeat(100_000),
        with_attr(&"[".repeat(100_000)),
        with_attr(&"tuple<".repeat(100_000)),
        doubling_aliases(60),
        doubling_aliases(18) + &with_attr("#a18").repeat(1000),
        with_attr("i16777216"),
        with_attr("1 : i65537"),
        with_attr(&format!("dense<[{}0]> : tensor<20001xi65536>", "1,".repeat(20_000))),
        with_attr(&format!("affine_map<(i)[n] -> (i{})>", " + n + i".repeat(MAX_AFFINE_OPERATORS))),
    ] {
        assert_refused("pdlvm print file", &text, 1, &["past the limit"]);
    }
}

#[test]
fn sizes_in_text_are_not_trusted() {
    assert_refused("pdlvm print file", "%0:4000000000 = \"t.a\"() : () -> i1", 1, &["error"]);
    assert_refused("pdlvm print file", "\"t.a\"(%0#4000000000) : (i1) -> ()", 1, &["error"]);
    assert_refused("pdlvm print file", &with_attr("dense<[1, 2]> : tensor<4000000000xi64>"), 1, &["error"]);
    let (sandbox, splat) = (Sandbox::new(), "dense<1> : tensor<4000000000x4000000000xi64>");
    assert!(sandbox.write("file", with_attr(splat)).output(&capped("pdlvm print file")).contains(splat));
}

#[test]
fn a_file_past_the_limit_is_not_read() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("file")).unwrap().set_len(MAX_TEXT_BYTES as u64 + 1).unwrap();
    sandbox.refusal(&capped("pdlvm print file"), 1, &["limit of 2 GiB"]);
}

#[test]
fn sizes_in_bytecode_are_not_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", roots(2, "")).output("pdlvm compile p.mlir -o p.pdlbc");
    let sound = std::fs::read(sandbox.path("p.pdlbc")).unwrap();
    for size in (16..80).step_by(4) {
        let mut bytes = sound.clone();
        bytes[size..size + 4].fill(0xff);
        pdlvm::vm::bytecode::repair_checksum(&mut bytes);
        sandbox.write("p.pdlbc", bytes).refusal(&capped("pdlvm disasm p.pdlbc"), 1, &["cut short"]);
    }
}

#[test]
fn a_definition_past_a_limit_is_refused() {
    let cases: String = (0..5000).map(|number| format!(" c{number}")).collect();
    let operands: String = (0..300).map(|number| format!("  operand o{number}: any\n")).collect();
    for body in [
        format!("enum e\n  stored i32\n  cases{cases}"),
        format!("op d.a\n{operands}"),
        format!("constraint c = {}i1", "like(".repeat(100_000)),
        format!("constraint c = {}i1", "i8 | ".repeat(100_000)),
        format!("op d.a\n  format {}", "(".repeat(100_000)),
        format!("op d.a\n  format attr-dict{}", " `a`".repeat(100_000)),
    ] {
        assert_refused("pdlvm print empty --dialect file", &format!("pdlvm-dialect 1\n{body}\n"), 1, &["at most"]);
    }
}

/// A pattern of `count` ops that use one value.
fn roots(count: usize, constraint: &str) -> String {
    let ops: String = (0..count).map(|at| format!("%op{at} = operation \"t.use\"(%x : !pdl.value)\n")).collect();
    let erasures: String = (0..count).map(|at| format!("erase %op{at}\n")).collect();
    format!("pdl.pattern : benefit(1) {{\n%x = operand\n{ops}{constraint}\nrewrite %op0 {{\n{erasures}}}\n}}\n")
}

#[test]
fn a_pattern_with_too_many_roots_is_refused() {
    assert_refused("pdlvm compile file -o out", &roots(129, ""), 1, &["the limit is 128"]);
}

#[test]
#[ignore = "it takes minutes without optimisation"]
fn nested_searches_through_users_are_bounded() {
    let never = "apply_native_constraint \"is_unused\"(%x : !pdl.value)";
    let ir = format!("%x = \"t.make\"() : () -> i1\n{}", "\"t.use\"(%x) : (i1) -> ()\n".repeat(100));
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", roots(12, never)).write("in.mlir", ir);
    sandbox.refusal(&capped("pdlvm apply p.mlir in.mlir"), 1, &["matching failed at `t.use`"]);
}

#[test]
#[ignore = "it takes minutes without optimisation"]
fn an_op_that_doubles_its_results_is_stopped_whatever_the_limit_on_rewrites() {
    let doubles = r#"pdl.pattern @doubles : benefit(1) {
      %all = types
      %root = operation "t.make" -> (%all : !pdl.range<type>)
      rewrite %root {
        %new = operation "t.make" -> (%all, %all : !pdl.range<type>, !pdl.range<type>)
        erase %root
      }
    }"#;
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", doubles).write("in.mlir", "%x = \"t.make\"() : () -> i1");
    for limit in ["", "--max-rewrites 1000"] {
        sandbox.refusal(&capped(&format!("pdlvm apply p.mlir in.mlir {limit}")), 3, &["converge", "@doubles"]);
    }
}

/// A `t.link` whose operand is a `t.done` becomes one too, and all stay in use.
const CHAIN: &str = r#"pdl.pattern : benefit(1) {
  %t = type  %all = operands
  %done = operation "t.done"(%all : !pdl.range<value>) -> (%t : !pdl.type)
  %x = result 0 of %done
  %root = operation "t.link"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root { %new = operation "t.done"(%x : !pdl.value) -> (%t : !pdl.type)  replace %root with %new }
}"#;

// Each of the following takes a second or so. Work that grew with the square of the size would be far past the cap.

#[test]
#[ignore = "it takes minutes without optimisation"]
fn a_long_chain_of_fused_locations_is_printed() {
    const LINKS: usize = 300_000;
    let link = |at: usize| format!("%{} = \"t.link\"(%{at}) : (i1) -> i1 loc(\"a.c\":{}:1)\n", at + 1, 1 + at % 2);
    let (sandbox, first) = (Sandbox::new(), "%0 = \"t.done\"() : () -> i1 loc(unknown)\n");
    sandbox.write("p.mlir", CHAIN);
    // A module's ops may use later ones, so the chain can also run against the order of printing.
    for links in [(0..LINKS).map(link).collect::<String>(), (0..LINKS).rev().map(link).collect()] {
        let text = sandbox
            .write("in.mlir", links + first)
            .output(&capped("pdlvm apply p.mlir in.mlir --locations --top-down"));
        assert_eq!((text.matches("t.done").count(), text.matches("fused[").count()), (LINKS + 1, 1));
    }
}

#[test]
#[ignore = "it takes minutes without optimisation"]
fn a_file_of_many_parts_keeps_its_lines() {
    const PARTS: usize = 50_000;
    let sandbox = Sandbox::new();
    sandbox.write("good", "\"t.a\"() : () -> ()\n// -----\n".repeat(PARTS)).write("bad", "?\n// -----\n".repeat(PARTS));
    let last = 2 * PARTS - 1;
    assert!(
        sandbox
            .output(&capped("pdlvm print good --split-input-file --locations"))
            .contains(&format!("\"good\":{last}:1"))
    );
    sandbox.refusal(&capped("pdlvm print bad --split-input-file"), 1, &[&format!("bad:{last}:1")]);
}

#[test]
#[ignore = "it takes minutes without optimisation"]
fn an_op_with_many_results_is_found_dead_once_all_are_unused() {
    const RESULTS: usize = 1_000_000;
    let (sandbox, types) = (Sandbox::new(), vec!["i8"; RESULTS].join(", "));
    sandbox.write("t.dialect", "pdlvm-dialect 1\nop t.many\n  result all: variadic any\n  effects none\n");
    let user = |at: usize| format!("%u{at} = arith.extsi %r#{at} : i8 to i16\n");
    for users in [(0..RESULTS).map(user).collect::<String>(), (0..RESULTS).rev().map(user).collect()] {
        sandbox.write("in.mlir", format!("%r:{RESULTS} = \"t.many\"() : () -> ({types})\n{users}"));
        assert_eq!(
            sandbox.output(&capped("pdlvm apply std:arith in.mlir --dialect t.dialect --top-down")),
            "module {\n}\n"
        );
    }
}
