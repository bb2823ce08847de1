//! Builds a kustomization, and traces each object back to the file that it was written in.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use foldhash::HashMap;

use super::complaint::{ComplaintKind, ToolOutput};
use super::helm_guard::Guard;
use super::job::RenderJob;
use super::renderer::Renderer;
use crate::input::files::{FileContent, read_found};
use crate::input::inventory::Unread;
use crate::input::obtain::KustomizeMaterials;
use crate::input::paths::normalized;
use crate::input::resolve::KustomizeSource;
use crate::input::tree::Tree;
use crate::kube::{Object, Origin};
use crate::text::shell_word;

/// Where kustomize notes the file that an object comes from.
const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

impl Renderer {
    /// `file` is the source's kustomization file.
    pub fn kustomize(
        &self,
        source: &KustomizeSource,
        file: &Path,
        obtained: &KustomizeMaterials,
    ) -> Result<Vec<Object>, Unread> {
        let materials = &obtained.materials;
        let name = materials.tree.namer.name(&source.folder);
        let folder = materials.place_of(&source.folder);
        let mut tools = vec![self.find_tool(&["kustomize", "kubectl"])?];
        let mut rerun = String::from("kustomize build");
        if obtained.uses_helm {
            tools.push(self.find_tool(&["helm"])?);
            rerun += " --enable-helm";
        }
        let job = RenderJob {
            rerun: format!(
                "{rerun} {}",
                shell_word(&materials.tree.namer.unit_name(&source.folder))
            ),
            recipe: format!("{folder:?} {}", materials.rendering.may_load_outside_root),
            name,
            tools,
            materials,
            folder,
        };
        let output = self.output(&job, |scratch| build(&job, scratch))?;
        if let Some(missing) = &obtained.missing
            && output
                .as_ref()
                .is_err_and(|complaint| complaint.kind == ComplaintKind::MissingFile)
        {
            return Err(missing.clone().into());
        }
        let mut objects = job.objects(output)?;
        add_origins(&mut objects, &source.folder, file, materials.tree);
        Ok(objects)
    }
}

fn build(job: &RenderJob, scratch: &Path) -> io::Result<ToolOutput> {
    let kustomize = &job.tools[0];
    let mut command = Command::new(kustomize);
    let is_kubectl = kustomize.file_stem().is_some_and(|name| name == "kubectl");
    command.arg(if is_kubectl { "kustomize" } else { "build" });
    if let Some(helm) = job.tools.get(1) {
        let guard = Guard {
            helm: helm.clone(),
            scratch: scratch.into(),
            may_pull: job.materials.needs_network,
        };
        guard.install(&mut command)?;
    }
    if job.materials.rendering.may_load_outside_root {
        command.arg("--load-restrictor=LoadRestrictionsNone");
    }
    command.arg(scratch.join(&job.folder));
    job.run(command, scratch)
}

fn add_origins(objects: &mut [Object], folder: &Path, kustomization: &Path, tree: Tree) {
    let mut contents: HashMap<PathBuf, FileContent> = HashMap::default();
    for object in objects {
        let file = origin_file(object, folder)
            .filter(|file| tree.contains(file))
            .unwrap_or(kustomization.into());
        let content = contents
            .entry(file.clone())
            .or_insert_with(|| read_found(tree, &file));
        let origin = match written_object(object, content) {
            Some(written) => Origin::Manifest(written.clone()),
            None => Origin::File(tree.namer.name(&file)),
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
