//! Writes changes as a kustomize Component.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::change::Change;
use super::signature::signed;
use super::targets::PatchTargets;
use crate::checks::Place;
use crate::yaml::typed;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Component {
    api_version: String,
    kind: String,
    patches: Vec<Patch>,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Patch {
    target: Value,
    patch: String,
}

/// The text of a Component with the changes, after the patches of the `earlier` one that they build on.
pub fn component_text(targets: &PatchTargets, changes: &[Change], earlier: Option<&str>) -> String {
    let earlier = earlier.and_then(|text| typed::read::<Component>("", text).ok());
    let mut patches = earlier.map_or(Vec::new(), |component| component.patches);
    let earlier_count = patches.len();

    for change in changes {
        let patch = Patch {
            target: targets.target(&change.resource),
            patch: json_patch(change),
        };
        if !patches[..earlier_count].contains(&patch) {
            patches.push(patch);
        }
    }
    signed(&typed::write(&Component {
        api_version: "kustomize.config.k8s.io/v1alpha1".into(),
        kind: "Component".into(),
        patches,
    }))
}

/// A JSON patch, unlike a strategic merge, leaves the rest of the object exactly as it is.
fn json_patch(change: &Change) -> String {
    let mut operations = Vec::new();
    for (key, value) in &change.set {
        operations
            .push(json!({"op": "add", "path": pointer(Place::Annotations, key), "value": value}));
    }
    for removal in &change.remove {
        operations.push(json!({"op": "remove", "path": pointer(removal.place, &removal.key)}));
    }
    typed::write(&operations)
}

fn pointer(place: Place, key: &str) -> String {
    let map = place.path().replace('.', "/");
    let key = key.replace('~', "~0").replace('/', "~1");
    format!("/{map}/{key}")
}
