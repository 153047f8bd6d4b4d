//! The C++ classes and calls that MLIR's constraints are made of, each with the term that means the same.
//!
//! All C++ here is [`bare`](super::records::bare). A method is known only on the classes that its row lists, because a
//! dialect may give the same name another meaning.

use super::formula::Formula;
use super::types::between;

const SHAPED: &[&str] = &[
    "ShapedType",
    "VectorType",
    "TensorType",
    "RankedTensorType",
    "UnrankedTensorType",
    "BaseMemRefType",
    "MemRefType",
    "UnrankedMemRefType",
];
const ELEMENTS: &[&str] =
    &["ElementsAttr", "DenseElementsAttr", "DenseIntElementsAttr", "DenseFPElementsAttr", "DenseIntOrFPElementsAttr"];
const INTEGER_ARRAYS: &[&str] = &["DenseI8ArrayAttr", "DenseI16ArrayAttr", "DenseI32ArrayAttr", "DenseI64ArrayAttr"];
const INTEGER: &[&str] = &["IntegerAttr"];

/// A call, the classes that have it, and its meaning.
type Method = (&'static str, &'static [&'static str], &'static str);

const QUESTIONS: &[Method] = &[
    (".hasRank()", SHAPED, "ranked"),
    (".hasStaticShape()", SHAPED, "static"),
    (".isScalable()", &["VectorType"], "scalable"),
    (".getValue().isNegative()", INTEGER, "value < 0"),
    (".getValue().isNonNegative()", INTEGER, "value >= 0"),
    (".getValue().isStrictlyPositive()", INTEGER, "value > 0"),
    (".getValue().isPowerOf2()", INTEGER, "power-of-two"),
];

const MEASURES: &[Method] = &[
    (".getRank()", SHAPED, "rank"),
    (".getNumElements()", SHAPED, "size"),
    (".getStorageTypeIntegralWidth()", &["quant::QuantizedType"], "storage-width"),
    (".size()", &["ArrayAttr", "DenseArrayAttr"], "size"),
    (".getInt()", INTEGER, "value"),
];

const LISTS: &[Method] = &[(".getShape()", SHAPED, "each-dim"), (".asArrayRef()", INTEGER_ARRAYS, "each-value")];

/// The parts of `code` between each `mark` that is outside all brackets. `None` if the brackets do not pair up.
pub(super) fn split<'a>(code: &'a str, mark: &str) -> Option<Vec<&'a str>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && at >= start && code.as_bytes()[at..].starts_with(mark.as_bytes()) => {
                parts.push(&code[start..at]);
                start = at + mark.len();
            }
            _ => {}
        }
    }
    parts.push(&code[start..]);
    (depth == 0).then_some(parts)
}

/// The one type or attribute that an expression may speak of.
#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub(super) name: &'a str,
    pub(super) is_type: bool,
}

/// A type or an attribute that is reached from the variable.
pub(super) struct Place<'a> {
    pub(super) is_type: bool,
    /// The class that it was cast to, or nothing.
    pub(super) class: &'a str,
    /// The word for each step from the variable.
    steps: Vec<&'static str>,
}

impl<'a> Place<'a> {
    pub(super) fn of(code: &'a str, variable: Variable<'_>) -> Option<Self> {
        const LONGEST: usize = 1000;
        if code == variable.name {
            return Some(Self { is_type: variable.is_type, class: "", steps: Vec::new() });
        } else if code.len() > LONGEST {
            return None;
        }
        let Some((owner, method)) = code.strip_suffix("()").and_then(|call| call.rsplit_once('.')) else {
            let (class, argument) = between(code, "cast<", ")")?.split_once(">(")?;
            return Some(Self { class, ..Self::of(argument, variable)? });
        };
        let Self { class, mut steps, .. } = Self::of(owner, variable)?;
        let (step, class) = match (method, class) {
            ("getType", "IntegerAttr" | "FloatAttr" | "TypedAttr") => ("typed", ""),
            ("getType", _) if ELEMENTS.contains(&class) => ("typed", "ShapedType"),
            ("getElementType", _) if SHAPED.contains(&class) || class == "ComplexType" => ("element", ""),
            ("getValue", "TypeAttr") => ("type", ""),
            _ => return None,
        };
        steps.push(step);
        Some(Self { is_type: true, class, steps })
    }

    /// A formula about this place, as one about the variable.
    pub(super) fn wrap(&self, formula: Formula) -> Formula {
        self.steps.iter().rev().fold(formula, |inner, step| inner.of(step))
    }
}

/// The owner and the meaning of the call that `code` ends with.
fn method<'a>(code: &'a str, table: &[Method], variable: Variable<'_>) -> Option<(Place<'a>, &'static str)> {
    table.iter().find_map(|&(call, classes, meaning)| {
        let place = Place::of(code.strip_suffix(call)?, variable)?;
        classes.contains(&place.class).then_some((place, meaning))
    })
}

/// Only a plain decimal number is taken, since `010` is 8.
fn number(code: &str) -> Option<i64> {
    code.parse().ok().filter(|number: &i64| number.to_string() == code)
}

fn numbers(code: &str) -> Option<Vec<i64>> {
    let list = between(code, "ArrayRef<int64_t>(", ")").unwrap_or(code);
    between(list, "{", "}")?.split_terminator(',').map(number).collect()
}

/// The parts of a comparison with a number, such as `x>=2`.
pub(super) fn compared(code: &str) -> Option<(&str, &str, i64)> {
    let (left, bound) = code.split_at(code.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-').len());
    let operator = ["==", "!=", "<=", ">=", "<", ">"].into_iter().find(|operator| left.ends_with(operator))?;
    Some((left.strip_suffix(operator)?, operator, number(bound)?))
}

/// The meaning of `all_of(items, [](auto name) { return body; })` over numbers.
pub(super) fn each_number(items: &str, name: &str, body: &str, variable: Variable<'_>) -> Option<Formula> {
    let (place, word) = method(items, LISTS, variable)?;
    let (_, operator, bound) = compared(body).filter(|parts| parts.0 == name)?;
    Some(place.wrap(Formula::term(format!("{word} {operator} {bound}"))))
}

/// The meaning of a call, or of its comparison with a constant.
pub(super) fn call(code: &str, variable: Variable<'_>) -> Option<Formula> {
    let (place, formula) = if let Some((left, operator, bound)) = compared(code) {
        // C++ would make a negative bound unsigned beside some of these.
        let (place, word) = measure(left, variable).filter(|found| bound >= 0 || found.1 == "value")?;
        (place, Formula::term(format!("{word} {operator} {bound}")))
    } else if let Some((place, meaning)) = method(code, QUESTIONS, variable) {
        (place, Formula::term(meaning))
    } else if let Some(arguments) = between(code, "is_contained(", ")") {
        let [list, item] = split(arguments, ",")?[..] else { return None };
        let (place, word) = measure(item, variable)?;
        (place, Formula::either(numbers(list)?.iter().map(|number| Formula::term(format!("{word} == {number}")))))
    } else if let Some((owner, list)) = code.split_once(".getShape()==") {
        let (place, sizes) =
            (Place::of(owner, variable).filter(|place| SHAPED.contains(&place.class))?, numbers(list)?);
        let dims = sizes.iter().enumerate().map(|(axis, size)| format!("dim({axis}) == {size}"));
        (place, Formula::all([format!("rank == {}", sizes.len())].into_iter().chain(dims).map(Formula::term))?)
    } else if let Some((owner, rest)) =
        code.split_once(".getValue().").filter(|parts| parts.0.starts_with("cast<IntegerAttr>"))
    {
        (Place::of(owner, variable).filter(|place| place.class == "IntegerAttr")?, enum_case(rest)?)
    } else {
        let (owner, question) = code.rsplit_once('.')?;
        (Place::of(owner, variable).filter(|place| place.is_type)?, type_question(question)?)
    };
    Some(place.wrap(formula))
}

fn measure<'a>(code: &'a str, variable: Variable<'_>) -> Option<(Place<'a>, String)> {
    let Some((owner, axis)) = code.strip_suffix(')').and_then(|call| call.split_once(".getDimSize(")) else {
        return method(code, MEASURES, variable).map(|(place, word)| (place, word.to_owned()));
    };
    let axis = match axis.strip_prefix(owner).and_then(|rest| rest.strip_prefix(".getRank()+")) {
        Some(from_end) => number(from_end).filter(|&axis| axis < 0)?,
        None => number(axis).filter(|&axis| axis >= 0)?,
    };
    Some((Place::of(owner, variable).filter(|place| SHAPED.contains(&place.class))?, format!("dim({axis})")))
}

/// The tests of an integer's `APInt` that enums make: for one case, and for bits that belong to no flag.
fn enum_case(code: &str) -> Option<Formula> {
    if let Some((width, value)) = between(code, "eq(APInt(", "))").and_then(|both| both.split_once(',')) {
        let unused = 64 - number(width).filter(|width| (1..=64).contains(width))?;
        return Some(Formula::term(format!("value == {}", number(value)? << unused >> unused)));
    }
    let mut flags = between(code, "getZExtValue()&(~(", "))")?.split('|');
    let all = flags.try_fold(0, |all, flag| Some(all | u64::try_from(number(flag.strip_suffix('u')?)?).ok()?))?;
    // Where every flag fits `unsigned`, so does the complement.
    Some(Formula::term(format!("has-bits({})", u32::try_from(all).map_or(!all, |all| (!all).into()))))
}

/// The meaning of a method that every type has.
fn type_question(call: &str) -> Option<Formula> {
    let (name, argument) = call.strip_suffix(')')?.split_once('(')?;
    if let Some(width) = number(argument) {
        let prefixes: &[&str] = match name {
            "isInteger" => &["i", "si", "ui"],
            "isSignlessInteger" => &["i"],
            "isSignedInteger" => &["si"],
            "isUnsignedInteger" => &["ui"],
            _ => return None,
        };
        return Some(Formula::either(prefixes.iter().map(|prefix| Formula::term(format!("{prefix}{width}")))));
    }
    Some(Formula::one_of(match name {
        _ if !argument.is_empty() => return None,
        "isInteger" => "integer",
        "isSignlessInteger" => "signless",
        "isSignedInteger" => "signed",
        "isUnsignedInteger" => "unsigned",
        "isIntOrIndex" => "integer | index",
        "isIntOrFloat" => "integer | float",
        "isIntOrIndexOrFloat" => "integer | index | float",
        "isSignlessIntOrIndex" => "signless | index",
        "isSignlessIntOrFloat" => "signless | float",
        "isSignlessIntOrIndexOrFloat" => "signless | index | float",
        "hasTrait<ValueSemantics>" => "value-semantics",
        "isIndex" | "isFloat" | "isF16" | "isBF16" | "isTF32" | "isF32" | "isF64" | "isF80" | "isF128" => {
            return Some(Formula::term(name["is".len()..].to_ascii_lowercase()));
        }
        _ => return None,
    }))
}

/// What `isa` means for a builtin container or attribute.
pub(super) fn class(name: &str, is_type: bool) -> Option<Formula> {
    let parts: &[&str] = match (is_type, name) {
        (true, "ShapedType") => &["shaped"],
        (true, "VectorType") => &["vector"],
        (true, "FixedVectorType") => &["vector", "not(scalable)"],
        (true, "ScalableVectorType") => &["vector", "scalable"],
        (true, "TensorType") => &["tensor"],
        (true, "RankedTensorType") => &["tensor", "ranked"],
        (true, "UnrankedTensorType") => &["tensor", "not(ranked)"],
        (true, "BaseMemRefType") => &["memref"],
        (true, "MemRefType") => &["memref", "ranked"],
        (true, "UnrankedMemRefType") => &["memref", "not(ranked)"],
        (true, "ComplexType") => &["complex"],
        (true, "quant::QuantizedType") => &["quantized"],
        (true, "Type") | (false, "Attribute") => &[],
        (true, _) => return None,
        (_, "UnitAttr") => &["unit"],
        (_, "BoolAttr") => &["bool"],
        (_, "IntegerAttr") => &["integer"],
        (_, "FloatAttr") => &["float"],
        (_, "StringAttr") => &["string"],
        (_, "TypeAttr") => &["type"],
        (_, "TypedAttr") => &["typed"],
        (_, "ArrayAttr") => &["array"],
        (_, "DictionaryAttr") => &["dictionary"],
        (_, "SymbolRefAttr") => &["symbol"],
        (_, "FlatSymbolRefAttr") => &["flat-symbol"],
        (_, "AffineMapAttr") => &["affine-map"],
        (_, "IntegerSetAttr") => &["affine-set"],
        (_, "StridedLayoutAttr") => &["strided"],
        (_, "LocationAttr") => &["location"],
        (_, "ElementsAttr") => &["elements"],
        (_, "DenseElementsAttr") => &["dense | dense-strings"],
        (_, "DenseIntOrFPElementsAttr") => &["dense"],
        (_, "DenseIntElementsAttr") => &["dense", "typed(element(integer | index))"],
        (_, "DenseFPElementsAttr") => &["dense", "typed(element(float))"],
        (_, "DenseStringElementsAttr") => &["dense-strings"],
        (_, "DenseResourceElementsAttr") => &["dense-resource"],
        (_, "SparseElementsAttr") => &["sparse"],
        (_, "DenseArrayAttr") => &["dense-array"],
        (_, "DenseBoolArrayAttr") => &["dense-array(i1)"],
        (_, "DenseI8ArrayAttr") => &["dense-array(i8)"],
        (_, "DenseI16ArrayAttr") => &["dense-array(i16)"],
        (_, "DenseI32ArrayAttr") => &["dense-array(i32)"],
        (_, "DenseI64ArrayAttr") => &["dense-array(i64)"],
        (_, "DenseF32ArrayAttr") => &["dense-array(f32)"],
        (_, "DenseF64ArrayAttr") => &["dense-array(f64)"],
        _ => return None,
    };
    Formula::all(parts.iter().map(|&part| if part.contains('(') { Formula::term(part) } else { Formula::one_of(part) }))
}
