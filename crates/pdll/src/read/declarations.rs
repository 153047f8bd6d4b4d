//! Declares constraints and rewrites, and writes their bodies out where they are called.

use std::rc::Rc;

use pdlvm_pattern::{Def, Phase, Text};

use super::scopes::Meaning;
use super::value::{Callable, Declaration, Expr, Parameter, Value};
use super::{Read, Reader, Reported, Span, all, string_of};
use crate::syntax::{Node, SyntaxKind as K, child, token};

impl Reader<'_> {
    /// Reads a constraint or a rewrite, and defines its name if it has one.
    pub(super) fn declaration(&mut self, node: &Node) -> Read<Callable> {
        let (keyword, written) = (node.first_token().ok_or(Reported)?, token(node, K::Identifier));
        let (span, is_rewrite) = (self.span(written.as_ref().unwrap_or(&keyword)), keyword.text() == "Rewrite");
        let is_new = !self.declared.contains_key(&span);
        let name = self.declared.entry(span).or_insert_with(|| match &written {
            Some(name) => name.text().into(),
            // A host knows a native by the name that `mlir-pdll` makes up for it.
            None => {
                self.anonymous += 1;
                format!("<anonymous_{}_{}>", keyword.text().to_lowercase(), self.anonymous - 1).into()
            }
        });
        let name = Text::clone(name);
        let [parameters, results] = [K::Parameters, K::Results].map(|list| {
            all(child(node, list).into_iter().flat_map(|list| list.children()), |parameter| {
                self.signature_part(&parameter)
            })
        });
        let declaration = Rc::new(Declaration {
            name,
            span,
            is_rewrite,
            parameters: parameters?,
            results: results?,
            body: child(node, K::Body).or_else(|| child(node, K::Lambda)),
            cpp_body: token(node, K::String).map(|body| (string_of(&body), self.span(&body))),
            scope: self.scopes.freeze(self.scope),
        });
        if is_new && declaration.body.is_some() {
            self.try_out(&declaration)?;
        }
        let callable = Callable::Declared(declaration);
        if let Some(name) = written {
            self.define(name.text(), Meaning::Value(Value::Callable(callable.clone())), span)?;
        }
        Ok(callable)
    }

    fn signature_part(&mut self, node: &Node) -> Read<Parameter> {
        let is_typed = |constraint: &Node| {
            constraint.kind() == K::CoreConstraint && constraint.children().any(|it| it.kind() != K::OpName)
        };
        if let Some(typed) = child(node, K::Constraints).and_then(|list| list.children().find(is_typed)) {
            let help = "take the type as another parameter, and compare it with `type_of`";
            return self.error_with_help(
                self.span(&typed),
                "a parameter or a result cannot have a type in `<...>`",
                help,
            );
        }
        let parameter = self.parameter(node)?;
        if let Some(name) = self.record.as_ref().and_then(|_| token(node, K::Identifier)) {
            self.record_parameter(self.span(&name), &parameter.ty);
        }
        Ok(parameter)
    }

    /// Evaluates the body on made-up arguments, in a copy of the pattern that is then thrown away.
    fn try_out(&mut self, declaration: &Declaration) -> Read {
        self.spend(self.pattern().variables.len(), declaration.span)?;
        let real = self.draft.clone();
        self.draft.phase = if declaration.is_rewrite { Phase::Rewrite } else { Phase::Match };
        (self.draft.is_trial, self.draft.is_conditional) = (true, false);
        let made_up =
            |parameter: &Parameter| parameter.ty.value(self.declare(Def::Native, parameter.ty.kind, parameter.span));
        let arguments = declaration.parameters.iter().map(made_up).collect();
        let outcome = self.write_out(declaration, arguments);
        self.draft = real;
        outcome.map(drop)
    }

    /// Evaluates the body of `declaration` on `arguments`, which have the types of its parameters.
    pub(super) fn write_out(&mut self, declaration: &Declaration, arguments: Vec<Value>) -> Read<Value> {
        let (body, scope) = (declaration.body.as_ref().ok_or(Reported)?, self.scopes.open(declaration.scope));
        self.draft.calls += 1;
        let returned = self.within(scope, |reader| {
            all(declaration.parameters.iter().zip(arguments), |(parameter, argument)| {
                reader.define(parameter.name.as_deref().unwrap_or_default(), Meaning::Value(argument), parameter.span)
            })?;
            reader.callable_body(body, !declaration.results.is_empty())
        });
        self.draft.calls -= 1;
        match (&declaration.results[..], returned?) {
            ([], returned) => Ok(returned.map_or_else(Value::nothing, |returned| returned.value)),
            (_, None) => self
                .error(declaration.span, format!("`{}` has results, but its body returns nothing", declaration.name)),
            ([only], Some(returned)) => self.convert(&returned, &only.ty),
            (results, Some(returned)) => match &returned.value {
                Value::Tuple(elements) if elements.len() == results.len() => {
                    let values =
                        all(elements.iter().zip(results), |(element, result)| self.convert(&element.1, &result.ty))?;
                    Ok(as_results(results, values, returned.span))
                }
                _ => self.mismatch(&returned, &format!("a tuple of {}", results.len())),
            },
        }
    }
}

/// What a call gives whose `results` have these `values`: the only one, or a tuple with their labels.
pub(super) fn as_results(results: &[Parameter], mut values: Vec<Value>, span: Span) -> Value {
    if values.len() == 1 {
        return values.remove(0);
    }
    Value::Tuple(
        results.iter().zip(values).map(|(result, value)| (result.name.clone(), Expr { value, span })).collect(),
    )
}
