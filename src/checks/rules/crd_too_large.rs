//! CRDs that do not fit into the annotation in which client-side apply keeps a copy of them.

use crate::checks::{Finding, Mention, Rule};
use crate::kube::{Resource, objects_of};
use crate::sync::ScheduledUnit;
use crate::yaml;

/// The most that an object's annotations may hold.
const ANNOTATION_LIMIT: usize = 256 * 1024;

/// Shorter YAML never reaches the limit as JSON, so its schema need not be parsed.
const SUSPICIOUS_YAML_BYTES: usize = ANNOTATION_LIMIT * 3 / 4;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    // Without its Application, the sync options are not known.
    let Some(owner) = unit.members.unit.kind.owner() else {
        return Vec::new();
    };
    let mut large = Vec::new();
    for member in unit.members.own().filter(|member| member.key().is_crd()) {
        let options = unit.members.options(member.id);
        let is_client_side = options.server_side != Some(true) && options.replace != Some(true);
        if is_client_side && let Some(size) = size_over_limit(member.resource) {
            large.push((member.resource, size));
        }
    }
    let Some((&(first, size), others)) = large.split_first() else {
        return Vec::new();
    };
    let subject = Mention::whole(
        first,
        format!("{} KiB as JSON; the limit is 256 KiB", size / 1024),
    );
    let message = format!("{} is too large for client-side apply", first.key);
    let finding = Finding::new(Rule::CrdTooLarge, subject, message)
        .effect("The apply fails with `metadata.annotations: Too long`, on every attempt.")
        .help(format!(
            "Add `ServerSideApply=true` to the syncOptions of {}.",
            owner.written
        ))
        .related([Mention::object(
            owner,
            owner.name_offset(),
            "has no ServerSideApply=true",
        )])
        .related(others.iter().map(|(crd, _)| Mention::listed(crd)));
    vec![finding]
}

/// The CRD's size as JSON, if that is too large.
fn size_over_limit(crd: &Resource) -> Option<usize> {
    if crd.document.text().len() <= SUSPICIOUS_YAML_BYTES {
        return None;
    }
    let document = yaml::in_full(&crd.document).ok()?;
    let objects = objects_of(&document).ok()?;
    let whole = objects
        .iter()
        .find(|object| object.written == crd.written)?;
    let size = whole.root().to_json().to_string().len();
    (size > ANNOTATION_LIMIT).then_some(size)
}
