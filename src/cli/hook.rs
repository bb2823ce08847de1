//! Decides whether a commit is worth linting. Order belongs to a whole Application, so the changed files only
//! decide whether the repository is linted, never what is.

use std::path::{Path, PathBuf};

use super::config;
use crate::input::{find_kustomization, git, is_manifest_name, read_source};

pub fn can_affect_a_sync(changed: &[PathBuf]) -> bool {
    let is_source_folder =
        |folder: &Path| find_kustomization(folder).is_some() || folder.join("Chart.yaml").is_file();
    let is_manifest = |file: &Path| {
        read_source(file, String::new()).map_or(true, |source| source.text().contains("apiVersion"))
    };
    let matters = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_prose =
            name.ends_with(".md") || file.starts_with(".github") || name.starts_with(".pre-commit");
        let is_settings = name == config::FILE_NAMES[0]
            || name.starts_with(".argocd-source")
            || name.contains("values")
            || name.contains("baseline");
        !is_prose
            && ((is_manifest_name(file) && (is_settings || is_manifest(file)))
                || file.ancestors().skip(1).any(is_source_folder))
    };
    changed.iter().any(matters) || git::deletes_manifest(Path::new("."))
}
