//! What `prove` says of the patterns of one file. A verdict lasts while its pattern is the same, wherever that moves to.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use pdlvm_compiler::pattern::{Pattern, export};
use pdlvm_ir::Dialects;
use pdlvm_prove::{Prover, Solver, Verdict};

use super::project::{Project, Stamps, View};
use crate::cli::failure::Outcome;
use crate::cli::patterns::PatternOptions;

/// For each query. It is shorter than that of `prove`, because the patterns below wait for it.
const TIMEOUT: Duration = Duration::from_secs(5);
/// The worst first.
const ORDER: [&str; 4] = ["refuted", "unknown", "unsupported", "proved"];

pub(super) struct Verdicts {
    view: View,
    /// The files that give ops their meanings.
    files: Stamps,
    prover: Outcome<Prover>,
    /// By [`key`].
    known: HashMap<String, Verdict>,
}

/// All that a verdict depends on. A pattern that PDL cannot say goes by its parts and their places.
fn key(pattern: &Pattern) -> String {
    export::pdl(std::slice::from_ref(pattern), export::MAX_COPIES).unwrap_or_else(|_| format!("{pattern:?}"))
}

impl Verdicts {
    /// It keeps those of the `earlier` verdicts that still hold for some of the `patterns`.
    pub(super) fn new<'p>(
        project: &Arc<Project>,
        dialects: &Dialects,
        patterns: impl Iterator<Item = &'p Pattern>,
        earlier: Option<Self>,
    ) -> Self {
        if let Some(mut earlier) =
            earlier.filter(|it| it.prover.is_ok() && it.view.is_of(project, dialects) && it.files.are_current())
        {
            let known = patterns.filter_map(|pattern| earlier.known.remove_entry(&key(pattern))).collect();
            return Self { known, ..earlier };
        }
        // z3 gets a limit of its own, or it would run on if the editor ended the server meanwhile.
        let limit = format!("-T:{}", TIMEOUT.as_secs() + 1);
        let (view, solver) = (View::new(project, dialects), Solver::new("z3".as_ref(), &[limit.into()], TIMEOUT).ok());
        let prover = project.meaning.prover(&view.session, &PatternOptions::default()).map(|it| it.solver(solver));
        Self { files: Stamps::now(view.session.files.all_read()), view, prover, known: HashMap::new() }
    }

    /// Finds the verdict of `pattern`, and says whether that is news.
    pub(super) fn prove(&mut self, pattern: &Pattern) -> bool {
        let before = self.known.len();
        if let Ok(prover) = &self.prover {
            self.known.entry(key(pattern)).or_insert_with(|| prover.prove(pattern));
        }
        self.known.len() > before
    }

    /// What to say of a pattern, given as the copies that `for`s make of it.
    pub(super) fn title(&self, copies: &[Pattern]) -> String {
        if let Err(failure) = &self.prover {
            return format!("cannot read the meanings: {}", failure.in_one_line());
        }
        let verdicts = copies.iter().map(|copy| Some((copy, self.known.get(&key(copy))?)));
        let Some(mut verdicts) = verdicts.collect::<Option<Vec<_>>>() else { return "proving…".to_owned() };
        verdicts.sort_by_key(|(_, verdict)| ORDER.iter().position(|name| *name == verdict.name()));
        let counts = verdicts.chunk_by(|a, b| a.1.name() == b.1.name());
        let counts = Vec::from_iter(counts.map(|same| format!("{} {}", same.len(), same[0].1.name()))).join(", ");
        match verdicts[..] {
            [(_, Verdict::Proved)] => "proved".to_owned(),
            [(_, verdict)] => format!("{}: {verdict}", verdict.name()),
            [] | [(_, Verdict::Proved), ..] => counts,
            [(worst, verdict), ..] => format!("{counts}; {worst} {}: {verdict}", verdict.name()),
        }
    }
}
