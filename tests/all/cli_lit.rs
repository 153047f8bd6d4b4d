//! Command lines as lit tests and pipelines of `mlir-opt` spell them.

use crate::cli::{op, renaming, sample};
use crate::sandbox::Sandbox;

#[test]
fn any_option_may_have_one_dash() {
    let (sandbox, _) = sample();
    let options = "--split-input-file --verify-diagnostics --mlir-print-op-generic --allow-unregistered-dialect \
                   --driver=greedy --max-iterations 3";
    let result = sandbox.output(&format!("pdlvm apply p.mlir in.mlir {options}"));
    assert!(result.contains("\"arith.shli\""));
    assert_eq!(
        sandbox.output(&format!("pdlvm apply p.mlir in.mlir {} -oout && cat out", options.replace("--", "-"))),
        result
    );
    assert_eq!(
        sandbox.output("cp in.mlir ./-generic && pdlvm print -- -generic"),
        sandbox.output("pdlvm print in.mlir")
    );
}

#[test]
fn a_lone_file_with_no_ir_is_refused_with_how_to_read_standard_input() {
    let (sandbox, _) = sample();
    sandbox
        .output("(cat p.mlir; echo '// -----'; cat p.mlir) > parts; (echo 'module {'; cat p.mlir; echo '}') > nested");
    for file in ["p.mlir", "/dev/null", "nested", "parts --split-input-file", "p.mlir --with std:arith", "std:arith"] {
        sandbox.refusal(&format!("pdlvm apply {file} < in.mlir"), 2, &["write `-`", "standard input"]);
    }
    let result = sandbox.output("(cat p.mlir in.mlir; echo '// -----'; cat p.mlir) | pdlvm apply - --split-input-file");
    assert!(result.contains("arith.shli"));
}

#[test]
fn expected_errors_make_a_test_pass() {
    let sandbox = Sandbox::new();
    let bad = "%0 = arith.addi %x, %x : i32";
    let parts = [
        op("a"),
        format!("{bad} // expected-error {{{{`%x`}}}}\n"),
        format!("// expected-error@+2 {{{{`%x`}}}}\n\n{bad}\n"),
        format!("// expected-error @below {{{{`%x`}}}}\n// expected-note@below {{{{ignored}}}}\n{bad}\n"),
        format!("{bad}\n// expected-error-re@above {{{{`%{{{{[a-z]+}}}}`}}}}\n"),
        format!("// expected-error@unknown {{{{converge}}}}\n{}", op("loop")),
    ];
    sandbox.write("p", renaming("a", "b", 1) + &renaming("loop", "loop", 1)).write("in", parts.join("// -----\n"));
    let result = sandbox.output("pdlvm apply p in -split-input-file -verify-diagnostics -max-rewrites 9");
    assert_eq!(result, "module {\n  \"t.b\"() : () -> ()\n}\n");
}

#[test]
fn a_missing_or_an_unexpected_error_makes_a_test_fail() {
    let sandbox = Sandbox::new();
    for (text, words) in [
        (
            format!("// expected-error@+1 {{{{oops}}}}\n{}", op("a")),
            &["in:1:4", "expected error \"oops\" was not produced"][..],
        ),
        (
            "// expected-error {{`%x`}}\n%0 = arith.addi %x, %x : i32".into(),
            &["in:2:", "no `expected-error`", "not produced"],
        ),
        ("%0 = arith.addi %x, %x : i32".into(), &["in:1:", "`%x`"]),
        ("// expected-error-re {{{{(}}}}".into(), &["in:1:4"]),
    ] {
        sandbox.write("in", text).refusal("pdlvm print in --verify-diagnostics", 1, words);
    }
}

#[test]
fn a_name_for_mlirs_bytecode_never_gets_anything_else() {
    let (sandbox, _) = sample();
    sandbox.output("cp in.mlir text.mlirbc");
    for (command, words) in [
        ("apply p.mlir in.mlir -o out.mlirbc", "--via"),
        ("print in.mlir -o out.MLIRBC", "--via"),
        ("apply p.mlir text.mlirbc --out-dir out", "--via"),
        ("print in.mlir --via true --split-input-file -o out.mlirbc", "split"),
        ("compile p.mlir -o out.mlirbc", "another extension"),
        ("bench p.mlir --save-input out.mlirbc", "another extension"),
    ] {
        sandbox.refusal(&format!("pdlvm {command}"), 2, &["MLIR's bytecode", words]);
    }
    assert_eq!(sandbox.output("ls"), "in.mlir\np.mlir\ntext.mlirbc\n");
}

#[test]
fn via_takes_a_program_with_its_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write("my opt", "#!/bin/sh\necho \"$1|$2\" >> heard\necho 'module {}'\n").write("in", "");
    sandbox.output("chmod +x 'my opt' && pdlvm print in --via \"'./my opt' --first='a b' second\"");
    assert_eq!(sandbox.read("heard"), "--first=a b|second\n".repeat(2));
    assert_eq!(sandbox.output("pdlvm print in --via './my opt'"), "module {}\n");
    sandbox.refusal("pdlvm print in --via \"opt 'unclosed\"", 2, &["quote"]);
}
