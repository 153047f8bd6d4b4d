//! The function that is being generated. It is valid after each call.

use pdlvm_ir::{
    Attr, AttrKind, Block, Context, Dialects, Location, Module, NewOp, Op, OpDefinition, OpTraits, PrintOptions,
    Region, Type, TypeKind, Value,
};

use super::Words;
use crate::fuzz::dice::Dice;

pub(super) struct Body<'g> {
    pub(super) dialects: &'g Dialects,
    pub(super) words: &'g Words,
    pub(super) module: Module,
    /// The ops of the body, in order.
    pub(super) ops: Vec<Op>,
    /// An unknown op, which holds the block until its signature is settled.
    holder: Op,
    block: Block,
    /// Declarations of the functions that are called.
    callees: Vec<Op>,
}

/// An op to add.
pub(super) struct Draft {
    pub(super) name: String,
    pub(super) operands: Vec<Value>,
    pub(super) types: Vec<Type>,
    pub(super) attrs: Vec<(String, Attr)>,
    /// Whether an unknown op has the attributes as properties.
    pub(super) as_properties: bool,
}

impl Draft {
    pub(super) fn new(name: &str, operands: Vec<Value>, types: Vec<Type>) -> Self {
        Self { name: name.to_owned(), operands, types, attrs: Vec::new(), as_properties: false }
    }

    pub(super) fn has_attr(&self, name: &str) -> bool {
        self.attrs.iter().any(|attr| attr.0 == name)
    }
}

impl<'g> Body<'g> {
    pub(super) fn new(dialects: &'g Dialects, words: &'g Words) -> Self {
        let mut module = Module::new(Context::with_dialects(dialects.clone()));
        let (region, block) = region_with_block(&mut module);
        let holder = append(&mut module, None, "fuzz.holder", NewParts { regions: &[region], ..NewParts::default() });
        Self { dialects, words, module, ops: Vec::new(), holder, block, callees: Vec::new() }
    }

    pub(super) fn argument(&mut self, ty: Type) -> Value {
        self.module.append_argument(self.block, ty, Location::UNKNOWN)
    }

    /// Every value that the next op may use.
    pub(super) fn values(&self) -> Vec<Value> {
        let arguments = self.module.arguments(self.block).iter().copied().filter(|&value| self.module.is_used(value));
        arguments.chain(self.ops.iter().flat_map(|&op| self.module.results(op))).collect()
    }

    /// Adds an op at the end, unless it would not be valid there.
    pub(super) fn add(&mut self, draft: &Draft) -> Option<Op> {
        let context = self.module.context_mut();
        let name = context.op_name(&draft.name);
        let is_known = context.op_traits(name).contains(OpTraits::DEFINED);
        let dialect = draft.name.split('.').next().unwrap_or_default();
        if context.op_traits(name).contains(OpTraits::TERMINATOR) || (!is_known && self.dialects.is_complete(dialect)) {
            return None;
        }
        let (names, values): (Vec<_>, Vec<_>) = draft.attrs.iter().map(|attr| (context.name(&attr.0), attr.1)).unzip();
        let template = context.op_template(name, &names);
        let mut new = NewOp::new(name);
        (new.properties, new.attributes) = context.fill_template(&template, &values).ok()?;
        if draft.as_properties && !is_known {
            std::mem::swap(&mut new.properties, &mut new.attributes);
        }
        let regions = self.regions(draft, dialect);
        (new.operands, new.result_types, new.regions) = (&draft.operands, &draft.types, &regions);
        let op = self.module.create_op(&new);
        // A function is no symbol table, so a symbol stands beside it, where it can neither use nor give a value.
        let is_symbol =
            self.dialects.op(&draft.name).is_some_and(OpDefinition::is_symbol) && draft.has_attr("sym_name");
        self.module.append_op(if is_symbol { top_block(&self.module) } else { self.block }, op);
        self.ops.push(op);
        let callee = self.declare_callee(op);
        let has_values = !draft.operands.is_empty() || !draft.types.is_empty();
        if is_symbol && has_values || (is_known || draft.as_properties) && self.module.verify().is_err() {
            self.truncate(self.ops.len() - 1);
            callee.into_iter().for_each(|callee| self.module.erase_op(callee).expect("a function has no results"));
            return None;
        }
        self.callees.extend(callee);
        Some(op)
    }

    /// The regions that the op must have. Each yields the op's result types, which suits most structured ops.
    fn regions(&mut self, draft: &Draft, dialect: &str) -> Vec<Region> {
        let Some(definition) = self.dialects.op(&draft.name) else { return Vec::new() };
        let terminator = definition.ends_with().map_or_else(|| format!("{dialect}.yield"), str::to_owned);
        let region = |_| {
            let (region, block) = region_with_block(&mut self.module);
            if draft.name == "scf.for" {
                let types: Vec<_> = draft.operands.iter().skip(2).map(|&value| self.module.value_type(value)).collect();
                types.into_iter().for_each(|ty| _ = self.module.append_argument(block, ty, Location::UNKNOWN));
            }
            let work = NewParts { types: &draft.types, ..NewParts::default() };
            let work = append(&mut self.module, Some(block), "fuzz.work", work);
            let operands: Vec<_> = self.module.results(work).collect();
            let parts = NewParts { operands: &operands, ..NewParts::default() };
            append(&mut self.module, Some(block), &terminator, parts);
            region
        };
        (0..definition.region_bounds().0).map(region).collect()
    }

    /// Declares the function that `op` calls, if it is a call and there is none yet.
    fn declare_callee(&mut self, op: Op) -> Option<Op> {
        let callee = self.module.attr_named(op, "callee").filter(|_| self.module.op_name_text(op) == "func.call")?;
        let AttrKind::SymbolRef(path) = self.module.context().attr_kind(callee) else { return None };
        let name = self.module.context().name_text(*path.first()?).to_owned();
        if self.is_declared(&name) {
            return None;
        }
        let (inputs, results): (Vec<_>, Vec<_>) =
            (self.module.operands(op).collect(), self.module.results(op).collect());
        let region = self.module.create_region();
        Some(self.function(&name, "private", &inputs, &results, region))
    }

    fn is_declared(&self, name: &str) -> bool {
        let name_of = |&op: &Op| self.module.context().string_value(self.module.attr_named(op, "sym_name")?);
        let symbols = self.ops.iter().filter(|&&op| self.module.parent_block(op) == Some(top_block(&self.module)));
        self.callees.iter().chain(symbols).any(|op| name_of(op) == Some(name))
    }

    fn function(&mut self, name: &str, visibility: &str, inputs: &[Value], results: &[Value], body: Region) -> Op {
        let types = |values: &[Value]| values.iter().map(|&value| self.module.value_type(value)).collect();
        let ty = TypeKind::Function { inputs: types(inputs), results: types(results) };
        let context = self.module.context_mut();
        let ty = context.intern_type(ty);
        let mut entries = vec![
            (context.name("function_type"), context.intern_attr(AttrKind::Type(ty))),
            (context.name("sym_name"), context.string_attr(name)),
        ];
        if !visibility.is_empty() {
            entries.push((context.name("sym_visibility"), context.string_attr(visibility)));
        }
        let properties = context.dict(entries);
        let op = append(&mut self.module, None, "func.func", NewParts { regions: &[body], ..NewParts::default() });
        self.module.set_properties(op, properties);
        op
    }

    /// Erases all but the first `count` ops.
    pub(super) fn truncate(&mut self, count: usize) {
        for op in self.ops.drain(count..).rev() {
            self.module.erase_op(op).expect("only later ops use its results");
        }
    }

    /// The module's text. Most results that nothing uses are returned, so that they are not dead, and a few others.
    pub(super) fn finish(mut self, dice: &mut Dice<'_, '_>) -> String {
        // Attempts that were given up have left arguments behind, and a block cannot lose one.
        let (region, block) = region_with_block(&mut self.module);
        for old in self.module.arguments(self.block).to_vec() {
            if self.module.is_used(old) {
                let new = self.module.append_argument(block, self.module.value_type(old), Location::UNKNOWN);
                self.module.replace_uses(old, new);
            }
        }
        for &op in &self.ops {
            if self.module.parent_block(op) != Some(self.block) {
                continue;
            }
            self.module.detach_op(op);
            self.module.append_op(block, op);
        }
        self.module.erase_op(self.holder).expect("its block is empty");
        let results = self.ops.iter().flat_map(|&op| self.module.results(op));
        let returned: Vec<_> = results.filter(|&value| self.module.is_used(value) == dice.one_in(8)).collect();
        append(&mut self.module, Some(block), "func.return", NewParts { operands: &returned, ..NewParts::default() });
        let mut name = "main".to_owned();
        while self.is_declared(&name) {
            name.push('_');
        }
        let arguments = self.module.arguments(block).to_vec();
        self.function(&name, "", &arguments, &returned, region);
        self.module.to_text(&PrintOptions::default().generic(true))
    }
}

#[derive(Default)]
struct NewParts<'a> {
    operands: &'a [Value],
    types: &'a [Type],
    regions: &'a [Region],
}

/// Adds an op to `block`, or with `None` to the module.
fn append(module: &mut Module, block: Option<Block>, name: &str, parts: NewParts<'_>) -> Op {
    let mut new = NewOp::new(module.context_mut().op_name(name));
    (new.operands, new.result_types, new.regions) = (parts.operands, parts.types, parts.regions);
    let op = module.create_op(&new);
    module.append_op(block.unwrap_or_else(|| top_block(module)), op);
    op
}

fn top_block(module: &Module) -> Block {
    module.blocks(module.regions(module.root())[0])[0]
}

fn region_with_block(module: &mut Module) -> (Region, Block) {
    let (region, block) = (module.create_region(), module.create_block());
    module.append_block(region, block);
    (region, block)
}
