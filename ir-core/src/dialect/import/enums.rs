//! Reads an enum's cases and the attribute that stores them, and declares the enum.

use super::attributes::dialect_name;
use super::header::{Header, wrapped};
use super::records::{Record, bare};
use super::types::between;
use crate::dialect::enums::{Enum, Spelled, Storage};
use crate::lex::is_keyword;

/// The number of bits in the enum `info`. Older MLIRs have no `bitwidth`, and give it only as a type.
pub(super) fn width(info: Record<'_>) -> Option<u32> {
    let of_attribute = || info.record("baseAttrClass")?.record("valueType")?.number("bitwidth");
    let underlying = || info.text("underlyingType")?.split_once("int")?.1.strip_suffix("_t")?.parse().ok();
    let width = info.number("bitwidth").or_else(of_attribute).or_else(underlying)?;
    u32::try_from(width).ok().filter(|width| (1..=64).contains(width))
}

fn case_bits(info: Record<'_>, case: Record<'_>) -> Option<u64> {
    Some(case.number("value")? as u64 & u64::MAX >> (64 - width(info)?))
}

/// The value of C++ such as `Mode::Fast` or `Flags::a | Flags::b`.
pub(super) fn value(info: Record<'_>, code: &str) -> Option<u64> {
    let cases = || info.records("enumerants");
    if code == "{}" {
        return (info.text("separator").is_some() || cases().any(|case| case_bits(info, case) == Some(0))).then_some(0);
    }
    code.split('|').try_fold(0, |value, term| {
        let path = term.trim().trim_start_matches("::");
        let symbol = path.rsplit("::").next().filter(|_| path.split("::").all(is_keyword))?;
        Some(value | case_bits(info, cases().find(|case| case.text("symbol") == Some(symbol))?)?)
    })
}

/// The record that lists the cases of the attribute `record`.
pub(super) fn enum_info(record: Record<'_>) -> Option<Record<'_>> {
    if record.is("EnumAttrInfo") {
        return Some(record);
    }
    record.record("enum").filter(|_| record.is("EnumAttr")).or_else(|| {
        // An attribute that wraps an enum by hand names only its C++ type, which two namespaces may both have.
        let written = bare(record.lone_string_argument("parameters")?);
        let class = written.rsplit("::").next()?;
        let all = record.all.instances("EnumInfo").chain(record.all.instances("EnumAttrInfo"));
        let named: Vec<_> = all.filter(|info| info.text("className") == Some(class)).collect();
        let first = *named.first()?;
        if named.iter().all(|info| info.code("cppType") == first.code("cppType")) {
            return Some(first);
        }
        let nearby = format!("{}::{written}", record.code("cppNamespace"));
        [nearby, written].iter().find_map(|full| named.iter().copied().find(|info| info.code("cppType") == *full))
    })
}

pub(super) fn enumeration(record: Record<'_>) -> Option<Enum> {
    let info = enum_info(record)?;
    let storage = if record.is("EnumAttrInfo") {
        Storage::Integer { width: width(info)? }
    } else {
        let (dialect, mnemonic) = dialect_name(record)?;
        let format = record.code("assemblyFormat");
        let inner = between(format.trim_start_matches("``"), "`<`", "`>`");
        let angled =
            inner.unwrap_or(&format).strip_prefix('$').filter(|name| is_keyword(name)).map(|_| inner.is_some())?;
        Storage::Dialect { dialect: dialect.into(), mnemonic: mnemonic.into(), angled }
    };
    let cases =
        info.records("enumerants").map(|case| Some((case.text("str").unwrap_or("").into(), case_bits(info, case)?)));
    Some(Enum {
        storage,
        separator: info.text("separator").map(Into::into),
        cases: cases.collect::<Option<_>>()?,
        spelled: Spelled::Plain,
    })
}

pub(super) fn declare(record: Record<'_>, cases: &Enum, header: &mut Header) -> Option<String> {
    let mut text = match &cases.storage {
        Storage::Integer { width } => format!("\n  stored i{width}"),
        Storage::Dialect { dialect, mnemonic, angled: true } => format!("\n  stored #{dialect}.{mnemonic}<...>"),
        Storage::Dialect { dialect, mnemonic, angled: false } => format!("\n  stored #{dialect}<{mnemonic} ...>"),
    };
    if let Some(separator) = &cases.separator {
        text += &format!("\n  flags \"{separator}\"");
    }
    let mut next = 0;
    let spelled = cases.cases.iter().map(|(name, value)| {
        let name = if is_keyword(name) { name.to_string() } else { format!("\"{name}\"") };
        let follows = std::mem::replace(&mut next, value.wrapping_add(1)) == *value && cases.separator.is_none();
        if follows { name } else { format!("{name}={value}") }
    });
    text += &wrapped("cases", spelled);
    header.declare("enum", record.given_name().or(enum_info(record)?.text("className"))?, text)
}
