//! What the git generator of an ApplicationSet finds in a repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::repository::Repository;
use crate::argo::Remote;
use crate::argo::appset::GitFiles;
use crate::files::{FoundPath, Gap, Reach};
use crate::globs::{Dialect, Pattern, folder_before_wildcards};
use crate::paths::relative_text;
use crate::render::{Context, Demand, helm_values};

#[derive(Clone, Copy)]
pub struct GeneratorView<'a> {
    /// None for input that is in no folder, to which every repository is another one.
    pub repository: Option<&'a Repository<'a>>,
    pub context: &'a Context,
}

impl GeneratorView<'_> {
    /// The matches below the outermost root that has any. None for another repository that has not been fetched.
    fn matching<T>(
        self,
        url: &str,
        revision: &str,
        pattern: &str,
        find: impl Fn(&FoundPath) -> Vec<T>,
    ) -> Option<Vec<T>> {
        let repository = self.repository?;
        let mut roots = repository.roots_of(url);
        let download;
        if roots.is_empty() {
            download = self
                .context
                .download_for(&Remote::git(url, revision), Demand::GitSource)?;
            roots = std::slice::from_ref(&download.root);
        }
        let starts = roots
            .iter()
            .rev()
            .filter_map(|root| repository.find_under(root, folder_before_wildcards(pattern)));
        Some(
            starts
                .map(|start| find(&start))
                .find(|found| !found.is_empty())
                .unwrap_or_default(),
        )
    }

    /// The files that a commit holds below `start`, and its submodules that are not checked out.
    fn committed(self, start: &FoundPath) -> (BTreeSet<PathBuf>, Vec<PathBuf>) {
        let list = start
            .tree(&self.context.files)
            .list(&start.path, Reach::Subfolders);
        let absent = list
            .gaps
            .into_iter()
            .filter(|(_, gap)| *gap == Gap::NotCheckedOut);
        (list.files, absent.map(|(path, _)| path).collect())
    }
}

impl GitFiles for GeneratorView<'_> {
    /// Git has no empty directory, and Argo CD passes over hidden ones.
    fn directories(&self, url: &str, revision: &str, pattern: &str) -> Option<Vec<String>> {
        let glob = Pattern::new(pattern, Dialect::GoPath);
        self.matching(url, revision, pattern, |start| {
            let (files, absent) = self.committed(start);
            let mut parents: Vec<&Path> = files
                .iter()
                .chain(&absent)
                .filter_map(|file| file.parent())
                .collect();
            parents.dedup();
            let above_files = parents.into_iter().flat_map(Path::ancestors);
            let submodules = absent
                .iter()
                .filter(|path| start.tree(&self.context.files).is_folder(path))
                .map(PathBuf::as_path);
            let folders: BTreeSet<_> = above_files
                .chain(submodules)
                .filter(|folder| folder.starts_with(&start.root))
                .collect();
            let names = folders
                .into_iter()
                .map(|folder| relative_text(folder, &start.root));
            names
                .filter(|name| {
                    name.split('/')
                        .all(|part| !part.is_empty() && !part.starts_with('.'))
                        && glob.matches(name)
                })
                .collect()
        })
    }

    fn files(
        &self,
        url: &str,
        revision: &str,
        pattern: &str,
    ) -> Option<Vec<(String, Option<Value>)>> {
        let dialect = if self.context.setup.has_new_file_globbing() {
            Dialect::DoubleStar
        } else {
            Dialect::GitPathspec
        };
        let glob = Pattern::new(pattern.trim_start_matches("./"), dialect);
        self.matching(url, revision, pattern, |start| {
            let mut found = Vec::new();
            for file in self.committed(start).0 {
                let name = relative_text(&file, &start.root);
                if glob.matches(&name) {
                    found.push((
                        name,
                        helm_values::of_file(
                            &FoundPath {
                                path: file,
                                ..start.clone()
                            },
                            self.context,
                        ),
                    ));
                }
            }
            found
        })
    }
}
