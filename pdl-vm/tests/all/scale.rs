//! Nothing is limited to 16 bits, and nothing recurses on a pattern's size.

use std::fmt::Write;

use pdl_vm::{ApplyError, Greedy, Limit, Matcher, Natives};
use pdlvm_ir::Module;

use crate::fixture::{module, names, program};

fn apply(patterns: &str, ir: &mut Module, driver: &Greedy) -> Result<u64, ApplyError<pdlvm_ir::Location>> {
    let program = program(patterns);
    let mut matcher = Matcher::link(&program, ir, Natives::new()).unwrap();
    let root = ir.root();
    driver.run(&mut matcher, ir, root).map(|summary| summary.rewrites)
}

#[test]
fn a_hundred_thousand_patterns_and_constants_are_told_apart() {
    let mut patterns = String::new();
    for n in 0..100_000 {
        let rewrite = format!("rewrite %1 {{ %2 = operation \"t.n{n}\"\nerase %1 }}");
        writeln!(
            patterns,
            "pdl.pattern : benefit(1) {{ %0 = attribute = {n}\n%1 = operation \"t.k\" {{\"k\" = %0}}\n{rewrite} }}"
        )
        .unwrap();
    }
    let ops = [0, 65_535, 65_536, 99_999, 100_000].map(|n| format!("\"t.k\"() {{k = {n}}} : () -> ()\n"));
    let mut ir = module(&ops.concat());
    apply(&patterns, &mut ir, &Greedy::new()).unwrap();
    assert_eq!(names(&ir), "n0 n65535 n65536 n99999 k");
}

#[test]
fn one_pattern_matches_and_erases_a_chain_of_three_thousand_ops() {
    const OPS: usize = 3000;
    let mut pattern = "pdl.pattern : benefit(1) {\n%t = type\n%v0 = operand\n".to_owned();
    for n in 1..=OPS {
        let name = if n == OPS { "t.last" } else { "t.link" };
        writeln!(
            pattern,
            "%o{n} = operation \"{name}\"(%v{} : !pdl.value) -> (%t : !pdl.type)\n%v{n} = result 0 of %o{n}",
            n - 1
        )
        .unwrap();
    }
    let erasures: String = (1..OPS).rev().map(|n| format!("erase %o{n}\n")).collect();
    write!(pattern, "rewrite %o{OPS} {{ replace %o{OPS} with (%v0 : !pdl.value)\n{erasures} }} }}").unwrap();

    let chain = |links: usize| {
        let ops: String = (1..links).map(|n| format!("%{n} = \"t.link\"(%{}) : (i32) -> i32\n", n - 1)).collect();
        let end = format!("%e = \"t.last\"(%{}) : (i32) -> i32\n\"t.sink\"(%e) : (i32) -> ()", links - 1);
        module(&format!("%0 = \"t.source\"() : () -> i32\n{ops}{end}"))
    };
    let mut whole = chain(OPS);
    apply(&pattern, &mut whole, &Greedy::new()).unwrap();
    assert_eq!(names(&whole), "source sink");
    assert_eq!(apply(&pattern, &mut chain(OPS - 1), &Greedy::new()).unwrap(), 0);
}

#[test]
fn operands_past_the_reach_of_fused_instructions_are_matched() {
    const OPERANDS: usize = 300;
    let variables: String = (1..OPERANDS).map(|n| format!("%v{n} = operand\n")).collect();
    let list: String = (1..OPERANDS).map(|n| format!("%v{n}, ")).collect();
    let pattern = format!(
        "pdl.pattern : benefit(1) {{ {variables} %t = type\n%b = operation \"t.b\" -> (%t : !pdl.type)\n%r = result 0 of %b
         %root = operation \"t.wide\"({list}%r, %v299 : {})
         rewrite %root {{ %new = operation \"t.hit\"(%v299 : !pdl.value)\nerase %root }} }}",
        vec!["!pdl.value"; OPERANDS + 1].join(", ")
    );
    let wide = |tail: &str| {
        format!(
            "\"t.wide\"({}{tail}) : ({}) -> ()\n",
            "%a, ".repeat(OPERANDS - 1),
            vec!["i32"; OPERANDS + 1].join(", ")
        )
    };
    let sources = "%a = \"t.a\"() : () -> i32\n%b = \"t.b\"() : () -> i32\n".to_owned();
    let mut ir = module(&[sources, wide("%b, %a"), wide("%b, %b"), wide("%a, %a")].concat());
    apply(&pattern, &mut ir, &Greedy::new()).unwrap();
    assert_eq!(names(&ir), "a b hit wide wide");
}

#[test]
fn a_pattern_that_doubles_its_operands_is_stopped_before_memory_runs_out() {
    let pattern = r#"pdl.pattern @double : benefit(1) {
      %all = operands
      %root = operation "t.grow"(%all : !pdl.range<value>)
      rewrite %root {
        %new = operation "t.grow"(%all, %all : !pdl.range<value>, !pdl.range<value>)
        erase %root
      }
    }"#;
    let mut ir = module("func.func @f(%a: i32) {\n\"t.grow\"(%a) : (i32) -> ()\nreturn\n}");
    let error = apply(pattern, &mut ir, &Greedy::new()).unwrap_err();
    assert!(matches!(error, ApplyError::NotConverged { limit: Limit::Work(23), .. }), "{error}");
    assert!(error.to_string().ends_with("still firing: @double"), "{error}");
}
