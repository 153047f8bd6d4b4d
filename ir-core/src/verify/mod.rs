//! Tests that a module is valid IR.
//!
//! Whatever MLIR accepts is accepted. An op with no definition gets the benefit of every doubt, since MLIR may know
//! it: it may end a block, hold a graph or be a symbol table. One pass does it all, without recursion.

mod arith;
mod branches;
mod dominators;
mod functions;
mod loops;
mod symbols;
mod walk;

use crate::dialect::{counted, sizes_in};
use crate::{Bits, Module, Op, Type, Value};

/// A module is not valid IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    op: Op,
    message: String,
    related: Option<Op>,
}

impl VerifyError {
    /// The op at fault.
    pub fn op(&self) -> Op {
        self.op
    }

    /// What is wrong. It starts with the op's name.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Another op that the message speaks of, such as the one that defines an operand.
    pub fn related(&self) -> Option<Op> {
        self.related
    }
}

/// What is wrong with an op, worded to follow its name.
struct Fault {
    text: String,
    related: Option<Op>,
}

impl From<String> for Fault {
    fn from(text: String) -> Self {
        Self { text, related: None }
    }
}

impl From<&str> for Fault {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Fault {
    fn see(self, related: Option<Op>) -> Self {
        Self { related, ..self }
    }

    #[cold]
    fn at(self, module: &Module, op: Op) -> VerifyError {
        VerifyError { op, message: format!("`{}` {}", module.op_name_text(op), self.text), related: self.related }
    }
}

type Checked = Result<(), Fault>;

/// What a built-in op must meet beyond its definition, which it is known to fit.
#[derive(Clone, Copy)]
enum Rule {
    None,
    /// It depends only on the op's name, properties and types, so a verdict can be remembered.
    Local(fn(&Module, Op) -> Checked),
    /// It looks at the op's regions, successors or surroundings.
    Surrounded(fn(&Module, Op) -> Checked),
    /// It looks at the function that the symbol in this attribute names.
    Callee(&'static str, fn(&Module, Op, Op) -> Checked),
}

impl Rule {
    fn of(op_name: &str) -> Self {
        match op_name.split_once('.') {
            Some(("arith", name)) => arith::rule(name),
            Some(("builtin", name)) => symbols::rule(name),
            Some(("cf", name)) => branches::rule(name),
            Some(("func", name)) => functions::rule(name),
            Some(("pdl_interp", "func")) => functions::rule("func"),
            Some(("scf", name)) => loops::rule(name),
            Some(("math", "fpowi")) => Self::Local(arith::integer_power),
            Some(("ub", "poison")) => Self::Local(arith::poison),
            _ => Self::None,
        }
    }
}

impl Module {
    /// Tests dominance, isolation, terminators, successors and symbols, and each known op against its definition.
    ///
    /// # Errors
    /// The first fault that is found.
    pub fn verify(&self) -> Result<(), VerifyError> {
        walk::verify(self)
    }

    /// Whether nothing is wrong with `op` that shows without a look at the ops around it.
    #[doc(hidden)]
    pub fn is_valid_alone(&self, op: Op) -> bool {
        let Some(info) = self.context().op_info(self.op_name(op)) else { return true };
        info.check_structure(self, op).and_then(|()| info.check_values(self, op)).is_ok()
            && !matches!(Rule::of(self.op_name_text(op)), Rule::Local(check) if check(self, op).is_err())
    }
}

/// The values of a dense array attribute of `op`, or none.
fn dense_array<'m>(module: &'m Module, op: Op, name: &str) -> &'m [Bits] {
    sizes_in(module.context(), module.attr_named(op, name))
}

fn types_of(module: &Module, values: impl Iterator<Item = Value> + Clone) -> impl Iterator<Item = Type> + Clone {
    values.map(|value| module.value_type(value))
}

/// Tests that the op `gives` (such as "returns") the types that someone `wants` (such as "the function has").
fn same_types(
    module: &Module,
    (gives, given): (&str, impl Iterator<Item = Type> + Clone),
    (wants, wanted): (impl FnOnce() -> String, impl Iterator<Item = Type> + Clone),
    noun: &str,
) -> Checked {
    if given.clone().eq(wanted.clone()) {
        return Ok(());
    }
    let (given, wanted): (Vec<Type>, Vec<Type>) = (given.collect(), wanted.collect());
    let (context, wants) = (module.context(), wants());
    let listed = |types: &[Type], noun| match types {
        [] => counted(0, noun),
        _ => format!("{} ({})", counted(types.len(), noun), context.quote_types(types)),
    };
    Err(match given.iter().zip(&wanted).position(|(a, b)| a != b).filter(|_| given.len() == wanted.len()) {
        Some(at) => {
            let (given, wanted) = (context.quote_types(&given[at..=at]), context.quote_types(&wanted[at..=at]));
            format!("{gives} a value of type {given}, but {wants} type {wanted} for {noun} #{at}")
        }
        None => format!("{gives} {}, but {wants} {}", listed(&given, "value"), listed(&wanted, noun)),
    }
    .into())
}
