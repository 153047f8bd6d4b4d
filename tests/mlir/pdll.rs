//! What pdlvm must know of a `.pdll` file beyond the PDL that `mlir-pdll` makes of it.

use crate::sandbox::Sandbox;

const RULE: &str = "Pattern { let root = op<t.a> {a = a: Attr}; is_zero(a); erase root; }\n";

#[test]
fn a_body_in_cpp_never_runs_the_standard_native_of_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mlir", "\"t.a\"() {a = 0} : () -> ()").write("p.pdll", format!("#include \"own.pdll\"\n{RULE}"));
    for body in ["[{ return failure(); }]", "\"return failure();\""] {
        sandbox.write("own.pdll", format!("Constraint is_zero(a: Attr) {body};"));
        for script in ["pdlvm apply p.pdll in.mlir", "pdlvm compile p.pdll | pdlvm apply - in.mlir"] {
            sandbox.refusal(script, 1, &["`is_zero`, whose body is C++", "p.pdll:2:", "delete the body"]);
        }
    }
    sandbox.write("own.pdll", "Constraint is_zero(a: Attr);\nConstraint unused(a: Attr) [{ return failure(); }];");
    assert!(!sandbox.output("pdlvm apply p.pdll in.mlir").contains("t.a"));

    let rewrite =
        "Rewrite copy_attrs(a: Op, b: Op) [{ }];\nPattern { let o = op<t.a>; rewrite o with { copy_attrs(o, o); }; }";
    sandbox.write("p.pdll", format!("\u{feff}{rewrite}")).refusal("pdlvm apply p.pdll in.mlir", 1, &["body is C++"]);
}

#[test]
fn no_output_replaces_an_included_file() {
    let sandbox = Sandbox::new();
    sandbox.write("p.pdll", format!("#include \"my rules/outer.pdll\"\n{RULE}"));
    sandbox.write("my rules/outer.pdll", "#include \"inner.pdll\"\n#include \"ops.td\"\n");
    sandbox.write("inner.pdll", "Constraint is_zero(a: Attr);").write("ops.td", "include \"mlir/IR/OpBase.td\"\n");
    for file in ["my rules/outer.pdll", "inner.pdll", "ops.td"] {
        let before = sandbox.read(file);
        sandbox.refusal(
            &format!("pdlvm compile p.pdll -I $(llvm-config-22 --includedir) -o '{file}'"),
            2,
            &["would overwrite the included file"],
        );
        assert_eq!(sandbox.read(file), before);
    }
}

#[test]
fn an_imported_definition_does_not_replace_an_included_file() {
    let sandbox = Sandbox::new();
    let dialect = "include \"mlir/IR/OpBase.td\"\ndef Toy : Dialect { let name = \"toy\"; }\n";
    sandbox.write("base.td", dialect).write("ops.td", "include \"base.td\"\ndef Toy_Done : Op<Toy, \"done\">;\n");
    let import = "pdlvm dialect import ops.td -I $(llvm-config-22 --includedir) -o base.td";
    sandbox.refusal(import, 2, &["would overwrite the included file"]);
    assert_eq!(sandbox.read("base.td"), dialect);
}
