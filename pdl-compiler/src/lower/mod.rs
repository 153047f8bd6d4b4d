//! Turns patterns into bytecode: [`questions`], then one [`tree`], then [`emit`] with [`rewrites`] at its leaves.

mod conditions;
mod emit;
mod positions;
mod questions;
mod rewrites;
mod tree;

use std::cmp::Reverse;

use bumpalo::Bump;
use pdl_vm::bytecode::{Instr, PatternIndex, PatternRow};

use crate::interp::InterpMatcher;
use crate::output::{Output, Rank};
use crate::pattern::{Action, Pattern, Search};
use crate::writer::TooLarge;
use positions::Positions;
use questions::{Subject, Workspace};

/// A pattern, or one order of its `either`s, by its position among all that are lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct LoweredId(u32);

/// An `either` is a loop in the search. But a pattern with no more than this many is written once for each order, because
/// then its tests are fused with their loads, and the prefilter can follow them.
const MOST_UNROLLED: usize = 2;

/// A copy of `pattern` for each order of its `either`s, or none if they are to be loops.
fn unroll(pattern: &Pattern) -> Vec<Pattern> {
    let count = pattern.either_count();
    let are_outermost = pattern.searches[..count].iter().all(|search| matches!(search, Search::Either { .. }));
    let orders = if (1..=MOST_UNROLLED).contains(&count) && are_outermost { 1 << count } else { 0 };
    (0..orders).map(|order| pattern.in_order(order)).collect()
}

/// Benefit, then the number of PDL patterns that come earlier in the source, then which matcher it is in, if any. The
/// matches of one `pdl_interp` matcher with one benefit share a rank, since among them the first recorded wins.
type Standing = (Reverse<u16>, usize, usize);

/// The whole program. PDL patterns are numbered first, then the records of each matcher.
pub(crate) fn program(
    patterns: &[Pattern],
    matchers: &[(usize, InterpMatcher)],
    strip: bool,
) -> Result<Vec<u8>, TooLarge> {
    let mut standings: Vec<Standing> =
        patterns.iter().enumerate().map(|(at, p)| (Reverse(p.benefit), at, usize::MAX)).collect();
    for (number, (at, matcher)) in matchers.iter().enumerate() {
        standings.extend(matcher.records.iter().map(|record| (Reverse(record.benefit), *at, number)));
    }
    let mut order = standings.clone();
    order.sort_unstable();
    order.dedup();
    let ranks: Vec<Rank> =
        standings.iter().map(|standing| Rank(order.partition_point(|o| o < standing) as u32)).collect();

    let mut output = Output::new(strip);
    let (mut positions, mut work, arena) = (Positions::default(), Workspace::default(), Bump::new());
    let unrolled: Vec<Vec<Pattern>> = patterns.iter().map(unroll).collect();
    let mut lowered = Vec::with_capacity(patterns.len());
    for (number, (pattern, rank)) in patterns.iter().zip(&ranks).enumerate() {
        let named = pattern.named_vars().map(|(_, name)| name);
        let row = PatternRow {
            rank: rank.0,
            matched_ops: pattern.matched_ops().count() as u32,
            benefit: pattern.benefit,
            creates: pattern.actions.iter().any(|action| matches!(action, Action::Create { .. } | Action::Call(_))),
        };
        let place = output.place(&pattern.source, &pattern.site);
        output.writer.pattern(row, pattern.name.as_deref(), &named.collect::<Vec<_>>().join(" "), place);
        let copies = (0..).map(Some).zip(&unrolled[number]);
        for (order, pattern) in copies.chain(unrolled[number].is_empty().then_some((None, pattern))) {
            let (id, index) = (LoweredId(lowered.len() as u32), PatternIndex(number as u32));
            let subject = Subject { pattern, id, index, rank: *rank, order };
            lowered.push(questions::lower(subject, &mut positions, &mut output.writer, (&mut work, &arena)));
        }
    }

    let tree = tree::Tree::merge(&lowered);
    let (next, finish) = (output.writer.label(), output.writer.label());
    let best_later = ranks[patterns.len()..].iter().min().copied();
    emit::tree(&tree, &lowered, &positions, &mut output, (next, best_later), finish);
    output.writer.place_label(next);
    let mut first = patterns.len();
    for (_, matcher) in matchers {
        matcher.emit(&mut output, PatternIndex(first as u32), &ranks[first..]);
        first += matcher.records.len();
    }
    output.writer.place_label(finish);
    output.writer.emit(Instr::Finish {});
    output.writer.finish()
}
