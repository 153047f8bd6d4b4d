//! Finds patterns that a better one always beats, and those that tie with another.

use super::cover::{cover, has_constraints_of};
use super::graph::Graph;
use super::index::{Facts, Fit, Index};
use super::{Finding, Lint, Rank, Ranked, witness};

pub(super) fn check(set: &Ranked<'_>) -> Vec<Finding> {
    let (mut findings, mut contenders) = (Vec::new(), Vec::new());
    for rank in set.ranks() {
        let pattern = set.pattern(rank);
        let mut graph = Graph::new(set.known);
        let instance = graph.instance(pattern);
        let facts = Facts::of(&graph, instance.root);
        let shadows = |better: &Rank| {
            let better = set.pattern(*better);
            // If its native fails, the next match gets its turn.
            !better.rewrites_natively()
                && cover(better, &mut graph, instance.root)
                    .is_some_and(|binding| has_constraints_of(&graph, (pattern, &instance), (better, binding)))
        };
        match set.index.search(&facts, Fit::Certain, rank).into_iter().find(shadows) {
            Some(better) => findings.push(shadowed(set, rank, better)),
            None if pattern.conditions.is_empty() => contenders.push((rank, facts.with_benefit(pattern.benefit))),
            None => {}
        }
    }
    let index = Index::new(contenders.clone());
    for (rank, facts) in &contenders {
        let mut earlier = index.search(facts, Fit::Possible, *rank).into_iter();
        findings.extend(earlier.find_map(|earlier| overlap(set, *rank, earlier)));
    }
    findings
}

fn shadowed(set: &Ranked<'_>, rank: Rank, better: Rank) -> Finding {
    let (loser, winner) = (set.pattern(rank), set.pattern(better));
    let edge =
        if winner.benefit > loser.benefit { "has a higher benefit" } else { "comes first with the same benefit" };
    let warning = loser.warning(&loser.site, format!("never fires: it is shadowed by {winner}"), "");
    let warning = winner.site.point(warning, &winner.source, &format!("matches wherever it does, and {edge}"));
    let help = format!("give {loser} a benefit above {}, or remove it", winner.benefit);
    set.finding(Lint::Shadowed, &[rank, better], warning.with_help(help))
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
