//! A verified PDL pattern, apart from the IR that it was read from.
//!
//! Every variable of the match part is bound by the time a match is found, and every variable of the rewrite part before
//! it is used. This module serves pdlvm's own tools, and is no part of the promised interface.

use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use pdl_vm::bytecode::Typing;
use pdl_vm::{Kind, Place};
use smallvec::SmallVec;

use crate::{Diagnostic, Source};

/// A name, or a type or an attribute as MLIR prints it.
pub type Text = Arc<str>;

/// A variable of one pattern. Variables are numbered in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub(crate) u32);

impl Var {
    /// Its number, for use in side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A list of variables. Most are short enough to need no allocation.
pub type Vars = SmallVec<[Var; 4]>;

/// A side table with an entry for each variable, which for most patterns needs no allocation.
pub(crate) type PerVar<T> = SmallVec<[T; 64]>;

/// Where something is written.
#[derive(Clone, Debug)]
pub struct Site {
    /// The byte offset in the pattern's source.
    pub offset: usize,
    /// The place in its `loc(...)`, such as the PDLL line that it was made from.
    pub origin: Option<Box<Place>>,
}

impl Site {
    /// The place to show: the origin, if there is one.
    pub fn place(&self, source: &Source) -> Place {
        self.origin.as_deref().cloned().unwrap_or_else(|| source.place(self.offset))
    }

    /// Makes `diagnostic` point here.
    pub fn point(&self, diagnostic: Diagnostic, source: &Source, label: &str) -> Diagnostic {
        match &self.origin {
            Some(origin) => diagnostic.at_place(origin, label),
            None => diagnostic.at(source, self.offset..self.offset, label),
        }
    }
}

/// A `pdl.operation`.
#[derive(Clone, Debug)]
pub struct OpSpec {
    /// `None` matches any op.
    pub name: Option<Text>,
    /// Values and ranges of values.
    pub operands: Vars,
    /// The attributes that it names.
    pub attrs: SmallVec<[(Text, Var); 1]>,
    /// Types and ranges of types.
    pub types: Vars,
}

/// The `pdl` op that declares a variable.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are those of the `pdl` ops")]
pub enum Def {
    /// `pdl.operation`
    Op(Box<OpSpec>),
    /// `pdl.operand` or `pdl.operands`
    Operand { ty: Option<Var> },
    /// `pdl.result`
    Result { op: Var, position: u32 },
    /// `pdl.results`, as a range or as a single value
    Results { op: Var, group: Option<u32> },
    /// `pdl.attribute`
    Attr { ty: Option<Var>, value: Option<Text> },
    /// `pdl.type`
    Type(Option<Text>),
    /// `pdl.types`
    Types(Option<Box<[Text]>>),
    /// `pdl.range`
    Range(Box<[Var]>),
    /// A result of a native.
    Native,
}

impl Def {
    /// Whether it stands for one thing whatever is matched.
    pub fn is_constant(&self) -> bool {
        matches!(self, Def::Attr { value: Some(_), .. } | Def::Type(Some(_)) | Def::Types(Some(_)))
    }

    /// The op of `pdl.result` or `pdl.results`.
    pub fn result_of(&self) -> Option<Var> {
        match self {
            Def::Result { op, .. } | Def::Results { op, .. } => Some(*op),
            _ => None,
        }
    }
}

/// What a variable is.
#[derive(Clone, Debug)]
pub struct Variable {
    /// How it is declared.
    pub def: Def,
    /// What it stands for.
    pub kind: Kind,
}

/// How one pattern writes its variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spelling {
    /// By variable. See [`Site`].
    offsets: Vec<u32>,
    /// These two are in the order of the variables.
    origins: Vec<(Var, Box<Place>)>,
    names: Vec<(Var, Box<str>)>,
}

impl Spelling {
    pub(crate) fn with_capacity(variables: usize) -> Self {
        Self { offsets: Vec::with_capacity(variables), ..Self::default() }
    }

    /// Adds the next variable.
    #[inline]
    pub(crate) fn push(&mut self, name: Option<Box<str>>, site: Site) {
        let var = Var(self.offsets.len() as u32);
        self.offsets.push(site.offset as u32);
        if let Some(origin) = site.origin {
            self.origins.push((var, origin));
        }
        if let Some(name) = name {
            self.names.push((var, name));
        }
    }
}

fn entry_of<T>(entries: &[(Var, T)], var: Var) -> Option<&T> {
    entries.binary_search_by_key(&var, |entry| entry.0).ok().map(|at| &entries[at].1)
}

/// A call of a native.
#[derive(Clone, Debug)]
pub struct Call {
    /// The native's name.
    pub name: Text,
    /// Whether the patterns define it themselves, in C++.
    pub has_cpp_body: bool,
    /// What it is given.
    pub arguments: Vec<Var>,
    /// What it gives.
    pub results: Vec<Var>,
    /// Whether a constraint must fail.
    pub negated: bool,
    /// Where it is written.
    pub site: Site,
}

/// A step upwards in a pattern with several roots: `user` is sought among the users of the first value of `used`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the type's text explains its fields")]
pub struct Climb {
    pub used: Var,
    pub user: Var,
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
    /// Creates `op`. Unless `typing` is `Listed`, its result types are inferred, or else those of `types_of`, or else
    /// none; the free types in its list, which are `binds`, are then bound to them.
    Create { op: Var, typing: Typing, types_of: Option<Var>, binds: Vec<Var> },
    /// Binds a variable that `pdl.result`, `pdl.results` or `pdl.range` declares.
    Bind(Var),
    /// Calls a native.
    Call(Box<Call>),
    /// Replaces `op`.
    Replace { op: Var, with: Replacement, site: Site },
    /// Erases `op`.
    Erase { op: Var, site: Site },
}

/// One `pdl.pattern`.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Its name without `@`.
    pub name: Option<Text>,
    /// The highest benefit wins.
    pub benefit: u16,
    /// The text that it was read from.
    pub source: Source,
    /// Where it is written.
    pub site: Site,
    /// The variables of the match part, then those of the rewrite.
    pub variables: Vec<Variable>,
    pub(crate) spelling: Spelling,
    /// How many variables the match part has.
    pub match_size: usize,
    /// The op that a driver offers.
    pub root: Var,
    /// The searches for the ops that are not below the root, outermost first.
    pub climbs: Vec<Climb>,
    /// The native constraints, in source order.
    pub constraints: Vec<Call>,
    /// The rewrite. An external one is a single call.
    pub actions: Vec<Action>,
}

impl Index<Var> for Pattern {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }
}

impl Pattern {
    /// The variables of the match part.
    pub fn match_vars(&self) -> impl DoubleEndedIterator<Item = Var> + Clone + use<> {
        (0..self.match_size as u32).map(Var)
    }

    /// The variables of the match part that have a name, each with it.
    pub(crate) fn named_vars(&self) -> impl Iterator<Item = (Var, &str)> {
        self.spelling.names.iter().map(|(var, name)| (*var, &**name)).take_while(|named| self.is_matched(named.0))
    }

    /// The name of `var` without `%`, unless that is a number.
    pub fn name_of(&self, var: Var) -> Option<&str> {
        entry_of(&self.spelling.names, var).map(|name| &**name)
    }

    /// Where `var` is declared.
    pub fn site_of(&self, var: Var) -> Site {
        let origin = entry_of(&self.spelling.origins, var).cloned();
        Site { offset: self.spelling.offsets[var.index()] as usize, origin }
    }

    /// Whether the match part declares `var`.
    pub fn is_matched(&self, var: Var) -> bool {
        var.index() < self.match_size
    }

    /// The `pdl.operation` that declares `var`.
    pub fn op_spec(&self, var: Var) -> Option<&OpSpec> {
        if let Def::Op(spec) = &self[var].def { Some(spec) } else { None }
    }

    /// The ops of the match part, in source order.
    pub fn matched_ops(&self) -> impl Iterator<Item = Var> {
        self.match_vars().filter(|&var| self.op_spec(var).is_some())
    }

    /// The variables that an action reads.
    pub fn inputs_of<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = Var> + Clone {
        use std::slice::from_ref;
        let (first, attrs, last): (&[Var], &[(Text, Var)], &[Var]) = match action {
            Action::Create { op, typing, types_of, .. } => match self.op_spec(*op) {
                Some(spec) if *typing == Typing::Listed => (&spec.operands, &spec.attrs, &spec.types),
                Some(spec) => (&spec.operands, &spec.attrs, types_of.as_slice()),
                None => Default::default(),
            },
            Action::Bind(var) => match &self[*var].def {
                Def::Range(parts) => (parts, &[], &[]),
                Def::Result { op, .. } | Def::Results { op, .. } => (from_ref(op), &[], &[]),
                _ => Default::default(),
            },
            Action::Call(call) => (&call.arguments, &[], &[]),
            Action::Replace { op, with: Replacement::Op(other), .. } => (from_ref(op), &[], from_ref(other)),
            Action::Replace { op, with: Replacement::Values(values), .. } => (from_ref(op), &[], values),
            Action::Erase { op, .. } => (from_ref(op), &[], &[]),
        };
        first.iter().chain(attrs.iter().map(|attr| &attr.1)).chain(last).copied()
    }

    /// What messages call `var`: its name, or else the op that declares it.
    pub fn describe(&self, var: Var) -> String {
        let variable = &self[var];
        match (self.name_of(var), &variable.def) {
            (Some(name), _) => format!("`%{name}`"),
            (None, Def::Op(spec)) if let Some(name) = &spec.name => format!("`{name}`"),
            (None, Def::Operand { .. }) => "an operand".to_owned(),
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
