//! A change that deletes a claim, a database or anything else that holds data.

use crate::argo::application::{is_application, is_set};
use crate::argo::{Directives, annotation};
use crate::changes::{Data, data_in, has_finalizer};
use crate::checks::deletions::{Deletion, deletions};
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::{Impact, When};
use crate::checks::rule::Rule;
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::kube::Key;
use crate::sync::ScheduledUnit;
use crate::world::World;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    let mut findings = Vec::new();
    for deletion in deletions(world, unit.members.unit_id) {
        let with_namespace = world.changes.may_delete_namespace_of(&deletion.old.key);
        if let Some(data) = data_in(deletion.old, with_namespace, &world.live, world.knowledge) {
            findings.push(describe(deletion, &data));
        } else {
            findings.extend(of_unread_application(world, deletion));
        }
    }
    findings.extend(
        unit.members
            .own()
            .filter_map(|member| of_update(unit, member)),
    );
    findings
}

fn describe(deletion: Deletion, data: &Data) -> Finding {
    let size = size_remark(data);
    let sign = deletion.sign_of_accident();
    let (impact, outcome) = match &sign {
        _ if data.is_retained => (
            Impact::Harmless,
            "Its volume is retained, but a new claim does not get that by itself.",
        ),
        Some(_) => (Impact::DeletesData, "Its data is lost."),
        None => (Impact::DeletesDataOnPurpose, "Its data is lost."),
    };
    let sign = sign.map(|sign| format!(" {sign}")).unwrap_or_default();
    deletion
        .finding(Rule::DataDeleted, &size)
        .impact(impact)
        .effect(format!("{}{outcome}{sign}", deletion.condition()))
        .help(format!(
            "{} {}",
            safe_way(deletion),
            acknowledgement(&deletion.old.key)
        ))
        .related(
            deletion
                .remaining_user()
                .map(|user| Mention::listed(user.resource)),
        )
}

/// What follows the name of a resource, as in `, 10Gi`.
fn size_remark(data: &Data) -> String {
    data.size
        .as_ref()
        .map(|size| format!(", {size}"))
        .unwrap_or_default()
}

/// What the first of two commits must do, so that the second deletes nothing.
fn safe_way(deletion: Deletion) -> String {
    let (key, removal) = (deletion.old.key, deletion.removal);
    let chain = deletion.chain();
    let protection = match removal.parent {
        Some(parent) if parent.is_namespace() => format!("gives {parent} the annotation `{}: Prune=false,Delete=false`", annotation::OPTIONS),
        Some(_) if chain.iter().any(is_set) || deletion.is_by_set() => "sets `spec.syncPolicy.preserveResourcesOnDeletion: true` on the ApplicationSet, with no finalizer in its template".into(),
        Some(parent) => format!("removes the finalizer of {parent}"),
        None => format!("gives {key} the annotation `{}: Prune=false`", annotation::OPTIONS),
    };
    format!(
        "To keep the data, first sync a commit that only {protection}, and make this change in a second one."
    )
}

fn acknowledgement(key: &Key) -> String {
    let namespace = if key.namespace.is_empty() {
        String::new()
    } else {
        format!("{}/", key.namespace)
    };
    format!(
        "If the data may go, add this under `ignore:` in .wavelint.yaml: `- {{rule: data-deleted, resource: \"{}/{namespace}{}\", reason: WHY}}`.",
        key.kind, key.name
    )
}

/// An Application that takes along resources which were not read.
fn of_unread_application(world: &World, deletion: Deletion) -> Option<Finding> {
    let key = deletion.old.key;
    let was_unread = world
        .environment
        .stand_ins_before
        .unread
        .iter()
        .any(|unread| key.name == unread.name.as_str());
    if !is_application(&key) || !was_unread || !has_finalizer(deletion.old, deletion.removal.holder)
    {
        return None;
    }
    let finding = deletion
        .finding(
            Rule::DataDeleted,
            ", whose finalizer deletes resources that were not read",
        )
        .confidence(if deletion.successor_of(key).is_some() {
            Confidence::Likely
        } else {
            Confidence::Possible
        })
        .effect(format!("{}Any data in them is lost.", deletion.condition()))
        .help(format!(
            "`wavelint fetch --from-git` shows what they are. {}",
            acknowledgement(&key)
        ));
    Some(finding)
}

/// A resource that stays in Git, and loses data through the way in which it is updated.
fn of_update(unit: ScheduledUnit, member: &Member) -> Option<Finding> {
    let (new, key) = (member.resource, member.key());
    let old = unit
        .world
        .changes
        .held_before(member.unit, &key)
        .filter(|old| !old.is_copy_of(new))?;
    let is_scaled_away = new
        .at("spec.persistentVolumeClaimRetentionPolicy.whenScaled")
        .is("Delete")
        && new.replicas() < old.replicas();
    let data = data_in(old, is_scaled_away, &unit.world.live, unit.world.knowledge)
        .filter(|data| !data.is_retained)?;
    let options = unit.members.options(member.id);
    let was = Directives::of(old.annotations());
    let (subject, message, help) =
        if options.replace && options.recreates() && old.differs_from(new) {
            (
                Mention::whole(new, "is deleted and created again"),
                format!("`Force=true,Replace=true` deletes {key} and creates it again"),
                "Remove these options.",
            )
        } else if member.directives.delete.before_creation && !was.is_hook {
            (
                Mention::whole(new, "is now a hook"),
                format!("{key} becomes a hook, so each sync deletes it and creates it again"),
                "Order it with a sync wave, and not as a hook.",
            )
        } else if is_scaled_away {
            (
                Mention::at(new, new.at("spec.replicas"), "fewer replicas"),
                format!("scaling {key} down deletes the claims of the pods that go"),
                "First sync a commit that sets `whenScaled: Retain`.",
            )
        } else {
            return None;
        };
    let size = size_remark(&data);
    Some(
        Finding::new(Rule::DataDeleted, subject, message + &size)
            .when(When::OnUpdate)
            .effect("The data is lost.")
            .help(format!("{help} {}", acknowledgement(&key))),
    )
}
