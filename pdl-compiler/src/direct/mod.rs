//! Matches one pattern against one op, with no lowering.
//!
//! It is written to be plainly right and shares nothing with the compiler's later stages, so it is the oracle for the VM
//! in tests. It also says why a pattern does not match. It is no part of the promised interface.

mod conditions;
mod failed_test;
mod miss;
mod regions;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use pdl_vm::{Entity, Host, Kind, Natives, RewriteError};

use crate::pattern::*;
pub use failed_test::FailedTest;
pub use miss::{Miss, Reason};

/// What each variable of the match part is bound to, by [`Var::index`]. An absent attribute is bound to nothing.
pub type Bindings<H> = Vec<Option<Entity<H>>>;

enum Stop<H: Host> {
    Miss(Var, H::Op, Reason<H>),
    Error(RewriteError),
}

/// Nested searches multiply.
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
    // Each entry is a choice yet to try: what is bound so far, how many searches that includes, and what to bind next.
    let nothing = Rc::new((vec![None; pattern.match_size], vec![None; pattern.blocks.len()]));
    let mut choices = vec![(nothing, 0, Pending::from([(pattern.root, Entity::Op(op), op)]))];
    let mut furthest: Option<Miss<H>> = None;
    for _ in 0..MAX_TRIES {
        let Some((before, searched, choice)) = choices.pop() else { break };
        let (bindings, blocks) = (*before).clone();
        let mut attempt = Attempt { pattern, host, natives, bindings, blocks, op };
        let outcome = attempt.bind(choice).and_then(|()| match pattern.searches.get(searched) {
            Some(&search) => attempt.choices(search).map(Some),
            None => attempt.finish().map(|()| None),
        });
        let Attempt { bindings, blocks, .. } = attempt;
        match outcome {
            Ok(None) => return Ok(Ok(bindings)),
            Ok(Some(next)) => {
                let bound = Rc::new((bindings, blocks));
                choices.extend(next.into_iter().rev().map(|choice| (bound.clone(), searched + 1, choice)));
            }
            Err(Stop::Error(error)) => return Err(error),
            Err(Stop::Miss(var, op, reason)) => {
                let miss = Miss { var, op, reason, bindings };
                if furthest.as_ref().is_none_or(|furthest| miss.is_further_than(furthest)) {
                    furthest = Some(miss);
                }
            }
        }
    }
    let ended = furthest.filter(|_| choices.is_empty());
    ended.map(Err).ok_or_else(|| RewriteError::new(format!("the search passed {MAX_TRIES} steps")))
}

struct Attempt<'a, 'n, H: Host> {
    pattern: &'a Pattern,
    host: &'a mut H,
    natives: &'a mut Natives<'n, H>,
    bindings: Bindings<H>,
    blocks: Vec<Option<H::Block>>,
    /// The op being looked at.
    op: H::Op,
}

/// A variable, what it is to be bound to, and the op on which that was found.
type Pending<H> = VecDeque<(Var, Entity<H>, <H as pdl_vm::ReadIr>::Op)>;

impl<H: Host> Attempt<'_, '_, H> {
    fn miss(&self, var: Var, reason: Reason<H>) -> Stop<H> {
        Stop::Miss(var, self.op, reason)
    }

    /// Binds these variables and all that follows from them.
    fn bind(&mut self, mut pending: Pending<H>) -> Result<(), Stop<H>> {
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
            (Def::Constant { attr }, &Entity::Value(value)) => {
                let given =
                    self.natives.call(CONSTANT_VALUE, self.host, &[Entity::Value(value)]).map_err(Stop::Error)?;
                let given = given.and_then(|mut results| results.pop());
                pending.push_back((*attr, given.ok_or_else(|| self.miss(var, Reason::NotConstant(value)))?, self.op));
            }
            (Def::Range(parts), _) => {
                let wrong_count = |wanted, at_least, found| Reason::Length { wanted, at_least, found };
                let shares = match found {
                    Entity::Types(types) => {
                        self.share_out(var, parts, types, None, wrong_count, (Entity::Type, Entity::Types))?
                    }
                    Entity::Values(values) => {
                        self.share_out(var, parts, values, None, wrong_count, (Entity::Value, Entity::Values))?
                    }
                    _ => Vec::new(),
                };
                pending.extend(parts.iter().zip(shares).map(|(&part, share)| (part, share, self.op)));
            }
            _ => {}
        }
        Ok(())
    }

    /// What each entry of the operands of `spec` stands for on `op`.
    fn operands(&self, var: Var, spec: &OpSpec, op: H::Op) -> Result<Vec<Entity<H>>, Stop<H>> {
        let operands: Vec<_> = (0..self.host.operand_count(op)).filter_map(|at| self.host.operand(op, at)).collect();
        let wrong_count = |wanted, at_least, found| Reason::OperandCount { wanted, at_least, found };
        self.share_out(
            var,
            &spec.operands,
            &operands,
            self.host.operand_segments(op).map(Iterator::collect),
            wrong_count,
            (Entity::Value, Entity::Values),
        )
    }

    fn follow_op(&mut self, var: Var, spec: &OpSpec, pending: &mut Pending<H>) -> Result<(), Stop<H>> {
        let op = self.op;
        if spec.name.as_ref().is_some_and(|name| self.host.resolve_op_name(name) != Some(self.host.op_name(op))) {
            return Err(self.miss(var, Reason::Name));
        }
        let operands = self.operands(var, spec, op)?;
        let segments = self.host.result_segments(op).map(Iterator::collect);
        let wrong_count = |wanted, at_least, found| Reason::ResultCount { wanted, at_least, found };
        let results = self.share_out(
            var,
            &spec.types,
            &self.results(op),
            segments,
            wrong_count,
            (Entity::Value, Entity::Values),
        )?;
        for (name, attr) in &spec.attrs {
            match self.attr(name) {
                Some(found) => pending.push_back((*attr, Entity::Attr(found), op)),
                None if self.pattern.is_optional(*attr) => {}
                None => return Err(self.miss(var, Reason::NoAttr(name.clone()))),
            }
        }
        if let Some(name) = spec.absent_attrs.iter().find(|name| self.attr(name).is_some()) {
            return Err(self.miss(var, Reason::UnwantedAttr(name.clone())));
        }
        let in_place = spec.operands.iter().zip(operands).enumerate().filter(|(entry, _)| !spec.is_in_either(*entry));
        pending.extend(in_place.map(|(_, (&operand, found))| (operand, found, op)));
        pending.extend(spec.types.iter().zip(&results).map(|(&ty, result)| (ty, self.type_of(result), op)));
        self.follow_blocks(var, spec, pending)
    }

    fn attr(&mut self, name: &str) -> Option<H::Attr> {
        self.host.resolve_attr_name(name).and_then(|name| self.host.attr(self.op, name))
    }

    /// Gives each entry of a list its one or its range of `values`, which `entities` say how to hold.
    fn share_out<T: Copy>(
        &self,
        var: Var,
        entries: &[Var],
        values: &[T],
        segments: Option<Vec<Range<usize>>>,
        wrong_count: impl Fn(usize, bool, usize) -> Reason<H>,
        entities: Entities<T, H>,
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
                .and_then(|group| as_entity(group, is_range(part), entities))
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
        group
            .and_then(|group| as_entity(group, self.pattern[var].kind == Kind::Values, (Entity::Value, Entity::Values)))
            .ok_or(Stop::Miss(var, op, Reason::NoResult))
    }

    fn type_of(&self, values: &Entity<H>) -> Entity<H> {
        match values {
            Entity::Value(value) => Entity::Type(self.host.value_type(*value)),
            Entity::Values(values) => Entity::Types(values.iter().map(|&value| self.host.value_type(value)).collect()),
            other => other.clone(),
        }
    }

    /// Binds `var`, if it is still free and follows from what is bound.
    fn complete(&mut self, var: Var) -> Result<(), Stop<H>> {
        if self.bindings[var.index()].is_none() {
            self.bindings[var.index()] = match &self.pattern[var].def {
                Def::Result { op, .. } | Def::Results { op, .. } => {
                    self.bound_op(*op).map(|op| self.result(var, op)).transpose()?
                }
                Def::Range(parts) => self.join(parts, self.pattern[var].kind),
                Def::Ops(block) => self.blocks[block.index()].map(|block| Entity::Ops(self.block_ops(block))),
                _ => self.constant(var)?,
            };
        }
        Ok(())
    }

    fn bound_op(&self, var: Var) -> Option<H::Op> {
        if let Some(Entity::Op(op)) = self.bindings[var.index()] { Some(op) } else { None }
    }

    /// The range of all `parts`, if they are bound.
    fn join(&self, parts: &[Var], kind: Kind) -> Option<Entity<H>> {
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for part in parts {
            match self.bindings[part.index()].as_ref()? {
                Entity::Value(value) => values.push(*value),
                Entity::Values(more) => values.extend(more),
                Entity::Type(ty) => types.push(*ty),
                Entity::Types(more) => types.extend(more),
                _ => {}
            }
        }
        Some(if kind == Kind::Types { Entity::Types(types) } else { Entity::Values(values) })
    }

    /// What a search may bind, in the order in which it is tried. There is at least one choice.
    fn choices(&mut self, search: Search) -> Result<Vec<Pending<H>>, Stop<H>> {
        let (sought, ops, otherwise) = match search {
            Search::Either { op: var, position } => {
                let (Some(spec), Some(op)) = (self.pattern.op_spec(var), self.bound_op(var)) else {
                    unreachable!("an op is found before its operands are tried")
                };
                let (vars, found) = (&spec.operands[position..][..2], self.operands(var, spec, op)?);
                let order = |order: [usize; 2]| {
                    vars.iter().zip(order).map(|(&var, at)| (var, found[position + at].clone(), op)).collect()
                };
                return Ok(vec![order([0, 1]), order([1, 0])]);
            }
            Search::User { used, user } => {
                self.complete(used)?;
                let value = self.bindings[used.index()].as_ref().and_then(first_value);
                (user, value.into_iter().flat_map(|value| self.host.users(value)).collect(), Reason::NoUser)
            }
            Search::InBlock { block, op } => (
                op,
                self.blocks[block.index()].map(|block| self.block_ops(block)).unwrap_or_default(),
                Reason::NotInBlock(block),
            ),
            Search::Around { inner, outer } => (outer, Vec::from_iter(self.op_around(inner)), Reason::NoParent),
        };
        let choice = |op| Pending::from([(sought, Entity::Op(op), op)]);
        if ops.is_empty() { Err(self.miss(sought, otherwise)) } else { Ok(ops.into_iter().map(choice).collect()) }
    }

    /// Tests what is left once all ops are found.
    fn finish(&mut self) -> Result<(), Stop<H>> {
        self.check_blocks()?;
        self.op = self.bound_op(self.pattern.root).unwrap_or(self.op);
        self.check_conditions()
    }
}

fn first_value<H: Host>(entity: &Entity<H>) -> Option<H::Value> {
    match entity {
        Entity::Value(value) => Some(*value),
        Entity::Values(values) => values.first().copied(),
        _ => None,
    }
}

/// How one `T` and a range of them are held.
type Entities<T, H> = (fn(T) -> Entity<H>, fn(Vec<T>) -> Entity<H>);

/// `group` as a range, or as a single if it has exactly one.
fn as_entity<T: Copy, H: Host>(group: &[T], is_range: bool, (single, range): Entities<T, H>) -> Option<Entity<H>> {
    match group {
        _ if is_range => Some(range(group.to_vec())),
        [only] => Some(single(*only)),
        _ => None,
    }
}
