//! What a host can decide: where patterns are tried, which compete, and who hears of the edits.

use pdl_vm::{ApplyError, Entity, Greedy, Listener, Matcher, Natives, PatternId, Rewriter, Walk};
use pdlvm_ir::{Module, Op, Value};

use crate::fixture::{CHAIN, becomes, chain, find, module, names, pattern, program, renaming};

#[test]
fn matching_gives_the_bindings_and_changes_nothing() {
    let program = program(
        r#"pdl.pattern @wide : benefit(1) {
          %type = type
          %producer = operation "t.source" -> (%type : !pdl.type)
          %first = result 0 of %producer
          %rest = operands
          %label = attribute
          %0 = attribute
          %types = types
          %root = operation "t.old"(%first, %rest : !pdl.value, !pdl.range<value>) {"label" = %label, "other" = %0}
              -> (%types : !pdl.range<type>)
          rewrite %root { erase %root }
        }"#,
    );
    let mut ir = module(
        r#"%0 = "t.source"() : () -> i32
           %1:2 = "t.old"(%0, %0, %0) {label = 7, other} : (i32, i32, i32) -> (f32, i32)"#,
    );
    let (source, old) = (find(&ir, "t.source"), find(&ir, "t.old"));
    let (value, label) = (ir.result(source, 0).unwrap(), ir.attr_named(old, "label").unwrap());
    let [f32, i32] = ["f32", "i32"].map(|text| ir.context_mut().parse_type(text).unwrap());
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();

    assert!(matcher.match_at(&mut ir, source).unwrap().is_none());
    let found = matcher.match_at(&mut ir, old).unwrap().unwrap();
    assert_eq!(found.ops().collect::<Vec<_>>(), [source, old]);
    let mut bindings: Vec<_> = found.bindings().map(|(name, entity)| (name, entity.clone())).collect();
    bindings.sort_by_key(|binding| binding.0);
    let expected = [
        ("first", Entity::Value(value)),
        ("label", Entity::Attr(label)),
        ("producer", Entity::Op(source)),
        ("rest", Entity::Values(vec![value, value])),
        ("root", Entity::Op(old)),
        ("type", Entity::Type(i32)),
        ("types", Entity::Types(vec![f32, i32])),
    ];
    assert_eq!(bindings, expected);
    assert_eq!((found.get("root"), found.get("0")), (Some(&Entity::Op(old)), None));
    let pattern = found.pattern();
    assert_eq!(matcher.label(pattern).to_string(), "@wide");
    assert_eq!(matcher.best_pattern(&mut ir, old).unwrap(), Some(pattern));
    assert_eq!(names(&ir), "source old");
}

#[test]
fn the_bindings_are_those_of_the_winner() {
    let text = renaming("low", 1) + &renaming("high", 2).replace("%x", "%y") + &renaming("late", 2).replace("%x", "%z");
    let (program, (mut ir, old)) = (program(&text), chain());
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    let found = matcher.match_at(&mut ir, old).unwrap().unwrap();
    assert_eq!(["x", "y", "z"].map(|name| found.get(name).is_some()), [false, true, false]);
}

#[test]
fn applying_at_one_op_leaves_the_others() {
    let program = program(&renaming("new", 1));
    let mut ir = module(&format!("{CHAIN} %2 = \"t.old\"(%0) : (i32) -> i32"));
    let (source, old) = (find(&ir, "t.source"), find(&ir, "t.old"));
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    assert_eq!(matcher.apply_at(&mut ir, source).unwrap(), None);
    assert_eq!(matcher.apply_at(&mut ir, old).unwrap(), matcher.patterns().next());
    assert_eq!(names(&ir), "source new sink old");
}

/// A pattern in Rust that turns any op of one operand and result into `t.NAME`.
fn rename_in_rust(matcher: &mut Matcher<'_, Module>, ir: &mut Module, name: &str, benefit: u16, root: Option<&str>) {
    let (root, new_name) = (root.map(|root| ir.context_mut().op_name(root)), format!("t.{name}"));
    matcher.add_pattern(name, benefit, root, move |rewriter: &mut Rewriter<'_, Module>, op| {
        let Some((operand, result)) = rewriter.operand(op, 0).zip(rewriter.result(op, 0)) else { return Ok(false) };
        let new = rewriter.create(&new_name, &[operand], &[], &[rewriter.value_type(result)])?;
        rewriter.replace(op, &[rewriter.result(new, 0).unwrap()])?;
        Ok(true)
    });
}

/// The names of the patterns that win at `t.old` one after the other, as each winner is switched off.
fn ranking(matcher: &mut Matcher<'_, Module>, mut ir: Module) -> Vec<String> {
    let mut winners = Vec::new();
    loop {
        ir = Module::parse(ir.into_context(), "input.mlir", CHAIN).unwrap();
        let old = find(&ir, "t.old");
        let Some(winner) = matcher.apply_at(&mut ir, old).unwrap() else { return winners };
        let name = matcher.label(winner).name.unwrap();
        assert_eq!(names(&ir), format!("source {name} sink"));
        assert!(matcher.set_enabled(&name, false) && !winners.contains(&name));
        winners.push(name);
    }
}

#[test]
fn a_pattern_that_is_switched_off_yields_to_the_next() {
    let (program, (mut ir, old)) = (program(&(renaming("b", 2) + &renaming("a", 3) + &renaming("c", 2))), chain());
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    assert!(!matcher.set_enabled("unknown", false));
    for (enabled, winner) in [(false, "@b"), (true, "@a")] {
        assert!(matcher.set_enabled("a", enabled));
        let best = matcher.best_pattern(&mut ir, old).unwrap().unwrap();
        assert_eq!(matcher.label(best).to_string(), winner);
    }
    assert_eq!(ranking(&mut matcher, ir), ["a", "b", "c"]);
}

#[test]
fn programs_and_patterns_in_rust_compete_by_benefit_and_then_by_age() {
    let first = program(&(renaming("first1", 1) + &renaming("first5", 5)));
    let second = program(&(renaming("second5", 5) + &renaming("second7", 7) + &renaming("second3", 3)));
    let (mut ir, _) = chain();
    let mut matcher = Matcher::new(&ir, Natives::new());
    rename_in_rust(&mut matcher, &mut ir, "any5", 5, None);
    matcher.add_program(&first, &mut ir).unwrap();
    rename_in_rust(&mut matcher, &mut ir, "rust5", 5, Some("t.old"));
    rename_in_rust(&mut matcher, &mut ir, "elsewhere", 9, Some("t.other"));
    matcher.add_program(&second, &mut ir).unwrap();
    rename_in_rust(&mut matcher, &mut ir, "any8", 8, None);
    rename_in_rust(&mut matcher, &mut ir, "rust0", 0, Some("t.old"));
    assert_eq!(matcher.patterns().len(), 10);
    let expected = ["any8", "second7", "any5", "first5", "rust5", "second5", "second3", "first1", "rust0"];
    assert_eq!(ranking(&mut matcher, ir), expected);
}

#[test]
fn a_pattern_in_rust_that_declines_leaves_no_trace() {
    let (program, (mut ir, old)) = (program(&renaming("new", 1)), chain());
    let mut matcher = Matcher::link(&program, &mut ir, Natives::new()).unwrap();
    matcher.add_pattern("hesitant", 2, None, |rewriter, _| rewriter.create("t.scrap", &[], &[], &[]).map(|_| false));
    matcher.apply_at(&mut ir, old).unwrap();
    assert_eq!(names(&ir), "source new sink");
}

#[test]
fn a_pattern_in_rust_may_not_decline_after_an_edit() {
    let (mut ir, _) = chain();
    let (sink, mut matcher) = (find(&ir, "t.sink"), Matcher::new(&ir, Natives::new()));
    matcher.add_pattern("fickle", 1, None, |rewriter, op| rewriter.erase(op).map(|()| false));
    assert_eq!(
        matcher.apply_at(&mut ir, sink).unwrap_err().to_string(),
        "pattern @fickle failed to rewrite `t.sink`: it changed the IR, and then said that it did not apply"
    );
}

#[derive(Default)]
struct Diary(Vec<String>);

impl Listener<Module> for Diary {
    fn rewrite_started(&mut self, ir: &Module, pattern: PatternId, root: Op) {
        self.0.push(format!("start {} at {}", pattern.index(), ir.op_name_text(root)));
    }

    fn rewrite_finished(&mut self, _: &Module, pattern: PatternId, applied: bool) {
        self.0.push(format!("finish {} {applied}", pattern.index()));
    }

    fn op_created(&mut self, ir: &Module, op: Op) {
        self.0.push(format!("create {}", ir.op_name_text(op)));
    }

    fn op_modified(&mut self, ir: &Module, op: Op) {
        self.0.push(format!("modify {}", ir.op_name_text(op)));
    }

    fn op_replaced(&mut self, ir: &Module, op: Op, values: &[Value]) {
        self.0.push(format!("replace {} with {}", ir.op_name_text(op), values.len()));
    }

    fn op_erased(&mut self, ir: &Module, op: Op) {
        self.0.push(format!("erase {}", ir.op_name_text(op)));
    }
}

#[test]
fn a_listener_hears_every_edit_from_every_driver() {
    let fails = format!("{}apply_native_rewrite \"fail\"(%x : !pdl.value)", r#"%scrap = operation "t.scrap" "#);
    let program = program(&(pattern("fails", 2, "", &fails) + &pattern("works", 1, "", &becomes("new"))));
    let rewrites = "start 0 at t.old, create t.scrap, erase t.scrap, finish 0 false, \
                    start 1 at t.old, create t.new, replace t.old with 1, modify t.sink, erase t.old, finish 1 true";
    for driver in ["one op", "walk", "greedy"] {
        let mut ir = module(&format!("%dead = arith.constant 1 : i32 {CHAIN}"));
        let (root, old, mut diary, mut natives) = (ir.root(), find(&ir, "t.old"), Diary::default(), Natives::new());
        natives.constraint("fail", |_: &Module, _: Value| false);
        let mut matcher = Matcher::link(&program, &mut ir, natives).unwrap();
        match driver {
            "one op" => matcher.apply_at_with(&mut ir, old, &mut diary).map(drop),
            "walk" => Walk::new().run_with(&mut matcher, &mut ir, root, Some(&mut diary)).map(drop),
            _ => Greedy::new().run_with(&mut matcher, &mut ir, root, Some(&mut diary)).map(drop),
        }
        .unwrap();
        let dead = if driver == "greedy" { ", erase arith.constant" } else { "" };
        assert_eq!(diary.0.join(", "), format!("{rewrites}{dead}"), "{driver}");
    }
}

#[test]
fn a_driver_stays_under_its_root() {
    let program = program(&renaming("new", 1));
    let mut ir = module(&format!(
        r#"{CHAIN} "t.region"() ({{
          %2 = "t.old"(%1) : (i32) -> i32
          "t.end"(%2) : (i32) -> ()
        }}) : () -> ()"#
    ));
    let (region, mut matcher) = (find(&ir, "t.region"), Matcher::link(&program, &mut ir, Natives::new()).unwrap());
    assert_eq!(Greedy::new().run(&mut matcher, &mut ir, region).unwrap().rewrites, 1);
    assert_eq!(names(&ir), "source old sink region new end");
}

#[test]
fn a_matcher_refuses_another_context() {
    let (program, (mut other, old)) = (program(&renaming("new", 1)), chain());
    let (root, mut matcher) = (other.root(), Matcher::link(&program, &mut chain().0, Natives::new()).unwrap());
    let outcomes = [
        matcher.best_pattern(&mut other, old).map(drop),
        matcher.match_at(&mut other, old).map(drop),
        matcher.apply_at(&mut other, old).map(drop),
        Walk::new().run(&mut matcher, &mut other, root).map(drop),
        Greedy::new().run(&mut matcher, &mut other, root).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(ApplyError::WrongHost))));
    assert_eq!(names(&other), "source old sink");
}

#[test]
fn one_program_serves_many_threads() {
    let program = program(&renaming("new", 1));
    let start = std::sync::Barrier::new(8);
    let work = |count: usize| {
        let olds: String = (0..count).map(|at| format!("%r{at} = \"t.old\"(%0) : (i32) -> i32\n")).collect();
        let mut ir = module(&format!("%0 = \"t.source\"() : () -> i32\n{olds}"));
        start.wait();
        let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, Natives::new()).unwrap());
        Greedy::new().run(&mut matcher, &mut ir, root).unwrap();
        assert_eq!(names(&ir), format!("source{}", " new".repeat(count)));
    };
    std::thread::scope(|scope| {
        for thread in 1..=8 {
            scope.spawn(move || work(100 * thread));
        }
    });
}
