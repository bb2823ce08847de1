//! Compares a member with its live object, for the fields that the API server refuses to change.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::finding::{Finding, Mention};
use super::grade::When;
use super::rule::Rule;
use crate::graph::{Member, Members};
use crate::knowledge::template::{Condition, ObjectScope, applies};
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

/// The server compares these by their amount.
const QUANTITIES: [&str; 5] = ["cpu", "memory", "storage", "ephemeral-storage", "sizeLimit"];

/// A member that the sync applies over a live object.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub member: &'a Member<'a>,
    pub old: &'a Resource,
    members: &'a Members<'a>,
}

/// An immutable field that changes.
#[derive(Clone, Copy)]
pub struct RefusedChange<'a> {
    pub path: &'a str,
    difference: Difference<'a>,
}

/// The first place at which two values differ.
#[derive(Clone, Copy)]
struct Difference<'a> {
    new: Node<'a>,
    old: Node<'a>,
}

/// The hooks, and the members that may have changed, whose live object is still there when they are applied.
pub fn updates<'a>(members: &'a Members) -> Vec<Update<'a>> {
    let mut updates = Vec::new();
    for member in members.own() {
        let Some(old) = members.live_copy(&member.key()) else {
            continue;
        };
        if old.is_copy_of(member.resource) && !member.directives.is_hook {
            continue;
        }
        let has_expired = old.at("spec.ttlSecondsAfterFinished").exists() && !old.is_dumped();
        let is_created_anew = member.directives.delete.before_creation
            || member.resource.has_generated_name()
            || members.options(member.id).recreates();
        if !has_expired && !is_created_anew {
            updates.push(Update {
                member,
                old,
                members,
            });
        }
    }
    updates
}

impl<'a> Update<'a> {
    pub fn refused_change(self) -> Option<RefusedChange<'a>> {
        let scope = ObjectScope::of(self.member.resource.root());
        let entries = self
            .member
            .facts
            .kind
            .entries()
            .filter(|entry| applies(&entry.when, &entry.unless, &scope));
        let application = self.members.unit.application();
        let is_kept =
            |path| application.is_some_and(|own| own.keeps_live_value(&self.old.key, path));
        entries
            .flat_map(|entry| &entry.immutable)
            .filter(|field| !is_kept(&field.path.text))
            .find_map(|field| self.change_of(field))
            .or_else(|| self.shrunk_claim())
            .or_else(|| self.changed_immutable_data())
    }

    /// Whether new pods take the place of the old ones.
    pub fn changes_pods(self) -> bool {
        let template = self.values_at("spec.template");
        first_difference(template.new, template.old, self.old.is_dumped()).is_some()
    }

    /// Server-side apply removes only the fields that Argo CD wrote, and `Recreate` allows none under `rollingUpdate`.
    pub fn refused_strategy(self) -> Option<RefusedChange<'a>> {
        let options = self.members.options(self.member.id);
        let path = "spec.strategy.type";
        let difference = self.values_at(path);
        let is_defaulted = self.old.at("spec.strategy.rollingUpdate").is_null();
        let is_refused = self.old.key.is("apps", "Deployment")
            && options.is_server_side()
            && difference.new.is("Recreate")
            && !difference.old.is("Recreate")
            && is_defaulted;
        is_refused.then_some(RefusedChange { path, difference })
    }

    /// The start of a finding, to which the rule adds its help.
    pub fn finding(self, rule: Rule, change: RefusedChange, message: String) -> Finding {
        let subject = Mention::at(self.member.resource, change.difference.new, "the new value");
        Finding::new(rule, subject, message)
            .when(When::OnUpdate)
            .effect("The API server refuses the update, so the sync fails on every attempt.")
            .related([Mention::at(
                self.old,
                change.difference.old,
                "the live value",
            )])
    }

    fn values_at(self, path: &str) -> Difference<'a> {
        Difference {
            new: self.member.resource.at(path),
            old: self.old.at(path),
        }
    }

    /// `field` is a path, with its default as its value.
    fn change_of(self, field: &'a Condition) -> Option<RefusedChange<'a>> {
        let path = field.path.text.as_str();
        let default = field.values.first().map(String::as_str);
        let values = self.values_at(path);
        let difference = match (values.new.text().or(default), values.old.text().or(default)) {
            (None, None) => first_difference(values.new, values.old, self.old.is_dumped())?,
            (Some(new), Some(old)) if new != old => values,
            // The server picks a value for a missing one. Which is not known, but a Service never gets `None`.
            (Some("None"), None) => values,
            _ => return None,
        };
        Some(RefusedChange { path, difference })
    }

    fn shrunk_claim(self) -> Option<RefusedChange<'a>> {
        let path = "spec.resources.requests.storage";
        let difference = self.values_at(path);
        let shrinks = self.old.key.is_claim()
            && quantity(difference.new.str())? < quantity(difference.old.str())?;
        shrinks.then_some(RefusedChange { path, difference })
    }

    /// For a Secret or ConfigMap with `immutable: true`.
    fn changed_immutable_data(self) -> Option<RefusedChange<'a>> {
        let new = self.member.resource;
        let old = self.old;
        let is_data_known = old.has_data() || !old.is_dumped();
        if !old.key.holds_keys() || !old.at("immutable").is_true() || !is_data_known {
            return None;
        }
        if new.at("immutable").is_true() && stored_data(new) == stored_data(old) {
            return None;
        }
        // The report points at these two, because it must not show a value.
        let difference = Difference {
            new: new.at("metadata.name"),
            old: old.at("immutable"),
        };
        Some(RefusedChange {
            path: "data",
            difference,
        })
    }
}

/// The values of a Secret or ConfigMap as the server stores them.
fn stored_data(resource: &Resource) -> BTreeMap<&str, String> {
    let [data, string_data, binary_data] = resource.data_maps();
    let mut stored = BTreeMap::new();
    for (key, value) in data.entries().chain(binary_data.entries()) {
        stored.insert(key.str(), value.str().trim_end().into());
    }
    for (key, value) in string_data.entries() {
        stored.insert(key.str(), BASE64_STANDARD.encode(value.str()));
    }
    stored
}

fn first_difference<'a>(new: Node<'a>, old: Node<'a>, is_dump: bool) -> Option<Difference<'a>> {
    if new.is_map() || old.is_map() {
        let mut keys = compared_keys(new, old, is_dump).into_iter();
        return keys.find_map(|key| first_difference(new.get(key), old.get(key), is_dump));
    }
    if new.items().count() != old.items().count() || stored_text(new) != stored_text(old) {
        return Some(Difference { new, old });
    }
    let mut items = new.items().zip(old.items());
    items.find_map(|(new, old)| first_difference(new, old, is_dump))
}

fn compared_keys<'a>(new: Node<'a>, old: Node<'a>, is_dump: bool) -> Vec<&'a str> {
    let mut keys: Vec<&str> = new.entries().map(|(key, _)| key.str()).collect();
    // A dump holds defaults that no manifest does, so against one, only what the manifest says is compared.
    if !is_dump {
        let old_keys = old.entries().map(|(key, _)| key.str());
        keys.extend(old_keys.filter(|key| new.entry(key).is_none()));
    }
    let is_same_amount = |key: &str| {
        let amount = quantity(new.get(key).str());
        QUANTITIES.contains(&key) && amount.is_some() && amount == quantity(old.get(key).str())
    };
    keys.retain(|key| !NORMALISED.contains(key) && !is_same_amount(key));
    keys
}

/// The server stores `false` as it does a missing field.
fn stored_text(node: Node<'_>) -> &str {
    match node.bool() {
        Some(true) => "true",
        Some(false) => "",
        None => node.str(),
    }
}
