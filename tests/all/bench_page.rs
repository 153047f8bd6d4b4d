//! The page that `pdlvm bench --report` writes.

use regex_lite::Regex;

use crate::sandbox::Sandbox;

const RULES: &str = "
Pattern SubSelf with benefit(1) => replace op<arith.subi>(x: Value, x) with x;
Pattern AnySub with benefit(2) => replace op<arith.subi>(xs: ValueRange) with op<demo.sub>(xs);
Pattern SubZero => replace op<arith.subi>(x: Value, constant(0)) with x;
Pattern Absent => erase op<demo.absent>;
";
const INPUT: &str = "func.func @f(%a: i32, %b: i32) -> i32 {
  %same = arith.subi %a, %a : i32
  %other = arith.subi %same, %b : i32
  return %other : i32
}";
const BENCH: &str = "pdlvm bench rules.pdll input.mlir --runs 1";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rules.pdll", RULES).write("input.mlir", INPUT);
    sandbox
}

/// Fails unless the text that a reader sees, with one blank between its words, has a match of each of `wanted`.
#[track_caller]
fn expect(page: &str, wanted: &[&str]) {
    let text = Regex::new("(?s)<style.*</style>|<script.*|<[^>]*>").unwrap().replace_all(page, " ");
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    wanted.iter().for_each(|wanted| assert!(Regex::new(wanted).unwrap().is_match(&text), "no `{wanted}` in:\n{text}"));
}

#[test]
fn it_has_each_patterns_counts_and_says_why_some_never_fired() {
    let sandbox = sandbox();
    assert!(sandbox.output(&format!("{BENCH} --report page.html")).contains("@AnySub"));
    let page = sandbox.read("page.html");
    expect(
        &page,
        &["@AnySub 2 2 2 ", "@SubSelf 1 0 0 ", "Never fired 3 of 4 patterns", "@SubSelf It matches 1 op, but"],
    );
    expect(
        &page,
        &["@SubZero note: @SubZero misses `arith.subi` on line", "@Absent In the input, there is no `demo.absent`"],
    );
    assert!(page.contains("width:100.0%") && page.contains("width:50.0%"));
    assert!(!Regex::new(r"src=|href=|url\(|@import").unwrap().is_match(&page));

    let compiled = "pdlvm compile rules.pdll -o rules.pdlbc && pdlvm bench rules.pdlbc input.mlir --runs 1 --report -";
    expect(&sandbox.output(compiled), &["@AnySub 2 2 ", "@Absent It came compiled"]);
}

#[test]
fn it_compares_with_an_earlier_page_an_earlier_json_or_a_baseline() {
    let sandbox = sandbox();
    sandbox.output(&format!("{BENCH} --report page.html --json > run.json && cp rules.pdll old.pdll"));
    sandbox.write("rules.pdll", RULES.replace("benefit(1)", "benefit(3)").replace("Absent", "Renamed"));
    for other in ["--earlier page.html", "--earlier run.json", "--baseline old.pdll"] {
        sandbox.output(&format!("{BENCH} {other} --report page.html"));
        let rows = [
            "Compared with",
            r"@SubSelf 0 1 \d+ \d+ \+",
            "@AnySub 2 1 ",
            r"@Renamed 0 \d+ new",
            r"@Absent 0 \d+ removed",
        ];
        expect(&sandbox.read("page.html"), &rows);
    }
    let other_input = "pdlvm bench rules.pdll input.mlir input.mlir --runs 1 --earlier run.json --report -";
    expect(&sandbox.output(other_input), &["That run had another input"]);
}

#[test]
fn names_stay_text() {
    let (sandbox, name) = (sandbox(), "</script><b>&");
    let pattern =
        format!(r#"pdl.pattern @"{name}" : benefit(1) {{ %0 = operation "arith.subi" rewrite %0 {{ erase %0 }} }}"#);
    sandbox.write("<b>.mlir", pattern).write("<i>.mlir", INPUT.replace("%a : i32", "%a : i32 // <b>"));
    let bench = "pdlvm bench '<b>.mlir' '<i>.mlir' --runs 1 --report page.html";
    sandbox.output(&format!("{bench} && {bench} --earlier page.html"));
    let page = sandbox.read("page.html");
    assert!(!page.contains("<b>") && !page.contains("<i>") && page.matches("</script>").count() == 1, "{page}");
    expect(&page, &["@&lt;/script&gt;&lt;b&gt;&amp;", "Every pattern has the same"]);
}

#[test]
fn no_page_is_written_for_a_failed_run_or_over_an_input() {
    let sandbox = sandbox();
    sandbox.refusal(&format!("{BENCH} --report input.mlir"), 2, &["the report would overwrite the input"]);
    sandbox.refusal(&format!("{BENCH} --report page.html --earlier rules.pdll"), 1, &["is no run of `bench`"]);
    sandbox.write("input.mlir", "%").refusal(&format!("{BENCH} --report page.html"), 1, &["input.mlir:1"]);
    assert!(!sandbox.path("page.html").exists());
}
