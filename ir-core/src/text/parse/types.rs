//! Types.

use super::Parser;
use crate::lex::Parsed;
use crate::lex::lexer::continues_keyword;
use crate::limits::MAX_INTEGER_WIDTH;
use crate::{Attr, AttrKind, Dim, FloatKind, Signedness, Type, TypeKind};

/// Recent types that are one short keyword, such as `i32`, by their bytes.
#[derive(Default)]
pub(super) struct ShortTypes([Option<(u64, Type)>; 32]);

impl ShortTypes {
    #[inline]
    fn slot(&mut self, spelling: u64) -> &mut Option<(u64, Type)> {
        &mut self.0[(spelling.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 59) as usize]
    }
}

/// The type that `keyword` names all by itself. Widths are not checked.
fn scalar(keyword: &str) -> Option<TypeKind> {
    let (signedness, digits) = match keyword.as_bytes() {
        b"index" => return Some(TypeKind::Index),
        b"none" => return Some(TypeKind::None),
        [b'i', ..] => (Signedness::Signless, &keyword[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &keyword[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &keyword[2..]),
        _ => return FloatKind::from_keyword(keyword).map(TypeKind::Float),
    };
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| TypeKind::Integer { width: digits.parse().unwrap_or(u32::MAX), signedness })
}

impl Parser<'_> {
    /// Whether a type is next.
    pub(crate) fn at_type(&self) -> bool {
        let keyword = self.peek_keyword();
        matches!(self.peek(), b'(' | b'!')
            || matches!(keyword, "complex" | "tuple" | "vector" | "tensor" | "memref")
            || scalar(keyword).is_some()
    }

    /// Any type.
    #[inline]
    pub(crate) fn ty(&mut self) -> Parsed<Type> {
        let (mut spelling, mut length) = (0u64, 0);
        while let byte = self.byte_at(self.position() + length)
            && continues_keyword(byte)
        {
            (spelling, length) = (spelling << 8 | u64::from(byte), length + 1);
        }
        let recent = *self.short_types.slot(spelling);
        match recent {
            Some((known, ty)) if known == spelling && length < 8 => {
                self.advance(length);
                Ok(ty)
            }
            _ if length > 0 && self.byte_at(self.position() + length) == b'<' => self.bracketed_type(),
            _ => self.uncached_type(Some(spelling)),
        }
    }

    #[inline(never)]
    fn bracketed_type(&mut self) -> Parsed<Type> {
        self.cached_type(|parser| parser.uncached_type(None))
    }

    #[inline(never)]
    fn uncached_type(&mut self, spelling: Option<u64>) -> Parsed<Type> {
        if self.peek() == b'!' {
            return self.dialect_type();
        }
        let keyword = self.peek_keyword();
        let Some(kind) = scalar(keyword) else { return self.nested(Self::compound_type) };
        if matches!(kind, TypeKind::Integer { width, .. } if width > MAX_INTEGER_WIDTH) {
            return Err(self.error(format!("this integer type is past the limit of {MAX_INTEGER_WIDTH} bits")));
        }
        self.advance(keyword.len());
        let ty = self.context_mut().intern_type(kind);
        if let Some(spelling) = spelling.filter(|_| keyword.len() < 8) {
            *self.short_types.slot(spelling) = Some((spelling, ty));
        }
        Ok(ty)
    }

    /// Appends one or more types with commas between them.
    #[inline]
    pub(crate) fn types(&mut self, types: &mut Vec<Type>) -> Parsed {
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))
    }

    /// Appends the types in `(i1, i8)`.
    #[inline]
    pub(crate) fn parenthesized_types(&mut self, types: &mut Vec<Type>) -> Parsed {
        self.delimited(b"()", |parser| parser.ty().map(|ty| types.push(ty)))
    }

    /// Appends what follows an arrow: one type, or any number in parentheses.
    #[inline]
    pub(crate) fn result_types(&mut self, types: &mut Vec<Type>) -> Parsed {
        if self.peek() == b'(' { self.parenthesized_types(types) } else { self.ty().map(|ty| types.push(ty)) }
    }

    /// Appends the two sides of a function type, without interning it.
    #[inline]
    pub(crate) fn signature(&mut self, inputs: &mut Vec<Type>, results: &mut Vec<Type>) -> Parsed {
        if self.peek() == b'(' {
            self.parenthesized_types(inputs)?;
            self.expect_mark("->")?;
            return self.result_types(results);
        }
        let (start, ty) = (self.position(), self.ty()?);
        let TypeKind::Function { inputs: left, results: right } = self.context().type_kind(ty) else {
            return Err(self.error_from(start, "expected a function type, such as `(i32) -> i32`"));
        };
        inputs.extend(left);
        results.extend(right);
        Ok(())
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let read = match self.peek_keyword() {
            "" if self.peek() == b'(' => Self::function_type,
            "complex" => Self::complex_type,
            "tuple" => Self::tuple_type,
            "vector" => Self::vector_type,
            "tensor" => Self::tensor_type,
            "memref" => Self::memref_type,
            _ => return Err(self.expected("a type")),
        };
        let length = self.peek_keyword().len();
        self.advance(length);
        let kind = read(self)?;
        Ok(self.context_mut().intern_type(kind))
    }

    fn function_type(&mut self) -> Parsed<TypeKind> {
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        self.signature(&mut inputs, &mut results)?;
        Ok(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    fn tuple_type(&mut self) -> Parsed<TypeKind> {
        Ok(TypeKind::Tuple(self.list(b"<>", Self::ty)?.into()))
    }

    /// The element type of a `container`.
    fn element(&mut self, container: &str, fits: fn(&TypeKind) -> bool) -> Parsed<Type> {
        let (start, ty) = (self.position(), self.ty()?);
        if fits(self.context().type_kind(ty)) {
            return Ok(ty);
        }
        Err(self.error_from(start, format!("a {container} cannot hold `{}`", self.context().type_text(ty))))
    }

    fn complex_type(&mut self) -> Parsed<TypeKind> {
        self.expect(b'<')?;
        let element =
            self.element("complex number", |kind| matches!(kind, TypeKind::Integer { .. } | TypeKind::Float(_)))?;
        self.expect(b'>')?;
        Ok(TypeKind::Complex(element))
    }

    fn vector_type(&mut self) -> Parsed<TypeKind> {
        let start = self.position();
        let shape = self
            .shape(true)?
            .filter(|shape| shape.iter().all(|dim| matches!(dim, Dim::Fixed(1..) | Dim::Scalable(1..))));
        let shape = shape.ok_or_else(|| self.error_from(start, "a vector's sizes must be known and positive"))?;
        let element = self.element("vector", |kind| {
            matches!(kind, TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::Opaque { .. })
        })?;
        self.expect(b'>')?;
        Ok(TypeKind::Vector { shape, element })
    }

    fn tensor_type(&mut self) -> Parsed<TypeKind> {
        let shape = self.shape(false)?;
        let element = self.element("tensor", is_plain_element)?;
        let encoding = if shape.is_some() && self.eat(b',') { Some(self.attr()?) } else { None };
        self.expect(b'>')?;
        Ok(TypeKind::Tensor { shape, element, encoding })
    }

    fn memref_type(&mut self) -> Parsed<TypeKind> {
        let shape = self.shape(false)?;
        let element =
            self.element("memref", |kind| is_plain_element(kind) || matches!(kind, TypeKind::MemRef { .. }))?;
        let mut parts = [None; 2];
        while self.eat(b',') {
            let (start, attr) = (self.position(), self.attr()?);
            self.place_memref_part(attr, shape.as_deref(), &mut parts)
                .map_err(|fault| self.error_from(start, fault))?;
        }
        self.expect(b'>')?;
        let is_default = |attr: &Attr| match self.context().attr_kind(*attr) {
            AttrKind::AffineMap { is_identity, .. } => *is_identity,
            AttrKind::Integer { bits, .. } => bits.to_u64() == Some(0),
            _ => false,
        };
        let [layout, memory_space] = parts.map(|part| part.filter(|attr| !is_default(attr)));
        Ok(TypeKind::MemRef { shape, element, layout, memory_space })
    }

    /// Makes `attr` the layout or the memory space.
    fn place_memref_part(
        &self,
        attr: Attr,
        shape: Option<&[Dim]>,
        parts: &mut [Option<Attr>; 2],
    ) -> Result<(), &'static str> {
        let rank = match self.context().attr_kind(attr) {
            AttrKind::AffineMap { dimensions, .. } => Some(*dimensions as usize),
            AttrKind::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        };
        let is_foreign = |attr| matches!(self.context().attr_kind(attr), AttrKind::Opaque { .. });
        *parts = match (*parts, rank) {
            ([None, None], Some(rank)) if shape.map(<[Dim]>::len) == Some(rank) => [Some(attr), None],
            ([None, None], Some(_)) => return Err("the layout's rank differs from the memref's"),
            ([layout, None], None) => [layout, Some(attr)],
            // Another dialect's attribute turns out to be a layout when a memory space follows it.
            ([None, Some(first)], None) if is_foreign(first) && self.context().int_value(attr) == Some(0) => *parts,
            ([None, Some(layout)], None) if is_foreign(layout) => [Some(layout), Some(attr)],
            _ => return Err("a memref has at most one layout and then one memory space"),
        };
        Ok(())
    }

    /// From the `<` to the element type. `None` is `*x`.
    fn shape(&mut self, may_scale: bool) -> Parsed<Option<Box<[Dim]>>> {
        self.expect(b'<')?;
        if self.eat(b'*') {
            return self.expect(b'x').map(|()| None);
        }
        let mut shape = Vec::new();
        loop {
            shape.push(match self.peek() {
                b'0'..=b'9' => Dim::Fixed(self.size()?),
                b'?' => self.expect(b'?').map(|()| Dim::Dynamic)?,
                b'[' if may_scale => {
                    self.advance(1);
                    let size = self.size()?;
                    self.expect(b']').map(|()| Dim::Scalable(size))?
                }
                _ => return Ok(Some(shape.into())),
            });
            self.expect(b'x')?;
        }
    }

    fn size(&mut self) -> Parsed<u64> {
        let start = self.position();
        match self.digits() {
            "" => Err(self.expected("a size")),
            digits => {
                digits.parse().map(i64::cast_unsigned).map_err(|_| self.error_from(start, "this size is too large"))
            }
        }
    }
}

fn is_plain_element(kind: &TypeKind) -> bool {
    use TypeKind::{Complex, Float, Index, Integer, Opaque, Vector};
    matches!(kind, Integer { .. } | Index | Float(_) | Complex(_) | Vector { .. } | Opaque { .. })
}
