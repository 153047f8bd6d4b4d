//! Constants: the attribute behind a value, the scalar in a splat, and floats as numbers.

use crate::text::floats::{from_f64, to_f64};
use crate::{Attr, AttrKind, Context, FloatKind, Module, Op, OpTraits, Type, TypeKind, Value};

impl FloatKind {
    /// The number with these bits, if an `f64` holds it exactly. Every NaN gives a NaN.
    #[doc(hidden)]
    #[inline]
    pub fn decode(self, bits: u128) -> Option<f64> {
        let value = to_f64(self, bits);
        (self.width() <= 64 || value.is_nan() || from_f64(self, value) == Some(bits)).then_some(value)
    }

    /// The bits of the number that [`Context::float_attr`] gives.
    #[doc(hidden)]
    #[inline]
    pub fn encode(self, value: f64) -> Option<u128> {
        from_f64(self, value).filter(|_| !value.is_nan())
    }
}

impl Context {
    /// The scalar of a splat, or else `attr` itself.
    #[inline]
    pub fn splat_element(&self, attr: Attr) -> Attr {
        match self.attr_kind(attr) {
            AttrKind::Splat { element, .. } => *element,
            _ => attr,
        }
    }

    /// The float of type `ty` that is nearest to `value`. It is `None` if `ty` is no float type, if `value` is NaN, or
    /// if it is negative and the format has no sign.
    pub fn float_attr(&mut self, ty: Type, value: f64) -> Option<Attr> {
        let TypeKind::Float(kind) = *self.type_kind(ty) else { return None };
        let bits = kind.encode(value)?.into();
        Some(self.intern_attr(AttrKind::Float { ty, bits }))
    }

    /// The number in a float attribute, if an `f64` holds it exactly. Every NaN gives a NaN.
    pub fn float_value(&self, attr: Attr) -> Option<f64> {
        let AttrKind::Float { ty, bits } = self.attr_kind(attr) else { return None };
        let (TypeKind::Float(kind), bits) = (self.type_kind(*ty), bits.to_u128()?) else { return None };
        kind.decode(bits)
    }
}

impl Module {
    /// Whether `op` is constant-like. Its value need not be in an attribute: that of `llvm.mlir.zero` is not.
    #[inline]
    pub(crate) fn is_constant_like(&self, op: Op) -> bool {
        self.context().op_traits(self.op_name(op)).contains(OpTraits::CONSTANT_LIKE)
    }

    /// The attribute that is the value of `op`, if it is a constant-like op and one of its attributes surely is.
    #[inline]
    pub fn op_constant(&self, op: Op) -> Option<Attr> {
        if !self.is_constant_like(op) {
            return None;
        }
        self.context().op_info(self.op_name(op))?.constant(self, op)
    }

    /// The attribute behind `value`, if [`Self::op_constant`] finds one in the op that defines it.
    #[inline]
    pub fn constant_value(&self, value: Value) -> Option<Attr> {
        self.op_constant(self.defining_op(value)?)
    }
}
