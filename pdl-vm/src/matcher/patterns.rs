//! Lets programs and patterns written in Rust compete at one op, and applies the best whose rewrite succeeds.

use std::cmp::Reverse;

use super::program::{Linked, Priority};
use crate::bytecode::{PatternIndex, PatternLabel, Target};
use crate::edit::{PatternId, Rewriter};
use crate::error::{ApplyError, RewriteError};
use crate::exec::Keep;
use crate::host::{EditIr, HandleMap, Host, ReadIr, match_error};
use crate::natives::Natives;

type RustBody<'p, H> = Box<dyn FnMut(&mut Rewriter<'_, H>, <H as ReadIr>::Op) -> Result<bool, RewriteError> + 'p>;

pub(super) struct RustPattern<'p, H: Host> {
    pub(super) id: PatternId,
    pub(super) name: String,
    pub(super) benefit: u16,
    pub(super) is_enabled: bool,
    pub(super) body: RustBody<'p, H>,
}

/// The best match, with the position of its program.
pub(super) type Found<H> = Result<Option<(Priority, usize)>, ApplyError<<H as EditIr>::Location>>;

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
    /// Whether the programs call only natives that [promise](Natives::promise_local) to be local, and never go from an op
    /// to the one around it.
    pub(super) is_local: bool,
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

    pub(super) fn rust_order(&self, name: H::OpName) -> &[usize] {
        &self.rust_orders[self.rust_by_root.get(name, H::op_name_index(name))]
    }

    /// Searches with each program at `op`.
    #[inline(always)]
    pub(super) fn search(&mut self, host: &mut H, (op, start): (H::Op, Target), keep: Keep) -> Found<H> {
        if let [only] = &mut self.programs[..] {
            let searched = only.search(host, &mut self.natives, (op, start), keep);
            return searched.map(|()| Some((only.priority()?, 0))).map_err(|cause| match_error(host, op, cause));
        }
        for linked in &mut self.programs {
            let searched = linked.search(host, &mut self.natives, (op, start), keep);
            searched.map_err(|cause| match_error(host, op, cause))?;
        }
        Ok(self.best())
    }

    fn best(&self) -> Option<(Priority, usize)> {
        self.programs.iter().enumerate().filter_map(|(position, linked)| Some((linked.priority()?, position))).min()
    }

    /// The position of the next Rust pattern for ops called `name`, if it beats the `best` match of the programs.
    #[inline(never)]
    fn rust_ahead_of(&self, best: Option<(Priority, usize)>, name: H::OpName, tried: usize) -> Option<usize> {
        let is_ahead = |it: &RustPattern<'_, H>| best.is_none_or(|best| (Reverse(it.benefit), it.id) < best.0);
        self.rust_order(name).get(tried).copied().filter(|&next| is_ahead(&self.rust[next]))
    }

    /// Applies the best pattern whose rewrite succeeds at `op`.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        (op, start): (H::Op, Option<Target>),
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let Some(start) = start else { return Ok(None) };
        let mut best = self.search(rewriter.host, (op, start), Keep::Inputs)?;
        if best.is_none() && self.rust.is_empty() {
            return Ok(None);
        }
        let (name, location, mut rust_tried) = (rewriter.op_name(op), rewriter.location(op), 0);
        loop {
            let rust = if self.rust.is_empty() { None } else { self.rust_ahead_of(best, name, rust_tried) };
            let (id, outcome) = match (rust, best) {
                (Some(position), _) => {
                    let RustPattern { id, is_enabled, body, .. } = &mut self.rust[position];
                    rust_tried += 1;
                    rewriter.begin(op, location.clone());
                    let tried = is_enabled.then(|| attempt(rewriter, *id, op, |rewriter| body(rewriter, op)));
                    (*id, tried.unwrap_or(Ok(false)))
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
