//! Integer arithmetic as `arith` defines it, exact at any width.
//!
//! Each operation is written once, on whole numbers, and its result is wrapped to the width. Up to 64 bits those numbers
//! are `i128`, which never allocates.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{CheckedMul, Signed, ToPrimitive};
use pdlvm_ir::limits::MAX_CONSTANT_WIDTH;
use pdlvm_ir::{Attr, AttrKind, Bits, Context, Type};

use super::scalars::{case, pair, spread};

/// A whole number with room for one operation on two integers.
trait Whole:
    Integer
    + Signed
    + Clone
    + CheckedMul
    + ToPrimitive
    + From<u32>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn from_bits(bits: &Bits) -> Self;
    /// The low `width` bits of its two's complement.
    fn wrap(self, width: u32) -> Bits;
}

impl Whole for i128 {
    #[inline]
    fn from_bits(bits: &Bits) -> Self {
        bits.to_u64().map_or(0, i128::from)
    }

    #[inline]
    fn wrap(self, width: u32) -> Bits {
        (self as u64 & u64::MAX.unbounded_shr(64 - width)).into()
    }
}

impl Whole for BigInt {
    fn from_bits(bits: &Bits) -> Self {
        bits.to_biguint().into()
    }

    fn wrap(self, width: u32) -> Bits {
        (self & ((BigInt::from(1) << width) - 1u8)).into_parts().1.into()
    }
}

/// Evaluates `body` with `N` as the whole number that suits `width`.
macro_rules! at_width {
    ($width:expr, $N:ident => $body:expr) => {
        if $width <= 64 {
            type $N = i128;
            $body
        } else {
            type $N = BigInt;
            $body
        }
    };
}

/// An integer attribute, taken apart.
#[derive(Clone, Copy)]
struct Int<'a> {
    ty: Type,
    width: u32,
    bits: &'a Bits,
}

impl<'a> Int<'a> {
    #[inline]
    fn of(context: &'a Context, attr: Attr) -> Option<Self> {
        let AttrKind::Integer { ty, bits } = context.attr_kind(context.splat_element(attr)) else { return None };
        Some(Self { ty: *ty, width: context.int_width(*ty)?, bits })
    }

    /// Two integers or splats of one type, and that type.
    #[inline(always)]
    fn pair(context: &'a Context, lhs: Attr, rhs: Attr) -> Option<(Self, Self, Type)> {
        match (context.attr_kind(lhs), context.attr_kind(rhs)) {
            (&AttrKind::Integer { ty, ref bits }, AttrKind::Integer { ty: other_ty, bits: other }) => {
                let width = context.int_width(ty).filter(|_| ty == *other_ty)?;
                Some((Self { ty, width, bits }, Self { ty, width, bits: other }, ty))
            }
            _ => Self::splats(context, lhs, rhs),
        }
    }

    #[inline(never)]
    fn splats(context: &'a Context, lhs: Attr, rhs: Attr) -> Option<(Self, Self, Type)> {
        let (lhs, rhs, ty) = pair(context, lhs, rhs)?;
        Some((Self::of(context, lhs)?, Self::of(context, rhs)?, ty))
    }

    #[inline]
    fn unsigned<N: Whole>(self) -> N {
        N::from_bits(self.bits)
    }

    #[inline]
    fn signed<N: Whole>(self) -> N {
        let number: N = self.unsigned();
        if self.fits(&number, true) { number } else { number - (N::one() << self.width) }
    }

    #[inline]
    fn read<N: Whole>(self, signed: bool) -> N {
        if signed { self.signed() } else { self.unsigned() }
    }

    /// Whether an integer of this width can hold `number`.
    #[inline]
    fn fits<N: Whole>(self, number: &N, signed: bool) -> bool {
        let signed = signed && self.width > 0;
        let above = number.clone() >> (self.width - u32::from(signed));
        above.is_zero() || signed && above == -N::one()
    }

    /// Itself as the amount of a shift, if that is below the width.
    #[inline]
    fn amount(self) -> Option<u32> {
        self.bits.to_u64()?.try_into().ok().filter(|&amount| amount < self.width)
    }

    #[inline]
    fn log2(self) -> Option<u32> {
        match self.bits.to_u64() {
            Some(word) => word.is_power_of_two().then(|| word.trailing_zeros()),
            None => Some(self.bits.to_biguint()).filter(|wide| wide.count_ones() == 1)?.trailing_zeros()?.to_u32(),
        }
    }
}

#[inline(always)]
fn intern(context: &mut Context, element: Type, bits: Bits, ty: Type) -> Attr {
    let scalar = context.intern_attr(AttrKind::Integer { ty: element, bits });
    if ty == element { scalar } else { spread(context, scalar, ty) }
}

/// Whether an operation reads its operands as signed.
pub(super) const SIGNED: bool = true;
pub(super) const UNSIGNED: bool = false;

#[derive(Clone, Copy)]
pub(super) enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Min,
    Max,
    Div,
    CeilDiv,
    FloorDiv,
    Rem,
    Shl,
    Shr,
}

impl Binary {
    /// The result before it is wrapped. It is `None` if it is undefined, or for a product that `N` cannot hold.
    #[inline(always)]
    fn exact<N: Whole>(self, signed: bool, lhs: Int<'_>, rhs: Int<'_>) -> Option<N> {
        let (a, b): (N, N) = (lhs.read(signed), rhs.read(signed));
        let fitting = |quotient: N| lhs.fits(&quotient, signed).then_some(quotient);
        match self {
            Self::Add => Some(a + b),
            Self::Sub => Some(a - b),
            Self::Mul => a.checked_mul(&b),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Div | Self::CeilDiv | Self::FloorDiv | Self::Rem if b.is_zero() => None,
            Self::Div => fitting(a / b),
            Self::CeilDiv => fitting(a.div_ceil(&b)),
            Self::FloorDiv => fitting(a.div_floor(&b)),
            Self::Rem => Some(a % b),
            Self::Shl => Some(a << rhs.amount()?),
            Self::Shr => Some(a >> rhs.amount()?),
        }
    }

    fn overflows(self, signed: bool, lhs: Int<'_>, rhs: Int<'_>) -> bool {
        !at_width!(lhs.width, N => self.exact::<N>(signed, lhs, rhs).is_some_and(|exact| lhs.fits(&exact, signed)))
    }

    fn that_can_overflow(name: &str) -> Option<Self> {
        let all = [("add", Self::Add), ("sub", Self::Sub), ("mul", Self::Mul), ("shl", Self::Shl)];
        all.into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

#[inline(always)]
pub(super) fn binary(context: &mut Context, op: Binary, signed: bool, lhs: Attr, rhs: Attr) -> Option<Attr> {
    let (lhs, rhs, ty) = Int::pair(context, lhs, rhs)?;
    let bits =
        if lhs.width <= 64 { op.exact::<i128>(signed, lhs, rhs)?.wrap(lhs.width) } else { wide(op, signed, lhs, rhs)? };
    Some(intern(context, lhs.ty, bits, ty))
}

#[cold]
fn wide(op: Binary, signed: bool, lhs: Int<'_>, rhs: Int<'_>) -> Option<Bits> {
    Some(op.exact::<BigInt>(signed, lhs, rhs)?.wrap(lhs.width))
}

#[derive(Clone, Copy)]
pub(super) enum Unary {
    Neg,
    Not,
    Abs,
    Log2,
    Exp2,
}

impl Unary {
    #[inline(always)]
    fn exact<N: Whole>(self, int: Int<'_>) -> Option<N> {
        Some(match self {
            Self::Neg => -int.unsigned::<N>(),
            Self::Not => !int.unsigned::<N>(),
            Self::Abs => int.signed::<N>().abs(),
            Self::Log2 => int.log2()?.into(),
            Self::Exp2 => N::one() << int.amount()?,
        })
    }
}

#[inline(always)]
pub(super) fn unary(context: &mut Context, op: Unary, attr: Attr) -> Option<Attr> {
    let (int, ty) = (Int::of(context, attr)?, context.attr_type(attr)?);
    let bits = at_width!(int.width, N => op.exact::<N>(int)?.wrap(int.width));
    Some(intern(context, int.ty, bits, ty))
}

pub(super) fn is_minus_one(context: &Context, attr: Attr) -> bool {
    Int::of(context, attr).is_some_and(|int| at_width!(int.width, N => int.signed::<N>() == N::from(-1)))
}

#[inline]
pub(super) fn is_power_of_two(context: &Context, attr: Attr) -> bool {
    Int::of(context, attr).and_then(Int::log2).is_some()
}

/// Whether the operation called `name`, such as `sadd`, overflows.
pub(super) fn overflows(context: &Context, name: Attr, lhs: Attr, rhs: Attr) -> Option<bool> {
    let (sign, name) = context.string_value(name)?.split_at_checked(1).filter(|parts| matches!(parts.0, "s" | "u"))?;
    let (lhs, rhs, _) = Int::pair(context, lhs, rhs)?;
    Some(Binary::that_can_overflow(name)?.overflows(sign == "s", lhs, rhs))
}

/// Whether the operation called `name`, such as `add`, overflows in a way that `flags` rule out.
pub(super) fn breaks_flags(context: &Context, flags: Attr, name: Attr, lhs: Attr, rhs: Attr) -> Option<bool> {
    let (op, (lhs, rhs, _)) = (Binary::that_can_overflow(context.string_value(name)?)?, Int::pair(context, lhs, rhs)?);
    let breaks = |flag, signed| Some(op.overflows(signed, lhs, rhs) && context.has_flag(flags, flag)?);
    Some(breaks("nsw", SIGNED)? || breaks("nuw", UNSIGNED)?)
}

/// `attr` with the elements of `to`. It fails if the change of width is `refused`.
pub(super) fn resize(context: &mut Context, attr: Attr, to: Type, signed: bool, refused: Ordering) -> Option<Attr> {
    let element = context.element_type(to);
    let width = context.int_width(element).filter(|&width| width <= MAX_CONSTANT_WIDTH)?;
    let int = Int::of(context, attr).filter(|int| width.cmp(&int.width) != refused)?;
    let bits = at_width!(width.max(int.width), N => int.read::<N>(signed).wrap(width));
    let ty = context.with_element_type(context.attr_type(attr)?, element)?;
    (to == element || to == ty).then(|| intern(context, element, bits, ty))
}

/// The predicates of `arith.cmpi`, in the order of their numbers.
pub(super) const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// For each predicate, the one that holds with the operands swapped.
pub(super) const SWAPPED: [u8; 10] = [0, 1, 4, 5, 2, 3, 8, 9, 6, 7];
/// For each predicate, the one that holds where it does not.
pub(super) const INVERTED: [u8; 10] = [1, 0, 5, 4, 3, 2, 9, 8, 7, 6];

pub(super) fn compare(context: &Context, predicate: Attr, lhs: Attr, rhs: Attr) -> Option<bool> {
    let (name, (lhs, rhs, _)) = (PREDICATES[case(context, predicate, &PREDICATES)?], Int::pair(context, lhs, rhs)?);
    let signed = name.starts_with('s');
    let order = at_width!(lhs.width, N => lhs.read::<N>(signed).cmp(&rhs.read(signed)));
    Some(match name {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "slt" | "ult" => order.is_lt(),
        "sle" | "ule" => order.is_le(),
        "sgt" | "ugt" => order.is_gt(),
        _ => order.is_ge(),
    })
}

/// The predicate's entry in `table`: a name for a name, and a number for a number.
pub(super) fn map_predicate(context: &mut Context, predicate: Attr, table: [u8; 10]) -> Option<Attr> {
    let mapped = table[case(context, predicate, &PREDICATES)?];
    let AttrKind::Integer { ty, .. } = *context.attr_kind(predicate) else {
        return Some(context.string_attr(PREDICATES[usize::from(mapped)]));
    };
    let number = context.int_attr(ty, mapped.into());
    (context.int_value(number) == Some(mapped.into())).then_some(number)
}
