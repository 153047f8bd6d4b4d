//! Programs and patterns written in Rust, linked to one host and competing by benefit.

use crate::bytecode::PatternIndex;
use crate::key_map::KeyMap;
use crate::ledger::Ledger;
use crate::machine::{Machine, Profile};
use crate::worklist::Sight;
use crate::{ApplyError, Entity, Host, LinkError, Listener, Natives, PatternLabel, Program, RewriteError, Rewriter};

/// A pattern of a [`Matcher`]. Patterns are numbered from zero in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PatternId(u32);

impl PatternId {
    /// Its number, for use in side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The best match at an op.
pub struct Match<'m, H: Host> {
    pattern: PatternId,
    machine: &'m Machine<'m, H>,
}

impl<H: Host> Match<'_, H> {
    /// The pattern that matched.
    pub fn pattern(&self) -> PatternId {
        self.pattern
    }

    /// The matched ops, in the order in which the pattern declares them.
    pub fn ops(&self) -> impl Iterator<Item = H::Op> {
        self.machine.best.iter().flat_map(|best| self.machine.matched_ops(best))
    }

    /// Each named variable of the pattern's match part, without its `%`, and what it is bound to. A number such as `%0`
    /// is no name.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Entity<H>)> {
        let names = self.machine.best.iter().flat_map(|best| self.machine.tables.variable_names(best.pattern));
        names.zip(&self.machine.variables).filter_map(|(name, entity)| Some((name, entity.as_ref()?)))
    }

    /// What the variable called `name` is bound to.
    pub fn get(&self, name: &str) -> Option<&Entity<H>> {
        self.bindings().find(|binding| binding.0 == name).map(|binding| binding.1)
    }
}

type RustBody<'p, H> =
    Box<dyn FnMut(&mut Rewriter<'_, H>, <H as crate::ReadIr>::Op) -> Result<bool, RewriteError> + 'p>;

struct RustPattern<'p, H: Host> {
    id: PatternId,
    name: String,
    benefit: u16,
    enabled: bool,
    body: RustBody<'p, H>,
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
struct Linked<'p, H: Host> {
    first: u32,
    machine: Machine<'p, H>,
}

impl<H: Host> Linked<'_, H> {
    fn id(&self, pattern: PatternIndex) -> PatternId {
        PatternId(self.first + pattern.0)
    }

    fn standing(&self) -> Option<Standing> {
        let best = self.machine.best.as_ref()?.pattern;
        Some((std::cmp::Reverse(self.machine.tables.pattern(best).benefit), self.id(best)))
    }
}

/// The least wins: the highest benefit, then the pattern that was added first.
type Standing = (std::cmp::Reverse<u16>, PatternId);

/// All patterns, apart from the ledger so that a rewriter can borrow that meanwhile.
pub(crate) struct Patterns<'p, H: Host> {
    programs: Vec<Linked<'p, H>>,
    natives: Natives<'p, H>,
    rust: Vec<RustPattern<'p, H>>,
    /// Lists of Rust patterns to try, best first. The first list has those for any op, which the others include.
    rust_orders: Vec<Vec<usize>>,
    /// The list for each op name.
    rust_by_root: KeyMap<H::OpName, usize>,
    count: u32,
}

/// Patterns that are ready to run on one host. Each thread needs its own; the [`Program`] is shared.
pub struct Matcher<'p, H: Host> {
    identity: u64,
    patterns: Patterns<'p, H>,
    ledger: Ledger<H>,
}

impl<'p, H: Host> Matcher<'p, H> {
    /// A matcher with no patterns yet.
    pub fn new(host: &H, natives: Natives<'p, H>) -> Self {
        let patterns = Patterns {
            programs: Vec::new(),
            natives,
            rust: Vec::new(),
            rust_orders: vec![Vec::new()],
            rust_by_root: KeyMap::default(),
            count: 0,
        };
        Self { identity: host.identity(), patterns, ledger: Ledger::default() }
    }

    /// Links one program to `host`.
    ///
    /// # Errors
    /// With every native that is missing or does not fit its call, and every constant that the host cannot read.
    pub fn link(program: &'p Program<'_>, host: &mut H, natives: Natives<'p, H>) -> Result<Self, LinkError> {
        let mut matcher = Self::new(host, natives);
        matcher.add_program(program, host)?;
        Ok(matcher)
    }

    /// Links one more program. Among equal benefits, what was added earlier wins.
    ///
    /// # Errors
    /// As for [`Self::link`].
    ///
    /// # Panics
    /// If `host` has another [`identity`](crate::ReadIr::identity) than the one that the matcher was made for.
    pub fn add_program(&mut self, program: &'p Program<'_>, host: &mut H) -> Result<(), LinkError> {
        assert_eq!(host.identity(), self.identity, "the matcher was made for another context");
        let patterns = &mut self.patterns;
        let machine = Machine::link(program, host, &patterns.natives)?;
        let first = patterns.count;
        patterns.count += machine.tables.pattern_count() as u32;
        patterns.programs.push(Linked { first, machine });
        self.ledger.worklist.set_sight(patterns.sight());
        Ok(())
    }

    /// Adds a pattern written in Rust, to be tried at ops called `root`, or with `None` at every op.
    ///
    /// `body` says whether it applied. If it did not, the ops that it created are erased; any other edit is an error.
    pub fn add_pattern(
        &mut self,
        name: &str,
        benefit: u16,
        root: Option<H::OpName>,
        body: impl FnMut(&mut Rewriter<'_, H>, H::Op) -> Result<bool, RewriteError> + 'p,
    ) -> PatternId {
        let Patterns { rust, rust_orders, rust_by_root, count, .. } = &mut self.patterns;
        let id = PatternId(std::mem::replace(count, *count + 1));
        let orders = match root.map(|name| rust_by_root.slot(name, H::op_name_index(name))) {
            None => &mut rust_orders[..],
            Some(list) => {
                if *list == 0 {
                    *list = rust_orders.len();
                    rust_orders.push(rust_orders[0].clone());
                }
                &mut rust_orders[*list..=*list]
            }
        };
        for order in orders {
            order.insert(order.partition_point(|&other| rust[other].benefit >= benefit), rust.len());
        }
        rust.push(RustPattern { id, name: name.to_owned(), benefit, enabled: true, body: Box::new(body) });
        self.ledger.worklist.set_sight(None);
        id
    }

    /// Every pattern.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = PatternId> + use<H> {
        (0..self.patterns.count).map(PatternId)
    }

    /// A pattern's name, place and benefit.
    ///
    /// # Panics
    /// If the pattern is another matcher's.
    pub fn label(&self, pattern: PatternId) -> PatternLabel {
        self.patterns.label(pattern)
    }

    /// Switches the patterns called `name` on or off, and says whether there are any.
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> bool {
        let mut found = false;
        for Linked { machine, .. } in &mut self.patterns.programs {
            let tables = machine.tables;
            let all = (0..tables.pattern_count() as u32).map(PatternIndex);
            for pattern in all.filter(|&pattern| tables.pattern_name(pattern) == Some(name)) {
                machine.set_enabled(pattern, enabled);
                found = true;
            }
        }
        for pattern in self.patterns.rust.iter_mut().filter(|pattern| pattern.name == name) {
            (pattern.enabled, found) = (enabled, true);
        }
        found
    }

    /// Sets how many loop steps and range elements the programs linked so far may use at one op, before that is an
    /// error. The default is 2<sup>26</sup>, and the most is 2<sup>30</sup>.
    pub fn set_search_limit(&mut self, steps: u64) {
        for linked in &mut self.patterns.programs {
            linked.machine.set_search_limit(steps.min(1 << 30));
        }
    }

    /// Starts to count instructions and to time natives, from zero.
    #[doc(hidden)]
    pub fn start_profile(&mut self) {
        self.patterns.programs.iter_mut().for_each(|linked| linked.machine.start_profile());
    }

    /// The counts since [`Self::start_profile`], for each program.
    #[doc(hidden)]
    pub fn profiles(&self) -> Vec<&Profile> {
        self.patterns.programs.iter().filter_map(|linked| linked.machine.profile.as_deref()).collect()
    }

    /// The compiled pattern that matches best at `op`. Nothing is rewritten, and once warm nothing is allocated.
    /// Patterns written in Rust are not asked, since they cannot match without rewriting.
    ///
    /// # Errors
    /// If a constraint gives an error, or the search passes its limit.
    #[inline(always)]
    pub fn best_pattern(&mut self, host: &mut H, op: H::Op) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        self.check_host(host)?;
        if let [only] = &mut self.patterns.programs[..] {
            let searched = only.machine.search::<false>(host, &mut self.patterns.natives, op);
            searched.map_err(|cause| match_error(host, op, cause))?;
            return Ok(only.machine.best.as_ref().map(|best| only.id(best.pattern)));
        }
        self.patterns.search(host, op)?;
        Ok(self.patterns.leader().map(|leader| leader.0.1))
    }

    /// Like [`Self::best_pattern`], with what the pattern's variables are bound to.
    ///
    /// # Errors
    /// If a constraint gives an error, or the search passes its limit.
    pub fn match_at(&mut self, host: &mut H, op: H::Op) -> Result<Option<Match<'_, H>>, ApplyError<H::Location>> {
        self.check_host(host)?;
        self.patterns.programs.iter_mut().for_each(|linked| linked.machine.set_wants_variables(true));
        let searched = self.patterns.search(host, op);
        self.patterns.programs.iter_mut().for_each(|linked| linked.machine.set_wants_variables(false));
        searched?;
        let leader = self.patterns.leader();
        Ok(leader.map(|((_, pattern), program)| Match { pattern, machine: &self.patterns.programs[program].machine }))
    }

    /// Applies the best pattern at `op`, and returns it.
    ///
    /// # Errors
    /// If matching or the rewrite fails.
    pub fn apply_at(&mut self, host: &mut H, op: H::Op) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = self.open(host, op, None, None)?;
        patterns.apply(&mut rewriter, op)
    }

    /// Like [`Self::apply_at`], and tells `listener` of each edit.
    ///
    /// # Errors
    /// If matching or the rewrite fails.
    pub fn apply_at_with(
        &mut self,
        host: &mut H,
        op: H::Op,
        listener: &mut dyn Listener<H>,
    ) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = self.open(host, op, None, Some(listener))?;
        patterns.apply(&mut rewriter, op)
    }

    #[inline]
    fn check_host(&self, host: &H) -> Result<(), ApplyError<H::Location>> {
        if host.identity() == self.identity { Ok(()) } else { Err(ApplyError::WrongHost) }
    }

    /// Begins a run at `root`, with an empty worklist to which edits bring back the ops in `revisits`.
    #[expect(clippy::type_complexity, reason = "it is spelled out once")]
    pub(crate) fn open<'a>(
        &'a mut self,
        host: &'a mut H,
        root: H::Op,
        revisits: Option<H::Op>,
        listener: Option<&'a mut (dyn Listener<H> + '_)>,
    ) -> Result<(&'a mut Patterns<'p, H>, Rewriter<'a, H>), ApplyError<H::Location>> {
        self.check_host(host)?;
        self.ledger.worklist.reset(host, revisits, false);
        self.ledger.conversion = None;
        self.ledger.erased_ops.clear();
        self.ledger.erased_values.clear();
        Ok((&mut self.patterns, Rewriter::new(host, &mut self.ledger, listener, root)))
    }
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
    fn search(&mut self, host: &mut H, op: H::Op) -> Result<(), ApplyError<H::Location>> {
        for linked in &mut self.programs {
            linked.machine.search::<true>(host, &mut self.natives, op).map_err(|cause| match_error(host, op, cause))?;
        }
        Ok(())
    }

    /// How far the patterns look, if that is known.
    fn sight(&self) -> Option<Sight<H>> {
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
    fn leader(&self) -> Option<(Standing, usize)> {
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
        if only.machine.best.is_some() {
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
