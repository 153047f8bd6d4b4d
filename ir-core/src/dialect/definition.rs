//! An op's definition, in a form that belongs to no context.
//!
//! Whatever index a definition holds is in range of its own lists: the file reader has seen to that.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::constraint::Constraint;
use super::error::counted;
use super::relation::{Derivation, Slot, TypeRule};
use super::sort::Sort;
use super::traits::OpTraits;
use crate::{Attr, Bits, Context};

bitflags::bitflags! {
    /// The facts about an op that only this crate needs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Facts: u32 {
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 0;
        const SYMBOL = 1 << 1;
        const SYMBOL_TABLE = 1 << 2;
        /// A lone block in one of its regions needs no terminator.
        const NO_TERMINATOR = 1 << 3;
        const SINGLE_BLOCK = 1 << 4;
        /// In a lone block of one of its regions, a use may come before its definition.
        const GRAPH_REGIONS = 1 << 5;
        const NO_REGION_ARGUMENTS = 1 << 6;
        /// Its vector or tensor operands and its results have one shape.
        const ELEMENTWISE = 1 << 7;
        const OPERAND_SEGMENTS = 1 << 8;
        const RESULT_SEGMENTS = 1 << 9;
        /// The op itself at most reads memory or allocates its results.
        const HARMLESS = 1 << 10;
        /// The effects of the ops in its regions count as its own.
        const NESTED_EFFECTS = 1 << 11;
        /// It is harmless whatever is nested in it, and neither a terminator nor a symbol.
        const REMOVABLE = 1 << 12;
        /// It is removable if it and the ops in its regions turn out to be harmless.
        const MAYBE_REMOVABLE = 1 << 13;
        /// It is harmless unless one of its definition's [`Write`]s applies.
        const SOMETIMES_WRITES = 1 << 14;
        /// Its definition has an `effects` line.
        const STATES_EFFECTS = 1 << 15;
        /// Its result types come from [`Module::computed_types`](crate::Module::computed_types).
        const COMPUTES_TYPES = 1 << 16;
        /// Its region follows from its name, attributes and types.
        const IMPLIED_BODY = 1 << 17;
        /// The op itself touches no memory, cannot trap and always ends.
        const PURE = 1 << 18;
        /// The op itself touches no memory.
        const NO_MEMORY = 1 << 19;
        /// Its two operands may change places.
        const COMMUTATIVE = 1 << 20;
        /// It changes what the op in its region computes.
        const MASKS_BODY = 1 << 21;
        /// The only memory that it touches is that of its `memref` operands.
        const ONLY_TOUCHES_OPERANDS = 1 << 22;
        /// All that an `effects` line decides.
        const EFFECTS = Self::HARMLESS.bits() | Self::NESTED_EFFECTS.bits() | Self::REMOVABLE.bits()
            | Self::MAYBE_REMOVABLE.bits() | Self::SOMETIMES_WRITES.bits() | Self::PURE.bits() | Self::NO_MEMORY.bits();
    }
}

pub(crate) const OPERAND_SEGMENT_SIZES: &str = "operandSegmentSizes";
pub(crate) const RESULT_SEGMENT_SIZES: &str = "resultSegmentSizes";

/// How many items a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named run of operands, results, regions or successors, each of which must meet `demand`.
#[derive(Debug)]
pub(crate) struct Group<D> {
    pub(crate) name: Box<str>,
    pub(crate) arity: Arity,
    pub(crate) demand: D,
}

/// All of an op's groups of one kind.
#[derive(Debug)]
pub(crate) struct Groups<D> {
    pub(crate) list: Vec<Group<D>>,
    /// The number of groups of exactly one.
    pub(crate) singles: usize,
    /// The attribute that gives each group's size. Without it, the other groups share equally what the singles leave.
    pub(crate) sizes: Option<usize>,
}

impl<D> Default for Groups<D> {
    fn default() -> Self {
        Self { list: Vec::new(), singles: 0, sizes: None }
    }
}

impl<D> Groups<D> {
    pub(crate) fn push(&mut self, group: Group<D>) {
        self.singles += usize::from(group.arity == Arity::One);
        self.list.push(group);
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|group| *group.name == *name)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    /// The most items that there can be, if there is a limit.
    pub(crate) fn most(&self) -> Option<usize> {
        self.list.iter().all(|group| group.arity != Arity::Variadic).then_some(self.len())
    }

    /// Gives `each` the positions of every group in turn, among `count` items called `noun`.
    #[inline]
    pub(crate) fn split(
        &self,
        count: usize,
        sizes: Option<&[Bits]>,
        noun: &str,
        mut each: impl FnMut(Range<usize>),
    ) -> Result<(), String> {
        let sharers = self.len() - self.singles;
        let share = match (sizes, count.checked_sub(self.singles)) {
            (Some(_), _) | (None, Some(0)) => 0,
            (None, Some(rest)) if sharers > 0 && rest % sharers == 0 => rest / sharers,
            _ => return Err(self.wrong_count(count, noun)),
        };
        let mut end = 0usize;
        for (position, group) in self.list.iter().enumerate() {
            let size = match sizes {
                Some(sizes) => sizes.get(position).and_then(Bits::to_u64).map_or(0, |size| size as usize),
                None if group.arity == Arity::One => 1,
                None => share,
            };
            let fits = size == 1 || group.arity == Arity::Variadic || size == 0 && group.arity == Arity::Optional;
            if !fits || size > count - end {
                return Err(self.wrong_sizes(count, sizes, noun));
            }
            each(end..end + size);
            end += size;
        }
        if end == count { Ok(()) } else { Err(self.wrong_sizes(count, sizes, noun)) }
    }

    #[cold]
    fn wrong_count(&self, count: usize, noun: &str) -> String {
        match self.most() {
            Some(most) if most == self.singles => format!("takes {}, but has {count}", counted(most, noun)),
            _ if count < self.singles => format!("takes at least {}, but has {count}", counted(self.singles, noun)),
            Some(most) if count > most => format!("takes at most {}, but has {count}", counted(most, noun)),
            _ => format!("has {}, which do not divide evenly among its groups", counted(count, noun)),
        }
    }

    #[cold]
    fn wrong_sizes(&self, count: usize, sizes: Option<&[Bits]>, noun: &str) -> String {
        let Some(sizes) = sizes else { return self.wrong_count(count, noun) };
        let sizes: Vec<String> = sizes.iter().map(|size| (size.to_u64().unwrap_or(0) as i32).to_string()).collect();
        let groups = self.list.iter().map(|group| match group.arity {
            Arity::One => format!("one `{}`", group.name),
            Arity::Optional => format!("at most one `{}`", group.name),
            Arity::Variadic => format!("any number of `{}`", group.name),
        });
        format!(
            "has {}, but its `{noun}SegmentSizes` are [{}]; they must add up to {count} and give {}",
            counted(count, noun),
            sizes.join(", "),
            groups.collect::<Vec<_>>().join(", ")
        )
    }
}

/// How many blocks a region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blocks {
    Any,
    One,
    Some,
}

/// An inherent attribute.
#[derive(Debug)]
pub(crate) struct AttrDef {
    pub(crate) name: Box<str>,
    pub(crate) sort: Sort,
    pub(crate) optional: bool,
    /// The text of the value that is filled in where none is given.
    pub(crate) default: Option<Box<str>>,
}

impl AttrDef {
    pub(crate) fn is_required(&self) -> bool {
        !self.optional && self.default.is_none()
    }

    /// MLIR stores some unit attributes as `false` where they are absent.
    pub(crate) fn admits_as_default(&self, context: &Context, value: Attr) -> bool {
        self.sort.admits(context, value) || matches!(self.sort, Sort::Unit) && self.default.as_deref() == Some("false")
    }
}

/// When an op that is otherwise harmless writes memory.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Write {
    /// When this group of operands has one that is no tensor.
    Operands(usize),
    /// When it has the attribute at `position`, unless that is an integer of at most `harmless`.
    Attr { position: usize, harmless: u64 },
}

/// The definition of one or more ops.
#[derive(Debug, Default)]
pub(crate) struct OpDef {
    pub(crate) traits: OpTraits,
    pub(crate) facts: Facts,
    pub(crate) operands: Groups<Constraint>,
    pub(crate) results: Groups<Constraint>,
    pub(crate) regions: Groups<Blocks>,
    pub(crate) successors: Groups<()>,
    /// Sorted by name, as a dictionary is.
    pub(crate) attrs: Vec<AttrDef>,
    /// The attributes whose types the rules mention. Their slots follow those of the results.
    pub(crate) typed_attrs: Vec<usize>,
    pub(crate) rules: Vec<TypeRule>,
    /// The way from operands and attributes to the result types.
    pub(crate) inference: Vec<Derivation>,
    pub(crate) writes: Vec<Write>,
    /// The ops that it may stand directly in. Empty for any.
    pub(crate) parents: Vec<Box<str>>,
    /// The terminator of its regions, which a custom form leaves out where it is bare.
    pub(crate) ends_with: Option<Box<str>>,
    /// The dialect whose prefix may be left out in its regions.
    pub(crate) default_dialect: Option<Box<str>>,
    /// The lines of its format, which is compiled when a custom form is first read or printed.
    pub(crate) format_text: String,
    /// Set if its format or one of its defaults turns out to be wrong when it is first needed.
    pub(crate) has_fault: AtomicBool,
}

impl OpDef {
    pub(crate) fn attr_position(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|attr| *attr.name == *name)
    }

    /// Whether both have the same operands, results, attributes, regions and successors, whatever they demand of them.
    pub(crate) fn has_parts_of(&self, other: &Self) -> bool {
        fn alike<D>(a: &Groups<D>, b: &Groups<D>) -> bool {
            a.list.iter().map(|group| group.arity).eq(b.list.iter().map(|group| group.arity))
        }
        alike(&self.operands, &other.operands)
            && alike(&self.results, &other.results)
            && alike(&self.regions, &other.regions)
            && alike(&self.successors, &other.successors)
            && self.attrs.iter().map(|attr| &attr.name).eq(other.attrs.iter().map(|attr| &attr.name))
    }

    /// The traits and facts of a loaded definition, with what it leaves unsaid taken from a built-in one.
    pub(crate) fn completed_by(&self, stand_in: Option<&Self>) -> (OpTraits, Facts) {
        let (mut traits, mut facts) = (self.traits, self.facts);
        if let Some(other) = stand_in {
            if other.traits.contains(OpTraits::INFERS_TYPES) {
                traits |= OpTraits::INFERS_TYPES;
            }
            let effects = if facts.contains(Facts::STATES_EFFECTS) { Facts::empty() } else { Facts::EFFECTS };
            facts |= other.facts & (effects | Facts::IMPLIED_BODY);
        }
        (traits, facts)
    }

    /// The groups of operands, then those of results.
    pub(crate) fn value_groups(&self) -> impl Iterator<Item = &Group<Constraint>> {
        self.operands.list.iter().chain(&self.results.list)
    }

    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        self.operands.len() + self.results.len() + self.typed_attrs.len()
    }

    #[inline]
    pub(crate) fn result_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (self.operands.len()..self.operands.len() + self.results.len()).map(Slot)
    }

    /// The slot and the position of each attribute whose type the rules mention.
    #[inline]
    pub(crate) fn typed_attr_slots(&self) -> impl Iterator<Item = (Slot, usize)> {
        (self.operands.len() + self.results.len()..).map(Slot).zip(self.typed_attrs.iter().copied())
    }

    /// The slot of the group of operands or results called `name`.
    pub(crate) fn value_slot(&self, name: &str) -> Option<Slot> {
        self.value_groups().position(|group| *group.name == *name).map(Slot)
    }

    /// The group whose types are in `slot`, unless that is an attribute's.
    #[inline]
    pub(crate) fn group(&self, slot: Slot) -> Option<&Group<Constraint>> {
        self.operands.list.get(slot.0).or_else(|| self.results.list.get(slot.0 - self.operands.len()))
    }

    #[inline]
    pub(crate) fn arity(&self, slot: Slot) -> Arity {
        self.group(slot).map_or(Arity::One, |group| group.arity)
    }

    /// What a message calls `slot`.
    pub(crate) fn describe(&self, slot: Slot) -> String {
        match self.group(slot) {
            Some(group) if slot.0 < self.operands.len() => format!("operand `{}`", group.name),
            Some(group) => format!("result `{}`", group.name),
            None => {
                let attr = self.typed_attrs[slot.0 - self.operands.len() - self.results.len()];
                format!("attribute `{}`", self.attrs[attr].name)
            }
        }
    }

    pub(crate) fn default_dialect(&self) -> Option<&str> {
        self.default_dialect.as_deref()
    }
}
