//! `--via` with the real `mlir-opt`.

use crate::sandbox::Sandbox;

/// In a custom form that only MLIR knows.
const INPUT: &str = "\
func.func @f(%t: tensor<4xi32>, %i: index) -> i32 {
  %zero = arith.constant 0 : index
  %j = arith.addi %i, %zero : index
  %x = tensor.extract %t[%j] : tensor<4xi32>
  return %x : i32
}
";

fn sample() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", include_str!("../../examples/peepholes.mlir")).write("in.mlir", INPUT);
    sandbox
}

#[test]
fn text_and_bytecode_come_back_in_custom_form() {
    let sandbox = sample();
    sandbox.output("mlir-opt-22 in.mlir --emit-bytecode -o in.mlirbc");
    sandbox.refusal("pdlvm apply p.mlir in.mlir", 1, &["tensor.extract", "--via"]);
    sandbox.refusal("pdlvm apply p.mlir in.mlirbc", 1, &["binary bytecode", "--via"]);
    for input in ["in.mlir", "in.mlirbc", "- < in.mlirbc", "/dev/stdin < in.mlir"] {
        let result = sandbox.output(&format!("pdlvm apply --via mlir-opt-22 p.mlir {input}"));
        assert!(result.contains("tensor.extract %arg0[%arg1]") && !result.contains("arith"), "{result}");
    }
    assert!(sandbox.output("pdlvm print --via mlir-opt-22 in.mlir --generic").contains("\"tensor.extract\""));
}

#[test]
fn places_are_those_in_the_users_file() {
    let sandbox = sample();
    assert_eq!(
        sandbox.output("pdlvm match p.mlir in.mlir --via mlir-opt-22"),
        "in.mlir:3:8: @add_zero matches arith.addi\n"
    );
    assert!(sandbox.output("pdlvm print in.mlir --via mlir-opt-22 --locations").contains("\"in.mlir\":4:8"));
    sandbox.write("erase.mlir", "pdl.pattern : benefit(1) { %all = operands %types = types\n%op = operation \"tensor.extract\"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>) rewrite %op { erase %op } }");
    sandbox.refusal("pdlvm apply erase.mlir in.mlir --via mlir-opt-22", 1, &["in.mlir:4:8", "tensor.extract %t[%j]"]);
    sandbox.refusal(
        "echo '?' >> in.mlir; pdlvm print in.mlir --via mlir-opt-22",
        1,
        &["in.mlir:", "`mlir-opt-22` failed"],
    );
}

#[test]
fn a_split_file_stays_split_and_keeps_its_places() {
    let sandbox = sample();
    sandbox.write("in.mlir", [INPUT; 2].join("// -----\n"));
    let result = sandbox.output("pdlvm apply p.mlir in.mlir --via mlir-opt-22 --split-input-file");
    assert_eq!(result.split("// -----\n").filter(|part| part.contains("%arg0[%arg1]")).count(), 2, "{result}");
    let matches = sandbox.output("pdlvm match p.mlir in.mlir --via mlir-opt-22 --split-input-file");
    assert_eq!(matches, [3, 10].map(|line| format!("in.mlir:{line}:8: @add_zero matches arith.addi\n")).concat());
}
