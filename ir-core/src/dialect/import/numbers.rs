//! Works out a C++ number as a compiler does where `int` has 32 bits and `long` has 64.
//!
//! It knows literals, unary operators, parentheses and casts. Anything else, and anything whose value C++ leaves
//! undefined or to the platform, gives `None`.

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::records::MAX_DEPTH;
use super::types::between;

/// One of C++'s integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct IntType {
    pub(super) width: u32,
    pub(super) is_signed: bool,
}

const INT: IntType = IntType { width: 32, is_signed: true };
pub(super) const INT64: IntType = IntType { width: 64, is_signed: true };

impl IntType {
    fn named(name: &str) -> Option<Self> {
        let (width, is_signed) = match name {
            "int" | "signed" | "signed int" => (32, true),
            "unsigned" | "unsigned int" => (32, false),
            "short" => (16, true),
            "unsigned short" => (16, false),
            "long" | "long long" => (64, true),
            "unsigned long" | "unsigned long long" | "size_t" => (64, false),
            _ => {
                let width = between(name.strip_prefix('u').unwrap_or(name), "int", "_t")?.parse().ok();
                (width.filter(|width| matches!(width, 8 | 16 | 32 | 64))?, !name.starts_with('u'))
            }
        };
        Some(Self { width, is_signed })
    }

    /// The number of this type that has the low bits of `value`.
    pub(super) fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.width;
        if self.is_signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// The type is never narrower than `int`, to which C++ promotes the others.
    Integer(i128, IntType),
    /// A `double` holds every `float` exactly.
    Real(f64),
}

impl Number {
    pub(super) fn read(code: &str) -> Option<Self> {
        expression(code, 0)
    }

    pub(super) fn to_bool(self) -> bool {
        self.to_double() != 0.0
    }

    pub(super) fn to_integer(self, ty: IntType) -> Option<i128> {
        match self {
            Self::Integer(value, _) => Some(ty.wrap(value)),
            Self::Real(value) => Some(value as i128).filter(|&whole| ty.wrap(whole) == whole),
        }
    }

    pub(super) fn to_double(self) -> f64 {
        match self {
            Self::Integer(value, _) => value as f64,
            Self::Real(value) => value,
        }
    }

    pub(super) fn to_float(self) -> Option<f32> {
        let nearest = match self {
            Self::Integer(value, _) => value as f32,
            Self::Real(value) => value as f32,
        };
        nearest.is_finite().then_some(nearest)
    }

    fn cast(self, name: &str) -> Option<Self> {
        Some(match name.trim().trim_start_matches("::").trim_start_matches("std::") {
            "bool" => Self::Integer(self.to_bool().into(), INT),
            "float" => Self::Real(self.to_float()?.into()),
            "double" => Self::Real(self.to_double()),
            name => {
                let ty = IntType::named(name)?;
                Self::Integer(self.to_integer(ty)?, if ty.width < INT.width { INT } else { ty })
            }
        })
    }
}

fn expression(code: &str, depth: usize) -> Option<Number> {
    let code = code.trim();
    if depth > MAX_DEPTH || code.starts_with("--") || code.starts_with("++") {
        return None;
    }
    let inner = |code| expression(code, depth + 1);
    if let Some(operand) = code.strip_prefix(['+', '-', '~', '!']) {
        return match (code.as_bytes()[0], inner(operand)?) {
            (b'+', number) => Some(number),
            (b'!', number) => Some(Number::Integer((!number.to_bool()).into(), INT)),
            (b'-', Number::Real(value)) => Some(Number::Real(-value)),
            (b'-', Number::Integer(value, ty)) if ty.is_signed && ty.wrap(-value) != -value => None,
            (b'-', Number::Integer(value, ty)) => Some(Number::Integer(ty.wrap(-value), ty)),
            (_, Number::Integer(value, ty)) => Some(Number::Integer(ty.wrap(!value), ty)),
            (_, Number::Real(_)) => None,
        };
    }
    let Some((before, after)) = code.split_once('(') else { return literal(code) };
    match (before.trim(), after.split_once(')')?) {
        ("", (ty, operand))
            if ty.trim_start().starts_with(|c: char| c.is_alphabetic() || c == ':')
                && !ty.contains('(')
                && !operand.is_empty() =>
        {
            inner(operand)?.cast(ty)
        }
        ("", _) => inner(after.strip_suffix(')')?),
        (ty, _) => inner(after.strip_suffix(')')?)?.cast(between(ty, "static_cast<", ">").unwrap_or(ty)),
    }
}

fn literal(code: &str) -> Option<Number> {
    match code.as_bytes() {
        b"true" | b"false" => return Some(Number::Integer((code == "true").into(), INT)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {}
        _ => return None,
    }
    let code = code.replace('\'', "").to_ascii_lowercase();
    let is_real = if code.starts_with("0x") { code.contains('p') } else { code.contains(['.', 'e']) };
    if is_real { real(&code) } else { integer(&code) }
}

/// A literal has the first type that holds it, of those that its base and suffix allow.
fn integer(code: &str) -> Option<Number> {
    let digits = code.trim_end_matches(['u', 'l', 'z']);
    let (is_unsigned, widths): (bool, &[u32]) = match &code[digits.len()..] {
        "" => (false, &[32, 64]),
        "u" => (true, &[32, 64]),
        "l" | "ll" | "z" => (false, &[64]),
        "ul" | "lu" | "ull" | "llu" | "uz" | "zu" => (true, &[64]),
        _ => return None,
    };
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let value = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let types = widths.iter().flat_map(|&width| [true, false].map(|is_signed| IntType { width, is_signed }));
    let mut allowed = types.filter(|ty| if ty.is_signed { !is_unsigned } else { is_unsigned || radix != 10 });
    allowed.find(|ty| ty.wrap(value) == value).map(|ty| Number::Integer(value, ty))
}

fn real(code: &str) -> Option<Number> {
    fn nearest<F: FloatConvert<Double>>(digits: &str) -> Option<f64> {
        let is_whole = digits.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let double = digits.parse::<F>().ok().filter(|_| is_whole)?.convert(&mut false).value;
        double.is_finite().then(|| f64::from_bits(double.to_bits() as u64))
    }
    let value = match code.split_at_checked(code.len() - 1)? {
        (digits, "f") => nearest::<Single>(digits)?,
        // A `long double` is one of three formats. Its value counts only if all of them lead to one `double`.
        (digits, "l") => nearest::<Double>(digits)
            .filter(|&value| [nearest::<X87DoubleExtended>(digits), nearest::<Quad>(digits)] == [Some(value); 2])?,
        _ => nearest::<Double>(code)?,
    };
    Some(Number::Real(value))
}
