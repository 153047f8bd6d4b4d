//! The interpreter: one loop with one arm for each instruction, for searches and rewrites alike.
//!
//! The `match` has no wildcard arm, so an instruction without a handler does not compile.

use super::ranges::{Group, Side, slice};
use super::{Key, Machine, REWRITE, SEARCH};
use crate::bytecode::{Instr, Number, OpIn, Tables, Target};
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::{Counts, Host};
use crate::natives::{Natives, Slot};

/// What code runs on. A search has only the host, and a rewrite has a rewriter.
pub(super) trait Access<'r, H: Host> {
    /// Which of the machine's two sets of registers it uses.
    const REGISTERS: usize;
    fn host(&mut self) -> &mut H;
    fn rewriter(&mut self) -> Result<&mut Rewriter<'r, H>, RewriteError>;
}

pub(super) struct Searching<'r, H>(pub(super) &'r mut H);

impl<'r, H: Host> Access<'r, H> for Searching<'r, H> {
    const REGISTERS: usize = SEARCH;

    fn host(&mut self) -> &mut H {
        self.0
    }

    /// The validator refuses a program that would get here.
    fn rewriter(&mut self) -> Result<&mut Rewriter<'r, H>, RewriteError> {
        Err(RewriteError::new("a search cannot change the IR"))
    }
}

impl<'r, H: Host> Access<'r, H> for &mut Rewriter<'r, H> {
    const REGISTERS: usize = REWRITE;

    fn host(&mut self) -> &mut H {
        self.host
    }

    fn rewriter(&mut self) -> Result<&mut Rewriter<'r, H>, RewriteError> {
        Ok(self)
    }
}

impl<H: Host> Machine<H> {
    /// Runs from `pc` to the end of a search or a rewrite. `false` if a native rewrite failed while it could be undone.
    #[inline(never)]
    pub(super) fn run<'r, A: Access<'r, H>>(
        &mut self,
        tables: &Tables<'_>,
        mut ir: A,
        natives: &mut Natives<'_, H>,
        mut pc: Target,
    ) -> Result<bool, RewriteError>
    where
        H: 'r,
    {
        loop {
            if let Some(profile) = &mut self.profile {
                profile.count(tables, pc);
            }
            let (host, links, regs) = (&*ir.host(), &self.links, &mut self.registers[A::REGISTERS]);
            let next = Target(pc.0 + 1);
            let check = |holds: bool, fail: Target| if holds { next } else { fail };
            let go_on = |outcome: Result<(), RewriteError>| outcome.map(|()| next);
            let switch = |key: Option<Key>, cases, fail| tables.cases(cases).follow(key.unwrap_or_default().0, fail);
            let operand = |op: OpIn, position: Number| host.operand(regs.op(op)?, position.index());
            let result = |op: OpIn, position: Number| host.result(regs.op(op)?, position.index());
            let attr = |op: OpIn, name: usize| Some((regs.op(op)?, links.attr_names[name]?));
            macro_rules! attr {
                ($op:expr, $name:expr) => {
                    match attr($op, $name.index()) {
                        Some((op, name)) => host.attr(op, name),
                        None => None,
                    }
                };
            }
            let shape_of = |op: OpIn| regs.op(op).map(|op| (host.op_name(op), Counts::of(host, op)));
            let is_within = |count: usize, least: Number, most: Number| (least.index()..=most.index()).contains(&count);
            macro_rules! read {
                ($source:expr) => {
                    regs.read_apart(links, host, $source)
                };
            }
            // This takes what is to be bound first, since finding that needs the registers too.
            macro_rules! bind {
                ($to:expr, $found:expr) => {{
                    let found = $found;
                    go_on(regs.bind($to, found))?
                }};
            }
            // With nothing between decoding and matching, the two become one jump.
            pc = match Instr::decode(&tables.code[pc.index()]).unwrap_or(Instr::Finish {}) {
                Instr::Bind { from, to } => bind!(to, Some(read!(from))),
                Instr::BindJoin { items, to } => go_on(regs.join(links, host, tables.items(items), to))?,
                Instr::BindOperand { op, position, to } => bind!(to, operand(op, position).map(Slot::Value)),
                Instr::BindResult { op, position, to } => bind!(to, result(op, position).map(Slot::Value)),
                Instr::BindOperands { op, to } => bind!(to, regs.group(host, op, Side::Operands, Group::All)),
                Instr::BindOperandGroup { op, group, after, to } => {
                    bind!(to, regs.group(host, op, Side::Operands, Group::Rest(group, after)))
                }
                Instr::BindResultGroup { op, group, after, to } => {
                    bind!(to, regs.group(host, op, Side::Results, Group::Rest(group, after)))
                }
                Instr::BindOperandTail { op, group, after, to } => {
                    bind!(to, regs.group(host, op, Side::Operands, Group::Tail(group, after)))
                }
                Instr::BindResultTail { op, group, after, to } => {
                    bind!(to, regs.group(host, op, Side::Results, Group::Tail(group, after)))
                }
                Instr::BindElement { range, position, to } => {
                    let range = read!(range);
                    bind!(to, Some(regs.frame.pools.element(range, position.index())))
                }
                Instr::BindOnly { range, to } => {
                    let range = read!(range);
                    bind!(to, range.span().filter(|span| span.len() == 1).map(|_| regs.frame.pools.element(range, 0)))
                }
                Instr::BindDefiningOp { of, to } => {
                    let of = read!(of);
                    regs.ops[to.index()] = regs.first_value(of).and_then(|value| host.defining_op(value));
                    next
                }
                Instr::BindType { of, to } => {
                    let of = read!(of);
                    bind!(to, regs.type_of(host, of))
                }
                Instr::BindAttr { op, name, to } => {
                    regs.attrs[to.index()] = attr!(op, name);
                    next
                }
                Instr::BindUsers { of, to } => {
                    let of = read!(of);
                    bind!(to, regs.users(host, of))
                }
                Instr::BindOther { range, of, to } => {
                    let (range, of) = (read!(range), read!(of));
                    bind!(to, Some(regs.other(range, of)))
                }
                Instr::BindSlice { range, first, after, to } => bind!(to, slice(read!(range), first, after)),
                Instr::BindLast { range, after, to } => {
                    let range = read!(range);
                    bind!(to, regs.last(range, after))
                }

                Instr::CheckPresent { item, fail } => check(!read!(item).is_null(), fail),
                Instr::CheckEqual { left, right, fail } => {
                    let (left, right) = (read!(left), read!(right));
                    check(regs.frame.pools.equal(left, right), fail)
                }
                Instr::CheckName { op, name, fail } => {
                    check(regs.op(op).is_some_and(|op| Some(host.op_name(op)) == links.op_names[name.index()]), fail)
                }
                Instr::CheckShape { op, shape, fail } => check(links.is_shape(shape_of(op), shape), fail),
                Instr::CheckOperandCount { op, least, most, fail } => {
                    check(regs.op(op).is_some_and(|op| is_within(host.operand_count(op), least, most)), fail)
                }
                Instr::CheckResultCount { op, least, most, fail } => {
                    check(regs.op(op).is_some_and(|op| is_within(host.result_count(op), least, most)), fail)
                }
                Instr::CheckProducer { op, position, shape, fail, to } => {
                    let (producer, found) = operand(op, position).map_or((None, None), |value| host.definer(value));
                    let holds = links.is_shape(found, shape);
                    if holds {
                        regs.ops[to.index()] = producer;
                    }
                    check(holds, fail)
                }
                Instr::CheckTypedProducer { op, position, shape, ty, fail, to } => {
                    let value =
                        operand(op, position).filter(|&value| host.value_type(value) == links.types[ty.index()]);
                    let (producer, found) = value.map_or((None, None), |value| host.definer(value));
                    let holds = links.is_shape(found, shape);
                    if holds {
                        regs.ops[to.index()] = producer;
                    }
                    check(holds, fail)
                }
                Instr::CheckResultType { op, position, ty, fail } => {
                    check(result(op, position).map(|it| host.value_type(it)) == Some(links.types[ty.index()]), fail)
                }
                Instr::CheckAttr { op, name, value, fail } => {
                    check(attr!(op, name) == Some(links.attrs[value.index()]), fail)
                }
                Instr::CheckHasAttr { op, name, fail, to } => {
                    let found = attr!(op, name);
                    regs.attrs[to.index()] = found;
                    check(found.is_some(), fail)
                }
                Instr::CheckSameOperand { op, position, other, other_position, fail } => {
                    check(operand(op, position) == operand(other, other_position), fail)
                }
                instr @ (Instr::CheckNative { call, fail } | Instr::CheckNativeFails { call, fail }) => {
                    let wanted = matches!(instr, Instr::CheckNative { .. });
                    check(self.ask(tables, A::REGISTERS, ir.host(), natives, call)? == Some(wanted), fail)
                }
                Instr::CheckRank { rank, fail } => check(self.best.is_none_or(|best| rank.0 < best.rank), fail),
                Instr::CheckLength { range, least, most, fail } => {
                    check(read!(range).span().is_some_and(|span| is_within(span.len(), least, most)), fail)
                }

                Instr::BindBlock { op, region, position, to } => {
                    regs.bind_block(host, op, (region, position), to);
                    next
                }
                Instr::BindSuccessor { op, position, to } => {
                    regs.bind_successor(host, op, position, to);
                    next
                }
                Instr::BindParentBlock { of, to } => {
                    regs.bind_parent_block(links, host, of, to);
                    next
                }
                Instr::BindBlockOp { block, to } => {
                    regs.ops[to.index()] = regs.block(block).and_then(|block| host.block_op(block));
                    next
                }
                Instr::BindArguments { block, to } => bind!(to, regs.arguments(host, block)),
                Instr::BindOps { block, to } => bind!(to, regs.block_ops(host, block)),
                Instr::CheckBlockCount { op, region, count, fail } => {
                    check(regs.has_blocks(host, op, region, count), fail)
                }
                Instr::CheckSuccessorCount { op, count, fail } => check(regs.has_successors(host, op, count), fail),
                Instr::CheckSameBlock { block, other_block, fail } => {
                    check(regs.block(block).is_some_and(|block| Some(block) == regs.block(other_block)), fail)
                }

                Instr::SwitchName { op, fail, cases } => {
                    switch(regs.op(op).map(|op| links.name_entry(host.op_name(op)).name), cases, fail)
                }
                Instr::SwitchShape { op, fail, cases } => {
                    switch(shape_of(op).map(|it| links.shape_key(it)), cases, fail)
                }
                Instr::SwitchProducer { op, position, fail, to, cases } => {
                    let (producer, found) = operand(op, position).map_or((None, None), |value| host.definer(value));
                    regs.ops[to.index()] = producer;
                    switch(found.map(|shape| links.shape_key(shape)), cases, fail)
                }
                Instr::SwitchResultType { op, position, fail, cases } => {
                    switch(result(op, position).map(|value| links.type_key(host.value_type(value))), cases, fail)
                }
                Instr::SwitchAttr { op, name, fail, cases } => {
                    switch(attr!(op, name).map(|attr| links.attr_key(attr)), cases, fail)
                }
                Instr::SwitchConstant { item, fail, cases } => match read!(item) {
                    Slot::Type(ty) => switch(Some(links.type_key(ty)), cases, fail),
                    Slot::Attr(attr) => switch(Some(links.attr_key(attr)), cases, fail),
                    _ => fail,
                },
                Instr::Jump { to } => to,
                Instr::ForEach { depth, range, done, to } => {
                    let range = read!(range);
                    check(regs.advance(depth, Some(range), to)?, done)
                }
                Instr::Repeat { head } => match Instr::decode(&tables.code[head.index()]) {
                    Some(Instr::ForEach { depth, done, to, .. }) if !regs.advance(depth, None, to)? => done,
                    _ => Target(head.0 + 1),
                },
                Instr::Record { pattern, inputs, taken, refused } => {
                    let to = if self.record(tables, host, (pattern, inputs), next) { taken } else { refused };
                    // Most searches end here, and this spares them a jump that is hard to predict.
                    if tables.is_finish(to) {
                        return Ok(true);
                    }
                    to
                }
                Instr::Finish {} => return Ok(true),

                Instr::Create { template, parts, to } => {
                    let op = self.create(tables, ir.rewriter()?, pc, (template, parts))?;
                    self.registers[REWRITE].ops[to.index()] = Some(op);
                    next
                }
                Instr::CreateBranch { template, successors, parts, to } => {
                    let op = self.create_branch(tables, ir.rewriter()?, pc, (template, parts), successors)?;
                    self.registers[REWRITE].ops[to.index()] = Some(op);
                    next
                }
                Instr::CreateBlock { op, region, types, to } => {
                    go_on(self.create_block(tables, ir.rewriter()?, pc, (op, region), (types, to)))?
                }
                Instr::InsertIn { block } => go_on(self.insert_in(ir.rewriter()?, block))?,
                Instr::InsertAfter { op } => go_on(self.insert_after(tables, ir.rewriter()?, pc, op))?,
                Instr::InlineBlock { block, op, values, to } => {
                    go_on(self.inline_block(tables, ir.rewriter()?, pc, (block, op), (values, to)))?
                }
                Instr::Replace { op, values } => go_on(self.replace(tables, ir.rewriter()?, pc, op, values))?,
                Instr::ReplaceWithNew { op, template, parts } => {
                    return self.replace_with_new(tables, ir.rewriter()?, pc, op, (template, parts)).map(|()| true);
                }
                Instr::Erase { op } => go_on(self.erase(tables, ir.rewriter()?, pc, op))?,
                Instr::CallNative { call } if self.call(tables, ir.rewriter()?, natives, pc, call)? => next,
                Instr::CallNative { .. } => return Ok(false),
            };
        }
    }
}
