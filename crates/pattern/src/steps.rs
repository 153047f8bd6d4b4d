//! What a pattern does in turn: its searches, its conditions, and the actions of its rewrite.

use pdl_vm::bytecode::Typing;

use crate::{BlockVar, Site, Text, Var};

/// One choice in finding a match. Each is nested in the one before, and the first combination that matches wins.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Search {
    /// `user` is sought among the users of the first value of `used`.
    User { used: Var, user: Var },
    /// The operands of `op` at `position` and after it are taken in the written order, and then in the other.
    Either { op: Var, position: usize },
    /// `op` is sought among the ops of `block`, first to last.
    InBlock { block: BlockVar, op: Var },
    /// `outer` is the op around `inner`, which is an op or a block's argument. There is just one to try.
    Around { inner: Var, outer: Var },
}

/// A call of a native.
#[derive(Clone, Debug)]
pub struct Call {
    /// The native's name.
    pub name: Text,
    /// Whether the patterns define it themselves, in C++.
    pub has_cpp_body: bool,
    /// Whether it is known to be a standard native that only computes.
    pub is_pure: bool,
    /// The ODS constraint that this call tests. In plain PDL it is the native of that name, with the first argument alone.
    pub ods_name: Option<Text>,
    /// What it is given.
    pub arguments: Vec<Var>,
    /// What it gives. In a match, one that is bound already must be equal.
    pub results: Vec<Var>,
    /// Whether a constraint must fail.
    pub negated: bool,
    /// Where it is written.
    pub site: Site,
}

impl Call {
    /// A plain call, of a native that binds by its name.
    pub fn new(name: Text, arguments: Vec<Var>, results: Vec<Var>, site: Site) -> Self {
        Self { name, has_cpp_body: false, is_pure: false, ods_name: None, arguments, results, negated: false, site }
    }

    fn vars(&mut self) -> impl Iterator<Item = &mut Var> {
        self.arguments.iter_mut().chain(&mut self.results)
    }
}

/// Something that must hold once all ops are found.
///
/// A condition is true, is false, or *cannot be evaluated*: it needs an attribute that is absent, or a native with results
/// fails. Then the match fails, whatever other conditions it is nested in. Those are evaluated from the first, and only as
/// far as needed. What a nested condition binds is known only in the rest of its own list.
#[derive(Clone, Debug)]
pub struct Condition {
    /// What is asked.
    pub test: Test,
    /// Where it is written.
    pub site: Site,
}

/// What a [`Condition`] asks.
#[derive(Clone, Debug)]
pub enum Test {
    /// A native holds, or gives its results.
    Call(Call),
    /// Two variables of one kind are equal.
    Equal(Var, Var),
    /// An optional attribute is absent.
    Absent(Var),
    /// Not all of these hold.
    Not(Vec<Condition>),
    /// In one of these lists, all hold.
    Any(Vec<Vec<Condition>>),
    /// It always holds, and binds the variable to `true` or `false`: whether all of these do.
    Store(Vec<Condition>, Var),
}

impl Condition {
    /// Its call, if it is no more than that.
    pub fn call(&self) -> Option<&Call> {
        if let Test::Call(call) = &self.test { Some(call) } else { None }
    }

    /// It and the conditions nested in it, in the order written.
    pub fn with_nested(&self) -> Vec<&Condition> {
        let nested: &[Vec<Condition>] = match &self.test {
            Test::Not(list) | Test::Store(list, _) => std::slice::from_ref(list),
            Test::Any(lists) => lists,
            Test::Call(_) | Test::Equal(..) | Test::Absent(_) => &[],
        };
        std::iter::once(self).chain(nested.iter().flatten().flat_map(Self::with_nested)).collect()
    }

    /// The variables that it needs bound, leaving nested conditions aside.
    pub fn inputs(&self) -> Vec<Var> {
        match &self.test {
            Test::Call(call) => call.arguments.clone(),
            Test::Equal(left, right) => vec![*left, *right],
            Test::Absent(_) | Test::Not(_) | Test::Any(_) | Test::Store(..) => Vec::new(),
        }
    }

    /// The variables that it binds, leaving nested conditions aside.
    pub fn outputs(&self) -> &[Var] {
        match &self.test {
            Test::Call(call) => &call.results,
            Test::Store(_, var) => std::slice::from_ref(var),
            Test::Equal(..) | Test::Absent(_) | Test::Not(_) | Test::Any(_) => &[],
        }
    }

    pub(crate) fn visit(&mut self, visit: &mut impl FnMut(&mut Var)) {
        match &mut self.test {
            Test::Call(call) => call.vars().for_each(visit),
            Test::Equal(left, right) => [left, right].into_iter().for_each(visit),
            Test::Absent(var) => visit(var),
            Test::Not(list) => list.iter_mut().for_each(|nested| nested.visit(visit)),
            Test::Any(lists) => lists.iter_mut().flatten().for_each(|nested| nested.visit(visit)),
            Test::Store(list, var) => {
                list.iter_mut().for_each(|nested| nested.visit(visit));
                visit(var);
            }
        }
    }
}

/// What replaces an op.
#[derive(Clone, Debug)]
pub enum Replacement {
    /// All results of this op.
    Op(Var),
    /// These values and ranges.
    Values(Vec<Var>),
}

/// One step of a rewrite.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Action {
    /// Creates `op`, with its blocks but none of their ops. Unless `typing` is `Listed`, its result types are inferred, or
    /// else those of `types_of`, or else none; the free types in its list, which are `binds`, are then bound to them.
    Create { op: Var, typing: Typing, types_of: Option<Var>, binds: Vec<Var> },
    /// Binds a variable whose declaration says how: to results, a range, the type of an attribute or the ops of a block.
    Bind(Var),
    /// Calls a native.
    Call(Box<Call>),
    /// Replaces `op`.
    Replace { op: Var, with: Replacement, site: Site },
    /// Erases `op`.
    Erase { op: Var, site: Site },
    /// The next new ops go at the end of this new block.
    InsertIn(BlockVar),
    /// The next new ops go after this new op, whose regions are now built.
    InsertAfter(Var),
    /// Moves the ops of `block` before the op `before`, with `values` for its arguments, and binds `results` to the
    /// operands of its terminator.
    Inline { block: BlockVar, before: Var, values: Var, results: Var, site: Site },
}

impl Action {
    /// Creates `op` with the types that it lists. [`Builder::finish`](crate::Builder::finish) sees to any that are free.
    pub fn create(op: Var) -> Self {
        Action::Create { op, typing: Typing::Listed, types_of: None, binds: Vec::new() }
    }

    /// Whether it may change ops that were there before the rewrite.
    #[inline]
    pub fn may_edit(&self) -> bool {
        matches!(self, Action::Call(_) | Action::Replace { .. } | Action::Erase { .. } | Action::Inline { .. })
    }

    pub(crate) fn visit(&mut self, mut visit: impl FnMut(&mut Var)) {
        match self {
            Action::Create { op, types_of, binds, .. } => [op].into_iter().chain(types_of).chain(binds).for_each(visit),
            Action::Bind(var) | Action::Erase { op: var, .. } | Action::InsertAfter(var) => visit(var),
            Action::Call(call) => call.vars().for_each(visit),
            Action::Replace { op, with: Replacement::Op(other), .. } => [op, other].into_iter().for_each(visit),
            Action::Replace { op, with: Replacement::Values(values), .. } => {
                [op].into_iter().chain(values).for_each(visit)
            }
            Action::InsertIn(_) => {}
            Action::Inline { before, values, results, .. } => [before, values, results].into_iter().for_each(visit),
        }
    }
}
