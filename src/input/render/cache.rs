//! Rendered output, kept by the content that it was rendered from. A cache that cannot be used is only slower.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use super::tool::{Complaint, ToolOutput};
use crate::input::paths::{has_extension, relative};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const EXTENSION: &str = "render";

/// The last byte of an entry says which of the two it holds.
const OUTPUT_MARK: u8 = b'+';
const COMPLAINT_MARK: u8 = b'-';

/// Everything that decides a tool's output.
#[derive(Debug)]
pub struct RenderKey<'a> {
    pub tool: &'a Path,
    /// The settings, as text.
    pub recipe: String,
    pub root: &'a Path,
    pub files: Vec<&'a Path>,
}

#[derive(Debug)]
pub struct CacheEntry(PathBuf);

impl CacheEntry {
    /// None if one of the files cannot be read.
    pub fn of(folder: &Path, key: &RenderKey) -> Option<Self> {
        let hash = key.hash().ok()?;
        Some(Self(folder.join(format!("{hash}.{EXTENSION}"))))
    }

    pub fn load(&self) -> Option<ToolOutput> {
        let mut bytes = fs::read(&self.0).ok()?;
        if bytes.pop()? == OUTPUT_MARK {
            return Some(Ok(bytes));
        }
        Some(Err(Complaint(String::from_utf8(bytes).ok()?)))
    }

    pub fn store(&self, output: &ToolOutput) -> io::Result<()> {
        static SWEEP: Once = Once::new();
        let folder = self.0.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        SWEEP.call_once(|| remove_old_entries(folder));
        // A temporary file is readable by its owner alone, which suits output that may hold Secrets.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        let (bytes, mark) = match output {
            Ok(bytes) => (&bytes[..], OUTPUT_MARK),
            Err(Complaint(text)) => (text.as_bytes(), COMPLAINT_MARK),
        };
        file.write_all(bytes)?;
        file.write_all(&[mark])?;
        file.persist(&self.0)?;
        Ok(())
    }
}

impl RenderKey<'_> {
    fn hash(&self) -> io::Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        let own_version = env!("CARGO_PKG_VERSION");
        let tool = self.tool.metadata()?;
        write!(
            hasher,
            "{own_version} {:?} {} {:?} {:?}",
            self.tool,
            tool.len(),
            tool.modified()?,
            self.recipe
        )?;
        for file in &self.files {
            write!(
                hasher,
                "{:?} {}",
                relative(file, self.root),
                blake3::hash(&fs::read(file)?)
            )?;
        }
        Ok(hasher.finalize())
    }
}

fn remove_old_entries(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let is_old = modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR));
        if is_old && has_extension(&entry.path(), EXTENSION) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
