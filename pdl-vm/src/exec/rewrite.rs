//! What the instructions that edit do. Each gathers its items, and hands them to the [`Rewriter`].

use std::time::Instant;

use derive_where::derive_where;
use hashbrown::HashSet;

use super::link::Template;
use super::{Machine, REWRITE};
use crate::bytecode::{BlocksId, CallId, Item, Kind, ListId, OpIn, Register, Tables, Target, TemplateId};
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::{Host, results};
use crate::natives::{Natives, Slot};

/// The parts of the op being made, in buffers that last.
#[derive_where(Default)]
pub(super) struct Parts<H: Host> {
    /// The ops whose locations it gets.
    ops: Vec<H::Op>,
    pub(super) values: Vec<H::Value>,
    attrs: Vec<H::Attr>,
    pub(super) types: Vec<H::Type>,
}

impl<H: Host> Machine<H> {
    /// Rewrites the best match at `root`. `false` if a native failed while the rewrite could still be undone.
    #[inline]
    pub(crate) fn rewrite(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        natives: &mut Natives<'_, H>,
        root: H::Op,
    ) -> Result<bool, RewriteError> {
        let Some(best) = self.best else { return Ok(false) };
        let ops = &mut self.new_op.ops;
        ops.clear();
        if tables.pattern(best.pattern).creates {
            best.matched_ops(tables, &self.registers[REWRITE]).for_each(|op| ops.push(op));
        }
        let is_just_root = ops.iter().all(|&op| op == root);
        let location = if is_just_root { rewriter.location(root) } else { rewriter.host.fuse_locations(ops) };
        rewriter.begin(root, location);
        self.run(tables, rewriter, natives, best.entry)
    }

    #[inline(always)]
    pub(super) fn create(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        (template, parts): (TemplateId, ListId),
    ) -> Result<H::Op, RewriteError> {
        let &Template { infers, is_plain, .. } = self.links.prepare_template(tables, rewriter.host, template)?;
        if !is_plain {
            return self.create_in_full(tables, rewriter, pc, (template, parts), &[]);
        }
        if let Some(item) = self.gather(tables, rewriter.host, parts, infers)? {
            return Err(self.missing(tables, rewriter, pc, item, &creating(tables, template)));
        }
        let Parts { values, attrs, types, .. } = &self.new_op;
        let created = rewriter.create_from(self.links.template(template), values, attrs, (!infers).then_some(types));
        created.map_err(|error| error.within(&creating(tables, template)))
    }

    #[inline(never)]
    pub(super) fn create_branch(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        new: (TemplateId, ListId),
        successors: BlocksId,
    ) -> Result<H::Op, RewriteError> {
        let purpose = creating(tables, new.0);
        let successors = tables.blocks(successors).map(|block| self.needed_block(block, &purpose));
        self.create_in_full(tables, rewriter, pc, new, &successors.collect::<Result<Vec<_>, _>>()?)
    }

    /// Like [`Self::create`], for the rarer op that has successors, regions, or attributes that may be absent.
    #[inline(never)]
    fn create_in_full(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        (template, parts): (TemplateId, ListId),
        successors: &[H::Block],
    ) -> Result<H::Op, RewriteError> {
        let (row, infers) =
            (tables.template(template), self.links.prepare_template(tables, rewriter.host, template)?.infers);
        let (mut items, mut names) = (Vec::new(), Vec::new());
        let mut all_names = tables.strings(tables.list(row.attr_names));
        for item in tables.items(parts) {
            let name = (item.kind() == Kind::Attr).then(|| all_names.next()).flatten();
            if !(row.omits_null && name.is_some() && self.read(tables, rewriter.host, item)?.is_null()) {
                items.push(item);
                names.extend(name);
            }
        }
        if let Some(item) = self.gather_items(tables, rewriter.host, items.into_iter(), infers)? {
            return Err(self.missing(tables, rewriter, pc, item, &creating(tables, template)));
        }
        let lacks_some = names.len() < tables.list(row.attr_names).len();
        let shorter = lacks_some.then(|| rewriter.host.template(tables.string(row.name), &names)).transpose()?;
        let Parts { values, attrs, types, .. } = &self.new_op;
        let (prepared, types) =
            (shorter.as_ref().unwrap_or(self.links.template(template)), (!infers).then_some(&types[..]));
        let created = rewriter.create_whole(prepared, (values, attrs, types), successors, row.regions.into());
        created.map_err(|error| error.within(&creating(tables, template)))
    }

    pub(super) fn replace(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        op: OpIn,
        values: ListId,
    ) -> Result<(), RewriteError> {
        let op = self.needed_op(tables, rewriter, pc, op, "`replace`")?;
        if let Some(item) = self.gather(tables, rewriter.host, values, false)?
            && rewriter.result_count(op) > 0
        {
            return Err(self.missing(tables, rewriter, pc, item, &format!("replacing `{}`", rewriter.spell(op))));
        }
        rewriter.state.lists_erased = !tables.is_finish(Target(pc.0 + 1));
        rewriter.replace(op, &self.new_op.values).map(|()| self.sweep(rewriter))
    }

    #[inline(always)]
    pub(super) fn replace_with_new(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        op: OpIn,
        (template, parts): (TemplateId, ListId),
    ) -> Result<(), RewriteError> {
        let op = self.needed_op(tables, rewriter, pc, op, "`replace`")?;
        let new = self.create(tables, rewriter, pc, (template, parts))?;
        if let (1, Some(only)) = (rewriter.result_count(new), rewriter.result(new, 0)) {
            return rewriter.replace(op, &[only]);
        }
        self.new_op.values.clear();
        for result in results(&**rewriter, new) {
            self.new_op.values.push(result);
        }
        rewriter.replace(op, &self.new_op.values)
    }

    pub(super) fn erase(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        op: OpIn,
    ) -> Result<(), RewriteError> {
        rewriter.state.lists_erased = !tables.is_finish(Target(pc.0 + 1));
        rewriter.erase(self.needed_op(tables, rewriter, pc, op, "`erase`")?).map(|()| self.sweep(rewriter))
    }

    /// Calls a native, and says whether it succeeded.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        natives: &mut Natives<'_, H>,
        pc: Target,
        call: CallId,
    ) -> Result<bool, RewriteError> {
        let row = tables.call(call);
        self.registers[REWRITE].frame.slots.clear();
        for item in tables.items(row.arguments) {
            match self.read(tables, rewriter.host, item)? {
                Slot::Null => {
                    return Err(self.missing(
                        tables,
                        rewriter,
                        pc,
                        item,
                        &format!("calling `{}`", tables.string(row.name)),
                    ));
                }
                argument => self.registers[REWRITE].frame.slots.push(argument),
            }
        }
        rewriter.state.lists_erased = true;
        let (native, start) = (self.links.natives[call.index()], self.profile.is_some().then(Instant::now));
        let verdict = natives.call_in_rewrite(native, rewriter, &mut self.registers[REWRITE].frame);
        let has_succeeded = self.end_call(tables, call, start, verdict)?;
        // Before the results are stored: the host may have given an erased op's handle to a new one.
        self.sweep(rewriter);
        self.registers[REWRITE].take_results(tables.list(row.results));
        if !has_succeeded && rewriter.state.is_committed {
            return Err(RewriteError::new(format!("`{}` failed after the IR was changed", tables.string(row.name)))
                .with_help("call a native that can fail before any replace or erase"));
        }
        Ok(has_succeeded)
    }

    #[inline]
    pub(super) fn needed_op(
        &mut self,
        tables: &Tables<'_>,
        host: &H,
        pc: Target,
        op: OpIn,
        purpose: &str,
    ) -> Result<H::Op, RewriteError> {
        let item = Item::Register(Kind::Op, Register(op.0));
        self.registers[REWRITE].op(op).ok_or_else(|| self.missing(tables, host, pc, item, purpose))
    }

    #[inline(always)]
    fn read(&mut self, tables: &Tables<'_>, host: &mut H, item: Item) -> Result<Slot<H>, RewriteError> {
        Ok(match item {
            Item::LateType(ty) => Slot::Type(self.links.late_type(tables, host, ty)?),
            Item::LateAttr(attr) => Slot::Attr(self.links.late_attr(tables, host, attr)?),
            _ => self.registers[REWRITE].read(&self.links, host, item),
        })
    }

    /// Sorts a list's items into `self.new_op`. Gives the first that is null, but leaves out types if the host `infers` them.
    #[inline(never)]
    pub(super) fn gather(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        list: ListId,
        infers: bool,
    ) -> Result<Option<Item>, RewriteError> {
        self.gather_items(tables, host, tables.items(list), infers)
    }

    #[inline(always)]
    fn gather_items(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        items: impl Iterator<Item = Item>,
        infers: bool,
    ) -> Result<Option<Item>, RewriteError> {
        self.new_op.values.clear();
        self.new_op.attrs.clear();
        self.new_op.types.clear();
        for item in items {
            let is_unneeded = || infers && item.kind().element() == Kind::Type;
            let part =
                self.read(tables, host, item).or_else(|error| is_unneeded().then_some(Slot::Null).ok_or(error))?;
            let (registers, parts) = (&mut self.registers[REWRITE], &mut self.new_op);
            match part {
                Slot::Value(value) => parts.values.push(value),
                Slot::Attr(attr) => parts.attrs.push(attr),
                Slot::Type(ty) => parts.types.push(ty),
                Slot::Values(span) => {
                    registers.spend(span.len())?;
                    parts.values.extend_from_slice(registers.frame.pools.values.get(span));
                }
                Slot::Types(span) => {
                    registers.spend(span.len())?;
                    parts.types.extend_from_slice(registers.frame.pools.types.get(span));
                }
                Slot::Null if is_unneeded() => {}
                Slot::Null | Slot::Op(_) | Slot::Ops(_) => return Ok(Some(item)),
            }
        }
        Ok(None)
    }

    /// Nulls the registers that hold what the last instruction erased.
    fn sweep(&mut self, rewriter: &mut Rewriter<'_, H>) {
        const FEW: usize = 16;
        let (state, registers) = (&mut *rewriter.state, &mut self.registers[REWRITE]);
        while let Some((ops, values)) = state.substitutes.pop() {
            registers.substitute(ops, &values);
        }
        let (ops, values) = (&state.erased_ops, &state.erased_values);
        if ops.len() + values.len() > FEW {
            let (ops, values): (HashSet<_>, HashSet<_>) = (ops.iter().collect(), values.iter().collect());
            registers.sweep(|op| ops.contains(op), |value| values.contains(value));
        } else if !ops.is_empty() {
            registers.sweep(|op| ops.contains(op), |value| values.contains(value));
        }
        if !state.erased_blocks.is_empty() {
            registers
                .blocks
                .iter_mut()
                .for_each(|block| _ = block.take_if(|block| state.erased_blocks.contains(block)));
            state.erased_blocks.clear();
        }
        state.erased_ops.clear();
        state.erased_values.clear();
        state.lists_erased = false;
    }
}

/// What an error in creating an op starts with.
fn creating(tables: &Tables<'_>, template: TemplateId) -> String {
    format!("creating `{}`", tables.string(tables.template(template).name))
}
