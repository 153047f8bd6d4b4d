//! The inputs of `fuzz` and `bench` hold the ops of imported dialects.

use std::fmt::Write;

use pdlvm::compiler::{Compiler, Source};
use pdlvm::fuzz::{Generator, Unstructured};
use pdlvm_ir::{Dialects, OpTraits};

use super::installed::MLIR_22;
use super::{loaded, ours};
use crate::sandbox::Sandbox;

/// A pattern for the op that has ranges for its operands and results, or else lists the fewest that it can have.
fn pattern(dialects: &Dialects, name: &str, has_ranges: bool) -> String {
    let (op, mut text) = (dialects.op(name).unwrap(), "pdl.pattern : benefit(1) {\n".to_owned());
    let mut list = |count: usize, declaration: &str, ty: &str| {
        let (count, plural, ty) = if has_ranges { (1, "s", format!("range<{ty}>")) } else { (count, "", ty.into()) };
        let names: Vec<String> = (0..count).map(|number| format!("%{declaration}{number}")).collect();
        names.iter().for_each(|name| writeln!(text, "{name} = {declaration}{plural}").unwrap());
        (count > 0).then(|| format!("({} : {})", names.join(", "), vec![format!("!pdl.{ty}"); count].join(", ")))
    };
    let operands = list(op.operand_bounds().0, "operand", "value").unwrap_or_default();
    let types = list(op.result_bounds().0, "type", "type").map_or(String::new(), |types| format!("-> {types}"));
    format!("{text}%root = operation \"{name}\"{operands} {types}\nrewrite %root with \"native\"\n}}\n")
}

/// Whether one of a few inputs for each of the op's two patterns has the op. Each input must be valid.
fn is_made(dialects: &Dialects, name: &str) -> bool {
    [true, false].into_iter().all(|has_ranges| {
        let mut compiler = Compiler::with_dialects(dialects.clone());
        compiler.add_source(&Source::new("pattern.mlir", pattern(dialects, name, has_ranges))).unwrap();
        let generator = Generator::new(&compiler);
        (0..8u64).any(|seed| {
            let text = generator.input_for(0, &mut Unstructured::new(&seed.to_le_bytes()));
            ours(dialects, &text, true).unwrap_or_else(|error| panic!("{error}\n{text}"));
            text.contains(&format!("\"{name}\""))
        })
    })
}

#[test]
fn the_manual_gives_the_measured_shares_of_ops_that_are_generated() {
    let (mut table, mut missed) = (String::new(), Vec::new());
    for (dialect, file) in [
        ("tosa", "Tosa/IR/TosaOps.td"),
        ("llvm", "LLVMIR/LLVMOps.td"),
        ("nvvm", "LLVMIR/NVVMOps.td"),
        ("gpu", "GPU/IR/GPUOps.td"),
        ("spirv", "SPIRV/IR/SPIRVOps.td"),
        ("vector", "Vector/IR/VectorOps.td"),
        ("complex", "Complex/IR/ComplexOps.td"),
        ("shape", "Shape/IR/ShapeOps.td"),
    ] {
        let dialects = loaded(&MLIR_22.import_file(file));
        let mut names = dialects.op_names(dialect);
        names.retain(|name| {
            dialects.op(name).is_some_and(|op| !op.traits().contains(OpTraits::TERMINATOR) && op.parents().len() == 0)
        });
        let (made, others): (Vec<&str>, Vec<&str>) = names.iter().partition(|name| is_made(&dialects, name));
        writeln!(table, "| {dialect} | {} | {} |", names.len(), made.len()).unwrap();
        missed.extend(others.into_iter().map(str::to_owned));
    }
    assert!(include_str!("../../../docs/fuzzing.md").contains(&table), "the table should be:\n{table}{missed:?}");
}

#[test]
fn fuzz_and_bench_reach_an_op_with_an_operand_of_a_dialects_type() {
    let sandbox = Sandbox::new();
    sandbox.write("tosa.dialect", MLIR_22.import_dialect("Tosa").text()).write(
        "p.mlir",
        r#"pdl.pattern @same_shape : benefit(1) {
          %t = type
          %x = operand : %t
          %shape = operand
          %root = operation "tosa.reshape"(%x, %shape : !pdl.value, !pdl.value) -> (%t : !pdl.type)
          rewrite %root { replace %root with (%x : !pdl.value) }
        }"#,
    );
    let summary = sandbox.output("pdlvm fuzz p.mlir --dialect tosa.dialect --runs 20");
    assert_eq!(summary, "20 inputs, 1 of 1 pattern fired, 0 findings\n");
    sandbox.output("pdlvm bench p.mlir --dialect tosa.dialect --ops 50 --runs 1 --save-input in.mlir");
    let input = sandbox.read("in.mlir");
    assert!(input.contains("tosa.reshape") && input.contains("!tosa.shape<"), "{input}");
}
