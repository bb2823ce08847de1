//! Uses threads only where there is enough work to pay for waking them.

use rayon::prelude::*;

const WORTH_THREADS: usize = 200;

/// For small, even pieces of work. The results are in the order of the items.
pub fn map<'i, T: Sync, R: Send>(
    items: &'i [T],
    work: impl Fn(&'i T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() < WORTH_THREADS {
        items.iter().map(work).collect()
    } else {
        items.par_iter().map(work).collect()
    }
}
