//! Which ops may run where they would not have, such as before a loop that may take no turn.
//!
//! A loaded definition says so with `effects pure`. The built-in ops are listed here, since for some it depends on their
//! operands.

use pdlvm_ir::{Module, Op};

use crate::scalars::signed;

pub(crate) fn is_pure(module: &Module, op: Op) -> bool {
    module.is_removable(op) && module.walk(op).all(|op| is_speculatable(module, op))
}

/// It leaves aside the ops in `op`.
fn is_speculatable(module: &Module, op: Op) -> bool {
    let constant = |position| {
        let attr = module.constant_value(module.operand(op, position)?)?;
        signed(module, module.context().splat_element(attr))
    };
    let is_none_of =
        |position, numbers: &[i8]| constant(position).is_some_and(|it| numbers.iter().all(|&n| it != n.into()));
    match module.op_name_text(op).split_once('.').unwrap_or_default() {
        ("arith", "divui" | "ceildivui" | "remui") => is_none_of(1, &[0]),
        ("arith", "divsi" | "ceildivsi" | "floordivsi" | "remsi") => is_none_of(1, &[0, -1]),
        // With any other step, the counter may wrap and never reach the bound.
        ("scf", "for") => constant(2) == Some(1.into()),
        ("index", name) => !name.contains("div") && !name.starts_with("rem"),
        ("tensor", name) => !matches!(name, "dim" | "generate"),
        ("arith" | "math" | "complex", _) | ("scf", "if" | "yield") => true,
        ("builtin", "unrealized_conversion_cast") | ("func", "constant") | ("ub", "poison") => true,
        _ => module.is_defined_as_pure(op),
    }
}
