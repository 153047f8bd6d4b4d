//! The one door through which bytecode and natives change the IR.
//!
//! Each edit is checked, told to the listener, and brings the ops that it affects back to the worklist in MLIR's order.

use std::ops::Deref;

use crate::driver::nested_in_erase_order;
use crate::error::counted;
use crate::ledger::{Ledger, create_op, erase_unheard, move_uses_unheard, strike_off, substitute_unheard};
use crate::worklist::{Worklist, parent_op};
use crate::{Host, InsertPoint, NewOp, PatternId, RewriteError};

/// Hears of each rewrite and of each edit in it. Every method does nothing by default.
pub trait Listener<H: Host> {
    /// `pattern` matched at `root`, and its rewrite begins.
    fn rewrite_started(&mut self, _host: &H, _pattern: PatternId, _root: H::Op) {}

    /// The rewrite is over. If it was not `applied`, a native failed and the ops that it created are erased again.
    fn rewrite_finished(&mut self, _host: &H, _pattern: PatternId, _applied: bool) {}

    /// `op` was created and is in its place.
    fn op_created(&mut self, _host: &H, _op: H::Op) {}

    /// An operand, an attribute or a region of `op` is about to change.
    fn op_modified(&mut self, _host: &H, _op: H::Op) {}

    /// The results of `op` are about to be replaced with `values`.
    fn op_replaced(&mut self, _host: &H, _op: H::Op, _values: &[H::Value]) {}

    /// `op` is about to be erased. Outside a rewrite, it is dead or unreachable.
    fn op_erased(&mut self, _host: &H, _op: H::Op) {}
}

/// Changes the IR on behalf of a pattern. It dereferences to the host, for reading.
///
/// New ops go before the op that matched, or where that stood, and carry the fused locations of the matched ops.
pub struct Rewriter<'a, H: Host> {
    host: &'a mut H,
    pub(crate) ledger: &'a mut Ledger<H>,
    pub(crate) listener: Option<&'a mut dyn Listener<H>>,
    at: Option<InsertPoint<H::Op, H::Block>>,
    location: H::Location,
}

impl<H: Host> Deref for Rewriter<'_, H> {
    type Target = H;

    #[inline(always)]
    fn deref(&self) -> &H {
        self.host
    }
}

impl<'a, H: Host> Rewriter<'a, H> {
    pub(crate) fn new(
        host: &'a mut H,
        ledger: &'a mut Ledger<H>,
        listener: Option<&'a mut (dyn Listener<H> + '_)>,
        root: H::Op,
    ) -> Self {
        (ledger.growth, ledger.work, ledger.lists_erased) = (0, 0, false);
        let listener = listener.map(|listener| listener as &mut dyn Listener<H>);
        Self { location: host.location(root), host, ledger, listener, at: None }
    }

    /// The host and the worklist, apart.
    #[inline(always)]
    pub(crate) fn parts(&mut self) -> (&mut H, &mut Worklist<H>) {
        (self.host, &mut self.ledger.worklist)
    }

    /// The host and the ledger, unless a listener or a conversion must hear of each edit.
    #[inline(always)]
    pub(crate) fn unheard(&mut self) -> Option<(&mut H, &mut Ledger<H>)> {
        (self.listener.is_none() && self.ledger.conversion.is_none()).then_some((self.host, self.ledger))
    }

    /// The next op to visit.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<H::Op> {
        self.ledger.worklist.pop(self.host)
    }

    #[inline(always)]
    pub(crate) fn notify(&mut self, event: impl FnOnce(&mut dyn Listener<H>, &H)) {
        if let Some(listener) = &mut self.listener {
            event(&mut **listener, self.host);
        }
    }

    /// Starts a rewrite at `root`.
    #[inline(always)]
    pub(crate) fn begin(&mut self, root: H::Op, location: H::Location) {
        self.ledger.created.clear();
        (self.ledger.committed, self.ledger.lists_erased) = (false, false);
        self.at = Some(InsertPoint::Before(root));
        self.location = location;
    }

    /// Undoes a rewrite that has only created ops.
    #[inline(always)]
    pub(crate) fn roll_back(&mut self) -> Result<(), RewriteError> {
        if self.ledger.committed || !self.ledger.created.is_empty() { self.erase_created() } else { Ok(()) }
    }

    #[cold]
    fn erase_created(&mut self) -> Result<(), RewriteError> {
        if self.ledger.committed {
            return Err(RewriteError::new("it changed the IR, and then said that it did not apply"));
        }
        while let Some(op) = self.ledger.created.pop() {
            self.erase_nested(op, false);
            self.forget(op, false);
            self.host.erase_op(op)?;
        }
        Ok(())
    }

    /// The host, for making types and attributes. Changes to ops made through it go unnoticed: use [`Self::modify`] and
    /// [`Self::adopt`] for those.
    #[inline(always)]
    pub fn host_mut(&mut self) -> &mut H {
        self.host
    }

    /// Where the next new op goes.
    pub fn insert_point(&self) -> Option<InsertPoint<H::Op, H::Block>> {
        self.at
    }

    /// Sets where the following new ops of this rewrite go.
    pub fn set_insert_point(&mut self, at: InsertPoint<H::Op, H::Block>) {
        self.at = Some(at);
    }

    /// The location that new ops get.
    pub fn new_location(&self) -> &H::Location {
        &self.location
    }

    /// Creates an op.
    ///
    /// # Errors
    /// If the host refuses it.
    pub fn create(
        &mut self,
        name: &str,
        operands: &[H::Value],
        attrs: &[(&str, H::Attr)],
        result_types: &[H::Type],
    ) -> Result<H::Op, RewriteError> {
        let (names, values): (Vec<&str>, Vec<H::Attr>) = attrs.iter().copied().unzip();
        let template = self.host.template(name, &names)?;
        self.create_from(&template, operands, &values, Some(result_types))
    }

    /// Creates an op from a template that was prepared once, which is faster than [`Self::create`]. Without
    /// `result_types`, the host infers them.
    ///
    /// # Errors
    /// If the host refuses it.
    #[inline]
    pub fn create_from(
        &mut self,
        template: &H::Template,
        operands: &[H::Value],
        attrs: &[H::Attr],
        result_types: Option<&[H::Type]>,
    ) -> Result<H::Op, RewriteError> {
        let at = self.at.ok_or_else(|| RewriteError::new("there is no block left to put a new op in"))?;
        if result_types.is_none() && !self.host.infers_types(template) {
            return Err(RewriteError::new("the new op's result types cannot be inferred"));
        }
        let op =
            create_op(self.host, &NewOp { template, operands, attrs, result_types, location: &self.location, at })?;
        self.adopt(op);
        Ok(op)
    }

    /// Announces an op that the caller has created and placed through the host's own functions.
    #[inline(always)]
    pub fn adopt(&mut self, op: H::Op) {
        self.ledger.created.push(op);
        self.notify(|listener, host| listener.op_created(host, op));
        self.ledger.enter(self.host, op);
    }

    /// Changes `op` in place through the host's own functions. `change` may not erase anything.
    pub fn modify<T>(&mut self, op: H::Op, change: impl FnOnce(&mut H) -> T) -> T {
        self.ledger.committed |= !self.ledger.created.contains(&op) || self.host.region_count(op) > 0;
        self.notify(|listener, host| listener.op_modified(host, op));
        if let Some(conversion) = &mut self.ledger.conversion {
            conversion.forget(op);
        }
        let regions = self.host.region_count(op);
        let outcome = change(self.host);
        self.ledger.committed |= self.host.region_count(op) != regions;
        self.ledger.worklist.unsettle_all();
        self.ledger.worklist.revisit(self.host, op);
        outcome
    }

    /// Makes every user of `from` use `to` instead. Under the convert driver, a cast keeps the type that they see.
    #[inline]
    pub fn replace_uses(&mut self, from: H::Value, to: H::Value) {
        self.ledger.committed = true;
        if self.ledger.conversion.is_some() { self.convert_uses(from, to) } else { self.move_uses(from, to) }
    }

    #[inline(always)]
    pub(crate) fn move_uses(&mut self, from: H::Value, to: H::Value) {
        self.notify(|listener, host| host.users(from).for_each(|user| listener.op_modified(host, user)));
        move_uses_unheard(self.host, self.ledger, from, to);
    }

    /// Replaces each result of `op` with a value, and erases it. An op with no results is just erased.
    ///
    /// # Errors
    /// If the numbers of results and values differ, or a value is one of the results.
    #[inline(always)]
    pub fn replace(&mut self, op: H::Op, values: &[H::Value]) -> Result<(), RewriteError> {
        match (self.host.result_count(op), self.host.result(op, 0), values) {
            (1, Some(result), &[value]) if result != value && !self.is_watched() => {
                move_uses_unheard(self.host, self.ledger, result, value);
                self.erase_unused(op)
            }
            _ => self.replace_any(op, values),
        }
    }

    /// Whether anything but the worklist must hear of each edit.
    #[inline(always)]
    fn is_watched(&self) -> bool {
        self.listener.is_some() || self.ledger.conversion.is_some() || self.ledger.lists_erased
    }

    /// Whether [`Self::substitute`] does what creating an op with one result and replacing `op` with it would.
    #[inline(always)]
    pub(crate) fn can_substitute(&self, op: H::Op) -> bool {
        self.at == Some(InsertPoint::Before(op)) && !self.is_watched() && self.ledger.can_substitute(self.host, op)
    }

    /// Puts a new op in the place of `op`, as the last edit of a rewrite.
    #[inline(always)]
    pub(crate) fn substitute(
        &mut self,
        op: H::Op,
        template: &H::Template,
        operands: &[H::Value],
        attrs: &[H::Attr],
        ty: H::Type,
    ) -> Result<(), RewriteError> {
        Ok(substitute_unheard(self.host, self.ledger, op, (template, &self.location), operands, attrs, ty)?)
    }

    #[inline(never)]
    fn replace_any(&mut self, op: H::Op, values: &[H::Value]) -> Result<(), RewriteError> {
        let results = self.host.result_count(op);
        if results > 0 {
            if results != values.len() {
                return Err(self.count_mismatch(op, values.len()));
            }
            self.notify(|listener, host| listener.op_replaced(host, op, values));
            for (position, &value) in values.iter().enumerate() {
                if let Some(result) = self.host.result(op, position) {
                    self.replace_uses(result, value);
                }
            }
        }
        self.erase(op)
    }

    /// Erases `op` and all that is in it.
    ///
    /// # Errors
    /// If one of its results is in use.
    #[inline]
    pub fn erase(&mut self, op: H::Op) -> Result<(), RewriteError> {
        if let Some(user) = self.any_user(op) {
            self.check_only_used_within(op, user)?;
        }
        self.erase_unused(op)
    }

    #[inline(always)]
    pub(crate) fn is_dead(&self, op: H::Op) -> bool {
        self.any_user(op).is_none() && self.host.is_removable(op)
    }

    #[inline(always)]
    pub(crate) fn any_user(&self, op: H::Op) -> Option<H::Op> {
        const FEW_RESULTS: usize = 8;
        let first_user = |position: usize| self.host.users(self.host.result(op, position)?).next();
        match self.host.result_count(op) {
            1 => first_user(0),
            results @ ..=FEW_RESULTS => (0..results).find_map(first_user),
            results => self.any_user_of_many(op, results),
        }
    }

    /// An op is visited again whenever one of its results loses its last use. Starting at the result that was in use
    /// last time keeps all those visits together linear.
    #[inline(never)]
    fn any_user_of_many(&self, op: H::Op, results: usize) -> Option<H::Op> {
        let mut used_results = self.ledger.used_results.borrow_mut();
        let start = used_results.remove(&op).filter(|&start| start < results).unwrap_or(0);
        let mut positions = (start..results).chain(0..start);
        let (position, user) =
            positions.find_map(|at| Some((at, self.host.users(self.host.result(op, at)?).next()?)))?;
        used_results.insert(op, position);
        Some(user)
    }

    #[inline(always)]
    pub(crate) fn erase_unused(&mut self, op: H::Op) -> Result<(), RewriteError> {
        self.ledger.committed = true;
        if self.is_watched() || self.host.region_count(op) > 0 {
            return self.erase_with_care(op);
        }
        if self.at == Some(InsertPoint::Before(op)) {
            self.at = place_of(self.host, op);
        }
        erase_unheard(self.host, self.ledger, op)
    }

    #[inline(never)]
    fn erase_with_care(&mut self, op: H::Op) -> Result<(), RewriteError> {
        let mut holds_insert_point = self.at == Some(InsertPoint::Before(op));
        if self.host.region_count(op) > 0 {
            holds_insert_point |= self.erase_nested(op, true);
        }
        if holds_insert_point {
            self.at = place_of(self.host, op);
        }
        self.forget(op, true);
        Ok(self.host.erase_op(op)?)
    }

    /// Takes leave of the ops in `op`, and says whether new ops were to go among them.
    #[inline(never)]
    fn erase_nested(&mut self, op: H::Op, revisit_producers: bool) -> bool {
        let (ops, blocks) = nested_in_erase_order(&*self.host, op);
        for &nested in &ops {
            self.forget(nested, revisit_producers);
            self.host.drop_operands(nested);
        }
        // A cycle of uses, or a push of an op's ancestors, can bring back one that was already forgotten.
        for &nested in &ops {
            self.ledger.worklist.remove(nested);
        }
        self.ledger.worklist.unsettle_all();
        if self.ledger.lists_erased {
            self.ledger.erased_values.extend(blocks.iter().flat_map(|&block| self.host.arguments(block)));
        }
        match self.at {
            Some(InsertPoint::Before(anchor)) => ops.contains(&anchor),
            Some(InsertPoint::End(block)) => blocks.contains(&block),
            None => false,
        }
    }

    /// Takes leave of one op that is about to be erased.
    #[inline(always)]
    fn forget(&mut self, op: H::Op, revisit_producers: bool) {
        self.notify(|listener, host| listener.op_erased(host, op));
        let (host, ledger) = (&*self.host, &mut *self.ledger);
        strike_off(host, ledger, op, revisit_producers);
        if let Some(conversion) = &mut ledger.conversion {
            conversion.forget(op);
        }
        if ledger.lists_erased {
            ledger.erased_ops.push(op);
            ledger.erased_values.extend((0..host.result_count(op)).filter_map(|position| host.result(op, position)));
        }
    }

    /// In a graph region an op may be used by itself or by the ops in it, which go with it.
    #[cold]
    fn check_only_used_within(&self, op: H::Op, first_user: H::Op) -> Result<(), RewriteError> {
        let host = &*self.host;
        let is_outside = |&user: &H::Op| !std::iter::successors(Some(user), |&op| parent_op(host, op)).any(|o| o == op);
        let results = (0..host.result_count(op)).filter_map(|position| host.result(op, position));
        let mut users = [first_user].into_iter().chain(results.flat_map(|result| host.users(result)));
        let Some(user) = users.find(is_outside) else { return Ok(()) };
        let message = format!("`{}` is erased but still has uses, such as by `{}`", self.spell(op), self.spell(user));
        Err(RewriteError::new(message).with_help("replace the op with other values, or erase its users first"))
    }

    #[cold]
    fn count_mismatch(&self, op: H::Op, values: usize) -> RewriteError {
        let (results, values) = (counted(self.host.result_count(op), "result"), counted(values, "value"));
        RewriteError::new(format!("`{}` has {results}, but is replaced with {values}", self.spell(op)))
            .with_help("results and replacement values must be equal in number")
    }

    pub(crate) fn spell(&self, op: H::Op) -> String {
        self.host.spell_op_name(self.host.op_name(op))
    }
}

/// Where `op` stands, told without it.
#[inline(always)]
fn place_of<H: Host>(host: &H, op: H::Op) -> Option<InsertPoint<H::Op, H::Block>> {
    host.next_op(op).map(InsertPoint::Before).or_else(|| host.parent_block(op).map(InsertPoint::End))
}
