//! What a PDLL file learns by including a `.td` file, against `mlir-pdll` and the C++ that it writes.

mod built_in;
mod groups;
mod including;
mod meaning;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pdlvm_ir::{Diagnostic, Dialects};
use pdlvm_ods::{Ods, Subject, Tablegen};

use crate::sandbox::{Sandbox, entries, project};

/// The files below `mlir/` that define each dialect's ops. A row counts only if its dialect is built in. A dialect
/// that is built in only in part has none.
const MAIN_FILES: &[(&str, &[&str])] = &[
    ("affine", &["Dialect/Affine/IR/AffineOps.td"]),
    ("arith", &["Dialect/Arith/IR/ArithOps.td"]),
    ("bufferization", &["Dialect/Bufferization/IR/BufferizationOps.td"]),
    ("builtin", &["IR/BuiltinOps.td"]),
    ("cf", &["Dialect/ControlFlow/IR/ControlFlowOps.td"]),
    ("complex", &["Dialect/Complex/IR/ComplexOps.td"]),
    ("func", &["Dialect/Func/IR/FuncOps.td"]),
    ("gpu", &[]),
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
    ("nvvm", &[]),
    ("pdl", &["Dialect/PDL/IR/PDLOps.td"]),
    ("pdl_interp", &["Dialect/PDLInterp/IR/PDLInterpOps.td"]),
    ("scf", &["Dialect/SCF/IR/SCFOps.td"]),
    ("tensor", &["Dialect/Tensor/IR/TensorOps.td"]),
    ("tosa", &["Dialect/Tosa/IR/TosaOps.td"]),
    ("ub", &["Dialect/UB/IR/UBOps.td"]),
    ("vector", &["Dialect/Vector/IR/VectorOps.td"]),
];

const OP_BASE: &str = "mlir/IR/OpBase.td";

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

/// What `mlir-pdll` prints for a file that includes `OpBase.td` and `td`: the declarations, and the ops.
fn mlir_pdll(td: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    // It refuses a file that lacks the class `Op`.
    sandbox.write("both.td", format!("include \"{OP_BASE}\"\ninclude \"{td}\"\n"));
    sandbox.write("p.pdll", "#include \"both.td\"\n");
    let ran = sandbox.run(&format!("timeout 60 mlir-pdll-22 -I '{}' -x=ast --dump-ods p.pdll", INCLUDE.display()));
    assert_eq!(ran.code, Some(0), "{td}: {}", ran.stderr);
    (ran.stdout, ran.stderr)
}

/// Each op's name and description in what `--dump-ods` prints.
fn dumped_ops(dump: &str) -> impl Iterator<Item = (&str, &str)> {
    dump.split("Operation `").skip(1).map(|op| op.split_once('`').unwrap())
}

/// The name, the subject and the C++ of each constraint in what `-x=ast` prints.
fn declared_constraints(ast: &str) -> impl Iterator<Item = (&str, Subject, String)> {
    ast.split("-UserConstraintDecl ").skip(1).map(|declaration| {
        let after = |start| declaration.split_once(start).unwrap().1;
        let subject = match after("Name<self> Type<").split_once('>').unwrap().0 {
            "Type" => Subject::Type,
            "Attr" => Subject::Attr,
            _ => Subject::Op,
        };
        let code = after("Code<").split_once(">\n").unwrap().0.replace("\\0A", "\n").replace("\\22", "\"");
        (after("Name<").split_once('>').unwrap().0, subject, code)
    })
}

/// Reads `td` with MLIR's include folder, and with a cache in `sandbox`.
fn from_tablegen(td: &Path, sandbox: &Sandbox) -> Result<Ods, Diagnostic> {
    let options = Tablegen { program: None, cache: Some(sandbox.path("cache")) };
    Ods::from_tablegen(td, std::slice::from_ref(&INCLUDE), &options)
}
