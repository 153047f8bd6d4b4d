//! Reads a type constraint from its C++ predicate. The result admits at least what the predicate does.

use super::header::Header;
use super::records::{MAX_DEPTH, Record, Records};
use crate::dialect::constraint::{Constraint, Container};
use crate::lex::is_keyword;

/// A wider choice says little to a reader, and is given up for `any`.
const MAX_SPELLING: usize = 400;
/// A longer constraint gets a name.
const MAX_INLINE: usize = 48;

/// How a `.dialect` file spells the constraint of `record`.
pub(super) fn constraint_text(record: Record<'_>, header: &mut Header) -> String {
    let text = constraint(record, header).to_string();
    if text.len() <= MAX_INLINE {
        return text;
    }
    header.declare("constraint", record.given_name().unwrap_or("types"), format!(" = {text}")).unwrap_or("any".into())
}

pub(super) fn constraint(record: Record<'_>, header: &mut Header) -> Constraint {
    let predicate = || record.record("predicate").map_or(Constraint::Any, |predicate| read(predicate, header, 0));
    built(&record.code("builderCall"), record.all).unwrap_or_else(predicate)
}

/// The type that a builder makes, where the predicate says too little: short vectors, and LLVM's pointers.
fn built(code: &str, all: &Records) -> Option<Constraint> {
    if let Some(space) = between(code, "$_builder.getType<LLVM::LLVMPointerType>(", ")") {
        let data = match space.parse::<u32>().ok()? {
            0 => "ptr".to_owned(),
            space => format!("ptr<{space}>"),
        };
        return Some(Constraint::Dialect { dialect: "llvm".into(), data: data.into(), open: false });
    }
    let (length, element) = between(code, "VectorType::get({", ")")?.split_once("},$_builder.get")?;
    let scalar = match (between(element, "IntegerType(", ")"), between(element, "Type<", ">()")) {
        (Some(width), _) => format!("i{width}"),
        (_, Some(name)) => class(name, all)?.to_string(),
        _ => element.strip_suffix("Type()")?.to_ascii_lowercase(),
    };
    Constraint::vector(length, &scalar)
}

pub(super) fn between<'a>(text: &'a str, prefix: &str, suffix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix)?.strip_suffix(suffix)
}

fn read(predicate: Record<'_>, header: &mut Header, depth: usize) -> Constraint {
    if let Some(known) = header.predicates.get(predicate.name) {
        return known.clone();
    }
    let children = predicate.records("children");
    let mut found = match predicate.record("kind").map(|kind| kind.name) {
        _ if depth > MAX_DEPTH => Constraint::Any,
        None => leaf(&predicate.code("predExpr"), predicate.all).unwrap_or(Constraint::Any),
        Some("PredCombinerOr") => either(children.map(|child| read(child, header, depth + 1))),
        Some("PredCombinerAnd") => both(predicate, header, depth + 1),
        Some(_) => Constraint::Any,
    };
    if found.to_string().len() > MAX_SPELLING {
        found = Constraint::Any;
    }
    header.predicates.insert(predicate.name.to_owned(), found.clone());
    found
}

fn either(choices: impl Iterator<Item = Constraint>) -> Constraint {
    let mut all = Vec::new();
    for choice in choices {
        let parts = if let Constraint::Either(parts) = &choice { parts } else { std::slice::from_ref(&choice) };
        for part in parts {
            if *part == Constraint::Any || all.len() > MAX_SPELLING {
                return Constraint::Any;
            } else if !all.contains(part) {
                all.push(part.clone());
            }
        }
    }
    if all.len() > 1 { Constraint::Either(all.into()) } else { all.pop().unwrap_or(Constraint::Any) }
}

/// The first demand of a conjunction that is understood, with what another demands of a container's elements.
fn both(predicate: Record<'_>, header: &mut Header, depth: usize) -> Constraint {
    let (mut outer, mut element) = (Constraint::Any, Constraint::Any);
    for child in predicate.records("children") {
        match element_predicate(child) {
            Some(inner) => element = read(inner, header, depth),
            None if outer == Constraint::Any => outer = read(child, header, depth),
            None => {}
        }
    }
    match outer {
        Constraint::Of(container, inner) if *inner == Constraint::Any => Constraint::Of(container, Box::new(element)),
        outer => outer,
    }
}

/// The predicate that `predicate` applies to a container's element type, if that is all it does.
fn element_predicate(predicate: Record<'_>) -> Option<Record<'_>> {
    let takes_element = |code: &str| {
        ["ShapedType", "VectorType", "ComplexType"]
            .iter()
            .any(|class| code == format!("cast<{class}>($_self).getElementType()"))
    };
    let child = predicate.records("children").next()?;
    if takes_element(&predicate.code("replacement")) && predicate.text("pattern") == Some("$_self") {
        return Some(child);
    }
    let is_lambda = between(&predicate.code("suffix"), ";}(", ")").is_some_and(takes_element);
    child.records("children").next().filter(|_| is_lambda && child.code("replacement") == "elementType")
}

fn leaf(code: &str, all: &Records) -> Option<Constraint> {
    let code = between(code, "(", ")")?;
    if let Some(classes) = between(code, "isa<", ">($_self)") {
        return Some(either(classes.split(',').map(|name| class(name, all).unwrap_or(Constraint::Any))));
    }
    let (method, width) = between(code, "$_self.is", ")")?.split_once('(')?;
    let words: &[&str] = match (method, width) {
        ("SignlessInteger", "") => &["signless"],
        ("SignedInteger", "") => &["signed"],
        ("UnsignedInteger", "") => &["unsigned"],
        ("SignlessInteger", _) => &[&format!("i{width}")],
        ("SignedInteger", _) => &[&format!("si{width}")],
        ("UnsignedInteger", _) => &[&format!("ui{width}")],
        ("Integer", _) => &["integer"],
        ("SignlessIntOrIndex", "") => &["signless", "index"],
        ("SignlessIntOrFloat", "") => &["signless", "float"],
        ("IntOrIndex", "") => &["integer", "index"],
        ("Index" | "F16" | "BF16" | "TF32" | "F32" | "F64" | "F80" | "F128", "") => &[&method.to_ascii_lowercase()],
        _ => return None,
    };
    Some(either(words.iter().map(|word| Constraint::from_word(word).unwrap_or(Constraint::Any))))
}

/// The types of a C++ class.
pub(super) fn class(name: &str, all: &Records) -> Option<Constraint> {
    let container = |container| Some(Constraint::Of(container, Box::new(Constraint::Any)));
    match name.strip_suffix("Type").unwrap_or(name) {
        "Vector" | "FixedVector" | "ScalableVector" => container(Container::Vector),
        "Tensor" | "RankedTensor" | "UnrankedTensor" => container(Container::Tensor),
        "MemRef" | "BaseMemRef" | "UnrankedMemRef" => container(Container::MemRef),
        "Complex" => container(Container::Complex),
        word @ ("Integer" | "Index" | "Float" | "None" | "Function" | "Tuple") => {
            Constraint::from_word(&word.to_ascii_lowercase())
        }
        "BFloat16" => Constraint::from_word("bf16"),
        "FloatTF32" => Constraint::from_word("tf32"),
        word => {
            word.strip_prefix("Float").and_then(|format| Constraint::from_word(&format!("f{format}"))).or_else(|| {
                let name = name.trim_start_matches("::");
                let definition = all.instances("TypeDef").find(|definition| definition.code("cppType") == name)?;
                let dialect =
                    definition.dialect("dialect").filter(|&dialect| dialect != "builtin" && is_keyword(dialect))?;
                let mnemonic = definition.text("mnemonic").filter(|mnemonic| is_keyword(mnemonic))?;
                let open = definition.dag_len("parameters") > 0 || definition.flag("hasCustomAssemblyFormat");
                Some(Constraint::Dialect { dialect: dialect.into(), data: mnemonic.into(), open })
            })
        }
    }
}
