//! Does independent jobs on several threads, and shows the progress on a terminal.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::ProgressBar;

/// That of a main thread, so that what can be done alone can be done here.
const STACK_SIZE: usize = 8 << 20;

/// What `work` gives for each job, in their order. By default there is a thread for each processor.
pub(crate) fn map<J: Sync, T: Send + Sync>(
    jobs: &[J],
    threads: Option<NonZeroUsize>,
    work: impl Fn(&J) -> T + Sync,
) -> Vec<T> {
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let results: Vec<OnceLock<T>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let (next, progress) = (AtomicUsize::new(0), ProgressBar::new(jobs.len() as u64));
    let take_jobs = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (job, result) in positions.map_while(|position| jobs.get(position).zip(results.get(position))) {
            result.get_or_init(|| work(job));
            progress.inc(1);
        }
    };
    progress.tick();
    thread::scope(|scope| {
        for _ in 1..threads.min(jobs.len()) {
            // If the system has no more threads to give, the others do this one's share.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, take_jobs);
        }
        take_jobs();
    });
    progress.finish_and_clear();
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
