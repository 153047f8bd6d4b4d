//! Finds patterns that keep the greedy driver from ever settling.
//!
//! It rewrites each pattern's most general instance, then the newest op that some pattern matches, and so on, as the
//! driver would. It gives up at the first pattern that calls a native.

use hashbrown::HashSet;

use super::cover::cover;
use super::graph::*;
use super::index::{Facts, Fit};
use super::outcome::{Outcome, rewrite};
use super::{Finding, Lint, Rank, Ranked};
use crate::pattern::{Def, Pattern, Var};

/// The IR gets more specific on each lap, so that a better pattern may take over after the first.
const LAPS: usize = 4;
/// The longest cycle that is found.
const MAX_LAP: usize = 32;

/// A pattern that fired, and its new op at which the next one did.
type Step = (Rank, Var);

enum Loop {
    /// The pattern changes nothing that it matched.
    InPlace,
    Through(Vec<Step>),
}

pub(super) fn check(set: &Ranked<'_>) -> Vec<Finding> {
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for start in set.ranks().filter(|&rank| !set.pattern(rank).calls_natives()) {
        match (!reported.contains(&set.number(start))).then(|| follow(set, start)).flatten() {
            Some(Loop::InPlace) => {
                reported.insert(set.number(start));
                findings.push(in_place(set, start));
            }
            Some(Loop::Through(lap)) => {
                reported.extend(lap.iter().map(|step| set.number(step.0)));
                findings.push(through(set, &lap));
            }
            None => {}
        }
    }
    findings
}

/// Whether `pattern` asks for something that may always hold with no proof of it.
fn may_elude_proof(pattern: &Pattern) -> bool {
    pattern.match_vars().any(|var| match &pattern[var].def {
        Def::Op(spec) => {
            !(spec.eithers.is_empty() && spec.absent_attrs.is_empty() && spec.regions.is_empty())
                || spec.successors.is_some()
        }
        _ => false,
    })
}

/// The best pattern whose ops are certain to match at `op`, unless a better one may be so too.
fn winner(set: &Ranked<'_>, graph: &mut Graph<'_>, op: Term) -> Option<(Rank, Binding)> {
    let candidates = set.index.search(&Facts::of(graph, op), Fit::Certain, Rank(usize::MAX));
    for rank in candidates {
        match cover(set.pattern(rank), graph, op) {
            Some(binding) => return Some((rank, binding)),
            None if may_elude_proof(set.pattern(rank)) => break,
            None => {}
        }
    }
    None
}

fn follow(set: &Ranked<'_>, start: Rank) -> Option<Loop> {
    let mut graph = Graph::new(set.known);
    let root = graph.instance(set.pattern(start)).root;
    let (mut rank, mut binding) = winner(set, &mut graph, root).filter(|winner| winner.0 == start)?;
    let (mut lap, mut laps) = (Vec::new(), 0);
    while lap.len() < MAX_LAP {
        let pattern = Some(set.pattern(rank)).filter(|pattern| !pattern.calls_natives())?;
        let outcome = rewrite(pattern, &mut graph, binding)?;
        if !graph.ops().into_iter().any(|op| graph.op(op).is_some_and(|op| op.is_gone)) {
            return Some(Loop::InPlace);
        }
        let mut survivors = survivors(&graph, &outcome).into_iter();
        let (var, next) = survivors.find_map(|(var, op)| Some((var, winner(set, &mut graph, op)?)))?;
        lap.push((rank, var));
        (rank, binding) = next;
        if rank == start {
            laps += 1;
            if laps == LAPS {
                return Some(Loop::Through(lap));
            }
            lap.clear();
        }
    }
    None
}

/// The new ops that are not erased as dead, newest first.
fn survivors(graph: &Graph<'_>, outcome: &Outcome<'_>) -> Vec<(Var, Term)> {
    let mut used: Vec<Term> =
        outcome.replacements.iter().flat_map(|replacement| &replacement.values).copied().collect();
    let survives = |&(_, term): &(Var, Term)| {
        let Some(op) = graph.op(term).filter(|op| !op.is_gone) else { return false };
        let survives = graph.known.op(&op.name).is_none()
            || op.types.is_empty()
            || used.iter().any(|&value| graph.producer(value) == Some(term));
        used.extend(graph.flatten(&op.operands).into_iter().filter(|_| survives));
        survives
    };
    outcome.created.iter().rev().copied().filter(survives).collect()
}

const CONSEQUENCE: &str = "the greedy driver will not converge";

fn in_place(set: &Ranked<'_>, rank: Rank) -> Finding {
    let pattern = set.pattern(rank);
    let message = "matches its own output, and so loops: it leaves the matched op in place";
    let warning = pattern.warning(&pattern.site_of(pattern.root), message, "never replaced or erased");
    let help = pattern.in_language(
        "end the rewrite with `pdl.replace` or `pdl.erase`, or use `--driver walk`",
        "end the rewrite with `replace` or `erase`, or use `--driver walk`",
    );
    set.finding(Lint::SelfLoop, &[rank], warning.with_note(CONSEQUENCE).with_help(help))
}

fn through(set: &Ranked<'_>, lap: &[Step]) -> Finding {
    // A pattern may take several steps, each in another order of its `either`s.
    let is_alone = lap.iter().all(|step| set.number(step.0) == set.number(lap[0].0));
    let lap = if is_alone { &lap[..1] } else { lap };
    let ranks: Vec<Rank> = lap.iter().map(|step| step.0).collect();
    let first = set.pattern(ranks[0]);
    let names: Vec<String> = ranks.iter().chain(&ranks[..1]).map(|&rank| set.pattern(rank).to_string()).collect();
    let (lint, message, help) = match lap {
        [_] => (Lint::SelfLoop, "matches its own output, and so loops".to_owned(), "that the new op fails"),
        _ => (
            Lint::Cycle,
            format!("starts a cycle, and so loops: {}", names.join(" -> ")),
            "to one of them, or remove one",
        ),
    };
    let mut warning = first.warning(&first.site, message, "");
    for (&(rank, new), next) in lap.iter().zip(&names[1..]) {
        let pattern = set.pattern(rank);
        warning = pattern.site_of(new).point(warning, &pattern.source, &format!("{next} matches this new op"));
    }
    set.finding(
        lint,
        &ranks,
        warning
            .with_note(CONSEQUENCE)
            .with_help(format!("add a {} {help}", first.in_language("constraint", "condition"))),
    )
}
