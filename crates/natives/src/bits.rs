//! The two ways in which an integer's bits are held while natives compute: a word, which never allocates, and a big
//! number for integers of over 64 bits.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{CheckedMul, FromPrimitive, One, Signed, ToPrimitive, Zero};

use crate::ConstantIr;

/// Whether an integer is read as signed.
pub(crate) const SIGNED: bool = true;
pub(crate) const UNSIGNED: bool = false;

/// Evaluates `body`, an `Option`, with `B` as the smallest kind of [`Bits`] that serves `width`.
macro_rules! at_width {
    ($width:expr => $body:expr) => {
        match $width {
            ..=<u64 as Bits>::MAX_WIDTH => {
                type B = u64;
                $body
            }
            width if width <= num_bigint::BigUint::MAX_WIDTH => {
                type B = num_bigint::BigUint;
                $body
            }
            _ => None,
        }
    };
}

pub(crate) use at_width;

/// The bytes that an element of this many bits takes.
pub(crate) fn size(width: u32) -> usize {
    width.div_ceil(8).max(1) as usize
}

/// The number in at most 16 bytes, least significant first.
#[inline]
pub(crate) fn from_bytes(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Appends `bits` as an element of `width` bits, which are at most 128.
#[inline]
pub(crate) fn append(bits: u128, width: u32, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&bits.to_le_bytes()[..size(width)]);
}

/// The bits of an integer, read as unsigned.
pub(crate) trait Bits: Clone + ToPrimitive {
    /// A whole number with room for the result of one operation on two such integers.
    type Whole: Integer
        + Signed
        + Clone
        + CheckedMul
        + From<Self>
        + From<i64>
        + FromPrimitive
        + ToPrimitive
        + Into<BigInt>
        + TryFrom<BigInt>
        + BitAnd<Output = Self::Whole>
        + BitOr<Output = Self::Whole>
        + BitXor<Output = Self::Whole>
        + Not<Output = Self::Whole>
        + Shl<u32, Output = Self::Whole>
        + Shr<u32, Output = Self::Whole>;

    /// The widest integer that it serves.
    const MAX_WIDTH: u32;

    /// The type and the bits of a scalar integer.
    fn read<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<(H::Type, Self)>;

    /// The scalar integer of type `ty` with the low `width` bits of the two's complement of `number`.
    fn write<H: ConstantIr>(host: &mut H, ty: H::Type, width: u32, number: Self::Whole) -> Option<H::Attr>;

    /// The position of the only bit that is set.
    fn log2(&self) -> Option<u32>;

    /// The bits of one element.
    fn from_bytes(bytes: &[u8]) -> Self;

    /// Appends the low `width` bits of the two's complement of `number`, as one element.
    fn append(number: Self::Whole, width: u32, bytes: &mut Vec<u8>);

    /// The number that it stands for in an integer of `width` bits.
    #[inline(always)]
    fn whole(self, width: u32, signed: bool) -> Self::Whole {
        let number = Self::Whole::from(self);
        if !signed || Self::fits(&number, width, SIGNED) { number } else { number - (Self::Whole::one() << width) }
    }

    /// Whether an integer of `width` bits can hold `number`.
    #[inline]
    fn fits(number: &Self::Whole, width: u32, signed: bool) -> bool {
        let signed = signed && width > 0;
        let above = number.clone() >> (width - u32::from(signed));
        above.is_zero() || signed && above == -Self::Whole::one()
    }
}

impl Bits for u64 {
    type Whole = i128;
    const MAX_WIDTH: u32 = 64;

    #[inline(always)]
    fn read<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<(H::Type, Self)> {
        host.int_bits(attr)
    }

    #[inline(always)]
    fn write<H: ConstantIr>(host: &mut H, ty: H::Type, width: u32, number: i128) -> Option<H::Attr> {
        host.int_attr(ty, number as u64 & u64::MAX.unbounded_shr(64 - width))
    }

    #[inline]
    fn log2(&self) -> Option<u32> {
        self.is_power_of_two().then(|| self.trailing_zeros())
    }

    #[inline]
    fn from_bytes(bytes: &[u8]) -> Self {
        from_bytes(bytes) as u64
    }

    #[inline]
    fn append(number: i128, width: u32, bytes: &mut Vec<u8>) {
        append(number as u128 & ((1 << width) - 1), width, bytes);
    }
}

impl Bits for BigUint {
    type Whole = BigInt;
    /// Without a limit, one constant of the widest type would take megabytes.
    const MAX_WIDTH: u32 = 1 << 16;

    fn read<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<(H::Type, Self)> {
        match host.int_bits(attr) {
            Some((ty, word)) => Some((ty, word.into())),
            None => host.wide_int_bytes(attr).map(|(ty, bytes)| (ty, Self::from_bytes_le(&bytes))),
        }
    }

    fn write<H: ConstantIr>(host: &mut H, ty: H::Type, width: u32, number: BigInt) -> Option<H::Attr> {
        let bits = wrap(number, width);
        match bits.to_u64() {
            Some(word) => host.int_attr(ty, word),
            None => host.wide_int_attr(ty, &bits.to_bytes_le()),
        }
    }

    fn log2(&self) -> Option<u32> {
        self.trailing_zeros().filter(|_| self.count_ones() == 1)?.to_u32()
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_bytes_le(bytes)
    }

    fn append(number: BigInt, width: u32, bytes: &mut Vec<u8>) {
        let end = bytes.len() + size(width);
        bytes.extend(wrap(number, width).to_bytes_le());
        bytes.resize(end, 0);
    }
}

fn wrap(number: BigInt, width: u32) -> BigUint {
    (number & ((BigInt::from(1) << width) - 1u8)).into_parts().1
}
