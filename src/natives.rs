//! The standard natives, with which patterns compute and ask what PDL alone cannot.
//!
//! A native fails quietly on an argument of the wrong sort. A splat acts as its scalar, and is never expanded. For an IR
//! of your own, use the package `pdlvm-natives`.
//!
//! ```
//! let mut natives = pdlvm::natives::standard();
//! natives.retain(|name| name.starts_with("int_"));
//! assert_eq!(natives.signature("int_add").unwrap().to_string(), "(attr, attr) -> attr");
//! ```

use pdl_vm::Natives;
use pdlvm_ir::Module;

#[doc(hidden)]
pub use pdlvm_natives::reference::{Description, descriptions, markdown_tables, pdll_declarations};

/// All standard natives. A host may keep some with [`Natives::retain`], and add or replace others.
pub fn standard() -> Natives<'static, Module> {
    pdlvm_natives::for_module()
}
