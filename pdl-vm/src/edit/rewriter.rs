//! Creates, replaces and erases ops for bytecode, natives and drivers alike.
//!
//! Each edit is checked, and is told to the listener and to the [`EditState`].

use std::ops::Deref;

use super::{EditState, Listener};
use crate::error::{RewriteError, counted};
use crate::host::walk::{ancestors, block_ops, nested_in_erase_order};
use crate::host::{Host, InsertPoint, NewOp, is_result_used, results};

/// Changes the IR on behalf of a pattern. It dereferences to the host, for reading.
///
/// New ops go before the op that matched, or where that stood, and carry the fused locations of the matched ops.
pub struct Rewriter<'a, H: Host> {
    /// For making types, attributes and locations. Ops change only through the methods below.
    pub(crate) host: &'a mut H,
    pub(crate) state: &'a mut EditState<H>,
    pub(crate) listener: Option<&'a mut dyn Listener<H>>,
    pub(super) at: Option<InsertPoint<H::Op, H::Block>>,
    pub(super) location: H::Location,
}

impl<H: Host> Deref for Rewriter<'_, H> {
    type Target = H;

    fn deref(&self) -> &H {
        self.host
    }
}

impl<'a, H: Host> Rewriter<'a, H> {
    /// Begins a run at `root`, with an empty worklist.
    pub(crate) fn new(
        host: &'a mut H,
        state: &'a mut EditState<H>,
        listener: Option<&'a mut (dyn Listener<H> + '_)>,
        root: H::Op,
    ) -> Self {
        (state.growth, state.work, state.lists_erased, state.conversion) = (0, 0, false, None);
        state.new_ops = None;
        state.erased_ops.clear();
        state.erased_values.clear();
        state.erased_blocks.clear();
        state.substitutes.clear();
        state.used_results.clear();
        state.worklist.idle_names.clear();
        state.worklist.reset(None);
        let listener = listener.map(|listener| listener as &mut dyn Listener<H>);
        Self { location: host.location(root), host, state, listener, at: None }
    }

    pub(crate) fn notify(&mut self, event: impl FnOnce(&mut dyn Listener<H>, &H)) {
        if let Some(listener) = &mut self.listener {
            event(&mut **listener, self.host);
        }
    }

    /// Starts a rewrite at `root`.
    pub(crate) fn begin(&mut self, root: H::Op, location: H::Location) {
        self.state.created.clear();
        (self.state.is_committed, self.state.lists_erased) = (false, false);
        (self.at, self.location) = (Some(InsertPoint::Before(root)), location);
    }

    /// Undoes a rewrite that has only created ops.
    pub(crate) fn roll_back(&mut self) -> Result<(), RewriteError> {
        if self.state.is_committed {
            return Err(RewriteError::new("it changed the IR, and then said that it did not apply"));
        }
        while let Some(op) = self.state.created.pop() {
            self.remove(op, false)?;
        }
        Ok(())
    }

    /// The host, for making types and attributes. Changes to ops made through it go unnoticed: use [`Self::modify`] and
    /// [`Self::adopt`] for those.
    pub fn host_mut(&mut self) -> &mut H {
        self.state.worklist.visit_all();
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
    #[inline(always)]
    pub fn create_from(
        &mut self,
        template: &H::Template,
        operands: &[H::Value],
        attrs: &[H::Attr],
        result_types: Option<&[H::Type]>,
    ) -> Result<H::Op, RewriteError> {
        self.create_whole(template, (operands, attrs, result_types), &[], 0)
    }

    /// Like [`Self::create_from`], with `successors` and a number of empty `regions`.
    #[inline(always)]
    #[expect(clippy::type_complexity, reason = "they are the parameters of `create_from`")]
    pub(crate) fn create_whole(
        &mut self,
        template: &H::Template,
        (operands, attrs, result_types): (&[H::Value], &[H::Attr], Option<&[H::Type]>),
        successors: &[H::Block],
        regions: usize,
    ) -> Result<H::Op, RewriteError> {
        let at = self.at.ok_or_else(|| RewriteError::new("there is no block left to put a new op in"))?;
        if !successors.is_empty() {
            self.check_successors(at, successors)?;
        }
        if result_types.is_none() && !self.host.infers_types(template) {
            return Err(RewriteError::new("the new op's result types cannot be inferred"));
        }
        let location = &self.location;
        let op = self.host.create_op(&NewOp {
            template,
            operands,
            attrs,
            result_types,
            location,
            at,
            successors,
            regions,
        })?;
        self.adopt(op);
        if self.host.region_count(op) > 0 {
            self.adopt_nested(op);
        }
        Ok(op)
    }

    /// Announces the ops that the host has put into a new op, such as the body of `linalg.matmul`.
    #[cold]
    fn adopt_nested(&mut self, op: H::Op) {
        nested_in_erase_order(&*self.host, op).0.into_iter().rev().for_each(|nested| self.adopt(nested));
    }

    /// Announces an op that the caller has created and placed through the host's own functions.
    #[inline(always)]
    pub fn adopt(&mut self, op: H::Op) {
        self.notify(|listener, host| listener.op_created(host, op));
        self.state.note_created(self.host, op);
    }

    /// Changes `op` in place through the host's own functions. `change` may not erase anything.
    pub fn modify<T>(&mut self, op: H::Op, change: impl FnOnce(&mut H) -> T) -> T {
        let regions = self.host.region_count(op);
        self.state.is_committed |= regions > 0 || !self.state.created.contains(&op);
        self.notify(|listener, host| listener.op_modified(host, op));
        self.state.conversion.iter_mut().for_each(|conversion| conversion.forget(op));
        let outcome = change(self.host_mut());
        self.state.is_committed |= self.host.region_count(op) != regions;
        self.state.worklist.push(self.host, op);
        outcome
    }

    /// Makes every user of `from` use `to` instead. Under the convert driver, a cast keeps the type that they see.
    pub fn replace_uses(&mut self, from: H::Value, to: H::Value) {
        // The producer of `from` may be dead now, and MLIR does not push it.
        self.state.worklist.visit_all();
        self.redirect(from, to);
    }

    #[inline(always)]
    pub(super) fn redirect(&mut self, from: H::Value, to: H::Value) {
        self.state.is_committed = true;
        if self.state.conversion.is_some() { self.convert_uses(from, to) } else { self.move_uses(from, to) }
    }

    #[inline(always)]
    pub(crate) fn move_uses(&mut self, from: H::Value, to: H::Value) {
        self.notify(|listener, host| host.users(from).for_each(|user| listener.op_modified(host, user)));
        self.state.note_uses_moved(self.host, from);
        if from != to {
            self.host.replace_uses(from, to);
        }
    }

    /// Replaces each result of `op` with a value, and erases it. An op with no results is just erased.
    ///
    /// # Errors
    /// If the numbers of results and values differ, or a value is one of the results.
    #[inline(always)]
    pub fn replace(&mut self, op: H::Op, values: &[H::Value]) -> Result<(), RewriteError> {
        let count = self.host.result_count(op);
        if count > 0 {
            if count != values.len() {
                return Err(self.count_mismatch(op, values.len()));
            }
            self.notify(|listener, host| listener.op_replaced(host, op, values));
            if self.host.has_own_driver() {
                self.state.is_committed = true;
                self.release(op, true);
                return Ok(self.host.replace_op(op, values)?);
            }
            for (position, &value) in values.iter().enumerate() {
                if let Some(result) = self.host.result(op, position) {
                    self.redirect(result, value);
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
        if !self.host.has_own_driver() && self.is_used(op) {
            self.check_only_used_within(op)?;
        }
        self.erase_unused(op)
    }

    #[inline]
    pub(crate) fn erase_unused(&mut self, op: H::Op) -> Result<(), RewriteError> {
        self.state.is_committed = true;
        self.remove(op, true)
    }

    /// Erases blocks that cannot be reached, and says whether the host did.
    pub(crate) fn erase_blocks(&mut self, blocks: &[H::Block]) -> bool {
        self.notify(|listener, host| {
            let ops = blocks.iter().flat_map(|&block| block_ops(host, block));
            let with_nested = ops.flat_map(|op| nested_in_erase_order(host, op).0.into_iter().chain([op]));
            with_nested.for_each(|op| listener.op_erased(host, op));
        });
        self.host_mut().erase_blocks(blocks)
    }

    /// Whether any result of `op` is in use.
    #[inline(always)]
    pub(crate) fn is_used(&mut self, op: H::Op) -> bool {
        is_result_used(&*self.host, op, 0) || (self.host.result_count(op) > 1 && self.is_later_result_used(op))
    }

    /// An op is visited whenever a result loses its last use. Starting at the one that was in use last time keeps all those
    /// visits together linear.
    #[inline(never)]
    fn is_later_result_used(&mut self, op: H::Op) -> bool {
        let count = self.host.result_count(op);
        let start = self.state.used_results.remove(&op).filter(|&start| start < count).unwrap_or(1);
        let found = (start..count).chain(1..start).find(|&position| is_result_used(&*self.host, op, position));
        self.state.used_results.extend(found.map(|position| (op, position)));
        found.is_some()
    }

    /// Erases `op`, whose results are unused outside it.
    fn remove(&mut self, op: H::Op, pushes_producers: bool) -> Result<(), RewriteError> {
        self.release(op, pushes_producers);
        Ok(self.host.erase_op(op)?)
    }

    /// Does all that comes before the host erases `op`.
    #[inline(always)]
    fn release(&mut self, op: H::Op, pushes_producers: bool) {
        let held_insert_point = self.host.region_count(op) > 0 && self.forget_nested(op, pushes_producers);
        self.step_past(op, held_insert_point);
        self.forget(op, pushes_producers);
    }

    /// Has new ops go after `op`, which is about to be erased, if they were to go before it or in it.
    #[inline(always)]
    pub(super) fn step_past(&mut self, op: H::Op, held_insert_point: bool) {
        let next = self.host.next_op(op);
        self.state.worklist.has_new_control_flow |= next.is_none();
        if held_insert_point || self.at == Some(InsertPoint::Before(op)) {
            self.at = next.map(InsertPoint::Before).or_else(|| self.host.parent_block(op).map(InsertPoint::End));
        }
    }

    /// Forgets the ops in `op`, and says whether new ops were to go among them.
    #[inline(never)]
    fn forget_nested(&mut self, op: H::Op, pushes_producers: bool) -> bool {
        let (ops, blocks) = nested_in_erase_order(&*self.host, op);
        for &nested in &ops {
            self.forget(nested, pushes_producers);
            self.host.drop_operands(nested);
        }
        // A cycle of uses, or a push of an op's ancestors, can bring back one that was already forgotten.
        ops.iter().for_each(|&nested| self.state.worklist.remove(nested));
        self.state.worklist.forget_blocks();
        if self.state.lists_erased {
            self.state.erased_values.extend(blocks.iter().flat_map(|&block| self.host.arguments(block)));
            self.state.erased_blocks.extend(&blocks);
        }
        match self.at {
            Some(InsertPoint::Before(anchor)) => ops.contains(&anchor),
            Some(InsertPoint::End(block)) => blocks.contains(&block),
            None => false,
        }
    }

    /// Tells everything that knows of `op` that it is about to be erased.
    #[inline(always)]
    pub(super) fn forget(&mut self, op: H::Op, pushes_producers: bool) {
        self.notify(|listener, host| listener.op_erased(host, op));
        self.state.note_erased(self.host, op, pushes_producers);
    }

    /// In a graph region an op may be used by itself or by the ops in it, which go with it.
    #[cold]
    fn check_only_used_within(&self, op: H::Op) -> Result<(), RewriteError> {
        let host = &*self.host;
        let is_outside = |&user: &H::Op| user != op && !ancestors(host, user).any(|around| around == op);
        let Some(user) = results(host, op).flat_map(|result| host.users(result)).find(is_outside) else {
            return Ok(());
        };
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
