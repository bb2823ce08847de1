//! Which files a source answers for, whether or not it could be read. What no source claims is reported by itself.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::files::{FileKind, Tree};

#[derive(Clone, Default)]
pub struct Claims {
    /// The files and source folders that are part of a source, and so are no unit of their own.
    owned: HashSet<PathBuf>,
    /// The folders of which a source may use any file.
    covered: HashSet<PathBuf>,
}

impl Claims {
    pub fn own(&mut self, path: impl Into<PathBuf>) {
        self.owned.insert(path.into());
    }

    pub fn own_all(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.owned.extend(paths);
    }

    pub fn cover(&mut self, folder: impl Into<PathBuf>) {
        self.covered.insert(folder.into());
    }

    /// Covers what helm renders of a chart without being asked.
    pub fn cover_chart(&mut self, tree: Tree, chart: &Path) {
        self.cover(chart.join("templates"));
        self.cover(chart.join("crds"));
        let dependencies = chart.join("charts");
        for (name, kind) in tree.entries(&dependencies).iter() {
            let is_passed_over = name.to_string_lossy().starts_with(['_', '.']);
            if !is_passed_over && *kind == FileKind::Folder {
                self.cover_chart(tree, &dependencies.join(name));
            }
        }
    }

    pub fn add(&mut self, other: Self) {
        self.owned.extend(other.owned);
        self.covered.extend(other.covered);
    }

    pub fn owned(&self) -> impl Iterator<Item = &PathBuf> {
        self.owned.iter()
    }

    pub fn owns(&self, path: &Path) -> bool {
        self.owned.contains(path)
    }

    pub fn accounts_for(&self, path: &Path) -> bool {
        self.owns(path) || path.ancestors().any(|above| self.covered.contains(above))
    }
}
