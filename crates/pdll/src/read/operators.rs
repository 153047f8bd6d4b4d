//! Reads operators and conditions. Each operator on attributes is a call of a standard native.

use pdl_vm::Kind;
use pdlvm_pattern::{Condition, Def, Phase, Test, Var};

use super::value::{Callable, Expr, Form, Value};
use super::{Note, Read, Reader, Reported, Span};
use crate::syntax::{Node, SyntaxKind as K, Token, tokens};

/// The native that computes a binary or a unary operator.
fn native_of(operator: &str, is_unary: bool) -> Option<&'static str> {
    Some(match operator {
        "-" if is_unary => "number_neg",
        "~" => "int_not",
        "+" => "number_add",
        "-" => "number_sub",
        "*" => "number_mul",
        "/" => "number_div",
        "%" => "number_rem",
        "&" => "int_and",
        "|" => "int_or",
        "^" => "int_xor",
        "<<" => "int_shl",
        ">>" => "int_shrs",
        _ => return None,
    })
}

/// `node` without the parentheses around it.
fn ungrouped(node: &Node) -> Node {
    let only = |node: &Node| {
        node.first_child()
            .filter(|only| node.kind() == K::Tuple && only.kind() != K::Labelled && only.next_sibling().is_none())
    };
    std::iter::successors(Some(node.clone()), only).last().unwrap_or_else(|| node.clone())
}

fn operator_of(node: &Node) -> Option<Token> {
    matches!(node.kind(), K::Unary | K::Binary).then(|| tokens(node).next()).flatten()
}

/// Whether `node` is a comparison, or joins or negates conditions.
pub(super) fn is_condition(node: &Node) -> bool {
    operator_of(&ungrouped(node)).is_some_and(|operator| native_of(operator.text(), false).is_none())
}

impl Reader<'_> {
    /// The value of an operator. That of a condition is `true` or `false`.
    pub(super) fn operator(&mut self, node: &Node) -> Read<Value> {
        let (operator, span) = (operator_of(node).ok_or(Reported)?, self.span(node));
        let truth = match (native_of(operator.text(), node.kind() == K::Unary), operator.text()) {
            (Some(native), _) => return self.exprs(node).and_then(|operands| self.arithmetic(native, operands, span)),
            (None, "<" | "<=" | ">" | ">=") => self.order(node, operator.text())?,
            (None, _) => {
                let conditions = self.conditions_of(|reader| reader.condition(node))?;
                let truth = self.draft.builder.declare(Def::Native, Kind::Attr, Phase::Match, self.site(span));
                self.require(Test::Store(conditions, truth), span)?;
                truth
            }
        };
        self.draft.notes.insert(truth, Note::Truth);
        Ok(Value::Var(truth))
    }

    fn arithmetic(&mut self, native: &'static str, operands: Vec<Expr>, span: Span) -> Read<Value> {
        let vars = match &operands[..] {
            _ if operands.iter().all(Expr::is_untyped) => return self.literal(Form::Computed(native, operands), span),
            [left, right] => self.attr_operands(left, right)?.into(),
            _ => vec![self.attr(&operands[0])?],
        };
        Ok(Value::Var(self.compute(native, &vars, Kind::Attr, span)))
    }

    /// Two attributes, of which a number with no type takes that of the other.
    fn attr_operands(&mut self, left: &Expr, right: &Expr) -> Read<[Var; 2]> {
        if left.is_untyped() && !right.is_untyped() {
            return self.attr_operands(right, left).map(|[right, left]| [left, right]);
        }
        let first = self.attr(left)?;
        Ok([first, if right.is_untyped() { self.number_like(right, first) } else { self.attr(right) }?])
    }

    /// Whether the operands of `node` are in the order that `operator` says, as an attribute.
    fn order(&mut self, node: &Node, operator: &str) -> Read<Var> {
        let [left, right] = &self.exprs(node)?[..] else { return Err(Reported) };
        let mut operands = self.attr_operands(left, right)?;
        if operator.starts_with('>') {
            operands.reverse();
        }
        Ok(self.compute(
            if operator.ends_with('=') { "number_le" } else { "number_lt" },
            &operands,
            Kind::Attr,
            self.span(node),
        ))
    }

    /// The two sides of `==`, as variables of one kind.
    pub(super) fn operands_of_equality(&mut self, left: &Expr, right: &Expr) -> Read<[Var; 2]> {
        let kind = match (self.kind_of(left), self.kind_of(right)) {
            (Some(Kind::Attr), _) => {
                let (left, right) = (self.compared_with(left, right)?, self.compared_with(right, left)?);
                return self.attr_operands(&left, &right);
            }
            (Some(Kind::Op), Some(other @ (Kind::Value | Kind::Values))) => other,
            (Some(single), Some(range)) if range.element() == single => range,
            (Some(Kind::Values), Some(Kind::Types)) if matches!(&left.value, Value::Tuple(none) if none.is_empty()) => {
                Kind::Types
            }
            (Some(kind), _) => kind,
            (None, _) => return self.mismatch(left, "something to compare"),
        };
        Ok([self.var_of(left, kind)?, self.var_of(right, kind)?])
    }

    /// `expr` as a case of the enum that `other` holds, if it is a string and there is one.
    fn compared_with(&mut self, expr: &Expr, other: &Expr) -> Read<Expr> {
        let (Some(Form::String(_)), &Value::Var(var)) = (expr.form(), &other.ungrouped().value) else {
            return Ok(expr.clone());
        };
        match self.draft.notes.entry(var).or_insert(Note::ComparedWithString(expr.span)).clone() {
            Note::Enum(op, name) => self.with_enum(expr, &op, &name),
            _ => Ok(expr.clone()),
        }
    }

    /// Requires that `node` holds.
    pub(super) fn condition(&mut self, node: &Node) -> Read {
        let (node, span) = (&ungrouped(node), self.span(node));
        self.nested(span, |reader| {
            let (operator, operands) = (operator_of(node), Vec::from_iter(node.children()));
            let test = match (operator.as_ref().map(Token::text), &operands[..]) {
                (Some("&&"), [left, right]) => {
                    let left = reader.condition(left);
                    return reader.condition(right).and(left);
                }
                (Some("||"), [left, right]) => {
                    let [left, right] = [left, right].map(|side| reader.conditions_of(|reader| reader.condition(side)));
                    Test::Any(vec![left?, right?])
                }
                (Some("!" | "not"), [operand]) => return reader.negation(&ungrouped(operand), span),
                (Some(operator @ ("==" | "!=")), _) => {
                    let [left, right] = &reader.exprs(node)?[..] else { return Err(Reported) };
                    let [left, right] = reader.operands_of_equality(left, right)?;
                    let equal = Test::Equal(left, right);
                    if operator == "==" {
                        equal
                    } else {
                        Test::Not(reader.conditions_of(|reader| reader.require(equal, span))?)
                    }
                }
                _ => return reader.expr(node).and_then(|expr| reader.require_true(&expr)),
            };
            reader.require(test, span)
        })
    }

    /// A call of a constraint with no results has added its conditions, and gives nothing.
    fn require_true(&mut self, expr: &Expr) -> Read {
        let is_truth = |var: &Var| match &self.pattern()[*var].def {
            Def::Attr { value: Some(text), .. } => matches!(&**text, "true" | "false"),
            _ => matches!(self.draft.notes.get(var), Some(Note::Truth)),
        };
        match &expr.value {
            Value::Tuple(results) if results.is_empty() => Ok(()),
            Value::Var(truth) if is_truth(truth) => {
                let yes = self.attr_constant("true", expr.span)?;
                self.require(Test::Equal(*truth, yes), expr.span)
            }
            other => self.error_with_help(
                expr.span,
                format!("only a condition can be joined or negated, and this is {}", self.describe(other)),
                "a condition is a comparison, or a call of a constraint that has no results",
            ),
        }
    }

    fn negation(&mut self, operand: &Node, span: Span) -> Read {
        let conditions = match operand.kind() {
            K::Call => match self.parts_of_call(operand)? {
                (Callable::Declared(declared), _) if declared.is_rewrite => {
                    return self.error(span, format!("`{}` is a rewrite, and cannot be negated", declared.name));
                }
                (native, arguments) if native.is_native() => {
                    return self.call_native(&native, &arguments, span, true).map(drop);
                }
                (callable, arguments) => self.conditions_of(|reader| {
                    let value = reader.call(&callable, &arguments, reader.span(operand))?;
                    reader.require_true(&Expr { value, span: reader.span(operand) })
                }),
            },
            _ => self.conditions_of(|reader| reader.condition(operand)),
        };
        self.require(Test::Not(conditions?), span)
    }

    /// The conditions that `step` requires, which the caller nests in another.
    pub(super) fn conditions_of(&mut self, step: impl FnOnce(&mut Self) -> Read) -> Read<Vec<Condition>> {
        let (count, was_conditional) =
            (self.draft.builder.condition_count(), std::mem::replace(&mut self.draft.is_conditional, true));
        let outcome = step(self);
        self.draft.is_conditional = was_conditional;
        let conditions = self.draft.builder.take_conditions(count);
        outcome.map(|()| conditions)
    }

    /// Adds a condition to the match, even from the rewrite.
    pub(super) fn require(&mut self, test: Test, span: Span) -> Read {
        let condition = Condition { test, site: self.site(span) };
        if !self.draft.is_trial && !condition.inputs().into_iter().all(|var| self.draft.builder.is_known_to_match(var))
        {
            let help = "a condition is tested before anything changes; move what it needs into the match";
            return self.error_with_help(span, "this condition needs something that only the rewrite makes", help);
        }
        self.draft.builder.require(condition.test, condition.site);
        Ok(())
    }
}
