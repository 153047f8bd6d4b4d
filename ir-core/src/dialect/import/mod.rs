//! Makes a `.dialect` file from the records of a TableGen file.
//!
//! What is written in C++ and is no known idiom is left out, always on the side of caution: such a constraint admits
//! every type, such effects keep the op alive, and such syntax gives way to the generic form. The result always loads.

mod attributes;
mod conventions;
mod defaults;
mod enums;
mod formula;
mod header;
mod idioms;
mod included;
mod numbers;
mod op;
mod predicates;
mod records;
mod syntax;
mod traits;
mod types;

use hashbrown::HashSet;

use super::Dialects;
use super::file::DialectFile;
use crate::Context;
use header::Header;
pub use included::{Included, Subject};
use op::Draft;
use records::Records;

/// A text is not what `llvm-tblgen --dump-json` writes for a file of ops.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It is not well-formed JSON.
    #[error("this is not the JSON that `llvm-tblgen --dump-json` writes: {message}")]
    #[non_exhaustive]
    Json {
        /// What is wrong.
        message: String,
        /// The byte at which that was noticed.
        offset: usize,
    },
    /// It is JSON, but has no index of records.
    #[error("this JSON was not written by `llvm-tblgen --dump-json`: it has no `!instanceof`")]
    NoRecords,
}

/// The text of a `.dialect` file, with a report on each op.
#[derive(Clone, Debug)]
pub struct Import {
    text: String,
    ops: Vec<ImportedOp>,
    built_in: usize,
}

/// How well one op was understood.
#[derive(Clone, Debug)]
pub struct ImportedOp {
    name: String,
    has_format: bool,
    gaps: Vec<String>,
}

impl ImportedOp {
    /// The op's name, such as `tensor.cast`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its custom form can be read and printed.
    pub fn has_format(&self) -> bool {
        self.has_format
    }

    /// What was not understood of its syntax, effects, defaults, constant value and type inference. Empty if all was.
    pub fn gaps(&self) -> &[String] {
        &self.gaps
    }
}

impl Import {
    /// Imports every op in the output of `llvm-tblgen --dump-json`, of whatever dialect, except the built-in ones that
    /// [no file replaces](Dialects::load).
    ///
    /// # Errors
    /// If `json` is no such output.
    pub fn from_tblgen_json(json: &str) -> Result<Self, ImportError> {
        Ok(Self::from_records(&Records::parse(json)?, Dialects::is_irreplaceable))
    }

    fn from_records(records: &Records, is_left_out: fn(&str) -> bool) -> Self {
        let mut header = Header::default();
        let mut named: Vec<_> =
            records.instances("Op").filter_map(|record| Some((record.op_name()?, record))).collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        let repeated: HashSet<String> =
            named.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0.clone()).collect();
        named.dedup_by(|a, b| a.0 == b.0);
        let all = named.len();
        named.retain(|op| !is_left_out(&op.0));
        let built_in = all - named.len();
        let mut drafts: Vec<Draft> =
            named.into_iter().map(|(name, record)| Draft::new(name, record, &mut header)).collect();
        for draft in drafts.iter_mut().filter(|draft| repeated.contains(&draft.name)) {
            draft.gaps.push("several records define it, and only the first was read".into());
        }
        let mut text = header.text();
        let declared = DialectFile::index(text.clone().into()).expect("each declaration was tried when it was added");
        let mut scratch = Context::new();
        let ops = drafts.into_iter().map(|draft| draft.write(&declared, &mut scratch, &mut text)).collect();
        Self { text, ops, built_in }
    }

    /// The `.dialect` file, for [`Dialects::load`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ops that were imported, sorted by name.
    pub fn ops(&self) -> &[ImportedOp] {
        &self.ops
    }

    /// The number of ops that were left out because they are built in and no file replaces them.
    pub fn built_in_count(&self) -> usize {
        self.built_in
    }
}
