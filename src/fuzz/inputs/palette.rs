//! The types and constants that inputs are made of: those at which patterns tend to fire, or to be wrong.

use pdlvm_ir::{Attr, AttrKind, Context, Dim, Type, TypeKind};

use super::Words;
use crate::fuzz::dice::Dice;

/// What stands before and after an element type.
pub(super) type Shape = (&'static str, &'static str);

pub(super) fn shape(dice: &mut Dice<'_, '_>) -> Shape {
    match dice.one_in(4) {
        false => ("", ""),
        true => (dice.among(["vector<4x", "tensor<2x3x", "vector<4x", "tensor<?x", "memref<4x", "vector<[2]x"]), ">"),
    }
}

/// A type, most often of this shape.
pub(super) fn ty(context: &mut Context, dice: &mut Dice<'_, '_>, words: &Words, usual: Shape) -> Option<Type> {
    if !words.types.is_empty() && dice.one_in(4) {
        return context.parse_type(&dice.pick(&words.types)?).ok();
    }
    let (before, after) = if dice.one_in(6) { shape(dice) } else { usual };
    let element =
        dice.among(["i32", "i32", "i64", "i8", "i16", "i1", "i1", "index", "f32", "f32", "f64", "f16", "bf16", "i128"]);
    context.parse_type(&format!("{before}{element}{after}")).ok()
}

/// Parameters for MLIR's types that do not take one type. A definition does not say what a type takes.
const PARAMETERS: [(&str, [&str; 2]); 9] = [
    ("!amx.tile", ["<16x16xf32>", "<16x64xi8>"]),
    ("!emitc.array", ["<4xi32>", "<2x3xf32>"]),
    ("!emitc.opaque", ["<\"a\">", "<\"b\">"]),
    ("!llvm.ptr", ["", "<1>"]),
    ("!llvm.struct", ["<(i32)>", "<(f32, f32)>"]),
    ("!ptr.ptr", ["<#ptr.generic_space>"; 2]),
    ("!tosa.shape", ["<2>", "<1>"]),
    ("!transform.op", ["<\"func.func\">", "<\"scf.for\">"]),
    ("!xegpu.tensor_desc", ["<8x16xf32>", "<16xi32>"]),
];

/// One of a definition's `examples`, with parameters where it leaves them open.
pub(super) fn example(dice: &mut Dice<'_, '_>, examples: &[String]) -> Option<String> {
    let text = dice.pick(examples)?;
    let Some((before, after)) = text.split_once("<...>") else { return Some(text) };
    let known = PARAMETERS.iter().find(|entry| before.ends_with(entry.0));
    Some([before, dice.among(known.map_or(["<i32>", "<f32>"], |entry| entry.1)), after].concat())
}

/// A constant of type `ty`: a number, a splat or several numbers, or else a string with that type.
pub(super) fn constant(context: &mut Context, dice: &mut Dice<'_, '_>, ty: Type) -> Option<Attr> {
    if let TypeKind::Vector { element, .. } | TypeKind::Tensor { element, shape: Some(_), .. } = *context.type_kind(ty)
        && !matches!(context.type_kind(ty), TypeKind::Tensor { shape: Some(shape), .. }
            if shape.iter().any(|&dim| matches!(dim, Dim::Dynamic | Dim::Fixed(0))))
        && let Some(element) = number(context, dice, element)
    {
        let splat = context.intern_attr(AttrKind::Splat { ty, element });
        return dice.one_in(3).then(|| mixed(context, dice, ty, element)).flatten().or(Some(splat));
    }
    number(context, dice, ty).or_else(|| {
        let bytes = dice.among(["a", "b"]).as_bytes().into();
        Some(context.intern_attr(AttrKind::String { ty, bytes }))
    })
}

/// A constant of a small, fixed shape, in which each element is `first` or one other number.
fn mixed(context: &mut Context, dice: &mut Dice<'_, '_>, ty: Type, first: Attr) -> Option<Attr> {
    let size = |dim: &Dim| if let Dim::Fixed(size @ ..=8) = *dim { Some(size) } else { None };
    let count: u64 = context.shape(ty).filter(|shape| shape.len() <= 2)?.iter().map(size).product::<Option<_>>()?;
    let element = context.element_type(ty);
    let (second, mut bytes) = (number(context, dice, element)?, Vec::new());
    let width = if let TypeKind::Float(kind) = context.type_kind(element) {
        kind.width()
    } else {
        context.int_width(element)?
    };
    for _ in 0..count {
        let (AttrKind::Integer { bits, .. } | AttrKind::Float { bits, .. }) =
            context.attr_kind(dice.among([first, second]))
        else {
            return None;
        };
        bytes.extend(bits.to_bytes(width.div_ceil(8).max(1) as usize));
    }
    Some(context.dense_attr(ty, bytes))
}

fn number(context: &mut Context, dice: &mut Dice<'_, '_>, ty: Type) -> Option<Attr> {
    if let TypeKind::Float(kind) = *context.type_kind(ty) {
        let special = match kind.keyword() {
            "f32" => ["0x7F800000", "0xFF800000", "0x7FC00000"],
            "f64" => ["0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"],
            "f16" => ["0x7C00", "0xFC00", "0x7E00"],
            _ => ["4.0", "0.25", "-2.0"],
        };
        let plain = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0"];
        let text = if dice.one_in(4) { dice.among(special) } else { dice.among(plain) };
        return context.parse_attr(&format!("{text} : {}", kind.keyword())).ok();
    }
    let width = context.int_width(ty).filter(|&width| width as usize <= 1 << 10)?;
    let least = i64::MIN >> (64 - width.clamp(1, 64));
    let value = match dice.below(4) {
        0 | 1 => dice.among([0, 1, -1]),
        2 => dice.among([2, 4, 8, 3]),
        _ => dice.among([least, !least, i64::from(width), i64::from(width) - 1, -2, 5, 7, 255]),
    };
    Some(context.int_attr(ty, value))
}

/// An attribute of any sort.
pub(super) fn attr(context: &mut Context, dice: &mut Dice<'_, '_>, words: &Words) -> Option<Attr> {
    let text = match dice.below(4) {
        0 if !words.attrs.is_empty() => dice.pick(&words.attrs)?.to_string(),
        0 | 1 => format!("{} : {}", dice.below(16), dice.among(["i64", "i64", "i64", "i32", "index"])),
        2 => dice
            .among([
                "#arith.overflow<nsw>",
                "#arith.overflow<nuw>",
                "#arith.overflow<nsw, nuw>",
                "#arith.fastmath<fast>",
                "#arith.fastmath<contract>",
                "#arith.fastmath<nnan,nsz>",
            ])
            .to_owned(),
        _ => dice
            .among([
                "unit",
                "true",
                "false",
                "\"a\"",
                "\"b\"",
                "i32",
                "@f",
                "@g",
                "[]",
                "[0, 1]",
                "{a = 1}",
                "array<i64: 0>",
                "array<i32: 1, 0>",
                "1.0 : f32",
                "affine_map<(d0) -> (d0)>",
            ])
            .to_owned(),
    };
    context.parse_attr(&text).ok()
}
