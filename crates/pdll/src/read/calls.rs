//! Reads calls: of constraints and rewrites, of natives, and of pdlvm's own words.

use std::rc::Rc;

use pdl_vm::{Kind, ReadIr, Signature, counted};
use pdlvm_ir::Diagnostic;
use pdlvm_natives::reference::parameter_names;
use pdlvm_pattern::export::quoted;
use pdlvm_pattern::{Action, Call, Def, Phase, Test, Text, Var};

use super::declarations::as_results;
use super::value::{Callable, Declaration, Expr, Type, Value};
use super::{Note, Read, Reader, Reported, Span, all};
use crate::syntax::{Node, SyntaxKind as K, child};

/// The parameters of standard natives that are a count or an index.
const INDICES: [&str; 5] = ["index", "axis", "from_index", "to_index", "predicate"];
/// The standard natives whose result is a case of the same enum as their first argument.
const KEEP_THEIR_ENUM: [&str; 5] =
    ["swap_cmpi_predicate", "invert_cmpi_predicate", "flags_intersect", "flags_union", "flags_without"];

impl Reader<'_> {
    /// The callee and the arguments of a call.
    pub(super) fn parts_of_call(&mut self, node: &Node) -> Read<(Callable, Vec<Expr>)> {
        let callee = self.expr(&node.first_child().ok_or(Reported)?);
        let arguments = self.exprs(&child(node, K::Arguments).ok_or(Reported)?);
        match callee? {
            Expr { value: Value::Callable(callable), .. } => Ok((callable, arguments?)),
            other => self.mismatch(&other, "a constraint or a rewrite to call"),
        }
    }

    pub(super) fn call_expression(&mut self, node: &Node) -> Read<Value> {
        let (callable, arguments) = self.parts_of_call(node)?;
        self.call(&callable, &arguments, self.span(node))
    }

    pub(super) fn call(&mut self, callable: &Callable, arguments: &[Expr], span: Span) -> Read<Value> {
        self.nested(span, |reader| match callable {
            Callable::Declared(declaration) if declaration.body.is_some() => {
                reader.call_with_body(declaration, arguments, span)
            }
            Callable::Declared(_) | Callable::Standard(_) | Callable::Ods { .. } => {
                reader.call_native(callable, arguments, span, false)
            }
            Callable::Constant => {
                reader.exactly("constant", arguments, span).and_then(|[attr]| reader.constant_op(attr, span))
            }
            Callable::Either if reader.is_matching() => {
                reader.exactly::<2>("either", arguments, span).map(|pair| Value::Either(Rc::new(pair.clone())))
            }
            Callable::Either => reader.error(span, "`either` can only be in a match"),
            Callable::InlineBlock => {
                reader.exactly("inline_block", arguments, span).and_then(|parts| reader.inline_block(parts, span))
            }
            Callable::OpCount => {
                reader.exactly("op_count", arguments, span).and_then(|[block]| reader.op_count(block, span))
            }
        })
    }

    fn exactly<'e, const N: usize>(&mut self, name: &str, arguments: &'e [Expr], span: Span) -> Read<&'e [Expr; N]> {
        self.check_count(name, N, arguments, span)?;
        arguments.try_into().map_err(|_| Reported)
    }

    fn check_count(&mut self, name: &str, wanted: usize, arguments: &[Expr], span: Span) -> Read {
        if arguments.len() == wanted {
            return Ok(());
        }
        self.error(span, format!("`{name}` takes {}, not {}", counted(wanted, "argument"), arguments.len()))
    }

    fn check_phase(&mut self, name: &str, is_rewrite: bool, span: Span) -> Read {
        match (is_rewrite, self.is_matching()) {
            (true, true) => self.error_with_help(
                span,
                format!("`{name}` is a rewrite, and cannot be called in a match"),
                "call it after `with`",
            ),
            (false, false) => {
                let help = "call it in the match, and keep any result with `let`";
                self.error_with_help(span, format!("`{name}` is a constraint, and cannot be called in a rewrite"), help)
            }
            (true, false) if self.draft.is_conditional => {
                self.error(span, format!("`{name}` is a rewrite, and cannot be part of a condition"))
            }
            _ => Ok(()),
        }
    }

    fn call_with_body(&mut self, declaration: &Declaration, arguments: &[Expr], span: Span) -> Read<Value> {
        self.check_phase(&declaration.name, declaration.is_rewrite, span)?;
        self.check_count(&declaration.name, declaration.parameters.len(), arguments, span)?;
        let values = all(arguments.iter().zip(&declaration.parameters), |(argument, parameter)| {
            self.convert(argument, &parameter.ty)
        })?;
        self.constrain(declaration, false, &values)?;
        let value = self.write_out(declaration, values)?;
        let results = match &value {
            Value::Tuple(elements) if declaration.results.len() > 1 => {
                elements.iter().map(|element| element.1.value.clone()).collect()
            }
            _ => vec![value.clone()],
        };
        self.constrain(declaration, true, &results).map(|()| value)
    }

    /// Tests the constraints on the parameters or on the results of a constraint. As in `mlir-pdll`, those of a rewrite only
    /// give the types.
    fn constrain(&mut self, declaration: &Declaration, are_results: bool, values: &[Value]) -> Read {
        let described = if are_results { &declaration.results } else { &declaration.parameters };
        let tested = described.iter().zip(values).filter(|_| !declaration.is_rewrite);
        all(tested, |(described, value)| self.apply_constraints(described, value)).map(drop)
    }

    /// Calls a native. If it is `negated` and has no results, it must fail.
    pub(super) fn call_native(
        &mut self,
        callable: &Callable,
        arguments: &[Expr],
        span: Span,
        negated: bool,
    ) -> Read<Value> {
        let (declaration, name, subject) = match callable {
            Callable::Declared(declaration) => (Some(&**declaration), &declaration.name, None),
            Callable::Ods { name, subject, .. } => (None, name, Some(*subject)),
            Callable::Standard(name) => (None, name, None),
            _ => return Err(Reported),
        };
        let standard = self.standard_signature(callable, name, arguments);
        let types = |kinds: &[Kind]| Vec::from_iter(kinds.iter().copied().map(Type::from));
        let ([parameters, results], is_rewrite) = match (declaration, &standard) {
            (Some(it), _) => (
                [&it.parameters, &it.results].map(|list| list.iter().map(|part| part.ty.clone()).collect()),
                it.is_rewrite,
            ),
            (None, Some(signature)) => ([types(&signature.arguments), types(&signature.results)], signature.rewrites),
            (None, None) => ([types(subject.as_slice()), Vec::new()], false),
        };
        // The natives of a conversion are not pure: they ask the driver.
        let is_pure = matches!(callable, Callable::Standard(_)) && !is_rewrite && !name.starts_with("convert");
        if negated && is_rewrite {
            return self.error(span, format!("`{name}` is a rewrite, and cannot be negated"));
        } else if (results.is_empty() && !is_pure) || standard.as_ref().is_some_and(|signature| signature.rewrites) {
            self.check_phase(name, is_rewrite, span)?;
        }
        if negated && !results.is_empty() {
            let help = "a constraint that fails gives nothing; compare its result instead";
            return self.error_with_help(span, format!("the negated constraint `{name}` has results"), help);
        }
        self.check_count(name, parameters.len(), arguments, span)?;
        let vars = self.native_arguments(name, standard.is_some(), &parameters, arguments)?;
        let mut call = Call { negated, ..Call::new(name.clone(), vars, Vec::new(), self.site(span)) };
        match callable {
            Callable::Declared(declaration) => {
                call.has_cpp_body = declaration.cpp_body.is_some();
                let values = Vec::from_iter(parameters.iter().zip(&call.arguments).map(|(ty, &var)| ty.value(var)));
                self.constrain(declaration, false, &values)?;
            }
            Callable::Ods { subject, test: Some(test), .. } => {
                call.arguments.push(self.attr_constant(&quoted(&**test), span)?);
                let native = if *subject == Kind::Type { "type_satisfies" } else { "attr_satisfies" };
                call.ods_name = Some(std::mem::replace(&mut call.name, native.into()));
            }
            Callable::Ods { .. } => call.has_cpp_body = true,
            _ => self.check_literals(name, &call.arguments, arguments)?,
        }
        if call.has_cpp_body && !self.draft.is_trial {
            self.note_cpp_native(callable);
        }
        let first =
            call.arguments.first().copied().filter(|_| standard.is_some() && KEEP_THEIR_ENUM.contains(&&**name));
        // A rewrite can stop where a native fails, but it has no jumps for `!` and `||`.
        let is_in_condition = (negated || self.draft.is_conditional) && !self.draft.is_trial;
        if is_in_condition && self.phase_of(&call, is_pure) == Phase::Rewrite {
            let help = "move the condition into the match, and keep its value with `let` if the rewrite needs it";
            return self.error_with_help(span, format!("in a rewrite, `{name}` cannot be part of a condition"), help);
        }
        let vars = self.add_call(call, results.iter().map(|ty| ty.kind), is_pure, span);
        if let Some(note @ Note::Enum(..)) = first.and_then(|first| self.draft.notes.get(&first)).cloned() {
            self.draft.notes.insert(vars[0], note);
        }
        let mut values = Vec::from_iter(results.iter().zip(vars).map(|(ty, var)| ty.value(var)));
        match declaration {
            Some(declaration) => {
                self.constrain(declaration, true, &values).map(|()| as_results(&declaration.results, values, span))
            }
            None if values.len() == 1 => Ok(values.remove(0)),
            None => Ok(Value::Tuple(values.into_iter().map(|value| (None, Expr { value, span })).collect())),
        }
    }

    /// The signature of the standard native that a call means. A declaration with no body means it if their kinds agree.
    fn standard_signature(&self, callable: &Callable, name: &str, arguments: &[Expr]) -> Option<Signature> {
        let mut overloads = self.natives.signatures(name);
        match callable {
            Callable::Declared(declared) if declared.cpp_body.is_none() => overloads.find(|signature| {
                declared.parameters.iter().map(|it| it.ty.kind).eq(signature.arguments.iter().copied())
            }),
            Callable::Standard(_) => {
                let given = arguments.first().and_then(|first| self.kind_of(first));
                let distance = |signature: &&Signature| match (signature.arguments.first().copied(), given) {
                    (wanted, given) if wanted == given => 0,
                    (Some(Kind::Value | Kind::Values), Some(Kind::Op | Kind::Value))
                    | (Some(Kind::Types), Some(Kind::Type)) => 1,
                    _ => 2,
                };
                overloads.min_by_key(distance)
            }
            _ => None,
        }
        .cloned()
    }

    fn native_arguments(
        &mut self,
        name: &str,
        is_standard: bool,
        parameters: &[Type],
        arguments: &[Expr],
    ) -> Read<Vec<Var>> {
        if let (true, "equals", [left, right]) = (is_standard, name, arguments) {
            return self.operands_of_equality(left, right).map(Vec::from);
        }
        let is_number = |position: usize| parameters[position].kind == Kind::Attr && arguments[position].is_untyped();
        let typed = all(0..arguments.len(), |position| match (&arguments[position], &parameters[position]) {
            _ if is_number(position) => Ok(None),
            (argument, ty) if is_standard => self.var_of(argument, ty.kind).map(Some),
            // As in `mlir-pdll`, one value where a range is declared is passed as it is.
            (argument, ty) => match self.convert(argument, ty)? {
                Value::Var(var) | Value::Op(var, _) => Ok(Some(var)),
                _ => self.attr(argument).map(Some),
            },
        })?;
        let names = parameter_names(name.trim_start_matches("try_")).filter(|_| is_standard);
        let is_operand = |position: usize| names.is_none_or(|names| matches!(names[position], "a" | "b"));
        let mut others =
            (0..arguments.len()).filter(|&other| is_operand(other) && parameters[other].kind == Kind::Attr);
        let other = others.find_map(|other| typed[other]);
        all(0..arguments.len(), |position| match (typed[position], names.map(|names| names[position]), other) {
            (Some(var), ..) => Ok(var),
            (_, Some("number"), _) => self.bare_number(&arguments[position]),
            (_, Some(parameter), _) if INDICES.contains(&parameter) => self.index(&arguments[position]),
            (_, Some("a" | "b"), Some(other)) => self.number_like(&arguments[position], other),
            // Of another native, nothing says whether a number is an operand or an index, unless it has no other operand.
            (_, None, None) => self.index(&arguments[position]),
            _ => self.attr(&arguments[position]),
        })
    }

    /// Refuses a misspelt name now, so that it is reported along with the file's other errors.
    fn check_literals(&mut self, name: &str, vars: &[Var], arguments: &[Expr]) -> Read {
        for (position, (&var, argument)) in vars.iter().zip(arguments).enumerate() {
            let Def::Attr { value: Some(text), .. } = self.pattern()[var].def.clone() else { continue };
            let Ok(literal) = self.definitions.module.resolve_attr(&text) else { continue };
            if let Err(refusal) = self.natives.check_argument(name, position, &self.definitions.module, literal) {
                let (span, error) = self.fault(argument.span, format!("`{name}` does not take `{text}`: {refusal}"));
                return self.report((span, refusal.help().into_iter().fold(error, Diagnostic::with_help)));
            }
        }
        Ok(())
    }

    /// Calls a standard native that only computes, and has one result.
    pub(super) fn compute(&mut self, native: &str, arguments: &[Var], kind: Kind, span: Span) -> Var {
        let call = Call::new(Text::from(native), arguments.to_vec(), Vec::new(), self.site(span));
        self.add_call(call, [kind].into_iter(), true, span)[0]
    }

    /// A pure call on attributes and types goes in the match if it can, wherever it is written. If it fails, the pattern then
    /// does not apply, and no edit has to be undone.
    fn phase_of(&self, call: &Call, is_pure: bool) -> Phase {
        let is_fixed = |&var: &Var| {
            matches!(self.pattern()[var].kind.element(), Kind::Attr | Kind::Type)
                && self.draft.builder.is_known_to_match(var)
        };
        if is_pure && call.arguments.iter().all(is_fixed) { Phase::Match } else { self.draft.phase }
    }

    /// Adds `call` with a new result of each kind.
    fn add_call(&mut self, mut call: Call, kinds: impl Iterator<Item = Kind>, is_pure: bool, span: Span) -> Vec<Var> {
        let (phase, site) = (self.phase_of(&call, is_pure), self.site(span));
        call.results = kinds.map(|kind| self.draft.builder.declare(Def::Native, kind, phase, site.clone())).collect();
        call.is_pure = is_pure;
        let results = call.results.clone();
        match phase {
            Phase::Match => self.draft.builder.require(Test::Call(call), site),
            Phase::Rewrite => self.draft.builder.act(Action::Call(Box::new(call))),
        }
        results
    }
}
