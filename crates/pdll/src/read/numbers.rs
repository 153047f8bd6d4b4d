//! Reads numbers, and gives those that have no type the one that their place asks for.

use pdl_vm::{Entity, Kind, ReadIr};
use pdlvm_pattern::{Def, Var};

use super::scopes::Meaning;
use super::value::{Expr, Form, Value};
use super::{Read, Reader, Reported, Span, all};
use crate::limits::MAX_DIGITS;
use crate::syntax::{Node, SyntaxKind as K, tokens};

impl Reader<'_> {
    pub(super) fn number(&mut self, node: &Node) -> Read<Value> {
        let (span, digits) =
            (self.span(node), tokens(node).find(|token| token.kind() != K::Punctuation).ok_or(Reported)?);
        let sign = if node.first_token().is_some_and(|first| first.text() == "-") { "-" } else { "" };
        let written = format!("{sign}{}", digits.text());
        // The standard natives take a number with no type as an attribute that holds it exactly.
        let exact = match digits.kind() {
            _ if written.len() > MAX_DIGITS => {
                return self.error(span, format!("a number can have at most {MAX_DIGITS} digits"));
            }
            K::Float => match written.parse::<f64>() {
                Ok(number) if number.is_finite() => format!("0x{:016X} : f64", number.to_bits()),
                _ => return self.error(span, "this number is too large for `f64`"),
            },
            _ => match written.parse::<i64>() {
                Ok(number) => format!("{number} : i64"),
                Err(_) => format!("{written} : i{}", (4 * written.len()).max(64)),
            },
        };
        let Some(ty) = node.first_child() else { return self.literal(Form::Number(exact.into()), span) };
        let ty = self.type_of_number(&ty)?;
        let Def::Type(Some(type_text)) = self.pattern()[ty].def.clone() else {
            let number = self.attr_constant(&exact, span)?;
            return Ok(Value::Var(self.compute("number_as", &[number, ty], Kind::Attr, span)));
        };
        let module = &mut self.definitions.module;
        let (Ok(number), Ok(ty)) = (module.resolve_attr(&exact), module.resolve_type(&type_text)) else {
            return self.error(span, format!("`{written}` does not fit `{type_text}`"));
        };
        let text = match self
            .natives
            .call("number_as", module, &[Entity::Attr(number), Entity::Type(ty)])
            .ok()
            .flatten()
            .as_deref()
        {
            // As in MLIR, hexadecimal digits are the bits of a float.
            _ if written.contains('x') && module.context().element_type(ty) == ty => format!("{written} : {type_text}"),
            Some(&[Entity::Attr(attr)]) => module.context().attr_text(attr),
            _ => return self.error(span, format!("`{written}` does not fit `{type_text}`")),
        };
        self.attr_constant(&text, span).map(Value::Var)
    }

    /// What follows a number's `:`: a builtin type as MLIR writes it, or any expression that is a type.
    fn type_of_number(&mut self, node: &Node) -> Read<Var> {
        let text = node.text().to_string();
        let is_builtin = node.kind() == K::Name
            && matches!(self.meaning(&text), None | Some(Meaning::Pattern))
            && self.definitions.constant(Kind::Type, &text).is_ok();
        if is_builtin || node.kind() == K::ShapedType {
            return self.constant(Kind::Type, &text, self.span(node));
        }
        let ty = self.expr(node)?;
        self.var_of(&ty, Kind::Type)
    }

    /// Computes `untyped`, after `give_type` has made a variable of each number in it.
    fn with_type(&mut self, untyped: &Expr, give_type: &impl Fn(&mut Self, &str, Span) -> Read<Var>) -> Read<Var> {
        self.spend(1, untyped.span)?;
        match untyped.form() {
            Some(Form::Number(exact)) => give_type(self, exact, untyped.span),
            Some(Form::Computed(native, operands)) => {
                let operands = all(operands, |operand| self.with_type(operand, give_type))?;
                Ok(self.compute(native, &operands, Kind::Attr, untyped.span))
            }
            _ => self.attr(untyped),
        }
    }

    /// `untyped` in the type of the attribute `other`. If it does not fit, there is no match.
    pub(super) fn number_like(&mut self, untyped: &Expr, other: Var) -> Read<Var> {
        self.with_type(untyped, &|reader, exact, span| {
            let number = reader.attr_constant(exact, span)?;
            Ok(reader.compute("number_like", &[number, other], Kind::Attr, span))
        })
    }

    /// `untyped` as an `i64`.
    pub(super) fn index(&mut self, untyped: &Expr) -> Read<Var> {
        self.with_type(untyped, &|reader, exact, span| match exact.ends_with(" : i64") {
            true => reader.attr_constant(exact, span),
            false => reader.needs_type(span),
        })
    }

    /// `untyped` for a native that gives it a type itself.
    pub(super) fn bare_number(&mut self, untyped: &Expr) -> Read<Var> {
        self.with_type(untyped, &|reader, exact, span| reader.attr_constant(exact, span))
    }

    pub(super) fn needs_type<T>(&mut self, span: Span) -> Read<T> {
        self.error_with_help(
            span,
            "this number needs a type",
            "write it after a colon, as in `1 : i32`, or `1 : t` for a variable `t`",
        )
    }
}
