//! `pdlvm prove`: shows that each pattern keeps a program's meaning, or gives an input on which it does not.

mod report;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pdlvm_compiler::Diagnostic;
use pdlvm_prove::{Meanings, Prover, Solver};

use super::failure::{Exit, Failure, Outcome};
use super::output::Output;
use super::parallel;
use super::patterns::{Model, PatternOptions};
use super::session::Session;
use report::Report;

/// Prove that patterns keep a program's meaning, or find an input on which they do not
#[derive(Args)]
#[command(after_help = "\
Each pattern is proved, refuted, unknown or unsupported. The exit code is 1 only if one is refuted.

Examples:
  pdlvm prove patterns.pdll
  pdlvm prove patterns.pdll --dialect toy.dialect --meaning toy-to-arith.pdll --json")]
pub(super) struct Prove {
    /// The patterns, as PDL or PDLL
    #[arg(required = true)]
    patterns: Vec<PathBuf>,
    /// Only this pattern; an unnamed one goes by FILE:LINE. Repeat as needed
    #[arg(long = "pattern", value_name = "NAME")]
    names: Vec<String>,
    /// The SMT solver, which is given a file in SMT-LIB; quote it with its arguments [default: z3]
    #[arg(long, value_name = "PROGRAM")]
    solver: Option<String>,
    /// Only look for counterexamples, with no solver
    #[arg(long, conflicts_with = "solver")]
    no_solver: bool,
    /// Give up on a query after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Write each counterexample into DIR
    #[arg(long, value_name = "DIR", default_value = "counterexamples")]
    out_dir: PathBuf,
    /// Prove N patterns at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    meaning: MeaningOptions,
    #[command(flatten)]
    options: PatternOptions,
}

/// The options of every command that needs to know what ops mean.
#[derive(Args, Clone)]
pub(super) struct MeaningOptions {
    /// Give your own ops the meaning of what the patterns in FILE lower them to; repeat as needed
    #[arg(long, value_name = "FILE")]
    meaning: Vec<PathBuf>,
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it must be a number of seconds above zero")
}

impl MeaningOptions {
    /// A prover with no solver. Patterns that were loaded before may have added to the dialects that it knows.
    pub(super) fn prover(&self, session: &Session, options: &PatternOptions) -> Outcome<Prover> {
        let mut patterns = Vec::new();
        for path in &self.meaning {
            let (set, compiler) = options.load_set(session, path)?;
            let own = compiler.map_or_else(Vec::new, |compiler| compiler.into_patterns());
            if own.len() < set.program.patterns().len() {
                return Err(is_compiled(&path.display().to_string()));
            }
            patterns.extend(own);
        }
        Ok(Prover::new(session.dialects()).meanings(Meanings::new(patterns)?))
    }
}

fn is_compiled(name: &str) -> Failure {
    Diagnostic::error(format!("`{name}` holds compiled patterns, which do not keep their shape"))
        .with_help("give the PDL or PDLL source that they were made from")
        .into()
}

impl Prove {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let (_, model): (_, Model) = self.options.load_with_model(session, &self.patterns)?;
        if let Some(name) = &model.first_opaque {
            return Err(is_compiled(name));
        }
        let is_chosen = model.choose(&self.names)?;
        let chosen = Vec::from_iter(model.patterns.iter().zip(is_chosen).filter(|it| it.1).map(|it| it.0));
        let prover = self.meaning.prover(session, &self.options)?.solver(self.find_solver(session)?);
        let verdicts = parallel::map(&chosen, self.jobs, |pattern| prover.prove(pattern));
        let report = Report::new(session, chosen.into_iter().zip(verdicts), &self.out_dir)?;
        Output::result(session, None)?.write(|out| match self.json {
            true => writeln!(out, "{:#}", report.to_json()),
            false => report.write(out),
        })?;
        if report.has_refuted() { Err(Failure::new(Exit::Failed, [])) } else { Ok(()) }
    }

    fn find_solver(&self, session: &Session) -> Outcome<Option<Solver>> {
        const HOW_TO_GET: &str = "install z3 (`apt install z3`, `brew install z3` or `pip install z3-solver`), or name \
                                  a solver for SMT-LIB with `--solver PROGRAM`";
        let Some(command) = &self.solver else {
            let solver = (!self.no_solver).then(|| Solver::find(self.timeout));
            if let Some(None) = solver {
                let note = Diagnostic::note("there is no `z3` on the PATH, so patterns can be refuted, but few proved");
                session.report(&note.with_help(HOW_TO_GET));
            }
            return Ok(solver.flatten());
        };
        let words = Vec::from_iter(shlex::split(command).into_iter().flatten().map(OsString::from));
        let (program, arguments) =
            words.split_first().ok_or_else(|| Failure::usage("`--solver` names no program", HOW_TO_GET))?;
        let solver = Solver::new(program, arguments, self.timeout).map_err(|reason| {
            Diagnostic::error(format!("cannot use `{command}` as a solver: {reason}")).with_help(HOW_TO_GET)
        })?;
        Ok(Some(solver))
    }
}
