//! Carries out a rewrite that calls no native on a [`Graph`].

use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;
use pdlvm_ir::OpTraits;

use super::graph::*;
use crate::pattern::*;

/// One `pdl.replace`.
pub(super) struct Replaced<'p> {
    pub(super) site: &'p Site,
    pub(super) old: Term,
    /// The op that takes its place, or that defines the first of `values`.
    pub(super) new: Option<Term>,
    pub(super) values: Vec<Term>,
}

/// What a rewrite did.
#[derive(Default)]
pub(super) struct Outcome<'p> {
    /// The new ops, but for those in new blocks.
    pub(super) created: Vec<(Var, Term)>,
    pub(super) replacements: Vec<Replaced<'p>>,
}

/// Rewrites the match in `binding`. `None` if the rewrite calls a native.
pub(super) fn rewrite<'p>(pattern: &'p Pattern, graph: &mut Graph<'_>, mut binding: Binding) -> Option<Outcome<'p>> {
    for (term, variable) in binding.terms.iter_mut().zip(&pattern.variables).skip(pattern.match_size) {
        let is_free = matches!(variable.def, Def::Type(None) | Def::Types(None) | Def::Operand { .. });
        *term = if is_free { Some(graph.unknown(variable.kind)) } else { graph.constant(&variable.def) };
    }
    let mut outcome = Outcome::default();
    for action in &pattern.actions {
        match action {
            Action::Create { op, typing, types_of, .. } => {
                let term =
                    create(graph, pattern.op_spec(*op)?, &binding, *typing, types_of.and_then(|op| binding[op]))?;
                binding.terms[op.index()] = Some(term);
                if !pattern.blocks.iter().any(|block| block.ops.contains(op)) {
                    outcome.created.push((*op, term));
                }
            }
            Action::Bind(var) => {
                binding.terms[var.index()] = Some(match &pattern[*var].def {
                    Def::Range(parts) => graph.add(Node::List(binding.all(parts)?)),
                    Def::TypeOf(attr) => graph.type_of(binding[*attr]?).unwrap_or_else(|| graph.unknown(Kind::Type)),
                    _ => Part::of(&pattern[*var])
                        .and_then(|(op, part)| Some(graph.assume_results(binding[op]?, part)))?,
                });
            }
            Action::Replace { op, with, site } => {
                let (new, values) = match with {
                    Replacement::Op(other) => (binding[*other], vec![graph.results(binding[*other]?, Part::All)?]),
                    Replacement::Values(values) => {
                        (values.first().and_then(|&first| graph.producer(binding[first]?)), binding.all(values)?)
                    }
                };
                graph.op_mut(binding[*op]?)?.is_gone = true;
                outcome.replacements.push(Replaced { site, old: binding[*op]?, new, values: graph.flatten(&values) });
            }
            Action::Erase { op, .. } => graph.op_mut(binding[*op]?)?.is_gone = true,
            Action::InsertIn(_) | Action::InsertAfter(_) => {}
            Action::Call(_) | Action::Inline { .. } => return None,
        }
    }
    Some(outcome)
}

fn create(graph: &mut Graph<'_>, spec: &OpSpec, binding: &Binding, typing: Typing, like: Option<Term>) -> Option<Term> {
    let definition = graph.known.op(&spec.name);
    let attrs = spec.attrs.iter().map(|(name, attr)| Some((name.clone(), binding[*attr]?)));
    let mut attrs = attrs.collect::<Option<Vec<_>>>()?;
    attrs.retain(|attr| !matches!(graph[attr.1], Node::Absent));
    for inherent in definition.iter().flat_map(|definition| definition.attributes()) {
        if let Some(default) = inherent.default_text().filter(|_| attrs.iter().all(|attr| *attr.0 != *inherent.name()))
        {
            attrs.push((inherent.name().into(), graph.constant_attr(default)));
        }
    }
    let inferring = definition.filter(|definition| definition.traits().contains(OpTraits::INFERS_TYPES));
    let types = match (typing, inferring, like) {
        (Typing::Listed, ..) => binding.all(&spec.types)?,
        (_, Some(definition), _)
            if definition.traits().contains(OpTraits::CONSTANT_LIKE)
                && matches!(&*attrs, [only] if &*only.0 == "value") =>
        {
            vec![graph.type_of(attrs[0].1).unwrap_or_else(|| graph.unknown(Kind::Type))]
        }
        (_, Some(definition), _) => match definition.result_bounds() {
            (least, Some(most)) if least == most => (0..least).map(|_| graph.unknown(Kind::Type)).collect(),
            _ => vec![graph.unknown(Kind::Types)],
        },
        (_, None, Some(replaced)) => {
            let results = graph.results(replaced, Part::All)?;
            vec![graph.type_of(results)?]
        }
        (Typing::Inferred, None, None) => vec![graph.unknown(Kind::Types)],
        (Typing::InferredOrListed, None, None) => Vec::new(),
    };
    let operands = binding.all(&spec.operands)?;
    let regions = vec![None; spec.regions.len()];
    let op = OpNode { name: spec.name.clone(), operands, types, attrs, regions, is_new: true, ..OpNode::default() };
    Some(graph.add_op(op))
}
