//! `pdlvm explain`: why a pattern matches an op of the input as it is given, or why not.

mod attempts;
mod report;
mod survey;
mod tally;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, value_parser};
use indicatif::ProgressIterator;
use pdl_vm::counted;
use pdlvm_compiler::Diagnostic;
use pdlvm_ir::Op;
use serde_json::{Value, json};

use super::failure::Outcome;
use super::input::{Input, InputOptions};
use super::matches::pattern_json;
use super::output::Output;
use super::panics;
use super::patterns::{Model, PatternOptions, nearest};
use super::session::{Session, wants_color};
pub(crate) use attempts::attempts;
use report::Entry;
use survey::{Sample, Survey, root_name};
pub(super) use tally::{Tallier, Tally};

/// Say why patterns match, or what they wanted and did not find
#[derive(Args)]
#[command(after_help = "\
It looks at the input as it is given. To follow later rewrites, use `pdlvm apply --trace`.

Example:
  pdlvm explain patterns.pdll input.mlir --pattern AddZero --at 12")]
pub(super) struct Explain {
    /// The patterns, as PDL or PDLL
    patterns: PathBuf,
    /// The IR
    input: PathBuf,
    /// Only this pattern; an unnamed one goes by FILE:LINE. Repeat as needed
    #[arg(long = "pattern", value_name = "NAME")]
    names: Vec<String>,
    /// Only the ops on this line of the input, as the pattern's root
    #[arg(long, value_name = "LINE", value_parser = value_parser!(u32).range(1..))]
    at: Option<u32>,
    /// Show at most N matches and N near misses [default: 10, or 10000 with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pattern_options: PatternOptions,
    #[command(flatten)]
    input_options: InputOptions,
}

/// What is to be shown, from all parts of the input.
struct Findings {
    hits: Sample<Entry>,
    misses: Sample<Entry>,
    /// The names of the ops that were looked at.
    op_names: BTreeSet<String>,
    /// Of the lines that have an op, the nearest to `--at`.
    nearest_line: Option<u32>,
}

impl Explain {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let (patterns, model) = self.pattern_options.load_with_model(session, std::slice::from_ref(&self.patterns))?;
        if let Some(name) = &model.first_opaque {
            let error =
                Diagnostic::error(format!("`{name}` holds compiled patterns, whose tests cannot be told apart"));
            return Err(error
                .with_help("give `explain` the source that they were made from; `pdlvm match` works on any set")
                .into());
        }
        let is_chosen = model.choose(&self.names)?;
        let empty = || Sample { kept: Vec::new(), total: 0 };
        let mut findings = Findings { hits: empty(), misses: empty(), op_names: BTreeSet::new(), nearest_line: None };
        self.input_options.each_part(session, &self.input, |mut input| {
            patterns.link(session, &mut input.module, session.natives())?;
            panics::catch("a native", || self.survey(session, &model, &is_chosen, &mut input, &mut findings))
        })?;
        if let Some(line) = self.at.filter(|_| findings.op_names.is_empty()) {
            let error = Diagnostic::error(format!("no op that patterns can match starts on line {line} of the input"));
            let help = findings.nearest_line.map(|nearest| format!("the nearest is on line {nearest}"));
            return Err(help.into_iter().fold(error, Diagnostic::with_help).into());
        }
        Output::result(session, None)?.write(|out| match self.json {
            true => writeln!(out, "{:#}", findings.to_json()),
            false => findings.write(&model, &is_chosen, out),
        })
    }

    fn survey(
        &self,
        session: &Session,
        model: &Model,
        is_chosen: &[bool],
        input: &mut Input,
        findings: &mut Findings,
    ) -> Outcome {
        let mut ops: Vec<Op> = input.module.walk(input.module.root()).skip(1).collect();
        if let Some(wanted) = self.at {
            let line = |op: &Op| input.place(input.module.location(*op)).map(|place| place.line);
            findings.nearest_line =
                ops.iter().filter_map(line).chain(findings.nearest_line).min_by_key(|line| line.abs_diff(wanted));
            ops.retain(|op| line(op) == Some(wanted));
        }
        let limit = self.limit.unwrap_or(if self.json { 10_000 } else { 10 });
        let (mut survey, mut natives) = (Survey::new(&model.patterns, is_chosen, limit), session.natives());
        for op in ops.into_iter().progress() {
            if !findings.op_names.contains(input.module.op_name_text(op)) {
                findings.op_names.insert(input.module.op_name_text(op).to_owned());
            }
            let whatever_name = self.at.is_some() && !self.names.is_empty();
            survey.visit(&mut input.module, &mut natives, op, whatever_name).map_err(|error| {
                let message = format!("matching failed at `{}`: {error}", input.module.op_name_text(op));
                input.point(Diagnostic::error(message), input.module.location(op), "")
            })?;
        }
        survey.keep_closest();
        findings.hits.total += survey.hits.total;
        findings.hits.kept.extend(survey.hits.kept.iter().map(|hit| report::hit(hit, model, input)));
        findings.misses.total += survey.misses.total;
        for miss in &survey.misses.kept {
            let mut entry = report::miss(miss, &model.patterns[miss.pattern], input, &mut natives);
            entry.json["pattern"] = pattern_json(&model.labels[miss.pattern]);
            findings.misses.kept.push(entry);
        }
        Ok(())
    }
}

impl Findings {
    fn to_json(&self) -> Value {
        let list = |sample: &Sample<Entry>| sample.kept.iter().map(|entry| entry.json.clone()).collect::<Value>();
        json!({
            "match_count": self.hits.total,
            "matches": list(&self.hits),
            "near_miss_count": self.misses.total,
            "near_misses": list(&self.misses),
        })
    }

    fn write(&self, model: &Model, is_chosen: &[bool], out: &mut dyn Write) -> io::Result<()> {
        let color = wants_color(&io::stdout());
        if self.hits.total + self.misses.total == 0 {
            return writeln!(out, "{}", self.nothing_to_try(model, is_chosen).render(color));
        }
        for entry in self.hits.kept.iter().chain(&self.misses.kept) {
            writeln!(out, "{}\n", entry.diagnostic.render(color))?;
        }
        let tally = |total: usize, noun: &str| format!("{total} {noun}{}", if total == 1 { "" } else { "es" });
        write!(out, "{}, {}", tally(self.hits.total, "match"), tally(self.misses.total, "near miss"))?;
        match self.hits.total + self.misses.total - self.hits.kept.len() - self.misses.kept.len() {
            0 => writeln!(out),
            hidden => writeln!(out, "; {hidden} not shown: narrow it with --pattern and --at, or raise --limit"),
        }
    }

    /// The message for when no op has the name of a chosen pattern's root.
    fn nothing_to_try(&self, model: &Model, is_chosen: &[bool]) -> Diagnostic {
        let chosen: Vec<_> = model.patterns.iter().zip(is_chosen).filter(|it| *it.1).map(|it| it.0).collect();
        if let [pattern] = chosen[..]
            && let Some(root) = root_name(pattern)
        {
            let note =
                Diagnostic::note(format!("{pattern} is never tried: wants `{root}` as its root, found no such op"));
            let help = nearest(root, &self.op_names).map(|near| format!("the nearest name there is `{near}`"));
            return help
                .into_iter()
                .fold(pattern.site_of(pattern.root).point(note, &pattern.source, ""), Diagnostic::with_help);
        }
        let names: Vec<String> = self.op_names.iter().take(8).map(|name| format!("`{name}`")).collect();
        let more = if self.op_names.len() > names.len() { ", ..." } else { "" };
        let ops = if names.is_empty() {
            "there are no ops".to_owned()
        } else {
            format!("the ops are {}{more}", names.join(", "))
        };
        Diagnostic::note(format!(
            "nothing is tried: of {}, none has such an op as its root",
            counted(chosen.len(), "pattern")
        ))
        .with_note(ops)
        .with_help("a pattern is tried at its root, the op that its rewrite names")
    }
}
