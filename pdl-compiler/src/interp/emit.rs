//! Writes `pdl_interp` functions as bytecode.
//!
//! A block starts with the registers that are live on every edge into it. A definition dominates its uses, so its
//! register is among those wherever it is used.

use pdl_vm::Kind;
use pdl_vm::bytecode::*;

use super::*;
use crate::output::{Banks, Output, Rank, attr_out, op_in, op_out};
use crate::writer::Label;

struct FunctionEmitter<'a> {
    matcher: &'a InterpMatcher,
    function: &'a Function,
    output: &'a mut Output,
    /// The number of the matcher's first record.
    first: PatternIndex,
    /// The pattern that messages about this function name. The matcher has none.
    pattern: Option<PatternIndex>,
    rewriters: &'a [Label],
    /// Where `finalize` goes in the matcher.
    end: Label,
    items: Vec<Option<Item>>,
    labels: Vec<Label>,
    entries: Vec<Option<Banks>>,
    /// The heads of the open loops.
    loops: Vec<Label>,
    /// The block that comes next in the code.
    next: Option<BlockId>,
}

impl InterpMatcher {
    /// Emits the matcher, which goes on at the code that follows. `ranks` start with those of its records.
    pub(crate) fn emit(&self, output: &mut Output, first: PatternIndex, ranks: &[Rank]) {
        let mut first_users = vec![None; self.rewriters.len()];
        for (number, (record, rank)) in self.records.iter().zip(ranks).enumerate() {
            let row = PatternRow {
                rank: rank.0,
                matched_ops: record.matched_ops as u32,
                benefit: record.benefit,
                creates: true,
            };
            let place = output.place(&self.source, &record.site);
            output.writer.pattern(row, Some(&record.name), "", place);
            first_users[record.rewriter].get_or_insert(PatternIndex(first.0 + number as u32));
        }
        let rewriters: Vec<Label> = self.rewriters.iter().map(|_| output.writer.label()).collect();
        let end = output.writer.label();
        let functions =
            self.rewriters.iter().zip(first_users).zip(&rewriters).map(|((f, user), label)| (f, user, Some(*label)));
        for (function, pattern, label) in [(&self.matcher, None, None)].into_iter().chain(functions) {
            if let Some(label) = label {
                output.writer.place_label(label);
            }
            let (items, entries) = (vec![None; function.kinds.len()], vec![None; function.block_count]);
            let labels = (0..function.block_count).map(|_| output.writer.label()).collect();
            let (rewriters, loops) = (&rewriters[..], Vec::new());
            FunctionEmitter {
                matcher: self,
                function,
                output,
                first,
                pattern,
                rewriters,
                end,
                items,
                labels,
                entries,
                loops,
                next: None,
            }
            .run();
        }
        output.writer.place_label(end);
    }
}

impl FunctionEmitter<'_> {
    fn run(mut self) {
        let function = self.function;
        self.output.banks = Banks::default();
        for (item, &kind) in self.items.iter_mut().zip(&function.kinds[..function.arguments]) {
            *item = Some(self.output.banks.allocate(kind));
        }
        for (position, (block, steps)) in function.blocks.iter().enumerate() {
            self.output.writer.place_label(self.labels[block.0]);
            self.output.banks = self.entries[block.0].unwrap_or(self.output.banks);
            self.next = function.blocks.get(position + 1).map(|next| next.0);
            for step in steps {
                self.step(step);
            }
        }
    }

    fn emit(&mut self, instr: Instr) {
        self.output.writer.emit(instr);
    }

    /// The label of `block`, for a jump from the instruction that is emitted next.
    fn edge(&mut self, block: BlockId) -> Label {
        let (entry, banks) = (&mut self.entries[block.0], self.output.banks);
        *entry = Some(entry.map_or(banks, |entry| entry.meet(banks)));
        self.labels[block.0]
    }

    fn go_to(&mut self, block: BlockId) {
        let to = self.edge(block).into();
        if self.next != Some(block) {
            self.emit(Instr::Jump { to });
        }
    }

    /// Emits a check, whose successors are where to go if it holds and if not.
    fn check(&mut self, successors: &[BlockId], instr: impl FnOnce(Target) -> Instr) {
        let fail = self.edge(successors[1]).into();
        self.emit(instr(fail));
        self.go_to(successors[0]);
    }

    fn step(&mut self, step: &Step) {
        let operands: Vec<Item> = step.operands.iter().filter_map(|handle| self.items[handle.0]).collect();
        let kinds = step.results.iter().map(|handle| self.function.kinds[handle.0]);
        let kind = kinds.clone().next().unwrap_or(Kind::Op);
        let (successors, written) = (&step.successors[..], (&self.matcher.source, &step.site));
        let output = &mut *self.output;
        let results = match step.operation {
            Operation::Constraint { ref name, negated } => {
                let (call, results) = output.call((name, false), &operands, kinds, self.pattern, written);
                self.check(successors, |fail| {
                    if negated { Instr::CheckNativeFails { call, fail } } else { Instr::CheckNative { call, fail } }
                });
                results
            }
            Operation::Native(ref name) => {
                let (call, results) = output.call((name, false), &operands, kinds, self.pattern, written);
                self.emit(Instr::CallNative { call });
                results
            }
            Operation::Create { ref name, ref attr_names, typing } => {
                let template =
                    output.template((name, attr_names.iter().map(|name| &**name)), typing, self.pattern, written);
                let parts = output.writer.list(&operands);
                vec![output.bind(Kind::Op, |to| Instr::Create { template, parts, to: op_out(to) })]
            }
            Operation::ForEach => {
                let (head, depth) = (output.writer.label(), Number(self.loops.len() as u32));
                output.writer.place_label(head);
                self.loops.push(head);
                let (range, done) = (operands[0].into(), self.edge(successors[1]).into());
                let element = self.output.bind(kind, |to| Instr::ForEach { depth, range, done, to: to.into() });
                self.go_to(successors[0]);
                vec![element]
            }
            _ if step.results.is_empty() => return self.control(&step.operation, &operands, successors),
            _ => self.bind(&step.operation, &operands, kind).into_iter().collect(),
        };
        for (handle, item) in step.results.iter().zip(results) {
            // A rewriter must see what was there when it asked, whatever it has changed since.
            self.items[handle.0] = Some(if self.pattern.is_some() { self.output.hold(item) } else { item });
        }
    }

    fn bind(&mut self, operation: &Operation, operands: &[Item], kind: Kind) -> Option<Item> {
        let output = &mut *self.output;
        let of = operands.first().copied();
        Some(match *operation {
            Operation::Part(side, part) => output.part(of?, side, part, kind),
            Operation::Attr(ref name) => {
                let (op, name) = (op_in(of?), output.writer.attr_name(name));
                output.bind(kind, |to| Instr::BindAttr { op, name, to: attr_out(to) })
            }
            Operation::TypeOf => output.type_of(of?),
            Operation::DefiningOp => {
                output.bind(kind, |to| Instr::BindDefiningOp { of: operands[0].into(), to: op_out(to) })
            }
            Operation::Users => output.bind(kind, |to| Instr::BindUsers { of: operands[0].into(), to: to.into() }),
            Operation::Element(position) => output.bind(kind, |to| Instr::BindElement {
                range: operands[0].into(),
                position: Number(position),
                to: to.into(),
            }),
            Operation::Join => output.join(kind, operands),
            Operation::Constant(ref constant) => self.constant(constant)?,
            _ => return None,
        })
    }

    fn constant(&mut self, constant: &Constant) -> Option<Item> {
        let writer = &mut self.output.writer;
        match constant {
            Constant::Attr(text) => Some(Item::Attr(writer.attr_constant(text))),
            Constant::Type(text) => Some(Item::Type(writer.type_constant(text))),
            Constant::Types(texts) => {
                let types: Vec<Item> = texts.iter().map(|text| Item::Type(writer.type_constant(text))).collect();
                Some(self.output.join(Kind::Types, &types))
            }
            Constant::OpName(_) | Constant::Count { .. } => None,
        }
    }

    /// Emits an op that has no results.
    fn control(&mut self, operation: &Operation, operands: &[Item], successors: &[BlockId]) {
        match *operation {
            Operation::IsPresent => {
                self.check(successors, |fail| Instr::CheckPresent { item: operands[0].into(), fail })
            }
            Operation::AreEqual => {
                self.check(successors, |fail| Instr::CheckEqual {
                    left: operands[0].into(),
                    right: operands[1].into(),
                    fail,
                });
            }
            Operation::Select(ref cases) => self.select(operands[0], cases, successors),
            Operation::Branch => self.go_to(successors[0]),
            Operation::Repeat => {
                if let Some(head) = self.loops.pop() {
                    self.emit(Instr::Repeat { head: head.into() });
                }
            }
            Operation::Record(number) => {
                let (inputs, next) = (self.output.writer.list(operands), self.edge(successors[0]).into());
                self.output.writer.list(&[]);
                self.emit(Instr::Record {
                    pattern: PatternIndex(self.first.0 + number as u32),
                    inputs,
                    taken: next,
                    refused: next,
                });
                self.emit(Instr::Jump { to: self.rewriters[self.matcher.records[number].rewriter].into() });
            }
            Operation::Finalize if self.pattern.is_none() => self.emit(Instr::Jump { to: self.end.into() }),
            Operation::Finalize => self.output.writer.end_rewrite(),
            Operation::Replace => {
                let values = self.output.writer.list(&operands[1..]);
                self.emit(Instr::Replace { op: op_in(operands[0]), values });
            }
            Operation::Erase => self.emit(Instr::Erase { op: op_in(operands[0]) }),
            _ => {}
        }
    }

    /// A switch where the cases have keys, and else one check after another.
    fn select(&mut self, subject: Item, cases: &[Constant], successors: &[BlockId]) {
        let default = successors[cases.len()];
        let writer = &mut self.output.writer;
        let keys = cases.iter().map(|case| match case {
            Constant::Attr(text) => Some(writer.attr_constant(text).0),
            Constant::Type(text) => Some(writer.type_constant(text).0),
            Constant::OpName(text) => Some(writer.op_name(text).0),
            Constant::Types(_) | Constant::Count { .. } => None,
        });
        if let Some(keys) = keys.collect::<Option<Vec<u32>>>().filter(|keys| !keys.is_empty()) {
            let mut seen = hashbrown::HashSet::new();
            let fail = self.edge(default);
            let (first, repeated): (Vec<_>, Vec<_>) = keys
                .into_iter()
                .zip(successors)
                .map(|(key, &block)| (key, self.edge(block)))
                .partition(|case| seen.insert(case.0));
            // The loader refuses code that nothing leads to, so a repeated case gets a key that nothing has.
            let repeated = repeated.into_iter().zip((0..u32::MAX).rev()).map(|(case, key)| (key, case.1));
            let (cases, fail) =
                (self.output.writer.cases(first.into_iter().chain(repeated).collect(), fail), fail.into());
            return self.emit(match subject.kind() {
                Kind::Op => Instr::SwitchName { op: op_in(subject), fail, cases },
                _ => Instr::SwitchConstant { item: subject.into(), fail, cases },
            });
        }
        for (case, &block) in cases.iter().zip(successors) {
            let next = self.output.writer.label();
            let instr = match (case, self.constant(case)) {
                (&Constant::Count { side, least, most }, _) => {
                    let (op, least, most, fail) = (op_in(subject), Number(least), Number(most), next.into());
                    match side {
                        Side::Operands => Instr::CheckOperandCount { op, least, most, fail },
                        Side::Results => Instr::CheckResultCount { op, least, most, fail },
                    }
                }
                (_, constant) => Instr::CheckEqual {
                    left: subject.into(),
                    right: constant.unwrap_or(subject).into(),
                    fail: next.into(),
                },
            };
            self.emit(instr);
            let to = self.edge(block).into();
            self.emit(Instr::Jump { to });
            self.output.writer.place_label(next);
        }
        self.go_to(default);
    }
}
