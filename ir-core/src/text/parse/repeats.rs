//! A short cut for ops that repeat an earlier line but for the names of their values.
//!
//! Such a line means what the earlier one meant: after `%2 = arith.addi %0, %1 : i32`, the line
//! `%7 = arith.addi %2, %5 : i32` needs only its names looked up. So it is hashed sixteen bytes at a time and never parsed.
//! A line is remembered only if it is one whole op whose operands are exactly the names in it, in order.
//! Nothing here fails: a line that is at fault, or uses a value before its definition, is left to the parser.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::values::{NameId, Names};
use super::{OpState, Parser, Target, has_room};
use crate::lex::Lexer;
use crate::lex::window::Window;
use crate::limits::MAX_NESTING;
use crate::{Block, Dict, Location, Module, NewOp, Op, OpName, Type, Value};

const LONGEST_LINE: usize = 384;
const MOST_CHUNKS: usize = 32;
/// Most lines have no more chunks than this. They are compared without a loop.
const HEAD: usize = 3;
const MOST_OPERANDS: usize = 12;
const MOST_RESULTS: usize = 4;
/// When this many lines are known, all are forgotten, so that the table stays in the processor's cache.
const MOST_LINES: usize = 7 << 10;
/// After this many new lines in a row, only one line in [`SAMPLE`] is looked at, until one repeats.
const MOST_MISSES: usize = 256;
const SAMPLE: usize = 13;
/// The module's room is tested once for this many lines.
const RUN: usize = 1024;

/// The text from a line's first token on. Its size is fixed, so that reading it needs few tests of bounds.
struct Lookahead<'p, 'a> {
    bytes: &'p [u8; LONGEST_LINE + 4 * Window::LENGTH],
    /// It stands at that token.
    lexer: &'p Lexer<'a>,
}

/// Where ops are appended.
#[derive(Clone, Copy)]
struct InsertionPoint {
    block: Block,
    depth: usize,
    /// One more than the index of the default dialect's name, or 0 for none.
    dialect: u32,
}

/// A line from the op's name on. Its chunks and operands are in the buffers of [`Repeats`].
#[derive(Clone, Copy)]
struct Line {
    start: usize,
    /// The offset of its `\n`.
    end: usize,
    /// Where the next token starts.
    next: usize,
    chunk_count: usize,
    operand_count: usize,
    dialect: u32,
    /// The kind of the next token. A custom form may go on in the next line, so that is a part of the meaning.
    next_token: u64,
    hash: u64,
}

/// What a line stands for.
struct KnownLine {
    hash: u64,
    dialect: u32,
    next_token: u64,
    /// Any after the line's end are zero.
    first_chunks: [Window; HEAD],
    other_chunks: Box<[Window]>,
    /// The line may not fit the limit on nesting any deeper than this.
    depth: u32,
    name: OpName,
    dicts: (Dict, Dict),
    /// Of the operands and then the results.
    types: SmallVec<[Type; 4]>,
}

pub(super) struct Repeats {
    /// The text of the line that was scanned last, without the operands' names. A `%` or the end cuts a chunk short.
    chunks: [Window; MOST_CHUNKS],
    operands: [Value; MOST_OPERANDS],
    /// That line, if it is not known.
    candidate: Option<Line>,
    /// The ops that were left to the parser since a line last repeated.
    misses: usize,
    known: HashTable<KnownLine>,
    seeds: [u64; 2],
}

impl Default for Repeats {
    fn default() -> Self {
        let hasher = DefaultHashBuilder::default();
        Self {
            chunks: Default::default(),
            operands: [Value::NONE; _],
            candidate: None,
            misses: 0,
            known: HashTable::new(),
            seeds: [0, 1].map(|number| hasher.hash_one(number)),
        }
    }
}

impl<'a> Lookahead<'_, 'a> {
    #[inline(always)]
    fn at<const N: usize>(&self, offset: usize) -> Option<&[u8; N]> {
        self.bytes.get(offset..)?.first_chunk()
    }

    /// Reads `%name = ` or `%name:2 = `. Returns the name, its number of results, and the offset of the op.
    #[inline(always)]
    fn results(&self, names: &mut Names<'a>) -> Option<(NameId, u32, usize)> {
        let (name, end) = names.name_in(self.at(0)?, self.lexer, 0)?;
        match *self.at(end)? {
            [b' ', b'=', b' ', _, _] => Some((name, 1, end + 3)),
            [b':', count @ b'1'..=b'9', b' ', b'=', b' '] => Some((name, u32::from(count - b'0'), end + 5)),
            _ => None,
        }
    }

    /// The [`Line::next_token`] of the op from `start` to `end`, and where in the text that is.
    #[inline(always)]
    fn next_token(&self, start: usize, end: usize) -> Option<(u64, usize)> {
        let indented: &[u8; Window::LENGTH + 1] = self.at(end + 1)?;
        let blanks = (Window::new(indented.first_chunk()?).find(b' ') as u16).trailing_ones() as usize;
        let next = self.lexer.position() + end + 1 + blanks;
        if indented[blanks] == b'%' {
            return Some((b'%'.into(), next));
        }
        token_kind_at(self.lexer, next, self.bytes.get(start) == Some(&b'"'))
    }
}

#[inline(never)]
fn token_kind_at(lexer: &Lexer<'_>, next: usize, is_generic: bool) -> Option<(u64, usize)> {
    let mut ahead = lexer.clone();
    ahead.seek(next);
    let next_token = match (ahead.peek(), ahead.peek_keyword().as_bytes()) {
        (_, b"loc") => return None,
        (byte @ (b'%' | b'}' | b'^'), _) => byte.into(),
        // The generic form never goes on.
        _ if is_generic => 0,
        (_, keyword) if keyword.contains(&b'.') => b'.'.into(),
        (_, keyword @ [_, ..]) if keyword.len() <= 8 => keyword.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)),
        _ => return None,
    };
    Some((next_token, ahead.position()))
}

/// The end of a text, with zeros after it.
#[inline(never)]
fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    let mut bytes = [0; N];
    bytes[..rest.len()].copy_from_slice(rest);
    bytes
}

impl KnownLine {
    /// Appends the op, which is written at `start`, to `block`, unless an operand has another type than the line says.
    #[inline(always)]
    fn create(
        &self,
        module: &mut Module,
        operands: &[Value],
        types: &[Type],
        (block, start): (Block, usize),
    ) -> Option<Op> {
        let (operand_types, result_types) = types.split_at(operands.len());
        if operands.iter().zip(operand_types).any(|(&value, &ty)| module.value_type(value) != ty) {
            return None;
        }
        let ((properties, attributes), location) = (self.dicts, Location::in_source(start));
        let new = NewOp { operands, result_types, properties, attributes, location, ..NewOp::new(self.name) };
        Some(module.create_op_at_end(&new, block))
    }

    #[inline(never)]
    fn create_any(&self, module: &mut Module, operands: &[Value], at: (Block, usize)) -> Option<Op> {
        self.create(module, operands, &self.types, at)
    }
}

impl Repeats {
    /// Scans from the op's name, which is `start` bytes into the lookahead, to the end of its line.
    #[inline(always)]
    fn scan<'a>(
        &mut self,
        lookahead: &Lookahead<'_, 'a>,
        names: &mut Names<'a>,
        start: usize,
        dialect: u32,
    ) -> Option<Line> {
        let (mut offset, mut chunk_count, mut operand_count) = (start, 0, 0);
        let mut hash = self.seeds[0] ^ u64::from(dialect);
        self.chunks[..HEAD].fill(Window::default());
        loop {
            if offset >= LONGEST_LINE {
                return None;
            }
            let window = Window::new(lookahead.at(offset)?);
            let stop = window.first_of([b'%', b'\n']);
            let mut add = |chunk: Window| {
                *self.chunks.get_mut(chunk_count)? = chunk;
                let [low, high] = chunk.words();
                let product = u128::from(low ^ hash) * u128::from(high ^ self.seeds[1]);
                (hash, chunk_count) = (product as u64 ^ (product >> 64) as u64, chunk_count + 1);
                Some(())
            };
            // With a step that is known, the processor reads on before it has searched this window.
            if stop == Window::LENGTH {
                add(window)?;
                offset += Window::LENGTH;
                continue;
            }
            add(window.through(stop))?;
            offset += stop;
            if lookahead.bytes[offset] == b'\n' {
                break;
            }
            let (value, length) = names.value_in(lookahead.at(offset)?, lookahead.lexer, offset)?;
            *self.operands.get_mut(operand_count)? = value;
            (operand_count, offset) = (operand_count + 1, offset + length);
        }
        let (next_token, next) = lookahead.next_token(start, offset)?;
        let [start, end] = [start, offset].map(|offset| lookahead.lexer.position() + offset);
        Some(Line { start, end, next, chunk_count, operand_count, dialect, next_token, hash })
    }

    #[inline(always)]
    fn find(&self, line: &Line) -> Option<&KnownLine> {
        self.known.find(line.hash, |known| {
            (known.dialect, known.next_token) == (line.dialect, line.next_token)
                && known.first_chunks.iter().zip(&self.chunks).all(|(a, b)| a == b)
                && (line.chunk_count <= HEAD || *known.other_chunks == self.chunks[HEAD..line.chunk_count])
        })
    }

    /// Appends the ops of known lines, and moves past them. After `None`, an op is next that the parser must read.
    #[inline(never)]
    fn append<'a>(
        &mut self,
        lexer: &mut Lexer<'a>,
        names: &mut Names<'a>,
        module: &mut Module,
        place: InsertionPoint,
    ) -> Option<()> {
        has_room(module, RUN, RUN * MOST_RESULTS).then_some(())?;
        for _ in 0..RUN {
            let padded_end;
            let bytes = match lexer.rest().first_chunk() {
                Some(bytes) => bytes,
                None => {
                    padded_end = padded(lexer.rest());
                    &padded_end
                }
            };
            let lookahead = Lookahead { bytes, lexer };
            let (name, count, start) =
                if bytes[0] == b'%' { lookahead.results(names)? } else { (NameId::UNUSED, 0, 0) };
            let line = self.scan(&lookahead, names, start, place.dialect)?;
            let Some(known) = self.find(&line) else {
                self.candidate = Some(line);
                return None;
            };
            if place.depth > known.depth as usize || (count > 0 && !names.is_new(name, count)) {
                return None;
            }
            let (operands, types, at) = (&self.operands, &known.types[..], (place.block, line.start));
            // Each arm but the last has counts that the compiler knows, and so no loops.
            let op = match (line.operand_count, types.len(), count) {
                (0, 1, 1) => known.create(module, &[], &types[..1], at),
                (1, 2, 1) => known.create(module, &operands[..1], &types[..2], at),
                (2, 3, 1) => known.create(module, &operands[..2], &types[..3], at),
                (used, all, _) if count == 0 || used + count as usize == all => {
                    known.create_any(module, &operands[..used], at)
                }
                _ => None,
            }?;
            if let Some(first) = module.result(op, 0).filter(|_| count > 0) {
                names.bind(name, first, count);
            }
            lexer.jump(line.end, line.next);
            self.misses = 0;
            if line.next_token != u64::from(b'%') {
                break;
            }
        }
        Some(())
    }
}

impl Parser<'_> {
    /// Reads ops that repeat earlier lines, and appends them to `block`. Says whether an op is next that does not.
    #[inline]
    pub(super) fn repeated_ops(&mut self, block: Block) -> bool {
        let dialect = self.default_dialect().map_or(0, |name| name.index() as u32 + 1);
        let Target::Module(module) = &mut self.target else { return true };
        let place = InsertionPoint { block, depth: self.depth, dialect };
        let repeats = &mut self.repeats;
        repeats.candidate = None;
        let is_worthwhile = repeats.misses < MOST_MISSES || repeats.misses.is_multiple_of(SAMPLE);
        let is_miss = !is_worthwhile || repeats.append(&mut self.lexer, &mut self.values, module, place).is_none();
        repeats.misses += usize::from(is_miss);
        is_miss
    }

    /// Remembers the op in `state`, which was just parsed and settled, if it is all of the line scanned last.
    pub(super) fn remember(&mut self, state: &OpState) {
        let (Some(line), Some(dicts), Target::Module(module)) =
            (self.repeats.candidate.take(), state.settled, &self.target)
        else {
            return;
        };
        let (lexer, repeats, operands) = (&self.lexer, &mut self.repeats, &state.operands);
        let is_line = line.start == state.start && lexer.span_from(0).end <= line.end && line.end < lexer.position();
        let is_plain = state.regions.is_empty() && state.successors.is_empty() && state.raw_properties.is_none();
        if !is_line
            || !is_plain
            || state.depends_on_names
            || state.result_types.len() > MOST_RESULTS
            || *operands != repeats.operands[..line.operand_count]
            // A value that is used twice does not show which name is which operand.
            || (1..operands.len()).any(|position| operands[..position].contains(&operands[position]))
        {
            return;
        }
        if repeats.known.len() >= MOST_LINES {
            repeats.known.clear();
        }
        // Nothing so far has nested deeper than `deepest`, so this line has not either.
        let depth = self.depth.max(MAX_NESTING.saturating_sub(self.aliases.deepest)) as u32;
        let first_chunks = std::array::from_fn(|position| repeats.chunks[position]);
        let other_chunks = repeats.chunks.get(HEAD..line.chunk_count).unwrap_or_default().into();
        let types = operands.iter().map(|&value| module.value_type(value)).chain(state.result_types.iter().copied());
        let Line { hash, dialect, next_token, .. } = line;
        let known = KnownLine {
            hash,
            dialect,
            next_token,
            first_chunks,
            other_chunks,
            depth,
            name: state.name,
            dicts,
            types: types.collect(),
        };
        repeats.known.insert_unique(hash, known, |known| known.hash);
    }
}
