//! Decides which ops are visited and where each search starts. This is the one place that takes the short cuts.

use super::patterns::{Found, Patterns};
use super::program::Linked;
use crate::accel::{due, functions, last_iteration};
use crate::bytecode::Target;
use crate::edit::{PatternId, Rewriter, Worklist};
use crate::error::ApplyError;
use crate::exec::Keep;
use crate::host::walk::{Order, list_ops};
use crate::host::{Host, is_result_used};

impl<H: Host> Patterns<'_, H> {
    /// Whether all that the patterns do is known, so that it does not matter when or how often they are tried in vain.
    fn are_local(&self) -> bool {
        self.has_short_cuts && self.rust.is_empty() && self.is_local
    }

    /// The ops that hold the parts of `root` which can be rewritten one after another, and the number of ops in none.
    pub(crate) fn split(&self, host: &H, root: H::Op) -> (Vec<H::Op>, usize) {
        if self.are_local() {
            functions::split(host, root, |op| self.start(host, op).is_some())
        } else {
            (vec![root], 0)
        }
    }

    /// Whether it is known that another iteration of the greedy driver over `part` would change nothing.
    pub(crate) fn have_converged(&mut self, rewriter: &mut Rewriter<'_, H>, part: H::Op) -> bool {
        self.are_local()
            && last_iteration::is_needless(rewriter.host, &mut rewriter.state.worklist, part, |host, op| {
                let is_used = (0..host.result_count(op)).any(|position| is_result_used(host, op, position));
                let is_dead = !is_used && host.is_removable(op);
                is_dead || !matches!(self.search_at(host, op, Keep::Pattern), Ok(None))
            })
    }

    /// Where the search at `op` starts, unless nothing can match there.
    #[inline(always)]
    pub(crate) fn start(&self, host: &H, op: H::Op) -> Option<Target> {
        match self.only_program() {
            Some(only) => only.start(host, op),
            None => self.may_match(host, op).then_some(Target::FIRST),
        }
    }

    /// The program whose prefilter decides alone.
    #[inline(always)]
    fn only_program(&self) -> Option<&Linked<'_, H>> {
        self.programs.first().filter(|_| self.programs.len() == 1 && self.rust.is_empty() && self.has_short_cuts)
    }

    #[inline(never)]
    fn may_match(&self, host: &H, op: H::Op) -> bool {
        !self.has_short_cuts
            || !self.rust_order(host.op_name(op)).is_empty()
            || self.programs.iter().any(|linked| linked.start(host, op).is_some())
    }

    /// Fills a `worklist` that was just reset with the ops in a root, and returns the unreachable blocks there.
    pub(crate) fn fill(&self, host: &H, worklist: &mut Worklist<H>, from: (H::Op, Order)) -> Vec<H::Block> {
        let (only, erases_dead, mut unreachable) = (self.only_program(), worklist.has_scope(), Vec::new());
        worklist.fill(
            host,
            from,
            &mut unreachable,
            #[inline(always)]
            move |host, op| {
                let Some(only) = only else { return Some(Target::FIRST) };
                only.start(host, op).or_else(|| (erases_dead && due::may_be_dead(host, op)).then_some(Target::FIRST))
            },
        );
        unreachable
    }

    /// Appends the ops in `root` at which a search starts, in the order of the text.
    #[inline(never)]
    pub(super) fn list_starts(&self, host: &H, root: H::Op, starts: &mut Vec<(H::Op, Target)>) {
        list_ops(
            host,
            (root, Order::Pre),
            None,
            #[inline(always)]
            |op| {
                if let Some(start) = self.start(host, op) {
                    starts.push((op, start));
                }
            },
        );
    }

    /// The next op of the `worklist` that may match or be dead, and where the search at it starts.
    #[inline(always)]
    pub(crate) fn next_op(&self, host: &H, worklist: &mut Worklist<H>) -> Option<(H::Op, Option<Target>)> {
        let erases_dead = worklist.has_scope();
        let may_be_dead = |op| erases_dead && due::may_be_dead(host, op);
        loop {
            debug_assert!(worklist.passed_over().all(|op| self.start(host, op).is_none() && !may_be_dead(op)));
            let (op, start) = worklist.pop(host)?;
            debug_assert!(start == Target::FIRST || Some(start) == self.start(host, op));
            let start = if start == Target::FIRST { self.start(host, op) } else { Some(start) };
            if start.is_some() || may_be_dead(op) {
                return Some((op, start));
            }
            let name = host.op_name(op);
            if self.only_program().is_some_and(|only| only.prefilter.entry(name).is_none()) {
                worklist.idle_names.replace(name, H::op_name_index(name), true);
            }
        }
    }

    /// Like [`Self::next_op`], but it also gives the ops that an edit has touched in vain, and says which ops those may be.
    #[inline(never)]
    pub(crate) fn next_touched(&self, host: &H, worklist: &mut Worklist<H>) -> Option<(H::Op, Option<Target>, bool)> {
        let (op, start) = worklist.pop(host)?;
        Some(if start == Target::FIRST { (op, self.start(host, op), true) } else { (op, Some(start), false) })
    }

    /// Asks the prefilter, and then [applies](Self::apply) the best pattern.
    pub(super) fn apply_at(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let start = self.start(rewriter, op);
        self.apply(rewriter, (op, start))
    }

    /// Asks the prefilter, and then [searches](Self::search).
    #[inline]
    pub(super) fn search_at(&mut self, host: &mut H, op: H::Op, keep: Keep) -> Found<H> {
        let Some(start) = self.start(host, op) else {
            debug_assert!(matches!(self.search(host, (op, Target::FIRST), keep), Ok(None)));
            return Ok(None);
        };
        self.search(host, (op, start), keep)
    }
}
