//! Decides whether a format can print an op so that it reads back the same.
//!
//! It follows the printer's way through the steps. What a skipped step stands for must be blank, and no token may be
//! one that MLIR's parser would take for part of something optional before it.

use std::ops::Range;

use smallvec::SmallVec;

use super::attributes::{Spelling, spelling};
use crate::dialect::conform::sizes_in;
use crate::dialect::definition::{Arity, Facts};
use crate::dialect::format::{Format, Part, ShortForm, Step, Typed, dynamic_index, first_step};
use crate::dialect::relation::{Derivation, Relation};
use crate::dialect::sort::Sort;
use crate::dialect::table::OpInfo;
use crate::dialect::type_rules::Signature;
use crate::{Attr, AttrKind, Dict, Module, Name, Op, Signedness, Type, TypeKind};

/// An op that fits its definition, as a format sees it.
pub(super) struct OpView<'m> {
    pub(super) module: &'m Module,
    pub(super) op: Op,
    pub(super) info: &'m OpInfo,
    pub(super) format: &'m Format,
    pub(super) signature: Signature,
}

impl OpView<'_> {
    #[inline]
    pub(super) fn value(&self, position: usize) -> Option<Attr> {
        self.module.context().dict_get(self.module.properties(self.op), self.info.names[position])
    }

    #[inline]
    pub(super) fn operands(&self, part: Part) -> Range<usize> {
        match part {
            Part::Group(group) => self.signature.spans[group].clone(),
            Part::All => 0..self.module.operand_count(self.op),
        }
    }

    #[inline]
    pub(super) fn types(&self, typed: Typed) -> &[Type] {
        match typed {
            Typed::Slot(slot) => self.signature.of(slot),
            Typed::Operands => &self.signature.types[self.operands(Part::All)],
            Typed::Results => {
                &self.signature.types[self.operands(Part::All).end..][..self.module.result_count(self.op)]
            }
        }
    }

    /// The properties that no step shows and that are not at their defaults.
    pub(super) fn other_properties(&self) -> impl Iterator<Item = (Name, Attr)> {
        let hidden = (0..self.info.names.len()).filter(|&position| !self.format.shown[position]);
        hidden.filter_map(|at| {
            Some((self.info.names[at], self.value(at).filter(|&value| Some(value) != self.info.defaults[at])?))
        })
    }

    /// Whether the op has anything that would be lost if `step` were skipped.
    #[inline]
    pub(super) fn needs(&self, step: &Step) -> bool {
        let is_set = |position| self.value(position).is_some_and(|value| Some(value) != self.info.defaults[position]);
        let def = &*self.info.def;
        match *step {
            Step::Keyword(_) | Step::Punctuation(_) | Step::Spacing(_) => false,
            Step::Attr { position, .. } | Step::Flag(position) | Step::Integer(position) => is_set(position),
            Step::Operands(part) => !self.operands(part).is_empty(),
            Step::Types(typed) => !self.types(typed).is_empty(),
            Step::FunctionalType(inputs, results) => !self.types(inputs).is_empty() || !self.types(results).is_empty(),
            Step::Regions(part) => {
                let is_list = part.among(&def.regions).1;
                part.of(&def.regions, self.module.regions(self.op))
                    .iter()
                    .any(|&region| is_list || !self.module.blocks(region).is_empty())
            }
            Step::Successors(part) => !part.of(&def.successors, self.module.successors(self.op)).is_empty(),
            Step::IndexList { operands, attr, .. } => is_set(attr) || !self.operands(Part::Group(operands)).is_empty(),
            Step::Async { token, operands } => {
                !self.signature.of(token).is_empty() || !self.operands(Part::Group(operands)).is_empty()
            }
            Step::Optional { ref then, ref otherwise, .. } => self.needs_any(then) || self.needs_any(otherwise),
            Step::Clauses(ref clauses) => clauses.iter().any(|clause| self.needs_any(clause)),
            Step::OperandsWithCommas(group) => !self.operands(Part::Group(group)).is_empty(),
            Step::Ranges(positions) => positions.into_iter().any(is_set),
            Step::ShortTypes { result, .. } => !self.signature.of(result).is_empty(),
            Step::AttrDict { .. } | Step::PropDict | Step::SelectTypes { .. } => true,
        }
    }

    pub(super) fn needs_any(&self, steps: &[Step]) -> bool {
        steps.iter().any(|step| self.needs(step))
    }
}

/// A token, or for those that are not literals the way they start.
type Token<'f> = &'f str;
const OPERAND: Token<'_> = "%";
const BLOCK: Token<'_> = "^";
const STRING: Token<'_> = "\"";
const SYMBOL: Token<'_> = "@";
const TYPE: Token<'_> = "a type";
const ATTR: Token<'_> = "an attribute";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Lossy,
    /// It reads back the same where it stands.
    Here,
    /// So does every op with its name, properties and types that has no other attributes, regions or successors.
    Anywhere,
}

struct Trial<'s> {
    view: &'s OpView<'s>,
    /// The tokens that a parser at this point would take for part of an earlier step.
    traps: SmallVec<[Token<'s>; 8]>,
}

pub(super) fn judge(view: &OpView<'_>) -> Verdict {
    let has_source = |step: &Derivation| match step {
        Derivation::Apply(rule) if rule.relation == Relation::Usual => {
            view.signature.of(rule.target).iter().all(|ty| view.signature.of(rule.source).first() == Some(ty))
        }
        Derivation::Apply(rule) => {
            !view.signature.of(rule.source).is_empty() || view.signature.of(rule.target).is_empty()
        }
        Derivation::Build(_) => true,
    };
    let mut trial = Trial { view, traps: SmallVec::new() };
    if !view.format.plan.iter().all(has_source) || trial.steps(&view.format.steps).is_none() {
        return Verdict::Lossy;
    }
    let (module, op) = (view.module, view.op);
    if view.format.computes_results && !module.has_computed_types(op) {
        return Verdict::Lossy;
    }
    let next_has_results = module.next_op(op).map(|next| module.result_count(next) > 0);
    let region = module.parent_block(op).and_then(|block| module.block_region(block));
    let is_sprung = |trap: &Token<'_>| match *trap {
        OPERAND => Some(next_has_results == Some(true)),
        STRING => Some(next_has_results == Some(false)),
        BLOCK => Some(region.is_some_and(|region| module.blocks(region).last() != module.parent_block(op).as_ref())),
        // The op's location would do for an attribute.
        ATTR => Some(true),
        _ => None,
    };
    match trial.traps.iter().filter_map(is_sprung).max() {
        Some(true) => Verdict::Lossy,
        Some(false) => Verdict::Here,
        None => Verdict::Anywhere,
    }
}

impl<'s> Trial<'s> {
    fn emit(&mut self, token: Token<'_>) -> Option<()> {
        let takes = |trap: Token<'_>| match trap {
            TYPE => matches!(token, TYPE | "("),
            ATTR => matches!(token, ATTR | TYPE | STRING | SYMBOL | "(" | "[" | "{" | "-"),
            _ => trap == token,
        };
        (!self.traps.drain(..).any(takes)).then_some(())
    }

    /// Notes `count` items that start with `token`, of a group with `arity`.
    fn items(&mut self, token: Token<'s>, count: usize, arity: Arity) -> Option<()> {
        if count == 0 {
            self.traps.push(token);
            return Some(());
        }
        self.emit(token)?;
        self.traps.extend((arity == Arity::Variadic).then_some(","));
        Some(())
    }

    fn steps(&mut self, steps: &'s [Step]) -> Option<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &'s Step) -> Option<()> {
        let OpView { module, op, info, format, .. } = *self.view;
        let (view, def) = (self.view, &*info.def);
        let list = |is_list: bool| if is_list { Arity::Variadic } else { Arity::One };
        match *step {
            Step::Spacing(_) => Some(()),
            Step::Keyword(ref text) => self.emit(text),
            Step::Punctuation(text) => self.emit(text),
            Step::Flag(position) => view.value(position).map(drop),
            Step::Attr { position, qualified } => {
                self.attr(&def.attrs[position].sort, view.value(position)?, qualified)
            }
            Step::Operands(part) => self.items(OPERAND, view.operands(part).len(), list(part.among(&def.operands).1)),
            Step::Successors(part) => self.items(
                BLOCK,
                part.of(&def.successors, module.successors(op)).len(),
                list(part.among(&def.successors).1),
            ),
            Step::Regions(part) => {
                let regions = part.of(&def.regions, module.regions(op));
                let gains_block = |&region| def.facts.contains(Facts::SINGLE_BLOCK) && module.blocks(region).is_empty();
                self.items("{", regions.len(), list(part.among(&def.regions).1))
                    .filter(|()| !regions.iter().any(gains_block))
            }
            Step::Types(typed) => {
                let arity = if let Typed::Slot(slot) = typed { def.arity(slot) } else { Arity::Variadic };
                // MLIR reads no empty list of types.
                let count = Some(view.types(typed).len()).filter(|&count| count > 0 || arity == Arity::Optional)?;
                self.items(TYPE, count, arity)
            }
            Step::FunctionalType(..) => self.emit("("),
            Step::SelectTypes { .. } => self.items(TYPE, 1, Arity::Variadic),
            Step::ShortTypes { form, ref inputs, result } => {
                let (types, results) = (|| view.signature.of(inputs[0]), view.signature.of(result));
                let is_faithful = match form {
                    ShortForm::Same | ShortForm::Select => true,
                    ShortForm::Tuple => {
                        matches!(module.context().type_kind(results[0]), TypeKind::Tuple(members) if **members == *types())
                    }
                    ShortForm::Pairwise => !results.is_empty() && results == types(),
                };
                self.items(TYPE, 1, list(matches!(form, ShortForm::Select | ShortForm::Pairwise)))
                    .filter(|()| is_faithful)
            }
            Step::Integer(position) => {
                let AttrKind::Integer { ty, .. } = module.context().attr_kind(view.value(position)?) else {
                    return None;
                };
                let i64 = TypeKind::Integer { width: 64, signedness: Signedness::Signless };
                self.emit(ATTR).filter(|()| *module.context().type_kind(*ty) == i64)
            }
            Step::OperandsWithCommas(group) => {
                self.emit(OPERAND).filter(|()| !view.operands(Part::Group(group)).is_empty())?;
                self.items(OPERAND, 0, Arity::One)
            }
            Step::Ranges(positions) => {
                let [starts, ends, steps] =
                    positions.map(|at| Some(sizes_in(module.context(), Some(view.value(at)?)).len()));
                self.emit("[").filter(|()| starts.is_some() && starts == ends && starts == steps)
            }
            Step::AttrDict { keyword } => {
                let has_properties = !format.has_prop_dict && view.other_properties().next().is_some();
                let count = usize::from(has_properties || module.attributes(op) != Dict::EMPTY);
                self.items(if keyword { "attributes" } else { "{" }, count, Arity::One)
            }
            Step::PropDict => self.items("<", view.other_properties().count(), Arity::One),
            Step::Async { token, operands } => {
                self.items("async", view.signature.of(token).len(), Arity::One)?;
                self.items("[", view.operands(Part::Group(operands)).len(), Arity::One)
            }
            Step::IndexList { operands, attr, width, brackets } => {
                let values = sizes_in(module.context(), Some(view.value(attr)?));
                let dynamic = values.iter().filter(|value| value.to_u64() == Some(dynamic_index(width))).count();
                self.emit(brackets[0]).filter(|()| dynamic == view.operands(Part::Group(operands)).len())
            }
            Step::Optional { ref then, ref otherwise, ref anchor, inverted } if view.needs(anchor) != inverted => {
                let is_seen = first_step(then).is_some_and(|first| first.is_decoration() || view.needs(first));
                self.steps(then).filter(|()| is_seen && !view.needs_any(otherwise))
            }
            Step::Optional { ref then, ref otherwise, .. } => {
                self.traps.extend(first_step(then).and_then(|first| self.trap_of(first)));
                self.steps(otherwise).filter(|()| !view.needs_any(then))
            }
            Step::Clauses(ref clauses) => {
                clauses.iter().filter(|clause| view.needs_any(clause)).try_for_each(|clause| self.steps(clause))?;
                let traps: Vec<_> = clauses.iter().filter_map(|clause| self.trap_of(&clause[0])).collect();
                self.traps.extend(traps);
                Some(())
            }
        }
    }

    fn attr(&mut self, sort: &Sort, value: Attr, qualified: bool) -> Option<()> {
        let context = self.view.module.context();
        let spelled = spelling(context, sort, value, qualified)?;
        self.emit(match (&spelled, context.attr_kind(value)) {
            (Spelling::SymbolName(_), _) | (_, AttrKind::SymbolRef(_)) => SYMBOL,
            (Spelling::Text(text), _) if text.starts_with(['<', '[', '"']) => &text[..1],
            (Spelling::Text(text), _) => text,
            (_, AttrKind::String { .. }) => STRING,
            (_, AttrKind::Array(_)) => "[",
            (_, AttrKind::Dictionary(_)) => "{",
            (_, AttrKind::Type(_)) => TYPE,
            _ => ATTR,
        })?;
        // These take a colon after them for the start of their type.
        if let (Spelling::Full, AttrKind::Opaque { ty, .. } | AttrKind::String { ty, .. }) =
            (spelled, context.attr_kind(value))
            && *context.type_kind(*ty) == TypeKind::None
            && !matches!(sort, Sort::String)
        {
            self.traps.push(":");
        }
        Some(())
    }

    /// What the parser looks for to decide whether the group that `first` leads is there.
    fn trap_of(&self, first: &'s Step) -> Option<Token<'s>> {
        Some(match *first {
            Step::Keyword(ref text) => text,
            Step::Punctuation(text) | Step::IndexList { brackets: [text, _], .. } => text,
            Step::Operands(_) => OPERAND,
            Step::Regions(_) => "{",
            Step::Successors(_) => BLOCK,
            Step::Types(_) => TYPE,
            Step::Attr { position, .. } => match &self.view.info.def.attrs[position].sort {
                Sort::SymbolName | Sort::Symbol | Sort::FlatSymbol => SYMBOL,
                Sort::String => STRING,
                Sort::Enum(cases) if cases.is_integer() => STRING,
                Sort::Array(_) => "[",
                _ => ATTR,
            },
            _ => return None,
        })
    }
}
