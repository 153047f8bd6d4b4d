//! An IR with MLIR's structure and text form, stored for fast rewriting.
//!
//! A [`Context`] interns names, types and attributes, so their equality is one integer compare. A [`Module`] owns a
//! context and the tables of ops, values, blocks and regions.
//!
//! ```
//! use pdlvm_ir::{Context, Module, PrintOptions};
//!
//! let text = "func.func @f(%x: i8) -> i8 { %0 = arith.andi %x, %x : i8  return %0 : i8 }";
//! let mut module = Module::parse(Context::new(), "f.mlir", text)?;
//! let and = module.walk(module.root()).find(|&op| module.op_name_text(op) == "arith.andi").unwrap();
//! module.replace_uses(module.result(and, 0).unwrap(), module.operand(and, 0).unwrap());
//! module.erase_op(and)?;
//! module.verify()?;
//! assert!(module.to_text(&PrintOptions::default()).contains("return %arg0 : i8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod attributes;
mod bits;
mod constants;
mod context;
mod diagnostic;
mod dialect;
mod dictionary;
mod elements;
mod handles;
mod interner;
mod lex;
pub mod limits;
mod line_index;
mod location;
pub mod matchers;
mod memo;
mod module;
mod resources;
mod shapes;
mod text;
mod types;
mod verify;

pub use attributes::AttrKind;
pub use bits::Bits;
pub use context::Context;
#[doc(hidden)]
pub use diagnostic::result_names::{chosen_name, result_name};
#[doc(hidden)]
pub use diagnostic::usage::{any_of, nearest, nearest_ops};
pub use diagnostic::{Diagnostic, Place, Source};
#[doc(hidden)]
pub use dialect::Condition;
pub use dialect::{
    AttrDefinition, DefinitionError, DialectError, Dialects, GroupDefinition, OpDefinition, OpTemplate, OpTraits,
};
#[cfg(feature = "import")]
pub use dialect::{Import, ImportError, ImportedOp};
#[cfg(feature = "import")]
#[doc(hidden)]
pub use dialect::{Included, Subject};
#[doc(hidden)]
pub use dialect::{Retyping, Typed, is_commutative};
pub use handles::{Attr, Block, Dict, Name, Op, OpName, Region, Type, Value};
pub use lex::ParseError;
pub use line_index::Position;
pub use location::{Location, LocationKind};
pub use module::{Module, NewOp, StillUsed, Use};
pub use shapes::{filter_types_out, insert_types};
#[doc(hidden)]
pub use text::reprint;
pub use text::{
    AffineConstraint, AffineExpr, AffineMap, AffineSet, OpParser, OpPrinter, OpSyntax, PrintOptions, Unprintable,
    ValueName,
};
pub use types::{Dim, FloatKind, Signedness, TypeKind};
pub use verify::VerifyError;
