//! Definitions, built in and imported from the installed MLIR, against MLIR itself.

mod built_in;
mod conventions;
mod generator;
mod importing;
mod installed;
mod samples;

use installed::{MLIR_22, Mlir};
use pdlvm_ir::{Context, Dialects, Import, Module, OpTraits, PrintOptions};
use samples::Sampler;

fn loaded(import: &Import) -> Dialects {
    let mut dialects = Dialects::default();
    dialects.load(import.text()).unwrap();
    dialects
}

fn ours(dialects: &Dialects, text: &str, generic: bool) -> Result<String, String> {
    let module =
        Module::parse(Context::with_dialects(dialects.clone()), "", text).map_err(|error| error.to_string())?;
    module.verify().map_err(|error| error.to_string())?;
    Ok(module.to_text(&PrintOptions::default().generic(generic)))
}

/// Tries random instances of `names`, and returns how many of those ops were seen to work in custom form both ways.
/// If `is_strict`, what MLIR refuses must be refused.
fn compare_samples(
    mlir: Mlir,
    dialects: &Dialects,
    definitions: &str,
    names: &[(&str, bool)],
    per_op: usize,
    is_strict: bool,
) -> usize {
    let mut sampler = Sampler::new(Context::with_dialects(dialects.clone()), definitions);
    let mut samples = Vec::new();
    for &(name, has_format) in names {
        let op = dialects.op(name).unwrap();
        if op.region_bounds().0 == 0 && !op.traits().contains(OpTraits::TERMINATOR) && op.parents().len() == 0 {
            samples.extend((0..per_op).map(|_| (name, has_format, sampler.sample(name, op))));
        }
    }
    samples.sort();
    samples.dedup();
    let texts: Vec<String> = samples.iter().map(|sample| sample.2.clone()).collect();
    let (mut faults, mut valid) = (Vec::new(), Vec::new());
    for ((name, has_format, text), verdict) in samples.into_iter().zip(mlir.print(&texts, true)) {
        match (verdict, ours(dialects, &text, false)) {
            (Some(_), Err(error)) => faults.push((name, format!("refused: {error}\n{text}"))),
            (None, Ok(_)) if is_strict => faults.push((name, format!("accepted:\n{text}"))),
            (Some(generic), Ok(printed)) => valid.push((name, has_format, generic, printed)),
            _ => {}
        }
    }
    let valid: Vec<_> = valid
        .chunk_by(|a, b| a.0 == b.0)
        .flat_map(|same| same.iter().step_by(same.len().div_ceil(8)))
        .cloned()
        .collect();
    let (generic, printed): (Vec<String>, Vec<String>) = valid.iter().map(|op| (op.2.clone(), op.3.clone())).unzip();
    let theirs: Vec<String> = mlir.print(&generic, false).into_iter().map(Option::unwrap_or_default).collect();
    let read: Vec<String> =
        theirs.iter().map(|text| ours(dialects, text, true).unwrap_or_else(|error| error)).collect();
    let (printed_back, theirs_back, read_back) =
        (mlir.print(&printed, true), mlir.print(&theirs, true), mlir.print(&read, true));
    let mut working = Vec::new();
    for (at, (name, has_format, ..)) in valid.into_iter().enumerate() {
        if printed_back[at].as_ref() != Some(&generic[at]) {
            faults.push((name, format!("MLIR misreads:\n{}instead of:\n{}", printed[at], theirs[at])));
        } else if has_format && theirs_back[at].is_some() && read_back[at] != theirs_back[at] {
            faults.push((name, format!("we misread:\n{}\nas:\n{}", theirs[at], read[at])));
        } else if has_format && !printed[at].contains(&format!("\"{name}\"")) {
            working.push(name);
        }
    }
    faults.sort_by_key(|fault| fault.0);
    faults.dedup_by_key(|fault| fault.0);
    let report: Vec<String> = faults.iter().map(|(name, fault)| format!("{name}: {fault}")).collect();
    assert!(faults.is_empty(), "{}", report.join("\n\n"));
    working.dedup();
    working.len()
}

#[test]
fn built_in_ops_are_accepted_refused_read_and_printed_as_in_mlir() {
    let dialects = Dialects::default();
    let names: Vec<_> = ["arith", "math", "ub"]
        .iter()
        .flat_map(|dialect| dialects.op_names(dialect))
        .map(|name| (name, true))
        .collect();
    let definitions = include_str!("../../../ir-core/dialects/arith.dialect");
    // All but `ub.unreachable`, which is a terminator.
    assert_eq!(compare_samples(MLIR_22, &dialects, definitions, &names, 150, true), names.len() - 1);
}

#[test]
fn mlir_agrees_on_which_of_the_verifiers_cases_are_valid() {
    let cases: Vec<String> =
        include_str!("../../../ir-core/tests/all/verify.mlir").split("// -----").map(str::to_owned).collect();
    for (case, printed) in cases.iter().zip(MLIR_22.print(&cases, true)) {
        assert_eq!(printed.is_none(), case.contains("// error: "), "{case}");
    }
}

/// The ops of `dialect` in `import`: all of them, those with a format, and those whose form was seen to work.
fn shares(mlir: Mlir, import: &Import, dialect: &str) -> [usize; 3] {
    let dialects = loaded(import);
    let ops = import.ops().iter().filter(|op| op.name().split('.').next() == Some(dialect));
    let names: Vec<_> = ops.map(|op| (op.name(), op.has_format())).collect();
    [
        names.len(),
        names.iter().filter(|op| op.1).count(),
        compare_samples(mlir, &dialects, import.text(), &names, 40, false),
    ]
}

#[test]
fn the_manual_gives_the_measured_shares_of_custom_forms() {
    let mut table = String::new();
    for folder in ["Tensor", "MemRef", "Vector", "Index", "Complex", "Tosa", "SPIRV"] {
        let dialect = folder.to_lowercase();
        let [all, formatted, tried] = shares(MLIR_22, &MLIR_22.import_dialect(folder), &dialect);
        table += &format!("| {dialect} | {all} | {formatted} | {}% | {tried} |\n", (100 * formatted + all / 2) / all);
    }
    assert!(include_str!("../../../docs/dialects.md").contains(&table), "the table should be:\n{table}");
}

/// Each op's name and the C++ traits that MLIR's generator gave it.
fn generated_traits() -> Vec<(String, String)> {
    let mut ops = Vec::new();
    for header in MLIR_22.files_ending_with(".h.inc") {
        let mut traits = None;
        for line in std::fs::read_to_string(header).unwrap().lines() {
            if line.starts_with("class ") && line.contains(": public ::mlir::Op<") {
                traits = Some(line.to_owned());
            } else if let Some(name) = line.trim().strip_prefix("return ::llvm::StringLiteral(\"") {
                ops.extend(traits.take().map(|traits| (name.trim_end_matches("\");").to_owned(), traits)));
            }
        }
    }
    ops
}

#[test]
fn every_file_of_ops_imports_and_loads_with_the_traits_that_mlir_generates() {
    let mut dialects = Dialects::default();
    // It infers its types from a region, which an op that a pattern creates never has.
    let mut inferred_in_cpp = vec!["scf.if".to_owned()];
    for import in MLIR_22.files_ending_with("Ops.td").iter().filter_map(|td| MLIR_22.import(td)) {
        dialects.load(import.text()).unwrap();
        for op in import.ops() {
            assert!(dialects.op(op.name()).is_some(), "{}: {:?}", op.name(), op.gaps());
            inferred_in_cpp.extend(op.gaps().iter().any(|gap| gap.contains("inferred")).then(|| op.name().to_owned()));
        }
    }
    let mut compared = 0;
    for (name, generated) in generated_traits() {
        let Some(traits) = dialects.op(&name).map(|op| op.traits()) else {
            assert!(!dialects.is_complete(name.split('.').next().unwrap()), "{name} is not built in");
            continue;
        };
        let infers = traits.contains(OpTraits::INFERS_TYPES) || inferred_in_cpp.contains(&name);
        assert_eq!(infers, generated.contains("InferTypeOpInterface"), "{name}");
        assert_eq!(traits.contains(OpTraits::TERMINATOR), generated.contains("IsTerminator"), "{name}");
        assert_eq!(traits.contains(OpTraits::CONSTANT_LIKE), generated.contains("ConstantLike"), "{name}");
        let op = dialects.op(&name).unwrap();
        assert_eq!(op.has_operand_segments(), generated.contains("AttrSizedOperandSegments"), "{name}");
        assert_eq!(op.has_result_segments(), generated.contains("AttrSizedResultSegments"), "{name}");
        compared += 1;
    }
    assert!(compared > 2000, "only {compared} ops were compared");
}
