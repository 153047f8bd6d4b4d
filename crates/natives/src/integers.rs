//! Integer arithmetic as `arith` defines it, exact at any width.
//!
//! Each operation is written once, on whole numbers, and its result is wrapped to the width. Up to 64 bits those numbers
//! are `i128`, which never allocates.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{CheckedMul, One, Signed, Zero};

use crate::bits::{Bits, SIGNED, UNSIGNED, at_width};
use crate::scalars::{case, element_of, spread};
use crate::{ConstantIr, casts, elements};

/// Binds `name` to what `read` gives and evaluates `body`, with `B` as the smallest kind of [`Bits`] for which `read`
/// gives anything. If there is none, as for a constant that stores each element, it evaluates `otherwise`.
macro_rules! at_any_width {
    ($name:pat = $read:expr => $body:expr, else $otherwise:expr) => {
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
                let Some($name) = $read else { return $otherwise };
                $body
            })
        }
    };
}

/// Calls [`map`] or [`all`] with the kind of [`Bits`] that the elements need, if an operand stores each of its elements.
macro_rules! by_element {
    ($function:ident($host:ident, $attrs:expr, $closure:expr)) => {{
        let element = elements::dense_element($host, &$attrs)?;
        let width = $host.int_width(element)?;
        at_width!(width => $function::<B, _, _>($host, $attrs, element, width, $closure))
    }};
}

/// Keeps the code for big numbers and for elements out of the natives' own.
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

    /// One element of a shaped constant.
    #[inline]
    fn element(element: T, width: u32, bytes: &[u8]) -> Self {
        Self { ty: element, element, width, bits: B::from_bytes(bytes) }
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
        self.bits.clone().whole(self.width, signed)
    }

    /// Whether an integer of this width can hold `number`.
    #[inline]
    fn fits(&self, number: &B::Whole, signed: bool) -> bool {
        B::fits(number, self.width, signed)
    }

    /// Whether adding `step` to it, read as signed, overflows.
    fn cannot_step(&self, step: i64) -> bool {
        self.width > 0 && !self.fits(&(self.read(SIGNED) + step.into()), SIGNED)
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

/// What `compute` gives for each element, wrapped.
fn map<B: Bits, H: ConstantIr, const N: usize>(
    host: &mut H,
    attrs: [H::Attr; N],
    element: H::Type,
    width: u32,
    compute: impl Fn([Int<B, H::Type>; N]) -> Option<B::Whole>,
) -> Option<H::Attr> {
    elements::map(host, attrs, element, |_, operands, bytes| {
        compute(operands.map(|bytes| Int::element(element, width, bytes))).map(|number| B::append(number, width, bytes))
    })
}

/// Whether `test` holds for every element.
fn all<B: Bits, H: ConstantIr, const N: usize>(
    host: &H,
    attrs: [H::Attr; N],
    element: H::Type,
    width: u32,
    test: impl Fn([Int<B, H::Type>; N]) -> bool,
) -> Option<bool> {
    elements::all(host, attrs, |operands| test(operands.map(|bytes| Int::element(element, width, bytes))))
}

#[derive(Clone, Copy)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    MulHigh,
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
            // Halving one factor first keeps the product of two unsigned words within an `i128`.
            Self::MulHigh => {
                let odd = a.clone() * (b.clone() & B::Whole::one());
                Some((a * (b >> 1) + (odd >> 1)) >> lhs.width.checked_sub(1)?)
            }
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
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => a.with_number(host, op.exact(signed, &a, &b)?),
        else by_element!(map(host, [a, b], |[a, b]| op.exact(signed, &a, &b))))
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
    at_any_width!(int = Int::<B, _>::of(host, attr) => int.with_number(host, op.exact(&int)?),
        else by_element!(map(host, [attr], |[int]| op.exact(&int))))
}

/// The scalar `number` of the integer type `ty`, if it has one.
pub(crate) fn constant<H: ConstantIr>(host: &mut H, ty: H::Type, number: i8) -> Option<H::Attr> {
    let width = host.int_width(ty).filter(|&width| width > 0 || number == 0)?;
    at_width!(width => B::write(host, ty, width, number.into()))
}

/// Whether it stores each element, and each is `number`.
#[cold]
pub(crate) fn are_all<H: ConstantIr>(host: &H, attr: H::Attr, number: u8) -> Option<bool> {
    by_element!(all(host, [attr], |[int]| int.bits == B::from(number)))
}

pub(crate) fn is_minus_one<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<bool> {
    at_any_width!(int = Int::<B, _>::of(host, attr) => Some(int.read(SIGNED) == (-1).into()),
        else by_element!(all(host, [attr], |[int]| int.read(SIGNED) == (-1).into())))
}

/// Whether every element is the least signed number, or for the other `end` the greatest.
pub(crate) fn is_extreme<H: ConstantIr>(host: &H, attr: H::Attr, end: Ordering) -> Option<bool> {
    let step = end as i64;
    at_any_width!(int = Int::<B, _>::of(host, attr) => Some(int.cannot_step(step)),
        else by_element!(all(host, [attr], |[int]| int.cannot_step(step))))
}

#[inline]
pub(crate) fn is_power_of_two<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<bool> {
    at_any_width!(int = Int::<B, _>::of(host, attr) => Some(int.bits.log2().is_some()),
        else by_element!(all(host, [attr], |[int]| int.bits.log2().is_some())))
}

/// Whether the operation called `name`, such as `sadd`, overflows.
pub(crate) fn overflows<H: ConstantIr>(host: &H, name: H::Attr, a: H::Attr, b: H::Attr) -> Option<bool> {
    let name = host.string_value(name)?;
    let (sign, name) = name.split_at_checked(1).filter(|parts| matches!(parts.0, "s" | "u"))?;
    let op = Binary::that_can_overflow(name)?;
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => Some(op.overflows(sign == "s", &a, &b)),
        else any_overflows(host, op, sign == "s", a, b))
}

fn any_overflows<H: ConstantIr>(host: &H, op: Binary, signed: bool, a: H::Attr, b: H::Attr) -> Option<bool> {
    by_element!(all(host, [a, b], |[a, b]| !op.overflows(signed, &a, &b))).map(|none_does| !none_does)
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
    }, else {
        let breaks = |flag, signed| Some(host.has_flag(flags, flag)? && any_overflows(host, op, signed, a, b)?);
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
    }, else casts::resize(host, attr, to, signed, refused))
}

/// The predicates of `arith.cmpi`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
/// For each predicate, the one that holds with the operands swapped.
pub(crate) const SWAPPED: [u8; 10] = [0, 1, 4, 5, 2, 3, 8, 9, 6, 7];
/// For each predicate, the one that holds where it does not.
pub(crate) const INVERTED: [u8; 10] = [1, 0, 5, 4, 3, 2, 9, 8, 7, 6];

/// Whether the predicate called `name` holds for two numbers in this `order`.
#[inline]
fn holds(name: &str, order: Ordering) -> bool {
    match name {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "slt" | "ult" => order.is_lt(),
        "sle" | "ule" => order.is_le(),
        "sgt" | "ugt" => order.is_gt(),
        _ => order.is_ge(),
    }
}

pub(crate) fn compare<H: ConstantIr>(host: &H, predicate: H::Attr, a: H::Attr, b: H::Attr) -> Option<bool> {
    let name = PREDICATES[case(host, predicate, &PREDICATES)?];
    are_ordered(host, name.starts_with('s'), a, b, |order| holds(name, order))
}

pub(crate) fn compare_each<H: ConstantIr>(host: &mut H, predicate: H::Attr, a: H::Attr, b: H::Attr) -> Option<H::Attr> {
    let (name, width) = (PREDICATES[case(host, predicate, &PREDICATES)?], host.int_width(element_of(host, a)?)?);
    at_width!(width => elements::test_each(host, [a, b], |_, pair| {
        let [a, b] = pair.map(|bytes| B::from_bytes(bytes).whole(width, name.starts_with('s')));
        holds(name, a.cmp(&b))
    }))
}

/// Whether `test` holds for the order of every pair of elements.
#[inline(always)]
pub(crate) fn are_ordered<H: ConstantIr>(
    host: &H,
    signed: bool,
    a: H::Attr,
    b: H::Attr,
    test: impl Fn(Ordering) -> bool,
) -> Option<bool> {
    at_any_width!((a, b) = Int::<B, _>::pair(host, a, b) => Some(test(a.read(signed).cmp(&b.read(signed)))),
        else by_element!(all(host, [a, b], |[a, b]| test(a.read(signed).cmp(&b.read(signed))))))
}

/// The entry in `table` of one of the predicates `names`: a name for a name, and a number for a number.
pub(crate) fn map_predicate<H: ConstantIr>(
    host: &mut H,
    predicate: H::Attr,
    names: &[&str],
    table: &[u8],
) -> Option<H::Attr> {
    let mapped = table[case(host, predicate, names)?];
    spelled_like(host, predicate, names, mapped)
}

/// The predicate with this `number` among `names`, as a name if `other` is one.
pub(crate) fn spelled_like<H: ConstantIr>(host: &mut H, other: H::Attr, names: &[&str], number: u8) -> Option<H::Attr> {
    let Some((ty, _)) = host.int_bits(other) else {
        return host.resolve_attr(&format!("\"{}\"", names[usize::from(number)])).ok();
    };
    constant(host, ty, number.cast_signed()).filter(|&attr| host.position(attr) == Some(number.into()))
}
