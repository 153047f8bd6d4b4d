//! Links patterns and natives to a host, and asks what matches at one op.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::sync::Arc;

use hashbrown::HashMap;
use pdl_vm::{ApplyError, Convert, EditIr, Natives, check_host};
use pdlvm_foreign::{Diagnostic, PatternSet, Spelling, apply_failure, link_failure};
use pdlvm_natives::foreign::{self, ForeignIr};

use crate::boundary::{guard, refusal, slice, string};
use crate::calls::{Function, Native, Registered, pattern_body};
use crate::host::TableHost;
use crate::messages::{Reporter, Severity, report};
use crate::patterns::Patterns;
use crate::table::{Host, Location, Op, OpName};

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Status {
    /// It did what was asked.
    Ok,
    /// No pattern matches at the op.
    NoMatch,
    /// An error was reported, and the IR is as it was.
    Refused,
    /// An error was reported, and the IR may have changed. It can still be walked and freed, but need not be valid.
    Failed,
    /// The patterns never settled, which was reported. The IR is as the last whole rewrite left it.
    NotConverged,
}

/// Patterns that are ready to run on one IR, any number of times. Only one thread may use a matcher at a time, and none of
/// its own callbacks may.
pub struct Matcher(RefCell<Linked>);

pub(crate) struct Linked {
    pub(crate) host: TableHost,
    pub(crate) matcher: pdl_vm::Matcher<'static, TableHost>,
    sets: Vec<AddedSet>,
}

struct AddedSet {
    set: Arc<PatternSet>,
    registered: Vec<Registered>,
    /// The matcher keeps its natives to itself, so explaining makes them again.
    for_explaining: Option<Natives<'static, TableHost>>,
}

impl Matcher {
    /// Does `work`, unless the matcher is busy. Gives `None` after an error, which is reported.
    #[inline(always)]
    pub(crate) fn with<T>(
        &self,
        reporter: Option<&Reporter>,
        work: impl FnOnce(&mut Linked) -> Result<T, Vec<Diagnostic>>,
    ) -> Option<T> {
        guard(reporter, || {
            let mut linked =
                self.0.try_borrow_mut().map_err(|_| refusal("the matcher is used by one of its own callbacks"))?;
            linked.host.forget();
            let outcome = work(&mut linked);
            linked.host.mirror.trim();
            outcome
        })
    }
}

#[cold]
pub(crate) fn report_failure(reporter: Option<&Reporter>, error: &ApplyError<Option<NonNull<Location>>>) {
    let (diagnostic, location) = apply_failure(error);
    report(reporter, Severity::Error, &diagnostic, location.copied().flatten());
}

/// The standard natives and the `registered` ones, as far as `set` needs them.
fn natives_for(set: &PatternSet, registered: &[Registered]) -> Natives<'static, TableHost> {
    let mut natives = if set.program.calls_natives() { foreign::natives() } else { Natives::new() };
    let by_name: HashMap<&str, &Registered> = registered.iter().map(|native| (&*native.name, native)).collect();
    natives.as_called_by(&set.program, |name, results| {
        let native = by_name.get(name).filter(|native| native.signature.is_none())?;
        Some((native.body(results.len()), native.only_rewrites()))
    });
    for (name, native) in by_name {
        if let Some(signature) = &native.signature {
            natives.with_signature(name, signature.clone(), false, native.body(signature.results.len()));
        }
    }
    natives
}

/// A matcher with no patterns yet, or `NULL` if a required function is missing. The table is copied, and `ir` is passed to
/// each of its functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_new(
    host: *const Host,
    ir: *mut c_void,
    reporter: Option<&Reporter>,
) -> Option<Box<Matcher>> {
    guard(reporter, || {
        let host = unsafe { TableHost::new(host, ir) }?;
        let mut natives = if host.table.create_cast.is_some() { Convert::natives() } else { Natives::new() };
        natives.mark_standard();
        let matcher = pdl_vm::Matcher::new(&host, natives);
        Ok(Box::new(Matcher(Linked { host, matcher, sets: Vec::new() }.into())))
    })
}

/// Frees the matcher, which may be `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_matcher_free(matcher: Option<Box<Matcher>>) {
    drop(matcher);
}

/// Links patterns. They can call the standard natives and the `count` given here, which are copied. `false` if a native is
/// missing or does not fit its call, or the host cannot read a constant; nothing is added then.
///
/// A matcher numbers its patterns from 0 in the order in which they are added. Among equal benefits, the first wins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_add_patterns(
    matcher: &Matcher,
    patterns: &Patterns,
    natives: *const Native,
    count: usize,
    reporter: Option<&Reporter>,
) -> bool {
    let added = matcher.with(reporter, |Linked { host, matcher, sets }| {
        let registered = unsafe { slice(natives, count).iter().map(|native| Registered::new(native)) };
        let (set, registered) = (patterns.0.clone(), registered.collect::<Result<Vec<_>, _>>()?);
        let linked = matcher.add_program_with(set.program.clone(), host, natives_for(&set, &registered));
        linked.map_err(|error| link_failure(&error))?;
        sets.push(AddedSet { set, registered, for_explaining: None });
        Ok(())
    });
    added.is_some()
}

/// Adds a pattern that is written in C, to be tried at the ops called `root`, or with `NULL` at every op. Its one argument
/// is the op, and it says whether it applied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_add_function(
    matcher: &Matcher,
    name: *const c_char,
    benefit: u16,
    root: Option<NonNull<OpName>>,
    function: Function,
    user: *mut c_void,
) {
    matcher.with(None, |Linked { host, matcher, .. }| {
        let (name, root) = (unsafe { string(name) }.unwrap_or_default(), root.map(|root| host.name_id(root)));
        Ok(matcher.add_pattern(&name, benefit, root, pattern_body((function, user))))
    });
}

/// Finds the compiled pattern that matches best at the op, and changes nothing. Its number is put into `*pattern`, unless
/// that is `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_matcher_match_at(
    matcher: &Matcher,
    op: NonNull<Op>,
    pattern: Option<&mut usize>,
    reporter: Option<&Reporter>,
) -> Status {
    let best = matcher.with(reporter, |Linked { host, matcher, .. }| {
        matcher.select(0..=u16::MAX, None);
        Ok(matcher.best_pattern(host, op).map_err(|error| report_failure(reporter, &error)).ok())
    });
    match best.flatten() {
        Some(Some(best)) => {
            pattern.into_iter().for_each(|pattern| *pattern = best.index());
            Status::Ok
        }
        Some(None) => Status::NoMatch,
        None => Status::Refused,
    }
}

/// Reports, for each compiled pattern whose root can be the op, what it binds or which of its tests fails. With a `name`,
/// only the patterns of that name are reported. It needs patterns that were read from their source, or a shipped set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_explain(
    matcher: &Matcher,
    op: NonNull<Op>,
    name: *const c_char,
    reporter: Option<&Reporter>,
) -> Status {
    let explained = matcher.with(reporter, |Linked { host, sets, .. }| {
        let (name, mut status) = (unsafe { string(name) }, Status::NoMatch);
        if let Some(name) = name.as_deref().filter(|name| !sets.iter().any(|added| added.set.has_pattern(name))) {
            return Err(refusal(format!("no pattern is called `{name}`")));
        }
        let spelling = Spelling { ty: TableHost::type_text, attr: TableHost::attr_text };
        for AddedSet { set, registered, for_explaining } in sets {
            let natives = for_explaining.get_or_insert_with(|| natives_for(set, registered));
            for finding in set.explain((host, &spelling), natives, op, name.as_deref()).map_err(|error| vec![error])? {
                let severity = if finding.matches { Severity::Match } else { Severity::Miss };
                status = if finding.matches { Status::Ok } else { status };
                report(reporter, severity, &finding.diagnostic, host.location(op));
            }
        }
        Ok(status)
    });
    explained.unwrap_or(Status::Refused)
}

/// Tests a host's functions on a small sample of IR, which this destroys, and reports the first rule that they break. Call
/// it in your tests. `root` is the sample's top-level op, and `patterns` supply the names and constants to try.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_check_host(
    host: *const Host,
    ir: *mut c_void,
    root: NonNull<Op>,
    patterns: &Patterns,
    reporter: Option<&Reporter>,
) -> bool {
    guard(reporter, || {
        check_host(&mut unsafe { TableHost::new(host, ir) }?, root, &patterns.0.program).map_err(refusal)
    })
    .is_some()
}
