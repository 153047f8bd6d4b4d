//! What an expression evaluates to.

use std::rc::Rc;

use pdl_vm::Kind;
use pdlvm_pattern::{BlockVar, Text, Var};

use super::scopes::Scope;
use super::{Reader, Span};
use crate::syntax::Node;

#[derive(Clone)]
pub(super) enum Value {
    /// A variable of any kind but an op.
    Var(Var),
    /// An op, with the name that its type gives it.
    Op(Var, Option<Text>),
    /// An attribute whose meaning depends on where it is used.
    Literal(Rc<Literal>),
    /// Elements that may have labels. A call with no results gives the empty one.
    Tuple(Rc<[(Option<Text>, Expr)]>),
    Block(BlockVar),
    Either(Rc<[Expr; 2]>),
    Callable(Callable),
    /// An op's name, as the item of a `for`.
    OpName(Text),
}

impl Value {
    pub(super) fn nothing() -> Self {
        Value::Tuple(Rc::new([]))
    }
}

/// A value, and where it is written.
#[derive(Clone)]
pub(super) struct Expr {
    pub(super) value: Value,
    pub(super) span: Span,
}

impl Expr {
    /// `(a)` is a tuple, which may also stand for its one element.
    pub(super) fn ungrouped(&self) -> &Expr {
        match &self.value {
            Value::Tuple(elements) if let [(None, only)] = &elements[..] => only,
            _ => self,
        }
    }

    pub(super) fn form(&self) -> Option<&Form> {
        if let Value::Literal(literal) = &self.ungrouped().value { Some(&literal.form) } else { None }
    }

    /// Whether it is a number with no type, or is computed from such numbers alone.
    pub(super) fn is_untyped(&self) -> bool {
        matches!(self.form(), Some(Form::Number(_) | Form::Computed(..)))
    }
}

pub(super) struct Literal {
    pub(super) form: Form,
    /// How many literals it is made of, and how deep they nest.
    pub(super) size: usize,
    pub(super) depth: usize,
}

pub(super) enum Form {
    /// A number with no type, as an attribute of a type that holds it exactly.
    Number(Text),
    /// The native for an operator, and its operands, which have no type.
    Computed(&'static str, Vec<Expr>),
    /// A string, which may name the cases of an enum.
    String(Rc<[u8]>),
    Array(Vec<Expr>),
    Dictionary(Vec<(Text, Expr)>),
}

#[derive(Clone)]
pub(super) enum Callable {
    Declared(Rc<Declaration>),
    /// A standard native that the file does not declare.
    Standard(Text),
    /// A constraint of an included `.td` file, with the test that the importer made of it, if it could.
    Ods {
        name: Text,
        subject: Kind,
        test: Option<Text>,
    },
    Constant,
    Either,
    InlineBlock,
    OpCount,
}

impl Callable {
    pub(super) fn is_native(&self) -> bool {
        match self {
            Callable::Declared(declaration) => declaration.body.is_none(),
            other => matches!(other, Callable::Standard(_) | Callable::Ods { .. }),
        }
    }
}

/// A constraint or a rewrite.
pub(super) struct Declaration {
    pub(super) name: Text,
    pub(super) span: Span,
    pub(super) is_rewrite: bool,
    pub(super) parameters: Vec<Parameter>,
    pub(super) results: Vec<Parameter>,
    /// `None` for a native.
    pub(super) body: Option<Node>,
    /// The C++ of a native, and where it is written.
    pub(super) cpp_body: Option<(Rc<[u8]>, Span)>,
    /// What its body can see.
    pub(super) scope: Scope,
}

/// A parameter, a result or a variable, as its constraints describe it.
pub(super) struct Parameter {
    pub(super) name: Option<Text>,
    pub(super) span: Span,
    pub(super) ty: Type,
    /// What `Value<...>`, `ValueRange<...>` or `Attr<...>` gives as its type.
    pub(super) type_var: Option<Var>,
    /// Those that are no core constraints.
    pub(super) constraints: Vec<Callable>,
}

/// The type of an expression that is one variable.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) kind: Kind,
    pub(super) op_name: Option<Text>,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, op_name: None }
    }
}

impl Type {
    /// The value of a variable of this type.
    pub(super) fn value(&self, var: Var) -> Value {
        if self.kind == Kind::Op { Value::Op(var, self.op_name.clone()) } else { Value::Var(var) }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.kind, &self.op_name) {
            (Kind::Op, Some(name)) => write!(f, "`Op<{name}>`"),
            (Kind::Op, None) => f.write_str("`Op`"),
            (Kind::Value, _) => f.write_str("`Value`"),
            (Kind::Type, _) => f.write_str("`Type`"),
            (Kind::Attr, _) => f.write_str("`Attr`"),
            (Kind::Ops, _) => f.write_str("the ops of a block"),
            (Kind::Values, _) => f.write_str("`ValueRange`"),
            (Kind::Types, _) => f.write_str("`TypeRange`"),
        }
    }
}

impl Reader<'_> {
    /// The kind of variable that `expr` is or would become. A tuple has the kind of the range that it would.
    pub(super) fn kind_of(&self, expr: &Expr) -> Option<Kind> {
        match &expr.ungrouped().value {
            Value::Var(var) | Value::Op(var, _) => Some(self.pattern()[*var].kind),
            Value::Literal(_) => Some(Kind::Attr),
            Value::Tuple(elements) => match elements.first().and_then(|first| self.kind_of(&first.1)) {
                Some(Kind::Type | Kind::Types) => Some(Kind::Types),
                _ => Some(Kind::Values),
            },
            Value::Block(_) | Value::Either(_) | Value::Callable(_) | Value::OpName(_) => None,
        }
    }

    /// What a message calls the type of `value`.
    pub(super) fn describe(&self, value: &Value) -> String {
        match value {
            Value::Var(var) => Type::from(self.pattern()[*var].kind).to_string(),
            Value::Op(_, name) => Type { kind: Kind::Op, op_name: name.clone() }.to_string(),
            Value::Literal(_) => "`Attr`".to_owned(),
            Value::Tuple(elements) if elements.is_empty() => "nothing".to_owned(),
            Value::Tuple(elements) => {
                let types = elements.iter().take(8).map(|element| self.describe(&element.1.value).replace('`', ""));
                format!("the tuple `({})`", Vec::from_iter(types).join(", "))
            }
            Value::Block(_) => "a block".to_owned(),
            Value::Either(_) => "an `either`, which stands only among the operands of a matched op".to_owned(),
            Value::Callable(_) => "a constraint or a rewrite that is not called".to_owned(),
            Value::OpName(name) => format!("the op name `{name}`"),
        }
    }
}
