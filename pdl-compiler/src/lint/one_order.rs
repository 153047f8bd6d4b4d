//! Suggests `either` where a commutative op is matched in one order, and no pattern of the set takes the other.

use super::cover::covers_instance;
use super::graph::Graph;
use super::index::{Facts, Fit};
use super::{Finding, Lint, Rank, Ranked, is_commutative};
use crate::Diagnostic;
use crate::pattern::*;

pub(super) fn check(set: &Ranked<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ranks in set.by_pattern() {
        let pattern = set.pattern(ranks[0]);
        if pattern.language != Language::Pdll || pattern.either_count() > 0 {
            continue;
        }
        for (op, spec) in pattern.matched_ops().filter_map(|op| Some((op, pattern.op_spec(op)?))) {
            let (Some(name), &[left, right]) = (spec.name.as_deref(), &spec.operands[..]) else { continue };
            if !is_commutative(name) || pattern[left].kind.is_range() || pattern[right].kind.is_range() {
                continue;
            }
            // With `either`, a pattern that puts the operands in order would undo its own work.
            let mut new_ops = pattern.vars().skip(pattern.match_size).filter_map(|new| pattern.op_spec(new));
            let sorts = new_ops
                .any(|new| new.name == spec.name && matches!(new.operands[..], [a, b] if a == right || b == left));
            let mut swapped = pattern.clone();
            if let Def::Op(spec) = &mut swapped.variables[op.index()].def {
                spec.operands.reverse();
            }
            // If even the written order cannot be proved, the want of a proof for the other means nothing.
            if !sorts && !is_matched(set, &swapped) && is_matched(set, pattern) {
                let note = format!("pattern {pattern} matches the commutative `{name}` in one order only");
                let note = pattern.site_of(op).point(Diagnostic::note(note), &pattern.source, "");
                let help = "to match both, write its operands as `either(a, b)`";
                findings.push(set.finding(Lint::OneOrder, &ranks[..1], note.with_help(help)));
            }
        }
    }
    findings
}

/// Whether some pattern of the set seems to match where `pattern` does.
///
/// Only the conditions that test one thing count, such as `is_zero(a)`. One on several, such as `a + b`, may be symmetric.
fn is_matched(set: &Ranked<'_>, pattern: &Pattern) -> bool {
    let mut graph = Graph::new(set.known);
    let instance = graph.instance(pattern);
    let candidates = set.index.search(&Facts::of(&graph, instance.root), Fit::Certain, Rank(usize::MAX));
    candidates.into_iter().map(|rank| set.pattern(rank)).any(|other| {
        let tests_one_thing = |call: &Call| {
            let mut tested = call.arguments.iter().map(|&var| &other[var].def).filter(|def| !def.is_constant());
            let is_one = tested.next().is_some_and(|def| !matches!(def, Def::Native)) && tested.next().is_none();
            is_one && call.results.is_empty() && !call.negated
        };
        covers_instance(other, &mut graph, (pattern, &instance), |it| it.call().is_some_and(tests_one_thing))
    })
}
