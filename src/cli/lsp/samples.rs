//! The sample inputs of a project, and what a lens says of a pattern's matches in them.

use std::path::PathBuf;
use std::sync::Arc;

use pdlvm_compiler::Diagnostic;
use pdlvm_compiler::pattern::{Condition, Pattern};
use pdlvm_ir::Dialects;

use super::project::{Project, Stamps, View};
use super::signatures::NATIVES;
use crate::cli::explain::Tallier;
use crate::cli::failure::Outcome;
use crate::cli::input::{Input, InputOptions};
use crate::cli::reading::files_under;
use crate::cli::session::Session;

pub(super) struct Samples {
    view: View,
    files: Stamps,
    inputs: Outcome<Vec<Input>>,
}

fn paths(project: &Project) -> impl Iterator<Item = PathBuf> {
    project.samples.iter().flat_map(|path| files_under(path, "mlir"))
}

impl Samples {
    pub(super) fn read(project: &Arc<Project>, dialects: &Dialects) -> Self {
        let (view, files) = (View::new(project, dialects), Stamps::now(paths(project)));
        let mut inputs = Vec::new();
        let read = files.paths().try_for_each(|path| {
            let keep = |input| {
                inputs.push(input);
                Ok(())
            };
            InputOptions::default().each_part(&view.session, path, keep).map(drop)
        });
        Self { view, files, inputs: read.map(|()| inputs) }
    }

    /// Whether reading them again would give the same.
    pub(super) fn serve(&self, project: &Arc<Project>, dialects: &Dialects) -> bool {
        self.view.is_of(project, dialects) && self.files == Stamps::now(paths(project))
    }

    /// What to say of each pattern, given as the copies that `for`s make of it. That is nothing if no samples are named.
    pub(super) fn titles<'p>(
        &mut self,
        patterns: impl Iterator<Item = &'p [Pattern]>,
    ) -> impl Iterator<Item = Option<String>> {
        let (session, has_samples) = (&self.view.session, !self.view.project.samples.is_empty());
        let mut tallier =
            self.inputs.as_mut().map(|inputs| Tallier::new(inputs)).map_err(|failure| failure.in_one_line());
        patterns.map(move |copies| {
            has_samples.then(|| match &mut tallier {
                Ok(tallier) => title(session, tallier, copies)
                    .unwrap_or_else(|failure| format!("cannot be tried on the samples: {}", failure.in_one_line())),
                Err(fault) => format!("cannot read the samples: {fault}"),
            })
        })
    }
}

fn title(session: &Session, tallier: &mut Tallier<'_>, copies: &[Pattern]) -> Outcome<String> {
    // The direct matcher knows natives by their names alone, and would run the standard one in place of such a body.
    let conditions = copies.iter().flat_map(|copy| &copy.conditions).flat_map(Condition::with_nested);
    let mut calls = conditions.filter_map(Condition::call);
    if let Some(call) = calls.find(|call| call.has_cpp_body && NATIVES.iter().any(|it| *it.name == *call.name)) {
        return Err(Diagnostic::error(format!("the body of `{}` is C++", call.name)).into());
    }
    let tallies = copies.iter().map(|copy| tallier.tally(copy, || session.natives())).collect::<Outcome<Vec<_>>>()?;
    let misses = tallies.iter().filter_map(|tally| tally.nearest_miss.as_ref());
    Ok(
        match (
            tallies.iter().map(|tally| tally.matches).sum::<usize>(),
            misses.min_by_key(|miss| miss.diagnostic.is_none()),
        ) {
            (0, Some(miss)) => format!("no match in the samples; {}", miss.summary),
            (1, _) => "1 match in the samples".to_owned(),
            (matches, _) => format!("{matches} matches in the samples"),
        },
    )
}
