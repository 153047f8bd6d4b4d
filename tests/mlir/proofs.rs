//! `pdlvm prove` with z3, on the shipped sets and on rules whose verdicts are known.

use serde_json::Value;

use crate::sandbox::{Sandbox, project};

/// The name and the verdict of each pattern.
fn verdicts(sandbox: &Sandbox, arguments: &str) -> Vec<(String, String)> {
    let ran = sandbox.run(&format!("pdlvm prove --json --solver z3 {arguments}"));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let text = |pattern: &Value, field| pattern[field].as_str().unwrap().to_owned();
    let all =
        Vec::from_iter(report["patterns"].as_array().unwrap().iter().map(|it| (text(it, "name"), text(it, "verdict"))));
    assert_eq!(ran.code, Some(all.iter().any(|pattern| pattern.1 == "refuted").into()));
    all
}

#[test]
fn sound_rules_are_proved_and_unsound_ones_refuted() {
    for (file, count, wanted) in [("sound", 8, "proved"), ("unsound", 7, "refuted")] {
        let all = verdicts(
            &Sandbox::new(),
            &format!("'{}'", project(&format!("../shared/cases/prove/{file}.pdll")).display()),
        );
        assert!(all.len() >= count && all.iter().all(|pattern| pattern.1 == wanted), "{all:?}");
    }
}

/// Each rule's name starts with its verdict.
#[test]
fn the_solver_settles_what_samples_cannot() {
    let all = verdicts(&Sandbox::new(), &format!("'{}'", project("tests/mlir/proofs.pdll").display()));
    assert!(all.len() > 10 && all.iter().all(|(name, verdict)| name.to_lowercase().starts_with(verdict)), "{all:?}");
}

#[test]
fn each_shipped_rule_is_proved_or_listed_in_the_manual() {
    let manual = std::fs::read_to_string(project("docs/proofs.md")).unwrap();
    for set in ["arith", "poison", "index_cast_to_spirv"] {
        let all = verdicts(&Sandbox::new(), &format!("std:{set}"));
        assert!(all.iter().filter(|pattern| pattern.1 == "proved").count() * 2 >= all.len());
        for (name, verdict) in all.iter().filter(|pattern| pattern.1 != "proved") {
            let rule = format!("`{}`", name.split('_').next().unwrap());
            let is_listed =
                |row: &str| row.starts_with(&format!("| `std:{set}` ")) && row.contains(&rule) && row.contains(verdict);
            assert!(manual.lines().any(is_listed), "{name} of std:{set} is {verdict}");
        }
    }
}

#[test]
fn the_other_shipped_sets_are_unsupported() {
    let all = verdicts(&Sandbox::new(), "std:scf std:cf std:retype");
    assert!(all.len() > 40 && all.iter().all(|pattern| pattern.1 == "unsupported"), "{all:?}");
}
