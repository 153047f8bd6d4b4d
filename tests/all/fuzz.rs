//! `pdlvm fuzz` finds faults from the patterns alone, and each finding repeats.

use pdlvm::compiler::{Compiler, Source};
use pdlvm::fuzz::{Generator, Unstructured};
use pdlvm::ir::{Context, Module};
use pdlvm::vm::{Matcher, Program};

use crate::cli::renaming;
use crate::sandbox::{Sandbox, project};

const ERASES_IN_USE: &str = r#"pdl.pattern @too_eager : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.old"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root { erase %root }
}
"#;

/// Right unless the two types differ.
const SKIPS_CAST: &str = r#"pdl.pattern @round_trip : benefit(1) {
  %x = operand
  %wide = type
  %narrow = type
  %ext = operation "arith.extsi"(%x : !pdl.value) -> (%wide : !pdl.type)
  %value = result 0 of %ext
  %root = operation "arith.trunci"(%value : !pdl.value) -> (%narrow : !pdl.type)
  rewrite %root { replace %root with (%x : !pdl.value) }
}
"#;

/// Runs `command`, which must make one finding that says `words`. Returns its input, once that has repeated it.
#[track_caller]
fn finding(sandbox: &Sandbox, command: &str, code: i32, words: &[&str]) -> String {
    let ran = sandbox.run(command);
    assert!(ran.code == Some(1) && ran.stdout.ends_with(", 1 finding\n"), "{ran:?}");
    let repeat = ran.stderr.lines().find_map(|line| line.strip_prefix("note: to repeat it: ")).unwrap();
    let message = sandbox.refusal(repeat, code, words);
    assert!(ran.stderr.starts_with(&message), "{}\nis not\n{message}", ran.stderr);
    let input = sandbox.read(repeat.rsplit(' ').next().unwrap());
    input.strip_prefix(&format!("// {repeat}\n")).unwrap().to_owned()
}

#[test]
fn patterns_that_undo_each_other_are_found() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", renaming("ping", "pong", 1) + &renaming("pong", "ping", 1));
    let input = finding(&sandbox, "pdlvm fuzz p.mlir --runs 4", 3, &["converge", "@ping_to_pong", "@pong_to_ping"]);
    assert_eq!(input.matches("\"t.").count(), 1, "{input}");
}

#[test]
fn erasing_an_op_in_use_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("it's here.mlir", ERASES_IN_USE);
    let command = r#"pdlvm fuzz --seed=3 --driver walk "it's here.mlir" --out-dir found --runs 40"#;
    let input = finding(&sandbox, command, 1, &["@too_eager", "demo.old", "uses"]);
    assert!(input.lines().count() <= 7, "{input}");
    assert!(sandbox.read("found/finding-1.mlir").contains("--driver walk"));
}

#[test]
fn invalid_ir_is_found_and_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", SKIPS_CAST);
    let input = finding(&sandbox, "pdlvm fuzz p.mlir --runs 60", 1, &["@round_trip left invalid IR"]);
    assert_eq!(input.matches("arith.").count(), 2, "{input}");
}

#[test]
fn a_pattern_that_never_fires_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", renaming("a", "b", 1) + &renaming("a", "c", 1));
    let ran = sandbox.run("pdlvm fuzz p.mlir --runs 20 --time 1000");
    assert_eq!((ran.code, &*ran.stdout), (Some(0), "20 inputs, 1 of 2 patterns fired, 0 findings\n"));
    assert!(ran.stderr.starts_with("note: pattern @a_to_c never fired"), "{}", ran.stderr);
    assert!(!sandbox.path("fuzz-findings").exists());
}

#[test]
fn every_form_of_pdll_fires() {
    let sandbox = Sandbox::new();
    sandbox.copy(&project("tests/tools"), ".");
    assert_eq!(
        sandbox.output("pdlvm fuzz language.pdll --runs 200"),
        "200 inputs, 10 of 10 patterns fired, 0 findings\n"
    );
}

/// Of 40 inputs for the one pattern in `text`, those in which it matches.
fn matching_inputs(text: &str) -> Vec<String> {
    let mut compiler = Compiler::new();
    compiler.add_source(&Source::new("p.pdll", text)).unwrap();
    let generator = Generator::new(&compiler);
    let program = Program::from_vec(compiler.finish().unwrap()).unwrap();
    let inputs = (0..40u64).map(|seed| generator.input_for(0, &mut Unstructured::new(&seed.to_le_bytes())));
    let matches = |input: &String| {
        let mut module = Module::parse(Context::new(), "input.mlir", input).unwrap();
        module.verify().unwrap_or_else(|error| panic!("{error}\n{input}"));
        let mut matcher = Matcher::link(&program, &mut module, pdlvm::natives::standard()).unwrap();
        let ops = Vec::from_iter(module.walk(module.root()));
        ops.into_iter().any(|op| matcher.best_pattern(&mut module, op).unwrap().is_some())
    };
    inputs.filter(matches).collect()
}

#[test]
fn inputs_take_each_choice_of_a_pattern() {
    let inputs =
        matching_inputs("Pattern => erase op<t.a>(either(op<t.b>() -> (_: Type), _: Value)) {axis? = _: Attr};");
    for has_axis in [true, false] {
        assert!(inputs.iter().any(|input| input.contains("axis") == has_axis));
    }
    for use_of_first in ["\"t.a\"(%0, %arg0)", "\"t.a\"(%arg0, %0)"] {
        assert!(inputs.iter().any(|input| input.contains(use_of_first)), "{use_of_first}");
    }
}

#[test]
fn inputs_often_match_what_chance_would_not() {
    for body in [
        "let r = op<arith.addi>(_: Value, constant(12345));",
        "let r = op<arith.addi>(_: Value, constant(77 : i19));",
        "let r = op<arith.mulf>(_: Value, constant(0.125));",
        "let r = op<arith.addi>(_: Value, constant(c: Attr)); c > 1000 && c < 1002;",
        "let r = op<t.a> {entry = {key = a: Attr, other = [a, 40]}};",
        "let r = op<t.a>((a: Value, _: ValueRange, a));",
        "let r = op<scf.for> { ^(i: Value, _: ValueRange): { op<arith.addi>(i, i); } };",
        "let r = op<scf.for> { ^(_: Value, a: Value): { op<scf.yield>(a); } };",
        "let r = op<scf.if> { op<scf.yield>(a: Value); } { op<scf.yield>(a); };",
        "let r = op<t.a> { ^(x: Value): { op<t.b> { op<t.c>(x); }; } };",
        "let r = op<t.a> { ^first: { op<cf.br>() [^second]; } ^second: {} };",
        "let r = op<cf.cond_br>(_: Value, a: ValueRange, a) [^same, ^same];",
        "let r = op<t.use>(x: Value); op<t.a> { ^(x): {} };",
    ] {
        let count = matching_inputs(&format!("Pattern {{ {body} erase r; }}")).len();
        assert!(count >= 10, "{count} inputs match `{body}`");
    }
}

#[test]
fn results_that_pdll_leaves_out_are_those_that_the_rewrite_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("p.pdll", "Pattern => erase op<t.nop>; Pattern => replace op<t.copy>(x: Value) with x;");
    assert_eq!(sandbox.output("pdlvm fuzz p.pdll --runs 100"), "100 inputs, 2 of 2 patterns fired, 0 findings\n");
}

#[test]
fn inputs_can_be_joined() {
    let inputs = matching_inputs(r#"Pattern => erase op<t.a> {map = attr<"affine_map<(d0) -> (d0)>">};"#);
    assert!(inputs.len() > 1 && Module::parse(Context::new(), "all.mlir", &inputs.concat()).is_ok());
}

#[test]
fn time_alone_ends_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", renaming("a", "b", 1));
    assert!(sandbox.output("pdlvm fuzz p.mlir --time 0.01").ends_with("1 of 1 pattern fired, 0 findings\n"));
    sandbox.refusal("pdlvm fuzz p.mlir --time 0", 2, &["seconds"]);
}

#[test]
fn a_seed_decides_the_findings() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", SKIPS_CAST);
    let run = |seed| {
        sandbox.run(&format!("pdlvm fuzz p.mlir --runs 30 --seed {seed}"));
        sandbox.read("fuzz-findings/finding-1.mlir")
    };
    assert_eq!(run(1), run(1));
    assert!((2..6).any(|seed| run(seed) != run(1)));
}

#[test]
fn patterns_without_shapes_or_natives_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", ERASES_IN_USE).output("pdlvm compile p.mlir -o p.pdlbc");
    sandbox.refusal("pdlvm fuzz p.pdlbc", 1, &["no `pdl.pattern`", "source"]);
    sandbox.write("p.mlir", ERASES_IN_USE.replace("{ erase %root }", "with \"missing\""));
    sandbox.refusal("pdlvm fuzz p.mlir", 1, &["missing", "registered"]);
}

#[test]
fn the_shipped_arith_patterns_have_no_findings() {
    let ran = Sandbox::new().run("pdlvm fuzz std:arith --runs 600");
    assert!(ran.code == Some(0) && ran.stdout.ends_with(" 0 findings\n"), "{ran:?}");
}
