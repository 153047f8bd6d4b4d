//! `pdlvm check`: mistakes that can be told from the patterns alone.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pdl_vm::{Matcher, counted};
use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::lint::{self, Finding, Lint};
use pdlvm_ir::Module;
use serde_json::{Value, json};

use super::failure::Outcome;
use super::matches::{pattern_json, place_json};
use super::output::Output;
use super::patterns::{Model, PatternOptions, Patterns};
use super::session::Session;

/// Find mistakes in patterns, with no input
#[derive(Args)]
#[command(after_help = "\
Only what is certain is reported, so a pattern that calls natives is judged less strictly.

Example:
  pdlvm check patterns.pdll --deny-warnings --allow overlap")]
pub(super) struct Check {
    /// The patterns; several sets are checked as one, the first the strongest
    #[arg(required = true)]
    patterns: Vec<PathBuf>,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out one kind of warning or suggestion; repeat as needed
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = lint_parser())]
    allow: Vec<Lint>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: PatternOptions,
}

pub(super) fn lint_parser() -> impl TypedValueParser<Value = Lint> {
    let find = |name: String| Lint::ALL.iter().copied().find(|lint| lint.name() == name).ok_or("no such lint");
    PossibleValuesParser::new(Lint::ALL.iter().map(|lint| lint.name())).try_map(find)
}

impl Check {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let (patterns, model) = self.options.load_with_model(session, &self.patterns)?;
        let mut findings = lint::check(&model.patterns, &session.dialects());
        findings.extend(link_findings(session, &patterns));
        findings.retain(|finding| !self.allow.contains(&finding.lint));
        let (suggestions, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.lint.is_suggestion());
        if self.json {
            let list = |findings: &[Finding]| Value::from_iter(findings.iter().map(|it| finding_json(it, &model)));
            let report = json!({
                "checked": model.patterns.len(),
                "only_linked": model.opaque,
                "warnings": list(&findings),
                "suggestions": list(&suggestions),
            });
            Output::result(session, None)?.write(|out| writeln!(out, "{report:#}"))?;
        } else {
            for Finding { lint, diagnostic, .. } in findings.iter().chain(&suggestions) {
                session.report(&diagnostic.clone().with_code(lint.name()));
            }
            if let Some(name) = &model.first_opaque {
                let note =
                    format!("`{name}` holds compiled patterns, so only their natives and constants were checked");
                session.report(&Diagnostic::note(note).with_help("give `check` the source that they were made from"));
            }
        }
        let warnings = findings.len() + session.warning_count();
        if self.deny_warnings && warnings > 0 {
            return Err(
                Diagnostic::error(format!("{}, denied by `--deny-warnings`", counted(warnings, "warning"))).into()
            );
        }
        Ok(())
    }
}

/// What this tool lacks to run the patterns. Another host may have it, so these are only warnings.
pub(super) fn link_findings(session: &Session, patterns: &Patterns) -> Vec<Finding> {
    let mut module = Module::new(session.context());
    let mut matcher = Matcher::new(&module, session.natives());
    let errors = patterns.sets.iter().filter_map(|set| matcher.add_program(&set.program, &mut module).err());
    let faults: Vec<_> = errors.flat_map(|error| error.faults).collect();
    let diagnostics = patterns.link_faults(&faults, Diagnostic::warning).into_iter();
    diagnostics.map(|diagnostic| Finding { lint: Lint::Link, patterns: Vec::new(), diagnostic }).collect()
}

fn finding_json(finding: &Finding, model: &Model) -> Value {
    json!({
        "lint": finding.lint.name(),
        "message": finding.diagnostic.message(),
        "help": finding.diagnostic.help(),
        "place": place_json(finding.diagnostic.place().as_ref()),
        "patterns": finding.patterns.iter().map(|&number| pattern_json(&model.labels[number])).collect::<Value>(),
    })
}
