//! What the standard natives need from a compiler's IR, beyond what the VM does.

use std::borrow::Cow;

use pdl_vm::Host;

use crate::FloatFormat;

/// How a host stores its constants.
///
/// The three methods on integers are required. Each default stands for an IR that lacks the feature, and the natives that
/// need it then fail. [`attr_type`](pdl_vm::ReadIr::attr_type) must give the type of each splat.
///
/// All but [`Self::op_constant`] must answer alike for the same arguments every time, because the greedy driver relies on
/// that.
pub trait ConstantIr: Host {
    /// The number of bits in an integer type or an index type. It is `None` for a vector of them.
    fn int_width(&self, ty: Self::Type) -> Option<u32>;

    /// The type and the bits of an integer, if no bit past the 64th is set. No bit past the type's width may be set, so
    /// `-1 : i8` gives 255.
    fn int_bits(&self, attr: Self::Attr) -> Option<(Self::Type, u64)>;

    /// The integer of type `ty` with these bits, none of which lies past the type's width.
    fn int_attr(&mut self, ty: Self::Type, bits: u64) -> Option<Self::Attr>;

    /// The type and the bytes, least significant first, of an integer that is too large for [`Self::int_bits`].
    fn wide_int_bytes(&self, _attr: Self::Attr) -> Option<(Self::Type, Vec<u8>)> {
        None
    }

    /// The integer of type `ty` with these bytes, least significant first. It is too large for [`Self::int_attr`], and any
    /// further bytes of the type are zero.
    fn wide_int_attr(&mut self, _ty: Self::Type, _bytes: &[u8]) -> Option<Self::Attr> {
        None
    }

    /// Whether the type is the one for sizes and positions, such as MLIR's `index`.
    fn is_index(&self, _ty: Self::Type) -> bool {
        false
    }

    /// The format of a float type. It is `None` for a vector of floats.
    fn float_format(&self, _ty: Self::Type) -> Option<FloatFormat> {
        None
    }

    /// The type and the bits of a float.
    fn float_bits(&self, _attr: Self::Attr) -> Option<(Self::Type, u128)> {
        None
    }

    /// The float of type `ty` with these bits.
    fn float_attr(&mut self, _ty: Self::Type, _bits: u128) -> Option<Self::Attr> {
        None
    }

    /// The element type of a shaped type, such as a vector or a tensor, or else `ty` itself.
    fn element_type(&self, ty: Self::Type) -> Self::Type {
        ty
    }

    /// `ty` with other elements, if it can hold them, or `element` itself if `ty` is not shaped.
    fn with_element_type(&mut self, _ty: Self::Type, element: Self::Type) -> Option<Self::Type> {
        Some(element)
    }

    /// The size of each dimension of a shaped type that has a rank. A size that is not fixed is `None`.
    fn shape(&self, _ty: Self::Type) -> Option<impl Iterator<Item = Option<u64>>> {
        None::<std::iter::Empty<_>>
    }

    /// The scalar of a splat, which is a shaped constant whose elements are all equal.
    fn splat_element(&self, _attr: Self::Attr) -> Option<Self::Attr> {
        None
    }

    /// The splat of the shaped type `ty`, if that type can have constants.
    fn splat_attr(&mut self, _ty: Self::Type, _element: Self::Attr) -> Option<Self::Attr> {
        None
    }

    /// The text of a string attribute. Patterns pass the names of flags, attributes and operations as strings.
    fn string_value(&self, _attr: Self::Attr) -> Option<Cow<'_, str>> {
        None
    }

    /// Whether a set of flags has the one called `name`, such as `nsw`, or `None` if the attribute is no such set.
    fn has_flag(&self, _flags: Self::Attr, _name: &str) -> Option<bool> {
        None
    }

    /// The attribute that is the value of a constant-like op.
    fn op_constant(&self, _op: Self::Op) -> Option<Self::Attr> {
        None
    }

    // The rest follow from the methods above. `Module` has a faster way to each, or knows more cases.

    /// Whether the op is constant-like, even if its value is in no attribute.
    #[doc(hidden)]
    fn is_constant_op(&self, op: Self::Op) -> bool {
        self.op_constant(op).is_some()
    }

    /// The op's attribute whose name is in the string `name`.
    #[doc(hidden)]
    fn attr_called(&mut self, op: Self::Op, name: Self::Attr) -> Option<Self::Attr> {
        let text = self.string_value(name)?.into_owned();
        let name = self.resolve_attr_name(&text)?;
        self.attr(op, name)
    }

    /// The signless integer type of this width.
    #[doc(hidden)]
    fn signless_type(&mut self, width: u32) -> Option<Self::Type> {
        self.resolve_type(&format!("i{width}")).ok()
    }

    /// Whether it is an integer type that says it is unsigned, such as `ui8`.
    #[doc(hidden)]
    fn is_unsigned(&self, _ty: Self::Type) -> bool {
        false
    }

    /// The number in an integer, unless it is negative. All but `i1` are read as signed.
    #[doc(hidden)]
    fn position(&self, attr: Self::Attr) -> Option<usize> {
        let (ty, bits) = self.int_bits(attr)?;
        let is_negative = bits.unbounded_shr(self.int_width(ty)?.max(2) - 1) != 0;
        bits.try_into().ok().filter(|_| !is_negative)
    }

    /// The float of type `ty` with these bits, if an `f64` holds it exactly. Every NaN gives a NaN.
    #[doc(hidden)]
    fn decode_float(&self, ty: Self::Type, bits: u128) -> Option<f64> {
        self.float_format(ty)?.decode(bits)
    }

    /// The bits of the float of type `ty` that is nearest to `value`, if the format has one of that sign and kind.
    #[doc(hidden)]
    fn encode_float(&self, ty: Self::Type, value: f64) -> Option<u128> {
        self.float_format(ty)?.encode(value)
    }

    /// Whether it is a shaped constant that stores each of its elements.
    #[doc(hidden)]
    fn is_dense(&self, _attr: Self::Attr) -> bool {
        false
    }

    /// The first `limit` elements of such a constant, or all if there are fewer. Each takes whole bytes, least significant
    /// first.
    #[doc(hidden)]
    fn dense_bytes(&self, _attr: Self::Attr, _limit: usize) -> Option<Cow<'_, [u8]>> {
        None
    }

    /// The constant of the shaped type `ty` with these elements.
    #[doc(hidden)]
    fn dense_attr(&mut self, _ty: Self::Type, _bytes: Vec<u8>) -> Option<Self::Attr> {
        None
    }
}
