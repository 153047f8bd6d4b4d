//! Reads an inherent attribute's sort and default, and declares its enum.

use super::header::{Header, wrapped};
use super::records::{MAX_DEPTH, Record};
use super::types::{self, between};
use crate::dialect::enums::{Enum, Storage};
use crate::text::is_keyword;

/// What follows an attribute's name on its line, and why its default is missing if it is.
pub(super) fn declaration(name: &str, record: Record<'_>, header: &mut Header) -> (String, Option<String>) {
    let sort = sort(record, header, 0);
    // MLIR fills in no default for an attribute that is also optional.
    if record.flag("isOptional") || sort == "unit" {
        return (format!("optional {sort}"), None);
    }
    let Some(code) = record.text("defaultValue") else { return (sort, None) };
    match default(base(record), &sort, code.trim()) {
        Some(value) => (format!("{sort} = {value}"), None),
        None => (format!("optional {sort}"), Some(format!("the default of `{name}` is written in C++"))),
    }
}

/// The same for a property that is no attribute in C++. In generic form it is one all the same.
pub(super) fn property_declaration(record: Record<'_>) -> String {
    let stored = record.record("enum").filter(|_| !record.flag("storeInCustomAttribute"));
    let default = stored.and_then(|info| {
        Some(format!("any = {} : i{}", case_value(info, record.text("defaultValue")?)?, info.number("bitwidth")?))
    });
    default.unwrap_or("optional any".into())
}

/// The attribute that `record` makes optional, confines or gives a default.
fn base(record: Record<'_>) -> Record<'_> {
    let wrapped = |record: &Record<'_>| !record.is("TypedArrayAttrBase");
    let chain = std::iter::successors(Some(record), |record| record.record("baseAttr").filter(|_| wrapped(record)));
    let base = chain.take(MAX_DEPTH).last().unwrap_or(record);
    if base.is("AttrDef") || !base.is("DialectAttr") {
        return base;
    }
    // This only stands for a dialect's attribute, which may be defined by another record.
    base.all
        .instances("AttrDef")
        .find(|definition| definition.code("cppType") == base.code("storageType"))
        .unwrap_or(base)
}

fn sort(record: Record<'_>, header: &mut Header, depth: usize) -> String {
    let record = base(record);
    if let Some(name) = enumeration(record).and_then(|cases| declare(record, &cases, header)) {
        return name;
    }
    // A custom form leaves out an attribute's type exactly if that can be built.
    let mut numeric = |word: &str| {
        let built = record.record("valueType").filter(|ty| ty.text("builderCall").is_some());
        match built.map(|ty| types::constraint(ty, header)).filter(|ty| ty.is_buildable()) {
            Some(ty) => format!("{word}({ty})"),
            None => word.to_owned(),
        }
    };
    let storage = record.code("storageType");
    let word = match storage.strip_suffix("Attr").unwrap_or("") {
        "Integer" => return numeric("integer"),
        "Float" => return numeric("float"),
        "Array" => match record.record("elementAttr").filter(|_| depth < 4) {
            Some(element) => {
                return format!("array({})", sort(element, header, depth + 1)).replace("array(any)", "array");
            }
            None => "array",
        },
        "String" if record.name == "SymbolNameAttr" => "symbol-name",
        "String" => "string",
        "Unit" => "unit",
        "Bool" => "bool",
        "Type" => "type",
        "Typed" => "typed",
        "Dictionary" => "dictionary",
        "SymbolRef" => "symbol",
        "FlatSymbolRef" => "flat-symbol",
        "AffineMap" => "affine-map",
        "Elements" | "DenseElements" | "DenseIntElements" | "DenseFPElements" | "DenseIntOrFPElements" => "elements",
        "DenseBoolArray" => "dense-array(i1)",
        other => match between(other, "Dense", "Array").filter(|element| !element.is_empty()) {
            Some(element) => return format!("dense-array({})", element.to_ascii_lowercase()),
            None => {
                return dialect_name(record)
                    .map_or("any".into(), |(dialect, mnemonic)| format!("#{dialect}.{mnemonic}"));
            }
        },
    };
    word.into()
}

/// The dialect and the mnemonic of an attribute that a dialect defines.
fn dialect_name(record: Record<'_>) -> Option<(&str, &str)> {
    let (dialect, mnemonic) = (record.dialect("dialect")?, record.text("mnemonic")?);
    (record.is("AttrDef") && dialect != "builtin" && is_keyword(dialect) && is_keyword(mnemonic))
        .then_some((dialect, mnemonic))
}

fn case_bits(info: Record<'_>, case: Record<'_>) -> Option<u64> {
    let width = info.number("bitwidth").filter(|width| (1..=64).contains(width))?;
    Some(case.number("value")? as u64 & u64::MAX >> (64 - width))
}

/// The value of C++ such as `Mode::Fast`.
fn case_value(info: Record<'_>, code: &str) -> Option<u64> {
    if code == "{}" {
        return Some(0);
    }
    code.split('|').try_fold(0, |value, term| {
        let symbol = term.trim().rsplit("::").next()?;
        Some(value | case_bits(info, info.records("enumerants").find(|case| case.text("symbol") == Some(symbol))?)?)
    })
}

/// The record that lists the cases of the attribute `record`.
fn enum_info(record: Record<'_>) -> Option<Record<'_>> {
    if record.is("EnumAttrInfo") {
        return Some(record);
    }
    record.record("enum").filter(|_| record.is("EnumAttr")).or_else(|| {
        // An attribute that wraps an enum by hand names only its C++ type.
        let class = record.lone_string_argument("parameters")?.rsplit("::").next()?;
        record.all.instances("EnumInfo").find(|info| info.text("className") == Some(class))
    })
}

fn enumeration(record: Record<'_>) -> Option<Enum> {
    let info = enum_info(record)?;
    let storage = if record.is("EnumAttrInfo") {
        Storage::Integer { width: u32::try_from(info.number("bitwidth")?).ok()? }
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
    Some(Enum { storage, separator: info.text("separator").map(Into::into), cases: cases.collect::<Option<_>>()? })
}

fn declare(record: Record<'_>, cases: &Enum, header: &mut Header) -> Option<String> {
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

/// The text of the attribute that the C++ `code` stands for.
fn default(record: Record<'_>, sort: &str, code: &str) -> Option<String> {
    if let Some(cases) = enumeration(record) {
        let value = case_value(enum_info(record)?, code)?;
        return Some(match &cases.storage {
            Storage::Integer { width } => format!("{value} : i{width}"),
            Storage::Dialect { dialect, .. } => format!("#{dialect}<{}>", cases.data(value)),
        });
    }
    let (word, ty) = sort.split_once('(').map_or((sort, ""), |(word, rest)| (word, rest.trim_end_matches(')')));
    let listed = between(code, "{", "}").map(str::trim);
    let number = || match between(code, "static_cast<", ")")
        .and_then(|cast| cast.split_once(">("))
        .map_or(code, |cast| cast.1)
    {
        "{}" | "false" => Some(0),
        "true" => Some(1),
        digits => digits.trim_end_matches(['u', 'U', 'l', 'L']).parse::<i64>().ok(),
    };
    Some(match word {
        "bool" => (number()? != 0).to_string(),
        "integer" if !ty.is_empty() => format!("{} : {ty}", number()?),
        "float" if !ty.is_empty() => {
            // MLIR wants a point in every float.
            format!(
                "{:.17e} : {ty}",
                code.trim_end_matches(['f', 'F']).parse::<f64>().ok().filter(|value| value.is_finite())?
            )
        }
        "string" | "symbol-name" if listed == Some("") => "\"\"".into(),
        "string" | "symbol-name" if between(code, "\"", "\"").is_some_and(|text| !text.contains(['"', '\\', '\n'])) => {
            code.into()
        }
        "dictionary" if listed == Some("") => "{}".into(),
        "array" if listed == Some("") => "[]".into(),
        "dense-array" if listed == Some("") => format!("array<{ty}>"),
        "dense-array" | "array" => {
            let numbers = listed?.split(',').map(|item| item.trim().parse::<i64>().ok()).collect::<Option<Vec<_>>>()?;
            let suffix = if word == "array" { format!(" : {}", ty.strip_prefix("integer(")?) } else { String::new() };
            let items = numbers.iter().map(|number| format!("{number}{suffix}")).collect::<Vec<_>>().join(", ");
            if word == "array" { format!("[{items}]") } else { format!("array<{ty}: {items}>") }
        }
        _ => return None,
    })
}
