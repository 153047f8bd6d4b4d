//! Symbol tables and symbols, and the rules of the `builtin` ops.

use hashbrown::HashMap;

use super::{Checked, Fault, Rule, VerifyError};
use crate::dialect::Facts;
use crate::{AttrKind, Dict, Module, Op, OpTraits};

/// An op around the one that is being verified, with its symbols. With none, it is an op that has no definition, so
/// that nobody knows where a lookup from within it ends.
type Table<'m> = (Op, Option<HashMap<&'m [u8], Op>>);

/// The symbol tables around the op that is being verified, innermost last.
#[derive(Default)]
pub(super) struct Symbols<'m>(Vec<Table<'m>>);

fn string_attr<'m>(module: &'m Module, op: Op, name: &str) -> Option<&'m [u8]> {
    match module.context().attr_kind(module.attr_named(op, name)?) {
        AttrKind::String { bytes, .. } => Some(bytes),
        _ => None,
    }
}

/// "`@name`", for a message.
pub(super) fn symbol_text(module: &Module, op: Op) -> String {
    format!("`@{}`", String::from_utf8_lossy(string_attr(module, op, "sym_name").unwrap_or_default()))
}

impl<'m> Symbols<'m> {
    /// Notes that the ops that follow are nested in `op`.
    pub(super) fn enter(&mut self, module: &'m Module, op: Op) -> Result<(), VerifyError> {
        let context = module.context();
        if !context.op_traits(module.op_name(op)).contains(OpTraits::DEFINED) {
            self.0.push((op, None));
        }
        if !module.facts(op).contains(Facts::SYMBOL_TABLE) {
            return Ok(());
        }
        let mut table = HashMap::new();
        let name = context.find_name("sym_name");
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        for member in blocks.flat_map(|&block| module.ops(block)) {
            if let Some(attr) = name.and_then(|name| module.attr(member, name))
                && let AttrKind::String { bytes, .. } = context.attr_kind(attr)
                && let Some(earlier) = table.insert(&**bytes, member)
            {
                let text = format!("is a redefinition of the symbol {}", symbol_text(module, member));
                return Err(Fault::from(text).see(Some(earlier)).at(module, member));
            }
        }
        self.0.push((op, Some(table)));
        Ok(())
    }

    pub(super) fn leave(&mut self, op: Op) {
        self.0.pop_if(|table| table.0 == op);
    }

    /// The function that the attribute `attr` of `op` names, unless there is no telling.
    pub(super) fn callee(&self, module: &Module, op: Op, attr: &str) -> Result<Option<Op>, Fault> {
        let context = module.context();
        let path = module.attr_named(op, attr).map(|attr| context.attr_kind(attr));
        let (Some((_, Some(table))), Some(AttrKind::SymbolRef(path))) = (self.0.last(), path) else { return Ok(None) };
        let name = context.name_text(path[0]);
        match table.get(name.as_bytes()) {
            Some(&found) if module.op_name_text(found) == "func.func" => Ok(Some(found)),
            Some(&found) => {
                let text =
                    format!("refers to `@{name}`, which is a `{}` and not a function", module.op_name_text(found));
                Err(Fault::from(text).see(Some(found)))
            }
            None => Err(format!("refers to `@{name}`, but the nearest module has no function of that name").into()),
        }
    }
}

pub(super) fn is_public(module: &Module, op: Op) -> bool {
    string_attr(module, op, "sym_visibility").is_none_or(|visibility| visibility == b"public")
}

/// Tests an op that has the trait `symbol`.
pub(super) fn check_symbol(module: &Module, op: Op) -> Checked {
    if string_attr(module, op, "sym_name").is_none() {
        return Ok(());
    }
    if let Some(text) = string_attr(module, op, "sym_visibility")
        && !matches!(text, b"public" | b"private" | b"nested")
    {
        let text = String::from_utf8_lossy(text);
        return Err(format!("has the visibility \"{text}\", which is none of public, private and nested").into());
    }
    let is_defined = |parent: Op| module.context().op_traits(module.op_name(parent)).contains(OpTraits::DEFINED);
    match module
        .parent_op(op)
        .filter(|&parent| is_defined(parent) && !module.facts(parent).contains(Facts::SYMBOL_TABLE))
    {
        Some(parent) => {
            let text =
                format!("is a symbol, but stands in `{}`, which is no symbol table", module.op_name_text(parent));
            Err(Fault::from(text).see(Some(parent)))
        }
        None => Ok(()),
    }
}

pub(super) fn rule(name: &str) -> Rule {
    match name {
        "module" => Rule::Surrounded(|module, op| dialect_names_only(module, module.attributes(op), "attribute")),
        "unrealized_conversion_cast" => Rule::Local(|module, op| match module.result_count(op) {
            0 => Err("takes at least 1 result, but has 0".into()),
            _ => Ok(()),
        }),
        _ => Rule::None,
    }
}

/// Tests that every name in `dict` starts with a dialect's.
pub(super) fn dialect_names_only(module: &Module, dict: Dict, noun: &str) -> Checked {
    let context = module.context();
    match context.dict_entries(dict).iter().map(|entry| context.name_text(entry.0)).find(|name| !name.contains('.')) {
        Some(name) => {
            Err(format!("has the {noun} `{name}`, whose name must start with a dialect's, as in `my.{name}`").into())
        }
        None => Ok(()),
    }
}
