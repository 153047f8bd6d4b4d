//! Lets programs and patterns written in Rust compete at one op, and applies the best whose rewrite succeeds.

use super::PatternId;
use crate::bytecode::PatternIndex;
use crate::key_map::KeyMap;
use crate::machine::Machine;
use crate::worklist::Sight;
use crate::{ApplyError, Host, Natives, PatternLabel, RewriteError, Rewriter};

type RustBody<'p, H> =
    Box<dyn FnMut(&mut Rewriter<'_, H>, <H as crate::ReadIr>::Op) -> Result<bool, RewriteError> + 'p>;

pub(super) struct RustPattern<'p, H: Host> {
    pub(super) id: PatternId,
    pub(super) name: String,
    pub(super) benefit: u16,
    pub(super) enabled: bool,
    pub(super) body: RustBody<'p, H>,
}

impl<H: Host> RustPattern<'_, H> {
    fn attempt(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
        location: &H::Location,
    ) -> Result<bool, RewriteError> {
        if !self.enabled {
            return Ok(false);
        }
        rewriter.begin(op, location.clone());
        attempt(rewriter, self.id, op, |rewriter| (self.body)(rewriter, op))
    }
}

/// A program, and the number of its first pattern.
pub(super) struct Linked<'p, H: Host> {
    pub(super) first: u32,
    pub(super) machine: Machine<'p, H>,
}

impl<H: Host> Linked<'_, H> {
    pub(super) fn id(&self, pattern: PatternIndex) -> PatternId {
        PatternId(self.first + pattern.0)
    }

    fn standing(&self) -> Option<Standing> {
        let best = self.machine.best.as_ref()?.pattern;
        Some((std::cmp::Reverse(self.machine.tables.pattern(best).benefit), self.id(best)))
    }
}

/// The least wins: the highest benefit, then the pattern that was added first.
pub(super) type Standing = (std::cmp::Reverse<u16>, PatternId);

/// All patterns, apart from the ledger so that a rewriter can borrow that meanwhile.
pub(crate) struct Patterns<'p, H: Host> {
    pub(super) programs: Vec<Linked<'p, H>>,
    pub(super) natives: Natives<'p, H>,
    pub(super) rust: Vec<RustPattern<'p, H>>,
    /// Lists of Rust patterns to try, best first. The first list has those for any op, which the others include.
    pub(super) rust_orders: Vec<Vec<usize>>,
    /// The list for each op name.
    pub(super) rust_by_root: KeyMap<H::OpName, usize>,
    pub(super) count: u32,
}

#[cold]
pub(crate) fn match_error<H: Host>(host: &H, op: H::Op, cause: RewriteError) -> ApplyError<H::Location> {
    ApplyError::Match { op: host.spell_op_name(host.op_name(op)), location: host.location(op), cause }
}

impl<'p, H: Host> Patterns<'p, H> {
    pub(crate) fn natives_mut(&mut self) -> &mut Natives<'p, H> {
        &mut self.natives
    }

    pub(crate) fn label(&self, id: PatternId) -> PatternLabel {
        if let Some(pattern) = self.rust.iter().find(|pattern| pattern.id == id) {
            let name = Some(pattern.name.clone());
            return PatternLabel { name, place: None, benefit: pattern.benefit, number: id.index() + 1 };
        }
        let linked = self.programs.iter().rfind(|linked| linked.first <= id.0).filter(|_| id.0 < self.count);
        let linked = linked.expect("the pattern is another matcher's");
        linked.machine.tables.label(PatternIndex(id.0 - linked.first))
    }

    #[inline(never)]
    pub(super) fn search(&mut self, host: &mut H, op: H::Op) -> Result<(), ApplyError<H::Location>> {
        for linked in &mut self.programs {
            linked.machine.search::<true>(host, &mut self.natives, op).map_err(|cause| match_error(host, op, cause))?;
        }
        Ok(())
    }

    /// How far the patterns look, if that is known.
    pub(super) fn sight(&self) -> Option<Sight<H>> {
        let mut sight = Sight { matches_others: false, is_whole: true, depth: 0, names: KeyMap::default() };
        for Linked { machine, .. } in &self.programs {
            sight.depth = sight.depth.max(machine.sight?);
            sight.is_whole &= machine.calls_only_stateless_natives();
            sight.matches_others |= machine.matches_other_names();
            for name in machine.op_names() {
                sight.names.replace(name, H::op_name_index(name), true);
            }
        }
        self.rust.is_empty().then_some(sight)
    }

    /// The best match among the programs, and which has it.
    #[inline(always)]
    pub(super) fn leader(&self) -> Option<(Standing, usize)> {
        match &self.programs[..] {
            [only] => only.standing().map(|standing| (standing, 0)),
            all => all.iter().enumerate().filter_map(|(position, linked)| Some((linked.standing()?, position))).min(),
        }
    }

    /// Whether a visit to `op` would find anything, if only an error.
    pub(crate) fn finds_anything(&mut self, host: &mut H, op: H::Op) -> bool {
        self.search(host, op).is_err() || self.leader().is_some()
    }

    /// Applies the best pattern whose rewrite succeeds at `op`.
    #[inline(always)]
    pub(crate) fn apply(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let ([only], []) = (&mut self.programs[..], &self.rust[..]) else { return self.apply_among_many(rewriter, op) };
        let searched = only.machine.search::<true>(rewriter.host_mut(), &mut self.natives, op);
        searched.map_err(|cause| match_error(&**rewriter, op, cause))?;
        if let Some(pattern) = only.machine.best.as_ref().map(|best| best.pattern) {
            if let Some((host, ledger)) = rewriter.unheard() {
                match only.machine.swap(host, ledger, op) {
                    Ok(true) => return Ok(Some(only.id(pattern))),
                    Ok(false) => {}
                    Err(cause) => {
                        let id = only.id(pattern);
                        return Err(self.rewrite_error(host, id, (host.op_name(op), &host.location(op)), cause));
                    }
                }
            }
            return self.apply_only_program(rewriter, op);
        }
        if only.machine.take_looked_far() {
            rewriter.ledger.worklist.unsettle(op);
        }
        Ok(None)
    }

    /// Applies the best match of the only program, or the next one whose rewrite succeeds.
    #[inline(never)]
    fn apply_only_program(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let (name, location) = (rewriter.op_name(op), rewriter.location(op));
        while self.programs[0].machine.best.is_some() {
            if let Some(id) = self.try_program(0, rewriter, (op, name, &location))? {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Runs the rewrite of a program's best match. If that does not apply, the program seeks its next best.
    #[inline(always)]
    fn try_program(
        &mut self,
        program: usize,
        rewriter: &mut Rewriter<'_, H>,
        (op, name, location): (H::Op, H::OpName, &H::Location),
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let (linked, natives) = (&mut self.programs[program], &mut self.natives);
        let Some(pattern) = linked.machine.best.map(|best| best.pattern) else { return Ok(None) };
        let (id, machine) = (linked.id(pattern), &mut linked.machine);
        let outcome = attempt(
            rewriter,
            id,
            op,
            #[inline(always)]
            |rewriter| machine.rewrite(rewriter, natives, (op, location)),
        );
        rewriter.ledger.worklist.unsettle_if_left(op);
        match outcome {
            Ok(true) => Ok(Some(id)),
            Ok(false) => {
                let searched = machine.search_again(rewriter.host_mut(), natives, op, pattern);
                searched.map(|()| None).map_err(|cause| match_error(&**rewriter, op, cause))
            }
            Err(cause) => Err(self.rewrite_error(rewriter, id, (name, location), cause)),
        }
    }

    #[cold]
    fn rewrite_error(
        &self,
        host: &H,
        pattern: PatternId,
        (name, location): (H::OpName, &H::Location),
        cause: RewriteError,
    ) -> ApplyError<H::Location> {
        let (pattern, op) = (Box::new(self.label(pattern)), host.spell_op_name(name));
        ApplyError::Rewrite { pattern, op, location: location.clone(), cause }
    }

    #[inline(never)]
    fn apply_among_many(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        op: H::Op,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        self.search(rewriter.host_mut(), op)?;
        if self.programs.iter_mut().map(|linked| linked.machine.take_looked_far()).max() == Some(true) {
            rewriter.ledger.worklist.unsettle(op);
        }
        let name = rewriter.op_name(op);
        let order = self.rust_by_root.get(name, H::op_name_index(name));
        if self.rust_orders[order].is_empty() && self.leader().is_none() {
            return Ok(None);
        }
        let (location, mut tried) = (rewriter.location(op), 0);
        loop {
            let leader = self.leader();
            let next = self.rust_orders[order].get(tried).map(|&next| &mut self.rust[next]);
            let leads = |pattern: &&mut RustPattern<'_, H>| {
                leader.is_none_or(|leader| (std::cmp::Reverse(pattern.benefit), pattern.id) < leader.0)
            };
            let applied = match (next.filter(leads), leader) {
                (Some(pattern), _) => {
                    tried += 1;
                    let id = pattern.id;
                    let outcome = pattern.attempt(rewriter, op, &location);
                    outcome.map_err(|cause| self.rewrite_error(rewriter, id, (name, &location), cause))?.then_some(id)
                }
                (None, Some((_, program))) => self.try_program(program, rewriter, (op, name, &location))?,
                (None, None) => return Ok(None),
            };
            if applied.is_some() {
                return Ok(applied);
            }
        }
    }
}

/// Runs one rewrite, and undoes it if it does not apply.
#[inline(always)]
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
