//! Says what the author probably meant: how a `pdl` op is written, or which name was mistyped. The parser knows only
//! which token it wanted next.

use crate::Dialects;

/// Edit distance takes quadratic time, and no one mistypes a name this long.
const MAX_NAME: usize = 200;

/// Each op's name without `pdl.`, and its usual spellings.
const USAGE: [(&str, &str); 13] = [
    ("pattern", "write `pdl.pattern @name : benefit(1) { ... }`; the name may be left out"),
    (
        "operation",
        "write `%op = operation \"arith.addi\"(%x, %y : !pdl.value, !pdl.value) {\"name\" = %a} -> (%t : !pdl.type)`\n\
         each part is a variable: `%x = operand`, `%y = result 0 of %other`, `%a = attribute = 0 : i32`, `%t = type : i32`",
    ),
    (
        "attribute",
        "write `attribute` for any, `attribute = 0 : i32` for a constant, or `attribute : %t` for any of a type",
    ),
    ("operand", "write `operand` for any value, or `operand : %t` after `%t = type : i32`"),
    ("operands", "write `operands` for any values, or `operands : %ts` after `%ts = types`"),
    ("type", "write `type` for any, or `type : i32` for a constant"),
    ("types", "write `types` for any, or `types : [i32, i64]` for constants"),
    ("result", "write `%x = result 0 of %op`"),
    ("results", "write `%xs = results of %op`, or `%xs = results 1 of %op -> !pdl.range<value>` for one group"),
    ("replace", "write `replace %op with (%x : !pdl.value)` for values, or `replace %op with %new` for an op"),
    ("rewrite", "write `rewrite %root { ... }`, or `rewrite %root with \"native\"(%x : !pdl.value)`"),
    (
        "apply_native_constraint",
        "write `apply_native_constraint \"is_zero\"(%a : !pdl.attribute)`; the types of any results follow a `:`",
    ),
    ("apply_native_rewrite", "write `%b = apply_native_rewrite \"int_neg\"(%a : !pdl.attribute) : !pdl.attribute`"),
];

/// The usage of the op that starts the line of `offset`, if that is in a pattern and `message` is about its form.
pub(crate) fn of_op_at(text: &str, offset: usize, message: &str) -> Option<&'static str> {
    let is_about_form = ["expected", "`!pdl.", "numbers of operands and types", "the names before it"]
        .iter()
        .any(|words| message.contains(words));
    let start = text.get(..offset).filter(|_| is_about_form)?.rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next()?.trim_start();
    let op = if line.starts_with('%') { line.split_once('=')?.1.trim_start() } else { line };
    let name = op.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).next()?;
    let name = name.strip_prefix("pdl.").or_else(|| text[..start].contains("pdl.pattern").then_some(name))?;
    USAGE.iter().find(|usage| usage.0 == name).map(|usage| usage.1)
}

/// What the syntax error with this `message` at `offset` may come from.
pub(crate) fn guess(text: &str, offset: usize, message: &str) -> Option<String> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |newline| newline + 1);
    let help = if ["#include", "Pattern ", "Constraint ", "Rewrite "].iter().any(|word| text[start..].starts_with(word))
    {
        "if this is PDLL, give the file the extension `.pdll`"
    } else if message.ends_with("has type `!pdl.operation`, but is used here as `!pdl.value`") {
        "an op is not a value: name its result first, with `%y = result 0 of %op`"
    } else if message == "`pdl` has no such type" {
        "there are `!pdl.operation`, `!pdl.value`, `!pdl.type`, `!pdl.attribute`, and ranges such as `!pdl.range<value>`"
    } else {
        let name = message.split_once("unknown op `")?.1.strip_suffix('`')?;
        let is_in_pattern = name == "pattern" || text[..start].contains("pdl.pattern");
        let name = if is_in_pattern && !name.contains('.') { format!("pdl.{name}") } else { name.to_owned() };
        return nearest_ops(&Dialects::default(), &name)
            .filter(|near| near.0 <= 2)
            .map(|near| format!("did you mean {}?", any_of(&near.1)));
    };
    Some(help.to_owned())
}

/// What a pattern lacks, if the verifier's `message` is about that.
pub(crate) fn of_invalid(message: &str) -> Option<&'static str> {
    let lacks_rewrite = message.contains("`pdl.pattern`") && message.ends_with("must end in a terminator");
    lacks_rewrite.then_some("end the pattern with `rewrite %root { ... }`")
}

/// The candidate nearest to `name`, and how many edits away it is.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<(usize, &'c str)> {
    let name = Some(name).filter(|name| name.len() < MAX_NAME)?.to_lowercase();
    candidates.into_iter().map(|known| (strsim::damerau_levenshtein(&known.to_lowercase(), &name), known)).min()
}

/// How many edits `name` is from the nearest ops of its dialect, and a few of those.
pub fn nearest_ops<'d>(dialects: &'d Dialects, name: &str) -> Option<(usize, Vec<&'d str>)> {
    let names = dialects.op_names(name.split_once('.')?.0);
    let least = nearest(name, names.iter().copied())?.0;
    let ties = names.iter().filter_map(|&known| nearest(name, [known])).filter(|near| near.0 == least);
    Some((least, ties.take(3).map(|near| near.1).collect()))
}

/// The `names`, quoted and joined with `or`.
pub fn any_of(names: &[&str]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(" or ")
}
