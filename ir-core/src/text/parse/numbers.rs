//! Integer and float attributes, and the bits of one number.

use num_bigint::BigUint;

use super::Parser;
use crate::lex::lexer::{Notation, Number};
use crate::lex::{ParseError, Parsed};
use crate::limits::{MAX_CONSTANT_WIDTH, MAX_ELEMENT_BYTES};
use crate::text::floats;
use crate::{Attr, Bits, FloatKind, Signedness, Type, TypeKind};

/// The magnitude of an integer, unless it plainly has more than `width` bits.
fn wide_magnitude(number: &Number<'_>, width: u32) -> Option<BigUint> {
    let digits = number.digits.trim_start_matches('0');
    if digits.is_empty() {
        return Some(BigUint::ZERO);
    }
    let radix = if number.notation == Notation::Hex { 16 } else { 10 };
    (digits.len() <= width as usize / 3 + 1).then(|| BigUint::parse_bytes(digits.as_bytes(), radix))?
}

/// The two's complement of `number`, if it fits. A signless integer takes both the signed and the unsigned range.
#[inline]
fn integer_bits(number: &Number<'_>, width: u32, signedness: Signedness) -> Option<Bits> {
    let value_bits = width - u32::from(signedness == Signedness::Signed && width > 0);
    if width <= 64 {
        let (size, modulus) = (u128::from(number.magnitude()?), 1u128 << width);
        let bits = match number.negative && size > 0 {
            true => (signedness != Signedness::Unsigned && size <= modulus / 2).then(|| modulus - size),
            false => (size >> value_bits == 0).then_some(size),
        };
        return bits.map(|bits| Bits::from(bits as u64));
    }
    let size = wide_magnitude(number, width)?;
    if !number.negative || size.bits() == 0 {
        return (size.bits() <= u64::from(value_bits)).then(|| size.into());
    }
    let modulus = BigUint::from(1u8) << width;
    (signedness != Signedness::Unsigned && size <= &modulus >> 1u8).then(|| (modulus - size).into())
}

impl Parser<'_> {
    #[inline]
    pub(super) fn number_attr(&mut self, given: Option<Type>) -> Parsed<Attr> {
        let number = self.number()?;
        let ty = match given {
            Some(ty) => ty,
            None if self.eat(b':') => self.ty()?,
            None if number.notation == Notation::Float => {
                self.context_mut().intern_type(TypeKind::Float(FloatKind::F64))
            }
            None => self.context_mut().int_type(64),
        };
        let bits = self.number_bits(&number, ty)?;
        let context = self.context_mut();
        Ok(context.intern_attr(context.scalar_kind(ty, bits)))
    }

    /// The bits of `number` as a value of `ty`.
    #[inline]
    pub(super) fn number_bits(&mut self, number: &Number<'_>, ty: Type) -> Parsed<Bits> {
        let (width, signedness) = match *self.context().type_kind(ty) {
            TypeKind::Float(kind) => return self.float_bits(number, kind, ty),
            TypeKind::Integer { width, signedness } if number.notation != Notation::Float => (width, signedness),
            TypeKind::Index if number.notation != Notation::Float => (64, Signedness::Signed),
            _ => return Err(self.unfit(number, "is not a value of", ty)),
        };
        if width > 64 {
            self.reserve_wide(width, 1)?;
        }
        integer_bits(number, width, signedness).ok_or_else(|| self.unfit(number, "is out of range for", ty))
    }

    /// Counts `count` integers of `width` bits against the limits.
    pub(super) fn reserve_wide(&mut self, width: u32, count: usize) -> Parsed {
        self.element_bytes = self.element_bytes.saturating_add(count.saturating_mul(width as usize / 8));
        let end = self.span_from(0).end;
        let message = if width > MAX_CONSTANT_WIDTH {
            format!("a constant of {width} bits is past the limit of {MAX_CONSTANT_WIDTH}")
        } else if self.element_bytes > MAX_ELEMENT_BYTES.saturating_add(self.text().len().saturating_mul(16)) {
            "the wide integers up to here are past the limit on the memory that constants take".to_owned()
        } else {
            return Ok(());
        };
        Err(ParseError::new(end..end, message))
    }

    #[inline]
    fn float_bits(&self, number: &Number<'_>, kind: FloatKind, ty: Type) -> Parsed<Bits> {
        match number.notation {
            Notation::Float => {
                let size: f64 = number.digits.parse().map_err(|_| number.error("this float is not well formed"))?;
                let bits = floats::from_f64(kind, if number.negative { -size } else { size });
                bits.map(Bits::from).ok_or_else(|| self.unfit(number, "is out of range for", ty))
            }
            Notation::Hex if number.negative => Err(number.error("the bits of a float cannot have a sign")),
            Notation::Hex => integer_bits(number, kind.width(), Signedness::Unsigned)
                .ok_or_else(|| self.unfit(number, "has too many bits for", ty)),
            Notation::Decimal => {
                Err(self.unfit(number, "is not a value of", ty).with_help("add `.0` to make it a float"))
            }
        }
    }

    #[cold]
    fn unfit(&self, number: &Number<'_>, complaint: &str, ty: Type) -> ParseError {
        let noun = if number.notation == Notation::Float { "float" } else { "integer" };
        number.error(format!("this {noun} {complaint} `{}`", self.context().type_text(ty)))
    }
}
