//! Decides which repository addresses mean the folder that is being linted, and resolves paths in it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::argo::Remote;
use crate::argo::application::{is_default_branch, repository_id};
use crate::files::FoundPath;
use crate::globs::folder_before_wildcards;
use crate::opaque;
use crate::paths::normalized;
use crate::programs::git;
use crate::render::{Context, Demand};
use crate::text::is_templated;

/// The repository that a linted folder is in.
pub struct Repository<'a> {
    /// Where its paths may start: the linted folder, and each of its parents up to the git root.
    roots: Vec<PathBuf>,
    context: &'a Context,
    /// The [`repository_id`] of each git remote.
    remotes: OnceLock<Vec<String>>,
    tags: OnceLock<Vec<String>>,
    /// By [`repository_id`].
    evidence: HashMap<String, Evidence>,
}

/// How many of the paths that Applications name at one address are in this folder.
#[derive(Clone, Copy, Default)]
struct Evidence {
    present: usize,
    missing: usize,
}

/// What comes of looking for a path of a git repository at a revision.
pub enum Lookup {
    /// It is in the working tree, or in a folder that the user mapped.
    Local(FoundPath),
    Downloaded(FoundPath, Remote),
    /// It does not exist. With the download that shows it, if one does.
    Missing(Option<Remote>),
    NotFetched(Remote),
}

impl<'a> Repository<'a> {
    pub fn new(folder: &Path, context: &'a Context) -> Self {
        let git_root = git::root_of(folder);
        let top = git_root.unwrap_or(folder.into());
        let parents = folder
            .ancestors()
            .skip(1)
            .take_while(|parent| parent.starts_with(&top));
        Self {
            roots: std::iter::once(folder)
                .chain(parents)
                .map(PathBuf::from)
                .collect(),
            context,
            remotes: OnceLock::new(),
            tags: OnceLock::new(),
            evidence: HashMap::default(),
        }
    }

    /// The outermost root. Nothing outside it is read.
    pub fn top(&self) -> &Path {
        self.roots
            .last()
            .expect("the linted folder is always a root")
    }

    pub fn linted_folder(&self) -> &Path {
        &self.roots[0]
    }

    /// Counts an Application's path for or against its address being this repository.
    pub fn observe(&mut self, url: &str, path: &str) {
        if is_whole_repository(path) || is_templated(path) {
            return;
        }
        let is_in_submodule = || {
            self.context
                .tree(self.top())
                .absent_submodule(&self.top().join(path))
                .is_some()
        };
        let is_present = self.has(path) || is_in_submodule();
        let evidence = self.evidence.entry(repository_id(url)).or_default();
        if is_present {
            evidence.present += 1;
        } else {
            evidence.missing += 1;
        }
    }

    /// Counts a git generator's pattern for its address. A pattern need not match anything, so none counts against it.
    pub fn observe_pattern(&mut self, url: &str, pattern: &str) {
        let start = folder_before_wildcards(pattern.trim_start_matches("./"));
        let id = repository_id(url);
        if start != "." && self.has(start) && !self.evidence.contains_key(&id) {
            self.evidence.entry(id).or_default().present += 1;
        }
    }

    fn has(&self, path: &str) -> bool {
        self.roots
            .iter()
            .any(|root| self.find_under(root, path).is_some())
    }

    /// The path `relative` to one of the roots, if it exists and stays below that.
    pub fn find_under(&self, root: &Path, relative: impl AsRef<Path>) -> Option<FoundPath> {
        let boundary = if self.roots.iter().any(|own| own == root) {
            self.top()
        } else {
            root
        };
        let path = self.context.tree(boundary).find(root, relative)?;
        path.starts_with(root).then(|| FoundPath {
            boundary: boundary.into(),
            root: root.into(),
            path,
        })
    }

    /// The submodule that `path` lies in, if that is not checked out.
    pub fn absent_submodule(&self, url: &str, path: &str) -> Option<PathBuf> {
        let tree = self.context.tree(self.top());
        let mut roots = self.roots_of(url).iter();
        roots.find_map(|root| tree.absent_submodule(&normalized(&root.join(path))))
    }

    fn remotes(&self) -> &[String] {
        self.remotes.get_or_init(|| {
            let urls = git::remotes(self.top());
            urls.iter().map(|url| repository_id(url)).collect()
        })
    }

    /// Whether a revision of this repository is taken never to change. `v1.2` may name a branch or a tag, so git is
    /// asked. A tag without a number, such as `stable`, moves.
    pub fn is_pinned(&self, remote: &Remote) -> bool {
        let is_numbered_tag = |revision: &str| {
            revision.contains(|character: char| character.is_ascii_digit())
                && self
                    .tags
                    .get_or_init(|| git::tags(self.top()))
                    .iter()
                    .any(|tag| tag == revision)
        };
        remote.is_pinned() || remote.version().is_some_and(is_numbered_tag)
    }

    /// Where the paths of the repository at `url` may start. Empty for one that is neither this one nor mapped.
    pub fn roots_of(&self, url: &str) -> &[PathBuf] {
        let id = repository_id(url);
        if let Some(folder) = self.context.options.mapped_folder(url) {
            std::slice::from_ref(folder)
        } else if self.remotes().contains(&id) || self.seems_to_be(&id) {
            &self.roots
        } else {
            &[]
        }
    }

    /// A cluster may reach this repository by another address than any remote, such as a mirror's.
    fn seems_to_be(&self, id: &str) -> bool {
        let is_remote_in_use = self
            .remotes()
            .iter()
            .any(|remote| self.evidence.contains_key(remote));
        let evidence = self.evidence.get(id).copied().unwrap_or_default();
        let is_namesake = evidence.missing == 0
            && self
                .remotes()
                .iter()
                .any(|remote| remote.rsplit('/').next() == id.rsplit('/').next());
        (!is_remote_in_use || is_namesake || opaque::is_opaque(id))
            && evidence.present > 0
            && evidence.present >= evidence.missing
    }

    /// The working tree stands for every branch that has the path, since a commit may be meant for any of them. It also
    /// stands for a tag or a commit that has not been fetched.
    pub fn look_up(&self, url: &str, revision: &str, path: &str) -> Lookup {
        let remote = Remote::git(url, revision);
        let local = self.find(url, path);
        let is_ours = !self.roots_of(url).is_empty();
        let is_settled =
            self.context.options.mapped_folder(url).is_some() || !self.is_pinned(&remote);
        match local {
            Some(found) if is_settled => return Lookup::Local(found),
            None if is_ours && is_default_branch(revision) => return Lookup::Missing(None),
            _ => {}
        }
        let demand = if local.is_some() {
            Demand::Refinement
        } else {
            Demand::GitSource
        };
        match (self.context.download_for(&remote, demand), local) {
            (Some(download), _) => match self.find_under(&download.root, path) {
                Some(found) => Lookup::Downloaded(found, remote),
                None if self
                    .context
                    .tree(&download.root)
                    .absent_submodule(&download.root.join(path))
                    .is_some() =>
                {
                    Lookup::NotFetched(remote)
                }
                None => Lookup::Missing(Some(remote)),
            },
            (None, Some(found)) => Lookup::Local(found),
            (None, None) => Lookup::NotFetched(remote),
        }
    }

    /// The outermost root comes first, as that is where Argo CD starts a path.
    pub fn find(&self, url: &str, path: &str) -> Option<FoundPath> {
        self.roots_of(url)
            .iter()
            .rev()
            .find_map(|root| self.find_under(root, path))
    }

    /// A folder beside a missing `path` that this may be a misspelling of.
    pub fn nearest(&self, url: &str, path: &str) -> Option<String> {
        let (parent, name) = path
            .trim_end_matches('/')
            .rsplit_once('/')
            .unwrap_or((".", path));
        let mut siblings = Vec::new();
        for folder in self
            .roots_of(url)
            .iter()
            .filter_map(|root| self.find_under(root, parent))
        {
            let entries = folder.tree(&self.context.files).entries(&folder.path);
            siblings.extend(
                entries
                    .keys()
                    .filter_map(|name| name.to_str().map(String::from)),
            );
        }
        siblings.sort();
        let nearest = crate::text::nearest(name, siblings.iter().map(String::as_str))?;
        Some(if parent == "." {
            nearest.into()
        } else {
            format!("{parent}/{nearest}")
        })
    }
}

fn is_whole_repository(path: &str) -> bool {
    matches!(path, "." | "./")
}
