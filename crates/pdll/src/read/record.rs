//! What an editor wants to know of a file beyond its patterns and errors. Nothing is kept unless [`read_for_editor`] asks.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdlvm_ir::{Dialects, Source};
use pdlvm_ods::Ods;

use super::value::{Type, Value};
use super::{FileId, Includes, PatternFile, Reader, Span};
use crate::syntax::Node;

/// The files that were read, and what was learnt of them.
#[derive(Default)]
pub struct Record {
    pub(super) files: Vec<(Source, Node)>,
    /// Each `#include`, in the order in which they were read.
    pub inclusions: Vec<Inclusion>,
    /// The dialects, with those that the includes define.
    pub dialects: Dialects,
    /// What the includes of `.td` and `.dialect` files make known.
    pub ods: Vec<Ods>,
    /// By the place of the variable's name.
    types: HashMap<Span, VariableType>,
}

/// One `#include`.
pub struct Inclusion {
    /// Where its string is.
    pub span: Span,
    /// The file, if it was found. That of a built-in dialect need not be.
    pub path: Option<PathBuf>,
    /// The folders in which it was sought.
    pub folders: Vec<PathBuf>,
    /// The PDLL file that was read here, which it is only the first time.
    pub file: Option<FileId>,
}

/// What a variable holds.
#[derive(Clone, PartialEq, Eq)]
pub struct VariableType {
    /// As PDLL would write it.
    pub text: String,
    /// What may follow a `.` after it.
    pub members: Vec<String>,
}

/// Like [`read`](super::read), and also looks into the patterns and declarations that have syntax errors.
pub fn read_for_editor(source: &Source, dialects: &Dialects, includes: &Includes) -> (PatternFile, Record) {
    let mut reader = Reader::new(source, dialects, includes);
    reader.record = Some(Box::default());
    reader.file(source.clone(), 0);
    let (dialects, ods) = (reader.definitions.dialects, reader.definitions.included);
    (reader.output, Record { dialects, ods, ..*reader.record.unwrap_or_default() })
}

impl Record {
    /// The text of a file.
    pub fn source(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize].0
    }

    /// The syntax tree of a file.
    pub fn tree(&self, file: FileId) -> &Node {
        &self.files[file.0 as usize].1
    }

    /// Every PDLL file that was read.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The type of the variable whose name is declared at `name`, unless it had an error.
    pub fn type_of(&self, name: Span) -> Option<&VariableType> {
        self.types.get(&name)
    }
}

impl Span {
    /// Some bytes of `file`.
    pub fn new(file: FileId, range: rowan::TextRange) -> Self {
        Self { file, start: range.start().into(), end: range.end().into() }
    }

    /// Its offsets in its file.
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Reader<'_> {
    pub(super) fn record_include(&mut self, name: &str, span: Span) {
        let folders = self.folders(span.file);
        let path = self.includes.find(Path::new(name), &folders);
        if let Some(record) = &mut self.record {
            record.inclusions.push(Inclusion { span, path, folders, file: None });
        }
    }

    pub(super) fn record_file(&mut self, file: FileId, tree: &Node) {
        let Some(record) = &mut self.record else { return };
        record.files.push((self.files[file.0 as usize].clone(), tree.clone()));
        record.inclusions.last_mut().into_iter().for_each(|inclusion| inclusion.file = Some(file));
    }

    pub(super) fn record_type(&mut self, name: Span, value: &Value) {
        let members = match value {
            Value::Tuple(elements) => (elements.iter().enumerate())
                .map(|(position, (label, _))| label.as_deref().map_or(position.to_string(), str::to_owned))
                .collect(),
            Value::Op(_, name) => self.result_names(name.as_deref()),
            _ => Vec::new(),
        };
        self.note_type(name, VariableType { text: self.type_text(value), members });
    }

    pub(super) fn record_parameter(&mut self, name: Span, ty: &Type) {
        let members = if ty.kind == Kind::Op { self.result_names(ty.op_name.as_deref()) } else { Vec::new() };
        self.note_type(name, VariableType { text: ty.to_string().replace('`', ""), members });
    }

    fn result_names(&mut self, op_name: Option<&str>) -> Vec<String> {
        match op_name.and_then(|name| self.definitions.op(name).1) {
            Some(op) if op.is_included => op.results.list.iter().map(|group| group.name.to_string()).collect(),
            op => (0..op.map_or(1, |op| op.results.list.len())).map(|position| position.to_string()).collect(),
        }
    }

    fn note_type(&mut self, name: Span, new: VariableType) {
        let Some(record) = &mut self.record else { return };
        // The copies that a `for` makes may each have another op here.
        let known = record.types.entry(name).or_insert_with(|| new.clone());
        if known.text != new.text && new.text.starts_with("Op") {
            "Op".clone_into(&mut known.text);
            known.members.retain(|member| new.members.contains(member));
        }
    }

    fn type_text(&self, value: &Value) -> String {
        let Value::Tuple(elements) = value else { return self.describe(value).replace('`', "") };
        let types = elements.iter().map(|(label, element)| {
            label.iter().map(|label| format!("{label}: ")).collect::<String>() + &self.type_text(&element.value)
        });
        format!("({})", Vec::from_iter(types).join(", "))
    }

    /// Lets `read` record what it can of an item that has a syntax error, and drops all else that comes of that.
    pub(super) fn look_into(&mut self, read: impl FnOnce(&mut Self)) {
        if self.record.is_some() {
            let (output, reported) = (std::mem::take(&mut self.output), std::mem::take(&mut self.reported));
            let scope = self.scopes.open(self.scope);
            self.within(scope, read);
            self.scopes.close(scope);
            (self.output, self.reported) = (output, reported);
        }
    }
}
