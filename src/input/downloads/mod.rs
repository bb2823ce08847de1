//! The copies of remote sources in the cache. Looking one up never uses the network; it notes what is wanted, and
//! [`Fetcher`] gets that.

mod chart;
mod failure;
mod fetcher;
mod file;
mod repository;
mod store;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use foldhash::HashMap;

pub use failure::FetchFailure;
pub use fetcher::{FetchLimits, Fetcher};
pub use store::Download;

use crate::argo::Remote;
use store::Store;

/// Puts `replacement` in place of `prefix` at the start of an address.
#[derive(Clone)]
pub struct Mirror {
    pub prefix: String,
    pub replacement: String,
}

impl std::fmt::Debug for Mirror {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mirror").finish_non_exhaustive()
    }
}

/// What a download is wanted for, least important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// Only the revision of `--from-git` has it.
    Previous,
    /// It is a revision of the linted repository, for which the working tree can stand.
    Refinement,
    /// It is another git repository that an Application or a generator names.
    GitSource,
    /// Kustomize or helm needs it.
    Render,
}

/// A remote source that the input has asked for.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub remote: Remote,
    pub demand: Demand,
    /// How old its copy is. None if the cache has none.
    pub age: Option<Duration>,
}

/// Several threads may ask for one source, and only the first opens it.
type Lookup = Arc<OnceLock<Option<Arc<Download>>>>;

#[derive(Debug)]
pub struct Downloads {
    store: Store,
    mirrors: Vec<Mirror>,
    lookups: Mutex<HashMap<Remote, (Demand, Lookup)>>,
}

impl Downloads {
    /// Without a `cache` folder, downloads last only as long as this value.
    pub fn new(cache: Option<PathBuf>, mirrors: Vec<Mirror>) -> Self {
        Self {
            store: Store::new(cache),
            mirrors,
            lookups: Mutex::default(),
        }
    }

    pub(super) fn find(&self, remote: &Remote, demand: Demand) -> Option<Arc<Download>> {
        let mut lookups = self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let (strongest, lookup) = lookups
            .entry(remote.clone())
            .or_insert((demand, Lookup::default()));
        *strongest = demand.max(*strongest);
        let lookup = lookup.clone();
        drop(lookups);
        let open = || {
            self.store
                .open(&self.mirrored(remote), remote)
                .map(Arc::new)
        };
        lookup.get_or_init(open).clone()
    }

    /// Does some work, and forgets what it has looked up.
    pub(super) fn without_wanting(&self, work: impl FnOnce()) {
        let lookups = || self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let before = lookups().clone();
        work();
        *lookups() = before;
    }

    /// All that has been looked up since the last call, sorted by name.
    pub(super) fn take_wanted(&self) -> Vec<Wanted> {
        let lookups =
            std::mem::take(&mut *self.lookups.lock().unwrap_or_else(PoisonError::into_inner));
        let mut wanted = Vec::new();
        for (remote, (demand, lookup)) in lookups {
            let age = lookup
                .get()
                .and_then(Option::as_ref)
                .map(|download| download.age());
            wanted.push(Wanted {
                remote,
                demand,
                age,
            });
        }
        wanted.sort_by_cached_key(|wanted| {
            (wanted.remote.to_string(), wanted.remote.url().to_string())
        });
        wanted
    }

    /// Whether the cache has a copy of which every byte is as it was downloaded.
    pub fn has_sound_copy(&self, remote: &Remote) -> bool {
        self.store
            .open(&self.mirrored(remote), remote)
            .is_some_and(|download| download.is_sound())
    }

    /// The cache goes by the address that is really asked, so that one repository's mirror cannot fill it for another.
    fn mirrored(&self, remote: &Remote) -> Remote {
        self.mirror_of(remote.url())
            .map_or_else(|| remote.clone(), |address| remote.at(address))
    }

    /// The longest prefix that fits counts.
    fn mirror_of(&self, url: &str) -> Option<String> {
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
