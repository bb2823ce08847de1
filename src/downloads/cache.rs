//! Finds the copy of a remote source in the cache. That never uses the network.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::HashMap;

use super::store::{Download, Store};
use crate::argo::remote::Remote;
use crate::argo::url::Url;
use crate::memo::{Memo, locked};
use crate::programs::scratch::Scratch;

/// Puts `replacement` in place of `prefix` at the start of an address.
#[derive(Clone)]
pub struct Mirror {
    pub prefix: String,
    pub replacement: String,
}

pub struct Downloads {
    pub(super) store: Store,
    mirrors: Vec<Mirror>,
    opened: Memo<Remote, Option<Arc<Download>>>,
    by_root: Mutex<HashMap<PathBuf, Arc<Download>>>,
}

impl Downloads {
    /// Without a `cache` folder, downloads last only as long as this value.
    pub fn new(cache: Option<PathBuf>, mirrors: Vec<Mirror>) -> Self {
        Self {
            store: Store::new(cache),
            mirrors,
            opened: Memo::default(),
            by_root: Mutex::default(),
        }
    }

    pub fn find(&self, remote: &Remote) -> Option<Arc<Download>> {
        self.opened.get_or(remote, || {
            let download = Arc::new(self.store.open(&self.mirrored(remote), remote)?);
            locked(&self.by_root).insert(download.root.clone(), download.clone());
            Some(download)
        })
    }

    /// The download that was found at this folder.
    pub fn at(&self, root: &Path) -> Option<Arc<Download>> {
        locked(&self.by_root).get(root).cloned()
    }

    /// Whether what is downloaded outlasts the run.
    pub fn is_kept(&self) -> bool {
        self.store.cache.is_some()
    }

    /// Removes each download that is at least this old and not among those in use, and returns how many those were.
    pub fn prune<'r>(
        &self,
        in_use: impl Iterator<Item = &'r Remote>,
        age: Duration,
    ) -> io::Result<usize> {
        self.store.prune(
            &in_use
                .map(|remote| self.mirrored(remote))
                .collect::<Vec<_>>(),
            age,
        )
    }

    pub(super) fn has_mirror_at(&self, host: &str) -> bool {
        self.mirrors
            .iter()
            .any(|mirror| Url::parse(&mirror.replacement).host().as_deref() == Some(host))
    }

    pub(super) fn keep(
        &self,
        asked: &Remote,
        staging: &Scratch,
        submodules: Vec<String>,
    ) -> io::Result<()> {
        self.store.keep(asked, staging, submodules)?;
        self.opened.clear();
        Ok(())
    }

    /// Whether the cache has a copy of which every byte is as it was downloaded.
    pub fn has_sound_copy(&self, remote: &Remote) -> bool {
        self.store
            .open(&self.mirrored(remote), remote)
            .is_some_and(|download| download.is_sound())
    }

    /// The cache goes by the address that is really asked, so that one repository's mirror cannot fill it for another.
    pub(super) fn mirrored(&self, remote: &Remote) -> Remote {
        self.mirror_of(remote.url())
            .map_or_else(|| remote.clone(), |address| remote.at(address))
    }

    /// The longest prefix that fits counts.
    pub(super) fn mirror_of(&self, url: &str) -> Option<String> {
        let with_slash = format!("{url}/");
        let fitting = self.mirrors.iter().filter_map(|mirror| {
            // An Application names a registry without `oci://`, so a mirror may too.
            let scheme = if url.starts_with("oci://") && !mirror.prefix.contains("://") {
                "oci://"
            } else {
                ""
            };
            let rest = with_slash[scheme.len()..].strip_prefix(&mirror.prefix)?;
            let scheme = if mirror.replacement.contains("://") {
                ""
            } else {
                scheme
            };
            Some((rest.len(), format!("{scheme}{}{rest}", mirror.replacement)))
        });
        let (_, address) = fitting.min()?;
        Some(address.strip_suffix('/').unwrap_or(&address).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_of_an_address_is_replaced() {
        let pairs = [
            ("https://a.example/", "http://m/a/"),
            ("https://a.example/b", "http://n"),
            ("r.example", "m/r"),
        ];
        let mirrors = pairs.map(|(prefix, replacement)| Mirror {
            prefix: prefix.into(),
            replacement: replacement.into(),
        });
        let downloads = Downloads::new(None, mirrors.into());
        let table = [
            ("https://a.example", Some("http://m/a")),
            ("https://a.example/c/d.yaml", Some("http://m/a/c/d.yaml")),
            ("https://a.example/b/d.yaml", Some("http://n/d.yaml")),
            ("oci://r.example/charts", Some("oci://m/r/charts")),
            ("https://a.example.org", None),
        ];
        for (url, mirrored) in table {
            assert_eq!(downloads.mirror_of(url).as_deref(), mirrored, "{url}");
        }
    }
}
