//! A unit's manifests as Argo CD would get them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::argo::Unit;
use crate::graph::kind_rank;
use crate::kube::{HIDDEN, ORIGIN_ANNOTATION, Redaction, Resource};
use crate::yaml;

pub fn of(unit: &Unit, below: &[&Unit], shows_secrets: bool) -> String {
    let synced = below.iter().flat_map(|unit| &unit.resources);
    let redaction = Redaction::among(unit.resources.iter().map(|resource| &resource.object))
        .with_synced(synced.map(|resource| &resource.object));
    let mut in_order: Vec<&Resource> = unit.resources.iter().collect();
    in_order.sort_by_key(|resource| kind_rank(&resource.key));
    let mut text = String::new();
    for resource in in_order {
        let object = resource.in_full();
        let mut manifest = if shows_secrets {
            object.root().to_json()
        } else {
            redaction.of(&object)("", object.root())
        };
        if !shows_secrets && resource.key.is_secret() {
            // A schema check wants base64 here.
            for value in manifest
                .get_mut("data")
                .and_then(Value::as_object_mut)
                .into_iter()
                .flat_map(|data| data.values_mut())
            {
                *value = STANDARD.encode(HIDDEN).into();
            }
        }
        remove_origin(&mut manifest);
        text += &format!("---\n{}", yaml::write(&manifest));
    }
    text
}

fn remove_origin(manifest: &mut Value) {
    let Some(metadata) = manifest["metadata"].as_object_mut() else {
        return;
    };
    if let Some(annotations) = metadata
        .get_mut("annotations")
        .and_then(Value::as_object_mut)
        && annotations.shift_remove(ORIGIN_ANNOTATION).is_some()
        && annotations.is_empty()
    {
        metadata.shift_remove("annotations");
    }
}
