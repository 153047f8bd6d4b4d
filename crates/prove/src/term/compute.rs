//! The value of a term for given values of its variables, as SMT-LIB defines it.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{Format, Function, Id, Node, Rounding, Sort, Term};

/// A value for each term, by its number. A variable that was never set is zero.
#[derive(Clone, Default)]
pub(crate) struct Assignment(Vec<u128>);

impl Assignment {
    pub(crate) fn set(&mut self, variable: Term<'_>, bits: u128) {
        self.make_room(variable.id);
        self.0[variable.id.index()] = bits;
    }

    fn make_room(&mut self, id: Id) {
        self.0.resize(self.0.len().max(id.index() + 1), 0);
    }

    pub(crate) fn value(&mut self, term: Term<'_>) -> u128 {
        Formula::new(term).value(self)
    }

    pub(crate) fn holds(&mut self, term: Term<'_>) -> bool {
        self.value(term) == 1
    }
}

/// A term that is ready to be computed many times.
pub(crate) struct Formula {
    /// Each with the sort of its first argument.
    steps: Vec<(Id, Node, Sort)>,
    last: Id,
}

impl Formula {
    pub(crate) fn new(term: Term<'_>) -> Self {
        let step = |part: Term<'_>| (part.id, part.node(), part.arguments().next().unwrap_or(part).sort());
        let is_computed = |part: &Term<'_>| !matches!(part.node().function, Function::Variable(_));
        Self { steps: term.parts().into_iter().filter(is_computed).map(step).collect(), last: term.id }
    }

    pub(crate) fn value(&self, assignment: &mut Assignment) -> u128 {
        assignment.make_room(self.last);
        let values = &mut assignment.0[..];
        for &(id, Node { function, sort, arguments: [a, b, c], .. }, from) in &self.steps {
            values[id.index()] = apply(function, from, sort, [values[a.index()], values[b.index()], values[c.index()]]);
        }
        values[self.last.index()]
    }

    /// The constants in it.
    pub(crate) fn constants(&self) -> impl Iterator<Item = (Sort, u128)> {
        let constant =
            |node: Node| if let Function::Constant(bits) = node.function { Some((node.sort, bits)) } else { None };
        self.steps.iter().filter_map(move |step| constant(step.1))
    }

    /// The format in which it reads the bits of `variable`, if it does.
    pub(crate) fn format_of(&self, variable: Term<'_>) -> Option<Format> {
        self.steps.iter().find_map(|(_, node, _)| match (node.function, node.sort) {
            (Function::FromBits, Sort::Float(format)) if node.arguments[0] == variable.id => Some(format),
            _ => None,
        })
    }
}

/// Calls a generic function with the type that computes in a format.
macro_rules! in_format {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            Format::F16 => $function::<Half> $arguments,
            Format::BF16 => $function::<BFloat> $arguments,
            Format::F32 => $function::<Single> $arguments,
            Format::F64 => $function::<Double> $arguments,
        }
    };
}

/// The bits of `function` for arguments of which the first has the sort `from`.
pub(super) fn apply(function: Function, from: Sort, to: Sort, [a, b, c]: [u128; 3]) -> u128 {
    use Function::*;
    let spare = 128 - from.width();
    let read = |bits: u128| (bits << spare).cast_signed() >> spare;
    let amount = b.min(128) as u32;
    let bits = match (function, from, to) {
        (Constant(bits), ..) => bits,
        (Not, ..) => !a,
        (And, ..) => a & b,
        (Or, ..) => a | b,
        (Xor, ..) => a ^ b,
        (IfThenElse, ..) => [c, b][a as usize],
        (Same, Sort::Float(format), _) => (a == b || is_nan(format, a) && is_nan(format, b)).into(),
        (Same, ..) => (a == b).into(),
        (Add, ..) => a.wrapping_add(b),
        (Sub, ..) => a.wrapping_sub(b),
        (Mul, ..) => a.wrapping_mul(b),
        (Div { signed }, ..) if b == 0 => [u128::MAX, 1][usize::from(signed && read(a) < 0)],
        (Div { signed: true }, ..) => read(a).wrapping_div(read(b)).cast_unsigned(),
        (Div { signed: false }, ..) => a / b,
        (Rem { .. }, ..) if b == 0 => a,
        (Rem { signed: true }, ..) => read(a).wrapping_rem(read(b)).cast_unsigned(),
        (Rem { signed: false }, ..) => a % b,
        (ShiftLeft, ..) => a.unbounded_shl(amount),
        (ShiftRight { signed: true }, ..) => read(a).unbounded_shr(amount).cast_unsigned(),
        (ShiftRight { signed: false }, ..) => a.unbounded_shr(amount),
        (Less { signed }, ..) => (if signed { read(a) < read(b) } else { a < b }).into(),
        (Resize { signed: true }, ..) => read(a).cast_unsigned(),
        (Resize { signed: false } | FromBits, ..) => a,
        (ToBits, Sort::Float(format), _) => canonical(format, a),
        (Negate, Sort::Float(format), _) => a ^ format.sign(),
        (Magnitude, Sort::Float(format), _) => a & !format.sign(),
        (IsNan, Sort::Float(format), _) => is_nan(format, a).into(),
        (IsNegative, Sort::Float(format), _) => (a >= format.sign() && !is_nan(format, a)).into(),
        (FloatLess, Sort::Float(format), _) => (decode(format, a) < decode(format, b)).into(),
        (FloatEqual, Sort::Float(format), _) => (decode(format, a) == decode(format, b)).into(),
        (ToInteger { .. }, Sort::Float(format), _) => (decode(format, a) as i128).cast_unsigned(),
        (Convert(rounding), Sort::Float(from), Sort::Float(to)) => to.encode(decode(from, a), rounding),
        // An `f64` has over twice the digits of the other formats, so rounding again does no harm.
        (SquareRoot, Sort::Float(format), _) => format.encode(decode(format, a).sqrt(), Rounding::NearestEven),
        (FromInteger { signed }, _, Sort::Float(format)) => {
            in_format!(format, from_integer(if signed { read(a) } else { a.cast_signed() }))
        }
        (_, Sort::Float(format), _) => canonical(format, in_format!(format, arithmetic(function, [a, b, c]))),
        _ => unreachable!("{function:?} does not take {from:?}"),
    };
    bits & to.ones()
}

fn is_nan(format: Format, bits: u128) -> bool {
    bits & !format.sign() > format.infinity()
}

fn canonical(format: Format, bits: u128) -> u128 {
    if is_nan(format, bits) { format.nan() } else { bits }
}

fn round(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::NearestAway => Round::NearestTiesToAway,
    }
}

fn decode(format: Format, bits: u128) -> f64 {
    fn widen<F: FloatConvert<Double>>(bits: u128) -> f64 {
        f64::from_bits(F::from_bits(bits).convert(&mut false).value.to_bits() as u64)
    }
    in_format!(format, widen(bits))
}

impl Format {
    /// The bits of `number`, rounded.
    pub(crate) fn encode(self, number: f64, rounding: Rounding) -> u128 {
        fn narrow<F: Float>(number: f64, rounding: Rounding) -> u128
        where
            Double: FloatConvert<F>,
        {
            Double::from_bits(number.to_bits().into()).convert_r(round(rounding), &mut false).value.to_bits()
        }
        canonical(self, in_format!(self, narrow(number, rounding)))
    }
}

fn from_integer<F: Float>(number: i128) -> u128 {
    F::from_i128(number).value.to_bits()
}

fn arithmetic<F: Float>(function: Function, arguments: [u128; 3]) -> u128 {
    let [a, b, c] = arguments.map(F::from_bits);
    let result = match function {
        Function::FloatAdd => a + b,
        Function::FloatMul => a * b,
        Function::FloatDiv => a / b,
        Function::FloatRem => a.ieee_rem(b),
        Function::MulAdd => a.mul_add(b, c),
        Function::Round(rounding) => a.round_to_integral(round(rounding)),
        _ => unreachable!("{function:?} does not take floats"),
    };
    result.value.to_bits()
}
