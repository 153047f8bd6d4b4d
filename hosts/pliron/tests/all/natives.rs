//! The standard natives and `std:arith` on pliron's IR.

#[path = "../../examples/arith/dialect.rs"]
mod arith;

use pdl_vm::{Entity, Greedy, Kind, Matcher, ReadIr};
use pdlvm::ir::Module;
use pdlvm_natives::{ConstantIr, for_host};
use pdlvm_pliron::PlironHost;
use pliron::context::Context;
use pliron::operation::verify_operation;

use crate::{names, nested, parse, program};

/// Applies `std:arith`, and checks the names of the ops that remain and the values of the constants among them.
#[track_caller]
fn assert_folds(text: &str, ops: &str, constants: &[&str]) {
    let (program, mut host) = (program(pdlvm::shipped::text("arith").unwrap()), PlironHost::new(Context::new()));
    host.register_constant::<arith::ConstantOp>(pliron::ident!("value")).register::<arith::AddIOp>();
    let root = parse(&mut host, text);
    let mut matcher = Matcher::link(&program, &mut host, for_host()).unwrap();
    Greedy::new().run(&mut matcher, &mut host, root).unwrap();
    verify_operation(root, &host).unwrap();
    assert_eq!(names(&host, root).replace("arith.", ""), format!("{ops} func.return"));
    let values: Vec<_> = nested(&host, root).into_iter().filter_map(|op| host.op_constant(op)).collect();
    assert_eq!(values, constants.iter().map(|text| host.resolve_attr(text).unwrap()).collect::<Vec<_>>());
}

/// A function that returns what `op` gives for two constants of type `ty`, which it calls `a` and `b`.
fn function(op: &str, ty: &str, [a, b]: [&str; 2]) -> String {
    format!(
        "builtin.func @f: builtin.function <() -> ()> {{
           ^entry():
             a = arith.constant () [value: builtin.{a}] : builtin.{ty};
             b = arith.constant () [value: builtin.{b}] : builtin.{ty};
             result = arith.{op};
             func.return result
         }}"
    )
}

#[test]
fn the_shipped_set_folds_the_example() {
    let input = include_str!("../../examples/arith/input.pliron");
    assert_folds(input, "constant muli constant", &["42 : i32", "3.75 : f32"]);
}

#[test]
fn integers_fold_unless_the_result_is_undefined() {
    let bytes = |op: &str, numbers: [i8; 2]| {
        let [a, b] = numbers.map(|number| format!("integer <{number}: i8>"));
        function(op, "integer i8", [&a, &b])
    };
    let sum = |flags| {
        bytes(&format!("addi (a, b) [overflowFlags: arith.overflow <{flags}>] : builtin.integer i8"), [100, 101])
    };
    assert_folds(&sum("nuw"), "constant", &["-55 : i8"]);
    assert_folds(&sum("nsw, nuw"), "constant constant addi", &["100 : i8", "101 : i8"]);
    let quotient = |numbers| bytes("divsi (a, b) [] : builtin.integer i8", numbers);
    assert_folds(&quotient([-9, 2]), "constant", &["-4 : i8"]);
    assert_folds(&quotient([9, 0]), "constant constant divsi", &["9 : i8", "0 : i8"]);
    let is_less = "cmpi (a, b) [predicate: builtin.integer <2: i64>] : builtin.integer i1";
    assert_folds(&bytes(is_less, [-1, 1]), "constant", &["true"]);
}

#[test]
fn floats_fold_unless_a_flag_is_broken() {
    let product = |flags| {
        let op = format!("mulf (a, b) [fastmath: arith.fastmath <{flags}>] : builtin.fp16");
        function(&op, "fp16", ["half 512", "half 256"])
    };
    assert_folds(&product("nnan"), "constant", &["0x7C00 : f16"]);
    assert_folds(&product("ninf"), "constant constant mulf", &["512.0 : f16", "256.0 : f16"]);
}

/// Among these are a predicate, a name and the numbers around each width's ends. The types follow.
const ATTRS: &str = r#"true; 0 : i8; 3 : i8; 127 : i8; -128 : i8; -1 : i8; 2 : i64; -9223372036854775808 : i64; 1 : i100;
    -1 : i100; 18446744073709551616 : i100; 0.0 : f32; -0.0 : f32; 0.1 : f32; 0x7FC00000 : f32; 1.0 : f16; 0x7C00 : f16;
    -1.0 : bf16; 3.0 : f64; "smul"; "ult"; "oeq""#;
const TYPES: &str = "i1; i8; i64; i100; f16; bf16; f32; f64; none";

/// What `text` means to `host`.
fn entity<H: ReadIr>(host: &mut H, kind: Kind, text: &str) -> Entity<H> {
    match kind {
        Kind::Attr => Entity::Attr(host.resolve_attr(text.trim()).unwrap()),
        _ => Entity::Type(host.resolve_type(text.trim()).unwrap()),
    }
}

#[test]
fn the_natives_on_constants_answer_as_on_pdlvms_own_ir() {
    let (mut host, mut module) = (PlironHost::new(Context::new()), Module::new(pdlvm::ir::Context::new()));
    let (mut ours, mut theirs) = (for_host::<PlironHost>(), pdlvm::natives::standard());
    let mut signatures: Vec<_> = ours.iter().map(|(name, signature)| (name.to_owned(), signature.clone())).collect();
    // Flags, shapes and `index` are not among the arguments.
    signatures.retain(|(name, signature)| {
        let is_on_constants = signature.arguments.iter().all(|kind| matches!(kind, Kind::Attr | Kind::Type));
        let is_on_shapes = matches!(&**name, "is_splat" | "rank" | "dim" | "element_count") || name.contains("shape");
        is_on_constants
            && !name.contains("flag")
            && !is_on_shapes
            && !matches!(&**name, "is_index" | "has_index_elements")
    });
    assert!(signatures.len() > 50);
    for (name, signature) in signatures {
        let mut calls = vec![(String::new(), Vec::new(), Vec::new())];
        for &kind in &signature.arguments {
            let texts = if kind == Kind::Attr { ATTRS } else { TYPES }.split(';');
            let choices: Vec<_> =
                texts.map(|it| (it, entity(&mut host, kind, it), entity(&mut module, kind, it))).collect();
            let longer = calls.iter().flat_map(|(text, ours, theirs)| {
                choices.iter().cloned().map(move |(next, our, their)| {
                    (format!("{text} {next},"), [ours, &[our][..]].concat(), [theirs, &[their][..]].concat())
                })
            });
            calls = longer.collect();
        }
        // A string has the type `none` in MLIR, and no type in pliron.
        calls.retain(|call| name != "type_of" || !call.0.contains('"'));
        let mut has_succeeded = false;
        for (text, our_arguments, their_arguments) in calls {
            let expected = theirs.call(&name, &mut module, &their_arguments).unwrap().map(|results| {
                let translate = |result: &Entity<Module>| match *result {
                    Entity::Attr(attr) => entity(&mut host, Kind::Attr, &module.context().attr_text(attr)),
                    Entity::Type(ty) => entity(&mut host, Kind::Type, &module.context().type_text(ty)),
                    _ => unreachable!("these natives give nothing else"),
                };
                results.iter().map(translate).collect::<Vec<_>>()
            });
            has_succeeded |= expected.is_some();
            assert_eq!(ours.call(&name, &mut host, &our_arguments).unwrap(), expected, "{name}{text}");
        }
        assert!(has_succeeded, "{name} never succeeds");
    }
}

#[test]
fn a_block_argument_is_found_inside_an_op() {
    let mut host = PlironHost::new(Context::new());
    let text = "builtin.func @f: builtin.function <(builtin.integer i8) -> ()> {
                  ^entry(x: builtin.integer i8):
                    func.return x
                }";
    let function = parse(&mut host, text);
    let user = *nested(&host, function).last().unwrap();
    let argument = host.operand(user, 0).unwrap();
    for (op, is_outside) in [(function, false), (user, true)] {
        let outcome = for_host().call("is_defined_outside", &mut host, &[Entity::Value(argument), Entity::Op(op)]);
        assert_eq!(outcome.unwrap().is_some(), is_outside);
    }
}
