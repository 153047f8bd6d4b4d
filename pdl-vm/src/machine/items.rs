//! Reads items, and moves them between registers.

use super::Slot;
use super::link::Links;
use super::registers::Registers;
use crate::Host;
use crate::bytecode::{Item, OpIn};

impl<H: Host> Registers<H> {
    /// What `item` stands for. A constant of the rewrites reads as null: only `read_part` resolves those.
    #[inline(always)]
    pub(super) fn read(&mut self, links: &Links<H>, host: &H, item: Item) -> Slot<H> {
        let registers = &*self;
        let result = |op: OpIn, position: u8| host.result(registers.op(op)?, position.into());
        match item {
            Item::Register(kind, register) => return registers.get(kind, register.index()),
            Item::Type(ty) => Some(Slot::Type(links.types[ty.index()])),
            Item::Attr(attr) => Some(Slot::Attr(links.attrs[attr.index()])),
            Item::Operand(op, position) => {
                registers.op(op).and_then(|op| host.operand(op, position.into())).map(Slot::Value)
            }
            Item::Result(op, position) => result(op, position).map(Slot::Value),
            Item::ResultType(op, position) => result(op, position).map(|value| Slot::Type(host.value_type(value))),
            Item::Results(op) => self.read_results(host, op, false),
            Item::ResultTypes(op) => self.read_results(host, op, true),
            Item::LateType(_) | Item::LateAttr(_) => None,
        }
        .unwrap_or(Slot::Null)
    }

    #[inline(never)]
    fn read_results(&mut self, host: &H, op: OpIn, types: bool) -> Option<Slot<H>> {
        let op = self.op(op)?;
        let results = (0..host.result_count(op)).filter_map(|position| host.result(op, position));
        let pools = &mut self.frame.pools;
        Some(match types {
            true => Slot::Types(pools.types.add(results.map(|result| host.value_type(result)))),
            false => Slot::Values(pools.values.add(results)),
        })
    }

    /// Moves a native's results to their registers. One that failed has left none, and they become null.
    #[inline(always)]
    pub(super) fn take_results(&mut self, registers: impl Iterator<Item = Item>) {
        for (position, item) in registers.enumerate() {
            if let Item::Register(kind, register) = item {
                let result = self.frame.slots.get(position).copied().unwrap_or(Slot::Null);
                self.put(kind, register.index(), result);
            }
        }
    }
}
