//! What is known about each kind of op.
//!
//! A definition is data, read from a `.dialect` file into an [`OpDef`] that belongs to no context. Interning an op's
//! name binds its definition to the context, so that every later question is a table lookup.
//!
//! The files form layers, each of which uses only those before it: the parts of a definition (`constraint`, `sort`,
//! `relation`), the `definition`, its `type_rules` and `format`, the reader (`file`), the `registry`, the `table` of bound
//! definitions, and what uses that table on ops (`conform`, `infer`, `retyping`). What only code can say of the built-in
//! dialects is in `computed`, `linalg` and `llvm_types`.

mod computed;
mod condition;
pub(crate) mod conform;
mod constant;
pub(crate) mod constraint;
pub(crate) mod definition;
mod effects;
pub(crate) mod enums;
mod equivalence;
pub(crate) mod error;
mod examples;
mod file;
mod flags;
pub(crate) mod format;
#[cfg(feature = "import")]
mod import;
mod infer;
mod linalg;
mod line;
mod llvm_types;
mod registry;
pub(crate) mod relation;
mod retyping;
mod segments;
pub(crate) mod sort;
mod spellings;
pub(crate) mod table;
mod template;
mod traits;
pub(crate) mod type_rules;
mod view;

pub use condition::Condition;
pub(crate) use conform::sizes_in;
pub(crate) use definition::Facts;
pub use equivalence::is_commutative;
pub(crate) use error::counted;
pub use error::{DefinitionError, DialectError};
#[cfg(feature = "import")]
pub use import::{Import, ImportError, ImportedOp, Included, Subject};
pub(crate) use linalg::{Body, default_maps};
pub(crate) use llvm_types::Members;
pub use registry::Dialects;
pub(crate) use registry::dialect_of;
pub use retyping::{Retyping, Typed};
pub(crate) use spellings::Spellings;
pub(crate) use table::{OpInfo, OpTable};
pub use template::OpTemplate;
pub use traits::OpTraits;
pub(crate) use type_rules::{compatible_shapes, dimensions, element_count, element_type};
pub use view::{AttrDefinition, GroupDefinition, OpDefinition};
