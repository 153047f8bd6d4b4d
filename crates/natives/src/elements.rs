//! Computes on constants element by element, on their bytes, so that no element is interned.
//!
//! The operands have one type. A splat or a scalar among them stands for each element, and is never expanded.

use std::borrow::Cow;

use num_bigint::BigUint;

use crate::ConstantIr;
use crate::bits::{self, Bits, UNSIGNED};
use crate::scalars::{element_of, scalar, spread, type_of, width};

/// A result may take this many bytes beyond 16 times its operands', as an integer in a text may.
const MAX_GROWTH: usize = 64 << 20;

/// Most tests are decided by this many elements, and then a resource need not be decoded in full.
const FIRST_FEW: usize = 16;

struct Operands<'h, T, const N: usize> {
    ty: T,
    bytes: [Cow<'h, [u8]>; N],
    /// The bytes in one element.
    size: usize,
    /// The number of elements, or `None` if no operand stores each.
    count: Option<usize>,
}

impl<'h, T: Copy + Eq, const N: usize> Operands<'h, T, N> {
    fn of<H: ConstantIr<Type = T>>(host: &'h H, attrs: [H::Attr; N], limit: usize) -> Option<Self> {
        let ty = type_of(host, attrs[0]).filter(|&ty| attrs.iter().all(|&attr| type_of(host, attr) == Some(ty)))?;
        let width = width(host, host.element_type(ty))?;
        let mut all = Self { ty, bytes: attrs.map(|_| Cow::default()), size: bits::size(width), count: None };
        for (attr, bytes) in attrs.into_iter().zip(&mut all.bytes) {
            if host.is_dense(attr) {
                *bytes = host.dense_bytes(attr, limit)?;
                all.count = Some(bytes.len() / all.size);
            } else if let Some((_, float)) = host.float_bits(scalar(host, attr)) {
                bits::append(float, width, bytes.to_mut());
            } else {
                BigUint::append(BigUint::read(host, scalar(host, attr))?.1.into(), width, bytes.to_mut());
            }
        }
        Some(all)
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = [&[u8]; N]> {
        let step = |bytes: &[u8]| if bytes.len() == self.size { 0 } else { self.size };
        let element = move |index| self.bytes.each_ref().map(|bytes| &bytes[index * step(bytes)..][..self.size]);
        (0..self.count.unwrap_or(1)).map(element)
    }
}

/// The element type of `attrs`, if one of them stores each element.
#[inline]
pub(crate) fn dense_element<H: ConstantIr>(host: &H, attrs: &[H::Attr]) -> Option<H::Type> {
    Some(host.element_type(host.attr_type(*attrs.iter().find(|&&attr| host.is_dense(attr))?)?))
}

/// The constant with the shape of `attrs` whose elements, of type `element`, are those that `compute` appends.
pub(crate) fn map<H: ConstantIr, const N: usize>(
    host: &mut H,
    attrs: [H::Attr; N],
    element: H::Type,
    compute: impl Fn(&H, [&[u8]; N], &mut Vec<u8>) -> Option<()>,
) -> Option<H::Attr> {
    let (operands, width) = (Operands::of(host, attrs, usize::MAX)?, width(host, element)?);
    let count = operands.iter().len();
    let most = (count * operands.size).saturating_mul(16).saturating_add(MAX_GROWTH);
    let mut bytes = Vec::with_capacity(count.checked_mul(bits::size(width)).filter(|&length| length <= most)?);
    operands.iter().try_for_each(|elements| compute(host, elements, &mut bytes))?;

    let (ty, is_dense) = (operands.ty, operands.count.is_some());
    let ty = if host.element_type(ty) == element { ty } else { host.with_element_type(ty, element)? };
    if is_dense {
        return host.dense_attr(ty, bytes);
    }
    let scalar = match host.float_format(element) {
        Some(_) => host.float_attr(element, bits::from_bytes(&bytes)),
        None => BigUint::write(host, element, width, BigUint::from_bytes(&bytes).whole(width, UNSIGNED)),
    };
    spread(host, scalar?, element, ty)
}

/// For each pair of elements of `attrs`, whether `test` holds, as a constant of their shape.
pub(crate) fn test_each<H: ConstantIr>(
    host: &mut H,
    attrs: [H::Attr; 2],
    test: impl Fn(&H, [&[u8]; 2]) -> bool,
) -> Option<H::Attr> {
    let truth = host.signless_type(1)?;
    map(host, attrs, truth, |host, pair, bytes| {
        bytes.push(test(host, pair).into());
        Some(())
    })
}

/// Each element of `a` where that of `condition` is set, and else that of `b`.
pub(crate) fn select<H: ConstantIr>(host: &mut H, condition: H::Attr, a: H::Attr, b: H::Attr) -> Option<H::Attr> {
    let (element, truth) = (element_of(host, a)?, element_of(host, condition)?);
    let size = bits::size(width(host, element).filter(|_| host.int_width(truth) == Some(1))?);
    // The operands of `map` have one type, so the condition first takes that of the others.
    let mask = map(host, [condition], element, |_, [truth], bytes| {
        bytes.extend(truth.iter().chain(std::iter::repeat(&0)).take(size));
        Some(())
    })?;
    map(host, [mask, a, b], element, |_, [mask, a, b], bytes| {
        bytes.extend_from_slice(if mask[0] == 0 { b } else { a });
        Some(())
    })
}

/// Whether `test` holds for every element of `attrs`.
pub(crate) fn all<H: ConstantIr, const N: usize>(
    host: &H,
    attrs: [H::Attr; N],
    test: impl Fn([&[u8]; N]) -> bool,
) -> Option<bool> {
    let holds_for = |limit| Some(Operands::of(host, attrs, limit)?.iter().all(&test));
    Some(holds_for(FIRST_FEW)? && holds_for(usize::MAX)?)
}
