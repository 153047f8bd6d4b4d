//! Text that goes to C as messages, and text that comes from it in buffers.

use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::ptr::{self, NonNull};

use pdl_vm::HostError;
use pdlvm_foreign::Diagnostic;

use crate::boundary::{c_string, slice};
use crate::table::Location;

/// What a message is.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Severity {
    /// The call fails.
    Error,
    /// Something in the patterns is allowed, but is likely a mistake.
    Warning,
    /// `pdlvm_matcher_explain` has found a match.
    Match,
    /// It has found a test that fails.
    Miss,
}

/// One line of a message, and the place in the patterns that it is about.
#[repr(C)]
pub struct Line {
    /// What it says, which may be nothing if it has a place.
    pub text: *const c_char,
    /// `NULL` if it has no place.
    pub file: *const c_char,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
}

/// An error, a warning or an explanation.
#[repr(C)]
pub struct Message {
    /// What it is.
    pub severity: Severity,
    /// Its first line.
    pub headline: Line,
    /// Further places, facts and help.
    pub notes: *const Line,
    /// Their number.
    pub note_count: usize,
    /// All of that as the `pdlvm` command shows it, with quoted source lines.
    pub rendered: *const c_char,
    /// The location of the op that it is about, or `NULL`.
    pub location: Option<NonNull<Location>>,
}

/// Where messages go. Wherever one is asked for, `NULL` has them written to standard error.
#[repr(C)]
pub struct Reporter {
    /// Is given each message.
    pub report: Option<unsafe extern "C" fn(user: *mut c_void, message: *const Message)>,
    /// Is passed to `report`.
    pub user: *mut c_void,
}

pub(crate) fn report(
    reporter: Option<&Reporter>,
    severity: Severity,
    diagnostic: &Diagnostic,
    location: Option<NonNull<Location>>,
) {
    let rendered = diagnostic.render(false);
    let Some((Some(report), user)) = reporter.map(|reporter| (reporter.report, reporter.user)) else {
        // There is nowhere left to say that this failed.
        let _ = writeln!(std::io::stderr(), "{rendered}");
        return;
    };
    let mut texts: Vec<CString> = Vec::new();
    let mut keep = |text: &str| {
        texts.push(c_string(text));
        texts[texts.len() - 1].as_ptr()
    };
    let parts = [(diagnostic.message().to_owned(), diagnostic.place())].into_iter().chain(diagnostic.footnotes());
    let mut lines = Vec::from_iter(parts.map(|(text, place)| match place {
        Some(place) => Line { text: keep(&text), file: keep(&place.file), line: place.line, column: place.column },
        None => Line { text: keep(&text), file: ptr::null(), line: 0, column: 0 },
    }));
    let (headline, rendered) = (lines.remove(0), keep(&rendered));
    let message = Message { severity, headline, notes: lines.as_ptr(), note_count: lines.len(), rendered, location };
    unsafe { report(user, &message) }
}

pub(crate) fn report_errors(reporter: Option<&Reporter>, errors: &[Diagnostic]) {
    errors.iter().for_each(|error| report(reporter, Severity::Error, error, None));
}

/// Takes the text that one of the host's functions gives: what it prints, or why it fails.
#[derive(Default)]
pub struct Buffer(Vec<u8>);

/// Appends `size` bytes to the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_buffer_append(buffer: &mut Buffer, text: *const c_char, size: usize) {
    buffer.0.extend_from_slice(unsafe { slice(text.cast(), size) });
}

impl Buffer {
    /// The text that `write` gives.
    pub(crate) fn filled_by(write: impl FnOnce(&mut Self)) -> String {
        let mut buffer = Self::default();
        write(&mut buffer);
        String::from_utf8_lossy(&buffer.0).into_owned()
    }

    /// What `attempt` gives, or else the reason that it has written.
    #[inline]
    pub(crate) fn or_reason<T>(attempt: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, HostError> {
        let mut reason = Self::default();
        attempt(&mut reason).ok_or_else(|| match &reason.0[..] {
            [] => HostError::new("the host refuses it"),
            text => HostError::new(String::from_utf8_lossy(text)),
        })
    }
}
