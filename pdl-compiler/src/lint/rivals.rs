//! Finds patterns that a better one always beats, and those that tie with another.

use super::cover::covers_instance;
use super::graph::Graph;
use super::index::{Facts, Fit, Index};
use super::{Finding, Lint, Rank, Ranked, witness};
use crate::pattern::Action;

pub(super) fn check(set: &Ranked<'_>) -> Vec<Finding> {
    let (mut findings, mut contenders) = (Vec::new(), Vec::new());
    for ranks in set.by_pattern() {
        let pattern = set.pattern(ranks[0]);
        let mut winners = Vec::new();
        let mut entries = Vec::new();
        for &rank in &ranks {
            let (facts, winner) = winner_over(set, rank, ranks[0]);
            entries.push((rank, facts.with_benefit(pattern.benefit)));
            winners.push(winner);
        }
        // Where an `either` is left, the other orders were not looked at.
        match winners.into_iter().collect::<Option<Vec<_>>>().filter(|_| pattern.either_count() == 0) {
            Some(winners) => findings.push(shadowed(set, ranks[0], winners)),
            None if pattern.conditions.is_empty() => contenders.extend(entries),
            None => {}
        }
    }
    let index = Index::new(contenders.clone());
    for orders in contenders.chunk_by(|a, b| set.number(a.0) == set.number(b.0)) {
        findings.extend(orders.iter().find_map(|(rank, facts)| {
            index.search(facts, Fit::Possible, orders[0].0).into_iter().find_map(|earlier| overlap(set, *rank, earlier))
        }));
    }
    findings
}

/// The facts of one order of a pattern, and the best pattern before `limit` that fires wherever that order matches.
fn winner_over(set: &Ranked<'_>, rank: Rank, limit: Rank) -> (Facts, Option<Rank>) {
    let pattern = set.pattern(rank);
    let mut graph = Graph::new(set.known);
    let instance = graph.instance(pattern);
    let facts = Facts::of(&graph, instance.root);
    let winner = set.index.search(&facts, Fit::Certain, limit).into_iter().find(|&better| {
        let better = set.pattern(better);
        // If its native fails, the next match gets its turn.
        let may_fail = better.actions.iter().any(|action| matches!(action, Action::Call(_) | Action::Inline { .. }));
        !may_fail && covers_instance(better, &mut graph, (pattern, &instance), |_| true)
    });
    (facts, winner)
}

/// There may be several `winners`, each for some orders of the pattern's `either`s.
fn shadowed(set: &Ranked<'_>, rank: Rank, mut winners: Vec<Rank>) -> Finding {
    winners.sort_unstable();
    winners.dedup_by_key(|winner| set.number(*winner));
    let loser = set.pattern(rank);
    let names = Vec::from_iter(winners.iter().map(|&winner| set.pattern(winner).to_string())).join(" and ");
    let mut warning = loser.warning(&loser.site, format!("never fires: it is shadowed by {names}"), "");
    let reach = if winners.len() == 1 { "matches wherever it does" } else { "matches an order of its operands" };
    for winner in winners.iter().map(|&winner| set.pattern(winner)) {
        let edge =
            if winner.benefit > loser.benefit { "has a higher benefit" } else { "comes first with the same benefit" };
        warning = winner.site.point(warning, &winner.source, &format!("{reach}, and {edge}"));
    }
    let help = format!("give {loser} a benefit above {}, or remove it", set.pattern(winners[0]).benefit);
    set.finding(Lint::Shadowed, &[&[rank], &winners[..]].concat(), warning.with_help(help))
}

fn overlap(set: &Ranked<'_>, rank: Rank, earlier: Rank) -> Option<Finding> {
    let (second, first) = (set.pattern(rank), set.pattern(earlier));
    let example = (first.benefit == second.benefit).then(|| witness::matched_by_both(first, second, set.known))??;
    let message = format!("overlaps {first}, and both have benefit {}", first.benefit);
    let warning = first.site.point(second.warning(&second.site, message, ""), &first.source, "wins, as it comes first");
    let warning = warning
        .with_note(format!("both match `{example}`; MLIR may choose either"))
        .with_help("give the one that should win a higher benefit");
    Some(set.finding(Lint::Overlap, &[rank, earlier], warning))
}
