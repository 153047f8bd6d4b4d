//! Reads variables: what their constraints say that they are, and their values.

use pdl_vm::Kind;
use pdlvm_pattern::{Def, Var};

use super::scopes::Meaning;
use super::value::{Callable, Expr, Parameter, Type, Value};
use super::{Read, Reader, Reported, Span, all};
use crate::syntax::{Node, SyntaxKind as K, child, token, tokens};

/// What one constraint in a list says.
enum Constraint {
    Core(Type, Option<Var>),
    User(Type, Callable),
}

impl Reader<'_> {
    /// Reads a `let`, or a variable that is declared where it is used.
    pub(super) fn variable(&mut self, node: &Node) -> Read<Value> {
        let described = child(node, K::Constraints).map(|_| self.parameter(node)).transpose();
        let given =
            node.children().find(|child| child.kind() != K::Constraints).map(|given| self.expr(&given)).transpose();
        let span = self.span(node);
        let value = match (described?, given?) {
            (None, None) => {
                return self.error_with_help(
                    span,
                    "the variable has no type",
                    "give it a constraint, such as `: Value`, or a value",
                );
            }
            (None, Some(given)) if matches!(given.value, Value::Callable(_) | Value::Either(_) | Value::OpName(_)) => {
                return self.error(given.span, format!("a variable cannot hold {}", self.describe(&given.value)));
            }
            (None, Some(given)) => given.value,
            (Some(Parameter { type_var: Some(_), .. }), Some(_)) => {
                return self.error_with_help(
                    span,
                    "a variable with a value cannot have a type in `<...>`",
                    "compare `type_of` it instead",
                );
            }
            (Some(described), given) => {
                let value = match &given {
                    Some(given) => self.convert(given, &described.ty)?,
                    None => self.free_variable(&described)?,
                };
                self.apply_constraints(&described, &value)?;
                // `let x: Op = op<a.b>` keeps the op's name.
                given
                    .map(|given| given.value)
                    .filter(|given| matches!((given, &value), (Value::Op(..), Value::Op(..))))
                    .unwrap_or(value)
            }
        };
        self.name_variable(node, value)
    }

    pub(super) fn name_variable(&mut self, node: &Node, value: Value) -> Read<Value> {
        let Some(name) = token(node, K::Identifier).filter(|name| name.text() != "_") else { return Ok(value) };
        self.define(name.text(), Meaning::Value(value.clone()), self.span(&name))?;
        if self.record.is_some() {
            self.record_type(self.span(&name), &value);
        }
        if let Value::Var(var) | Value::Op(var, _) = value
            && self.draft.calls == 0
            && !self.pattern()[var].def.is_constant()
        {
            self.draft.builder.name(var, name.text().into());
        }
        Ok(value)
    }

    /// A variable that stands for whatever is found where it is used.
    pub(super) fn free_variable(&mut self, described: &Parameter) -> Read<Value> {
        let &Parameter { ty: Type { kind, ref op_name }, type_var: ty, span, .. } = described;
        let def = match kind {
            Kind::Type => Def::Type(None),
            Kind::Types => Def::Types(None),
            _ if !self.is_matching() && self.draft.is_trial => Def::Native,
            _ if !self.is_matching() => {
                let help = "declare it in the match, or give it a value with `let ... =`";
                return self.error_with_help(span, "a variable in the rewrite has no value, and is not bound", help);
            }
            Kind::Op => return self.any_op(op_name.as_deref(), span),
            Kind::Attr => Def::Attr { ty, value: None },
            Kind::Value | Kind::Values | Kind::Ops => Def::Operand { ty },
        };
        Ok(described.ty.value(self.declare(def, kind, span)))
    }

    /// Calls each constraint of `described` that is no core one on `value`.
    pub(super) fn apply_constraints(&mut self, described: &Parameter, value: &Value) -> Read {
        let Parameter { constraints, span, .. } = described;
        all(constraints, |constraint| self.call(constraint, &[Expr { value: value.clone(), span: *span }], *span))
            .map(drop)
    }

    /// What the constraints in `node` say, with the name before them.
    pub(super) fn parameter(&mut self, node: &Node) -> Read<Parameter> {
        let (list, span) = (child(node, K::Constraints).ok_or(Reported)?, self.span(node));
        let (mut known, mut type_var, mut constraints) = (None::<Type>, None, Vec::new());
        for (constraint, at) in all(list.children(), |node| Ok((self.constraint(&node)?, self.span(&node))))? {
            let ty = match constraint {
                Constraint::Core(_, Some(_)) if type_var.is_some() => {
                    return self.error(at, "the variable's type is given twice");
                }
                Constraint::Core(ty, given) => {
                    type_var = type_var.or(given);
                    ty
                }
                Constraint::User(ty, callable) => {
                    constraints.push(callable);
                    ty
                }
            };
            known = match known {
                Some(known) if known == ty || (known.kind == ty.kind && ty.op_name.is_none()) => Some(known),
                Some(known) if known.kind != ty.kind || known.op_name.is_some() => {
                    return self.error(at, format!("this constraint is for {ty}, and the one before it for {known}"));
                }
                _ => Some(ty),
            };
        }
        let Some(ty) = known else { return self.error(self.span(&list), "the list of constraints is empty") };
        Ok(Parameter {
            name: token(node, K::Identifier).map(|name| name.text().into()),
            span,
            ty,
            type_var,
            constraints,
        })
    }

    fn constraint(&mut self, node: &Node) -> Read<Constraint> {
        if node.kind() != K::CoreConstraint {
            let expr = self.expr(node)?;
            let Value::Callable(callable) = expr.value else { return self.mismatch(&expr, "a constraint") };
            return Ok(Constraint::User(self.subject_of(&callable, expr.span)?, callable));
        }
        let (kind, type_kind) = match tokens(node).next().ok_or(Reported)?.text() {
            "Op" => return Ok(Constraint::Core(Type { kind: Kind::Op, op_name: self.op_name(node)? }, None)),
            "Attr" => (Kind::Attr, Kind::Type),
            "Value" => (Kind::Value, Kind::Type),
            "ValueRange" => (Kind::Values, Kind::Types),
            "Type" => (Kind::Type, Kind::Type),
            _ => (Kind::Types, Kind::Types),
        };
        let ty = node.first_child().map(|ty| self.expr(&ty).and_then(|ty| self.bindable_var_of(&ty, type_kind)));
        Ok(Constraint::Core(kind.into(), ty.transpose()?))
    }

    /// The type of the one argument of a constraint on a variable.
    fn subject_of(&mut self, callable: &Callable, span: Span) -> Read<Type> {
        let subject = match callable {
            Callable::Declared(declared) if let ([only], false) = (&declared.parameters[..], declared.is_rewrite) => {
                Some(only.ty.clone())
            }
            Callable::Standard(name)
                if let Some(&[only]) = self.natives.signature(name).map(|it| &it.arguments[..]) =>
            {
                Some(only.into())
            }
            Callable::Ods { subject, .. } => Some(Type::from(*subject)),
            _ => None,
        };
        subject
            .map_or_else(|| self.error(span, "only a constraint that takes one argument can constrain a variable"), Ok)
    }
}
