//! Ops in generic form whose text is all known from earlier ones.
//!
//! Such a line is put together from copies of fixed size, in a buffer that never grows. It is exactly what
//! [`Printer::op`] would write, to which any other op is left.

use super::Printer;
use super::cache::{BLOCK, Cache, Cached, LONGEST_SNIPPET, PADDING};
use super::names::Names;
use super::writer::Packed;
use crate::memo::OpKey;
use crate::{Module, Op};

/// The buffer is emptied once it holds this much.
const BATCH: usize = 4096;
/// A line is a margin, two snippets and a few names.
const ROOM: usize = BATCH + 4 * LONGEST_SNIPPET;

static MARGIN: [u8; LONGEST_SNIPPET] = {
    let mut margin = [b' '; _];
    margin[0] = b'\n';
    margin
};

struct Cursor<'b> {
    bytes: &'b mut [u8; ROOM],
    length: usize,
}

impl Cursor<'_> {
    /// Writes the first `length` of `bytes`, of which there are at least `N`. Up to `N` take no call.
    #[inline(always)]
    fn put<const N: usize>(&mut self, (bytes, length): (&[u8], usize)) {
        self.bytes[self.length..self.length + N].copy_from_slice(&bytes[..N]);
        if length > N {
            self.bytes[self.length..][..length].copy_from_slice(&bytes[..length]);
        }
        self.length += length;
    }

    /// Writes a name, and then `mark`.
    #[inline(always)]
    fn name<const N: usize>(&mut self, name: Packed, mark: &[u8; N]) {
        let (room, length) = (&mut self.bytes[self.length..self.length + 8 + N], name.length());
        room[..8].copy_from_slice(&name.0.to_le_bytes());
        room[length..length + N].copy_from_slice(mark);
        self.length += length + N;
    }

    /// Writes the line of `op`. After `None`, what was written must be dropped.
    #[inline(always)]
    fn line(&mut self, module: &Module, names: &Names, cache: &Cache, op: Op, margin: usize) -> Option<()> {
        let (name, attributes) = (module.op_name(op), module.attributes(op));
        let (has_operands, result) = (module.operand_count(op) > 0, module.result(op, 0));
        let tail = cache.tail(OpKey::of(module, op)?.by_attributes(attributes))?;
        let operands = module.operands(op);
        self.put::<BLOCK>((&MARGIN, margin));
        if let Some(result) = result {
            self.name(names.packed(result)?, b" = ");
        }
        self.put::<BLOCK>(cache.padded(cache.get(Cached::GenericName, name.index())?));
        for operand in operands {
            self.name(names.packed(operand)?, b", ");
        }
        self.length -= if has_operands { ", ".len() } else { 0 };
        self.put::<PADDING>(cache.padded(tail));
        Some(())
    }
}

/// Fills `bytes` with the lines from `first` on. Returns their length, and the op that it stopped at.
#[inline(never)]
fn fill(
    bytes: &mut [u8; ROOM],
    module: &Module,
    names: &Names,
    cache: &Cache,
    (first, left_out): (Op, Option<Op>),
    margin: usize,
) -> (usize, Option<Op>) {
    let (mut cursor, mut next) = (Cursor { bytes, length: 0 }, Some(first));
    while let Some(op) = next.filter(|_| next != left_out && cursor.length < BATCH) {
        let (length, following) = (cursor.length, module.next_op(op));
        if cursor.line(module, names, cache, op, margin).is_none() {
            return (length, next);
        }
        next = following;
    }
    (cursor.length, next)
}

impl Printer<'_> {
    /// Writes some of the ops from `first` up to `left_out`, each on a new line. Returns the first that is not written.
    #[inline]
    pub(super) fn copy_lines(&mut self, first: Op, left_out: Option<Op>) -> Option<Op> {
        let margin = 1 + 2 * self.indent;
        if !self.options.generic || self.options.locations || margin > MARGIN.len() {
            return Some(first);
        }
        self.batch.resize(ROOM, 0);
        let bytes = self.batch.first_chunk_mut().expect("it was just resized");
        let (length, next) = fill(bytes, self.module, &self.names, &self.cache, (first, left_out), margin);
        self.writer.out.extend_from_slice(&bytes[..length]);
        next
    }
}
