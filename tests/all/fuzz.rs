//! `pdlvm fuzz` finds faults from the patterns alone, and each finding repeats.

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
