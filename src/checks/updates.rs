//! Compares a member with its live object, for the fields that the API server refuses to change.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::finding::{Finding, Mention};
use super::grade::When;
use super::rule::Rule;
use crate::argo::application::Application;
use crate::changes::data_in;
use crate::checks::schemas;
use crate::confidence::Confidence;
use crate::graph::{Member, Members};
use crate::knowledge::api::{Assigned, Schema};
use crate::knowledge::template::{Condition, ObjectScope, applies};
use crate::kube::{Resource, quantity};
use crate::validation::{Comparison, Difference, Problem};
use crate::yaml::Node;

/// A member that the sync applies over a live object.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub member: &'a Member<'a>,
    pub old: &'a Resource,
    members: &'a Members<'a>,
    /// Less than certain if the live object may be gone by then.
    confidence: Confidence,
}

/// An immutable field that changes.
#[derive(Clone, Copy)]
pub struct RefusedChange<'a> {
    pub path: &'a str,
    pub difference: Difference<'a>,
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
        let expires = old.at("spec.ttlSecondsAfterFinished").exists() && !old.is_dumped();
        // Self-heal creates a Job again as soon as its TTL has removed it.
        let comes_back = !member.directives.is_hook
            && members
                .unit
                .application()
                .is_some_and(Application::heals_itself);
        let is_created_anew = member.directives.delete.before_creation
            || member.resource.has_generated_name()
            || members.options(member.id).recreates();
        if (!expires || comes_back) && !is_created_anew {
            updates.push(Update {
                member,
                old,
                members,
                confidence: Confidence::certain_if(!expires),
            });
        }
    }
    updates
}

/// The refused change for which `Force=true` deletes the member and creates it again.
pub fn forced_change<'a>(
    members: &'a Members,
    member: &'a Member<'a>,
) -> Option<RefusedChange<'a>> {
    if !members.options(member.id).recreates() || member.directives.is_hook {
        return None;
    }
    let update = Update {
        member,
        old: members.live_copy(&member.key())?,
        members,
        confidence: Confidence::Certain,
    };
    update.refused_change()
}

impl<'a> Update<'a> {
    pub fn refused_change(self) -> Option<RefusedChange<'a>> {
        // `kubectl auth reconcile` deletes a binding whose role changes, and creates it anew.
        let is_reconciled = !self.members.options(self.member.id).is_server_side()
            || !self.members.version.skips_auth_reconcile();
        if self.old.key.group == "rbac.authorization.k8s.io" && is_reconciled {
            return None;
        }
        let roots = [self.member.resource.root(), self.old.root()];
        let entries_for =
            |root| {
                self.member.facts.kind.entries().filter(move |entry| {
                    applies(&entry.when, &entry.unless, &ObjectScope::of(root))
                })
            };
        let mutable = entries_for(roots[1]).flat_map(|entry| &entry.mutable);
        let passed_over: Vec<Node> = mutable
            .flat_map(|path| roots.into_iter().flat_map(|root| path.select(root)))
            .collect();
        let comparison = Comparison {
            is_dump: self.old.is_dumped(),
            passed_over: &passed_over,
        };
        let is_kept = |path| self.members.unit.keeps_live_value(&self.old.key, path);
        entries_for(roots[0])
            .flat_map(|entry| &entry.immutable)
            .filter(|field| !is_kept(&field.path.text))
            .find_map(|field| self.change_of(field, &comparison))
            .or_else(|| self.resized_claim())
            .or_else(|| self.dropped_stored_version())
            .or_else(|| self.exposed_headless_service())
            .or_else(|| self.changed_immutable_data())
    }

    /// The finding for a rule of its CRD that compares a field with the live one, such as `self == oldSelf`.
    pub fn broken_transition(self) -> Option<Finding> {
        if Schema::built_in(self.old).is_some() {
            return None;
        }
        schemas::judge(self.members, self.member)
            .0
            .into_iter()
            .find_map(|fault| {
                let Problem::Transition { message, old } = fault.problem else {
                    return None;
                };
                // A dump has values that a controller has filled in, which an apply leaves alone.
                let is_known = !self.old.is_dumped() || old.text().is_some();
                let is_kept = self
                    .members
                    .unit
                    .keeps_live_value(&self.old.key, &fault.path);
                let change = RefusedChange {
                    path: "",
                    difference: Difference {
                        new: fault.node,
                        old,
                    },
                };
                let message = format!(
                    "`{}` of {} changes in a way that its CRD forbids: {message}",
                    fault.path, self.old.key
                );
                (is_known && !is_kept && !fault.is_unchanged)
                    .then(|| self.finding(Rule::ImmutableFieldChanged, change, message))
            })
    }

    /// Whether data is deleted along with the live object.
    pub fn holds_data(self) -> bool {
        let world = self.members.world;
        data_in(self.old, false, &world.live, world.knowledge).is_some()
    }

    /// Whether new pods take the place of the old ones.
    pub fn changes_pods(self) -> bool {
        let template = self.values_at("spec.template");
        let comparison = Comparison {
            is_dump: self.old.is_dumped(),
            passed_over: &[],
        };
        comparison
            .first_difference(
                template.new,
                template.old,
                Schema::named("core.PodTemplateSpec").unwrap_or(Schema::any()),
            )
            .is_some()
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
            .confidence(self.confidence)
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
    fn change_of(self, field: &'a Condition, comparison: &Comparison) -> Option<RefusedChange<'a>> {
        let path = field.path.text.as_str();
        let values = self.values_at(path);
        let kind = Schema::built_in(self.member.resource);
        let schema = kind.map_or(Schema::any(), |kind| kind.at(path));
        // Of another kind, it is not known which values the server picks.
        let assigned = if kind.is_some() || values.new.is_map() || values.old.is_map() {
            schema.assigned
        } else {
            Some(Assigned::Always)
        };
        let difference = match (field.values.first(), assigned) {
            (Some(default), _) => {
                let [new, old] =
                    [values.new, values.old].map(|node| node.filled().unwrap_or(default));
                (new != old && !values.new.is_opaque()).then_some(values)?
            }
            // What the server has picked is not known, but a Service never gets `None`.
            (_, Some(_))
                if values.old.is_empty() && !values.old.is("") && !values.new.is("None") =>
            {
                return None;
            }
            (_, Some(Assigned::Always)) if values.new.is_empty() => return None,
            _ => comparison.first_difference(values.new, values.old, schema)?,
        };
        Some(RefusedChange { path, difference })
    }

    /// A claim never shrinks, and grows only if its class allows that.
    fn resized_claim(self) -> Option<RefusedChange<'a>> {
        if !self.old.key.is_claim() {
            return None;
        }
        let path = "spec.resources.requests.storage";
        let difference = self.values_at(path);
        let (new, old) = (
            quantity(difference.new.str())?,
            quantity(difference.old.str())?,
        );
        let is_refused = new < old || (new > old && self.has_class_of_fixed_size());
        is_refused.then_some(RefusedChange { path, difference })
    }

    /// Without a class, its volume was made by hand. Any other counts only if the claim names it and the input has it.
    fn has_class_of_fixed_size(self) -> bool {
        let name = self.old.at("spec.storageClassName");
        let key = self
            .old
            .key
            .global("storage.k8s.io", "StorageClass", name.str());
        let mut classes = self.members.world.all.with_key(&key).peekable();
        name.is("")
            || (classes.peek().is_some()
                && classes.all(|class| {
                    class.resource.at("provisioner").exists()
                        && !class.resource.at("allowVolumeExpansion").is_true()
                }))
    }

    /// A version stays in `status.storedVersions` of a CRD until someone has migrated its objects and removed it.
    fn dropped_stored_version(self) -> Option<RefusedChange<'a>> {
        if !self.old.key.is_crd() {
            return None;
        }
        let path = "spec.versions";
        let versions = self.values_at(path);
        let stored = versions
            .old
            .items()
            .find(|version| version.get("storage").is_true())?
            .get("name");
        let is_kept = versions
            .new
            .items()
            .any(|version| version.get("name").is(stored.str()));
        let difference = Difference {
            new: versions.new.items().next()?.get("name"),
            old: stored,
        };
        (!is_kept).then_some(RefusedChange { path, difference })
    }

    /// A Service keeps `clusterIP: None` when the field is left out, and no NodePort or LoadBalancer may have that.
    fn exposed_headless_service(self) -> Option<RefusedChange<'a>> {
        let path = "spec.clusterIP";
        let service_type = self.member.resource.at("spec.type");
        let difference = Difference {
            new: service_type,
            old: self.old.at(path),
        };
        let is_refused = self.old.key.is("", "Service")
            && difference.old.is("None")
            && ["NodePort", "LoadBalancer"].contains(&service_type.str());
        is_refused.then_some(RefusedChange { path, difference })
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
        let text = value.str();
        // Line breaks mean nothing in base64.
        let is_base64 = resource.key.is_secret() || binary_data.get(key.str()).exists();
        stored.insert(
            key.str(),
            if is_base64 {
                text.replace(['\r', '\n'], "")
            } else {
                text.into()
            },
        );
    }
    for (key, value) in string_data.entries() {
        stored.insert(key.str(), BASE64_STANDARD.encode(value.str()));
    }
    stored
}
