//! Decides which repository addresses mean the folder that is being linted, and resolves paths in it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use globset::GlobBuilder;
use serde_json::Value;
use walkdir::WalkDir;

use super::files::{Namer, normalized, read_source, relative_text};
use super::{Options, git};
use crate::argo::application::repository_id;
use crate::argo::appset;
use crate::yaml::{self, Schemas};

pub struct Repository<'r> {
    /// The linted folder and its parents, up to the git root.
    bases: Vec<PathBuf>,
    options: &'r Options,
    namer: &'r Namer,
    remotes: OnceLock<Vec<String>>,
    /// For each address, how many of its paths are here and how many are not.
    evidence: HashMap<String, (usize, usize)>,
}

/// `path` under `base`, unless it leaves it.
pub fn inside(base: &Path, path: &str) -> Option<PathBuf> {
    let joined = normalized(&base.join(path));
    (joined.starts_with(base)
        && joined
            .canonicalize()
            .is_ok_and(|real| real.starts_with(base)))
    .then_some(joined)
}

impl<'r> Repository<'r> {
    pub fn new(folder: &Path, options: &'r Options, namer: &'r Namer) -> Self {
        let root = namer
            .copy_root()
            .map(Path::to_path_buf)
            .or_else(|| git::root_of(folder))
            .unwrap_or(folder.into());
        let bases = folder
            .ancestors()
            .take_while(|base| base.starts_with(&root) || *base == folder)
            .map(Path::to_path_buf)
            .collect();
        Self {
            bases,
            options,
            namer,
            remotes: OnceLock::new(),
            evidence: HashMap::default(),
        }
    }

    /// Nothing outside it is read.
    pub fn root(&self) -> &Path {
        self.bases
            .last()
            .expect("the linted folder is always a base")
    }

    /// Counts an Application's path for or against its address being this repository.
    pub fn observe(&mut self, url: &str, path: &str) {
        if !matches!(path, "" | "." | "./") && !is_templated(path) {
            let is_here = self.bases.iter().any(|base| inside(base, path).is_some());
            let (here, missing) = self.evidence.entry(repository_id(url)).or_default();
            *(if is_here { here } else { missing }) += 1;
        }
    }

    fn remotes(&self) -> &[String] {
        self.remotes.get_or_init(|| {
            git::remotes(&self.namer.original(self.root()))
                .iter()
                .map(|url| repository_id(url))
                .collect()
        })
    }

    /// Where the repository's paths start. Empty for another repository.
    pub fn bases_of(&self, url: &str) -> Vec<&Path> {
        let id = repository_id(url);
        if let Some((_, folder)) = self
            .options
            .repositories
            .iter()
            .find(|(known, _)| repository_id(known) == id)
        {
            return vec![folder];
        }
        let (here, missing) = self.evidence.get(&id).copied().unwrap_or_default();
        // A cluster may reach this repository by another address than the remote, such as a mirror's.
        let is_remote_in_use = self
            .remotes()
            .iter()
            .any(|remote| self.evidence.contains_key(remote));
        let is_this =
            self.remotes().contains(&id) || (!is_remote_in_use && here > 0 && here >= missing);
        self.bases
            .iter()
            .map(PathBuf::as_path)
            .filter(|_| is_this)
            .collect()
    }

    /// The base that `path` exists under, and the path there.
    pub fn resolve(&self, url: &str, path: &str) -> Option<(&Path, PathBuf)> {
        let mut bases = self.bases_of(url);
        if matches!(path, "." | "./") {
            bases.reverse();
        }
        bases
            .into_iter()
            .find_map(|base| Some((base, inside(base, path)?)))
    }

    /// A sibling folder that a missing `path` may be a misspelling of.
    pub fn nearest(&self, url: &str, path: &str) -> Option<String> {
        let (parent, name) = path
            .trim_end_matches('/')
            .rsplit_once('/')
            .unwrap_or((".", path));
        let entries = self
            .bases_of(url)
            .into_iter()
            .filter_map(|base| inside(base, parent)?.read_dir().ok())
            .flatten()
            .flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort();
        let nearest = crate::text::nearest(name, names.iter().map(String::as_str))?;
        Some(if parent == "." {
            nearest.into()
        } else {
            format!("{parent}/{nearest}")
        })
    }

    fn matching(
        &self,
        url: &str,
        pattern: &str,
        wants_folders: bool,
    ) -> Option<Vec<(String, PathBuf)>> {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        // For files Argo CD uses git's own matching, in which `*` crosses a slash.
        let matcher = GlobBuilder::new(pattern)
            .literal_separator(wants_folders)
            .build()
            .ok()?
            .compile_matcher();
        let fixed = pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())]
            .rsplit_once('/')
            .map_or(".", |(folder, _)| folder);
        let known = self.bases_of(url);
        let is_unheard_of =
            known.is_empty() && !self.evidence.contains_key(&repository_id(url)) && fixed != ".";
        let bases = if is_unheard_of {
            self.bases.iter().map(PathBuf::as_path).collect()
        } else {
            known.clone()
        };
        let search = |base: &Path| {
            let walk = WalkDir::new(inside(base, fixed)?)
                .sort_by_file_name()
                .into_iter();
            let entries = walk
                .filter_entry(|entry| {
                    entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
                })
                .flatten();
            let named = entries
                .filter(|entry| entry.file_type().is_dir() == wants_folders)
                .map(|entry| (relative_text(entry.path(), base), entry.into_path()));
            Some(
                named
                    .filter(|(name, _)| !name.is_empty() && matcher.is_match(name))
                    .collect::<Vec<_>>(),
            )
        };
        bases
            .into_iter()
            .filter_map(search)
            .find(|found| !found.is_empty())
            .or((!known.is_empty()
                || is_unheard_of && self.bases.iter().any(|base| inside(base, fixed).is_some()))
            .then(Vec::new))
    }
}

pub fn is_templated(text: &str) -> bool {
    text.contains(['<', '$']) || text.contains("{{")
}

impl appset::Repository for Repository<'_> {
    fn directories(&self, url: &str, pattern: &str) -> Option<Vec<String>> {
        Some(
            self.matching(url, pattern, true)?
                .into_iter()
                .map(|(name, _)| name)
                .collect(),
        )
    }

    fn files(&self, url: &str, pattern: &str) -> Option<Vec<(String, Value)>> {
        let content = |(name, path): (String, PathBuf)| {
            let documents =
                yaml::parse(&read_source(&path, name.clone()).ok()?, Schemas::Keep).ok()?;
            Some((
                name,
                documents
                    .first()
                    .map_or(Value::Null, |document| document.root().to_json()),
            ))
        };
        Some(
            self.matching(url, pattern, false)?
                .into_iter()
                .filter_map(content)
                .collect(),
        )
    }
}

/// For input that is in no folder.
pub struct NoRepository;

impl appset::Repository for NoRepository {
    fn directories(&self, _: &str, _: &str) -> Option<Vec<String>> {
        None
    }

    fn files(&self, _: &str, _: &str) -> Option<Vec<(String, Value)>> {
        None
    }
}
