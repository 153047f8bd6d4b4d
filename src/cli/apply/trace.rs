//! `--trace`: each rewrite as a small diff on standard error. Its cost does not grow with the function's size.

use std::io::{self, BufWriter, Stderr, Write};

use anstyle::{AnsiColor, Style};
use pdl_vm::{Listener, PatternId};
use pdlvm_ir::{Module, Op, Value};

use crate::cli::input::{Input, Places};
use crate::cli::session::wants_color;
use crate::cli::spelling::Spelling;

const HEADING: Style = Style::new().bold();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// What the rewrite in progress has done so far.
#[derive(Default)]
struct Edits {
    place: String,
    removed: Vec<String>,
    created: Vec<Op>,
    /// Each with its text before the change.
    modified: Vec<(Op, String)>,
    replacements: Vec<String>,
    /// Users change between an op's replacement and its erasure, and one line in `replacements` stands for them all.
    is_replacing: bool,
}

pub(super) struct Trace {
    /// By pattern.
    names: Vec<String>,
    places: Places,
    spelling: Spelling,
    edits: Option<Edits>,
    /// The op that was merged into another and is about to be erased, and what stands for it.
    merged: Option<(Op, String)>,
    out: BufWriter<Stderr>,
    has_color: bool,
}

impl Trace {
    pub(super) fn new(names: Vec<String>, input: &Input) -> Self {
        let (places, spelling) = (input.places.clone(), Spelling::new(&input.source));
        Self {
            names,
            places,
            spelling,
            edits: None,
            merged: None,
            out: BufWriter::new(io::stderr()),
            has_color: wants_color(&io::stderr()),
        }
    }

    fn place(&self, module: &Module, op: Op) -> String {
        self.places.of(module, module.location(op)).map_or_else(String::new, |place| format!("{place}: "))
    }

    fn line(&mut self, style: Style, mark: &str, text: &str) {
        let style = if self.has_color { style } else { Style::new() };
        // There is nowhere left to say that this failed.
        let _ = writeln!(self.out, "{style}{mark}{text}{style:#}");
    }
}

impl Listener<Module> for Trace {
    fn rewrite_started(&mut self, module: &Module, _: PatternId, root: Op) {
        self.edits = Some(Edits { place: self.place(module, root), ..Edits::default() });
    }

    fn rewrite_finished(&mut self, module: &Module, pattern: PatternId, applied: bool) {
        let Some(Edits { place, mut removed, mut created, mut modified, replacements, .. }) = self.edits.take() else {
            return;
        };
        let verdict = if applied { "" } else { " matched, but a native in its rewrite failed" };
        self.line(HEADING, &place, &format!("{}{verdict}", self.names[pattern.index()]));
        modified.retain(|(op, before)| self.spelling.op(module, *op) != *before);
        for (op, before) in modified {
            removed.push(before);
            created.push(op);
        }
        removed.iter().for_each(|text| self.line(REMOVED, "- ", text));
        for &op in &created {
            let around = std::iter::successors(module.parent_op(op), |&outer| module.parent_op(outer));
            let indent = "  ".repeat(around.take_while(|outer| created.contains(outer)).count());
            self.line(ADDED, &format!("+ {indent}"), &self.spelling.op(module, op));
        }
        replacements.iter().for_each(|text| self.line(Style::new(), "  ", text));
    }

    fn op_created(&mut self, module: &Module, op: Op) {
        self.spelling.name_results(module, op, self.edits.as_ref().map_or(&[], |edits| &edits.created));
        self.edits.iter_mut().for_each(|edits| edits.created.push(op));
    }

    fn op_modified(&mut self, module: &Module, op: Op) {
        if let Some(edits) = self.edits.as_mut().filter(|edits| !edits.is_replacing)
            && !edits.created.contains(&op)
            && edits.modified.iter().all(|modified| modified.0 != op)
        {
            edits.modified.push((op, self.spelling.op(module, op)));
        }
    }

    fn op_replaced(&mut self, module: &Module, op: Op, values: &[Value]) {
        let Some(edits) = &mut self.edits else { return };
        let (old, new) = (self.spelling.values(module, module.results(op)), values.iter().copied());
        edits.replacements.push(format!("{old} -> {}", self.spelling.values(module, new)));
        edits.is_replacing = true;
    }

    fn op_merged(&mut self, module: &Module, op: Op, kept: Op) {
        let [old, new] = [op, kept].map(|op| self.spelling.values(module, module.results(op)));
        self.merged = Some((op, format!("{old} -> {new}")));
    }

    fn op_erased(&mut self, module: &Module, op: Op) {
        let text = self.spelling.op(module, op);
        self.spelling.forget_results(module, op);
        let Some(edits) = &mut self.edits else {
            // The ops in a merged op go with it, and get no lines of their own.
            if let Some((_, replacement)) = self.merged.take_if(|merged| merged.0 == op) {
                self.line(HEADING, &self.place(module, op), "merged");
                self.line(REMOVED, "- ", &text);
                self.line(Style::new(), "  ", &replacement);
            } else if self.merged.is_none() {
                self.line(HEADING, &self.place(module, op), "dead");
                self.line(REMOVED, "- ", &text);
            }
            return;
        };
        edits.is_replacing = false;
        let before = edits.modified.extract_if(.., |modified| modified.0 == op).next();
        if edits.created.extract_if(.., |created| *created == op).next().is_none() {
            edits.removed.push(before.map_or(text, |before| before.1));
        }
    }
}

impl Drop for Trace {
    /// An error stops the driver in the midst of a rewrite, and the trace should end by naming it.
    fn drop(&mut self) {
        if let Some(edits) = self.edits.take() {
            self.line(HEADING, &edits.place, "a rewrite failed here");
        }
    }
}
