//! The settings that hold for a file: those of the server's flags, and of the file's `pdlvm.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use pdlvm_compiler::Diagnostic;
use pdlvm_ir::Dialects;

use super::Lsp;
use crate::cli::config::Config;
use crate::cli::failure::Outcome;
use crate::cli::prove::MeaningOptions;
use crate::cli::session::Session;

/// Some files as they were at one time. It differs from a later one if any has been saved, made or removed since.
#[derive(PartialEq, Eq)]
pub(super) struct Stamps(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Stamps {
    pub(super) fn now(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        Self(paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect())
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|entry| &entry.0)
    }

    pub(super) fn are_current(&self) -> bool {
        *self == Self::now(self.paths().cloned())
    }
}

pub(super) struct Project {
    /// It has the dialects, and all folders of includes.
    pub(super) session: Session,
    pub(super) samples: Vec<PathBuf>,
    pub(super) meaning: MeaningOptions,
    /// What is wrong with the settings. The file is then read without some or all of them.
    pub(super) faults: Vec<Diagnostic>,
    /// The `pdlvm.toml` and the definitions.
    pub(super) files: Stamps,
}

impl Project {
    /// `flags` is the session of the command line, whose dialects and `--via` win over those of the `config`.
    pub(super) fn new(flags: &Session, options: &Lsp, config: Outcome<Option<PathBuf>>) -> Self {
        let (mut session, mut samples) = (flags.fork(flags.bare_dialects.clone()), Vec::new());
        session.include.clone_from(&options.include);
        let configured = config.and_then(|path| {
            let Some(path) = path else { return Ok(()) };
            let config = Config::read(&session, &path)?;
            session.include.extend(config.include.clone());
            samples.clone_from(&config.samples);
            if let Some(via) = config.via().filter(|_| session.via.is_none()) {
                session.set_via(via);
            }
            config.load_dialects(&session, &[])
        });
        let loaded = flags.dialect_files().iter().try_for_each(|file| session.load_dialect(file));
        let faults = configured.and(loaded).err().map(|failure| failure.diagnostics().to_vec()).unwrap_or_default();
        let files = Stamps::now(session.files.all_read().into_iter().chain(flags.files.all_read()));
        Self { session, samples, meaning: options.meaning.clone(), faults, files }
    }
}

/// A project as one file sees it, whose includes may add to the dialects.
pub(super) struct View {
    pub(super) project: Arc<Project>,
    pub(super) session: Session,
    dialects: Dialects,
}

impl View {
    pub(super) fn new(project: &Arc<Project>, dialects: &Dialects) -> Self {
        let mut session = project.session.fork(dialects.clone());
        session.include.clone_from(&project.session.include);
        Self { project: project.clone(), session, dialects: dialects.clone() }
    }

    /// Whether a new one of these would be the same.
    pub(super) fn is_of(&self, project: &Arc<Project>, dialects: &Dialects) -> bool {
        Arc::ptr_eq(&self.project, project) && self.dialects.texts().eq(dialects.texts())
    }
}
