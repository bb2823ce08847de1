//! For `--emit-patch`: a folder that kustomize builds, with a Component in it that holds only the patches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use typed_index_collections::TiSlice;

use super::change::UnitFix;
use super::component::component_text;
use super::signature::signed;
use super::targets::{PatchTargets, Use};
use super::workspace::Workspace;
use crate::argo::{Storage, Unit, UnitId};
use crate::paths::relative_text;
use crate::yaml::{InputError, typed};

const COMPONENT_FOLDER: &str = "component";
const COPY_OF_INPUT: &str = "input.yaml";

/// The overlay of one unit. Each unit is synced alone, so each gets its own.
pub struct Overlay<'a> {
    pub fix: &'a UnitFix,
    pub folder: PathBuf,
    pub files: Vec<OverlayFile>,
}

pub struct OverlayFile {
    pub path: PathBuf,
    pub text: String,
    pub holds_secrets: bool,
}

impl Overlay<'_> {
    pub fn component_folder(&self) -> PathBuf {
        self.folder.join(COMPONENT_FOLDER)
    }
}

/// The files to write below `folder`. It is an error if one would replace a file of the user's.
pub fn overlays<'a>(
    units: &TiSlice<UnitId, Unit>,
    fixes: &'a [UnitFix],
    folder: &Path,
    workspace: &dyn Workspace,
) -> Result<Vec<Overlay<'a>>, InputError> {
    let mut overlays: Vec<Overlay> = Vec::new();
    for fix in fixes {
        let unit = &units[fix.unit];
        let folder = if fixes.len() == 1 {
            folder.into()
        } else {
            free_subfolder(folder, unit, &overlays)
        };
        let files = files(unit, fix, &folder, workspace)?;
        overlays.push(Overlay { fix, folder, files });
    }
    for file in overlays.iter().flat_map(|overlay| &overlay.files) {
        workspace.earlier_output(&file.path)?;
    }
    Ok(overlays)
}

/// A folder that is named after the unit, with a number if another unit has that name too.
fn free_subfolder(parent: &Path, unit: &Unit, taken: &[Overlay]) -> PathBuf {
    let dashed = unit
        .name
        .replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let name = dashed.trim_matches('-');
    let mut number = 1;
    let mut folder = parent.join(if name.is_empty() { "1" } else { name });
    while taken.iter().any(|overlay| overlay.folder == folder) {
        number += 1;
        folder = parent.join(format!("{name}{number}"));
    }
    folder
}

fn files(
    unit: &Unit,
    fix: &UnitFix,
    folder: &Path,
    workspace: &dyn Workspace,
) -> Result<Vec<OverlayFile>, InputError> {
    if let Some(kustomization) = workspace.kustomization_in(folder) {
        workspace.earlier_output(&kustomization)?;
    }
    let file = |path, text| OverlayFile {
        path,
        text,
        holds_secrets: false,
    };

    let component = folder.join(COMPONENT_FOLDER).join("kustomization.yaml");
    // A user whose kustomization lists the Component has rendered the input with it, and still depends on it.
    let is_rendered = unit.resources.iter().any(|resource| resource.is_rendered());
    let earlier = workspace
        .earlier_output(&component)?
        .filter(|_| is_rendered);
    let mut files = vec![file(
        component,
        component_text(
            &PatchTargets::of(unit, Use::Anywhere),
            &fix.changes,
            earlier.as_deref(),
        ),
    )];

    let base = base_path(unit, &workspace.absolute(folder));
    if base.is_none() {
        let holds_secrets = unit
            .resources
            .iter()
            .any(|resource| resource.key.is_secret() && resource.has_data());
        files.push(OverlayFile {
            path: folder.join(COPY_OF_INPUT),
            text: copy_of(unit),
            holds_secrets,
        });
        if holds_secrets {
            files.push(file(
                folder.join(".gitignore"),
                signed(&format!("/{COPY_OF_INPUT}\n")),
            ));
        }
    }
    let kustomization = json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": [base.as_deref().unwrap_or(COPY_OF_INPUT)],
        "components": [COMPONENT_FOLDER],
    });
    files.push(file(
        folder.join("kustomization.yaml"),
        signed(&typed::write(&kustomization)),
    ));
    Ok(files)
}

/// The way from the overlay to the unit's own kustomization, if that can be its base.
///
/// An overlay may not load a file outside its folder, nor have its own parent as a base.
fn base_path(unit: &Unit, overlay: &Path) -> Option<String> {
    match &unit.storage {
        Storage::Kustomization { folder: root, .. }
            if !overlay.starts_with(root) && !has_overrides(unit) =>
        {
            Some(relative_text(root, overlay))
        }
        _ => None,
    }
}

/// Whether the kustomization alone renders something other than the Application does.
fn has_overrides(unit: &Unit) -> bool {
    let sources = unit
        .application()
        .map(|application| application.sources())
        .unwrap_or_default();
    sources.len() > 1 || sources.iter().any(|source| source.has_kustomize_settings())
}

/// The unit's documents as one file, without the duplicates that kustomize would refuse.
fn copy_of(unit: &Unit) -> String {
    let mut documents: Vec<_> = unit
        .resources
        .iter()
        .map(|resource| &resource.document)
        .collect();
    documents.sort_by_key(|document| (&document.source.name, document.range().start));
    documents.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let mut text = String::new();
    for document in documents {
        text += "---\n";
        text += document.text();
        if !document.text().ends_with('\n') {
            text.push('\n');
        }
    }
    signed(&text)
}
