//! IR with unknowns in it.
//!
//! The instance of a pattern says only what holds of every match, so what is proved of the instance holds of them all.

use std::ops::{Index, IndexMut};

use pdl_vm::Kind;

use super::known::Known;
use crate::pattern::*;

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term(u32);

/// Some of an op's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    One(usize),
    Group { group: usize, is_range: bool },
    All,
}

impl Part {
    /// The op and the part that `pdl.result` or `pdl.results` names.
    pub(super) fn of(variable: &Variable) -> Option<(Var, Part)> {
        match variable.def {
            Def::Result { op, position } => Some((op, Part::One(position as usize))),
            Def::Results { op, group: None } => Some((op, Part::All)),
            Def::Results { op, group: Some(group) } => {
                Some((op, Part::Group { group: group as usize, is_range: variable.kind.is_range() }))
            }
            _ => None,
        }
    }
}

/// Among an op's attributes, the name of the one that `constant(...)` finds. No attribute has it.
pub(super) const CONSTANT: &str = "";

#[derive(Clone, Debug, Default)]
pub(super) struct OpNode {
    pub(super) name: Option<Text>,
    pub(super) operands: Vec<Term>,
    pub(super) types: Vec<Term>,
    pub(super) attrs: Vec<(Text, Term)>,
    /// The attributes that it may have or lack, each a [`Node::Optional`].
    pub(super) optional_attrs: Vec<(Text, Term)>,
    pub(super) absent_attrs: Vec<Text>,
    /// As in [`OpSpec`].
    pub(super) successors: Option<Vec<Term>>,
    pub(super) regions: Vec<Option<Vec<Term>>>,
    /// The results that are known to exist.
    pub(super) parts: Vec<(Part, Term)>,
    /// Whether its lists are simply joined. Those of a matched op are shared out by the rules for segments.
    pub(super) is_new: bool,
    /// Whether a rewrite has replaced or erased it.
    pub(super) is_gone: bool,
}

impl OpNode {
    /// Whether it is certain to lack the attribute.
    pub(super) fn lacks(&self, name: &Text) -> bool {
        let is_given = self.attrs.iter().chain(&self.optional_attrs).any(|attr| attr.0 == *name);
        !is_given && (self.absent_attrs.contains(name) || self.is_new && !name.ends_with("SegmentSizes"))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Op(OpNode),
    /// A value, or a range of values of unknown length if `ty` is a range.
    Value {
        ty: Term,
        of: Option<(Term, Part)>,
    },
    Attr {
        ty: Option<Term>,
        value: Option<Text>,
    },
    /// An attribute that may be absent.
    Optional,
    /// An attribute that is absent.
    Absent,
    /// A block, with some of its ops. It also stands for the range of all its ops.
    Block {
        arguments: Option<Vec<Term>>,
        ops: Vec<Term>,
    },
    Type(Option<Text>),
    /// A range of types of unknown length.
    Types,
    /// A range with these entries.
    List(Vec<Term>),
    /// It was found to be this other node.
    Same(Term),
}

/// Which of an op's lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Operands,
    Results,
}

/// What each variable of a pattern stands for.
pub(super) struct Binding {
    pub(super) root: Term,
    pub(super) terms: Vec<Option<Term>>,
}

impl Index<Var> for Binding {
    type Output = Option<Term>;

    fn index(&self, var: Var) -> &Option<Term> {
        &self.terms[var.index()]
    }
}

impl Binding {
    pub(super) fn all(&self, vars: &[Var]) -> Option<Vec<Term>> {
        vars.iter().map(|&var| self[var]).collect()
    }
}

#[derive(Clone)]
pub(super) struct Graph<'k> {
    pub(super) known: &'k Known<'k>,
    nodes: Vec<Node>,
}

impl Index<Term> for Graph<'_> {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[self.resolve(term).0 as usize]
    }
}

impl IndexMut<Term> for Graph<'_> {
    fn index_mut(&mut self, term: Term) -> &mut Node {
        let term = self.resolve(term);
        &mut self.nodes[term.0 as usize]
    }
}

impl<'k> Graph<'k> {
    pub(super) fn new(known: &'k Known<'k>) -> Self {
        Self { known, nodes: Vec::with_capacity(32) }
    }

    pub(super) fn add(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term(self.nodes.len() as u32 - 1)
    }

    pub(super) fn resolve(&self, mut term: Term) -> Term {
        while let Node::Same(other) = self.nodes[term.0 as usize] {
            term = other;
        }
        term
    }

    pub(super) fn op(&self, term: Term) -> Option<&OpNode> {
        if let Node::Op(op) = &self[term] { Some(op) } else { None }
    }

    pub(super) fn op_mut(&mut self, term: Term) -> Option<&mut OpNode> {
        if let Node::Op(op) = &mut self[term] { Some(op) } else { None }
    }

    /// Every op, once.
    pub(super) fn ops(&self) -> Vec<Term> {
        let is_op = |&at: &u32| matches!(self.nodes[at as usize], Node::Op(_));
        (0..self.nodes.len() as u32).filter(is_op).map(Term).collect()
    }

    pub(super) fn add_op(&mut self, mut op: OpNode) -> Term {
        op.optional_attrs.extend(op.attrs.extract_if(.., |attr| matches!(self[attr.1], Node::Optional)));
        let value = self.known.value_attr(&op.name).and_then(|name| op.attrs.iter().find(|attr| *attr.0 == *name));
        op.attrs.extend(value.map(|value| (CONSTANT.into(), value.1)));
        self.add(Node::Op(op))
    }

    /// Something of which nothing is known.
    pub(super) fn unknown(&mut self, kind: Kind) -> Term {
        let node = match kind {
            Kind::Op => {
                let (operands, types) = (vec![self.unknown(Kind::Values)], vec![self.unknown(Kind::Types)]);
                Node::Op(OpNode { operands, types, ..OpNode::default() })
            }
            Kind::Value => Node::Value { ty: self.unknown(Kind::Type), of: None },
            Kind::Values => Node::Value { ty: self.unknown(Kind::Types), of: None },
            Kind::Attr => Node::Attr { ty: None, value: None },
            Kind::Type => Node::Type(None),
            Kind::Types | Kind::Ops => Node::Types,
        };
        self.add(node)
    }

    pub(super) fn constant_attr(&mut self, text: &str) -> Term {
        let (value, ty) = self.known.constant(text).map_or((text.into(), None), |known| (known.text, known.ty));
        let ty = ty.map(|ty| self.add(Node::Type(Some(ty))));
        self.add(Node::Attr { ty, value: Some(value) })
    }

    /// The node for a variable that is a constant.
    pub(super) fn constant(&mut self, def: &Def) -> Option<Term> {
        match def {
            Def::Attr { value: Some(text), .. } => Some(self.constant_attr(text)),
            Def::Type(Some(text)) => Some(self.add(Node::Type(Some(text.clone())))),
            Def::Types(Some(texts)) => {
                let types = texts.iter().map(|text| self.add(Node::Type(Some(text.clone())))).collect();
                Some(self.add(Node::List(types)))
            }
            _ => None,
        }
    }

    /// Adds the most general IR that `pattern` matches, leaving its conditions aside. An `either` has its written order.
    pub(super) fn instance(&mut self, pattern: &Pattern) -> Binding {
        let mut terms: Vec<Term> = Vec::with_capacity(pattern.variables.len());
        let empty = Node::Block { arguments: None, ops: Vec::new() };
        let blocks: Vec<Term> = pattern.blocks.iter().map(|_| self.add(empty.clone())).collect();
        let listed = |list: &Option<Vec<BlockVar>>| {
            list.as_ref().map(|list| list.iter().map(|block| blocks[block.index()]).collect())
        };
        for var in pattern.match_vars() {
            let Variable { def, kind, .. } = &pattern[var];
            let term = |var: &Var| terms[var.index()];
            let known = match def {
                Def::Op(spec) => Some(self.add_op(OpNode {
                    name: spec.name.clone(),
                    operands: spec.operands.iter().map(term).collect(),
                    types: spec.types.iter().map(term).collect(),
                    attrs: spec.attrs.iter().map(|(name, attr)| (name.clone(), term(attr))).collect(),
                    absent_attrs: spec.absent_attrs.clone(),
                    successors: listed(&spec.successors),
                    regions: spec.regions.iter().map(listed).collect(),
                    ..OpNode::default()
                })),
                Def::Constant { attr } => {
                    let (operands, types) = (vec![self.unknown(Kind::Values)], vec![self.unknown(Kind::Type)]);
                    let attrs = vec![(CONSTANT.into(), term(attr))];
                    let op = self.add_op(OpNode { operands, types, attrs, ..OpNode::default() });
                    self.results(op, Part::One(0))
                }
                Def::OptionalAttr => Some(self.add(Node::Optional)),
                Def::Range(parts) => Some(self.add(Node::List(parts.iter().map(term).collect()))),
                Def::Ops(block) => Some(blocks[block.index()]),
                Def::Operand { ty: Some(ty) } => Some(self.add(Node::Value { ty: term(ty), of: None })),
                Def::Attr { ty: Some(ty), .. } => Some(self.add(Node::Attr { ty: Some(term(ty)), value: None })),
                _ => match Part::of(&pattern[var]) {
                    Some((op, part)) => Some(self.assume_results(term(&op), part)),
                    None => self.constant(def),
                },
            };
            terms.push(known.unwrap_or_else(|| self.unknown(*kind)));
        }
        for block in pattern.matched_ops().filter_map(|op| pattern.op_spec(op)).flat_map(OpSpec::nested_blocks) {
            let all = |vars: &[Var]| vars.iter().map(|var| terms[var.index()]).collect();
            let BlockSpec { arguments, ops, .. } = &pattern[block];
            self[blocks[block.index()]] = Node::Block { arguments: arguments.as_deref().map(all), ops: all(ops) };
        }
        let root = terms[pattern.root.index()];
        let mut terms: Vec<_> = terms.into_iter().map(Some).collect();
        terms.resize(pattern.variables.len(), None);
        Binding { root, terms }
    }

    pub(super) fn is_range(&self, term: Term) -> bool {
        match self[term] {
            Node::Value { ty, .. } => self.is_range(ty),
            Node::Types | Node::List(_) => true,
            _ => false,
        }
    }

    /// `terms` with the entries of each list in its place.
    pub(super) fn flatten(&self, terms: &[Term]) -> Vec<Term> {
        let entries = |&term: &Term| match &self[term] {
            Node::List(entries) => self.flatten(entries),
            _ => vec![self.resolve(term)],
        };
        terms.iter().flat_map(entries).collect()
    }

    /// The elements of `terms`, if their number is known.
    pub(super) fn singles(&self, terms: &[Term]) -> Option<Vec<Term>> {
        Some(self.flatten(terms)).filter(|flat| !flat.iter().any(|&term| self.is_range(term)))
    }

    pub(super) fn has_segments(&self, op: &OpNode, side: Side) -> bool {
        let names = |name: &str| op.attrs.iter().any(|attr| *attr.0 == *name);
        match (self.known.op(&op.name), side) {
            (Some(definition), Side::Operands) => definition.has_operand_segments(),
            (Some(definition), Side::Results) => definition.has_result_segments(),
            (None, Side::Operands) => names("operandSegmentSizes"),
            (None, Side::Results) => names("resultSegmentSizes"),
        }
    }

    /// The operands or result types of `op`, flat where their positions follow from that.
    pub(super) fn list(&self, op: &OpNode, side: Side) -> Vec<Term> {
        let entries = if side == Side::Operands { &op.operands } else { &op.types };
        let ranges = entries.iter().filter(|&&entry| self.is_range(entry)).count();
        let is_plain = op.is_new || entries.len() == 1 || ranges == 0 || (ranges == 1 && !self.has_segments(op, side));
        if is_plain { self.flatten(entries) } else { entries.clone() }
    }

    /// That part of the results of `op`, if it is certain to exist.
    pub(super) fn results(&mut self, op: Term, part: Part) -> Option<Term> {
        let node = self.op(op)?;
        let types = self.list(node, Side::Results);
        let leading = types.iter().take_while(|&&ty| !self.is_range(ty)).count();
        let is_exact = leading == types.len();
        let is_positional = is_exact && !self.has_segments(node, Side::Results);
        let positions = match part {
            Part::One(position) if position < leading => {
                return Some(self.name_part(op, part, |_| types[position]));
            }
            Part::Group { group, is_range: false } if is_positional && group + 1 == leading => {
                return self.results(op, Part::One(group));
            }
            Part::Group { group, is_range: true } if is_positional && group <= leading => group..leading,
            Part::All if is_exact => 0..leading,
            Part::All => return Some(self.name_part(op, part, |graph| graph.add(Node::List(types)))),
            _ => return node.parts.iter().find(|known| known.0 == part).map(|known| known.1),
        };
        let values = positions.map(|position| self.results(op, Part::One(position))).collect::<Option<_>>()?;
        Some(self.add(Node::List(values)))
    }

    /// That part of the results of `op`, which from now on is known to exist.
    pub(super) fn assume_results(&mut self, op: Term, part: Part) -> Term {
        let is_range = matches!(part, Part::Group { is_range: true, .. });
        let ty = |graph: &mut Self| graph.unknown(if is_range { Kind::Types } else { Kind::Type });
        self.results(op, part).unwrap_or_else(|| self.name_part(op, part, ty))
    }

    fn name_part(&mut self, op: Term, part: Part, ty: impl FnOnce(&mut Self) -> Term) -> Term {
        if let Some(known) = self.op(op).and_then(|op| op.parts.iter().find(|known| known.0 == part)) {
            return known.1;
        }
        let ty = ty(self);
        let value = self.add(Node::Value { ty, of: Some((op, part)) });
        if let Some(op) = self.op_mut(op) {
            op.parts.push((part, value));
        }
        value
    }

    /// The op that defines a value, or the first value of a range.
    pub(super) fn producer(&self, term: Term) -> Option<Term> {
        match &self[term] {
            Node::Value { of, .. } => of.map(|of| self.resolve(of.0)),
            Node::List(entries) => self.producer(*entries.first()?),
            _ => None,
        }
    }

    /// The type of a value or an attribute, or the types of a range.
    pub(super) fn type_of(&mut self, term: Term) -> Option<Term> {
        match self[term].clone() {
            Node::Value { ty, .. } => Some(ty),
            Node::Attr { ty, .. } => ty,
            Node::List(entries) => {
                let types = entries.into_iter().map(|entry| self.type_of(entry)).collect::<Option<_>>()?;
                Some(self.add(Node::List(types)))
            }
            _ => None,
        }
    }

    /// The spelling of a type or an attribute, if it is a constant.
    pub(super) fn text(&self, term: Term) -> Option<&Text> {
        match &self[term] {
            Node::Type(text) | Node::Attr { value: text, .. } => text.as_ref(),
            _ => None,
        }
    }

    /// Whether the two are equal whatever the unknowns are.
    pub(super) fn are_equal(&self, left: Term, right: Term) -> bool {
        let is_same = |left: Term, right: Term| {
            self.resolve(left) == self.resolve(right) || self.text(left).is_some_and(|a| self.text(right) == Some(a))
        };
        let (left, right) = (self.flatten(&[left]), self.flatten(&[right]));
        left.len() == right.len() && left.into_iter().zip(right).all(|(left, right)| is_same(left, right))
    }
}
