//! The natives that ODS constraints such as `I32` and `StrAttr` become. Each takes its condition as a string.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use pdl_vm::{Natives, RewriteError};
use pdlvm_ir::{Attr, Condition, Context, DialectError, Module, Type};

type Parse<T> = fn(&str) -> Result<Condition<T>, DialectError>;

/// The conditions that were read for the latest context, by their strings, so that a call need not read its own again.
struct Known<T> {
    context: u64,
    conditions: HashMap<Attr, Condition<T>>,
    parse: Parse<T>,
}

thread_local! {
    static ON_TYPES: RefCell<Known<Type>> = Known::new(Condition::on_types).into();
    static ON_ATTRS: RefCell<Known<Attr>> = Known::new(Condition::on_attrs).into();
}

impl<T> Known<T> {
    fn new(parse: Parse<T>) -> Self {
        Self { context: 0, conditions: HashMap::new(), parse }
    }

    /// Like any native, it fails quietly on an attribute of the wrong sort. A malformed string is an error.
    fn holds(&mut self, context: &Context, subject: T, literal: Attr) -> Result<bool, RewriteError> {
        match self.get(context, literal) {
            Ok(condition) => Ok(condition.holds(context, subject)),
            Err(_) if context.string_value(literal).is_none() => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn get(&mut self, context: &Context, literal: Attr) -> Result<&Condition<T>, RewriteError> {
        if std::mem::replace(&mut self.context, context.id()) != context.id() {
            self.conditions.clear();
        }
        match self.conditions.entry(literal) {
            Entry::Occupied(known) => Ok(known.into_mut()),
            Entry::Vacant(room) => {
                let text = context.string_value(literal).ok_or_else(|| RewriteError::new("a condition is a string"))?;
                let fault = |error: DialectError| match text.get(error.span().start..) {
                    Some("") | None => RewriteError::new(format!("at the end of the condition: {error}")),
                    Some(rest) => RewriteError::new(format!("at `{rest}` in the condition: {error}")),
                };
                Ok(room.insert((self.parse)(text).map_err(fault)?))
            }
        }
    }
}

pub(crate) fn type_satisfies(context: &Context, ty: Type, constraint: Attr) -> Result<bool, RewriteError> {
    ON_TYPES.with_borrow_mut(|known| known.holds(context, ty, constraint))
}

pub(crate) fn attr_satisfies(context: &Context, attr: Attr, constraint: Attr) -> Result<bool, RewriteError> {
    ON_ATTRS.with_borrow_mut(|known| known.holds(context, attr, constraint))
}

/// Makes linking refuse a malformed condition.
pub(super) fn declare_literals(natives: &mut Natives<'_, Module>) {
    natives
        .check_literal("type_satisfies", 1, |module, literal| {
            ON_TYPES.with_borrow_mut(|known| known.get(module.context(), literal).map(drop))
        })
        .check_literal("attr_satisfies", 1, |module, literal| {
            ON_ATTRS.with_borrow_mut(|known| known.get(module.context(), literal).map(drop))
        });
}
