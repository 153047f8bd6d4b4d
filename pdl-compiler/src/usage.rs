//! Shows how a `pdl` op is written, for an error on its line. The parser knows only which token it wanted next.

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
    let is_about_form =
        ["expected", "`!pdl.", "numbers of operands and types"].iter().any(|words| message.contains(words));
    let start = text.get(..offset).filter(|_| is_about_form)?.rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next()?.trim_start();
    let op = if line.starts_with('%') { line.split_once('=')?.1.trim_start() } else { line };
    let name = op.split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c)).next()?;
    let name = name.strip_prefix("pdl.").or_else(|| text[..start].contains("pdl.pattern").then_some(name))?;
    USAGE.iter().find(|usage| usage.0 == name).map(|usage| usage.1)
}
