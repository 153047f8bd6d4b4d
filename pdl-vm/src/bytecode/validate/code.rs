//! Checks the instructions, first to last.

use super::flow::{Jumps, State};
use super::{Fault, Needs, ensure};
use crate::Kind;
use crate::bytecode::fields::*;
use crate::bytecode::{Instr, Tables};

struct Checker<'a, 'p> {
    tables: &'a Tables<'p>,
    pc: u32,
    state: State,
    jumps: Jumps,
    /// The head of each open loop, and whether it is in a rewrite.
    loops: Vec<(u32, bool)>,
    /// Lists and cases that instructions shared could make checking quadratic.
    unvisited_words: usize,
    needs: Needs,
}

pub(super) fn check(tables: &Tables<'_>) -> Result<Needs, (usize, Fault)> {
    let mut checker = Checker {
        tables,
        pc: 0,
        state: State::default(),
        jumps: Jumps::default(),
        loops: Vec::new(),
        unvisited_words: tables.words.len(),
        needs: Needs { constraint_calls: vec![false; tables.calls.len()], ..Needs::default() },
    };
    // The op to match at arrives in the first op register.
    checker.write(Item::Register(Kind::Op, Register(0))).map_err(|fault| (0, fault))?;
    let mut state = Some(checker.state);
    for (pc, raw) in tables.code.iter().enumerate() {
        checker.pc = pc as u32;
        let instr = Instr::decode(raw).ok_or((pc, "no such instruction"))?;
        checker.step(instr, &mut state).map_err(|fault| (pc, fault))?;
    }
    let ended = ensure(state.is_none(), "the code runs past its end");
    ended.and(ensure(checker.loops.is_empty(), "a loop has no end")).map_err(|fault| (tables.code.len(), fault))?;
    Ok(checker.needs)
}

#[inline(always)]
fn within(index: usize, rows: usize, fault: Fault) -> Result<(), Fault> {
    ensure(index < rows, fault)
}

impl Checker<'_, '_> {
    #[inline(always)]
    fn step(&mut self, instr: Instr, state: &mut Option<State>) -> Result<(), Fault> {
        self.jumps.arrive(self.pc, state, self.loops.last().map(|open| open.0))?;
        let Some(known) = state.take() else {
            return match instr {
                Instr::Repeat { head } => self.close_loop(head).map(drop),
                Instr::Finish {} => Ok(()),
                _ => Err("an instruction cannot be reached"),
            };
        };
        self.state = known;
        ensure(self.state.rewriting || !instr.edits(), "the search changes the IR")?;
        instr.try_for_each_field(
            #[inline(always)]
            |field| self.field(field, instr.edits()),
        )?;
        self.kinds(instr)?;
        if instr.falls_through() || matches!(instr, Instr::Record { .. }) {
            *state = Some(self.state);
        }
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, field: View, edits: bool) -> Result<(), Fault> {
        let tables = self.tables;
        match field {
            View::Read(item) => self.read(item, false),
            View::Write(item) => self.write(item),
            View::Number(_) | View::Head(_) => Ok(()),
            View::Target(target) => {
                self.ahead(target)?;
                self.jumps.add_one(self.pc, &self.state, target.0);
                Ok(())
            }
            View::Cases(cases) => self.cases(cases),
            View::List(list) => self.read_list(list, edits),
            View::OpName(name) => within(name.index(), tables.op_names.len(), "no such op name"),
            View::AttrName(name) => within(name.index(), tables.attr_names.len(), "no such attribute name"),
            View::Shape(shape) => within(shape.index(), tables.shapes.len(), "no such shape"),
            View::Template(template) => within(template.index(), tables.templates.len(), "no such template"),
            View::Pattern(pattern) => within(pattern.index(), tables.patterns.len(), "no such pattern"),
            View::Call(call) => self.call(call, edits),
        }
    }

    /// Forward jumps are what makes every run end.
    #[inline(always)]
    fn ahead(&self, target: Target) -> Result<(), Fault> {
        ensure(target.0 > self.pc && target.index() < self.tables.code.len(), "a jump does not go forward in the code")
    }

    fn cases(&mut self, cases: CasesId) -> Result<(), Fault> {
        let cases = self.tables.try_cases(cases).ok_or("a switch's cases are out of range")?;
        self.visit_words(cases.iter().len())?;
        cases.iter().try_for_each(|(_, target)| self.ahead(target))?;
        self.jumps.add(self.pc, &self.state, cases.iter().map(|(_, target)| target.0));
        Ok(())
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

    fn read_list(&mut self, list: ListId, edits: bool) -> Result<(), Fault> {
        self.visit_words(self.tables.try_list(list).ok_or("a list is out of range")?.len())?;
        self.tables.items(list).try_for_each(|item| self.read(item, edits))
    }

    /// A register that was not written could hold an op that an earlier rewrite erased.
    #[inline(always)]
    fn read(&self, item: Item, edits: bool) -> Result<(), Fault> {
        let written = |kind: Kind, register: u32| {
            ensure(register < self.state.written[kind as usize], "a register is read before it is written")
        };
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

    /// Banks fill with no gaps, so their size is bounded by the size of the file.
    #[inline(always)]
    fn write(&mut self, item: Item) -> Result<(), Fault> {
        let Item::Register(kind, register) = item else { return Err("something that is no register is written") };
        let written = &mut self.state.written[kind as usize];
        ensure(register.0 <= *written, "a register is written out of turn")?;
        *written = (*written).max(register.0 + 1);
        let needed = &mut self.needs.registers[kind as usize];
        *needed = (*needed).max(*written);
        Ok(())
    }

    /// Checks what the fields' types cannot say: which kinds fit together, and the structure of loops and matches.
    #[inline(always)]
    fn kinds(&mut self, instr: Instr) -> Result<(), Fault> {
        let kind = |source: Source| source.item().kind();
        let listed = |list: ListId| self.tables.items(list).map(Item::kind);
        let fits = match instr {
            Instr::Bind { from, to } => kind(from) == to.kind(),
            Instr::BindJoin { items, to } => {
                to.kind().is_range() && listed(items).all(|item| item.element() == to.kind().element())
            }
            Instr::BindOperand { to, .. } | Instr::BindResult { to, .. } => to.kind() == Kind::Value,
            Instr::BindOperands { to, .. }
            | Instr::BindOperandGroup { to, .. }
            | Instr::BindResultGroup { to, .. }
            | Instr::BindOperandTail { to, .. }
            | Instr::BindResultTail { to, .. } => to.kind() == Kind::Values,
            Instr::BindElement { range, to, .. } | Instr::BindOnly { range, to } => {
                kind(range).is_range() && kind(range).element() == to.kind()
            }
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
            Instr::Create { template, parts, .. } => {
                let names = self.tables.list(self.tables.template(template).attr_names).len();
                listed(parts).filter(|&part| part == Kind::Attr).count() == names
                    && listed(parts).all(|part| part.element() != Kind::Op)
            }
            Instr::Replace { values, .. } => listed(values).all(|value| value.element() == Kind::Value),
            _ => true,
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
        self.read_list(self.tables.variables_after(inputs), false)?;
        self.jumps.begin_stretch();
        self.state = State { written: [0; Kind::COUNT], rewriting: true };
        for item in self.tables.items(inputs) {
            self.state.written[item.kind() as usize] += 1;
        }
        for (needed, written) in self.needs.registers.iter_mut().zip(self.state.written) {
            *needed = written.max(*needed);
        }
        let ops = self.state.written[Kind::Op as usize];
        ensure(self.tables.pattern(pattern).matched_ops <= ops, "a match lacks some of its matched ops")
    }
}
