//! The one table of instructions. The encoder, decoder, validator, disassembler and the manual's list come from it.
//!
//! An instruction is 16 bytes: an opcode byte, and fields in these little-endian slots.
//!
//! | Slot | Bytes | |
//! | --- | --- | --- |
//! | `a` | 1..4 | or split into the bytes `t`, `s` and `i` |
//! | `b` | 4..8 | |
//! | `c` | 8..12 | |
//! | `d` | 12..16 | |

use super::fields::*;

/// The fused tests name a register in one byte, and so reach only this many of a bank.
pub const SHORT_REGISTERS: u32 = 1 << u8::BITS;

/// The opcodes from this one on are about regions, blocks and successors.
const FIRST_ON_REGIONS: u8 = 50;

/// An instruction as it is stored.
pub type RawInstr = [u8; 16];

/// A slot's word, shift and width.
#[derive(Clone, Copy)]
struct Slot(usize, u32, u32);

macro_rules! slot {
    (a) => {
        Slot(0, 8, 24)
    };
    (b) => {
        Slot(1, 0, 32)
    };
    (t) => {
        Slot(0, 8, 8)
    };
    (s) => {
        Slot(0, 16, 8)
    };
    (i) => {
        Slot(0, 24, 8)
    };
    (c) => {
        Slot(2, 0, 32)
    };
    (d) => {
        Slot(3, 0, 32)
    };
}

impl Slot {
    #[inline(always)]
    fn read(self, raw: &RawInstr) -> u32 {
        match self.2 {
            8 => raw[4 * self.0 + self.1 as usize / 8].into(),
            _ => u32::from_le_bytes(raw.as_chunks().0[self.0]) >> self.1,
        }
    }

    fn write(self, raw: &mut RawInstr, bits: u32) -> Option<()> {
        let word = &mut raw.as_chunks_mut().0[self.0];
        *word = (u32::from_le_bytes(*word) | bits << self.1).to_le_bytes();
        (bits <= u32::MAX >> (32 - self.2)).then_some(())
    }
}

/// One row of the table, for the manual.
#[derive(Clone, Copy, Debug)]
pub struct InstrSpec {
    /// The first byte.
    pub opcode: u8,
    /// The name in a listing.
    pub mnemonic: &'static str,
    /// `bind`, `check`, `region`, `match` or `rewrite`.
    pub family: &'static str,
    /// Each field's name and slot.
    pub fields: &'static [(&'static str, &'static str)],
    /// What it does.
    pub meaning: &'static str,
}

macro_rules! instructions {
    ($($family:literal {$(
        $(#[doc = $doc:literal])*
        $opcode:literal $mnemonic:literal $name:ident { $($field:ident: $type:ident @ $slot:ident),* } $(=> $ends:ident)?
    )*})*) => {
        /// A decoded instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(missing_docs, reason = "each variant's text explains its fields")]
        pub enum Instr {$($(
            $(#[doc = $doc])*
            $name { $($field: $type),* },
        )*)*}

        /// Every instruction.
        pub const INSTRUCTIONS: &[InstrSpec] = &[$($(InstrSpec {
            opcode: $opcode,
            mnemonic: $mnemonic,
            family: $family,
            fields: &[$((stringify!($field), stringify!($slot))),*],
            meaning: concat!($($doc),*),
        },)*)*];

        impl Instr {
            /// `None` if the opcode is unknown.
            #[inline(always)]
            pub fn decode(raw: &RawInstr) -> Option<Instr> {
                match raw[0] {
                    $($($opcode => Some(Instr::$name { $($field: $type::from_bits(slot!($slot).read(raw))),* }),)*)*
                    _ => None,
                }
            }

            /// The stored form, with each label replaced by the place that `resolve` gives it. `None` if a field does
            /// not fit its slot.
            pub fn encode(self, resolve: impl Fn(u32) -> u32) -> Option<RawInstr> {
                let mut raw = RawInstr::default();
                let bits = |view: View, bits: u32| match view {
                    View::Target(_) | View::Head(_) => resolve(bits),
                    _ => bits,
                };
                match self {$($(Instr::$name { $($field),* } => {
                    raw[0] = $opcode;
                    $(slot!($slot).write(&mut raw, bits($field.view(), $field.to_bits()))?;)*
                })*)*}
                Some(raw)
            }

            pub(super) const fn opcode(self) -> u8 {
                match self {$($(Instr::$name { .. } => $opcode,)*)*}
            }

            /// The name in a listing.
            pub fn mnemonic(self) -> &'static str {
                match self {$($(Instr::$name { .. } => $mnemonic,)*)*}
            }

            /// Whether the next instruction can run after this one, in the same search or rewrite.
            #[inline]
            pub fn falls_through(self) -> bool {
                match self {$($(Instr::$name { .. } => concat!($(stringify!($ends))?).is_empty(),)*)*}
            }

            /// Whether it changes the IR, which only a rewrite may do.
            #[inline]
            pub fn edits(self) -> bool {
                match self {$($(Instr::$name { .. } => const { matches!($family.as_bytes(), b"rewrite") },)*)*}
            }

            /// Whether only a host that supports regions can run it.
            #[inline]
            pub fn needs_regions(self) -> bool {
                match self {$($(Instr::$name { .. } => const { $opcode >= FIRST_ON_REGIONS },)*)*}
            }

            /// Shows `visit` each field in the table's order, until it gives an error.
            #[inline(always)]
            pub fn try_for_each_field<E>(self, mut visit: impl FnMut(View) -> Result<(), E>) -> Result<(), E> {
                match self {$($(Instr::$name { $($field),* } => {
                    $(visit($field.view())?;)*
                })*)*}
                Ok(())
            }
        }
    };
}

// A row lists what it reads, then `fail`, then what it writes, then its cases. The validator follows that order, so a
// register counts as written on every edge but `fail`. A call comes before `fail`, since it writes on both. A row
// that is marked `Ends` never goes on to the next instruction.
instructions! {
    "bind" {
        /// Copies `from`.
        0 "bind" Bind { from: Source @ c, to: Dest @ b }
        /// Joins the items of a list into one range.
        1 "bind_join" BindJoin { items: ListId @ c, to: Dest @ b }
        /// One operand of `op`.
        2 "bind_operand" BindOperand { op: OpIn @ a, position: Number @ c, to: Dest @ b }
        /// One result of `op`.
        3 "bind_result" BindResult { op: OpIn @ a, position: Number @ c, to: Dest @ b }
        /// All operands of `op`.
        4 "bind_operands" BindOperands { op: OpIn @ a, to: Dest @ b }
        /// Operand segment `group`. Without segments, the operands from that position on, less the last `after`.
        5 "bind_operand_group" BindOperandGroup { op: OpIn @ a, group: Number @ c, after: Number @ d, to: Dest @ b }
        /// The same for results.
        6 "bind_result_group" BindResultGroup { op: OpIn @ a, group: Number @ c, after: Number @ d, to: Dest @ b }
        /// Operand segment `group`. Without segments, the one operand that has `after` more behind it.
        7 "bind_operand_tail" BindOperandTail { op: OpIn @ a, group: Number @ c, after: Number @ d, to: Dest @ b }
        /// The same for results.
        8 "bind_result_tail" BindResultTail { op: OpIn @ a, group: Number @ c, after: Number @ d, to: Dest @ b }
        /// One element of a range.
        9 "bind_element" BindElement { range: Source @ c, position: Number @ d, to: Dest @ b }
        /// The element of a range of exactly one.
        10 "bind_only" BindOnly { range: Source @ c, to: Dest @ b }
        /// The op that defines a value, or the first value of a range.
        11 "bind_defining_op" BindDefiningOp { of: Source @ c, to: OpOut @ a }
        /// The type of a value or an attribute, or the types of a range of values.
        12 "bind_type" BindType { of: Source @ c, to: Dest @ b }
        /// The attribute of `op` called `name`.
        13 "bind_attr" BindAttr { op: OpIn @ b, name: AttrNameId @ c, to: AttrOut @ a }
        /// The users of a value, or of each value of a range.
        14 "bind_users" BindUsers { of: Source @ c, to: Dest @ b }
        /// Of a range of two, the element that is not `of`, or the second if both are.
        46 "bind_other" BindOther { range: Source @ c, of: Source @ d, to: Dest @ b }
        /// The elements of a range from `first` on, less the last `after`.
        47 "bind_slice" BindSlice { range: Source @ c, first: Number @ a, after: Number @ d, to: Dest @ b }
        /// The element of a range that has `after` more behind it.
        48 "bind_last" BindLast { range: Source @ c, after: Number @ d, to: Dest @ b }
    }
    "check" {
        /// `item` is not null.
        15 "check_present" CheckPresent { item: Source @ b, fail: Target @ d }
        /// Two items of one kind are equal. Null equals null.
        16 "check_equal" CheckEqual { left: Source @ b, right: Source @ c, fail: Target @ d }
        /// `op` has this name.
        17 "check_name" CheckName { op: OpIn @ a, name: OpNameId @ c, fail: Target @ d }
        /// `op` has this name and these numbers of operands and results.
        18 "check_shape" CheckShape { op: OpIn @ a, shape: ShapeId @ c, fail: Target @ d }
        /// `op` has `least` to `most` operands.
        19 "check_operand_count" CheckOperandCount { op: OpIn @ a, least: Number @ b, most: Number @ c, fail: Target @ d }
        /// `op` has `least` to `most` results.
        20 "check_result_count" CheckResultCount { op: OpIn @ a, least: Number @ b, most: Number @ c, fail: Target @ d }
        /// An op of this shape defines an operand of `op`. Binds that op.
        21 "check_producer" CheckProducer { op: OpIn @ s, position: Number @ i, shape: ShapeId @ c, fail: Target @ d, to: OpOut @ t }
        /// The same, if that operand also has this type.
        22 "check_typed_producer" CheckTypedProducer { op: OpIn @ s, position: Number @ i, shape: ShapeId @ c, ty: TypeId @ b, fail: Target @ d, to: OpOut @ t }
        /// A result of `op` has this type.
        23 "check_result_type" CheckResultType { op: OpIn @ s, position: Number @ i, ty: TypeId @ c, fail: Target @ d }
        /// The attribute of `op` called `name` is this constant.
        24 "check_attr" CheckAttr { op: OpIn @ s, name: AttrNameId @ b, value: AttrId @ c, fail: Target @ d }
        /// `op` has an attribute called `name`. Binds it.
        25 "check_has_attr" CheckHasAttr { op: OpIn @ s, name: AttrNameId @ c, fail: Target @ d, to: AttrOut @ t }
        /// An operand of `op` equals an operand of `other`.
        26 "check_same_operand" CheckSameOperand { op: OpIn @ s, position: Number @ i, other: OpIn @ t, other_position: Number @ c, fail: Target @ d }
        /// A native constraint holds. Binds its results, to null if it fails.
        27 "check_native" CheckNative { call: CallId @ c, fail: Target @ d }
        /// A native constraint does not hold.
        28 "check_native_fails" CheckNativeFails { call: CallId @ c, fail: Target @ d }
        /// A match of this rank would beat the one in hand.
        29 "check_rank" CheckRank { rank: Number @ c, fail: Target @ d }
        /// A range has `least` to `most` elements.
        49 "check_length" CheckLength { range: Source @ b, least: Number @ a, most: Number @ c, fail: Target @ d }
    }
    "region" {
        /// One block of one region of `op`.
        50 "bind_block" BindBlock { op: OpIn @ a, region: Number @ c, position: Number @ d, to: BlockOut @ b }
        /// One successor of `op`.
        51 "bind_successor" BindSuccessor { op: OpIn @ a, position: Number @ c, to: BlockOut @ b }
        /// The block that holds an op, or whose argument a value or the first of a range is.
        52 "bind_parent_block" BindParentBlock { of: Source @ c, to: BlockOut @ b }
        /// The op that holds `block`.
        53 "bind_block_op" BindBlockOp { block: BlockIn @ b, to: OpOut @ a }
        /// The arguments of `block`.
        54 "bind_arguments" BindArguments { block: BlockIn @ a, to: Dest @ b }
        /// The ops directly in `block`.
        55 "bind_ops" BindOps { block: BlockIn @ a, to: Dest @ b }
        /// `op` has this region, with `count` blocks or, if that is `0xFFFFFFFF`, with any number.
        56 "check_block_count" CheckBlockCount { op: OpIn @ a, region: Number @ b, count: Number @ c, fail: Target @ d }
        /// `op` has `count` successors.
        57 "check_successor_count" CheckSuccessorCount { op: OpIn @ a, count: Number @ c, fail: Target @ d }
        /// Two registers hold one block.
        58 "check_same_block" CheckSameBlock { block: BlockIn @ b, other_block: BlockIn @ c, fail: Target @ d }
    }
    "match" {
        /// Jumps by the name of `op`.
        30 "switch_name" SwitchName { op: OpIn @ a, fail: Target @ d, cases: CasesId @ c } => Ends
        /// Jumps by the shape of `op`.
        31 "switch_shape" SwitchShape { op: OpIn @ a, fail: Target @ d, cases: CasesId @ c } => Ends
        /// Jumps by the shape of the op that defines an operand of `op`. Binds that op.
        32 "switch_producer" SwitchProducer { op: OpIn @ s, position: Number @ i, fail: Target @ d, to: OpOut @ t, cases: CasesId @ c } => Ends
        /// Jumps by the type of a result of `op`.
        33 "switch_result_type" SwitchResultType { op: OpIn @ s, position: Number @ i, fail: Target @ d, cases: CasesId @ c } => Ends
        /// Jumps by the attribute of `op` called `name`.
        34 "switch_attr" SwitchAttr { op: OpIn @ s, name: AttrNameId @ b, fail: Target @ d, cases: CasesId @ c } => Ends
        /// Jumps by which constant a type or an attribute is.
        35 "switch_constant" SwitchConstant { item: Source @ b, fail: Target @ d, cases: CasesId @ c } => Ends
        /// Jumps.
        36 "jump" Jump { to: Target @ d } => Ends
        /// Binds the first element of a range, inside `depth` other loops. With none left, jumps to `done`.
        37 "for_each" ForEach { depth: Number @ a, range: Source @ c, done: Target @ d, to: Dest @ b }
        /// Ends a loop's body, and goes on with the next element. This is the only jump backwards.
        38 "repeat" Repeat { head: Head @ d } => Ends
        /// Offers a match. Its rewrite is the code that follows, with `inputs` in its first registers. The search goes
        /// on at `taken` if this is now the best match, and else at `refused`.
        39 "record" Record { pattern: PatternIndex @ a, inputs: ListId @ b, taken: Target @ c, refused: Target @ d } => Ends
        /// Ends the search, or a rewrite.
        40 "finish" Finish {} => Ends
    }
    "rewrite" {
        /// Creates an op from the values, attributes and types in a list.
        41 "create" Create { template: TemplateId @ b, parts: ListId @ c, to: OpOut @ a }
        /// Replaces `op` with the values in a list.
        42 "replace" Replace { op: OpIn @ a, values: ListId @ c }
        /// Creates an op as `create` does, replaces `op` with its results, and ends the rewrite.
        43 "replace_with_new" ReplaceWithNew { op: OpIn @ a, template: TemplateId @ b, parts: ListId @ c } => Ends
        /// Erases `op`.
        44 "erase" Erase { op: OpIn @ a }
        /// Calls a native. Binds its results.
        45 "call_native" CallNative { call: CallId @ c }
        /// Creates an op as `create` does, with successors.
        59 "create_branch" CreateBranch { template: TemplateId @ b, successors: BlocksId @ d, parts: ListId @ c, to: OpOut @ a }
        /// Adds a block to a region of `op`, with an argument for each type in a list.
        60 "create_block" CreateBlock { op: OpIn @ a, region: Number @ d, types: ListId @ c, to: BlockOut @ b }
        /// Has the next new ops go at the end of `block`.
        61 "insert_in" InsertIn { block: BlockIn @ a }
        /// Has the next new ops go right after `op`.
        62 "insert_after" InsertAfter { op: OpIn @ a }
        /// Moves the ops of `block`, but for its terminator, before `op`, with the values in a list for its arguments.
        /// Binds the terminator's operands.
        63 "inline_block" InlineBlock { block: BlockIn @ a, op: OpIn @ d, values: ListId @ c, to: Dest @ b }
    }
}
