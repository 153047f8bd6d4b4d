//! Checks the instructions, first to last.

use super::flow::{Jumps, State};
use super::{Fault, Needs, ensure};
use crate::bytecode::Kind;
use crate::bytecode::fields::*;
use crate::bytecode::{Instr, Tables};

struct Checker<'a, 'p> {
    tables: &'a Tables<'p>,
    pc: u32,
    state: State,
    jumps: Jumps,
    /// The last jump. The gaps in a switch's cases lead there too.
    fail: Target,
    /// What the last list held.
    listed: Listed,
    /// The head of each open loop, and whether it is in a rewrite.
    loops: Vec<(u32, bool)>,
    /// Lists and cases that instructions shared could make checking quadratic.
    unvisited_words: usize,
    needs: Needs,
}

/// How many items of each kind are in a list.
#[derive(Clone, Copy, Default)]
struct Listed([u32; BANKS]);

impl Listed {
    fn has(self, element: Kind) -> bool {
        let range = match element {
            Kind::Op => Kind::Ops,
            Kind::Value => Kind::Values,
            Kind::Type => Kind::Types,
            other => other,
        };
        self.0[element as usize] | self.0[range as usize] != 0
    }

    /// Whether all are of this kind, or ranges of it.
    fn has_only(self, element: Kind) -> bool {
        [Kind::Op, Kind::Value, Kind::Type, Kind::Attr].into_iter().all(|kind| kind == element || !self.has(kind))
    }
}

pub(super) fn check(tables: &Tables<'_>) -> Result<Needs, (usize, Fault)> {
    let mut checker = Checker {
        tables,
        pc: 0,
        state: State::default(),
        jumps: Jumps::new(tables.code.len()),
        fail: Target(0),
        listed: Listed::default(),
        loops: Vec::new(),
        unvisited_words: tables.words.len(),
        needs: Needs { constraint_calls: vec![false; tables.calls.len()], ..Needs::default() },
    };
    // The op to match at arrives in the first op register.
    checker.write(Item::Register(Kind::Op, Register(0))).map_err(|fault| (0, fault))?;
    let mut falls_through = true;
    for (pc, raw) in tables.code.iter().enumerate() {
        checker.pc = pc as u32;
        let instr = Instr::decode(raw).ok_or((pc, "no such instruction"))?;
        falls_through = checker.step(instr, falls_through).map_err(|fault| (pc, fault))?;
    }
    let ended = ensure(!falls_through, "the code runs past its end");
    ended.and(ensure(checker.loops.is_empty(), "a loop has no end")).map_err(|fault| (tables.code.len(), fault))?;
    Ok(checker.needs)
}

#[inline(always)]
fn within(index: usize, rows: usize, fault: Fault) -> Result<(), Fault> {
    ensure(index < rows, fault)
}

impl Checker<'_, '_> {
    #[inline(always)]
    fn step(&mut self, instr: Instr, fell_through: bool) -> Result<bool, Fault> {
        if !self.jumps.arrive(self.pc, &mut self.state, fell_through, self.loops.last().map(|open| open.0))? {
            return match instr {
                Instr::Repeat { head } => self.close_loop(head).map(|_| false),
                Instr::Finish {} => Ok(false),
                _ => Err("an instruction cannot be reached"),
            };
        }
        ensure(self.state.rewriting || !instr.edits(), "the search changes the IR")?;
        instr.try_for_each_field(
            #[inline(always)]
            |field| self.field(field, instr.edits()),
        )?;
        self.kinds(instr)?;
        if instr.needs_regions() {
            self.needs.regions.get_or_insert(Target(self.pc));
        }
        Ok(instr.falls_through() || matches!(instr, Instr::Record { .. }))
    }

    #[inline(always)]
    fn field(&mut self, field: View, edits: bool) -> Result<(), Fault> {
        let tables = self.tables;
        match field {
            View::Read(item) => self.read(item, false),
            View::Write(item) => self.write(item),
            View::ReadBlock(block) => self.read_register(BLOCK_BANK, block.0),
            View::WriteBlock(block) => self.write_register(BLOCK_BANK, block.0),
            View::Blocks(blocks) => self.read_blocks(blocks),
            View::Number(_) | View::Head(_) => Ok(()),
            View::Target(target) => {
                self.fail = target;
                self.jumps.add(self.pc, &self.state, target.0)
            }
            View::Cases(cases) => self.cases(cases),
            View::List(list) => self.read_list(list, edits),
            View::OpName(name) => within(name.index(), tables.op_names.len(), "no such op name"),
            View::AttrName(name) => within(name.index(), tables.attr_names.len(), "no such attribute name"),
            View::Shape(shape) => within(shape.index(), tables.shapes.len(), "no such shape"),
            View::Template(template) => self.template(template),
            View::Pattern(pattern) => within(pattern.index(), tables.patterns.len(), "no such pattern"),
            View::Call(call) => self.call(call, edits),
        }
    }

    fn cases(&mut self, cases: CasesId) -> Result<(), Fault> {
        let cases = self.tables.try_cases(cases).ok_or("a switch's cases are out of range")?;
        self.visit_words(cases.iter().len())?;
        let fail = self.fail;
        let mut targets = cases.iter().map(|case| case.1).filter(|&target| target != fail);
        targets.try_for_each(|target| self.jumps.add(self.pc, &self.state, target.0))
    }

    #[inline(always)]
    fn template(&mut self, template: TemplateId) -> Result<(), Fault> {
        within(template.index(), self.tables.templates.len(), "no such template")?;
        if self.tables.template(template).regions > 0 {
            self.needs.regions.get_or_insert(Target(self.pc));
        }
        Ok(())
    }

    fn read_blocks(&mut self, blocks: BlocksId) -> Result<(), Fault> {
        self.visit_words(self.tables.try_list(ListId(blocks.0)).ok_or("a list is out of range")?.len())?;
        self.tables.blocks(blocks).try_for_each(|block| self.read_register(BLOCK_BANK, block.0))
    }

    fn call(&mut self, call: CallId, edits: bool) -> Result<(), Fault> {
        within(call.index(), self.tables.calls.len(), "no such call")?;
        self.needs.constraint_calls[call.index()] |= !edits;
        let row = self.tables.call(call);
        self.read_list(row.arguments, edits)?;
        self.visit_words(self.tables.list(row.results).len())?;
        self.tables.items(row.results).try_for_each(|item| self.write(item))
    }

    #[inline(always)]
    fn visit_words(&mut self, count: usize) -> Result<(), Fault> {
        self.unvisited_words = self.unvisited_words.checked_sub(count).ok_or("lists overlap")?;
        Ok(())
    }

    #[inline(always)]
    fn read_list(&mut self, list: ListId, edits: bool) -> Result<(), Fault> {
        self.visit_words(self.tables.try_list(list).ok_or("a list is out of range")?.len())?;
        self.listed = Listed::default();
        for word in self.tables.list(list) {
            // Most items are op registers, which need no jump by the item's sort.
            if Item::register_of(Kind::Op, word).is_some_and(|op| op.0 < self.state.written[Kind::Op as usize]) {
                self.listed.0[Kind::Op as usize] += 1;
                continue;
            }
            let item = Item::of(word);
            self.read(item, edits)?;
            self.listed.0[item.kind() as usize] += 1;
        }
        Ok(())
    }

    /// A register that was not written could hold an op that an earlier rewrite erased.
    #[inline(always)]
    fn read_register(&self, bank: usize, register: u32) -> Result<(), Fault> {
        ensure(register < self.state.written[bank], "a register is read before it is written")
    }

    #[inline(always)]
    fn read(&self, item: Item, edits: bool) -> Result<(), Fault> {
        let written = |kind: Kind, register: u32| self.read_register(kind as usize, register);
        let constant = |index: usize, rows: usize| within(index, rows, "no such constant");
        let late = ensure(edits, "a constant of the rewrites is used outside a rewrite instruction");
        match item {
            Item::Register(kind, register) => written(kind, register.0),
            Item::Type(ty) => constant(ty.index(), self.tables.types.len()),
            Item::Attr(attr) => constant(attr.index(), self.tables.attrs.len()),
            Item::LateType(ty) => late.and(constant(ty.index(), self.tables.late_types.len())),
            Item::LateAttr(attr) => late.and(constant(attr.index(), self.tables.late_attrs.len())),
            Item::Operand(op, _)
            | Item::Result(op, _)
            | Item::ResultType(op, _)
            | Item::Results(op)
            | Item::ResultTypes(op) => written(Kind::Op, op.0),
        }
    }

    #[inline(always)]
    fn write(&mut self, item: Item) -> Result<(), Fault> {
        let Item::Register(kind, register) = item else { return Err("something that is no register is written") };
        self.write_register(kind as usize, register.0)
    }

    /// Banks fill with no gaps, so their size is bounded by the size of the file.
    #[inline(always)]
    fn write_register(&mut self, bank: usize, register: u32) -> Result<(), Fault> {
        let written = &mut self.state.written[bank];
        ensure(register <= *written, "a register is written out of turn")?;
        *written = (*written).max(register + 1);
        let needed = &mut self.needs.registers[bank];
        *needed = (*needed).max(*written);
        Ok(())
    }

    /// Checks what the fields' types cannot say: which kinds fit together, and the structure of loops and matches.
    #[inline(always)]
    fn kinds(&mut self, instr: Instr) -> Result<(), Fault> {
        let kind = |source: Source| source.item().kind();

        let fits = match instr {
            Instr::Bind { from, to } => kind(from) == to.kind(),
            Instr::BindJoin { to, .. } => to.kind().is_range() && self.listed.has_only(to.kind().element()),
            Instr::BindOperand { to, .. } | Instr::BindResult { to, .. } => to.kind() == Kind::Value,
            Instr::BindOperands { to, .. }
            | Instr::BindOperandGroup { to, .. }
            | Instr::BindResultGroup { to, .. }
            | Instr::BindOperandTail { to, .. }
            | Instr::BindResultTail { to, .. }
            | Instr::BindArguments { to, .. } => to.kind() == Kind::Values,
            Instr::BindElement { range, to, .. }
            | Instr::BindOnly { range, to }
            | Instr::BindLast { range, to, .. } => kind(range).is_range() && kind(range).element() == to.kind(),
            Instr::BindOther { range, of, to } => {
                kind(range).is_range() && kind(range).element() == to.kind() && kind(of) == to.kind()
            }
            Instr::BindSlice { range, to, .. } => kind(range).is_range() && kind(range) == to.kind(),
            Instr::CheckLength { range, .. } => kind(range).is_range(),
            Instr::BindParentBlock { of, .. } => matches!(kind(of), Kind::Op | Kind::Value | Kind::Values),
            Instr::BindBlockOp { .. } => {
                self.needs.looks_outward = true;
                true
            }
            Instr::BindOps { to, .. } => to.kind() == Kind::Ops,
            Instr::CreateBlock { .. } => self.listed.has_only(Kind::Type),
            Instr::InlineBlock { to, .. } => self.listed.has_only(Kind::Value) && to.kind() == Kind::Values,
            Instr::BindDefiningOp { of, .. } => kind(of).element() == Kind::Value,
            Instr::BindType { of, to } => {
                matches!((kind(of), to.kind()), (Kind::Value | Kind::Attr, Kind::Type) | (Kind::Values, Kind::Types))
            }
            Instr::BindUsers { of, to } => kind(of).element() == Kind::Value && to.kind() == Kind::Ops,
            Instr::CheckEqual { left, right, .. } => kind(left) == kind(right),
            Instr::CheckNativeFails { call, .. } => self.tables.list(self.tables.call(call).results).is_empty(),
            Instr::SwitchConstant { item, .. } => matches!(kind(item), Kind::Type | Kind::Attr),
            Instr::ForEach { depth, range, to, .. } => {
                ensure(depth.index() == self.loops.len(), "a loop has the wrong depth")?;
                self.loops.push((self.pc, self.state.rewriting));
                self.needs.loops = self.needs.loops.max(self.loops.len());
                kind(range).is_range() && kind(range).element() == to.kind()
            }
            Instr::Repeat { head } => {
                let rewriting = self.close_loop(head)?;
                return ensure(rewriting == self.state.rewriting, "a rewrite repeats a loop of the search");
            }
            Instr::Record { pattern, inputs, .. } => return self.enter_rewrite(pattern, inputs),
            Instr::Create { template, .. }
            | Instr::CreateBranch { template, .. }
            | Instr::ReplaceWithNew { template, .. } => {
                let names = self.tables.list(self.tables.template(template).attr_names).len();
                self.listed.0[Kind::Attr as usize] as usize == names && !self.listed.has(Kind::Op)
            }
            Instr::Replace { .. } => self.listed.has_only(Kind::Value),
            Instr::BindAttr { .. }
            | Instr::CheckPresent { .. }
            | Instr::CheckName { .. }
            | Instr::CheckShape { .. }
            | Instr::CheckOperandCount { .. }
            | Instr::CheckResultCount { .. }
            | Instr::CheckProducer { .. }
            | Instr::CheckTypedProducer { .. }
            | Instr::CheckResultType { .. }
            | Instr::CheckAttr { .. }
            | Instr::CheckHasAttr { .. }
            | Instr::CheckSameOperand { .. }
            | Instr::CheckNative { .. }
            | Instr::CheckRank { .. }
            | Instr::BindBlock { .. }
            | Instr::BindSuccessor { .. }
            | Instr::CheckBlockCount { .. }
            | Instr::CheckSuccessorCount { .. }
            | Instr::CheckSameBlock { .. }
            | Instr::InsertIn { .. }
            | Instr::InsertAfter { .. }
            | Instr::SwitchName { .. }
            | Instr::SwitchShape { .. }
            | Instr::SwitchProducer { .. }
            | Instr::SwitchResultType { .. }
            | Instr::SwitchAttr { .. }
            | Instr::Jump { .. }
            | Instr::Finish {}
            | Instr::Erase { .. }
            | Instr::CallNative { .. } => true,
        };
        ensure(fits, "an instruction is given the wrong kind of item")
    }

    fn close_loop(&mut self, head: Head) -> Result<bool, Fault> {
        let open = self.loops.pop().filter(|open| open.0 == head.0);
        open.map(|open| open.1).ok_or("a `repeat` does not end the innermost loop")
    }

    /// Turns the state into that of the rewrite which follows a `record`.
    fn enter_rewrite(&mut self, pattern: PatternIndex, inputs: ListId) -> Result<(), Fault> {
        ensure(!self.state.rewriting, "a rewrite records a match")?;
        let written = self.listed.0;
        self.read_list(self.tables.variables_after(inputs), false)?;
        self.state = State { written, rewriting: true };
        for (needed, written) in self.needs.registers.iter_mut().zip(self.state.written) {
            *needed = written.max(*needed);
        }
        let ops = self.state.written[Kind::Op as usize];
        ensure(self.tables.pattern(pattern).matched_ops <= ops, "a match lacks some of its matched ops")
    }
}
