//! The adapter on pliron's own IR.

#[path = "../../examples/peepholes/dialect.rs"]
mod dialect;
mod natives;

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdl_vm::{EditIr, Greedy, Matcher, Program, ReadIr, WalkIr, check_host};
use pdlvm_pliron::{Attr, PatternPass, PlironHost};
use pliron::builtin::attributes::IntegerAttr;
use pliron::builtin::op_interfaces::IsTerminatorInterface;
use pliron::builtin::ops::ConstantOp;
use pliron::context::{Context, Ptr};
use pliron::derive::{pliron_op, pliron_type};
use pliron::irbuild::IRStatus;
use pliron::irfmt::parsers::{attr_parser, type_parser};
use pliron::location::Location;
use pliron::operation::{Operation, verify_operation};
use pliron::parsable::parse_from_str;
use pliron::pass::{AnalysisManager, Pass};

#[pliron_op(name = "test.branch", format, interfaces = [IsTerminatorInterface], verifier = "succ")]
struct BranchOp;

#[pliron_op(name = "test.opaque", format, verifier = "succ")]
struct OpaqueOp;

#[pliron_type(name = "test.vector", format = "`<` $0 `>`", verifier = "succ")]
#[derive(Hash, PartialEq, Eq, Debug)]
struct VectorType(u32);

const PATTERNS: &str = include_str!("../../examples/peepholes/patterns.pdll");
const INPUT: &str = include_str!("../../examples/peepholes/input.pliron");

/// Two results, segments, a value with many uses, a region, a loop, and two unreachable blocks that use each other.
const BRANCHES: &str = "builtin.func @f: builtin.function <(I32) -> (I32)> {
  ^entry(x: I32):
    one = builtin.constant <builtin.integer <1: i32>> : I32;
    two = demo.add one, one : I32;
    a, b = test.opaque (one, one, x) [] [builtin_operand_segment_sizes: builtin.operand_segment_sizes [2, 1]]: <(I32, I32, I32) -> (I32, I32)>;
    test.opaque () [] []: <() -> ()> {
      ^inner():
        test.branch (one, a, two) [] []: <(I32, I32, I32) -> ()>
    };
    test.branch (b) [^next] []: <(I32) -> ()>
  ^dead():
    lost = demo.mul x, one : I32;
    test.branch () [^deader] []: <() -> ()>
  ^deader():
    test.branch (lost) [^dead, ^next] []: <(I32) -> ()>
  ^next():
    test.branch () [^next] []: <() -> ()>
}";

fn program(text: &str) -> Program<'static> {
    Program::from_vec(
        pdlvm_compiler::compile(if text == PATTERNS { "patterns.pdll" } else { "patterns.mlir" }, text).unwrap(),
    )
    .unwrap()
}

fn parse(ctx: &mut Context, text: &str) -> Ptr<Operation> {
    parse_from_str(Operation::top_level_parser(), ctx, &text.replace("I32", "builtin.integer i32")).unwrap()
}

fn host() -> PlironHost {
    let mut host = PlironHost::new(Context::new());
    host.register::<ConstantOp>().register::<dialect::ShlOp>().register::<dialect::AddOp>().register::<OpaqueOp>();
    host
}

fn nested(host: &PlironHost, op: Ptr<Operation>) -> Vec<Ptr<Operation>> {
    let blocks = (0..host.region_count(op)).flat_map(|region| host.blocks(op, region));
    let ops = blocks.flat_map(|block| std::iter::successors(host.first_op(block), |&op| host.next_op(op)));
    ops.flat_map(|op| [op].into_iter().chain(nested(host, op))).collect()
}

fn names(host: &PlironHost, root: Ptr<Operation>) -> String {
    nested(host, root).iter().map(|&op| host.spell_op_name(host.op_name(op))).collect::<Vec<_>>().join(" ")
}

fn run(pass: &mut PatternPass<'_>, ctx: &mut Context, root: Ptr<Operation>) -> pliron::result::Result<IRStatus> {
    Ok(pass.run(root, ctx, &mut AnalysisManager::default())?.ir_changed)
}

#[test]
fn the_adapter_keeps_the_rules_for_hosts() {
    for sample in [INPUT, BRANCHES] {
        let mut host = host();
        let root = parse(&mut host, sample);
        check_host(&mut host, root, &program(PATTERNS)).unwrap();
    }
}

#[test]
fn a_pass_rewrites_in_place_and_says_whether_it_did() {
    let (program, mut ctx) = (program(PATTERNS), Context::new());
    let mut pass = PatternPass::link(&program, &mut ctx, dialect::natives()).unwrap();
    pass.register::<ConstantOp>().register::<dialect::ShlOp>();
    let roots = [parse(&mut ctx, INPUT), parse(&mut ctx, INPUT)];
    for root in roots {
        assert_eq!(run(&mut pass, &mut ctx, root).unwrap(), IRStatus::Changed);
        assert_eq!(run(&mut pass, &mut ctx, root).unwrap(), IRStatus::Unchanged);
        verify_operation(root, &ctx).unwrap();
    }

    let mut host = PlironHost::new(ctx);
    assert_eq!(names(&host, roots[1]), "builtin.func builtin.constant demo.shl demo.return");
    let [_, amount, shift, _] = nested(&host, roots[1])[..] else { unreachable!() };
    let name = host.resolve_attr_name("builtin_constant_value").unwrap();
    assert_eq!(host.attr_as::<IntegerAttr>(host.attr(amount, name).unwrap()).unwrap().value().to_u64(), 3);
    assert_eq!(host.operand(shift, 0), host.arguments(host.parent_block(shift).unwrap()).next());
    assert!(matches!(host.location(shift), Location::SrcPos { pos, .. } if pos.line == 10));
}

#[test]
fn unreachable_blocks_go_and_ops_with_unknown_effects_stay() {
    let (program, mut host) = (program(PATTERNS), host());
    let root = parse(&mut host, BRANCHES);
    let mut matcher = Matcher::link(&program, &mut host, dialect::natives()).unwrap();
    assert_eq!(Greedy::new().run(&mut matcher, &mut host, root).unwrap().rewrites, 1);
    let expected = "builtin.constant builtin.constant test.opaque test.opaque test.branch test.branch test.branch";
    assert_eq!(names(&host, root), expected);
    verify_operation(root, &host).unwrap();
}

#[test]
fn a_pattern_sees_segments_and_erases_regions() {
    let program = program(
        r#"pdl.pattern : benefit(1) {
          %first = operands
          %second = operands
          %types = types
          %root = operation "test.opaque"(%first, %second : !pdl.range<value>, !pdl.range<value>) -> (%types : !pdl.range<type>)
          rewrite %root { replace %root with (%first : !pdl.range<value>) }
        }
        pdl.pattern : benefit(1) {
          %root = operation "test.opaque"
          rewrite %root { erase %root }
        }"#,
    );
    let mut host = host();
    let root = parse(&mut host, BRANCHES);
    let mut matcher = Matcher::link(&program, &mut host, dialect::natives()).unwrap();
    Greedy::new().run(&mut matcher, &mut host, root).unwrap();
    assert_eq!(names(&host, root), "builtin.constant test.branch test.branch");
    verify_operation(root, &host).unwrap();
}

#[test]
fn erasing_a_used_op_is_refused() {
    let mut host = host();
    let root = parse(&mut host, INPUT);
    let zero = nested(&host, root)[1];
    assert!(host.erase_op(zero).unwrap_err().to_string().contains("still has uses"));
    verify_operation(root, &host).unwrap();
}

#[test]
fn creating_an_unregistered_op_is_an_error_at_the_matched_op() {
    let (program, mut ctx) = (program(PATTERNS), Context::new());
    let mut pass = PatternPass::link(&program, &mut ctx, dialect::natives()).unwrap();
    pass.register::<ConstantOp>();
    let root = parse(&mut ctx, INPUT);
    let error = run(&mut pass, &mut ctx, root).unwrap_err();
    let expected = "pattern @MulToShift failed to rewrite `demo.mul`: `demo.shl` cannot be created: pass its Rust type \
                    to `register` first";
    assert_eq!(error.err.to_string(), expected);
    assert!(matches!(error.loc, Location::SrcPos { pos, .. } if pos.line == 10));
}

#[test]
fn a_pass_refuses_another_context() {
    let (program, mut other) = (program(PATTERNS), Context::new());
    let mut pass = PatternPass::link(&program, &mut Context::new(), dialect::natives()).unwrap();
    let root = parse(&mut other, INPUT);
    assert!(run(&mut pass, &mut other, root).unwrap_err().err.to_string().contains("another context"));
}

#[test]
fn the_context_comes_back_when_a_native_panics() {
    let (program, mut ctx, mut natives) = (program(PATTERNS), Context::new(), dialect::natives());
    natives.constraint("sum", |_: &PlironHost, _: Attr, _: Attr| -> Attr { panic!("on purpose") });
    let mut pass = PatternPass::link(&program, &mut ctx, natives).unwrap();
    let root = parse(&mut ctx, INPUT);
    assert!(catch_unwind(AssertUnwindSafe(|| run(&mut pass, &mut ctx, root))).is_err());
    verify_operation(root, &ctx).unwrap();
}

/// Whether the adapter reads `spelling`, as the compiler stores it, as what pliron reads from `own`.
fn means(spelling: &str, own: &str) -> bool {
    let program = program(&format!(
        r#"pdl.pattern : benefit(1) {{
          %value = attribute = {spelling}
          %root = operation "test.opaque" {{"value" = %value}}
          rewrite %root {{ erase %root }}
        }}"#
    ));
    let mut host = host();
    let root =
        parse(&mut host, &format!("builtin.module @m {{ ^body(): test.opaque () [] [value: {own}]: <() -> ()> }}"));
    let op = nested(&host, root)[0];
    let mut matcher = Matcher::link(&program, &mut host, dialect::natives()).unwrap();
    matcher.best_pattern(&mut host, op).unwrap().is_some()
}

#[test]
fn constants_mean_what_the_readme_says() {
    for (spelling, own) in [
        ("7 : i32", "builtin.integer <7: i32>"),
        ("7", "builtin.integer <7: i64>"),
        ("255 : i8", "builtin.integer <-1: i8>"),
        ("-128 : si8", "builtin.integer <-128: si8>"),
        ("255 : ui8", "builtin.integer <255: ui8>"),
        ("1 : i1", "builtin.integer <1: i1>"),
        ("false", "builtin.integer <0: i1>"),
        ("1.5 : f16", "builtin.half 1.5"),
        ("1.5 : bf16", "builtin.bfloat 1.5"),
        ("0.1 : f32", "builtin.single 0.1"),
        ("0x7FF0000000000000 : f64", "builtin.double +Inf"),
        (r#""a \"b\" \\ é : c""#, r#"builtin.string "a \"b\" \\ é : c""#),
        ("@main", "builtin.identifier main"),
        ("unit", "builtin.unit "),
        ("array<i32: 1, 2>", "builtin.operand_segment_sizes [1, 2]"),
        ("ui16", "builtin.type builtin.integer ui16"),
        ("f64", "builtin.type builtin.fp64 "),
        ("none", "builtin.type builtin.unit "),
        ("!test.vector<4>", "builtin.type test.vector <4>"),
        ("!test<vector <4>>", "builtin.type test.vector <4>"),
        ("!pliron<builtin.function <() -> ()>>", "builtin.type builtin.function <() -> ()>"),
        ("#pliron<builtin.bool true>", "builtin.bool true"),
    ] {
        assert!(means(spelling, own), "`{spelling}` is not `{own}`");
    }
    assert!(!means("7 : i32", "builtin.integer <7: si32>"));
    assert!(!means("0.0 : f32", "builtin.single -0.0"));
}

#[test]
fn a_constant_that_pliron_lacks_is_an_error() {
    let mut host = host();
    for text in ["index", "i0", "tensor<4xf32>", "!nowhere.thing", "!test.vector<4> more", "!", ""] {
        assert!(host.resolve_type(text).is_err(), "{text}");
    }
    for text in ["1 : index", "999 : i8", "[1 : i32]", "\"\\F", "\"\\FF\"", "#test.nothing", "array<i32: -1>", ""] {
        assert!(host.resolve_attr(text).is_err(), "{text}");
    }
    let own = parse_from_str(type_parser(), &mut host, "builtin.integer i32").unwrap();
    let seven = parse_from_str(attr_parser(), &mut host, "builtin.integer <7: i32>").unwrap();
    assert_eq!(host.attr_type(host.intern_attr(seven)), Some(own));
}
