//! Rendered output, kept by the content that it was rendered from. A cache that cannot be used is only slower.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use super::complaint::ToolOutput;
use crate::input::obtain::Materials;
use crate::input::paths::has_extension;
use crate::input::sealed;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
/// It changes whenever entries come to hold more, so that older ones are not taken for complete.
const FORMAT: u8 = 2;
const EXTENSION: &str = "render";

/// The last byte of an entry says which of the two it holds.
const OUTPUT_MARK: u8 = b'+';
const COMPLAINT_MARK: u8 = b'-';

/// Everything that decides a tool's output.
#[derive(Debug)]
pub struct RenderKey<'a> {
    /// Each program that takes part.
    pub tools: &'a [PathBuf],
    /// The settings, as text.
    pub recipe: &'a str,
    pub materials: &'a Materials<'a>,
}

#[derive(Debug)]
pub struct CacheEntry(PathBuf);

impl CacheEntry {
    pub fn of(folder: &Path, key: blake3::Hash) -> Self {
        Self(folder.join(format!("{key}.{EXTENSION}")))
    }

    /// None if there is no entry, or a damaged one.
    pub fn load(&self) -> Option<ToolOutput> {
        let mut bytes = sealed::read(&self.0)?;
        match bytes.pop()? {
            OUTPUT_MARK => Some(Ok(bytes)),
            _ => Some(Err(serde_json::from_slice(&bytes).ok()?)),
        }
    }

    /// Returns whether it was kept.
    pub fn store(&self, output: &ToolOutput) -> bool {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| remove_old_entries(self.0.parent().unwrap_or(Path::new("."))));
        match output {
            Ok(bytes) => sealed::write(&self.0, &[bytes, &[OUTPUT_MARK]]).is_ok(),
            Err(complaint) => {
                let keep =
                    |text: Vec<u8>| sealed::write(&self.0, &[&text, &[COMPLAINT_MARK]]).is_ok();
                complaint.is_repeatable && serde_json::to_vec(complaint).is_ok_and(keep)
            }
        }
    }
}

impl RenderKey<'_> {
    pub fn hash(&self) -> io::Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        write!(
            hasher,
            "{} {FORMAT} {:?}",
            env!("CARGO_PKG_VERSION"),
            self.recipe
        )?;
        // A tool's file stands for its version, so that a warm run starts no program.
        for tool in self.tools {
            let file = tool.canonicalize()?;
            let metadata = file.metadata()?;
            write!(
                hasher,
                "{file:?} {} {:?}",
                metadata.len(),
                metadata.modified()?
            )?;
        }
        for (place, material) in &self.materials.files {
            write!(hasher, "{place:?} {}", blake3::hash(&material.bytes))?;
        }
        Ok(hasher.finalize())
    }
}

fn remove_old_entries(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let is_old = modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR));
        if is_old && has_extension(&entry.path(), EXTENSION) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}
