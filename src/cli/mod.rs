//! The command line, as a library, so that a user's own tool can add natives and dialects to it.
//!
//! Each command has a module with its arguments and a `run`. Results go to standard output or `-o`, whole or not at
//! all, and everything else goes to standard error.

mod apply;
mod attribution;
mod bench;
mod check;
mod compile;
mod config;
mod cpp;
mod dialect;
mod disasm;
mod expectations;
mod explain;
mod external;
mod failure;
mod files;
mod fmt;
mod fuzz;
mod input;
mod lsp;
mod matches;
mod natives;
mod output;
mod panics;
mod parallel;
mod patterns;
mod pdll;
mod print;
mod prove;
mod reading;
mod session;
mod spelling;
mod split;
mod timings;
mod via;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, value_parser};
use pdl_vm::Natives;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Dialects, Module, OpSyntax};

use config::{Choice, Config};
use failure::Outcome;
use files::{Content, Purpose};
use output::Output;
use session::{AddNatives, Session};
use via::Via;

/// A compiler and virtual machine for MLIR's pattern language, PDL.
#[derive(Parser)]
#[command(
    name = "pdlvm",
    version,
    arg_required_else_help = true,
    after_help = "\
PATTERNS is PDL or pdl_interp text, a .pdll file, a compiled .pdlbc, or a shipped set such as std:arith.
A file named `-` is standard input.

Exit codes: 0 done, 1 bad input or a failed rewrite, 2 wrong usage, 3 the patterns did not converge.

Example:
  pdlvm apply patterns.pdll input.mlir -o output.mlir"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Apply(apply::Apply),
    Compile(compile::Compile),
    Match(matches::Match),
    Print(print::Print),
    Explain(explain::Explain),
    Check(check::Check),
    Prove(prove::Prove),
    Bench(bench::Bench),
    Disasm(disasm::Disasm),
    Fuzz(fuzz::Fuzz),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Natives(natives::ListNatives),
    Dialect(dialect::Dialect),
    /// Write a script that completes these commands in a shell
    #[command(after_help = "Example:\n  pdlvm completions bash > ~/.local/share/bash-completion/completions/pdlvm")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Apply(command) => command.run(session),
            Self::Compile(command) => command.run(session),
            Self::Match(command) => command.run(session),
            Self::Print(command) => command.run(session),
            Self::Explain(command) => command.run(session),
            Self::Check(command) => command.run(session),
            Self::Prove(command) => command.run(session),
            Self::Bench(command) => command.run(session),
            Self::Disasm(command) => command.run(session),
            Self::Fuzz(command) => command.run(session),
            Self::Fmt(command) => command.run(session),
            Self::Lsp(command) => command.run(session),
            Self::Natives(command) => command.run(session),
            Self::Dialect(command) => command.run(session),
            Self::Completions { shell } => {
                // The generator panics if its writer fails, so it gets one that cannot.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut grammar(), session.program_name(), &mut script);
                Output::result(session, None)?.write(|out| out.write_all(&script))
            }
        }
    }
}

fn grammar() -> clap::Command {
    with_shared_options(Arguments::command())
}

/// Parses a plain call of a command that builds run often, without the time that it takes to set up all the others.
/// Anything else, and every mistake, is left to the whole [`grammar`], which would give the same matches.
fn parse_common(arguments: &[OsString]) -> Option<ArgMatches> {
    let command = match arguments.get(1)?.to_str()? {
        "apply" => apply::Apply::augment_args(clap::Command::new("apply")),
        "match" => matches::Match::augment_args(clap::Command::new("match")),
        "print" => print::Print::augment_args(clap::Command::new("print")),
        _ => return None,
    };
    let may_lack_dash =
        |argument: &OsString| matches!(argument.as_encoded_bytes(), [b'-', next, _, ..] if *next != b'-');
    if arguments.iter().any(may_lack_dash) {
        return None;
    }
    with_shared_options(clap::Command::new("pdlvm").subcommand(command)).try_get_matches_from(arguments).ok()
}

/// Adds the options that go before or after any command. Clap's own global options would drop a `--dialect` before the
/// command when another follows it.
fn with_shared_options(command: clap::Command) -> clap::Command {
    let file = |name| Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf));
    let options = [
        file("dialect").action(ArgAction::Append).help("Load a dialect definition; repeat as needed"),
        file("timings").help("Write the time that each step took, as JSON"),
        file("via").value_name("PROGRAM").help(
            "Have your own mlir-opt read, verify and print IR, for syntax that only it knows; quote it with its arguments",
        ),
        file("config").help("Use FILE in place of the pdlvm.toml that is found upwards from the input"),
        Arg::new("no-config").long("no-config").action(ArgAction::SetTrue).help("Use no pdlvm.toml"),
    ];
    command
        .args(options.map(|option| option.help_heading("Options of every command")))
        .mut_subcommands(with_shared_options)
}

/// What was given before the command, and after each of its words.
fn levels(matches: &ArgMatches) -> impl Iterator<Item = &ArgMatches> {
    std::iter::successors(Some(matches), |level| level.subcommand().map(|(_, inner)| inner))
}

/// The paths that an option or an argument has in whichever command, in the order given.
fn shared_values<'a>(matches: &'a ArgMatches, name: &'a str) -> impl Iterator<Item = &'a PathBuf> {
    levels(matches).flat_map(move |level| level.try_get_many(name).into_iter().flatten().flatten())
}

/// The `pdlvm.toml` of this run, if it has one.
fn read_config(session: &Session, command: &Command, matches: &ArgMatches) -> Outcome<Option<Config>> {
    let paths = |name| Vec::<&Path>::from_iter(shared_values(matches, name).map(PathBuf::as_path));
    let path = match command {
        // The server has one for each file that it is asked about.
        Command::Natives(_) | Command::Completions { .. } | Command::Fmt(_) | Command::Lsp(_) => None,
        _ => session.config.for_run(&[paths("input"), paths("inputs")].concat(), &paths("patterns"))?,
    };
    path.map(|path| Config::read(session, &path)).transpose()
}

/// Whether any command has an option of this name.
fn has_option(command: &clap::Command, name: &str) -> bool {
    let is_it = |option: &Arg| {
        option.get_long() == Some(name) || option.get_all_aliases().is_some_and(|all| all.contains(&name))
    };
    ["help", "version"].contains(&name)
        || command.get_arguments().any(is_it)
        || command.get_subcommands().any(|inner| has_option(inner, name))
}

/// Gives a second dash to each option that is spelled with one, as LLVM's tools allow and lit tests do.
fn add_dashes(grammar: &clap::Command, arguments: &mut [OsString]) {
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let text = argument.to_string_lossy();
        let name = text.strip_prefix('-').and_then(|rest| rest.split('=').next());
        if name.is_some_and(|name| has_option(grammar, name)) {
            *argument = OsString::from_iter(["-".as_ref(), argument.as_os_str()]);
        }
    }
}

/// The whole `pdlvm` command line, to which a tool of your own can add natives and dialects.
///
/// ```no_run
/// use pdlvm::ir::{Module, Op};
///
/// fn main() -> std::process::ExitCode {
///     pdlvm::CommandLine::new()
///         .dialect("toy.dialect", "pdlvm-dialect 1\nop toy.done\n  traits terminator\n")
///         .natives(|natives| {
///             natives.constraint("has_regions", |ir: &Module, op: Op| !ir.regions(op).is_empty());
///         })
///         .run()
/// }
/// ```
#[derive(Default)]
#[must_use]
pub struct CommandLine {
    natives: Vec<AddNatives>,
    dialects: Vec<Source>,
    /// The built-in dialects, with the syntax that was added.
    syntaxes: Dialects,
}

impl CommandLine {
    /// The command line with the standard natives and the built-in dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `add` add natives to the standard ones, or replace or remove some.
    ///
    /// It is called for each run over an input, on that run's thread, so a native's state starts afresh each time.
    pub fn natives(mut self, add: impl Fn(&mut Natives<'static, Module>) + Sync + 'static) -> Self {
        self.natives.push(Box::new(add));
        self
    }

    /// Adds the text of a `.dialect` file, which messages will call `name`.
    pub fn dialect(mut self, name: &str, definition: &str) -> Self {
        self.dialects.push(Source::new(name, definition));
        self
    }

    /// Has `syntax` read and write the custom form of the op called `op_name`, where no format can.
    pub fn syntax(mut self, op_name: &str, syntax: impl OpSyntax + 'static) -> Self {
        self.syntaxes.add_syntax(op_name, syntax);
        self
    }

    /// Runs the command that the process was given.
    ///
    /// This is meant to be all of `main`: it sets the panic hook, and leaves memory for the system to free.
    pub fn run(self) -> ExitCode {
        self.run_with(std::env::args_os())
    }

    /// Like [`Self::run`], with these arguments. The first is the program's name.
    pub fn run_with(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let mut arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
        let parsed = parse_common(&arguments).map(Ok).unwrap_or_else(|| {
            let grammar = grammar();
            add_dashes(&grammar, &mut arguments);
            grammar.try_get_matches_from(&arguments)
        });
        let mut session = Session::new(arguments, self.natives.leak(), self.syntaxes);
        let (arguments, matches) =
            match parsed.and_then(|matches| Ok((Arguments::from_arg_matches(&matches)?, matches))) {
                Ok(parsed) => parsed,
                Err(error) => {
                    let _ = error.print();
                    return ExitCode::from(error.exit_code() as u8);
                }
            };
        let outcome = panics::catch("pdlvm", || {
            let purpose = Purpose { content: "the timings", option: "--timings" };
            let timings =
                shared_values(&matches, "timings").last().map(|path| Output::text(&session, Some(path), purpose));
            let timings = timings.transpose()?;
            session.config = match shared_values(&matches, "config").last() {
                _ if levels(&matches).any(|level| level.get_flag("no-config")) => Choice::None,
                Some(named) => Choice::Named(named.clone()),
                None => Choice::Nearest,
            };
            let config = read_config(&session, &arguments.command, &matches)?;
            session.include.extend(config.iter().flat_map(|config| config.include.clone()));
            // An import may be about to write a file that is listed among the dialects.
            let config = config.filter(|_| !matches!(arguments.command, Command::Dialect(_)));
            if let Some(command) = shared_values(&matches, "via").last() {
                session.set_via(Via::new(command)?);
            } else if let Some(via) = config.as_ref().and_then(Config::via) {
                session.set_via(via);
            }
            for definition in &self.dialects {
                session.load_dialect(definition)?;
            }
            if let Some(config) = config {
                config.load_dialects(&session, &Vec::from_iter(shared_values(&matches, "include").cloned()))?;
            }
            for path in shared_values(&matches, "dialect") {
                if path.extension().is_none() && !reading::is_standard_stream(path) && !path.exists() {
                    let error = Diagnostic::error(format!("there is no file `{}`", path.display()));
                    return Err(error.with_help("`--dialect` takes a file that `pdlvm dialect import` wrote").into());
                }
                session.load_dialect(&reading::read_text(&session, path, Content::Dialect)?)?;
            }
            let ran = arguments.command.run(&session);
            session.check_extensions();
            session.check_dialects().and(ran)?;
            timings.map_or(Ok(()), |output| session.timings.write(&output))
        });
        outcome.map_or_else(|failure| failure.report(&session), |()| ExitCode::SUCCESS)
    }
}
