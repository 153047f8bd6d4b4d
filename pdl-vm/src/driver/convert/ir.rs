//! Conversion of a [`pdlvm_ir::Module`].

use pdlvm_ir::{Module, NewOp, Op, Type, Value};

use super::{CastIr, Convert};
use crate::HostError;

const CAST: &str = "builtin.unrealized_conversion_cast";

impl CastIr for Module {
    fn create_cast(&mut self, value: Value, ty: Type) -> Result<Op, HostError> {
        let block = self.defining_block(value).ok_or_else(|| HostError::new("no block has a place for the cast"))?;
        if !self.has_room_for_op(1, 1) {
            return Err(HostError::new("the module is full"));
        }
        let next = self.defining_op(value).map_or(self.first_op(block), |definition| self.next_op(definition));
        let (operands, result_types) = ([value], [ty]);
        let mut parts = NewOp::new(self.context_mut().op_name(CAST));
        (parts.operands, parts.result_types, parts.location) = (&operands, &result_types, self.value_location(value));
        let cast = self.create_op(&parts);
        match next {
            Some(next) => self.insert_before(cast, next),
            None => self.append_op(block, cast),
        }
        Ok(cast)
    }

    fn is_cast(&self, op: Op) -> bool {
        self.op_name_text(op) == CAST
    }
}

impl Convert<Module> {
    /// A driver that turns the first type of each rule into the second, also as the element type of a shaped type. The
    /// first rule for the outermost type counts, and rules do not chain. Any other type stays as it is.
    pub fn with_rules(rules: impl IntoIterator<Item = (Type, Type)>) -> Self {
        let rules: Vec<_> = rules.into_iter().collect();
        Self::new(move |module, ty| follow_rules(&rules, module, ty))
    }
}

/// It recurses no deeper than types may nest.
fn follow_rules(rules: &[(Type, Type)], module: &mut Module, ty: Type) -> Option<Type> {
    let element = module.context().element_type(ty);
    match rules.iter().find(|rule| rule.0 == ty) {
        Some(rule) => Some(rule.1),
        None if element == ty => Some(ty),
        None => match follow_rules(rules, module, element)? {
            same if same == element => Some(ty),
            converted => module.context_mut().with_element_type(ty, converted),
        },
    }
}
