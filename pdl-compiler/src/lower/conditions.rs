//! Writes a pattern's conditions. Those that are joined by `||` or negated become jumps, all forward.
//!
//! Code that follows an alternative cannot know how far that got, so what an alternative loads is forgotten at its end.

use pdl_vm::Kind;
use pdl_vm::bytecode::{Instr, Item};

use super::LoweredId;
use super::emit::Emitter;
use super::positions::Path;
use super::questions::Subject;
use crate::pattern::{Condition, Def, Test, Var};
use crate::writer::Label;

/// Where the code goes when a condition does not hold. When it holds, the code goes straight on.
#[derive(Clone, Copy)]
struct Exits {
    if_false: Label,
    /// If it cannot be evaluated.
    no_match: Label,
}

impl Emitter<'_> {
    /// Writes the condition at `number` among those of a pattern.
    pub(super) fn condition(&mut self, id: LoweredId, number: u32, fail: Label) {
        let condition = &self.lowered(id).subject.pattern.conditions[number as usize];
        for (output, item) in (0..).zip(self.test(id, condition, Exits { if_false: fail, no_match: fail })) {
            if let Some(position) = self.positions.find(&Path::Output(id, number, output)) {
                self.note(position, item);
            }
        }
    }

    /// Goes straight on if all of `list` hold.
    fn all(&mut self, id: LoweredId, list: &[Condition], exits: Exits) {
        let scope = self.scope(0);
        for condition in list {
            for (&var, item) in condition.outputs().iter().zip(self.test(id, condition, exits)) {
                if let Some(position) = self.positions.find(&Path::Local(id, var)) {
                    self.note(position, item);
                }
            }
        }
        self.return_to(scope);
    }

    /// Writes a check that always holds but could jump to `label`. The loader refuses code that nothing leads to, as would
    /// follow a list that cannot be false.
    fn mention(&mut self, label: Label) {
        let root = Item::Register(Kind::Op, pdl_vm::bytecode::Register(0));
        self.emit(Instr::CheckPresent { item: root.into(), fail: label.into() });
    }

    /// Goes straight on if `list` is false, and to `if_true` if it holds.
    fn none(&mut self, id: LoweredId, list: &[Condition], if_true: Label, no_match: Label) {
        let if_false = self.output.writer.label();
        if list.iter().all(|condition| !condition.outputs().is_empty() || matches!(condition.test, Test::Any(_))) {
            self.mention(if_false);
        }
        self.all(id, list, Exits { if_false, no_match });
        self.emit(Instr::Jump { to: if_true.into() });
        self.output.writer.place_label(if_false);
    }

    /// Writes one condition, and gives the items of its outputs.
    fn test(&mut self, id: LoweredId, condition: &Condition, exits: Exits) -> Vec<Item> {
        let Subject { pattern, index, .. } = self.lowered(id).subject;
        let Exits { if_false, no_match } = exits;
        let may_be_missing = |&var: &Var| match pattern[var].def.result_of() {
            Some(op) => condition.call().is_none_or(|_| if_false != no_match) && matches!(pattern[op].def, Def::Native),
            None => pattern.is_optional(var),
        };
        let may_be_null = |var: Var| match &pattern[var].def {
            Def::Range(parts) => parts.iter().any(may_be_missing),
            _ => may_be_missing(&var),
        };
        let mut inputs = Vec::new();
        for var in condition.inputs() {
            inputs.push(self.load_var(id, var));
            if may_be_null(var) {
                self.emit(Instr::CheckPresent { item: inputs[inputs.len() - 1].into(), fail: no_match.into() });
            }
        }
        match &condition.test {
            Test::Call(native) => {
                let (kinds, written) =
                    (native.results.iter().map(|&var| pattern[var].kind), (&pattern.source, &native.site));
                let (call, results) =
                    self.output.call((&native.name, native.has_cpp_body), &inputs, kinds, Some(index), written);
                let fail = if results.is_empty() { if_false } else { no_match }.into();
                self.emit(if native.negated {
                    Instr::CheckNativeFails { call, fail }
                } else {
                    Instr::CheckNative { call, fail }
                });
                return results;
            }
            Test::Equal(..) => {
                self.emit(Instr::CheckEqual { left: inputs[0].into(), right: inputs[1].into(), fail: if_false.into() });
            }
            Test::Absent(var) => {
                let item = self.load_var(id, *var).into();
                self.unless(if_false, |fail| Instr::CheckPresent { item, fail });
            }
            Test::Not(list) => self.none(id, list, if_false, no_match),
            Test::Any(lists) => {
                let if_true = self.output.writer.label();
                match lists.split_last() {
                    Some((last, others)) => {
                        others.iter().for_each(|list| self.none(id, list, if_true, no_match));
                        self.all(id, last, exits);
                    }
                    None => self.none(id, &[], if_false, no_match),
                }
                self.output.writer.place_label(if_true);
            }
            Test::Store(list, _) => {
                let [no, yes] = ["false", "true"].map(|text| Item::Attr(self.output.writer.attr_constant(text)).into());
                let (truth, end) = (
                    self.output.bind(Kind::Attr, |to| Instr::Bind { from: no, to: to.into() }),
                    self.output.writer.label(),
                );
                self.all(id, list, Exits { if_false: end, no_match });
                self.emit(Instr::Bind { from: yes, to: truth.into() });
                self.output.writer.place_label(end);
                return vec![truth];
            }
        }
        Vec::new()
    }
}
