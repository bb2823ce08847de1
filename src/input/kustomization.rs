//! What a kustomization file says and refers to. Building it is left to kustomize.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::files::{read_documents, read_source};
use super::paths::{Namer, normalized};
use crate::argo::{KustomizeSettings, appset};
use crate::kube::pod::split_image;
use crate::yaml::{self, InputError, Schemas};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// How the first line of every file that wavelint generates starts.
pub const GENERATED_MARK: &str = "# Written by wavelint";

/// The fields whose strings are paths or URLs, at any depth.
#[rustfmt::skip]
const PATH_FIELDS: [&str; 17] = [
    "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
    "patchesStrategicMerge", "path", "paths", "files", "envs", "env", "valuesFile", "additionalValuesFiles", "chartHome",
];

/// The fields whose strings are the configurations of plugins: their files, or their text itself.
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

/// The maps whose keys are the user's own, so that a key such as `path` means nothing there.
const FREE_FORM_FIELDS: [&str; 3] = ["valuesInline", "commonAnnotations", "commonLabels"];

/// The kustomization file in a folder.
pub fn find(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES
        .iter()
        .map(|name| folder.join(name))
        .find(|file| file.is_file())
}

#[derive(Debug)]
pub struct Kustomization {
    pub file: PathBuf,
    pub references: References,
    is_generated: bool,
    content: Value,
}

/// What a kustomization loads.
#[derive(Debug, Default)]
pub struct References {
    /// The files and folders that exist.
    pub local: Vec<PathBuf>,
    /// What messages call the first thing that it would download.
    pub remote: Option<String>,
}

/// An entry under `helmCharts`.
#[derive(Debug)]
pub struct ChartEntry<'a> {
    name: &'a str,
    version: &'a str,
    repository: Option<&'a str>,
    fields: &'a Value,
}

impl ChartEntry<'_> {
    /// Kustomize hands these values to helm as they are.
    pub fn has_value_like_a_flag(&self) -> bool {
        let values = self
            .fields
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values());
        values
            .filter_map(Value::as_str)
            .any(|value| value.starts_with('-'))
    }

    /// The chart's folder below `home`, if kustomize takes it from there without a download.
    fn vendored_folder(&self, home: &Path) -> Option<PathBuf> {
        let with_version = home.join(format!("{}-{}", self.name, self.version));
        if with_version.is_dir() {
            return Some(with_version);
        }
        let plain = home.join(self.name);
        let is_pinned_elsewhere = self.repository.is_some() && !self.version.is_empty();
        (plain.is_dir() && !is_pinned_elsewhere).then_some(plain)
    }
}

impl Kustomization {
    pub fn read(folder: &Path, namer: &Namer) -> Result<Self, InputError> {
        Self::read_edited(folder, &KustomizeSettings::default(), namer)
    }

    /// The kustomization with an Application's settings edited in, as Argo CD does before it builds it.
    pub fn read_edited(
        folder: &Path,
        settings: &KustomizeSettings,
        namer: &Namer,
    ) -> Result<Self, InputError> {
        let Some(file) = find(folder) else {
            return Err(InputError::new(
                namer.name(folder),
                "has no kustomization file",
            ));
        };
        let source = read_source(&file, namer.name(&file))?;
        let documents = yaml::parse(&source, Schemas::Keep)?;
        let written = documents.first().map(|document| document.root().to_json());
        let mut kustomization = Self {
            file,
            references: References::default(),
            is_generated: source.text().starts_with(GENERATED_MARK),
            content: written.filter(Value::is_object).unwrap_or(json!({})),
        };
        kustomization.edit(settings);
        kustomization.references = kustomization.find_references(folder, namer);
        Ok(kustomization)
    }

    /// Whether it can be built by itself and is the user's own, so that it may be a unit.
    pub fn stands_alone(&self) -> bool {
        self.content["kind"] != "Component" && !self.is_generated
    }

    pub fn charts(&self) -> impl Iterator<Item = ChartEntry<'_>> {
        let entries = self.content["helmCharts"].as_array().into_iter().flatten();
        entries.map(|fields| ChartEntry {
            name: fields["name"].as_str().unwrap_or(""),
            version: fields["version"].as_str().unwrap_or(""),
            repository: fields["repo"].as_str(),
            fields,
        })
    }

    /// Its text for a build in which kustomize notes the file that each object comes from.
    pub fn text_with_origins(&self) -> String {
        let mut content = self.content.clone();
        add_items(
            &mut content,
            "buildMetadata",
            vec![json!("originAnnotations")],
        );
        content.to_string()
    }

    fn edit(&mut self, settings: &KustomizeSettings) {
        let content = &mut self.content;
        for (field, value) in &settings.overrides {
            appset::overlay(&mut content[*field], value.clone());
        }
        let replicas = settings
            .replicas
            .iter()
            .map(|item| json!({"name": item.name, "count": item.count}));
        add_items(
            content,
            "images",
            settings
                .images
                .iter()
                .map(|image| image_item(image))
                .collect(),
        );
        add_items(content, "replicas", replicas.collect());
        add_items(content, "patches", settings.patches.clone());
        add_items(content, "components", settings.components.clone());
    }

    fn find_references(&self, folder: &Path, namer: &Namer) -> References {
        let mut finder = ReferenceFinder {
            folder,
            namer,
            found: References::default(),
        };
        finder.visit(&self.content, "", Context::Kustomization);
        let mut found = finder.found;
        let home = folder.join(
            self.content["helmGlobals"]["chartHome"]
                .as_str()
                .unwrap_or("charts"),
        );
        for chart in self.charts() {
            if let Some(vendored) = chart.vendored_folder(&home) {
                found.local.push(normalized(&vendored));
            } else if chart.repository.is_some() {
                found
                    .remote
                    .get_or_insert(format!("the chart {}", chart.name));
            }
        }
        if self.content["helmChartInflationGenerator"].is_array() {
            found.remote.get_or_insert("a chart".into());
        }
        found
    }
}

/// Adds items to a list, where each replaces an equal one or one of the same name.
fn add_items(content: &mut Value, field: &str, added: Vec<Value>) {
    if added.is_empty() {
        return;
    }
    let replaces = |new: &Value, old: &Value| {
        new == old || (new["name"].is_string() && new["name"] == old["name"])
    };
    let mut items = content[field].as_array().cloned().unwrap_or_default();
    items.retain(|old| !added.iter().any(|new| replaces(new, old)));
    items.extend(added);
    content[field] = items.into();
}

/// The item of `images` for `name=image:tag` or `image:tag`.
fn image_item(text: &str) -> Value {
    let (name, image) = text.split_once('=').unwrap_or((split_image(text).0, text));
    let (new_name, tag) = split_image(image);
    json!({"name": name, "newName": new_name, "newTag": tag})
}

/// What kind of document a value is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Kustomization,
    PluginConfiguration,
}

struct ReferenceFinder<'a> {
    folder: &'a Path,
    namer: &'a Namer,
    found: References,
}

impl ReferenceFinder<'_> {
    /// `field` is the key that the value, or its list, stands under.
    fn visit(&mut self, value: &Value, field: &str, context: Context) {
        match value {
            Value::Object(fields) if !FREE_FORM_FIELDS.contains(&field) => {
                for (key, value) in fields {
                    self.visit(value, key, context);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.visit(item, field, context);
                }
            }
            Value::String(url) if field == "repo" && context == Context::PluginConfiguration => {
                self.found.remote = Some(format!("a chart from {url}"));
            }
            Value::String(text) if PATH_FIELDS.contains(&field) => {
                if context == Context::Kustomization && PLUGIN_FIELDS.contains(&field) {
                    self.visit_plugin_configuration(text);
                }
                // A generator's file may be written as `key=path`.
                match text.split_once('=') {
                    Some((_, path)) if field == "files" => self.add(path),
                    _ => self.add(text),
                }
            }
            _ => {}
        }
    }

    fn visit_plugin_configuration(&mut self, path_or_text: &str) {
        let file = normalized(&self.folder.join(path_or_text));
        let documents = read_documents(&file, self.namer)
            .or_else(|_| yaml::parse_text(path_or_text, Schemas::Keep));
        for document in documents.unwrap_or_default() {
            self.visit(&document.root().to_json(), "", Context::PluginConfiguration);
        }
    }

    fn add(&mut self, reference: &str) {
        let path = normalized(&self.folder.join(reference));
        if path.exists() && path != self.folder {
            self.found.local.push(path);
        } else if is_remote(reference) {
            self.found
                .remote
                .get_or_insert(without_user_and_query(reference).into());
        }
    }
}

fn is_remote(reference: &str) -> bool {
    let host = reference.split('/').next().unwrap_or("");
    let has_host = reference.contains('/') && !host.starts_with('.') && host.contains('.');
    let is_inline_text = reference.contains('\n');
    !is_inline_text && (has_host || host.contains([':', '@']) || reference.contains("?ref="))
}

/// Either of those may hold a credential.
fn without_user_and_query(url: &str) -> &str {
    let without_user = url.rsplit('@').next().unwrap_or(url);
    without_user.split('?').next().unwrap_or("")
}
