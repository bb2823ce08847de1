//! Working with paths as text, without a look at the disk.

use std::path::{Component, Path, PathBuf};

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

/// Whether a real path is in the repository at `root`. Git's own folder is not, since it can hold credentials.
pub fn is_within(real_path: &Path, root: &Path) -> bool {
    let below_root = real_path.strip_prefix(root);
    below_root.is_ok_and(|below| below.iter().all(|part| !part.eq_ignore_ascii_case(".git")))
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}
