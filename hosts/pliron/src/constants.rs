//! Reads the types and attributes of patterns, which are spelled as MLIR prints them, as pliron's own.
//!
//! The README has the table. Only text that the pattern compiler has already checked gets here, but a `.pdlbc` could
//! hold anything, so all of it may fail and none of it recurses on the text.

use pdl_vm::HostError;
use pliron::attribute::AttrObj;
use pliron::builtin::attributes::{
    FPBFloatAttr, FPDoubleAttr, FPHalfAttr, FPSingleAttr, IdentifierAttr, IntegerAttr, OperandSegmentSizesAttr,
    StringAttr, TypeAttr, UnitAttr,
};
use pliron::builtin::types::{BF16Type, FP16Type, FP32Type, FP64Type, IntegerType, Signedness, UnitType};
use pliron::combine::{Parser, eof};
use pliron::context::Context;
use pliron::identifier::Identifier;
use pliron::parsable::{Parsable, parse_from_str};
use pliron::r#type::{TypeHandle, TypedHandle};
use pliron::utils::apfloat::Float;
use pliron::utils::apint::APInt;

pub(crate) fn read_type(ctx: &mut Context, text: &str) -> Result<TypeHandle, HostError> {
    if let Some(dialect_type) = text.strip_prefix('!') {
        return parse::<TypeHandle>(ctx, dialect_type);
    }
    Ok(match text {
        "f16" => FP16Type::get(ctx).into(),
        "bf16" => BF16Type::get(ctx).into(),
        "f32" => FP32Type::get(ctx).into(),
        "f64" => FP64Type::get(ctx).into(),
        "none" => UnitType::get(ctx).into(),
        _ => integer_type(ctx, text).ok_or_else(|| no_such("type", '!'))?.into(),
    })
}

pub(crate) fn read_attr(ctx: &mut Context, text: &str) -> Result<AttrObj, HostError> {
    match text.as_bytes().first() {
        Some(b'#') => parse::<AttrObj>(ctx, &text[1..]),
        Some(b'!') => Ok(TypeAttr::new(read_type(ctx, text)?).into()),
        _ => builtin_attr(ctx, text).ok_or_else(|| no_such("attribute", '#')),
    }
}

fn no_such(noun: &str, sigil: char) -> HostError {
    HostError::new(format!("pliron has no such built-in {noun}; write one in its own syntax as `{sigil}pliron<...>`"))
}

/// Has pliron read `dialect.name...`, `dialect<name...>` or `pliron<dialect.name...>`.
fn parse<T: Parsable<Arg = (), Parsed = T> + 'static>(ctx: &mut Context, text: &str) -> Result<T, HostError> {
    let text = match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
        Some(("pliron", whole)) => whole.to_owned(),
        Some((dialect, rest)) if !dialect.contains('.') => format!("{dialect}.{rest}"),
        _ => text.to_owned(),
    };
    parse_from_str(T::parser(()).skip(eof()), ctx, &text)
        .map_err(|error| HostError::new(error.err.to_string().split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn integer_type(ctx: &Context, text: &str) -> Option<TypedHandle<IntegerType>> {
    let (prefix, width) = text.split_once('i')?;
    let signedness = match prefix {
        "" => Signedness::Signless,
        "s" => Signedness::Signed,
        "u" => Signedness::Unsigned,
        _ => return None,
    };
    // MLIR's limit, without which one constant could ask for half a gigabyte.
    let width = width.parse().ok().filter(|width| (1..1 << 24).contains(width))?;
    Some(IntegerType::get(ctx, width, signedness))
}

fn builtin_attr(ctx: &mut Context, text: &str) -> Option<AttrObj> {
    if let Some(quoted) = text.strip_prefix('"') {
        return Some(StringAttr::new(unescape(quoted.strip_suffix('"')?)?).into());
    }
    if let Some(symbol) = text.strip_prefix('@') {
        return Some(IdentifierAttr::new(Identifier::try_from(symbol).ok()?).into());
    }
    if let Some(list) = text.strip_prefix("array<i32") {
        let sizes = list.strip_suffix('>')?.split([':', ',', ' ']).filter(|size| !size.is_empty());
        return Some(OperandSegmentSizesAttr(sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?).into());
    }
    let (number, ty) = match text {
        "unit" => return Some(UnitAttr.into()),
        "true" => ("1", "i1"),
        "false" => ("0", "i1"),
        _ => match text.split_once(" : ") {
            Some(parts) => parts,
            None => return Some(TypeAttr::new(read_type(ctx, text).ok()?).into()),
        },
    };
    Some(match ty {
        "f16" => FPHalfAttr(float(number)?).into(),
        "bf16" => FPBFloatAttr(float(number)?).into(),
        "f32" => FPSingleAttr(float(number)?).into(),
        "f64" => FPDoubleAttr(float(number)?).into(),
        _ => {
            let ty = integer_type(ctx, ty)?;
            let width = ty.deref(ctx).width() as usize;
            IntegerAttr::new(ty, APInt::from_str(number, width, 10).ok()?).into()
        }
    })
}

/// MLIR prints the bits in hexadecimal when decimal digits would not bring them back.
fn float<F: Float>(text: &str) -> Option<F> {
    match text.strip_prefix("0x") {
        Some(bits) => u128::from_str_radix(bits, 16).ok().map(F::from_bits),
        None => text.parse().ok(),
    }
}

/// MLIR prints a backslash as two, and any other awkward byte as a backslash and two hexadecimal digits.
fn unescape(mut text: &str) -> Option<String> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match escape.starts_with('\\') {
            true => (b'\\', 1),
            false => (u8::from_str_radix(escape.get(..2)?, 16).ok()?, 2),
        };
        bytes.push(byte);
        text = &escape[length..];
    }
    bytes.extend(text.bytes());
    String::from_utf8(bytes).ok()
}
