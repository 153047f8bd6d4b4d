//! Makes [`Module`] a [`ConstantIr`].

use std::borrow::Cow;

use num_bigint::BigUint;
use pdlvm_ir::limits::MAX_CONSTANT_WIDTH;
use pdlvm_ir::{Attr, AttrKind, Bits, Dim, FloatKind, Module, Op, Signedness, Type, TypeKind, matchers};

use crate::{ConstantIr, FloatFormat};

// The natives compute on every integer that can be parsed, and make none that cannot.
const _: () = assert!(<BigUint as crate::bits::Bits>::MAX_WIDTH == MAX_CONSTANT_WIDTH);

impl ConstantIr for Module {
    #[inline(always)]
    fn int_width(&self, ty: Type) -> Option<u32> {
        self.context().int_width(ty)
    }

    #[inline(always)]
    fn int_bits(&self, attr: Attr) -> Option<(Type, u64)> {
        let AttrKind::Integer { ty, bits } = self.context().attr_kind(attr) else { return None };
        Some((*ty, bits.to_u64()?))
    }

    #[inline(always)]
    fn int_attr(&mut self, ty: Type, bits: u64) -> Option<Attr> {
        Some(self.context_mut().intern_word(ty, bits))
    }

    fn wide_int_bytes(&self, attr: Attr) -> Option<(Type, Vec<u8>)> {
        let AttrKind::Integer { ty, bits } = self.context().attr_kind(attr) else { return None };
        Some((*ty, bits.to_bytes(self.int_width(*ty)?.div_ceil(8) as usize)))
    }

    fn wide_int_attr(&mut self, ty: Type, bytes: &[u8]) -> Option<Attr> {
        Some(self.context_mut().intern_attr(AttrKind::Integer { ty, bits: Bits::from_bytes(bytes) }))
    }

    fn is_index(&self, ty: Type) -> bool {
        matches!(self.context().type_kind(ty), TypeKind::Index)
    }

    fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        let TypeKind::Float(kind) = *self.context().type_kind(ty) else { return None };
        macro_rules! same_name {
            ($($name:ident)*) => {
                match kind {
                    $(FloatKind::$name => FloatFormat::$name,)*
                    _ => FloatFormat::Narrow(kind.width()),
                }
            };
        }
        Some(same_name!(F16 BF16 TF32 F32 F64 F80 F128 F8E3M4 F8E4M3 F8E4M3FN F8E5M2))
    }

    fn float_bits(&self, attr: Attr) -> Option<(Type, u128)> {
        let AttrKind::Float { ty, bits } = self.context().attr_kind(attr) else { return None };
        Some((*ty, bits.to_u128()?))
    }

    fn float_attr(&mut self, ty: Type, bits: u128) -> Option<Attr> {
        Some(self.context_mut().intern_attr(AttrKind::Float { ty, bits: bits.into() }))
    }

    #[inline]
    fn element_type(&self, ty: Type) -> Type {
        self.context().element_type(ty)
    }

    fn with_element_type(&mut self, ty: Type, element: Type) -> Option<Type> {
        self.context_mut().with_element_type(ty, element)
    }

    fn shape(&self, ty: Type) -> Option<impl Iterator<Item = Option<u64>>> {
        Some(self.context().shape(ty)?.iter().map(|&dim| if let Dim::Fixed(size) = dim { Some(size) } else { None }))
    }

    #[inline(always)]
    fn splat_element(&self, attr: Attr) -> Option<Attr> {
        if let AttrKind::Splat { element, .. } = *self.context().attr_kind(attr) { Some(element) } else { None }
    }

    fn splat_attr(&mut self, ty: Type, element: Attr) -> Option<Attr> {
        let context = self.context_mut();
        (!context.shape(ty)?.contains(&Dim::Dynamic)).then(|| context.intern_attr(AttrKind::Splat { ty, element }))
    }

    #[inline]
    fn string_value(&self, attr: Attr) -> Option<Cow<'_, str>> {
        self.context().string_value(attr).map(Cow::Borrowed)
    }

    fn has_flag(&self, flags: Attr, name: &str) -> Option<bool> {
        self.context().has_flag(flags, name)
    }

    fn op_constant(&self, op: Op) -> Option<Attr> {
        Module::op_constant(self, op)
    }

    #[inline]
    fn is_constant_op(&self, op: Op) -> bool {
        self.matches(op, matchers::constant())
    }

    fn attr_called(&mut self, op: Op, name: Attr) -> Option<Attr> {
        self.attr_named(op, self.context().string_value(name)?)
    }

    fn signless_type(&mut self, width: u32) -> Option<Type> {
        Some(self.context_mut().int_type(width))
    }

    fn is_unsigned(&self, ty: Type) -> bool {
        matches!(self.context().type_kind(ty), TypeKind::Integer { signedness: Signedness::Unsigned, .. })
    }

    fn position(&self, attr: Attr) -> Option<usize> {
        super::containers::position(self.context(), attr)
    }

    #[inline]
    fn decode_float(&self, ty: Type, bits: u128) -> Option<f64> {
        let TypeKind::Float(kind) = *self.context().type_kind(ty) else { return None };
        kind.decode(bits)
    }

    fn encode_float(&self, ty: Type, value: f64) -> Option<u128> {
        use FloatKind::{F8E4M3B11FNUZ, F8E4M3FNUZ, F8E5M2FNUZ};
        match self.context().type_kind(ty) {
            TypeKind::Float(kind) if value.is_finite() => kind.encode(value),
            // These formats have one NaN, with the bits that a negative zero would have. It also stands for infinity.
            TypeKind::Float(F8E4M3FNUZ | F8E4M3B11FNUZ | F8E5M2FNUZ) => Some(0x80),
            _ => self.float_format(ty)?.encode(value),
        }
    }

    #[inline]
    fn is_dense(&self, attr: Attr) -> bool {
        matches!(self.context().attr_kind(attr), AttrKind::Dense { .. } | AttrKind::DenseResource { .. })
    }

    fn dense_bytes(&self, attr: Attr, limit: usize) -> Option<Cow<'_, [u8]>> {
        Module::dense_bytes(self, attr, limit)
    }

    fn dense_attr(&mut self, ty: Type, bytes: Vec<u8>) -> Option<Attr> {
        Some(self.context_mut().dense_attr(ty, bytes))
    }
}
