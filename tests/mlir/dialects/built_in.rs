//! The built-in definitions of the dialects that models are written in, against MLIR 22 and its `.td` files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use pdlvm_ir::{Context, Dialects, GroupDefinition, Module, OpDefinition, PrintOptions};

use super::installed::MLIR_22;
use super::{compare_samples, loaded, ours};
use crate::sandbox::{Sandbox, entries, project};

/// Each dialect, with the files that define its ops.
const DIALECTS: [(&str, &[&str]); 12] = [
    ("affine", &["Affine/IR/AffineOps"]),
    ("bufferization", &["Bufferization/IR/BufferizationOps"]),
    ("complex", &["Complex/IR/ComplexOps"]),
    ("gpu", &["GPU/IR/GPUOps"]),
    ("index", &["Index/IR/IndexOps"]),
    ("linalg", &["Linalg/IR/LinalgOps", "Linalg/IR/LinalgStructuredOps", "Linalg/IR/LinalgRelayoutOps"]),
    ("llvm", &["LLVMIR/LLVMOps", "LLVMIR/LLVMIntrinsicOps"]),
    ("memref", &["MemRef/IR/MemRefOps"]),
    ("nvvm", &["LLVMIR/NVVMOps"]),
    ("tensor", &["Tensor/IR/TensorOps"]),
    ("tosa", &["Tosa/IR/TosaOps"]),
    ("vector", &["Vector/IR/VectorOps"]),
];

const TYPES: [&str; 14] = [
    "i1",
    "i8",
    "i32",
    "ui8",
    "f32",
    "index",
    "complex<f32>",
    "vector<4xi1>",
    "vector<4xf32>",
    "tensor<1xi8>",
    "tensor<4xf32>",
    "memref<4xf32>",
    "!llvm.ptr",
    "!tosa.shape<1>",
];

fn definitions(dialect: &str) -> String {
    fs::read_to_string(project(&format!("ir-core/dialects/{dialect}.dialect"))).unwrap()
}

fn sample_files() -> Vec<std::path::PathBuf> {
    entries(&project("ir-core/tests/all/text/models"))
}

/// For each op in the text of a `.dialect` file, the facts that no view of a definition shows. A trait is a fact of its
/// own, and so is the whole format, without its blanks.
fn facts(text: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut found = BTreeMap::new();
    for paragraph in text.split("\n\n") {
        let lines = |keyword: &'static str| paragraph.lines().filter_map(move |line| line.strip_prefix(keyword));
        let mut facts: BTreeSet<String> =
            lines("  traits ").flat_map(str::split_whitespace).map(str::to_owned).collect();
        for keyword in ["  region ", "  successor ", "  type ", "  effects ", "  parent ", "  ends-with "] {
            facts.extend(lines(keyword).map(|rest| format!("{}{rest}", keyword.trim_start())));
        }
        facts.extend(
            Some(lines("  format ").flat_map(str::split_whitespace).collect::<String>()).filter(|it| !it.is_empty()),
        );
        found.extend(lines("op ").flat_map(str::split_whitespace).map(|name| (name.to_owned(), facts.clone())));
    }
    found
}

fn compare_parts(context: &mut Context, name: &str, ours: OpDefinition<'_>, theirs: OpDefinition<'_>) {
    let groups = |op: OpDefinition<'_>| -> Vec<_> {
        op.operands().chain(op.results()).map(|group| (group.name().to_owned(), group.bounds())).collect()
    };
    assert_eq!((groups(ours), ours.operands().len()), (groups(theirs), theirs.operands().len()), "{name}");
    let types = TYPES.map(|text| context.parse_type(text).unwrap());
    for (own, other) in ours.operands().chain(ours.results()).zip(theirs.operands().chain(theirs.results())) {
        let admitted = |group: GroupDefinition<'_>| types.map(|ty| group.admits(context, ty));
        let is_open = admitted(other) == [true; TYPES.len()];
        let is_admitted = admitted(own).into_iter().zip(admitted(other)).all(|(own, other)| own || !other);
        assert!(is_open || is_admitted, "`{}` of {name} refuses a type", own.name());
    }
    assert!(ours.attributes().map(|attr| attr.name()).eq(theirs.attributes().map(|attr| attr.name())), "{name}");
    for (own, other) in ours.attributes().zip(theirs.attributes()) {
        let [default, imported] =
            [own, other].map(|attr| attr.default_text().map(|text| context.parse_attr(text).unwrap()));
        assert!(own.is_required() == other.is_required() && (imported.is_none() || imported == default), "{name}");
        for example in other.examples() {
            let value = context.parse_attr(&example).ok().filter(|&value| other.admits(context, value));
            assert!(
                value.is_none_or(|value| own.admits(context, value)),
                "`{}` of {name} refuses {example}",
                own.name()
            );
        }
    }
}

/// Whether the op has a custom form: any text after its name then gets another answer than an op without one gets.
fn has_form(name: &str) -> bool {
    !Module::parse(Context::new(), "", name).is_err_and(|error| error.message().contains("has no format"))
}

#[test]
fn the_definitions_say_all_that_the_importer_reads_and_the_manual_counts_them() {
    let (built_in, mut context, mut table) = (Dialects::default(), Context::new(), String::new());
    for (dialect, files) in DIALECTS {
        let (own_facts, mut all) = (facts(&definitions(dialect)), BTreeSet::new());
        for import in files.iter().map(|file| MLIR_22.import_file(&format!("{file}.td"))) {
            // Which built-in ops are pure is for `is_pure` to say.
            let text =
                import.text().replace("effects pure nested", "effects nested").replace("effects pure", "effects none");
            let (imported, mut imported_facts) = (loaded(&import), facts(&text));
            for op in import.ops().iter().filter(|op| op.name().split('.').next() == Some(dialect)) {
                let name = op.name();
                all.insert(name.to_owned());
                let Some(definition) = built_in.op(name) else { continue };
                compare_parts(&mut context, name, definition, imported.op(name).unwrap());
                let mut wanted = imported_facts.remove(name).unwrap();
                // It writes only to the buffer that it allocates, which the importer does not see.
                wanted.retain(|fact| !(name == "bufferization.clone" && fact.starts_with("effects")));
                assert!(wanted.is_subset(&own_facts[name]), "{name} lacks {:?}", wanted.difference(&own_facts[name]));
                assert!(has_form(name) || !op.gaps().concat().contains("syntax"), "{name} has no form");
            }
        }
        let names = built_in.op_names(dialect);
        // No `.td` file defines these two.
        all.extend(names.iter().filter(|name| name.starts_with("affine.dma_")).map(|name| name.to_string()));
        assert!(names.iter().all(|&name| all.contains(name)), "{dialect} has an op that MLIR lacks");
        let forms = names.iter().filter(|name| has_form(name)).count();
        writeln!(table, "| {dialect} | {} | {} | {forms} |", all.len(), names.len()).unwrap();
    }
    assert!(include_str!("../../../docs/dialects.md").contains(&table), "the table should be:\n{table}");
}

#[test]
fn random_ops_are_read_and_printed_as_in_mlir() {
    let dialects = Dialects::default();
    let tried = DIALECTS.map(|(dialect, _)| {
        let names: Vec<_> = dialects.op_names(dialect).into_iter().map(|name| (name, has_form(name))).collect();
        compare_samples(MLIR_22, &dialects, &definitions(dialect), &names, 30, false)
    });
    assert!(tried.iter().sum::<usize>() > 300, "{tried:?}");
}

#[test]
fn the_samples_are_read_and_printed_as_in_mlir() {
    let files = sample_files().into_iter().map(|path| fs::read_to_string(path).unwrap());
    let samples: Vec<String> =
        files.flat_map(|file| file.split("// -----").map(str::to_owned).collect::<Vec<_>>()).collect();
    let (dialects, generic) = (Dialects::default(), MLIR_22.print(&samples, true));
    for (sample, generic) in samples.iter().zip(generic) {
        let generic = generic.unwrap_or_else(|| panic!("MLIR refuses\n{sample}"));
        let printed = [ours(&dialects, sample, true).unwrap(), ours(&dialects, &generic, false).unwrap()];
        assert_eq!(MLIR_22.print(&printed, true), [Some(generic.clone()), Some(generic)], "{}", printed[1]);
    }
}

/// The verifier is off, so that one rank does for all ops.
#[test]
fn every_named_linalg_op_gets_the_body_that_mlir_gives_it() {
    const ELEMENTS: [&str; 8] = ["f32", "f64", "f16", "i1", "i8", "i32", "index", "complex<f32>"];
    let dialects = Dialects::default();
    let named = dialects
        .op_names("linalg")
        .into_iter()
        .filter(|name| dialects.op(name).is_some_and(|op| op.has_implied_body() && op.has_operand_segments()));
    let kinds =
        dialects.op("linalg.elementwise").unwrap().attributes().find(|attr| attr.name() == "kind").unwrap().examples();
    let heads = named.flat_map(|name| match name {
        "linalg.elementwise" => kinds.iter().map(|kind| format!("{name} kind = {kind}")).collect(),
        "linalg.contract" => vec![format!("{name} indexing_maps = []")],
        "linalg.copy" | "linalg.matmul" => {
            vec![name.to_owned(), format!("{name} {{cast = #linalg.type_fn<cast_unsigned>}}")]
        }
        _ => vec![name.to_owned()],
    });
    let generic = |text: &str| {
        Module::parse(Context::new(), "", text).map(|module| module.to_text(&PrintOptions::default().generic(true)))
    };
    let mut texts = Vec::new();
    for head in heads {
        let sample = |count: usize, input: &str, output: &str| {
            let (input, output) = (format!("memref<2x{input}>"), format!("memref<2x{output}>"));
            let (names, types) = (vec!["%a"; count].join(", "), vec![&*input; count].join(", "));
            format!(
                "func.func @f(%a: {input}, %b: {output}) {{ {head} ins({names} : {types}) outs(%b : {output}) return }}"
            )
        };
        let pairs = ELEMENTS.iter().flat_map(|input| ELEMENTS.iter().map(move |output| (input, output)));
        let count = (1..=4).find(|&count| ["f32", "i32"].iter().any(|ty| generic(&sample(count, ty, ty)).is_ok()));
        // Its inputs have fixed types of two kinds, and the samples have it.
        let Some(count) = count.or_else(|| (head != "linalg.fill_rng_2d").then(|| panic!("{head} has no body"))) else {
            continue;
        };
        let is_wanted = |&(input, output): &(&&str, &&str)| input == output || head.contains("copy") || *input == "i8";
        texts.extend(
            pairs
                .filter(is_wanted)
                .map(|(input, output)| sample(count, input, output))
                .filter(|text| generic(text).is_ok()),
        );
    }
    let flags = [
        "--mlir-very-unsafe-disable-verifier-on-parsing",
        "--verify-each=false",
        "--mlir-print-op-generic",
        "--mlir-print-assume-verified",
    ];
    for (text, theirs) in texts.iter().zip(MLIR_22.print_with(&texts, &flags)) {
        assert_eq!(generic(text), generic(&theirs.unwrap_or_else(|| panic!("MLIR refuses {text}"))), "{text}");
    }
    assert!(texts.len() > 700, "{}", texts.len());
}

/// Nearly every result in the samples is unused.
#[test]
fn the_greedy_driver_erases_the_same_dead_ops_as_mlirs() {
    let (sandbox, shared) = (Sandbox::new(), project("../shared"));
    sandbox.write("p.mlir", "pdl.pattern : benefit(1) { %op = operation \"t.absent\" rewrite %op { erase %op } }");
    let programs = entries(&shared.join("corpus/real-ir")).into_iter();
    let programs = programs.filter(|path| !path.to_string_lossy().contains(".generic."));
    for path in sample_files().into_iter().chain(programs) {
        for part in fs::read_to_string(&path).unwrap().split("// -----") {
            let compare =
                format!("PDLVM=$(command -v pdlvm) '{}/tools/compare' apply p.mlir in.mlir", shared.display());
            let ran = sandbox.write("in.mlir", part).run(&compare);
            assert_eq!(ran.code, Some(0), "{}: {ran:?}", path.display());
        }
    }
}
