//! Reads `.dialect` files. `docs/dialects.md` describes them.
//!
//! Indexing a file reads its declarations and notes where each op's lines are. An op is read when it is first asked
//! for. Every size and depth in a file is bounded, so that no definition can make its users slow.

pub(super) mod checksum;
mod declarations;
mod extension;
mod op;
mod terms;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use declarations::Declarations;
pub(super) use extension::Extension;
pub(super) use terms::plain_term;

use super::definition::OpDef;
use super::error::DialectError;
use super::line::Line;
use crate::Context;

/// The version of the format that is written, and the newest that is read.
pub(super) const VERSION: u64 = 1;

/// The lines that define one or more ops.
struct Body {
    /// The name of the first of them.
    name: Range<usize>,
    lines: Range<usize>,
    read: OnceLock<Result<Arc<OpDef>, DialectError>>,
}

pub(super) struct DialectFile {
    text: Cow<'static, str>,
    pub(super) declared: Declarations,
    /// Where each op's name is in the text, and which body is its own. Sorted by name.
    ops: Vec<(Range<usize>, usize)>,
    bodies: Vec<Body>,
    /// For each op that an `extend` names, where that name is and where the lines below it are.
    extensions: Vec<[Range<usize>; 2]>,
}

impl DialectFile {
    pub(super) fn index(text: Cow<'static, str>) -> Result<Self, DialectError> {
        let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let mut lines = Line::all(&text, start..text.len());
        check_version(lines.next())?;
        let mut declared = Declarations::default();
        let (mut ops, mut bodies, mut extensions) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(mut line) = lines.next() {
            if line.is_indented() {
                return Err(line.error("only the lines of an `op`, an `extend` or an `enum` are indented"));
            }
            let keyword = line.word(declarations::KEYWORDS)?;
            if keyword == "extend" {
                extensions.extend(extension::index(line, &mut lines)?);
                continue;
            } else if keyword != "op" {
                declared.read(keyword, &mut line, std::iter::from_fn(|| lines.next_if(Line::is_indented)))?;
                continue;
            }
            let first = ops.len();
            loop {
                line.op_name()?;
                ops.push((line.last_span(), bodies.len()));
                if line.at_end() {
                    let Some(next) = lines.next_if(|next| !next.is_indented() && next.follows_op_line(&line)) else {
                        break;
                    };
                    line = next;
                    line.word("`op`")?;
                }
            }
            bodies.push(Body { name: ops[first].0.clone(), lines: lines.skip_indented(), read: OnceLock::new() });
        }

        ops.sort_unstable_by_key(|op| (&text.as_bytes()[op.0.clone()], op.0.start));
        if let Some(pair) = ops.windows(2).find(|pair| text[pair[0].0.clone()] == text[pair[1].0.clone()]) {
            let span = pair[1].0.clone();
            return Err(DialectError::new(span.clone(), format!("`{}` is defined twice", &text[span])));
        }
        Ok(Self { text, declared, ops, bodies, extensions })
    }

    fn read<'a>(&self, body: &'a Body) -> &'a Result<Arc<OpDef>, DialectError> {
        body.read.get_or_init(|| self.read_body(body, None))
    }

    fn read_body(&self, body: &Body, scratch: Option<&mut Context>) -> Result<Arc<OpDef>, DialectError> {
        op::read(Line::all(&self.text, body.lines.clone()), body.name.clone(), &self.declared.names, scratch)
            .map(Arc::new)
    }

    /// Reads every op, and tries its defaults in `scratch`.
    pub(super) fn read_all(&self, scratch: &mut Context) -> Result<(), DialectError> {
        for body in &self.bodies {
            let def = self.read_body(body, Some(scratch))?;
            body.read.get_or_init(|| Ok(def));
        }
        Ok(())
    }

    /// Whether a fault has come to light in an op that was asked for.
    pub(super) fn has_shown_fault(&self) -> bool {
        let mut read = self.bodies.iter().filter_map(|body| body.read.get());
        read.any(|def| def.as_ref().map_or(true, |def| def.has_fault.load(Ordering::Relaxed)))
    }

    /// Reads `text`, which must define the op `name` and nothing else, with this file's declarations.
    #[cfg(feature = "import")]
    pub(super) fn try_op(&self, name: &str, text: String, scratch: &mut Context) -> Result<OpDef, DialectError> {
        let file = Self::index(format!("pdlvm-dialect {VERSION}\n{text}").into())?;
        let others = text.lines().skip(1).any(|line| !line.starts_with(' '));
        match &*file.bodies {
            [body] if !others && file.op_names().eq([name]) => {
                op::read(Line::all(&file.text, body.lines.clone()), 0..0, &self.declared.names, Some(scratch))
            }
            _ => Err(DialectError::new(0..0, "it has a name with blanks in it")),
        }
    }

    fn body(&self, op_name: &str) -> Option<&Body> {
        let found = self.ops.binary_search_by_key(&op_name, |op| &self.text[op.0.clone()]).ok()?;
        Some(&self.bodies[self.ops[found].1])
    }

    pub(super) fn definition(&self, op_name: &str) -> Option<&Arc<OpDef>> {
        self.read(self.body(op_name)?).as_ref().ok()
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn has_ops_of(&self, dialect: &str) -> bool {
        let prefix = format!("{dialect}.");
        let first = self.ops.partition_point(|op| self.text[op.0.clone()] < *prefix);
        self.ops.get(first).is_some_and(|op| self.text[op.0.clone()].starts_with(&prefix))
    }

    pub(super) fn op_names(&self) -> impl Iterator<Item = &str> {
        self.ops.iter().map(|op| &self.text[op.0.clone()])
    }
}

fn check_version(first: Option<Line<'_>>) -> Result<(), DialectError> {
    let message = format!(
        "a dialect file starts with `pdlvm-dialect {VERSION}`; to make one from a .td file, run `pdlvm dialect import`"
    );
    let Some(mut line) = first else { return Err(DialectError::new(0..0, message)) };
    if !line.eat_word("pdlvm-dialect") {
        return Err(line.error(message));
    }
    match line.number()? {
        0 => Err(line.error_at_last("versions count from 1")),
        1..=VERSION => line.finish(),
        newer => Err(line.error_at_last(format!(
            "this dialect file is of version {newer}, which is newer than the version {VERSION} that this pdlvm reads; \
             upgrade pdlvm, or import the dialect again"
        ))),
    }
}
