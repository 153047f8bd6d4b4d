//! The natives on pdlvm's own IR: those of any host, and those that only this IR can answer.

mod constants;
pub(crate) mod containers;
pub(crate) mod flags;
pub(crate) mod ods;
pub(crate) mod ops;
pub(crate) mod permutations;
pub(crate) mod purity;
pub mod reference;
pub(crate) mod reshaping;
pub(crate) mod retype;
mod transpose;
pub(crate) mod types;

use pdl_vm::Natives;
use pdlvm_ir::{Attr, Module};

/// All standard natives. To those of [`for_host`](crate::for_host) it adds the ones on poison, arrays, dictionaries, MLIR's
/// own types, regions and conversion, and it refuses a misspelt flag.
pub fn for_module() -> Natives<'static, Module> {
    let mut natives = crate::table::for_module();
    natives
        .constraint("has_flag", |module: &Module, set: Attr, name: Attr| flags::has_flag(module.context(), set, name))
        .check_literal("has_flag", 1, flags::check_flag)
        .check_literal("flags_union", 1, flags::check_flag_or_set)
        .check_literal("flags_without", 1, flags::check_flag_or_set);
    ods::declare_literals(&mut natives);
    crate::finish(natives)
}
