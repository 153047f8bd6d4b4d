//! Finds the attribute that is a constant-like op's value.
//!
//! In MLIR the op's folder says which that is, and it may be none of them: `spirv.ARM.GraphConstant` holds only the
//! number of a constant that is kept elsewhere. So an attribute is taken only where its name or its type speaks for it.

use super::OpTraits;
use super::definition::OpDef;
use super::sort::Sort;
use super::table::OpInfo;
use crate::{Attr, AttrKind, Module, Op};

/// MLIR's ops whose folders give their only attribute, although neither its name nor its type says so.
const FOLD_TO_THEIR_ATTRIBUTE: [&str; 3] = ["llvm.blockaddress", "llvm.mlir.addressof", "shape.const_witness"];

impl OpDef {
    /// The position of the attribute that is the value of every constant-like op called `op_name`.
    pub(super) fn value_attr(&self, op_name: &str) -> Option<usize> {
        self.attr_position("value").or_else(|| {
            let is_value = |&only: &usize| {
                matches!(self.attrs[only].sort, Sort::Elements(_)) || FOLD_TO_THEIR_ATTRIBUTE.contains(&op_name)
            };
            self.only_attr().filter(is_value)
        })
    }

    /// The position of the attribute that the op always has, if there is exactly one.
    fn only_attr(&self) -> Option<usize> {
        let mut present = (0..self.attrs.len()).filter(|&position| !self.attrs[position].optional);
        present.next().filter(|_| present.next().is_none())
    }
}

impl OpInfo {
    /// The value of `op`, which is constant-like.
    #[inline]
    pub(crate) fn constant(&self, module: &Module, op: Op) -> Option<Attr> {
        let context = module.context();
        let attr = |position: usize| context.dict_get(module.properties(op), self.names[position]);
        if let Some(position) = self.def.value_attr(module.op_name_text(op)) {
            return attr(position);
        }
        if !self.def.traits.contains(OpTraits::NEEDS_RESULTS) {
            // Such a definition does not describe the op, as when its dialect keeps no attributes as properties.
            return module.attr_named(op, "value");
        }
        let only = self.def.only_attr()?;
        let (attr, ty) = (attr(only)?, module.value_type(module.result(op, 0)?));
        let is_open = matches!(self.def.attrs[only].sort, Sort::Any | Sort::Typed | Sort::AnyDialect);
        let is_dialects = is_open && matches!(context.attr_kind(attr), AttrKind::Opaque { .. });
        (context.attr_type(attr) == Some(ty) || is_dialects || context.is_poison_attr(attr)).then_some(attr)
    }
}
