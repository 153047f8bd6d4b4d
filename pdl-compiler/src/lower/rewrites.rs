//! Writes a pattern's rewrite.
//!
//! Until its first replace, erase or native call, it reads operands and result types off the matched ops. Whatever else
//! it needs from the match is read when the match is recorded, so no edit can change it. A new op's result is read
//! where it is used, which finds out if that op was erased meanwhile.

use bumpalo::Bump;
use pdl_vm::Kind;
use pdl_vm::bytecode::*;
use smallvec::{SmallVec, smallvec};

use crate::output::{Banks, Output, Part, Side, op_in, op_out};
use crate::pattern::*;
use crate::writer::Making;

/// The list of one instruction.
pub(super) type Items = SmallVec<[Item; 16]>;

/// What a rewrite takes from its match.
pub(super) struct Inputs<'a> {
    /// The variables to hand over. The matched ops come last, in source order.
    pub(super) handed: &'a [(Var, Kind)],
    /// The variables that it reads off a matched op instead.
    derived: &'a [(Var, Var, Side, u8)],
}

pub(super) fn inputs<'a>(pattern: &Pattern, arena: &'a Bump) -> Inputs<'a> {
    #[derive(Clone, Copy, PartialEq, Eq)]
    enum Need {
        No,
        BeforeEdits,
        AfterEdits,
    }
    let (mut needs, mut need) = (PerVar::from_elem(Need::No, pattern.match_size), Need::BeforeEdits);
    for action in &pattern.actions {
        for var in pattern.inputs_of(action).filter(|&var| pattern.is_matched(var) && !pattern[var].def.is_constant()) {
            needs[var.index()] = need;
        }
        if action.may_edit() {
            need = Need::AfterEdits;
        }
    }
    let (mut derived, mut ops) = (SmallVec::<[_; 16]>::new(), PerVar::new());
    for (op, spec) in pattern.matched_ops().filter_map(|op| Some((op, pattern.op_spec(op)?))) {
        needs[op.index()] = Need::No;
        ops.push((op, Kind::Op));
        for (side, entries) in [(Side::Operands, &spec.operands), (Side::Results, &spec.types)] {
            for (position, &var) in (0..=u8::MAX).zip(entries).take_while(|entry| !pattern[*entry.1].kind.is_range()) {
                let is_in_place = side == Side::Results || !spec.is_in_either(position.into());
                if needs[var.index()] == Need::BeforeEdits && is_in_place {
                    needs[var.index()] = Need::No;
                    derived.push((var, op, side, position));
                }
            }
        }
    }
    let mut handed = PerVar::new();
    for var in pattern.match_vars().filter(|var| needs[var.index()] != Need::No) {
        handed.push((var, pattern[var].kind));
    }
    handed.extend_from_slice(&ops);
    Inputs { handed: arena.alloc_slice_copy(&handed), derived: arena.alloc_slice_copy(&derived) }
}

struct Rewrite<'a> {
    pattern: &'a Pattern,
    index: PatternIndex,
    output: &'a mut Output,
    items: &'a mut [Option<Item>],
    blocks: Vec<Option<BlockIn>>,
}

pub(super) fn emit(pattern: &Pattern, index: PatternIndex, inputs: &Inputs<'_>, output: &mut Output) {
    output.banks = Banks::default();
    let items = &mut PerVar::from_elem(None, pattern.variables.len())[..];
    for &(var, kind) in inputs.handed {
        items[var.index()] = Some(output.banks.allocate(kind));
    }
    let mut rewrite = Rewrite { pattern, index, output, items, blocks: vec![None; pattern.blocks.len()] };
    if !pattern.blocks.is_empty() {
        rewrite.find_matched_blocks();
    }
    for &(var, op, side, position) in inputs.derived {
        let op = rewrite.item(op);
        let value = rewrite.output.part(op, side, Part::One(position.into()), Kind::Value);
        rewrite.items[var.index()] = Some(if side == Side::Results { rewrite.output.type_of(value) } else { value });
    }
    for action in &pattern.actions {
        rewrite.action(action);
    }
    output.writer.end_rewrite();
}

impl Rewrite<'_> {
    /// Binds the blocks of the match that the rewrite uses, before an edit can change where they are.
    fn find_matched_blocks(&mut self) {
        let (pattern, mut is_used) = (self.pattern, vec![false; self.blocks.len()]);
        for action in &pattern.actions {
            match action {
                Action::Inline { block, .. } => is_used[block.index()] = true,
                Action::Create { op: var, .. } | Action::Bind(var) => match &pattern[*var].def {
                    Def::Op(spec) => spec.successors.iter().flatten().for_each(|block| is_used[block.index()] = true),
                    Def::Ops(block) => is_used[block.index()] = true,
                    _ => {}
                },
                _ => {}
            }
        }
        for op in pattern.matched_ops() {
            for (block, place) in pattern.op_spec(op).into_iter().flat_map(OpSpec::blocks) {
                if std::mem::take(&mut is_used[block.index()]) {
                    let op = self.item(op);
                    self.blocks[block.index()] = Some(self.output.block_of(op, place));
                }
            }
        }
    }

    fn block(&self, block: BlockVar) -> BlockIn {
        self.blocks[block.index()].unwrap_or_else(|| unreachable!("a block is matched or created before it is used"))
    }

    /// The item for `var` in any instruction.
    fn item(&mut self, var: Var) -> Item {
        let writer = &mut self.output.writer;
        match (self.items[var.index()], &self.pattern[var].def) {
            (Some(item), _) => item,
            (_, Def::Attr { value: Some(text), .. }) => Item::Attr(writer.attr_constant(text)),
            (_, Def::Type(Some(text))) => Item::Type(writer.type_constant(text)),
            (_, Def::Types(Some(texts))) => {
                let types: Vec<Item> = texts.iter().map(|text| Item::Type(writer.type_constant(text))).collect();
                self.output.join(Kind::Types, &types)
            }
            _ => unreachable!("building the pattern has checked that every variable is bound"),
        }
    }

    /// The items for the list of a rewrite instruction, where a constant can wait for its first use.
    fn late_items(&mut self, vars: impl IntoIterator<Item = Var>) -> Items {
        let late = |var: Var| match &self.pattern[var].def {
            Def::Attr { value: Some(text), .. } => self.output.writer.late_attr(text),
            Def::Type(Some(text)) => self.output.writer.late_type(text),
            _ => self.item(var),
        };
        vars.into_iter().map(late).collect()
    }

    fn action(&mut self, action: &Action) {
        let pattern = self.pattern;
        let instr = match action {
            Action::Create { op, typing, types_of, binds } => return self.create(*op, *typing, *types_of, binds),
            Action::Bind(var) => return self.bind(*var),
            Action::Call(native) => {
                let arguments = self.late_items(native.arguments.iter().copied());
                let kinds = native.results.iter().map(|&var| pattern[var].kind);
                let (call, results) = self.output.call(
                    (&native.name, native.has_cpp_body),
                    &arguments,
                    kinds,
                    Some(self.index),
                    (&pattern.source, &native.site),
                );
                for (var, item) in native.results.iter().zip(results) {
                    self.items[var.index()] = Some(item);
                }
                Instr::CallNative { call }
            }
            Action::Replace { op, with: Replacement::Values(values), .. } if values.is_empty() => {
                Instr::Erase { op: op_in(self.item(*op)) }
            }
            Action::Replace { op, with, .. } => {
                let values = match with {
                    Replacement::Op(other) => smallvec![Item::Results(op_in(self.item(*other)))],
                    Replacement::Values(values) => self.late_items(values.iter().copied()),
                };
                Instr::Replace { op: op_in(self.item(*op)), values: self.output.writer.list(&values) }
            }
            Action::Erase { op, .. } => Instr::Erase { op: op_in(self.item(*op)) },
            Action::InsertIn(block) => Instr::InsertIn { block: self.block(*block) },
            Action::InsertAfter(op) => Instr::InsertAfter { op: op_in(self.item(*op)) },
            Action::Inline { block, before, values, results, .. } => {
                let (block, op, values) = (self.block(*block), op_in(self.item(*before)), self.item(*values));
                let (values, to) = (self.output.writer.list(&[values]), self.output.banks.allocate(Kind::Values));
                self.items[results.index()] = Some(to);
                Instr::InlineBlock { block, op, values, to: to.into() }
            }
        };
        self.output.writer.emit(instr);
    }

    fn bind(&mut self, var: Var) {
        let Variable { def, kind, .. } = &self.pattern[var];
        let item = match *def {
            Def::Result { op, position } => self.results(op, Part::One(position), *kind),
            Def::Results { op, group } => self.results(op, Part::of_group(group), *kind),
            Def::Range(ref parts) => {
                let parts: Vec<Item> = parts.iter().map(|&part| self.item(part)).collect();
                self.output.join(*kind, &parts)
            }
            Def::TypeOf(attr) => {
                let attr = self.item(attr);
                self.output.type_of(attr)
            }
            Def::Ops(block) => {
                let block = self.block(block);
                self.output.bind(Kind::Ops, |to| Instr::BindOps { block, to: to.into() })
            }
            _ => return,
        };
        self.items[var.index()] = Some(item);
    }

    fn results(&mut self, op: Var, part: Part, kind: Kind) -> Item {
        let op = self.item(op);
        self.output.part(op, Side::Results, part, kind)
    }

    fn create(&mut self, op: Var, typing: Typing, types_of: Option<Var>, binds: &[Var]) {
        let pattern = self.pattern;
        let Some(spec) = pattern.op_spec(op) else { return };
        let listed = if typing == Typing::Listed { &spec.types[..] } else { &[] };
        let mut parts =
            self.late_items(spec.operands.iter().chain(spec.attrs.iter().map(|attr| &attr.1)).chain(listed).copied());
        parts.extend(types_of.map(|replaced| Item::ResultTypes(op_in(self.item(replaced)))));
        let names = (spec.name.as_deref().unwrap_or_default(), spec.attrs.iter().map(|attr| &*attr.0));
        let omits_null = spec.attrs.iter().any(|attr| pattern.is_optional(attr.1));
        let making = Making { typing, omits_null, regions: spec.regions.len() as u8 };
        let template = self.output.template(names, making, Some(self.index), (&pattern.source, &pattern.site_of(op)));
        let parts = self.output.writer.list(&parts);
        let successors: Vec<BlockIn> = spec.successors.iter().flatten().map(|&block| self.block(block)).collect();
        let successors = (!successors.is_empty()).then(|| self.output.writer.blocks(&successors));
        let new = self.output.bind(Kind::Op, |to| match successors {
            Some(successors) => Instr::CreateBranch { template, successors, parts, to: op_out(to) },
            None => Instr::Create { template, parts, to: op_out(to) },
        });
        self.items[op.index()] = Some(new);

        let is_range = |ty: &Var| pattern[*ty].kind.is_range();
        for (ty, part) in spec.types.iter().zip(Part::of_entries(spec.types.iter().map(is_range))) {
            if binds.contains(ty) && self.items[ty.index()].is_none() {
                let results = self.results(op, part, if is_range(ty) { Kind::Values } else { Kind::Value });
                let types = self.output.type_of(results);
                self.items[ty.index()] = Some(self.output.hold(types));
            }
        }
        for (block, place) in spec.blocks() {
            if let BlockPlace::InRegion { region, .. } = place {
                self.create_block(block, op_in(new), Number(region));
            }
        }
    }

    fn create_block(&mut self, block: BlockVar, op: OpIn, region: Number) {
        let pattern = self.pattern;
        let arguments = pattern[block].arguments.as_deref().unwrap_or_default();
        let types = self.late_items(arguments.iter().filter_map(|&argument| pattern.type_var(argument)));
        let types = self.output.writer.list(&types);
        let new = self.output.bind_block(|to| Instr::CreateBlock { op, region, types, to });
        self.blocks[block.index()] = Some(new);
        if !arguments.is_empty() {
            let all = self.output.bind(Kind::Values, |to| Instr::BindArguments { block: new, to: to.into() });
            let parts = Part::of_entries(arguments.iter().map(|&argument| pattern[argument].kind.is_range()));
            for (argument, part) in arguments.iter().zip(parts) {
                self.items[argument.index()] = Some(self.output.part_of_range(all, part));
            }
        }
    }
}
