//! The float natives beside MLIR's folders, in the formats that few programs use.

use std::fmt::Write;

use pdlvm::ir::{Context, Module};

use crate::sandbox::Sandbox;

const OPS: [&str; 9] = ["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf", "minnumf", "maxnumf"];
const PREDICATES: [&str; 6] = ["oeq", "olt", "one", "ord", "uge", "uno"];

/// Zeros, the least and greatest numbers, some near one, and the infinities and NaNs of every kind of format.
fn edges(width: u32, fraction: u32) -> Vec<u64> {
    let sign = 1u64 << (width - 1);
    let top = sign - (1 << fraction);
    let one = top >> 1 & top;
    let positive = [0, 1, one, one + 1, one + (3 << fraction >> 1), top - 1, top, top + 1, top | 1 << (fraction - 1)];
    let negative = [0, 1, one, top, top + 1, sign - 1].map(|size| sign | size);
    let mut edges: Vec<u64> = positive.into_iter().chain([sign - 2, sign - 1]).chain(negative).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// The constant that each sink of the IR that `command` prints is given, if it is one.
fn folded(sandbox: &Sandbox, command: &str) -> Vec<Option<String>> {
    let module = Module::parse(Context::new(), "out.mlir", &sandbox.output(command)).unwrap();
    let sinks = module.walk(module.root()).filter(|&op| module.op_name_text(op) == "t.sink");
    let constant = |value| Some(module.context().attr_text(module.constant_value(value)?));
    sinks.flat_map(|op| module.operands(op)).map(constant).collect()
}

#[test]
fn small_formats_fold_to_the_bits_that_mlir_gives() {
    for (ty, width, fraction) in [
        ("tf32", 19, 10),
        ("f8E3M4", 8, 4),
        ("f8E4M3", 8, 3),
        ("f8E4M3FN", 8, 3),
        ("f8E4M3FNUZ", 8, 3),
        ("f8E4M3B11FNUZ", 8, 3),
        ("f8E5M2", 8, 2),
        ("f8E5M2FNUZ", 8, 2),
        ("f6E2M3FN", 6, 3),
        ("f6E3M2FN", 6, 2),
        ("f4E2M1FN", 4, 1),
    ] {
        let (edges, mut text, mut cases) = (edges(width, fraction), "func.func @f() {\n".to_owned(), Vec::new());
        for a in &edges {
            writeln!(text, "%x{a:X} = arith.constant 0x{a:X} : {ty}").unwrap();
            cases.push((format!("negf %x{a:X}"), ty));
            for b in &edges {
                // These formats have nothing to give for a division by zero, and MLIR crashes on it.
                let is_undefined = |op: &&str| width < 8 && b << (65 - width) == 0 && matches!(*op, "divf" | "remf");
                let ops = OPS.into_iter().filter(|op| !is_undefined(op));
                cases.extend(ops.map(|op| (format!("{op} %x{a:X}, %x{b:X}"), ty)));
                cases.extend(PREDICATES.map(|predicate| (format!("cmpf {predicate}, %x{a:X}, %x{b:X}"), "i1")));
            }
        }
        for (number, (case, result)) in cases.iter().enumerate() {
            writeln!(text, "%{number} = arith.{case} : {ty}\n\"t.sink\"(%{number}) : ({result}) -> ()").unwrap();
        }
        let sandbox = Sandbox::new();
        sandbox.write("in.mlir", text + "return\n}");
        let ours = folded(&sandbox, "pdlvm apply std:arith in.mlir");
        let mlir_opt = "ulimit -v 4000000; timeout 120 mlir-opt-22 --allow-unregistered-dialect --canonicalize in.mlir";
        let theirs = folded(&sandbox, mlir_opt);
        assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
        // An op that neither side folds compares as equal.
        assert!(ours.iter().flatten().count() > cases.len() / 2, "in {ty}, most ops are not folded");
        let differences = cases.iter().zip(ours.iter().zip(&theirs)).filter(|(_, (ours, theirs))| ours != theirs);
        let differences: Vec<_> = differences.take(20).collect();
        assert!(differences.is_empty(), "in {ty}, pdlvm and MLIR give {differences:?}");
    }
}
