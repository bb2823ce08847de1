//! Working with paths, and giving them the names that the user knows them by.

use std::path::{Component, Path, PathBuf};

use crate::yaml::InputError;

#[derive(Clone, Debug)]
pub struct Namer {
    working_folder: PathBuf,
    /// The root of the git repository that the first input is in.
    repository: Option<PathBuf>,
    copy: Option<RevisionCopy>,
}

/// A temporary folder that holds a repository as it is at some revision.
#[derive(Clone, Debug)]
struct RevisionCopy {
    folder: PathBuf,
    original: PathBuf,
    revision: String,
}

impl Namer {
    pub fn new(working_folder: PathBuf, repository: Option<PathBuf>) -> Self {
        Self {
            working_folder,
            repository,
            copy: None,
        }
    }

    /// A namer for the files in `folder`, which holds the repository `original` at a revision.
    pub(super) fn for_copy(&self, folder: PathBuf, original: PathBuf, revision: &str) -> Self {
        let revision = revision.into();
        Self {
            copy: Some(RevisionCopy {
                folder,
                original,
                revision,
            }),
            ..self.clone()
        }
    }

    pub(super) fn copy_root(&self) -> Option<&Path> {
        Some(&self.copy.as_ref()?.folder)
    }

    /// The path in the working tree that `path` is, or is a copy of.
    pub(super) fn original(&self, path: &Path) -> PathBuf {
        if let Some(copy) = &self.copy
            && let Ok(inside) = path.strip_prefix(&copy.folder)
        {
            return copy.original.join(inside);
        }
        path.into()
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
        match &self.copy {
            Some(copy) => format!("{}:{}", copy.revision, self.unit_name(path)),
            None => self.unit_name(path),
        }
    }

    /// The name without a revision, by which the units of two revisions are matched.
    pub(super) fn unit_name(&self, path: &Path) -> String {
        let mut path = self.original(path);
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

/// The way from the folder `base` to `path`, both absolute.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// A [`relative`] path as git and kustomize write it on every system.
pub fn relative_text(path: &Path, base: &Path) -> String {
    relative(path, base).to_string_lossy().replace('\\', "/")
}

/// `path` without its `.` and `..`, resolved as text.
pub fn normalized(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if !clean.ends_with("..") && clean.pop() => {}
            _ => clean.push(part),
        }
    }
    clean
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension == wanted)
}

/// Whether Argo CD would read a file with this name as manifests.
pub fn is_manifest_name(path: &Path) -> bool {
    ["yaml", "yml", "json"]
        .iter()
        .any(|extension| has_extension(path, extension))
}

/// Whether the name is that of a manifest, also in capitals or with an ending such as `.disabled` after it.
pub fn may_be_yaml(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.contains(".yaml") || name.contains(".yml") || name.ends_with(".json")
}
