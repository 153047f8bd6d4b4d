//! The definitions that come with patterns, those that an `extend` completes, and the directives of other projects.

use pdlvm::Patterns;
use pdlvm::compiler::Build;
use pdlvm::vm::Program;
use pdlvm::vm::bytecode::with_definitions;

use crate::sandbox::Sandbox;

pub(crate) const TOY: &str = "pdlvm-dialect 1
op toy.twice toy.double
  operand in: any
  result out: any
  type out = in
  traits infers-types
  effects pure
  format $in attr-dict `:` type($out)
";
pub(crate) const PATTERNS: &str = "Pattern => replace op<toy.twice>(x: Value) with op<toy.double>(x);\n";
pub(crate) const INPUT: &str = "func.func @f(%x: i8) -> i8 {
  %dead = toy.twice %x : i8
  %y = toy.twice %x : i8
  return %y : i8
}
";
pub(crate) const RESULT: &str = "module {
  func.func @f(%arg0: i8) -> i8 {
    %0 = toy.double %arg0 : i8
    return %0 : i8
  }
}
";
const EXTRA: &str = "pdlvm-dialect 1
extend toy.twice toy.double
  type out = in
  traits infers-types
  effects pure
  format $in attr-dict `:`
  format type($out)
";
const BARE: &str =
    "pdlvm-dialect 1\nop toy.twice toy.double\n  operand in: any\n  result out: any\n  effects unknown\n";

fn sample() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("toy.dialect", TOY).write("p.pdll", PATTERNS).write("in.mlir", INPUT);
    sandbox.write("including.pdll", format!("#include \"toy.dialect\"\n{PATTERNS}"));
    sandbox.write("bare.dialect", BARE).write("extra.dialect", EXTRA);
    sandbox
}

#[test]
fn patterns_bring_their_definitions_unless_a_flag_names_others() {
    let sandbox = sample();
    sandbox.write("alive.dialect", TOY.replace("pure", "write"));
    sandbox.output("pdlvm compile p.pdll --dialect toy.dialect -o named.pdlbc; pdlvm compile including.pdll --strip -o included.pdlbc");
    for patterns in ["including.pdll", "named.pdlbc", "included.pdlbc", "std:arith --with named.pdlbc"] {
        assert_eq!(sandbox.output(&format!("pdlvm apply {patterns} in.mlir")), RESULT);
        let result = sandbox.output(&format!("pdlvm apply {patterns} in.mlir --dialect alive.dialect"));
        assert_eq!(result.matches("toy.double").count(), 2, "{patterns}");
    }
    sandbox.output("pdlvm compile including.pdll --strip-definitions -o without.pdlbc");
    sandbox.refusal("pdlvm apply without.pdlbc in.mlir", 1, &["toy.twice"]);
    assert_eq!(sandbox.output("pdlvm apply without.pdlbc in.mlir --dialect toy.dialect"), RESULT);
}

#[test]
fn the_library_parses_with_the_definitions_that_a_build_kept() {
    let sandbox = sample();
    let build =
        Build::new().file(sandbox.path("p.pdll")).dialect(sandbox.path("toy.dialect")).out_dir(sandbox.path("o"));
    let [kept, stripped] = [false, true]
        .map(|strip| std::fs::read(build.clone().strip_definitions(strip).try_compile("p.pdlbc").unwrap()).unwrap());
    let patterns = Patterns::load(&kept).unwrap();
    assert!(patterns.program().definitions().eq([TOY]));
    let mut module = patterns.parse("in.mlir", INPUT).unwrap();
    patterns.apply(&mut module).unwrap();
    assert_eq!(module.to_text(&Default::default()).trim_end(), RESULT.trim_end());

    assert_eq!(kept[16..], [&stripped[16..], &(TOY.len() as u32).to_le_bytes(), TOY.as_bytes()].concat());
    assert!((0..kept.len()).all(|cut| Program::load(&kept[..cut]).is_err()));
    let wrong = with_definitions(stripped, ["pdlvm-dialect 1\nop toy.twice\n  oops"]).unwrap();
    assert!(matches!(Patterns::load(&wrong).unwrap().parse("in.mlir", INPUT), Err(pdlvm::Error::Definitions(_))));
    sandbox.write("wrong.pdlbc", wrong).refusal("pdlvm apply wrong.pdlbc in.mlir", 1, &["(its definitions):3:3"]);
}

#[test]
fn an_extension_completes_its_ops_wherever_they_are_defined() {
    let sandbox = sample();
    sandbox.write("bare.pdll", format!("#include \"bare.dialect\"\n{PATTERNS}"));
    for script in [
        "pdlvm apply p.pdll in.mlir --dialect bare.dialect --dialect extra.dialect",
        "pdlvm apply p.pdll in.mlir --dialect extra.dialect --dialect bare.dialect",
        "pdlvm apply bare.pdll in.mlir --dialect extra.dialect",
        "pdlvm compile bare.pdll --dialect extra.dialect | pdlvm apply - in.mlir",
    ] {
        assert_eq!(sandbox.output(script), RESULT, "{script}");
    }
}

#[test]
fn a_wrong_extension_is_shown_in_its_place() {
    let sandbox = sample();
    for (text, words) in [
        ("extend toy.twice\n  operand more: any", ["define it with `op`", "e.dialect:3:3"]),
        ("extend toy.twice", ["indented lines", "e.dialect:2:8"]),
        ("extend arith.addi\n  effects write", ["core dialects", "e.dialect:2:8"]),
        ("extend toy.twice\n  effects pure read", ["`pure` goes with", "e.dialect:3:16"]),
        ("extend toy.twice\n  format $gone attr-dict", ["`gone`", "e.dialect:3:10"]),
    ] {
        sandbox.write("e.dialect", format!("pdlvm-dialect 1\n{text}"));
        sandbox.refusal("pdlvm print in.mlir --dialect bare.dialect --dialect e.dialect", 1, &words);
    }
    let words = ["`extend toy.twice` does not fit", "`gone`", "bare.dialect:2:4"];
    sandbox.refusal("pdlvm print in.mlir --dialect e.dialect --dialect bare.dialect", 1, &words);

    sandbox.write("e.dialect", "pdlvm-dialect 1\nextend toy.thrice other.op\n  effects none");
    let ran = sandbox.run("pdlvm apply including.pdll in.mlir --dialect e.dialect");
    assert!(ran.stderr.starts_with("warning: there is no op `toy.thrice` to extend\n --> e.dialect:2:8"), "{ran:?}");
    assert_eq!((&*ran.stdout, ran.stderr.matches("warning").count()), (RESULT, 1));
}

#[test]
fn only_an_op_that_is_defined_as_pure_is_pure() {
    let sandbox = sample();
    sandbox.write("pure.pdll", "Pattern { let root = op<toy.twice>; is_pure(root); erase root; }");
    for (effects, count) in [("pure", "2\n"), ("none", "0\n"), ("read", "0\n")] {
        sandbox.write("toy.dialect", TOY.replace("pure", effects));
        assert_eq!(sandbox.output("pdlvm match pure.pdll in.mlir --dialect toy.dialect --count"), count);
    }
}

const SHORT: &str = "pdlvm-dialect 1
op s.add
  operand a: any
  operand b: any
  result r: any
  type r = usual(a)
  format operands attr-dict `:` custom<SameOperandsAndResultType>(type($a), type($b), type($r))
op s.sum
  operand all: variadic any
  result r: any
  format $all attr-dict `:` custom<VariadicSameOperandsAndResultType>(ref($all), type($all), type($r))
op s.pick
  operand c: any
  operand a: any
  operand b: any
  result r: any
  format operands attr-dict `:` custom<SelectOpType>(type($c), type($a), type($b), type($r))
op s.pack
  operand all: variadic any
  result r: any
  format $all attr-dict `:` custom<TupleOpType>(type($all), type($r))
op s.pass
  operand all: variadic any
  result r: variadic any
  format attr-dict ($all^ `:` custom<PairwiseOpType>(type($all), type($r))):(`(` `)`)?
op s.join
  operand all: variadic any
  format custom<VariadicOperandWithAttribute>($all) `along` attr-dict `:` type($all)
op s.cut
  attribute from: dense-array(i64)
  attribute to: dense-array(i64)
  attribute by: dense-array(i64)
  format custom<SliceRanges>($from, $to, $by) attr-dict
op s.int
  attribute value: any
  format attr-dict custom<Integer>($value)
op s.const
  attribute value: typed
  result r: any
  type r = usual(value)
  format attr-dict $value
";

fn function(op: &str) -> String {
    format!("func.func @f(%arg0: i8, %arg1: i1, %arg2: () -> ()) {{\n{op}\nreturn\n}}")
}

#[test]
fn short_forms_mean_their_generic_forms_and_are_printed_only_where_they_do() {
    let sandbox = Sandbox::new();
    sandbox.write("s.dialect", SHORT);
    let print = |op: &str, flag| {
        let printed = sandbox.write("in", function(op)).output(&format!("pdlvm print in --dialect s.dialect {flag}"));
        let line = printed.lines().find(|line| line.contains("s.")).unwrap().trim();
        line.split_once(" = ").filter(|_| line.starts_with('%')).map_or(line, |parts| parts.1).to_owned()
    };
    for (custom, generic) in [
        ("s.add %arg0, %arg0 : i8", r#""s.add"(%arg0, %arg0) : (i8, i8) -> i8"#),
        ("s.add %arg0, %arg1 : (i8, i1) -> i4", r#""s.add"(%arg0, %arg1) : (i8, i1) -> i4"#),
        ("s.sum %arg0, %arg0, %arg0 : i8", r#""s.sum"(%arg0, %arg0, %arg0) : (i8, i8, i8) -> i8"#),
        ("s.sum %arg2 : (() -> ()) -> (() -> ())", r#""s.sum"(%arg2) : (() -> ()) -> (() -> ())"#),
        ("s.sum : i8", r#""s.sum"() : () -> i8"#),
        ("s.pick %arg1, %arg0, %arg0 : i1, i8", r#""s.pick"(%arg1, %arg0, %arg0) : (i1, i8, i8) -> i8"#),
        ("s.pick %arg1, %arg1, %arg0 : (i1, i1, i8) -> i8", r#""s.pick"(%arg1, %arg1, %arg0) : (i1, i1, i8) -> i8"#),
        ("s.pack %arg0, %arg1 : tuple<i8, i1>", r#""s.pack"(%arg0, %arg1) : (i8, i1) -> tuple<i8, i1>"#),
        ("s.pass %arg0, %arg1 : i8, i1", r#""s.pass"(%arg0, %arg1) : (i8, i1) -> (i8, i1)"#),
        ("s.join %arg0, %arg1, along : i8, i1", r#""s.join"(%arg0, %arg1) : (i8, i1) -> ()"#),
        (
            "s.cut [0:4, -1:8:2]",
            r#""s.cut"() <{by = array<i64: 1, 2>, from = array<i64: 0, -1>, to = array<i64: 4, 8>}> : () -> ()"#,
        ),
        ("s.pass()", r#""s.pass"() : () -> ()"#),
        ("s.int -3", r#""s.int"() <{value = -3 : i64}> : () -> ()"#),
        ("s.const 3 : i8", r#""s.const"() <{value = 3 : i8}> : () -> i8"#),
    ] {
        assert_eq!([print(custom, "--generic"), print(generic, "")], [generic, custom]);
    }
    for generic in [
        r#""s.pack"(%arg0) : (i8) -> tuple<i1>"#,
        r#""s.pass"(%arg0) : (i8) -> i1"#,
        r#""s.int"() <{value = 3 : si64}> : () -> ()"#,
        r#""s.cut"() <{by = array<i64>, from = array<i64: 0>, to = array<i64: 4>}> : () -> ()"#,
        r#""s.const"() <{value = 3 : i8}> : () -> i4"#,
    ] {
        assert_eq!(print(generic, ""), generic);
    }
    for (op, words) in [
        ("s.add %arg0, %arg0 : (i8) -> i8", "types of 2 operands"),
        ("s.pack %arg0 : i8", "a tuple type"),
        ("s.pass %arg0 : i8, i8", "1 value"),
    ] {
        sandbox.write("in", function(op)).refusal("pdlvm print in --dialect s.dialect", 1, &[words]);
    }
}
