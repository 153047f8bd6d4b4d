//! The common case in a few calls: text in, the greedy driver with the standard natives, verified IR out.

use pdl_vm::{ApplyError, Greedy, LinkError, LoadError, Matcher, Natives, Program, Summary};
use pdlvm_compiler::{CompileError, Diagnostic, Source};
use pdlvm_ir::{Context, DialectError, Dialects, Location, Module, VerifyError};

/// Why patterns could not be applied.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not valid IR.
    #[error(transparent)]
    Input(Diagnostic),
    /// The patterns are wrong.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// The bytecode is damaged, or too new.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The definitions of ops in the bytecode are wrong.
    #[error("the definitions in the bytecode are wrong: {0}")]
    Definitions(DialectError),
    /// The patterns call natives that are missing, or call them wrongly.
    #[error(transparent)]
    Link(#[from] LinkError),
    /// A rewrite failed, or the patterns never settled.
    #[error(transparent)]
    Apply(#[from] ApplyError<Location>),
    /// The rewrites all went through, and the result is not valid IR.
    #[error("the patterns left invalid IR: {0}")]
    InvalidResult(VerifyError),
}

/// Parses and verifies MLIR text, knowing the built-in dialects. Messages and locations call it `name`.
///
/// # Errors
/// If the text is not valid IR.
pub fn parse(name: &str, text: &str) -> Result<Module, Error> {
    parse_in(Context::new(), name, text)
}

fn parse_in(context: Context, name: &str, text: &str) -> Result<Module, Error> {
    let source = || Source::new(name, text);
    let module = Module::parse(context, name, text)
        .map_err(|error| Error::Input(Diagnostic::from_parse_error(&source(), &error)))?;
    module.verify().map_err(|error| Error::Input(Diagnostic::from_verify_error(&source(), &module, &error)))?;
    Ok(module)
}

/// Compiled patterns, for any number of modules and threads.
#[derive(Clone, Debug)]
pub struct Patterns<'bytes>(Program<'bytes>);

impl Patterns<'static> {
    /// Compiles a text that messages will call `name`. It is PDLL if that ends in `.pdll`, and else PDL or `pdl_interp`.
    ///
    /// # Errors
    /// If the text or a pattern is wrong.
    pub fn compile(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self(Program::from_vec(pdlvm_compiler::compile(name, text)?)?))
    }
}

impl<'bytes> Patterns<'bytes> {
    /// Uses the content of a `.pdlbc` in place.
    ///
    /// # Errors
    /// If the bytes are damaged, or have a newer format.
    pub fn load(bytecode: &'bytes [u8]) -> Result<Self, Error> {
        Ok(Self(Program::load(bytecode)?))
    }

    /// The bytecode, to store or to link with a [`Matcher`] for another driver or host.
    pub fn program(&self) -> &Program<'bytes> {
        &self.0
    }

    /// The built-in dialects and those that the patterns were compiled with, for [`Context::with_dialects`].
    ///
    /// # Errors
    /// If the definitions in the bytecode are wrong.
    pub fn dialects(&self) -> Result<Dialects, Error> {
        // A checksum would have a fault show late, where nothing could report it, and a further line undoes it.
        let mut dialects = Dialects::default();
        for text in self.0.definitions() {
            dialects.load_fallback(&format!("{text}\n")).map_err(Error::Definitions)?;
        }
        Ok(dialects)
    }

    /// Like [`parse`], knowing [`Self::dialects`]. Those are read anew in each call.
    ///
    /// # Errors
    /// If the text is not valid IR, or the definitions in the bytecode are wrong.
    pub fn parse(&self, name: &str, text: &str) -> Result<Module, Error> {
        parse_in(Context::with_dialects(self.dialects()?), name, text)
    }

    /// Rewrites `module` until nothing changes, with the [standard natives](crate::natives::standard), and verifies the
    /// result.
    ///
    /// # Errors
    /// If a native is missing, a rewrite fails, the patterns never settle or the result is invalid. The module keeps the
    /// edits made until then.
    pub fn apply(&self, module: &mut Module) -> Result<Summary, Error> {
        self.apply_with(module, crate::natives::standard())
    }

    /// Like [`Self::apply`], with these natives and no others.
    ///
    /// # Errors
    /// As for [`Self::apply`].
    pub fn apply_with<'p>(&'p self, module: &mut Module, natives: Natives<'p, Module>) -> Result<Summary, Error> {
        let (mut matcher, root) = (Matcher::link(&self.0, module, natives)?, module.root());
        let summary = Greedy::new().run(&mut matcher, module, root)?;
        module.verify().map_err(Error::InvalidResult)?;
        Ok(summary)
    }
}
