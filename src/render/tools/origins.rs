//! Traces a rendered object back to the file that it comes from, and for a download, to the line that brings that in.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::files::objects_of_build;
use crate::kube::{Key, ORIGIN_ANNOTATION, Object, Origin};
use crate::memo::Lazy;
use crate::paths::normalized;
use crate::render::layout::Part;
use crate::render::materials::Materials;
use crate::yaml::{self, Schemas};

fn origin_of(part: &Part, materials: &Materials) -> Origin {
    let name = part.name(materials.context);
    match part.home.anchor.clone() {
        Some(anchor) => Origin::Remote { anchor, name },
        None => Origin::File(name),
    }
}

/// Gives each object its template as its origin, or `Chart.yaml` if it comes from a packed dependency.
pub fn add_for_chart(objects: &mut [Object], chart: &Path, materials: &Materials) {
    let subcharts = charts_among(materials, &chart.join("charts"));
    let aliases = aliases_in(materials, chart);
    let part_of = |template: &str| {
        // Helm's comment names the template by a path that starts with the chart's name.
        let (_, below_chart) = template.split_once('/')?;
        let in_dependency = || {
            let (alias, below) = below_chart.strip_prefix("charts/")?.split_once('/')?;
            let name = aliases.get(alias).map_or(alias, String::as_str);
            let (_, folder) = subcharts.iter().find(|(other, _)| other == name)?;
            materials
                .part_at(&folder.join(below))
                .or(materials.part_at(&folder.join("Chart.yaml")))
        };
        materials
            .part_at(&chart.join(below_chart))
            .or_else(in_dependency)
    };
    for object in objects {
        let part = object
            .helm_template()
            .and_then(part_of)
            .or(materials.part_at(&chart.join("Chart.yaml")));
        object.origin = part.map(|part| Lazy::from(origin_of(part, materials)));
    }
}

/// The name and the place of each downloaded or copied chart at or below a place, outermost first.
fn charts_among(materials: &Materials, place: &Path) -> Vec<(String, PathBuf)> {
    let mut charts = Vec::new();
    for (file, material) in &materials.files {
        let is_brought_in = material
            .part
            .as_ref()
            .is_some_and(|part| Some(&*part.home.place) == file.parent());
        if is_brought_in && file.ends_with("Chart.yaml") && file.starts_with(place) {
            let documents =
                yaml::parse_text(String::from_utf8_lossy(&material.bytes), Schemas::Keep)
                    .unwrap_or_default();
            let name = documents
                .first()
                .map_or("", |document| document.root().get("name").str());
            charts.push((name.into(), file.with_file_name("")));
        }
    }
    charts
}

/// The name of the chart that each alias stands for.
fn aliases_in(materials: &Materials, chart: &Path) -> HashMap<String, String> {
    let text = materials
        .files
        .get(&chart.join("Chart.yaml"))
        .map(|file| String::from_utf8_lossy(&file.bytes));
    let documents = yaml::parse_text(text.unwrap_or_default(), Schemas::Keep).unwrap_or_default();
    let entries = documents
        .iter()
        .flat_map(|document| document.root().get("dependencies").items());
    entries
        .map(|entry| {
            (
                entry.get("alias").str().into(),
                entry.get("name").str().into(),
            )
        })
        .collect()
}

/// `kustomization` is the place of the file that was built.
pub fn add_for_kustomization(objects: &mut [Object], kustomization: &Path, materials: &Materials) {
    let mut contents = HashMap::default();
    let mut charts = charts_among(materials, Path::new(""));
    charts.retain(|(_, folder)| {
        materials
            .part_at(&folder.join("Chart.yaml"))
            .is_some_and(|part| part.home.anchor.is_some())
    });
    for object in objects {
        let place = origin_place(object, kustomization, &charts);
        let Some(part) = place
            .and_then(|place| materials.part_at(&place))
            .or(materials.part_at(kustomization))
        else {
            continue;
        };
        let in_file = origin_of(part, materials);
        if !matches!(in_file, Origin::File(_)) {
            object.origin = Some(Lazy::from(in_file));
            continue;
        }
        let written = contents.entry(part.path.clone()).or_insert_with(|| {
            let (files, root, path) = (
                materials.context.files.clone(),
                part.home.root.clone(),
                part.path.clone(),
            );
            Lazy::new(move || objects_of_build(files.tree(&root), &path))
        });
        let (written, key) = (written.clone(), object.written);
        object.origin = Some(Lazy::new(move || {
            written_object(key, &written)
                .cloned()
                .map_or(in_file.clone(), Origin::Manifest)
        }));
    }
}

/// The file that kustomize says the object comes from, or that configures its generator.
fn origin_place(
    object: &Object,
    kustomization: &Path,
    charts: &[(String, PathBuf)],
) -> Option<PathBuf> {
    let origin = object.annotations().get(ORIGIN_ANNOTATION).str();
    let field = |key: &str| origin.lines().find_map(|line| line.strip_prefix(key));
    // Kustomize does not say which chart gave an object, but most charts label theirs.
    if origin.contains("HelmChartInflationGenerator") {
        let labels = object.labels();
        let is_named = |(name, _): &&(String, PathBuf)| {
            labels
                .0
                .iter()
                .any(|(_, value)| value.starts_with(name.as_str()))
        };
        if let Some((_, folder)) = charts
            .iter()
            .find(is_named)
            .or(charts.first().filter(|_| charts.len() == 1))
        {
            return Some(folder.join("Chart.yaml"));
        }
    }
    Some(normalized(&kustomization.with_file_name(
        field("path: ").or(field("configuredIn: "))?,
    )))
}

/// The object in a file that the one with this key was built from. Kustomize may have added a prefix or a suffix.
fn written_object(key: Key, written: &[Object]) -> Option<&Object> {
    let candidates = written.iter().filter(|object| {
        object.written.kind == key.kind && key.name.contains(&*object.written.name)
    });
    candidates.max_by_key(|object| {
        (
            object.written.name.len(),
            object.written.namespace == key.namespace,
        )
    })
}
