//! The names of values and blocks.
//!
//! As in MLIR's custom form, a region's values are numbered before those in its ops' regions, and sibling regions use
//! the same numbers.

use std::ops::Range;

use super::Printer;
use super::writer::Packed;
use crate::text::hooks;
use crate::{AttrKind, Block, Module, Op, Region, Signedness, TypeKind, Value};

/// A value's name. If its first byte is `%`, it is the [`Packed`] text. Otherwise that byte is one of the kinds
/// below, or 0 for no name, and the others are a number.
type ValueName = u64;

const NUMBER: u8 = 1;
const ARGUMENT: u8 = 2;
/// One of several results, which share the number.
const GROUP: u8 = 3;
/// The number is an index into [`Names::words`].
const WORD: u8 = 4;

/// The counters that are set back after a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
    words: usize,
}

/// A name such as `%cst_3`.
struct Word {
    stem: Stem,
    suffix: Option<u32>,
}

#[derive(Clone, Copy)]
struct Stem(u32);

pub(super) struct Names {
    /// By the index of the value.
    values: Vec<ValueName>,
    /// One more than each block's position in its region.
    blocks: Vec<u32>,
    next: Counters,
    /// The words that are visible.
    words: Vec<Word>,
    stems_by_hint: Vec<(&'static str, Stem)>,
    /// No two integers have the same stem.
    stems_by_attr: Vec<Option<Stem>>,
    /// Each stem's text, and whether a visible value has it with no suffix.
    stems: Vec<(Range<u32>, bool)>,
    stem_text: Vec<u8>,
}

impl Names {
    pub(super) fn new(module: &Module) -> Self {
        let (values, blocks) = module.index_bounds();
        Self {
            values: vec![0; values],
            blocks: vec![0; blocks],
            next: Counters::default(),
            words: Vec::new(),
            stems_by_hint: Vec::new(),
            stems_by_attr: Vec::new(),
            stems: Vec::new(),
            stem_text: Vec::new(),
        }
    }

    #[inline]
    fn set(&mut self, value: Value, kind: u8, number: u32) {
        let number = u64::from(number);
        self.values[value.index()] = match kind {
            NUMBER if number < 1_000_000 => Packed::digits(number).after("%").0,
            ARGUMENT if number < 1000 => Packed::digits(number).after("%arg").0,
            _ => number << 8 | u64::from(kind),
        };
    }

    #[inline(always)]
    fn number_results(&mut self, module: &Module, op: Op) {
        let Some(first) = module.result(op, 0) else { return };
        match module.result_count(op) {
            1 => self.set(first, NUMBER, self.next.value),
            _ => module.results(op).for_each(|result| self.set(result, GROUP, self.next.value)),
        }
        self.next.value += 1;
    }

    #[inline(never)]
    fn number_ops(&mut self, module: &Module, block: Block) {
        for op in module.ops(block) {
            module.read_ahead(op);
            self.number_results(module, op);
        }
    }

    /// The text of a short name.
    #[inline(always)]
    fn packed(&self, value: Value) -> Option<Packed> {
        Some(self.values[value.index()]).filter(|&name| name as u8 == b'%').map(Packed)
    }

    /// Forgets the names that were given since `saved`.
    pub(super) fn leave_region(&mut self, saved: Counters) {
        for word in self.words.drain(saved.words..).filter(|word| word.suffix.is_none()) {
            self.stems[word.stem.0 as usize].1 = false;
        }
        self.next = saved;
    }

    fn add_stem(&mut self, text: &[u8]) -> Stem {
        let start = self.stem_text.len() as u32;
        self.stem_text.extend(text);
        self.stems.push((start..self.stem_text.len() as u32, false));
        Stem(self.stems.len() as u32 - 1)
    }

    fn hinted_stem(&mut self, hint: &'static str) -> Stem {
        self.stems_by_hint.iter().find(|known| known.0 == hint).map(|known| known.1).unwrap_or_else(|| {
            let stem = self.add_stem(hint.as_bytes());
            self.stems_by_hint.push((hint, stem));
            stem
        })
    }

    /// No stem ends in `_` and a number, so a suffix never makes a name that another value has.
    fn set_word(&mut self, value: Value, stem: Stem) {
        let suffix = std::mem::replace(&mut self.stems[stem.0 as usize].1, true).then_some(self.next.conflict);
        self.next.conflict += u32::from(suffix.is_some());
        self.set(value, WORD, self.words.len() as u32);
        self.words.push(Word { stem, suffix });
    }
}

impl Printer<'_> {
    /// Names what `region` defines outside the regions of its ops. Returns what to restore when it is left.
    pub(super) fn name_region(&mut self, region: Region) -> Counters {
        let (module, saved) = (self.module, Counters { words: self.names.words.len(), ..self.names.next });
        self.names.next.argument += self.name_entry_arguments(region);
        for (position, &block) in module.blocks(region).iter().enumerate() {
            self.names.blocks[block.index()] = position as u32 + 1;
            for &argument in module.arguments(block).iter().filter(|_| position > 0) {
                self.names.set(argument, NUMBER, self.names.next.value);
                self.names.next.value += 1;
            }
            if self.options.generic {
                self.names.number_ops(module, block);
            } else {
                for op in module.ops(block) {
                    module.read_ahead(op);
                    self.name_results(op);
                }
            }
        }
        saved
    }

    /// Names the arguments that an op may print before the region, and returns their number.
    pub(super) fn name_entry_arguments(&mut self, region: Region) -> u32 {
        let arguments = self.module.blocks(region).first().map_or(&[][..], |&entry| self.module.arguments(entry));
        for (&argument, number) in arguments.iter().zip(self.names.next.argument..) {
            self.names.set(argument, ARGUMENT, number);
        }
        arguments.len() as u32
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        if self.options.generic || self.module.result_count(op) != 1 || !self.name_by_hint(op) {
            self.names.number_results(self.module, op);
        }
    }

    /// Gives a constant a name such as `%c0_i32`, if `op` is one.
    fn name_by_hint(&mut self, op: Op) -> bool {
        let (module, context) = (self.module, self.context);
        let Some(hint) = self.style(module.op_name(op)).hint else { return false };
        let (Some(result), &[(_, attr)]) = (module.result(op, 0), context.dict_entries(module.properties(op))) else {
            return false;
        };
        let stem = match context.attr_kind(attr) {
            AttrKind::Integer { ty, bits } if hint == "cst" && bits.to_u64().is_some() => {
                let known = &mut self.names.stems_by_attr;
                known.resize(known.len().max(attr.index() + 1), None);
                known[attr.index()].unwrap_or_else(|| {
                    let (start, kind) = (self.out.len(), context.type_kind(*ty));
                    let is_boolean = *kind == TypeKind::Integer { width: 1, signedness: Signedness::Signless };
                    self.put(if is_boolean { "" } else { "c" });
                    self.scalar(*ty, bits);
                    if !is_boolean && *kind != TypeKind::Index {
                        self.put("_");
                        self.ty(*ty);
                    }
                    let stem = self.names.add_stem(&self.writer.out[start..]);
                    self.out.truncate(start);
                    *self.names.stems_by_attr[attr.index()].insert(stem)
                })
            }
            _ => self.names.hinted_stem(hint),
        };
        self.names.set_word(result, stem);
        true
    }

    /// Names what `op` can see, up to the nearest op that is isolated from above.
    pub(super) fn name_surroundings(&mut self, op: Op) {
        let (module, mut regions, mut inner) = (self.module, Vec::new(), Some(op));
        let is_isolated = |op| hooks::is_isolated(module.context(), module.op_name(op));
        while let Some(current) =
            inner.filter(|&op| !is_isolated(op) || module.operand_count(op) + module.result_count(op) > 0)
        {
            regions.extend(module.parent_block(current).and_then(|block| module.block_region(block)));
            inner = module.parent_op(current);
        }
        if regions.is_empty() {
            self.name_results(op);
        }
        for region in regions.into_iter().rev() {
            self.name_region(region);
        }
    }

    /// `%0`, `%arg1`, `%2#1` or `%cst`
    #[inline(always)]
    pub(crate) fn value(&mut self, value: Value) {
        match self.names.packed(value) {
            Some(name) => self.packed(name),
            None => self.rarer_value(value),
        }
    }

    #[inline(never)]
    fn rarer_value(&mut self, value: Value) {
        let name = self.names.values[value.index()];
        let number = (name >> 8) as u32;
        match name as u8 {
            NUMBER => {
                self.put("%");
                self.unsigned(number.into());
            }
            ARGUMENT => {
                self.put("%arg");
                self.unsigned(number.into());
            }
            GROUP => {
                let position = self.module.value_position(value);
                self.group(number, "#", position);
            }
            WORD if let Some(&Word { stem, suffix }) = self.names.words.get(number as usize) => {
                let Range { start, end } = self.names.stems[stem.0 as usize].0;
                self.put("%");
                self.writer.out.extend(&self.names.stem_text[start as usize..end as usize]);
                if let Some(suffix) = suffix {
                    self.put("_");
                    self.unsigned(suffix.into());
                }
            }
            _ => self.put("<<unknown value>>"),
        }
    }

    fn group(&mut self, number: u32, mark: &str, count: usize) {
        self.put("%");
        self.unsigned(number.into());
        self.put(mark);
        self.unsigned(count as u64);
    }

    /// `%0, %1`
    #[inline]
    pub(crate) fn values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.each(values, Self::value);
    }

    /// The types of `values`, with commas between them.
    #[inline]
    pub(crate) fn value_types(&mut self, values: impl IntoIterator<Item = Value>) {
        self.each(values, |printer, value| printer.ty(printer.module.value_type(value)));
    }

    /// `%0 = ` or `%0:2 = `, if the op has results.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op) {
        let Some(first) = self.module.result(op, 0) else { return };
        match self.module.result_count(op) {
            1 => self.value(first),
            count => self.group((self.names.values[first.index()] >> 8) as u32, ":", count),
        }
        self.put(" = ");
    }

    /// `^bb1`
    pub(crate) fn successor(&mut self, block: Block) {
        match self.names.blocks[block.index()] {
            0 => self.put("<<unknown block>>"),
            number => {
                self.put("^bb");
                self.unsigned((number - 1).into());
            }
        }
    }
}
