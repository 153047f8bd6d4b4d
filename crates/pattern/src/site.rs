//! Where the parts of a pattern are written.

use std::ops::Range;

use pdlvm_ir::{Diagnostic, Place, Source};

/// Where something is written.
#[derive(Clone, Debug)]
pub struct Site {
    /// Its bytes in the pattern's source. An empty span stands for the rest of its line.
    pub span: Range<u32>,
    /// Where it comes from, if that is another file.
    pub origin: Option<Box<Origin>>,
}

/// Another file than that of the pattern.
#[derive(Clone, Debug)]
pub enum Origin {
    /// The place in its `loc(...)`, such as the PDLL line that `mlir-pdll` made it from.
    Location(Place),
    /// The file that the span is in, such as an included one.
    File(Source),
}

impl Site {
    fn bytes(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// The place to show, given the pattern's `source`.
    pub fn place(&self, source: &Source) -> Place {
        match self.origin.as_deref() {
            Some(Origin::Location(place)) => place.clone(),
            Some(Origin::File(file)) => file.place(self.bytes().start),
            None => source.place(self.bytes().start),
        }
    }

    /// Makes `diagnostic` point here.
    pub fn point(&self, diagnostic: Diagnostic, source: &Source, label: &str) -> Diagnostic {
        match self.origin.as_deref() {
            Some(Origin::Location(place)) => diagnostic.at_place(place, label),
            Some(Origin::File(file)) => diagnostic.at(file, self.bytes(), label),
            None => diagnostic.at(source, self.bytes(), label),
        }
    }

    /// What is written here. It is empty where only the start is known, as in PDL.
    pub fn text<'a>(&'a self, source: &'a Source) -> &'a str {
        let file = if let Some(Origin::File(file)) = self.origin.as_deref() { file } else { source };
        file.text().get(self.bytes()).unwrap_or_default()
    }
}
