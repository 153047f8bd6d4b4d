//! The instructions that only read the IR and choose a way, in which a search spends most of its time.
//!
//! They have a loop of their own, which calls nothing, so that the compiler keeps its state in the processor's registers.

use std::hint::black_box;

use super::link::{Key, Links};
use crate::Host;
use crate::bytecode::*;

/// Runs `code` from `pc` to its end or to any other instruction, and returns that position. `count` hears of each that runs.
#[inline(never)]
pub(super) fn run_checks<H: Host>(
    host: &H,
    links: &Links<'_, H>,
    ops: &mut [Option<H::Op>],
    attrs: &mut [Option<H::Attr>; SHORT_REGISTERS as usize],
    mut pc: usize,
    mut count: impl FnMut(usize),
) -> usize {
    assert!(ops.len() >= SHORT_REGISTERS as usize);
    let code = links.code;
    // Left to itself, the compiler copies the address of every table to the stack first, though most runs need few.
    let (host, links) = (black_box(host), black_box(links));
    while let Some(raw) = code.get(pc) {
        let unless = |holds: bool, fail: Target| if holds { pc + 1 } else { fail.index() };
        let switch = |key: Option<Key>, cases: CasesId, fail: Target| {
            key.map_or(fail, |key| links.switches.follow(cases, key.0, fail)).index()
        };
        let op_in = |op: OpIn| ops[op.index()];
        let operand = |op: OpIn, position: Number| host.operand(op_in(op)?, position.index());
        let result_type =
            |op: OpIn, position: Number| Some(host.value_type(host.result(op_in(op)?, position.index())?));
        let attr = |op: OpIn, name: AttrNameId| op_in(op).zip(links.attr_names[name.index()]);
        let fits = |op: Option<H::Op>, shape: ShapeId| op.is_some_and(|op| links.shapes[shape.index()].fits(host, op));

        let next = match Instr::decode(raw) {
            Some(Instr::SwitchShape { op, fail, cases }) => {
                switch(op_in(op).map(|op| links.shape_key(host, op)), cases, fail)
            }
            Some(Instr::SwitchProducer { op, position, fail, to, cases }) => {
                let found = operand(op, position).and_then(|value| host.defining_op(value));
                ops[to.index()] = found;
                switch(found.map(|op| links.shape_key(host, op)), cases, fail)
            }
            Some(Instr::SwitchName { op, fail, cases }) => {
                switch(op_in(op).map(|op| links.name_key(host, op)), cases, fail)
            }
            Some(Instr::SwitchResultType { op, position, fail, cases }) => {
                switch(result_type(op, position).map(|ty| links.type_key(ty)), cases, fail)
            }
            Some(Instr::SwitchAttr { op, name, fail, cases }) => match attr(op, name) {
                Some((op, name)) => switch(host.attr(op, name).map(|attr| links.attr_key(attr)), cases, fail),
                None => fail.index(),
            },
            Some(Instr::CheckShape { op, shape, fail }) => unless(fits(op_in(op), shape), fail),
            Some(Instr::CheckProducer { op, position, shape, fail, to }) => {
                let found = operand(op, position).and_then(|value| host.defining_op(value));
                ops[to.index()] = found;
                unless(fits(found, shape), fail)
            }
            Some(Instr::CheckTypedProducer { op, position, shape, ty, fail, to }) => {
                let value = operand(op, position).filter(|&value| host.value_type(value) == links.types[ty.index()]);
                let found = value.and_then(|value| host.defining_op(value));
                ops[to.index()] = found;
                unless(fits(found, shape), fail)
            }
            Some(Instr::CheckName { op, name, fail }) => {
                unless(op_in(op).is_some_and(|op| links.op_names[name.index()] == Some(host.op_name(op))), fail)
            }
            Some(Instr::CheckResultType { op, position, ty, fail }) => {
                unless(result_type(op, position) == Some(links.types[ty.index()]), fail)
            }
            Some(Instr::CheckAttr { op, name, value, fail }) => match attr(op, name) {
                Some((op, name)) => unless(host.attr(op, name) == Some(links.attrs[value.index()]), fail),
                None => fail.index(),
            },
            Some(Instr::CheckHasAttr { op, name, fail, to }) => match attr(op, name) {
                Some((op, name)) => {
                    attrs[to.index()] = host.attr(op, name);
                    unless(attrs[to.index()].is_some(), fail)
                }
                None => fail.index(),
            },
            Some(Instr::CheckSameOperand { op, position, other, other_position, fail }) => {
                unless(operand(op, position) == operand(other, other_position), fail)
            }
            Some(Instr::Jump { to }) => to.index(),
            _ => break,
        };
        count(pc);
        pc = next;
    }
    pc
}
