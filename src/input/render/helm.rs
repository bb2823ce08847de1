//! Runs `helm template` with an Application's settings. Every value is joined to its flag, so none can become one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::Value;

use super::{Job, Refusal, Renderer, copy_files, files_under, run};
use crate::input::Reason;
use crate::input::files::{normalized, read_source, relative};
use crate::kube::{Object, Origin};
use crate::yaml::{self, InputError, Schemas};

#[derive(Clone, Copy)]
pub enum Chart<'c> {
    Local(&'c Path),
    Remote {
        repository: &'c str,
        name: &'c str,
        version: &'c str,
    },
}

/// A local chart's dependencies that are not in its `charts` folder.
#[derive(Default)]
struct Unvendored {
    local: Vec<PathBuf>,
    remote: Option<String>,
}

impl Renderer<'_> {
    /// `locate` finds a values file by the name that the Application gives it.
    pub fn helm(
        &self,
        chart: Chart,
        release: &str,
        namespace: Option<&str>,
        helm: &Value,
        base: &Path,
        locate: &dyn Fn(&str) -> Option<PathBuf>,
    ) -> Result<Vec<Object>, Refusal> {
        let (name, unvendored) = match chart {
            Chart::Local(_) if self.settings.is_none() => {
                return Err(Refusal::Skipped(Reason::NotRendered, String::new()));
            }
            Chart::Local(folder) => (self.namer.name(folder), self.unvendored(folder)?),
            Chart::Remote { name, .. } => (
                format!("chart {name}"),
                Unvendored {
                    remote: Some(format!("the chart {name}")),
                    local: Vec::new(),
                },
            ),
        };
        let settings = self.permit(unvendored.remote.as_deref())?;
        // The release name is read as a template, in which a function could look a host up.
        if release.contains("{{") {
            return Err(Refusal::Skipped(
                Reason::Template,
                "its release name".into(),
            ));
        }
        let mut files = BTreeSet::new();
        let mut arguments = vec![
            format!("--name-template={release}"),
            format!("--namespace={}", namespace.unwrap_or("default")),
        ];
        arguments.extend(value_arguments(helm, &name, base, locate, &mut files)?);
        let inline = match &helm["valuesObject"] {
            Value::Null => helm["values"].as_str().unwrap_or("").to_string(),
            object => object.to_string(),
        };
        let target = match chart {
            Chart::Local(folder) => {
                files.extend(
                    [folder]
                        .into_iter()
                        .chain(unvendored.local.iter().map(PathBuf::as_path))
                        .flat_map(|it| files_under(it, base, usize::MAX)),
                );
                Path::new(".")
                    .join(relative(folder, base))
                    .display()
                    .to_string()
            }
            Chart::Remote {
                repository,
                name,
                version,
            } => {
                arguments.push(format!("--version={version}"));
                arguments.extend(
                    repository
                        .starts_with("http")
                        .then(|| format!("--repo={repository}")),
                );
                if repository.starts_with("http") {
                    name.into()
                } else {
                    format!("oci://{}/{name}", repository.trim_start_matches("oci://"))
                }
            }
        };
        // Helm fetches what a values schema refers to.
        let has_remote_schema = |file: &PathBuf| {
            file.ends_with("values.schema.json")
                && std::fs::read_to_string(file).is_ok_and(|text| has_remote_reference(&text))
        };
        arguments.extend(
            (helm["skipSchemaValidation"] == true || files.iter().any(has_remote_schema))
                .then(|| "--skip-schema-validation".into()),
        );

        let (recipe, is_remote) = (
            format!("{target:?} {arguments:?} {inline:?}"),
            unvendored.remote.is_some(),
        );
        let job = Job {
            name,
            tool: self.tool(&["helm"])?,
            base,
            files,
            recipe,
            is_remote,
        };
        let mut objects = self.render(&job, settings, |scratch| {
            let (values, copy) = (
                scratch.join("inline-values.yaml"),
                scratch.join("repository"),
            );
            std::fs::write(&values, &inline)?;
            std::fs::create_dir(&copy)?;
            copy_files(&job, &copy)?;
            let helm = |words: &[&str]| {
                let mut command = Command::new(&job.tool);
                command.current_dir(&copy).args(words);
                command
            };
            if matches!(chart, Chart::Local(_)) && (is_remote || !unvendored.local.is_empty()) {
                let mut update = helm(&["dependency", "update"]);
                update
                    .args((!is_remote).then_some("--skip-refresh"))
                    .args(["--", &target]);
                if let failed @ Err(_) = run(update, settings)? {
                    return Ok(failed);
                }
            }
            let mut template = helm(&["template"]);
            template
                .args(&arguments)
                .arg("--values")
                .arg(&values)
                .args(["--", &target]);
            run(template, settings)
        })?;
        if let Chart::Local(folder) = chart {
            for object in &mut objects {
                let template = object
                    .helm_template()
                    .and_then(|path| path.split_once('/'))
                    .map(|(_, path)| folder.join(path));
                let file = template
                    .filter(|file| file.is_file())
                    .unwrap_or(folder.join("Chart.yaml"));
                object.origin = Some(Arc::new(Origin::File(self.namer.name(&file))));
            }
        }
        Ok(objects)
    }

    fn unvendored(&self, folder: &Path) -> Result<Unvendored, InputError> {
        let mut unvendored = Unvendored::default();
        let vendored: Vec<_> = folder
            .join("charts")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name())
            .collect();
        let mut needs_update = false;
        for file in [folder.join("Chart.yaml"), folder.join("requirements.yaml")]
            .iter()
            .filter(|file| file.is_file())
        {
            for document in yaml::parse(&read_source(file, self.namer.name(file))?, Schemas::Keep)?
            {
                for dependency in document.root().get("dependencies").items() {
                    let (name, repository) = (
                        dependency.get("name").str(),
                        dependency.get("repository").str(),
                    );
                    needs_update |= !vendored
                        .iter()
                        .any(|entry| entry.to_string_lossy().starts_with(name));
                    match repository.strip_prefix("file://") {
                        Some(path) => unvendored.local.push(normalized(&folder.join(path))),
                        None if repository.is_empty() => {}
                        None => drop(
                            unvendored
                                .remote
                                .get_or_insert(format!("the dependency {name}")),
                        ),
                    }
                }
            }
        }
        Ok(if needs_update {
            unvendored
        } else {
            Unvendored::default()
        })
    }
}

fn has_remote_reference(schema: &str) -> bool {
    schema
        .split("\"$ref\"")
        .skip(1)
        .any(|rest| rest.trim_start_matches([':', ' ', '"']).starts_with("http"))
}

fn value_arguments(
    helm: &Value,
    name: &str,
    base: &Path,
    locate: &dyn Fn(&str) -> Option<PathBuf>,
    files: &mut BTreeSet<PathBuf>,
) -> Result<Vec<String>, Refusal> {
    let listed = |field: &str| helm[field].as_array().map_or(&[][..], Vec::as_slice);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let mut file_argument = |file: &str| match locate(file) {
        _ if file.contains("://") => Err(Refusal::Skipped(
            Reason::Remote,
            "a values file at a URL".into(),
        )),
        Some(found) => {
            let shown = if found.starts_with(base) {
                Path::new(".").join(relative(&found, base))
            } else {
                found.clone()
            };
            files.insert(found);
            Ok(Some(shown.display().to_string()))
        }
        None if helm["ignoreMissingValueFiles"] == true => Ok(None),
        None if file.starts_with('$') || file.contains('*') => Err(Refusal::Skipped(
            Reason::OtherRepository,
            format!("the values file {file}"),
        )),
        None => Err(InputError::new(
            name,
            format!("the values file `{file}` is not in this repository"),
        )
        .into()),
    };
    let mut arguments = Vec::new();
    for file in listed("valueFiles") {
        // Helm reads this flag as a line of CSV, so a comma in a name would start a second file.
        arguments.extend(
            file_argument(&text(file))?
                .map(|path| format!("--values=\"{}\"", path.replace('"', "\"\""))),
        );
    }
    let escaped = |text: String| text.replace("\\,", ",").replace(',', "\\,");
    for parameter in listed("fileParameters") {
        let name = text(&parameter["name"]).replace([',', '='], "_");
        arguments.extend(
            file_argument(&text(&parameter["path"]))?
                .map(|path| format!("--set-file={name}={}", escaped(path))),
        );
    }
    for parameter in listed("parameters") {
        let (flag, value) = (
            if parameter["forceString"] == true {
                "--set-string"
            } else {
                "--set"
            },
            text(&parameter["value"]),
        );
        let is_list = value.starts_with('{') && value.ends_with('}');
        arguments.push(format!(
            "{flag}={}={}",
            text(&parameter["name"]),
            if is_list { value } else { escaped(value) }
        ));
    }
    arguments.extend(
        helm["kubeVersion"]
            .as_str()
            .map(|version| format!("--kube-version={version}")),
    );
    arguments.extend(
        listed("apiVersions")
            .iter()
            .map(|version| format!("--api-versions={}", text(version))),
    );
    arguments.extend((helm["skipCrds"] != true).then(|| "--include-crds".into()));
    arguments.extend((helm["skipTests"] == true).then(|| "--skip-tests".into()));
    Ok(arguments)
}
