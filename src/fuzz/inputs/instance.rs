//! Adds the ops of one pattern to a body, in source order, binding each variable where it is first needed.
//!
//! How an op's types must agree is left to the verifier: types are drawn so that they often do, and drawn again if not.

use pdl_vm::{Entity, Kind};
use pdlvm_compiler::pattern::{BlockVar, Def, OpSpec, Pattern, Search, Var};
use pdlvm_ir::{GroupDefinition, Module, Op, OpDefinition, Type, Value};

use super::blocks::homes;
use super::body::{Body, Draft};
use super::constants::literal_types;
use super::groups::{group_in_entry, groups, share_out};
use super::palette::{self, Shape};
use crate::fuzz::dice::Dice;

/// How often one op is drawn before the instance is given up.
const TRIES: usize = 6;
/// How often a type or an attribute is drawn until a definition admits it.
pub(super) const DRAWS: usize = 48;
/// From this draw on, a definition's own examples are tried, since it admits none of the usual ones.
pub(super) const FIRST_EXAMPLE: usize = 32;
/// The longest range that is made so that a result of a given number exists.
const MAX_RESULTS: usize = 64;

pub(super) struct Instance<'a, 'g, 'u, 'data> {
    pub(super) pattern: &'a Pattern,
    pub(super) body: &'a mut Body<'g>,
    pub(super) dice: &'a mut Dice<'u, 'data>,
    pub(super) bindings: Vec<Option<Entity<Module>>>,
    /// By variable, the block of the pattern that it is in.
    pub(super) homes: Vec<Option<BlockVar>>,
    /// By block, the ops that are to go in it, each with its stand-in.
    pub(super) residents: Vec<Vec<(Draft, Op)>>,
    /// For each value or type variable, the groups of known ops in which it stands.
    demands: Vec<Vec<GroupDefinition<'g>>>,
    /// Whether one detail is yet to differ from the pattern.
    may_slip: bool,
    /// The number of ops that the body had before.
    earlier_ops: usize,
    shape: Shape,
    /// The types drawn so far. The first is the instance's favourite.
    drawn: Vec<Type>,
}

impl<'a, 'g, 'u, 'data> Instance<'a, 'g, 'u, 'data> {
    pub(super) fn new(
        pattern: &'a Pattern,
        body: &'a mut Body<'g>,
        dice: &'a mut Dice<'u, 'data>,
        slips: bool,
    ) -> Self {
        let mut demands = vec![Vec::new(); pattern.match_size];
        for spec in pattern.matched_ops().filter_map(|op| pattern.op_spec(op)) {
            let groups = groups(spec.name.as_ref().and_then(|name| body.dialects.op(name)));
            for (entries, groups) in [&spec.operands, &spec.types].into_iter().zip(groups) {
                for (position, &entry) in entries.iter().take_while(|&&var| !pattern[var].kind.is_range()).enumerate() {
                    let ty = match pattern[entry].def {
                        Def::Operand { ty } => ty,
                        Def::Result { op, position } => pattern
                            .op_spec(op)
                            .and_then(|spec| spec.types.get(position as usize).or(spec.types.last()))
                            .copied(),
                        Def::Results { op, .. } => pattern.op_spec(op).and_then(|spec| spec.types.first()).copied(),
                        _ => None,
                    };
                    demands[ty.unwrap_or(entry).index()].extend(group_in_entry(
                        &groups,
                        (position, entries.len()),
                        position,
                        1,
                    )(0));
                }
            }
        }
        let (shape, earlier_ops) = (palette::shape(dice), body.ops.len());
        let bindings = vec![None; pattern.match_size];
        let (homes, residents) = (homes(pattern), vec![Vec::new(); pattern.blocks.len()]);
        Self {
            pattern,
            body,
            dice,
            bindings,
            homes,
            residents,
            demands,
            may_slip: slips,
            earlier_ops,
            shape,
            drawn: Vec::new(),
        }
    }

    /// `None` if an op could not be made valid. The ops before it remain.
    pub(super) fn build(mut self) -> Option<()> {
        let pattern = self.pattern;
        let earlier = self.dice.pick(&self.body.values()).filter(|_| !self.dice.one_in(4));
        self.drawn.extend(earlier.map(|value| self.body.module.value_type(value)));
        self.drawn.extend(literal_types(pattern, &mut self.body.module));
        let (nested, outer): (Vec<Var>, Vec<Var>) =
            pattern.matched_ops().partition(|op| self.homes[op.index()].is_some());
        let mut nested = Vec::from_iter(nested.into_iter().rev());
        outer.into_iter().try_for_each(|op| self.place(op, &mut nested))?;
        nested.is_empty().then_some(())?;
        self.body.erase_stand_ins()
    }

    /// Makes the op `var`, after those of `nested` that are in its blocks. That list has the first op last.
    fn place(&mut self, var: Var, nested: &mut Vec<Var>) -> Option<()> {
        let (pattern, spec) = (self.pattern, self.pattern.op_spec(var)?);
        for block in spec.nested_blocks() {
            while let Some(position) = nested.iter().rposition(|op| self.homes[op.index()] == Some(block)) {
                self.place(nested.remove(position), nested)?;
            }
        }
        let is_plain = spec.regions.is_empty() && spec.successors.is_none();
        let is_sought = |search: &Search| match *search {
            Search::InBlock { block, op } => op == var && pattern[block].ops.last() != Some(&op),
            _ => matches!(search, Search::User { .. }),
        };
        // A rival is a second op that fits the same place, so that the order of a search shows.
        if is_plain && pattern.searches.iter().any(is_sought) && self.dice.one_in(3) {
            let before = self.bindings.clone();
            let rival = self.op(var, spec);
            let keeps = |var: &Var| rival.is_some() && (self.is_shared(*var) || self.homes[var.index()].is_some());
            for var in pattern.match_vars().filter(|var| !keeps(var)).collect::<Vec<_>>() {
                self.bindings[var.index()].clone_from(&before[var.index()]);
            }
        }
        let earlier = (is_plain && self.homes[var.index()].is_none()).then(|| self.earlier_op(var, spec));
        let op = earlier.flatten().or_else(|| self.op(var, spec))?;
        self.bindings[var.index()] = Some(Entity::Op(op));
        Some(())
    }

    /// Whether more than one place in the pattern mentions `var`.
    fn is_shared(&self, var: Var) -> bool {
        let mentions = |other: Var| match &self.pattern[other].def {
            Def::Op(spec) => {
                let parts = spec.operands.iter().chain(&spec.types).chain(spec.attrs.iter().map(|attr| &attr.1));
                parts.filter(|&&part| part == var).count()
            }
            Def::Operand { ty } | Def::Attr { ty, .. } => 2 * usize::from(*ty == Some(var)),
            _ => 0,
        };
        self.pattern.match_vars().map(mentions).sum::<usize>() > 1
    }

    pub(super) fn slips(&mut self) -> bool {
        let slips = self.may_slip && self.dice.one_in(self.pattern.match_size + 2);
        self.may_slip &= !slips;
        slips
    }

    /// Sometimes, an op of an earlier instance with the right name, so that the two overlap.
    fn earlier_op(&mut self, var: Var, spec: &OpSpec) -> Option<Op> {
        if var == self.pattern.root || self.earlier_ops == 0 || !self.dice.one_in(2) {
            return None;
        }
        let module = &self.body.module;
        let fits = |op: &Op| spec.name.as_deref().is_none_or(|name| name == module.op_name_text(*op));
        let op = self.dice.pick(&self.body.ops[..self.earlier_ops].iter().copied().filter(fits).collect::<Vec<_>>())?;
        let operands = spec.operands.iter().zip(module.operands(op).map(Entity::Value));
        let types = spec.types.iter().zip(module.results(op).map(|value| Entity::Type(module.value_type(value))));
        let attrs = spec.attrs.iter().filter_map(|(name, var)| Some((var, Entity::Attr(module.attr_named(op, name)?))));
        for (&var, entity) in operands.chain(types).chain(attrs) {
            if self.pattern[var].kind == entity.kind() {
                self.bindings[var.index()].get_or_insert(entity);
            }
        }
        Some(op)
    }

    fn op(&mut self, var: Var, spec: &OpSpec) -> Option<Op> {
        for attempt in 0..TRIES {
            let before = (self.bindings.clone(), self.drawn.len(), self.body.ops.len());
            if let Some(op) = self.draft(var, spec, attempt).and_then(|draft| self.add(var, draft)) {
                return Some(op);
            }
            self.bindings = before.0;
            self.drawn.truncate(before.1);
            self.body.truncate(before.2);
        }
        None
    }

    fn draft(&mut self, var: Var, spec: &OpSpec, attempt: usize) -> Option<Draft> {
        let name = match spec.name.clone().filter(|_| !self.slips()) {
            Some(name) => name,
            None => self.dice.pick(&self.body.words.op_names).filter(|_| attempt < 2).unwrap_or("fuzz.op".into()),
        };
        let definition = self.body.dialects.op(&name);
        let [operand_groups, result_groups] = groups(definition);
        let mut draft = Draft::new(&name, Vec::new(), Vec::new());
        draft.as_properties = self.dice.one_in(4);

        let yielded = self.yielded(spec).filter(|_| attempt.is_multiple_of(2));
        let mut operand_sizes = Vec::new();
        for (entry, &operand) in spec.operands.iter().enumerate() {
            let bounds = definition.map(OpDefinition::operand_bounds);
            let mut length = self.length(&spec.operands, entry, bounds, &operand_groups, 0);
            // A loop has an operand for each value that it yields, beyond those that it must have.
            if let (Some(yielded), Some((least, None))) = (&yielded, bounds)
                && self.pattern[operand].kind.is_range()
            {
                length = (least + yielded.len() + 1).saturating_sub(spec.operands.len());
            }
            let first = draft.operands.len();
            let group = group_in_entry(&operand_groups, (entry, spec.operands.len()), first, length);
            let values = self.values(operand, length, &group, attempt)?;
            operand_sizes.push(values.len());
            draft.operands.extend(values);
        }
        let implied = definition.is_none().then(|| self.implied_types(var, &draft, attempt)).flatten();
        let mut result_sizes = Vec::new();
        for (entry, &ty) in spec.types.iter().enumerate() {
            let (first, bounds) = (draft.types.len(), definition.map(OpDefinition::result_bounds));
            let least = self.results_named(var).saturating_sub(first);
            let length = match &yielded {
                Some(yielded) if self.pattern[ty].kind.is_range() => {
                    (yielded.len() + 1).saturating_sub(spec.types.len())
                }
                _ => self.length(&spec.types, entry, bounds, &result_groups, least),
            };
            let like = draft.operands.last().filter(|_| definition.is_some() && attempt % 2 == 1);
            let like = like.or(yielded.as_ref().and_then(|yielded| yielded.get(first)));
            let like = like.map(|&value| self.body.module.value_type(value));
            let group = group_in_entry(&result_groups, (entry, spec.types.len()), first, length);
            let types = self.types(ty, length, &group, like, attempt)?;
            result_sizes.push(types.len());
            draft.types.extend(types);
        }
        for (name, attr) in &spec.attrs {
            let inherent =
                definition.and_then(|definition| definition.attributes().find(|attr| attr.name() == &**name));
            if self.pattern.is_optional(*attr) && self.dice.one_in(2) {
                continue;
            }
            let attr = self.attr(*attr, inherent, draft.types.first().copied())?;
            if !self.slips() {
                draft.attrs.push((name.to_string(), attr));
            }
        }
        for name in &spec.absent_attrs {
            if self.slips() {
                let inherent = definition.and_then(|it| it.attributes().find(|attr| attr.name() == &**name));
                draft.attrs.push((name.to_string(), self.free_attr(inherent, None)?));
            }
        }
        self.draft_blocks(spec, &mut draft, &operand_sizes, attempt)?;
        self.spoil_counts(&mut draft, attempt)?;
        if let Some(types) = implied {
            (result_sizes, draft.types) = (vec![types.len()], types);
        }

        let sides = [
            ("operandSegmentSizes", &spec.operands, operand_sizes, operand_groups, draft.operands.len()),
            ("resultSegmentSizes", &spec.types, result_sizes, result_groups, draft.types.len()),
        ];
        for (name, entries, sizes, groups, count) in sides {
            let ranges = entries.iter().filter(|&&entry| self.pattern[entry].kind.is_range()).count();
            let sizes = match definition {
                None if self.dice.below(4) < [0, 1, 3][ranges.min(2)] => sizes,
                Some(definition) if definition.attributes().any(|attr| attr.name() == name) => {
                    if sizes.len() == groups.len() { sizes } else { share_out(count, &groups) }
                }
                _ => continue,
            };
            if !draft.has_attr(name) {
                let sizes = sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
                let text = if sizes.is_empty() { "array<i32>".to_owned() } else { format!("array<i32: {sizes}>") };
                draft.attrs.push((name.to_owned(), self.body.module.context_mut().parse_attr(&text).ok()?));
                draft.as_properties = true;
            }
        }
        for inherent in definition.into_iter().flat_map(OpDefinition::attributes) {
            let is_wanted =
                !inherent.name().ends_with("SegmentSizes") && (inherent.is_required() || self.dice.one_in(4));
            let is_absent = spec.absent_attrs.iter().any(|name| **name == *inherent.name());
            if is_wanted && !is_absent && !draft.has_attr(inherent.name()) {
                let attr = self.free_attr(Some(inherent), draft.types.first().copied());
                draft.attrs.extend(attr.map(|attr| (inherent.name().to_owned(), attr)));
            }
        }
        Some(draft)
    }

    fn spoil_counts(&mut self, draft: &mut Draft, attempt: usize) -> Option<()> {
        if self.slips() {
            match self.dice.below(5) {
                0 => _ = draft.operands.pop(),
                1 => _ = draft.types.pop(),
                2 => draft.operands.reverse(),
                3 => draft.types.push(self.free_type(&[], attempt)?),
                _ => {
                    let ty = self.free_type(&[], attempt)?;
                    draft.operands.push(self.free_value(ty));
                }
            }
        }
        Some(())
    }

    /// How many results `op` needs for those that the pattern names to exist.
    pub(super) fn results_named(&self, op: Var) -> usize {
        let needs = |variable: &pdlvm_compiler::pattern::Variable| match variable.def {
            Def::Result { op: of, position } if of == op => position as usize + 1,
            Def::Results { op: of, group } if of == op => group.unwrap_or(0) as usize + 1,
            _ => 0,
        };
        self.pattern.variables.iter().map(needs).max().unwrap_or(0).min(MAX_RESULTS)
    }

    /// How many values a part of a tuple or an argument of a block gets, if it is free.
    pub(super) fn part_length(&mut self, part: Var) -> usize {
        self.length(&[part], 0, None, &[], 0)
    }

    /// How many values an entry of a list gets, if it is free.
    fn length(
        &mut self,
        entries: &[Var],
        entry: usize,
        bounds: Option<(usize, Option<usize>)>,
        groups: &[GroupDefinition<'_>],
        least: usize,
    ) -> usize {
        if !self.pattern[entries[entry]].kind.is_range() {
            return 1;
        }
        let (fewest, most) = match bounds {
            _ if entries.len() == groups.len() => groups[entry].bounds(),
            Some((fewest, most)) => {
                (fewest.saturating_sub(entries.len() - 1), most.map(|most| most.saturating_sub(entries.len() - 1)))
            }
            None => (0, None),
        };
        let length = if least > 0 && !self.dice.one_in(4) { least } else { self.dice.among([1, 2, 0, 1, 3]) };
        length.max(fewest).min(most.unwrap_or(usize::MAX))
    }

    pub(super) fn values(
        &mut self,
        var: Var,
        length: usize,
        group: &dyn Fn(usize) -> Option<GroupDefinition<'g>>,
        attempt: usize,
    ) -> Option<Vec<Value>> {
        let slips = self.slips();
        let def = &self.pattern[var].def;
        let values = match (&self.bindings[var.index()], def) {
            (Some(Entity::Value(value)), _) if !slips => return Some(vec![*value]),
            (Some(Entity::Values(values)), _) if !slips => return Some(values.clone()),
            (_, Def::Result { op, .. } | Def::Results { op, .. }) => {
                let Some(Entity::Op(op)) = self.bindings[op.index()] else { return None };
                let results: Vec<_> = self.body.module.results(op).collect();
                let named = match *def {
                    Def::Result { position, .. } => Some(position as usize..position as usize + 1),
                    Def::Results { group: Some(group), .. } => match self.body.module.result_segments(op) {
                        Some(mut segments) => segments.nth(group as usize),
                        None => Some(group as usize..results.len()),
                    },
                    _ => Some(0..results.len()),
                };
                match named.and_then(|named| results.get(named)) {
                    Some(named) if !slips => named.to_vec(),
                    _ if self.dice.one_in(2) => self.dice.pick(&results).into_iter().collect(),
                    _ => {
                        let ty = results.first().map(|&value| self.body.module.value_type(value));
                        let ty = ty.or_else(|| self.free_type(&[], attempt))?;
                        vec![self.free_value(ty)]
                    }
                }
            }
            (_, Def::Range(parts)) => {
                let mut values = Vec::new();
                for &part in parts {
                    let (length, group) = (self.part_length(part), group(values.len().min(length.saturating_sub(1))));
                    values.extend(self.values(part, length, &|_| group, attempt)?);
                }
                values
            }
            (_, &Def::Constant { attr }) if !slips => {
                let ty = self.free_types(var, 1, group, attempt)?[0];
                let attr = self.attr(attr, self.body.dialects.op("arith.constant")?.attributes().next(), Some(ty))?;
                let mut draft =
                    Draft::new("arith.constant", Vec::new(), vec![self.body.module.context().attr_type(attr)?]);
                draft.attrs.push(("value".to_owned(), attr));
                let op = self.body.add(&draft)?;
                self.body.module.results(op).collect()
            }
            _ => {
                let types = match *def {
                    Def::Operand { ty: Some(ty) } => self.types(ty, length, group, None, attempt)?,
                    _ => self.free_types(var, length, group, attempt)?,
                };
                match self.homes[var.index()] {
                    Some(_) if !slips => self.arguments(types)?,
                    _ => types.into_iter().map(|ty| self.free_value(ty)).collect(),
                }
            }
        };
        self.bindings[var.index()].get_or_insert(match (self.pattern[var].kind, &values[..]) {
            (Kind::Value, &[value]) => Entity::Value(value),
            _ => Entity::Values(values.clone()),
        });
        Some(values)
    }

    /// A value that the pattern says nothing of: one that is there already, a constant, or a new argument.
    fn free_value(&mut self, ty: Type) -> Value {
        let found = match self.dice.below(8) {
            0..=2 => {
                let mut values = self.body.values();
                values.retain(|&value| self.body.module.value_type(value) == ty);
                self.dice.pick(&values)
            }
            3 | 4 => {
                let mut draft = Draft::new("ub.poison", Vec::new(), vec![ty]);
                if !self.dice.one_in(6) {
                    draft.name = "arith.constant".to_owned();
                    let constant = palette::constant(self.body.module.context_mut(), self.dice, ty);
                    draft.attrs.extend(constant.map(|constant| ("value".to_owned(), constant)));
                }
                self.body.add(&draft).and_then(|op| self.body.module.result(op, 0))
            }
            _ => None,
        };
        found.unwrap_or_else(|| self.body.argument(ty))
    }

    /// The types for `var`. A free one is `like`, if that is given.
    pub(super) fn types(
        &mut self,
        var: Var,
        length: usize,
        group: &dyn Fn(usize) -> Option<GroupDefinition<'g>>,
        like: Option<Type>,
        attempt: usize,
    ) -> Option<Vec<Type>> {
        if self.slips() {
            return self.free_types(var, length, group, TRIES);
        }
        let context = self.body.module.context_mut();
        let types = match (&self.bindings[var.index()], &self.pattern[var].def, like) {
            (Some(Entity::Type(ty)), ..) => return Some(vec![*ty]),
            (Some(Entity::Types(types)), ..) => return Some(types.clone()),
            (_, Def::Type(Some(text)), _) => vec![context.parse_type(text).ok()?],
            (_, Def::Types(Some(texts)), _) => {
                texts.iter().map(|text| context.parse_type(text).ok()).collect::<Option<_>>()?
            }
            (_, Def::Range(parts), _) => {
                let mut types = Vec::new();
                for &part in parts {
                    let length = self.part_length(part);
                    types.extend(self.types(part, length, &|_| None, like, attempt)?);
                }
                types
            }
            (.., Some(like)) => vec![like; length],
            _ => self.free_types(var, length, group, attempt)?,
        };
        self.drawn.extend(&types);
        self.bindings[var.index()] = Some(match (self.pattern[var].kind, &types[..]) {
            (Kind::Type, &[ty]) => Entity::Type(ty),
            _ => Entity::Types(types.clone()),
        });
        Some(types)
    }

    pub(super) fn free_types(
        &mut self,
        var: Var,
        length: usize,
        group: &dyn Fn(usize) -> Option<GroupDefinition<'g>>,
        attempt: usize,
    ) -> Option<Vec<Type>> {
        let draw = |offset| {
            let demands: Vec<_> = self.demands[var.index()].iter().copied().chain(group(offset)).collect();
            self.free_type(&demands, attempt)
        };
        (0..length).map(draw).collect()
    }

    /// A type that all `demands` admit. The later the attempt, the less it keeps to the types drawn so far.
    pub(super) fn free_type(&mut self, demands: &[GroupDefinition<'_>], attempt: usize) -> Option<Type> {
        let context = self.body.module.context_mut();
        let examples: Vec<String> = demands.iter().flat_map(|group| group.examples()).collect();
        // The usual types never include a dialect's, so a choice such as `integer | !llvm.ptr` needs examples early.
        let has_dialect_type = examples.iter().any(|text| text.contains('!'));
        for draw in 0..DRAWS {
            let familiar = match (draw, attempt) {
                _ if self.dice.one_in(if attempt < 2 { 8 } else { 2 }) => None,
                (0, 0) => self.drawn.last().copied(),
                (0..3, _) => self.dice.pick(&self.drawn),
                _ => None,
            };
            let ty = familiar.or_else(|| match draw >= FIRST_EXAMPLE || has_dialect_type && self.dice.one_in(4) {
                true => context.parse_type(&palette::example(self.dice, &examples)?).ok(),
                false => palette::ty(context, self.dice, self.body.words, self.shape),
            });
            if let Some(ty) = ty.filter(|&ty| demands.iter().all(|group| group.admits(context, ty))) {
                self.drawn.push(ty);
                return Some(ty);
            }
        }
        None
    }
}
