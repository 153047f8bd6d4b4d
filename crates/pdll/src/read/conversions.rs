//! Turns a value into what the place where it stands needs: an op into its results, a tuple into a range, and so on.

use pdl_vm::{Kind, counted};
use pdlvm_pattern::{Action, Def, Var};

use super::value::{Expr, Type, Value};
use super::{Note, Read, Reader, Span, all};

impl Reader<'_> {
    pub(super) fn mismatch<T>(&mut self, expr: &Expr, wanted: &str) -> Read<T> {
        self.error(expr.span, format!("expected {wanted}, found {}", self.describe(&expr.ungrouped().value)))
    }

    /// `expr` as a value of type `ty`. As in `mlir-pdll`, one value or type and a range of them may stand for each other, and
    /// stay what they are. So does a literal.
    pub(super) fn convert(&mut self, expr: &Expr, ty: &Type) -> Read<Value> {
        let expr = if ty.kind.is_range() { expr } else { expr.ungrouped() };
        match (&expr.value, ty.kind) {
            (Value::Op(op, name), Kind::Op) if ty.op_name.is_none() || ty.op_name == *name => Ok(ty.value(*op)),
            (Value::Op(op, name), Kind::Value) => self.first_result(*op, name.as_deref(), expr.span).map(Value::Var),
            (Value::Op(op, _), Kind::Values) => Ok(Value::Var(self.all_results(*op, expr.span))),
            (Value::Var(var), kind) if self.pattern()[*var].kind.element() == kind.element() => Ok(Value::Var(*var)),
            (Value::Literal(_), Kind::Attr) => Ok(expr.value.clone()),
            (Value::Tuple(elements), Kind::Values | Kind::Types) => {
                let parts = all(&**elements, |element| self.range_entry(&element.1, ty.kind))?;
                self.range(&parts, ty.kind, expr.span).map(Value::Var)
            }
            _ => self.mismatch(expr, &ty.to_string()),
        }
    }

    /// `expr` as a variable of exactly this `kind`.
    pub(super) fn var_of(&mut self, expr: &Expr, kind: Kind) -> Read<Var> {
        match self.convert(expr, &kind.into())? {
            Value::Var(var) | Value::Op(var, _) if self.pattern()[var].kind == kind => Ok(var),
            Value::Var(single) if kind.is_range() => self.range(&[single], kind, expr.span),
            Value::Literal(_) => self.attr(expr),
            _ => self.mismatch(expr, &Type::from(kind).to_string()),
        }
    }

    /// The same, for a place where the match may have to bind it.
    pub(super) fn bindable_var_of(&mut self, expr: &Expr, kind: Kind) -> Read<Var> {
        let var = self.var_of(expr, kind)?;
        self.check_bindable(var, expr.span).map(|()| var)
    }

    /// Refuses a tuple that a match could not take apart.
    pub(super) fn check_bindable(&mut self, var: Var, span: Span) -> Read {
        match &self.pattern()[var].def {
            Def::Range(parts) if self.is_matching() => self.check_one_range(&parts.clone(), span),
            _ => Ok(()),
        }
    }

    pub(super) fn check_one_range(&mut self, entries: &[Var], span: Span) -> Read {
        match entries.iter().filter(|&&entry| self.pattern()[entry].kind.is_range()).count() {
            0 | 1 => Ok(()),
            ranges => self.error(
                span,
                format!("this list has {ranges} ranges, and nothing says where one ends and the next begins"),
            ),
        }
    }

    /// `expr` as one entry of a list of values or of types, which is a range of this `kind`.
    pub(super) fn range_entry(&mut self, expr: &Expr, kind: Kind) -> Read<Var> {
        match (&expr.value, kind) {
            (Value::Op(op, _), Kind::Values) if self.is_matching() || self.result_count(*op) == Some(1) => {
                Ok(self.as_entry(*op, expr.span))
            }
            _ => match self.convert(expr, &kind.into())? {
                Value::Var(var) => Ok(var),
                _ => self.mismatch(expr, &Type::from(kind).to_string()),
            },
        }
    }

    /// One range of all `entries`.
    pub(super) fn range(&mut self, entries: &[Var], kind: Kind, span: Span) -> Read<Var> {
        let mut parts = Vec::new();
        for entry in entries {
            let flat = match &self.pattern()[*entry].def {
                Def::Range(parts) if self.is_matching() => &parts[..],
                _ => std::slice::from_ref(entry),
            };
            parts.extend_from_slice(flat);
        }
        self.spend(parts.len(), span)?;
        Ok(self.derive(Def::Range(parts.into()), kind, span))
    }

    /// Declares a variable that follows from others. In a rewrite that is one of its steps.
    pub(super) fn derive(&mut self, def: Def, kind: Kind, span: Span) -> Var {
        let var = self.declare(def, kind, span);
        if !self.is_matching() {
            self.draft.builder.act(Action::Bind(var));
        }
        var
    }

    /// The number of results of `op`, if its list of types or its definition says.
    pub(super) fn result_count(&mut self, op: Var) -> Option<usize> {
        let pattern = self.draft.builder.so_far();
        let spec = pattern.op_spec(op)?;
        let is_written = !spec.types.is_empty() || self.draft.builder.is_known_to_match(op);
        if is_written && spec.types.iter().all(|&ty| !pattern[ty].kind.is_range()) {
            return Some(spec.types.len());
        }
        self.definitions.op(spec.name.as_deref()?).1?.results.fixed_count()
    }

    pub(super) fn all_results(&mut self, op: Var, span: Span) -> Var {
        self.warn_if_untyped(op, span);
        self.derive(Def::Results { op, group: None }, Kind::Values, span)
    }

    /// The one result of `op`, unless it is known to have another number. In a match it must then have exactly one.
    pub(super) fn as_entry(&mut self, op: Var, span: Span) -> Var {
        let count = self.result_count(op);
        let only_type = self.pattern().op_spec(op).and_then(|spec| spec.types.first().copied());
        let def = match (count, only_type.filter(|ty| matches!(self.draft.notes.get(ty), Some(Note::AnyResults)))) {
            (Some(1), _) => Def::Result { op, position: 0 },
            (Some(_), _) => return self.all_results(op, span),
            (None, Some(ty)) if !self.draft.is_conditional => {
                *self.draft.builder.variable_mut(ty) =
                    pdlvm_pattern::Variable { def: Def::Type(None), kind: Kind::Type };
                Def::Result { op, position: 0 }
            }
            (None, _) => Def::Results { op, group: Some(0) },
        };
        self.derive(def, Kind::Value, span)
    }

    /// An op where a `Value` is expected.
    fn first_result(&mut self, op: Var, name: Option<&str>, span: Span) -> Read<Var> {
        if let Some((name, Some(info))) = name.map(|name| self.definitions.op(name))
            && let singles = info.results.list.iter().filter(|group| group.is_single).count()
            && info.is_included
            && (info.results.list.is_empty() || singles > 1)
        {
            let help = "name one of its results, as in `op.0`, if it has any";
            return self.error_with_help(
                span,
                format!("expected `Value`, found `{name}`, which has {}", counted(singles, "result")),
                help,
            );
        }
        self.warn_if_untyped(op, span);
        Ok(self.derive(Def::Result { op, position: 0 }, Kind::Value, span))
    }

    /// A new op with no definition gets no results unless the pattern gives their types.
    pub(super) fn warn_if_untyped(&mut self, op: Var, span: Span) {
        let name = self.pattern().op_spec(op).filter(|spec| spec.types.is_empty()).and_then(|spec| spec.name.clone());
        if let Some(name) =
            name.filter(|name| !self.draft.builder.is_known_to_match(op) && self.definitions.op(name).1.is_none())
        {
            let message =
                format!("the results of the new `{name}` are used, but it has none unless the host infers their types");
            self.warn(span, message, "write its result types, as in `-> (t)`, or include its definition");
        }
    }

    /// `op.name`, or `op.position`. With an include these are groups of results.
    pub(super) fn named_result(
        &mut self,
        (op, op_name): (Var, Option<&str>),
        (name, position): (&str, Option<u32>),
        span: Span,
    ) -> Read<Var> {
        let info = op_name.and_then(|name| self.definitions.op(name).1).filter(|info| info.is_included);
        let (Some(info), Some(op_name)) = (info, op_name) else {
            let Some(position) = position else {
                let help =
                    "results have names only with the `#include` of the op's definition; write a number, as in `.0`";
                return self.error_with_help(span, format!("the op has no result called `{name}`"), help);
            };
            self.warn_if_untyped(op, span);
            return Ok(self.derive(Def::Result { op, position }, Kind::Value, span));
        };
        let groups = &info.results.list;
        let found =
            position.map(|position| position as usize).or_else(|| groups.iter().position(|group| *group.name == *name));
        let Some(found) = found.filter(|&found| found < groups.len()) else {
            let names = Vec::from_iter(groups.iter().map(|group| format!("`{}`", group.name))).join(", ");
            let help =
                if groups.is_empty() { "it has no results".to_owned() } else { format!("its results are {names}") };
            return self.error_with_help(span, format!("`{op_name}` has no result `{name}`"), help);
        };
        Ok(match (groups[..=found].iter().all(|group| group.is_single), groups[found].is_variadic) {
            (true, _) => self.derive(Def::Result { op, position: found as u32 }, Kind::Value, span),
            (false, is_range) => self.derive(
                Def::Results { op, group: Some(found as u32) },
                if is_range { Kind::Values } else { Kind::Value },
                span,
            ),
        })
    }
}
