//! The function that is being generated. It is valid after each call.

use std::collections::HashMap;

use pdl_vm::Natives;
use pdlvm_compiler::pattern::BlockVar;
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
    /// Those of `ops` that only give values to draw with, until the block in which they belong is made.
    stand_ins: Vec<Op>,
    natives: Option<Natives<'static, Module>>,
}

/// An op to add.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub(super) name: String,
    pub(super) operands: Vec<Value>,
    pub(super) types: Vec<Type>,
    pub(super) attrs: Vec<(String, Attr)>,
    /// Whether an unknown op has the attributes as properties.
    pub(super) as_properties: bool,
    /// The blocks of its first regions. `None` is any region.
    pub(super) regions: Vec<Option<Vec<DraftBlock>>>,
    /// A successor that is not a block around it is made, with arguments of these types.
    pub(super) successors: Vec<(Option<BlockVar>, Vec<Type>)>,
}

/// A block to add, with stand-ins for its arguments and ops.
#[derive(Clone, Default)]
pub(super) struct DraftBlock {
    pub(super) label: Option<BlockVar>,
    /// `None` is those that its op usually has.
    pub(super) arguments: Option<Vec<Value>>,
    pub(super) ops: Vec<(Draft, Op)>,
}

/// What has been made for the stand-ins and the labels of a draft.
#[derive(Default)]
struct Made {
    values: HashMap<Value, Value>,
    blocks: HashMap<BlockVar, Block>,
}

impl Draft {
    pub(super) fn new(name: &str, operands: Vec<Value>, types: Vec<Type>) -> Self {
        Self { name: name.to_owned(), operands, types, ..Self::default() }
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
        Self {
            dialects,
            words,
            module,
            ops: Vec::new(),
            holder,
            block,
            callees: Vec::new(),
            stand_ins: Vec::new(),
            natives: None,
        }
    }

    pub(super) fn argument(&mut self, ty: Type) -> Value {
        self.module.append_argument(self.block, ty, Location::UNKNOWN)
    }

    /// The module, and the standard natives to call on it.
    pub(super) fn with_natives(&mut self) -> (&mut Module, &mut Natives<'static, Module>) {
        (&mut self.module, self.natives.get_or_insert_with(crate::natives::standard))
    }

    /// Every value that the next op may use.
    pub(super) fn values(&self) -> Vec<Value> {
        let arguments = self.module.arguments(self.block).iter().copied().filter(|&value| self.module.is_used(value));
        let ops = self.ops.iter().filter(|op| !self.stand_ins.contains(op));
        arguments.chain(ops.flat_map(|&op| self.module.results(op))).collect()
    }

    /// Adds an op at the end, unless it would not be valid there.
    pub(super) fn add(&mut self, draft: &Draft) -> Option<Op> {
        if self.has_trait(&draft.name, OpTraits::TERMINATOR) || !self.can_create(draft) {
            return None;
        }
        let op = self.create(draft, None, &mut Made::default());
        // A function is no symbol table, so a symbol stands beside it, where it can neither use nor give a value.
        let is_symbol =
            self.dialects.op(&draft.name).is_some_and(OpDefinition::is_symbol) && draft.has_attr("sym_name");
        self.module.append_op(if is_symbol { top_block(&self.module) } else { self.block }, op);
        self.ops.push(op);
        let callee = self.declare_callee(op);
        let has_values = !draft.operands.is_empty() || !draft.types.is_empty();
        let may_be_invalid =
            self.has_trait(&draft.name, OpTraits::DEFINED) || draft.as_properties || !draft.regions.is_empty();
        if is_symbol && has_values || may_be_invalid && self.module.verify().is_err() {
            self.truncate(self.ops.len() - 1);
            callee.into_iter().for_each(|callee| self.module.erase_op(callee).expect("a function has no results"));
            return None;
        }
        self.callees.extend(callee);
        Some(op)
    }

    /// Adds an op with the operands and results of `draft`. It is that very op, if that can be verified out of its place.
    pub(super) fn add_stand_in(&mut self, draft: &Draft) -> Option<Op> {
        let needs_its_place = !draft.successors.is_empty()
            || self.has_trait(&draft.name, OpTraits::TERMINATOR)
            || self.dialects.op(&draft.name).is_some_and(|definition| definition.parents().next().is_some());
        let op = match needs_its_place {
            true if !self.can_create(draft) => None,
            true => self.add(&Draft::new("fuzz.stand_in", draft.operands.clone(), draft.types.clone())),
            false => self.add(draft),
        };
        self.stand_ins.extend(op);
        op
    }

    /// Erases the stand-ins. `None` if an op outside their blocks uses one.
    pub(super) fn erase_stand_ins(&mut self) -> Option<()> {
        while let Some(op) = self.stand_ins.pop() {
            if let Some(position) = self.ops.iter().position(|&other| other == op) {
                self.module.erase_op(op).ok()?;
                self.ops.remove(position);
            }
        }
        Some(())
    }

    fn has_trait(&self, name: &str, wanted: OpTraits) -> bool {
        self.dialects.op(name).is_some_and(|definition| definition.traits().contains(wanted))
    }

    fn can_create(&mut self, draft: &Draft) -> bool {
        let dialect = draft.name.split('.').next().unwrap_or_default();
        (self.dialects.op(&draft.name).is_some() || !self.dialects.is_complete(dialect)) && self.head(draft).is_some()
    }

    /// An op with the name and the attributes of `draft`.
    fn head(&mut self, draft: &Draft) -> Option<NewOp<'static>> {
        let context = self.module.context_mut();
        let name = context.op_name(&draft.name);
        let (names, values): (Vec<_>, Vec<_>) = draft.attrs.iter().map(|attr| (context.name(&attr.0), attr.1)).unzip();
        let template = context.op_template(name, &names);
        let mut new = NewOp::new(name);
        (new.properties, new.attributes) = context.fill_template(&template, &values).ok()?;
        if draft.as_properties && !context.op_traits(name).contains(OpTraits::DEFINED) {
            std::mem::swap(&mut new.properties, &mut new.attributes);
        }
        Some(new)
    }

    /// Makes an op that is to go in the region `around`, where its new successors go too.
    fn create(&mut self, draft: &Draft, around: Option<Region>, made: &mut Made) -> Op {
        let operands = Vec::from_iter(draft.operands.iter().map(|value| *made.values.get(value).unwrap_or(value)));
        let mut successors = Vec::new();
        for (region, (label, types)) in std::iter::repeat(around).map_while(|it| it).zip(&draft.successors) {
            let known = label.and_then(|label| made.blocks.get(&label)).copied();
            let block = known.unwrap_or_else(|| {
                let block = self.new_block(region, types);
                let operands = self.module.arguments(block).to_vec();
                append(
                    &mut self.module,
                    Some(block),
                    "fuzz.end",
                    NewParts { operands: &operands, ..NewParts::default() },
                );
                block
            });
            made.blocks.extend(label.map(|label| (label, block)));
            successors.push(block);
        }
        let least = self.dialects.op(&draft.name).map_or(0, |definition| definition.region_bounds().0);
        let any = [DraftBlock::default()];
        let blocks = |position: usize| draft.regions.get(position).and_then(Option::as_deref).unwrap_or(&any);
        let regions =
            Vec::from_iter((0..least.max(draft.regions.len())).map(|at| self.region(draft, blocks(at), made)));
        let mut new = self.head(draft).expect("every draft is tested when it is added");
        (new.operands, new.result_types, new.successors, new.regions) =
            (&operands, &draft.types, &successors, &regions);
        self.module.create_op(&new)
    }

    fn new_block(&mut self, region: Region, arguments: &[Type]) -> Block {
        let block = self.module.create_block();
        self.module.append_block(region, block);
        arguments.iter().for_each(|&ty| _ = self.module.append_argument(block, ty, Location::UNKNOWN));
        block
    }

    pub(super) fn types_of(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.module.value_type(value)).collect()
    }

    /// The types of the arguments that the blocks of `holder` must have, if that is known. A definition does not say.
    pub(super) fn usual_arguments(&self, holder: &Draft) -> Option<Vec<Type>> {
        match &*holder.name {
            "scf.for" => Some(self.types_of(holder.operands.get(2..)?)),
            name => name.starts_with("scf.").then(Vec::new),
        }
    }

    /// A region of `holder`. A block that lists no terminator yields the op's result types, which suits most structured ops.
    fn region(&mut self, holder: &Draft, drafts: &[DraftBlock], made: &mut Made) -> Region {
        let (region, mut blocks) = (self.module.create_region(), Vec::new());
        for DraftBlock { label, arguments, .. } in drafts {
            let types = arguments.as_ref().map(|it| self.types_of(it)).or_else(|| self.usual_arguments(holder));
            let block = self.new_block(region, &types.unwrap_or_default());
            made.values.extend(arguments.iter().flatten().copied().zip(self.module.arguments(block).iter().copied()));
            made.blocks.extend(label.map(|label| (label, block)));
            blocks.push(block);
        }
        let dialect = holder.name.split('.').next().unwrap_or_default();
        let usual = self.dialects.op(&holder.name).and_then(OpDefinition::ends_with);
        let terminator = usual.map_or_else(|| format!("{dialect}.yield"), str::to_owned);
        for (draft, block) in drafts.iter().zip(blocks) {
            for (draft, stand_in) in &draft.ops {
                let op = self.create(draft, Some(region), made);
                self.module.append_op(block, op);
                made.values.extend(self.module.results(*stand_in).zip(self.module.results(op)));
            }
            if !draft.ops.last().is_some_and(|last| self.may_end_block(&last.0)) {
                let work = NewParts { types: &holder.types, ..NewParts::default() };
                let work = append(&mut self.module, Some(block), "fuzz.work", work);
                let operands: Vec<_> = self.module.results(work).collect();
                append(
                    &mut self.module,
                    Some(block),
                    &terminator,
                    NewParts { operands: &operands, ..NewParts::default() },
                );
            }
        }
        region
    }

    /// An unknown op is taken for a terminator if it has successors or a terminator's name.
    pub(super) fn may_end_block(&self, draft: &Draft) -> bool {
        match self.dialects.op(&draft.name) {
            Some(definition) => definition.traits().contains(OpTraits::TERMINATOR),
            None => !draft.successors.is_empty() || ["yield", "return"].iter().any(|end| draft.name.ends_with(end)),
        }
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
        let types = |values: &[Value]| self.types_of(values).into();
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
        self.module.to_text_without_aliases(&PrintOptions::default().generic(true))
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
