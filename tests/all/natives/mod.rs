//! The standard natives. Those that rewrite are in `tests/cases/natives` and `tests/cases/convert`.

mod dense;
mod literals;
mod overloads;

use std::sync::LazyLock;

use pdlvm::ir::{Context, Module, Op, TypeKind, Value};
use pdlvm::natives::{Description, descriptions, markdown_tables, pdll_declarations, standard};
use pdlvm::vm::{Entity, Kind, Matcher, Natives, Program};

use crate::sandbox::{Sandbox, project};

struct Call {
    name: &'static str,
    arguments: Vec<&'static str>,
    outcome: &'static str,
}

fn calls() -> impl Iterator<Item = Call> {
    include_str!("calls.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (call, outcome) = line.split_once(" => ").unwrap();
        let (name, arguments) = call.split_once(' ').unwrap();
        Call { name, arguments: arguments.split("; ").collect(), outcome }
    })
}

fn payload() -> Module {
    Module::parse(Context::new(), "payload.mlir", include_str!("payload.mlir")).unwrap()
}

fn op(module: &Module, text: &str) -> Op {
    let id = |op| module.context().string_value(module.attr_named(op, "id")?);
    module.walk(module.root()).find(|&op| id(op) == Some(&text[1..])).unwrap()
}

fn value(module: &Module, text: &str) -> Value {
    let Some((holder, position)) = text.split_once('^') else { return module.result(op(module, text), 0).unwrap() };
    let block = module.blocks(module.regions(op(module, holder))[0])[0];
    module.arguments(block)[position.parse::<usize>().unwrap()]
}

fn entity(module: &mut Module, kind: Kind, text: &str) -> Entity<Module> {
    let list = || text.trim_matches(['(', ')']).split_terminator(", ");
    let (ops, values) = (list().map(|text| op(module, text)), list().map(|text| value(module, text)));
    match kind {
        Kind::Op => Entity::Op(op(module, text)),
        Kind::Value => Entity::Value(value(module, text)),
        Kind::Ops => Entity::Ops(ops.collect()),
        Kind::Values => Entity::Values(values.collect()),
        Kind::Attr => Entity::Attr(module.context_mut().parse_attr(text).unwrap()),
        _ => {
            let ty = module.context_mut().parse_type(text).unwrap();
            match module.context().type_kind(ty) {
                TypeKind::Tuple(types) if kind == Kind::Types => Entity::Types(types.to_vec()),
                _ => Entity::Type(ty),
            }
        }
    }
}

#[track_caller]
fn check(module: &mut Module, natives: &mut Natives<'_, Module>, Call { name, arguments, outcome }: &Call) {
    static ALL: LazyLock<Vec<Description>> = LazyLock::new(descriptions);
    let signature = &ALL.iter().find(|native| native.declared_name == *name).unwrap().signature;
    let given: Vec<_> =
        signature.arguments.iter().zip(arguments).map(|(&kind, text)| entity(module, kind, text)).collect();
    let expected = match *outcome {
        "no" => None,
        "yes" => Some(Vec::new()),
        result => Some(vec![entity(module, signature.results[0], result)]),
    };
    assert_eq!(natives.call(name, module, &given).unwrap(), expected, "{name} {arguments:?} should give {outcome}");
}

fn constraints() -> impl Iterator<Item = Description> {
    descriptions().into_iter().filter(|native| !native.signature.rewrites && native.group != "Conversion")
}

#[test]
fn calls_give_their_results() {
    let (mut module, mut natives) = (payload(), standard());
    calls().for_each(|call| check(&mut module, &mut natives, &call));
}

#[test]
fn every_constraint_is_seen_to_succeed_and_to_fail() {
    for Description { declared_name: name, .. } in constraints() {
        let seen = |fails| calls().any(|call| call.name == name && (call.outcome == "no") == fails);
        assert!(seen(false), "{name} never succeeds");
        assert!(
            seen(true)
                || matches!(name, "element_type" | "flatten_types" | "type_of" | "op_count")
                || name.starts_with("length_of"),
            "{name} never fails"
        );
    }
}

#[test]
fn an_attribute_or_a_type_of_the_wrong_sort_fails_quietly() {
    let (mut module, mut natives) = (payload(), standard());
    for native in constraints() {
        let takes_any_type = matches!(native.name, "element_type" | "with_element_type" | "flatten_types");
        for (position, (kind, parameter)) in native.signature.arguments.iter().zip(native.parameters).enumerate() {
            let strangers: &[&str] = match kind {
                Kind::Attr if !matches!(*parameter, "item" | "fallback") => &["unit", "@f", "affine_map<() -> (0)>"],
                Kind::Type if !takes_any_type => &["none", "() -> ()"],
                _ => &[],
            };
            for mut call in calls().filter(|call| call.name == native.declared_name && call.outcome != "no") {
                for stranger in strangers {
                    (call.arguments[position], call.outcome) = (stranger, "no");
                    check(&mut module, &mut natives, &call);
                }
            }
        }
    }
}

#[test]
fn an_argument_of_the_wrong_kind_is_refused_when_linking() {
    for Description { name, signature, .. } in descriptions() {
        let (argument, ty) =
            if signature.arguments[0] == Kind::Op { ("%t", "!pdl.type") } else { ("%op", "!pdl.operation") };
        let [arguments, types] = [argument, ty].map(|item| vec![item; signature.arguments.len()].join(", "));
        let pattern = format!(
            "pdl.pattern : benefit(1) {{ %t = type  %op = operation -> (%t : !pdl.type)
               rewrite %op {{ apply_native_rewrite \"{name}\"({arguments} : {types}) }} }}"
        );
        let program = Program::from_vec(pdlvm::compiler::compile("p.mlir", &pattern).unwrap()).unwrap();
        let error = Matcher::link(&program, &mut payload(), standard()).err().unwrap().to_string();
        assert!(error.contains(name) && !error.contains("not registered"), "{error}");
    }
}

#[test]
fn containers_stop_growing_before_they_are_too_deep_or_large_to_print() {
    let (mut module, mut natives) = (payload(), standard());
    for (start, positions) in [("[0]", &["0"][..]), ("[0, 0]", &["0", "1"])] {
        let mut array = entity(&mut module, Kind::Attr, start);
        let refused = positions.iter().cycle().take(200).any(|position| {
            let arguments = [array.clone(), entity(&mut module, Kind::Attr, position), array.clone()];
            natives.call("array_set", &mut module, &arguments).unwrap().map(|mut new| array = new.remove(0)).is_none()
        });
        assert!(refused, "{start}");
    }
}

#[test]
fn a_second_name_stays_or_goes_with_its_native() {
    let mut natives = standard();
    assert!(natives.signature("try_is_zero").is_none() && natives.iter().all(|(name, _)| !name.starts_with("try_")));
    natives.retain(|name| name != "int_sub");
    assert!(natives.signature("try_int_add").is_some() && natives.signature("try_int_sub").is_none());
    natives.constraint("try_int_add", |_: &Module| true);
    assert_ne!(natives.signature("try_int_add"), natives.signature("int_add"));
}

#[test]
fn the_listing_has_every_native_with_its_signature_and_meaning() {
    let listing = Sandbox::new().output("pdlvm natives");
    assert_eq!(descriptions().len(), standard().iter().len());
    for native in descriptions() {
        assert!(listing.contains(&native.heading()) && listing.contains(native.meaning), "{}", native.name);
    }
}

#[test]
fn the_declarations_and_the_manual_equal_the_table() {
    const HEADING: &str = "## The natives\n";
    let read = |path| std::fs::read_to_string(project(path)).unwrap();
    let page = format!("{}{HEADING}{}", read("docs/natives.md").split_once(HEADING).unwrap().0, markdown_tables());
    for (path, text) in [("patterns/natives.pdll", pdll_declarations()), ("docs/natives.md", page)] {
        crate::snapshots::equal_to_file(&text, &project(path)).unwrap_or_else(|difference| panic!("{difference}"));
    }
}
