//! Takes C's pointers, strings and tables in, and keeps panics from going out.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pdlvm_foreign::Diagnostic;

use crate::messages::{Reporter, report_errors};

/// The version of the library, such as `0.1.0`.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Does `work`. Its errors and its panics go to `reporter`, and give `None`.
#[inline(always)]
pub(crate) fn guard<T>(reporter: Option<&Reporter>, work: impl FnOnce() -> Result<T, Vec<Diagnostic>>) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(vec![Diagnostic::error(format!("pdlvm panicked: {}", message.unwrap_or("no message")))])
    });
    outcome.map_err(|errors| report_errors(reporter, &errors)).ok()
}

pub(crate) fn refusal(message: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::error(message)]
}

/// `NULL` stands for no items.
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if items.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

pub(crate) unsafe fn string<'a>(text: *const c_char) -> Option<Cow<'a, str>> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
}

/// The strings of a list that ends in `NULL`, or is `NULL`.
pub(crate) unsafe fn strings<'a>(list: *const *const c_char) -> Vec<Cow<'a, str>> {
    (0..).map_while(|position| unsafe { string(*list.as_ref().map(|_| list.add(position))?) }).collect()
}

/// `text` for C, with any zero byte in it spelled as MLIR would.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text).or_else(|_| CString::new(text.replace('\0', "\\00"))).unwrap_or_default()
}

/// Copies a struct that starts with its own size. The fields that the caller's version lacks are zero, and those that it
/// has beyond ours are ignored. `NULL` gives all zeros, which must be a valid `T`.
pub(crate) unsafe fn read_sized<T>(given: *const T) -> T {
    let mut copy = MaybeUninit::<T>::zeroed();
    unsafe {
        if let Some(&size) = given.cast::<usize>().as_ref() {
            given.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), size.min(size_of::<T>()));
        }
        copy.assume_init()
    }
}
