//! The host's functions that patterns may call.

mod closures;
mod entity;
mod frame;

use std::fmt;

use derive_where::derive_where;
use hashbrown::HashMap;

use crate::bytecode::Kind;
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::{Host, ReadIr};
use closures::{ConstraintFn, RewriteFn};
pub use entity::Entity;
pub(crate) use frame::{Frame, Marks, Pools, Slot};

/// What a native takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The kind of each argument.
    pub arguments: Vec<Kind>,
    /// The kind of each result.
    pub results: Vec<Kind>,
    /// Whether it may change the IR, and so cannot be a constraint.
    pub rewrites: bool,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |kinds: &[Kind]| kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ");
        write!(f, "({})", list(&self.arguments))?;
        if self.results.is_empty() { Ok(()) } else { write!(f, " -> {}", list(&self.results)) }
    }
}

/// What a native that is registered by its kinds gives: its results, or `None` if it fails.
type Results<H> = Result<Option<Vec<Entity<H>>>, RewriteError>;

/// Whether a native succeeded, or the error with which it stops the driver.
pub(crate) type Verdict = Result<bool, RewriteError>;

type BoxedConstraint<'n, H> = Box<dyn FnMut(&mut H, &mut Frame<H>) -> Verdict + 'n>;
type BoxedRewrite<'n, H> = Box<dyn FnMut(&mut Rewriter<'_, H>, &mut Frame<H>) -> Verdict + 'n>;

/// Says whether a native takes a constant.
type LiteralCheck<'n, H> = Box<dyn Fn(&H, <H as ReadIr>::Attr) -> Result<(), RewriteError> + 'n>;

enum Body<'n, H: Host> {
    Constraint(BoxedConstraint<'n, H>),
    Rewrite(BoxedRewrite<'n, H>),
}

struct Native<'n, H: Host> {
    name: Box<str>,
    signature: Signature,
    body: Body<'n, H>,
    is_local: bool,
    is_standard: bool,
    /// Each with the position of its argument.
    literal_checks: Vec<(usize, LiteralCheck<'n, H>)>,
}

/// A native's position in its [`Natives`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NativeId(u32);

impl NativeId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Natives by name.
///
/// A native is a closure, and its type gives its [`Signature`]. Write out the type of each parameter. After the IR come
/// up to twelve arguments: the host's op, value, type and attribute handles, or slices of the first three.
///
/// | It returns | Meaning |
/// | --- | --- |
/// | `bool` | Success or failure |
/// | a handle, a `Vec` of handles, a tuple of those, or `()` | Success, with these results |
/// | `Option` of such results | `None` is failure |
/// | `Result<_, RewriteError>` of any of the above | `Err` stops the driver |
///
/// A closure may hold state, and may borrow for `'n`.
#[derive_where(Default)]
pub struct Natives<'n, H: Host> {
    natives: Vec<Native<'n, H>>,
    by_name: HashMap<Box<str>, NativeId>,
}

impl<'n, H: Host> Natives<'n, H> {
    /// No natives.
    pub fn new() -> Self {
        Self { natives: Vec::new(), by_name: HashMap::new() }
    }

    /// Adds a native that changes no op, in place of any other of this name. Patterns may call it as a constraint or in
    /// a rewrite. Its first parameter is `&H`, or `&mut H` in order to make types and attributes.
    pub fn constraint<F: ConstraintFn<H, M> + 'n, M>(&mut self, name: &str, mut native: F) -> &mut Self {
        let body = Body::Constraint(Box::new(move |host, frame| native.call(host, frame)));
        self.insert(name, F::signature(), body)
    }

    /// Adds a native that only rewrites may call, in place of any other of this name. Its first parameter is
    /// `&mut Rewriter<H>`.
    ///
    /// If it fails and the rewrite has only created ops so far, they are erased and the next match is tried. After any
    /// other edit, failing is an error. So is a panic, after which the edits made so far remain.
    pub fn rewrite<F: RewriteFn<H, M> + 'n, M>(&mut self, name: &str, mut native: F) -> &mut Self {
        let body = Body::Rewrite(Box::new(move |rewriter, frame| native.call(rewriter, frame)));
        self.insert(name, F::signature(), body)
    }

    /// Like [`Self::constraint`], for a native whose signature is known only at run time, as one written in C is.
    ///
    /// `native` gets an argument of each kind in `arguments`. Giving other `results` than these is an error.
    pub fn constraint_of_kinds(
        &mut self,
        name: &str,
        arguments: &[Kind],
        results: &[Kind],
        mut native: impl FnMut(&mut H, &[Entity<H>]) -> Results<H> + 'n,
    ) -> &mut Self {
        let (signature, kinds) =
            (Signature { arguments: arguments.into(), results: results.into(), rewrites: false }, results.to_vec());
        let body = move |host: &mut H, frame: &mut Frame<H>| deliver(native(host, &frame.take()), &kinds, frame);
        self.insert(name, signature, Body::Constraint(Box::new(body)))
    }

    /// Like [`Self::rewrite`], in the way of [`Self::constraint_of_kinds`].
    pub fn rewrite_of_kinds(
        &mut self,
        name: &str,
        arguments: &[Kind],
        results: &[Kind],
        mut native: impl FnMut(&mut Rewriter<'_, H>, &[Entity<H>]) -> Results<H> + 'n,
    ) -> &mut Self {
        let (signature, kinds) =
            (Signature { arguments: arguments.into(), results: results.into(), rewrites: true }, results.to_vec());
        let body =
            move |ir: &mut Rewriter<'_, H>, frame: &mut Frame<H>| deliver(native(ir, &frame.take()), &kinds, frame);
        self.insert(name, signature, Body::Rewrite(Box::new(body)))
    }

    /// Declares which literals the native called `name` takes as its argument at `position`, counted from 0.
    ///
    /// Linking gives `check` each constant that a pattern passes there, and fails with its error. Without this, a misspelt
    /// name makes the native fail every time, and so makes a negated call always hold.
    ///
    /// # Panics
    /// If there is no such native, or that argument is no attribute.
    pub fn check_literal(
        &mut self,
        name: &str,
        position: usize,
        check: impl Fn(&H, H::Attr) -> Result<(), RewriteError> + 'n,
    ) -> &mut Self {
        let native = self.find(name).map(|id| &mut self.natives[id.index()]);
        let native = native.filter(|native| native.signature.arguments.get(position) == Some(&Kind::Attr));
        let native = native.unwrap_or_else(|| panic!("no native `{name}` takes an attribute at position {position}"));
        native.literal_checks.push((position, Box::new(check)));
        self
    }

    pub(crate) fn literal_checks(&self, id: NativeId) -> impl Iterator<Item = (usize, &LiteralCheck<'n, H>)> {
        self.natives[id.index()].literal_checks.iter().map(|(position, check)| (*position, check))
    }

    /// Marks the natives so far as pdlvm's own, which never stand for a body in C++ that happens to share a name.
    #[doc(hidden)]
    pub fn mark_standard(&mut self) -> &mut Self {
        self.natives.iter_mut().for_each(|native| native.is_standard = true);
        self
    }

    pub(crate) fn is_standard(&self, id: NativeId) -> bool {
        self.natives[id.index()].is_standard
    }

    /// Promises that the constraint called `name` has no state, and reads no IR outside the function that holds its
    /// arguments. The greedy driver is faster if all natives that the patterns call are such. Other names are ignored.
    pub fn promise_local(&mut self, name: &str) -> &mut Self {
        if let Some(id) = self.find(name).filter(|&id| !self.signature_of(id).rewrites) {
            self.natives[id.index()].is_local = true;
        }
        self
    }

    /// Promises that each constraint so far which takes only types and attributes always answers alike for the same
    /// arguments, which makes it [local](Self::promise_local).
    pub fn promise_stateless(&mut self) -> &mut Self {
        for Native { signature, is_local, .. } in &mut self.natives {
            let is_constant = |kind: &Kind| matches!(kind.element(), Kind::Type | Kind::Attr);
            *is_local |= !signature.rewrites && signature.arguments.iter().all(is_constant);
        }
        self
    }

    pub(crate) fn is_local(&self, id: NativeId) -> bool {
        self.natives[id.index()].is_local
    }

    /// Adds all of `other`, whose natives win where names are equal.
    pub fn extend(&mut self, other: Natives<'n, H>) -> &mut Self {
        self.adopt(other, |_| true)
    }

    /// Lets patterns also call the native `name` as `alias`, unless that is taken. An alias is not listed, and stays or
    /// goes with its native.
    #[doc(hidden)]
    pub fn alias(&mut self, alias: &str, name: &str) -> &mut Self {
        if let Some(id) = self.find(name) {
            self.by_name.entry(alias.into()).or_insert(id);
        }
        self
    }

    fn adopt(&mut self, other: Self, mut keep: impl FnMut(&str) -> bool) -> &mut Self {
        let adopt = |native: Native<'n, H>| keep(&native.name).then(|| self.place(native));
        let ids: Vec<Option<NativeId>> = other.natives.into_iter().map(adopt).collect();
        for (name, id) in other.by_name.into_iter().filter_map(|(name, old)| Some((name, ids[old.index()]?))) {
            self.by_name.entry(name).or_insert(id);
        }
        self
    }

    /// Keeps the natives whose names `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&str) -> bool) -> &mut Self {
        let all = std::mem::take(self);
        self.adopt(all, keep)
    }

    /// Swaps the bodies of the natives that have one name and one signature in both.
    pub(crate) fn exchange(&mut self, other: &mut Self) {
        for theirs in &mut other.natives {
            if let Some(id) = self.find(&theirs.name).filter(|&id| *self.signature_of(id) == theirs.signature) {
                std::mem::swap(&mut self.natives[id.index()].body, &mut theirs.body);
            }
        }
    }

    fn insert(&mut self, name: &str, signature: Signature, body: Body<'n, H>) -> &mut Self {
        let (name, literal_checks) = (name.into(), Vec::new());
        self.place(Native { name, signature, body, is_local: false, is_standard: false, literal_checks });
        self
    }

    fn place(&mut self, native: Native<'n, H>) -> NativeId {
        if let Some(id) = self.find(&native.name).filter(|id| self.natives[id.index()].name == native.name) {
            self.natives[id.index()] = native;
            return id;
        }
        let id = NativeId(self.natives.len() as u32);
        self.by_name.insert(native.name.clone(), id);
        self.natives.push(native);
        id
    }

    /// Each native's name and signature, in the order in which they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Signature)> {
        self.natives.iter().map(|native| (&*native.name, &native.signature))
    }

    /// The signature of the native called `name`.
    pub fn signature(&self, name: &str) -> Option<&Signature> {
        self.find(name).map(|id| self.signature_of(id))
    }

    /// Calls a constraint outside any pattern. It gives its results, or `None` if it fails.
    ///
    /// # Errors
    /// If there is no such constraint, if the arguments do not fit it, or if it gives an error.
    pub fn call(
        &mut self,
        name: &str,
        host: &mut H,
        arguments: &[Entity<H>],
    ) -> Result<Option<Vec<Entity<H>>>, RewriteError> {
        let id = self.find(name).ok_or_else(|| RewriteError::new(format!("`{name}` is not registered")))?;
        let signature = self.signature_of(id);
        if signature.rewrites || !arguments.iter().map(Entity::kind).eq(signature.arguments.iter().copied()) {
            return Err(RewriteError::new(format!("`{name}` is no constraint that takes these arguments")));
        }
        let mut frame = Frame::default();
        frame.set(arguments);
        let holds = self.call_constraint(id, host, &mut frame)?;
        Ok(holds.then(|| frame.take()))
    }

    pub(crate) fn find(&self, name: &str) -> Option<NativeId> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn signature_of(&self, id: NativeId) -> &Signature {
        &self.natives[id.index()].signature
    }

    #[inline]
    pub(crate) fn call_constraint(&mut self, id: NativeId, host: &mut H, frame: &mut Frame<H>) -> Verdict {
        match &mut self.natives[id.index()].body {
            Body::Constraint(body) => body(host, frame),
            // Linking refuses a program that would get here.
            Body::Rewrite(_) => Ok(false),
        }
    }

    #[inline]
    pub(crate) fn call_in_rewrite(
        &mut self,
        id: NativeId,
        rewriter: &mut Rewriter<'_, H>,
        frame: &mut Frame<H>,
    ) -> Verdict {
        match &mut self.natives[id.index()].body {
            Body::Constraint(body) => body(rewriter.host, frame),
            Body::Rewrite(body) => body(rewriter, frame),
        }
    }
}

/// Puts the `outcome` of a native whose results must be of these `kinds` into its frame.
fn deliver<H: Host>(outcome: Results<H>, kinds: &[Kind], frame: &mut Frame<H>) -> Verdict {
    let Some(results) = outcome? else { return Ok(false) };
    if !results.iter().map(Entity::kind).eq(kinds.iter().copied()) {
        return Err(RewriteError::new("its results are not of the kinds that it was registered with"));
    }
    frame.set(&results);
    Ok(true)
}
