//! What the renders of one run share: the tools, the cache and the progress bar.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::cache::{CacheEntry, ToolOutput};
use super::job::RenderJob;
use super::tool::Tool;
use crate::argo::Version;
use crate::argo::remote::is_at_least;
use crate::memo::{Memo, locked};
use crate::options::Options;
use crate::render::unread::{SkipReason, Unread};
use crate::text::printable;
use crate::yaml::InputError;

pub struct Renderer {
    progress: ProgressBar,
    /// By the usual name of each tool that was needed.
    tools: Mutex<BTreeMap<&'static str, Result<Tool, InputError>>>,
    /// By the key of a job, so that a tool is called only once for the same input.
    slots: Memo<blake3::Hash, Slot>,
    /// The name and the release of each tool that has rendered a chart.
    releases: Mutex<BTreeSet<(String, String)>>,
}

/// Whoever renders holds its lock. It is filled only with what the cache on disk has not taken.
type Slot = Arc<Mutex<Option<Result<ToolOutput, String>>>>;

impl Renderer {
    pub fn new(options: &Options) -> Self {
        let shows_progress = options
            .rendering
            .as_ref()
            .is_some_and(|rendering| rendering.shows_progress);
        let mut progress = ProgressBar::hidden();
        if shows_progress {
            let style = ProgressStyle::with_template("rendering {pos}/{len} {bar:30} {wide_msg}");
            progress = ProgressBar::new(0)
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear);
        }
        Self {
            progress,
            tools: Mutex::default(),
            slots: Memo::default(),
            releases: Mutex::default(),
        }
    }

    /// Makes room for other output. The next render brings the bar back.
    pub fn clear_progress(&self) {
        self.progress.finish_and_clear();
        self.progress.set_length(0);
    }

    /// One error for each tool that was needed and cannot be used.
    pub fn missing_tools(&self) -> Vec<InputError> {
        locked(&self.tools)
            .values()
            .filter_map(|tool| tool.clone().err())
            .collect()
    }

    /// Says of each tool that renders charts otherwise than the one in this release of Argo CD.
    pub fn mismatches(&self, argo: Version) -> Vec<String> {
        let mismatch = |(name, release): &(String, String)| {
            let (first, theirs_is_new, new, old) = match name.as_str() {
                "helm" => ("4.0.0", argo.has_helm_4(), "Helm 4", "Helm 3"),
                "kustomize" => (
                    "5.8.0",
                    argo.has_kustomize_5_8(),
                    "kustomize 5.8 or later",
                    "a kustomize before 5.8",
                ),
                _ => return None,
            };
            let theirs = if theirs_is_new { new } else { old };
            (is_at_least(release, first)? != theirs_is_new).then(|| format!("Argo CD {argo} renders charts with {theirs}, so the {name} {release} on your PATH may give other manifests"))
        };
        locked(&self.releases).iter().filter_map(mismatch).collect()
    }

    /// The first of `names` that is on PATH.
    pub(super) fn find_tool(&self, names: &[&'static str]) -> Result<Tool, Unread> {
        let found = locked(&self.tools)
            .entry(names[0])
            .or_insert_with(|| Tool::find(names))
            .clone();
        found
            .map_err(|_| Unread::skipped(SkipReason::Broken, format!("{} cannot be run", names[0])))
    }

    /// The job's output from the cache, or else from `run`, which is given a folder that holds the materials.
    pub fn output(
        &self,
        job: &RenderJob,
        run: impl Fn(&Path) -> io::Result<ToolOutput> + Send,
    ) -> Result<ToolOutput, InputError> {
        if self.progress.is_finished() {
            self.progress.reset();
        }
        self.progress.inc_length(1);
        self.progress.set_message(printable(&job.name).into_owned());
        let key = job
            .key()
            .map_err(|error| InputError::new(&job.name, error))?;
        let rendering = job.materials.rendering;
        let entry = rendering
            .cache
            .as_deref()
            .map(|folder| CacheEntry::of(folder, key));
        let slot = self.slots.get_or(&key, Slot::default);
        let mut remembered = locked(&slot);
        let known = remembered
            .clone()
            .or_else(|| entry.as_ref()?.load().map(Ok));
        let attempt = known.unwrap_or_else(|| {
            let attempt =
                crate::parallel::apart(|| job.output(run)).map_err(|error| error.to_string());
            let is_stored = entry
                .zip(attempt.as_ref().ok())
                .is_some_and(|(entry, output)| entry.store(output));
            if !is_stored {
                *remembered = Some(attempt.clone());
            }
            attempt
        });
        self.progress.inc(1);
        if let Ok(Ok(rendered)) = &attempt {
            locked(&self.releases).extend(rendered.releases.iter().cloned());
        }
        attempt.map_err(|error| InputError::new(&job.name, error))
    }
}
