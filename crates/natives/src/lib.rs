//! The standard natives, with which patterns compute and ask what PDL alone cannot.
//!
//! A host says how it stores constants by implementing [`ConstantIr`], and gets the natives from [`for_host`]. A native
//! fails quietly on an argument of the wrong sort. A splat acts as its scalar, and is never expanded.
//!
//! ```
//! use pdl_vm::Entity;
//! use pdlvm_natives::ConstantIr;
//!
//! fn sums_wrap<H: ConstantIr>(host: &mut H) -> bool {
//!     let [a, b, sum] = ["100 : i8", "101 : i8", "-55 : i8"].map(|text| Entity::Attr(host.resolve_attr(text).unwrap()));
//!     pdlvm_natives::for_host().call("int_add", host, &[a, b]).unwrap() == Some(vec![sum])
//! }
//!
//! # #[cfg(feature = "ir")]
//! assert!(sums_wrap(&mut pdlvm_ir::Module::new(pdlvm_ir::Context::new())));
//! ```
#![forbid(unsafe_code)]

mod bits;
mod casts;
mod elements;
mod float_format;
mod floats;
#[cfg(feature = "ir")]
#[doc(hidden)]
pub mod foreign;
mod host;
mod integers;
mod literals;
#[cfg(feature = "ir")]
mod module;
mod nesting;
mod numbers;
mod scalars;
mod shapes;
mod table;

use pdl_vm::Natives;

pub use float_format::FloatFormat;
pub use host::ConstantIr;
#[cfg(feature = "ir")]
pub use module::for_module;
#[cfg(feature = "ir")]
#[doc(hidden)]
pub use module::reference;

/// The standard natives that run on any host, which are all that `std:arith` calls. A host may keep some with
/// [`Natives::retain`], and add or replace others.
pub fn for_host<'n, H: ConstantIr + 'n>() -> Natives<'n, H> {
    finish(table::for_host())
}

/// Declares what linking and the drivers need to know of the table's natives.
fn finish<'n, H: ConstantIr + 'n>(mut natives: Natives<'n, H>) -> Natives<'n, H> {
    for &(name, declared, tried) in table::NAMES {
        // With an op's parent, a pattern can reach the function and edit it.
        if name != "parent_op" {
            natives.promise_local(name);
        }
        if declared != name {
            natives.alias(declared, name);
        }
        if natives.signature(name).is_some_and(table::has_two_names) {
            natives.alias(tried, name);
        }
    }
    literals::declare(&mut natives);
    natives.mark_standard();
    natives
}
