//! Finds the keys of a chart's values that may hold annotations, and the place where the user keeps values for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::materials::Materials;
use super::sources::{HelmFile, HelmSource};
use crate::argo::application::ApplicationSource;
use crate::argo::{ChartValues, Version};
use crate::kube::{Object, Origin};
use crate::yaml::{Field, json_of};

/// A published chart says in `Chart.yaml` where it comes from.
const PROVENANCE: [&str; 3] = ["maintainers", "sources", "home"];

type Texts = BTreeMap<PathBuf, String>;

/// For a chart that helm builds. `chart` is its place among the materials.
pub fn of_chart(source: &HelmSource, materials: &Materials, chart: &Path) -> ChartValues {
    let texts = texts_of(materials);
    let is_users = |root: &Path| !materials.context.tree(root).is_download();
    let about = content(&texts, &chart.join("Chart.yaml"));
    let is_published = PROVENANCE.iter().any(|field| !about[field].is_null())
        || source.folder.strip_prefix(&source.root).is_ok_and(|path| {
            path.iter()
                .any(|part| part.to_string_lossy().starts_with("vendor"))
        });
    let has_templates = texts
        .keys()
        .any(|file| file.starts_with(chart.join("templates")));
    let is_own = is_users(&source.root) && (!is_published || !has_templates);

    let defaults = source.folder.join("values.yaml");
    let mut named =
        source
            .settings
            .value_files
            .iter()
            .filter_map(|name| match &source.files[name] {
                HelmFile::Found(found)
                    if is_users(&found.boundary)
                        && found.path != defaults
                        && (is_own || !found.path.starts_with(&source.folder)) =>
                {
                    Some(found.path.clone())
                }
                _ => None,
            });
    let of_wrapper = (is_own && about["dependencies"].is_array()).then(|| defaults.clone());
    ChartValues {
        keys: annotation_keys(&texts, chart),
        place: named.next_back().or(of_wrapper).map(Field::top_of),
        last_resort: is_own.then(|| Field::top_of(defaults)),
    }
}

/// Inline values win over files, so that is where a fix goes if the Application has any.
pub fn prefer_inline(
    chart: &mut ChartValues,
    owner: &Object,
    source: ApplicationSource,
    version: Version,
) {
    // The template of a set is for other Applications too.
    let is_generated = matches!(owner.origin.as_deref(), Some(Origin::Generator(_)));
    let Some(application) = owner.field().filter(|_| !is_generated) else {
        return;
    };
    let position = owner
        .at("spec.sources")
        .items()
        .position(|other| other.index() == source.node.index());
    let helm = match position {
        Some(position) => application.join(&["spec", "sources", &position.to_string(), "helm"]),
        None => application.join(&["spec", "source", "helm"]),
    };
    let has = |field| source.node.get("helm").get(field).exists();
    if has("valuesObject")
        || (!has("values") && chart.place.is_none() && version.has_values_object())
    {
        chart.place = Some(helm.join(&["valuesObject"]));
    } else if has("values") {
        chart.place = Some(helm.join(&["values"]));
    }
}

/// For each entry of a kustomization's `helmCharts`.
pub fn of_kustomization(file: &Path, materials: &Materials) -> Vec<ChartValues> {
    let tree = materials.tree;
    let Some(document) = tree
        .read_documents(file)
        .ok()
        .and_then(|documents| documents.into_iter().next())
        .filter(|_| !tree.is_download())
    else {
        return Vec::new();
    };
    let texts = texts_of(materials);
    let mut charts = Vec::new();
    for (position, entry) in document.root().get("helmCharts").items().enumerate() {
        let Some(chart) = charts_below(&texts, Path::new(""))
            .find(|chart| is_named(&texts, chart, entry.get("name").str()))
        else {
            continue;
        };
        let inline =
            Field::top_of(file.into()).join(&["helmCharts", &position.to_string(), "valuesInline"]);
        let values_file = entry
            .get("valuesFile")
            .filled()
            .filter(|_| !entry.get("valuesInline").exists());
        let beside = values_file
            .and_then(|name| tree.find(file.parent()?, name))
            .filter(|path| !tree.exists(&path.with_file_name("Chart.yaml")));
        charts.push(ChartValues {
            keys: annotation_keys(&texts, chart),
            place: Some(beside.map_or(inline, Field::top_of)),
            last_resort: None,
        });
    }
    charts
}

/// The files that describe charts, also those in archives.
fn texts_of(materials: &Materials) -> Texts {
    let files = materials.unpacked().into_iter();
    files
        .map(|(place, bytes)| (place, String::from_utf8_lossy(&bytes).into()))
        .collect()
}

fn content(texts: &Texts, file: &Path) -> Value {
    texts
        .get(file)
        .and_then(|text| json_of(text))
        .unwrap_or_default()
}

fn charts_below<'t>(texts: &'t Texts, folder: &'t Path) -> impl Iterator<Item = &'t Path> {
    let descriptions = texts
        .keys()
        .filter(move |file| file.ends_with("Chart.yaml") && file.starts_with(folder));
    descriptions.filter_map(|file| file.parent())
}

fn is_named(texts: &Texts, chart: &Path, name: &str) -> bool {
    content(texts, &chart.join("Chart.yaml"))["name"] == name
}

/// Those that the chart's values or templates name, and those of its dependencies.
fn annotation_keys(texts: &Texts, chart: &Path) -> BTreeSet<Vec<String>> {
    static IN_TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\.Values\.([\w.]*[aA]nnotations)\b").expect("the pattern is valid")
    });
    let mut keys = BTreeSet::new();
    let templates = texts
        .iter()
        .filter(|(file, _)| file.starts_with(chart.join("templates")));
    for found in templates.flat_map(|(_, text)| IN_TEMPLATE.captures_iter(text)) {
        keys.insert(found[1].split('.').map(String::from).collect());
    }
    add_keys(&content(texts, &chart.join("values.yaml")), &[], &mut keys);

    let about = content(texts, &chart.join("Chart.yaml"));
    let folder = chart.join("charts");
    for dependency in charts_below(texts, &folder).filter(|inner| inner.parent() == Some(&folder)) {
        let name = &content(texts, &dependency.join("Chart.yaml"))["name"];
        let listed = about["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|entry| entry["name"] == *name);
        let mut prefixes: Vec<&str> = listed
            .filter_map(|entry| entry["alias"].as_str().or(name.as_str()))
            .collect();
        if prefixes.is_empty() {
            prefixes.extend(name.as_str());
        }
        for inner in annotation_keys(texts, dependency)
            .into_iter()
            .filter(|key| key[0] != "global")
        {
            keys.extend(
                prefixes
                    .iter()
                    .map(|prefix| [vec![prefix.to_string()], inner.clone()].concat()),
            );
        }
    }
    keys
}

fn add_keys(values: &Value, above: &[String], keys: &mut BTreeSet<Vec<String>>) {
    for (name, value) in values.as_object().into_iter().flatten() {
        let path = [above, std::slice::from_ref(name)].concat();
        if !name.to_lowercase().ends_with("annotations") {
            add_keys(value, &path, keys);
        } else if value.is_object() || value.is_null() {
            keys.insert(path);
        } else {
            keys.remove(&path);
        }
    }
}
