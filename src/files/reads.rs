//! Tells whether a result that was worked out from one snapshot holds for another.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use foldhash::HashSet;

use super::snapshot::{FileRead, Question, Snapshot};
use crate::memo::locked;

/// All that was asked of one snapshot in the course of some work.
pub struct Reads {
    snapshot: Snapshot,
    reads: HashSet<FileRead>,
}

impl Reads {
    /// Does the work on a clone of the snapshot that notes each read.
    pub fn during<T>(snapshot: &Snapshot, work: impl FnOnce(Snapshot) -> T) -> (T, Self) {
        let log = Arc::new(Mutex::default());
        let mut logging = snapshot.clone();
        logging.log = Some(log.clone());
        let result = work(logging);
        let reads = std::mem::take(&mut *locked(&log));
        (
            result,
            Self {
                snapshot: snapshot.clone(),
                reads,
            },
        )
    }

    /// Whether each of them has the same answer in the other snapshot.
    pub fn hold_in(&self, other: &Snapshot) -> bool {
        self.snapshot.is_same(other)
            || self
                .reads
                .iter()
                .all(|read| is_answered_alike(read, [&self.snapshot, other]))
    }

    /// The files whose content was read, sorted.
    pub fn files(&self) -> Arc<[PathBuf]> {
        let of_content = self
            .reads
            .iter()
            .filter(|read| read.question == Question::Content);
        let mut files: Vec<PathBuf> = of_content.map(|read| read.path.clone()).collect();
        files.sort();
        files.into()
    }
}

fn is_answered_alike(
    FileRead {
        question,
        root,
        path,
    }: &FileRead,
    snapshots: [&Snapshot; 2],
) -> bool {
    let [one, other] = snapshots.map(|snapshot| snapshot.tree(root));
    if one.is_download() && Arc::ptr_eq(&one.files.disk, &other.files.disk) {
        return true;
    }
    match *question {
        Question::Target => one.target(path) == other.target(path),
        Question::Content => match (one.read(path), other.read(path)) {
            (Ok(first), Ok(second)) => first.hash() == second.hash(),
            _ => false,
        },
        Question::Entries => one.entries(path) == other.entries(path),
        Question::Listing(reach) => one.list(path, reach) == other.list(path, reach),
        Question::AbsentSubmodule => one.absent_submodule(path) == other.absent_submodule(path),
    }
}
