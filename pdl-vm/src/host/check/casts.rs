//! The further checks for a host that the convert driver runs on. Each edit is undone again.

use super::edits::{Editor, MOST_OPS};
use super::survey::{Facts, describe};
use super::{HostFault, HostRule};
use crate::error::HostError;
use crate::host::{CastIr, TypeChange, TypedPart, results};

impl<H: CastIr> Editor<'_, '_, H> {
    pub(super) fn check_casts(&mut self) -> Result<(), HostFault> {
        // Each value, with its block and the op that a cast of it must follow.
        let mut values = Vec::new();
        for (op, facts) in self.model.facts() {
            let block = self.host.parent_block(op);
            values.extend(facts.results.iter().filter_map(|&result| Some((result, block?, Some(op)))));
            for &block in facts.regions.iter().flatten() {
                values.extend(self.host.arguments(block).map(|argument| (argument, block, None)));
            }
        }
        let types = Vec::from_iter(values.iter().map(|value| self.host.value_type(value.0)));
        let other_than = |ty| types.iter().copied().find(|&other| other != ty).unwrap_or(ty);
        for (&(value, block, after), &ty) in values.iter().zip(&types).take(MOST_OPS) {
            self.cast(value, other_than(ty), block, after)?;
        }

        self.trial.of(HostRule::Signatures);
        let changes = self.host.signature_changes(self.root, &[], &mut |_, _, ty| other_than(ty));
        self.compare(HostRule::Signatures, "`signature_changes`")?;
        for change in changes.iter().take(MOST_OPS) {
            let op = change.op;
            self.trial
                .of(HostRule::Signatures)
                .ensure(self.model.ops.contains_key(&op), || format!("{op:?} is no op"))?;
            match change.part {
                TypedPart::Value(value) => {
                    let old = self.host.value_type(value);
                    [change.ty, old].into_iter().try_for_each(|ty| self.set_type(op, value, ty))?;
                }
                TypedPart::Operand(position) => {
                    let lacks = || self.trial.fault(format!("{} has no operand {position}", describe(self.host, op)));
                    let old = self.host.operand(op, position).ok_or_else(lacks)?;
                    // A value that the op uses already is sure to be visible there.
                    let new = self.host.operands(op).find(|&other| other != old).unwrap_or(old);
                    [new, old].into_iter().try_for_each(|value| self.set_operand(op, position, value))?;
                }
                TypedPart::Function => {}
            }
        }
        Ok(())
    }

    fn cast(&mut self, value: H::Value, ty: H::Type, block: H::Block, after: Option<H::Op>) -> Result<(), HostFault> {
        let (trial, edit) = (self.trial.of(HostRule::Casts), format!("`create_cast` of {value:?}"));
        let Ok(cast) = self.host.create_cast(value, ty) else { return self.compare(HostRule::Casts, &edit) };
        trial.ensure(self.host.is_cast(cast), || format!("`is_cast` does not know the op from {edit}"))?;
        let facts = Facts {
            name: self.host.op_name(cast),
            operands: vec![value],
            results: results(self.host, cast).collect(),
            result_types: vec![ty],
            attrs: self.names.iter().map(|name| self.host.attr(cast, name.1)).collect(),
            regions: Vec::new(),
        };
        self.model.ops.insert(cast, facts);
        let ops = self.model.blocks.entry(block).or_default();
        ops.insert(ops.iter().position(|&op| Some(op) == after).map_or(0, |position| position + 1), cast);
        self.compare(HostRule::Casts, &edit)?;
        self.erase(cast)
    }

    fn set_type(&mut self, op: H::Op, value: H::Value, ty: H::Type) -> Result<(), HostFault> {
        self.trial.of(HostRule::Signatures);
        let outcome = self.host.set_type(&TypeChange::new(op, TypedPart::Value(value), ty));
        outcome.map_err(|error| self.refused("set_type", &error))?;
        let found = self.host.value_type(value);
        self.trial.ensure(found == ty, || format!("after `set_type`, {value:?} has the type {found:?}, not {ty:?}"))?;
        let typed = self.model.ops.values_mut().flat_map(|facts| facts.results.iter().zip(&mut facts.result_types));
        typed.filter(|result| *result.0 == value).for_each(|result| *result.1 = ty);
        self.compare(HostRule::Signatures, "`set_type`")
    }

    fn set_operand(&mut self, op: H::Op, position: usize, value: H::Value) -> Result<(), HostFault> {
        self.trial.of(HostRule::Signatures);
        self.host.set_operand(op, position, value).map_err(|error| self.refused("set_operand", &error))?;
        self.model.ops.entry(op).and_modify(|facts| facts.operands[position] = value);
        self.compare(HostRule::Signatures, "`set_operand`")
    }

    fn refused(&self, method: &str, error: &HostError) -> HostFault {
        self.trial.fault(format!("`{method}` refused a change that `signature_changes` gave: {error}"))
    }
}
