//! The changes for programs. Nothing is folded, and fields are only ever added.

use serde_json::{Value, json};

use crate::discover::Inventory;
use crate::preview::{AppPreview, ResourceChange};
use crate::report::json::{resource, skipped_units};

pub fn json(previews: &[AppPreview], inventory: &Inventory, shows_fields: bool) -> Value {
    let applications: Value = previews
        .iter()
        .map(|preview| application(preview, shows_fields))
        .collect();
    json!({"version": 1, "applications": applications, "skipped": skipped_units(inventory)})
}

fn application(preview: &AppPreview, shows_fields: bool) -> Value {
    let mut fields = json!({
        "name": preview.name,
        "syncs_by_hand": preview.syncs_by_hand,
        "versions": preview.sources,
        "resources": preview.resources.iter().map(|change| of_resource(change, shows_fields)).collect::<Value>(),
    });
    if !preview.environment.is_empty() {
        fields["environment"] = json!(preview.environment.as_str());
    }
    fields
}

fn of_resource(change: &ResourceChange, shows_fields: bool) -> Value {
    let mut fields = resource(&change.key);
    fields["action"] = json!(change.action.word());
    fields["holds_data"] = json!(change.holds_data);
    fields["versions"] = json!(change.versions);
    fields["remark"] = json!(change.remark);
    if shows_fields {
        fields["fields"] = json!(change.fields);
    }
    fields
}
