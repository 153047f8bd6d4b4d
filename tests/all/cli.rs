//! The commands, their options and their exit codes.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, example, project};

/// `p.mlir` applied to `in.mlir` gives what this returns beside the folder that holds them.
pub(crate) fn sample() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("p.mlir", include_str!("peepholes.mlir"));
    sandbox.write("in.mlir", include_str!("../../examples/scale.mlir"));
    let result = sandbox.output("pdlvm apply p.mlir in.mlir");
    assert!(result.contains("arith.shli") && !result.contains("arith.addi"), "{result}");
    (sandbox, result)
}

/// A pattern that replaces the op `t.FROM` with `t.TO`.
pub(crate) fn renaming(from: &str, to: &str, benefit: u16) -> String {
    format!(
        "pdl.pattern @{from}_to_{to} : benefit({benefit}) {{
  %old = operation \"t.{from}\"
  rewrite %old {{
    %new = operation \"t.{to}\"
    erase %old
  }}
}}\n"
    )
}

pub(crate) fn op(name: &str) -> String {
    format!("\"t.{name}\"() : () -> ()\n")
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let sandbox = Sandbox::new();
    let mut pending = vec!["pdlvm".to_owned()];
    let mut seen = 0;
    while let Some(command) = pending.pop() {
        let help = sandbox.output(&format!("{command} --help"));
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let inner: Vec<&str> =
            listed.filter_map(|line| line.split_whitespace().next()).filter(|&it| it != "help").collect();
        assert!(!inner.is_empty() || help.contains("\nExample") && help.contains(&format!("  {command}")), "{help}");
        pending.extend(inner.iter().map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 6);
}

#[test]
fn wrong_usage_is_exit_code_2() {
    let (sandbox, _) = sample();
    for (arguments, word) in [
        ("", "Usage"),
        ("aply p.mlir in.mlir", "apply"),
        ("apply std:arith", "no INPUT"),
        ("match p.mlir", "<INPUT>"),
        ("apply p.mlir in.mlir --driver fast", "greedy"),
        ("apply p.mlir in.mlir --driver walk --top-down", "greedy driver only"),
        ("apply p.mlir in.mlir --max-iterations 0", "--max-iterations"),
        ("apply p.mlir in.mlir in.mlir", "--out-dir"),
        ("apply p.mlir in.mlir --out-dir out -o x", "--out-dir"),
        ("apply p.mlir in.mlir --out-dir out -j 0", "--jobs"),
        ("apply - - < p.mlir", "named twice"),
    ] {
        sandbox.refusal(&format!("pdlvm {arguments}"), 2, &[word]);
    }
}

#[test]
fn any_one_file_can_be_standard_input() {
    let (sandbox, result) = sample();
    for script in [
        "pdlvm apply p.mlir - < in.mlir",
        "cat p.mlir | pdlvm apply - in.mlir -o -",
        "pdlvm compile p.mlir | pdlvm apply - in.mlir",
        "cat p.mlir in.mlir | pdlvm apply - --allow-unregistered-dialect",
    ] {
        assert_eq!(sandbox.output(script), result, "{script}");
    }
    sandbox.refusal("sed s/is_zero/is_zer0/ p.mlir | pdlvm apply - in.mlir", 1, &["<stdin>:8:3", "\"is_zer0\"(%value"]);
}

#[test]
fn bytecode_is_known_by_its_content_and_damage_by_its_offset() {
    let (sandbox, result) = sample();
    assert_eq!(sandbox.output("pdlvm compile p.mlir -o stored && pdlvm apply stored in.mlir"), result);
    assert_eq!(sandbox.output("pdlvm disasm stored"), sandbox.output("pdlvm disasm p.mlir"));
    sandbox.refusal("head -c 200 stored > cut && pdlvm apply cut in.mlir", 1, &["`cut`", "at byte"]);
    sandbox.refusal(": > empty.pdlbc && pdlvm apply empty.pdlbc in.mlir", 1, &["`empty.pdlbc`", "at byte"]);
    sandbox.refusal("pdlvm compile stored", 1, &["already compiled"]);
    sandbox.refusal("pdlvm apply p.mlir stored", 1, &["compiled patterns"]);
}

#[test]
fn several_sets_compete_by_benefit_and_then_by_order() {
    let sandbox = Sandbox::new();
    sandbox.write("b", renaming("a", "b", 1)).write("c", renaming("a", "c", 1)).write("d", renaming("a", "d", 2));
    sandbox.write("e", renaming("b", "e", 1)).write("in", op("a"));
    for (sets, winner) in [("b c", "t.b"), ("c b", "t.c"), ("b c d", "t.d"), ("b e", "t.e")] {
        let apart = sandbox.output(&format!("pdlvm apply {} in", sets.replace(' ', " --with ")));
        assert!(apart.contains(winner), "{sets}: {apart}");
        assert_eq!(sandbox.output(&format!("pdlvm compile {sets} | pdlvm apply - in")), apart);
    }
}

#[test]
fn compile_reports_every_bad_file_and_writes_nothing() {
    let (sandbox, _) = sample();
    sandbox.write("bad.mlir", "pdl.pattern");
    sandbox.refusal("pdlvm compile bad.mlir p.mlir gone.mlir -o out", 1, &["bad.mlir:1", "`gone.mlir`"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn strip_drops_places_and_keeps_names() {
    let (sandbox, _) = sample();
    sandbox.output("sed s/is_zero/is_zer0/ p.mlir > typo.mlir");
    sandbox.refusal("pdlvm compile typo.mlir | pdlvm apply - in.mlir", 1, &["@add_zero", "typo.mlir:8:3"]);
    let stripped = sandbox.refusal("pdlvm compile typo.mlir --strip | pdlvm apply - in.mlir", 1, &["@add_zero"]);
    assert!(!stripped.contains("typo.mlir"), "{stripped}");
}

#[test]
fn timings_name_the_steps_that_ran() {
    let (sandbox, _) = sample();
    for (command, fields) in [
        ("compile p.mlir -o p.pdlbc", "compile_ms"),
        ("apply p.pdlbc in.mlir", "apply_ms load_ms parse_ms print_ms verify_ms"),
        ("apply p.mlir in.mlir", "apply_ms compile_ms load_ms parse_ms print_ms verify_ms"),
        ("print in.mlir", "parse_ms print_ms verify_ms"),
        ("match p.pdlbc in.mlir --count", "load_ms match_ms matched_ops parse_ms print_ms verify_ms"),
    ] {
        sandbox.output(&format!("pdlvm {command} --timings t.json"));
        let timings: serde_json::Map<String, Value> = serde_json::from_str(&sandbox.read("t.json")).unwrap();
        let mut names: Vec<&str> = timings.keys().map(String::as_str).collect();
        names.sort_unstable();
        assert_eq!(names.join(" "), fields);
        assert!(timings.values().all(Value::is_number));
        assert!(timings.get("matched_ops").is_none_or(|count| count == 2));
    }
}

#[test]
fn match_sees_every_op_but_the_top_one_in_the_order_of_the_text() {
    let sandbox = Sandbox::new();
    sandbox.write("any", "pdl.pattern @any : benefit(1) { %op = operation  rewrite %op { erase %op } }");
    let (a, b, c, d) = (op("a"), op("b"), op("c"), op("d"));
    sandbox.write("in", format!("\"t.r\"() ({{\n{a}^next:\n{b}}}, {{\nmodule {{\n{c}}}\n}}) : () -> ()\n{d}"));
    let expected = [(1, "t.r"), (2, "t.a"), (4, "t.b"), (6, "builtin.module"), (7, "t.c"), (10, "t.d")];
    let expected = expected.map(|(line, name)| format!("in:{line}:1: @any matches {name}\n")).concat();
    assert_eq!(sandbox.output("pdlvm match any in"), expected);
    assert_eq!(sandbox.output("pdlvm match any in --count"), "6\n");
}

#[test]
fn json_keeps_any_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p", r#"pdl.pattern @"a\22\0Aé" : benefit(7) { %op = operation "t.\\\22" rewrite %op { erase %op } }"#);
    sandbox.write("\"in\" é", r#"  "t.\\\22"() : () -> ()"#).write("empty", "");
    let json =
        |input| serde_json::from_str::<Value>(&sandbox.output(&format!("pdlvm match p {input} --json"))).unwrap();
    let pattern = json!({ "name": "a\"\né", "benefit": 7, "place": { "file": "p", "line": 1, "column": 1 } });
    let row = json!({ "op": "t.\\\"", "pattern": pattern, "place": { "file": "\"in\" é", "line": 1, "column": 3 } });
    assert_eq!(json("'\"in\" é'"), json!({ "matched_ops": 1, "matches": [row] }));
    assert_eq!(json("empty"), json!({ "matched_ops": 0, "matches": [] }));
    assert_eq!(json("empty --count"), json!({ "matched_ops": 0 }));
}

#[test]
fn split_parts_keep_their_places_and_fail_together() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p", renaming("a", "b", 1))
        .write("in", [op("x"), op("a"), String::new(), op("a")].join("// -----\n"));
    let result = sandbox.output("pdlvm apply p in --split-input-file --locations");
    assert_eq!(result.split("// -----\n").count(), 4);
    assert!(result.contains("\"in\":3:1") && result.contains("\"in\":6:1") && !result.contains("t.a"), "{result}");
    let matches = sandbox.output("pdlvm match p in --split-input-file");
    assert_eq!(matches, "in:3:1: @a_to_b matches t.a\nin:6:1: @a_to_b matches t.a\n");

    sandbox.write("bad", [op("a"), "  ?\n".into(), op("a"), "?".into()].join("  // ----- next\r\n"));
    sandbox.refusal("pdlvm print bad --split-input-file", 1, &["bad:3:3", "bad:7:1"]);
}

#[test]
fn each_split_part_has_its_own_patterns() {
    let sandbox = Sandbox::new();
    sandbox.write("in", ["b", "c"].map(|to| renaming("a", to, 1) + &op("a")).join("// -----\n"));
    let expected = ["b", "c"].map(|name| format!("module {{\n  {}}}\n", op(name))).join("// -----\n");
    assert_eq!(sandbox.output("pdlvm apply in --split-input-file"), expected);
}

#[test]
fn a_fault_behind_a_forged_checksum_is_named_when_its_op_appears() {
    let sandbox = Sandbox::new();
    sandbox.write("custom", "a.op\n").write("empty", "");
    for (line, checksum, place) in [
        ("formt", "5D94B6A7", "bad:3:3"),
        ("attribute a: string = 1", "153AC170", "bad:3:25"),
        ("format $nothing", "9D7776D0", "bad:3:10"),
    ] {
        sandbox.write("bad", format!("pdlvm-dialect 1\nop a.op\n  {line}\n// checksum {checksum}\n"));
        sandbox.output("pdlvm print empty --dialect bad");
        sandbox.refusal("pdlvm print custom --dialect bad", 1, &[place]);
    }
    sandbox.write("bad", "pdlvm-dialect 1\nop a.op\n  formt\n// checksum 5D94B6A7\n");
    sandbox.write("generic", "\"a.op\"() : () -> ()").refusal("pdlvm print generic --dialect bad", 1, &["bad:3:3"]);
}

#[test]
fn dialects_count_before_and_after_the_command() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.write(name, format!("pdlvm-dialect 1\nop {name}.op\n  format attr-dict\n"));
    }
    sandbox.write("in", "a.op\nb.op\n").write("bad", "pdlvm-dialect 1\nop a.op\n  formt\n");
    assert_eq!(sandbox.output("pdlvm --dialect a print in --dialect b"), "module {\n  a.op\n  b.op\n}\n");
    sandbox.refusal("pdlvm print in --dialect a", 1, &["b.op", "--dialect", "--via"]);
    sandbox.refusal("pdlvm print in --dialect bad", 1, &["bad:3:3"]);
}

#[test]
fn a_missing_or_swapped_argument_gets_a_warning() {
    let (sandbox, _) = sample();
    for (arguments, words) in [("in.mlir p.mlir", "swapped"), ("- in.mlir", "is empty"), ("in.mlir", "no patterns")] {
        let ran = sandbox.run(&format!("pdlvm apply {arguments}"));
        assert!(ran.code == Some(0) && ran.stderr.starts_with("warning") && ran.stderr.contains(words), "{ran:?}");
    }
}

#[test]
fn completions_know_the_options_and_the_tools_own_name() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = sandbox.output(&format!("'{}' completions {shell}", example("toy_opt").display()));
        assert!(["toy_opt", "max-rewrites", "timings"].iter().all(|word| script.contains(word)), "{script}");
    }
}

#[test]
fn messages_in_a_pipe_have_no_colour() {
    let sandbox = Sandbox::new();
    sandbox.copy(&project("tests/cases/refusals/native-missing"), ".");
    assert!(!sandbox.refusal("pdlvm apply patterns.mlir input.mlir", 1, &["error"]).contains('\x1b'));
}

#[test]
fn every_missing_native_is_listed_with_its_place() {
    let sandbox = Sandbox::new();
    let pattern = |n| format!("pdl.pattern : benefit(1) {{ %op = operation \"t.a\"\nrewrite %op with \"n{n}\" }}\n");
    sandbox.write("p", (1..=70).map(pattern).collect::<String>()).write("in", "");
    let said = sandbox.refusal("pdlvm compile p | pdlvm apply - in", 1, &["p:2:1", "p:140:1"]);
    assert_eq!(said.matches("is not registered").count(), 70);
}
