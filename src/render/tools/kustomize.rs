//! Runs `kustomize build`.

use std::io;
use std::path::Path;
use std::process::Command;

use super::cache::ToolOutput;
use super::complaint::ComplaintKind;
use super::helm_guard::Guard;
use super::job::RenderJob;
use super::renderer::Renderer;
use super::{capabilities, origins};
use crate::argo::WantedCapabilities;
use crate::kube::Object;
use crate::render::layout::Home;
use crate::render::materials::Materials;
use crate::render::unread::Unread;
use crate::yaml::InputError;

pub struct KustomizeBuild<'a> {
    pub folder: &'a Path,
    /// The kustomization file in that folder.
    pub file: &'a Path,
    pub materials: Materials<'a>,
    pub uses_helm: bool,
    pub capabilities: &'a WantedCapabilities,
    pub may_load_outside_root: bool,
    /// A path that does not exist, which is the better explanation if the build fails for lack of a file.
    pub missing: Option<InputError>,
}

impl Renderer {
    pub fn kustomize(&self, build: &KustomizeBuild) -> Result<Vec<Object>, Unread> {
        if !build.uses_helm {
            return self.kustomize_with(build, &[]);
        }
        capabilities::render_with(build.capabilities, &build.materials, |of_cluster| {
            self.kustomize_with(build, of_cluster)
        })
    }

    /// `helm_flags` are added to each call of helm.
    fn kustomize_with(
        &self,
        build: &KustomizeBuild,
        helm_flags: &[String],
    ) -> Result<Vec<Object>, Unread> {
        let materials = &build.materials;
        let home = Home::of_repository(materials.tree.root);
        let folder = home.place_of(build.folder);
        let mut tools = vec![self.find_tool(&["kustomize", "kubectl"])?];
        if build.uses_helm {
            tools.push(self.find_tool(&["helm"])?);
        }
        let job = RenderJob {
            name: materials.tree.name(build.folder),
            tool_name: "kustomize",
            parameters: Vec::new(),
            recipe: format!("{folder:?} {} {helm_flags:?}", build.may_load_outside_root),
            tools,
            uses_helm: build.uses_helm,
            materials,
            folder,
        };
        let output = self.output(&job, |scratch| run(&job, build, helm_flags, scratch))?;
        if let Some(missing) = &build.missing
            && output
                .as_ref()
                .is_err_and(|complaint| complaint.kind == ComplaintKind::MissingFile)
        {
            return Err(missing.clone().into());
        }
        let mut objects = job.objects(output)?;
        origins::add_for_kustomization(&mut objects, &home.place_of(build.file), materials);
        Ok(objects)
    }
}

fn run(
    job: &RenderJob,
    build: &KustomizeBuild,
    helm_flags: &[String],
    scratch: &Path,
) -> io::Result<ToolOutput> {
    let kustomize = &job.tools[0].path;
    let mut command = Command::new(kustomize);
    let is_kubectl = kustomize.file_stem().is_some_and(|name| name == "kubectl");
    command.arg(if is_kubectl { "kustomize" } else { "build" });
    if let Some(helm) = job.tools.get(1) {
        Guard {
            helm: helm.path.clone(),
            scratch: scratch.into(),
            flags: helm_flags.to_vec(),
        }
        .install(&mut command)?;
    }
    if build.may_load_outside_root {
        command.arg("--load-restrictor=LoadRestrictionsNone");
    }
    command.arg(scratch.join(&job.folder));
    job.run(command, scratch)
}
