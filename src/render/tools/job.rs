//! One run of kustomize or helm: its temporary folder, and what its result means.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::cache::{RenderKey, Rendered, ToolOutput};
use super::complaint::{Complaint, ComplaintKind};
use super::tool::Tool;
use super::variance;
use crate::files::objects_in;
use crate::kube::Object;
use crate::paths::is_manifest_name;
use crate::programs::process::{self, Exit};
use crate::programs::scratch::{Scratch, uninterrupted};
use crate::render::materials::Materials;
use crate::yaml::{self, ErrorKind, InputError, Schemas, SourceText, StoredDocument};

pub struct RenderJob<'a> {
    /// What messages call the source.
    pub name: String,
    /// What messages call the tool.
    pub tool_name: &'static str,
    /// The program to run, and then any that it calls.
    pub tools: Vec<Tool>,
    pub uses_helm: bool,
    pub materials: &'a Materials<'a>,
    /// The place among the materials of the chart or kustomization.
    pub folder: PathBuf,
    /// The settings that decide the output, as text.
    pub recipe: String,
    /// The values that are on the tool's command line.
    pub parameters: Vec<&'a str>,
}

impl RenderJob<'_> {
    /// A hash of all that decides the output.
    pub fn key(&self) -> io::Result<blake3::Hash> {
        RenderKey {
            tools: &self.tools,
            recipe: &self.recipe,
            materials: self.materials,
        }
        .hash()
    }

    /// Calls `run` in a temporary folder, and once more in another if a chart may give other Secrets each time.
    pub fn output(&self, run: impl Fn(&Path) -> io::Result<ToolOutput>) -> io::Result<ToolOutput> {
        let mut output = self.in_scratch_folder(&run)?;
        if let Ok(first) = &mut output
            && self.uses_helm
            && variance::may_vary(&first.yaml, self.materials)
            && let Ok(second) = self.in_scratch_folder(&run)?
        {
            first.changing_keys = variance::between(&first.yaml, &second.yaml);
        }
        if let Ok(rendered) = &mut output {
            rendered.releases = self
                .tools
                .iter()
                .filter(|_| self.uses_helm)
                .filter_map(Tool::release)
                .collect();
            if let Ok(source) = self.text_of(&rendered.yaml)
                && let Ok(documents) = yaml::parse(&source, Schemas::Skip)
            {
                rendered.documents = Some(
                    documents
                        .iter()
                        .map(|document| StoredDocument::of(document))
                        .collect(),
                );
                rendered.yaml = source.text().into();
            }
        }
        Ok(output)
    }

    /// Calls `work` with a temporary folder that holds the materials.
    pub fn in_scratch_folder<T>(&self, work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        let scratch = Scratch::new()?;
        let folder = scratch.path();
        uninterrupted(|| {
            self.materials
                .files
                .iter()
                .try_for_each(|(place, material)| {
                    let copy = folder.join(place);
                    fs::create_dir_all(copy.parent().unwrap_or(folder))?;
                    fs::write(copy, &material.bytes[..])
                })
        })?;
        work(folder)
    }

    pub fn run(&self, mut command: Command, scratch: &Path) -> io::Result<ToolOutput> {
        let rendering = self.materials.rendering;
        command
            .current_dir(scratch)
            .env("GIT_ALLOW_PROTOCOL", "none");
        for temporary_folder in ["TMPDIR", "TMP"] {
            command.env(temporary_folder, scratch);
        }
        match process::render(command, rendering.timeout) {
            Ok(Exit::Succeeded(yaml)) => Ok(Ok(Rendered::of(yaml))),
            Ok(Exit::Failed(printed)) => Ok(Err(Complaint::of(
                &printed.replace(&format!("{}/", scratch.display()), "/"),
                self.materials,
                &self.folder,
                &self.parameters,
            ))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Err(io::Error::other(format!("{error}; raise --render-timeout")))
            }
            Err(error) => Err(error),
        }
    }

    fn name_of_output(&self) -> String {
        format!("{} (rendered)", self.name)
    }

    fn text_of(&self, output: &[u8]) -> Result<Arc<SourceText>, InputError> {
        SourceText::decode(self.name_of_output(), None, output).map(Arc::new)
    }

    pub fn objects(&self, output: ToolOutput) -> Result<Vec<Object>, InputError> {
        let rendered = output.map_err(|complaint| self.error(&complaint))?;
        let documents = match rendered.documents {
            Some(stored) => {
                let text = String::from_utf8(rendered.yaml)
                    .map_err(|error| InputError::new(&self.name, error))?;
                let source = Arc::new(SourceText::from_text(self.name_of_output(), text));
                Ok(stored
                    .into_iter()
                    .map(|document| document.restore(&source))
                    .collect())
            }
            None => self
                .text_of(&rendered.yaml)
                .and_then(|source| yaml::parse(&source, Schemas::Skip)),
        };
        let mut objects = documents
            .and_then(|documents| objects_in(&documents))
            .map_err(|error| error.of_kind(ErrorKind::Render))?;
        variance::mark(&mut objects, &rendered.changing_keys);
        Ok(objects)
    }

    fn error(&self, complaint: &Complaint) -> InputError {
        let is_full = self.materials.rendering.shows_full_errors;
        if complaint.kind == ComplaintKind::InvalidYaml
            && !is_full
            && let Some(exact) = self.syntax_error(complaint.place.as_deref())
        {
            return exact;
        }
        let mut whereabouts = String::new();
        if let Some(file) = complaint
            .place
            .as_deref()
            .and_then(|place| self.materials.name_of(place))
        {
            let line = complaint
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            whereabouts = format!(" in {file}{line}");
        }
        let said = if is_full {
            complaint
                .printed
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        } else {
            complaint.cause.clone()
        };
        let cause = format!("{} failed{whereabouts}: {said}", self.tool_name);
        let kind = match complaint.kind {
            ComplaintKind::OutsideRoot => ErrorKind::OutsideRoot,
            ComplaintKind::Duplicate => ErrorKind::Duplicate,
            ComplaintKind::InvalidTemplate => ErrorKind::Other,
            _ => ErrorKind::Render,
        };
        InputError::new(&self.name, cause).of_kind(kind)
    }

    /// The tools count lines from the start of a document, if at all. Wavelint's own parser knows the place.
    fn syntax_error(&self, suspect: Option<&Path>) -> Option<InputError> {
        let is_template = |place: &Path| place.iter().any(|part| part == "templates");
        let mut files = self
            .materials
            .files
            .iter()
            .filter(|(place, _)| match suspect {
                Some(suspect) => place.starts_with(suspect),
                None => is_manifest_name(place) && !is_template(place),
            });
        files.find_map(|(place, material)| {
            let source = SourceText::decode(self.materials.name_of(place)?, None, &material.bytes);
            source
                .and_then(|source| yaml::parse(&Arc::new(source), Schemas::Skip))
                .err()
        })
    }
}
