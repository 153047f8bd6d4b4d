//! Shows the IR to patterns: `add` is the op `tiny.add`, an immediate is the attribute `value`, and all is `i64`.

use pdl_vm::{EditIr, HostError, InsertPoint, NewOp, ReadIr, WalkIr};

use crate::{Function, Inst, Opcode, Value};

/// The only type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct I64;

impl ReadIr for Function {
    type Op = Inst;
    type Value = Value;
    type Type = I64;
    // A number is its own handle, so nothing needs interning.
    type Attr = i64;
    type OpName = Opcode;
    type AttrName = ();

    fn resolve_op_name(&mut self, text: &str) -> Option<Opcode> {
        let mnemonic = text.strip_prefix("tiny.")?;
        Opcode::ALL.into_iter().find(|opcode| opcode.mnemonic() == mnemonic)
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<()> {
        (text == "value").then_some(())
    }

    fn resolve_type(&mut self, text: &str) -> Result<I64, HostError> {
        (text == "i64").then_some(I64).ok_or_else(|| HostError::new("the only type is `i64`"))
    }

    fn resolve_attr(&mut self, text: &str) -> Result<i64, HostError> {
        let number = text.strip_suffix(" : i64").and_then(|digits| digits.parse().ok());
        number.ok_or_else(|| HostError::new("every attribute is a number of type `i64`"))
    }

    fn spell_op_name(&self, opcode: Opcode) -> String {
        format!("tiny.{}", opcode.mnemonic())
    }

    fn op_name(&self, inst: Inst) -> Opcode {
        self[inst].opcode
    }

    fn operand_count(&self, inst: Inst) -> usize {
        self[inst].operands.len()
    }

    fn operand(&self, inst: Inst, position: usize) -> Option<Value> {
        self[inst].operands.get(position).copied()
    }

    fn result_count(&self, inst: Inst) -> usize {
        self[inst].opcode.has_result().into()
    }

    fn result(&self, inst: Inst, position: usize) -> Option<Value> {
        (position < self.result_count(inst)).then_some(Value(inst))
    }

    fn attr(&self, inst: Inst, (): ()) -> Option<i64> {
        self[inst].immediate
    }

    fn defining_op(&self, value: Value) -> Option<Inst> {
        Some(value.0)
    }

    fn value_type(&self, _: Value) -> I64 {
        I64
    }

    fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self[value.0].users.iter().rev().copied()
    }

    fn attr_type(&self, _: i64) -> Option<I64> {
        Some(I64)
    }

    fn op_index(inst: Inst) -> Option<usize> {
        Some(inst.0)
    }

    fn op_name_index(opcode: Opcode) -> Option<usize> {
        Some(opcode as usize)
    }
}

// The root has the one region, and that has the one block.
impl WalkIr for Function {
    type Block = ();

    fn region_count(&self, inst: Inst) -> usize {
        (inst == Self::ROOT).into()
    }

    fn blocks(&self, _: Inst, _: usize) -> impl Iterator<Item = ()> {
        std::iter::once(())
    }

    fn first_op(&self, (): ()) -> Option<Inst> {
        self.after(Self::ROOT)
    }

    fn next_op(&self, inst: Inst) -> Option<Inst> {
        self.after(inst).filter(|_| inst != Self::ROOT)
    }

    fn parent_block(&self, inst: Inst) -> Option<()> {
        (inst != Self::ROOT).then_some(())
    }

    fn block_op(&self, (): ()) -> Option<Inst> {
        Some(Self::ROOT)
    }

    fn is_removable(&self, inst: Inst) -> bool {
        self[inst].opcode.has_result()
    }
}

impl EditIr for Function {
    type Template = Opcode;
    type Location = usize;

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<Opcode, HostError> {
        let opcode = self.resolve_op_name(name).filter(|&opcode| opcode != Opcode::Function);
        let opcode = opcode.ok_or_else(|| HostError::new("there is no such instruction"))?;
        let wanted: &[&str] = if opcode.has_immediate() { &["value"] } else { &[] };
        if attr_names == wanted { Ok(opcode) } else { Err(HostError::new(format!("its attributes are {wanted:?}"))) }
    }

    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Inst, HostError> {
        let opcode = *new.template;
        let (operands, results) = (opcode.operand_count(), usize::from(opcode.has_result()));
        if new.operands.len() != operands || new.result_types.is_some_and(|types| types.len() != results) {
            return Err(HostError::new(format!("its operands must number {operands}, and its results {results}")));
        }
        let next = match new.at {
            InsertPoint::Before(next) => next,
            InsertPoint::End(()) => Self::ROOT,
        };
        Ok(self.insert(next, opcode, new.operands, new.attrs.first().copied(), *new.location))
    }

    fn replace_uses(&mut self, from: Value, to: Value) {
        self.redirect(from, to);
    }

    fn erase_op(&mut self, inst: Inst) -> Result<(), HostError> {
        self.remove(inst);
        Ok(())
    }

    fn location(&self, inst: Inst) -> usize {
        self[inst].column
    }

    fn infers_types(&self, _: &Opcode) -> bool {
        true
    }
}
