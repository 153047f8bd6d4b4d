//! `pdlvm prove` as far as it needs no solver, or a script can stand in for one, and the check of meaning in `pdlvm fuzz`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, project};

const HALVE: &str = "Pattern Halve =>
  replace op<arith.divsi>(x: Value<t: Type>, constant(2)) with op<arith.shrsi>(x, constant(1 : t));";
const ADD_ZERO: &str = "Pattern AddZero => replace op<arith.addi>(x: Value, constant(0)) with x;";

/// The report on the only pattern of `rules`, and the exit code.
fn report(sandbox: &Sandbox, rules: &str, options: &str) -> (Value, i32) {
    let ran = sandbox.write("p.pdll", rules).run(&format!("pdlvm prove p.pdll --json {options}"));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    (report["patterns"][0].clone(), ran.code.unwrap())
}

#[track_caller]
fn assert_verdict(sandbox: &Sandbox, rules: &str, options: &str, (verdict, words): (&str, &str)) {
    let (report, code) = report(sandbox, rules, options);
    let says = report["message"].as_str().unwrap().contains(words);
    assert!(report["verdict"] == verdict && says && code == i32::from(verdict == "refuted"), "{rules}: {report}");
}

#[test]
fn a_counterexample_has_the_smallest_width_and_a_file_that_shows_it() {
    let sandbox = Sandbox::new();
    let (report, code) = report(&sandbox, HALVE, "--no-solver");
    let wanted = json!({
        "types": "i2",
        "variables": {"t": "i2", "x": "-2 : i2"},
        "before": "1 : i2",
        "after": "-1 : i2",
        "file": "counterexamples/Halve.mlir",
    });
    assert_eq!((&report["name"], &report["counterexample"], code), (&json!("Halve"), &wanted, 1));
    assert!(sandbox.output("pdlvm apply p.pdll counterexamples/Halve.mlir").contains("arith.shrsi"));
}

#[test]
fn each_kind_of_mistake_is_refuted_with_no_solver() {
    for (rule, words) in [
        ("replace op<arith.addf>(x: Value, constant(0)) with x", "0.0 : f16 into -0.0 : f16"),
        ("replace op<arith.andi>(x: Value, constant(4294967295)) with x", "with i64"),
        ("replace op<arith.select>(c: Value, x: Value, constant(false)) with op<arith.andi>(c, x)", "into poison"),
        ("replace op<arith.shli>(x: Value, y: Value) with op<arith.divui>(x, y)", "into undefined behaviour"),
        ("replace op<arith.trunci>(op<arith.extsi>(x: Value)) with x", "breaks the IR"),
        ("replace op<arith.addi>(x: Value, y: Value) with op<arith.addf>(x, y)", "breaks the IR"),
        ("replace op<arith.subi>(either(x: Value, constant(0))) with x", "with i2"),
        ("replace op<arith.muli>(x: Value, constant(3 : i24)) with x", "with i24"),
        (r#"replace op<arith.muli>(x: Value, x) -> (type<"vector<2xi8>">) with x"#, "with i8"),
        ("replace op<arith.xori>(x: Value, y: has_one_use) with op<arith.ori>(x, y)", "false into true"),
    ] {
        assert_verdict(&Sandbox::new(), &format!("Pattern => {rule};"), "--no-solver", ("refuted", words));
    }
}

#[test]
fn what_is_not_decided_says_why() {
    let never = "Pattern { let root = op<arith.addi>(x: Value<t: Type>, x); is_float(t); replace root with x; }";
    let aliased =
        "Pattern { let root = op<arith.ori>(x: Value, y: Value); x == y; replace root with op<arith.xori>(x, y); }";
    for (rules, wanted) in [
        (ADD_ZERO, ("unknown", "needs a solver; proved for i1, i2, i4")),
        (never, ("unknown", "never matches")),
        (aliased, ("refuted", "true into false")),
        ("Pattern => replace op<arith.andi>(x: Value, y: Value) with op<arith.andi>(y, x);", ("proved", "")),
        ("Pattern => replace op<math.exp>(x: Value) with x;", ("unsupported", "the op `math.exp`")),
        (
            "Constraint odd(v: Value); Pattern => replace op<arith.negf>(x: odd) with x;",
            ("unsupported", "the native `odd`"),
        ),
        (
            r#"Pattern => replace op<arith.ori>(x: Value, x) -> (type<"i128">) with x;"#,
            ("unsupported", "the type `i128`"),
        ),
    ] {
        assert_verdict(&Sandbox::new(), rules, "--no-solver", wanted);
    }
}

#[test]
fn a_missing_solver_comes_with_how_to_get_one() {
    let sandbox = Sandbox::new();
    let ran =
        sandbox.write("p.pdll", HALVE).run("program=$(command -v pdlvm); PATH=/nowhere \"$program\" prove p.pdll");
    assert!(
        ran.code == Some(1) && ran.stdout.contains("1 refuted") && ran.stderr.contains("apt install z3"),
        "{ran:?}"
    );
    sandbox.refusal("pdlvm prove p.pdll --solver ./none", 1, &["`./none`", "apt install z3"]);
    sandbox.refusal("pdlvm prove p.pdll --solver 'echo unsat'", 1, &["wrong answer"]);
    sandbox.refusal("pdlvm compile p.pdll -o p.pdlbc && pdlvm prove p.pdlbc", 1, &["`p.pdlbc`", "source"]);
}

#[test]
fn only_a_plain_answer_from_the_solver_counts() {
    for (answer, wanted) in [
        ("echo unsat", ("proved", "")),
        ("exec sleep 60", ("unknown", "ran out of time; proved for i1, i2")),
        ("echo '(error \"no\")'; echo unsat", ("unknown", "the solver failed")),
        ("echo sat", ("unknown", "do not satisfy")),
        ("exit 1", ("unknown", "the solver failed")),
    ] {
        // The first question is the easy one by which a solver is tested.
        let sandbox = Sandbox::new();
        sandbox
            .write("solver", format!("if [ ! -e asked ]; then : > asked; echo 'sat ((t0 #x02))'; else {answer}; fi"));
        let timeout = if answer.contains("sleep") { "0.1" } else { "60" };
        assert_verdict(&sandbox, ADD_ZERO, &format!("--solver 'sh solver' --timeout {timeout}"), wanted);
    }
}

#[test]
fn a_lowering_gives_an_op_its_meaning() {
    let sandbox = Sandbox::new();
    sandbox.copy(&project("examples/toy"), ".");
    sandbox.write(
        "own.pdll",
        r#"Pattern => replace op<own.scale>(x: Value<t: Type>) {by = k: Attr<t>} -> (t) with op<arith.muli>(x, constant(k));
           Pattern => replace op<own.half>(x: Value<t: Type>) {way = "down"} -> (t) with op<arith.shrui>(x, constant(1 : t));
           Pattern => replace op<own.half>(x: Value<t: Type>) {way = "none"} -> (t) with x;
           Pattern => replace op<own.loop>(x: Value<t: Type>) -> (t) with op<own.loop>(x) -> (t);"#,
    );
    let options = "--no-solver --dialect toy.dialect --meaning meaning.pdll --meaning own.pdll";
    let twice = "op<own.scale>(op<own.scale>(x: Value<t: Type>) {by = a: Attr}) {by = b: Attr}";
    for (rule, wanted) in [
        ("replace op<toy.copy>(x: Value<t: Type>) -> (t) with x".into(), ("proved", "")),
        (format!("replace {twice} with op<own.scale>(x) {{by = a + b}} -> (t)"), ("refuted", "with i1")),
        (format!("replace {twice} with op<own.scale>(x) {{by = a * b}} -> (t)"), ("unknown", "proved for i1, i2, i4")),
        (r#"replace op<own.half>(x: Value) {way = "none"} with x"#.into(), ("proved", "")),
        ("replace op<own.half>(x: Value) with x".into(), ("refuted", "with i2")),
        (
            r#"replace op<arith.ori>(x: Value<t: Type>, x) with op<own.half>(x) {way = "up"} -> (t)"#.into(),
            ("unknown", "exact"),
        ),
        ("replace op<own.loop>(x: Value) with x".into(), ("unsupported", "lowered to itself")),
    ] {
        let rule: String = rule;
        assert_verdict(&sandbox, &format!("Pattern => {rule};"), options, wanted);
    }
    sandbox.write("bad.pdll", "Pattern => replace op<own.a>(op<own.b>(x: Value)) with x;");
    sandbox.refusal("pdlvm prove p.pdll --no-solver --meaning bad.pdll", 1, &["bad.pdll:1:", "one op"]);
}

#[test]
fn fuzz_finds_a_result_that_changes() {
    let sandbox = Sandbox::new();
    let ran = sandbox.write("p.pdll", format!("{ADD_ZERO}\n{HALVE}")).run("pdlvm fuzz p.pdll --runs 40");
    let blames = |line: u32| ran.stderr.contains(&format!("p.pdll:{line}:"));
    assert!(ran.code == Some(1) && ran.stderr.contains("change what") && blames(2) && !blames(1), "{ran:?}");
    assert!(sandbox.output("pdlvm fuzz p.pdll --runs 40 --no-meaning").contains("0 findings"));
}

/// A proof is of one element, so it cannot see that "not zero" is weaker for a vector than "no element is zero".
#[test]
fn fuzz_computes_each_element_of_a_constant() {
    let rule = r#"Pattern {
      let root = op<arith.cmpi>(op<arith.ori>(x: Value<t: Type>, constant(c: Attr)), constant(0)) {predicate = "eq"} -> (u: Type);
      !is_zero(c) && is_zero(c - c);
      replace root with constant(0 : u);
    }"#;
    let ran =
        Sandbox::new().write("p.pdll", rule).run("pdlvm fuzz p.pdll --runs 1500; cat fuzz-findings/finding-1.mlir");
    assert!(ran.stderr.contains("change what") && ran.stdout.contains("dense<["), "{ran:?}");
}

#[test]
fn the_uses_of_a_zero_under_nsz_need_not_agree_on_its_sign() {
    let function = |flags: &str, factors: &str| {
        let text = format!(
            "func.func @f(%x: f32) -> (f32, f32) {{
               %a = arith.negf %x {flags} : f32
               %b = arith.negf %x : f32
               %product = arith.mulf {factors} : f32
               return %a, %product : f32, f32
             }}"
        );
        pdlvm::parse("f.mlir", &text).unwrap()
    };
    let prover = pdlvm_prove::Prover::new(Default::default());
    let differs = |before, after| prover.compare(&before, &after).is_some();
    let nsz = "fastmath<nsz>";
    assert!(!differs(function(nsz, "%a, %b"), function(nsz, "%x, %x")));
    assert!(differs(function(nsz, "%a, %b"), function(nsz, "%x, %b")));
    assert!(differs(function("", "%a, %b"), function(nsz, "%a, %b")));
}
