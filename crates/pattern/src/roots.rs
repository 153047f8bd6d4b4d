//! Chooses a pattern's root, and the order in which its other roots are sought among the users of shared values.
//!
//! The first combination of ops that matches wins, so this order is part of what a pattern means. It is MLIR's: the
//! tree over the candidate roots that takes the fewest upward steps.

use std::collections::VecDeque;

use hashbrown::HashMap;

use pdlvm_ir::Diagnostic;

use crate::searches::{Planner, values_of};
use crate::*;

/// Choosing among more takes too long.
const MAX_ROOTS: usize = 128;

/// A way to find one candidate root once another is matched.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    /// The number of upward steps, then the order of discovery.
    cost: (usize, usize),
    /// The variable that lies below both.
    shared: Var,
}

/// The variables right below `var`, and how many steps up from them it is.
fn below(pattern: &Pattern, var: Var) -> (Vars, usize) {
    match &pattern[var].def {
        Def::Op(spec) => (values_of(pattern, spec).chain(pattern.nested_in(spec)).collect(), 1),
        def => (def.result_of().into_iter().collect(), 0),
    }
}

/// Sets the pattern's root and its searches.
pub(crate) fn plan_search(pattern: &mut Pattern, named_root: Option<Var>) -> Result<(), Diagnostic> {
    let (mut is_used, mut is_nested) = (PerVar::from_elem(false, pattern.match_size), Vec::new());
    let (mut candidates, mut has_choices) = (Vars::new(), false);
    // Users come after what they use, so going backwards an op's uses are known by the time it is reached.
    for var in pattern.match_vars().rev() {
        let Some(spec) = pattern.op_spec(var) else { continue };
        if !(is_used[var.index()] || is_nested.get(var.index()) == Some(&true)) || Some(var) == named_root {
            candidates.push(var);
        }
        for op in values_of(pattern, spec).filter_map(|operand| pattern[operand].def.result_of()) {
            is_used[op.index()] = true;
        }
        if !(spec.eithers.is_empty() && spec.regions.is_empty()) {
            has_choices = true;
            is_nested.resize(pattern.match_size, false);
            pattern.nested_in(spec).for_each(|nested| is_nested[nested.index()] = true);
        }
    }
    candidates.reverse();
    if let [only] = candidates[..] {
        pattern.root = only;
        if has_choices {
            pattern.searches = Planner::new(pattern, &is_used).searches;
        }
        return Ok(());
    }
    if candidates.len() > MAX_ROOTS {
        let message = format!("{} ops are roots, and the limit is {MAX_ROOTS}", candidates.len());
        return Err(pattern.error(&pattern.site, message));
    }
    let (edges, parents) = connections(pattern, &candidates);
    let choices = (0..candidates.len()).filter(|&root| named_root.is_none_or(|named| named == candidates[root]));
    let mut best: Option<(usize, usize, Vec<Option<usize>>)> = None;
    for root in choices {
        let tree = cheapest_tree(candidates.len(), root, &edges)
            .ok_or_else(|| disconnected(pattern, &candidates, root, &edges))?;
        let steps = tree.iter().flatten().map(|&edge| edges[edge].cost.0).sum();
        if best.as_ref().is_none_or(|best| steps < best.0) {
            best = Some((steps, root, tree));
        }
    }
    let Some((_, root, tree)) = best else { return Ok(()) };
    pattern.root = candidates[root];

    let mut planner = Planner::new(pattern, &is_used);
    let mut queue = VecDeque::from([root]);
    while let Some(from) = queue.pop_front() {
        for edge in tree.iter().flatten().map(|&edge| edges[edge]).filter(|edge| edge.from == from) {
            queue.push_back(edge.to);
            let mut used = edge.shared;
            while !planner.has_reached(candidates[edge.to]) {
                let user = parents[edge.to][&used];
                planner.climb(used, user);
                used = user;
            }
        }
    }
    pattern.searches = planner.searches;
    Ok(())
}

/// The cheapest edge for each ordered pair of candidates, and for each candidate the way up to it from each variable.
fn connections(pattern: &Pattern, candidates: &[Var]) -> (Vec<Edge>, Vec<HashMap<Var, Var>>) {
    let mut parents = vec![HashMap::new(); candidates.len()];
    let (mut met, mut above) = (Vec::new(), vec![Vec::new(); pattern.match_size]);
    for (candidate, &root) in candidates.iter().enumerate() {
        let mut queue = VecDeque::from([(root, root, 0)]);
        while let Some((var, parent, depth)) = queue.pop_front() {
            if parents[candidate].try_insert(var, parent).is_ok() {
                met.extend(above[var.index()].is_empty().then_some(var));
                above[var.index()].push((candidate, depth));
                let (children, steps) = below(pattern, var);
                queue.extend(children.iter().map(|&child| (child, var, depth + steps)));
            }
        }
    }
    let mut edges: Vec<Edge> = Vec::new();
    let mut edge_of = vec![None; candidates.len() * candidates.len()];
    for shared in met {
        for &(from, _) in &above[shared.index()] {
            for &(to, depth) in above[shared.index()].iter().filter(|other| other.0 != from) {
                let edge = *edge_of[from * candidates.len() + to].get_or_insert_with(|| {
                    edges.push(Edge { from, to, cost: (depth, edges.len()), shared });
                    edges.len() - 1
                });
                if depth < edges[edge].cost.0 {
                    (edges[edge].cost.0, edges[edge].shared) = (depth, shared);
                }
            }
        }
    }
    (edges, parents)
}

/// For each node but `root`, the edge into it in the cheapest tree (Chu, Liu and Edmonds). `None` if there is no tree.
fn cheapest_tree(nodes: usize, root: usize, edges: &[Edge]) -> Option<Vec<Option<usize>>> {
    let mut cheapest: Vec<Option<usize>> = vec![None; nodes];
    for (position, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.to != root) {
        if cheapest[edge.to].is_none_or(|best| edge.cost < edges[best].cost) {
            cheapest[edge.to] = Some(position);
        }
    }
    if (0..nodes).any(|node| node != root && cheapest[node].is_none()) {
        return None;
    }
    let parent = |node: usize| cheapest[node].map(|edge| edges[edge].from);
    // Going up as many steps as there are nodes ends at the root, or in a cycle.
    let Some(in_cycle) = (0..nodes).find_map(|node| (0..nodes).try_fold(node, |node, _| parent(node))) else {
        return Some(cheapest);
    };
    let mut is_in_cycle = vec![false; nodes];
    let mut node = in_cycle;
    while !std::mem::replace(&mut is_in_cycle[node], true) {
        node = parent(node)?;
    }

    // The cycle becomes one node, the last. An edge into it costs what it adds to the edge that it would displace.
    let outside: Vec<usize> = (0..nodes).filter(|&node| !is_in_cycle[node]).collect();
    let renumber = |node: usize| outside.binary_search(&node).unwrap_or(outside.len());
    let (mut contracted, mut originals) = (Vec::new(), Vec::new());
    for (position, edge) in
        edges.iter().enumerate().filter(|(_, edge)| !(is_in_cycle[edge.from] && is_in_cycle[edge.to]))
    {
        let displaced = if is_in_cycle[edge.to] { edges[cheapest[edge.to]?].cost.0 } else { 0 };
        let cost = (edge.cost.0 - displaced, edge.cost.1);
        contracted.push(Edge { from: renumber(edge.from), to: renumber(edge.to), cost, shared: edge.shared });
        originals.push(position);
    }
    for edge in cheapest_tree(outside.len() + 1, renumber(root), &contracted)?.into_iter().flatten() {
        cheapest[edges[originals[edge]].to] = Some(originals[edge]);
    }
    Some(cheapest)
}

fn disconnected(pattern: &Pattern, candidates: &[Var], root: usize, edges: &[Edge]) -> Diagnostic {
    let mut reached = vec![root];
    while let Some(edge) = edges.iter().find(|edge| reached.contains(&edge.from) && !reached.contains(&edge.to)) {
        reached.push(edge.to);
    }
    let stray = candidates[(0..candidates.len()).find(|candidate| !reached.contains(candidate)).unwrap_or(root)];
    let message = format!("{} is not connected to {}", pattern.describe(stray), pattern.describe(candidates[root]));
    pattern
        .error(&pattern.site_of(stray), message)
        .with_help("matched ops must be joined by values: one uses the other's result, or both use one value")
}
