//! Calls the user's own kustomize and helm, with a time limit and a cache, and never inside the working tree.

mod cache;
mod helm;
mod kustomize;

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use wait_timeout::ChildExt;
use walkdir::WalkDir;

pub use helm::Chart;

use super::files::{Namer, parse_objects, relative};
use super::{Reason, Rendering};
use crate::kube::Object;
use crate::yaml::{InputError, MAX_INPUT_BYTES, SourceText};

pub enum Refusal {
    Skipped(Reason, String),
    Failed(InputError),
}

impl From<InputError> for Refusal {
    fn from(error: InputError) -> Self {
        Self::Failed(error)
    }
}

pub struct Renderer<'r> {
    settings: Option<&'r Rendering>,
    namer: &'r Namer,
    progress: ProgressBar,
    missing: Mutex<BTreeSet<&'static str>>,
}

/// What a tool printed, or its complaint.
type Output = Result<Vec<u8>, String>;

/// One call of a tool.
struct Job<'j> {
    name: String,
    tool: PathBuf,
    /// The repository, outside which no file is read.
    base: &'j Path,
    /// The files and the settings that decide the output.
    files: BTreeSet<PathBuf>,
    recipe: String,
    /// What comes from the network may change, so it is not cached.
    is_remote: bool,
}

impl<'r> Renderer<'r> {
    pub fn new(settings: Option<&'r Rendering>, namer: &'r Namer) -> Self {
        let progress = if settings.is_some_and(|it| it.shows_progress) {
            ProgressBar::new(0)
        } else {
            ProgressBar::hidden()
        };
        progress.set_style(
            ProgressStyle::with_template("rendering {pos}/{len} {bar:30} {wide_msg}")
                .expect("the template is valid"),
        );
        Self {
            settings,
            namer,
            progress: progress.with_finish(indicatif::ProgressFinish::AndClear),
            missing: Mutex::default(),
        }
    }

    pub fn missing_tools(&self) -> Vec<InputError> {
        let missing = self.missing.lock().unwrap_or_else(PoisonError::into_inner);
        missing
            .iter()
            .map(|tool| {
                InputError::new("--render", format!("needs `{tool}`, which is not on PATH"))
            })
            .collect()
    }

    /// The settings, if a source that fetches `remote` may be rendered.
    fn permit(&self, remote: Option<&str>) -> Result<&'r Rendering, Refusal> {
        match (self.settings, remote) {
            (settings, Some(remote)) if !settings.is_some_and(|it| it.may_use_network) => {
                Err(Refusal::Skipped(Reason::Remote, remote.into()))
            }
            (settings, _) => settings.ok_or(Refusal::Skipped(Reason::NotRendered, String::new())),
        }
    }

    /// The first of `names` that is on PATH.
    fn tool(&self, names: &[&'static str]) -> Result<PathBuf, Refusal> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let find = |name: &&str| {
            let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
            std::env::split_paths(&path)
                .filter_map(|folder| std::path::absolute(folder.join(&file)).ok())
                .find(|tool| tool.is_file())
        };
        names.iter().find_map(find).ok_or_else(|| {
            self.missing
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(names[0]);
            Refusal::Skipped(Reason::Broken, format!("{} is not on PATH", names[0]))
        })
    }

    /// `run` is given an empty temporary folder. Its outer error is one that a second try might not meet.
    fn render(
        &self,
        job: &Job,
        settings: &Rendering,
        run: impl Fn(&Path) -> std::io::Result<Output>,
    ) -> Result<Vec<Object>, Refusal> {
        let fail = |cause: String| InputError::new(&job.name, cause);
        self.progress.inc_length(1);
        self.progress
            .set_message(crate::text::printable(&job.name).into_owned());
        let entry = settings
            .cache
            .as_deref()
            .filter(|_| !job.is_remote)
            .and_then(|folder| cache::Entry::of(folder, job));
        let output = match entry.as_ref().and_then(cache::Entry::load) {
            Some(output) => Ok(output),
            None => tempfile::tempdir().and_then(|scratch| {
                let scratch = scratch.path().canonicalize()?;
                let output = run(&scratch)?
                    .map_err(|message| message.replace(&format!("{}/", scratch.display()), ""));
                entry.iter().for_each(|entry| entry.store(&output));
                Ok(output)
            }),
        };
        self.progress.inc(1);
        let bytes = output
            .map_err(|error| fail(error.to_string()))?
            .map_err(fail)?;
        Ok(parse_objects(&Arc::new(SourceText::decode(
            format!("{} (rendered)", job.name),
            None,
            bytes,
        )?))?)
    }
}

fn run(mut command: Command, settings: &Rendering) -> std::io::Result<Output> {
    let tool = Path::new(command.get_program())
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let (mut out, mut err) = (tempfile::tempfile()?, tempfile::tempfile()?);
    if !settings.may_use_network {
        command.env("GIT_ALLOW_PROTOCOL", "none");
    }
    let mut child = command
        .env("GIT_TERMINAL_PROMPT", "0")
        .stdin(Stdio::null())
        .stdout(out.try_clone()?)
        .stderr(err.try_clone()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(settings.timeout)? else {
        child.kill().and_then(|()| child.wait())?;
        return Err(std::io::Error::other(format!(
            "{tool} gave no answer in {} s; see --render-timeout",
            settings.timeout.as_secs()
        )));
    };
    let (file, mut bytes) = (
        if status.success() { &mut out } else { &mut err },
        Vec::new(),
    );
    file.rewind()?;
    file.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if status.success() {
        return Ok(Ok(bytes));
    }
    let text = String::from_utf8_lossy(&bytes);
    let complaint = &text[text.find("Error: ").unwrap_or(0)..];
    let line = complaint
        .lines()
        .take_while(|line| !line.is_empty())
        .take(4)
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ");
    let line = line.as_str();
    // The tools quote whole objects and literals in some messages, and those may be Secret values.
    let cut = ["{", "map[", "literal", "unmarshal", "`"]
        .iter()
        .filter_map(|start| line.find(start))
        .min();
    let shown = cut.map_or_else(
        || line.into(),
        |cut| format!("{}… (run {tool} for the rest)", &line[..cut]),
    );
    Ok(Err(format!(
        "{tool} failed: {}",
        crate::text::clipped(shown.trim_start_matches("Error: "), 500)
    )))
}

/// The files at or below `path` that are really inside `base`.
fn files_under(path: &Path, base: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(path)
        .follow_links(true)
        .max_depth(depth)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = walk
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    files.filter(move |file| {
        file.starts_with(base) && file.canonicalize().is_ok_and(|real| real.starts_with(base))
    })
}

/// Copies the job's files into `scratch`, laid out as in the repository.
fn copy_files(job: &Job, scratch: &Path) -> std::io::Result<()> {
    job.files
        .iter()
        .filter(|file| file.starts_with(job.base))
        .try_for_each(|file| {
            let copy = scratch.join(relative(file, job.base));
            fs::create_dir_all(copy.parent().unwrap_or(scratch))?;
            fs::write(copy, fs::read(file)?)
        })
}
