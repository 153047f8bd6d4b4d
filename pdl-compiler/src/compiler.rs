//! Collects patterns from any number of sources, and turns them into one program.

use std::path::{Path, PathBuf};

use pdlvm_ir::{Context, Dialects, Module};
use pdlvm_pdll::{CppNative, Includes};

use crate::interp::InterpMatcher;
use crate::pattern::Pattern;
use crate::{Diagnostic, Source, lower, read};

/// Some patterns are wrong.
#[derive(Clone, thiserror::Error)]
#[error("{}", .diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
pub struct CompileError {
    diagnostics: Vec<Diagnostic>,
}

/// `unwrap` and a `main` that returns an error show this, so it is the message too.
impl std::fmt::Debug for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl CompileError {
    /// Every error in PDLL. In PDL, one for each pattern that is wrong, up to twenty in a file.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn merge(mut self, other: Self) -> Self {
        self.diagnostics.extend(other.diagnostics);
        self
    }
}

impl From<Diagnostic> for CompileError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

const MAX_ERRORS: usize = 20;

/// Compiles one text, which is PDLL if `name` ends in `.pdll`, and else PDL or `pdl_interp`.
///
/// # Errors
/// If the text or a pattern is invalid. Messages call it `name`.
pub fn compile(name: &str, text: &str) -> Result<Vec<u8>, CompileError> {
    let mut compiler = Compiler::new();
    compiler.add_source(&Source::new(name, text))?;
    compiler.finish()
}

/// The bytecode of one pattern alone.
///
/// # Errors
/// If it is too large for the format.
#[doc(hidden)]
pub fn compile_pattern(pattern: &Pattern) -> Result<Vec<u8>, CompileError> {
    Ok(lower::program(std::slice::from_ref(pattern), &[], false).map_err(Diagnostic::error)?)
}

/// Merges the patterns of several sources into one matcher. Among equal benefits, what was added first wins.
#[derive(Default)]
pub struct Compiler {
    dialects: Dialects,
    strip: bool,
    strip_definitions: bool,
    patterns: Vec<Pattern>,
    /// Each with the number of patterns that came before it.
    matchers: Vec<(usize, InterpMatcher)>,
    includes: Includes,
    included: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
    cpp_natives: Vec<CppNative>,
    tablegen_files: Vec<PathBuf>,
}

impl Compiler {
    /// A compiler that knows the built-in dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// A compiler that knows these dialects. It uses them to spell constants, and to refuse a new op that cannot get
    /// its result types. The bytecode keeps those that were loaded, and those that PDLL includes.
    pub fn with_dialects(dialects: Dialects) -> Self {
        Self { dialects, ..Self::default() }
    }

    /// Whether to leave out where the patterns are written. Their names stay.
    #[must_use]
    pub fn strip(mut self, strip: bool) -> Self {
        self.strip = strip;
        self
    }

    /// Whether to leave out the definitions of ops, which a host with an IR of its own has no use for.
    #[must_use]
    pub fn strip_definitions(mut self, strip: bool) -> Self {
        self.strip_definitions = strip;
        self
    }

    /// Adds a folder in which to look for what PDLL includes.
    #[must_use]
    pub fn include(mut self, folder: impl AsRef<Path>) -> Self {
        self.includes.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Parses a text and adds its patterns, those in nested modules too. The text is PDLL if its name ends in `.pdll`, and
    /// else PDL or `pdl_interp`.
    ///
    /// # Errors
    /// If the text or a pattern is invalid. Nothing is added then.
    pub fn add_source(&mut self, source: &Source) -> Result<(), CompileError> {
        let extension = Path::new(source.name()).extension();
        // What `mlir-pdll` wrote may have kept the name of its source.
        if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("pdll"))
            && !pdlvm_pdll::syntax::is_mlir(source.text())
        {
            return self.add_pdll(source);
        }
        let module = source
            .parse(Context::with_dialects(self.dialects.clone()))
            .map_err(|error| Diagnostic::from_parse_error(source, &error))?;
        module.verify().map_err(|error| Diagnostic::from_verify_error(source, &module, &error))?;
        self.add_module(&module, source)
    }

    /// Adds the patterns of a text in PDLL, whatever its name, and those of the files that it includes.
    ///
    /// # Errors
    /// If the text or a pattern is invalid, or an included file is. Nothing is added then.
    pub fn add_pdll(&mut self, source: &Source) -> Result<(), CompileError> {
        self.add_read(pdlvm_pdll::read(source, &self.dialects, &self.includes))
    }

    /// The same for a file that has been read already.
    ///
    /// # Errors
    /// If it has any.
    #[doc(hidden)]
    pub fn add_read(&mut self, file: pdlvm_pdll::PatternFile) -> Result<(), CompileError> {
        self.included.extend(file.included);
        self.warnings.extend(file.warnings);
        if !file.errors.is_empty() {
            return Err(CompileError { diagnostics: file.errors });
        }
        for text in &file.definitions {
            self.dialects.load_fallback(text).map_err(Diagnostic::error)?;
        }
        self.patterns.extend(file.patterns);
        self.cpp_natives.extend(file.cpp_natives);
        self.tablegen_files.extend(file.tablegen_files);
        Ok(())
    }

    /// The files that were read for an `#include` so far, on which the bytecode therefore depends.
    pub fn included_files(&self) -> &[PathBuf] {
        &self.included
    }

    /// What is allowed but likely a mistake, in the sources that were added since this was last called.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Adds the patterns anywhere in `module`, which was parsed from `source` and has passed [`Module::verify`].
    ///
    /// # Errors
    /// If a pattern is invalid. Nothing is added then.
    pub fn add_module(&mut self, module: &Module, source: &Source) -> Result<(), CompileError> {
        let (patterns, matchers) = (self.patterns.len(), self.matchers.len());
        let mut reader = read::Reader::new(module, source);
        let mut diagnostics = Vec::new();
        let units = reader.units();
        self.patterns.reserve(units.len());
        for unit in units {
            let added = match unit {
                read::Unit::Pattern(op) => read::pattern(&mut reader, op).map(|pattern| self.patterns.push(pattern)),
                read::Unit::Matcher(op) => InterpMatcher::read(&mut reader, op)
                    .map(|matcher| self.matchers.push((self.patterns.len(), matcher))),
                read::Unit::OtherFunction(op) => InterpMatcher::check_function(&mut reader, op),
            };
            diagnostics.extend(added.err());
            if diagnostics.len() == MAX_ERRORS {
                break;
            }
        }
        if diagnostics.is_empty() {
            return Ok(());
        }
        self.patterns.truncate(patterns);
        self.matchers.truncate(matchers);
        Err(CompileError { diagnostics })
    }

    /// The number of patterns so far. Each `pdl_interp.record_match` counts as one.
    pub fn pattern_count(&self) -> usize {
        self.patterns.len() + self.matchers.iter().map(|(_, matcher)| matcher.records.len()).sum::<usize>()
    }

    /// The PDL patterns so far. They are the first patterns of the program, in this order.
    #[doc(hidden)]
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The dialects that it knows.
    #[doc(hidden)]
    pub fn dialects(&self) -> &Dialects {
        &self.dialects
    }

    /// The natives in C++ that the PDLL so far calls.
    #[doc(hidden)]
    pub fn cpp_natives(&self) -> &[CppNative] {
        &self.cpp_natives
    }

    /// The `.td` files that the PDLL so far includes, and the folders in which includes are sought.
    #[doc(hidden)]
    pub fn tablegen_files(&self) -> (&[PathBuf], &[PathBuf]) {
        (&self.tablegen_files, &self.includes.folders)
    }

    /// Gives up [`Self::patterns`].
    #[doc(hidden)]
    pub fn into_patterns(self) -> Vec<Pattern> {
        self.patterns
    }

    /// The patterns so far as plain PDL, which MLIR reads.
    ///
    /// # Errors
    /// For each pattern that PDL cannot say, such as one with regions, and if any came as `pdl_interp`.
    pub fn to_pdl(&self) -> Result<String, CompileError> {
        if !self.matchers.is_empty() {
            return Err(Diagnostic::error("`pdl_interp` cannot be turned back into PDL").into());
        }
        crate::pattern::export::pdl(&self.patterns, crate::pattern::export::MAX_COPIES)
            .map_err(|diagnostics| CompileError { diagnostics })
    }

    /// The content of a `.pdlbc`. The same sources under the same names always give the same bytes.
    ///
    /// # Errors
    /// If the program is too large for the format.
    pub fn finish(&self) -> Result<Vec<u8>, CompileError> {
        let bytes = lower::program(&self.patterns, &self.matchers, self.strip).map_err(Diagnostic::error)?;
        let definitions = self.dialects.texts().filter(|_| !self.strip_definitions);
        pdl_vm::bytecode::with_definitions(bytes, definitions)
            .ok_or_else(|| Diagnostic::error("a file of definitions is larger than 4 GiB").into())
    }
}
