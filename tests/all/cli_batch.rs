//! `apply` on many inputs.

use crate::cli::{op, renaming, sample};
use crate::sandbox::{Sandbox, entries};

#[test]
fn results_equal_those_of_single_runs() {
    let (sandbox, _) = sample();
    for factor in 0..12 {
        sandbox.write(&format!("in/{factor}.mlir"), sandbox.read("in.mlir").replace("t 8", &format!("t {factor}")));
    }
    for jobs in ["-j 1", "-j 5", ""] {
        sandbox.output(&format!("rm -rf new && pdlvm apply p.mlir in/* --out-dir new/out --locations {jobs}"));
        assert_eq!(entries(&sandbox.path("new/out")).len(), 12);
        sandbox.output("for f in in/*; do pdlvm apply p.mlir $f --locations | cmp - new/out/${f#in/} || exit; done");
    }
}

#[test]
fn a_bad_input_stops_no_other_and_all_are_reported_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("p", renaming("a", "b", 1) + &renaming("spin", "spin", 1));
    sandbox.write("good", op("a")).write("syntax", "?").write("loop", op("spin")).write("last", op("a"));
    sandbox.write("out/syntax", "old");
    let command = "pdlvm apply p good syntax gone loop last --out-dir out --max-rewrites 9";
    let words = ["syntax:1:1", "`gone`", "converge", "3 of 5 inputs: syntax, gone, loop"];
    assert_eq!(
        sandbox.refusal(&format!("{command} -j 4"), 1, &words),
        sandbox.refusal(&format!("{command} -j 1"), 1, &[])
    );
    assert_eq!(sandbox.output("ls -A out"), "good\nlast\nsyntax\n");
    assert_eq!(sandbox.read("out/syntax"), "old");
    sandbox.refusal("pdlvm apply p good loop --out-dir out --max-rewrites 9", 3, &["1 of 2"]);
}

#[test]
fn results_that_would_share_a_name_are_refused_before_any_work() {
    let (sandbox, _) = sample();
    sandbox.write("other/in.mlir", "");
    sandbox.refusal("pdlvm apply p.mlir in.mlir other/in.mlir --out-dir out", 2, &["`in.mlir` and `other/in.mlir`"]);
    sandbox.refusal("pdlvm apply p.mlir in.mlir - --out-dir out", 2, &["<stdin>"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_missing_native_is_reported_once() {
    let (sandbox, _) = sample();
    let script = "cp in.mlir b.mlir && sed s/is_zero/is_zer0/ p.mlir | pdlvm apply - in.mlir b.mlir --out-dir out";
    assert_eq!(sandbox.refusal(script, 1, &["registered"]).matches("error").count(), 1);
}
