//! Lets the standard natives read and make pliron's built-in integers, floats and strings.

use std::borrow::Cow;
use std::num::NonZero;

use pdlvm_natives::{ConstantIr, FloatFormat};
use pliron::builtin::attributes::{FPBFloatAttr, FPDoubleAttr, FPHalfAttr, FPSingleAttr, IntegerAttr, StringAttr};
use pliron::builtin::types::{BF16Type, FP16Type, FP32Type, FP64Type, IntegerType};
use pliron::context::Ptr;
use pliron::operation::Operation;
use pliron::printable::Printable;
use pliron::r#type::{TypeHandle, TypedHandle};
use pliron::utils::apfloat::Float;
use pliron::utils::apint::APInt;

use crate::{Attr, PlironHost};

/// Implements the methods on floats from a list of formats, each with pliron's type and attribute.
macro_rules! floats {
    ($($format:ident $type:ident $attr:ident,)*) => {
        fn float_format(&self, ty: TypeHandle) -> Option<FloatFormat> {
            None$(.or(ty.deref(self).is::<$type>().then_some(FloatFormat::$format)))*
        }

        fn float_bits(&self, attr: Attr) -> Option<(TypeHandle, u128)> {
            None$(.or_else(|| self.attr_as::<$attr>(attr).map(|float| ($type::get(self).into(), float.0.to_bits()))))*
        }

        fn float_attr(&mut self, ty: TypeHandle, bits: u128) -> Option<Attr> {
            match self.float_format(ty)? {
                $(FloatFormat::$format => Some(self.intern_attr($attr(Float::from_bits(bits)))),)*
                _ => None,
            }
        }
    };
}

impl ConstantIr for PlironHost {
    fn int_width(&self, ty: TypeHandle) -> Option<u32> {
        ty.deref(self).downcast_ref().map(IntegerType::width)
    }

    fn int_bits(&self, attr: Attr) -> Option<(TypeHandle, u64)> {
        let integer = self.attr_as::<IntegerAttr>(attr)?;
        let value = integer.value();
        let word = value.to_u64();
        (APInt::from_u64(word, NonZero::new(value.bw())?) == value).then(|| (integer.get_type().into(), word))
    }

    fn int_attr(&mut self, ty: TypeHandle, bits: u64) -> Option<Attr> {
        self.wide_int_attr(ty, &bits.to_le_bytes())
    }

    fn wide_int_bytes(&self, attr: Attr) -> Option<(TypeHandle, Vec<u8>)> {
        let integer = self.attr_as::<IntegerAttr>(attr)?;
        let value = integer.value();
        let mut bytes = vec![0; value.bw().div_ceil(8)];
        value.to_u8_slice(&mut bytes);
        Some((integer.get_type().into(), bytes))
    }

    fn wide_int_attr(&mut self, ty: TypeHandle, bytes: &[u8]) -> Option<Attr> {
        let value = APInt::from_u8_slice(bytes, NonZero::new(self.int_width(ty)? as usize)?);
        Some(self.intern_attr(IntegerAttr::new(TypedHandle::from_handle(ty, self).ok()?, value)))
    }

    floats! {
        F16 FP16Type FPHalfAttr,
        BF16 BF16Type FPBFloatAttr,
        F32 FP32Type FPSingleAttr,
        F64 FP64Type FPDoubleAttr,
    }

    fn string_value(&self, attr: Attr) -> Option<Cow<'_, str>> {
        self.attr_as::<StringAttr>(attr).map(|text| String::from(text).into())
    }

    /// pliron has no interface for flags, so they are read from the attribute's text.
    fn has_flag(&self, flags: Attr, name: &str) -> Option<bool> {
        let text = self.attr_obj(flags).disp(self).to_string();
        let words = text.split_once('<')?.1.strip_suffix('>')?.split([',', '|']).map(str::trim);
        let is_list = words.clone().all(|word| word.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        let mut flags = words.filter(|word| !matches!(*word, "" | "none"));
        is_list.then(|| if name == "none" { flags.next().is_none() } else { flags.any(|flag| flag == name) })
    }

    fn op_constant(&self, op: Ptr<Operation>) -> Option<Attr> {
        let name = self.constant_ops.get(&Operation::get_op_dyn(op, self).as_any().type_id())?;
        op.deref(self).attributes.0.get(name).map(|value| self.intern_borrowed(value))
    }
}
