//! Chooses and runs a driver, and words why it stopped.

use clap::{Args, ValueEnum, value_parser};
use pdl_vm::{ApplyError, Greedy, Limit, Listener, Matcher, Summary, Walk};
use pdlvm_compiler::Diagnostic;
use pdlvm_ir::{Location, Module, Op};

use super::conversion::ConversionOptions;
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::input::Input;
use crate::cli::patterns::Patterns;

/// How many of the patterns that loop get their line quoted.
const QUOTED_PATTERNS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Driver {
    /// Rewrite and erase dead ops until nothing changes
    Greedy,
    /// Try each op once, inner ops first
    Walk,
    /// Try each op once, outer ops first, and join values of different types with casts
    Convert,
}

/// The options of every command that rewrites.
#[derive(Args)]
#[command(next_help_heading = "Driver")]
pub(crate) struct DriverOptions {
    /// Where and how often patterns are tried
    #[arg(long, value_enum, default_value_t = Driver::Greedy)]
    driver: Driver,
    /// Have the greedy driver start from the first op, not the last
    #[arg(long)]
    top_down: bool,
    /// Fail if the greedy driver's Nth pass still changes something [default: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_iterations: Option<u32>,
    /// Fail after N rewrites [default: a million, and 20 more for each op]
    #[arg(long, value_name = "N")]
    pub(crate) max_rewrites: Option<u64>,
    /// Merge equal constants and equal ops that touch no memory, while rewriting
    #[arg(long)]
    cse: bool,
    #[command(flatten)]
    pub(super) conversion: ConversionOptions,
}

impl DriverOptions {
    /// Refuses an option that the chosen driver would ignore.
    pub(crate) fn check(&self) -> Outcome {
        self.conversion.check(self.driver == Driver::Convert)?;
        let greedy_only = [(self.top_down, "--top-down"), (self.max_iterations.is_some(), "--max-iterations")];
        match greedy_only.iter().find(|option| option.0 && self.driver != Driver::Greedy) {
            Some((_, option)) => Err(Failure::usage(
                format!("`{option}` is for the greedy driver only"),
                "leave it out: the other drivers make one pass, in a fixed order",
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn converts(&self) -> bool {
        self.driver == Driver::Convert
    }

    pub(super) fn erases_dead_ops(&self) -> bool {
        self.driver == Driver::Greedy
    }

    /// Rewrites the ops in `root`.
    pub(crate) fn run(
        &self,
        matcher: &mut Matcher<'_, Module>,
        module: &mut Module,
        root: Op,
        listener: Option<&mut dyn Listener<Module>>,
    ) -> Result<Summary, ApplyError<Location>> {
        // The drivers have these methods in common, but no trait.
        macro_rules! run {
            ($driver:expr) => {{
                let driver = self.max_rewrites.into_iter().fold($driver, |driver, limit| driver.max_rewrites(limit));
                driver.cse(self.cse).run_with(matcher, module, root, listener)
            }};
        }
        match self.driver {
            Driver::Greedy => {
                run!(
                    self.max_iterations.into_iter().fold(Greedy::new().top_down(self.top_down), Greedy::max_iterations)
                )
            }
            Driver::Convert => run!(self.conversion.driver(module.context_mut())),
            Driver::Walk => run!(Walk::new()),
        }
    }
}

/// `error`, with its places in the patterns and in the input.
pub(crate) fn driver_failure(error: &ApplyError<Location>, patterns: &Patterns, input: &Input) -> Failure {
    let diagnostic = Diagnostic::error(error);
    match error {
        ApplyError::Rewrite { pattern, location, cause, .. } => {
            let diagnostic = patterns.point_at_pattern(diagnostic, pattern, "");
            let diagnostic = input.point(diagnostic, *location, "it matched here");
            cause.help().into_iter().fold(diagnostic, Diagnostic::with_help).into()
        }
        ApplyError::Match { location, cause, .. } => {
            cause.help().into_iter().fold(input.point(diagnostic, *location, ""), Diagnostic::with_help).into()
        }
        ApplyError::NotConverged { limit, patterns: firing, .. } => {
            let point = |diagnostic, pattern| patterns.point_at_pattern(diagnostic, pattern, "still firing");
            let flag = if matches!(limit, Limit::Iterations(_)) { "--max-iterations" } else { "--max-rewrites" };
            let mut diagnostic = firing.iter().take(QUOTED_PATTERNS).fold(diagnostic, point);
            diagnostic = diagnostic.with_note(format!("while rewriting `{}`", input.source.name()));
            if !firing.is_empty() {
                diagnostic =
                    diagnostic.with_help("look for a pattern that matches its own result, or undoes another's");
            }
            let help = format!("if they only need longer, raise the limit with `{flag} N`");
            Failure::new(Exit::NotConverged, [diagnostic.with_help(help)])
        }
        ApplyError::Illegal { location, others, .. } => {
            let more = (*others > 0).then(|| format!("{} illegal ops remain in all", others + 1));
            let diagnostic = more.into_iter().fold(input.point(diagnostic, *location, ""), Diagnostic::with_note);
            diagnostic
                .with_help("add a pattern that converts it; an op that a pattern creates is converted only with `--convert-new-ops`")
                .into()
        }
        ApplyError::IllegalType { location, others, .. } => {
            let more = (*others > 0).then(|| format!("illegal types remain at {} ops in all", others + 1));
            more.into_iter().fold(input.point(diagnostic, *location, ""), Diagnostic::with_note).into()
        }
        _ => diagnostic.into(),
    }
}
