//! The line above each pattern: its verdict from `prove`, and how it fares on the project's sample inputs.
//!
//! One thread of its own does this work and sends the responses, so nothing else waits for it. An edit abandons what was
//! asked before it. A verdict is kept for as long as its pattern means the same, wherever in the file that moves to.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::request::{CodeLensRefresh, CodeLensRequest, Request as _};
use lsp_types::{CodeLens, Command, Range, Uri};
use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::Dialects;

use super::analysis::Analysis;
use super::project::Project;
use super::samples::Samples;
use super::verdicts::Verdicts;
use super::wire::{self, Refusal};
use crate::cli::panics;

/// How long proofs go on before an editor that can ask again is told to.
const REFRESH_AFTER: Duration = Duration::from_secs(1);
/// As much as the main thread has, since patterns nest as deep here.
const STACK_SIZE: usize = 8 << 20;

pub(super) struct Lenses {
    /// Whether the editor asks again when it is told to. If not, a response waits for all its proofs.
    pub(super) can_refresh: bool,
    jobs: Sender<Job>,
    /// By URI. The jobs for a document go on only while its entry lives.
    wanted: HashMap<String, Arc<()>>,
}

struct Job {
    /// Until it has its response.
    id: Option<RequestId>,
    uri: String,
    /// Each pattern as it is written, with the copies that the `for`s around it make.
    patterns: Vec<(Range, Vec<Pattern>)>,
    project: Arc<Project>,
    dialects: Dialects,
    can_refresh: bool,
    wanted: Weak<()>,
}

impl Lenses {
    pub(super) fn new() -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let mut worker = Worker::default();
            for mut job in queue {
                let refusal = match panics::catch("pdlvm", || Ok(worker.run(&mut job))) {
                    Ok(_) => Refusal(ErrorCode::ContentModified, "the text has changed".to_owned()),
                    Err(failure) => {
                        worker = Worker::default();
                        Refusal::internal(&job.project.session, &failure)
                    }
                };
                if let Some(id) = job.id {
                    wire::refuse(id, refusal);
                }
            }
        })?;
        Ok(Self { can_refresh: false, jobs, wanted: HashMap::new() })
    }

    pub(super) fn ask(&mut self, id: RequestId, analysis: &Analysis) {
        let mut own = Vec::from_iter(analysis.file.patterns.iter().filter(|pattern| analysis.is_own(&pattern.source)));
        own.sort_by_key(|pattern| pattern.site.span.start);
        let patterns = own.chunk_by(|a, b| a.site.span == b.site.span).map(|copies| {
            let head = &copies[0].site.span;
            (analysis.text.range(head.start as usize..head.end as usize), copies.iter().copied().cloned().collect())
        });
        let uri = analysis.text.uri.as_str().to_owned();
        // The thread outlives every panic in a job.
        let _ = self.jobs.send(Job {
            id: Some(id),
            patterns: patterns.collect(),
            project: analysis.project.clone(),
            dialects: analysis.record.dialects.clone(),
            can_refresh: self.can_refresh,
            wanted: Arc::downgrade(self.wanted.entry(uri.clone()).or_default()),
            uri,
        });
    }

    pub(super) fn abandon(&mut self, uri: &Uri) {
        self.wanted.remove(uri.as_str());
    }

    /// Has the editor ask again, if it can.
    pub(super) fn refresh(&self) {
        if self.can_refresh {
            ask_for_refresh();
        }
    }
}

fn ask_for_refresh() {
    wire::send(Request::new(wire::new_id(), CodeLensRefresh::METHOD.to_owned(), ()));
}

#[derive(Default)]
struct Worker {
    samples: Option<Samples>,
    /// By URI.
    verdicts: HashMap<String, Verdicts>,
}

impl Worker {
    /// `None` if the job is abandoned.
    fn run(&mut self, job: &mut Job) -> Option<()> {
        job.wanted.upgrade()?;
        let samples = self.samples.take().filter(|samples| samples.serve(&job.project, &job.dialects));
        let samples = self.samples.insert(samples.unwrap_or_else(|| Samples::read(&job.project, &job.dialects)));
        let matches = samples.titles(job.patterns.iter().map(|it| &it.1[..]));
        let matches = matches.map(|title| job.wanted.upgrade().map(|_| title)).collect::<Option<Vec<_>>>()?;

        let all = job.patterns.iter().flat_map(|it| &it.1);
        let verdicts = Verdicts::new(&job.project, &job.dialects, all, self.verdicts.remove(&job.uri));
        let verdicts = self.verdicts.entry(job.uri.clone()).or_insert(verdicts);
        if job.can_refresh {
            job.respond(verdicts, &matches);
        }
        let (start, mut has_news) = (Instant::now(), false);
        for pattern in job.patterns.iter().flat_map(|it| &it.1) {
            job.wanted.upgrade()?;
            has_news |= verdicts.prove(pattern);
            if job.can_refresh && has_news && start.elapsed() > REFRESH_AFTER {
                break;
            }
        }
        job.respond(verdicts, &matches);
        (job.can_refresh && has_news).then(ask_for_refresh)
    }
}

impl Job {
    /// Does nothing the second time.
    fn respond(&mut self, verdicts: &Verdicts, matches: &[Option<String>]) {
        let Some(id) = self.id.take() else { return };
        let lenses = self.patterns.iter().zip(matches).flat_map(|((range, copies), matches)| {
            let lens =
                |title| CodeLens { range: *range, command: Some(Command::new(title, String::new(), None)), data: None };
            [verdicts.title(copies)].into_iter().chain(matches.clone()).map(lens)
        });
        wire::respond::<CodeLensRequest>(id, Ok(Some(lenses.collect())));
    }
}
