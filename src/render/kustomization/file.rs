//! One kustomization file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::references::{Purpose, References, field};
use crate::argo::{Affixes, KustomizeSettings, appset};
use crate::files::Tree;
use crate::kube::pod::split_image;
use crate::paths::normalized;
use crate::yaml::{self, Document, InputError, Schemas, SourceText};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// How the first line of every file that wavelint generates starts.
pub const GENERATED_MARK: &str = "# Written by wavelint";

/// The fields that cannot make kustomize load anything but `resources`, nor change what those say to load.
#[rustfmt::skip]
const INERT_FIELDS: [&str; 11] = [
    "apiVersion", "kind", "metadata", "resources", "bases", "namePrefix", "nameSuffix", "namespace", "labels",
    "commonLabels", "commonAnnotations",
];

/// The kustomization file in a folder.
pub fn find(tree: Tree, folder: &Path) -> Option<PathBuf> {
    if tree.is_file(folder) {
        return None;
    }
    FILE_NAMES
        .iter()
        .map(|name| folder.join(name))
        .find(|file| tree.may_exist(file) && !tree.is_folder(file))
}

#[derive(Clone)]
pub struct Kustomization {
    pub folder: PathBuf,
    pub file: PathBuf,
    pub(super) document: Arc<Document>,
    /// It can hold the values of Secrets.
    pub(super) content: Value,
}

impl Kustomization {
    pub fn read(tree: Tree, folder: &Path) -> Result<Self, InputError> {
        let Some(file) = find(tree, folder) else {
            return Err(InputError::new(
                tree.name(folder),
                "has no kustomization file",
            ));
        };
        let mut documents = tree.read_documents(&file)?;
        if documents.is_empty() {
            documents = yaml::parse(
                &Arc::new(SourceText::from_text(tree.name(&file), "{}")),
                Schemas::Keep,
            )?;
        }
        let document = documents.swap_remove(0);
        if !document.root().is_map() {
            return Err(document
                .source
                .error_at(document.root().offset(), "a kustomization must be a map"));
        }
        Ok(Self {
            folder: folder.into(),
            file,
            content: document.root().to_json(),
            document,
        })
    }

    /// Whether it can be built by itself and is the user's own, so that it may be a unit.
    pub fn stands_alone(&self) -> bool {
        self.content["kind"] != "Component" && self.is_users_own()
    }

    pub fn is_users_own(&self) -> bool {
        !self.document.source.text().starts_with(GENERATED_MARK)
    }

    pub fn has_resources(&self) -> bool {
        field(&self.content, "resources")
            .as_array()
            .is_some_and(|resources| !resources.is_empty())
    }

    pub fn configures_plugins(&self) -> bool {
        let references = References::of_kustomization(&self.content);
        references
            .paths
            .iter()
            .any(|reference| reference.purpose == Purpose::PluginConfiguration)
    }

    /// The files and folders that it names itself, whether or not they exist.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let references = References::of_kustomization(&self.content);
        let paths = references
            .paths
            .iter()
            .map(|reference| self.folder.join(&reference.text));
        let charts = references
            .charts
            .iter()
            .map(|chart| self.folder.join(chart.folder()));
        paths
            .chain(charts)
            .map(|path| normalized(&path))
            .filter(|path| *path != self.folder)
            .collect()
    }

    /// Whether its text lists a path below its folder, if only in a comment.
    pub fn mentions(&self, relative: &Path) -> bool {
        let items = self
            .document
            .source
            .text()
            .lines()
            .filter_map(|line| line.trim_start_matches([' ', '#']).strip_prefix('-'));
        let mut names = items.filter_map(|item| item.split_whitespace().next());
        names.any(|name| normalized(Path::new(name.trim_matches(['"', '\'']))) == relative)
    }

    /// What it adds to the names of its objects, after its Components have run.
    pub fn affixes(&self) -> Affixes {
        let text = |name| field(&self.content, name).as_str().unwrap_or("").into();
        Affixes {
            prefix: text("nameprefix"),
            suffix: text("namesuffix"),
        }
    }

    /// Whether it only gathers objects, and leaves all but their names and labels as they are written.
    pub(super) fn only_gathers(&self) -> bool {
        let mut keys = self
            .content
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys());
        keys.all(|key| INERT_FIELDS.contains(&key.as_str()))
    }

    /// Edits an Application's settings in, as Argo CD does, and asks kustomize to note where each object comes from.
    pub fn prepare_as_root(&mut self, settings: &KustomizeSettings) {
        let content = &mut self.content;
        for (field, value) in &settings.overrides {
            appset::overlay(&mut content[*field], value.clone());
        }
        let replicas = settings
            .replicas
            .iter()
            .map(|item| json!({"name": item.name, "count": item.count}));
        let images = settings
            .images
            .iter()
            .map(|image| image_item(image, &content["images"]))
            .collect();
        add_items(content, "images", images);
        add_items(content, "labels", settings.labels.clone());
        add_items(content, "replicas", replicas.collect());
        add_items(content, "patches", settings.patches.clone());
        add_items(
            content,
            "components",
            settings.components.iter().map(|path| json!(path)).collect(),
        );
        // Kustomize refuses an empty kustomization, and must see it as one.
        let mut fields = content.as_object().into_iter().flatten();
        if fields.any(|(name, value)| !value.is_null() && name != "apiVersion" && name != "kind") {
            add_items(content, "buildMetadata", vec![json!("originAnnotations")]);
        }
    }
}

/// Adds items to a list, where each replaces an equal one or one of the same name.
pub(super) fn add_items(content: &mut Value, field: &str, added: Vec<Value>) {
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

/// The item of `images` that `kustomize edit set image` writes. A `*` keeps that part of the `existing` item.
fn image_item(text: &str, existing: &Value) -> Value {
    let (name, image) = text.split_once('=').unwrap_or((split_image(text).0, text));
    let (new_name, tag) = split_image(image);
    let digest = image.split_once('@').map(|(_, digest)| digest);
    let old = existing
        .as_array()
        .into_iter()
        .flatten()
        .find(|item| item["name"] == name);
    let mut item = json!({"name": name});
    for (field, part) in [
        ("newName", Some(new_name)),
        ("newTag", tag),
        ("digest", digest),
    ] {
        item[field] = match part {
            Some("*") => old.map(|old| old[field].clone()).unwrap_or_default(),
            part => part.into(),
        };
    }
    item
}
