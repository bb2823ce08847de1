//! An object or a key that the sync deletes while something still needs it.

use indexmap::IndexMap;

use crate::checks::phrases::{in_its_step, needing};
use crate::checks::unprovided::{self, Explanation};
use crate::checks::{Finding, Mention, Rule};
use crate::graph::{Certainty, MemberId};
use crate::sync::{MemberNeed, ScheduledUnit};

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let deleted = members.deleted();
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut users: IndexMap<MemberId, Vec<Mention>> = IndexMap::new();
    for member in members.own() {
        for need in member.facts.needs() {
            let is_required = need.certainty >= Certainty::Likely && !need.fact.is_about_rbac();
            if is_required
                && let Some(object) = need.fact.object()
                && let Some(&gone) = deleted.get(&object)
                && !members.catalog.produces(&object)
                && !unit.world.is_given(&object)
            {
                let user = needing(
                    unit,
                    MemberNeed {
                        member: member.id,
                        need,
                    },
                );
                users.entry(gone).or_default().push(user);
            }
        }
        if let Some(&namespace) = deleted.get(&member.key().home()) {
            let user = Mention::whole(member.resource, "lives in that namespace");
            users.entry(namespace).or_default().push(user);
        }
    }
    users
        .into_iter()
        .map(|(gone, users)| describe(unit, gone, users))
        .collect()
}

/// `users` is never empty.
fn describe(unit: ScheduledUnit, gone: MemberId, mut users: Vec<Mention>) -> Finding {
    let subject = users.remove(0);
    let message = format!(
        "{} is pruned although {} still needs it",
        unit.key(gone),
        subject.key
    );
    Finding::new(Rule::PrunedWhileNeeded, subject, message)
        .effect("With pruning on it is deleted, and what needs it fails from then on, at the latest when a pod restarts.")
        .help("Keep it or drop the reference. If it moves elsewhere, sync it once with `Prune=false` first.")
        .related([in_its_step(unit, gone, "pruned")])
        .related(users.into_iter().map(Mention::only_listed))
}

/// Keys that the live Secret or ConfigMap has and the new one lacks.
pub fn check_keys(unit: ScheduledUnit) -> Vec<Finding> {
    if !unit.world.has_live() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for missing in unprovided::find(unit, Explanation::KeyRemoved) {
        let finding = missing
            .finding(unit, Rule::PrunedWhileNeeded)
            .effect("This release removes the key, so the next pod cannot start.")
            .help("Keep the key, or drop the reference.");
        findings.push(finding);
    }
    findings
}
