//! Lets programs and patterns written in Rust compete at one op, and applies the best whose rewrite succeeds.

use std::cmp::Reverse;

use super::program::Linked;
use crate::accel::{due, functions};
use crate::bytecode::{PatternIndex, PatternLabel};
use crate::edit::{PatternId, Rewriter, Worklist};
use crate::error::{ApplyError, RewriteError};
use crate::exec::Keep;
use crate::host::walk::Order;
use crate::host::{HandleMap, Host, ReadIr, match_error};
use crate::natives::{Natives, Reads};

type RustBody<'p, H> = Box<dyn FnMut(&mut Rewriter<'_, H>, <H as ReadIr>::Op) -> Result<bool, RewriteError> + 'p>;

pub(super) struct RustPattern<'p, H: Host> {
    pub(super) id: PatternId,
    pub(super) name: String,
    pub(super) benefit: u16,
    pub(super) is_enabled: bool,
    pub(super) body: RustBody<'p, H>,
}

/// The least wins: the highest benefit, then the pattern that was added first.
type Priority = (Reverse<u16>, PatternId);

/// All patterns of a matcher.
pub(crate) struct Patterns<'p, H: Host> {
    pub(super) programs: Vec<Linked<'p, H>>,
    pub(crate) natives: Natives<'p, H>,
    pub(super) rust: Vec<RustPattern<'p, H>>,
    /// Lists of Rust patterns to try, best first. The first list has those for any op, which the others include.
    pub(super) rust_orders: Vec<Vec<usize>>,
    /// The list for each op name.
    pub(super) rust_by_root: HandleMap<H::OpName, usize>,
    pub(super) count: u32,
    pub(super) has_short_cuts: bool,
}

impl<H: Host> Patterns<'_, H> {
    pub(crate) fn label(&self, id: PatternId) -> PatternLabel {
        if let Some(pattern) = self.rust.iter().find(|pattern| pattern.id == id) {
            let name = Some(pattern.name.clone());
            return PatternLabel { name, place: None, benefit: pattern.benefit, number: id.index() + 1 };
        }
        let linked = self.programs.iter().rfind(|linked| linked.first <= id.0).filter(|_| id.0 < self.count);
        let linked = linked.expect("the pattern is another matcher's");
        linked.tables().label(PatternIndex(id.0 - linked.first))
    }

    /// The ops that hold the parts of `root` which can be rewritten one after another, and the number of ops in none.
    pub(crate) fn split(&self, host: &H, root: H::Op) -> (Vec<H::Op>, usize) {
        let mut natives = self.programs.iter().flat_map(|linked| &linked.machine.links.natives);
        match self.has_short_cuts && self.rust.is_empty() && natives.all(|&it| self.natives.reads(it) < Reads::Anything)
        {
            true => functions::split(host, root, |op| self.may_match(host, op)),
            false => (vec![root], 0),
        }
    }

    /// Fills a `worklist` that was just reset with the ops in a root.
    pub(crate) fn fill(
        &self,
        host: &H,
        worklist: &mut Worklist<H>,
        from: (H::Op, Order),
        unreachable: Option<&mut Vec<H::Block>>,
    ) {
        let erases_dead = worklist.has_scope();
        match &self.programs[..] {
            _ if !self.has_short_cuts => worklist.fill(host, from, unreachable, |_| true),
            [only] if self.rust.is_empty() => worklist.fill(host, from, unreachable, |op| {
                only.may_match(host, op) | (erases_dead && due::may_be_dead(host, op))
            }),
            _ => worklist.fill(host, from, unreachable, |op| self.is_due(host, op, erases_dead)),
        }
    }

    fn is_due(&self, host: &H, op: H::Op, erases_dead: bool) -> bool {
        self.may_match(host, op) || (erases_dead && due::may_be_dead(host, op))
    }

    fn may_match(&self, host: &H, op: H::Op) -> bool {
        !self.rust_order(host.op_name(op)).is_empty() || self.programs.iter().any(|linked| linked.may_match(host, op))
    }

    /// The next op of the `worklist`.
    #[inline]
    pub(crate) fn next_op(&self, host: &H, worklist: &mut Worklist<H>) -> Option<H::Op> {
        debug_assert!(worklist.passed_over().all(|op| !self.is_due(host, op, worklist.has_scope())));
        worklist.pop()
    }

    fn rust_order(&self, name: H::OpName) -> &[usize] {
        &self.rust_orders[self.rust_by_root.get(name, H::op_name_index(name))]
    }

    /// Searches with each program at `op`, and gives the best match with the position of its program.
    #[inline]
    pub(super) fn search(
        &mut self,
        host: &mut H,
        op: H::Op,
        keep: Keep,
    ) -> Result<Option<(Priority, usize)>, ApplyError<H::Location>> {
        for linked in &mut self.programs {
            let searched = linked.search(host, &mut self.natives, op, keep, self.has_short_cuts);
            searched.map_err(|cause| match_error(host, op, cause))?;
        }
        Ok(self.best())
    }

    #[inline]
    fn best(&self) -> Option<(Priority, usize)> {
        let priority = |linked: &Linked<'_, H>| {
            let best = linked.machine.best?.pattern;
            Some((Reverse(linked.tables().pattern(best).benefit), linked.id(best)))
        };
        match &self.programs[..] {
            [only] => Some((priority(only)?, 0)),
            all => all.iter().enumerate().filter_map(|(position, linked)| Some((priority(linked)?, position))).min(),
        }
    }

    /// Applies the best pattern whose rewrite succeeds at `op`.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let mut best = self.search(rewriter.host, op, Keep::Inputs)?;
        if best.is_none() && self.rust.is_empty() {
            return Ok(None);
        }
        let (name, location, mut rust_tried) = (rewriter.op_name(op), rewriter.location(op), 0);
        loop {
            let rust = self.rust_order(name).get(rust_tried).map(|&next| (&self.rust[next], next));
            let rust = rust.filter(|(it, _)| best.is_none_or(|best| (Reverse(it.benefit), it.id) < best.0));
            let (id, outcome) = match (rust, best) {
                (Some((_, position)), _) => {
                    let RustPattern { id, is_enabled, body, .. } = &mut self.rust[position];
                    rust_tried += 1;
                    rewriter.begin(op, location.clone());
                    (
                        *id,
                        if *is_enabled { attempt(rewriter, *id, op, |rewriter| body(rewriter, op)) } else { Ok(false) },
                    )
                }
                (None, Some(((_, id), program))) => {
                    let (Linked { code, machine, .. }, natives) = (&mut self.programs[program], &mut self.natives);
                    let tables = code.borrow_dependent();
                    let outcome = attempt(rewriter, id, op, |rewriter| machine.rewrite(tables, rewriter, natives, op));
                    if let Ok(false) = outcome {
                        let searched = machine.search_again(tables, rewriter.host, natives, op);
                        searched.map_err(|cause| match_error(&**rewriter, op, cause))?;
                        best = self.best();
                    }
                    (id, outcome)
                }
                (None, None) => return Ok(None),
            };
            match outcome {
                Ok(true) => return Ok(Some(id)),
                Ok(false) => {}
                Err(cause) => {
                    let (pattern, op) = (Box::new(self.label(id)), rewriter.spell_op_name(name));
                    return Err(ApplyError::Rewrite { pattern, op, location, cause });
                }
            }
        }
    }
}

/// Runs one rewrite, and undoes it if it does not apply.
#[inline]
fn attempt<H: Host>(
    rewriter: &mut Rewriter<'_, H>,
    pattern: PatternId,
    root: H::Op,
    rewrite: impl FnOnce(&mut Rewriter<'_, H>) -> Result<bool, RewriteError>,
) -> Result<bool, RewriteError> {
    rewriter.notify(|listener, host| listener.rewrite_started(host, pattern, root));
    let applied = rewrite(rewriter)?;
    if !applied {
        rewriter.roll_back()?;
    }
    rewriter.notify(|listener, host| listener.rewrite_finished(host, pattern, applied));
    Ok(applied)
}
