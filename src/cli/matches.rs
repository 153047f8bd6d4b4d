//! `pdlvm match`: which pattern is the best at each op. Nothing is rewritten.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use pdl_vm::{PatternLabel, Place};
use serde_json::{Value, json};

use super::apply::driver_failure;
use super::failure::Outcome;
use super::input::InputOptions;
use super::output::Output;
use super::panics;
use super::patterns::PatternOptions;
use super::session::Session;
use super::timings::Step;

/// List the best pattern at each op that has one, and rewrite nothing
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm match patterns.pdll input.mlir --count")]
pub(super) struct Match {
    /// The patterns
    patterns: PathBuf,
    /// The IR
    input: PathBuf,
    /// Print only the number of matched ops
    #[arg(long)]
    count: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write the list to FILE, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pattern_options: PatternOptions,
    #[command(flatten)]
    input_options: InputOptions,
}

/// An op and its best pattern.
struct Row {
    place: Option<Place>,
    op: String,
    pattern: PatternLabel,
}

impl Match {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let output = Output::result(session, self.output.as_deref())?;
        let patterns = self.pattern_options.load(session, Some(&self.patterns))?;
        let (mut count, mut rows) = (0, Vec::new());
        self.input_options.each_part(session, &self.input, |mut input| {
            let mut matcher = patterns.link(session, &mut input.module, session.natives())?;
            let mut found = Vec::new();
            panics::catch("a native", || {
                let note = |op, pattern| {
                    count += 1;
                    if !self.count {
                        found.push((op, pattern));
                    }
                };
                let root = input.module.root();
                let walked =
                    session.timings.time(Step::Match, || matcher.for_each_match(&mut input.module, root, note));
                walked.map_err(|error| driver_failure(&error, &patterns, &input))
            })?;
            rows.extend(found.into_iter().map(|(op, pattern)| Row {
                place: input.place(input.module.location(op)),
                op: input.module.op_name_text(op).to_owned(),
                pattern: matcher.label(pattern),
            }));
            Ok(())
        })?;
        session.timings.set_matched_ops(count);
        session.timings.time(Step::Print, || {
            output.write(|out| match (self.json, self.count) {
                (false, false) => rows.iter().try_for_each(|row| row.write(out)),
                (false, true) => writeln!(out, "{count}"),
                (true, false) => write_json(&rows, out),
                (true, true) => writeln!(out, "{}", json!({ "matched_ops": count })),
            })
        })
    }
}

impl Row {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        writeln!(out, "{} matches {}", self.pattern, self.op.escape_debug())
    }

    fn to_json(&self) -> Value {
        json!({ "op": self.op, "place": place_json(self.place.as_ref()), "pattern": pattern_json(&self.pattern) })
    }
}

/// One match a line, written as they come so that a long list is never held as a tree.
fn write_json(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\"matched_ops\":{},\"matches\":[", rows.len())?;
    for (position, row) in rows.iter().enumerate() {
        write!(out, "{}\n{}", if position == 0 { "" } else { "," }, row.to_json())?;
    }
    writeln!(out, "\n]}}")
}

pub(crate) fn place_json(place: Option<&Place>) -> Value {
    place.map_or(Value::Null, |place| json!({ "file": place.file, "line": place.line, "column": place.column }))
}

pub(crate) fn pattern_json(pattern: &PatternLabel) -> Value {
    json!({ "name": pattern.name, "benefit": pattern.benefit, "place": place_json(pattern.place.as_ref()) })
}
