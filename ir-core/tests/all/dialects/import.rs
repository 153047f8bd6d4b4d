//! Importing from records that were written for this test. The installed MLIR's are in the tests that need MLIR.

use fastrand::Rng;
use pdlvm_ir::{Dialects, Import, ImportError};

const RECORDS: &str = include_str!("records.json");

#[test]
fn records_become_definitions_and_a_report() {
    let import = Import::from_tblgen_json(RECORDS).unwrap();
    assert_eq!(import.text(), include_str!("records.dialect"));
    let report: Vec<_> = import.ops().iter().map(|op| (op.name(), op.has_format(), op.gaps().len())).collect();
    assert_eq!(report, [("demo.odd", false, 2), ("demo.twice", true, 0)]);
    assert_eq!(import.built_in_count(), 1);
}

#[test]
fn other_text_is_refused() {
    assert!(matches!(Import::from_tblgen_json("{\n  oops"), Err(ImportError::Json { offset: 4, .. })));
    assert_eq!(Import::from_tblgen_json("[]").unwrap_err(), ImportError::NoRecords);
}

#[test]
fn damaged_records_still_give_a_file_that_loads() {
    let pieces: Vec<&str> = RECORDS.split('"').collect();
    let (mut random, mut imported) = (Rng::with_seed(2), 0);
    for _ in 0..500 {
        // Every other piece is the inside of a string. Swapping those links records at random, also in circles.
        let mut damaged = pieces.clone();
        for _ in 0..3 {
            let other = pieces[random.usize(..pieces.len() / 2) * 2 + 1];
            damaged[random.usize(..pieces.len() / 2) * 2 + 1] =
                if random.usize(..4) == 0 { ["", "a b", "a\\nop x.y", "é"][random.usize(..4)] } else { other };
        }
        if let Ok(import) = Import::from_tblgen_json(&damaged.join("\"")) {
            Dialects::default().load(import.text()).unwrap_or_else(|error| panic!("{error}\n{}", import.text()));
            imported += 1;
        }
    }
    assert!(imported > 50, "only {imported} were imported");
}
