//! Gives paths the names that the user knows them by.

use std::path::{Path, PathBuf};

use crate::paths::{normalized, relative, relative_text};
use crate::yaml::InputError;

#[derive(Clone)]
pub struct Namer {
    working_folder: PathBuf,
    /// The root of the git repository that the first input is in.
    repository: Option<PathBuf>,
    /// The revision that the files are of, unless they are those being judged.
    pub(super) revision: Option<String>,
}

impl Namer {
    pub fn new(working_folder: PathBuf, repository: Option<PathBuf>) -> Self {
        Self {
            working_folder,
            repository,
            revision: None,
        }
    }

    /// A path that the user gave, made absolute without a look at the disk.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        normalized(&self.working_folder.join(path))
    }

    pub fn relative_to_working_folder(&self, path: &Path) -> String {
        relative_text(path, &self.working_folder)
    }

    /// The name of a file or folder, with its revision if it is not of the working tree.
    pub fn name(&self, path: &Path) -> String {
        match &self.revision {
            Some(revision) => format!("{revision}:{}", self.unit_name(path)),
            None => self.unit_name(path),
        }
    }

    /// The name without a revision, by which the units of two revisions are matched.
    pub fn unit_name(&self, path: &Path) -> String {
        let mut path = path.to_path_buf();
        if self.is_near(&path) {
            path = relative(&path, &self.working_folder);
        }
        match with_slashes(&path) {
            name if name.is_empty() => ".".into(),
            // The root of an absolute path is a part of its own.
            name => name.replacen("//", "/", 1),
        }
    }

    /// Whether the path is in the working folder or beside it, so that it reads better as a relative one.
    fn is_near(&self, path: &Path) -> bool {
        match self.working_folder.parent() {
            Some(parent) if parent.parent().is_some() => path.starts_with(parent),
            _ => path.starts_with(&self.working_folder),
        }
    }

    /// Turns a name that is relative to the working folder into one that is relative to the repository's root.
    pub fn in_repository(&self, name: &str) -> String {
        let path = self.absolute(Path::new(name));
        if let Some(root) = &self.repository
            && let Ok(inside) = path.strip_prefix(root)
            && path.exists()
        {
            return with_slashes(inside);
        }
        name.into()
    }
}

fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

pub fn working_folder() -> Result<PathBuf, InputError> {
    Path::new(".")
        .canonicalize()
        .map_err(|error| InputError::new(".", error))
}
