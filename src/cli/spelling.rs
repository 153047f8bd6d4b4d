//! Spells parts of the IR in a few words, with the names that values have in the user's file.

use std::collections::HashMap;

use pdl_vm::Entity;
use pdlvm_compiler::Source;
use pdlvm_compiler::direct::{FailedTest, Miss};
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Module, Op, Value};

/// A longer type or attribute is cut short.
const MAX_CONSTANT: usize = 200;

pub(crate) struct Spelling {
    source: Source,
    /// The values that are not in the file, each with a number that is never used again.
    new_values: HashMap<Value, u64>,
    new_count: u64,
}

impl Spelling {
    /// For a module that was parsed from `source`.
    pub(crate) fn new(source: &Source) -> Self {
        Self { source: source.clone(), new_values: HashMap::new(), new_count: 0 }
    }

    /// Names the results of an op that a rewrite has made, and those of its operands that are arguments of new blocks.
    pub(crate) fn name_results(&mut self, module: &Module, op: Op, new_ops: &[Op]) {
        for operand in module.operands(op).filter(|&operand| module.defining_op(operand).is_none()) {
            let holder = module.defining_block(operand).and_then(|block| module.block_op(block));
            if holder.is_some_and(|holder| new_ops.contains(&holder)) && self.name(module, operand).is_none() {
                self.add_name(operand);
            }
        }
        module.results(op).for_each(|result| self.add_name(result));
    }

    fn add_name(&mut self, value: Value) {
        self.new_count += 1;
        self.new_values.insert(value, self.new_count);
    }

    pub(crate) fn forget_results(&mut self, module: &Module, op: Op) {
        for result in module.results(op) {
            self.new_values.remove(&result);
        }
    }

    pub(crate) fn value(&self, module: &Module, value: Value) -> String {
        let sort = if module.defining_op(value).is_some() { "result" } else { "argument" };
        let unnamed = || format!("<{sort} {}>", module.value_position(value));
        self.name(module, value).map_or_else(unnamed, |name| format!("%{name}"))
    }

    fn name(&self, module: &Module, value: Value) -> Option<String> {
        if let Some(number) = self.new_values.get(&value) {
            return Some(format!("new{number}"));
        }
        let (offset, position) = (module.source_offset(module.value_location(value)), module.value_position(value));
        offset.and_then(|offset| match module.defining_op(value) {
            Some(_) => pdlvm_ir::result_name(self.source.text(), offset, position).map(String::from),
            None => {
                let rest = self.source.text().get(offset..)?.strip_prefix('%')?;
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.-".contains(c)).next().map(str::to_owned)
            }
        })
    }

    pub(crate) fn values(&self, module: &Module, values: impl Iterator<Item = Value>) -> String {
        join(values.map(|value| self.value(module, value)))
    }

    pub(crate) fn entity(&self, module: &Module, entity: &Entity<Module>) -> String {
        let context = module.context();
        match entity {
            Entity::Op(op) => self.op(module, *op),
            Entity::Value(value) => self.value(module, *value),
            Entity::Type(ty) => shorten(context.type_text(*ty)),
            Entity::Attr(attr) => shorten(context.attr_text(*attr)),
            Entity::Ops(ops) => format!("({})", join(ops.iter().map(|&op| module.op_name_text(op).to_owned()))),
            Entity::Values(values) => format!("({})", self.values(module, values.iter().copied())),
            Entity::Types(types) => format!("({})", join(types.iter().map(|&ty| shorten(context.type_text(ty))))),
        }
    }

    pub(crate) fn failed_test(&self, module: &Module, pattern: &Pattern, miss: &Miss<Module>) -> FailedTest<Module> {
        let (context, dicts) = (module.context(), [module.properties(miss.op), module.attributes(miss.op)]);
        let entries = dicts.into_iter().flat_map(|dict| context.dict_entries(dict));
        let attrs = Vec::from_iter(entries.map(|&(name, attr)| (context.name_text(name), attr)));
        FailedTest::new(pattern, miss, module, &|entity| self.entity(module, entity), Some(&attrs))
    }

    /// One line, such as `%sum = arith.addi(%x, %y) : i32`. Regions and attributes that have their default are left out.
    pub(crate) fn op(&self, module: &Module, op: Op) -> String {
        let (context, name) = (module.context(), module.op_name_text(op));
        let inherent = || context.dialects().op(name).into_iter().flat_map(|definition| definition.attributes());
        let entries =
            [module.properties(op), module.attributes(op)].into_iter().flat_map(|dict| context.dict_entries(dict));
        let attrs = entries.filter_map(|&(name, attr)| {
            let (name, text) = (context.name_text(name), context.attr_text(attr));
            let is_default = inherent().any(|attr| attr.name() == name && attr.default_text() == Some(&text));
            (!is_default).then(|| format!("{} = {}", name.escape_debug(), shorten(text)))
        });
        let types = module.results(op).map(|result| shorten(context.type_text(module.value_type(result))));
        let successors = module.successors(op).iter().map(|&block| {
            let blocks = module.block_region(block).map_or(&[][..], |region| module.blocks(region));
            format!("^bb{}", blocks.iter().take_while(|&&other| other != block).count())
        });
        let framed = |before: &str, text: String, after: &str| match text.is_empty() {
            true => text,
            false => format!("{before}{text}{after}"),
        };
        format!(
            "{}{}({}){}{}{}{}",
            framed("", self.values(module, module.results(op)), " = "),
            name.escape_debug(),
            self.values(module, module.operands(op)),
            framed(" [", join(successors), "]"),
            " {...}".repeat(module.regions(op).len().min(4)),
            framed(" {", join(attrs), "}"),
            framed(" : ", join(types), ""),
        )
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn shorten(text: String) -> String {
    if text.len() <= MAX_CONSTANT { text } else { format!("{}...", &text[..text.floor_char_boundary(MAX_CONSTANT)]) }
}
