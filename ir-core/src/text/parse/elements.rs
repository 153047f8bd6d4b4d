//! Attributes with many elements: `array`, `dense`, `sparse` and `dense_resource`.
//!
//! The type comes after the elements, so they are skipped first and read once it is known. Memory grows with the
//! elements that are written, never with a count in a type.

use super::Parser;
use crate::lex::{Parsed, hex};
use crate::{Attr, AttrKind, Bits, Dim, Type, TypeKind};

/// Elements as they were written.
#[derive(Default)]
struct Literal {
    /// `None` for one element with no brackets, which fills any shape.
    shape: Option<Vec<u64>>,
    data: Vec<u8>,
    strings: Vec<Box<[u8]>>,
}

impl Parser<'_> {
    /// Refuses the array that begins at `start`, if no array can hold such elements.
    pub(crate) fn check_array_element(&self, start: usize, element: Type) -> Parsed<()> {
        if !self.context().scalar_width(element).is_some_and(|width| width == 1 || width % 8 == 0) {
            return Err(self.error_from(start, "an array's elements must be `i1`, or numbers of whole bytes"));
        }
        Ok(())
    }

    /// `array<i32: 1, 2>`
    pub(super) fn dense_array(&mut self) -> Parsed<AttrKind> {
        self.expect_keyword("array")?;
        self.expect(b'<')?;
        let (start, element, mut values) = (self.position(), self.ty()?, Vec::new());
        self.check_array_element(start, element)?;
        if self.eat(b':') {
            self.separated(|parser| parser.scalar(element).map(|bits| values.push(bits)))?;
        }
        self.expect(b'>')?;
        Ok(AttrKind::DenseArray { element, values: values.into() })
    }

    /// One number of type `ty`, with no type after it.
    pub(crate) fn scalar(&mut self, ty: Type) -> Parsed<Bits> {
        if matches!(self.peek(), b't' | b'f') && self.context().int_width(ty) == Some(1) {
            for (keyword, bit) in [("false", 0u64), ("true", 1)] {
                if self.eat_keyword(keyword) {
                    return Ok(bit.into());
                }
            }
        }
        let number = self.number()?;
        self.number_bits(&number, ty)
    }

    /// Reads `keyword<...> : type`, and then has `read` read what is in the brackets.
    fn elements(
        &mut self,
        keyword: &str,
        given: Option<Type>,
        read: fn(&mut Self, Type, &[u64], Type) -> Parsed<AttrKind>,
    ) -> Parsed<AttrKind> {
        self.expect_keyword(keyword)?;
        self.expect(b'<')?;
        let body = self.position();
        self.skip_elements()?;
        if given.is_none() {
            self.expect(b':')?;
        }
        let start = self.position();
        let ty = given.map_or_else(|| self.ty(), Ok)?;
        let end = self.span_from(0).end;
        let Some((shape, element)) = self.context().static_shape(ty) else {
            return Err(self.error_from(start, "elements need a tensor, vector or memref type whose sizes are known"));
        };
        self.seek(body);
        let kind = read(self, ty, &shape, element)?;
        self.expect(b'>')?;
        self.seek(end);
        Ok(kind)
    }

    fn skip_elements(&mut self) -> Parsed {
        loop {
            let Some(skipped) = memchr::memchr3(b'>', b'"', b'/', self.rest()) else {
                return Err(self.error("these elements have no closing `>`"));
            };
            self.advance(skipped);
            match self.peek() {
                b'>' => return self.expect(b'>'),
                b'"' => self.string_end(self.position()).map(|(end, _)| self.seek(end))?,
                b'/' => return Err(self.expected("an element")),
                _ => {}
            }
        }
    }

    pub(super) fn resource_elements(&mut self, given: Option<Type>) -> Parsed<AttrKind> {
        self.expect_keyword("dense_resource")?;
        self.expect(b'<')?;
        let key = self.keyword_or_string("a resource's name")?;
        self.expect(b'>')?;
        let (start, ty) = (self.position(), self.optional_attr_type(given)?);
        match self.context().type_kind(ty) {
            TypeKind::Tensor { .. } | TypeKind::Vector { .. } | TypeKind::MemRef { .. } | TypeKind::Opaque { .. } => {
                Ok(AttrKind::DenseResource { ty, key: self.context_mut().name(&key) })
            }
            _ => Err(self.error_from(start, "a resource needs a tensor, vector or memref type")),
        }
    }

    pub(super) fn dense_elements(&mut self, given: Option<Type>) -> Parsed<AttrKind> {
        self.elements("dense", given, |parser, ty, shape, element| {
            let start = parser.position();
            let literal = parser.literal(element, element_count(shape))?;
            parser.dense_kind(literal, ty, shape, element).map_err(|message| parser.error_from(start, message))
        })
    }

    pub(super) fn sparse_elements(&mut self, given: Option<Type>) -> Parsed<AttrKind> {
        self.elements("sparse", given, |parser, ty, shape, element| {
            let (start, index, rank) = (parser.position(), parser.context_mut().int_type(64), shape.len() as u64);
            let is_empty = parser.peek() == b'>';
            let indices = parser.literal(index, None)?;
            let index_shape = match &indices.shape {
                Some(written) if !is_empty => written.clone(),
                _ => vec![u64::from(!is_empty), rank],
            };
            let count = index_shape[0];
            let sizes = shape.iter().cycle();
            let mut coordinates = indices.data.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).zip(sizes);
            if index_shape != [count, rank] && (index_shape != [count] || rank != 1) {
                return Err(parser.error_from(start, format!("each index of these elements needs {rank} coordinates")));
            } else if coordinates.any(|(coordinate, &size)| coordinate >= size) {
                return Err(parser.error_from(start, "an index lies outside the type's shape"));
            } else if !is_empty {
                parser.expect(b',')?;
            }
            let (start, values) = (parser.position(), parser.literal(element, Some(count))?);
            let (indices, index_shape, values) = match count {
                0 => (Literal::default(), vec![0, rank], Literal::default()),
                _ => (indices, index_shape, values),
            };
            let indices = parser.tensor_of(indices, &index_shape, index, start)?;
            let values = parser.tensor_of(values, &[count], element, start)?;
            Ok(AttrKind::Sparse { ty, indices, values })
        })
    }

    fn tensor_of(&mut self, literal: Literal, shape: &[u64], element: Type, start: usize) -> Parsed<Attr> {
        let dims = Some(shape.iter().copied().map(Dim::Fixed).collect());
        let ty = self.context_mut().intern_type(TypeKind::Tensor { shape: dims, element, encoding: None });
        let kind = self.dense_kind(literal, ty, shape, element).map_err(|message| self.error_from(start, message))?;
        Ok(self.context_mut().intern_attr(kind))
    }

    fn dense_kind(&mut self, literal: Literal, ty: Type, shape: &[u64], element: Type) -> Result<AttrKind, String> {
        let Literal { shape: written, data, mut strings } = literal;
        let is_empty = shape.contains(&0);
        if let Some(written) = written.filter(|written| written != shape && !(is_empty && written.contains(&0))) {
            return Err(format!("the elements have the shape {written:?}, but their type has {shape:?}"));
        }
        if self.context().element_layout(element).is_some() {
            return Ok(self.context_mut().dense_kind(ty, element, data));
        }
        if strings.iter().all(|string| *string == strings[0]) {
            strings.truncate(1);
        }
        Ok(AttrKind::DenseStrings { ty, values: strings.into() })
    }

    /// Nothing, one element, nested lists of them, or `count` elements as one hexadecimal string.
    fn literal(&mut self, element: Type, count: Option<u64>) -> Parsed<Literal> {
        let mut literal = Literal::default();
        match (self.peek(), self.context().element_layout(element)) {
            (b'>', _) => literal.shape = Some(vec![0]),
            (b'[', _) => literal.shape = Some(self.rows(element, &mut literal)?),
            (b'"', Some(layout)) => literal.data = self.hex_elements(layout.width, layout.bytes(), count)?,
            _ => self.one_element(element, &mut literal)?,
        }
        Ok(literal)
    }

    /// Reads nested lists, and returns their shape.
    fn rows(&mut self, element: Type, literal: &mut Literal) -> Parsed<Vec<u64>> {
        // For each level: the length that its lists must have, and the items so far in the open one.
        let (mut shape, mut open, mut rank) = (Vec::<Option<u64>>::new(), Vec::<u64>::new(), None);
        let uneven = "these lists of elements differ in length or depth";
        loop {
            while self.eat(b'[') {
                open.push(0);
                self.reach(open.len())?;
            }
            shape.resize(shape.len().max(open.len()), None);
            if *rank.get_or_insert(open.len()) != open.len() {
                return Err(self.error(uneven));
            }
            let mut has_item = self.peek() != b']' || open.last() != Some(&0);
            if has_item {
                self.one_element(element, literal)?;
            }
            while let Some(length) = open.last_mut() {
                *length += u64::from(std::mem::replace(&mut has_item, true));
                if self.eat(b',') {
                    break;
                } else if self.peek() != b']' {
                    return Err(self.expected("`,` or `]`"));
                }
                let length = open.pop();
                if shape[open.len()].or(length) != length {
                    return Err(self.error(uneven));
                }
                shape[open.len()] = length;
                self.advance(1);
            }
            if open.is_empty() {
                return Ok(shape.into_iter().flatten().collect());
            }
        }
    }

    fn one_element(&mut self, element: Type, literal: &mut Literal) -> Parsed {
        let Some(layout) = self.context().element_layout(element) else {
            return self.string().map(|string| literal.strings.push(string.into()));
        };
        let marks: &[u8] = if layout.is_complex { b"(," } else { b" " };
        for &mark in marks {
            if layout.is_complex {
                self.expect(mark)?;
            }
            self.scalar(layout.scalar)?.append_bytes(layout.scalar_bytes(), &mut literal.data);
        }
        if layout.is_complex { self.expect(b')') } else { Ok(()) }
    }

    /// The bytes of `count` elements of `size` bytes, or of one that stands for all. Scalars have `width` bits.
    fn hex_elements(&mut self, width: u32, size: usize, count: Option<u64>) -> Parsed<Vec<u8>> {
        let (start, string) = (self.position(), self.string()?);
        let Some(mut data) = string.strip_prefix(b"0x").and_then(hex::decode) else {
            return Err(self.error_from(start, "expected numbers, or `0x` and pairs of hexadecimal digits"));
        };
        self.reserve_wide(width, 0)?;
        let (length, count) = (data.len() as u64, count.unwrap_or(u64::MAX));
        if width == 1 && size == 1 && length == count.div_ceil(8) {
            data = (0..count as usize).map(|bit| data[bit / 8] >> (bit % 8) & 1).collect();
        } else if data.len() != size && Some(length) != count.checked_mul(size as u64) {
            return Err(self.error_from(start, format!("{length} bytes are not what this type's elements take")));
        }
        let scalar_bytes = width.div_ceil(8).max(1) as usize;
        let spare_bits = scalar_bytes as u32 * 8 - width;
        if spare_bits > 0 {
            data.iter_mut()
                .skip(scalar_bytes - 1)
                .step_by(scalar_bytes)
                .for_each(|top| *top &= 0xFFu8.unbounded_shr(spare_bits));
        }
        Ok(data)
    }
}

fn element_count(shape: &[u64]) -> Option<u64> {
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size)) }
}
