//! Rewrites many inputs at once. The results and the messages do not depend on the number of threads.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::ProgressBar;
use pdlvm_compiler::Diagnostic;

use crate::cli::failure::{Failure, Outcome, reason};
use crate::cli::files::{Content, Purpose};
use crate::cli::output::Output;
use crate::cli::panics;
use crate::cli::print::Pipeline;
use crate::cli::reading::{is_standard_stream, name_of};
use crate::cli::session::Session;

/// That of a main thread, so that what can be read alone can be read here.
const STACK_SIZE: usize = 8 << 20;
/// How many failed inputs the last line names.
const NAMED_FAILURES: usize = 10;

/// An input, and where its result goes.
pub(super) struct Job<'a> {
    from: &'a Path,
    to: Output,
}

/// Gives each input its own file in `folder`.
pub(super) fn plan<'a>(
    session: &Session,
    pipeline: &Pipeline,
    inputs: &'a [PathBuf],
    folder: &Path,
) -> Outcome<Vec<Job<'a>>> {
    let mut taken = HashMap::new();
    let job = |from: &'a PathBuf| {
        let Some(name) = from.file_name().filter(|_| !is_standard_stream(from)) else {
            let message = format!("`{}` has no file name to give its result", name_of(from));
            return Err(Failure::usage(message, "rewrite it by itself, with `-o FILE`"));
        };
        let to = folder.join(name);
        match taken.insert(name, from) {
            None => {
                session.files.note_read(from, Content::Input)?;
                let purpose = Purpose { option: "--out-dir", ..Purpose::RESULT };
                Ok(Job { from, to: pipeline.claim(session, Some(&to), purpose, Some(from))? })
            }
            Some(other) => Err(Failure::usage(
                format!("`{}` and `{}` would both be written to `{}`", other.display(), from.display(), to.display()),
                "rewrite them in separate runs, each with its own `--out-dir`",
            )),
        }
    };
    inputs.iter().map(job).collect()
}

/// Does every job, even after one has failed.
pub(super) fn run(
    jobs: &[Job<'_>],
    folder: &Path,
    threads: Option<NonZeroUsize>,
    rewrite: impl Fn(&Path, &Output) -> Outcome + Sync,
) -> Outcome {
    std::fs::create_dir_all(folder).map_err(|error| {
        Diagnostic::error(format!("cannot create the folder `{}`: {}", folder.display(), reason(&error)))
    })?;
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let failures: Vec<OnceLock<Failure>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let (next, progress) = (AtomicUsize::new(0), ProgressBar::new(jobs.len() as u64));
    let work = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (job, slot) in positions.map_while(|position| jobs.get(position).zip(failures.get(position))) {
            if let Err(failure) = panics::catch("pdlvm", || rewrite(job.from, &job.to)) {
                slot.get_or_init(|| failure);
            }
            progress.inc(1);
        }
    };
    progress.tick();
    thread::scope(|scope| {
        for _ in 1..threads.min(jobs.len()) {
            // If the system has no more threads to give, the others do this one's share.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        }
        work();
    });
    progress.finish_and_clear();

    let failed = jobs.iter().zip(failures).filter_map(|(job, slot)| Some((name_of(job.from), slot.into_inner()?)));
    let (names, failures): (Vec<String>, Vec<Failure>) = failed.unzip();
    Failure::any(failures).map_err(|failure| {
        let named = names[..names.len().min(NAMED_FAILURES)].join(", ");
        let more = if names.len() > NAMED_FAILURES { ", ..." } else { "" };
        failure.and(Diagnostic::error(format!("no result for {} of {} inputs: {named}{more}", names.len(), jobs.len())))
    })
}
