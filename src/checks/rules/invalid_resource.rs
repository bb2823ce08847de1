//! A resource that the API server refuses, or of which it drops a field.

use super::repeated_list_key;
use crate::argo::Standing;
use crate::argo::application::is_set;
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::{Impact, When};
use crate::checks::rule::Rule;
use crate::checks::schemas::{self, Definition};
use crate::confidence::Confidence;
use crate::facts::Fact;
use crate::graph::{Member, Members};
use crate::knowledge::Schema;
use crate::kube::{KindKey, Resource, crd, webhook};
use crate::sync::ScheduledUnit;
use crate::text::{clipped, has_placeholder};
use crate::validation::{self, Dialect, Fault, Hint, Problem};

/// More than this many faults of one resource mostly have one cause.
const MAX_FAULTS: usize = 5;

const REFUSED: &str = "The API server refuses the resource, so the sync fails on every attempt.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    // The controller of an ApplicationSet writes its Applications from typed values.
    if unit.members.unit.application_set().is_some() {
        return Vec::new();
    }
    let own: Vec<&Member> = unit.members.own().collect();
    let judged = crate::parallel::map(&own, |member| schemas::judge(unit.members, member));
    let mut findings = Vec::new();
    for (member, (faults, definition)) in own.into_iter().zip(judged) {
        let subject = Subject {
            members: unit.members,
            member,
            definition,
        };
        let mut own: Vec<_> = faults
            .iter()
            .filter_map(|fault| subject.describe(fault))
            .collect();
        own.sort_by_key(|finding| std::cmp::Reverse(finding.severity()));
        own.dedup_by(|later, earlier| later.message == earlier.message);
        own.truncate(MAX_FAULTS);
        findings.extend(own.is_empty().then(|| subject.ahead_of_its_crd()).flatten());
        findings.extend(own);
    }
    let ceiling = Confidence::certain_if(!unit.members.unit.has_assumed_values);
    findings
        .into_iter()
        .map(|finding| finding.at_most(ceiling))
        .collect()
}

struct Subject<'a, 'w> {
    members: &'a Members<'w>,
    member: &'a Member<'w>,
    definition: Option<Definition<'w>>,
}

impl Subject<'_, '_> {
    fn describe(&self, fault: &Fault) -> Option<Finding> {
        let is_server_side = self.members.options(self.member.id).is_server_side();
        let finding = match &fault.problem {
            Problem::Type(_) if self.is_unquoted_annotation(fault) => return None,
            Problem::Type(text) => {
                let help = if fault.node.str().contains("{{")
                    || fault.node.pairs().any(|(key, _)| key.is_map())
                {
                    "Nothing fills in this `{{ }}` template. In an ApplicationSet only strings can be templated; `templatePatch` can set the rest."
                } else if text.starts_with("must be a string") && fault.node.text().is_some() {
                    "Put the value in quotes."
                } else {
                    "Correct its type, or its indentation."
                };
                self.finding(fault, text).help(help)
            }
            Problem::Value(text) => self.finding(fault, text).confidence(
                if has_placeholder(fault.node.str()) || self.members.unit.has_assumed_values {
                    Confidence::Possible
                } else {
                    Confidence::Certain
                },
            ),
            Problem::Unusual(text) => self
                .finding(fault, text)
                .confidence(Confidence::Likely)
                .help("Correct it, unless your API server is set to allow this value."),
            Problem::UnlistedValue(text) => self
                .finding(fault, text)
                .confidence(Confidence::Likely)
                .help(
                    "Correct it, unless your cluster is newer than wavelint and knows this value.",
                ),
            Problem::Missing(text) => self
                .finding(fault, text)
                .confidence(self.confidence_of_lack(fault)),
            Problem::Rule(message) => self
                .finding(fault, &format!("breaks a rule of its CRD: {message}"))
                .confidence(self.confidence_of_lack(fault)),
            Problem::Unknown { hint, may_be_newer } => {
                self.unknown(fault, hint.as_ref(), *may_be_newer)?
            }
            Problem::Repeated { first, key, .. } if is_server_side => repeated_list_key::describe(
                self.member,
                &fault.path,
                [*first, fault.node],
                key,
                repeated_list_key::Apply::ServerSide,
            ),
            Problem::Repeated {
                key,
                is_always_refused: true,
                ..
            } => self
                .finding(fault, &format!("has `{}` twice", clipped(key, 60)))
                .help("Remove or rename one of the two."),
            Problem::Repeated {
                first,
                key,
                breaks_patch: true,
                ..
            } => repeated_list_key::describe(
                self.member,
                &fault.path,
                [*first, fault.node],
                key,
                repeated_list_key::Apply::ClientSide,
            )
            .confidence(Confidence::Likely)
            .when(When::OnUpdate),
            Problem::Repeated { .. } | Problem::Transition { .. } => return None,
        };
        // The server lets a custom resource keep a value that it has already.
        let is_tolerated = fault.is_unchanged && self.definition.is_some();
        Some(if is_tolerated {
            finding.when(When::NewlyOnEmptyCluster)
        } else {
            finding
        })
    }

    fn finding(&self, fault: &Fault, problem: &str) -> Finding {
        let key = self.member.key();
        // A slip of the pen can make a Secret's value part of a key.
        let path = fault
            .path
            .split_once([':', '=', ' '])
            .filter(|_| key.is_secret())
            .map_or(fault.path.as_str(), |(start, _)| start);
        let what = if path.is_empty() {
            key.to_string()
        } else {
            format!("`{path}` of {key}")
        };
        let label = if matches!(fault.problem, Problem::Missing(_)) {
            "incomplete"
        } else {
            "here"
        };
        let crd = self
            .definition
            .as_ref()
            .map(|definition| Mention::listed(definition.crd));
        Finding::new(
            Rule::InvalidResource,
            Mention::at(self.member.resource, fault.node, label),
            format!("{what} {problem}"),
        )
        .effect(REFUSED)
        .help("Correct the manifest, or the values that it is rendered from.")
        .related(crd)
    }

    fn unknown(&self, fault: &Fault, hint: Option<&Hint>, may_be_newer: bool) -> Option<Finding> {
        let help = match hint {
            Some(Hint::Spelt(name)) => Some(format!("Did you mean `{name}`?")),
            Some(Hint::LevelUp) => Some("It belongs one level up.".into()),
            Some(Hint::Below(name)) => Some(format!("It belongs under `{name}`.")),
            None => None,
        };
        let finding = self.finding(fault, "is not a field of its kind");
        if !self.is_judged_on_server() {
            return Some(
                finding
                    .impact(Impact::Ignored)
                    .effect("The API server drops it in silence.")
                    .help(help?),
            );
        }
        let fallback = if may_be_newer {
            "Remove it, unless your cluster is newer than wavelint and has this field."
        } else {
            "Remove it."
        };
        let effect = "Server-side apply and diff fail with `field not declared in schema`.";
        Some(
            finding
                .confidence(Confidence::certain_if(!may_be_newer))
                .effect(effect)
                .help(help.unwrap_or(fallback.into())),
        )
    }

    /// Server-side diff is used only for a resource that is live.
    fn is_judged_on_server(&self) -> bool {
        self.members.options(self.member.id).is_server_side()
            || (self.members.has_server_diff()
                && !self.member.directives.is_hook
                && self.members.live_copy(&self.member.key()).is_some())
    }

    /// A rule of its own reports those.
    fn is_unquoted_annotation(&self, fault: &Fault) -> bool {
        let is_of_template = is_set(&self.member.key())
            && fault.path.starts_with("spec.template.metadata.")
            && fault.node.text().is_some();
        fault.path.starts_with("metadata.annotations.") || is_of_template
    }

    /// Something else may give what the manifest lacks: its real values, the object that it patches, or a webhook.
    fn confidence_of_lack(&self, fault: &Fault) -> Confidence {
        let (world, unit, key) = (self.members.world, self.members.unit, self.member.key());
        let options = self.members.options(self.member.id);
        let old = self.members.live_copy(&key);
        let has_only_metadata = |resource: &Resource| {
            resource
                .root()
                .entries()
                .all(|(field, _)| matches!(field.str(), "apiVersion" | "kind" | "metadata"))
        };
        let is_patch = (has_only_metadata(self.member.resource)
            && old.is_none_or(|old| old.is_dumped() || has_only_metadata(old)))
            || (options.is_server_side()
                && (options.skips_validation || world.all.is_ambiguous(&key)))
            || world.knowledge.is_system_namespace(&key.namespace)
            || world.given.has_topic(Fact::Exists(key).topic());
        // A Service stays headless, whatever an update leaves out.
        let stays_headless = old.is_some_and(|old| old.at("spec.clusterIP").is("None"))
            && matches!(&*fault.path, "spec" | "spec.ports");
        if is_patch
            || stays_headless
            || unit.has_assumed_values
            || unit.standing != Standing::Synced
        {
            return Confidence::Possible;
        }
        let may_be_patch =
            Schema::built_in(self.member.resource).is_some_and(|kind| kind.often_patched);
        let may_be_template = unit.kind.owner().is_none() && world.units.len() > 1;
        // Server-side apply removes a map that an update leaves empty.
        let is_removed = options.is_server_side() && old.is_some() && fault.node.is_empty();
        Confidence::certain_if(
            !(may_be_patch || may_be_template || is_removed || self.may_be_mutated()),
        )
    }

    fn may_be_mutated(&self) -> bool {
        let key = self.member.key();
        let mutators = self.members.world.all.of_kind(KindKey::new(
            key.cluster,
            webhook::GROUP,
            "MutatingWebhookConfiguration",
        ));
        let mut rules = mutators
            .flat_map(|entry| entry.resource.at("webhooks").items())
            .flat_map(|hook| hook.get("rules").items());
        self.definition.is_some()
            && rules.any(|rule| {
                rule.get("apiGroups")
                    .texts()
                    .any(|group| key.group == group)
            })
    }

    /// The comparison that comes before the sync still has the old CRD.
    fn ahead_of_its_crd(&self) -> Option<Finding> {
        let (world, resource) = (self.members.world, self.member.resource);
        let new_crd = self
            .definition
            .as_ref()
            .filter(|definition| definition.is_own)?
            .crd;
        let old_crd = self
            .members
            .live_copy(&new_crd.key)
            .filter(|old| !old.is_copy_of(new_crd))?;
        self.members
            .live_copy(&resource.key)
            .filter(|_| self.is_judged_on_server())?;
        let api = resource.at("apiVersion");
        let (node, what) = if crd::served_versions(old_crd)
            .iter()
            .any(|version| api.str().ends_with(&format!("/{version}")))
        {
            let faults = validation::faults(
                resource,
                api.absent(),
                &*schemas::schema_in(world, old_crd, resource)?,
                Dialect::Crd,
            );
            let unknown = faults
                .into_iter()
                .find(|fault| matches!(fault.problem, Problem::Unknown { .. }))?;
            (unknown.node, unknown.path)
        } else {
            (api, api.str().into())
        };
        let message = format!(
            "{} uses `{what}`, which the same sync adds to its CRD",
            resource.key
        );
        Some(Finding::new(Rule::InvalidResource, Mention::at(resource, node, "not in the live CRD"), message)
            .confidence(Confidence::Likely)
            .when(When::OnUpdate)
            .effect("Argo CD compares it by the old CRD before it syncs. Under server-side apply or diff, that can end in a ComparisonError, which keeps the new CRD out too.")
            .help("Update the CRD in one commit, and use what is new in the next.")
            .related([Mention::listed(new_crd)]))
    }
}
