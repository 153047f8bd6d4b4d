//! A read-only view of a definition, for tools that check patterns or generate IR.

use super::constraint::Constraint;
use super::definition::{Arity, AttrDef, Facts, Group, OpDef};
use super::sort::Sort;
use super::traits::OpTraits;
use crate::{Attr, Context, Type};

/// What is known of one kind of op. See [`Dialects::op`](crate::Dialects::op).
#[derive(Clone, Copy, Debug)]
pub struct OpDefinition<'a>(&'a OpDef, (OpTraits, Facts));

/// A named run of operands or results.
#[derive(Clone, Copy, Debug)]
pub struct GroupDefinition<'a>(&'a Group<Constraint>);

/// An inherent attribute.
#[derive(Clone, Copy, Debug)]
pub struct AttrDefinition<'a>(&'a AttrDef);

impl<'a> OpDefinition<'a> {
    pub(super) fn new(def: &'a OpDef, stand_in: Option<&OpDef>) -> Self {
        Self(def, def.completed_by(stand_in))
    }

    /// The op's traits.
    pub fn traits(self) -> OpTraits {
        self.1.0
    }

    /// The groups of operands, in order.
    pub fn operands(self) -> impl ExactSizeIterator<Item = GroupDefinition<'a>> {
        self.0.operands.list.iter().map(GroupDefinition)
    }

    /// The groups of results, in order.
    pub fn results(self) -> impl ExactSizeIterator<Item = GroupDefinition<'a>> {
        self.0.results.list.iter().map(GroupDefinition)
    }

    /// The fewest operands that the op can have, and the most if there is a limit.
    pub fn operand_bounds(self) -> (usize, Option<usize>) {
        (self.0.operands.singles, self.0.operands.most())
    }

    /// The fewest results that the op can have, and the most if there is a limit.
    pub fn result_bounds(self) -> (usize, Option<usize>) {
        (self.0.results.singles, self.0.results.most())
    }

    /// The fewest regions that the op can have, and the most if there is a limit.
    pub fn region_bounds(self) -> (usize, Option<usize>) {
        (self.0.regions.singles, self.0.regions.most())
    }

    /// The fewest successors that the op can have.
    #[doc(hidden)]
    pub fn least_successors(self) -> usize {
        self.0.successors.singles
    }

    /// The terminator that each of its regions must end with.
    #[doc(hidden)]
    pub fn ends_with(self) -> Option<&'a str> {
        self.0.ends_with.as_deref()
    }

    /// Whether it is a symbol, and so must stand in a symbol table.
    #[doc(hidden)]
    pub fn is_symbol(self) -> bool {
        self.0.facts.contains(Facts::SYMBOL)
    }

    /// Whether a pattern that creates it may leave out its region and the sizes of its groups of operands.
    #[doc(hidden)]
    pub fn has_implied_body(self) -> bool {
        self.1.1.contains(Facts::IMPLIED_BODY)
    }

    /// Whether the property `operandSegmentSizes` gives the size of each group of operands.
    pub fn has_operand_segments(self) -> bool {
        self.0.facts.contains(Facts::OPERAND_SEGMENTS)
    }

    /// Whether the property `resultSegmentSizes` gives the size of each group of results.
    pub fn has_result_segments(self) -> bool {
        self.0.facts.contains(Facts::RESULT_SEGMENTS)
    }

    /// The inherent attributes, segment sizes among them, sorted by name.
    pub fn attributes(self) -> impl ExactSizeIterator<Item = AttrDefinition<'a>> {
        self.0.attrs.iter().map(AttrDefinition)
    }

    /// The ops that it may stand directly in. There are none if it may stand anywhere.
    pub fn parents(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.parents.iter().map(|name| &**name)
    }
}

impl<'a> GroupDefinition<'a> {
    /// The group's name.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The fewest values in the group, and the most if there is a limit.
    pub fn bounds(self) -> (usize, Option<usize>) {
        (usize::from(self.0.arity == Arity::One), (self.0.arity != Arity::Variadic).then_some(1))
    }

    /// Whether a value in the group may have type `ty`, leaving aside how it must agree with the op's other types.
    pub fn admits(self, context: &Context, ty: Type) -> bool {
        self.0.demand.admits(context, ty)
    }

    /// The texts of some types that it admits. `<...>` stands for the parameters of a dialect's type.
    #[doc(hidden)]
    pub fn examples(self) -> Vec<String> {
        self.0.demand.examples()
    }
}

impl<'a> AttrDefinition<'a> {
    /// The attribute's name.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// Whether an op is invalid unless it is given the attribute.
    pub fn is_required(self) -> bool {
        self.0.is_required()
    }

    /// The text of the value that an op gets if it is given none.
    pub fn default_text(self) -> Option<&'a str> {
        self.0.default.as_deref()
    }

    /// Whether `value` is of the right sort.
    pub fn admits(self, context: &Context, value: Attr) -> bool {
        self.0.sort.admits(context, value)
    }

    /// The text of the attribute that `cases` names, such as `slt` or `nsw, nuw`, or else the names of all cases.
    /// `None` if the attribute is neither an enum nor a set of flags.
    #[doc(hidden)]
    pub fn enum_attr(&self, cases: &str) -> Option<Result<String, Vec<String>>> {
        let Sort::Enum(known) = &self.0.sort else { return None };
        let names = || known.cases.iter().map(|case| case.0.to_string()).collect();
        Some(known.read(cases).map(|value| known.attr_text(value)).ok_or_else(names))
    }

    /// The texts of some values, if its sort asks for certain types or cases. `<...>` stands for parameters.
    #[doc(hidden)]
    pub fn examples(self) -> Vec<String> {
        self.0.sort.examples()
    }
}
