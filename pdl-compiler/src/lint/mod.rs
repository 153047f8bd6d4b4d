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
mod one_order;
mod outcome;
mod replacements;
mod rivals;
mod witness;

use std::borrow::Cow;
use std::cmp::Reverse;

use hashbrown::HashMap;
use pdlvm_ir::Dialects;

use crate::Diagnostic;
use crate::pattern::{Language, Pattern};
use graph::Graph;
use index::{Facts, Index};
use known::Known;
pub use known::is_commutative;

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
    /// A commutative op is matched in one order only.
    OneOrder "one-order"
}

impl Lint {
    /// Whether what it finds may well be meant, and so is a note and no warning.
    pub fn is_suggestion(self) -> bool {
        self == Lint::OneOrder
    }
}

/// One mistake.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// The positions of the patterns concerned, the one at fault first.
    pub patterns: Vec<usize>,
    /// The warning or the note.
    pub diagnostic: Diagnostic,
}

/// The lints that compare patterns recurse on them, and so leave out those with more variables than this.
const MAX_VARIABLES: usize = 400;
/// A pattern with more `either`s than this is compared in its written order alone.
const MAX_EITHERS: usize = 4;
/// How many of the other patterns with the same fault are named.
const MAX_REPEATS_NAMED: usize = 3;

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
    findings.extend(one_order::check(&set));
    findings.sort_by_key(|finding| finding.patterns[0]);
    without_repeats(findings, patterns)
}

/// Keeps the first pattern's findings at each place. Several patterns share a place through a `for` or a constraint.
fn without_repeats(findings: Vec<Finding>, patterns: &[Pattern]) -> Vec<Finding> {
    let (mut kept, mut firsts) = (Vec::<(Finding, Vec<usize>)>::new(), HashMap::new());
    for finding in findings {
        let (number, diagnostic) = (finding.patterns[0], &finding.diagnostic);
        let pattern = &patterns[number];
        if pattern.language == Language::Pdll {
            // Each wrong name in the list of a `for` is a fault of its own.
            let name = diagnostic.message().split('`').nth(1).filter(|_| finding.lint == Lint::UnknownOp);
            let places = Vec::from_iter(diagnostic.places().map(|place| place.to_string()));
            let first = *firsts.entry((finding.lint.name(), places, name.map(str::to_owned))).or_insert(kept.len());
            if let Some((_, others)) = kept.get_mut(first).filter(|first| first.0.patterns[0] != number) {
                others.extend((others.last() != Some(&number)).then_some(number));
                continue;
            }
        }
        kept.push((finding, Vec::new()));
    }
    let with_others = |(mut finding, others): (Finding, Vec<usize>)| {
        // Copies with no name cannot be told apart.
        let named = others.iter().map(|&other| &patterns[other]).filter(|other| other.name.is_some());
        let mut names = Vec::from_iter(named.take(MAX_REPEATS_NAMED).map(Pattern::to_string));
        names.extend((others.len() > names.len()).then(|| format!("{} more", others.len() - names.len())));
        if !names.is_empty() {
            finding.diagnostic = finding.diagnostic.with_note(format!("likewise for {}", names.join(", ")));
        }
        finding
    };
    kept.into_iter().map(with_others).collect()
}

/// The standing of one order of a pattern's `either`s among those that are compared: the lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Rank(usize);

/// The patterns that are compared, best first. Each is there once for each order of its `either`s.
struct Ranked<'a> {
    known: &'a Known<'a>,
    /// Each with the position of its pattern in the set.
    orders: Vec<(usize, Cow<'a, Pattern>)>,
    index: Index,
}

impl<'a> Ranked<'a> {
    fn new(patterns: &'a [Pattern], known: &'a Known<'a>) -> Self {
        let mut orders = Vec::with_capacity(patterns.len());
        for (number, pattern) in patterns.iter().enumerate().filter(|it| it.1.variables.len() <= MAX_VARIABLES) {
            match pattern.either_count() {
                count @ 1..=MAX_EITHERS => {
                    orders.extend((0..1 << count).map(|order| (number, Cow::Owned(pattern.in_order(order)))));
                }
                _ => orders.push((number, Cow::Borrowed(pattern))),
            }
        }
        orders.sort_by_key(|order| Reverse(order.1.benefit));
        let facts = orders.iter().enumerate().map(|(rank, (_, pattern))| {
            let mut graph = Graph::new(known);
            let root = graph.instance(pattern).root;
            (
                Rank(rank),
                if pattern.either_count() == 0 { Facts::of(&graph, root) } else { Facts::of_name(&graph, root) },
            )
        });
        Self { known, index: Index::new(facts.collect()), orders }
    }

    /// The ranks of each pattern.
    fn by_pattern(&self) -> Vec<Vec<Rank>> {
        let ranks = Vec::from_iter(self.ranks());
        ranks.chunk_by(|&a, &b| self.number(a) == self.number(b)).map(<[Rank]>::to_vec).collect()
    }

    fn ranks(&self) -> impl Iterator<Item = Rank> + use<> {
        (0..self.orders.len()).map(Rank)
    }

    fn number(&self, rank: Rank) -> usize {
        self.orders[rank.0].0
    }

    fn pattern(&self, rank: Rank) -> &Pattern {
        &self.orders[rank.0].1
    }

    fn finding(&self, lint: Lint, ranks: &[Rank], diagnostic: Diagnostic) -> Finding {
        let mut patterns = Vec::from_iter(ranks.iter().map(|&rank| self.number(rank)));
        patterns.dedup();
        Finding { lint, patterns, diagnostic }
    }
}
