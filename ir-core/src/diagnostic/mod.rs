//! Messages with their places, shown as rustc shows its own.

mod place;
pub(crate) mod result_names;
mod source;
pub(crate) mod usage;

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub use place::Place;
pub use source::Source;

use crate::{Location, Module, ParseError, VerifyError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug)]
enum Spot {
    Text(Source, Range<usize>),
    /// A place in a file that is not at hand.
    Elsewhere(Place),
}

/// One error, warning or note.
#[derive(Clone, Debug)]
#[must_use]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    severity: Severity,
    code: Option<&'static str>,
    message: String,
    spots: Vec<(Spot, String)>,
    notes: Vec<String>,
    help: Vec<String>,
    respellings: Vec<[String; 2]>,
}

/// A place comes from a file that we did not write, and could name anything.
const MAX_QUOTED_FILE: u64 = 64 << 20;
/// Of a longer line, only what is near the place is quoted.
const MAX_QUOTED_LINE: usize = 2000;

impl Diagnostic {
    fn new(severity: Severity, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        let (spots, notes, help, respellings) = Default::default();
        Self(Box::new(Parts { severity, code: None, message, spots, notes, help, respellings }))
    }

    /// An error with no place yet.
    #[doc(hidden)]
    pub fn error(message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A warning with no place yet.
    #[doc(hidden)]
    pub fn warning(message: impl fmt::Display) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// A note with no place yet.
    #[doc(hidden)]
    pub fn note(message: impl fmt::Display) -> Self {
        Self::new(Severity::Note, message)
    }

    /// A syntax error in `source`.
    pub fn from_parse_error(source: &Source, error: &ParseError) -> Self {
        let span = error.span();
        let mut diagnostic = Self::error(error.message()).at(source, span.start..span.end.max(span.start + 1), "");
        let help = error.help().or_else(|| usage::of_op_at(source.text(), span.start, error.message()));
        let guess = usage::guess(source.text(), span.start, error.message());
        diagnostic.0.help.extend(guess.into_iter().chain(help.map(str::to_owned)));
        diagnostic
    }

    /// Invalid IR in `module`, which was parsed from `source`.
    pub fn from_verify_error(source: &Source, module: &Module, error: &VerifyError) -> Self {
        let location = module.location(error.op());
        let help = module.source_offset(location).and_then(|at| usage::of_op_at(source.text(), at, error.message()));
        let diagnostic = Self::error(error.message()).at_op(source, module, location, "");
        let help = usage::of_invalid(error.message()).or(help);
        let diagnostic = help.into_iter().fold(diagnostic, Self::with_help);
        match error.related().filter(|&related| related != error.op()) {
            Some(related) => {
                let label = format!("the `{}` in question", module.op_name_text(related));
                diagnostic.at_op(source, module, module.location(related), &label)
            }
            None => diagnostic,
        }
    }

    /// Points at `span`. An empty span stands for the rest of its line. The first place given is the main one.
    #[doc(hidden)]
    pub fn at(mut self, source: &Source, span: Range<usize>, label: &str) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(span.start);
        let end = match span.is_empty() {
            true => {
                let line = text[start..].lines().next().unwrap_or_default();
                start + line.split(" loc(").next().unwrap_or_default().trim_end_matches([' ', '\t', '{']).len()
            }
            false => text.ceil_char_boundary(span.end),
        };
        self.0.spots.push((Spot::Text(source.clone(), start..end), label.to_owned()));
        self
    }

    /// Points at a line and column, and quotes the line if the file can be read.
    #[doc(hidden)]
    pub fn at_place(mut self, place: &Place, label: &str) -> Self {
        let is_quotable =
            std::fs::metadata(&place.file).is_ok_and(|file| file.is_file() && file.len() < MAX_QUOTED_FILE);
        let text = is_quotable.then(|| std::fs::read_to_string(&place.file).ok()).flatten();
        let source = text.map(|text| Source::new(&place.file, text));
        match source.and_then(|source| Some((source.offset(place.line, place.column)?, source))) {
            Some((offset, source)) => self.at(&source, offset..offset, label),
            None => {
                self.0.spots.push((Spot::Elsewhere(place.clone()), label.to_owned()));
                self
            }
        }
    }

    /// Points at the op in `source` that `location` was read for, if there is one.
    #[doc(hidden)]
    pub fn at_op(self, source: &Source, module: &Module, location: Location, label: &str) -> Self {
        match module.source_offset(location) {
            Some(offset) => self.at(source, offset..offset, label),
            None => self,
        }
    }

    /// Adds a further fact.
    #[doc(hidden)]
    pub fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.0.notes.push(note.to_string());
        self
    }

    /// Adds what might fix it.
    #[doc(hidden)]
    pub fn with_help(mut self, help: impl fmt::Display) -> Self {
        self.0.help.push(help.to_string());
        self
    }

    /// Names its kind, which is shown after the level.
    #[doc(hidden)]
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Says that it might be fixed by writing `meant` for the name `written`. An editor offers that.
    #[doc(hidden)]
    pub fn with_respelling(mut self, written: &str, meant: &str) -> Self {
        self.0.respellings.push([written.to_owned(), meant.to_owned()]);
        self
    }

    /// What [`Self::with_respelling`] was given.
    #[doc(hidden)]
    pub fn respellings(&self) -> &[[String; 2]] {
        &self.0.respellings
    }

    /// Its further facts.
    #[doc(hidden)]
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// The bytes that it points at in the texts that are at hand, each with its label.
    #[doc(hidden)]
    pub fn spans(&self) -> impl Iterator<Item = (&Source, Range<usize>, &str)> {
        self.0.spots.iter().filter_map(|(spot, label)| match spot {
            Spot::Text(source, span) => Some((source, span.clone(), &**label)),
            Spot::Elsewhere(_) => None,
        })
    }

    /// What might fix it.
    pub fn help(&self) -> &[String] {
        &self.0.help
    }

    /// The first line, without its level.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The main place.
    pub fn place(&self) -> Option<Place> {
        self.places().next()
    }

    /// Each place that it points at, the main one first.
    #[doc(hidden)]
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.0.spots.iter().map(|(spot, _)| match spot {
            Spot::Text(source, span) => source.place(span.start),
            Spot::Elsewhere(place) => place.clone(),
        })
    }

    /// All that it says after the first line, for showing it in another style: each further place with its label, the
    /// notes, and the help.
    #[doc(hidden)]
    pub fn footnotes(&self) -> impl Iterator<Item = (String, Option<Place>)> {
        let places = self.0.spots.iter().zip(self.places()).skip(1).map(|(spot, place)| (spot.1.clone(), Some(place)));
        places.chain(self.0.notes.iter().chain(&self.0.help).map(|text| (text.clone(), None)))
    }

    /// The whole message with its source lines, and no newline at the end.
    pub fn render(&self, color: bool) -> String {
        let parts = &*self.0;
        let level = match parts.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(&parts.message);
        let mut group = Group::with_title(parts.code.into_iter().fold(title, |title, code| title.id(code)));
        let mut late_notes = Vec::new();
        for (position, (spot, label)) in parts.spots.iter().enumerate() {
            let place = match spot {
                Spot::Text(source, span) => match quote(source, span) {
                    Some((line, text, span)) => {
                        let kind = if position == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                        let annotation = kind.span(span).label((!label.is_empty()).then_some(label));
                        group = group
                            .element(Snippet::source(text).path(source.name()).line_start(line).annotation(annotation));
                        continue;
                    }
                    None => source.place(span.start),
                },
                Spot::Elsewhere(place) => place.clone(),
            };
            if position == 0 {
                group = group
                    .element(Origin::path(place.file).line(place.line as usize).char_column(place.column as usize));
                late_notes.extend((!label.is_empty()).then(|| label.clone()));
            } else {
                late_notes.push(format!("{place}: {label}").trim_end_matches([':', ' ']).to_owned());
            }
        }
        let notes = late_notes.iter().chain(&parts.notes).map(|note| Level::NOTE.message(note));
        let group = group.elements(notes.chain(parts.help.iter().map(|help| Level::HELP.message(help))));
        (if color { Renderer::styled() } else { Renderer::plain() }).render(&[group])
    }
}

/// The number and text of the line on which `span` starts, and the span within it. `None` if the line is too long.
fn quote<'s>(source: &'s Source, span: &Range<usize>) -> Option<(usize, &'s str, Range<usize>)> {
    let place = source.place(span.start);
    let start = span.start + 1 - place.column as usize;
    let line = source.text()[start..].lines().next().unwrap_or_default();
    let line = &line[..line.floor_char_boundary(span.start - start + MAX_QUOTED_LINE)];
    let within = |offset: usize| (offset - start).min(line.len());
    (span.start - start <= 100 * MAX_QUOTED_LINE)
        .then(|| (place.line as usize, line, within(span.start)..within(span.end)))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}
