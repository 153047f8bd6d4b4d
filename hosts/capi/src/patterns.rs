//! Compiles and loads patterns, and describes them.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::Arc;

use pdl_vm::bytecode::PatternIndex;
use pdlvm_compiler::Compiler;
use pdlvm_foreign::{Diagnostic, PatternSet};

use crate::boundary::{c_string, guard, refusal, slice, string, strings};
use crate::messages::{Reporter, Severity, report};

/// Compiled patterns. They never change, so any number of threads and matchers can share them.
pub struct Patterns(pub(crate) Arc<PatternSet>);

fn read(
    reporter: Option<&Reporter>,
    how: impl FnOnce() -> Result<PatternSet, Vec<Diagnostic>>,
) -> Option<Box<Patterns>> {
    guard(reporter, || {
        let set = how()?;
        set.warnings.iter().for_each(|warning| report(reporter, Severity::Warning, warning, None));
        Ok(Box::new(Patterns(set.into())))
    })
}

unsafe fn compiler(include_folders: *const *const c_char) -> Compiler {
    unsafe { strings(include_folders) }.iter().fold(Compiler::new(), |compiler, folder| compiler.include(&**folder))
}

/// Reads a file of PDLL, PDL, `pdl_interp` or bytecode, or takes a shipped set such as `std:arith`. Gives `NULL` on an
/// error.
///
/// `include_folders` is where PDLL's includes are sought. It is a list that ends in `NULL`, or is `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_patterns_open(
    path: *const c_char,
    include_folders: *const *const c_char,
    reporter: Option<&Reporter>,
) -> Option<Box<Patterns>> {
    read(reporter, || unsafe {
        PatternSet::open((*string(path).unwrap_or_default()).as_ref(), compiler(include_folders))
    })
}

/// Like `pdlvm_patterns_open`, for a text of `size` bytes that messages will call `name`. It is PDLL if that ends in
/// `.pdll`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_patterns_compile(
    name: *const c_char,
    text: *const c_char,
    size: usize,
    include_folders: *const *const c_char,
    reporter: Option<&Reporter>,
) -> Option<Box<Patterns>> {
    read(reporter, || {
        let (name, bytes) = unsafe { (string(name).unwrap_or_default(), slice(text.cast(), size)) };
        let text = str::from_utf8(bytes).map_err(|error| refusal(format!("cannot read `{name}`: {error}")))?;
        PatternSet::compile(&name, text, unsafe { compiler(include_folders) })
    })
}

/// Validates and copies the content of a `.pdlbc`. Gives `NULL` if it is damaged or has a newer format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_patterns_load(
    bytecode: *const c_void,
    size: usize,
    reporter: Option<&Reporter>,
) -> Option<Box<Patterns>> {
    read(reporter, || PatternSet::load("bytecode", unsafe { slice(bytecode.cast::<u8>(), size) }.into()))
}

/// Frees the patterns, once no matcher uses them either. They may be `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_patterns_free(patterns: Option<Box<Patterns>>) {
    drop(patterns);
}

/// The `*size` bytes of a `.pdlbc`, which last as long as the patterns.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_patterns_bytecode(patterns: &Patterns, size: &mut usize) -> *const c_void {
    let bytes = patterns.0.program.as_bytes();
    *size = bytes.len();
    bytes.as_ptr().cast()
}

/// The number of patterns.
#[unsafe(no_mangle)]
pub extern "C" fn pdlvm_patterns_count(patterns: &Patterns) -> usize {
    patterns.0.program.patterns().len()
}

/// One pattern, seen from outside.
#[repr(C)]
pub struct PatternInfo {
    /// Its position among the patterns, counted from 0.
    pub index: usize,
    /// Its name without `@`, or `NULL`.
    pub name: *const c_char,
    /// The highest benefit wins.
    pub benefit: u16,
    /// The name of the ops that it can match at, or `NULL` if there may be several.
    pub root: *const c_char,
    /// The names of the ops that it creates, apart from those that natives do.
    pub creates: *const *const c_char,
    /// Their number.
    pub create_count: usize,
}

/// Gives `visit` each pattern, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_patterns_describe(
    patterns: &Patterns,
    visit: unsafe extern "C" fn(user: *mut c_void, pattern: *const PatternInfo),
    user: *mut c_void,
) {
    guard(None, || {
        let (program, tables) = (&patterns.0.program, patterns.0.program.tables());
        for (index, outline) in program.outlines().into_iter().enumerate() {
            let pattern = PatternIndex(index as u32);
            let (name, root) = (tables.pattern_name(pattern).map(c_string), outline.root.map(c_string));
            let [name, root] = [&name, &root].map(|text| text.as_ref().map_or(ptr::null(), |text| text.as_ptr()));
            let texts = Vec::from_iter(outline.creates.into_iter().map(c_string));
            let creates = Vec::from_iter(texts.iter().map(|text| text.as_ptr()));
            let (benefit, creates, create_count) = (tables.pattern(pattern).benefit, creates.as_ptr(), creates.len());
            unsafe { visit(user, &PatternInfo { index, name, benefit, root, creates, create_count }) };
        }
        Ok(())
    });
}

/// Gives `visit` the name of each dialect whose ops, types or attributes the patterns mention. Other names may be among them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pdlvm_patterns_dialects(
    patterns: &Patterns,
    visit: unsafe extern "C" fn(user: *mut c_void, dialect: *const c_char),
    user: *mut c_void,
) {
    guard(None, || {
        for dialect in patterns.0.program.dialect_names() {
            unsafe { visit(user, c_string(dialect).as_ptr()) };
        }
        Ok(())
    });
}
