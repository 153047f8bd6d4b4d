//! `extend`: lines that complete an op which is defined elsewhere, usually in an import.
//!
//! The op is read again with those lines among its own, so the result is as consistent as any other definition.

use std::ops::Range;

use super::{DialectFile, op};
use crate::Context;
use crate::dialect::definition::OpDef;
use crate::dialect::error::DialectError;
use crate::dialect::line::{Line, Lines};

/// The lines that are added to the op's own.
const ADDING: [&str; 2] = ["type", "traits"];
/// The lines that take the place of the op's own.
const REPLACING: [&str; 5] = ["effects", "format", "parent", "ends-with", "default-dialect"];

/// What one `extend` says of one op.
#[derive(Clone, Copy)]
pub(in crate::dialect) struct Extension<'f> {
    pub(in crate::dialect) file: &'f DialectFile,
    spans: &'f [Range<usize>; 2],
}

fn starts_with(line: &Line<'_>, keyword: &str) -> bool {
    line.clone().eat_word(keyword)
}

/// Reads the rest of an `extend` line, and skips the lines below it.
pub(super) fn index<'a>(mut head: Line<'a>, lines: &mut Lines<'a>) -> Result<Vec<[Range<usize>; 2]>, DialectError> {
    let mut names = Vec::new();
    while names.is_empty() || !head.at_end() {
        names.push(head.op_name().map(|_| head.last_span())?);
    }
    let body = Vec::from_iter(lines.clone().take_while(Line::is_indented));
    let is_allowed = |line: &Line<'_>| ADDING.iter().chain(&REPLACING).any(|keyword| starts_with(line, keyword));
    if body.is_empty() {
        return Err(head.error_at_last("an `extend` needs indented lines below it"));
    } else if let Some(line) = body.iter().find(|line| !is_allowed(line)) {
        let allowed = [ADDING.join("`, `"), REPLACING.join("`, `")].join("`, `");
        return Err(line.error(format!("an `extend` takes `{allowed}`; to change the op's parts, define it with `op`")));
    }
    let body = lines.skip_indented();
    Ok(names.into_iter().map(|name| [name, body.clone()]).collect())
}

impl<'f> Extension<'f> {
    pub(in crate::dialect) fn op_name(self) -> &'f str {
        &self.file.text[self.spans[0].clone()]
    }

    pub(in crate::dialect) fn error(self, message: impl Into<String>) -> DialectError {
        DialectError::new(self.spans[0].clone(), message)
    }

    fn lines(self) -> Lines<'f> {
        Line::all(&self.file.text, self.spans[1].clone())
    }

    /// `error` if it points into this extension's lines. It may also come from the lines of another file.
    fn own(self, error: DialectError) -> DialectError {
        let is_own = self.spans[1].contains(&error.span().start) && self.file.text.get(error.span()).is_some();
        if is_own { error } else { self.error(error.message()) }
    }
}

impl DialectFile {
    pub(in crate::dialect) fn extensions(&self) -> impl Iterator<Item = Extension<'_>> {
        self.extensions.iter().map(|spans| Extension { file: self, spans })
    }

    /// The definition of an op of this file with `earlier` extensions and the `last`. An error points into that one.
    pub(in crate::dialect) fn extended(
        &self,
        earlier: &[Extension<'_>],
        last: Extension<'_>,
        scratch: &mut Context,
    ) -> Result<OpDef, DialectError> {
        let own = self.body(last.op_name()).map_or(0..0, |body| body.lines.clone());
        let mut lines = Vec::from_iter(Line::all(&self.text, own));
        for extension in earlier.iter().chain([&last]) {
            for keyword in REPLACING.iter().filter(|keyword| extension.lines().any(|line| starts_with(&line, keyword)))
            {
                lines.retain(|line| !starts_with(line, keyword));
            }
            lines.extend(extension.lines());
        }
        op::read(lines.into_iter(), last.spans[0].clone(), &self.declared.names, Some(scratch))
            .map_err(|error| last.own(error))
    }

    /// An error at the name of an op of this file, or else at its start.
    pub(in crate::dialect) fn error_at_op(&self, op_name: &str, message: String) -> DialectError {
        DialectError::new(self.body(op_name).map_or(0..0, |body| body.name.clone()), message)
    }
}
