//! `compile --emit cpp`. The tests of hosts/mlir compile and run what it writes.

use crate::sandbox::Sandbox;

const PATTERNS: &str = "Constraint IsWide(x: Value) [{
  return success(x.getType().isInteger(64));
}];
Pattern { let root = op<t.old>(x: Value); IsWide(x); erase root; }
";

#[test]
fn the_file_holds_the_bytecode_and_each_body_at_its_line() {
    let sandbox = Sandbox::new();
    let cpp = sandbox.write("p.pdll", PATTERNS).output("pdlvm compile p.pdll --emit cpp");
    assert!(cpp.contains("registerConstraintFunction(\"IsWide\""), "{cpp}");
    let body = cpp.split_once("#line 1 \"p.pdll\"\n").unwrap().1;
    assert_eq!(body.lines().nth(1), Some("  return success(x.getType().isInteger(64));"));

    sandbox.output("pdlvm compile p.pdll -o p.pdlbc");
    let numbers = cpp.split_once("bytecode[] = {").unwrap().1.split_once('}').unwrap().0;
    let bytes = Vec::from_iter(numbers.split(',').filter_map(|number| number.trim().parse::<u8>().ok()));
    assert_eq!(bytes, std::fs::read(sandbox.path("p.pdlbc")).unwrap());
}

#[test]
fn one_name_cannot_have_two_bodies() {
    let sandbox = Sandbox::new();
    sandbox.write("p.pdll", PATTERNS).write("q.pdll", PATTERNS.replace("64", "32"));
    let words = ["two natives in C++ are called `IsWide`", "p.pdll:1:", "q.pdll:1:"];
    sandbox.refusal("pdlvm compile p.pdll q.pdll --emit cpp", 1, &words);
}
