//! Makes up the most general IR that a pattern matches, from its root down.

use std::ops::Range;

use pdlvm_compiler::pattern::{Def, OpSpec, Pattern, Text, Var};

use super::{Bound, Frame, OpId, Run, Stop, ValueId, results_in};
use crate::ops::{self, FLOAT_PREDICATES, INTEGER_PREDICATES};
use crate::term::Sort;
use crate::value::{Attr, Attrs, FASTMATH, FlagKind, Flags, OVERFLOW, Ty, Value, attr_named};

/// The positions that each of `entries` stands for among `count` values or types.
pub(super) fn share_out(pattern: &Pattern, entries: &[Var], count: usize) -> Result<Vec<Range<usize>>, Stop> {
    let is_range = |entry: &&Var| pattern[**entry].kind.is_range();
    let spare = match entries.iter().filter(is_range).count() {
        0 if entries.len() == count => 0,
        1 if entries.len() <= count + 1 => count + 1 - entries.len(),
        0 | 1 => return Err(Stop::Skip),
        _ => return Err(Stop::Unsupported("a list with several ranges".into())),
    };
    let size = |entry| if is_range(&entry) { spare } else { 1 };
    Ok(entries.iter().scan(0, |end, entry| Some(std::mem::replace(end, *end + size(entry))..*end)).collect())
}

pub(super) fn name_of(spec: &OpSpec) -> Result<&Text, Stop> {
    let name = spec.name.as_ref().ok_or_else(|| Stop::Unsupported("an op with no name".into()))?;
    let is_plain = spec.regions.is_empty() && spec.successors.as_ref().is_none_or(Vec::is_empty);
    if is_plain { Ok(name) } else { Err(Stop::Unsupported(format!("the op `{name}`"))) }
}

impl<'t> Run<'_, '_, 't> {
    /// Makes up the op for `var`, unless that is done. It must have result types that are `wanted`.
    pub(super) fn match_op(
        &mut self,
        frame: &mut Frame<'_, 't>,
        var: Var,
        wanted: &dyn Fn(&[Ty]) -> bool,
    ) -> Result<OpId, Stop> {
        if let Some(Bound::Op(op)) = frame.bindings[var.index()] {
            return wanted(&self.types_of(&self.ops[op.0].results)).then_some(op).ok_or(Stop::Skip);
        }
        let spec = frame.pattern.op_spec(var).ok_or_else(|| frame.unsupported(var))?;
        let (name, candidates) = (name_of(spec)?, self.candidates());
        let signature = ops::meaning(name).map(|it| it.signature).filter(|_| !self.library.meanings.has(name));
        let [operand_types, types] = match signature {
            Some(signature) => signature.types(|_| self.picks.among(&candidates)).ok_or(Stop::Skip)?,
            None => self.pick_types_of_own_op(name, wanted)?,
        };
        if !wanted(&types) {
            return Err(Stop::Skip);
        }
        self.bind_list(frame, &spec.types, &types)?;
        let attrs = self.match_attrs(frame, (name, spec), types.first().copied())?;
        if signature.is_none() {
            self.try_own_op(name, &operand_types, &attrs, &types)?;
        }

        let mut places = share_out(frame.pattern, &spec.operands, operand_types.len())?;
        for &first in spec.eithers.iter().filter(|_| !signature.is_some_and(|signature| signature.commutes)) {
            places.swap(first, self.picks.among(&[first, first + 1]).ok_or(Stop::Skip)?);
        }
        let mut shares = Vec::new();
        for (&entry, place) in spec.operands.iter().zip(places) {
            shares.push((place.start, self.match_values(frame, entry, &operand_types[place])?));
        }
        shares.sort_by_key(|share| share.0);
        let operands = shares.into_iter().flat_map(|share| share.1).collect();
        let op = self.build(name, operands, attrs, Some(&types)).map_err(Stop::in_match)?;
        self.matched.push(op);
        frame.bind(var, Bound::Op(op));
        Ok(op)
    }

    fn match_values(&mut self, frame: &mut Frame<'_, 't>, var: Var, types: &[Ty]) -> Result<Vec<ValueId>, Stop> {
        let pattern = frame.pattern;
        let values = match (self.get(frame, var)?, &pattern[var].def) {
            (Some(bound), _) => bound.into_values().ok_or_else(|| frame.unsupported(var))?,
            (None, Def::Result { op, .. } | Def::Results { op, .. }) => {
                let op = self.match_op(frame, *op, &|all| results_in(pattern, var, all).is_ok_and(|it| it == types))?;
                results_in(pattern, var, &self.ops[op.0].results)?
            }
            (None, &Def::Constant { attr }) => {
                let unknown = Attr::Number(Value::unknown(self.terms, types[0]));
                let value = match self.match_attr(frame, attr, |_| Ok(Some(unknown)))? {
                    Some(Attr::Number(value)) => value,
                    Some(Attr::Other(text)) => return Err(Stop::Unsupported(format!("the constant `{text}`"))),
                    _ => return Err(Stop::Skip),
                };
                let value = self.add_value(value, None);
                self.values[value.0].is_constant = Some(self.terms.truth(true));
                vec![value]
            }
            (None, Def::Range(parts)) => {
                let mut values = Vec::new();
                for (&part, place) in parts.iter().zip(share_out(pattern, parts, types.len())?) {
                    values.extend(self.match_values(frame, part, &types[place])?);
                }
                values
            }
            (None, _) => types.iter().map(|&ty| self.add_value(Value::unknown(self.terms, ty), None)).collect(),
        };
        if self.types_of(&values) != types {
            return Err(Stop::Skip);
        }
        pattern.type_var(var).map_or(Ok(()), |ty| self.bind_types(frame, ty, types))?;
        frame.bind(var, Bound::Values(values.clone()));
        Ok(values)
    }

    /// Binds the variables of a list of types.
    pub(super) fn bind_list(&mut self, frame: &mut Frame<'_, 't>, entries: &[Var], types: &[Ty]) -> Result<(), Stop> {
        let places = share_out(frame.pattern, entries, types.len())?;
        entries.iter().zip(places).try_for_each(|(&entry, place)| self.bind_types(frame, entry, &types[place]))
    }

    pub(super) fn bind_types(&mut self, frame: &mut Frame<'_, 't>, var: Var, types: &[Ty]) -> Result<(), Stop> {
        match (self.get(frame, var)?, &frame.pattern[var].def) {
            (Some(Bound::Types(bound)), _) if bound == types => {}
            (Some(_), _) => return Err(Stop::Skip),
            (None, Def::Range(parts)) => self.bind_list(frame, parts, types)?,
            (None, _) => frame.bind(var, Bound::Types(types.into())),
        }
        Ok(())
    }

    /// What `var` stands for, or if it is free what `make` gives.
    pub(super) fn match_attr(
        &mut self,
        frame: &mut Frame<'_, 't>,
        var: Var,
        make: impl FnOnce(&mut Self) -> Result<Option<Attr<'t>>, Stop>,
    ) -> Result<Option<Attr<'t>>, Stop> {
        let attr = if let Some(Bound::Attr(attr)) = self.get(frame, var)? { attr } else { make(self)? };
        match (frame.pattern.type_var(var), &attr) {
            (None, _) => {}
            (Some(ty), Some(Attr::Number(number))) => self.bind_types(frame, ty, &[number.ty])?,
            (Some(_), _) => return Err(Stop::Skip),
        }
        frame.bind(var, Bound::Attr(attr.clone()));
        Ok(attr)
    }

    /// The attributes that the pattern names, and any value for each other one that bears on the op's meaning.
    fn match_attrs(
        &mut self,
        frame: &mut Frame<'_, 't>,
        (op, spec): (&Text, &OpSpec),
        result: Option<Ty>,
    ) -> Result<Attrs<'t>, Stop> {
        // Each name comes with whether the attribute may be absent.
        let mut names = self.library.meanings.attr_names(op);
        if let Some(definition) = self.library.module.context().dialects().op(op) {
            for attr in definition.attributes() {
                names.retain(|name| *name.0 != *attr.name());
                names.push((attr.name().into(), !attr.is_required() && attr.default_text().is_none()));
            }
        }
        let mut attrs = Attrs::new();
        for (name, var) in &spec.attrs {
            let may_lack = frame.pattern.is_optional(*var) && names.iter().all(|it| it.0 != *name || it.1);
            let attr = self.match_attr(frame, *var, |run| run.unknown_attr((op, name), may_lack, result))?;
            match attr_named(&attrs, name).zip(attr.as_ref()) {
                Some((first, second)) => frame.applies &= first.same(second, self.terms),
                None => attrs.extend(attr.map(|attr| (name.clone(), attr))),
            }
        }
        for (name, may_lack) in names.into_iter().filter(|name| spec.attrs.iter().all(|attr| attr.0 != name.0)) {
            match (spec.absent_attrs.contains(&name), may_lack) {
                (true, true) => {}
                (true, false) => return Err(Stop::Skip),
                (false, _) => attrs.extend(self.unknown_attr((op, &name), may_lack, result)?.map(|attr| (name, attr))),
            }
        }
        Ok(attrs)
    }

    pub(super) fn unknown_flags(&self, kind: &'static FlagKind) -> Attr<'t> {
        Attr::Flags(Flags::new(kind, |_| self.terms.variable(Sort::Bool)))
    }

    pub(super) fn unknown_number(&self, ty: Ty) -> Attr<'t> {
        Attr::Number(Value::new(ty, self.terms.variable(ty.sort())))
    }

    /// Any value that the attribute called `name` may have on the op called `op`.
    fn unknown_attr(
        &mut self,
        (op, name): (&Text, &Text),
        may_lack: bool,
        result: Option<Ty>,
    ) -> Result<Option<Attr<'t>>, Stop> {
        if may_lack && self.picks.among(&[true, false]) == Some(true) {
            return Ok(None);
        }
        let number = |ty: Ty, term| Attr::Number(Value::new(ty, term));
        let attr = match (&**op, &**name, result) {
            _ if self.library.meanings.has(op) => self.pick_attr_of_own_op(op, name),
            ("ub.poison", "value", Some(ty)) => {
                Some(Attr::Number(Value { poison: self.terms.truth(true), ..Value::unknown(self.terms, ty) }))
            }
            (_, "value", Some(ty)) => Some(self.unknown_number(ty)),
            (_, "overflowFlags", _) => Some(self.unknown_flags(OVERFLOW)),
            (_, "fastmath", _) => Some(self.unknown_flags(FASTMATH)),
            (_, "isExact", _) => Some(Attr::Other("unit".into())),
            (_, "predicate", _) => {
                let count = if &**op == "arith.cmpf" { FLOAT_PREDICATES.len() } else { INTEGER_PREDICATES.len() };
                let case = self.terms.variable(Sort::Bits(4)).resize(64, false);
                self.assumed &= case.less(case.like(count as u128), false);
                Some(number(Ty::Integer(64), case))
            }
            (_, "pred", _) => self
                .picks
                .among(&INTEGER_PREDICATES)
                .map(|case| Attr::Other(format!("#index<cmp_predicate {case}>").into())),
            (_, "roundingmode", _) => {
                let mode = self.picks.among(&[0, 1, 2, 3, 4]);
                mode.map(|mode| number(Ty::Integer(32), self.terms.constant(Sort::Bits(32), mode)))
            }
            _ => self.pick_attr_of_own_op(op, name),
        };
        attr.map(Some).ok_or(Stop::Skip)
    }
}

impl Stop {
    /// An op that is not valid is in no input.
    pub(super) fn in_match(self) -> Self {
        if let Self::Invalid(_) = self { Self::Skip } else { self }
    }
}
