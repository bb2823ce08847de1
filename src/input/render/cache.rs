//! Rendered output, kept by the content that it was rendered from. A cache that cannot be used is only slower.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use super::{Job, Output};
use crate::input::files::relative;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Entry(PathBuf);

impl Entry {
    pub fn of(folder: &Path, job: &Job) -> Option<Self> {
        let (mut hasher, tool) = (blake3::Hasher::new(), job.tool.metadata().ok()?);
        let version = env!("CARGO_PKG_VERSION");
        write!(
            hasher,
            "{version} {:?} {} {:?} {:?}",
            job.tool,
            tool.len(),
            tool.modified().ok()?,
            job.recipe
        )
        .ok()?;
        for file in &job.files {
            write!(
                hasher,
                "{:?} {}",
                relative(file, job.base),
                blake3::hash(&fs::read(file).ok()?)
            )
            .ok()?;
        }
        Some(Self(folder.join(format!("{}.render", hasher.finalize()))))
    }

    pub fn load(&self) -> Option<Output> {
        let mut bytes = fs::read(&self.0).ok()?;
        Some(if bytes.pop()? == b'+' {
            Ok(bytes)
        } else {
            Err(String::from_utf8(bytes).ok()?)
        })
    }

    pub fn store(&self, output: &Output) {
        static SWEEP: Once = Once::new();
        let Some(folder) = self
            .0
            .parent()
            .filter(|folder| fs::create_dir_all(folder).is_ok())
        else {
            return;
        };
        SWEEP.call_once(|| remove_old(folder));
        let (bytes, mark) = output.as_ref().map_or_else(
            |message| (message.as_bytes(), b"-"),
            |bytes| (&bytes[..], b"+"),
        );
        // A temporary file is readable by its owner alone, which suits output that may hold Secrets.
        if let Ok(mut file) = tempfile::NamedTempFile::new_in(folder)
            && file
                .write_all(bytes)
                .and_then(|()| file.write_all(mark))
                .is_ok()
        {
            file.persist(&self.0).ok();
        }
    }
}

fn remove_old(folder: &Path) {
    let is_old = |path: &PathBuf| {
        path.metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    for old in entries
        .filter(|path| path.extension().is_some_and(|it| it == "render"))
        .filter(is_old)
    {
        fs::remove_file(old).ok();
    }
}
