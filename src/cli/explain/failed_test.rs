//! Words the first test that failed: what the pattern wants, and what the IR has.

use pdl_vm::{Entity, Kind, counted};
use pdlvm_compiler::direct::{Miss, Reason};
use pdlvm_compiler::pattern::{Def, Pattern, Site, Var};
use pdlvm_ir::Module;

use crate::cli::spelling::Spelling;

pub(super) struct FailedTest {
    /// What `--json` calls this sort of test.
    pub(super) sort: &'static str,
    pub(super) wants: String,
    pub(super) found: String,
    /// Where the pattern asks for it.
    pub(super) site: Site,
    pub(super) help: Option<String>,
}

impl FailedTest {
    pub(super) fn new(pattern: &Pattern, miss: &Miss<Module>, module: &Module, spelling: &Spelling) -> Self {
        let (variable, context) = (&pattern[miss.var], module.context());
        let quote = |entity: &Entity<Module>| format!("`{}`", spelling.entity(module, entity));
        let op_name = |var: Var| match pattern.op_spec(var).and_then(|spec| spec.name.as_ref()) {
            Some(name) => format!("`{name}`"),
            None => "an op".to_owned(),
        };
        let (mut site, mut help) = (pattern.site_of(miss.var), None);
        let (sort, wants, found) = match &miss.reason {
            Reason::Name => ("name", op_name(miss.var), format!("`{}`", module.op_name_text(miss.op))),
            &Reason::OperandCount { wanted, at_least, found } => {
                let cure = "an omitted operand list means none; a list of one `pdl.operands` takes any";
                help = (wanted == 0).then(|| cure.to_owned());
                ("operand-count", count(wanted, at_least, "operand"), found.to_string())
            }
            &Reason::ResultCount { wanted, at_least, found } => {
                let cure =
                    "an omitted result list means none; add `-> (%t : !pdl.type)`, with `%t = pdl.type` for any type";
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
                let entries =
                    [module.properties(miss.op), module.attributes(miss.op)].map(|dict| context.dict_entries(dict));
                let names: Vec<String> =
                    entries.concat().iter().map(|entry| format!("`{}`", context.name_text(entry.0))).collect();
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
                ("result", wants, format!("an op with {}", counted(module.result_count(miss.op), "result")))
            }
            Reason::Differs { wanted, found } if variable.def.is_constant() => {
                let have_other_types = matches!((wanted, found), (&Entity::Attr(wanted), &Entity::Attr(found))
                    if context.attr_type(wanted) != context.attr_type(found));
                let cure =
                    "an attribute's type is part of it; to take any type, test it with a native such as `is_zero`";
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
            Reason::Constraint(position) => {
                let call = &pattern.constraints[*position];
                site = call.site.clone();
                let bound = call.arguments.iter().filter_map(|argument| miss.bindings[argument.index()].as_ref());
                let arguments: Vec<String> = bound.map(|entity| spelling.entity(module, entity)).collect();
                let (wanted, found) = if call.negated { ("fail", "holds") } else { ("hold", "fails") };
                (
                    "constraint",
                    format!("`{}` to {wanted}", call.name),
                    format!("that `{}({})` {found}", call.name, arguments.join(", ")),
                )
            }
        };
        Self { sort, wants, found, site, help }
    }
}

fn count(wanted: usize, at_least: bool, noun: &str) -> String {
    format!("{}{}", if at_least { "at least " } else { "" }, counted(wanted, noun))
}
