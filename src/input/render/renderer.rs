//! What rendering with kustomize and with helm have in common: the copy, the cache and the progress bar.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::cache::{CacheEntry, RenderKey};
use super::tool::{self, Complaint, ToolOutput};
use crate::input::files::parse_objects;
use crate::input::inventory::{SkipReason, Unread};
use crate::input::obtain::Materials;
use crate::input::options::Options;
use crate::input::paths::{Namer, relative};
use crate::kube::Object;
use crate::text::printable;
use crate::yaml::{InputError, SourceText};

#[derive(Debug)]
pub struct Renderer<'a> {
    pub(super) namer: &'a Namer,
    progress: ProgressBar,
    missing_tools: Mutex<BTreeSet<&'static str>>,
}

/// One call of a tool.
#[derive(Debug)]
pub(super) struct RenderJob<'a> {
    /// What messages call the source.
    pub name: String,
    pub tool: PathBuf,
    /// The repository, which the copy is laid out like.
    pub root: &'a Path,
    pub materials: &'a Materials<'a>,
    /// The settings that decide the output, as text.
    pub recipe: String,
}

impl RenderJob<'_> {
    /// Copies the job's files into `folder`, laid out as in the repository.
    pub fn copy_files(&self, folder: &Path) -> io::Result<()> {
        for file in self
            .materials
            .files
            .iter()
            .filter(|file| file.starts_with(self.root))
        {
            let copy = folder.join(relative(file, self.root));
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            fs::write(copy, fs::read(file)?)?;
        }
        Ok(())
    }

    pub fn objects(&self, output: ToolOutput) -> Result<Vec<Object>, InputError> {
        let bytes = output.map_err(|Complaint(text)| InputError::new(&self.name, text))?;
        parse_objects(SourceText::decode(
            format!("{} (rendered)", self.name),
            None,
            bytes,
        )?)
    }

    /// None if nothing is cached. What comes from the network may change, so it never is.
    fn cache_entry(&self) -> Option<CacheEntry> {
        let folder = self.materials.rendering.cache.as_deref()?;
        if self.materials.needs_network {
            return None;
        }
        let key = RenderKey {
            tool: &self.tool,
            recipe: self.recipe.clone(),
            root: self.root,
            files: self.materials.files.iter().map(PathBuf::as_path).collect(),
        };
        CacheEntry::of(folder, &key)
    }
}

impl<'a> Renderer<'a> {
    pub fn new(options: &'a Options) -> Self {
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
            namer: &options.namer,
            progress,
            missing_tools: Mutex::default(),
        }
    }

    /// One error for each tool that was needed and not found.
    pub fn missing_tools(&self) -> Vec<InputError> {
        let missing = self
            .missing_tools
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let error =
            |tool| InputError::new("--render", format!("needs `{tool}`, which is not on PATH"));
        missing.iter().map(error).collect()
    }

    /// The first of `names` that is on PATH.
    pub(super) fn find_tool(&self, names: &[&'static str]) -> Result<PathBuf, Unread> {
        if let Some(tool) = names.iter().find_map(|name| tool::find_on_path(name)) {
            return Ok(tool);
        }
        self.missing_tools
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(names[0]);
        Err(Unread::skipped(
            SkipReason::Broken,
            format!("{} is not on PATH", names[0]),
        ))
    }

    /// The job's output from the cache, or else from `run`, which is given an empty temporary folder.
    pub(super) fn output(
        &self,
        job: &RenderJob,
        run: impl Fn(&Path) -> io::Result<ToolOutput>,
    ) -> Result<ToolOutput, InputError> {
        self.progress.inc_length(1);
        self.progress.set_message(printable(&job.name).into_owned());
        let entry = job.cache_entry();
        let output = match entry.as_ref().and_then(CacheEntry::load) {
            Some(cached) => Ok(cached),
            None => run_in_scratch_folder(run).inspect(|output| {
                if let Some(entry) = &entry {
                    entry.store(output).ok();
                }
            }),
        };
        self.progress.inc(1);
        output.map_err(|error| InputError::new(&job.name, error))
    }
}

fn run_in_scratch_folder(run: impl Fn(&Path) -> io::Result<ToolOutput>) -> io::Result<ToolOutput> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().canonicalize()?;
    let prefix = format!("{}/", folder.display());
    Ok(run(&folder)?.map_err(|Complaint(text)| Complaint(text.replace(&prefix, ""))))
}
