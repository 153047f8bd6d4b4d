//! Reads an inherent attribute's sort and default, and notes what it cannot be sure of.

use super::defaults;
use super::enums::{self, enumeration};
use super::header::Header;
use super::records::{MAX_DEPTH, Record};
use super::types::{self, between};
use crate::lex::is_keyword;

/// What follows an attribute's name on its line. What is missing from that is added to `gaps`.
pub(super) fn declaration(name: &str, record: Record<'_>, header: &mut Header, gaps: &mut Vec<String>) -> String {
    let sort = sort(record, header, 0);
    // MLIR fills in no default for an attribute that is also optional.
    if record.flag("isOptional") || sort == "unit" {
        return format!("optional {sort}");
    }
    let Some(code) = record.text("defaultValue") else { return sort };
    match defaults::text(base(record), &record.code("constBuilderCall"), &sort, code.trim()) {
        Some(value) => format!("{sort} = {value}"),
        None => without_default(name, &sort, gaps),
    }
}

/// The same for a property that is no attribute in C++. In generic form it is one all the same.
pub(super) fn property_declaration(name: &str, record: Record<'_>, gaps: &mut Vec<String>) -> String {
    let Some(code) = record.text("defaultValue") else { return "optional any".into() };
    let stored = record.record("enum").filter(|_| !record.flag("storeInCustomAttribute"));
    match stored.and_then(|info| Some((enums::value(info, code.trim())?, enums::width(info)?))) {
        Some((value, width)) => format!("any = {value} : i{width}"),
        None => without_default(name, "any", gaps),
    }
}

fn without_default(name: &str, sort: &str, gaps: &mut Vec<String>) -> String {
    gaps.push(format!("the default of `{name}` is written in C++"));
    format!("optional {sort}")
}

/// How a custom form's spelling of an attribute differs from that of its sort.
pub(super) enum OwnSpelling {
    /// MLIR reads only its own.
    Always,
    /// MLIR also reads the attribute in full, as `#dialect.name...`.
    Shortened,
}

/// Whether MLIR spells the attribute `record` in a way that its sort does not tell.
pub(super) fn own_spelling(record: Record<'_>, header: &mut Header) -> Option<OwnSpelling> {
    let record = base(record);
    if declared_enum(record, header).is_some() {
        return None;
    }
    let sort = sort(record, header, 0);
    let has_built_type = record.record("valueType").is_some_and(|ty| ty.text("builderCall").is_some());
    if record.is("EnumAttrInfo") || has_built_type && matches!(&*sort, "integer" | "float") {
        return Some(OwnSpelling::Always);
    }
    let format = record.code("assemblyFormat");
    let format = format.trim_start_matches("``").trim_start_matches('(');
    (sort.starts_with('#') && !format.is_empty() && !format.starts_with("`<`")).then_some(OwnSpelling::Shortened)
}

fn declared_enum(record: Record<'_>, header: &mut Header) -> Option<String> {
    enums::declare(record, &enumeration(record)?, header)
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
    if let Some(name) = declared_enum(record, header) {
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
pub(super) fn dialect_name(record: Record<'_>) -> Option<(&str, &str)> {
    let (dialect, mnemonic) = (record.dialect("dialect")?, record.text("mnemonic")?);
    (record.is("AttrDef") && dialect != "builtin" && is_keyword(dialect) && is_keyword(mnemonic))
        .then_some((dialect, mnemonic))
}
