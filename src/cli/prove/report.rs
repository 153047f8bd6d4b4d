//! Saves the counterexamples, and puts the verdicts in words and in JSON.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_prove::{Counterexample, Fault, Verdict};
use serde_json::{Value, json};

use crate::cli::failure::Outcome;
use crate::cli::files::Purpose;
use crate::cli::matches::place_json;
use crate::cli::output::{Output, create_folder};
use crate::cli::session::{Session, wants_color};

const VERDICTS: [&str; 4] = ["proved", "refuted", "unknown", "unsupported"];
/// A longer name of a pattern is cut short in the name of its file.
const MAX_NAME: usize = 100;

struct Entry<'p> {
    pattern: &'p Pattern,
    verdict: Verdict,
    /// The file with its counterexample.
    saved: Option<PathBuf>,
}

pub(super) struct Report<'p>(Vec<Entry<'p>>);

impl<'p> Report<'p> {
    /// Writes each counterexample into `folder`, under the name of its pattern.
    pub(super) fn new(
        session: &Session,
        verdicts: impl Iterator<Item = (&'p Pattern, Verdict)>,
        folder: &Path,
    ) -> Outcome<Self> {
        let (mut entries, mut taken) = (Vec::new(), HashSet::new());
        for (number, (pattern, verdict)) in (1..).zip(verdicts) {
            let mut saved = None;
            if let Verdict::Refuted(example) = &verdict {
                let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let name = pattern.name.as_deref().filter(is_plain).filter(|name| (1..=MAX_NAME).contains(&name.len()));
                let name = name.filter(|name| taken.insert(name.to_lowercase()));
                let path = folder.join(name.map_or(format!("pattern-{number}.mlir"), |name| format!("{name}.mlir")));
                let output =
                    Output::text(session, Some(&path), Purpose { content: "a counterexample", option: "--out-dir" })?;
                // The verdicts took long to reach, and are worth having without the file.
                match create_folder(folder).and_then(|()| output.write(|out| out.write_all(example.ir.as_bytes()))) {
                    Ok(()) => saved = Some(path),
                    Err(failure) => failure.diagnostics().iter().for_each(|diagnostic| session.report(diagnostic)),
                }
            }
            entries.push(Entry { pattern, verdict, saved });
        }
        Ok(Self(entries))
    }

    pub(super) fn has_refuted(&self) -> bool {
        self.0.iter().any(|entry| matches!(entry.verdict, Verdict::Refuted(_)))
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for Entry { pattern, verdict, .. } in &self.0 {
            let detail = if matches!(verdict, Verdict::Proved) { String::new() } else { format!(": {verdict}") };
            writeln!(out, "{:11} {pattern}{detail}", verdict.name())?;
        }
        for entry in &self.0 {
            if let Verdict::Refuted(example) = &entry.verdict {
                writeln!(out, "\n{}", entry.refutation(example).render(wants_color(&io::stdout())))?;
            }
        }
        let count = |name| self.0.iter().filter(|entry| entry.verdict.name() == name).count();
        let counts = VERDICTS.into_iter().filter(|&name| count(name) > 0 || name == "proved");
        writeln!(out, "\n{}", Vec::from_iter(counts.map(|name| format!("{} {name}", count(name)))).join(", "))
    }

    pub(super) fn to_json(&self) -> Value {
        json!({ "patterns": self.0.iter().map(Entry::to_json).collect::<Value>() })
    }
}

impl Entry<'_> {
    fn refutation(&self, example: &Counterexample) -> Diagnostic {
        let (pattern, sigil) = (self.pattern, self.pattern.in_language("%", ""));
        let mut rows = Vec::from_iter(example.variables.iter().map(|(name, text)| (format!("{sigil}{name} is"), text)));
        match &example.fault {
            Fault::Changes(it) => {
                rows.extend([("the result was".into(), &it.before), ("it becomes".into(), &it.after)])
            }
            Fault::Breaks(message) => rows.push(("the IR breaks:".into(), message)),
        }
        let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
        let lines = Vec::from_iter(rows.iter().map(|(label, text)| format!("{label:width$} {text}")));
        let error = Diagnostic::error(format!("pattern {pattern} is wrong for {}", example.types));
        let help = self.saved.iter().map(|path| format!("`{}` has a function on which it goes wrong", path.display()));
        help.fold(pattern.site.point(error, &pattern.source, "").with_note(lines.join("\n")), Diagnostic::with_help)
    }

    fn to_json(&self) -> Value {
        let Self { pattern, verdict, saved } = self;
        let mut entry = json!({
            "name": pattern.name.as_deref(),
            "verdict": verdict.name(),
            "place": place_json(Some(&pattern.site.place(&pattern.source))),
            "message": verdict.to_string(),
        });
        match verdict {
            Verdict::Unknown { proved, .. } => entry["proved_for"] = json!(proved),
            Verdict::Refuted(example) => {
                let changes = if let Fault::Changes(difference) = &example.fault { Some(difference) } else { None };
                entry["counterexample"] = json!({
                    "types": example.types,
                    "variables": example.variables.iter().cloned().collect::<Value>(),
                    "before": changes.map(|it| &it.before),
                    "after": changes.map(|it| &it.after),
                    "file": saved.as_ref().map(|path| path.display().to_string()),
                });
            }
            Verdict::Proved | Verdict::Unsupported(_) => {}
        }
        entry
    }
}
