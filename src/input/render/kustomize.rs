//! Builds a kustomization, and traces each object back to the file that it was written in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use foldhash::HashMap;

use super::renderer::{RenderJob, Renderer};
use super::tool::{self, ComplaintKind, ToolOutput};
use crate::input::files::{FileContent, read_found};
use crate::input::inventory::{SkipReason, Unread};
use crate::input::obtain::KustomizeMaterials;
use crate::input::paths::{Namer, normalized, relative};
use crate::input::resolve::KustomizeSource;
use crate::kube::{Object, Origin};

/// Where kustomize notes the file that an object comes from.
const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

impl Renderer<'_> {
    pub fn kustomize(
        &self,
        source: &KustomizeSource,
        obtained: &KustomizeMaterials,
    ) -> Result<Vec<Object>, Unread> {
        let loads_outside_root = obtained.materials.rendering.may_load_outside_root;
        let job = RenderJob {
            name: self.namer.name(&source.folder),
            tool: self.find_tool(&["kustomize", "kubectl"])?,
            root: &source.root,
            materials: &obtained.materials,
            recipe: format!(
                "{:?} {} {loads_outside_root}",
                relative(&source.folder, &source.root),
                obtained.text
            ),
        };
        if obtained.uses_helm {
            self.find_tool(&["helm"])?;
        }
        let output = self.output(&job, |scratch| build(&job, source, obtained, scratch))?;
        if output
            .as_ref()
            .is_err_and(|complaint| complaint.kind() == ComplaintKind::PluginDisabled)
        {
            return Err(Unread::skipped(SkipReason::Plugin, "a kustomize plugin"));
        }
        let mut objects = job.objects(output)?;
        add_origins(&mut objects, &source.folder, &obtained.file, self.namer);
        Ok(objects)
    }
}

fn build(
    job: &RenderJob,
    source: &KustomizeSource,
    obtained: &KustomizeMaterials,
    scratch: &Path,
) -> io::Result<ToolOutput> {
    let rendering = obtained.materials.rendering;
    let in_copy = |path: &Path| scratch.join(relative(path, job.root));
    job.copy_files(scratch)?;
    fs::write(in_copy(&obtained.file), &obtained.text)?;

    let mut command = Command::new(&job.tool);
    let is_kubectl = job.tool.file_stem().is_some_and(|name| name == "kubectl");
    command.arg(if is_kubectl { "kustomize" } else { "build" });
    if obtained.uses_helm {
        command.arg("--enable-helm");
    }
    if rendering.may_load_outside_root {
        command.arg("--load-restrictor=LoadRestrictionsNone");
    }
    command.arg(in_copy(&source.folder));
    tool::run(command, rendering)
}

fn add_origins(objects: &mut [Object], folder: &Path, kustomization: &Path, namer: &Namer) {
    let mut contents: HashMap<PathBuf, FileContent> = HashMap::default();
    for object in objects {
        let file = origin_file(object, folder).unwrap_or(kustomization.into());
        let content = contents
            .entry(file.clone())
            .or_insert_with(|| read_found(&file, namer));
        let origin = match written_object(object, content) {
            Some(written) => Origin::Manifest(written.clone()),
            None => Origin::File(namer.name(&file)),
        };
        object.origin = Some(Arc::new(origin));
    }
}

/// The local file that kustomize says the object comes from, or that configures its generator.
fn origin_file(object: &Object, folder: &Path) -> Option<PathBuf> {
    let origin = object.annotations().get(ORIGIN_ANNOTATION).str();
    let field = |key: &str| origin.lines().find_map(|line| line.strip_prefix(key));
    if field("repo: ").is_some() {
        return None;
    }
    let file = normalized(&folder.join(field("path: ").or(field("configuredIn: "))?));
    file.is_file().then_some(file)
}

/// The object in a file that `built` was made from. Kustomize may have added a prefix or a suffix to its name.
fn written_object<'c>(built: &Object, content: &'c FileContent) -> Option<&'c Object> {
    let FileContent::Manifests(objects) = content else {
        return None;
    };
    let key = built.written;
    let candidates = objects.iter().filter(|object| {
        object.written.kind == key.kind && key.name.contains(&*object.written.name)
    });
    candidates.max_by_key(|object| {
        (
            object.written.name.len(),
            object.written.namespace == key.namespace,
        )
    })
}
