//! Writes a pattern's rewrite.
//!
//! Until its first replace, erase or native call, it reads operands and result types off the matched ops. Whatever else
//! it needs from the match is read when the match is recorded, so no edit can change it. A new op's result is read
//! where it is used, which finds out if that op was erased meanwhile.

use bumpalo::Bump;
use pdl_vm::Kind;
use pdl_vm::bytecode::*;
use smallvec::{SmallVec, smallvec};

use super::output::{Banks, Output, Part, Side, op_in, op_out};
use crate::pattern::*;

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
        if !matches!(action, Action::Create { .. } | Action::Bind(_)) {
            need = Need::AfterEdits;
        }
    }
    let (mut derived, mut ops) = (SmallVec::<[_; 16]>::new(), PerVar::new());
    for (op, spec) in pattern.matched_ops().filter_map(|op| Some((op, pattern.op_spec(op)?))) {
        needs[op.index()] = Need::No;
        ops.push((op, Kind::Op));
        for (side, entries) in [(Side::Operands, &spec.operands), (Side::Results, &spec.types)] {
            for (position, &var) in (0..=u8::MAX).zip(entries).take_while(|entry| !pattern[*entry.1].kind.is_range()) {
                if needs[var.index()] == Need::BeforeEdits {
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
}

pub(super) fn emit(pattern: &Pattern, index: PatternIndex, inputs: &Inputs<'_>, output: &mut Output) {
    output.banks = Banks::default();
    let items = &mut PerVar::from_elem(None, pattern.variables.len())[..];
    for &(var, kind) in inputs.handed {
        items[var.index()] = Some(output.banks.allocate(kind));
    }
    let mut rewrite = Rewrite { pattern, index, output, items };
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
            _ => unreachable!("reading the pattern has checked that every variable is bound"),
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
        let template = self.output.template(names, typing, Some(self.index), (&pattern.source, &pattern.site_of(op)));
        let parts = self.output.writer.list(&parts);
        self.items[op.index()] =
            Some(self.output.bind(Kind::Op, |to| Instr::Create { template, parts, to: op_out(to) }));

        let is_range = |ty: &Var| pattern[*ty].kind.is_range();
        for (ty, part) in spec.types.iter().zip(Part::of_entries(spec.types.iter().map(is_range))) {
            if binds.contains(ty) && self.items[ty.index()].is_none() {
                let results = self.results(op, part, if is_range(ty) { Kind::Values } else { Kind::Value });
                let types = self.output.type_of(results);
                self.items[ty.index()] = Some(self.output.hold(types));
            }
        }
    }
}
