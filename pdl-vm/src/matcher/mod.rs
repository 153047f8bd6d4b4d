//! Programs and patterns written in Rust, linked to one host.

mod contest;

pub(crate) use contest::{Patterns, match_error};

use crate::bytecode::PatternIndex;
use crate::key_map::KeyMap;
use crate::ledger::Ledger;
use crate::machine::{Machine, Profile};
use crate::{ApplyError, Entity, Host, LinkError, Listener, Natives, PatternLabel, Program, RewriteError, Rewriter};
use contest::{Linked, RustPattern};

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

    /// Like [`Self::best_pattern`] at each op that `next` gives, in that order, but faster. `found` hears of each match.
    ///
    /// # Errors
    /// If a constraint gives an error, or a search passes its limit.
    #[doc(hidden)]
    #[inline(always)]
    pub fn best_patterns(
        &mut self,
        host: &mut H,
        mut next: impl FnMut(&H) -> Option<H::Op>,
        mut found: impl FnMut(H::Op, PatternId),
    ) -> Result<(), ApplyError<H::Location>> {
        self.check_host(host)?;
        if let [only] = &mut self.patterns.programs[..] {
            let first = only.first;
            let found = |op, pattern: PatternIndex| found(op, PatternId(first + pattern.0));
            let searched = only.machine.search_each(host, &mut self.patterns.natives, next, found);
            return searched.map_err(|(op, cause)| match_error(host, op, cause));
        }
        while let Some(op) = next(host) {
            self.best_pattern(host, op)?.into_iter().for_each(|pattern| found(op, pattern));
        }
        Ok(())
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
        self.ledger.used_results.get_mut().clear();
        Ok((&mut self.patterns, Rewriter::new(host, &mut self.ledger, listener, root)))
    }
}
