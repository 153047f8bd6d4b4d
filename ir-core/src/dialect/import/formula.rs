//! A [condition](crate::Condition) while it is put together, with the rules that keep it exact and short.
//!
//! pdlvm keeps a dialect's type as text, so it knows neither that type's interfaces nor its shape. A formula is refused
//! where that would make it admit too much, or would hide the very type that it names.

use std::fmt;

#[derive(Clone, PartialEq)]
pub(super) enum Formula {
    /// A term with no condition inside it, such as `i32` or `rank == 2`.
    Term(String),
    /// A word with a condition in brackets, such as `tensor(...)` or `not(...)`.
    Of(&'static str, Box<Formula>),
    All(Vec<Formula>),
    Either(Vec<Formula>),
}

use Formula::{All, Either, Of, Term};

/// The words for interfaces, which a dialect's type or attribute may have unknown to us.
const INTERFACES: &[&str] = &["shaped", "value-semantics", "elements", "location"];
/// The words that look into a shaped type.
const SHAPE_WORDS: &[&str] =
    &["shaped", "value-semantics", "element", "ranked", "static", "rank", "size", "dim", "each-dim"];
/// Each way to reach a part, with the classes that take a condition on that part in brackets.
const PARTS: &[(&str, &[&str])] = &[
    ("element", &["vector", "tensor", "memref", "complex", "shaped", "value-semantics"]),
    ("typed", &["integer", "float", "typed"]),
    ("type", &["type"]),
    ("array", &["array"]),
    ("tuple", &["tuple"]),
];

impl Formula {
    pub(super) fn term(text: impl Into<String>) -> Self {
        Term(text.into())
    }

    /// The terms in `text`, which has ` | ` between them.
    pub(super) fn one_of(text: &str) -> Self {
        Self::either(text.split(" | ").map(Self::term))
    }

    pub(super) fn any() -> Self {
        All(Vec::new())
    }

    /// This formula as a condition on the part that `word` reaches.
    pub(super) fn of(self, word: &'static str) -> Self {
        if self == Self::any() { self } else { Of(word, Box::new(self)) }
    }

    pub(super) fn negated(self) -> Option<Self> {
        (!self.has_word(true, &|word| INTERFACES.contains(&word))).then(|| Of("not", Box::new(self)))
    }

    pub(super) fn either(choices: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for choice in
            choices.into_iter().flat_map(|choice| if let Either(inner) = choice { inner } else { vec![choice] })
        {
            if choice == Self::any() {
                return choice;
            } else if !flat.contains(&choice) {
                flat.push(choice);
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Either(flat) }
    }

    pub(super) fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut flat: Vec<Self> = Vec::new();
        for part in parts.into_iter().flat_map(|part| if let All(inner) = part { inner } else { vec![part] }) {
            if flat.iter().any(|earlier| earlier.hides(&part) || part.hides(earlier)) {
                return None;
            }
            // `tensor & element(f32)` reads better as `tensor(f32)`.
            if let Of(word, inner) = &part
                && let Some((_, classes)) = PARTS.iter().find(|row| row.0 == *word)
                && let Some((at, class)) = classes
                    .iter()
                    .find_map(|&class| Some((flat.iter().position(|it| *it == Self::term(class))?, class)))
            {
                flat[at] = Of(class, inner.clone());
            } else if !flat.contains(&part) {
                flat.push(part);
            }
        }
        Some(if flat.len() == 1 { flat.remove(0) } else { All(flat) })
    }

    /// Whether this asks for the shape of a dialect's type that `other` names.
    fn hides(&self, other: &Self) -> bool {
        other.has_word(false, &|word| word.starts_with('!'))
            && self.has_word(false, &|word| SHAPE_WORDS.contains(&word))
    }

    /// Whether a term starts with a word that `is_it`. Terms about the subject's parts count only `in_parts`.
    fn has_word(&self, in_parts: bool, is_it: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Term(text) => text.split([' ', '(']).next().is_some_and(is_it),
            Of(word, inner) => is_it(word) || (in_parts || *word == "not") && inner.has_word(in_parts, is_it),
            All(parts) | Either(parts) => parts.iter().any(|part| part.has_word(in_parts, is_it)),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bracketed = |part: &Self| if matches!(part, Either(_)) { format!("({part})") } else { part.to_string() };
        match self {
            Term(text) => f.write_str(text),
            Of(word, inner) => write!(f, "{word}({inner})"),
            All(parts) if parts.is_empty() => f.write_str("any"),
            Either(choices) if choices.is_empty() => f.write_str("not(any)"),
            All(parts) => f.write_str(&parts.iter().map(bracketed).collect::<Vec<_>>().join(" & ")),
            Either(choices) => f.write_str(&choices.iter().map(Self::to_string).collect::<Vec<_>>().join(" | ")),
        }
    }
}
