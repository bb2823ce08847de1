//! Reads the input and what the cluster already holds, and joins the two.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::base::{Base, Comparison, Previous};
use super::discovery::Discovery;
use super::inventory::{Commit, Inventory};
use super::{folder, place, rivals};
use crate::argo::url::Url;
use crate::files::Snapshot;
use crate::knowledge::Knowledge;
use crate::kube::Object;
use crate::options::Options;
use crate::render::{Context, Demand, Learnt, Renderer, Setup, SourceReader, Wanted};
use crate::yaml::InputError;

/// A plugin can uncover clusters, whose Applications uncover CRDs, which uncover further Applications.
const MAX_PASSES: usize = 5;

/// The state of a run: its files, and what has been worked out from them. A clone shares that.
#[derive(Clone)]
pub struct Loader {
    pub context: Context,
    reader: Arc<SourceReader>,
    base_loader: Arc<OnceLock<Self>>,
}

impl Loader {
    pub fn new(options: Options, files: Snapshot) -> Self {
        let reader = Arc::new(SourceReader::new(Arc::new(Renderer::new(&options))));
        Self {
            context: Context::new(options, files),
            reader,
            base_loader: Arc::default(),
        }
    }

    /// One that shares what this one has read, as far as it holds for the other files.
    pub fn with_files(&self, files: Snapshot) -> Self {
        Self {
            context: self.context.with_files(files),
            ..self.clone()
        }
    }

    /// One that knows nothing yet, for when downloads have changed the cache.
    pub fn afresh(&self) -> Self {
        Self {
            context: self.context.with_files(self.context.files.afresh()),
            reader: Arc::new(SourceReader::new(self.reader.renderer.clone())),
            base_loader: Arc::default(),
        }
    }

    pub fn load(
        &self,
        paths: &[PathBuf],
        previous: Option<&Previous>,
        knowledge: &Knowledge,
    ) -> Result<Inventory, InputError> {
        let mut discovery = self.discover(paths, knowledge);
        discovery.inventory.note_copies();
        let mut before = match previous {
            None => Discovery::default(),
            Some(Previous::Path(path)) => {
                let before = self.discover(std::slice::from_ref(path), knowledge);
                if let Some(error) = before.inventory.errors.first() {
                    return Err(error.clone());
                }
                before
            }
            Some(Previous::Revision(base)) => self.discover_base(base, paths, knowledge),
        };
        let mut old = std::mem::take(&mut before.inventory);
        let has_new_skip = |now: &Inventory| {
            now.skipped
                .iter()
                .any(|new| old.skipped.iter().all(|old| old.name != new.name))
        };
        before.commit = before.commit.map(|_| Commit {
            has_new_skip: has_new_skip(&discovery.inventory),
        });
        let old_objects: Vec<Object> = before
            .units
            .iter()
            .flat_map(|unit| &unit.objects)
            .cloned()
            .collect();

        let mut inventory = place::place(discovery, before, &self.context, knowledge);
        for old in &old.wanted {
            inventory
                .hosts_at_base
                .extend(Url::parse(old.remote.url()).host());
            if !inventory.wanted.iter().any(|new| new.remote == old.remote) {
                inventory.wanted.push(Wanted {
                    demand: Demand::Previous,
                    ..old.clone()
                });
            }
        }
        if let Some(Previous::Revision(base)) = previous {
            inventory.base = Some(base.name.clone());
            if !inventory.errors.is_empty() {
                old.errors.extend(place::faults(&old_objects, knowledge));
            }
            self.comparison(base).settle(&mut inventory, &old);
            self.comparison(base)
                .note_still_written(&mut inventory, knowledge);
        }
        Ok(inventory)
    }

    /// The base as a change from itself, which shows the faults that it has already.
    pub fn load_base(&self, base: &Base, paths: &[PathBuf], knowledge: &Knowledge) -> Inventory {
        let [now, before] = [(); 2].map(|()| self.discover_base(base, paths, knowledge));
        place::place(now, before, &self.context, knowledge)
    }

    /// Reads the input until that teaches nothing more that bears on it.
    fn discover(&self, paths: &[PathBuf], knowledge: &Knowledge) -> Discovery {
        let mut learnt = Learnt::default();
        let mut passes = 0;
        loop {
            let context = self.context.with_setup(Setup::new(
                &self.context.options.declared,
                knowledge,
                learnt,
            ));
            let mut discovery = folder::discover(paths, &context, &self.reader);
            let stand_ins = place::stand_ins(discovery.outlined.iter(), &context, knowledge);
            let objects = discovery
                .units
                .iter()
                .flat_map(|unit| unit.objects.iter().map(|object| (unit.environment, object)));
            let plugins = discovery
                .outlined
                .iter()
                .flat_map(|unit| unit.outline.plugins.clone())
                .collect();
            learnt = Learnt::from(objects, plugins, &stand_ins, context.setup.learnt());
            learnt.hidden_clusters = rivals::hidden_clusters(&discovery.units);
            passes += 1;
            if context.setup.is_outdated_by(&learnt) {
                if passes < MAX_PASSES {
                    continue;
                }
                discovery.inventory.notices.push(format!(
                    "the clusters, plugins or CRDs that were found still change after \
                     {MAX_PASSES} passes over the repository, so some Applications may be missing"
                ));
            }
            self.reader.renderer.clear_progress();
            let version = context.options.declared.argo_version.or(learnt.version);
            discovery.inventory.notices.extend(
                version
                    .into_iter()
                    .flat_map(|version| self.reader.renderer.mismatches(version)),
            );
            discovery.inventory.wanted = context.wanted();
            return Discovery {
                learnt,
                ..discovery
            };
        }
    }

    /// What cannot be read at the base fails nothing, so that the commit which repairs it can pass.
    fn discover_base(&self, base: &Base, paths: &[PathBuf], knowledge: &Knowledge) -> Discovery {
        let loader = self.of_base(base);
        let mut real_paths: Vec<PathBuf> = paths
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        real_paths.retain(|path| loader.context.tree(&base.root).exists(path));
        Discovery {
            commit: Some(Commit {
                has_new_skip: false,
            }),
            ..loader.discover(&real_paths, knowledge)
        }
    }

    fn of_base(&self, base: &Base) -> &Self {
        self.base_loader.get_or_init(|| Self {
            context: self
                .context
                .with_files(self.context.files.at_revision_of(&base.files)),
            // What only the base has is named after its revision, and so is of no use to this loader.
            reader: Arc::new(self.reader.fork()),
            base_loader: Arc::default(),
        })
    }

    pub fn comparison<'a>(&'a self, base: &'a Base) -> Comparison<'a> {
        Comparison {
            base,
            before: &self.of_base(base).context.files,
            head: &self.context.files,
        }
    }
}
