//! PDLL gives operands group by group, and reaches results by their names.

use pdlvm_ir::{Dialects, GroupDefinition};

use super::{dumped_ops, main_files, mlir_pdll};

type Bounds = (usize, Option<usize>);

/// The groups on the line of an op's description that starts with `heading`. An unnamed one has an empty name.
fn dumped_groups<'a>(description: &'a str, heading: &str) -> Vec<(&'a str, Bounds)> {
    let Some(line) = description.lines().find_map(|line| line.trim().strip_prefix(heading)) else { return Vec::new() };
    let group = |text: &'a str| {
        let (name, constraint) = text.split_once(" : ").unwrap();
        let bounds = match constraint.split_once('<') {
            Some(("Variadic", _)) => (0, None),
            Some(("Optional", _)) => (0, Some(1)),
            _ => (1, Some(1)),
        };
        (name.trim(), bounds)
    };
    line.split(',').map(group).collect()
}

/// Fails unless each op that `mlir-pdll` finds in `td` has the same groups in `dialects`.
pub(super) fn compare_groups(td: &str, dialects: &Dialects) {
    let (dump, mut faults) = (mlir_pdll(td).1, Vec::new());
    assert_ne!(dumped_ops(&dump).count(), 0, "{td}");
    for (name, description) in dumped_ops(&dump) {
        let op = dialects.op(name).unwrap_or_else(|| panic!("`{name}` has no definition"));
        let [operands, results] = ["Operands {", "Results {"].map(|heading| dumped_groups(description, heading));
        let agrees = op.operands().map(GroupDefinition::bounds).eq(operands.iter().map(|group| group.1))
            && op.results().map(GroupDefinition::bounds).eq(results.iter().map(|group| group.1))
            && op.results().zip(&results).all(|(ours, theirs)| theirs.0.is_empty() || theirs.0 == ours.name());
        faults.extend((!agrees).then(|| format!("{name} should have {operands:?} and {results:?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn built_in_ops_have_the_groups_and_the_result_names_of_ods() {
    main_files().iter().for_each(|td| compare_groups(td, &Dialects::default()));
}
