//! The fuzz targets on fixed seeds, on their seed corpus, and on every input that once made one fail.

use std::path::Path;

use pdlvm::fuzz::patterns::Language;
use pdlvm::fuzz::targets::{self, Case, Tally};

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
    let Tally { misses, matches, climbs, natives, ties } = tally;
    assert!(misses > 1000 && matches > 200 && climbs > 50 && natives > 50 && ties > 10, "{tally:?}");
}

#[test]
fn spoiled_patterns_are_refused_or_run() {
    (0..50).for_each(|number| targets::compile(&seed(number)));
}

#[test]
fn changed_bytecode_is_refused_or_runs() {
    for number in 0..40u16 {
        let [low, high] = (80 + number * 37).to_le_bytes();
        targets::bytecode(&[&seed(number.into())[..], &[low, high, number as u8 % 5]].concat());
    }
}

#[test]
fn random_edits_keep_the_links_whole() {
    (0..50).for_each(|number| targets::edits(&seed(number)));
}

#[test]
fn seeds_and_past_findings_pass() {
    let mut count = 0;
    for (name, target) in targets::ALL {
        for folder in ["seeds", "findings"] {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz").join(folder).join(name);
            for entry in folder.read_dir().into_iter().flatten() {
                let path = entry.unwrap().path();
                println!("{}", path.display());
                target(&std::fs::read(path).unwrap());
                count += 1;
            }
        }
    }
    assert!(count >= targets::ALL.len());
}
