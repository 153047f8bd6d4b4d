//! Reads statements, and the bodies that they make up.

use pdl_vm::Kind;
use pdlvm_pattern::{Action, Phase, Replacement, Var};

use super::operators::is_condition;
use super::scopes::Meaning;
use super::value::{Expr, Value};
use super::{Note, Read, Reader, Reported, Span, all};
use crate::syntax::{Node, SyntaxKind as K, child, token, tokens};

fn edits(statement: &Node) -> bool {
    matches!(statement.kind(), K::Erase | K::Replace | K::Rewrite)
}

impl Reader<'_> {
    /// Reads the match and the rewrite, and gives the root.
    pub(super) fn pattern_body(&mut self, body: &Node, head: Span) -> Read<Var> {
        let mut statements = body.children();
        let last = loop {
            match statements.next() {
                Some(statement) if !edits(&statement) => _ = self.try_statement(&statement),
                last => break last,
            }
        };
        let Some(last) = last else {
            return self.error_with_help(
                head,
                "the pattern has no rewrite",
                "end it with `replace`, `erase` or `rewrite`",
            );
        };
        let root = self.edited_op(&last).inspect_err(|_| self.give_up(&last));
        self.draft.phase = Phase::Rewrite;
        self.edit(&last, root).inspect_err(|_| self.give_up(&last))?;
        if let Some(extra) = statements.next() {
            let help = "to do several things, write `rewrite root with { ... };`";
            return self.error_with_help(self.span(&extra), "a statement follows the one that ends the pattern", help);
        } else if self.pattern().op_spec(root?).is_none() {
            return self.error(
                self.span(&last),
                "the root must be an op that the pattern matches, not the result of a native",
            );
        }
        root
    }

    /// Reads the body of a constraint or a rewrite, and gives what it returns.
    pub(super) fn callable_body(&mut self, body: &Node, has_results: bool) -> Read<Option<Expr>> {
        let (failures, mut returned) = (self.failures, None);
        for statement in body.children() {
            let value = statement.first_child();
            let is_value = |value: &Node| statement.kind() == K::Statement && (has_results || !is_condition(value));
            match value.filter(|value| statement.kind() == K::Return || (body.kind() == K::Lambda && is_value(value))) {
                _ if returned.is_some() => {
                    return self.error(self.span(&statement), "a statement follows the `return`");
                }
                Some(value) => returned = Some(self.expr(&value)?),
                None => _ = self.try_statement(&statement),
            }
        }
        if self.failures > failures { Err(Reported) } else { Ok(returned) }
    }

    /// Reads each of the `statements`, and fails if any does.
    pub(super) fn statements(&mut self, statements: impl Iterator<Item = Node>) -> Read {
        all(statements, |statement| self.try_statement(&statement)).map(drop)
    }

    fn try_statement(&mut self, statement: &Node) -> Read {
        self.nested(self.span(statement), |reader| reader.statement(statement)).inspect_err(|_| self.give_up(statement))
    }

    fn give_up(&mut self, statement: &Node) {
        self.failures += 1;
        if self.allowance > 0 {
            let defines = |node: &Node| matches!(node.kind(), K::Let | K::Variable | K::Declaration | K::Label);
            let nodes = Vec::from_iter(statement.descendants());
            _ = self.spend(nodes.len(), self.span(statement));
            nodes.iter().filter(|node| defines(node)).for_each(|node| self.mark_broken(node));
        }
    }

    /// Defines the name in `node`, unless it is defined, as one that had an error.
    pub(super) fn mark_broken(&mut self, node: &Node) {
        let Some(name) = token(node, K::Identifier) else { return };
        let name = format!("{}{}", if node.kind() == K::Label { "^" } else { "" }, name.text());
        if self.meaning(&name).is_none() {
            _ = self.define(&name, Meaning::Broken, self.span(node));
        }
    }

    fn statement(&mut self, node: &Node) -> Read {
        match node.kind() {
            K::Let => self.variable(node).map(drop),
            K::Return => self.error(self.span(node), "`return` can only end a constraint or a rewrite"),
            K::Statement => self.expression_statement(&node.first_child().ok_or(Reported)?),
            _ if self.is_matching() => {
                let keyword = tokens(node).next().ok_or(Reported)?;
                self.error(
                    self.span(&keyword),
                    format!("`{}` cannot be inside a constraint or a matched region", keyword.text()),
                )
            }
            _ => {
                let op = self.edited_op(node);
                self.edit(node, op)
            }
        }
    }

    fn expression_statement(&mut self, node: &Node) -> Read {
        if is_condition(node) {
            return self.condition(node);
        }
        let expr = self.expr(node)?;
        let is_in_matched_block = self.is_matching() && self.draft.block.is_some();
        match expr.ungrouped().value {
            Value::Op(op, _) if is_in_matched_block && self.pattern().op_spec(op).is_some() => self.list_in_block(op),
            Value::Op(..) if is_in_matched_block && !self.draft.is_trial => {
                let help = "match the op here, and compare it with the native's by `==`";
                return self.error_with_help(expr.span, "a block cannot list an op that a native gives", help);
            }
            Value::Var(var) if matches!(self.draft.notes.get(&var), Some(Note::Truth)) => {
                self.warn(expr.span, "this is `true` or `false`, but is not tested", "add `== true`");
            }
            Value::Callable(_) if node.kind() != K::Declaration => {
                self.warn(expr.span, "this is not called, and so tests nothing", "add its arguments in `(...)`");
            }
            Value::Either(_) => return self.mismatch(&expr, "a statement"),
            _ => {}
        }
        Ok(())
    }

    /// The op after `erase`, `replace` or `rewrite`.
    fn edited_op(&mut self, statement: &Node) -> Read<Var> {
        let op = self.expr(&statement.first_child().ok_or(Reported)?)?;
        self.var_of(&op, Kind::Op)
    }

    /// Reads the rest of an `erase`, a `replace` or a `rewrite`, even if its `op` had an error.
    fn edit(&mut self, statement: &Node, op: Read<Var>) -> Read {
        let site = self.site(self.span(statement));
        let action = match (statement.kind(), statement.children().nth(1)) {
            (K::Replace, Some(with)) => {
                let with = self.expr(&with).and_then(|with| self.replacement(&with));
                Action::Replace { op: op?, with: with?, site }
            }
            (K::Rewrite, _) => {
                let (scope, body) = (self.scopes.open(self.scope), child(statement, K::Body).ok_or(Reported)?);
                return self.within(scope, |reader| reader.statements(body.children())).and(op).map(drop);
            }
            _ => Action::Erase { op: op?, site },
        };
        self.draft.builder.act(action);
        Ok(())
    }

    fn replacement(&mut self, with: &Expr) -> Read<Replacement> {
        let values = match &with.ungrouped().value {
            Value::Op(op, _) => return Ok(Replacement::Op(*op)),
            Value::Tuple(elements) if elements.is_empty() => {
                return self.error_with_help(
                    with.span,
                    "there is nothing to replace the op with",
                    "to remove it, use `erase`",
                );
            }
            Value::Tuple(elements) => elements.iter().map(|element| &element.1).collect(),
            _ => vec![with.ungrouped()],
        };
        all(values, |value| self.range_entry(value, Kind::Values)).map(Replacement::Values)
    }
}
