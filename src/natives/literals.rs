//! The names, predicates and flags that the standard natives take, so that linking can refuse a misspelt one.

use pdl_vm::{Natives, RewriteError};
use pdlvm_ir::{Attr, Context, Module};

use super::{floats, integers, scalars};

const OPERATIONS: &[&str] = &["add", "sub", "mul", "shl"];
const OPERATIONS_WITH_SIGN: &[&str] = &["sadd", "uadd", "ssub", "usub", "smul", "umul", "sshl", "ushl"];

pub(super) fn declare(natives: &mut Natives<'_, Module>) {
    let predicates = [
        ("int_cmp", &integers::PREDICATES[..]),
        ("swap_cmpi_predicate", &integers::PREDICATES),
        ("invert_cmpi_predicate", &integers::PREDICATES),
        ("float_cmp", &floats::PREDICATES),
    ];
    for (native, names) in predicates {
        natives.check_literal(native, 0, move |ir, literal| match scalars::case(ir.context(), literal, names) {
            Some(_) => Ok(()),
            None => Err(refusal(ir.context(), literal, names, &format!(", or their numbers 0 to {}", names.len() - 1))),
        });
    }
    for (native, position, names) in [("int_overflows", 0, OPERATIONS_WITH_SIGN), ("int_breaks_flags", 1, OPERATIONS)] {
        natives.check_literal(native, position, move |ir, literal| match ir.context().string_value(literal) {
            Some(name) if names.contains(&name) => Ok(()),
            _ => Err(refusal(ir.context(), literal, names, "")),
        });
    }
    natives.check_literal("has_flag", 1, |ir, literal| check_flag(ir.context(), literal));
}

/// A dialect with no definition may have any flag, so a word is refused here only if it is all but a known flag.
fn check_flag(context: &Context, literal: Attr) -> Result<(), RewriteError> {
    let known = context.dialects().flag_names();
    let is_word = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
    match context.string_value(literal) {
        Some(name) if known.contains(&name) => Ok(()),
        Some(name) if is_word(name) && known.iter().all(|flag| distance(flag, name) > 1 + flag.len() / 6) => Ok(()),
        _ => Err(refusal(context, literal, &known, ", and the flags of each dialect that `--dialect` loads")),
    }
}

/// Whether the set `flags` has the flag called `name`.
///
/// # Errors
/// If the set is of a known dialect, and no known dialect has such a flag. Linking cannot tell that.
pub(super) fn has_flag(context: &Context, flags: Attr, name: Attr) -> Result<bool, RewriteError> {
    let Some(text) = context.string_value(name) else { return Ok(false) };
    if context.lacks_flag_name(flags, text) {
        let known = context.dialects().flag_names();
        if !known.contains(&text) {
            let message =
                format!("no known dialect has the flag `{text}`, which `{}` is tested for", context.attr_text(flags));
            return Err(RewriteError::new(message).with_help(suggestion(text, &known)));
        }
    }
    Ok(context.has_flag(flags, text) == Some(true))
}

fn refusal(context: &Context, literal: Attr, names: &[&str], others: &str) -> RewriteError {
    let error = RewriteError::new(format!("it takes {}{others}", quoted(names).join(", ")));
    match context.string_value(literal) {
        Some(written) => error.with_help(suggestion(written, names)),
        None => error.with_help("write the name as a string"),
    }
}

fn suggestion(written: &str, names: &[&str]) -> String {
    let least = names.iter().map(|name| distance(name, written)).min();
    let nearest: Vec<&str> = names.iter().copied().filter(|name| Some(distance(name, written)) == least).collect();
    format!("did you mean {}?", quoted(&nearest).join(" or "))
}

fn distance(known: &str, written: &str) -> usize {
    // Edit distance takes quadratic time, and no name is this long.
    strsim::osa_distance(&known.to_lowercase(), &written[..written.floor_char_boundary(200)].to_lowercase())
}

fn quoted(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("`\"{name}\"`")).collect()
}
