//! Lowers ops from one set of types to another, in one pass.
//!
//! Patterns ask for converted types and values. Wherever a value of one type then meets a use of another, a cast joins
//! them, so ops that are not converted keep their types. The time taken is linear in the IR.

mod reconcile;
#[cfg(feature = "ir")]
mod rules;

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{Summary, Walk};
use crate::edit::{Conversion, Converter, Listener, Rewriter, outside_conversion};
use crate::error::{ApplyError, RewriteError};
use crate::host::walk::nested_ops;
use crate::host::{CastIr, Host};
use crate::matcher::{Matcher, Patterns};
use crate::natives::Natives;

/// The driver that changes types. It applies the best pattern once at each op, in pre-order, and never visits a new op.
///
/// There is one cast for each value and type. At the end, casts that cancel and casts that nothing uses are erased, also
/// those that the input had.
#[must_use]
pub struct Convert<H: CastIr> {
    converter: Converter<H>,
    illegal: Vec<Box<str>>,
    walk: Walk,
}

impl<H: CastIr + 'static> Convert<H> {
    /// A driver whose `converter` gives what each type becomes, which may be the type itself. Where it gives `None`, the
    /// native that asked fails.
    pub fn new(converter: impl FnMut(&mut H, H::Type) -> Option<H::Type> + 'static) -> Self {
        Self { converter: Rc::new(RefCell::new(converter)), illegal: Vec::new(), walk: Walk::new().pre_order(true) }
    }

    /// `convertType`, `convertTypes`, `convertValue` and `convertValues`, for linking. Under this driver they follow its
    /// converter, and under any other they are an error.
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

    /// Fails after this many rewrites.
    pub fn max_rewrites(mut self, rewrites: u64) -> Self {
        self.walk = self.walk.max_rewrites(rewrites);
        self
    }

    /// Converts the ops nested in `root`.
    ///
    /// # Errors
    /// If a rewrite fails, a limit is passed, or an illegal op remains. The edits made so far remain too.
    pub fn run(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
    ) -> Result<Summary, ApplyError<H::Location>> {
        self.run_with(matcher, host, root, None)
    }

    /// Like [`Self::run`], and tells `listener` of each edit.
    ///
    /// # Errors
    /// If a rewrite fails, a limit is passed, or an illegal op remains. The edits made so far remain too.
    pub fn run_with(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
        listener: Option<&mut dyn Listener<H>>,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = matcher.open(host, root, listener)?;
        // A constraint sees only the host, so for this run it is replaced with one that holds the converter.
        let converting = Exchanged::new(patterns, type_natives(Some(&self.converter)));
        rewriter.state.conversion = Some(Box::new(Conversion::new(self.converter.clone())));
        let walked = self.walk.visit(converting.patterns, &mut rewriter, root);
        let failed_cast = rewriter.state.conversion.take().and_then(|conversion| conversion.failure);
        drop(converting);

        let mut summary = walked?;
        if let Some(error) = failed_cast {
            return Err(error);
        }
        let casts = nested_ops(&*rewriter, root).into_iter().filter(|&op| rewriter.is_cast(op)).collect();
        summary.dead_ops = reconcile::reconcile(&mut rewriter, casts);
        self.check_legality(host, root).map(|()| summary)
    }

    fn check_legality(&self, host: &H, root: H::Op) -> Result<(), ApplyError<H::Location>> {
        if self.illegal.is_empty() {
            return Ok(());
        }
        let is_illegal = |spelling: &str| {
            let mut rests = self.illegal.iter().filter_map(|name| spelling.strip_prefix(&**name).zip(Some(name)));
            rests.any(|(rest, name)| rest.is_empty() || (rest.starts_with('.') && !name.contains('.')))
        };
        let mut verdicts = HashMap::new();
        let mut remaining = nested_ops(host, root).into_iter().filter(|&op| {
            *verdicts.entry(host.op_name(op)).or_insert_with_key(|&name| is_illegal(&host.spell_op_name(name)))
        });
        let Some(first) = remaining.next() else { return Ok(()) };
        let (op, location) = (host.spell_op_name(host.op_name(first)), host.location(first));
        Err(ApplyError::Illegal { op, location, others: remaining.count() })
    }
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
    natives.constraint("convertTypes", move |host: &mut H, types: &[H::Type]| {
        types.iter().map(|&ty| convert(host, ty)).collect::<Result<Option<Vec<_>>, _>>()
    });
    natives
}
