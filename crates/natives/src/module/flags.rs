//! Tells a misspelt flag from one that a set lacks, by the flags of the dialects that a module knows.

use pdl_vm::RewriteError;
use pdlvm_ir::{Attr, Context, Module};

use crate::literals::{distance, refusal, suggestion};

/// A dialect with no definition may have any flag, so a word is refused here only if it is all but a known flag.
pub(super) fn check_flag(module: &Module, literal: Attr) -> Result<(), RewriteError> {
    let context = module.context();
    let known = context.dialects().flag_names();
    let is_word = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
    match context.string_value(literal) {
        Some(name) if known.contains(&name) => Ok(()),
        Some(name) if is_word(name) && known.iter().all(|flag| distance(flag, name) > 1 + flag.len() / 6) => Ok(()),
        _ => Err(refusal(module, literal, &known, ", and the flags of each dialect that `--dialect` loads")),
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
