//! The MLIRs that the tests run: their `.td` files, TableGen and `mlir-opt`.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pdlvm_ir::Import;

use crate::sandbox::project;

/// A release of MLIR, by its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mlir(u32);

pub(super) const MLIR_22: Mlir = Mlir(22);
pub(super) const MLIR_19: Mlir = Mlir(19);

impl Mlir {
    /// The name of one of its programs, which must be installed.
    fn program(self, name: &str) -> String {
        let program = format!("{name}-{}", self.0);
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_there = std::env::split_paths(&path).any(|folder| folder.join(&program).is_file());
        assert!(is_there, "`{program}` is missing; `.ci/run` names the packages to install");
        program
    }

    pub(super) fn include_folder(self) -> PathBuf {
        if self == MLIR_19 {
            let folder = project("target/mlir-19/usr/lib/llvm-19/include");
            assert!(
                folder.join("mlir/IR/OpBase.td").is_file(),
                "MLIR 19's .td files are missing; run `.ci/unpack-mlir-19`"
            );
            return folder;
        }
        let output = Command::new(self.program("llvm-config")).arg("--includedir").output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// `None` if TableGen refuses the file, as it does those that are only parts of another.
    pub(super) fn import(self, td: &Path) -> Option<Import> {
        let mut tblgen = Command::new(self.program("llvm-tblgen"));
        let output = tblgen.arg("--dump-json").arg("-I").arg(self.include_folder()).arg(td).output().unwrap();
        output.status.success().then(|| Import::from_tblgen_json(&String::from_utf8(output.stdout).unwrap()).unwrap())
    }

    /// Imports the file at `path` below `mlir/Dialect`.
    pub(super) fn import_file(self, path: &str) -> Import {
        self.import(&self.include_folder().join("mlir/Dialect").join(path)).unwrap()
    }

    pub(super) fn import_dialect(self, folder: &str) -> Import {
        self.import_file(&format!("{folder}/IR/{folder}Ops.td"))
    }

    pub(super) fn files_ending_with(self, suffix: &str) -> Vec<PathBuf> {
        let (mut files, mut folders) = (Vec::new(), vec![self.include_folder().join("mlir")]);
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if path.to_string_lossy().ends_with(suffix) {
                    files.push(path);
                }
            }
        }
        files.sort();
        files
    }

    /// What it prints for each text, or `None` where it refuses it or crashes.
    pub(super) fn print(self, texts: &[String], generic: bool) -> Vec<Option<String>> {
        self.print_with(texts, if generic { &["--mlir-print-op-generic"] } else { &[] })
    }

    pub(super) fn print_with(self, texts: &[String], flags: &[&str]) -> Vec<Option<String>> {
        const MARKER: &str = "// -----";
        // A crash loses a whole run, which is then tried again in parts.
        const MOST_PER_RUN: usize = 400;
        if texts.len() > MOST_PER_RUN {
            return texts.chunks(MOST_PER_RUN).flat_map(|some| self.print_with(some, flags)).collect();
        }
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(texts.join(&format!("\n{MARKER}\n")).as_bytes()).and_then(|()| input.rewind()).unwrap();
        let mut command = Command::new("timeout");
        command.args([
            "120",
            &self.program("mlir-opt"),
            "--allow-unregistered-dialect",
            "--split-input-file",
            "--mlir-disable-threading",
        ]);
        command.args(flags).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = command.stdin(input).stderr(Stdio::null()).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let parts: Vec<_> =
            printed.split(MARKER).map(|part| Some(part.trim().to_owned()).filter(|part| !part.is_empty())).collect();
        match texts.len() {
            count if count == parts.len() && matches!(output.status.code(), Some(0 | 1)) => parts,
            count @ (0 | 1) => vec![None; count],
            count => texts.chunks(count.div_ceil(2)).flat_map(|half| self.print_with(half, flags)).collect(),
        }
    }
}
