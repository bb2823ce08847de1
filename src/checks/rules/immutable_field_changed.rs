//! A change to a live object that the API server refuses.

use crate::argo::annotation;
use crate::checks::grade::When;
use crate::checks::updates::{RefusedChange, Update, updates};
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::confidence::Confidence;
use crate::graph::{Member, MemberId};
use crate::kube::Resource;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for update in updates(unit.members) {
        // For a hook, the fault is that it is still there.
        if update.member.directives.is_hook {
            continue;
        }
        let key = update.member.key();
        if let Some(change) = update.refused_strategy() {
            let message = format!(
                "{key} changes to `Recreate`, but under server-side apply it keeps the \
                 `rollingUpdate` that the API server added"
            );
            let help = format!(
                "Sync it once with `{}: Replace=true`. Or keep `RollingUpdate`, with `maxSurge: \
                 0` and `maxUnavailable: 1`.",
                annotation::OPTIONS
            );
            findings.push(
                update
                    .finding(Rule::ImmutableFieldChanged, change, message)
                    .help(help),
            );
        }
        let Some(change) = update.refused_change() else {
            findings.extend(update.broken_transition().map(|finding| {
                finding.help("Undo the change, or create the resource under a new name.")
            }));
            continue;
        };
        let message = format!("`{}` of {key} changes, but is immutable", change.path);
        if key.is_crd() && change.path == "spec.versions" {
            findings.push(of_dropped_version(update, change));
            continue;
        }
        let can_force = unit.members.version.has_force_option();
        let help = if key.is_claim() {
            "Create a PersistentVolumeClaim under a new name and move the data. A claim can grow only if its StorageClass has `allowVolumeExpansion: true`.".into()
        } else if !is_disposable(update) && key.kind != "StatefulSet" {
            "Undo the change, or create a second one under a new name and move the data. Deleting this one deletes what it holds.".into()
        } else if !is_disposable(update) {
            "Delete it once with `kubectl delete --cascade=orphan`, and sync. Any other way \
             of deleting it also deletes its PersistentVolumeClaims."
                .into()
        } else if !can_force {
            format!(
                "Rename it, or delete it before the sync. {}",
                no_force(unit)
            )
        } else {
            format!(
                "Rename it, or have Argo CD delete and recreate it with `{}: \
                 Force=true,Replace=true`. `Replace=true` alone is still an update, and is \
                 refused too.",
                annotation::OPTIONS
            )
        };
        findings.push(
            update
                .finding(Rule::ImmutableFieldChanged, change, message)
                .help(help)
                .repairs(
                    (can_force && is_disposable(update)).then(|| Repair::recreating(update.member)),
                ),
        );
    }
    findings
}

/// A replace sends a Job without the selector that the API server has generated for it, which is a change too.
pub fn check_replaced_jobs(unit: ScheduledUnit) -> Vec<Finding> {
    let is_replaced_job = |member: &&Member| {
        let options = unit.members.options(member.id);
        member.key().is_job() && options.replace && !options.force
    };
    let updates = updates(unit.members).into_iter();
    let changed: Vec<MemberId> = updates
        .filter(|update| is_replaced_job(&update.member) && update.refused_change().is_some())
        .map(|update| update.member.id)
        .collect();
    let mut findings = Vec::new();
    for member in unit.members.own().filter(is_replaced_job) {
        let job = member.resource;
        let is_gone_by_then = member.directives.delete.deletes_in_each_sync()
            || job.has_generated_name()
            || job.at("spec.ttlSecondsAfterFinished").exists();
        if is_gone_by_then
            || job.at("spec.manualSelector").is_true()
            || changed.contains(&member.id)
        {
            continue;
        }
        let subject = Mention::whole(job, "synced with Replace=true");
        let message = format!(
            "{} has `Replace=true` without `Force=true`, so Argo CD tries to replace it \
             without the immutable `spec.selector` that Kubernetes generated",
            job.key
        );
        let finding = Finding::new(Rule::ImmutableFieldChanged, subject, message)
            .confidence(Confidence::Likely)
            .when(When::OnUpdate)
            .effect(
                "Once the Job exists, the API server refuses it in every sync that includes \
                 it, even if its manifest has not changed.",
            )
            .help(format!(
                "Set `{}: Force=true,Replace=true` on it, which runs it again in each sync. Or \
                 make it a hook.",
                annotation::OPTIONS
            ));
        findings.push(if unit.members.version.has_force_option() {
            finding.repairs([Repair::recreating(member)])
        } else {
            finding.help(format!("Make it a hook. {}", no_force(unit)))
        });
    }
    findings
}

/// A replace sends a claim without the name of the volume that it was bound to.
pub fn check_replaced_claims(unit: ScheduledUnit) -> Vec<Finding> {
    const PATH: &str = "spec.volumeName";
    let application = unit.members.unit.application();
    let is_refused = |member: &&Member| {
        let options = unit.members.options(member.id);
        member.key().is_claim()
            && options.replace
            && !options.force
            && !member.directives.delete.deletes_in_each_sync()
            && member.resource.at(PATH).is_empty()
            && !unit.members.unit.keeps_live_value(&member.key(), PATH)
    };
    let describe = |member: &Member| {
        let claim = member.resource;
        let is_changed = unit
            .members
            .live_copy(&claim.key)
            .is_some_and(|old| old.differs_from(claim));
        let is_passed_over =
            !is_changed && application.is_some_and(|own| own.has_option("ApplyOutOfSyncOnly=true"));
        let message = format!(
            "{} has `Replace=true`, so Argo CD tries to replace it without the immutable `{PATH}` that Kubernetes filled in",
            claim.key
        );
        Finding::new(Rule::ImmutableFieldChanged, Mention::whole(claim, "synced with Replace=true"), message)
            .confidence(Confidence::Likely)
            .when(if is_passed_over { When::Later } else { When::OnUpdate })
            .effect("Once the claim is bound, the API server refuses it in every sync that includes it.")
            .help("Set `Replace=true` only on the resources that need it. Do not add `Force=true`, which deletes the data.")
    };
    unit.members
        .own()
        .filter(is_refused)
        .map(describe)
        .collect()
}

fn of_dropped_version(update: Update, change: RefusedChange) -> Finding {
    let message = format!(
        "{} drops {}, the version in which its objects are stored",
        update.member.key(),
        change.difference.old.str()
    );
    update.finding(Rule::ImmutableFieldChanged, change, message).help(
        "First sync a release that has both versions and stores the new one. Then migrate the objects, and remove the old version from `status.storedVersions`.",
    )
}

fn no_force(unit: ScheduledUnit) -> String {
    format!(
        "Argo CD {} ignores `Force=true`, which was added in v2.10.10 and v2.11.1.",
        unit.members.version
    )
}

/// Whether it can be deleted and created anew without losing data or other objects.
fn is_disposable(update: Update) -> bool {
    let key = update.member.key();
    let owns_claims = |set: &Resource| {
        set.at("spec.persistentVolumeClaimRetentionPolicy.whenDeleted")
            .is("Delete")
    };
    !key.is_claim()
        && !key.is_crd()
        && !key.is("", "PersistentVolume")
        && !owns_claims(update.member.resource)
        && !owns_claims(update.old)
        && !update.holds_data()
}
