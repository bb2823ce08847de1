//! Finds kustomize or helm, and tells one version of it from another.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use regex_lite::Regex;

use crate::programs::process::{self, Exit};
use crate::programs::scratch::Scratch;
use crate::yaml::{ErrorKind, InputError};

const VERSION_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// A text that changes with its version.
    pub version: String,
    release: Arc<OnceLock<Option<String>>>,
}

impl Tool {
    /// The first of `names` that is on PATH.
    pub fn find(names: &[&'static str]) -> Result<Self, InputError> {
        let name = names[0];
        let error = |cause: String| InputError::new(name, cause).of_kind(ErrorKind::MissingTool);
        let Some(path) = names.iter().find_map(|name| process::find_on_path(name)) else {
            let page = if name == "helm" {
                "helm.sh/docs/intro/install"
            } else {
                "kubectl.docs.kubernetes.io/installation/kustomize"
            };
            return Err(error(format!(
                "is not on PATH, and this repository needs it; install it as https://{page} says, or \
                 pass --no-render to check only plain manifests"
            )));
        };
        let version = version_of(&path).map_err(|cause| error(cause.to_string()))?;
        Ok(Self {
            path,
            version,
            release: Arc::default(),
        })
    }

    /// Its name, and its release as in `3.19.4`. It has to be started for that, so a warm run takes this from the cache.
    pub fn release(&self) -> Option<(String, String)> {
        let release = self.release.get_or_init(|| {
            let printed = printed_version(&self.path).ok()??;
            Some(
                Regex::new(r"v(\d+\.\d+\.\d+)")
                    .ok()?
                    .captures(&String::from_utf8_lossy(&printed))?[1]
                    .into(),
            )
        });
        Some((
            self.path.file_stem()?.to_string_lossy().into(),
            release.clone()?,
        ))
    }
}

/// A program's own file stands for its version, so that a warm run starts nothing. A version manager's shim, which is a
/// script or a link to the manager, has to be asked.
fn version_of(path: &Path) -> io::Result<String> {
    let file = path.canonicalize()?;
    let metadata = file.metadata()?;
    let of_file = format!("{file:?} {} {:?}", metadata.len(), metadata.modified()?);
    let mut start = Vec::new();
    std::fs::File::open(&file)?
        .take(2)
        .read_to_end(&mut start)?;
    if start != b"#!" && file.file_stem() == path.file_stem() {
        return Ok(of_file);
    }

    // If it cannot say, the render fails too, and says why.
    Ok(printed_version(path)?.map_or(of_file.clone(), |printed| {
        format!("{of_file} {}", blake3::hash(&printed))
    }))
}

fn printed_version(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // It runs where a render does. In the repository, a file could choose the program behind the shim.
    let scratch = Scratch::new()?;
    let mut command = Command::new(path);
    command.current_dir(scratch.path()).arg("version");
    if path.file_stem().is_some_and(|name| name == "kubectl") {
        command.arg("--client");
    }
    Ok(match process::render(command, VERSION_TIMEOUT)? {
        Exit::Succeeded(printed) => Some(printed),
        Exit::Failed(_) => None,
    })
}
