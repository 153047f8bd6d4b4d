//! Proves that a pattern matches an op of a [`Graph`], whatever the unknowns are.

use pdl_vm::Kind;

use super::graph::*;
use crate::pattern::*;

/// How `pattern` is certain to match at `root`, leaving its conditions aside. `None` proves nothing.
pub(super) fn cover(pattern: &Pattern, graph: &mut Graph<'_>, root: Term) -> Option<Binding> {
    Proof::new(pattern, graph, root).map(|proof| proof.binding)
}

/// Whether `pattern` matches wherever `other` does, whose `instance` is in `graph`. Of its conditions, those that `count`
/// must be among those of `other`, on the same arguments.
pub(super) fn covers_instance(
    pattern: &Pattern,
    graph: &mut Graph<'_>,
    (other, instance): (&Pattern, &Binding),
    count: impl Fn(&Condition) -> bool,
) -> bool {
    Proof::new(pattern, graph, instance.root).is_some_and(|mut proof| {
        pattern.conditions.iter().filter(|condition| count(condition)).all(|condition| {
            let is_twin = |proof: &mut Proof<'_, '_>, twin| proof.same_condition(condition, twin, (other, instance));
            proof.any(&other.conditions, is_twin).is_some()
        })
    })
}

struct Proof<'a, 'k> {
    pattern: &'a Pattern,
    graph: &'a mut Graph<'k>,
    binding: Binding,
    blocks: Vec<Option<Term>>,
}

impl<'a, 'k> Proof<'a, 'k> {
    fn new(pattern: &'a Pattern, graph: &'a mut Graph<'k>, root: Term) -> Option<Self> {
        let binding = Binding { root, terms: vec![None; pattern.variables.len()] };
        let mut proof = Proof { pattern, graph, binding, blocks: vec![None; pattern.blocks.len()] };
        proof.bind(pattern.root, root)?;
        for &search in &pattern.searches {
            match search {
                Search::User { used, user } => proof.climb(used, user)?,
                Search::Either { .. } => {}
                Search::InBlock { block, op } => proof.any(proof.ops_in(block)?, |proof, term| proof.bind(op, term))?,
                Search::Around { outer, .. } => proof.any(proof.graph.ops(), |proof, term| proof.bind(outer, term))?,
            }
        }
        for block in pattern.matched_ops().filter_map(|op| pattern.op_spec(op)).flat_map(OpSpec::nested_blocks) {
            let held = proof.ops_in(block)?;
            proof.binding.all(&pattern[block].ops)?.iter().all(|op| held.contains(op)).then_some(())?;
        }
        pattern.match_vars().try_for_each(|var| proof.complete(var))?;
        Some(proof)
    }

    /// Takes the first of `choices` that `fits`, which may miss a proof but never makes a wrong one.
    fn any<T>(
        &mut self,
        choices: impl IntoIterator<Item = T>,
        fits: impl Fn(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        let before = (self.binding.terms.clone(), self.blocks.clone());
        choices.into_iter().find_map(|choice| {
            self.binding.terms.clone_from(&before.0);
            self.blocks.clone_from(&before.1);
            fits(self, choice)
        })
    }

    fn bind(&mut self, var: Var, term: Term) -> Option<()> {
        let variable = &self.pattern[var];
        if let Some(wanted) = self.binding[var].or_else(|| self.graph.constant(&variable.def)) {
            self.binding.terms[var.index()] = Some(wanted);
            return self.graph.are_equal(wanted, term).then_some(());
        }
        self.binding.terms[var.index()] = Some(term);
        if let Some((op, part)) = Part::of(variable) {
            let producer = self.graph.producer(term)?;
            self.bind(op, producer)?;
            let wanted = self.graph.results(producer, part)?;
            return self.graph.are_equal(wanted, term).then_some(());
        }
        match &variable.def {
            Def::Op(spec) => self.bind_op(spec, term),
            Def::Operand { ty: Some(ty) } | Def::Attr { ty: Some(ty), .. } => {
                let found = self.graph.type_of(term)?;
                self.bind(*ty, found)
            }
            Def::Constant { attr } => {
                let found = self.attr(self.graph.producer(term)?, &CONSTANT.into())?;
                self.bind(*attr, found)
            }
            Def::Range(parts) => self.bind_parts(parts, &[term]),
            _ => Some(()),
        }
    }

    fn bind_op(&mut self, spec: &OpSpec, term: Term) -> Option<()> {
        let op = self.graph.op(term).filter(|op| !op.is_gone && (spec.name.is_none() || spec.name == op.name))?.clone();
        self.bind_list(&spec.types, &op, Side::Results)?;
        spec.absent_attrs.iter().all(|name| op.lacks(name)).then_some(())?;
        for (name, attr) in &spec.attrs {
            let is_optional = self.pattern.is_optional(*attr);
            let found = self.attr(term, name).or_else(|| self.optional_attr(term, name).filter(|_| is_optional))?;
            self.bind(*attr, found)?;
        }
        self.bind_list(&spec.operands, &op, Side::Operands)?;
        self.bind_blocks(&spec.successors, &op.successors)?;
        (spec.regions.len() <= op.regions.len()).then_some(())?;
        spec.regions.iter().zip(&op.regions).try_for_each(|(wanted, found)| self.bind_blocks(wanted, found))
    }

    fn bind_blocks(&mut self, wanted: &Option<Vec<BlockVar>>, found: &Option<Vec<Term>>) -> Option<()> {
        let Some(wanted) = wanted else { return Some(()) };
        for (&block, &term) in wanted.iter().zip(found.as_ref().filter(|found| found.len() == wanted.len())?) {
            (*self.blocks[block.index()].get_or_insert(term) == term).then_some(())?;
            if let Some(entries) = &self.pattern[block].arguments {
                let Node::Block { arguments, .. } = self.graph[term].clone() else { return None };
                self.bind_parts(entries, &arguments?)?;
            }
        }
        Some(())
    }

    /// The ops that are known to be in `block`.
    fn ops_in(&self, block: BlockVar) -> Option<Vec<Term>> {
        if let Node::Block { ops, .. } = &self.graph[self.blocks[block.index()]?] { Some(ops.clone()) } else { None }
    }

    /// The attribute of that name, if the op is certain to have one.
    fn attr(&mut self, op: Term, name: &Text) -> Option<Term> {
        let node = self.graph.op(op)?;
        if let Some(named) = node.attrs.iter().find(|attr| attr.0 == *name) {
            return Some(named.1);
        } else if **name == *CONSTANT {
            return self.attr(op, &self.graph.known.value_attr(&node.name)?.into());
        }
        self.graph.known.always_has(&node.name, name).then_some(())?;
        let attr = self.graph.unknown(Kind::Attr);
        self.graph.op_mut(op)?.attrs.push((name.clone(), attr));
        Some(attr)
    }

    /// What stands for an attribute that the op is not certain to have.
    fn optional_attr(&mut self, op: Term, name: &Text) -> Option<Term> {
        let node = self.graph.op(op)?;
        let named = node.optional_attrs.iter().find(|attr| attr.0 == *name).map(|attr| attr.1);
        let otherwise = if node.lacks(name) { Node::Absent } else { Node::Optional };
        Some(named.unwrap_or_else(|| self.graph.add(otherwise)))
    }

    /// Shares `terms` out among `parts`, of which at most one is a range.
    fn bind_parts(&mut self, parts: &[Var], terms: &[Term]) -> Option<()> {
        let mut terms = self.graph.flatten(terms);
        if let Some(range) = parts.iter().position(|&part| self.pattern[part].kind.is_range()) {
            let length = (terms.len() + 1).checked_sub(parts.len())?;
            let taken = terms.drain(range..range + length).collect();
            terms.insert(range, self.graph.add(Node::List(taken)));
        }
        let layout = parts.iter().map(|&part| self.pattern[part].kind.is_range());
        layout.eq(terms.iter().map(|&term| self.graph.is_range(term))).then_some(())?;
        parts.iter().zip(terms).try_for_each(|(&part, term)| self.bind(part, term))
    }

    fn bind_list(&mut self, entries: &[Var], op: &OpNode, side: Side) -> Option<()> {
        let wanted: Vec<bool> = entries.iter().map(|&entry| self.pattern[entry].kind.is_range()).collect();
        let written = if side == Side::Operands { &op.operands } else { &op.types };
        let mut terms = self.graph.list(op, side);
        let has_layout =
            |graph: &Graph<'_>, terms: &[Term]| terms.iter().map(|&t| graph.is_range(t)).eq(wanted.clone());
        match wanted.iter().position(|&is_range| is_range) {
            _ if !op.is_new && has_layout(self.graph, written) => terms.clone_from(written),
            None => {}
            Some(range) => {
                let after = wanted.len() - range - 1;
                // With several ranges or with segments, entries overlap or leave gaps.
                let found_ranges = terms.iter().filter(|&&term| self.graph.is_range(term)).count();
                let is_positional = (op.is_new || found_ranges <= 1)
                    && (!self.graph.has_segments(op, side) || wanted.len() == 1 && (found_ranges == 0 || op.is_new));
                if wanted[range + 1..].contains(&true) || terms.len() < range + after {
                    return None;
                }
                let taken: Vec<Term> = terms.drain(range..terms.len() - after).collect();
                let taken = match (is_positional, wanted.len()) {
                    (true, _) => self.graph.add(Node::List(taken)),
                    (false, 1) => self.graph.unknown(self.pattern[entries[0]].kind),
                    (false, _) => return None,
                };
                terms.insert(range, taken);
            }
        }
        has_layout(self.graph, &terms).then_some(())?;
        entries.iter().zip(terms).try_for_each(|(&entry, term)| self.bind(entry, term))
    }

    /// Binds `var`, if it is still free and follows from what is bound.
    fn complete(&mut self, var: Var) -> Option<()> {
        if self.binding[var].is_none() {
            self.binding.terms[var.index()] = match (Part::of(&self.pattern[var]), &self.pattern[var].def) {
                (Some((op, part)), _) => Some(self.graph.results(self.binding[op]?, part)?),
                (_, Def::Range(parts)) => self.binding.all(parts).map(|parts| self.graph.add(Node::List(parts))),
                (_, Def::Ops(block)) => self.blocks[block.index()],
                (_, def) => self.graph.constant(def),
            };
        }
        Some(())
    }

    fn climb(&mut self, used: Var, user: Var) -> Option<()> {
        // A range may be empty, and then has no users.
        (!self.pattern[used].kind.is_range()).then_some(())?;
        self.complete(used)?;
        self.any(self.graph.ops(), |proof, op| proof.bind(user, op))
    }

    /// Proves that `ours` asks what `theirs` does, and binds its results to those of `theirs`.
    fn same_condition(&mut self, ours: &Condition, theirs: &Condition, other: (&Pattern, &Binding)) -> Option<()> {
        let mut same_lists = |ours: &[Condition], theirs: &[Condition]| {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(ours, theirs)| self.same_condition(ours, theirs, other).is_some())
        };
        let is_alike = match (&ours.test, &theirs.test) {
            (Test::Call(a), Test::Call(b)) => {
                (&a.name, a.negated, a.has_cpp_body) == (&b.name, b.negated, b.has_cpp_body)
            }
            (Test::Equal(..), Test::Equal(..)) => true,
            (&Test::Absent(a), &Test::Absent(b)) => self.same_vars(&[a], &[b], other),
            (Test::Not(a), Test::Not(b)) | (Test::Store(a, _), Test::Store(b, _)) => same_lists(a, b),
            (Test::Any(a), Test::Any(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_lists(a, b)),
            _ => false,
        };
        (is_alike && ours.outputs().len() == theirs.outputs().len()).then_some(())?;
        let (our_inputs, their_inputs) = (ours.inputs(), theirs.inputs());
        let has_same_inputs = self.same_vars(&our_inputs, &their_inputs, other)
            || matches!(ours.test, Test::Equal(a, b) if self.same_vars(&[b, a], &their_inputs, other));
        has_same_inputs.then_some(())?;
        ours.outputs().iter().zip(theirs.outputs()).try_for_each(|(&ours, &theirs)| self.bind(ours, other.1[theirs]?))
    }

    fn same_vars(&mut self, ours: &[Var], theirs: &[Var], (other, instance): (&Pattern, &Binding)) -> bool {
        ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(&ours, &theirs)| {
                let terms = self.complete(ours).and(self.binding[ours]).zip(instance[theirs]);
                self.pattern[ours].kind == other[theirs].kind && terms.is_some_and(|(a, b)| self.graph.are_equal(a, b))
            })
    }
}
