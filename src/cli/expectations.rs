//! `--verify-diagnostics`: holds the errors about an input to its `// expected-error {{...}}` comments, as mlir-opt does.

use std::sync::LazyLock;

use pdlvm_compiler::{Diagnostic, Source};
use regex_lite::Regex;

use super::failure::{Exit, Failure, Outcome};

const COMMENT: &str = r"expected-(error|warning|remark|note)(-re)? *(@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}";

/// What one comment says.
struct Expectation<'t> {
    /// Where the comment is.
    offset: usize,
    severity: &'t str,
    /// `None` for an error that points at no line of the file.
    line: Option<u32>,
    text: &'t str,
    pattern: Option<Regex>,
    is_met: bool,
}

impl Expectation<'_> {
    fn fits(&self, error: &Diagnostic, file: &str) -> bool {
        let mut lines = error.places().filter(|place| place.file == file).map(|place| place.line);
        let is_there = match self.line {
            Some(wanted) => lines.any(|line| line == wanted),
            None => lines.next().is_none(),
        };
        let says = |message| {
            self.pattern.as_ref().map_or_else(|| str::contains(message, self.text), |it| it.is_match(message))
        };
        self.severity == "error" && is_there && says(error.message())
    }
}

/// Succeeds if `outcome` has exactly the errors that the comments in `source` expect.
pub(super) fn check(source: &Source, outcome: Outcome) -> Outcome {
    let errors = match &outcome {
        Err(failure) if failure.is_wrong_usage() => return outcome,
        Err(failure) => failure.diagnostics(),
        Ok(()) => &[],
    };
    let (mut expectations, mut faults) = (read(source)?, Vec::new());
    if expectations.is_empty() {
        return outcome;
    }
    for error in errors {
        match expectations.iter_mut().filter(|it| it.fits(error, source.name())).min_by_key(|it| it.is_met) {
            Some(expectation) => expectation.is_met = true,
            None => faults.push(error.clone().with_note("no `expected-error` comment expects this")),
        }
    }
    // pdlvm's notes are parts of their error, so there is nothing to hold an `expected-note` to.
    for Expectation { offset, severity, text, .. } in
        expectations.iter().filter(|it| !it.is_met && it.severity != "note")
    {
        let error = Diagnostic::error(format!("expected {severity} \"{text}\" was not produced"));
        faults.push(error.at(source, *offset..*offset, ""));
    }
    if faults.is_empty() { Ok(()) } else { Err(Failure::new(Exit::Failed, faults)) }
}

fn read(source: &Source) -> Outcome<Vec<Expectation<'_>>> {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| Regex::new(COMMENT).expect("it is valid"));
    let mut expectations = Vec::<Expectation<'_>>::new();
    if !source.text().contains("expected-") {
        return Ok(expectations);
    }
    // `@above` and `@below` stand for the nearest line that has no such comment.
    let (mut start, mut above, mut waiting) = (0, 0, Vec::new());
    for (number, line) in (source.first_line()..).zip(source.text().split_inclusive('\n')) {
        let line_start = start;
        start += line.len();
        let Some(found) = line.contains("expected-").then(|| SYNTAX.captures(line)).flatten() else {
            waiting.drain(..).for_each(|at: usize| expectations[at].line = Some(number));
            above = number;
            continue;
        };
        let (part, offset) = (
            |group| found.get(group).map_or("", |it| it.as_str()),
            line_start + found.get(0).map_or(0, |it| it.start()),
        );
        let line = match part(4) {
            "unknown" => None,
            "above" => Some(above),
            "below" => {
                waiting.push(expectations.len());
                Some(0)
            }
            shift => Some(number.saturating_add_signed(shift.parse().unwrap_or(0))),
        };
        let pattern = (part(2) == "-re").then(|| regex(part(5))).transpose();
        let pattern = pattern.map_err(|error| Diagnostic::error(error).at(source, offset..offset, ""))?;
        expectations.push(Expectation { offset, severity: part(1), line, text: part(5), pattern, is_met: false });
    }
    Ok(expectations)
}

/// In `text`, only what stands between `{{` and `}}` is a regular expression.
fn regex(mut text: &str) -> Result<Regex, regex_lite::Error> {
    let mut whole = String::new();
    while let Some((plain, rest)) = text.split_once("{{")
        && let Some((inner, rest)) = rest.split_once("}}")
    {
        whole += &format!("{}({inner})", regex_lite::escape(plain));
        text = rest;
    }
    Regex::new(&(whole + &regex_lite::escape(text)))
}
