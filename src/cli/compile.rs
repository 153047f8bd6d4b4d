//! `pdlvm compile`: any number of pattern files to one `.pdlbc`, to plain PDL, or to C++ for the MLIR host.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use pdlvm_compiler::{Compiler, Diagnostic};

use super::cpp;
use super::failure::{Failure, Outcome};
use super::files::Purpose;
use super::output::Output;
use super::patterns::{PatternFile, PatternOptions, add_text};
use super::print::leave_to_the_system;
use super::reading::{has_extension, name_of};
use super::session::Session;
use super::timings::Step;

/// Compile patterns to bytecode, which loads at once; natives need not be known yet
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm compile peepholes.pdll lowering.mlir -o all.pdlbc")]
pub(super) struct Compile {
    /// The patterns, merged into one matcher. Among equal benefits, the earlier file wins
    #[arg(required = true)]
    patterns: Vec<PathBuf>,
    /// Write the result to FILE, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "bytecode")]
    emit: Form,
    /// Write a rule for make or ninja to FILE, with each file that the output depends on
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
    /// Leave out where the patterns are written; their names stay
    #[arg(long)]
    strip: bool,
    /// Leave out the definitions of ops, which then must be given when the bytecode is used
    #[arg(long)]
    strip_definitions: bool,
    #[command(flatten)]
    options: PatternOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// A .pdlbc file
    Bytecode,
    /// Plain PDL, which MLIR reads
    Pdl,
    /// C++ for a compiler that is built on MLIR: the bytecode, and the natives that PDLL gives a body
    Cpp,
}

impl Compile {
    pub(super) fn run(self, session: &Session) -> Outcome {
        if self.emit == Form::Bytecode && self.output.is_none() && io::stdout().is_terminal() {
            return Err(Failure::usage("bytecode is not for a terminal", "name a file, as in `-o patterns.pdlbc`"));
        }
        let output = Output::result(session, self.output.as_deref())?;
        let purpose = Purpose { content: "the dependencies", option: "--depfile" };
        let depfile = self.depfile.as_deref().map(|path| Output::text(session, Some(path), purpose)).transpose()?;
        if let ([_, .., last], None) = (&self.patterns[..], &self.output)
            && has_extension(last, "pdlbc")
        {
            let name = last.display();
            return Err(Failure::usage(
                format!("`{name}` is among the patterns to compile"),
                format!("to write it, put `-o {name}`"),
            ));
        }
        let mut compiler = self.options.compiler(session).strip(self.strip).strip_definitions(self.strip_definitions);
        let content = session.timings.time(Step::Compile, || -> Outcome<_> {
            let paths = self.patterns.iter().chain(&self.options.with);
            Failure::any(paths.filter_map(|path| self.add(session, &mut compiler, path).err()))?;
            Ok(match self.emit {
                Form::Bytecode => compiler.finish()?,
                Form::Pdl => compiler.to_pdl()?.into(),
                Form::Cpp => cpp::write(session, &compiler)?.into(),
            })
        })?;
        leave_to_the_system(compiler);
        if let Some((depfile, target)) = depfile.zip(self.output.as_deref()) {
            depfile.write(|out| out.write_all(rule(target, &session.files.all_read()).as_bytes()))?;
        }
        output.write(|out| out.write_all(&content))
    }

    fn add(&self, session: &Session, compiler: &mut Compiler, path: &Path) -> Outcome {
        match self.options.read(session, path)? {
            PatternFile::Text(text) => add_text(session, compiler, &text),
            PatternFile::Bytecode(_) => Err(Diagnostic::error(format!("`{}` is already compiled", name_of(path)))
                .with_help("compile its source instead, or run several compiled sets together with `apply --with`")
                .into()),
        }
    }
}

/// The rule that `target` depends on `files`. Each of those gets an empty rule, so that make goes on when one is gone.
fn rule(target: &Path, files: &[PathBuf]) -> String {
    let escape = |path: &Path| {
        let name = path.to_string_lossy().replace('$', "$$");
        [' ', '#', ':'].iter().fold(name, |name, special| name.replace(*special, &format!("\\{special}")))
    };
    let names = Vec::from_iter(files.iter().map(|file| escape(file)));
    let empty_rules = String::from_iter(names.iter().map(|name| format!("{name}:\n")));
    format!("{}: {}\n{empty_rules}", escape(target), names.join(" "))
}
