//! What the importer knows of the C++ of projects outside MLIR, from a `.td` file that `pdlvm.toml` names.

use crate::sandbox::Sandbox;

const INPUT: &str = "%0 = own.weights dense<1> : tensor<2xi8>
%1 = own.size %0 : (tensor<2xi8>) -> tensor<2xi4>
%2 = own.pair %0, %1 : tensor<2xi8>, tensor<2xi4> -> i1
%3 = own.count -7
";

#[test]
fn their_forms_types_and_purity_are_imported() {
    let sandbox = Sandbox::new();
    let include = sandbox.output("llvm-config-22 --includedir");
    sandbox.write("pdlvm.toml", format!("include = ['{}']\ndialects = ['own.td']", include.trim()));
    sandbox.write("own.td", include_str!("conventions.td")).write("in.mlir", INPUT);
    let pdlvm = "XDG_CACHE_HOME=$PWD/cache pdlvm";

    let printed = sandbox.output(&format!("{pdlvm} print in.mlir"));
    assert!(INPUT.lines().all(|line| printed.contains(line)), "{printed}");
    sandbox.write("pure.pdll", "Pattern { let root = op<>; is_pure(root); erase root; }");
    let pure = sandbox.output(&format!("{pdlvm} match pure.pdll in.mlir"));
    assert!(pure.lines().count() == 2 && pure.contains("own.weights") && pure.contains("own.count"), "{pure}");

    sandbox.write("flip.pdll", "Pattern => replace op<own.size>(x: Value) with op<own.flip>(op<own.flip>(x));");
    let flipped = sandbox.output(&format!("{pdlvm} apply flip.pdll in.mlir"));
    assert!(flipped.contains("own.flip %0 : tensor<2xi8>\n"), "{flipped}");
    sandbox.write("size.pdll", "Pattern => replace op<own.flip>(x: Value) with op<own.size>(op<own.size>(x));");
    sandbox.refusal(&format!("{pdlvm} check size.pdll"), 1, &["own.size"]);
    sandbox.refusal(&format!("echo '%0 = own.number 1' | {pdlvm} print -"), 1, &["own.number"]);

    sandbox.write("pdlvm.toml", format!("include = ['{}']\ndialects = ['own.dialect']", include.trim()));
    let imported = sandbox.run("pdlvm dialect import own.td -o own.dialect --list-gaps");
    assert!(imported.stderr.contains("own.weights: its syntax is written in C++, and is taken to be"), "{imported:?}");
    assert_eq!(sandbox.output("pdlvm print in.mlir"), printed);
}
