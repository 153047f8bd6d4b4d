//! Turns a panic, such as one in a user's native, into an error like any other.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use pdl_vm::Place;
use pdlvm_compiler::Diagnostic;

use super::failure::Outcome;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static LATEST: RefCell<(String, Option<Place>)> = RefCell::default();
}

/// Does `work`. If that panics, the failure says that `who` did, and whatever `work` changed must not be used again.
pub(crate) fn catch<T>(who: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(|at| Place::new(at.file(), at.line(), at.column()));
            LATEST.set((panic.payload_as_str().unwrap_or("no message").to_owned(), place));
            if !IS_CATCHING.get() || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
                usual(panic);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|_| {
        let (message, place) = LATEST.take();
        let diagnostic = Diagnostic::error(format!("{who} panicked: {message}"));
        let diagnostic = place.iter().fold(diagnostic, |diagnostic, place| diagnostic.at_place(place, ""));
        Err(diagnostic.with_help("set RUST_BACKTRACE=1 to see the calls that led here").into())
    })
}
