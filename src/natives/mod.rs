//! The standard natives, with which patterns compute and ask what PDL alone cannot.
//!
//! A native fails quietly on an argument of the wrong sort. A splat acts as its scalar, and is never expanded.
//!
//! ```
//! let mut natives = pdlvm::natives::standard();
//! natives.retain(|name| name.starts_with("int_"));
//! assert_eq!(natives.signature("int_add").unwrap().to_string(), "(attr, attr) -> attr");
//! ```

mod containers;
mod floats;
mod integers;
mod literals;
mod ops;
mod reference;
mod scalars;
mod table;
mod types;

use pdl_vm::Natives;
use pdlvm_ir::Module;

#[doc(hidden)]
pub use reference::{Description, descriptions, markdown_tables, pdll_declarations};

/// All standard natives. A host may keep some with [`Natives::retain`], and add or replace others.
pub fn standard() -> Natives<'static, Module> {
    let mut natives = Natives::new();
    table::register(&mut natives);
    literals::declare(&mut natives);
    natives.promise_stateless().mark_standard();
    natives
}
