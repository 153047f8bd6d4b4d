//! The errors of a file and the findings of `check`. An error in another file is shown at the `#include` that leads to it.

use std::ops::Range;

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};
use pdlvm_compiler::lint::{self, Finding, Lint};
use pdlvm_compiler::pattern::Language;
use pdlvm_compiler::{Compiler, Diagnostic, Source};
use pdlvm_pdll::{FileId, PatternFile};

use super::analysis::Analysis;
use crate::cli::check::link_findings;
use crate::cli::failure::Outcome;
use crate::cli::patterns::{PatternSet, PatternText, Patterns};

/// One message, and where in the file it is shown.
pub(super) struct Problem {
    pub(super) bytes: Range<usize>,
    pub(super) diagnostic: Diagnostic,
    /// The lint, with the positions of the patterns concerned.
    pub(super) lint: Option<(Lint, Vec<usize>)>,
    severity: DiagnosticSeverity,
}

/// All that is wrong with a file, apart from the `allowed` lints.
pub(super) fn problems(analysis: &Analysis, allowed: &[Lint]) -> Vec<Problem> {
    let (file, linked) = (&analysis.file, link(analysis));
    let link_errors = linked.as_ref().err().map(|failure| failure.diagnostics().to_vec()).unwrap_or_default();
    let errors = analysis.project.faults.iter().chain(&file.errors).chain(&link_errors).map(|error| {
        let included = || error.spans().find_map(|(source, ..)| include_that_leads_to(analysis, source));
        let bytes = own_bytes(analysis, error).or_else(included).unwrap_or(0..0);
        Problem { bytes, diagnostic: error.clone(), lint: None, severity: DiagnosticSeverity::ERROR }
    });
    let findings = lint::check(&file.patterns, &analysis.record.dialects).into_iter().chain(linked.unwrap_or_default());
    let findings =
        findings.filter(|it| !allowed.contains(&it.lint)).map(|it| (it.diagnostic, Some((it.lint, it.patterns))));
    let warnings = file.warnings.iter().map(|warning| (warning.clone(), None)).chain(findings);
    let warnings = warnings.filter_map(|(diagnostic, lint)| {
        let is_suggestion = lint.as_ref().is_some_and(|lint: &(Lint, _)| lint.0.is_suggestion());
        let severity = if is_suggestion { DiagnosticSeverity::INFORMATION } else { DiagnosticSeverity::WARNING };
        Some(Problem { bytes: own_bytes(analysis, &diagnostic)?, diagnostic, lint, severity })
    });
    errors.chain(warnings).collect()
}

/// Compiles the patterns that have no errors, and says what is lacking to run them.
fn link(analysis: &Analysis) -> Outcome<Vec<Finding>> {
    let session = analysis.project.session.fork(analysis.record.dialects.clone());
    let mut compiler = Compiler::with_dialects(session.dialects()).strip_definitions(true);
    compiler.add_read(PatternFile { patterns: analysis.file.patterns.clone(), ..PatternFile::default() })?;
    let text = PatternText { source: analysis.text.source.clone(), language: Language::Pdll };
    Ok(link_findings(&session, &Patterns { sets: vec![PatternSet::finish(&session, &compiler, text)?.into()] }))
}

fn own_bytes(analysis: &Analysis, diagnostic: &Diagnostic) -> Option<Range<usize>> {
    diagnostic.spans().find(|(source, ..)| analysis.is_own(source)).map(|(_, bytes, _)| bytes)
}

fn include_that_leads_to(analysis: &Analysis, source: &Source) -> Option<Range<usize>> {
    let record = &analysis.record;
    let include_of = |file| record.inclusions.iter().find(|it| it.file == Some(file)).map(|it| it.span);
    let file = record.files().find(|&file| record.source(file).name() == source.name())?;
    let mut chain = std::iter::successors(include_of(file), |span| include_of(span.file));
    chain.find(|span| span.file == FileId::FIRST).map(|span| span.bytes())
}

impl Problem {
    pub(super) fn for_editor(&self, analysis: &Analysis) -> lsp_types::Diagnostic {
        let diagnostic = &self.diagnostic;
        let notes = diagnostic.notes().iter().map(|note| format!("\nnote: {note}"));
        let help = diagnostic.help().iter().map(|help| format!("\nhelp: {help}"));
        let others = diagnostic.spans().filter(|(source, bytes, _)| !analysis.is_own(source) || *bytes != self.bytes);
        let related = Vec::from_iter(others.map(|(source, bytes, label)| DiagnosticRelatedInformation {
            location: analysis.text_of(source).location(bytes),
            message: if label.is_empty() { diagnostic.message() } else { label }.to_owned(),
        }));
        let elsewhere = diagnostic.place().filter(|place| place.file != analysis.text.source.name());
        let elsewhere = elsewhere.map(|place| format!("{place}: ")).unwrap_or_default();
        lsp_types::Diagnostic {
            range: analysis.text.range(self.bytes.clone()),
            severity: Some(self.severity),
            code: self.lint.as_ref().map(|lint| NumberOrString::String(lint.0.name().to_owned())),
            source: Some("pdlvm".to_owned()),
            message: elsewhere + diagnostic.message() + &String::from_iter(notes.chain(help)),
            related_information: Some(related).filter(|related| !related.is_empty()),
            ..Default::default()
        }
    }
}
