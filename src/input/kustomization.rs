//! What a kustomization file refers to. Building it is left to kustomize.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::GENERATED_MARK;
use super::files::{Namer, normalized, read_source};
use crate::yaml::{self, InputError, Schemas};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The fields whose strings are paths or URLs, at any depth.
#[rustfmt::skip]
const PATH_FIELDS: [&str; 17] = [
    "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
    "patchesStrategicMerge", "path", "paths", "files", "envs", "env", "valuesFile", "additionalValuesFiles", "chartHome",
];

pub fn find(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file())
}

pub struct Kustomization {
    pub file: PathBuf,
    pub content: Value,
    /// The files and folders that it uses.
    pub local: Vec<PathBuf>,
    /// The first thing that it would fetch.
    pub remote: Option<String>,
    is_generated: bool,
}

impl Kustomization {
    pub fn read(folder: &Path, namer: &Namer) -> Result<Self, InputError> {
        let file = find(folder)
            .ok_or_else(|| InputError::new(namer.name(folder), "has no kustomization file"))?;
        let source = read_source(&file, namer.name(&file))?;
        let content = yaml::parse(&source, Schemas::Keep)?
            .first()
            .map(|document| document.root().to_json())
            .filter(Value::is_object);
        let content = content.unwrap_or_else(|| serde_json::json!({}));
        let mut read = Self {
            file,
            content: Value::Null,
            local: Vec::new(),
            remote: None,
            is_generated: source.text().starts_with(GENERATED_MARK),
        };
        read.add_references(&content, folder, namer);
        Ok(Self { content, ..read })
    }

    pub fn stands_alone(&self) -> bool {
        self.content["kind"] != "Component" && !self.is_generated
    }

    pub fn add_references(&mut self, content: &Value, folder: &Path, namer: &Namer) {
        self.collect(content, "", folder, Some(namer));
        let home = folder.join(
            content["helmGlobals"]["chartHome"]
                .as_str()
                .unwrap_or("charts"),
        );
        for chart in content["helmCharts"].as_array().into_iter().flatten() {
            let [name, version] =
                ["name", "version"].map(|field| chart[field].as_str().unwrap_or(""));
            match [home.join(format!("{name}-{version}")), home.join(name)]
                .into_iter()
                .find(|vendored| vendored.is_dir())
            {
                Some(vendored)
                    if chart["repo"].is_null()
                        || version.is_empty()
                        || !vendored.ends_with(name) =>
                {
                    self.local.push(normalized(&vendored))
                }
                _ => {
                    self.remote = self
                        .remote
                        .take()
                        .or(chart["repo"].as_str().map(|_| format!("the chart {name}")))
                }
            }
        }
        if content["helmChartInflationGenerator"].is_array() {
            self.remote.get_or_insert("a chart".into());
        }
    }

    /// With a `namer`, it also looks into the plugin configurations that it finds.
    fn collect(&mut self, value: &Value, field: &str, folder: &Path, namer: Option<&Namer>) {
        match value {
            Value::Object(fields) if field != "valuesInline" => fields
                .iter()
                .for_each(|(key, value)| self.collect(value, key, folder, namer)),
            Value::Array(items) => items
                .iter()
                .for_each(|item| self.collect(item, field, folder, namer)),
            Value::String(text) if field == "repo" && namer.is_none() => {
                self.remote = Some(format!("a chart from {text}"))
            }
            Value::String(text) if PATH_FIELDS.contains(&field) => {
                let text = text
                    .split_once('=')
                    .filter(|_| field == "files")
                    .map_or(text.as_str(), |(_, path)| path);
                let (path, is_plugin) = (
                    normalized(&folder.join(text)),
                    ["generators", "transformers", "validators"].contains(&field),
                );
                if let Some(namer) = namer.filter(|_| is_plugin) {
                    let inline = || std::sync::Arc::new(yaml::SourceText::from_text("", text));
                    let source = read_source(&path, namer.name(&path)).unwrap_or_else(|_| inline());
                    for document in yaml::parse(&source, Schemas::Keep).unwrap_or_default() {
                        self.collect(&document.root().to_json(), "", folder, None);
                    }
                }
                if path.exists() && path != folder {
                    self.local.push(path);
                } else if !text.contains('\n') && is_remote(text) {
                    self.remote.get_or_insert(
                        text.rsplit('@')
                            .next()
                            .unwrap_or(text)
                            .split('?')
                            .next()
                            .unwrap_or("")
                            .into(),
                    );
                }
            }
            _ => {}
        }
    }
}

fn is_remote(reference: &str) -> bool {
    let host = reference.split('/').next().unwrap_or("");
    let has_host = reference.contains('/') && !host.starts_with('.') && host.contains('.');
    has_host || host.contains([':', '@']) || reference.contains("?ref=")
}
