//! A verified pattern, apart from the text that it was read from.
//!
//! Front ends fill a [`Builder`], which checks that every variable of the match is bound by the time a match is found, and
//! every variable of the rewrite before it is used. This package serves pdlvm's own tools, and is no part of the promised
//! interface.
#![forbid(unsafe_code)]

mod binding;
mod builder;
pub mod export;
mod roots;
mod searches;
mod site;
mod steps;
mod variables;

use std::fmt;
use std::ops::{Index, Range};
use std::sync::Arc;

use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;
use pdlvm_ir::{Diagnostic, Source};

pub use builder::{Builder, Phase};
pub use site::{Origin, Site};
pub use steps::{Action, Call, Condition, Replacement, Search, Test};
pub use variables::{BlockPlace, BlockSpec, BlockVar, Def, OpSpec, PerVar, Var, Variable, Vars};

/// A name, or a type or an attribute as MLIR prints it.
pub type Text = Arc<str>;

/// The standard native that finds the attribute of a [`Def::Constant`].
pub const CONSTANT_VALUE: &str = "constant_value";

/// What a pattern is written in, so that messages can speak that language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// MLIR's `pdl` dialect.
    Pdl,
    /// PDLL.
    Pdll,
}

/// How one pattern writes its variables.
#[derive(Clone, Debug, Default)]
struct Spelling {
    /// By variable. See [`Site`].
    spans: Vec<Range<u32>>,
    /// These two are in the order of the variables.
    origins: Vec<(Var, Box<Origin>)>,
    names: Vec<(Var, Box<str>)>,
}

fn entry_of<T>(entries: &[(Var, T)], var: Var) -> Option<&T> {
    entries.binary_search_by_key(&var, |entry| entry.0).ok().map(|at| &entries[at].1)
}

/// One pattern.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Its name without `@`.
    pub name: Option<Text>,
    /// The highest benefit wins.
    pub benefit: u16,
    /// The text that it was read from.
    pub source: Source,
    /// What that text is.
    pub language: Language,
    /// Where it is written.
    pub site: Site,
    /// The variables of the match part, then those of the rewrite.
    pub variables: Vec<Variable>,
    spelling: Spelling,
    /// The blocks of the match and of the rewrite.
    pub blocks: Vec<BlockSpec>,
    /// How many variables the match part has.
    pub match_size: usize,
    /// The op that a driver offers.
    pub root: Var,
    /// The choices that binding the root leaves open, outermost first.
    pub searches: Vec<Search>,
    /// What must then hold, in order.
    pub conditions: Vec<Condition>,
    /// The rewrite. An external one is a single call.
    pub actions: Vec<Action>,
}

impl Index<Var> for Pattern {
    type Output = Variable;

    #[inline]
    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }
}

impl Index<BlockVar> for Pattern {
    type Output = BlockSpec;

    fn index(&self, block: BlockVar) -> &BlockSpec {
        &self.blocks[block.index()]
    }
}

impl Pattern {
    /// All variables.
    pub fn vars(&self) -> impl DoubleEndedIterator<Item = Var> + Clone + use<> {
        (0..self.variables.len() as u32).map(Var)
    }

    /// The variables of the match part.
    #[inline]
    pub fn match_vars(&self) -> impl DoubleEndedIterator<Item = Var> + Clone + use<> {
        (0..self.match_size as u32).map(Var)
    }

    /// The variables of the match part that have a name, each with it.
    pub fn named_vars(&self) -> impl Iterator<Item = (Var, &str)> {
        self.spelling.names.iter().map(|(var, name)| (*var, &**name)).take_while(|named| self.is_matched(named.0))
    }

    /// The name of `var` without `%`, if the author gave it one.
    pub fn name_of(&self, var: Var) -> Option<&str> {
        entry_of(&self.spelling.names, var).map(|name| &**name)
    }

    /// Where `var` is declared.
    pub fn site_of(&self, var: Var) -> Site {
        let origin = entry_of(&self.spelling.origins, var).cloned();
        Site { span: self.spelling.spans[var.index()].clone(), origin }
    }

    /// Whether the match part declares `var`.
    #[inline]
    pub fn is_matched(&self, var: Var) -> bool {
        var.index() < self.match_size
    }

    /// The `pdl.operation` that declares `var`.
    #[inline]
    pub fn op_spec(&self, var: Var) -> Option<&OpSpec> {
        if let Def::Op(spec) = &self[var].def { Some(spec) } else { None }
    }

    /// The ops of the match part, in source order.
    pub fn matched_ops(&self) -> impl Iterator<Item = Var> {
        self.match_vars().filter(|&var| self.op_spec(var).is_some())
    }

    /// Whether `var` is an attribute that may be absent.
    #[inline]
    pub fn is_optional(&self, var: Var) -> bool {
        matches!(self[var].def, Def::OptionalAttr)
    }

    /// The arguments of the blocks of `spec`, and the ops that they list.
    pub fn nested_in<'a>(&'a self, spec: &'a OpSpec) -> impl Iterator<Item = Var> {
        spec.nested_blocks().flat_map(|block| self[block].arguments.iter().flatten().chain(&self[block].ops)).copied()
    }

    /// The number of `either`s.
    pub fn either_count(&self) -> usize {
        self.searches.iter().filter(|search| matches!(search, Search::Either { .. })).count()
    }

    /// The same pattern with the operands of every `either` in one order. Counting `order` up from 0 gives the orders as
    /// they are tried.
    pub fn in_order(&self, order: usize) -> Pattern {
        let (mut copy, mut later) = (self.clone(), self.either_count() as u32);
        copy.searches.retain(|&search| {
            let Search::Either { op, position } = search else { return true };
            later -= 1;
            if let Def::Op(spec) = &mut copy.variables[op.index()].def {
                spec.eithers.clear();
                spec.operands.swap(position, position + (order.unbounded_shr(later) & 1));
            }
            false
        });
        copy
    }

    /// The variables that an action reads.
    #[inline]
    pub fn inputs_of<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = Var> + Clone {
        use std::slice::from_ref;
        let mut argument_types = Vec::new();
        if let Action::Create { op, .. } = action
            && !self.blocks.is_empty()
        {
            let blocks = self.op_spec(*op).into_iter().flat_map(OpSpec::nested_blocks);
            let arguments = blocks.flat_map(|block| self[block].arguments.iter().flatten());
            argument_types.extend(arguments.filter_map(|&argument| self.type_var(argument)));
        }
        let (first, attrs, last): (&[Var], &[(Text, Var)], &[Var]) = match action {
            Action::Create { op, typing, types_of, .. } => match self.op_spec(*op) {
                Some(spec) if *typing == Typing::Listed => (&spec.operands, &spec.attrs, &spec.types),
                Some(spec) => (&spec.operands, &spec.attrs, types_of.as_slice()),
                None => Default::default(),
            },
            Action::Bind(var) => match &self[*var].def {
                Def::Range(parts) => (parts, &[], &[]),
                Def::Result { op, .. } | Def::Results { op, .. } | Def::TypeOf(op) => (from_ref(op), &[], &[]),
                _ => Default::default(),
            },
            Action::Call(call) => (&call.arguments, &[], &[]),
            Action::Replace { op, with: Replacement::Op(other), .. } => (from_ref(op), &[], from_ref(other)),
            Action::Replace { op, with: Replacement::Values(values), .. } => (from_ref(op), &[], values),
            Action::Erase { op, .. } | Action::InsertAfter(op) => (from_ref(op), &[], &[]),
            Action::InsertIn(_) => Default::default(),
            Action::Inline { before, values, .. } => (from_ref(before), &[], from_ref(values)),
        };
        first.iter().chain(attrs.iter().map(|attr| &attr.1)).chain(last).copied().chain(argument_types)
    }

    /// The variable that the declaration of `var` gives as its type.
    pub fn type_var(&self, var: Var) -> Option<Var> {
        if let Def::Operand { ty } | Def::Attr { ty, .. } = self[var].def { ty } else { None }
    }

    /// Of two texts, the one for the pattern's language.
    pub fn in_language<T>(&self, pdl: T, pdll: T) -> T {
        if self.language == Language::Pdl { pdl } else { pdll }
    }

    /// Whether its rewrite calls a native, which may fail or change anything.
    pub fn rewrites_natively(&self) -> bool {
        self.actions.iter().any(|action| matches!(action, Action::Call(_)))
    }

    /// Whether it has conditions, or its rewrite calls a native.
    pub fn calls_natives(&self) -> bool {
        !self.conditions.is_empty() || self.rewrites_natively()
    }

    /// A warning about this pattern. `message` continues a sentence that starts with its name.
    pub fn warning(&self, site: &Site, message: impl fmt::Display, label: &str) -> Diagnostic {
        site.point(Diagnostic::warning(format!("pattern {self} {message}")), &self.source, label)
    }

    /// An error that names this pattern.
    pub fn error(&self, site: &Site, message: impl fmt::Display) -> Diagnostic {
        site.point(Diagnostic::error(format!("in pattern {self}, {message}")), &self.source, "")
    }

    /// What messages call `var`: its name, or else the op that declares it.
    pub fn describe(&self, var: Var) -> String {
        let variable = &self[var];
        match (self.name_of(var), &variable.def) {
            (Some(name), _) => format!("`{}{name}`", self.in_language("%", "")),
            (None, Def::Op(spec)) if let Some(name) = &spec.name => format!("`{name}`"),
            (None, Def::Operand { .. }) => "an operand".to_owned(),
            (None, Def::Constant { .. }) => "a constant".to_owned(),
            (None, _) if matches!(variable.kind, Kind::Op | Kind::Attr) => format!("an {}", variable.kind),
            (None, _) => format!("a {}", variable.kind.element()),
        }
    }
}

/// `@name`, or for a pattern without one its file and line.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "@{}", name.escape_debug()),
            None => {
                let place = self.site.place(&self.source);
                write!(f, "{}:{}", place.file, place.line)
            }
        }
    }
}
