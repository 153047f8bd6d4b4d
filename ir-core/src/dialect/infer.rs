//! Infers a new op's result types from its operands and properties, where MLIR would.

use super::definition::Facts;
use super::error::DefinitionError;
use super::relation::TypeRule;
use super::table::{OpInfo, Shortcut};
use super::traits::OpTraits;
use super::type_rules::Signature;
use crate::{Context, Dict, Module, OpName, Type, Value};

type Types = smallvec::SmallVec<[Type; 1]>;

impl Module {
    /// The result types of a new op whose name has [`OpTraits::INFERS_TYPES`].
    ///
    /// # Errors
    /// If an operand or attribute that the types follow from is missing or unfit.
    #[doc(hidden)]
    #[inline]
    pub fn infer_result_types(
        &mut self,
        name: OpName,
        operands: &[Value],
        properties: Dict,
    ) -> Result<Types, DefinitionError> {
        let context = self.context();
        let found = match context.op_table.rows[name.index()].shortcut {
            Shortcut::Operand(position) => operands.get(position as usize).map(|&value| self.value_type(value)),
            Shortcut::Attr(attr) => context.dict_get(properties, attr).and_then(|attr| context.attr_type(attr)),
            Shortcut::None => None,
        };
        match found {
            Some(ty) => Ok(Types::from_buf([ty])),
            None => self.infer_by_plan(name, operands, properties).map_err(|reason| {
                let fault = format!("has no result type that can be inferred, because it {reason}");
                DefinitionError::new(self.context().op_name_text(name), &fault)
            }),
        }
    }

    #[inline(never)]
    fn infer_by_plan(&mut self, name: OpName, operands: &[Value], properties: Dict) -> Result<Types, String> {
        let context = self.context();
        let info = context.op_info_with(name, |def| def.traits.contains(OpTraits::INFERS_TYPES));
        let info = info.ok_or("has no definition")?.clone();
        let def = &*info.def;
        if !def.traits.contains(OpTraits::INFERS_TYPES) {
            return Err("is not defined to infer its types".into());
        }
        let mut signature = Signature::default();
        signature.types.extend(operands.iter().map(|&value| self.value_type(value)));
        let sizes = info.sizes(context, &def.operands, properties);
        def.operands.split(operands.len(), sizes, "operand", |span| signature.spans.push(span))?;
        if def.facts.contains(Facts::COMPUTES_TYPES) {
            return self.interned_computed_types(name, operands, properties).map(Types::from_vec);
        }
        signature.spans.resize(def.slot_count(), 0..0);
        info.add_attr_types(context, properties, &mut signature);
        if let Err(rule) = signature.derive(self.context_mut(), (def, &info.built), &def.inference, |_| 1) {
            return Err(info.unfit_source(self.context(), rule, &signature));
        }
        Ok(def.result_slots().flat_map(|slot| signature.of(slot)).copied().collect())
    }
}

impl OpInfo {
    /// Why `rule` gave no type.
    #[cold]
    pub(crate) fn unfit_source(&self, context: &Context, rule: TypeRule, signature: &Signature) -> String {
        let (target, source) = (self.def.describe(rule.target), self.def.describe(rule.source));
        let found = match signature.of(rule.source) {
            [] => "is missing or has no type".into(),
            types => format!("is {}", context.quote_types(types)),
        };
        format!("gives {target} {} of {source}, which {found}", rule.relation.in_words())
    }
}
