//! Uses threads only where there is enough work to pay for waking them.

use rayon::prelude::*;

const MIN_ITEMS_FOR_THREADS: usize = 16;

/// Applies `work` to each item and returns the results in order. It suits small tasks of similar cost.
pub fn map<'i, T: Sync, R: Send>(
    items: &'i [T],
    work: impl Fn(&'i T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() < MIN_ITEMS_FOR_THREADS {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}

/// Does work that may itself be parallel, for a caller that holds a lock.
///
/// A thread of the usual pool takes up other tasks while it waits, and would hang if one of those wanted the same lock.
pub fn apart<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .expect("a thread can be started");
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_apart_runs_on_no_thread_of_the_usual_pool() {
        let threads = || {
            (0..1000)
                .into_par_iter()
                .map(|_| std::thread::current().id())
                .collect::<Vec<_>>()
        };
        let usual = rayon::broadcast(|_| std::thread::current().id());
        let (own, _) = rayon::join(|| apart(threads), || ());
        assert!(own.iter().all(|thread| !usual.contains(thread)));
    }
}
