//! What is known about each kind of op.

use std::ops::Range;

use crate::{Attr, AttrKind, Context, Dict, Module, Name, Op, OpName, Type, Value};

bitflags::bitflags! {
    /// Facts about every op of one name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OpTraits: u32 {
        /// The op has a definition.
        const DEFINED = 1 << 0;
        /// It ends a block.
        const TERMINATOR = 1 << 1;
        /// Its one result is the constant in its attribute.
        const CONSTANT_LIKE = 1 << 2;
        /// Its result types follow from its operands and attributes.
        const INFERS_TYPES = 1 << 3;
        /// It has at least one result.
        const NEEDS_RESULTS = 1 << 4;
    }
}

/// An op does not fit its definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DefinitionError {
    message: String,
}

/// How to turn values for a fixed list of attribute names into the dictionaries of a new op.
#[derive(Clone, Debug)]
pub struct OpTemplate {
    name: OpName,
    attr_names: Box<[Name]>,
}

impl OpTemplate {
    /// The name of the ops that it makes.
    #[inline]
    pub fn name(&self) -> OpName {
        self.name
    }
}

#[derive(Default)]
pub(crate) struct OpTable {
    traits: Vec<OpTraits>,
}

impl Context {
    /// Looks up the definition of a name that was just interned.
    pub(crate) fn register_op_name(&mut self, _name: OpName) {
        self.op_table.traits.push(OpTraits::empty());
    }

    /// What is known of every op called `name`.
    #[inline]
    pub fn op_traits(&self, name: OpName) -> OpTraits {
        self.op_table.traits[name.index()]
    }

    /// Prepares to create ops called `name` with these distinct attribute names.
    pub fn op_template(&mut self, name: OpName, attr_names: &[Name]) -> OpTemplate {
        OpTemplate { name, attr_names: attr_names.into() }
    }

    /// The properties and the discardable attributes of a new op, given a value for each of the template's names.
    /// Inherent attributes become properties, and defaults are filled in.
    ///
    /// # Errors
    /// If an inherent attribute is of the wrong sort.
    #[inline]
    pub fn fill_template(&mut self, template: &OpTemplate, values: &[Attr]) -> Result<(Dict, Dict), DefinitionError> {
        Ok((Dict::EMPTY, self.dict(template.attr_names.iter().copied().zip(values.iter().copied()))))
    }
}

impl Module {
    /// Appends to `types` the result types of a new op whose name has [`OpTraits::INFERS_TYPES`].
    ///
    /// # Errors
    /// If an operand or attribute that the types follow from is missing or unfit.
    pub fn infer_result_types(
        &mut self,
        name: OpName,
        _operands: &[Value],
        _properties: Dict,
        _types: &mut Vec<Type>,
    ) -> Result<(), DefinitionError> {
        Err(DefinitionError { message: format!("`{}` has no definition", self.context().op_name_text(name)) })
    }

    /// Whether `op` could go if nothing used it: it is no terminator or symbol, and it and all ops in it at most read
    /// memory or allocate their own results.
    #[inline]
    pub fn is_removable(&self, _op: Op) -> bool {
        false
    }

    /// The positions of each group of operands, if the op has sized segments.
    pub fn operand_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, "operandSegmentSizes")
    }

    /// The positions of each group of results, if the op has sized segments.
    pub fn result_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, "resultSegmentSizes")
    }

    fn segments(&self, op: Op, property: &str) -> Option<impl Iterator<Item = Range<usize>>> {
        let context = self.context();
        let sizes = context.dict_get(self.properties(op), context.find_name(property)?)?;
        let AttrKind::DenseArray { values, .. } = context.attr_kind(sizes) else { return None };
        Some(values.iter().scan(0usize, |end, size| {
            let start = *end;
            *end = start.saturating_add(size.to_u64()? as usize);
            Some(start..*end)
        }))
    }
}
