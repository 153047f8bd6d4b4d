//! Small patterns written in Rust, for natives and for quick queries.
//!
//! [`Module::matches`] tries a matcher on a value, an op or an attribute. A value stands for its defining op, and a
//! constant-like op for its attribute. `None` matches nothing. A match that fails may leave captures written.
//!
//! ```
//! use pdlvm_ir::matchers::{capture, op, zero};
//! use pdlvm_ir::{Context, Module};
//!
//! let text = "func.func @f(%x: i8) { %0 = arith.constant 0 : i8  %1 = arith.addi %x, %0 : i8  return }";
//! let module = Module::parse(Context::new(), "f.mlir", text)?;
//! let mut x = None;
//! let sum = module.walk(module.root()).find(|&at| module.matches(at, op("arith.addi", (capture(&mut x), zero()))));
//! assert_eq!(x, module.operand(sum.unwrap(), 0));
//! # Ok::<(), pdlvm_ir::ParseError>(())
//! ```

use crate::{Attr, AttrKind, Module, Op, Value};

/// What a matcher is tried on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// A result or an argument.
    Value(Value),
    /// An op.
    Op(Op),
    /// An attribute.
    Attr(Attr),
    /// Nothing, such as an attribute that an op lacks.
    Absent,
}

macro_rules! subjects {
    ($($kind:ident)*) => {$(
        impl From<$kind> for Subject {
            fn from(handle: $kind) -> Self {
                Self::$kind(handle)
            }
        }
    )*};
}

subjects!(Value Op Attr);

impl<T: Into<Subject>> From<Option<T>> for Subject {
    fn from(subject: Option<T>) -> Self {
        subject.map_or(Self::Absent, T::into)
    }
}

impl Subject {
    /// The value, or the only result of the op.
    pub fn value(self, module: &Module) -> Option<Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Op(op) if module.result_count(op) == 1 => module.result(op, 0),
            _ => None,
        }
    }

    /// The op, or the op that defines the value.
    pub fn op(self, module: &Module) -> Option<Op> {
        match self {
            Self::Value(value) => module.defining_op(value),
            Self::Op(op) => Some(op),
            _ => None,
        }
    }

    /// The attribute, or the one that a constant-like op holds.
    pub fn constant(self, module: &Module) -> Option<Attr> {
        match self {
            Self::Attr(attr) => Some(attr),
            _ => module.op_constant(self.op(module)?),
        }
    }
}

/// A test of a [`Subject`]. Any closure of this form is one.
pub trait Matcher: FnMut(&Module, Subject) -> bool {}

impl<F: FnMut(&Module, Subject) -> bool> Matcher for F {}

/// A matcher for each operand: a tuple of up to eight, or `..` for any operands.
pub trait Operands {
    /// Whether the operands of `op` match, and are as many.
    fn match_operands(&mut self, module: &Module, op: Op) -> bool;
}

impl Operands for std::ops::RangeFull {
    fn match_operands(&mut self, _: &Module, _: Op) -> bool {
        true
    }
}

macro_rules! tuples {
    ($($count:literal: $($M:ident $at:tt)*;)*) => {$(
        impl<$($M: Matcher),*> Operands for ($($M,)*) {
            fn match_operands(&mut self, module: &Module, op: Op) -> bool {
                module.operand_count(op) == $count $(&& module.matches(module.operand(op, $at), &mut self.$at))*
            }
        }
    )*};
}

tuples! {
    0: ;
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
    7: A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    8: A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
}

impl Module {
    /// Whether a value, an op or an attribute fits one of the [`matchers`](self).
    #[inline]
    pub fn matches(&self, subject: impl Into<Subject>, mut matcher: impl Matcher) -> bool {
        let subject = subject.into();
        subject != Subject::Absent && matcher(self, subject)
    }
}

/// An op called `name` whose operands match.
pub fn op(name: &str, mut operands: impl Operands) -> impl Matcher {
    move |module: &Module, subject: Subject| {
        subject.op(module).is_some_and(|op| module.op_name_text(op) == name && operands.match_operands(module, op))
    }
}

/// Any value.
pub fn any() -> impl Matcher {
    |module: &Module, subject: Subject| subject.value(module).is_some()
}

/// Exactly this value.
pub fn value(value: Value) -> impl Matcher {
    move |module: &Module, subject: Subject| subject.value(module) == Some(value)
}

/// Any value, which is written to `slot`.
pub fn capture(slot: &mut Option<Value>) -> impl Matcher {
    move |module: &Module, subject: Subject| subject.value(module).map(|value| *slot = Some(value)).is_some()
}

/// Any attribute, or any constant-like op, even one whose value is in no attribute.
pub fn constant() -> impl Matcher {
    |module: &Module, subject: Subject| {
        matches!(subject, Subject::Attr(_)) || subject.op(module).is_some_and(|op| module.is_constant_like(op))
    }
}

/// Any constant whose value is an attribute, which is written to `slot`.
pub fn capture_constant(slot: &mut Option<Attr>) -> impl Matcher {
    move |module: &Module, subject: Subject| subject.constant(module).map(|attr| *slot = Some(attr)).is_some()
}

#[inline]
fn number(wanted: u8) -> impl Matcher {
    move |module: &Module, subject: Subject| {
        let context = module.context();
        subject.constant(module).map(|attr| context.splat_element(attr)).is_some_and(|scalar| {
            match context.attr_kind(scalar) {
                AttrKind::Integer { bits, .. } => bits.to_u64() == Some(wanted.into()),
                _ => context.float_value(scalar).map(f64::to_bits) == Some(f64::from(wanted).to_bits()),
            }
        })
    }
}

/// The constant 0 or +0.0, or a splat of it.
#[inline]
pub fn zero() -> impl Matcher {
    number(0)
}

/// The constant 1 or 1.0, or a splat of it.
#[inline]
pub fn one() -> impl Matcher {
    number(1)
}

/// An op with an attribute called `name` that matches. With [`constant`], any attribute does.
pub fn attr(name: &str, mut matcher: impl Matcher) -> impl Matcher {
    move |module: &Module, subject: Subject| {
        module.matches(subject.op(module).and_then(|op| module.attr_named(op, name)), &mut matcher)
    }
}

/// A poison attribute, a constant-like op that holds one, or that op's result. `#ub.poison` is one, and a `.dialect` file
/// marks others with a `poison` line.
pub fn poison() -> impl Matcher {
    |module: &Module, subject: Subject| {
        subject.constant(module).is_some_and(|attr| module.context().is_poison_attr(attr))
    }
}

/// What matches both.
pub fn both(mut first: impl Matcher, mut second: impl Matcher) -> impl Matcher {
    move |module: &Module, subject: Subject| first(module, subject) && second(module, subject)
}
