//! Uses threads only where there is enough work to pay for waking them.

use rayon::prelude::*;

const MIN_ITEMS_FOR_THREADS: usize = 200;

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
