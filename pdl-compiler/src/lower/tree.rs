//! Merges the patterns' tests into one tree.
//!
//! Every pattern appears exactly once, so the tree is linear in the input. A failed test falls through to the next
//! sibling instead of repeating that sibling's patterns. Siblings and cases are in the order of their best rank.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::questions::{Answer, Lowered, Question};
use crate::output::Rank;

/// The patterns that share a prefix of tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

/// One question that some patterns of a node ask next.
pub(super) struct Branch {
    pub(super) question: Question,
    /// Where each answer leads.
    pub(super) cases: SmallVec<[(Answer, Node); 2]>,
    /// The best rank below.
    pub(super) best: Rank,
    /// The number of patterns below.
    pub(super) patterns: u32,
}

pub(super) struct Tree {
    nodes: Vec<SmallVec<[Branch; 1]>>,
}

/// Most nodes have one branch and most branches one case, so only those after the first are indexed.
#[derive(Default)]
struct Siblings {
    branches: HashMap<(Node, Question), usize>,
    cases: HashMap<(Node, usize, Answer), Node>,
}

impl Tree {
    pub(super) const ROOT: Node = Node(0);

    pub(super) fn merge(patterns: &[Lowered<'_>]) -> Self {
        let mut tree = Tree { nodes: vec![SmallVec::new()] };
        let mut siblings = Siblings::default();
        let mut by_rank: Vec<&Lowered<'_>> = patterns.iter().collect();
        by_rank.sort_by_key(|pattern| pattern.subject.rank);
        for pattern in by_rank {
            pattern
                .tests
                .iter()
                .fold(Self::ROOT, |node, &test| tree.descend(&mut siblings, node, test, pattern.subject.rank));
        }
        tree
    }

    fn descend(&mut self, siblings: &mut Siblings, node: Node, test: (Question, Answer), rank: Rank) -> Node {
        let ((question, answer), fresh) = (test, Node(self.nodes.len() as u32));
        let branches = &mut self.nodes[node.0 as usize];
        let position = match branches.first() {
            Some(first) if first.question != question => {
                *siblings.branches.entry((node, question)).or_insert(branches.len())
            }
            _ => 0,
        };
        if position == branches.len() {
            branches.push(Branch { question, cases: SmallVec::new(), best: rank, patterns: 0 });
        }
        let branch = &mut branches[position];
        branch.patterns += 1;
        let child = match branch.cases.first() {
            None => fresh,
            Some(first) if first.0 == answer => first.1,
            Some(_) => *siblings.cases.entry((node, position, answer)).or_insert(fresh),
        };
        if child == fresh {
            branch.cases.push((answer, child));
            self.nodes.push(SmallVec::new());
        }
        child
    }

    /// The plain tests that every pattern at `node` makes next, each with its node.
    pub(super) fn straight_tests(&self, mut node: Node) -> impl Iterator<Item = (Node, Question, Answer)> {
        std::iter::from_fn(move || {
            let [Branch { question, cases, .. }] = self.branches(node) else { return None };
            let is_plain = !matches!(question, Question::Search(_) | Question::Condition(..) | Question::Record(_));
            let &[(answer, next)] = &cases[..] else { return None };
            is_plain.then(|| (std::mem::replace(&mut node, next), *question, answer))
        })
    }

    pub(super) fn branches(&self, node: Node) -> &[Branch] {
        &self.nodes[node.0 as usize]
    }
}
