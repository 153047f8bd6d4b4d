//! Rewrites: at one op for a driver of the host's own, or all through the IR with one of ours.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use pdl_vm::{ApplyError, Convert, Greedy, PatternId, Walk};

use crate::boundary::{read_sized, refusal, strings};
use crate::host::TableHost;
use crate::matcher::{Linked, Matcher, Status, report_failure};
use crate::messages::Reporter;
use crate::table::{Op, Type, Value};

/// Hears of each rewrite and of each edit in it. Any function may be `NULL`, and none may change the IR.
#[repr(C)]
pub struct Listener {
    /// `sizeof(PdlvmListener)`.
    pub size: usize,
    /// Is passed to each function.
    pub user: *mut c_void,
    /// The pattern of this number matched at `root`, and its rewrite begins.
    pub rewrite_started: Option<unsafe extern "C" fn(user: *mut c_void, pattern: usize, root: NonNull<Op>)>,
    /// The rewrite is over, and was no error. If it was not `applied`, a native failed.
    pub rewrite_finished: Option<unsafe extern "C" fn(user: *mut c_void, pattern: usize, applied: bool)>,
    /// The op was created and is in its place.
    pub op_created: Option<unsafe extern "C" fn(user: *mut c_void, op: NonNull<Op>)>,
    /// An operand, an attribute or a region of the op changes.
    pub op_modified: Option<unsafe extern "C" fn(user: *mut c_void, op: NonNull<Op>)>,
    /// The op's results are about to be replaced with these values.
    pub op_replaced:
        Option<unsafe extern "C" fn(user: *mut c_void, op: NonNull<Op>, values: *const NonNull<Value>, count: usize)>,
    /// The op is about to be erased.
    pub op_erased: Option<unsafe extern "C" fn(user: *mut c_void, op: NonNull<Op>)>,
}

macro_rules! tell {
    ($listener:ident.$function:ident($($argument:expr),*)) => {
        if let Some(function) = $listener.$function {
            unsafe { function($listener.user, $($argument),*) }
        }
    };
}

impl pdl_vm::Listener<TableHost> for Listener {
    fn rewrite_started(&mut self, _: &TableHost, pattern: PatternId, root: NonNull<Op>) {
        tell!(self.rewrite_started(pattern.index(), root));
    }

    fn rewrite_finished(&mut self, _: &TableHost, pattern: PatternId, applied: bool) {
        tell!(self.rewrite_finished(pattern.index(), applied));
    }

    fn op_created(&mut self, _: &TableHost, op: NonNull<Op>) {
        tell!(self.op_created(op));
    }

    fn op_modified(&mut self, _: &TableHost, op: NonNull<Op>) {
        tell!(self.op_modified(op));
    }

    fn op_replaced(&mut self, _: &TableHost, op: NonNull<Op>, values: &[NonNull<Value>]) {
        tell!(self.op_replaced(op, values.as_ptr(), values.len()));
    }

    fn op_erased(&mut self, _: &TableHost, op: NonNull<Op>) {
        tell!(self.op_erased(op));
    }
}

impl Listener {
    unsafe fn read(given: *const Self) -> Option<Self> {
        (!given.is_null()).then(|| unsafe { read_sized(given) })
    }
}

fn as_dyn(listener: &mut Option<Listener>) -> Option<&mut dyn pdl_vm::Listener<TableHost>> {
    listener.as_mut().map(|listener| listener as _)
}

/// Where and how often patterns are tried.
#[repr(C)]
#[expect(dead_code, reason = "only C makes these")]
pub enum Driver {
    /// Rewrites and erases dead ops until nothing changes.
    Greedy,
    /// Tries each op once, inner ops first.
    Walk,
    /// Tries each op once, outer ops first, and joins values of different types with casts.
    Convert,
}

/// How to run. Zero is the default of each field but `size`.
#[repr(C)]
pub struct Options {
    /// `sizeof(PdlvmOptions)`.
    pub size: usize,
    /// The driver.
    pub driver: Driver,
    /// Whether the greedy driver starts from the first op, and not the last.
    pub top_down: bool,
    /// The greedy driver fails if this iteration still changes something. The default is 10.
    pub max_iterations: u32,
    /// A driver fails after this many rewrites. The default is a million, and 20 more for each op.
    pub max_rewrites: u64,
    /// Hears of each edit.
    pub listener: *const Listener,
    /// For the convert driver: what a type becomes, or `NULL` if it cannot be converted. It is given the matcher's `ir`.
    pub convert_type: Option<unsafe extern "C" fn(ir: *mut c_void, ty: NonNull<Type>) -> Option<NonNull<Type>>>,
    /// For the convert driver: the ops and dialects that may not remain, in a list that ends in `NULL`.
    pub illegal: *const *const c_char,
}

/// What a driver did.
#[repr(C)]
pub struct Summary {
    /// How many times a pattern was applied.
    pub rewrites: u64,
    /// How many dead ops were erased.
    pub dead_ops: u64,
    /// How many passes were made over the IR.
    pub iterations: u32,
}

/// Rewrites the ops that are nested in `root`. `options` and `summary` may be `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_run(
    matcher: &Matcher,
    root: NonNull<Op>,
    options: *const Options,
    summary: Option<&mut Summary>,
    reporter: Option<&Reporter>,
) -> Status {
    let outcome = matcher.with(reporter, |Linked { host, matcher, .. }| {
        let options = unsafe { read_sized(options) };
        let mut listener = unsafe { Listener::read(options.listener) };
        let (listener, limit) = (as_dyn(&mut listener), Some(options.max_rewrites).filter(|&limit| limit > 0));
        if host.table.replace_op.is_some() {
            return Err(refusal("pdlvm's drivers cannot run a host that has `replace_op`"));
        }
        matcher.select(0..=u16::MAX, None);
        let outcome = match options.driver {
            Driver::Greedy => {
                let greedy = limit.into_iter().fold(Greedy::new().top_down(options.top_down), Greedy::max_rewrites);
                let iterations = Some(options.max_iterations).filter(|&iterations| iterations > 0);
                iterations.into_iter().fold(greedy, Greedy::max_iterations).run_with(matcher, host, root, listener)
            }
            Driver::Walk => {
                limit.into_iter().fold(Walk::new(), Walk::max_rewrites).run_with(matcher, host, root, listener)
            }
            Driver::Convert => {
                let convert_type = host.table.create_cast.and(host.table.is_cast).and(options.convert_type);
                let convert_type = convert_type.ok_or_else(|| {
                    refusal("the convert driver needs `convert_type`, and the host's `create_cast` and `is_cast`")
                })?;
                let convert = Convert::new(move |host: &mut TableHost, ty| unsafe { convert_type(host.ir, ty) });
                let convert = unsafe { strings(options.illegal) }.iter().fold(convert, |it, name| it.illegal(name));
                limit.into_iter().fold(convert, Convert::max_rewrites).run_with(matcher, host, root, listener)
            }
        };
        Ok(outcome.inspect_err(|error| report_failure(reporter, error)))
    });
    match outcome {
        Some(Ok(pdl_vm::Summary { rewrites, dead_ops, iterations, .. })) => {
            summary.into_iter().for_each(|summary| *summary = Summary { rewrites, dead_ops, iterations });
            Status::Ok
        }
        Some(Err(ApplyError::NotConverged { .. })) => Status::NotConverged,
        Some(Err(_)) | None => Status::Failed,
    }
}

/// Some of a matcher's compiled patterns. With it, a driver of your own can try other patterns in between.
#[repr(C)]
pub struct Selection {
    /// The least benefit.
    pub least_benefit: u16,
    /// The greatest benefit.
    pub most_benefit: u16,
    /// Whether it is only the pattern of the number `pattern`.
    pub is_one_pattern: bool,
    /// That number.
    pub pattern: u32,
}

/// Applies the best pattern at the op, for a driver of your own. `selection` and `listener` may be `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_matcher_apply_at(
    matcher: &Matcher,
    op: NonNull<Op>,
    selection: Option<&Selection>,
    listener: *const Listener,
    reporter: Option<&Reporter>,
) -> Status {
    let status = matcher.with(reporter, |Linked { host, matcher, .. }| {
        if !matcher.may_match(host, op) {
            return Ok(Status::NoMatch);
        }
        match selection {
            Some(it) => matcher.select(it.least_benefit..=it.most_benefit, it.is_one_pattern.then_some(it.pattern)),
            None => matcher.select(0..=u16::MAX, None),
        }
        let mut listener = unsafe { Listener::read(listener) };
        let applied = match &mut listener {
            Some(listener) => matcher.apply_at_with(host, op, listener),
            None => matcher.apply_at(host, op),
        };
        Ok(match applied.inspect_err(|error| report_failure(reporter, error)) {
            Ok(Some(_)) => Status::Ok,
            Ok(None) => Status::NoMatch,
            Err(ApplyError::Rewrite { .. }) if !matcher.undo(host, op, as_dyn(&mut listener)) => Status::Failed,
            Err(_) => Status::Refused,
        })
    });
    status.unwrap_or(Status::Failed)
}
