//! Between `f64` and the bits of every float format.
//!
//! As in MLIR, a decimal literal is read as an `f64` and then rounded to its type. A value is printed in decimal only
//! if that gives back the same bits.

use std::fmt::Write;

use arrayvec::{ArrayString, ArrayVec};
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatKind;

/// What a format does with the patterns that are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The highest exponent holds infinity and the NaNs.
    Ieee,
    /// Only the pattern of all ones is NaN.
    AllOnes,
    /// Negative zero is NaN.
    NegativeZero,
    Finite,
}

/// A signed format of fewer than 32 bits.
struct Narrow {
    fraction_bits: i32,
    bias: i32,
    specials: Specials,
    sign: u32,
}

impl Narrow {
    fn of(kind: FloatKind) -> Option<Self> {
        use Specials::{AllOnes, Finite, Ieee, NegativeZero};
        let (fraction_bits, bias, specials) = match kind {
            FloatKind::F16 => (10, 15, Ieee),
            FloatKind::BF16 => (7, 127, Ieee),
            FloatKind::TF32 => (10, 127, Ieee),
            FloatKind::F4E2M1FN => (1, 1, Finite),
            FloatKind::F6E2M3FN => (3, 1, Finite),
            FloatKind::F6E3M2FN => (2, 3, Finite),
            FloatKind::F8E3M4 => (4, 3, Ieee),
            FloatKind::F8E4M3 => (3, 7, Ieee),
            FloatKind::F8E4M3FN => (3, 7, AllOnes),
            FloatKind::F8E4M3FNUZ => (3, 8, NegativeZero),
            FloatKind::F8E4M3B11FNUZ => (3, 11, NegativeZero),
            FloatKind::F8E5M2 => (2, 15, Ieee),
            FloatKind::F8E5M2FNUZ => (2, 16, NegativeZero),
            FloatKind::F32 | FloatKind::F64 | FloatKind::F80 | FloatKind::F128 | FloatKind::F8E8M0FNU => return None,
        };
        Some(Self { fraction_bits, bias, specials, sign: 1 << (kind.width() - 1) })
    }

    fn largest(&self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign - (1 << self.fraction_bits) - 1,
            Specials::AllOnes => self.sign - 2,
            Specials::NegativeZero | Specials::Finite => self.sign - 1,
        }
    }

    fn encode(&self, value: f64) -> u32 {
        let exponent = exponent_of(value).clamp(1 - self.bias, 500);
        let steps = (value.abs() * power_of_two(self.fraction_bits - exponent)).round_ties_even() as u32;
        // The leading bit of `steps` adds one to the exponent, and so does a carry out of the fraction.
        let size = (((exponent + self.bias - 1) as u32) << self.fraction_bits).saturating_add(steps);
        let sign = if value.is_sign_negative() { self.sign } else { 0 };
        match self.specials {
            Specials::NegativeZero if size == 0 => 0,
            Specials::NegativeZero if size > self.largest() => self.sign,
            Specials::Finite => sign | size.min(self.largest()),
            _ => sign | size.min(self.largest() + 1),
        }
    }

    fn decode(&self, bits: u32) -> f64 {
        let size = bits & !self.sign;
        if self.specials == Specials::Ieee && size == self.largest() + 1 {
            return if bits == size { f64::INFINITY } else { f64::NEG_INFINITY };
        }
        if size > self.largest() || (self.specials == Specials::NegativeZero && bits == self.sign) {
            return f64::NAN;
        }
        let exponent = (size >> self.fraction_bits).max(1);
        let steps = size - ((exponent - 1) << self.fraction_bits);
        let value = f64::from(steps) * power_of_two(exponent as i32 - self.bias - self.fraction_bits);
        if bits == size { value } else { -value }
    }
}

fn exponent_of(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7FF) as i32 - 1023
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

/// The bits nearest to `value`, with ties to even. `None` if it is negative and the format has no sign.
#[inline]
pub(crate) fn from_f64(kind: FloatKind, value: f64) -> Option<u128> {
    Some(match kind {
        FloatKind::F64 => value.to_bits().into(),
        FloatKind::F32 => (value as f32).to_bits().into(),
        FloatKind::F80 => convert::<Double, X87DoubleExtended>(value.to_bits().into()),
        FloatKind::F128 => convert::<Double, Quad>(value.to_bits().into()),
        FloatKind::F8E8M0FNU if value.is_sign_negative() => return None,
        FloatKind::F8E8M0FNU => (exponent_of(value) + (value.to_bits() >> 51 & 1) as i32 + 127).clamp(0, 255) as u128,
        _ => Narrow::of(kind)?.encode(value).into(),
    })
}

/// The nearest `f64`. It is not finite if the value is not.
pub(crate) fn to_f64(kind: FloatKind, bits: u128) -> f64 {
    match kind {
        FloatKind::F64 => f64::from_bits(bits as u64),
        FloatKind::F32 => f32::from_bits(bits as u32).into(),
        FloatKind::F80 => f64::from_bits(convert::<X87DoubleExtended, Double>(bits) as u64),
        FloatKind::F128 => f64::from_bits(convert::<Quad, Double>(bits) as u64),
        FloatKind::F8E8M0FNU if bits < 255 => power_of_two(bits as i32 - 127),
        _ => Narrow::of(kind).map_or(f64::NAN, |format| format.decode(bits as u32)),
    }
}

/// A positive number in decimal: `digits` with a point after the first, times ten to the `exponent`.
struct Decimal {
    digits: ArrayVec<u8, 17>,
    exponent: i32,
}

impl Decimal {
    /// `size` rounded to `count` digits, with the `f64` that those digits are read as.
    fn new(size: f64, count: usize) -> Option<(Self, f64)> {
        let mut text = ArrayString::<32>::new();
        write!(text, "{size:.*e}", count - 1).ok()?;
        let (read, exponent) = (text.parse().ok()?, text[count + 2..].parse().ok()?);
        Some((Self { digits: text.bytes().filter(u8::is_ascii_digit).take(count).collect(), exponent }, read))
    }

    /// The same for six digits, where `size` is a whole number of thousandths below 1000 or a whole number below a
    /// million. Most constants are, and need no general conversion.
    fn short(size: f64) -> Option<(Self, f64)> {
        let (scale, shift) = if size < 1000.0 { (1000.0, 3) } else { (1.0, 0) };
        let whole = (size * scale) as u32;
        if whole == 0 || whole >= 1_000_000 || f64::from(whole) / scale != size {
            return None;
        }
        let (mut digits, last) = (ArrayVec::from_iter([b'0'; 6]), whole.ilog10());
        for place in 0..=last {
            digits[(last - place) as usize] += (whole / 10u32.pow(place) % 10) as u8;
        }
        Some((Self { digits, exponent: last as i32 - shift }, size))
    }

    /// `1.500000e+00`
    fn write_scientific(&self, out: &mut Vec<u8>) {
        let size = self.exponent.unsigned_abs();
        out.extend([self.digits[0], b'.']);
        out.extend(&self.digits[1..]);
        out.extend([b'0', b'e', if self.exponent < 0 { b'-' } else { b'+' }]);
        out.extend((size >= 100).then_some(b'0' + (size / 100) as u8));
        out.extend([b'0' + (size / 10 % 10) as u8, b'0' + (size % 10) as u8]);
    }

    /// `0.333333343` or `1.17549435E-38`
    fn write_compact(&self, out: &mut Vec<u8>) {
        let length = self.digits.iter().rposition(|&digit| digit != b'0').map_or(2, |last| last.max(1) + 1);
        let digits = &self.digits[..length];
        match usize::try_from(self.exponent) {
            Ok(whole) if whole + 1 < length => out.extend([&digits[..=whole], b".", &digits[whole + 1..]].concat()),
            Err(_) if self.exponent >= -3 => {
                out.extend([&b"0.00"[..1 + self.exponent.unsigned_abs() as usize], digits].concat());
            }
            _ => out.extend([&digits[..1], b".", &digits[1..], format!("E{:+}", self.exponent).as_bytes()].concat()),
        }
    }
}

/// Writes a float so that it is read back exactly. Returns `false` if that took hexadecimal.
pub(super) fn write(out: &mut Vec<u8>, kind: FloatKind, bits: u128) -> bool {
    let value = to_f64(kind, bits);
    if value.is_finite() {
        let exact =
            |(decimal, read): (Decimal, f64)| (from_f64(kind, read.copysign(value)) == Some(bits)).then_some(decimal);
        let sign = value.is_sign_negative().then_some(b'-');
        if let Some(decimal) = Decimal::short(value.abs()).or_else(|| Decimal::new(value.abs(), 6)).and_then(exact) {
            out.extend(sign);
            decimal.write_scientific(out);
            return true;
        }
        if let Some(decimal) = Decimal::new(value.abs(), if kind.width() <= 32 { 9 } else { 17 }).and_then(exact) {
            out.extend(sign);
            decimal.write_compact(out);
            return true;
        }
    }
    out.extend(format!("0x{bits:X}").bytes());
    false
}
