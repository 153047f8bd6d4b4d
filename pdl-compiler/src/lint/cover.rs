//! Proves that a pattern matches an op of a [`Graph`], whatever the unknowns are.

use pdl_vm::Kind;

use super::graph::*;
use crate::pattern::*;

/// How `pattern` is certain to match at `root`, leaving its constraints aside. `None` proves nothing.
pub(super) fn cover(pattern: &Pattern, graph: &mut Graph<'_>, root: Term) -> Option<Binding> {
    let binding = Binding { root, terms: vec![None; pattern.variables.len()] };
    let mut proof = Proof { pattern, graph, binding };
    proof.bind(pattern.root, root)?;
    for &search in &pattern.searches {
        match search {
            Search::User { used, user } => proof.climb(used, user)?,
            Search::Either { .. } => {}
            Search::InBlock { .. } | Search::Around { .. } => return None,
        }
    }
    pattern.match_vars().try_for_each(|var| proof.complete(var))?;
    Some(proof.binding)
}

/// Whether the constraints of `pattern` are among those of `other`, on the same arguments.
pub(super) fn has_constraints_of(
    graph: &Graph<'_>,
    (other, theirs): (&Pattern, &Binding),
    (pattern, mut ours): (&Pattern, Binding),
) -> bool {
    let agree = |ours: Option<Term>, theirs: Option<Term>| ours.zip(theirs).is_some_and(|(a, b)| graph.are_equal(a, b));
    pattern.conditions.iter().all(|condition| {
        let Some(call) = condition.call() else { return false };
        let twin = other.conditions.iter().filter_map(Condition::call).find(|twin| {
            (&twin.name, twin.negated, twin.arguments.len(), twin.results.len())
                == (&call.name, call.negated, call.arguments.len(), call.results.len())
                && call.arguments.iter().zip(&twin.arguments).all(|(&a, &b)| agree(ours[a], theirs[b]))
        });
        twin.is_some_and(|twin| {
            call.results.iter().zip(&twin.results).all(|(&result, &given)| {
                let bound = ours[result].or(theirs[given]);
                ours.terms[result.index()] = bound;
                agree(bound, theirs[given])
            })
        })
    })
}

struct Proof<'a, 'k> {
    pattern: &'a Pattern,
    graph: &'a mut Graph<'k>,
    binding: Binding,
}

impl Proof<'_, '_> {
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
            Def::Constant { .. } | Def::Range(_) => None,
            _ => Some(()),
        }
    }

    fn bind_op(&mut self, spec: &OpSpec, term: Term) -> Option<()> {
        (spec.absent_attrs.is_empty() && spec.successors.is_none() && spec.regions.is_empty()).then_some(())?;
        let op = self.graph.op(term).filter(|op| !op.is_gone && (spec.name.is_none() || spec.name == op.name))?.clone();
        self.bind_list(&spec.types, &op, Side::Results)?;
        for (name, attr) in &spec.attrs {
            let found = self.attr(term, name)?;
            self.bind(*attr, found)?;
        }
        self.bind_list(&spec.operands, &op, Side::Operands)
    }

    /// The attribute of that name, if the op is certain to have one.
    fn attr(&mut self, op: Term, name: &Text) -> Option<Term> {
        let node = self.graph.op(op)?;
        if let Some(named) = node.attrs.iter().find(|attr| attr.0 == *name) {
            return Some(named.1);
        }
        let inherent = self.graph.known.op(&node.name)?.attributes().find(|attr| attr.name() == &**name)?;
        (inherent.is_required() || inherent.default_text().is_some()).then_some(())?;
        let attr = self.graph.unknown(Kind::Attr);
        self.graph.op_mut(op)?.attrs.push((name.clone(), attr));
        Some(attr)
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

    /// Binds `var`, if it is still free and is a constant or a result of an op that is bound.
    fn complete(&mut self, var: Var) -> Option<()> {
        if self.binding[var].is_none() {
            self.binding.terms[var.index()] = match Part::of(&self.pattern[var]) {
                Some((op, part)) => Some(self.graph.results(self.binding[op]?, part)?),
                None => self.graph.constant(&self.pattern[var].def),
            };
        }
        Some(())
    }

    /// Takes the first op that fits, which may miss a proof but never makes a wrong one.
    fn climb(&mut self, used: Var, user: Var) -> Option<()> {
        // A range may be empty, and then has no users.
        (!self.pattern[used].kind.is_range()).then_some(())?;
        self.complete(used)?;
        let before = self.binding.terms.clone();
        self.graph.ops().into_iter().find_map(|op| {
            self.binding.terms.clone_from(&before);
            self.bind(user, op)
        })
    }
}
