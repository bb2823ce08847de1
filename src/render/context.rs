//! What one pass over the input reads from, and what it has asked for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::HashMap;

use super::setup::Setup;
use crate::argo::remote::Remote;
use crate::downloads::Download;
use crate::files::{Snapshot, Tree};
use crate::memo::locked;
use crate::opaque;
use crate::options::Options;
use crate::text::is_templated;

#[derive(Clone)]
pub struct Context {
    pub options: Arc<Options>,
    pub files: Snapshot,
    pub setup: Arc<Setup>,
    /// Whether sources list their charts' values, which only a fix needs.
    pub surveys_values: bool,
    asked: Arc<Mutex<Asked>>,
}

/// What has been asked for besides files.
#[derive(Clone, Default)]
pub struct Asked {
    downloads: HashMap<Remote, Demand>,
    /// The APIs that a chart tests for, each time with those that the repository installs.
    apis: Vec<(BTreeSet<String>, BTreeSet<String>)>,
}

/// What a download is wanted for, least important first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone)]
pub struct Wanted {
    pub remote: Remote,
    pub demand: Demand,
    /// How old its copy is. None if the cache has none.
    pub age: Option<Duration>,
}

impl Context {
    pub fn new(options: Options, files: Snapshot) -> Self {
        Self {
            options: Arc::new(options),
            files,
            setup: Arc::default(),
            surveys_values: false,
            asked: Arc::default(),
        }
    }

    /// The same context with other files, of which nothing has been asked yet.
    pub fn with_files(&self, files: Snapshot) -> Self {
        Self {
            files,
            asked: Arc::default(),
            ..self.clone()
        }
    }

    pub fn with_setup(&self, setup: Setup) -> Self {
        Self {
            setup: Arc::new(setup),
            asked: Arc::default(),
            ..self.clone()
        }
    }

    /// The way to read the files below `root`, which is a real path.
    pub fn tree<'a>(&'a self, root: &'a Path) -> Tree<'a> {
        self.files.tree(root)
    }

    /// The copy of something that kustomize or helm needs.
    pub fn download(&self, remote: &Remote) -> Option<Arc<Download>> {
        self.download_for(remote, Demand::Render)
    }

    /// None if the cache has no copy, or if nothing is rendered.
    pub fn download_for(&self, remote: &Remote, demand: Demand) -> Option<Arc<Download>> {
        if self.options.rendering.is_none()
            || remote.url().is_empty()
            || is_templated(remote.url())
            || opaque::is_opaque(&remote.to_string())
        {
            return None;
        }
        let mut asked = locked(&self.asked);
        let strongest = asked.downloads.entry(remote.clone()).or_insert(demand);
        *strongest = demand.max(*strongest);
        drop(asked);
        self.files.downloads.find(remote)
    }

    /// What the repository installs of the groups that a chart asks about.
    pub fn installed_among(&self, apis: &BTreeSet<String>) -> BTreeSet<String> {
        let installed = self.setup.installed_among(apis);
        locked(&self.asked)
            .apis
            .push((apis.clone(), installed.clone()));
        installed
    }

    pub fn asked(&self) -> Asked {
        locked(&self.asked).clone()
    }

    /// Does some work, and forgets what that has asked for.
    pub fn without_asking(&self, work: impl FnOnce()) {
        let before = self.asked();
        work();
        *locked(&self.asked) = before;
    }

    /// Asks for the same again, if that has the same answers here. Returns whether it has.
    pub fn repeat(&self, earlier: &Asked) -> bool {
        let is_alike = earlier
            .apis
            .iter()
            .all(|(apis, installed)| self.setup.installed_among(apis) == *installed);
        if is_alike {
            for (remote, &demand) in &earlier.downloads {
                self.download_for(remote, demand);
            }
        }
        is_alike
    }

    /// The downloads that have been asked for, sorted by name.
    pub fn wanted(&self) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for (remote, demand) in self.asked().downloads {
            let age = self
                .files
                .downloads
                .find(&remote)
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
}
