//! Changes that the API server refuses to make to a live object.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::annotation;
use crate::graph::Member;
use crate::kube::{Resource, quantity};
use crate::yaml::Node;

/// The server fills these in or rewrites them, so a difference in them is none.
const NORMALISED: [&str; 6] = [
    "apiVersion",
    "kind",
    "status",
    "creationTimestamp",
    "volumeMode",
    "defaultMode",
];

const QUANTITIES: [&str; 5] = ["cpu", "memory", "storage", "ephemeral-storage", "sizeLimit"];

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    view.scene
        .own()
        .filter_map(|(_, member)| check_member(view, member))
        .collect()
}

fn check_member(view: ScheduledUnit, member: &Member) -> Option<Finding> {
    let (new, directives) = (member.resource, member.directives);
    let old = view.scene.world.live_object(&new.key)?.resource;
    let has_expired = old.at("spec.ttlSecondsAfterFinished").exists() && !old.is_dumped();
    if directives.delete.before_creation
        || has_expired
        || new.has_generated_name()
        || directives
            .options
            .within(view.scene.unit.options())
            .recreates()
    {
        return None;
    }
    let hook_help = format!(
        "Add BeforeHookCreation to its `{}`.",
        annotation::DELETE_POLICY
    );
    let Some((path, field, old_field)) = changed_field(member, old) else {
        let message = format!(
            "{} is left over from the last sync, so it does not run again",
            new.key
        );
        let finding = Finding::new(
            rule::LEFTOVER_HOOK,
            Severity::Note,
            Mention::whole(new, "never deleted after it succeeds"),
            message,
        );
        return (directives.is_hook && new.key.is_job()).then(|| {
            finding
                .effect("Its old result counts for this sync too.")
                .help(hook_help)
        });
    };
    let (rule, message, help) = match directives.is_hook {
        true => (
            rule::LEFTOVER_HOOK,
            format!(
                "{} is left over from the last sync, and its `{path}` cannot change",
                new.key
            ),
            hook_help,
        ),
        false if new.key.is_claim() => (
            rule::IMMUTABLE_FIELD_CHANGED,
            format!("`{path}` of {} changes, but is immutable", new.key),
            "Make a claim under a new name and move the data.".into(),
        ),
        false => (
            rule::IMMUTABLE_FIELD_CHANGED,
            format!("`{path}` of {} changes, but is immutable", new.key),
            format!(
                "Rename it, or have it deleted and created anew with `{}: Force=true,Replace=true`. Replace alone is still an update.",
                annotation::OPTIONS
            ),
        ),
    };
    let finding = Finding::new(
        rule,
        Severity::Error,
        Mention::at(new, field.offset(), "the new value"),
        message,
    );
    Some(
        finding
            .effect("The API server refuses the update, so the sync fails on every attempt.")
            .help(help)
            .with([Mention::at(old, old_field.offset(), "the live value")]),
    )
}

/// The immutable field that changes, and the first place in it where the two differ.
fn changed_field<'r>(
    member: &Member<'r>,
    old: &'r Resource,
) -> Option<(&'static str, Node<'r>, Node<'r>)> {
    let (new, is_dump) = (member.resource, old.is_dumped());
    let mut fields = member
        .profile
        .kind
        .rules
        .iter()
        .flat_map(|(_, rule)| &rule.immutable);
    let by_rule = fields.find_map(|field| {
        let (path, default) = (
            field.path.text.as_str(),
            field.values.first().map(String::as_str),
        );
        let (after, before) = (new.at(path), old.at(path));
        let changed = match (after.text().or(default), before.text().or(default)) {
            (Some(a), Some(b)) => (a != b).then_some((after, before)),
            (Some("None"), None) => Some((after, before)),
            // The server picks a value for a missing one, and which is not known.
            (Some(_), None) | (None, Some(_)) => None,
            (None, None) => difference(after, before, is_dump),
        };
        changed.map(|(after, before)| (path, after, before))
    });
    let [size, old_size] = [new, old].map(|claim| claim.at("spec.resources.requests.storage"));
    let shrinks = new.key.is_claim()
        && quantity(size.str()).is_some_and(|size| Some(size) < quantity(old_size.str()));
    let is_frozen =
        new.key.holds_keys() && old.at("immutable").is_true() && (old.has_data() || !is_dump);
    let thaws = || !new.at("immutable").is_true() || content(new) != content(old);
    by_rule
        .or(shrinks.then_some(("spec.resources.requests.storage", size, old_size)))
        .or_else(|| {
            (is_frozen && thaws()).then(|| ("data", new.at("metadata.name"), old.at("immutable")))
        })
}

/// The values of a Secret or ConfigMap as the server stores them.
fn content(resource: &Resource) -> BTreeMap<&str, String> {
    let [data, plain, binary] = resource.data_maps();
    let stored = data
        .entries()
        .chain(binary.entries())
        .map(|(key, value)| (key.str(), value.str().trim_end().into()));
    stored
        .chain(
            plain
                .entries()
                .map(|(key, value)| (key.str(), BASE64_STANDARD.encode(value.str()))),
        )
        .collect()
}

/// A dump holds defaults that no manifest does, so against one, only what the manifest says is compared.
fn difference<'r>(new: Node<'r>, old: Node<'r>, is_dump: bool) -> Option<(Node<'r>, Node<'r>)> {
    if new.is_map() || old.is_map() {
        let removed = old
            .entries()
            .filter(|(key, _)| !is_dump && new.entry(key.str()).is_none());
        let is_same_amount = |key: &str| {
            QUANTITIES.contains(&key)
                && quantity(new.get(key).str())
                    .is_some_and(|it| Some(it) == quantity(old.get(key).str()))
        };
        let mut keys = new
            .entries()
            .chain(removed)
            .map(|(key, _)| key.str())
            .filter(|key| !NORMALISED.contains(key) && !is_same_amount(key));
        return keys.find_map(|key| difference(new.get(key), old.get(key), is_dump));
    }
    if new.items().count() != old.items().count() {
        return Some((new, old));
    }
    let text = |node: Node<'r>| {
        node.bool()
            .map_or(node.str(), |flag| if flag { "true" } else { "" })
    };
    let in_items = new
        .items()
        .zip(old.items())
        .find_map(|(new, old)| difference(new, old, is_dump));
    in_items.or_else(|| (text(new) != text(old)).then_some((new, old)))
}
