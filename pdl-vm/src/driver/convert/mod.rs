//! Lowers ops from one set of types to another, in one pass.
//!
//! Patterns ask for converted types and values. Wherever a value of one type then meets a use of another, a cast joins
//! them, so ops that are not converted keep their types. The time taken is linear in the IR.

mod legality;
mod reconcile;
#[cfg(feature = "ir")]
mod rules;

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashSet;

use super::cse::{self, Cse};
use super::options::{Options, shared_methods};
use super::{Summary, walk};
use crate::edit::{Conversion, Converter, Listener, Rewriter, outside_conversion};
use crate::error::{ApplyError, RewriteError};
use crate::host::walk::{Order, nested_ops};
use crate::host::{CastIr, Host, ReadIr, match_error};
use crate::matcher::{Matcher, Patterns};
use crate::natives::Natives;

type CastWith<H, Value = <H as ReadIr>::Value> =
    Box<dyn Fn(&mut Rewriter<'_, H>, Value, <H as ReadIr>::Type) -> Result<Option<Value>, RewriteError>>;

/// The driver that changes types. It applies the best pattern once at each op, in pre-order.
///
/// There is one cast for each value and type. At the end, casts that cancel and casts that nothing uses are erased, also
/// those that the input had.
#[must_use]
pub struct Convert<H: CastIr> {
    converter: Converter<H>,
    /// Takes the converter's place when signatures are converted.
    converter_for_signatures: Option<Converter<H>>,
    signatures: bool,
    new_ops: bool,
    cast_with: Option<CastWith<H>>,
    illegal: Vec<Box<str>>,
    illegal_types: Vec<H::Type>,
    options: Options,
}

impl<H: CastIr + 'static> Convert<H> {
    /// A driver whose `converter` gives what each type becomes, which may be the type itself. Where it gives `None`, the
    /// native that asked fails.
    pub fn new(converter: impl FnMut(&mut H, H::Type) -> Option<H::Type> + 'static) -> Self {
        Self {
            converter: Rc::new(RefCell::new(converter)),
            converter_for_signatures: None,
            signatures: false,
            new_ops: false,
            cast_with: None,
            illegal: Vec::new(),
            illegal_types: Vec::new(),
            options: Options::default(),
        }
    }

    /// `convertType`, `convertTypes`, `convertValue`, `convertValues` and `isConverted`, for linking. Under this driver they
    /// follow its converter, and under any other they are an error.
    pub fn natives<'n>() -> Natives<'n, H> {
        let mut natives = type_natives(None);
        natives
            .rewrite("convertValue", |rewriter: &mut Rewriter<'_, H>, value: H::Value| rewriter.convert_value(value));
        natives.rewrite("convertValues", |rewriter: &mut Rewriter<'_, H>, values: &[H::Value]| {
            values.iter().map(|&value| rewriter.convert_value(value)).collect::<Result<Option<Vec<_>>, _>>()
        });
        natives
    }

    /// Fails if an op called `name`, or one of the dialect called `name`, remains at the end.
    pub fn illegal(mut self, name: &str) -> Self {
        self.illegal.push(name.into());
        self
    }

    /// Fails if a value of type `ty`, or of a type that [holds](CastIr::inner_types) it, remains at the end.
    pub fn illegal_type(mut self, ty: H::Type) -> Self {
        self.illegal_types.push(ty);
        self
    }

    /// After the patterns, also converts the types of functions, block arguments, calls, returns, branches, loops and
    /// conditionals, as the host [lists](CastIr::signature_changes) them.
    pub fn signatures(mut self, signatures: bool) -> Self {
        self.signatures = signatures;
        self
    }

    /// Also applies patterns to the ops that patterns create, so that a lowering can take several steps.
    pub fn new_ops(mut self, new_ops: bool) -> Self {
        self.new_ops = new_ops;
        self
    }

    /// At the end, replaces each cast that the driver has made and that remains. `build` creates the ops that turn the value
    /// into the type, and gives their result. Where it gives `None`, the cast stays.
    pub fn cast_with(
        mut self,
        build: impl Fn(&mut Rewriter<'_, H>, H::Value, H::Type) -> Result<Option<H::Value>, RewriteError> + 'static,
    ) -> Self {
        self.cast_with = Some(Box::new(build));
        self
    }

    /// The natives that a match may call, bound to this driver's converter, for a tool that matches outside a run.
    #[doc(hidden)]
    pub fn constraints<'n>(&self) -> Natives<'n, H> {
        type_natives(Some(self.converter()))
    }

    fn converter(&self) -> &Converter<H> {
        self.converter_for_signatures.as_ref().filter(|_| self.signatures).unwrap_or(&self.converter)
    }

    shared_methods! {
        /// Converts the ops nested in `root`.
        ///
        /// # Errors
        /// If a rewrite fails, a limit is passed, or something illegal remains. The edits made so far remain too.
        run
    }

    /// Like [`Self::run`], and tells `listener` of each edit.
    ///
    /// # Errors
    /// If a rewrite fails, a limit is passed, or something illegal remains. The edits made so far remain too.
    pub fn run_with(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
        listener: Option<&mut dyn Listener<H>>,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = matcher.open(host, root, listener)?;
        let mut cse = self.options.cse.then(Cse::new);
        cse::pass(&mut cse, &mut rewriter, root)?;

        let outputs = Rc::new(RefCell::new(HashSet::new()));
        let converter = if self.signatures { recording(self.converter(), &outputs) } else { self.converter().clone() };
        rewriter.state.conversion = Some(Box::new(Conversion::new(converter.clone())));
        rewriter.state.new_ops = (self.signatures || self.new_ops || self.cast_with.is_some()).then(Box::default);
        // A constraint sees only the host, so for this run it is replaced with one that holds the converter.
        let converting = Exchanged::new(patterns, type_natives(Some(&converter)));
        let converted = self.apply_patterns(converting.patterns, &mut rewriter, root).and_then(|rewrites| {
            let outputs = outputs.take();
            if self.signatures { self.convert_signatures(&mut rewriter, root, &outputs) } else { Ok(()) }
                .map(|()| rewrites)
        });
        let failed_cast = rewriter.state.conversion.take().and_then(|conversion| conversion.failure);
        drop(converting);

        let rewrites = converted?;
        failed_cast.map_or(Ok(()), Err)?;
        let casts = nested_ops(&*rewriter, root).into_iter().filter(|&op| rewriter.is_cast(op)).collect();
        let dead_ops = reconcile::reconcile(&mut rewriter, casts);
        legality::check_types(&*rewriter, root, &self.illegal_types)?;
        if let Some(build) = &self.cast_with {
            replace_casts(&mut rewriter, root, build)?;
        }
        cse::pass(&mut cse, &mut rewriter, root)?;
        legality::check_ops(host, root, &self.illegal)?;
        Ok(Summary { rewrites, dead_ops, merged_ops: cse::merged(&cse), iterations: 1 })
    }

    fn apply_patterns(
        &self,
        patterns: &mut Patterns<'_, H>,
        rewriter: &mut Rewriter<'_, H>,
        root: H::Op,
    ) -> Result<u64, ApplyError<H::Location>> {
        let mut pending = Vec::new();
        walk::visit(patterns, rewriter, (root, Order::Pre), self.options, |patterns, rewriter| {
            let host = &*rewriter.host;
            if let Some(new_ops) = &mut rewriter.state.new_ops {
                pending.extend(new_ops.latest.drain(..).rev().filter(|_| self.new_ops));
                let mut remaining = std::iter::from_fn(|| pending.pop()).filter(|op| new_ops.all.contains(op));
                if let Some(op) = remaining.find(|&op| !host.is_cast(op)) {
                    return Ok(Some((op, patterns.start(host, op))));
                }
            }
            Ok(patterns.next_op(host, &mut rewriter.state.worklist))
        })
    }

    /// Rules do not chain, so on a new op a type stays if it is among the converter's `outputs`.
    fn convert_signatures(
        &self,
        rewriter: &mut Rewriter<'_, H>,
        root: H::Op,
        outputs: &HashSet<H::Type>,
    ) -> Result<(), ApplyError<H::Location>> {
        let new_ops = rewriter.state.new_ops.as_ref().map(|new_ops| new_ops.all.clone()).unwrap_or_default();
        let in_order = Vec::from_iter(nested_ops(&**rewriter, root).into_iter().filter(|op| new_ops.contains(op)));
        let changes = rewriter.host.signature_changes(root, &in_order, &mut |host, op, ty| {
            let is_converted = outputs.contains(&ty) && new_ops.contains(&op);
            if is_converted { ty } else { self.converter().borrow_mut()(host, ty).unwrap_or(ty) }
        });
        changes.iter().try_for_each(|change| {
            rewriter.change_type(change).map_err(|cause| match_error(&**rewriter, change.op, cause))
        })
    }
}

/// `converter`, which also adds to `outputs` each type that it makes of another.
fn recording<H: Host + 'static>(converter: &Converter<H>, outputs: &Rc<RefCell<HashSet<H::Type>>>) -> Converter<H> {
    let (converter, outputs) = (converter.clone(), outputs.clone());
    Rc::new(RefCell::new(move |host: &mut H, ty| {
        let converted = converter.borrow_mut()(host, ty);
        outputs.borrow_mut().extend(converted.filter(|&converted| converted != ty));
        converted
    }))
}

/// Replaces the casts that the driver has made with the ops that `build` creates.
fn replace_casts<H: CastIr>(
    rewriter: &mut Rewriter<'_, H>,
    root: H::Op,
    build: &CastWith<H>,
) -> Result<(), ApplyError<H::Location>> {
    let new_ops = rewriter.state.new_ops.take().unwrap_or_default().all;
    let mut casts = nested_ops(&**rewriter, root);
    casts.retain(|&op| new_ops.contains(&op) && rewriter.is_cast(op));
    casts.retain(|&op| (rewriter.operand_count(op), rewriter.result_count(op)) == (1, 1));
    for cast in casts {
        let Some((from, to)) = rewriter.operand(cast, 0).zip(rewriter.result(cast, 0)) else { continue };
        rewriter.begin(cast, rewriter.location(cast));
        let built = build(rewriter, from, rewriter.value_type(to));
        let replaced = built.and_then(|value| value.map_or(Ok(()), |value| rewriter.replace(cast, &[value])));
        replaced.map_err(|cause| match_error(&**rewriter, cast, cause))?;
    }
    Ok(())
}

/// Patterns that call other natives until this is dropped, which a native's panic does too.
struct Exchanged<'a, 'p, H: Host> {
    patterns: &'a mut Patterns<'p, H>,
    set_aside: Natives<'p, H>,
}

impl<'a, 'p, H: Host> Exchanged<'a, 'p, H> {
    fn new(patterns: &'a mut Patterns<'p, H>, mut natives: Natives<'p, H>) -> Self {
        patterns.natives.exchange(&mut natives);
        Self { patterns, set_aside: natives }
    }
}

impl<H: Host> Drop for Exchanged<'_, '_, H> {
    fn drop(&mut self) {
        self.patterns.natives.exchange(&mut self.set_aside);
    }
}

fn type_natives<'n, H: Host + 'static>(converter: Option<&Converter<H>>) -> Natives<'n, H> {
    let converter = converter.cloned();
    let convert = move |host: &mut H, ty: H::Type| -> Result<Option<H::Type>, RewriteError> {
        Ok(converter.as_ref().ok_or_else(outside_conversion)?.borrow_mut()(host, ty))
    };
    let mut natives = Natives::new();
    natives.constraint("convertType", convert.clone());
    let convert_one = convert.clone();
    natives.constraint("isConverted", move |host: &mut H, op: H::Op| -> Result<bool, RewriteError> {
        for position in 0..host.operand_count(op) + host.result_count(op) {
            let value = host.operand(op, position).or_else(|| host.result(op, position - host.operand_count(op)));
            let Some(ty) = value.map(|value| host.value_type(value)) else { continue };
            if convert_one(host, ty)? != Some(ty) {
                return Ok(false);
            }
        }
        Ok(true)
    });
    natives.constraint("convertTypes", move |host: &mut H, types: &[H::Type]| {
        types.iter().map(|&ty| convert(host, ty)).collect::<Result<Option<Vec<_>>, _>>()
    });
    natives
}
