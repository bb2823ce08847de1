//! Runs `helm template` with an Application's settings. Every value is joined to its flag, so none can become one.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use super::renderer::{RenderJob, Renderer};
use super::tool::{self, ToolOutput};
use crate::input::inventory::Unread;
use crate::input::obtain::HelmMaterials;
use crate::input::paths::{Namer, relative};
use crate::input::resolve::{ChartLocation, HelmSource};
use crate::kube::{Object, Origin};

/// The command line of `helm template`, for a working folder that is laid out like the repository.
struct TemplateCall {
    flags: Vec<String>,
    chart: String,
}

impl Renderer<'_> {
    pub fn helm(
        &self,
        source: &HelmSource,
        obtained: &HelmMaterials,
    ) -> Result<Vec<Object>, Unread> {
        let call = template_call(source, obtained);
        let inline_values = &source.settings.inline_values;
        let job = RenderJob {
            name: obtained.name.clone(),
            tool: self.find_tool(&["helm"])?,
            root: &source.root,
            materials: &obtained.materials,
            recipe: format!("{:?} {:?} {inline_values:?}", call.chart, call.flags),
        };
        let output = self.output(&job, |scratch| {
            template(&job, &call, inline_values, obtained, scratch)
        })?;
        let mut objects = job.objects(output)?;
        if let Some(folder) = source.chart.folder() {
            add_origins(&mut objects, folder, self.namer);
        }
        Ok(objects)
    }
}

fn template(
    job: &RenderJob,
    call: &TemplateCall,
    inline_values: &str,
    obtained: &HelmMaterials,
    scratch: &Path,
) -> io::Result<ToolOutput> {
    let values_file = scratch.join("inline-values.yaml");
    fs::write(&values_file, inline_values)?;
    let copy = scratch.join("repository");
    fs::create_dir(&copy)?;
    job.copy_files(&copy)?;
    let helm = || {
        let mut command = Command::new(&job.tool);
        command.current_dir(&copy);
        command
    };

    let rendering = job.materials.rendering;
    if obtained.needs_dependencies {
        let mut update = helm();
        update.args(["dependency", "update"]);
        if !job.materials.needs_network {
            update.arg("--skip-refresh");
        }
        update.args(["--", &call.chart]);
        if let Err(complaint) = tool::run(update, rendering)? {
            return Ok(Err(complaint));
        }
    }
    let mut template = helm();
    template
        .arg("template")
        .args(&call.flags)
        .arg("--values")
        .arg(&values_file);
    template.args(["--", &call.chart]);
    tool::run(template, rendering)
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
        ChartLocation::Folder(folder) => path_in_copy(folder, &source.root),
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
    // Helm downloads what a values schema refers to.
    if settings.skip_schema_validation
        || obtained
            .materials
            .files
            .iter()
            .any(|file| is_schema_with_url(file))
    {
        flags.push("--skip-schema-validation".into());
    }
    TemplateCall { flags, chart }
}

fn value_flags(source: &HelmSource, obtained: &HelmMaterials) -> Vec<String> {
    let mut flags = Vec::new();
    for file in &obtained.value_files {
        // Helm reads this flag as a line of CSV, so a comma in a name would start a second file.
        let path = path_in_copy(file, &source.root).replace('"', "\"\"");
        flags.push(format!("--values=\"{path}\""));
    }
    for (name, file) in &obtained.file_parameters {
        let name = name.replace([',', '='], "_");
        flags.push(format!(
            "--set-file={name}={}",
            with_escaped_commas(&path_in_copy(file, &source.root))
        ));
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

/// A file of another, mapped repository is not copied, and keeps its own path.
fn path_in_copy(path: &Path, root: &Path) -> String {
    if !path.starts_with(root) {
        return path.display().to_string();
    }
    Path::new(".")
        .join(relative(path, root))
        .display()
        .to_string()
}

fn is_schema_with_url(file: &Path) -> bool {
    if !file.ends_with("values.schema.json") {
        return false;
    }
    let schema = fs::read_to_string(file).unwrap_or_default();
    let mut references = schema.split("\"$ref\"").skip(1);
    references.any(|rest| rest.trim_start_matches([':', ' ', '"']).starts_with("http"))
}

/// Gives each object its template as its origin, or `Chart.yaml` if it comes from a packed dependency.
fn add_origins(objects: &mut [Object], folder: &Path, namer: &Namer) {
    for object in objects {
        // Helm's comment names the template by a path that starts with the chart's name.
        let below_chart = object.helm_template().and_then(|path| path.split_once('/'));
        let template = below_chart.map(|(_, path)| folder.join(path));
        let file = template
            .filter(|file| file.is_file())
            .unwrap_or(folder.join("Chart.yaml"));
        object.origin = Some(Arc::new(Origin::File(namer.name(&file))));
    }
}
