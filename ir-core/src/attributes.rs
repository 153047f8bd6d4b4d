//! MLIR's builtin attributes, and other dialects' attributes as text.
//!
//! Each attribute has one representation however it was spelled, so that equal attributes get one handle.

use num_bigint::{BigInt, BigUint};

use crate::{Attr, Bits, Context, Dict, LocationKind, Name, Signedness, Type, TypeKind};

/// What an [`Attr`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's example shows its fields")]
pub enum AttrKind {
    /// `unit`
    Unit,
    /// `-1 : i8`, `true`. No bit beyond the type's width is set.
    Integer { ty: Type, bits: Bits },
    /// `1.0 : f32`
    Float { ty: Type, bits: Bits },
    /// `"text"`, whose type is `none` unless one is written.
    String { ty: Type, bytes: Box<[u8]> },
    /// `i32`
    Type(Type),
    /// `[1, "a"]`
    Array(Box<[Attr]>),
    /// `{a = 1}`
    Dictionary(Dict),
    /// `@outer::@inner`
    SymbolRef(Box<[Name]>),
    /// `array<i32: 1, 2>`
    DenseArray { element: Type, values: Box<[Bits]> },
    /// `dense<1> : vector<4xi32>`: integers or floats that are all equal. `element` is the scalar attribute.
    Splat { ty: Type, element: Attr },
    /// `dense<[1, 2]> : vector<2xi8>`: numbers that are no [`Self::Splat`]. Each scalar takes whole bytes, least
    /// significant first. Complex numbers that are all equal are stored once. See [`Context::dense_values`].
    #[non_exhaustive]
    Dense { ty: Type, data: Box<[u8]> },
    /// `dense<["a", "b"]> : tensor<2x!t.string>`. Strings that are all equal are stored once.
    #[non_exhaustive]
    DenseStrings { ty: Type, values: Box<[Box<[u8]>]> },
    /// `dense_resource<key> : tensor<2xi8>`
    DenseResource { ty: Type, key: Name },
    /// `sparse<[[0, 1]], [5]> : tensor<2x2xi8>`, whose two parts are dense elements.
    #[non_exhaustive]
    Sparse { ty: Type, indices: Attr, values: Attr },
    /// `affine_map<(d0) -> (d0 + 1)>`. `text` is what stands in the brackets, simplified and with canonical names.
    /// [`Context::affine_map`] gives its expressions.
    #[non_exhaustive]
    AffineMap { dimensions: u32, results: u32, is_identity: bool, text: Box<str> },
    /// `affine_set<(d0) : (d0 >= 0)>`, with `text` as for a map. See [`Context::affine_set`].
    #[non_exhaustive]
    AffineSet { text: Box<str> },
    /// `strided<[?, 1], offset: 4>`, where `None` is `?`.
    Strided { strides: Box<[Option<i64>]>, offset: Option<i64> },
    /// `distinct[0]<1 : i32>`. The number is kept as written.
    Distinct { id: u64, attr: Attr },
    /// `loc("a.c":1:2)`
    Location(LocationKind),
    /// Another dialect's attribute, whose type is `none` unless one is written. In `#arith.fastmath<fast>` the data is
    /// `fastmath<fast>`. An attribute of over 1 KiB inside the data is stored as a reference, which
    /// [`Context::attr_text`] writes out.
    Opaque { dialect: Name, data: Box<str>, ty: Type },
}

/// An integer that was interned lately. Small integers lie side by side here, where the hash table scatters them.
#[derive(Clone, Copy)]
pub(crate) struct RecentWord {
    word: u64,
    ty: Type,
    attr: Attr,
}

impl RecentWord {
    const PLACES: usize = 2048;
    const WORTH_IT: usize = 128;

    #[inline(always)]
    fn place(ty: Type, word: u64) -> usize {
        (word as usize).wrapping_add(ty.index().wrapping_mul(331)) % Self::PLACES
    }
}

impl Context {
    /// Interns an attribute. That of a known dialect may get the data of an equal one that is spelled differently.
    #[inline(always)]
    pub fn intern_attr(&mut self, kind: AttrKind) -> Attr {
        match kind {
            AttrKind::Integer { ty, ref bits } if let Some(word) = bits.to_u64() => self.intern_word(ty, word),
            AttrKind::Opaque { dialect, data, ty } => self.intern_dialect_attr(dialect, data, ty),
            _ => self.attrs.intern(kind),
        }
    }

    /// Interns the integer of type `ty` with these bits. Folding makes little else.
    #[doc(hidden)]
    #[inline(always)]
    pub fn intern_word(&mut self, ty: Type, word: u64) -> Attr {
        match self.recent_words.get(RecentWord::place(ty, word)) {
            Some(&Some(recent)) if (recent.ty, recent.word) == (ty, word) => recent.attr,
            _ => self.intern_word_by_hash(ty, word),
        }
    }

    #[inline(never)]
    fn intern_word_by_hash(&mut self, ty: Type, word: u64) -> Attr {
        let is_it = |known: &AttrKind| matches!(known, AttrKind::Integer { ty: other, bits } if *other == ty && bits.to_u64() == Some(word));
        let attr = self.attrs.intern_by((word, ty), is_it, || AttrKind::Integer { ty, bits: word.into() });
        // A context with few attributes has them all in the processor's cache, and is spared making the table.
        if attr.index() >= RecentWord::WORTH_IT {
            self.recent_words.resize(RecentWord::PLACES, None);
        }
        if let Some(place) = self.recent_words.get_mut(RecentWord::place(ty, word)) {
            *place = Some(RecentWord { word, ty, attr });
        }
        attr
    }

    /// What an attribute is.
    #[inline]
    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        self.attrs.get(attr)
    }

    /// The type of a typed attribute.
    #[inline]
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_kind(attr) {
            AttrKind::Integer { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::String { ty, .. }
            | AttrKind::Splat { ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::DenseResource { ty, .. }
            | AttrKind::Sparse { ty, .. }
            | AttrKind::Opaque { ty, .. } => Some(*ty),
            _ => None,
        }
    }

    /// The float or else the integer of type `ty` with these bits.
    #[inline]
    pub(crate) fn scalar_kind(&self, ty: Type, bits: Bits) -> AttrKind {
        match self.type_kind(ty) {
            TypeKind::Float(_) => AttrKind::Float { ty, bits },
            _ => AttrKind::Integer { ty, bits },
        }
    }

    /// The integer `value`, wrapped to the width of `ty`.
    ///
    /// # Panics
    /// If `ty` is neither an integer type nor `index`.
    #[inline]
    pub fn int_attr(&mut self, ty: Type, value: i64) -> Attr {
        let bits = match self.int_width(ty).expect("an integer attribute needs an integer type or `index`") {
            0 => Bits::from(0u64),
            width @ 1..=64 => Bits::from(value as u64 & u64::MAX >> (64 - width)),
            width => {
                let mask = (BigUint::from(1u8) << width) - 1u8;
                Bits::from((BigInt::from(value) & BigInt::from(mask)).into_parts().1)
            }
        };
        self.intern_attr(AttrKind::Integer { ty, bits })
    }

    /// The number in an integer attribute, if it fits. It is read as signed unless its type is unsigned or `i1`.
    pub fn int_value(&self, attr: Attr) -> Option<i64> {
        let AttrKind::Integer { ty, bits } = self.attr_kind(attr) else { return None };
        let width = self.int_width(*ty)?;
        let unsigned = matches!(
            self.type_kind(*ty),
            TypeKind::Integer { signedness: Signedness::Unsigned, .. }
                | TypeKind::Integer { width: 0 | 1, signedness: Signedness::Signless }
        );
        match width {
            _ if unsigned => bits.to_u64()?.try_into().ok(),
            0 => Some(0),
            1..=64 => Some((bits.to_u64()? << (64 - width)) as i64 >> (64 - width)),
            _ => {
                let number = BigInt::from(bits.to_biguint());
                let negative = number.bit(u64::from(width) - 1);
                i64::try_from(number - (BigInt::from(u8::from(negative)) << width)).ok()
            }
        }
    }

    /// A string attribute with no type.
    pub fn string_attr(&mut self, text: &str) -> Attr {
        let ty = self.intern_type(TypeKind::None);
        self.intern_attr(AttrKind::String { ty, bytes: text.as_bytes().into() })
    }

    /// The text in a string attribute, if it is UTF-8.
    pub fn string_value(&self, attr: Attr) -> Option<&str> {
        match self.attr_kind(attr) {
            AttrKind::String { bytes, .. } => std::str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}
