//! Words the error of a rewrite that needs something that does not exist.
//!
//! A register holds only null, and not why. So this follows it back through the rewrite's code to the op that lacks a result.

use super::{Machine, REWRITE};
use crate::bytecode::{Dest, Instr, Item, Kind, Tables, Target};
use crate::error::{RewriteError, counted};
use crate::host::Host;

impl<H: Host> Machine<H> {
    /// The error for `item`, which is null at the instruction `pc`. `purpose` says what needs it.
    #[cold]
    pub(super) fn missing(
        &mut self,
        tables: &Tables<'_>,
        host: &H,
        pc: Target,
        item: Item,
        purpose: &str,
    ) -> RewriteError {
        let (kind, origin) = (item.kind().element(), self.missing_result(tables, host, pc.index(), item));
        let what = ["an op", "a value", "a type", "an attribute"][kind as usize];
        let needs = format!("{purpose} needs {what} that does not exist");
        if let Some((op, result)) = origin {
            let (name, results) = (host.spell_op_name(host.op_name(op)), counted(host.result_count(op), "result"));
            let help = match host.result_count(op) {
                0 => "give that op its result types, or load its definition so that they can be inferred",
                _ => "results are counted from 0",
            };
            return RewriteError::new(format!("{needs} (no such result): {result} of `{name}`, which has {results}"))
                .with_help(help);
        }
        let (cause, help) = match kind {
            Kind::Op => ("", "it was erased earlier in this rewrite, or was never found"),
            Kind::Attr => ("", "check that the op has it before recording the match"),
            _ => (" (no such result)", "its op was erased earlier in this rewrite, or the match did not check for it"),
        };
        RewriteError::new(format!("{needs}{cause}")).with_help(help)
    }

    /// The op that lacks the result which `item` was read from, and which result that is.
    fn missing_result(
        &mut self,
        tables: &Tables<'_>,
        host: &H,
        mut pc: usize,
        mut item: Item,
    ) -> Option<(H::Op, String)> {
        let (entry, registers) = (self.best?.entry.index(), &mut self.registers[REWRITE]);
        loop {
            if let Item::Result(op, position) | Item::ResultType(op, position) = item {
                let op = registers.op(op)?;
                return host.result(op, position.into()).is_none().then(|| (op, format!("result {position}")));
            }
            pc = pc.checked_sub(1).filter(|&pc| pc >= entry)?;
            let writes = |to: Dest| Item::Register(to.kind(), to.register()) == item;
            match Instr::decode(&tables.code[pc])? {
                Instr::BindResult { op, position, to } if writes(to) => {
                    return Some((registers.op(op)?, format!("result {}", position.0)));
                }
                Instr::BindResultGroup { op, group, to, .. } | Instr::BindResultTail { op, group, to, .. }
                    if writes(to) =>
                {
                    return Some((registers.op(op)?, format!("result group {}", group.0)));
                }
                Instr::Bind { from, to }
                | Instr::BindType { of: from, to }
                | Instr::BindOnly { range: from, to }
                | Instr::BindElement { range: from, to, .. }
                    if writes(to) =>
                {
                    item = from.item();
                    if let Item::Results(op) | Item::ResultTypes(op) = item {
                        return Some((registers.op(op)?, "a single result".to_owned()));
                    }
                }
                Instr::BindJoin { items, to } if writes(to) => {
                    item = tables.items(items).find(|&part| registers.read(&self.links, host, part).is_null())?;
                }
                _ => {}
            }
        }
    }
}
