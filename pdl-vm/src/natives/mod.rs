//! The host's functions that patterns may call.

mod closures;
mod entity;
mod frame;
mod untyped;

use std::fmt;
use std::ops::Range;

use derive_where::derive_where;
use hashbrown::HashMap;

use crate::bytecode::Kind;
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::{Host, ReadIr};
use closures::{ConstraintFn, RewriteFn};
pub use entity::Entity;
pub(crate) use frame::{Frame, Marks, Pools, Slot};
pub use untyped::Caller;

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
type BoxedEither<'n, H> = Box<dyn FnMut(Caller<'_, '_, H>, &mut Frame<H>) -> Verdict + 'n>;

/// Says whether a native takes a constant.
type LiteralCheck<'n, H> = Box<dyn Fn(&H, <H as ReadIr>::Attr) -> Result<(), RewriteError> + 'n>;

enum Body<'n, H: Host> {
    Constraint(BoxedConstraint<'n, H>),
    Rewrite(BoxedRewrite<'n, H>),
    Either(BoxedEither<'n, H>),
}

impl<'n, H: Host> Body<'n, H> {
    fn constraint<F: ConstraintFn<H, M> + 'n, M>(mut native: F) -> Self {
        Self::Constraint(Box::new(move |host, frame| native.call(host, frame)))
    }
}

struct Native<'n, H: Host> {
    name: Box<str>,
    signature: Signature,
    body: Body<'n, H>,
    is_local: bool,
    is_standard: bool,
    /// Whether it is a further signature of the native before it.
    is_overload: bool,
    /// Each with the position of its argument.
    literal_checks: Vec<(usize, LiteralCheck<'n, H>)>,
}

impl<'n, H: Host> Native<'n, H> {
    fn new(name: &str, signature: Signature, body: Body<'n, H>) -> Self {
        let (name, literal_checks) = (name.into(), Vec::new());
        Self { name, signature, body, is_local: false, is_standard: false, is_overload: false, literal_checks }
    }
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
    /// The first native of each name or alias.
    by_name: HashMap<Box<str>, NativeId>,
}

impl<'n, H: Host> Natives<'n, H> {
    /// No natives.
    pub fn new() -> Self {
        Self { natives: Vec::new(), by_name: HashMap::new() }
    }

    /// Adds a native that changes no op, in place of any other of this name. Patterns may call it as a constraint or in
    /// a rewrite. Its first parameter is `&H`, or `&mut H` in order to make types and attributes.
    pub fn constraint<F: ConstraintFn<H, M> + 'n, M>(&mut self, name: &str, native: F) -> &mut Self {
        self.insert(name, F::signature(), Body::constraint(native))
    }

    /// Like [`Self::constraint`], but the natives that have this name stay. A call runs the first whose parameters are of
    /// the kinds of its arguments.
    #[doc(hidden)]
    pub fn overload<F: ConstraintFn<H, M> + 'n, M>(&mut self, name: &str, native: F) -> &mut Self {
        let is_overload = self.positions(name).is_some();
        self.place(Native { is_overload, ..Native::new(name, F::signature(), Body::constraint(native)) })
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
        let id = self.overloads(name).find(|&id| self.signature_of(id).arguments.get(position) == Some(&Kind::Attr));
        let id = id.unwrap_or_else(|| panic!("no native `{name}` takes an attribute at position {position}"));
        self.natives[id.index()].literal_checks.push((position, Box::new(check)));
        self
    }

    /// Runs the [checks](Self::check_literal) that linking would, on one argument. An unknown name has none.
    ///
    /// # Errors
    /// If the native does not take `literal` there.
    #[doc(hidden)]
    pub fn check_argument(&self, name: &str, position: usize, host: &H, literal: H::Attr) -> Result<(), RewriteError> {
        let checks = self.overloads(name).flat_map(|id| self.literal_checks(id));
        checks.filter(|check| check.0 == position).try_for_each(|(_, check)| check(host, literal))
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
        for id in self.overloads(name) {
            self.natives[id.index()].is_local = !self.signature_of(id).rewrites;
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
        let names = other.by_name.into_iter().map(|(alias, id)| (alias, &other.natives[id.index()].name));
        let aliases: Vec<_> = names.filter(|(alias, name)| alias != *name).map(|(a, name)| (a, name.clone())).collect();
        let mut is_kept = false;
        for native in other.natives {
            is_kept = if native.is_overload { is_kept } else { keep(&native.name) };
            if is_kept {
                self.place(native);
            }
        }
        aliases.iter().fold(self, |natives, (alias, name)| natives.alias(alias, name))
    }

    /// Keeps the natives whose names `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&str) -> bool) -> &mut Self {
        let all = std::mem::take(self);
        self.adopt(all, keep)
    }

    /// Swaps the bodies of the natives that have one name and one signature in both.
    pub(crate) fn exchange(&mut self, other: &mut Self) {
        for theirs in &mut other.natives {
            if let Some(id) = self.overloads(&theirs.name).find(|&id| *self.signature_of(id) == theirs.signature) {
                std::mem::swap(&mut self.natives[id.index()].body, &mut theirs.body);
            }
        }
    }

    fn insert(&mut self, name: &str, signature: Signature, body: Body<'n, H>) -> &mut Self {
        self.place(Native::new(name, signature, body))
    }

    /// Puts an overload after the natives of its name, and any other native in their place.
    fn place(&mut self, native: Native<'n, H>) -> &mut Self {
        let Some(Range { start, end }) = self.positions(&native.name) else {
            self.by_name.insert(native.name.clone(), NativeId(self.natives.len() as u32));
            self.natives.push(native);
            return self;
        };
        let start = if native.is_overload { end } else { start };
        if end != start + 1 && end < self.natives.len() {
            let later = self.by_name.values_mut().filter(|id| id.index() >= end);
            later.for_each(|id| id.0 = (id.index() - end + start + 1) as u32);
        }
        self.natives.splice(start..end, [native]);
        self
    }

    /// Each native's name and signature, in the order in which they were added. A standard native with several
    /// signatures comes once for each.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Signature)> {
        self.natives.iter().map(|native| (&*native.name, &native.signature))
    }

    /// The signature of the native called `name`, or the first if it has several.
    pub fn signature(&self, name: &str) -> Option<&Signature> {
        self.find(name).map(|id| self.signature_of(id))
    }

    /// Each signature of the native called `name`.
    #[doc(hidden)]
    pub fn signatures(&self, name: &str) -> impl Iterator<Item = &Signature> + use<'_, 'n, H> {
        self.overloads(name).map(|id| self.signature_of(id))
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
        let id = self.find_for(name, || arguments.iter().map(Entity::kind));
        let Some(id) = id.filter(|&id| !self.signature_of(id).rewrites) else {
            let fault = self.find(name).map_or("not registered", |_| "no constraint that takes these arguments");
            return Err(RewriteError::new(format!("`{name}` is {fault}")));
        };
        let mut frame = Frame::default();
        frame.set(arguments);
        let holds = self.call_constraint(id, host, &mut frame)?;
        Ok(holds.then(|| frame.take()))
    }

    pub(crate) fn find(&self, name: &str) -> Option<NativeId> {
        self.by_name.get(name).copied()
    }

    /// The native called `name` that takes arguments of these `kinds`.
    pub(crate) fn find_for<K: Iterator<Item = Kind>>(&self, name: &str, kinds: impl Fn() -> K) -> Option<NativeId> {
        self.overloads(name).find(|&id| kinds().eq(self.signature_of(id).arguments.iter().copied()))
    }

    fn overloads(&self, name: &str) -> impl Iterator<Item = NativeId> + use<H> {
        self.find(name).map_or(0..0, |first| self.with_overloads(first)).map(|index| NativeId(index as u32))
    }

    fn with_overloads(&self, first: NativeId) -> Range<usize> {
        let next = first.index() + 1;
        first.index()..next + self.natives[next..].iter().take_while(|native| native.is_overload).count()
    }

    /// Where the natives lie whose own name, and not alias, is `name`.
    fn positions(&self, name: &str) -> Option<Range<usize>> {
        self.find(name).filter(|id| *self.natives[id.index()].name == *name).map(|first| self.with_overloads(first))
    }

    pub(crate) fn signature_of(&self, id: NativeId) -> &Signature {
        &self.natives[id.index()].signature
    }

    #[inline]
    pub(crate) fn call_constraint(&mut self, id: NativeId, host: &mut H, frame: &mut Frame<H>) -> Verdict {
        match &mut self.natives[id.index()].body {
            Body::Constraint(body) => body(host, frame),
            Body::Either(body) => body(Caller::Match(host), frame),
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
            Body::Either(body) => body(Caller::Rewrite(rewriter), frame),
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
