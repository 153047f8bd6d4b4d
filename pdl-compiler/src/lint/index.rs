//! Finds the few patterns that are worth comparing with an op, so that a large set does not take quadratic time.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Rank;
use super::graph::*;

/// The hash of a place below the root and of what is asked there.
type Question = u64;
/// The hash of a name, a count or a constant.
type Answer = u64;

/// The place of the root.
const ROOT: Question = 0;
/// How far below the root facts are gathered, and through how many operands of each op.
const DEPTH: usize = 3;
const WIDTH: usize = 6;
/// A group of this many patterns is not split further.
const LEAF: usize = 8;
const MAX_SPLITS: usize = 24;
/// So many patterns pass the index only if they differ in nothing that it knows. The best are kept.
const MAX_CANDIDATES: usize = 64;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What is certain of an op and its producers, sorted by question.
#[derive(Clone, Default)]
pub(super) struct Facts(Vec<(Question, Answer)>);

impl Facts {
    pub(super) fn of(graph: &Graph<'_>, op: Term) -> Self {
        let mut facts = Self::default();
        facts.gather(graph, op, ROOT, DEPTH);
        facts.0.sort_unstable();
        facts.0.dedup();
        facts
    }

    /// Only its name.
    pub(super) fn of_name(graph: &Graph<'_>, op: Term) -> Self {
        let name = graph.op(op).and_then(|op| op.name.as_ref());
        Self(name.map(|name| (hash((ROOT, "name")), hash(name))).into_iter().collect())
    }

    /// The same, and that the benefit is `benefit`. Its question sorts first.
    pub(super) fn with_benefit(mut self, benefit: u16) -> Self {
        self.0.insert(0, (0, benefit.into()));
        self
    }

    fn gather(&mut self, graph: &Graph<'_>, op: Term, place: Question, depth: usize) {
        let Some(op) = graph.op(op) else { return };
        self.0.extend(op.name.iter().map(|name| (hash((place, "name")), hash(name))));
        for (name, attr) in &op.attrs {
            self.0.extend(graph.text(*attr).map(|text| (hash((place, "attribute", name)), hash(text))));
        }
        for (side, word) in [(Side::Operands, "operand"), (Side::Results, "result")] {
            let terms = graph.list(op, side);
            let leading = terms.iter().take_while(|&&term| !graph.is_range(term)).count();
            self.0.extend((leading == terms.len()).then(|| (hash((place, word)), leading as Answer)));
            for (position, &term) in terms[..leading.min(WIDTH)].iter().enumerate() {
                let place = hash((place, word, position));
                let ty = if let Node::Value { ty, .. } = graph[term] { ty } else { term };
                self.0.extend(graph.text(ty).map(|text| (place, hash(text))));
                if let Some(producer) = graph.producer(term).filter(|_| depth > 0) {
                    self.gather(graph, producer, place, depth - 1);
                }
            }
        }
    }

    fn answer(&self, question: Question) -> Option<Answer> {
        self.0.binary_search_by_key(&question, |fact| fact.0).ok().map(|at| self.0[at].1)
    }
}

/// Which patterns a search wants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// Those that ask for nothing but what is certain.
    Certain,
    /// Those that ask for nothing that is ruled out.
    Possible,
}

pub(super) enum Index {
    Leaf(Vec<(Rank, Facts)>),
    /// The patterns by their answer to a question. `None` has those that do not ask it.
    Split(Question, BTreeMap<Option<Answer>, Index>),
}

impl Index {
    /// `entries` must be in the order of their ranks.
    pub(super) fn new(entries: Vec<(Rank, Facts)>) -> Self {
        Self::split(entries, MAX_SPLITS)
    }

    fn split(entries: Vec<(Rank, Facts)>, splits: usize) -> Self {
        let question = (entries.len() > LEAF && splits > 0).then(|| most_telling(&entries)).flatten();
        let Some(question) = question else { return Self::Leaf(entries) };
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in entries {
            groups.entry(entry.1.answer(question)).or_default().push(entry);
        }
        Self::Split(question, groups.into_iter().map(|(key, group)| (key, Self::split(group, splits - 1))).collect())
    }

    /// The patterns that fit `facts` and rank before `limit`, best first.
    pub(super) fn search(&self, facts: &Facts, fit: Fit, limit: Rank) -> Vec<Rank> {
        let fits = |wanted: &Facts| {
            wanted.0.iter().all(|fact| facts.answer(fact.0).map_or(fit == Fit::Possible, |answer| answer == fact.1))
        };
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(index) = pending.pop() {
            match index {
                Self::Leaf(entries) => {
                    let fitting = entries.iter().take_while(|entry| entry.0 < limit).filter(|entry| fits(&entry.1));
                    found.extend(fitting.map(|entry| entry.0).take(MAX_CANDIDATES));
                }
                Self::Split(question, groups) => match (facts.answer(*question), fit) {
                    (None, Fit::Possible) => pending.extend(groups.values()),
                    (None, Fit::Certain) => pending.extend(groups.get(&None)),
                    (answer, _) => pending.extend(groups.get(&None).into_iter().chain(groups.get(&answer))),
                },
            }
        }
        found.sort_unstable();
        found.truncate(MAX_CANDIDATES);
        found
    }
}

/// The question that tells the most pairs of patterns apart.
fn most_telling(entries: &[(Rank, Facts)]) -> Option<Question> {
    let mut facts: Vec<_> = entries.iter().flat_map(|entry| &entry.1.0).copied().collect();
    facts.sort_unstable();
    let pairs_told_apart = |askers: &[(Question, Answer)]| {
        askers.len().pow(2) - askers.chunk_by(PartialEq::eq).map(|alike| alike.len().pow(2)).sum::<usize>()
    };
    let scores = facts.chunk_by(|a, b| a.0 == b.0).map(|askers| (pairs_told_apart(askers), askers[0].0));
    scores.max().filter(|best| best.0 > 0).map(|best| best.1)
}
