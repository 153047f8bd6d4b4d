//! Finds mistakes in a pattern set without any IR to run it on.
//!
//! Every finding is proved: where a native, a range of unknown length or a limit stands in the way, a lint says nothing.
//! This module serves pdlvm's own tools, and is no part of the promised interface.

mod cover;
mod definitions;
mod graph;
mod index;
mod known;
mod loops;
mod outcome;
mod replacements;
mod rivals;
mod witness;

use std::cmp::Reverse;

use pdlvm_ir::Dialects;

use crate::Diagnostic;
use crate::pattern::Pattern;
use graph::Graph;
use index::{Facts, Index};
use known::Known;

macro_rules! lints {
    ($($(#[doc = $doc:literal])* $variant:ident $name:literal)*) => {
        /// A kind of mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Lint {$($(#[doc = $doc])* $variant,)*}

        impl Lint {
            /// Every lint.
            pub const ALL: &[Lint] = &[$(Lint::$variant),*];

            /// What the command line calls it.
            pub fn name(self) -> &'static str {
                match self {$(Lint::$variant => $name,)*}
            }
        }
    };
}

lints! {
    /// A better pattern matches wherever this one does.
    Shadowed "shadowed"
    /// Two patterns of one benefit match one op.
    Overlap "overlap"
    /// A pattern matches its own output.
    SelfLoop "self-loop"
    /// Patterns undo each other.
    Cycle "cycle"
    /// A dialect has no such op.
    UnknownOp "unknown-op"
    /// An attribute is misspelled, missing or of the wrong sort.
    Attribute "attribute"
    /// An op cannot have that many operands, results, regions or successors.
    Count "count"
    /// A new op cannot stand where the root does.
    Misplaced "misplaced"
    /// A replacement has another type.
    TypeChange "type-change"
    /// A replacement loses a region.
    DroppedRegion "dropped-region"
    /// Nothing says where one range ends and the next begins.
    SeveralRanges "several-ranges"
    /// The host lacks a native, or something else that the patterns need. Linking finds these, not [`check`].
    Link "link"
}

/// One mistake.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// The positions of the patterns concerned, the one at fault first.
    pub patterns: Vec<usize>,
    /// The warning.
    pub diagnostic: Diagnostic,
}

/// The lints that compare patterns recurse on them, and so leave out those with more variables than this.
const MAX_VARIABLES: usize = 400;

/// The mistakes in `patterns`, in the order of the patterns at fault.
pub fn check(patterns: &[Pattern], dialects: &Dialects) -> Vec<Finding> {
    let known = Known::new(dialects);
    let mut findings = Vec::new();
    for (number, pattern) in patterns.iter().enumerate() {
        let mut report = |lint, diagnostic| findings.push(Finding { lint, patterns: vec![number], diagnostic });
        definitions::check(pattern, &known, &mut report);
        replacements::check(pattern, &known, &mut report);
    }
    let set = Ranked::new(patterns, &known);
    findings.extend(rivals::check(&set));
    findings.extend(loops::check(&set));
    findings.sort_by_key(|finding| finding.patterns[0]);
    findings
}

/// A pattern's standing among those that are compared: the lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rank(usize);

/// The patterns that are compared, best first.
struct Ranked<'a> {
    patterns: &'a [Pattern],
    known: &'a Known<'a>,
    numbers: Vec<usize>,
    index: Index,
}

impl<'a> Ranked<'a> {
    fn new(patterns: &'a [Pattern], known: &'a Known<'a>) -> Self {
        let mut numbers: Vec<usize> =
            (0..patterns.len()).filter(|&number| patterns[number].variables.len() <= MAX_VARIABLES).collect();
        numbers.sort_by_key(|&number| Reverse(patterns[number].benefit));
        let facts = numbers.iter().enumerate().map(|(rank, &number)| {
            let mut graph = Graph::new(known);
            let root = graph.instance(&patterns[number]).root;
            (Rank(rank), Facts::of(&graph, root))
        });
        Self { patterns, known, index: Index::new(facts.collect()), numbers }
    }

    fn ranks(&self) -> impl Iterator<Item = Rank> + use<> {
        (0..self.numbers.len()).map(Rank)
    }

    fn pattern(&self, rank: Rank) -> &'a Pattern {
        &self.patterns[self.numbers[rank.0]]
    }

    fn finding(&self, lint: Lint, ranks: &[Rank], diagnostic: Diagnostic) -> Finding {
        Finding { lint, patterns: ranks.iter().map(|rank| self.numbers[rank.0]).collect(), diagnostic }
    }
}
