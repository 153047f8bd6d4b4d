//! Merging, on random control flow and in long chains. Single results are in `tests/cases/cse`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use pdlvm::ir::{Module, Value};
use pdlvm::vm::{Convert, Greedy, Matcher, Program, Summary, Walk};

use crate::sandbox::Sandbox;

/// A few ops on `visible` values, each given to a `t.use`, with conditionals nested to `depth`.
fn random_ops(rng: &mut fastrand::Rng, text: &mut String, mut visible: Vec<String>, depth: u32) -> Vec<String> {
    for _ in 0..rng.usize(1..7) {
        let (name, [a, b]) = (format!("%v{}", text.len()), [(); 2].map(|()| rng.choice(&visible).unwrap().clone()));
        match rng.u8(..5) {
            0 => writeln!(text, "{name} = arith.constant {} : i8", rng.u8(..3)).unwrap(),
            1 if depth > 0 => {
                for opening in ["scf.if %c {\n", "} else {\n"] {
                    *text += opening;
                    random_ops(rng, text, visible.clone(), depth - 1);
                }
                *text += "}\n";
                continue;
            }
            1 | 2 => writeln!(text, "{name} = arith.addi {a}, {b} : i8").unwrap(),
            _ => writeln!(text, "{name} = arith.subi {a}, {b} : i8").unwrap(),
        }
        writeln!(text, "\"t.use\"({name}) : (i8) -> ()").unwrap();
        visible.push(name);
    }
    visible
}

/// A function whose blocks branch at random, but can all be reached.
fn random_function(seed: u64) -> String {
    let (rng, mut text) = (&mut fastrand::Rng::with_seed(seed), "func.func @f(%x: i8, %y: i8, %c: i1) {\n".to_owned());
    let (visible, blocks) = (random_ops(rng, &mut text, vec!["%x".into(), "%y".into()], 1), rng.usize(1..6));
    for block in 0..blocks {
        writeln!(text, "cf.cond_br %c, ^b{block}, ^b{}\n^b{block}:", rng.usize(..blocks)).unwrap();
        random_ops(rng, &mut text, visible.clone(), 2);
    }
    text + "return\n}"
}

/// What `value` computes, in a form that merging must not change.
fn expression(module: &Module, value: Value) -> String {
    let Some(op) = module.defining_op(value) else { return format!("%{}", module.value_position(value)) };
    let mut operands = Vec::from_iter(module.operands(op).map(|operand| expression(module, operand)));
    if module.op_name_text(op) == "arith.addi" {
        operands.sort();
    }
    let constant = module.attr_named(op, "value").map(|attr| module.context().attr_text(attr));
    format!("{}{operands:?}{constant:?}", module.op_name_text(op)).replace(['"', '\\'], "")
}

fn used_expressions(module: &Module) -> Vec<String> {
    let uses = module.walk(module.root()).filter(|&op| module.op_name_text(op) == "t.use");
    uses.map(|op| expression(module, module.operand(op, 0).unwrap())).collect()
}

fn merge(module: &mut Module, driver: u64) -> Summary {
    let (mut matcher, root) = (Matcher::new(module, Convert::natives()), module.root());
    let summary = match driver % 3 {
        0 => Greedy::new().cse(true).run(&mut matcher, module, root),
        1 => Walk::new().cse(true).run(&mut matcher, module, root),
        _ => Convert::with_rules([]).cse(true).run(&mut matcher, module, root),
    };
    summary.unwrap()
}

#[test]
fn every_use_keeps_its_meaning_and_nothing_is_left_to_merge() {
    let mut merged = 0;
    for seed in 0..150 {
        let mut module = pdlvm::parse("input.mlir", &random_function(seed)).unwrap();
        let before = used_expressions(&module);
        merged += merge(&mut module, seed).merged_ops;
        module.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(used_expressions(&module), before, "seed {seed}");

        // No op repeats one of its own block, and no constant one of the function.
        let mut seen: HashMap<_, HashSet<_>> = HashMap::new();
        for op in module.walk(module.root()).filter(|&op| module.result_count(op) == 1) {
            let scope = module.parent_block(op).filter(|_| module.operand_count(op) > 0);
            let mut operands = Vec::from_iter(module.operands(op));
            operands.sort_by_key(|value| value.index());
            let key = (expression(&module, module.result(op, 0).unwrap()), operands);
            assert!(seen.entry(scope).or_default().insert(key), "seed {seed}");
        }
        assert_eq!(merge(&mut module, seed + 1).merged_ops, 0, "seed {seed}");
    }
    assert!(merged > 500, "{merged}");
}

/// Each link's two products are equal only once the link before has been rewritten. `wrap` may put the second in a region.
fn chain(links: usize, wrap: impl Fn(usize, String) -> String) -> Module {
    let mut text = "func.func @f(%p0: i8, %y: i8, %c: i1) -> i8 {\n%q0 = arith.andi %p0, %p0 : i8\n".to_owned();
    for (at, next) in (0..links).zip(1..) {
        writeln!(text, "%p{next} = arith.muli %p{at}, %y : i8").unwrap();
        text +=
            &wrap(next, format!("%b{at} = arith.muli %q{at}, %y : i8\n%r{next} = arith.andi %p{next}, %b{at} : i8"));
    }
    pdlvm::parse("input.mlir", &format!("{text}return %q{links} : i8\n}}")).unwrap()
}

#[test]
fn merging_and_rewriting_take_turns_past_the_limit_on_iterations() {
    const PATTERNS: &str = "Pattern => replace op<arith.andi>(x: Value, x) with x;
        Pattern => replace op<scf.if> { op<scf.yield>(x: Value); } { op<scf.yield>(x); } with x;";
    let program = Program::from_vec(pdlvm::compiler::compile("p.pdll", PATTERNS).unwrap()).unwrap();
    let run = |mut module: Module, top_down| {
        let (mut matcher, root) = (Matcher::link(&program, &mut module, Convert::natives()).unwrap(), module.root());
        let summary = Greedy::new().cse(true).top_down(top_down).run(&mut matcher, &mut module, root).unwrap();
        module.verify().unwrap();
        assert_eq!(module.walk(root).count(), 40 + 3, "one product is left for each link");
        summary.iterations
    };
    for top_down in [false, true] {
        let in_one_block = chain(40, |next, ops| ops.replace(&format!("%r{next} "), &format!("%q{next} ")) + "\n");
        assert!(run(in_one_block, top_down) <= 3);
        let in_regions = chain(40, |next, ops| {
            format!(
                "%q{next} = scf.if %c -> i8 {{ {ops}\nscf.yield %r{next} : i8 }} else {{ scf.yield %p{next} : i8 }}\n"
            )
        });
        assert!(run(in_regions, top_down) > 10);
    }
}

#[test]
fn patterns_that_undo_a_merge_still_stop() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.pdll",
        "Pattern => replace op<t.use>(x: Value, x) with op<t.use>(x, constant(constant_value(x))) -> ();",
    );
    sandbox.write("in.mlir", "%0 = arith.constant 1 : i8\n\"t.use\"(%0, %0) : (i8, i8) -> ()");
    sandbox.output("pdlvm apply p.pdll in.mlir");
    sandbox.refusal("pdlvm apply p.pdll in.mlir --cse", 3, &["did not converge"]);
}
