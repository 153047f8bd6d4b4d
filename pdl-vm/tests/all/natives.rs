//! Natives: what they can take, give and keep, and what their failure leaves behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdl_vm::{ApplyError, Entity, Greedy, Kind, Matcher, Natives, RewriteError, Rewriter};
use pdlvm_ir::{Attr, Module, Op, Type, Value};

use crate::fixture::{CHAIN, becomes, chain, find, module, names, pattern, program, renaming};

const CALL: &str = "apply_native_rewrite \"native\"(%root : !pdl.operation)\n";
const SCRAP: &str = "%scrap = operation \"t.scrap\"(%x : !pdl.value)\n";

/// Runs the greedy driver on the chain, and gives what is left of it and the error.
fn run(patterns: &str, natives: Natives<'_, Module>) -> (String, Option<String>) {
    let (program, (mut ir, _)) = (program(patterns), chain());
    let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, natives).unwrap());
    let error = Greedy::new().run(&mut matcher, &mut ir, root).err();
    (names(&ir), error.as_ref().map(ApplyError::to_string))
}

#[test]
fn a_native_may_own_state_and_borrow_it() {
    let constraint = r#"%number = apply_native_constraint "next"(%root : !pdl.operation) : !pdl.attribute"#;
    let rewrite = format!("{CALL} {}", becomes("new").replace(" ->", " {\"number\" = %number} ->"));
    let program = program(&pattern("numbers", 1, constraint, &rewrite));
    let mut ir = module(&format!("{CHAIN} %2 = \"t.old\"(%0) : (i32) -> i32"));
    let (root, mut seen, mut count, mut natives) = (ir.root(), Vec::new(), 10, Natives::new());
    natives.constraint("next", move |ir: &mut Module, op: Op| -> Attr {
        count += 1;
        let ty = ir.value_type(ir.result(op, 0).unwrap());
        ir.context_mut().int_attr(ty, count)
    });
    natives.rewrite("native", |rewriter: &mut Rewriter<'_, Module>, op: Op| {
        seen.push(rewriter.users(rewriter.result(op, 0).unwrap()).count());
    });
    Greedy::new().run(&mut Matcher::link(&program, &mut ir, natives).unwrap(), &mut ir, root).unwrap();
    let numbers = ir.walk(root).filter_map(|op| ir.context().int_value(ir.attr_named(op, "number")?));
    assert_eq!(numbers.collect::<Vec<_>>(), [12, 11]);
    assert_eq!(seen, [0, 1]);
}

#[test]
fn ranges_go_in_and_come_out() {
    let program = program(
        r#"pdl.pattern : benefit(1) {
          %values = operands
          %types = types
          %root = operation "t.old"(%values : !pdl.range<value>) -> (%types : !pdl.range<type>)
          %reversed, %their_types = apply_native_constraint "reverse"(%values : !pdl.range<value>)
              : !pdl.range<value>, !pdl.range<type>
          rewrite %root {
            %both = apply_native_rewrite "join"(%types, %their_types : !pdl.range<type>, !pdl.range<type>) : !pdl.range<type>
            %new = operation "t.new"(%reversed : !pdl.range<value>) -> (%both : !pdl.range<type>)
            erase %root
          }
        }"#,
    );
    let mut ir = module(
        r#"%0:2 = "t.source"() : () -> (i8, i16)
           %1 = "t.old"(%0#0, %0#1) : (i8, i16) -> f32
           "t.old"() : () -> ()"#,
    );
    let (root, mut natives) = (ir.root(), Natives::new());
    natives.constraint("reverse", |ir: &Module, values: &[Value]| -> (Vec<Value>, Vec<Type>) {
        values.iter().rev().map(|&value| (value, ir.value_type(value))).unzip()
    });
    natives.rewrite("join", |_: &mut Rewriter<'_, Module>, left: &[Type], right: &[Type]| [left, right].concat());
    Greedy::new().run(&mut Matcher::link(&program, &mut ir, natives).unwrap(), &mut ir, root).unwrap();
    let expected = module(
        r#"%0:2 = "t.source"() : () -> (i8, i16)
           %1:3 = "t.new"(%0#1, %0#0) : (i16, i8) -> (f32, i16, i8)
           "t.new"() : () -> ()"#,
    );
    assert_eq!(ir.to_text(&Default::default()), expected.to_text(&Default::default()));
}

/// A native that creates an op, and then does `more`.
fn after_creating<'n>(
    mut more: impl FnMut(&mut Rewriter<'_, Module>, Op) -> Result<bool, RewriteError> + 'n,
) -> Natives<'n, Module> {
    let mut natives = Natives::new();
    natives.rewrite("native", move |rewriter: &mut Rewriter<'_, Module>, root: Op| {
        rewriter.create("t.more", &[], &[], &[])?;
        more(rewriter, root)
    });
    natives
}

#[test]
fn a_failure_erases_the_new_ops_and_the_next_match_is_tried() {
    let failing = |name: &str, benefit| pattern(name, benefit, "", &format!("{SCRAP} {CALL} {}", becomes(name)));
    let mut calls = 0;
    let natives = after_creating(|_, _| {
        calls += 1;
        Ok(false)
    });
    let patterns = renaming("worst", 1) + &failing("a", 3) + &failing("b", 2) + &renaming("next", 2);
    assert_eq!(run(&patterns, natives), ("source next sink".to_owned(), None));
    assert_eq!(calls, 2);
    assert_eq!(run(&failing("a", 1), after_creating(|_, _| Ok(false))), ("source old sink".to_owned(), None));
}

#[test]
fn a_failure_after_any_other_edit_is_an_error() {
    let patterns = pattern("p", 2, "", CALL) + &renaming("next", 1);
    let error = Some("pattern @p failed to rewrite `t.old`: `native` failed after the IR was changed".to_owned());
    let erases = after_creating(|rewriter, _| rewriter.erase(find(rewriter, "t.sink")).map(|()| false));
    assert_eq!(run(&patterns, erases), ("source more old".to_owned(), error.clone()));
    let modifies = after_creating(|rewriter, root| Ok(rewriter.modify(root, |_| false)));
    assert_eq!(run(&patterns, modifies), ("source more old sink".to_owned(), error.clone()));
    let replaces = after_creating(|rewriter, root| {
        rewriter.replace_uses(rewriter.result(root, 0).unwrap(), rewriter.operand(root, 0).unwrap());
        Ok(false)
    });
    assert_eq!(run(&patterns, replaces), ("source more old sink".to_owned(), error.clone()));

    let late = pattern("p", 1, "", &(becomes("new") + "apply_native_rewrite \"native\"(%new : !pdl.operation)"));
    assert_eq!(run(&late, after_creating(|_, _| Ok(false))), ("source new more sink".to_owned(), error));
}

#[test]
fn an_error_stops_the_driver_and_undoes_nothing() {
    let natives = after_creating(|_, _| Err(RewriteError::new("no room")));
    let error = "pattern @p failed to rewrite `t.old`: in `native`: no room".to_owned();
    assert_eq!(run(&pattern("p", 1, "", CALL), natives), ("source more old sink".to_owned(), Some(error)));

    let mut natives = Natives::new();
    natives.constraint("native", |_: &Module, _: Op| Err::<bool, _>(RewriteError::new("no idea")));
    let patterns = pattern("p", 1, &CALL.replace("rewrite", "constraint"), &becomes("new"));
    let error = "matching failed at `t.old`: in `native`: no idea".to_owned();
    assert_eq!(run(&patterns, natives), ("source old sink".to_owned(), Some(error)));
}

#[test]
fn a_panic_keeps_the_edits_so_far_and_a_matcher_that_works() {
    let constraint = CALL.replace("rewrite \"native", "constraint \"ask");
    let program = program(&pattern("p", 1, &constraint, &format!("{SCRAP} {CALL} {}", becomes("new"))));
    let (mut has_asked, mut has_run) = (false, false);
    let once = |done: &mut bool| std::mem::replace(done, true) || panic!("on purpose");
    let mut natives = after_creating(move |_, _| Ok(once(&mut has_run)));
    natives.constraint("ask", move |_: &Module, _: Op| once(&mut has_asked));
    let (mut ir, _) = chain();
    let (root, mut matcher) = (ir.root(), Matcher::link(&program, &mut ir, natives).unwrap());
    for (panics, left) in [
        (true, "source old sink"),
        (true, "source scrap more old sink"),
        (false, "source scrap more scrap more new sink"),
    ] {
        let outcome = catch_unwind(AssertUnwindSafe(|| Greedy::new().run(&mut matcher, &mut ir, root).unwrap()));
        assert_eq!((outcome.is_err(), &*names(&ir)), (panics, left));
    }
}

#[test]
fn linking_reports_every_native_that_does_not_fit() {
    let call = |name: &str| pattern(name, 1, &CALL.replace("rewrite \"native", &format!("constraint \"{name}")), SCRAP);
    let program = program(&["is_powr", "pair", "of_value", "edits"].map(call).concat());
    let mut natives = Natives::new();
    natives.constraint("is_power", |_: &Module, _: Op| true).constraint("pair", |_: &Module, _: Op, _: Op| true);
    natives
        .constraint("of_value", |_: &Module, _: Value| true)
        .rewrite("edits", |_: &mut Rewriter<'_, Module>, _: Op| ());
    let error = Matcher::link(&program, &mut chain().0, natives).err().unwrap().to_string();
    let expected = [
        "patterns.mlir:5:11: pattern @is_powr calls `is_powr`, which is not registered; did you mean `is_power`?",
        "calls `pair`, which takes 2 arguments, not 1",
        "calls `of_value`, which takes `value` as argument 1, not `op`",
        "calls `edits`, which changes the IR, and so cannot be a constraint",
    ];
    assert_eq!(error.lines().count(), expected.len());
    assert!(error.lines().zip(expected).all(|(line, expected)| line.contains(expected)), "{error}");
}

type Results = Vec<Entity<Module>>;

/// Natives whose signatures are lists of kinds. `inspect` gives what `change` makes of its right results.
fn of_kinds(change: fn(Results) -> Option<Results>) -> Natives<'static, Module> {
    let mut natives = Natives::new();
    natives.constraint_of_kinds("inspect", &[Kind::Value], &[Kind::Types], move |ir: &mut Module, arguments| {
        let [Entity::Value(value)] = *arguments else { panic!("{arguments:?}") };
        Ok(change(vec![Entity::Types(vec![ir.value_type(value)])]))
    });
    natives.rewrite_of_kinds("build", &[Kind::Value, Kind::Types], &[Kind::Op], |rewriter, arguments| {
        let [Entity::Value(value), Entity::Types(types)] = arguments else { panic!("{arguments:?}") };
        Ok(Some(vec![Entity::Op(rewriter.create("t.built", &[*value], &[], types)?)]))
    });
    natives
}

#[test]
fn natives_can_be_registered_from_lists_of_kinds() {
    let patterns = pattern(
        "built",
        1,
        r#"%types = apply_native_constraint "inspect"(%x : !pdl.value) : !pdl.range<type>"#,
        r#"%new = apply_native_rewrite "build"(%x, %types : !pdl.value, !pdl.range<type>) : !pdl.operation
           replace %root with %new"#,
    );
    assert_eq!(of_kinds(Some).signature("inspect").unwrap().results, [Kind::Types]);
    assert_eq!(run(&patterns, of_kinds(Some)), ("source built sink".to_owned(), None));
    assert_eq!(run(&patterns, of_kinds(|_| None)), ("source old sink".to_owned(), None));
    let (left, error) = run(&patterns, of_kinds(|_| Some(vec![Entity::Values(Vec::new())])));
    assert_eq!(left, "source old sink");
    assert!(error.unwrap().contains("not of the kinds that it was registered with"));
}

#[test]
fn a_matcher_can_outlive_the_scope_that_loaded_its_program() {
    let (mut ir, _) = chain();
    let mut matcher: Matcher<'static, Module> = Matcher::new(&ir, Natives::new());
    matcher.add_owned_program(program(&renaming("new", 1)), &mut ir).unwrap();
    let root = ir.root();
    Greedy::new().run(&mut matcher, &mut ir, root).unwrap();
    assert_eq!(names(&ir), "source new sink");
}
