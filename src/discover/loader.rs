//! Reads the input and what the cluster already holds, and joins the two.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::discovery::Discovery;
use super::inventory::Inventory;
use super::{folder, place};
use crate::files::Snapshot;
use crate::knowledge::Knowledge;
use crate::options::{Options, Previous};
use crate::paths::is_standard_input;
use crate::programs::git;
use crate::render::{Context, Demand, Learnt, Renderer, Setup, SourceReader, Wanted};
use crate::yaml::InputError;

/// A plugin can uncover clusters, whose Applications uncover CRDs, which uncover further Applications.
const MAX_PASSES: usize = 5;

/// The state of a run: its files, and what has been worked out from them. A clone shares that.
#[derive(Clone)]
pub struct Loader {
    pub context: Context,
    reader: Arc<SourceReader>,
    /// The loader of the base revision, once that has been opened. None if there is no commit yet.
    base: Arc<OnceLock<Result<Option<Self>, String>>>,
}

impl Loader {
    pub fn new(options: Options, files: Snapshot) -> Self {
        let reader = Arc::new(SourceReader::new(Arc::new(Renderer::new(&options))));
        Self {
            context: Context::new(options, files),
            reader,
            base: Arc::default(),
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
            base: Arc::default(),
        }
    }

    pub fn load(
        &self,
        paths: &[PathBuf],
        previous: Option<&Previous>,
        knowledge: &Knowledge,
    ) -> Result<Inventory, InputError> {
        let mut discovery = self.discover(paths, knowledge);
        let inventory = &mut discovery.inventory;
        inventory.note_copies();
        let before = match previous {
            None => Discovery::default(),
            Some(Previous::Path(path)) => {
                let before = self.discover(std::slice::from_ref(path), knowledge);
                if let Some(error) = before.inventory.errors.first() {
                    return Err(error.clone());
                }
                before
            }
            Some(Previous::Revision(revision)) => self
                .discover_at(revision, paths, knowledge, &mut inventory.notices)
                .map_err(|cause| InputError::new("--from-git", cause))?,
        };
        for old in &before.inventory.wanted {
            if !inventory.wanted.iter().any(|new| new.remote == old.remote) {
                inventory.wanted.push(Wanted {
                    demand: Demand::Previous,
                    ..old.clone()
                });
            }
        }
        Ok(place::place(discovery, before, &self.context, knowledge))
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
            learnt = Learnt::from(objects, &stand_ins, context.setup.learnt());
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
            discovery.inventory.wanted = context.wanted();
            return Discovery {
                learnt,
                ..discovery
            };
        }
    }

    /// What could not be read at the revision is only a notice, so that the commit which repairs it can pass.
    fn discover_at(
        &self,
        revision: &str,
        paths: &[PathBuf],
        knowledge: &Knowledge,
        notices: &mut Vec<String>,
    ) -> Result<Discovery, String> {
        let on_disk = paths.iter().filter(|path| !is_standard_input(path));
        let mut real_paths: Vec<PathBuf> = on_disk
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let Some(first) = real_paths.first() else {
            return Err("needs a file or folder; for standard input use --from".into());
        };
        let Some(root) = git::root_of(first) else {
            return Err(format!(
                "{} is not in a git repository",
                self.context.files.namer.name(first)
            ));
        };
        let Some(base) = self
            .base
            .get_or_init(|| self.open_base(&root, revision))
            .clone()?
        else {
            notices.push("the repository has no commit yet, so nothing is assumed to be in the cluster already".into());
            return Ok(Discovery::default());
        };
        real_paths.retain(|path| base.context.tree(&root).exists(path));
        let discovery = base.discover(&real_paths, knowledge);
        for error in &discovery.inventory.errors {
            notices.push(format!(
                "left out of the earlier revision that stands for the live cluster: {error}"
            ));
        }
        Ok(Discovery {
            is_base_revision: true,
            ..discovery
        })
    }

    fn open_base(&self, root: &Path, revision: &str) -> Result<Option<Self>, String> {
        let Some(tree) = git::tree_of(root, revision)? else {
            return Ok(None);
        };
        let files = self.context.files.of_revision(root, &tree, revision);
        Ok(Some(Self {
            context: self
                .context
                .with_files(files.map_err(|error| format!("cannot read `{revision}`: {error}"))?),
            // What only the base has is named after its revision, and so is of no use to this loader.
            reader: Arc::new(self.reader.fork()),
            base: Arc::default(),
        }))
    }
}
