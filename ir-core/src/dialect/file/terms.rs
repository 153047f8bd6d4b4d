//! Reads type constraints and sorts of attributes, within bounds on their depth and size.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::dialect::constraint::{Constraint, Container};
use crate::dialect::enums::Enum;
use crate::dialect::error::DialectError;
use crate::dialect::line::Line;
use crate::dialect::sort::Sort;
use crate::lex::Lexer;

const MAX_DEPTH: usize = 16;
const MAX_SIZE: usize = 1024;

/// The number of terms in a constraint, with named constraints counted at each use. It bounds the time of a test.
#[derive(Clone, Copy)]
pub(super) struct Size {
    terms: usize,
    depth: usize,
}

/// The constraints and enums that a file has declared.
#[derive(Default)]
pub(crate) struct Names {
    pub(super) constraints: HashMap<Box<str>, (Constraint, Size)>,
    pub(crate) enums: HashMap<Box<str>, Arc<Enum>>,
}

impl Names {
    #[cfg(feature = "import")]
    pub(crate) fn named_constraints(&self) -> impl Iterator<Item = (&str, &Constraint)> {
        self.constraints.iter().map(|(name, sized)| (&**name, &sized.0))
    }
}

const LEAF: Size = Size { terms: 1, depth: 1 };

fn container(word: &str) -> Option<Container> {
    Container::ALL.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
}

pub(super) fn is_reserved_for_constraints(word: &str) -> bool {
    Constraint::from_word(word).is_some() || container(word).is_some() || matches!(word, "optional" | "variadic")
}

pub(super) fn constraint(line: &mut Line<'_>, declared: &Names) -> Result<Constraint, DialectError> {
    Ok(sized_constraint(line, declared, 0)?.0)
}

pub(super) fn sized_constraint(
    line: &mut Line<'_>,
    declared: &Names,
    depth: usize,
) -> Result<(Constraint, Size), DialectError> {
    let too_big = |line: &Line<'_>| {
        line.error_at_last(format!("a constraint has at most {MAX_SIZE} terms, nested at most {MAX_DEPTH} deep"))
    };
    if depth > MAX_DEPTH {
        return Err(too_big(line));
    }
    let (first, mut size) = term(line, declared, depth)?;
    let mut others = Vec::new();
    while size.terms <= MAX_SIZE && line.eat("|") {
        let (next, next_size) = term(line, declared, depth)?;
        size = Size { terms: size.terms + next_size.terms, depth: size.depth.max(next_size.depth) };
        others.push(next);
    }
    size.depth += 1;
    if size.terms > MAX_SIZE || size.depth > MAX_DEPTH {
        return Err(too_big(line));
    }
    Ok((if others.is_empty() { first } else { Constraint::Either([first].into_iter().chain(others).collect()) }, size))
}

/// One term of a constraint that uses no declared names.
pub(crate) fn plain_term(line: &mut Line<'_>) -> Result<Constraint, DialectError> {
    Ok(term(line, &Names::default(), 0)?.0)
}

fn term(line: &mut Line<'_>, declared: &Names, depth: usize) -> Result<(Constraint, Size), DialectError> {
    if line.eat("!") {
        let (dialect, name) = line.dotted("a dialect's type, such as `!toy.buffer`")?;
        let open = line.eat("<...>");
        let parameters = if open { "" } else { bracketed(line)? };
        return Ok((
            Constraint::Dialect { dialect: dialect.into(), data: [name, parameters].concat().into(), open },
            LEAF,
        ));
    }
    let word = line.word("a type constraint")?;
    if let Some(named) = declared.constraints.get(word) {
        return Ok(named.clone());
    }
    if word == "vector" && line.eat("<") {
        const EXPECTED: &str = "a length and a scalar type, such as `4xf32`";
        let found =
            line.word(EXPECTED)?.split_once('x').and_then(|(length, scalar)| Constraint::vector(length, scalar));
        let found = found.ok_or_else(|| line.error_at_last(format!("expected {EXPECTED}")))?;
        return line.expect(">").map(|()| (found, LEAF));
    }
    if let Some(container) = container(word) {
        let (mut inner, mut size) = (Constraint::Any, LEAF);
        if line.eat("(") {
            (inner, size) = sized_constraint(line, declared, depth + 1)?;
            line.expect(")")?;
        }
        return Ok((Constraint::Of(container, Box::new(inner)), Size { terms: size.terms + 1, ..size }));
    }
    let unknown =
        || line.error_at_last(format!("`{word}` is neither a type, a class of types nor a constraint declared above"));
    Ok((Constraint::from_word(word).ok_or_else(unknown)?, LEAF))
}

/// `<...>` with all that is nested in it, or nothing.
fn bracketed<'a>(line: &mut Line<'a>) -> Result<&'a str, DialectError> {
    if !line.rest().starts_with('<') {
        return Ok("");
    }
    let end = Lexer::new(line.rest()).body_end(0).map_err(|_| line.error("this `<` is not closed on its line"))?;
    Ok(line.advance(end))
}

fn plain_sort(word: &str) -> Option<Sort> {
    Some(match word {
        "any" => Sort::Any,
        "typed" => Sort::Typed,
        "unit" => Sort::Unit,
        "bool" => Sort::BOOL,
        "string" => Sort::String,
        "symbol-name" => Sort::SymbolName,
        "symbol" => Sort::Symbol,
        "flat-symbol" => Sort::FlatSymbol,
        "dictionary" => Sort::Dictionary,
        "affine-map" => Sort::AffineMap,
        "dialect-attribute" => Sort::AnyDialect,
        _ => return None,
    })
}

fn constrained_sort(word: &str) -> Option<fn(Constraint) -> Sort> {
    Some(match word {
        "integer" => Sort::Integer,
        "float" => Sort::Float,
        "type" => Sort::Type,
        "elements" => Sort::Elements,
        "dense-array" => Sort::DenseArray,
        _ => return None,
    })
}

pub(super) fn is_reserved_for_sorts(word: &str) -> bool {
    plain_sort(word).is_some() || constrained_sort(word).is_some() || matches!(word, "array" | "optional")
}

pub(super) fn sort(line: &mut Line<'_>, declared: &Names, depth: usize) -> Result<Sort, DialectError> {
    if depth > MAX_DEPTH {
        return Err(line.error(format!("arrays are nested at most {MAX_DEPTH} deep")));
    }
    if line.eat("#") {
        let (dialect, mnemonic) = line.dotted("a dialect's attribute, such as `#toy.layout`")?;
        return Ok(Sort::Dialect { dialect: dialect.into(), mnemonic: mnemonic.into() });
    }
    let word = line.word("a sort of attribute")?;
    if word == "array" || constrained_sort(word).is_some() {
        let refined = line.eat("(");
        let found = match constrained_sort(word) {
            Some(make) => make(if refined { constraint(line, declared)? } else { Constraint::Any }),
            None => Sort::Array(Box::new(if refined { sort(line, declared, depth + 1)? } else { Sort::Any })),
        };
        if refined {
            line.expect(")")?;
        }
        return Ok(found);
    }
    let found = plain_sort(word).or_else(|| declared.enums.get(word).cloned().map(Sort::Enum));
    found.ok_or_else(|| line.error_at_last(format!("`{word}` is neither a sort of attribute nor an enum of this file")))
}
