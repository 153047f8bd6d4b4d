//! How the types of an op's operands, results and attributes follow from one another.
//!
//! One list of rules serves three ends: the verifier tests it, and custom forms and type inference run it in an order
//! that is planned once, when the definition is read.

use std::ops::Range;

use smallvec::SmallVec;

use super::definition::{Arity, OpDef};
use super::relation::{Derivation, Relation, Slot, TypeRule};
use crate::{Context, Dim, Signedness, Type, TypeKind};

/// How well a valid op fits its definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// It holds something that a custom form would lose.
    Loose,
    Exact,
}

/// The types in each of an op's slots.
#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) types: SmallVec<[Type; 8]>,
    /// For each slot, its part of `types`.
    pub(crate) spans: SmallVec<[Range<usize>; 8]>,
}

impl Signature {
    /// No types in each of `slots` slots.
    #[inline]
    pub(crate) fn blank(slots: usize) -> Self {
        Self { types: SmallVec::new(), spans: Self::blank_spans(slots) }
    }

    #[inline]
    pub(crate) fn blank_spans(count: usize) -> SmallVec<[Range<usize>; 8]> {
        if count <= 8 { SmallVec::from_buf_and_len([const { 0..0 }; 8], count) } else { vec![0..0; count].into() }
    }

    #[inline]
    pub(crate) fn of(&self, slot: Slot) -> &[Type] {
        &self.types[self.spans[slot.0].clone()]
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, types: impl IntoIterator<Item = Type>) {
        let start = self.types.len();
        for ty in types {
            self.types.push(ty);
        }
        self.spans[slot.0] = start..self.types.len();
    }

    /// Runs `plan`. `built` holds the one type that each slot admits, and `count` gives the number of values in a slot,
    /// where the rule does not.
    ///
    /// # Errors
    /// The rule whose source is absent or unfit.
    #[inline]
    pub(crate) fn derive(
        &mut self,
        context: &mut Context,
        (def, built): (&OpDef, &[Option<Type>]),
        plan: &[Derivation],
        count: impl Fn(Slot) -> usize,
    ) -> Result<(), TypeRule> {
        for step in plan {
            match *step {
                Derivation::Build(slot) => self.set(slot, built[slot.0].into_iter().cycle().take(count(slot))),
                Derivation::Apply(rule) => self.apply(context, def, rule, count(rule.target)).ok_or(rule)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn apply(&mut self, context: &mut Context, def: &OpDef, rule: TypeRule, count: usize) -> Option<()> {
        let source = self.spans[rule.source.0].clone();
        if rule.relation.is_symmetric() && (count == 1 && source.len() == 1 || rule.pairs_lists(def)) {
            self.spans[rule.target.0] = source;
            return Some(());
        }
        if count == 0 && !rule.relation.gives_list() {
            self.spans[rule.target.0] = 0..0;
            return Some(());
        }
        let ty = *self.types[source].first()?;
        match (rule.relation, context.type_kind(ty)) {
            (Relation::Inputs, TypeKind::Function { inputs: list, .. })
            | (Relation::Results, TypeKind::Function { results: list, .. }) => {
                self.set(rule.target, list.iter().copied())
            }
            (Relation::Elements, kind) => {
                // An operand's count is known, and spares us a list as long as a hostile shape asks for.
                let is_operand = rule.target.0 < def.operands.len();
                let count = if is_operand { count } else { element_count(kind).filter(|&n| n <= MAX_ELEMENTS)? };
                self.set(rule.target, std::iter::repeat_n(element_type(kind)?, count));
            }
            (relation, _) => self.set(rule.target, std::iter::repeat_n(make(context, relation, ty)?, count)),
        }
        Some(())
    }
}

/// The most results that one op's shape may ask for.
const MAX_ELEMENTS: usize = 1 << 20;

/// What a builtin container holds.
pub(crate) fn element_type(kind: &TypeKind) -> Option<Type> {
    match kind {
        TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::MemRef { element, .. }
        | TypeKind::Complex(element) => Some(*element),
        _ => None,
    }
}

/// The dimensions of a ranked vector, tensor or memref.
pub(crate) fn dimensions(kind: &TypeKind) -> Option<&[Dim]> {
    match kind {
        TypeKind::Vector { shape, .. } => Some(shape),
        TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
        _ => None,
    }
}

/// The number of elements in a static shape.
pub(crate) fn element_count(kind: &TypeKind) -> Option<usize> {
    dimensions(kind)?.iter().try_fold(1usize, |count, dim| match dim {
        Dim::Fixed(size) | Dim::Scalable(size) => count.checked_mul(usize::try_from(*size).ok()?),
        Dim::Dynamic => None,
    })
}

/// Whether two types could have one shape at run time. Two scalars do.
pub(crate) fn compatible_shapes(a: &TypeKind, b: &TypeKind) -> bool {
    let is_shaped =
        |kind| matches!(kind, &TypeKind::Vector { .. } | &TypeKind::Tensor { .. } | &TypeKind::MemRef { .. });
    match (dimensions(a), dimensions(b)) {
        (Some(a), Some(b)) => Dim::compatible_shape(a, b),
        _ => is_shaped(a) == is_shaped(b),
    }
}

/// In `ptr<vector<2xi8>, Private>`, that is `vector<2xi8>`.
fn first_parameter(data: &str) -> Option<&str> {
    let (parameters, mut depth) = (data.split_once('<')?.1, 0);
    let mut previous = 0;
    let end = parameters.bytes().position(|byte| {
        let is_arrow = [std::mem::replace(&mut previous, byte), byte] == *b"->";
        depth += i64::from(b"<([{".contains(&byte)) - i64::from(b">)]}".contains(&byte) && !is_arrow);
        depth < 0 || depth == 0 && byte == b','
    })?;
    Some(parameters[..end].trim())
}

const I1: TypeKind = TypeKind::Integer { width: 1, signedness: Signedness::Signless };

/// The type that `relation` makes of `ty`, for the relations that give one type.
fn make(context: &mut Context, relation: Relation, ty: Type) -> Option<Type> {
    let kind = match (relation, context.type_kind(ty)) {
        (Relation::Same | Relation::Similar | Relation::Usual, _) => return Some(ty),
        (Relation::Element, TypeKind::Opaque { .. }) => return None,
        (Relation::Element, kind) => return Some(element_type(kind).unwrap_or(ty)),
        (Relation::Parameter, TypeKind::Opaque { data, .. }) => {
            let text = first_parameter(data)?.to_owned();
            return context.parse_type(&text).ok();
        }
        (Relation::Complex, TypeKind::Integer { .. } | TypeKind::Float(_)) => TypeKind::Complex(ty),
        (Relation::Tensor, TypeKind::MemRef { shape, element, .. })
            if !matches!(context.type_kind(*element), TypeKind::MemRef { .. }) =>
        {
            TypeKind::Tensor { shape: shape.clone(), element: *element, encoding: None }
        }
        (Relation::Booleans, kind @ (TypeKind::Vector { .. } | TypeKind::Tensor { .. })) => {
            let mut kind = kind.clone();
            if let TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } = &mut kind {
                *element = context.int_type(1);
            }
            kind
        }
        (Relation::Booleans, _) => I1,
        _ => return None,
    };
    Some(context.intern_type(kind))
}

/// Whether `target` is what [`make`] would give. It interns nothing, so it serves readers of a module.
fn relates(context: &Context, relation: Relation, source: Type, target: Type) -> Option<Fit> {
    let (from, to) = (context.type_kind(source), context.type_kind(target));
    let exact = match (relation, from, to) {
        (Relation::Same | Relation::Similar, ..) if source == target => true,
        (Relation::Same, ..) => false,
        (Relation::Usual, ..) => true,
        (Relation::Similar, ..) => {
            let similar =
                element_type(from).is_some() && element_type(from) == element_type(to) && compatible_shapes(from, to);
            return similar.then_some(Fit::Loose);
        }
        // Its spelling is all that we have of another dialect's type, and that may not be the usual one.
        (Relation::Parameter, ..) => {
            let is_it = matches!(from, TypeKind::Opaque { data, .. } if first_parameter(data) == Some(&context.type_text(target)));
            return Some(if is_it { Fit::Exact } else { Fit::Loose });
        }
        // Another dialect's type may be a container that we cannot look into.
        (_, TypeKind::Opaque { .. }, _) if relation != Relation::Complex => {
            return Some(if relation == Relation::Booleans && *to == I1 { Fit::Exact } else { Fit::Loose });
        }
        (Relation::Element | Relation::Elements, ..) => element_type(from).unwrap_or(source) == target,
        (Relation::Complex, ..) => *to == TypeKind::Complex(source),
        (
            Relation::Tensor,
            TypeKind::MemRef { shape, element, .. },
            TypeKind::Tensor { shape: s, element: e, encoding },
        ) => (shape, element, encoding) == (s, e, &None),
        (Relation::Booleans, TypeKind::Vector { shape, .. }, TypeKind::Vector { shape: other, element }) => {
            shape == other && *context.type_kind(*element) == I1
        }
        (
            Relation::Booleans,
            TypeKind::Tensor { shape, encoding, .. },
            TypeKind::Tensor { shape: s, element, encoding: e },
        ) => (shape, encoding) == (s, e) && *context.type_kind(*element) == I1,
        (Relation::Booleans, TypeKind::Vector { .. } | TypeKind::Tensor { .. }, _) => false,
        (Relation::Booleans, ..) => *to == I1,
        _ => false,
    };
    exact.then_some(Fit::Exact)
}

impl TypeRule {
    /// Whether the rule holds item by item between two lists, rather than between every pair.
    #[inline]
    fn pairs_lists(self, def: &OpDef) -> bool {
        def.arity(self.target) == Arity::Variadic && def.arity(self.source) == Arity::Variadic
    }

    /// How well the rule holds, if it does.
    #[inline]
    pub(crate) fn check(self, context: &Context, def: &OpDef, signature: &Signature) -> Option<Fit> {
        let (sources, targets) = (signature.of(self.source), signature.of(self.target));
        if self.relation.is_symmetric() && sources == targets {
            return Some(Fit::Exact);
        }
        let weakest = |fit: Fit, (&source, &target)| Some(fit.min(relates(context, self.relation, source, target)?));
        if self.pairs_lists(def) {
            return sources
                .iter()
                .zip(targets)
                .try_fold(Fit::Exact, weakest)
                .filter(|_| sources.len() == targets.len());
        }
        let Some(&first) = sources.first() else {
            // With no source, a custom form may have nowhere to take the target's type from.
            return Some(if self.relation.is_symmetric() || targets.is_empty() { Fit::Exact } else { Fit::Loose });
        };
        match (self.relation, context.type_kind(first)) {
            (Relation::Inputs, TypeKind::Function { inputs: list, .. })
            | (Relation::Results, TypeKind::Function { results: list, .. }) => {
                (**list == *targets).then_some(Fit::Exact)
            }
            (Relation::Elements, kind) if element_count(kind).is_some_and(|count| count != targets.len()) => None,
            _ => sources.iter().flat_map(|s| targets.iter().map(move |t| (s, t))).try_fold(Fit::Exact, weakest),
        }
    }
}

/// Plans the way to the types of all operands and results from the slots that are `known`.
///
/// # Errors
/// A slot whose types nothing gives.
pub(crate) fn plan(def: &OpDef, mut known: Vec<bool>) -> Result<Vec<Derivation>, Slot> {
    let is_counted = |slot: Slot| slot.0 < def.operands.len() || def.arity(slot) == Arity::One;
    let values = def.operands.len() + def.results.len();
    let mut plan = Vec::new();
    while let Some(missing) = known[..values].iter().position(|known| !known) {
        let reversed = def.rules.iter().filter(|rule| rule.relation.is_symmetric());
        let reversed = reversed.map(|rule| TypeRule { target: rule.source, source: rule.target, ..*rule });
        let usable = def.rules.iter().copied().chain(reversed).filter(|rule| {
            let has_count = is_counted(rule.target) || rule.relation.gives_list() || rule.pairs_lists(def);
            known[rule.source.0] && !known[rule.target.0] && has_count
        });
        let buildable = (0..values).map(Slot).find(|&slot| {
            !known[slot.0] && is_counted(slot) && def.group(slot).is_some_and(|group| group.demand.is_buildable())
        });
        // A source that may be absent is the last resort.
        let rule = || usable.min_by_key(|rule| def.arity(rule.source) != Arity::One);
        let step = buildable.map(Derivation::Build).or_else(|| rule().map(Derivation::Apply)).ok_or(Slot(missing))?;
        let (Derivation::Build(slot) | Derivation::Apply(TypeRule { target: slot, .. })) = step;
        known[slot.0] = true;
        plan.push(step);
    }
    Ok(plan)
}
