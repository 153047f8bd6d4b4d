//! Ops that repeat an earlier line but for the names of their operands.
//!
//! Most lines of real IR do. Such a line means what the earlier one meant, so it is hashed eight bytes at a time and
//! never parsed. A line is remembered only if it is one whole op whose operands are exactly the names in it, in order.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{OpState, Operand, Parser};
use crate::text::Parsed;
use crate::{Dict, Name, OpName, Type};

const MOST_WORDS: usize = 40;
const MOST_OPERANDS: usize = 12;
const MOST_RESULTS: usize = 4;
/// When this many lines are known, all are forgotten, so that the table stays in the processor's cache.
const MOST_LINES: usize = 1 << 13;

/// The line that was scanned last.
struct Line {
    /// Its bytes without the operands' names. Each word is cut short after a `%` or the line's end.
    words: [u64; MOST_WORDS + 1],
    word_count: usize,
    operands: [Operand; MOST_OPERANDS],
    operand_count: usize,
    hash: u64,
    /// The offset of its `\n`.
    end: usize,
}

/// What a line stands for.
struct Meaning {
    hash: u64,
    /// In [`Repeats::words`].
    words: Range<u32>,
    /// The line may not fit the limit on nesting any deeper than this.
    depth: u32,
    name: OpName,
    dicts: (Dict, Dict),
    /// The operands and then the results, in [`Repeats::values`].
    values: Range<u32>,
}

pub(super) struct Repeats {
    line: Line,
    /// Where the op on that line starts, if it may be remembered, and how far aliases had expanded by then.
    candidate: Option<(usize, usize)>,
    known: HashTable<Meaning>,
    words: Vec<u64>,
    /// Each with its type, and for an operand its result number.
    values: Vec<(u32, Type)>,
    seed: u64,
}

impl Default for Repeats {
    fn default() -> Self {
        let operands = [Operand::UNUSED; MOST_OPERANDS];
        let line = Line { words: [0; _], word_count: 0, operands, operand_count: 0, hash: 0, end: 0 };
        Self {
            line,
            candidate: None,
            known: HashTable::new(),
            words: Vec::new(),
            values: Vec::new(),
            seed: DefaultHashBuilder::default().hash_one(0),
        }
    }
}

#[inline]
fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

/// Sets the top bit of the lowest byte of `word` that equals `byte`, and of no lower one.
#[inline]
fn find_byte(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let difference = word ^ (ONES * u64::from(byte));
    difference.wrapping_sub(ONES) & !difference & (ONES << 7)
}

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl Parser<'_> {
    /// Scans from the op's name to the end of its line. Returns where the next token starts.
    #[inline]
    fn scan_line(&mut self, line: &mut Line, mut hash: u64) -> Option<usize> {
        let (bytes, mut offset, mut words, mut operands) = (self.text().as_bytes(), self.position(), 0, 0);
        loop {
            let word = u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?);
            let stops = find_byte(word, b'%') | find_byte(word, b'\n');
            let word = word & (stops ^ stops.wrapping_sub(1));
            *line.words[..MOST_WORDS].get_mut(words)? = word;
            (hash, words, offset) = (mix(hash, word), words + 1, offset + stops.trailing_zeros() as usize / 8);
            if stops == 0 {
                continue;
            } else if bytes[offset] == b'\n' {
                break;
            }
            (*line.operands.get_mut(operands)?, offset) = self.value_name_at(offset)?;
            operands += 1;
        }
        let mut ahead = self.lexer.clone();
        ahead.seek(offset + 1);
        // A custom form may go on in the next line, so what starts that line is part of the key.
        let follower = match ahead.peek() {
            _ if self.peek() == b'"' => 0,
            byte @ (b'%' | b'}' | b'^') => byte,
            _ if ahead.peek_keyword().contains('.') => b'.',
            _ => return None,
        };
        let setting =
            self.default_dialect().map_or(0, |dialect| Name::index(dialect) as u64 + 1) << 8 | u64::from(follower);
        line.words[words] = setting;
        (line.word_count, line.operand_count, line.hash, line.end) = (words + 1, operands, mix(hash, setting), offset);
        Some(ahead.position())
    }

    /// Fills `state` and moves past the op, if it repeats an earlier line.
    #[inline]
    pub(super) fn repeat(&mut self, repeats: &mut Repeats, state: &mut OpState) -> Parsed<bool> {
        let Some(next) = self.scan_line(&mut repeats.line, repeats.seed) else {
            repeats.candidate = None;
            return Ok(false);
        };
        let line = &repeats.line;
        let words = &line.words[..line.word_count];
        let is_it = |known: &Meaning| {
            known.hash == line.hash
                && known.words.len() == words.len()
                && part(&repeats.words, &known.words).iter().zip(words).all(|(a, b)| a == b)
        };
        let Some(known) = repeats.known.find(line.hash, is_it) else {
            repeats.candidate = Some((self.position(), self.aliases.expanded));
            return Ok(false);
        };
        repeats.candidate = None;
        if self.depth > known.depth as usize {
            return Ok(false);
        }
        let (operands, results) = part(&repeats.values, &known.values).split_at(line.operand_count);
        for (&operand, &(result, ty)) in line.operands.iter().zip(operands) {
            state.operands.push(self.resolve(operand.with_result(result), ty)?);
        }
        for &(_, ty) in results {
            state.result_types.push(ty);
        }
        (state.name, state.settled) = (known.name, Some(known.dicts));
        self.jump(line.end, next);
        Ok(true)
    }

    /// Remembers the op in `state`, which was just parsed and settled, if it is all of the line scanned last.
    pub(super) fn remember(&mut self, repeats: &mut Repeats, state: &OpState) {
        let (line, before) = (&repeats.line, Some((state.start, self.aliases.expanded)));
        let is_plain = state.regions.is_empty() && state.successors.is_empty() && state.raw_properties.is_none();
        let is_line = self.span_from(0).end <= line.end && line.end < self.position();
        let counts_fit = state.operands.len() == line.operand_count && state.result_types.len() <= MOST_RESULTS;
        let Some(dicts) = state.settled.filter(|_| repeats.candidate == before && is_plain && is_line && counts_fit)
        else {
            return;
        };
        let mut operands = smallvec::SmallVec::<[_; MOST_OPERANDS]>::new();
        for (position, (&name, &value)) in line.operands.iter().zip(&state.operands).enumerate() {
            // A value that is used twice does not show which name is which operand.
            match self.result_number(name, value).filter(|_| !state.operands[..position].contains(&value)) {
                Some(result) => operands.push((result, self.module().value_type(value))),
                None => return,
            }
        }
        if repeats.known.len() >= MOST_LINES {
            repeats.known.clear();
            repeats.words.clear();
            repeats.values.clear();
        }
        // Nothing so far has nested deeper than `deepest`, so this line has not either.
        let depth = self.depth.max(crate::limits::MAX_NESTING.saturating_sub(self.aliases.deepest));
        let starts = (repeats.words.len() as u32, repeats.values.len() as u32);
        repeats.words.extend(&line.words[..line.word_count]);
        repeats.values.extend(operands.into_iter().chain(state.result_types.iter().map(|&ty| (0, ty))));
        let (words, values) = (starts.0..repeats.words.len() as u32, starts.1..repeats.values.len() as u32);
        let meaning = Meaning { hash: line.hash, words, depth: depth as u32, name: state.name, dicts, values };
        repeats.known.insert_unique(line.hash, meaning, |known| known.hash);
    }
}
