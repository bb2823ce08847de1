//! Runs `helm template` with an Application's settings. Every value is joined to its flag, so none can become one.

use std::io;
use std::path::Path;

use super::cache::ToolOutput;
use super::job::RenderJob;
use super::renderer::Renderer;
use super::{capabilities, origins};
use crate::kube::Object;
use crate::programs::helm::has_remote_schema;
use crate::render::chart::HelmMaterials;
use crate::render::sources::HelmSource;
use crate::render::unread::Unread;

impl Renderer {
    pub fn helm(
        &self,
        source: &HelmSource,
        obtained: &HelmMaterials,
    ) -> Result<Vec<Object>, Unread> {
        capabilities::render_with(
            &source.settings.capabilities,
            &obtained.materials,
            |of_cluster| self.helm_with(source, obtained, of_cluster),
        )
    }

    fn helm_with(
        &self,
        source: &HelmSource,
        obtained: &HelmMaterials,
        of_cluster: &[String],
    ) -> Result<Vec<Object>, Unread> {
        let mut flags = flags(source, obtained);
        flags.extend_from_slice(of_cluster);
        let materials = &obtained.materials;
        let job = RenderJob {
            name: materials.tree.name(&source.folder),
            tool_name: "helm",
            tools: vec![self.find_tool(&["helm"])?],
            uses_helm: true,
            materials,
            folder: obtained.chart.clone(),
            recipe: format!("{:?} {flags:?}", obtained.chart),
            parameters: source
                .settings
                .parameters
                .iter()
                .map(|parameter| parameter.value.as_str())
                .collect(),
        };
        let output = self.output(&job, |scratch| template(&job, &flags, scratch))?;
        let mut objects = job.objects(output)?;
        origins::add_for_chart(&mut objects, &obtained.chart, materials);
        Ok(objects)
    }
}

fn template(job: &RenderJob, flags: &[String], scratch: &Path) -> io::Result<ToolOutput> {
    let mut helm = crate::programs::helm::command(&job.tools[0].path, scratch);
    helm.arg("template").args(flags);
    if has_remote_schema(&scratch.join(&job.folder)) {
        helm.arg("--skip-schema-validation");
    }
    helm.arg("--").arg(Path::new(".").join(&job.folder));
    job.run(helm, scratch)
}

fn flags(source: &HelmSource, obtained: &HelmMaterials) -> Vec<String> {
    let settings = &source.settings;
    let mut flags = vec![
        format!("--name-template={}", source.release),
        format!(
            "--namespace={}",
            source.namespace.as_deref().unwrap_or("default")
        ),
    ];
    flags.extend(value_flags(source, obtained));
    if !settings.skip_crds {
        flags.push("--include-crds".into());
    }
    if settings.skip_tests {
        flags.push("--skip-tests".into());
    }
    if settings.skip_schema_validation {
        flags.push("--skip-schema-validation".into());
    }
    flags
}

fn value_flags(source: &HelmSource, obtained: &HelmMaterials) -> Vec<String> {
    let mut flags = Vec::new();
    for file in &obtained.value_files {
        flags.push(format!("--values={file}"));
    }
    for (name, file) in &obtained.file_parameters {
        let name = name.replace([',', '='], "_");
        flags.push(format!("--set-file={name}={file}"));
    }
    for parameter in &source.settings.parameters {
        let flag = if parameter.force_string {
            "--set-string"
        } else {
            "--set"
        };
        let is_list = parameter.value.starts_with('{') && parameter.value.ends_with('}');
        let value = if is_list {
            parameter.value.clone()
        } else {
            with_escaped_commas(&parameter.value)
        };
        flags.push(format!("{flag}={}={value}", parameter.name));
    }
    flags
}

fn with_escaped_commas(text: &str) -> String {
    text.replace("\\,", ",").replace(',', "\\,")
}
