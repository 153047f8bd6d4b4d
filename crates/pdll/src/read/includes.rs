//! Finds and reads what a file includes. Each file is read once, however often it is included.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pdlvm_ir::{Diagnostic, Source};
use pdlvm_ods::{Ods, Tablegen};

use super::{FileId, Read, Reader, Span, string_of};
use crate::limits::MAX_INCLUDE_DEPTH;
use crate::syntax::{Node, SyntaxKind, token};

/// How included files are found and read.
#[derive(Clone, Debug, Default)]
pub struct Includes {
    /// Where they are sought, after the working folder and that of the first file, and before that of the including file.
    pub folders: Vec<PathBuf>,
    /// How `.td` files are imported.
    pub tablegen: Tablegen,
    /// The texts that an editor holds, by their [`real_path`]. They count in place of `.pdll` and `.dialect` files.
    pub unsaved: HashMap<PathBuf, Source>,
}

/// The one name of a file, which need not be saved yet.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

impl Includes {
    fn unsaved(&self, path: &Path) -> Option<&Source> {
        if self.unsaved.is_empty() { None } else { self.unsaved.get(&real_path(path)) }
    }

    pub(super) fn find(&self, name: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
        folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file() || self.unsaved(path).is_some())
    }
}

/// These declare only standard natives, which are known without them.
const NEEDLESS: [&str; 2] = ["natives.pdll", "mlir/Transforms/DialectConversion.pdll"];

impl Reader<'_> {
    pub(super) fn include(&mut self, node: &Node, depth: usize) {
        let Some(string) = token(node, SyntaxKind::String) else { return };
        let name = String::from_utf8_lossy(&string_of(&string)).into_owned();
        if self.record.is_some() {
            self.record_include(&name, self.span(&string));
        }
        self.definitions.has_failed_include |= self.read_included(&name, self.span(&string), depth).is_err();
    }

    fn read_included(&mut self, name: &str, span: Span, depth: usize) -> Read {
        let extension = Path::new(name).extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if !["pdll", "td", "dialect"].contains(&extension) {
            return self.error(span, "only `.pdll`, `.td` and `.dialect` files can be included");
        } else if let Some(ods) = Ods::built_in(name) {
            self.output.tablegen_files.push(name.into());
            return self.add_ods(ods, span);
        }
        let folders = self.folders(span.file);
        let Some(path) = self.includes.find(Path::new(name), &folders) else {
            let help = "name the folder that has it with `-I`";
            return if NEEDLESS.contains(&name) {
                Ok(())
            } else {
                self.error_with_help(span, format!("cannot find `{name}`"), help)
            };
        };
        let real = real_path(&path);
        if self.files.iter().any(|file| real_path(file.name().as_ref()) == real) {
            return Ok(());
        } else if depth == MAX_INCLUDE_DEPTH {
            return self.error(span, format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"));
        }
        self.output.included.push(path.clone());
        self.output.tablegen_files.extend((extension == "td").then(|| path.clone()));
        let ods = match extension {
            "td" => Ods::from_tablegen(&path, &folders[1..], &self.includes.tablegen),
            "dialect" => Ods::from_dialect_file(&self.read_text(&path, span)?),
            _ => return self.read_text(&path, span).map(|source| self.file(source, depth + 1)),
        };
        match ods {
            Ok(ods) => self.add_ods(ods, span),
            Err(error) => self.report((span, self.point(error, span, "included here"))),
        }
    }

    /// The working folder comes first, as it does for `mlir-pdll`.
    pub(super) fn folders(&self, includer: FileId) -> Vec<PathBuf> {
        let folder_of =
            |file| Path::new(self.source(file).name()).parent().filter(|folder| *folder != "").map(Path::to_owned);
        let others = folder_of(FileId(0)).into_iter().chain(self.includes.folders.iter().cloned());
        [PathBuf::new()]
            .into_iter()
            .chain(others)
            .chain(folder_of(includer).filter(|_| includer != FileId(0)))
            .collect()
    }

    fn read_text(&mut self, path: &Path, span: Span) -> Read<Source> {
        // One spelling on every system, since it becomes part of the bytecode.
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let unsaved = self.includes.unsaved(path).map(|source| Ok(source.text().to_owned()));
        match unsaved.unwrap_or_else(|| std::fs::read_to_string(path)) {
            Ok(text) => Ok(Source::new(&name, text)),
            Err(error) => {
                self.report((span, self.point(Diagnostic::error(format!("cannot read `{name}`: {error}")), span, "")))
            }
        }
    }

    fn add_ods(&mut self, ods: Ods, span: Span) -> Read {
        for file in ods.files() {
            if !self.output.included.contains(file) {
                self.output.included.push(file.clone());
            }
        }
        self.output.definitions.extend(ods.definitions().map(str::to_owned));
        self.definitions
            .include(ods)
            .or_else(|error| self.error(span, format!("its definitions are wrong: {}", error.message())))
    }
}
