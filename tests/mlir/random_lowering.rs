//! Random patterns rewrite alike whether pdlvm compiles them, or runs what MLIR lowers them to.
//!
//! With several roots, that holds only if both search in the same order.

use std::io::Write;
use std::process::Command;

use pdlvm::compiler::compile;
use pdlvm_testkit::patterns::Language;
use pdlvm_testkit::targets::{Case, Tally};

const SEPARATOR: &str = "// -----\n";

/// What MLIR makes of each text.
pub(crate) fn lowered(texts: &[&str]) -> Vec<String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(texts.join(SEPARATOR).as_bytes()).unwrap();
    let output = Command::new("sh")
        .args(["-c", "ulimit -v 4000000 && exec timeout 300 mlir-opt-22 \"$@\"", "sh"])
        .args(["--mlir-disable-threading", "--split-input-file", "--convert-pdl-to-pdl-interp"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split(SEPARATOR).map(str::to_owned).collect()
}

#[test]
fn patterns_rewrite_as_their_lowering_by_mlir_does() {
    let count = std::env::var("PDLVM_SEEDS").map_or(600, |count| count.parse().unwrap());
    let cases: Vec<_> = (0..count).map(|seed: u64| Case::new(&seed.to_le_bytes(), Language::LikeMlir)).collect();
    let lowered = lowered(&cases.iter().map(|case| &*case.patterns).collect::<Vec<_>>());
    assert_eq!(lowered.len(), cases.len());
    let (mut tally, mut differences, mut changed) = (Tally::default(), Vec::new(), 0);
    for (seed, (case, lowered)) in cases.iter().zip(lowered).enumerate() {
        case.compare(&mut tally);
        let theirs = compile("lowered.mlir", &lowered).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for input in &case.inputs {
            let [ours, theirs] = [&case.bytecode, &theirs].map(|code| case.walked(code, input).unwrap_or_default());
            changed += u64::from(ours.0 > 0);
            if ours != theirs {
                let (patterns, ours, theirs) = (&case.patterns, ours.1, theirs.1);
                differences.push(format!("seed {seed}:\n{patterns}{input}gives\n{ours}but\n{lowered}gives\n{theirs}"));
            }
        }
    }
    let shortest = differences.iter().min_by_key(|text| text.len());
    assert!(differences.is_empty(), "{} differ, such as {}", differences.len(), shortest.unwrap());
    // Two walks that both fail are equal, and show nothing.
    assert!(changed > count / 2, "only {changed} inputs were rewritten without an error");
    assert!(tally.matches as u64 > count && tally.climbs as u64 > count / 4, "{tally:?}");
}
