//! The ops and the ODS constraints that a PDLL file gets by including a `.td` file or a `.dialect` file.
//!
//! ```
//! use pdlvm_ods::{Ods, Subject};
//!
//! let arith = Ods::built_in("mlir/Dialect/Arith/IR/ArithOps.td").unwrap();
//! assert!(arith.defines_op("arith.addi") && !arith.defines_op("math.exp"));
//! let constraint = arith.constraint("F32Tensor").unwrap();
//! assert_eq!((constraint.subject, constraint.test), (Subject::Type, Some("tensor(f32)")));
//! ```
#![forbid(unsafe_code)]

mod cache;
mod includes;
mod table;
mod tblgen;

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[doc(inline)]
pub use pdlvm_ir::Subject;
use pdlvm_ir::{Diagnostic, Included, Source};
#[doc(hidden)]
pub use tblgen::{Dump, Input, dump_json, files_in_rule, path_argument};

use cache::Cache;
use includes::Closure;
use table::Row;

const HOW_TO_GET: &str = "it comes with LLVM (on Debian, in `llvm-22`); or run `pdlvm dialect import` where LLVM is \
                          installed, and include the `.dialect` file";

/// What one `#include` makes known.
#[derive(Clone, Debug)]
pub struct Ods {
    table: Cow<'static, str>,
    /// The rows of the table that count, by their origins, with spaces between those.
    origins: &'static str,
    definitions: Option<String>,
    files: Vec<PathBuf>,
}

/// A named constraint of ODS: one on types, one on attributes, or an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OdsConstraint<'a> {
    /// What it is about.
    pub subject: Subject,
    /// The condition that means the same, for the standard native `type_satisfies` or `attr_satisfies`. Without one,
    /// the constraint is a native of its own name.
    pub test: Option<&'a str>,
}

/// How to run TableGen.
#[derive(Clone, Debug, Default)]
pub struct Tablegen {
    /// The program. The default is `llvm-tblgen`, or `llvm-tblgen-22` if that is missing or fails.
    pub program: Option<OsString>,
    /// The folder in which results are kept. The default is `pdlvm/ods` in the user's cache folder.
    pub cache: Option<PathBuf>,
}

impl Ods {
    /// The file that `#include "name"` names, if it belongs to MLIR's core or to a built-in dialect. Nothing is read.
    pub fn built_in(name: &str) -> Option<Self> {
        let origins = table::rows_called(table::BUILT_IN, name).find(|row| row.kind == table::FILE)?.origin;
        Some(Self { table: table::BUILT_IN.into(), origins, definitions: None, files: Vec::new() })
    }

    /// The names that [`Self::built_in`] knows, sorted.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        table::rows(table::BUILT_IN).filter(|row| row.kind == table::FILE).map(|row| row.name)
    }

    /// The `.td` file at `path` and all that it includes, as far as they are found. TableGen does not run.
    pub fn files_behind(path: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
        Closure::read(path, folders).map(|closure| closure.files).unwrap_or_default()
    }

    /// Reads a `.td` file, whose includes are sought in `folders` and then beside it. TableGen runs only if the cache has
    /// no result for the present content of the file and of all that it includes.
    ///
    /// # Errors
    /// If the file cannot be read, or TableGen is missing or refuses it. A fault of the cache is no error.
    pub fn from_tablegen(path: &Path, folders: &[PathBuf], options: &Tablegen) -> Result<Self, Diagnostic> {
        let closure = Closure::read(path, folders)?;
        let cache = Cache::new(options.cache.as_deref(), closure.key);
        if let Some((table, definitions)) = cache.as_ref().and_then(Cache::load) {
            return Ok(Self { table: table.into(), origins: "", definitions, files: closure.files });
        }
        let source = Source::new(&path.display().to_string(), String::from_utf8_lossy(closure.text()));
        let input = Input { source: &source, path, is_file: !closure.has_byte_order_mark() };
        let dump = dump_json(input, folders, options.program.as_deref(), HOW_TO_GET)?;
        let included = Included::from_tblgen_json(&String::from_utf8_lossy(&dump.json))
            .map_err(|error| Diagnostic::error(format!("cannot import `{}`: {error}", path.display())))?;
        let unforeseen: Vec<PathBuf> = dump.includes.into_iter().filter(|file| !closure.has_file(file)).collect();
        // The key must stand for just what TableGen read, so no file may be missing from it or have changed meanwhile.
        let is_key_right =
            unforeseen.is_empty() && Closure::read(path, folders).is_ok_and(|now| now.key == closure.key);
        let ods = Self::new(included, [closure.files, unforeseen].concat());
        if let Some(cache) = cache.filter(|_| is_key_right) {
            cache.store(&ods.table, ods.definitions());
        }
        Ok(ods)
    }

    /// Reads a `.dialect` file: its ops, and its named constraints. Those of a file that `pdlvm dialect import` wrote
    /// have no test, because they may admit more than their namesakes in ODS.
    ///
    /// # Errors
    /// If something in the file is wrong.
    pub fn from_dialect_file(source: &Source) -> Result<Self, Diagnostic> {
        let included = Included::from_dialect_file(source.text())
            .map_err(|error| Diagnostic::error(error.message()).at(source, error.span(), ""))?;
        Ok(Self::new(included, vec![source.name().into()]))
    }

    fn new(included: Included, files: Vec<PathBuf>) -> Self {
        Self { table: table::write(&included).into(), origins: "", definitions: included.definitions, files }
    }

    /// The text for [`Dialects::load`](pdlvm_ir::Dialects::load) with the ops that are not built in, or `None` if there
    /// are none. For a `.dialect` file it is always the whole file.
    pub fn definitions(&self) -> Option<&str> {
        self.definitions.as_deref()
    }

    /// Whether the file or one that it includes defines the op, which then has named results and groups in PDLL.
    pub fn defines_op(&self, name: &str) -> bool {
        table::rows_called(&self.table, name).any(|row| row.kind == table::OP && self.sees(&row))
    }

    /// The constraint of this name.
    pub fn constraint(&self, name: &str) -> Option<OdsConstraint<'_>> {
        table::rows_called(&self.table, name)
            .filter(|row| self.sees(row))
            .filter_map(|row| Some(OdsConstraint { subject: row.subject()?, test: row.test }))
            // Only a file that also defines a constraint's type or attribute knows its test.
            .min_by_key(|constraint| constraint.test.is_none())
    }

    /// The names of all constraints, sorted.
    pub fn constraint_names(&self) -> impl Iterator<Item = &str> {
        table::rows(&self.table).filter(|row| row.subject().is_some() && self.sees(row)).map(|row| row.name)
    }

    /// Every file that was read, the included one first. There are none for a built-in file.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn sees(&self, row: &Row<'_>) -> bool {
        self.origins.split(' ').any(|origin| origin == row.origin)
    }
}
