//! The fuzz targets on fixed seeds, on their seed corpus, and on every input that once made one fail.

use std::path::PathBuf;

use pdlvm_testkit::patterns::Language;
use pdlvm_testkit::targets::{self, Case, Tally};

use crate::sandbox::{entries, project};

/// Bytes that are no UTF-8, so that every target takes them as choices.
fn seed(number: u64) -> [u8; 8] {
    (number << 8 | 0xff).to_le_bytes()
}

#[test]
fn the_vm_finds_what_the_direct_matcher_finds() {
    let mut tally = Tally::default();
    for number in 0..120 {
        Case::new(&seed(number), Language::Whole).compare(&mut tally);
    }
    let Tally { misses, matches, climbs, natives, ties, converged, stopped } = tally;
    assert!(misses > 1000 && matches > 200 && climbs > 50 && natives > 50 && ties > 10, "{tally:?}");
    assert!(converged > 50 && stopped > 5, "{tally:?}");
}

#[test]
fn spoiled_patterns_are_refused_or_run() {
    let ran = (0..50).filter(|&number| targets::compile(&seed(number))).count();
    assert!((5..45).contains(&ran), "{ran} ran");
}

#[test]
fn changed_bytecode_is_refused_or_runs() {
    let runs = |&number: &u16| {
        let [low, high] = (80 + number * 37).to_le_bytes();
        targets::bytecode(&[&seed(number.into())[..], &[low, high, number as u8 % 5]].concat())
    };
    let ran = (0..40).filter(runs).count();
    assert!((4..36).contains(&ran), "{ran} ran");
}

#[test]
fn random_edits_keep_the_links_whole() {
    let erased = (0..50).filter(|&number| targets::edits(&seed(number))).count();
    assert!(erased > 25, "only {erased} erased anything");
}

#[test]
fn seeds_and_past_findings_pass() {
    for (name, target) in targets::ALL {
        let run = |path: &PathBuf| {
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap())
        };
        let idle: Vec<_> = entries(&project("fuzz/seeds").join(name)).into_iter().filter(|path| !run(path)).collect();
        assert!(idle.is_empty(), "these seeds do not reach the check of `{name}`: {idle:?}");
        let findings = project("fuzz/findings").join(name);
        if findings.exists() {
            entries(&findings).iter().for_each(|path| _ = run(path));
        }
    }
}
