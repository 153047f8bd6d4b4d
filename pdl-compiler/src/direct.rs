//! Matches one pattern against one op, with no lowering.
//!
//! It is written to be plainly right and shares nothing with the compiler's later stages, so it is the oracle for the VM
//! in tests. It also says why a pattern does not match. It is no part of the promised interface.

use std::collections::VecDeque;
use std::ops::Range;

use pdl_vm::{Entity, Host, Kind, Natives, RewriteError};

use crate::pattern::*;

/// What each variable of the match part is bound to, by [`Var::index`].
pub type Bindings<H> = Vec<Option<Entity<H>>>;

/// The first test that failed.
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Reason<H: Host> {
    /// The op has another name than the pattern's.
    Name,
    /// The op has `found` operands, and the pattern wants `wanted`, or with `at_least` that many or more.
    OperandCount { wanted: usize, at_least: bool, found: usize },
    /// The same for results.
    ResultCount { wanted: usize, at_least: bool, found: usize },
    /// The op has no group of operands or results for this entry of the list, or one of the wrong size.
    Group { entry: usize },
    /// The op has no attribute of this name.
    NoAttr(Text),
    /// The attribute has no type.
    Untyped(H::Attr),
    /// The variable is a result, and this is a block's argument or an empty range.
    NoProducer(Entity<H>),
    /// The op lacks the result that the variable names.
    NoResult,
    /// The variable is a constant or is already bound, and what was found differs.
    Differs { wanted: Entity<H>, found: Entity<H> },
    /// Nothing uses the value through which this op is sought.
    NoUser,
    /// The constraint at this position among the pattern's failed, or held though it is negated.
    Constraint(usize),
}

/// Why a pattern does not match.
pub struct Miss<H: Host> {
    /// The variable whose test failed. For a constraint, its first argument.
    pub var: Var,
    /// The op of the IR that was being looked at.
    pub op: H::Op,
    /// The test.
    pub reason: Reason<H>,
    /// What was bound until then.
    pub bindings: Bindings<H>,
}

impl<H: Host> Miss<H> {
    /// How far matching got: the number of variables that were bound.
    pub fn progress(&self) -> usize {
        self.bindings.iter().flatten().count()
    }
}

enum Stop<H: Host> {
    Miss(Var, H::Op, Reason<H>),
    Error(RewriteError),
}

/// Nested searches through users multiply.
const MAX_TRIES: usize = 1 << 22;

/// Matches `pattern` with its root at `op`. Where several combinations miss, it tells of the one that got furthest.
///
/// # Errors
/// If the host cannot read a constant, a native is missing or gives an error, or the search takes too long.
pub fn match_at<H: Host>(
    pattern: &Pattern,
    host: &mut H,
    natives: &mut Natives<'_, H>,
    op: H::Op,
) -> Result<Result<Bindings<H>, Miss<H>>, RewriteError> {
    // Each entry is a choice yet to try: the bindings so far, how many climbs they include, and the op to bind next.
    let mut choices = vec![(std::rc::Rc::new(vec![None; pattern.match_size]), 0, pattern.root, op)];
    let mut furthest: Option<Miss<H>> = None;
    for _ in 0..MAX_TRIES {
        let Some((before, climbed, var, op)) = choices.pop() else { break };
        let mut attempt = Attempt { pattern, host, bindings: (*before).clone(), op };
        let outcome = attempt.bind(var, Entity::Op(op)).and_then(|()| match pattern.climbs.get(climbed) {
            Some(climb) => attempt.users(*climb).map(|users| Some((climb.user, users))),
            None => attempt.finish(natives).map(|()| None),
        });
        let bindings = attempt.bindings;
        match outcome {
            Ok(None) => return Ok(Ok(bindings)),
            Ok(Some((user, users))) => {
                let bindings = std::rc::Rc::new(bindings);
                choices.extend(users.into_iter().rev().map(|op| (bindings.clone(), climbed + 1, user, op)));
            }
            Err(Stop::Error(error)) => return Err(error),
            Err(Stop::Miss(var, op, reason)) => {
                let miss = Miss { var, op, reason, bindings };
                if furthest.as_ref().is_none_or(|furthest| miss.progress() > furthest.progress()) {
                    furthest = Some(miss);
                }
            }
        }
    }
    let ended = furthest.filter(|_| choices.is_empty());
    ended.map(Err).ok_or_else(|| RewriteError::new(format!("the search through users passed {MAX_TRIES} steps")))
}

struct Attempt<'a, H: Host> {
    pattern: &'a Pattern,
    host: &'a mut H,
    bindings: Bindings<H>,
    /// The op being looked at.
    op: H::Op,
}

/// A variable, what it is to be bound to, and the op on which that was found.
type Pending<H> = VecDeque<(Var, Entity<H>, <H as pdl_vm::ReadIr>::Op)>;

impl<H: Host> Attempt<'_, H> {
    fn miss(&self, var: Var, reason: Reason<H>) -> Stop<H> {
        Stop::Miss(var, self.op, reason)
    }

    /// Binds `var` and all that follows from it.
    fn bind(&mut self, var: Var, found: Entity<H>) -> Result<(), Stop<H>> {
        let mut pending = Pending::from([(var, found, self.op)]);
        while let Some((var, found, op)) = pending.pop_front() {
            self.op = op;
            let wanted = match self.bindings[var.index()].clone() {
                Some(bound) => Some(bound),
                None => self.constant(var)?,
            };
            match wanted {
                Some(wanted) if wanted != found => return Err(self.miss(var, Reason::Differs { wanted, found })),
                Some(_) => {}
                None => self.follow(var, &found, &mut pending)?,
            }
            self.bindings[var.index()] = Some(found);
        }
        Ok(())
    }

    fn constant(&mut self, var: Var) -> Result<Option<Entity<H>>, Stop<H>> {
        let constant = match &self.pattern[var].def {
            Def::Attr { value: Some(text), .. } => self.host.resolve_attr(text).map(Entity::Attr),
            Def::Type(Some(text)) => self.host.resolve_type(text).map(Entity::Type),
            Def::Types(Some(texts)) => {
                texts.iter().map(|text| self.host.resolve_type(text)).collect::<Result<_, _>>().map(Entity::Types)
            }
            _ => return Ok(None),
        };
        constant.map(Some).map_err(|error| Stop::Error(error.into()))
    }

    /// Tests what the declaration of `var` asks of `found`, and queues the variables that it mentions.
    fn follow(&mut self, var: Var, found: &Entity<H>, pending: &mut Pending<H>) -> Result<(), Stop<H>> {
        let pattern = self.pattern;
        match (&pattern[var].def, found) {
            (Def::Op(spec), &Entity::Op(op)) => {
                self.op = op;
                return self.follow_op(var, spec, pending);
            }
            (Def::Operand { ty: Some(ty) }, _) => pending.push_back((*ty, self.type_of(found), self.op)),
            (Def::Attr { ty: Some(ty), .. }, &Entity::Attr(attr)) => {
                let found = self.host.attr_type(attr).ok_or_else(|| self.miss(var, Reason::Untyped(attr)))?;
                pending.push_back((*ty, Entity::Type(found), self.op));
            }
            (Def::Result { op, .. } | Def::Results { op, .. }, _) => {
                let producer = first_value(found).and_then(|value| self.host.defining_op(value));
                let producer = producer.ok_or_else(|| self.miss(var, Reason::NoProducer(found.clone())))?;
                pending.push_back((*op, Entity::Op(producer), self.op));
                let wanted = self.result(var, producer)?;
                if wanted != *found {
                    return Err(self.miss(var, Reason::Differs { wanted, found: found.clone() }));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn follow_op(&mut self, var: Var, spec: &OpSpec, pending: &mut Pending<H>) -> Result<(), Stop<H>> {
        let op = self.op;
        if spec.name.as_ref().is_some_and(|name| self.host.resolve_op_name(name) != Some(self.host.op_name(op))) {
            return Err(self.miss(var, Reason::Name));
        }
        let operands: Vec<_> = (0..self.host.operand_count(op)).filter_map(|at| self.host.operand(op, at)).collect();
        let segments = self.host.operand_segments(op).map(Iterator::collect);
        let operands = self.share_out(var, &spec.operands, &operands, segments, |wanted, at_least, found| {
            Reason::OperandCount { wanted, at_least, found }
        })?;
        let segments = self.host.result_segments(op).map(Iterator::collect);
        let results = self.share_out(var, &spec.types, &self.results(op), segments, |wanted, at_least, found| {
            Reason::ResultCount { wanted, at_least, found }
        })?;
        for (name, attr) in &spec.attrs {
            let found = self.host.resolve_attr_name(name).and_then(|name| self.host.attr(op, name));
            let found = found.ok_or_else(|| self.miss(var, Reason::NoAttr(name.clone())))?;
            pending.push_back((*attr, Entity::Attr(found), op));
        }
        pending.extend(spec.operands.iter().zip(operands).map(|(&operand, found)| (operand, found, op)));
        pending.extend(spec.types.iter().zip(&results).map(|(&ty, result)| (ty, self.type_of(result), op)));
        Ok(())
    }

    /// Gives each entry of an operand or result list its value or range.
    fn share_out(
        &self,
        var: Var,
        entries: &[Var],
        values: &[H::Value],
        segments: Option<Vec<Range<usize>>>,
        wrong_count: impl Fn(usize, bool, usize) -> Reason<H>,
    ) -> Result<Vec<Entity<H>>, Stop<H>> {
        let is_range = |entry: &Var| self.pattern[*entry].kind.is_range();
        let ranges = entries.iter().filter(|entry| is_range(entry)).count();
        let singles = entries.len() - ranges;
        if values.len() < singles || (ranges == 0 && values.len() > singles) {
            return Err(self.miss(var, wrong_count(singles, ranges > 0, values.len())));
        }
        let first_range = entries.iter().position(is_range).unwrap_or(entries.len());
        let spare = values.len() - singles;
        let positions = |entry: usize| match &segments {
            _ if entry < first_range => Some(entry..entry + 1),
            _ if entries.len() == 1 => Some(0..values.len()),
            Some(segments) => segments.get(entry).cloned(),
            None if ranges > 1 => Some(entry..values.len()),
            None if entry == first_range => Some(entry..entry + spare),
            None => Some(entry + spare - 1..entry + spare),
        };
        let share = |(entry, part): (usize, &Var)| {
            let group = positions(entry).and_then(|positions| values.get(positions));
            group
                .and_then(|group| as_entity(group, is_range(part)))
                .ok_or_else(|| self.miss(var, Reason::Group { entry }))
        };
        entries.iter().enumerate().map(share).collect()
    }

    fn results(&self, op: H::Op) -> Vec<H::Value> {
        (0..self.host.result_count(op)).filter_map(|position| self.host.result(op, position)).collect()
    }

    /// What `pdl.result` or `pdl.results` stands for on `op`.
    fn result(&self, var: Var, op: H::Op) -> Result<Entity<H>, Stop<H>> {
        let results = self.results(op);
        let positions = match self.pattern[var].def {
            Def::Result { position, .. } => Some(position as usize..position as usize + 1),
            Def::Results { group: Some(group), .. } => match self.host.result_segments(op) {
                Some(mut segments) => segments.nth(group as usize),
                None => Some(group as usize..results.len()),
            },
            _ => Some(0..results.len()),
        };
        let group = positions.and_then(|positions| results.get(positions));
        group.and_then(|group| as_entity(group, self.pattern[var].kind == Kind::Values)).ok_or(Stop::Miss(
            var,
            op,
            Reason::NoResult,
        ))
    }

    fn type_of(&self, values: &Entity<H>) -> Entity<H> {
        match values {
            Entity::Value(value) => Entity::Type(self.host.value_type(*value)),
            Entity::Values(values) => Entity::Types(values.iter().map(|&value| self.host.value_type(value)).collect()),
            other => other.clone(),
        }
    }

    /// Binds `var`, if it is still free and is a constant or a result of an op that is bound.
    fn complete(&mut self, var: Var) -> Result<(), Stop<H>> {
        if self.bindings[var.index()].is_none() {
            self.bindings[var.index()] = match self.pattern[var].def.result_of().map(|op| &self.bindings[op.index()]) {
                Some(&Some(Entity::Op(op))) => Some(self.result(var, op)?),
                _ => self.constant(var)?,
            };
        }
        Ok(())
    }

    /// The ops that a climb may find.
    fn users(&mut self, climb: Climb) -> Result<Vec<H::Op>, Stop<H>> {
        self.complete(climb.used)?;
        let value = self.bindings[climb.used.index()].as_ref().and_then(first_value);
        let users: Vec<H::Op> = value.into_iter().flat_map(|value| self.host.users(value)).collect();
        if users.is_empty() { Err(self.miss(climb.user, Reason::NoUser)) } else { Ok(users) }
    }

    /// Runs the constraints, once all ops are found.
    fn finish(&mut self, natives: &mut Natives<'_, H>) -> Result<(), Stop<H>> {
        let pattern = self.pattern;
        if let Some(Entity::Op(root)) = self.bindings[pattern.root.index()] {
            self.op = root;
        }
        pattern.match_vars().try_for_each(|var| self.complete(var))?;
        for (position, call) in pattern.constraints.iter().enumerate() {
            let arguments: Vec<_> =
                call.arguments.iter().filter_map(|var| self.bindings[var.index()].clone()).collect();
            let results = natives.call(&call.name, self.host, &arguments).map_err(Stop::Error)?;
            if results.is_some() == call.negated {
                return Err(self.miss(call.arguments[0], Reason::Constraint(position)));
            }
            for (&var, result) in call.results.iter().zip(results.unwrap_or_default()) {
                self.bind(var, result)?;
            }
            pattern.match_vars().try_for_each(|var| self.complete(var))?;
        }
        Ok(())
    }
}

fn first_value<H: Host>(entity: &Entity<H>) -> Option<H::Value> {
    match entity {
        Entity::Value(value) => Some(*value),
        Entity::Values(values) => values.first().copied(),
        _ => None,
    }
}

/// `group` as a range, or as a single value if it has exactly one.
fn as_entity<H: Host>(group: &[H::Value], is_range: bool) -> Option<Entity<H>> {
    match group {
        _ if is_range => Some(Entity::Values(group.to_vec())),
        [only] => Some(Entity::Value(*only)),
        _ => None,
    }
}
