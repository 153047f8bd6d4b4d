//! MLIR gives the export of random PDLL the meaning that pdlvm gives the PDLL.

use pdlvm::compiler::{Compiler, Source};
use pdlvm::ir::PrintOptions;
use pdlvm_testkit::patterns::Language;
use pdlvm_testkit::targets::Case;

use crate::random_lowering::lowered;
use crate::sandbox::{Sandbox, project};

/// Each pattern of an export, in a module of its own that has the export's attributes.
fn one_by_one(export: &str) -> Vec<String> {
    let mut parts = export.strip_suffix("}\n").unwrap().split("  pdl.pattern ");
    let head = parts.next().unwrap();
    parts.map(|pattern| format!("{head}pdl.pattern {pattern}}}\n")).collect()
}

/// Random cases, each with the patterns of its export. Those that come to very many are left out.
fn exports(usual: u64, language: Language) -> Vec<(Case, Vec<String>)> {
    let count = std::env::var("PDLVM_SEEDS").map_or(usual, |count| count.parse().unwrap());
    let with_export = |seed: u64| {
        let case = Case::in_pdll(&seed.to_le_bytes(), language);
        let patterns = one_by_one(&case.compiler.to_pdl().ok()?);
        (patterns.len() <= 64).then_some((case, patterns))
    };
    (0..count).filter_map(with_export).collect()
}

/// MLIR's own engine has few natives, so here pdlvm runs what MLIR lowers. Each pattern is lowered alone, because MLIR
/// may give one pattern the result of another's constraint.
#[test]
fn exports_with_natives_mean_the_same_once_mlir_has_lowered_them() {
    let cases = exports(100, Language::LikeMlir);
    let mut lowered =
        lowered(&cases.iter().flat_map(|case| &case.1).map(|pattern| &**pattern).collect::<Vec<_>>()).into_iter();
    let mut changed = 0;
    for (case, patterns) in &cases {
        let mut compiler = Compiler::new();
        for matcher in lowered.by_ref().take(patterns.len()) {
            compiler
                .add_source(&Source::new("lowered.mlir", &*matcher))
                .unwrap_or_else(|error| panic!("{error}\n{matcher}"));
        }
        let theirs = compiler.finish().unwrap();
        for input in &case.inputs {
            let [ours, theirs] = [&case.bytecode, &theirs].map(|code| case.walked(code, input).unwrap_or_default());
            assert!(ours == theirs, "{}{input}gives\n{}but in MLIR\n{}", case.patterns, ours.1, theirs.1);
            changed += usize::from(ours.0 > 0);
        }
    }
    assert!(changed > cases.len().max(50), "only {changed} inputs were rewritten");
}

#[test]
fn exports_without_natives_rewrite_alike_in_mlirs_engine() {
    let (sandbox, reference) = (Sandbox::new(), project("../shared/reference/mlir-ref"));
    let mut changed = 0;
    for (case, patterns) in exports(30, Language::LikeMlirWithoutNatives) {
        // MLIR does not keep to the order of the text among equal benefits, so each gets its own.
        let ranked = patterns.iter().enumerate().map(|(position, pattern)| {
            let ranked = |benefit: usize| format!("benefit({})", 100 * (benefit + 1) - position);
            let pattern = &pattern[pattern.find("pdl.pattern").unwrap()..pattern.len() - 2];
            pattern.replace("benefit(0)", &ranked(0)).replace("benefit(1)", &ranked(1))
        });
        let input = case.inputs.concat();
        sandbox.write("p.mlir", String::from_iter(ranked)).write("in.mlir", &input);
        let script =
            format!("ulimit -v 4000000; timeout 300 '{}' apply p.mlir in.mlir --driver walk", reference.display());
        let theirs =
            pdlvm::parse("out.mlir", &sandbox.output(&script)).unwrap().to_text(&PrintOptions::default().generic(true));
        let (rewrites, ours) = case.walked(&case.bytecode, &input).unwrap();
        assert!(ours == theirs, "{}{input}gives\n{ours}but in MLIR\n{theirs}", case.patterns);
        changed += usize::from(rewrites > 0);
    }
    assert!(changed > 20, "only {changed} inputs were rewritten");
}

#[test]
fn mlir_reads_new_ops_whose_types_are_computed() {
    let sandbox = Sandbox::new();
    for types in ["element_type(t)", "(t, u)", "flatten_types(t)", "u"] {
        let root = "op<t.a>(constant(_: Attr<u: Type>)) -> (t: Type)";
        sandbox.write("p.pdll", format!("Pattern => replace {root} with op<t.b>(op<func.call> -> ({types}));"));
        // An op of the dialect has MLIR load it, and so know `func.call`.
        sandbox.output("(echo 'func.func private @f()'; pdlvm compile p.pdll --emit pdl) | timeout 60 mlir-opt-22");
    }
}
