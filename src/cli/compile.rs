//! `pdlvm compile`: any number of pattern files to one `.pdlbc`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_compiler::{Compiler, Diagnostic};

use super::failure::{Failure, Outcome};
use super::output::Output;
use super::patterns::{PatternFile, PatternOptions, add_source};
use super::print::leave_to_the_system;
use super::reading::{has_extension, name_of};
use super::session::Session;
use super::timings::Step;

/// Compile patterns to bytecode, which loads at once; natives need not be known yet
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm compile peepholes.mlir lowering.mlir -o all.pdlbc")]
pub(super) struct Compile {
    /// The patterns, merged into one matcher. Among equal benefits, the earlier file wins
    #[arg(required = true)]
    patterns: Vec<PathBuf>,
    /// Write the bytecode to FILE, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out where the patterns are written; their names stay
    #[arg(long)]
    strip: bool,
    #[command(flatten)]
    options: PatternOptions,
}

impl Compile {
    pub(super) fn run(self, session: &Session) -> Outcome {
        if self.output.is_none() && io::stdout().is_terminal() {
            return Err(Failure::usage("bytecode is not for a terminal", "name a file, as in `-o patterns.pdlbc`"));
        }
        let output = Output::result(session, self.output.as_deref())?;
        if let ([_, .., last], None) = (&self.patterns[..], &self.output)
            && has_extension(last, "pdlbc")
        {
            let name = last.display();
            return Err(Failure::usage(
                format!("`{name}` is among the patterns to compile"),
                format!("to write it, put `-o {name}`"),
            ));
        }
        let mut compiler = Compiler::with_dialects(session.dialects().clone()).strip(self.strip);
        let bytecode = session.timings.time(Step::Compile, || -> Outcome<_> {
            let paths = self.patterns.iter().chain(&self.options.with);
            Failure::any(paths.filter_map(|path| self.add(session, &mut compiler, path).err()))?;
            Ok(compiler.finish()?)
        })?;
        leave_to_the_system(compiler);
        output.write(|out| out.write_all(&bytecode))
    }

    fn add(&self, session: &Session, compiler: &mut Compiler, path: &Path) -> Outcome {
        match self.options.read(session, path)? {
            PatternFile::Text(source) => add_source(session, compiler, &source),
            PatternFile::Bytecode(_) => Err(Diagnostic::error(format!("`{}` is already compiled", name_of(path)))
                .with_help("compile its source instead, or run several compiled sets together with `apply --with`")
                .into()),
        }
    }
}
