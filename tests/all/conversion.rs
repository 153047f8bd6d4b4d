//! The convert driver's options and its Rust interface. Its results are in `tests/cases/convert`.

use pdlvm::ir::{Context, Module, PrintOptions, TypeKind};
use pdlvm::vm::{ApplyError, Convert, Matcher, Program, Walk};

use crate::sandbox::Sandbox;

const LOWER_INC: &str = include_str!("../cases/convert/casts-cancel/patterns.mlir");

fn program() -> Program<'static> {
    Program::from_vec(pdlvm::compiler::compile("p.mlir", LOWER_INC).unwrap()).unwrap()
}

fn count(module: &Module, name: &str) -> usize {
    module.walk(module.root()).filter(|&op| module.op_name_text(op) == name).count()
}

#[test]
fn a_host_gives_its_own_converter_which_may_refuse_a_type() {
    let text = r#"%a, %b = "t.source"() : () -> (i3, f32)
                  %c = "demo.inc"(%a) : (i3) -> i3
                  %d = "demo.inc"(%a) : (i3) -> f32
                  "t.sink"(%c, %d) : (i3, f32) -> ()"#;
    let (program, mut module) = (program(), Module::parse(Context::new(), "in.mlir", text).unwrap());
    let convert = Convert::new(|module: &mut Module, ty| match *module.context().type_kind(ty) {
        TypeKind::Integer { width, .. } => Some(module.context_mut().int_type(width.next_power_of_two())),
        _ => None,
    });
    let (root, mut matcher) = (module.root(), Matcher::link(&program, &mut module, Convert::natives()).unwrap());
    let error = convert.illegal("demo.inc").run(&mut matcher, &mut module, root).unwrap_err();
    assert!(matches!(&error, ApplyError::Illegal { op, others: 0, .. } if op == "demo.inc"), "{error}");
    module.verify().unwrap();
    let text = module.to_text(&PrintOptions::default());
    assert!(text.contains("(i4) -> i4") && text.contains("(i3) -> f32"), "{text}");
    assert_eq!(count(&module, "builtin.unrealized_conversion_cast"), 2);

    let error = Walk::new().run(&mut matcher, &mut module, root).unwrap_err();
    assert!(error.to_string().contains("convert driver"), "{error}");
}

#[test]
fn a_panic_does_not_leave_the_converter_in_the_matcher() {
    let text = "%a = \"t.source\"() : () -> i3\n%b = \"demo.inc\"(%a) : (i3) -> i3";
    let (program, mut module) = (program(), Module::parse(Context::new(), "in.mlir", text).unwrap());
    let convert = Convert::new(|_: &mut Module, _| panic!("the converter is broken"));
    let (root, mut matcher) = (module.root(), Matcher::link(&program, &mut module, Convert::natives()).unwrap());
    let run = std::panic::AssertUnwindSafe(|| convert.run(&mut matcher, &mut module, root));
    assert!(std::panic::catch_unwind(run).is_err());
    let error = Walk::new().run(&mut matcher, &mut module, root).unwrap_err();
    assert!(error.to_string().contains("convert driver"), "{error}");
}

#[test]
fn a_cast_that_a_failed_rewrite_made_is_made_again() {
    let text = "%a = \"t.source\"() : () -> index\n%b = \"demo.inc\"(%a) : (index) -> f32";
    let (program, mut module) = (program(), Module::parse(Context::new(), "in.mlir", text).unwrap());
    let rule = (module.context_mut().intern_type(TypeKind::Index), module.context_mut().int_type(32));
    let (root, name) = (module.root(), module.context_mut().op_name("demo.inc"));
    let mut matcher = Matcher::link(&program, &mut module, Convert::natives()).unwrap();
    matcher.add_pattern("gives_up", 9, Some(name), |rewriter, op| {
        Ok(rewriter.convert_value(rewriter.operand(op, 0).unwrap())?.is_none())
    });
    assert_eq!(Convert::with_rules([rule]).run(&mut matcher, &mut module, root).unwrap().rewrites, 1);
    module.verify().unwrap();
    assert_eq!((count(&module, "low.inc"), count(&module, "builtin.unrealized_conversion_cast")), (1, 1));
}

#[test]
fn many_users_share_one_cast_and_a_long_chain_needs_none() {
    let step = |at: usize| {
        let next = at + 1;
        format!("%v{next} = \"demo.inc\"(%v{at}) : (index) -> index\n%w{at} = \"demo.inc\"(%v0) : (index) -> index\n")
    };
    let text = format!("%v0 = \"t.source\"() : () -> index\n{}", (0..10_000).map(step).collect::<String>());
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", LOWER_INC).write("in.mlir", text);
    let result = sandbox.output("pdlvm apply p.mlir in.mlir --driver convert --convert-type index=i32 --illegal demo");
    assert_eq!((result.matches("low.inc").count(), result.matches("conversion_cast").count()), (20_000, 1));
}

#[test]
fn options_that_make_no_sense_are_wrong_usage() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", LOWER_INC).write("in.mlir", "%0 = \"demo.inc\"(%0) : (!t.x<a=1>) -> !t.x<a=1>");
    for (options, words) in [
        ("--convert-type index=i32", "--driver convert"),
        ("--illegal demo", "--driver convert"),
        ("--driver convert --top-down", "greedy"),
        ("--driver convert --convert-type index", "`index=i32`"),
        ("--driver convert --convert-type index=int", "`int` is not a type"),
        ("--driver convert --convert-type index=i32 --convert-type index=i64", "two different types"),
    ] {
        sandbox.refusal(&format!("pdlvm apply p.mlir in.mlir {options}"), 2, &[words]);
    }
    sandbox.refusal("pdlvm apply p.mlir in.mlir", 1, &["convertValue", "--driver convert"]);
    let result =
        sandbox.output("pdlvm apply p.mlir in.mlir --driver convert --convert-type '!t.x<a=1>=!t.y<b=2>' --illegal lo");
    assert!(result.contains("(!t.y<b=2>) -> !t.y<b=2>") && !result.contains("cast"), "{result}");
}

#[test]
fn a_host_chooses_its_casts_and_its_illegal_types() {
    let text = "func.func @f(%x: i3) -> i3 {\n%y = \"t.op\"(%x) : (i3) -> i3\nreturn %y : i3\n}";
    let run = |illegal_width| {
        let mut module = Module::parse(Context::new(), "in.mlir", text).unwrap();
        let [narrow, wide, illegal] = [3, 8, illegal_width].map(|width| module.context_mut().int_type(width));
        let convert = Convert::new(move |_: &mut Module, ty| Some(if ty == narrow { wide } else { ty }));
        let convert = convert.signatures(true).illegal_type(illegal).cast_with(move |rewriter, value, ty| {
            let cast =
                rewriter.create(if ty == wide { "arith.extui" } else { "arith.trunci" }, &[value], &[], &[ty])?;
            Ok(rewriter.result(cast, 0))
        });
        let root = module.root();
        convert.run(&mut Matcher::new(&module, Convert::natives()), &mut module, root).map(|_| module)
    };
    let module = run(64).unwrap();
    module.verify().unwrap();
    assert_eq!(["arith.extui", "arith.trunci"].map(|name| count(&module, name)), [1, 1]);
    let error = run(3).err().unwrap();
    assert!(
        matches!(&error, ApplyError::IllegalType { ty, op, others: 0, .. } if ty == "i3" && op == "t.op"),
        "{error}"
    );
}

#[test]
fn the_options_for_whole_functions_are_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mlir", "%0 = arith.constant 1 : i32");
    for option in ["--convert-signatures", "--convert-new-ops", "--illegal-type f64", "--cast-op arith.extf"] {
        sandbox.refusal(&format!("pdlvm apply std:retype in.mlir {option}"), 2, &["--driver convert"]);
    }
    let convert = "pdlvm apply std:retype in.mlir --driver convert";
    sandbox.refusal(&format!("{convert} --illegal-type f65"), 2, &["`f65` is not a type"]);
    sandbox.refusal(&format!("{convert} --cast-op arith.extg"), 2, &["`arith.extg`"]);
    let swap = "--convert-type i32=i64 --convert-type i64=i32";
    assert!(sandbox.output(&format!("{convert} {swap}")).contains("1 : i64"));
    sandbox.refusal(&format!("{convert} {swap} --convert-new-ops --max-rewrites 100"), 3, &["@Retype"]);
}
