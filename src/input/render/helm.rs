//! Runs `helm template` with an Application's settings. Every value is joined to its flag, so none can become one.

use std::path::Path;

use std::io;
use std::sync::Arc;

use super::complaint::ToolOutput;
use super::helm_process::{self, has_remote_schema};
use super::job::RenderJob;
use super::renderer::Renderer;
use crate::input::inventory::Unread;
use crate::input::obtain::HelmMaterials;
use crate::input::resolve::{ChartLocation, HelmSource};
use crate::input::tree::Tree;
use crate::kube::{Object, Origin};
use crate::text::shell_word;

/// The command line of `helm template`, for a working folder that holds the materials.
struct TemplateCall {
    flags: Vec<String>,
    chart: String,
}

impl Renderer {
    pub fn helm(
        &self,
        source: &HelmSource,
        obtained: &HelmMaterials,
    ) -> Result<Vec<Object>, Unread> {
        let call = template_call(source, obtained);
        let tree = obtained.materials.tree;
        let shown_chart = source
            .chart
            .folder()
            .map_or(call.chart.clone(), |folder| tree.namer.unit_name(folder));
        let job = RenderJob {
            name: obtained.name.clone(),
            tools: vec![self.find_tool(&["helm"])?],
            materials: &obtained.materials,
            folder: call.chart.clone().into(),
            recipe: format!("{:?} {:?}", call.chart, call.flags),
            rerun: format!("helm template {}", shell_word(&shown_chart)),
        };
        let output = self.output(&job, |scratch| template(&job, &call, obtained, scratch))?;
        let mut objects = job.objects(output)?;
        if let Some(folder) = source.chart.folder() {
            add_origins(&mut objects, folder, tree);
        }
        Ok(objects)
    }
}

fn template(
    job: &RenderJob,
    call: &TemplateCall,
    obtained: &HelmMaterials,
    scratch: &Path,
) -> io::Result<ToolOutput> {
    let helm = || helm_process::command(&job.tools[0], scratch);
    if obtained.needs_dependencies {
        let mut update = helm();
        update.args(["dependency", "update"]);
        if !job.materials.needs_network {
            update.arg("--skip-refresh");
        }
        update.args(["--", &call.chart]);
        if let Err(complaint) = job.run(update, scratch)? {
            return Ok(Err(complaint));
        }
    }
    let mut template = helm();
    template.arg("template").args(&call.flags);
    if has_remote_schema(&scratch.join(&call.chart)) {
        template.arg("--skip-schema-validation");
    }
    template.args(["--", &call.chart]);
    job.run(template, scratch)
}

fn template_call(source: &HelmSource, obtained: &HelmMaterials) -> TemplateCall {
    let settings = &source.settings;
    let mut flags = vec![
        format!("--name-template={}", source.release),
        format!(
            "--namespace={}",
            source.namespace.as_deref().unwrap_or("default")
        ),
    ];
    flags.extend(value_flags(source, obtained));
    if let Some(version) = &settings.kube_version {
        flags.push(format!("--kube-version={version}"));
    }
    for version in &settings.api_versions {
        flags.push(format!("--api-versions={version}"));
    }
    if !settings.skip_crds {
        flags.push("--include-crds".into());
    }
    if settings.skip_tests {
        flags.push("--skip-tests".into());
    }
    let chart = match &source.chart {
        ChartLocation::Folder(folder) => {
            format!("./{}", obtained.materials.place_of(folder).display())
        }
        ChartLocation::Remote {
            repository,
            name,
            version,
        } => {
            flags.push(format!("--version={version}"));
            if repository.starts_with("http") {
                flags.push(format!("--repo={repository}"));
                name.clone()
            } else {
                format!("oci://{}/{name}", repository.trim_start_matches("oci://"))
            }
        }
    };
    if settings.skip_schema_validation {
        flags.push("--skip-schema-validation".into());
    }
    TemplateCall { flags, chart }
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

/// Gives each object its template as its origin, or `Chart.yaml` if it comes from a packed dependency.
fn add_origins(objects: &mut [Object], folder: &Path, tree: Tree) {
    for object in objects {
        // Helm's comment names the template by a path that starts with the chart's name.
        let below_chart = object.helm_template().and_then(|path| path.split_once('/'));
        let template = below_chart.map(|(_, path)| folder.join(path));
        let file = template
            .filter(|file| file.is_file() && tree.contains(file))
            .unwrap_or(folder.join("Chart.yaml"));
        object.origin = Some(Arc::new(Origin::File(tree.namer.name(&file))));
    }
}
