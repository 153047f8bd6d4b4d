//! The facade's short way from text to rewritten IR.

use pdlvm::ir::{Module, PrintOptions, Value};
use pdlvm::vm::Natives;
use pdlvm::{Error, Patterns};

const PEEPHOLES: &str = include_str!("peepholes.mlir");
const SCALE: &str = include_str!("../../examples/scale.mlir");

fn apply_case(name: &str) -> Error {
    let read = |file| {
        std::fs::read_to_string(crate::sandbox::project(&format!("tests/cases/refusals/{name}/{file}"))).unwrap()
    };
    let applied = Patterns::compile("p.mlir", &read("patterns.mlir"))
        .and_then(|patterns| patterns.apply(&mut pdlvm::parse("i.mlir", &read("input.mlir"))?));
    applied.unwrap_err()
}

#[test]
fn stored_patterns_give_the_same_result_on_any_thread() {
    let compiled = Patterns::compile("peepholes.mlir", PEEPHOLES).unwrap();
    let stored = Patterns::load(compiled.program().as_bytes()).unwrap();
    let rewrite = |patterns: &Patterns<'_>| {
        let mut module = pdlvm::parse("scale.mlir", SCALE).unwrap();
        assert_eq!(patterns.apply(&mut module).unwrap().rewrites, 2);
        module.to_text(&PrintOptions::default())
    };
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| rewrite(&stored)).join().unwrap()), rewrite(&compiled));
}

#[test]
fn natives_may_borrow_from_the_caller() {
    let patterns = Patterns::compile("toy.pdll", include_str!("../../examples/toy/patterns.pdll")).unwrap();
    let mut module = pdlvm::parse("in.mlir", r#"%a = "t.a"() : () -> i1 %b = "toy.copy"(%a) : (i1) -> i1"#).unwrap();
    let (mut calls, mut natives) = (0, Natives::new());
    natives.constraint("is_argument", |_: &Module, _: Value| {
        calls += 1;
        true
    });
    assert_eq!(patterns.apply_with(&mut module, natives).unwrap().rewrites, 1);
    assert_eq!(calls, 1);
}

#[test]
fn each_step_has_its_own_error() {
    let error = pdlvm::parse("in.mlir", "func.func @f() -> i32 {\n  return\n}").err().unwrap();
    assert!(matches!(error, Error::Input(_)) && error.to_string().contains("in.mlir:2:3"), "{error}");
    assert!(matches!(Patterns::load(b"text"), Err(Error::Load(_))));
    assert!(matches!(apply_case("unbound-operand"), Error::Compile(_)));
    assert!(matches!(apply_case("native-missing"), Error::Link(_)));
    assert!(matches!(apply_case("erase-op-still-used"), Error::Apply(_)));
    assert!(matches!(apply_case("two-roots-dominance"), Error::InvalidResult(_)));
}
