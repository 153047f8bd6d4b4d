//! The pattern authors' tools. Each folder of `tests/tools` has a `session.txt` of `$ command` lines, each followed by
//! what it prints and any exit code but 0. `PDLVM_BLESS=1 cargo test` fills those in.

use std::fs;

use pdlvm::compiler::lint::{self, Lint};
use pdlvm::compiler::{Compiler, Source};
use pdlvm::fuzz::{Dice, Generator, Unstructured};
use pdlvm::ir::{Context, Dialects, Module};
use pdlvm::vm::{Matcher, Program};
use pdlvm_testkit::patterns::{Language, natives};
use pdlvm_testkit::targets::Case;

use crate::sandbox::{Sandbox, project};
use crate::snapshots::equal_to_file;

fn replay(tool: &str) {
    let (sandbox, path) = (Sandbox::new(), project("tests/tools").join(tool).join("session.txt"));
    sandbox.copy(&project("tests/tools"), ".");
    let expected = fs::read_to_string(&path).unwrap();
    let run = |command: &str| {
        let ran = sandbox.run(&format!("cd {tool} && {command}"));
        let code = ran.code.filter(|&code| code != 0).map(|code| format!("exit code {code}\n"));
        let text = format!("$ {command}\n{}{}{}", ran.stdout, ran.stderr, code.unwrap_or_default());
        format!("{}\n", text.trim_end())
    };
    let actual = expected.lines().filter_map(|line| line.strip_prefix("$ ")).map(run).collect::<Vec<_>>().join("\n");
    assert!(!actual.is_empty(), "{} has no command", path.display());
    equal_to_file(&actual, &path).unwrap_or_else(|difference| panic!("{difference}"));
}

#[test]
fn check_reports_what_is_certain() {
    replay("check");
}

#[test]
fn explain_names_the_first_test_that_failed() {
    replay("explain");
}

#[test]
fn stats_and_trace_show_each_rewrite() {
    replay("watch");
}

#[test]
fn disasm_names_the_patterns_of_each_instruction() {
    replay("disasm");
}

#[test]
fn bench_counts_the_work_of_each_pattern() {
    replay("bench");
}

#[test]
fn a_newcomers_mistakes_lead_to_their_fix() {
    replay("mistakes");
}

#[test]
fn check_is_silent_on_the_shipped_patterns() {
    for name in pdlvm::shipped::all_names() {
        assert_eq!(Sandbox::new().output(&format!("pdlvm check --deny-warnings std:{name}")), "");
    }
}

#[test]
fn a_shadowed_pattern_never_wins() {
    let (mut shadowed, mut matches) = (0, 0);
    for seed in 0..200u64 {
        let case = Case::new(&seed.to_le_bytes(), Language::Whole);
        let findings = lint::check(case.compiler.patterns(), &Dialects::default());
        let losers: Vec<usize> =
            findings.iter().filter(|it| it.lint == Lint::Shadowed).map(|it| it.patterns[0]).collect();
        shadowed += losers.len();
        let (program, generator) = (Program::load(&case.bytecode).unwrap(), Generator::new(&case.compiler));
        for (&loser, round) in losers.iter().flat_map(|loser| (0..4u64).map(move |round| (loser, round))) {
            let input = generator.input_for(loser, &mut Unstructured::new(&round.to_le_bytes()));
            let mut module = Module::parse(Context::new(), "input.mlir", &input).unwrap();
            let mut matcher = Matcher::link(&program, &mut module, natives()).unwrap();
            for op in module.walk(module.root()).collect::<Vec<_>>() {
                let best = matcher.best_pattern(&mut module, op).unwrap().map(|best| best.index());
                matches += usize::from(best.is_some());
                assert_ne!(best, Some(loser), "seed {seed}:\n{}\n{input}", case.patterns);
            }
        }
    }
    assert!(shadowed > 10 && matches > 40, "{shadowed} patterns were shadowed, and {matches} ops matched");
}

/// A few PDLL patterns for one op, so alike that one often shadows another.
fn rivals_in_pdll(dice: &mut Dice<'_, '_>) -> String {
    let operands = [
        "(x, _: Value)",
        "(x, constant(0))",
        "(constant(0), x)",
        "(either(x, constant(0)))",
        "(either(x, constant(_: Attr)))",
        "(x, op<arith.constant>)",
        "((x, _: ValueRange))",
    ];
    let attrs = ["{}", "{}", "{n? = _: Attr}", "{n = _: Attr}", "{!n}", "{n? = 1}", "{n = 1}"];
    let regions = ["", "", "{}", "{ ^b: {} }", "{ op<t.b>; }", "{ op<t.b>(x); }", "{ ^(a: Value): { op<t.b>(a); } }"];
    let conditions = ["", "", "", "has_one_use(x);", "!has_one_use(x);", "has_one_use(x) || is_constant(x);"];
    let mut pattern = |_| {
        let op = format!("op<t.a>{} {} -> () {}", dice.among(operands), dice.among(attrs), dice.among(regions));
        format!("Pattern {{ let x: Value; let root = {op}; {} erase root; }}\n", dice.among(conditions))
    };
    (0..8).map(&mut pattern).collect()
}

#[test]
fn a_shadowed_pdll_pattern_never_wins() {
    let (mut shadowed, mut matches) = (0, 0);
    for seed in 0..60u64 {
        let (text, mut compiler) =
            (rivals_in_pdll(&mut Dice::new(&mut Unstructured::new(&seed.to_le_bytes()))), Compiler::new());
        compiler.add_source(&Source::new("rivals.pdll", &*text)).unwrap();
        let (findings, generator) = (lint::check(compiler.patterns(), &Dialects::default()), Generator::new(&compiler));
        let program = Program::from_vec(compiler.finish().unwrap()).unwrap();
        for loser in findings.iter().filter(|it| it.lint == Lint::Shadowed).map(|it| it.patterns[0]) {
            shadowed += 1;
            for round in 0..6u64 {
                let input = generator.input_for(loser, &mut Unstructured::new(&round.to_le_bytes()));
                let mut module = Module::parse(Context::new(), "input.mlir", &input).unwrap();
                let mut matcher = Matcher::link(&program, &mut module, pdlvm::natives::standard()).unwrap();
                for op in module.walk(module.root()).collect::<Vec<_>>() {
                    let best = matcher.best_pattern(&mut module, op).unwrap().map(|best| best.index());
                    matches += usize::from(best.is_some());
                    assert_ne!(best, Some(loser), "seed {seed}:\n{text}\n{input}");
                }
            }
        }
    }
    assert!(shadowed > 30 && matches > 150, "{shadowed} patterns were shadowed, and {matches} ops matched");
}

#[test]
fn the_one_twin_in_a_large_set_is_found() {
    let pattern = |number: usize| {
        format!(
            r#"pdl.pattern : benefit(1) {{
                 %key = attribute = {number}
                 %root = operation "demo.case{}" {{"key" = %key}}
                 rewrite %root {{ erase %root }}
               }}"#,
            number % 3
        )
    };
    let mut compiler = Compiler::new();
    compiler.add_source(&Source::new("cases.mlir", (0..1000).chain([617]).map(pattern).collect::<String>())).unwrap();
    let findings = lint::check(compiler.patterns(), &Dialects::default());
    let found: Vec<_> = findings.iter().map(|finding| (finding.lint, &finding.patterns[..])).collect();
    assert_eq!(found, [(Lint::Shadowed, &[1000, 617][..])]);
}
