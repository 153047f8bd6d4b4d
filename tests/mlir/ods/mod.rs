//! What a PDLL file learns by including a `.td` file, against `mlir-pdll` and the C++ that it writes.

mod groups;

use std::path::PathBuf;
use std::sync::LazyLock;

use pdlvm_ir::Dialects;

use crate::sandbox::{Sandbox, entries, project};

/// The files below `mlir/` that define each dialect's ops. A row counts only if its dialect is built in.
const MAIN_FILES: &[(&str, &[&str])] = &[
    ("affine", &["Dialect/Affine/IR/AffineOps.td"]),
    ("arith", &["Dialect/Arith/IR/ArithOps.td"]),
    ("bufferization", &["Dialect/Bufferization/IR/BufferizationOps.td"]),
    ("builtin", &["IR/BuiltinOps.td"]),
    ("cf", &["Dialect/ControlFlow/IR/ControlFlowOps.td"]),
    ("complex", &["Dialect/Complex/IR/ComplexOps.td"]),
    ("func", &["Dialect/Func/IR/FuncOps.td"]),
    ("index", &["Dialect/Index/IR/IndexOps.td"]),
    (
        "linalg",
        &[
            "Dialect/Linalg/IR/LinalgOps.td",
            "Dialect/Linalg/IR/LinalgRelayoutOps.td",
            "Dialect/Linalg/IR/LinalgStructuredOps.td",
        ],
    ),
    ("llvm", &["Dialect/LLVMIR/LLVMOps.td", "Dialect/LLVMIR/LLVMIntrinsicOps.td"]),
    ("math", &["Dialect/Math/IR/MathOps.td"]),
    ("memref", &["Dialect/MemRef/IR/MemRefOps.td"]),
    ("pdl", &["Dialect/PDL/IR/PDLOps.td"]),
    ("pdl_interp", &["Dialect/PDLInterp/IR/PDLInterpOps.td"]),
    ("scf", &["Dialect/SCF/IR/SCFOps.td"]),
    ("tensor", &["Dialect/Tensor/IR/TensorOps.td"]),
    ("tosa", &["Dialect/Tosa/IR/TosaOps.td"]),
    ("ub", &["Dialect/UB/IR/UBOps.td"]),
    ("vector", &["Dialect/Vector/IR/VectorOps.td"]),
];

static INCLUDE: LazyLock<PathBuf> =
    LazyLock::new(|| Sandbox::new().output("llvm-config-22 --includedir").trim().into());

/// The main files of the built-in dialects, as an `#include` names them.
fn main_files() -> Vec<String> {
    for file in entries(&project("ir-core/dialects")).iter().filter(|file| file.is_file()) {
        let dialect = file.file_stem().unwrap();
        assert!(MAIN_FILES.iter().any(|row| row.0 == dialect), "`MAIN_FILES` has no row for {dialect:?}");
    }
    let built_in = MAIN_FILES.iter().filter(|row| !Dialects::default().op_names(row.0).is_empty());
    built_in.flat_map(|row| row.1).map(|file| format!("mlir/{file}")).collect()
}

/// What `mlir-pdll` prints for a file that includes `td`: the declarations, and the ops.
fn mlir_pdll(td: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("p.pdll", format!("#include \"{td}\"\n"));
    let ran = sandbox.run(&format!("timeout 60 mlir-pdll-22 -I '{}' -x=ast --dump-ods p.pdll", INCLUDE.display()));
    assert_eq!(ran.code, Some(0), "{td}: {}", ran.stderr);
    (ran.stdout, ran.stderr)
}

/// Each op's name and description in what `--dump-ods` prints.
fn dumped_ops(dump: &str) -> impl Iterator<Item = (&str, &str)> {
    dump.split("Operation `").skip(1).map(|op| op.split_once('`').unwrap())
}
