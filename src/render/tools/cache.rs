//! Rendered output, kept by the content that it was rendered from. A cache that cannot be used is only slower.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::complaint::Complaint;
use super::tool::Tool;
use super::variance::ChangingKeys;
use crate::downloads::cache_file;
use crate::paths::has_extension;
use crate::render::materials::Materials;
use crate::yaml::StoredDocument;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
/// It changes whenever entries come to hold more or the parser reads a text differently, so that older ones are not used.
const FORMAT: u8 = 8;
const EXTENSION: &str = "render";

/// What a tool printed, or why it failed.
pub type ToolOutput = Result<Rendered, Complaint>;

/// It can hold the values of Secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rendered {
    /// In the cache it follows the rest.
    #[serde(skip)]
    pub yaml: Vec<u8>,
    /// Parsing would be a quarter of a warm run. None if the text cannot be parsed.
    pub documents: Option<Vec<StoredDocument>>,
    pub changing_keys: Vec<ChangingKeys>,
    /// The releases of helm, and of a kustomize that called it, by name.
    pub releases: Vec<(String, String)>,
}

impl Rendered {
    pub fn of(yaml: Vec<u8>) -> Self {
        Self {
            yaml,
            documents: None,
            changing_keys: Vec::new(),
            releases: Vec::new(),
        }
    }
}

/// Everything that decides a tool's output.
pub struct RenderKey<'a> {
    /// Each program that takes part.
    pub tools: &'a [Tool],
    /// The settings, as text.
    pub recipe: &'a str,
    pub materials: &'a Materials<'a>,
}

pub struct CacheEntry(PathBuf);

impl CacheEntry {
    pub fn of(folder: &Path, key: blake3::Hash) -> Self {
        Self(folder.join(format!("{key}.{EXTENSION}")))
    }

    /// None if there is no entry, or a damaged one.
    pub fn load(&self) -> Option<ToolOutput> {
        let mut bytes = cache_file::read(&self.0)?;
        let (output, yaml) = postcard::take_from_bytes::<ToolOutput>(&bytes).ok()?;
        bytes.drain(..bytes.len() - yaml.len());
        Some(output.map(|rendered| Rendered {
            yaml: bytes,
            ..rendered
        }))
    }

    /// Returns whether it was kept.
    pub fn store(&self, output: &ToolOutput) -> bool {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| remove_old_entries(self.0.parent().unwrap_or(Path::new("."))));
        let yaml = match output {
            Ok(rendered) => &rendered.yaml[..],
            Err(complaint) if complaint.is_repeatable => &[],
            Err(_) => return false,
        };
        postcard::to_allocvec(output)
            .is_ok_and(|header| cache_file::write(&self.0, &[&header, yaml]).is_ok())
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
        for tool in self.tools {
            write!(hasher, "{:?}", tool.version)?;
        }
        for (place, material) in &self.materials.files {
            write!(hasher, "{place:?} {}", material.bytes.hash())?;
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
