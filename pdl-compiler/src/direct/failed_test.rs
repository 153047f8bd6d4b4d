//! Words the first test that failed: what the pattern wants, and what the IR has.

use std::collections::BTreeSet;

use pdl_vm::{Entity, Host, Kind, counted};

use super::{Miss, Reason};
use crate::pattern::{BlockVar, Condition, Def, Pattern, Search, Site, Test, Var};

/// A [`Miss`] in words.
pub struct FailedTest<H: Host> {
    /// What `pdlvm explain --json` calls this sort of test.
    pub sort: &'static str,
    /// What the pattern wants.
    pub wants: String,
    /// What the IR has.
    pub found: String,
    /// Where the pattern asks for it.
    pub site: Site,
    /// The op at which it was found.
    pub op: H::Op,
    /// What might fix it.
    pub help: Option<String>,
}

impl<H: Host> FailedTest<H> {
    /// `attrs` are those of the op at which the test failed, if the host can list them.
    pub fn new(
        pattern: &Pattern,
        miss: &Miss<H>,
        host: &H,
        spell: &dyn Fn(&Entity<H>) -> String,
        attrs: Option<&[(&str, H::Attr)]>,
    ) -> Self {
        let variable = &pattern[miss.var];
        let quote = |entity: &Entity<H>| format!("`{}`", spell(entity));
        let op_name = |var: Var| match pattern.op_spec(var).and_then(|spec| spec.name.as_ref()) {
            Some(name) => format!("`{name}`"),
            None => "an op".to_owned(),
        };
        let block_name =
            |block: BlockVar| pattern[block].name.as_ref().map_or("the block".into(), |name| format!("`^{name}`"));
        let (mut site, mut op, mut help) = (pattern.site_of(miss.var), miss.op, None);
        let searched_block = pattern.searches.iter().find_map(|search| match *search {
            Search::InBlock { block, op } if op == miss.var => Some(block),
            _ => None,
        });
        let (sort, wants, found) = match &miss.reason {
            Reason::Name if let Some(block) = searched_block => {
                op = host.parent_block(op).and_then(|block| host.block_op(block)).unwrap_or(op);
                ("block", format!("{} directly in {}", op_name(miss.var), block_name(block)), "no such op".to_owned())
            }
            Reason::Name => ("name", op_name(miss.var), format!("`{}`", host.spell_op_name(host.op_name(miss.op)))),
            &Reason::OperandCount { wanted, at_least, found } => {
                let cure = pattern.in_language(
                    "an omitted operand list means none; a list of one `pdl.operands` takes any",
                    "`()` means no operands; leave the list out to take any",
                );
                help = (wanted == 0).then(|| cure.to_owned());
                ("operand-count", count(wanted, at_least, "operand"), found.to_string())
            }
            &Reason::ResultCount { wanted, at_least, found } => {
                let cure = pattern.in_language(
                    "an omitted result list means none; add `-> (%t : !pdl.type)`, with `%t = pdl.type` for any type",
                    "`-> ()` means no results; leave it out to take any",
                );
                help = (wanted == 0).then(|| cure.to_owned());
                ("result-count", count(wanted, at_least, "result"), found.to_string())
            }
            Reason::Group { entry } => {
                help =
                    Some("from the first range on, each entry of a list stands for one segment of the op".to_owned());
                let wants = format!("a segment that fits entry {} of the list", entry + 1);
                ("segment", wants, "none, or one of another size".to_owned())
            }
            Reason::NoAttr(name) => {
                let names = Vec::from_iter(attrs.into_iter().flatten().map(|entry| format!("`{}`", entry.0)));
                let found = if names.is_empty() { "none".to_owned() } else { format!("only {}", names.join(", ")) };
                ("attribute", format!("an attribute `{name}`"), found)
            }
            Reason::Untyped(attr) => ("type", "an attribute with a type".to_owned(), quote(&Entity::Attr(*attr))),
            Reason::NoProducer(found) => {
                let producer = variable.def.result_of().map_or_else(String::new, op_name);
                let found = match found {
                    Entity::Values(values) if values.is_empty() => "an empty range".to_owned(),
                    Entity::Values(_) => format!("{}, which starts with a block argument", quote(found)),
                    _ => format!("the block argument {}", quote(found)),
                };
                ("producer", format!("a result of {producer}"), found)
            }
            Reason::NoResult => {
                let wants = match variable.def {
                    Def::Result { position, .. } => {
                        help = Some("results count from 0".to_owned());
                        format!("result {position}")
                    }
                    Def::Results { group: Some(group), .. } if variable.kind == Kind::Value => {
                        format!("exactly one result in group {group}")
                    }
                    Def::Results { group: Some(group), .. } => format!("result group {group}"),
                    _ => "results".to_owned(),
                };
                ("result", wants, format!("an op with {}", counted(host.result_count(miss.op), "result")))
            }
            Reason::Differs { wanted, found } if variable.def.is_constant() => {
                let have_other_types = matches!((wanted, found), (&Entity::Attr(wanted), &Entity::Attr(found))
                    if host.attr_type(wanted) != host.attr_type(found));
                let cure = pattern.in_language(
                    "an attribute's type is part of it; to take any type, test it with a native such as `is_zero`",
                    "an attribute's type is part of it; a number with no type, such as `0`, matches in any type",
                );
                help = have_other_types.then(|| cure.to_owned());
                ("constant", quote(wanted), quote(found))
            }
            Reason::Differs { wanted, found } => {
                let is_bound = miss.bindings[miss.var.index()].is_some();
                let name = pattern.describe(miss.var);
                help = is_bound.then(|| format!("{name} is used twice, so both places must hold the same"));
                let (wanted, mut found) = (quote(wanted), quote(found));
                if wanted == found {
                    found = format!("another {found}");
                }
                ("equal", wanted, found)
            }
            Reason::NoUser => {
                ("user", format!("{} among the users of a shared value", op_name(miss.var)), "no user".to_owned())
            }
            Reason::UnwantedAttr(name) => {
                let found = attrs.into_iter().flatten().find(|entry| entry.0 == &**name);
                let found = found.map(|entry| format!("`{name} = {}`", spell(&Entity::Attr(entry.1))));
                ("attribute", format!("no attribute `{name}`"), found.unwrap_or_else(|| "one".to_owned()))
            }
            &Reason::NotConstant(value) => ("producer", "a constant".to_owned(), quote(&Entity::Value(value))),
            &Reason::Length { wanted, at_least, found } => {
                let noun = if variable.kind == Kind::Types { "type" } else { "value" };
                ("length", count(wanted, at_least, noun), found.to_string())
            }
            &Reason::RegionCount { wanted, found } => {
                ("region-count", count(wanted, true, "region"), found.to_string())
            }
            &Reason::BlockCount { region, wanted, found } => {
                help = Some("a region lists all its blocks; `{}` takes any region".to_owned());
                ("block-count", format!("{} in region {region}", counted(wanted, "block")), found.to_string())
            }
            &Reason::SuccessorCount { wanted, found } => {
                ("successor-count", counted(wanted, "successor"), found.to_string())
            }
            &Reason::ArgumentCount { block, wanted, at_least, found } => {
                site = pattern[block].site.clone();
                let wants = format!("{} of {}", count(wanted, at_least, "argument"), block_name(block));
                ("argument-count", wants, found.to_string())
            }
            &Reason::OtherBlock(block) => {
                help = Some(format!("{} is named twice, so both places must hold the same block", block_name(block)));
                ("equal", block_name(block), "another block".to_owned())
            }
            &Reason::NotInBlock(block) => {
                let found =
                    if miss.bindings[miss.var.index()].is_some() { "it in another block" } else { "no such op" };
                ("block", format!("{} directly in {}", op_name(miss.var), block_name(block)), found.to_owned())
            }
            Reason::NoParent => ("parent", format!("{} around it", op_name(miss.var)), "none".to_owned()),
            &Reason::Condition(position) => {
                let condition = &pattern.conditions[position];
                site = condition.site.clone();
                let spell = |var: Var| miss.bindings[var.index()].as_ref().map(spell);
                let (wants, found) = failed_condition(pattern, condition, spell);
                ("constraint", wants, found)
            }
        };
        Self { sort, wants, found, site, op, help }
    }
}

/// What a condition wants and what it found, given a way to `spell` what a variable is bound to.
fn failed_condition(
    pattern: &Pattern,
    condition: &Condition,
    spell: impl Fn(Var) -> Option<String>,
) -> (String, String) {
    let written = Vec::from_iter(condition.site.text(&pattern.source).split_whitespace()).join(" ");
    let quote = |var: Var| spell(var).map_or_else(|| "nothing".to_owned(), |text| format!("`{text}`"));
    match &condition.test {
        // An array or a dictionary with variables in it is taken apart by calls, one for each item.
        Test::Call(call)
            if matches!(&*call.name, "array_get" | "dict_get")
                && !written.contains(&*call.name)
                && let &[from, key] = &call.arguments[..] =>
        {
            let key = spell(key).unwrap_or_default();
            (format!("an item at `{}`", key.trim_end_matches(" : i64")), quote(from))
        }
        Test::Call(call)
            if let Some(absent) =
                call.arguments.iter().find(|&&var| pattern.is_optional(var) && spell(var).is_none()) =>
        {
            (format!("{} for `{written}`", pattern.describe(*absent)), "that it is absent".to_owned())
        }
        // An operator, a number or an ODS constraint is a call that the author did not write.
        Test::Call(call) if !written.is_empty() && !written.contains(&*call.name) => {
            let wants = match &call.ods_name {
                Some(name) => format!("`{name}` to hold"),
                None if call.results.is_empty() => format!("`{written}`"),
                None => format!("`{written}` to have a value"),
            };
            let operands =
                if call.results.is_empty() { &call.arguments[..call.arguments.len().min(1)] } else { &call.arguments };
            (wants, Vec::from_iter(operands.iter().map(|&var| quote(var))).join(" and "))
        }
        Test::Call(call) => {
            let arguments = Vec::from_iter(call.arguments.iter().filter_map(|&var| spell(var))).join(", ");
            let (wanted, found) = if call.negated { ("fail", "holds") } else { ("hold", "fails") };
            (format!("`{}` to {wanted}", call.name), format!("that `{}({arguments})` {found}", call.name))
        }
        _ => {
            let (named, unnamed): (Vec<_>, Vec<_>) =
                sources(pattern, condition).into_iter().partition(|&var| pattern.name_of(var).is_some());
            let value = |&var: &Var| match spell(var) {
                Some(text) => Some(format!("{} is `{text}`", pattern.describe(var))),
                None => pattern.is_optional(var).then(|| format!("{} is absent", pattern.describe(var))),
            };
            let values = Vec::from_iter(named.iter().filter_map(value));
            let others = Vec::from_iter(unnamed.into_iter().filter(|&var| spell(var).is_some()).map(quote));
            // A literal in the place of an attribute is tested by a condition that the author did not write.
            let is_condition = written.contains(['=', '<', '>', '!', '|', '(']) && !written.starts_with(['[', '{']);
            let found = match (&values[..], &others[..]) {
                ([], []) => "that it is false".to_owned(),
                ([], _) => others.join(" and "),
                _ => format!("that {}", values.join(" and ")),
            };
            (format!("`{written}`{}", if is_condition { " to hold" } else { "" }), found)
        }
    }
}

/// The variables that `condition` tests, itself or through the results with no name that are computed from them.
fn sources(pattern: &Pattern, condition: &Condition) -> BTreeSet<Var> {
    let mut inputs = BTreeSet::from_iter(condition.with_nested().into_iter().flat_map(Condition::inputs));
    for earlier in pattern.conditions.iter().flat_map(Condition::with_nested).rev() {
        if earlier.outputs().iter().any(|&output| pattern.name_of(output).is_none() && inputs.remove(&output)) {
            inputs.extend(earlier.with_nested().into_iter().flat_map(Condition::inputs));
        }
    }
    inputs.retain(|&var| !pattern[var].def.is_constant());
    inputs
}

fn count(wanted: usize, at_least: bool, noun: &str) -> String {
    format!("{}{}", if at_least { "at least " } else { "" }, counted(wanted, noun))
}
