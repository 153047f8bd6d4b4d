//! Conditions on a type or an attribute, which stand for ODS constraints such as `AnyRankedTensor`.
//!
//! Their language extends that of a `.dialect` file's constraints; `docs/dialects.md` describes it. Reading a condition
//! makes a tree of closures that belongs to no context, and whose depth is bounded.

mod attributes;
mod types;

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::error::DialectError;
use super::line::Line;
use crate::{Attr, Context, Type};

const MAX_DEPTH: usize = 32;

/// A condition that was read once, and can be tried on the types or the attributes of any context.
pub struct Condition<T>(Test<T>);

type Test<T> = Box<dyn Fn(&Context, T) -> bool + Send + Sync>;
type Read<T> = Result<Test<T>, DialectError>;
/// Reads one term about a type, or one about an attribute, at some depth.
type ReadTerm<T> = fn(&mut Line<'_>, usize) -> Read<T>;

impl Condition<Type> {
    /// Reads a condition such as `tensor(f32) & rank == 2`.
    ///
    /// # Errors
    /// If `text` is no condition on types.
    pub fn on_types(text: &str) -> Result<Self, DialectError> {
        whole(text, types::term).map(Self)
    }
}

impl Condition<Attr> {
    /// Reads a condition such as `integer(i64) & value >= 0`.
    ///
    /// # Errors
    /// If `text` is no condition on attributes.
    pub fn on_attrs(text: &str) -> Result<Self, DialectError> {
        whole(text, attributes::term).map(Self)
    }
}

impl<T> Condition<T> {
    /// Whether `subject` meets the condition.
    pub fn holds(&self, context: &Context, subject: T) -> bool {
        (self.0)(context, subject)
    }
}

impl<T> std::fmt::Debug for Condition<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Condition").finish_non_exhaustive()
    }
}

fn whole<T: Copy + 'static>(text: &str, term: ReadTerm<T>) -> Read<T> {
    let mut lines = Line::all(text, 0..text.len());
    let (Some(mut line), None) = (lines.next(), lines.next()) else {
        return Err(DialectError::new(0..text.len(), "expected a condition on one line"));
    };
    let test = either(&mut line, term, 0)?;
    line.finish().map(|()| test)
}

/// Terms with `|` and `&` between them, of which `&` binds more tightly.
fn either<T: Copy + 'static>(line: &mut Line<'_>, term: ReadTerm<T>, depth: usize) -> Read<T> {
    if depth > MAX_DEPTH {
        return Err(line.error(format!("a condition is nested at most {MAX_DEPTH} deep")));
    }
    let (mut choices, mut parts) = (Vec::new(), Vec::new());
    loop {
        parts.push(if line.eat_word("not") {
            let inner = bracketed(line, term, depth)?;
            Box::new(move |context: &Context, subject| !inner(context, subject))
        } else if line.rest().starts_with('(') {
            bracketed(line, term, depth)?
        } else {
            term(line, depth)?
        });
        if !line.eat("&") {
            choices.push(std::mem::take(&mut parts));
            if !line.eat("|") {
                break;
            }
        }
    }
    Ok(Box::new(move |context, subject| choices.iter().any(|parts| parts.iter().all(|part| part(context, subject)))))
}

fn bracketed<T: Copy + 'static>(line: &mut Line<'_>, term: ReadTerm<T>, depth: usize) -> Read<T> {
    line.expect("(")?;
    let test = either(line, term, depth + 1)?;
    line.expect(")").map(|()| test)
}

/// The condition in brackets after a word such as `tensor`. Without one, anything will do.
fn refinement<T: Copy + 'static>(line: &mut Line<'_>, term: ReadTerm<T>, depth: usize) -> Read<T> {
    if line.rest().starts_with('(') { bracketed(line, term, depth) } else { Ok(Box::new(|_, _| true)) }
}

/// What `table` has for the next word, which is taken only if it is there.
fn look_up<V: Copy>(line: &mut Line<'_>, table: &[(&str, V)]) -> Option<V> {
    table.iter().find(|row| line.eat_word(row.0)).map(|row| row.1)
}

fn signed_number(line: &mut Line<'_>) -> Result<i64, DialectError> {
    line.word("a number")?.parse().map_err(|_| line.error_at_last("expected a number that fits `i64`"))
}

/// A comparison with a number, such as `>= 2`.
fn comparison(line: &mut Line<'_>) -> Result<impl Fn(i128) -> bool + use<>, DialectError> {
    const OPERATORS: [(&str, &[Ordering]); 6] = [
        ("==", &[Equal]),
        ("!=", &[Less, Greater]),
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("<", &[Less]),
        (">", &[Greater]),
    ];
    let operator = OPERATORS.into_iter().find(|operator| line.eat(operator.0));
    let (_, orders) = operator.ok_or_else(|| line.error("expected a comparison, such as `>= 2`"))?;
    let bound = i128::from(signed_number(line)?);
    Ok(move |number: i128| orders.contains(&number.cmp(&bound)))
}
