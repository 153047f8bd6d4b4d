//! Carries types and attributes between real IR and terms.

use hashbrown::HashMap;
use pdlvm_compiler::pattern::Text;
use pdlvm_ir::{self as ir, AttrKind, Context, FloatKind, Signedness, TypeKind};

use crate::term::{Format, Terms};
use crate::value::{Attr, FASTMATH, Flags, MAX_WIDTH, OVERFLOW, Ty, Value};

/// The type of the elements of `ty`, if ops have a meaning on it.
pub(crate) fn read_type(context: &Context, ty: ir::Type, index_width: u32) -> Option<Ty> {
    read_any_width(context, ty, index_width).filter(|ty| ty.width() <= MAX_WIDTH)
}

fn read_any_width(context: &Context, ty: ir::Type, index_width: u32) -> Option<Ty> {
    let is_in_memory = matches!(context.type_kind(ty), TypeKind::MemRef { .. });
    Some(match *context.type_kind(if is_in_memory { ty } else { context.element_type(ty) }) {
        TypeKind::Integer { width: width @ 1..=128, signedness: Signedness::Signless } => Ty::Integer(width),
        TypeKind::Index => Ty::Index(index_width),
        TypeKind::Float(FloatKind::F16) => Ty::Float(Format::F16),
        TypeKind::Float(FloatKind::BF16) => Ty::Float(Format::BF16),
        TypeKind::Float(FloatKind::F32) => Ty::Float(Format::F32),
        TypeKind::Float(FloatKind::F64) => Ty::Float(Format::F64),
        _ => return None,
    })
}

/// `attr` as terms. Of a constant that stores each element, that is the one at the position `lane`, if one is asked for.
pub(crate) fn read_attr<'t>(
    terms: &'t Terms,
    context: &Context,
    attr: ir::Attr,
    index_width: u32,
    lane: Option<usize>,
) -> Attr<'t> {
    let number = || {
        let ty = read_any_width(context, context.attr_type(attr)?, index_width)?;
        let bits = match context.attr_kind(context.splat_element(attr)) {
            AttrKind::Integer { bits, .. } | AttrKind::Float { bits, .. } => bits.to_u128(),
            _ => context.dense_values(attr).and_then(|mut all| all.nth(lane?.checked_rem(all.len())?))?.to_u128(),
        };
        Some(Attr::Number(Value::new(ty, terms.constant(ty.sort(), bits?))))
    };
    number().unwrap_or_else(|| {
        let text = context.attr_text(attr);
        let kind =
            [OVERFLOW, FASTMATH].into_iter().find(|kind| text.starts_with(&format!("#arith.{}<", kind.mnemonic)));
        let has = |name: &str| terms.truth(context.has_flag(attr, name) == Some(true));
        kind.map_or_else(|| Attr::Other(text.into()), |kind| Attr::Flags(Flags::new(kind, has)))
    })
}

/// The real types and attributes that texts stand for. A pattern is run many times, and each is parsed once.
#[derive(Default)]
pub(crate) struct Parsed {
    types: HashMap<Text, Option<ir::Type>>,
    attrs: HashMap<Text, Option<ir::Attr>>,
}

impl Parsed {
    pub(crate) fn ty(&mut self, context: &mut Context, text: &str) -> Option<ir::Type> {
        *self.types.entry_ref(text).or_insert_with(|| context.parse_type(text).ok())
    }

    pub(crate) fn attr(&mut self, context: &mut Context, text: &str) -> Option<ir::Attr> {
        *self.attrs.entry_ref(text).or_insert_with(|| context.parse_attr(text).ok())
    }
}

/// How MLIR writes the number of type `ty` with these bits, without the type.
pub(crate) fn number_text(ty: Ty, bits: u128) -> String {
    let spare = 128 - ty.width();
    match ty {
        Ty::BOOL => (bits == 1).to_string(),
        Ty::Integer(_) | Ty::Index(_) => ((bits << spare).cast_signed() >> spare).to_string(),
        Ty::Float(format) => {
            let number = FloatKind::from_keyword(&ty.to_string()).and_then(|kind| kind.decode(bits));
            let digits = number.filter(|number| number.is_finite()).map(|number| match format {
                Format::F64 => format!("{number:?}"),
                _ => format!("{:?}", number as f32),
            });
            let with_point = |digits: String| if digits.contains('.') { digits } else { digits.replace('e', ".0e") };
            digits.map_or_else(|| format!("0x{bits:X}"), with_point)
        }
    }
}

/// How MLIR writes `attr`, given the value of each term in it. It is `None` if one is unknown.
pub(crate) fn attr_text<'t>(
    attr: &Attr<'t>,
    mut value_of: impl FnMut(crate::term::Term<'t>) -> Option<u128>,
) -> Option<String> {
    Some(match attr {
        Attr::Number(number) if value_of(number.poison)? == 1 => "#ub.poison".into(),
        Attr::Number(Value { ty: Ty::BOOL, term, .. }) => number_text(Ty::BOOL, value_of(*term)?),
        Attr::Number(Value { ty, term, .. }) => format!("{} : {ty}", number_text(*ty, value_of(*term)?)),
        Attr::Flags(Flags { kind, bits }) => {
            let mut names = Vec::new();
            for (&name, &bit) in kind.names.iter().zip(bits) {
                names.extend((value_of(bit)? == 1).then_some(name));
            }
            format!("#arith.{}<{}>", kind.mnemonic, if names.is_empty() { "none".into() } else { names.join(",") })
        }
        Attr::Other(text) => text.to_string(),
    })
}
