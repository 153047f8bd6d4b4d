//! The verifier. `verify.mlir` holds its cases, which the tests that need MLIR also put to MLIR.

use std::fmt::Write;

use fastrand::Rng;
use pdlvm_ir::{Context, Module};

fn parse(text: &str) -> Module {
    Module::parse(Context::new(), "test", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn each_case_is_accepted_or_refused_with_its_message() {
    for case in include_str!("verify.mlir").split("// -----") {
        let expected = case.lines().find_map(|line| line.strip_prefix("// error: "));
        let found = parse(case).verify().err();
        assert_eq!(found.as_ref().map(|error| error.message()), expected, "{case}");
    }
}

#[test]
fn a_dominance_fault_points_to_the_use_and_the_definition() {
    let module = parse("func.func @f() {\n \"t.use\"(%x) : (i1) -> ()\n %x = \"t.def\"() : () -> i1\n return\n}");
    let error = module.verify().unwrap_err();
    assert_eq!((module.op_name_text(error.op()), module.op_name_text(error.related().unwrap())), ("t.use", "t.def"));
}

/// One block dominates another if no way from the entry gets there without it.
#[test]
fn dominance_in_random_graphs_equals_its_definition() {
    let mut random = Rng::with_seed(3);
    for _ in 0..1500 {
        let count = 2 + random.usize(..9);
        let edges: Vec<Vec<usize>> =
            (0..count).map(|_| (0..1 + random.usize(..2)).map(|_| 1 + random.usize(..count - 1)).collect()).collect();
        let (definer, user) = (random.usize(..count), random.usize(..count));
        let (mut reached, mut pending) = (vec![false; count], vec![0]);
        while let Some(block) = pending.pop() {
            if block != definer && !std::mem::replace(&mut reached[block], true) {
                pending.extend(&edges[block]);
            }
        }
        let mut text = "func.func @f() {\n".to_owned();
        for (block, targets) in edges.iter().enumerate() {
            let definition = if block == definer { "%x = \"t.def\"() : () -> i1" } else { "" };
            let usage = if block == user { "\"t.use\"(%x) : (i1) -> ()" } else { "" };
            let targets: Vec<String> = targets.iter().map(|target| format!("^b{target}")).collect();
            writeln!(text, "^b{block}: {definition} {usage} \"t.jump\"()[{}] : () -> ()", targets.join(", ")).unwrap();
        }
        assert_eq!(parse(&format!("{text}}}")).verify().is_ok(), !reached[user], "{text}");
    }
}

#[test]
fn a_long_chain_of_blocks_needs_no_stack() {
    const BLOCKS: usize = 50_000;
    let mut text = "func.func @f(%c: i1) {\n".to_owned();
    for block in 1..=BLOCKS {
        writeln!(text, "cf.cond_br %c, ^b{block}, ^b1\n^b{block}:").unwrap();
    }
    parse(&format!("{text} return }}")).verify().unwrap();
}

#[test]
fn an_op_is_judged_alike_after_valid_ones_that_resemble_it() {
    let values = [("%a", "i32"), ("%b", "i1"), ("%late", "i32"), ("%outer", "i32")];
    let mut ops = Vec::new();
    for name in ["arith.maxsi", "arith.addui_extended", "arith.select", "t.any"] {
        for results in ["()", "i32", "i1", "(i32, i1)", "(i1, i32)", "(i32, i1, i1)"] {
            for choice in [&[][..], &[0], &[0, 0], &[0, 1], &[1, 1], &[1, 0, 0], &[0, 0, 0], &[0, 2], &[3, 0], &[0; 4]]
            {
                let (uses, types): (Vec<_>, Vec<_>) = choice.iter().map(|&position| values[position]).unzip();
                ops.push(format!("\"{name}\"({}) : ({}) -> {results}\n", uses.join(", "), types.join(", ")));
            }
        }
    }
    let verdict = |ops: &str| {
        let text = format!(
            "%outer = arith.constant 1 : i32\nfunc.func @f(%a: i32, %b: i1) {{\n{ops}%late = arith.constant 1 : i32\nreturn\n}}"
        );
        Module::parse(Context::new(), "in.mlir", &text).unwrap().verify().map_err(|error| error.message().to_owned())
    };
    let valid: String = ops.iter().filter(|op| verdict(op).is_ok()).cloned().collect();
    assert!(valid.contains("arith.addui_extended") && valid.contains("arith.select") && !valid.contains("%late"));
    for op in &ops {
        assert_eq!(verdict(&format!("{valid}{op}")), verdict(op), "{op}");
    }
}

#[test]
fn an_op_with_the_types_of_a_valid_one_is_still_judged_by_its_regions_and_its_place() {
    let fault = |ops: &str| {
        let module = parse(&format!("func.func @f(%c: i1) {{\n{ops}\nreturn\n}}"));
        module.verify().unwrap_err().message().to_owned()
    };
    let op = |name: &str, regions: &str, result: &str| format!("\"{name}\"(%c) {regions} : (i1) -> {result}\n");
    let valid_if = op("scf.if", "({ scf.yield }, {})", "()");
    assert!(fault(&(valid_if.clone() + &op("scf.if", "", "()"))).contains("takes 2 regions"));
    assert!(fault(&(valid_if + "scf.yield")).contains("must be the last op"));
    assert!(fault(&(op("math.ctpop", "", "i1") + &op("math.ctpop", "({})", "i1"))).contains("takes 0 regions"));
}
