//! The two ways in which an integer's bits are held while natives compute: a word, which never allocates, and a big
//! number for integers of over 64 bits.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{CheckedMul, Signed, ToPrimitive};

use crate::ConstantIr;

/// The bits of an integer, read as unsigned.
pub(crate) trait Bits: Clone + ToPrimitive {
    /// A whole number with room for the result of one operation on two such integers.
    type Whole: Integer
        + Signed
        + Clone
        + CheckedMul
        + From<Self>
        + From<i64>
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
        let bits = (number & ((BigInt::from(1) << width) - 1u8)).into_parts().1;
        match bits.to_u64() {
            Some(word) => host.int_attr(ty, word),
            None => host.wide_int_attr(ty, &bits.to_bytes_le()),
        }
    }

    fn log2(&self) -> Option<u32> {
        self.trailing_zeros().filter(|_| self.count_ones() == 1)?.to_u32()
    }
}
