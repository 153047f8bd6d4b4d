//! The float formats, and the type that computes in each.

use rustc_apfloat::ieee::{Double, Semantics};
use rustc_apfloat::{Float, FloatConvert};

/// How a float type lays out its bits. Each variant is named for MLIR's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are those of MLIR's types")]
pub enum FloatFormat {
    F16,
    BF16,
    TF32,
    F32,
    F64,
    F80,
    F128,
    F8E3M4,
    F8E4M3,
    F8E4M3FN,
    F8E5M2,
    /// A format of this many bits, at most eight, that the host itself converts to and from `f64`.
    #[doc(hidden)]
    Narrow(u32),
}

/// The format with this many bits, of which this many are the exponent, and with the infinities and NaNs of IEEE 754.
pub(crate) struct Ieee<const BITS: usize, const EXPONENT: usize>;

impl<const BITS: usize, const EXPONENT: usize> Semantics for Ieee<BITS, EXPONENT> {
    const BITS: usize = BITS;
    const EXP_BITS: usize = EXPONENT;
}

/// The instance of the generic `function` for the type that computes in `format`, or `None` for a narrow format.
macro_rules! in_format {
    ($format:expr, $function:ident) => {{
        use rustc_apfloat::ieee::{self, IeeeFloat};
        use $crate::float_format::Ieee;
        'found: {
            Some(match $format {
                FloatFormat::F16 => $function::<ieee::Half>,
                FloatFormat::BF16 => $function::<ieee::BFloat>,
                FloatFormat::TF32 => $function::<IeeeFloat<Ieee<19, 8>>>,
                FloatFormat::F32 => $function::<ieee::Single>,
                FloatFormat::F64 => $function::<ieee::Double>,
                FloatFormat::F80 => $function::<ieee::X87DoubleExtended>,
                FloatFormat::F128 => $function::<ieee::Quad>,
                FloatFormat::F8E3M4 => $function::<IeeeFloat<Ieee<8, 3>>>,
                FloatFormat::F8E4M3 => $function::<IeeeFloat<Ieee<8, 4>>>,
                FloatFormat::F8E4M3FN => $function::<ieee::Float8E4M3FN>,
                FloatFormat::F8E5M2 => $function::<ieee::Float8E5M2>,
                FloatFormat::Narrow(_) => break 'found None,
            })
        }
    }};
}

pub(crate) use in_format;

impl FloatFormat {
    /// The number of bits in a value.
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::F8E3M4 | Self::F8E4M3 | Self::F8E4M3FN | Self::F8E5M2 => 8,
            Self::F16 | Self::BF16 => 16,
            Self::TF32 => 19,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::F80 => 80,
            Self::F128 => 128,
            Self::Narrow(width) => width,
        }
    }

    /// The number with these bits, if an `f64` holds it exactly. Every NaN gives a NaN.
    pub(crate) fn decode(self, bits: u128) -> Option<f64> {
        fn decode<F: FloatConvert<Double>>(bits: u128) -> Option<f64> {
            let mut is_rounded = false;
            let value = F::from_bits(bits).convert(&mut is_rounded).value;
            (value.is_nan() || !is_rounded).then(|| f64::from_bits(value.to_bits() as u64))
        }
        in_format!(self, decode)?(bits)
    }

    /// The bits of the number that is nearest to `value`.
    pub(crate) fn encode(self, value: f64) -> Option<u128> {
        fn encode<F: Float>(value: f64) -> u128
        where
            Double: FloatConvert<F>,
        {
            Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits()
        }
        Some(in_format!(self, encode)?(value))
    }
}
