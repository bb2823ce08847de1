//! What stands in a kustomization's copy for a generator that decrypts files with SOPS.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::files::Tree;
use crate::knowledge::schema::SecretTools;
use crate::opaque;
use crate::render::sops;
use crate::yaml;

const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";
const FUNCTION: &str = "config.kubernetes.io/function";
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";

/// One thing that takes a generator's place.
pub enum Replacement {
    /// A file for `resources`, with the text that its copy gets.
    Manifests(PathBuf, String),
    /// An item of `secretGenerator`.
    Secret(Value),
}

/// None for a plugin that does more, and where a file is missing or hides even the kind and the name of its object.
pub fn replacements(
    configuration: &Value,
    tree: Tree,
    folder: &Path,
    tools: &SecretTools,
) -> Option<Vec<Replacement>> {
    let program = program_of(configuration);
    let generator = tools.generators.iter().find(|generator| {
        configuration["kind"] == generator.kind || program.as_ref() == Some(&generator.kind)
    })?;
    let file = |name: &str| {
        tree.relative_to(folder, name)
            .filter(|path| tree.is_file(path))
    };
    let mut replacements = Vec::new();
    for name in generator
        .manifests
        .iter()
        .flat_map(|field| texts(&configuration[field]))
    {
        let path = file(name)?;
        let mut text = String::new();
        for document in tree.read_documents(&path).ok()? {
            let object = sops::decrypted(document.root()).content;
            let annotations = &object["metadata"]["annotations"];
            if [&object["kind"], &object["metadata"]["name"]]
                .iter()
                .any(|field| field.as_str().is_none_or(opaque::is_opaque))
            {
                return None;
            } else if object["kind"] == "Secret"
                && (annotations[BEHAVIOR].is_string() || annotations[NEEDS_HASH] == "true")
            {
                let maps = [&object["data"], &object["stringData"]]
                    .into_iter()
                    .filter_map(Value::as_object);
                replacements.push(secret(
                    &object,
                    maps.flatten()
                        .map(|(key, value)| (key.clone(), value.to_string())),
                ));
            } else {
                text += &format!("---\n{object}\n");
            }
        }
        replacements.extend((!text.is_empty()).then_some(Replacement::Manifests(path, text)));
    }
    let secrets = match generator.secrets.as_deref() {
        Some("") => std::slice::from_ref(configuration),
        Some(field) => configuration[field]
            .as_array()
            .map_or(&[][..], Vec::as_slice),
        None => &[],
    };
    for entry in secrets {
        let text_of = |name: &str| Some(tree.read_source(&file(name)?).ok()?.text().to_string());
        let mut data = Vec::new();
        for written in texts(&entry["files"]).chain(texts(&entry["binaryFiles"])) {
            let (key, name) = written
                .split_once('=')
                .unwrap_or((written.rsplit('/').next()?, written));
            data.push((key.to_string(), text_of(name)?));
        }
        for name in texts(&entry["envs"]) {
            let text = text_of(name)?;
            data.extend(
                sops::variable_names(&text)
                    .into_iter()
                    .map(|key| (key, text.clone())),
            );
        }
        replacements.push(secret(entry, data.into_iter()));
    }
    Some(replacements)
}

/// Kustomize runs the program of an exec function whatever the generator's kind is.
fn program_of(configuration: &Value) -> Option<String> {
    let function = yaml::json_of(configuration["metadata"]["annotations"][FUNCTION].as_str()?)?;
    Some(
        function["exec"]["path"]
            .as_str()?
            .rsplit('/')
            .next()?
            .into(),
    )
}

/// `data` has each key with a text that changes when its value does.
fn secret(entry: &Value, data: impl Iterator<Item = (String, String)>) -> Replacement {
    let metadata = &entry["metadata"];
    let mut annotations = metadata["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    let behavior = annotations
        .shift_remove(BEHAVIOR)
        .unwrap_or(entry["behavior"].clone());
    // Only a generator that is a Secret itself has `disableNameSuffixHash`, and adds the hash by default.
    let adds_hash = annotations.shift_remove(NEEDS_HASH).map_or(
        entry["kind"].is_string()
            && entry["kind"] != "Secret"
            && entry["disableNameSuffixHash"] != true,
        |value| value == "true",
    );
    annotations.retain(|name, _| !name.starts_with("config.kubernetes.io/"));
    let literals: Vec<String> = data
        .map(|(key, value)| format!("{key}={}", opaque::stand_in_for(&value)))
        .collect();
    Replacement::Secret(json!({
        "name": metadata["name"], "namespace": metadata["namespace"], "type": entry["type"], "behavior": behavior, "literals": literals,
        "options": {"labels": metadata["labels"], "annotations": annotations, "disableNameSuffixHash": !adds_hash},
    }))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}
