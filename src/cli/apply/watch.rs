//! `--stats` and `--trace`. With neither, the driver gets no listener and pays nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use clap::Args;
use pdl_vm::{Listener, Matcher, PatternId, counted};
use pdlvm_ir::{Module, Op, Value};

use super::trace::Trace;
use crate::cli::input::Input;

/// The options that show what the patterns did.
#[derive(Args)]
#[command(next_help_heading = "Watching")]
pub(super) struct WatchOptions {
    /// Count how often each pattern fired, and list those that never did
    #[arg(long)]
    stats: bool,
    /// Show each rewrite as a small diff
    #[arg(long)]
    pub(super) trace: bool,
    /// The firings in all inputs so far. Each part of a split file may have its own patterns, so the name is in the key.
    #[arg(skip)]
    firings: Mutex<Option<BTreeMap<(PatternId, String), u64>>>,
}

/// Counts each pattern's firings, and passes all on to a trace if there is one.
pub(crate) struct Watch {
    /// By pattern.
    pub(crate) firings: Vec<u64>,
    trace: Option<Trace>,
}

impl WatchOptions {
    /// The listener for one run, if any is wanted.
    pub(super) fn start(&self, matcher: &Matcher<'_, Module>, input: &Input) -> Option<Watch> {
        let names = || matcher.patterns().map(|pattern| matcher.label(pattern).to_string()).collect();
        (self.stats || self.trace)
            .then(|| Watch { trace: self.trace.then(|| Trace::new(names(), input)), ..Watch::new(matcher) })
    }

    pub(super) fn finish(&self, matcher: &Matcher<'_, Module>, watch: Option<Watch>) {
        let Some(watch) = watch.filter(|_| self.stats) else { return };
        let mut totals = self.firings.lock().unwrap_or_else(PoisonError::into_inner);
        let totals = totals.get_or_insert_default();
        for (pattern, firings) in matcher.patterns().zip(watch.firings) {
            *totals.entry((pattern, matcher.label(pattern).to_string())).or_default() += firings;
        }
    }

    /// Shows the counts, if they were asked for and a driver has run.
    pub(super) fn report(self) {
        let Some(totals) = self.firings.into_inner().unwrap_or_else(PoisonError::into_inner) else { return };
        let mut rows: Vec<(u64, String)> = totals.into_iter().map(|((_, name), firings)| (firings, name)).collect();
        rows.sort_by_key(|row| Reverse(row.0));
        let (fired, idle) = rows.split_at(rows.partition_point(|row| row.0 > 0));
        let rewrites = counted(fired.iter().map(|row| row.0).sum::<u64>() as usize, "rewrite");
        let mut text = format!("{rewrites} by {} of {}\n", fired.len(), counted(rows.len(), "pattern"));
        text.extend(fired.iter().map(|(firings, name)| format!("{firings:9}  {name}\n")));
        text.extend(idle.first().map(|_| "never fired:\n"));
        text.extend(idle.iter().map(|(_, name)| format!("{:9}  {name}\n", 0)));
        // There is nowhere left to say that this failed.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

impl Watch {
    /// One that only counts.
    pub(crate) fn new(matcher: &Matcher<'_, Module>) -> Self {
        Self { firings: vec![0; matcher.patterns().len()], trace: None }
    }
}

macro_rules! pass_on {
    ($(fn $event:ident($($parameter:ident: $type:ty),*);)*) => {$(
        fn $event(&mut self, module: &Module, $($parameter: $type),*) {
            self.trace.iter_mut().for_each(|trace| trace.$event(module, $($parameter),*));
        }
    )*};
}

impl Listener<Module> for Watch {
    fn rewrite_finished(&mut self, module: &Module, pattern: PatternId, applied: bool) {
        self.firings[pattern.index()] += u64::from(applied);
        self.trace.iter_mut().for_each(|trace| trace.rewrite_finished(module, pattern, applied));
    }

    pass_on! {
        fn rewrite_started(pattern: PatternId, root: Op);
        fn op_created(op: Op);
        fn op_modified(op: Op);
        fn op_replaced(op: Op, values: &[Value]);
        fn op_merged(op: Op, kept: Op);
        fn op_erased(op: Op);
    }
}
