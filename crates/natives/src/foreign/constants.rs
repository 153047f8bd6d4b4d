//! Makes every [`ForeignIr`] a [`ConstantIr`], by asking its mirror.

use std::borrow::Cow;

use pdlvm_ir::{Attr, Module, Type};

use super::ForeignIr;
use super::mirror::{ask_of_attr, ask_of_type, with};
use crate::{ConstantIr, FloatFormat};

fn original_type<H: ForeignIr>(host: &H, copy: Type) -> Option<H::Type> {
    with(host, |copies| copies.export_type(host, copy))
}

fn original_attr<H: ForeignIr>(host: &H, copy: Attr) -> Option<H::Attr> {
    with(host, |copies| copies.export_attr(host, copy))
}

/// The attribute that `make` gives for the copy of `ty`.
fn attr_of<H: ForeignIr>(
    host: &H,
    ty: H::Type,
    make: impl FnOnce(&mut Module, Type) -> Option<Attr>,
) -> Option<H::Attr> {
    original_attr(host, ask_of_type(host, ty, make)?)
}

/// Asks what no integer of one word can answer. Folding makes many of those, and they are never printed.
fn ask_unless_word<H: ForeignIr, T>(
    host: &H,
    attr: H::Attr,
    question: impl FnOnce(&mut Module, Attr) -> Option<T>,
) -> Option<T> {
    if host.word(attr).is_some() { None } else { ask_of_attr(host, attr, question) }
}

/// The type and the content that `read` finds in the copy of `attr`.
fn scalar<H: ForeignIr, T>(
    host: &H,
    attr: H::Attr,
    read: impl FnOnce(&Module, Attr) -> Option<(Type, T)>,
) -> Option<(H::Type, T)> {
    let (ty, content) = ask_unless_word(host, attr, |ir, attr| read(ir, attr))?;
    Some((original_type(host, ty)?, content))
}

#[diagnostic::do_not_recommend]
impl<H: ForeignIr> ConstantIr for H {
    fn int_width(&self, ty: H::Type) -> Option<u32> {
        ask_of_type(self, ty, |ir, ty| ir.int_width(ty))
    }

    fn int_bits(&self, attr: H::Attr) -> Option<(H::Type, u64)> {
        self.word(attr).or_else(|| scalar(self, attr, Module::int_bits))
    }

    fn int_attr(&mut self, ty: H::Type, bits: u64) -> Option<H::Attr> {
        self.word_attr(ty, bits).or_else(|| attr_of(self, ty, |ir, ty| ir.int_attr(ty, bits)))
    }

    fn wide_int_bytes(&self, attr: H::Attr) -> Option<(H::Type, Vec<u8>)> {
        scalar(self, attr, Module::wide_int_bytes)
    }

    fn wide_int_attr(&mut self, ty: H::Type, bytes: &[u8]) -> Option<H::Attr> {
        attr_of(self, ty, |ir, ty| ir.wide_int_attr(ty, bytes))
    }

    fn is_index(&self, ty: H::Type) -> bool {
        ask_of_type(self, ty, |ir, ty| Some(ir.is_index(ty))) == Some(true)
    }

    fn float_format(&self, ty: H::Type) -> Option<FloatFormat> {
        ask_of_type(self, ty, |ir, ty| ir.float_format(ty))
    }

    fn float_bits(&self, attr: H::Attr) -> Option<(H::Type, u128)> {
        scalar(self, attr, Module::float_bits)
    }

    fn float_attr(&mut self, ty: H::Type, bits: u128) -> Option<H::Attr> {
        attr_of(self, ty, |ir, ty| ir.float_attr(ty, bits))
    }

    fn element_type(&self, ty: H::Type) -> H::Type {
        ask_of_type(self, ty, |ir, ty| Some(ir.element_type(ty))).and_then(|it| original_type(self, it)).unwrap_or(ty)
    }

    fn with_element_type(&mut self, ty: H::Type, element: H::Type) -> Option<H::Type> {
        let element = ask_of_type(self, element, |_, copy| Some(copy))?;
        original_type(self, ask_of_type(self, ty, |ir, ty| ir.with_element_type(ty, element))?)
    }

    fn shape(&self, ty: H::Type) -> Option<impl Iterator<Item = Option<u64>>> {
        ask_of_type(self, ty, |ir, ty| Some(Vec::from_iter(ir.shape(ty)?).into_iter()))
    }

    fn splat_element(&self, attr: H::Attr) -> Option<H::Attr> {
        original_attr(self, ask_unless_word(self, attr, |ir, attr| ir.splat_element(attr))?)
    }

    fn splat_attr(&mut self, ty: H::Type, element: H::Attr) -> Option<H::Attr> {
        let element = ask_of_attr(self, element, |_, copy| Some(copy))?;
        attr_of(self, ty, |ir, ty| ir.splat_attr(ty, element))
    }

    fn string_value(&self, attr: H::Attr) -> Option<Cow<'_, str>> {
        ask_unless_word(self, attr, |ir, attr| Some(ir.string_value(attr)?.into_owned().into()))
    }

    fn has_flag(&self, flags: H::Attr, name: &str) -> Option<bool> {
        ask_of_attr(self, flags, |ir, flags| ir.has_flag(flags, name))
    }

    fn op_constant(&self, op: H::Op) -> Option<H::Attr> {
        self.constant_of(op)
    }

    fn signless_type(&mut self, width: u32) -> Option<H::Type> {
        original_type(self, with(self, |copies| copies.ir.signless_type(width))?)
    }

    fn is_unsigned(&self, ty: H::Type) -> bool {
        ask_of_type(self, ty, |ir, ty| Some(ir.is_unsigned(ty))) == Some(true)
    }

    fn position(&self, attr: H::Attr) -> Option<usize> {
        ask_of_attr(self, attr, |ir, attr| ir.position(attr))
    }

    fn decode_float(&self, ty: H::Type, bits: u128) -> Option<f64> {
        ask_of_type(self, ty, |ir, ty| ir.decode_float(ty, bits))
    }

    fn encode_float(&self, ty: H::Type, value: f64) -> Option<u128> {
        ask_of_type(self, ty, |ir, ty| ir.encode_float(ty, value))
    }

    fn is_dense(&self, attr: H::Attr) -> bool {
        self.elements(attr).is_some() || ask_unless_word(self, attr, |ir, attr| Some(ir.is_dense(attr))) == Some(true)
    }

    fn dense_bytes(&self, attr: H::Attr, limit: usize) -> Option<Cow<'_, [u8]>> {
        let Some(bytes) = self.elements(attr) else {
            return ask_of_attr(self, attr, |ir, attr| Some(ir.dense_bytes(attr, limit)?.into_owned().into()));
        };
        let size = crate::bits::size(crate::scalars::width(self, self.element_type(self.attr_type(attr)?))?);
        Some(bytes[..bytes.len().min(limit.saturating_mul(size))].into())
    }

    fn dense_attr(&mut self, ty: H::Type, bytes: Vec<u8>) -> Option<H::Attr> {
        self.elements_attr(ty, &bytes).or_else(|| attr_of(self, ty, |ir, ty| ir.dense_attr(ty, bytes)))
    }
}
