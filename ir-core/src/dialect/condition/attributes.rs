//! The terms of a condition on attributes.

use num_bigint::BigInt;

use super::{Read, Test, comparison, look_up, refinement, types};
use crate::dialect::line::Line;
use crate::dialect::sort::Sort;
use crate::dialect::type_rules::element_type;
use crate::{Attr, AttrKind, Bits, Context, Type, TypeKind};

type Class = fn(&AttrKind) -> bool;
/// The type that the condition in brackets is about, if the attribute is of the class.
type TypedClass = fn(&Context, Attr) -> Option<Type>;

const CLASSES: &[(&str, Class)] = &[
    ("any", |_| true),
    ("unit", |kind| matches!(kind, AttrKind::Unit)),
    ("string", |kind| matches!(kind, AttrKind::String { .. })),
    ("symbol", |kind| matches!(kind, AttrKind::SymbolRef(_))),
    ("flat-symbol", |kind| matches!(kind, AttrKind::SymbolRef(path) if path.len() == 1)),
    ("dictionary", |kind| matches!(kind, AttrKind::Dictionary(_))),
    ("affine-map", |kind| matches!(kind, AttrKind::AffineMap { .. })),
    ("affine-set", |kind| matches!(kind, AttrKind::AffineSet { .. })),
    ("strided", |kind| matches!(kind, AttrKind::Strided { .. })),
    ("location", |kind| matches!(kind, AttrKind::Location(_))),
    ("dense", |kind| matches!(kind, AttrKind::Splat { .. } | AttrKind::Dense { .. })),
    ("dense-strings", |kind| matches!(kind, AttrKind::DenseStrings { .. })),
    ("dense-resource", |kind| matches!(kind, AttrKind::DenseResource { .. })),
    ("sparse", |kind| matches!(kind, AttrKind::Sparse { .. })),
    ("power-of-two", |kind| matches!(kind, AttrKind::Integer { bits, .. } if bits.to_biguint().count_ones() == 1)),
];

const TYPED_CLASSES: &[(&str, TypedClass)] = &[
    (
        "integer",
        |context, attr| if let AttrKind::Integer { ty, .. } = context.attr_kind(attr) { Some(*ty) } else { None },
    ),
    ("float", |context, attr| if let AttrKind::Float { ty, .. } = context.attr_kind(attr) { Some(*ty) } else { None }),
    ("type", |context, attr| if let AttrKind::Type(ty) = context.attr_kind(attr) { Some(*ty) } else { None }),
    ("dense-array", |context, attr| match context.attr_kind(attr) {
        AttrKind::DenseArray { element, .. } => Some(*element),
        _ => None,
    }),
    ("elements", |context, attr| match context.attr_kind(attr) {
        AttrKind::String { .. } | AttrKind::Opaque { .. } => None,
        _ => element_type(context.type_kind(context.attr_type(attr)?)),
    }),
    ("typed", |context, attr| match context.attr_kind(attr) {
        // MLIR prints the type of a dialect's attribute exactly if that has one.
        AttrKind::Opaque { ty, .. } if *context.type_kind(*ty) == TypeKind::None => None,
        _ => context.attr_type(attr),
    }),
];

pub(super) fn term(line: &mut Line<'_>, depth: usize) -> Read<Attr> {
    Ok(if let Some(is_it) = look_up(line, CLASSES) {
        on_kind(move |_, kind| is_it(kind))
    } else if let Some(type_in) = look_up(line, TYPED_CLASSES) {
        let inner = refinement(line, types::term, depth)?;
        Box::new(move |context, attr| type_in(context, attr).is_some_and(|ty| inner(context, ty)))
    } else if line.eat_word("array") {
        let inner = refinement(line, term, depth)?;
        on_kind(move |context, kind| matches!(kind, AttrKind::Array(all) if all.iter().all(|&it| inner(context, it))))
    } else if line.eat_word("size") {
        let fits = comparison(line)?;
        on_kind(move |_, kind| match kind {
            AttrKind::Array(items) => fits(items.len() as i128),
            AttrKind::DenseArray { values, .. } => fits(values.len() as i128),
            _ => false,
        })
    } else if line.eat_word("value") {
        let fits = comparison(line)?;
        on_kind(move |context, kind| match kind {
            AttrKind::Integer { ty, bits } => signed(context, *ty, bits).is_some_and(&fits),
            _ => false,
        })
    } else if line.eat_word("each-value") {
        let fits = comparison(line)?;
        on_kind(move |context, kind| match kind {
            AttrKind::DenseArray { element, values } => {
                values.iter().all(|bits| signed(context, *element, bits).is_some_and(&fits))
            }
            _ => false,
        })
    } else if line.eat_word("has-bits") {
        let mask = line.expect("(").and_then(|()| line.number())?;
        line.expect(")")?;
        on_kind(move |_, kind| match kind {
            AttrKind::Integer { bits, .. } => bits.to_u64().is_some_and(|word| word & mask != 0),
            _ => false,
        })
    } else {
        let sort = if line.eat_word("bool") {
            Sort::BOOL
        } else if line.eat("#") {
            let (dialect, mnemonic) = line.dotted("a dialect's attribute, such as `#toy.layout`")?;
            Sort::Dialect { dialect: dialect.into(), mnemonic: mnemonic.into() }
        } else {
            return Err(line.error("expected a sort of attribute"));
        };
        Box::new(move |context, attr| sort.admits(context, attr))
    })
}

fn on_kind(test: impl Fn(&Context, &AttrKind) -> bool + Send + Sync + 'static) -> Test<Attr> {
    Box::new(move |context, attr| test(context, context.attr_kind(attr)))
}

/// An integer read with a sign whatever its type, as ODS constraints read it. One that is too large is cut to fit.
fn signed(context: &Context, ty: Type, bits: &Bits) -> Option<i128> {
    Some(match context.int_width(ty)? {
        0 => 0,
        width @ 1..=128 => (bits.to_u128()? << (128 - width)) as i128 >> (128 - width),
        width => {
            let number = BigInt::from(bits.to_biguint());
            let is_negative = number.bit(u64::from(width) - 1);
            let value = number - (BigInt::from(u8::from(is_negative)) << width);
            i128::try_from(value).unwrap_or(if is_negative { i128::MIN } else { i128::MAX })
        }
    })
}
