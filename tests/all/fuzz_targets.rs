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
    let Tally { misses, matches, climbs, natives, ties, converged, stopped, .. } = tally;
    assert!(misses > 1000 && matches > 200 && climbs > 50 && natives > 50 && ties > 10, "{tally:?}");
    assert!(converged > 50 && stopped > 5, "{tally:?}");
}

/// The seeds from 0 up to `usual`, or as far as the variable `PDLVM_SEEDS` says.
fn seeds(usual: u64) -> impl Iterator<Item = [u8; 8]> {
    (0..std::env::var("PDLVM_SEEDS").map_or(usual, |count| count.parse().unwrap())).map(seed)
}

#[test]
fn random_pdll_matches_as_the_direct_matcher_says_and_rewrites_as_its_export() {
    let mut tally = Tally::default();
    seeds(100).for_each(|seed| Case::in_pdll(&seed, Language::Whole).compare(&mut tally));
    let Tally { misses, eithers, climbs, in_blocks, arounds, successors, alternatives, absent, ties, .. } = tally;
    let rare = [climbs, in_blocks, arounds, successors, alternatives, absent, ties];
    println!("{tally:?}");
    assert!(misses > 1000 && rare.iter().chain(&eithers).all(|&count| count > 5), "{tally:?}");
    assert!(tally.converged > 50 && tally.exported > 20, "{tally:?}");
}

#[test]
fn spoiled_pdll_is_refused_or_runs() {
    let (ran, refused): (Vec<_>, Vec<_>) = seeds(150).partition(|seed| targets::pdll(seed));
    assert!(ran.len() > 10 && refused.len() > 50, "{} ran, and {} were refused", ran.len(), refused.len());
}

#[test]
fn changed_instructions_for_pdll_are_refused_or_run() {
    let source = std::fs::read_to_string(project("fuzz/seeds/pdll/everything.pdll")).unwrap();
    let bytecode = pdlvm::compiler::compile("everything.pdll", &source).unwrap();
    let program = pdlvm::vm::Program::load(&bytecode).unwrap();
    let code: Vec<u8> = program.tables().instructions().flat_map(|instr| instr.encode(|to| to).unwrap()).collect();
    let opcodes: Vec<u8> = code.iter().step_by(16).copied().collect();
    assert!((46..=63).all(|opcode| opcodes.contains(&opcode)), "the seed lacks an instruction of version 2");
    let start = bytecode.windows(code.len()).position(|bytes| bytes == code).unwrap();
    let runs = |seed: &[u8; 8]| {
        let (mut changed, mut bytes) = (bytecode.clone(), pdlvm::fuzz::Unstructured::new(seed));
        let mut dice = pdlvm::fuzz::Dice::new(&mut bytes);
        for _ in 0..=dice.below(2) {
            let at = 16 * dice.below(opcodes.len()) + dice.among([0, 1, 1, 4, 8, 12]);
            changed[start + at] = if at.is_multiple_of(16) { 41 + dice.below(23) } else { dice.below(4) } as u8;
        }
        changed != bytecode && targets::bytecode(&changed)
    };
    let (ran, refused): (Vec<_>, Vec<_>) = seeds(1000).partition(runs);
    assert!(ran.len() > 50 && refused.len() > 50, "{} ran, and {} were refused", ran.len(), refused.len());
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
