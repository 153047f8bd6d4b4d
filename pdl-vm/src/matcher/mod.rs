//! Programs and patterns written in Rust, linked to one host.

mod foreign;
mod patterns;
mod program;
mod visits;

use std::sync::Arc;
use std::time::Duration;

use crate::bytecode::{PatternIndex, PatternLabel, Program, Tables};
use crate::edit::{EditState, Listener, PatternId, Rewriter};
use crate::error::{ApplyError, LinkError, RewriteError};
use crate::exec::{Keep, Machine, Profile};
use crate::host::{HandleMap, Host};
use crate::natives::{Entity, Natives};
pub(crate) use patterns::Patterns;
use patterns::RustPattern;
use program::{Linked, ProgramRef};

/// The best match at an op.
pub struct Match<'m, H: Host> {
    pattern: PatternId,
    tables: &'m Tables<'m>,
    machine: &'m Machine<H>,
}

impl<H: Host> Match<'_, H> {
    /// The pattern that matched.
    pub fn pattern(&self) -> PatternId {
        self.pattern
    }

    /// The matched ops, in the order in which the pattern declares them.
    pub fn ops(&self) -> impl Iterator<Item = H::Op> {
        self.machine.matched_ops(self.tables)
    }

    /// Each named variable of the pattern's match part, without its `%`, and what it is bound to. A number such as `%0`
    /// is no name.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Entity<H>)> {
        let names = self.machine.best.iter().flat_map(|best| self.tables.variable_names(best.pattern));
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
    edits: EditState<H>,
}

impl<'p, H: Host> Matcher<'p, H> {
    /// A matcher with no patterns yet.
    pub fn new(host: &H, natives: Natives<'p, H>) -> Self {
        let patterns = Patterns {
            programs: Vec::new(),
            natives,
            rust: Vec::new(),
            rust_orders: vec![Vec::new()],
            rust_by_root: HandleMap::default(),
            count: 0,
            is_local: true,
            has_short_cuts: true,
        };
        Self { identity: host.identity(), patterns, edits: EditState::default() }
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
        self.add(ProgramRef::Borrowed(program), host, None)
    }

    /// Like [`Self::add_program`], for a program that the matcher is to keep alive. Others can share it through an `Arc`.
    ///
    /// # Errors
    /// As for [`Self::link`].
    pub fn add_owned_program(
        &mut self,
        program: impl Into<Arc<Program<'static>>>,
        host: &mut H,
    ) -> Result<(), LinkError> {
        self.add(ProgramRef::Shared(program.into()), host, None)
    }

    /// Like [`Self::add_owned_program`], with `natives` that only this program sees. They come before the matcher's.
    ///
    /// # Errors
    /// As for [`Self::link`].
    #[doc(hidden)]
    pub fn add_program_with(
        &mut self,
        program: Arc<Program<'static>>,
        host: &mut H,
        natives: Natives<'p, H>,
    ) -> Result<(), LinkError> {
        self.add(ProgramRef::Shared(program), host, Some(natives))
    }

    fn add(&mut self, program: ProgramRef<'p>, host: &mut H, own: Option<Natives<'p, H>>) -> Result<(), LinkError> {
        assert_eq!(host.identity(), self.identity, "the matcher was made for another context");
        let Patterns { programs, natives, count, is_local, .. } = &mut self.patterns;
        let looks_outward = program.get().needs.looks_outward;
        let linked = match own {
            Some(own) => natives.with_private(own, |natives| Linked::new(program, *count, host, natives)),
            None => Linked::new(program, *count, host, natives),
        }?;
        *count += linked.tables().pattern_count() as u32;
        *is_local &= !looks_outward && linked.machine.links.natives.iter().all(|&native| natives.is_local(native));
        programs.push(linked);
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
        rust.push(RustPattern { id, name: name.to_owned(), benefit, is_enabled: true, body: Box::new(body) });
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
        for Linked { code, machine, .. } in &mut self.patterns.programs {
            let (tables, disabled) = (code.borrow_dependent(), &mut machine.excluded.disabled);
            let all = (0..tables.pattern_count() as u32).map(PatternIndex);
            for pattern in all.filter(|&pattern| tables.pattern_name(pattern) == Some(name)) {
                disabled.resize(tables.pattern_count(), false);
                (disabled[pattern.index()], found) = (!enabled, true);
            }
        }
        for pattern in self.patterns.rust.iter_mut().filter(|pattern| pattern.name == name) {
            (pattern.is_enabled, found) = (enabled, true);
        }
        found
    }

    /// Sets how many loop steps and range elements the programs linked so far may use at one op, before that is an
    /// error. The default is 2<sup>26</sup>, and the most is 2<sup>30</sup>.
    pub fn set_search_limit(&mut self, steps: u64) {
        for linked in &mut self.patterns.programs {
            linked.machine.search_limit = steps.min(1 << 30);
        }
    }

    /// Turns the VM's short cuts on or off. They are on at first, and change only the time that a run takes.
    #[doc(hidden)]
    pub fn set_short_cuts(&mut self, are_on: bool) {
        self.patterns.has_short_cuts = are_on;
    }

    /// Starts to count instructions and to time natives, from zero. So that all are counted, the short cuts go off.
    #[doc(hidden)]
    pub fn start_profile(&mut self) {
        self.set_short_cuts(false);
        for Linked { code, machine, .. } in &mut self.patterns.programs {
            let Tables { code, calls, .. } = code.borrow_dependent();
            let (instructions, calls) = (vec![0; code.len()], vec![Duration::ZERO; calls.len()]);
            machine.profile = Some(Box::new(Profile { instructions, calls }));
        }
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
    #[inline]
    pub fn best_pattern(&mut self, host: &mut H, op: H::Op) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        self.check_host(host)?;
        Ok(self.patterns.search_at(host, op, Keep::Pattern)?.map(|((_, pattern), _)| pattern))
    }

    /// Tells `found` the [best pattern](Self::best_pattern) at each op in `root` that has one, in the order of the text.
    /// It lists the ops and searches at them with the drivers' own code.
    ///
    /// # Errors
    /// If a constraint gives an error, or a search passes its limit.
    #[doc(hidden)]
    pub fn for_each_match(
        &mut self,
        host: &mut H,
        root: H::Op,
        mut found: impl FnMut(H::Op, PatternId),
    ) -> Result<(), ApplyError<H::Location>> {
        self.check_host(host)?;
        let mut starts = Vec::new();
        for part in self.patterns.split(host, root).0 {
            self.patterns.list_starts(host, part, &mut starts);
            for at in starts.drain(..) {
                if let Some(((_, pattern), _)) = self.patterns.search(host, at, Keep::Pattern)? {
                    found(at.0, pattern);
                }
            }
        }
        Ok(())
    }

    /// Like [`Self::best_pattern`], with what the pattern's variables are bound to.
    ///
    /// # Errors
    /// If a constraint gives an error, or the search passes its limit.
    pub fn match_at(&mut self, host: &mut H, op: H::Op) -> Result<Option<Match<'_, H>>, ApplyError<H::Location>> {
        self.check_host(host)?;
        Ok(self.patterns.search_at(host, op, Keep::Variables)?.map(|((_, pattern), program)| {
            let linked = &self.patterns.programs[program];
            Match { pattern, tables: linked.tables(), machine: &linked.machine }
        }))
    }

    /// Applies the best pattern at `op`, and returns it.
    ///
    /// # Errors
    /// If matching or the rewrite fails.
    pub fn apply_at(&mut self, host: &mut H, op: H::Op) -> Result<Option<PatternId>, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = self.open(host, op, None)?;
        patterns.apply_at(&mut rewriter, op)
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
        let (patterns, mut rewriter) = self.open(host, op, Some(listener))?;
        patterns.apply_at(&mut rewriter, op)
    }

    #[inline]
    fn check_host(&self, host: &H) -> Result<(), ApplyError<H::Location>> {
        if host.identity() == self.identity { Ok(()) } else { Err(ApplyError::WrongHost) }
    }

    /// Begins a run at `root`, with an empty worklist.
    #[expect(clippy::type_complexity, reason = "it is spelled out once")]
    pub(crate) fn open<'a>(
        &'a mut self,
        host: &'a mut H,
        root: H::Op,
        listener: Option<&'a mut (dyn Listener<H> + '_)>,
    ) -> Result<(&'a mut Patterns<'p, H>, Rewriter<'a, H>), ApplyError<H::Location>> {
        self.check_host(host)?;
        Ok((&mut self.patterns, Rewriter::new(host, &mut self.edits, listener, root)))
    }
}
