//! Reads patterns from a file, a text or bytecode, as the command line does.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use pdl_vm::Program;
use pdl_vm::bytecode::MAGIC;
use pdlvm::shipped;
use pdlvm_compiler::pattern::Pattern;
use pdlvm_compiler::{Compiler, Diagnostic, Source};

/// Compiled patterns, for any number of threads.
pub struct PatternSet {
    /// The bytecode.
    pub program: Arc<Program<'static>>,
    /// What the compiler found allowed but likely a mistake.
    pub warnings: Vec<Diagnostic>,
    /// What `explain` needs. A shipped set is compiled for it on demand, and other bytecode has none.
    model: OnceLock<Vec<Pattern>>,
    shipped: Option<(String, &'static str)>,
}

type Read = Result<PatternSet, Vec<Diagnostic>>;

impl PatternSet {
    /// Reads PDLL, PDL, `pdl_interp` or bytecode from a file, or takes a shipped set such as `std:arith`.
    ///
    /// # Errors
    /// If the file cannot be read, or what it holds is wrong.
    pub fn open(path: &Path, compiler: Compiler) -> Read {
        let name = path.to_string_lossy();
        if let Some(set) = name.strip_prefix("std:") {
            let (bytecode, pdll) = shipped::bytecode(set).zip(shipped::pdll(set)).ok_or_else(|| {
                let known = Vec::from_iter(shipped::all_names().map(|name| format!("`std:{name}`"))).join(", ");
                let error = Diagnostic::error(format!("no pattern set called `{name}` ships with pdlvm"));
                vec![error.with_help(format!("there are {known}"))]
            })?;
            return Ok(Self { shipped: Some((name.to_string(), pdll)), ..Self::load(&name, bytecode.into())? });
        }
        let unreadable =
            |reason: &dyn std::fmt::Display| vec![Diagnostic::error(format!("cannot read `{name}`: {reason}"))];
        let bytes = std::fs::read(path).map_err(|error| unreadable(&error))?;
        if bytes.starts_with(&MAGIC[..4]) || path.extension().is_some_and(|extension| extension == "pdlbc") {
            return Self::load(&name, bytes);
        }
        Self::compile(&name, str::from_utf8(&bytes).map_err(|error| unreadable(&error))?, compiler)
    }

    /// Compiles a text that messages will call `name`. It is PDLL if that ends in `.pdll`, and else PDL or `pdl_interp`.
    ///
    /// # Errors
    /// With each fault in the text.
    pub fn compile(name: &str, text: &str, mut compiler: Compiler) -> Read {
        let added = compiler.add_source(&Source::new(name, text.trim_start_matches('\u{feff}')));
        let bytecode = added.and_then(|()| compiler.finish()).map_err(|error| error.diagnostics().to_vec())?;
        let warnings = compiler.take_warnings();
        Ok(Self { warnings, model: compiler.into_patterns().into(), ..Self::load(name, bytecode)? })
    }

    /// Validates the content of a `.pdlbc` that messages will call `name`.
    ///
    /// # Errors
    /// If it is damaged, or has a newer format.
    pub fn load(name: &str, bytecode: Vec<u8>) -> Read {
        let program = Program::from_vec(bytecode).map_err(|error| {
            let error = Diagnostic::error(format!("cannot load `{name}`: {error}"));
            vec![error.with_help("make it again from its source, with `pdlvm compile`")]
        })?;
        Ok(Self { program: program.into(), warnings: Vec::new(), model: OnceLock::new(), shipped: None })
    }

    /// Each pattern as it was written.
    pub(crate) fn model(&self) -> Result<&[Pattern], Diagnostic> {
        let model = self.model.get_or_init(|| {
            let mut compiler = Compiler::new();
            let added = self.shipped.as_ref().map(|(name, pdll)| compiler.add_pdll(&Source::new(name, *pdll)));
            if matches!(added, Some(Ok(()))) { compiler.into_patterns() } else { Vec::new() }
        });
        if model.len() == self.program.patterns().len() {
            return Ok(model);
        }
        Err(Diagnostic::error("the tests of compiled patterns cannot be told apart")
            .with_help("to explain a match, use the PDL or PDLL that they were made from"))
    }
}
