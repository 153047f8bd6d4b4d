//! A program's sections, read in place.
//!
//! The accessors index without asking: the validator has proved every index that code or a row holds.

use std::borrow::Cow;

use super::container::{Layout, Section};
use super::fields::*;
use super::{Instr, RawInstr};
use super::{PatternLabel, Place};

/// A little-endian 32-bit number, at any alignment.
pub(crate) type Word = [u8; 4];

/// Stands for a missing string, place or pattern in a row.
pub const ABSENT: u32 = u32::MAX;
/// Set in the first word of cases that are looked up by position. Others are searched.
pub const DENSE: u32 = 1 << 31;
/// Set in a pattern's third word if its rewrite may create ops.
pub const CREATES: u32 = 1 << 16;
/// Set in the name of a call, from version 2 on, if the patterns give the native a body in C++.
pub const CPP_BODY: u32 = 1 << 31;
/// Set in a template's third word, from version 2 on, if an attribute that is null is left out of the new op.
pub const OMITS_NULL: u32 = 1 << 8;
/// From version 2 on, the top byte of a template's third word is the number of the new op's regions.
pub const REGIONS_SHIFT: u32 = 24;
/// The bits of a pattern's third word that must be zero. Its top byte is ignored, since version 1 has a hint there.
pub(super) const RESERVED: u32 = 0xFE << 16;

#[inline(always)]
pub(crate) fn number(word: &Word) -> u32 {
    u32::from_le_bytes(*word)
}

#[inline(always)]
fn numbers<const N: usize>(row: &[Word; N]) -> [u32; N] {
    row.map(u32::from_le_bytes)
}

fn present(word: u32) -> Option<u32> {
    (word != ABSENT).then_some(word)
}

/// An op name with exact numbers of operands and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the type's text explains its fields")]
pub struct ShapeRow {
    pub name: OpNameId,
    pub operands: u32,
    pub results: u32,
}

/// Where a new op's result types come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Typing {
    /// The instruction's list.
    Listed,
    /// The host's inference where it has one, and else the list.
    InferredOrListed,
    /// The host's inference. Linking fails without it.
    Inferred,
}

/// A kind of op to create.
#[derive(Clone, Copy, Debug)]
pub struct TemplateRow {
    /// The op's name.
    pub name: StringId,
    /// The strings that name its attributes.
    pub attr_names: ListId,
    /// Where its result types come from.
    pub typing: Typing,
    /// Whether an attribute that is null is left out. Otherwise that is an error.
    pub omits_null: bool,
    /// How many regions it has, which start empty.
    pub regions: u8,
    /// The first pattern that creates it, for messages.
    pub pattern: Option<PatternIndex>,
    /// Where that pattern does so.
    pub place: Option<PlaceId>,
}

/// One call of a native.
#[derive(Clone, Copy, Debug)]
pub struct CallRow {
    /// The native's name.
    pub name: StringId,
    /// Whether the patterns define the native themselves, in C++. No standard native can then stand for it.
    pub has_cpp_body: bool,
    /// The items to pass.
    pub arguments: ListId,
    /// The registers that take its results.
    pub results: ListId,
    /// The pattern that makes the call. The matcher of `pdl_interp` input belongs to none.
    pub pattern: Option<PatternIndex>,
    /// Where the call is written.
    pub place: Option<PlaceId>,
}

/// What running needs to know of a pattern.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatternRow {
    /// The lowest rank wins, and among equal ranks the first recorded.
    pub rank: u32,
    /// How many of the last ops among its inputs are the matched ops, whose locations are fused.
    pub matched_ops: u32,
    /// The benefit, for competing with patterns from elsewhere.
    pub benefit: u16,
    /// Whether its rewrite may create ops, and so needs a location.
    pub creates: bool,
}

/// The cases of a switch.
#[derive(Clone, Copy)]
pub enum Cases<'p> {
    /// A target for each key from this one up.
    Dense(u32, &'p [Word]),
    /// Keys and their targets, in the keys' order.
    Sorted(&'p [[Word; 2]]),
}

impl Cases<'_> {
    /// Each key and its target. The gaps in dense cases lead to the switch's `fail`.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (u32, Target)> {
        let count = match self {
            Cases::Dense(_, targets) => targets.len(),
            Cases::Sorted(pairs) => pairs.len(),
        };
        (0..count).map(move |case| match self {
            Cases::Dense(first, targets) => (first.wrapping_add(case as u32), Target(number(&targets[case]))),
            Cases::Sorted(pairs) => (number(&pairs[case][0]), Target(number(&pairs[case][1]))),
        })
    }

    /// The least key, and the number of keys from there to the greatest. `None` if there are none, or 2<sup>32</sup>.
    pub(crate) fn span(self) -> Option<(u32, u32)> {
        let keys = || self.iter().map(|case| case.0);
        let first = keys().min()?;
        Some((first, (keys().max()? - first).checked_add(1)?))
    }

    /// The target for `key`, or `fail` if it has no case.
    #[inline]
    pub(crate) fn follow(self, key: u32, fail: Target) -> Target {
        match self {
            Cases::Dense(first, targets @ [_, ..]) => {
                // Whether there is a case is as hard to predict as which, so it costs no branch.
                let case = key.wrapping_sub(first) as usize;
                let target = Target(number(&targets[case.min(targets.len() - 1)]));
                std::hint::select_unpredictable(case < targets.len(), target, fail)
            }
            Cases::Dense(..) => fail,
            Cases::Sorted(pairs) => pairs
                .binary_search_by_key(&key, |pair| number(&pair[0]))
                .map_or(fail, |at| Target(number(&pairs[at][1]))),
        }
    }
}

/// The sections of a program.
#[derive(Clone, Copy)]
pub struct Tables<'p> {
    pub(super) version: u32,
    checksum: u32,
    pub(crate) code: &'p [RawInstr],
    pub(super) words: &'p [Word],
    pub(crate) op_names: &'p [Word],
    pub(crate) attr_names: &'p [Word],
    pub(super) shapes: &'p [[Word; 3]],
    pub(crate) types: &'p [Word],
    pub(crate) attrs: &'p [Word],
    pub(crate) late_types: &'p [Word],
    pub(crate) late_attrs: &'p [Word],
    pub(crate) templates: &'p [[Word; 5]],
    pub(crate) calls: &'p [[Word; 5]],
    pub(super) patterns: &'p [[Word; 3]],
    pub(super) labels: &'p [[Word; 3]],
    pub(super) places: &'p [[Word; 3]],
    pub(super) string_ends: &'p [Word],
    pub(super) text: &'p [u8],
}

impl<'p> Tables<'p> {
    pub(crate) fn new(bytes: &'p [u8], layout: &Layout) -> Self {
        let words = |section| bytes[layout.range(section)].as_chunks::<4>().0;
        Tables {
            version: layout.version,
            checksum: layout.checksum,
            code: bytes[layout.range(Section::Code)].as_chunks().0,
            words: words(Section::Words),
            op_names: words(Section::OpNames),
            attr_names: words(Section::AttrNames),
            shapes: words(Section::Shapes).as_chunks().0,
            types: words(Section::Types),
            attrs: words(Section::Attrs),
            late_types: words(Section::LateTypes),
            late_attrs: words(Section::LateAttrs),
            templates: words(Section::Templates).as_chunks().0,
            calls: words(Section::Calls).as_chunks().0,
            patterns: words(Section::Patterns).as_chunks().0,
            labels: words(Section::Labels).as_chunks().0,
            places: words(Section::Places).as_chunks().0,
            string_ends: words(Section::StringEnds),
            text: &bytes[layout.range(Section::Text)],
        }
    }

    /// The instructions, in order. The search starts at the first.
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = Instr> + DoubleEndedIterator + use<'p> {
        self.code.iter().map(|raw| Instr::decode(raw).unwrap_or(Instr::Finish {}))
    }

    #[inline(always)]
    pub(crate) fn is_finish(&self, pc: Target) -> bool {
        self.code[pc.index()][0] == const { Instr::Finish {}.opcode() }
    }

    /// A list is its length, then its words.
    #[inline(always)]
    pub(super) fn try_list(&self, list: ListId) -> Option<&'p [Word]> {
        let (length, rest) = self.words.get(list.index()..)?.split_first()?;
        rest.get(..number(length) as usize)
    }

    #[inline(always)]
    pub(crate) fn list(&self, list: ListId) -> &'p [Word] {
        let length = number(&self.words[list.index()]) as usize;
        &self.words[list.index() + 1..][..length]
    }

    /// The items of a list.
    #[inline(always)]
    pub fn items(&self, list: ListId) -> impl ExactSizeIterator<Item = Item> + Clone + use<'p> {
        self.list(list).iter().map(Item::of)
    }

    /// The registers in a list of blocks.
    pub fn blocks(&self, list: BlocksId) -> impl ExactSizeIterator<Item = BlockIn> + use<'p> {
        self.list(ListId(list.0)).iter().map(|word| BlockIn(number(word)))
    }

    /// The items of a match's named variables, which follow the inputs of its `record`.
    pub fn variables_after(&self, inputs: ListId) -> ListId {
        ListId(inputs.0 + 1 + self.list(inputs).len() as u32)
    }

    #[inline(always)]
    pub(super) fn try_cases(&self, cases: CasesId) -> Option<Cases<'p>> {
        let ([head, first], rest) = self.words.get(cases.index()..)?.split_first_chunk()?;
        let count = (number(head) & !DENSE) as usize;
        match number(head) & DENSE {
            0 => rest.as_chunks().0.get(..count).map(Cases::Sorted),
            _ => rest.get(..count).map(|targets| Cases::Dense(number(first), targets)),
        }
    }

    /// The cases of a switch.
    #[inline(always)]
    pub fn cases(&self, cases: CasesId) -> Cases<'p> {
        self.try_cases(cases).unwrap_or(Cases::Sorted(&[]))
    }

    /// A text.
    pub fn string(&self, string: StringId) -> &'p str {
        let start = string.index().checked_sub(1).map_or(0, |previous| number(&self.string_ends[previous]));
        let bytes = &self.text[start as usize..number(&self.string_ends[string.index()]) as usize];
        std::str::from_utf8(bytes).unwrap_or_default()
    }

    /// The texts that a table of names or constants, or a list of strings, refers to.
    pub(crate) fn strings(&self, table: &'p [Word]) -> impl ExactSizeIterator<Item = &'p str> {
        table.iter().map(|word| self.string(StringId(number(word))))
    }

    /// The text that one row of a table of names or constants refers to.
    pub(crate) fn string_in(&self, table: &[Word], row: usize) -> &'p str {
        self.string(StringId(number(&table[row])))
    }

    /// The text for a host of one row of a table of types or attributes.
    ///
    /// Version 1 did not say which file a constant came from, so there each program counts as a file of its own.
    pub(crate) fn constant_in(&self, table: &[Word], row: usize) -> Cow<'p, str> {
        let text = self.string_in(table, row);
        if self.version > 1 || !(text.contains("distinct[") || text.contains("dense_resource<")) {
            return text.into();
        }
        format!("{text} {{-# external_resources: {{ pdlvm: {{ file: \"{:08X}\" }} }} #-}}", self.checksum).into()
    }

    /// One shape.
    pub fn shape(&self, shape: ShapeId) -> ShapeRow {
        let [name, operands, results] = numbers(&self.shapes[shape.index()]);
        ShapeRow { name: OpNameId(name), operands, results }
    }

    pub(crate) fn shape_ids(&self) -> impl ExactSizeIterator<Item = ShapeId> + use<> {
        (0..self.shapes.len() as u32).map(ShapeId)
    }

    /// One kind of op to create.
    #[inline]
    pub fn template(&self, template: TemplateId) -> TemplateRow {
        let [name, attr_names, typing, pattern, place] = numbers(&self.templates[template.index()]);
        TemplateRow {
            name: StringId(name),
            attr_names: ListId(attr_names),
            omits_null: typing & OMITS_NULL != 0,
            regions: (typing >> REGIONS_SHIFT) as u8,
            typing: match typing as u8 {
                0 => Typing::Listed,
                1 => Typing::InferredOrListed,
                _ => Typing::Inferred,
            },
            pattern: present(pattern).map(PatternIndex),
            place: present(place).map(PlaceId),
        }
    }

    /// One call of a native.
    #[inline]
    pub fn call(&self, call: CallId) -> CallRow {
        let [name, arguments, results, pattern, place] = numbers(&self.calls[call.index()]);
        CallRow {
            name: StringId(name & !CPP_BODY),
            has_cpp_body: name & CPP_BODY != 0,
            arguments: ListId(arguments),
            results: ListId(results),
            pattern: present(pattern).map(PatternIndex),
            place: present(place).map(PlaceId),
        }
    }

    /// The number of patterns.
    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    /// One pattern.
    #[inline(always)]
    pub fn pattern(&self, pattern: PatternIndex) -> PatternRow {
        let [rank, matched_ops, flags] = numbers(&self.patterns[pattern.index()]);
        PatternRow { rank, matched_ops, benefit: flags as u16, creates: flags & CREATES != 0 }
    }

    /// A pattern's name, if it has one.
    pub fn pattern_name(&self, pattern: PatternIndex) -> Option<&'p str> {
        present(number(&self.labels[pattern.index()][0])).map(|name| self.string(StringId(name)))
    }

    /// The names of a pattern's variables, in the order of [`Self::variables_after`].
    pub fn variable_names(&self, pattern: PatternIndex) -> impl Iterator<Item = &'p str> + use<'p> {
        let names = present(number(&self.labels[pattern.index()][1])).map(|names| self.string(StringId(names)));
        names.into_iter().flat_map(|names| names.split(' '))
    }

    /// What messages call a pattern.
    pub fn label(&self, pattern: PatternIndex) -> PatternLabel {
        PatternLabel {
            name: self.pattern_name(pattern).map(str::to_owned),
            place: present(number(&self.labels[pattern.index()][2])).map(|place| self.place(PlaceId(place))),
            benefit: self.pattern(pattern).benefit,
            number: pattern.index() + 1,
        }
    }

    /// One file, line and column.
    pub fn place(&self, place: PlaceId) -> Place {
        let [file, line, column] = numbers(&self.places[place.index()]);
        Place::new(self.string(StringId(file)), line, column)
    }
}
