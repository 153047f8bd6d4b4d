//! A native with several signatures is picked by the kinds of its arguments, and otherwise acts as one native.

use pdlvm::ir::{Module, Op};
use pdlvm::natives::standard;
use pdlvm::vm::{Entity, Kind, Natives};
use pdlvm_natives::reference::parameter_names;

use super::{entity, payload};
use crate::sandbox::Sandbox;

fn signatures(natives: &Natives<'_, Module>, name: &str) -> Vec<String> {
    natives.signatures(name).map(ToString::to_string).collect()
}

/// A pattern that replaces `t.a` with an op that has what `length` gives for `argument`.
fn measuring(argument: &str) -> String {
    format!(
        "pdl.pattern : benefit(1) {{ %a = attribute  %values = operands  %types = types
         %op = operation \"t.a\"(%values : !pdl.range<value>) {{\"a\" = %a}} -> (%types : !pdl.range<type>)
         %n = apply_native_constraint \"length\"({argument}) : !pdl.attribute
         rewrite %op {{ %new = operation \"t.b\" {{\"n\" = %n}}  erase %op }} }}"
    )
}

#[test]
fn linking_picks_a_signature_or_lists_them_all() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "%x = \"t.x\"() : () -> i8  %y = \"t.a\"(%x, %x) {a = [1, 2, 3]} : (i8, i8) -> i8");
    for (argument, length) in
        [("%a : !pdl.attribute", 3), ("%values : !pdl.range<value>", 2), ("%types : !pdl.range<type>", 1)]
    {
        let output = sandbox.write("p", measuring(argument)).output("pdlvm apply p in");
        assert!(output.contains(&format!("{{n = {length} : i64}}")), "{output}");
    }
    let words = ["`length`, which does not take `(op)`", "`length(attr) -> attr`, `length(values) -> attr`"];
    sandbox.write("p", measuring("%op : !pdl.operation")).refusal("pdlvm apply p in", 1, &words);
}

#[test]
fn all_signatures_stay_or_go_together() {
    let (all, mut natives) = (signatures(&standard(), "length"), standard());
    assert_eq!(all, ["(attr) -> attr", "(values) -> attr", "(types) -> attr", "(ops) -> attr"]);
    assert_eq!(natives.signature("length").unwrap().to_string(), all[0]);

    natives.constraint("length", |_: &Module, _: Op| true);
    assert_eq!(signatures(&natives, "length"), ["(op)"]);
    assert_eq!(natives.iter().len(), standard().iter().len() - 3);
    assert_eq!(signatures(&natives, "try_type_of_attr"), ["(value) -> type", "(attr) -> type"]);

    natives.extend(standard());
    assert!(natives.iter().eq(standard().iter()));
    assert!(standard().iter().all(|(name, _)| signatures(&natives, name) == signatures(&standard(), name)));

    natives.retain(|name| name == "length");
    assert_eq!((signatures(&natives, "try_length_of_types"), natives.iter().len()), (all, 4));
    assert_eq!(natives.signature("type_of_attr"), None);
}

#[test]
fn a_front_end_can_check_an_argument_and_name_the_parameters() {
    let (natives, mut module) = (standard(), payload());
    let Entity::Attr(literal) = entity(&mut module, Kind::Attr, "\"nws\"") else { unreachable!() };
    let is_taken = |name, position| natives.check_argument(name, position, &module, literal).is_ok();
    assert!(!is_taken("try_flags_union", 1) && !is_taken("int_cmp", 0));
    assert!(is_taken("int_cmp", 1) && is_taken("no_such_native", 0));
    assert_eq!(parameter_names("try_number_like"), Some(&["number", "a"][..]));
    assert_eq!(parameter_names("length_of_types"), Some(&["types"][..]));
    assert_eq!(parameter_names("no_such_native"), None);
}
