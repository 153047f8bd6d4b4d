//! Rewrites many inputs at once. The results and the messages do not depend on the number of threads.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pdlvm_compiler::Diagnostic;

use crate::cli::failure::{Failure, Outcome};
use crate::cli::files::{Content, Purpose};
use crate::cli::output::{Output, create_folder};
use crate::cli::print::Pipeline;
use crate::cli::reading::{is_standard_stream, name_of};
use crate::cli::session::Session;
use crate::cli::{panics, parallel};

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
    create_folder(folder)?;
    let failures = parallel::map(jobs, threads, |job| panics::catch("pdlvm", || rewrite(job.from, &job.to)).err());
    let failed = jobs.iter().zip(failures).filter_map(|(job, failure)| Some((name_of(job.from), failure?)));
    let (names, failures): (Vec<String>, Vec<Failure>) = failed.unzip();
    Failure::any(failures).map_err(|failure| {
        let named = names[..names.len().min(NAMED_FAILURES)].join(", ");
        let more = if names.len() > NAMED_FAILURES { ", ..." } else { "" };
        failure.and(Diagnostic::error(format!("no result for {} of {} inputs: {named}{more}", names.len(), jobs.len())))
    })
}
