//! What an instruction's fields can be. A field's type tells the validator what to prove about it.

use super::Kind;

/// A field of any type, for code that treats all instructions alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant holds the field type of its name")]
pub enum View {
    Read(Item),
    Write(Item),
    ReadBlock(BlockIn),
    WriteBlock(BlockOut),
    Blocks(BlocksId),
    Number(u32),
    Target(Target),
    Head(Head),
    Cases(CasesId),
    List(ListId),
    OpName(OpNameId),
    AttrName(AttrNameId),
    Shape(ShapeId),
    Template(TemplateId),
    Call(CallId),
    Pattern(PatternIndex),
}

/// A type that a field can have.
pub trait Field: Copy {
    /// From the field's bits.
    fn from_bits(bits: u32) -> Self;
    /// To the field's bits.
    fn to_bits(self) -> u32;
    /// As a field of any type.
    fn view(self) -> View;
}

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $(=> |$field:ident| $view:expr)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The number, for indexing.
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        $(impl Field for $name {
            #[inline(always)]
            fn from_bits(bits: u32) -> Self {
                Self(bits)
            }

            #[inline(always)]
            fn to_bits(self) -> u32 {
                self.0
            }

            #[inline(always)]
            fn view(self) -> View {
                let $field = self;
                $view
            }
        })?
    )*};
}

fields! {
    /// An op register that is read.
    OpIn => |reg| View::Read(Item::Register(Kind::Op, Register(reg.0)));
    /// An op register that is written.
    OpOut => |reg| View::Write(Item::Register(Kind::Op, Register(reg.0)));
    /// An attribute register that is written.
    AttrOut => |reg| View::Write(Item::Register(Kind::Attr, Register(reg.0)));
    /// A block register that is read. No native takes a block, so blocks have a bank but are no [`Kind`].
    BlockIn => |reg| View::ReadBlock(reg);
    /// A block register that is written.
    BlockOut => |reg| View::WriteBlock(reg);
    /// A list of block registers, by its offset among the words.
    BlocksId => |list| View::Blocks(list);
    /// An [`Item`] that is read.
    Source => |item| View::Read(Item::unpack(item.0));
    /// A register of any bank that is written, as an [`Item`].
    Dest => |item| View::Write(Item::unpack(item.0));
    /// A position, a count or a rank.
    Number => |number| View::Number(number.0);
    /// A later instruction.
    Target => |target| View::Target(target);
    /// The `for_each` that a `repeat` belongs to.
    Head => |head| View::Head(head);
    /// A switch's cases, by their offset among the words.
    CasesId => |cases| View::Cases(cases);
    /// A list, by its offset among the words.
    ListId => |list| View::List(list);
    /// An op name that matching tests for.
    OpNameId => |name| View::OpName(name);
    /// An attribute name that matching looks up.
    AttrNameId => |name| View::AttrName(name);
    /// An op name with exact numbers of operands and results.
    ShapeId => |shape| View::Shape(shape);
    /// A type that is resolved when linking.
    TypeId => |ty| View::Read(Item::Type(ty));
    /// An attribute that is resolved when linking.
    AttrId => |attr| View::Read(Item::Attr(attr));
    /// A kind of op to create.
    TemplateId => |template| View::Template(template);
    /// One call of a native.
    CallId => |call| View::Call(call);
    /// A pattern of this program.
    PatternIndex => |pattern| View::Pattern(pattern);
    /// A type or an attribute that only rewrites use, and that is resolved at its first use.
    LateId;
    /// A text.
    StringId;
    /// A file, line and column.
    PlaceId;
    /// A register's number in its bank.
    Register;
}

/// Something that an instruction can read in one step: a register, a constant, or a part of an op in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A register of the bank of this kind.
    Register(Kind, Register),
    /// A constant type.
    Type(TypeId),
    /// A constant attribute.
    Attr(AttrId),
    /// A constant type in a rewrite instruction.
    LateType(LateId),
    /// A constant attribute in a rewrite instruction.
    LateAttr(LateId),
    /// One operand.
    Operand(OpIn, u8),
    /// One result.
    Result(OpIn, u8),
    /// The type of one result.
    ResultType(OpIn, u8),
    /// All results.
    Results(OpIn),
    /// The types of all results.
    ResultTypes(OpIn),
}

const TAG_BITS: u32 = 4;

/// The position of the blocks' bank, which follows those of the kinds.
pub const BLOCK_BANK: usize = Kind::COUNT;
/// The number of banks of registers.
pub const BANKS: usize = BLOCK_BANK + 1;

impl Item {
    /// Items that name one operand or result can do so only for op registers below this.
    pub const NEAR_REGISTERS: u32 = 1 << 20;

    /// The item that `word` encodes. Every word encodes one.
    #[inline(always)]
    pub fn unpack(word: u32) -> Item {
        let payload = word >> TAG_BITS;
        let (register, op, position) = (Register(payload), OpIn(payload >> 8), payload as u8);
        match word % (1 << TAG_BITS) {
            0 => Item::Register(Kind::Op, register),
            1 => Item::Register(Kind::Value, register),
            2 => Item::Register(Kind::Type, register),
            3 => Item::Register(Kind::Attr, register),
            4 => Item::Register(Kind::Ops, register),
            5 => Item::Register(Kind::Values, register),
            6 => Item::Register(Kind::Types, register),
            7 => Item::Type(TypeId(payload)),
            8 => Item::Attr(AttrId(payload)),
            9 => Item::LateType(LateId(payload)),
            10 => Item::LateAttr(LateId(payload)),
            11 => Item::Operand(op, position),
            12 => Item::Result(op, position),
            13 => Item::ResultType(op, position),
            14 => Item::Results(OpIn(payload)),
            _ => Item::ResultTypes(OpIn(payload)),
        }
    }

    /// The item in one word of a list.
    #[inline]
    pub(crate) fn of(word: &[u8; 4]) -> Item {
        Item::unpack(u32::from_le_bytes(*word))
    }

    /// The register, if a list's `word` is one of this kind. It is a cheaper test than [`Self::unpack`].
    #[inline(always)]
    pub(crate) fn register_of(kind: Kind, word: &[u8; 4]) -> Option<Register> {
        let word = u32::from_le_bytes(*word);
        (word % (1 << TAG_BITS) == kind as u32).then_some(Register(word >> TAG_BITS))
    }

    /// The word that encodes the item.
    #[inline]
    pub fn pack(self) -> u32 {
        let near = |op: OpIn, position: u8| op.0 << 8 | u32::from(position);
        let (tag, payload) = match self {
            Item::Register(kind, register) => (kind as u32, register.0),
            Item::Type(ty) => (7, ty.0),
            Item::Attr(attr) => (8, attr.0),
            Item::LateType(ty) => (9, ty.0),
            Item::LateAttr(attr) => (10, attr.0),
            Item::Operand(op, position) => (11, near(op, position)),
            Item::Result(op, position) => (12, near(op, position)),
            Item::ResultType(op, position) => (13, near(op, position)),
            Item::Results(op) => (14, op.0),
            Item::ResultTypes(op) => (15, op.0),
        };
        payload << TAG_BITS | tag
    }

    /// What reading the item gives.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self {
            Item::Register(kind, _) => kind,
            Item::Type(_) | Item::LateType(_) | Item::ResultType(..) => Kind::Type,
            Item::Attr(_) | Item::LateAttr(_) => Kind::Attr,
            Item::Operand(..) | Item::Result(..) => Kind::Value,
            Item::Results(_) => Kind::Values,
            Item::ResultTypes(_) => Kind::Types,
        }
    }
}

impl Target {
    /// Where a whole search starts.
    pub const FIRST: Target = Target(0);
}

impl Source {
    /// The item to read.
    #[inline(always)]
    pub fn item(self) -> Item {
        Item::unpack(self.0)
    }
}

impl Dest {
    /// The register's bank.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        use Kind::*;
        // The validator has proved that the item is a register, whose tag is its kind.
        (const { [Op, Value, Type, Attr, Ops, Values, Types, Types] })[self.0 as usize % 8]
    }

    /// The register's number in its bank.
    #[inline(always)]
    pub fn register(self) -> Register {
        Register(self.0 >> TAG_BITS)
    }
}

impl From<Item> for Source {
    fn from(item: Item) -> Self {
        Self(item.pack())
    }
}

impl From<Item> for Dest {
    fn from(item: Item) -> Self {
        Self(item.pack())
    }
}
