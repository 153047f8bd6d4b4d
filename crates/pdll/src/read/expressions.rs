//! Evaluates expressions.

use pdl_vm::Kind;
use pdlvm_pattern::{Def, Text, Var};

use super::value::{Expr, Form, Value};
use super::{Read, Reader, Reported, Span, all, string_of};
use crate::syntax::{Node, SyntaxKind as K, Token, token, tokens};

impl Reader<'_> {
    pub(super) fn expr(&mut self, node: &Node) -> Read<Expr> {
        let span = self.span(node);
        self.nested(span, |reader| reader.value(node, span)).map(|value| Expr { value, span })
    }

    /// The expressions directly in `list`.
    pub(super) fn exprs(&mut self, list: &Node) -> Read<Vec<Expr>> {
        all(list.children(), |node| self.expr(&node))
    }

    fn value(&mut self, node: &Node, span: Span) -> Read<Value> {
        match node.kind() {
            K::Name => self.look_up(node.first_token().ok_or(Reported)?.text(), span),
            K::Variable => self.variable(node),
            K::Operation => self.operation(node),
            K::Call => self.call_expression(node),
            K::Member => self.member(node),
            K::Tuple => self.tuple(node),
            K::Unary | K::Binary => self.operator(node),
            K::Number => self.number(node),
            K::Text => self.literal(Form::String(string_of(&node.first_token().ok_or(Reported)?)), span),
            K::Array => self.exprs(node).and_then(|items| self.literal(Form::Array(items), span)),
            K::Dictionary => self.dictionary(node),
            K::AttrLiteral | K::TypeLiteral => self.mlir_text(node),
            K::Label => self.block_named(node).map(Value::Block),
            K::Declaration => self.declaration(node).map(Value::Callable),
            _ => self.error(span, "expected an expression"),
        }
    }

    /// `attr<"...">` or `type<"...">`.
    fn mlir_text(&mut self, node: &Node) -> Read<Value> {
        let string = token(node, K::String).ok_or(Reported)?;
        let kind = if node.kind() == K::AttrLiteral { Kind::Attr } else { Kind::Type };
        let text = self.text_of(&string)?;
        self.constant(kind, &text, self.span(node)).map(Value::Var)
    }

    /// What an identifier or a string says.
    pub(super) fn text_of(&mut self, token: &Token) -> Read<Text> {
        if token.kind() != K::String {
            return Ok(token.text().into());
        }
        str::from_utf8(&string_of(token))
            .map(Text::from)
            .or_else(|_| self.error(self.span(token), "this string is not UTF-8"))
    }

    /// A variable for the attribute or the type that MLIR spells `text`.
    pub(super) fn constant(&mut self, kind: Kind, text: &str, span: Span) -> Read<Var> {
        self.spend(text.len() / 16, span)?;
        let value = match self.definitions.constant(kind, text) {
            Ok(spelling) => Some(spelling),
            Err(_) if self.draft.is_trial => None,
            Err(reason) => {
                return self.error(
                    span,
                    format!("this is no {}: {reason}", if kind == Kind::Attr { "attribute" } else { "type" }),
                );
            }
        };
        Ok(self.declare(if kind == Kind::Attr { Def::Attr { ty: None, value } } else { Def::Type(value) }, kind, span))
    }

    pub(super) fn attr_constant(&mut self, text: &str, span: Span) -> Read<Var> {
        self.constant(Kind::Attr, text, span)
    }

    fn tuple(&mut self, node: &Node) -> Read<Value> {
        let elements = all(node.children(), |element| match element.kind() {
            K::Labelled => {
                let label = token(&element, K::Identifier).map(|label| Text::from(label.text()));
                Ok((label, self.expr(&element.first_child().ok_or(Reported)?)?.ungrouped().clone()))
            }
            _ => Ok((None, self.expr(&element)?.ungrouped().clone())),
        })?;
        let mut labels = hashbrown::HashSet::new();
        for (label, element) in &elements {
            if let Some(label) = label.as_ref().filter(|&label| !labels.insert(label)) {
                return self.error(element.span, format!("the tuple has the label `{label}` twice"));
            } else if matches!(
                element.value,
                Value::Tuple(_) | Value::Either(_) | Value::Callable(_) | Value::OpName(_)
            ) {
                return self.error(element.span, format!("a tuple cannot hold {}", self.describe(&element.value)));
            }
        }
        drop(labels);
        Ok(Value::Tuple(elements.into()))
    }

    fn member(&mut self, node: &Node) -> Read<Value> {
        let (of, member) = (self.expr(&node.first_child().ok_or(Reported)?)?, tokens(node).last().ok_or(Reported)?);
        let (name, span) = (member.text(), self.span(node));
        let position = name.parse::<u32>().ok();
        match (&of.value, &of.ungrouped().value) {
            (Value::Tuple(elements), _)
                if let Some(element) = match position {
                    Some(position) => elements.get(position as usize),
                    None => elements.iter().find(|element| element.0.as_deref() == Some(name)),
                } =>
            {
                Ok(element.1.value.clone())
            }
            (_, Value::Op(op, op_name)) => {
                self.named_result((*op, op_name.as_deref()), (name, position), span).map(Value::Var)
            }
            _ => self.error(self.span(&member), format!("{} has no member `{name}`", self.describe(&of.value))),
        }
    }
}
