//! Neither the short cuts nor the sort of handles that a host has change the result or the order of rewrites.

use std::fmt::Write;

use fastrand::Rng;
use pdl_vm::{ApplyError, Greedy, Host, Limit, Listener, Matcher, Natives, PatternId, Program, ReadIr, Summary, Walk};
use pdlvm_ir::{Module, Op, PrintOptions, Value};

use crate::fixture::{module, names, program};
use crate::pointers::Pointers;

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

fn patterns(rng: &mut Rng, with_natives: bool) -> String {
    let mut text = String::new();
    let deepest = rng.u32(1..4);
    for _ in 0..rng.u8(2..10) {
        let (mut lines, mut leaves) = (vec!["type".to_owned()], Vec::new());
        let depth = rng.u32(1..=deepest);
        let root = tree(rng, depth, &mut lines, &mut leaves);
        let body: String = lines.iter().enumerate().map(|(n, line)| format!("%v{n} = {line}\n")).collect();
        let leaf = leaves[rng.usize(..leaves.len())];
        let constraint = if with_natives && rng.u8(..5) == 0 {
            format!("apply_native_constraint \"alone\"(%v{leaf} : !pdl.value)")
        } else {
            String::new()
        };
        // A new op's name comes later in the alphabet than the root's, so that rewriting ends.
        let later = ["arith.muli", "arith.subi", "t.keep", "t.last"].into_iter();
        let later: Vec<&str> = later.filter(|&name| name > lines[root].split('"').nth(1).unwrap()).collect();
        let (name, other) = (later[rng.usize(..later.len())], leaves[rng.usize(..leaves.len())]);
        let rewrite = match rng.bool() {
            true => format!("rewrite %v{root} {{ replace %v{root} with (%v{leaf} : !pdl.value) }}"),
            false => format!(
                "rewrite %v{root} {{ %new = operation \"{name}\"(%v{leaf}, %v{other} : !pdl.value, !pdl.value) \
                 -> (%v0 : !pdl.type) replace %v{root} with %new }}"
            ),
        };
        writeln!(text, "pdl.pattern : benefit({}) {{\n{body}{constraint}\n{rewrite} }}", rng.u8(..3)).unwrap();
    }
    text
}

/// A function, in which some ops may sit in a region.
fn function(rng: &mut Rng, name: &str, size: usize) -> String {
    let (mut text, nests) = (format!("func.func @{name}(%v0: i32) -> i32 {{\n"), rng.bool());
    for n in 1..=size {
        let [left, right] = [(); 2].map(|()| rng.usize(n.saturating_sub(4)..n));
        let op = format!("\"{}\"(%v{left}, %v{right}) : (i32, i32) -> i32", NAMES[rng.usize(..NAMES.len())]);
        match nests && rng.u8(..10) == 0 {
            true => writeln!(text, "%v{n} = scf.execute_region -> i32 {{\n%in = {op}\nscf.yield %in : i32 }}"),
            false => writeln!(text, "%v{n} = {op}"),
        }
        .unwrap();
    }
    text + &format!("return %v{size} : i32\n}}\n")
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
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let (program, payload) = (program(&patterns(&mut rng, true)), function(&mut rng, "f", 120));
        let run = |visit_all: bool| {
            let mut ir = module(&payload);
            let mut natives = Natives::new();
            natives.constraint("alone", |ir: &Module, value: Value| ir.users(value).count() == 1);
            if seed % 4 < 2 {
                natives.promise_local("alone");
            }
            let mut matcher = Matcher::link(&program, &mut ir, natives).unwrap();
            matcher.set_short_cuts(!visit_all);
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

#[test]
fn finishing_each_function_in_turn_equals_taking_all_together() {
    let mut unsettled = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let program = program(&patterns(&mut rng, false));
        let [f, g, h] = ["f", "g", "h"].map(|name| function(&mut rng, name, 60));
        let payload = format!("{f}func.func private @declared()\nmodule {{\n{g}}}\n{h}");
        let run = |together: bool| {
            let mut ir = module(&payload);
            let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
            matcher.set_short_cuts(!together);
            let (root, mut history) = (ir.root(), History::default());
            let driver = Greedy::new().top_down(seed % 2 == 0).max_iterations([1, 2, 2, 3, 10][seed as usize % 5]);
            let summary = driver.run_with(&mut matcher, &mut ir, root, together.then_some(&mut history)).ok();
            let ops: Vec<Op> = ir.walk(root).collect();
            let users = ops.iter().flat_map(|&op| ir.results(op)).flat_map(|result| ir.users(result));
            let users: Vec<_> = users.map(|user| ops.iter().position(|&op| op == user)).collect();
            (summary, ir.to_text(&PrintOptions::default().locations(true)), users)
        };
        let in_turn = run(false);
        assert_eq!(in_turn, run(true), "seed {seed}");
        unsettled += u32::from(in_turn.0.is_none());
    }
    assert!((50..300).contains(&unsettled), "{unsettled} cases ran out of iterations");
}

#[test]
fn the_limit_on_rewrites_counts_the_ops_of_functions_yet_to_come() {
    let program = program(
        r#"pdl.pattern : benefit(1) { %op = operation "t.spin" rewrite %op { %new = operation "t.spin" erase %op } }"#,
    );
    let function = |name: &str, op: &str| format!("func.func @{name}() {{ \"{op}\"() : () -> () return }}\n");
    let mut ir = module(&(function("f", "t.spin") + &function("g", "t.spin")));
    let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, Natives::new()).unwrap());
    let error = Greedy::new().run(&mut matcher, &mut ir, root).unwrap_err();
    assert!(matches!(error, ApplyError::NotConverged { limit: Limit::Rewrites(1_000_120), .. }), "{error}");
}

/// Runs the driver that `seed` picks.
fn drive<H: Host>(seed: u64, program: &Program<'_>, host: &mut H, root: H::Op, natives: Natives<'_, H>) -> Summary {
    let mut matcher = Matcher::link(program, host, natives).unwrap();
    matcher.set_short_cuts(!seed.is_multiple_of(5));
    match seed % 4 {
        way @ 0..2 => Walk::new().pre_order(way == 0).run(&mut matcher, host, root),
        way => Greedy::new().top_down(way == 2).max_iterations(100).run(&mut matcher, host, root),
    }
    .unwrap()
}

#[test]
fn a_host_whose_handles_are_pointers_gets_the_same_result() {
    let (mut rewrites, mut dead_ops) = (0, 0);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let program = program(&patterns(&mut rng, true));
        let payload = function(&mut rng, "f", 60) + &function(&mut rng, "g", 30);
        let (mut ir, mut natives) = (module(&payload), Natives::new());
        natives.constraint("alone", |ir: &Module, value: Value| ir.users(value).count() == 1);
        let root = ir.root();
        let expected = drive(seed, &program, &mut ir, root, natives);

        let (mut host, mut natives) = (Pointers::new(module(&payload)), Natives::new());
        let alone = |host: &Pointers, value: <Pointers as ReadIr>::Value| host.users(value).count() == 1;
        natives.constraint("alone", alone).promise_local("alone");
        let root = host.ops.point_at(host.ir.root());
        assert_eq!(drive(seed, &program, &mut host, root, natives), expected, "seed {seed}");
        let options = PrintOptions::default().locations(true);
        assert_eq!(host.ir.to_text(&options), ir.to_text(&options), "seed {seed}");
        (rewrites, dead_ops) = (rewrites + expected.rewrites, dead_ops + expected.dead_ops);
    }
    assert!(rewrites > 1000 && dead_ops > 1000, "only {rewrites} rewrites and {dead_ops} dead ops");
}

/// What is left of `payload`, and the number of iterations, which must not depend on the short cuts.
fn settle(patterns: &str, payload: &str, top_down: bool) -> (String, u32) {
    let program = program(patterns);
    let [with, without] = [true, false].map(|has_short_cuts| {
        let mut ir = module(payload);
        let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, Natives::new()).unwrap());
        matcher.set_short_cuts(has_short_cuts);
        let summary = Greedy::new().top_down(top_down).run(&mut matcher, &mut ir, root).unwrap();
        (names(&ir), summary.iterations)
    });
    assert_eq!(with, without);
    with
}

#[test]
fn an_op_that_dies_with_the_last_effect_in_it_is_erased_in_the_next_iteration() {
    let erase = r#"pdl.pattern : benefit(1) { %op = operation "t.effect" rewrite %op { erase %op } }"#;
    let payload = r#"func.func @f(%flag: i1) { scf.if %flag { "t.effect"() : () -> () } return }"#;
    assert_eq!(settle(erase, payload, true), ("func.func func.return".to_owned(), 3));
}

#[test]
fn a_block_that_a_rewrite_cuts_off_is_erased_in_the_next_iteration() {
    let stop = r#"pdl.pattern : benefit(1) {
      %op = operation "cf.br"
      rewrite %op { %new = operation "func.return" erase %op }
    }"#;
    let payload = r#"func.func @f() { cf.br ^next ^next: "t.effect"() : () -> () return }"#;
    assert_eq!(settle(stop, payload, false), ("func.func func.return".to_owned(), 3));
}

#[test]
fn an_op_that_outlives_its_rewrite_is_tried_again() {
    let program =
        program(r#"pdl.pattern : benefit(1) { %op = operation "t.stays" rewrite %op { %new = operation "t.more" } }"#);
    let mut ir = module(r#""t.stays"() : () -> ()"#);
    let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, Natives::new()).unwrap());
    let error = Greedy::new().max_iterations(3).run(&mut matcher, &mut ir, root).unwrap_err();
    assert!(matches!(error, ApplyError::NotConverged { limit: Limit::Iterations(3), .. }), "{error}");
    assert_eq!(names(&ir), "more more more stays");
}
