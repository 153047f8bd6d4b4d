//! Puts a pattern's choices in order: depth first from the root, and at each op its own `either`s, then what is below its
//! operands, then the ops in its blocks.

use crate::*;

/// The operands of `spec`, with the parts of each range in its place.
pub(crate) fn values_of<'a>(pattern: &'a Pattern, spec: &'a OpSpec) -> impl DoubleEndedIterator<Item = Var> {
    let parts = |operand: &'a Var| match &pattern[*operand].def {
        Def::Range(parts) => parts,
        _ => std::slice::from_ref(operand),
    };
    spec.operands.iter().flat_map(parts).copied()
}

pub(crate) struct Planner<'a> {
    pattern: &'a Pattern,
    /// By op: whether a matched op uses one of its results.
    is_used: &'a [bool],
    is_reached: Vec<bool>,
    pub(crate) searches: Vec<Search>,
}

impl<'a> Planner<'a> {
    /// One that has the searches below the root.
    pub(crate) fn new(pattern: &'a Pattern, is_used: &'a [bool]) -> Self {
        let mut planner = Self { pattern, is_used, is_reached: vec![false; pattern.match_size], searches: Vec::new() };
        planner.descend(pattern.root);
        planner
    }

    pub(crate) fn has_reached(&self, var: Var) -> bool {
        self.is_reached[var.index()]
    }

    /// Goes one step up from `lower` to `upper`, if that is an op which has not been reached.
    pub(crate) fn climb(&mut self, lower: Var, upper: Var) {
        let Some(spec) = self.pattern.op_spec(upper).filter(|_| !self.has_reached(upper)) else { return };
        self.searches.push(match values_of(self.pattern, spec).any(|operand| operand == lower) {
            true => Search::User { used: lower, user: upper },
            false => Search::Around { inner: lower, outer: upper },
        });
        self.descend(upper);
    }

    fn descend(&mut self, top: Var) {
        let pattern = self.pattern;
        // Each variable comes with the block in which to seek it, unless it is reached in another way first.
        let mut pending = vec![(top, None)];
        while let Some((var, block)) = pending.pop() {
            if std::mem::replace(&mut self.is_reached[var.index()], true) {
                continue;
            }
            self.searches.extend(block.map(|block| Search::InBlock { block, op: var }));
            pending.extend(pattern[var].def.result_of().map(|op| (op, None)));
            let Some(spec) = pattern.op_spec(var) else { continue };
            self.searches.extend(spec.eithers.iter().map(|&position| Search::Either { op: var, position }));
            // An op whose result another uses is best found from there, so it comes last.
            for is_used in [true, false] {
                for block in spec.nested_blocks().rev() {
                    let ops = pattern[block].ops.iter().rev().filter(|op| self.is_used[op.index()] == is_used);
                    pending.extend(ops.map(|&op| (op, Some(block))));
                }
            }
            pending.extend(values_of(pattern, spec).rev().map(|operand| (operand, None)));
        }
    }
}
