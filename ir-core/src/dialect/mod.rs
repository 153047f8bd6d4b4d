//! What is known about each kind of op.
//!
//! A definition is data, read from a `.dialect` file into an [`OpDef`] that belongs to no context. Interning an op's
//! name binds its definition to the context, so that every later question is a table lookup.

mod conform;
mod constant;
mod constraint;
mod definition;
mod effects;
mod enums;
mod examples;
mod file;
mod flags;
mod format;
#[cfg(feature = "import")]
mod import;
mod infer;
mod memo;
mod registry;
mod segments;
mod sort;
mod table;
mod template;
mod traits;
mod type_rules;
mod view;

pub(crate) use conform::{counted, sizes_in};
pub(crate) use definition::{Facts, OpDef};
pub use file::DialectError;
pub(crate) use format::Stencils;
#[cfg(feature = "import")]
pub use import::{Import, ImportError, ImportedOp};
pub(crate) use memo::{Likeness, Memo};
pub use registry::Dialects;
pub(crate) use registry::dialect_of;
pub(crate) use table::{OpInfo, OpTable};
pub use template::OpTemplate;
pub use traits::OpTraits;
pub(crate) use type_rules::{compatible_shapes, dimensions, element_count, element_type};
pub use view::{AttrDefinition, GroupDefinition, OpDefinition};

/// An op does not fit its definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DefinitionError {
    message: String,
}

impl DefinitionError {
    /// `fault` continues a sentence that starts with the op's name.
    #[cold]
    fn new(op_name: &str, fault: &str) -> Self {
        Self { message: format!("`{op_name}` {fault}") }
    }
}
