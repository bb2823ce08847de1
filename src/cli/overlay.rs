//! `--emit-patch`: a folder that kustomize builds, with a Component in it that holds only the patches.

use std::path::{Path, PathBuf};

use super::console::say;
use super::files;
use crate::argo::{Layout, Unit};
use crate::fix::{Change, component};
use crate::input::{Inventory, find_kustomization, normalized, relative_text};
use crate::lint::Outcome;
use crate::text::counted;
use crate::yaml::InputError;

const COMPONENT: &str = "component";
const COPY: &str = "input.yaml";

struct Output {
    path: PathBuf,
    text: String,
    holds_secrets: bool,
}

pub fn write(inventory: &Inventory, outcome: &Outcome, folder: &Path) -> Result<(), InputError> {
    if outcome.fixes.is_empty() {
        say("no overlay was written: there is nothing that waves can mend");
        return Ok(());
    }
    let (mut outputs, mut folders) = (Vec::new(), Vec::new());
    for (unit, changes) in &outcome.fixes {
        let unit = &inventory.units[*unit];
        // Each unit is synced alone, so each gets an overlay of its own.
        let name = unit
            .name
            .replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
            .trim_matches('-')
            .to_string();
        let numbered = (1..).map(|n| {
            folder.join(if n == 1 && !name.is_empty() {
                name.clone()
            } else {
                format!("{name}{n}")
            })
        });
        let place = std::iter::once(folder.into())
            .filter(|_| outcome.fixes.len() == 1)
            .chain(numbered)
            .find(|place| !folders.contains(place));
        folders.extend(place);
        outputs.extend(overlay(unit, changes, &folders[folders.len() - 1])?);
    }
    for output in &outputs {
        files::earlier_output(&output.path)?;
    }
    for Output {
        path,
        text,
        holds_secrets,
    } in &outputs
    {
        files::replace(path, text.as_bytes(), *holds_secrets)?;
        if *holds_secrets {
            say(&format!(
                "note: {} is a copy of the input and holds Secret values; do not commit it",
                path.display()
            ));
        }
    }
    for ((unit, changes), folder) in outcome.fixes.iter().zip(&folders) {
        say(&format!(
            "wrote {}, which patches {}; build it with `kustomize build`,",
            folder.display(),
            counted(changes.len(), "resource")
        ));
        say(&format!(
            "  or list {} under `components:` in your own kustomization",
            folder.join(COMPONENT).display()
        ));
        if inventory.units[*unit]
            .resources
            .iter()
            .any(|resource| resource.has_generated_name())
        {
            say(
                "note: kustomize cannot build an object that has only a generateName; give it a name, or use --fix",
            );
        }
    }
    Ok(())
}

fn overlay(unit: &Unit, changes: &[Change], folder: &Path) -> Result<Vec<Output>, InputError> {
    if let Some(file) = find_kustomization(folder) {
        files::earlier_output(&file)?;
    }
    let output = |name: &str, text| Output {
        path: folder.join(name),
        text,
        holds_secrets: false,
    };
    let full = normalized(
        &std::path::absolute(folder)
            .map_err(|error| InputError::new(folder.display().to_string(), error))?,
    );
    // A user whose kustomization lists the Component has rendered the input with it, and still depends on it.
    let earlier = files::earlier_output(&folder.join(COMPONENT).join("kustomization.yaml"))?
        .filter(|_| is_rendered(unit));
    let mut outputs = vec![output(
        "component/kustomization.yaml",
        component::component(unit, changes, earlier.as_deref()),
    )];
    let base = match &unit.layout {
        // An overlay may not load a file outside its folder, nor have its own parent as a base.
        Layout::Kustomization(root) if !full.starts_with(root) && !has_overrides(unit) => {
            relative_text(root, &full)
        }
        _ => {
            let holds_secrets = unit
                .resources
                .iter()
                .any(|resource| resource.key.is("", "Secret") && resource.has_data());
            outputs.push(Output {
                holds_secrets,
                ..output(COPY, component::copy_of(unit))
            });
            COPY.into()
        }
    };
    outputs.push(output(
        "kustomization.yaml",
        component::overlay(&base, COMPONENT),
    ));
    Ok(outputs)
}

fn is_rendered(unit: &Unit) -> bool {
    unit.resources
        .iter()
        .any(|resource| resource.document.source.path.is_none())
}

/// Whether the kustomization alone renders something else than the Application does.
fn has_overrides(unit: &Unit) -> bool {
    unit.application()
        .map(|application| application.sources())
        .is_some_and(|sources| {
            sources.len() > 1 || sources.iter().any(|it| !it.get("kustomize").is_empty())
        })
}
