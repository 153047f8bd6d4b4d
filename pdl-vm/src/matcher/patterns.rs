//! Lets programs and patterns written in Rust compete at one op, and applies the best whose rewrite succeeds.

use std::cmp::Reverse;

use super::program::{Linked, Priority};
use crate::accel::{due, functions, last_iteration};
use crate::bytecode::{PatternIndex, PatternLabel, Target};
use crate::edit::{PatternId, Rewriter, Worklist};
use crate::error::{ApplyError, RewriteError};
use crate::exec::Keep;
use crate::host::walk::{Order, list_ops};
use crate::host::{EditIr, HandleMap, Host, ReadIr, match_error, results};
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
type Found<H> = Result<Option<(Priority, usize)>, ApplyError<<H as EditIr>::Location>>;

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
    /// Whether the programs call only natives that [promise](Natives::promise_local) to be local.
    pub(super) has_local_natives: bool,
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

    /// Whether all that the patterns do is known, so that it does not matter when or how often they are tried in vain.
    fn are_local(&self) -> bool {
        self.has_short_cuts && self.rust.is_empty() && self.has_local_natives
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
                let is_dead =
                    results(host, op).all(|result| host.users(result).next().is_none()) && host.is_removable(op);
                is_dead || !matches!(self.search_at(host, op, Keep::Pattern), Ok(None))
            })
    }

    /// Where the search at `op` starts, unless nothing can match there.
    #[inline(always)]
    pub(super) fn start(&self, host: &H, op: H::Op) -> Option<Target> {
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
                    starts.push((op, start))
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

    fn rust_order(&self, name: H::OpName) -> &[usize] {
        &self.rust_orders[self.rust_by_root.get(name, H::op_name_index(name))]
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
