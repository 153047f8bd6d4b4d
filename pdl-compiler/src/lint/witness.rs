//! Builds valid IR that two patterns both match.
//!
//! Merging the patterns' instances only proposes it. [`cover`] and the verifier then judge the proposal.

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdlvm_ir::{AttrDefinition, OpTraits};

use super::cover::cover;
use super::graph::*;
use super::known::Known;
use crate::pattern::{Pattern, Text};

/// The types that are tried for an unknown, besides those that the patterns name.
const COMMON_TYPES: [&str; 7] = ["i32", "f32", "i1", "i64", "f64", "i8", "index"];
/// How many ops may be verified in the search for types.
const MAX_TRIALS: usize = 400;
/// A pattern can name a result with any number, and the witness would need that many.
const MAX_RESULTS: usize = 64;

/// A sketch of an op that both patterns match, if one is found. Neither may have conditions.
pub(super) fn matched_by_both(first: &Pattern, second: &Pattern, known: &Known<'_>) -> Option<String> {
    let mut graph = Graph::new(known);
    let (root, other) = (graph.instance(first).root, graph.instance(second).root);
    let has_blocks = |op: &OpNode| op.successors.is_some() || !op.regions.is_empty();
    (!graph.ops().into_iter().filter_map(|op| graph.op(op)).any(has_blocks)).then_some(())?;
    graph.merge(root, other)?;
    graph.ops().into_iter().try_for_each(|op| graph.settle_attrs(op))?;
    graph.ops().into_iter().try_for_each(|op| graph.settle(op))?;
    let mut is_done = HashMap::new();
    graph.ops().into_iter().try_for_each(|op| graph.check_acyclic(op, &mut is_done))?;
    cover(first, &mut graph, root)?;
    cover(second, &mut graph, root)?;

    let mut ops = graph.ops();
    ops.retain(|&op| graph.op(op).is_some_and(|op| known.op(&op.name).is_some()));
    let mut types: Vec<Text> = COMMON_TYPES.map(Text::from).into();
    for ty in ops.iter().flat_map(|&op| graph.signature(op).concat()) {
        types.extend(graph.text(ty).filter(|text| !types.contains(text)).cloned());
    }
    let mut trials = MAX_TRIALS;
    graph.choose_types(&ops, &types, &mut trials).then(|| graph.sketch(root, 3))
}

impl Graph<'_> {
    /// Makes the two one.
    fn merge(&mut self, kept: Term, other: Term) -> Option<()> {
        let (kept, other) = (self.resolve(kept), self.resolve(other));
        let is_unknown = |node: &Node| matches!(node, Node::Type(None) | Node::Types | Node::Value { of: None, .. });
        match (self[kept].clone(), self[other].clone()) {
            _ if kept == other => Some(()),
            (ours, theirs) if is_unknown(&ours) && !is_unknown(&theirs) => self.merge(other, kept),
            (Node::Value { .. }, Node::List(_))
            | (Node::Attr { value: None, .. }, Node::Attr { value: Some(_), .. }) => self.merge(other, kept),
            (Node::List(ours), Node::List(theirs)) => self.merge_lists(&ours, &theirs),
            (Node::List(entries), _) if self.flatten(&entries).contains(&other) => {
                (self.flatten(&entries).len() == 1).then_some(())
            }
            (ours, theirs) => {
                self[other] = Node::Same(kept);
                self.absorb(kept, ours, theirs)
            }
        }
    }

    /// Gives `kept`, which was `ours`, all that `theirs` says.
    fn absorb(&mut self, kept: Term, ours: Node, theirs: Node) -> Option<()> {
        match (ours, theirs) {
            (_, Node::Type(None) | Node::Types) => Some(()),
            (Node::Type(ours), Node::Type(theirs)) => (ours == theirs).then_some(()),
            (Node::Attr { ty, value }, Node::Attr { ty: their_type, value: their_value }) => {
                (their_value.is_none() || their_value == value).then_some(())?;
                match (ty, their_type) {
                    (Some(ours), Some(theirs)) => return self.merge(ours, theirs),
                    (None, Some(_)) if value.is_some() => return None,
                    _ => self[kept] = Node::Attr { ty: ty.or(their_type), value },
                }
                Some(())
            }
            (_, Node::Value { ty, of }) => {
                if let Some((op, part)) = of {
                    (!matches!(self[kept], Node::Value { of: Some((_, ours)), .. } if ours != part)).then_some(())?;
                    self.merge(self.producer(kept)?, op)?;
                }
                let ours = self.type_of(kept)?;
                self.merge(ours, ty)
            }
            (Node::Op(ours), Node::Op(theirs)) => {
                (ours.name.is_none() || theirs.name.is_none() || ours.name == theirs.name).then_some(())?;
                let op = self.op_mut(kept)?;
                op.name = ours.name.or(theirs.name);
                op.attrs.extend(theirs.attrs.iter().cloned());
                op.absent_attrs.extend(theirs.absent_attrs);
                op.parts.extend(&theirs.parts);
                for (name, attr) in &theirs.attrs {
                    ours.attrs.iter().filter(|ours| ours.0 == *name).try_for_each(|ours| self.merge(ours.1, *attr))?;
                }
                for (part, value) in theirs.parts {
                    ours.parts.iter().filter(|ours| ours.0 == part).try_for_each(|ours| self.merge(ours.1, value))?;
                }
                self.merge_lists(&ours.types, &theirs.types)?;
                self.merge_lists(&ours.operands, &theirs.operands)
            }
            _ => None,
        }
    }

    /// Pairs the entries from both ends, until one range is left to take the rest.
    fn merge_lists(&mut self, ours: &[Term], theirs: &[Term]) -> Option<()> {
        let (ours, theirs) = (self.flatten(ours), self.flatten(theirs));
        let (mut ours, mut theirs) = (&ours[..], &theirs[..]);
        loop {
            match (ours, theirs) {
                ([], []) => return Some(()),
                ([a], [b]) if self.is_range(*a) == self.is_range(*b) => return self.merge(*a, *b),
                ([range], rest) | (rest, [range]) if self.is_range(*range) => {
                    let rest = self.add(Node::List(rest.to_vec()));
                    return self.merge(rest, *range);
                }
                ([a, our_rest @ ..], [b, their_rest @ ..]) | ([our_rest @ .., a], [their_rest @ .., b])
                    if self.is_range(*a) == self.is_range(*b) =>
                {
                    self.merge(*a, *b)?;
                    (ours, theirs) = (our_rest, their_rest);
                }
                _ => return None,
            }
        }
    }

    /// Makes a real op of what `constant(...)` matches. It fails if `op` must lack an attribute that it always has.
    fn settle_attrs(&mut self, op: Term) -> Option<()> {
        let known = self.known;
        let node = self.op_mut(op)?;
        node.optional_attrs.clear();
        if let Some(value) = node.attrs.iter().find(|attr| *attr.0 == *CONSTANT).map(|attr| attr.1) {
            node.name.get_or_insert_with(|| "arith.constant".into());
            let name = known.value_attr(&node.name)?;
            node.attrs.push((name.into(), value));
            let first = node.attrs.iter().find(|attr| *attr.0 == *name)?.1;
            self.merge(first, value)?;
        }
        let node = self.op(op)?;
        (!node.absent_attrs.iter().any(|name| known.always_has(&node.name, name))).then_some(())
    }

    /// Gives each range of `op` a length, and ties the results that are named to their types.
    fn settle(&mut self, op: Term) -> Option<()> {
        let node = self.op(op)?.clone();
        let definition = self.known.op(&node.name);
        let needs = |&(part, _): &(Part, Term)| match part {
            Part::One(position) | Part::Group { group: position, .. } => position + 1,
            Part::All => 1,
        };
        let named = node.parts.iter().map(needs).max().unwrap_or(0);
        let (operands, results) = definition.map_or((0, 0), |op| (op.operand_bounds().0, op.result_bounds().0));
        self.fill(&node.types, Kind::Type, results.max(named.min(MAX_RESULTS)))?;
        self.fill(&node.operands, Kind::Value, operands)?;
        self.op_mut(op)?.parts.retain(|named| matches!(named.0, Part::One(_)));
        let types = self.flatten(&node.types);
        for (part, value) in node.parts {
            let (named, actual) = match part {
                Part::One(position) => (self.type_of(value)?, *types.get(position)?),
                _ => (value, self.results(op, part)?),
            };
            self.merge(actual, named)?;
        }
        // A constant's attribute has the type of its result, which makes one attribute on two ops agree with both.
        let is_constant =
            definition.is_some_and(|op| op.traits().contains(OpTraits::CONSTANT_LIKE | OpTraits::INFERS_TYPES));
        if let (true, Some(value), &[ty]) =
            (is_constant, node.attrs.iter().find(|attr| &*attr.0 == "value"), &types[..])
        {
            let typed = self.add(Node::Attr { ty: Some(ty), value: None });
            self.merge(value.1, typed)?;
        }
        Some(())
    }

    /// Makes the ranges in `entries` as short as they can be, if there are to be `least` elements in all.
    fn fill(&mut self, entries: &[Term], kind: Kind, least: usize) -> Option<()> {
        for _ in 0..=self.flatten(entries).len() {
            let flat = self.flatten(entries);
            let Some(&range) = flat.iter().find(|&&term| self.is_range(term)) else { return Some(()) };
            if let Some(producer) = self.producer(range) {
                let types = self.op(producer)?.types.clone();
                self.fill(&types, Kind::Type, 1)?;
            }
            let length = match self[range] {
                Node::Value { ty, .. } if let Some(types) = self.singles(&[ty]) => types.len(),
                _ => least.saturating_sub(flat.iter().filter(|&&term| !self.is_range(term)).count()),
            };
            let elements = match self[range] {
                Node::Value { of: Some((producer, part)), .. } => self.results(producer, part)?,
                _ => {
                    let elements = (0..length).map(|_| self.unknown(kind)).collect();
                    self.add(Node::List(elements))
                }
            };
            self.merge(elements, range)?;
        }
        None
    }

    fn check_acyclic(&self, op: Term, is_done: &mut HashMap<Term, bool>) -> Option<()> {
        if let Some(&is_done) = is_done.get(&op) {
            return is_done.then_some(());
        }
        is_done.insert(op, false);
        for producer in self.flatten(&self.op(op)?.operands).into_iter().filter_map(|value| self.producer(value)) {
            self.check_acyclic(producer, is_done)?;
        }
        is_done.insert(op, true);
        Some(())
    }

    /// The types of the operands, of the results and of the typed attributes of a settled op.
    fn signature(&self, op: Term) -> [Vec<Term>; 3] {
        let type_of = |term: Term| match self[term] {
            Node::Value { ty, .. } | Node::Attr { ty: Some(ty), .. } => Some(ty),
            _ => None,
        };
        self.op(op).map_or_else(Default::default, |op| {
            let operands = self.flatten(&op.operands).into_iter().filter_map(type_of).collect();
            [operands, self.flatten(&op.types), op.attrs.iter().filter_map(|attr| type_of(attr.1)).collect()]
        })
    }

    /// Makes each unknown type one of `types`, such that all of `ops` are valid.
    fn choose_types(&mut self, ops: &[Term], types: &[Text], trials: &mut usize) -> bool {
        let Some((&op, rest)) = ops.split_first() else { return true };
        let signature = self.signature(op).concat();
        let Some(&unknown) = signature.iter().find(|&&ty| matches!(self[ty], Node::Type(None))) else {
            *trials = trials.saturating_sub(1);
            return self.alone(op).is_some_and(|text| self.known.is_valid(text))
                && self.choose_types(rest, types, trials);
        };
        // An op's types are mostly alike, so those that it already has come first.
        let mut choices: Vec<&Text> = types.iter().collect();
        choices.sort_by_key(|&choice| !signature.iter().any(|&ty| self.text(ty) == Some(choice)));
        for choice in choices {
            self[unknown] = Node::Type(Some(choice.clone()));
            if *trials > 0 && self.choose_types(ops, types, trials) {
                return true;
            }
        }
        self[unknown] = Node::Type(None);
        false
    }

    /// The text of a module with just this op, and one that gives it its operands.
    fn alone(&self, op: Term) -> Option<String> {
        let node = self.op(op)?;
        let spell =
            |types: &[Term]| types.iter().map(|&ty| self.text(ty).map(|text| &**text)).collect::<Option<Vec<_>>>();
        let [operands, results, _] = self.signature(op);
        let (operands, results) = (spell(&operands)?, spell(&results)?);
        let mut properties = Vec::new();
        for inherent in self.known.op(&node.name)?.attributes() {
            let named = node.attrs.iter().find(|attr| *attr.0 == *inherent.name()).map(|attr| attr.1);
            if named.is_some() || inherent.is_required() {
                properties.push(format!("{:?} = {}", inherent.name(), self.choose_attr(inherent, named, &results)?));
            }
        }
        let mut text: String =
            operands.iter().enumerate().map(|(at, ty)| format!("%{at} = \"any.value\"() : () -> ({ty})\n")).collect();
        let values: Vec<String> = (0..operands.len()).map(|at| format!("%{at}")).collect();
        let [values, properties] = [values, properties].map(|list| list.join(", "));
        let [operands, results] = [operands, results].map(|list| list.join(", "));
        text += &format!("{:?}({values}) <{{{properties}}}> : ({operands}) -> ({results})", node.name.as_deref()?);
        Some(text)
    }

    fn choose_attr(&self, inherent: AttrDefinition<'_>, named: Option<Term>, results: &[&str]) -> Option<String> {
        let wanted = match named.map(|attr| &self[attr]) {
            Some(Node::Attr { value: Some(text), .. }) => return Some(text.to_string()),
            Some(Node::Attr { ty: Some(ty), .. }) => self.text(*ty),
            _ => None,
        };
        let types = wanted.map(|ty| &**ty).into_iter().chain(results.iter().copied()).chain(["i64", "i32"]);
        let numbers = types.flat_map(|ty| ["0", "0.0", "dense<0>", "dense<0.0>"].map(|zero| format!("{zero} : {ty}")));
        let others = inherent.default_text().into_iter().chain(["unit", "\"a\""]).map(str::to_owned);
        numbers.chain(others).find(|text| {
            self.known.constant(text).is_some_and(|constant| wanted.is_none() || constant.ty.as_ref() == wanted)
                && self.known.admits(inherent, text) == Some(true)
        })
    }

    /// The op's name, the attributes that are fixed, and its producers down to `depth`.
    fn sketch(&self, op: Term, depth: usize) -> String {
        let Some(op) = self.op(op) else { return String::new() };
        let operand = |value: Term| match self.producer(value) {
            Some(producer) if depth > 0 => self.sketch(producer, depth - 1),
            _ => "_".to_owned(),
        };
        let operands: Vec<String> = self.flatten(&op.operands).into_iter().take(8).map(operand).collect();
        let mut attrs: Vec<String> = op
            .attrs
            .iter()
            .filter(|attr| *attr.0 != *CONSTANT)
            .filter_map(|(name, attr)| Some(format!("{name} = {}", self.text(*attr)?)))
            .collect();
        attrs.sort();
        attrs.dedup();
        let attrs = if attrs.is_empty() { String::new() } else { format!(" {{{}}}", attrs.join(", ")) };
        format!("{}({}){attrs}", op.name.as_deref().unwrap_or("any.op"), operands.join(", "))
    }
}
