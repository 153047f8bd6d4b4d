//! Turns the C++ of a default into the text of the attribute that MLIR builds from it, where that is certain.

use super::enums::{enum_info, enumeration};
use super::numbers::{INT64, IntType, Number};
use super::records::Record;
use super::types::between;
use crate::dialect::constraint::Constraint;
use crate::{Signedness, TypeKind};

/// The attribute that `code` stands for. `record` defines the attribute, and `builder` is the C++ that makes it.
pub(super) fn text(record: Record<'_>, builder: &str, sort: &str, code: &str) -> Option<String> {
    if let Some(cases) = enumeration(record) {
        return Some(cases.attr_text(super::enums::value(enum_info(record)?, code)?));
    }
    let call = plain_call(builder)?;
    let (word, ty) = sort.split_once('(').map_or((sort, ""), |(word, rest)| (word, &rest[..rest.len() - 1]));
    let listed = between(code, "{", "}").map(str::trim);
    let items = |each: &dyn Fn(&str) -> Option<String>| {
        let items = listed?.strip_suffix(',').or(listed)?.split(',');
        Some(items.map(|item| each(item.trim())).collect::<Option<Vec<_>>>()?.join(", "))
    };
    Some(match (word, listed) {
        ("dictionary", Some("")) => "{}".into(),
        ("array", Some("")) => "[]".into(),
        ("dense-array", Some("")) => format!("array<{ty}>"),
        ("dense-array", _) => format!("array<{ty}: {}>", items(&|item| number(ty, call, item))?),
        ("array", _) => format!("[{}]", items(&|item| scalar(ty, call, item))?),
        ("string" | "symbol-name", Some("")) => "\"\"".into(),
        (_, Some("")) => scalar(sort, call, "0")?,
        _ => scalar(sort, call, code)?,
    })
}

/// The function that `builder` calls, if it is one of MLIR's and gets the default as it is.
fn plain_call(builder: &str) -> Option<&str> {
    let (function, arguments) = builder.strip_suffix("$0)")?.split_once('(')?;
    let is_mlirs = between(function, "$_builder.get", "Attr")
        .or_else(|| function.strip_suffix("Attr::get"))
        .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    (is_mlirs && (arguments.is_empty() || arguments.ends_with(',')) && !arguments.contains("$0")).then_some(function)
}

fn scalar(sort: &str, call: &str, code: &str) -> Option<String> {
    match sort {
        "bool" => Some(Number::read(code)?.to_bool().to_string()),
        "string" | "symbol-name" => {
            between(code, "\"", "\"").filter(|text| !text.contains(['"', '\\', '\n'])).map(|_| code.into())
        }
        _ => {
            let ty = between(sort, "integer(", ")").or_else(|| between(sort, "float(", ")"))?;
            let number = number(ty, call, code)?;
            Some(if ty == "i1" { number } else { format!("{number} : {ty}") })
        }
    }
}

/// `code` as a literal of type `ty`, once C++ has converted it to the parameter of `call`.
fn number(ty: &str, call: &str, code: &str) -> Option<String> {
    let number = Number::read(code)?;
    let (width, is_signed) = match Constraint::from_word(ty)? {
        Constraint::Exactly(TypeKind::Float(_)) => {
            let takes_float = call.contains("F32") || call.contains("F16");
            // MLIR wants a point in every float.
            return Some(format!("{:.17e}", if takes_float { number.to_float()?.into() } else { number.to_double() }));
        }
        Constraint::Exactly(TypeKind::Index) => (64, true),
        Constraint::Exactly(TypeKind::Integer { width: width @ 1.., signedness }) => {
            (width, signedness != Signedness::Unsigned)
        }
        _ => return None,
    };
    if call.contains("Bool") {
        return Some(number.to_bool().to_string());
    }
    // How a negative `int64_t` is widened depends on the builder.
    let value = number.to_integer(INT64).filter(|&value| width <= 64 || value >= 0)?;
    let value = IntType { width: width.min(64), is_signed }.wrap(value);
    Some(if ty == "i1" { (value != 0).to_string() } else { value.to_string() })
}
