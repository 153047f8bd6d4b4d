//! Passing over settled ops changes neither the result nor the order of rewrites.

use std::fmt::Write;

use fastrand::Rng;
use pdl_vm::{Greedy, Listener, Matcher, Natives, PatternId};
use pdlvm_ir::{Module, Op, Value};

use crate::fixture::{module, program};

/// Ops that may die, and one that may not.
const NAMES: [&str; 6] = ["arith.addi", "arith.addi", "arith.addi", "arith.muli", "arith.muli", "t.keep"];

/// Declares a random tree of ops, and returns its top op.
fn tree(rng: &mut Rng, depth: u32, lines: &mut Vec<String>, leaves: &mut Vec<usize>) -> usize {
    let mut operand = |forced: bool| {
        if depth > 0 && (forced || rng.u8(..4) == 0) {
            let op = tree(rng, depth - 1, lines, leaves);
            lines.push(format!("result 0 of %v{op}"));
        } else if !leaves.is_empty() && rng.u8(..6) == 0 {
            return leaves[rng.usize(..leaves.len())];
        } else {
            leaves.push(lines.len());
            lines.push("operand".to_owned());
        }
        lines.len() - 1
    };
    let deep_left = depth.is_multiple_of(2);
    let (left, right) = (operand(deep_left), operand(!deep_left));
    let name = NAMES[rng.usize(..NAMES.len())];
    lines.push(format!("operation \"{name}\"(%v{left}, %v{right} : !pdl.value, !pdl.value) -> (%v0 : !pdl.type)"));
    lines.len() - 1
}

fn patterns(rng: &mut Rng) -> String {
    let mut text = String::new();
    let deepest = rng.u32(1..4);
    for _ in 0..rng.u8(2..10) {
        let (mut lines, mut leaves) = (vec!["type".to_owned()], Vec::new());
        let depth = rng.u32(1..=deepest);
        let root = tree(rng, depth, &mut lines, &mut leaves);
        let body: String = lines.iter().enumerate().map(|(n, line)| format!("%v{n} = {line}\n")).collect();
        let leaf = leaves[rng.usize(..leaves.len())];
        let constraint = if rng.u8(..5) == 0 {
            format!("apply_native_constraint \"alone\"(%v{leaf} : !pdl.value)")
        } else {
            String::new()
        };
        let rewrite = format!("rewrite %v{root} {{ replace %v{root} with (%v{leaf} : !pdl.value) }}");
        writeln!(text, "pdl.pattern : benefit({}) {{\n{body}{constraint}\n{rewrite} }}", rng.u8(..3)).unwrap();
    }
    text
}

fn payload(rng: &mut Rng) -> String {
    let mut text = "func.func @f(%v0: i32) -> i32 {\n".to_owned();
    for n in 1..=120usize {
        let [left, right] = [(); 2].map(|()| rng.usize(n.saturating_sub(4)..n));
        writeln!(text, "%v{n} = \"{}\"(%v{left}, %v{right}) : (i32, i32) -> i32", NAMES[rng.usize(..NAMES.len())])
            .unwrap();
    }
    text + "return %v120 : i32\n}"
}

#[derive(Debug, Default, PartialEq)]
struct History(Vec<(Option<PatternId>, Op)>);

impl Listener<Module> for History {
    fn rewrite_finished(&mut self, _: &Module, _: PatternId, applied: bool) {
        if !applied {
            self.0.pop();
        }
    }

    fn rewrite_started(&mut self, _: &Module, pattern: PatternId, root: Op) {
        self.0.push((Some(pattern), root));
    }

    fn op_erased(&mut self, _: &Module, op: Op) {
        self.0.push((None, op));
    }
}

#[test]
fn the_history_equals_that_of_visiting_every_op() {
    let mut late_rewrites = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let (program, payload) = (program(&patterns(&mut rng)), payload(&mut rng));
        let run = |visit_all: bool| {
            let mut ir = module(&payload);
            let mut natives = Natives::new();
            natives.constraint("alone", |ir: &Module, value: Value| ir.users(value).count() == 1);
            let mut matcher = Matcher::link(&program, &mut ir, natives).unwrap();
            if visit_all {
                // Nothing is known of what a Rust pattern looks at, so no op is ever settled.
                matcher.add_pattern("never", 0, None, |_, _| Ok(false));
            }
            let (root, mut history) = (ir.root(), History::default());
            let driver = Greedy::new().top_down(seed % 2 == 0).max_iterations(100);
            (driver.run_with(&mut matcher, &mut ir, root, Some(&mut history)).unwrap(), history)
        };
        let passing_over = run(false);
        assert_eq!(passing_over, run(true), "seed {seed}");
        late_rewrites += u32::from(passing_over.0.iterations > 2);
    }
    assert!(late_rewrites > 40, "only {late_rewrites} cases changed anything after the first iteration");
}
