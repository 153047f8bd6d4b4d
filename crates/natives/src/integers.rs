//! Integer arithmetic as `arith` defines it, exact at any width.
//!
//! Each operation is written once, on whole numbers, and its result is wrapped to the width. Up to 64 bits those numbers
//! are `i128`, which never allocates.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{CheckedMul, One, Signed, Zero};

use crate::ConstantIr;
use crate::bits::Bits;
use crate::scalars::{case, spread};

/// Binds `name` to what `read` gives and evaluates `body`, with `B` as the smallest kind of [`Bits`] for which `read`
/// gives anything.
macro_rules! at_any_width {
    ($name:pat = $read:expr => $body:expr) => {
        'done: {
            {
                type B = u64;
                if let Some($name) = $read {
                    let result = $body;
                    break 'done result;
                }
            }
            out_of_line(|| {
                type B = BigUint;
                let $name = $read?;
                $body
            })
        }
    };
}

/// Keeps the code for big numbers out of the natives' own.
#[cold]
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// An integer or a splat of one, taken apart. `T` is the host's handle for a type.
struct Int<B, T> {
    ty: T,
    element: T,
    width: u32,
    bits: B,
}

impl<B: Bits, T: Copy + Eq> Int<B, T> {
    #[inline(always)]
    fn of<H: ConstantIr<Type = T>>(host: &H, attr: H::Attr) -> Option<Self> {
        let (ty, element, bits) = Self::parts(host, attr)?;
        Some(Self { ty, element, width: width_for::<B, H>(host, element)?, bits })
    }

    /// Two integers or splats of one type.
    #[inline(always)]
    fn pair<H: ConstantIr<Type = T>>(host: &H, lhs: H::Attr, rhs: H::Attr) -> Option<(Self, Self)> {
        // If a word holds the first, big numbers would find no pair either, and would allocate.
        if B::MAX_WIDTH > u64::MAX_WIDTH && Int::<u64, T>::of(host, lhs).is_some() {
            return None;
        }
        let (lhs, (ty, _, bits)) = (Self::of(host, lhs)?, Self::parts(host, rhs)?);
        let rhs = Self { bits, ..lhs };
        (ty == lhs.ty).then_some((lhs, rhs))
    }

    /// The attribute's type, its element type, and its bits.
    #[inline(always)]
    fn parts<H: ConstantIr<Type = T>>(host: &H, attr: H::Attr) -> Option<(T, T, B)> {
        if let Some((ty, bits)) = B::read(host, attr) {
            return Some((ty, ty, bits));
        }
        let (element, bits) = B::read(host, host.splat_element(attr)?)?;
        Some((host.attr_type(attr)?, element, bits))
    }

    /// `number`, wrapped, as an attribute of the same type.
    #[inline(always)]
    fn with_number<H: ConstantIr<Type = T>>(&self, host: &mut H, number: B::Whole) -> Option<H::Attr> {
        let scalar = B::write(host, self.element, self.width, number)?;
        spread(host, scalar, self.element, self.ty)
    }

    #[inline(always)]
    fn read(&self, signed: bool) -> B::Whole {
        let number = B::Whole::from(self.bits.clone());
        if !signed || self.fits(&number, SIGNED) { number } else { number - (B::Whole::one() << self.width) }
    }

    /// Whether an integer of this width can hold `number`.
    #[inline]
    fn fits(&self, number: &B::Whole, signed: bool) -> bool {
        let signed = signed && self.width > 0;
        let above = number.clone() >> (self.width - u32::from(signed));
        above.is_zero() || signed && above == -B::Whole::one()
    }

    /// Itself as the amount of a shift, if that is below the width.
    #[inline]
    fn amount(&self) -> Option<u32> {
        self.bits.to_u32().filter(|&amount| amount < self.width)
    }
}

/// The width of an integer type, if `B` serves it.
#[inline(always)]
fn width_for<B: Bits, H: ConstantIr>(host: &H, ty: H::Type) -> Option<u32> {
    host.int_width(ty).filter(|&width| width <= B::MAX_WIDTH)
}

/// Whether an operation reads its operands as signed.
pub(crate) const SIGNED: bool = true;
pub(crate) const UNSIGNED: bool = false;

#[derive(Clone, Copy)]
pub(crate) enum Binary {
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
    /// The result before it is wrapped. It is `None` if it is undefined, or for a product that `B::Whole` cannot hold.
    #[inline(always)]
    fn exact<B: Bits, T: Copy + Eq>(self, signed: bool, lhs: &Int<B, T>, rhs: &Int<B, T>) -> Option<B::Whole> {
        let (a, b) = (lhs.read(signed), rhs.read(signed));
        let fitting = |quotient| lhs.fits(&quotient, signed).then_some(quotient);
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

    fn overflows<B: Bits, T: Copy + Eq>(self, signed: bool, lhs: &Int<B, T>, rhs: &Int<B, T>) -> bool {
        !self.exact(signed, lhs, rhs).is_some_and(|exact| lhs.fits(&exact, signed))
    }

    #[inline]
    fn that_can_overflow(name: &str) -> Option<Self> {
        let all = [("add", Self::Add), ("sub", Self::Sub), ("mul", Self::Mul), ("shl", Self::Shl)];
        all.into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

#[inline(always)]
pub(crate) fn binary<H: ConstantIr>(host: &mut H, op: Binary, signed: bool, a: H::Attr, b: H::Attr) -> Option<H::Attr> {
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => a.with_number(host, op.exact(signed, &a, &b)?))
}

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    Neg,
    Not,
    Abs,
    Log2,
    Exp2,
}

impl Unary {
    #[inline(always)]
    fn exact<B: Bits, T: Copy + Eq>(self, int: &Int<B, T>) -> Option<B::Whole> {
        Some(match self {
            Self::Neg => -int.read(UNSIGNED),
            Self::Not => !int.read(UNSIGNED),
            Self::Abs => int.read(SIGNED).abs(),
            Self::Log2 => i64::from(int.bits.log2()?).into(),
            Self::Exp2 => B::Whole::one() << int.amount()?,
        })
    }
}

#[inline(always)]
pub(crate) fn unary<H: ConstantIr>(host: &mut H, op: Unary, attr: H::Attr) -> Option<H::Attr> {
    at_any_width!(int = Int::<B, _>::of(host, attr) => int.with_number(host, op.exact(&int)?))
}

/// The scalar `number` of the integer type `ty`, if it has one.
pub(crate) fn constant<H: ConstantIr>(host: &mut H, ty: H::Type, number: i8) -> Option<H::Attr> {
    let can_hold = |&width: &u32| width > 0 || number == 0;
    at_any_width!(width = width_for::<B, H>(host, ty).filter(can_hold) => B::write(host, ty, width, number.into()))
}

pub(crate) fn is_minus_one<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<bool> {
    at_any_width!(int = Int::<B, _>::of(host, attr) => Some(int.read(SIGNED) == (-1).into()))
}

#[inline]
pub(crate) fn is_power_of_two<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<bool> {
    at_any_width!(int = Int::<B, _>::of(host, attr) => Some(int.bits.log2().is_some()))
}

/// Whether the operation called `name`, such as `sadd`, overflows.
pub(crate) fn overflows<H: ConstantIr>(host: &H, name: H::Attr, a: H::Attr, b: H::Attr) -> Option<bool> {
    let name = host.string_value(name)?;
    let (sign, name) = name.split_at_checked(1).filter(|parts| matches!(parts.0, "s" | "u"))?;
    let op = Binary::that_can_overflow(name)?;
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => Some(op.overflows(sign == "s", &a, &b)))
}

/// Whether the operation called `name`, such as `add`, overflows in a way that `flags` rule out.
pub(crate) fn breaks_flags<H: ConstantIr>(
    host: &H,
    flags: H::Attr,
    name: H::Attr,
    a: H::Attr,
    b: H::Attr,
) -> Option<bool> {
    let op = Binary::that_can_overflow(&host.string_value(name)?)?;
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => {
        let breaks = |flag, signed| Some(op.overflows(signed, &a, &b) && host.has_flag(flags, flag)?);
        Some(breaks("nsw", SIGNED)? || breaks("nuw", UNSIGNED)?)
    })
}

/// `attr` with the elements of `to`. It fails if the change of width is `refused`.
pub(crate) fn resize<H: ConstantIr>(
    host: &mut H,
    attr: H::Attr,
    to: H::Type,
    signed: bool,
    refused: Ordering,
) -> Option<H::Attr> {
    let element = host.element_type(to);
    at_any_width!((int, width) = width_for::<B, H>(host, element).and_then(|width| Some((Int::<B, _>::of(host, attr)?, width))) => {
        let ty = host.with_element_type(int.ty, element).filter(|&ty| to == element || to == ty)?;
        let number = (width.cmp(&int.width) != refused).then(|| int.read(signed))?;
        Int { ty, element, width, ..int }.with_number(host, number)
    })
}

/// The predicates of `arith.cmpi`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// For each predicate, the one that holds with the operands swapped.
pub(crate) const SWAPPED: [u8; 10] = [0, 1, 4, 5, 2, 3, 8, 9, 6, 7];
/// For each predicate, the one that holds where it does not.
pub(crate) const INVERTED: [u8; 10] = [1, 0, 5, 4, 3, 2, 9, 8, 7, 6];

pub(crate) fn compare<H: ConstantIr>(host: &H, predicate: H::Attr, a: H::Attr, b: H::Attr) -> Option<bool> {
    let name = PREDICATES[case(host, predicate, &PREDICATES)?];
    let signed = name.starts_with('s');
    let order = at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => Some(a.read(signed).cmp(&b.read(signed))))?;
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
pub(crate) fn map_predicate<H: ConstantIr>(host: &mut H, predicate: H::Attr, table: [u8; 10]) -> Option<H::Attr> {
    let mapped = table[case(host, predicate, &PREDICATES)?];
    let Some((ty, _)) = host.int_bits(predicate) else {
        return host.resolve_attr(&format!("\"{}\"", PREDICATES[usize::from(mapped)])).ok();
    };
    constant(host, ty, mapped.cast_signed()).filter(|&number| host.position(number) == Some(mapped.into()))
}
