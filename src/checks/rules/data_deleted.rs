//! A change that deletes a claim, a database or anything else that holds data.

use crate::argo::annotation;
use crate::argo::application::is_set;
use crate::changes::{Data, data_in};
use crate::checks::deletions::{Deletion, deletions};
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::{Impact, When};
use crate::checks::losses::{Loss, LossCause, loss_through};
use crate::checks::rule::Rule;
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::kube::Key;
use crate::sync::ScheduledUnit;
use crate::text::listed;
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
    findings.extend(of_dropped_sources(unit));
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

/// An Application or an ApplicationSet that takes along resources which were not read.
fn of_unread_application(world: &World, deletion: Deletion) -> Option<Finding> {
    let key = deletion.old.key;
    if !world.changes.unread_cascades.contains(&key) {
        return None;
    }
    let (remark, remedy) = if is_set(&key) {
        (
            ", and with it Applications that are not known and their resources",
            "List its clusters under `clusters` in .wavelint.yaml to see what they are.",
        )
    } else {
        (
            ", whose finalizer deletes resources that were not read",
            "`wavelint fetch --from-git` shows what they are, if they come from a download.",
        )
    };
    let finding = deletion
        .finding(Rule::DataDeleted, remark)
        .confidence(Confidence::Likely)
        .effect(format!("{}Any data in them is lost.", deletion.condition()))
        .help(format!("{remedy} {}", acknowledgement(&key)));
    Some(finding)
}

/// An Application that stays, and prunes what came from a source that was not read.
fn of_dropped_sources(unit: ScheduledUnit) -> Option<Finding> {
    let dropped = unit.world.changes.dropped_unread(unit.members.unit_id);
    let owner = unit
        .members
        .unit
        .kind
        .owner()
        .filter(|_| !dropped.is_empty())?;
    let subject = Mention::object(owner, owner.name_offset(), "prunes them");
    let message = format!(
        "{} no longer has {}, whose resources were not read",
        owner.written,
        listed(dropped, 3)
    );
    let finding = Finding::new(Rule::DataDeleted, subject, message)
        .confidence(Confidence::Likely)
        .when(When::OnUpdate)
        .effect(
            "Argo CD prunes them, unless another source has them too. Any data in them is lost.",
        )
        .help(format!(
            "`wavelint fetch --from-git` shows what they are. {}",
            acknowledgement(&owner.written)
        ));
    Some(finding)
}

/// A resource that stays in Git, and loses data through the way in which it is applied.
fn of_update(unit: ScheduledUnit, member: &Member) -> Option<Finding> {
    let Loss { cause, holders } = loss_through(unit.members, member)?;
    let (new, key) = (member.resource, member.key());
    let (subject, message, help) = match cause {
        LossCause::ForcedReplace => (
            Mention::whole(new, "is deleted and created again"),
            format!("`Force=true,Replace=true` deletes {key} and creates it again"),
            "Remove these options.",
        ),
        LossCause::ForcedChange(path) => (
            Mention::at(new, new.at(path), "is immutable"),
            format!("`{path}` changes, so `Force=true` deletes {key} and creates it again"),
            "Undo the change, or create a second one under a new name and move the data.",
        ),
        LossCause::NewHook if holders[0].0 != key => (
            Mention::whole(new, "is now a hook"),
            format!(
                "{key} becomes a hook, so each sync deletes it, and with it {}",
                holders[0].0
            ),
            "Order it with a sync wave, and not as a hook.",
        ),
        LossCause::NewHook => (
            Mention::whole(new, "is now a hook"),
            format!("{key} becomes a hook, so each sync deletes it and creates it again"),
            "Order it with a sync wave, and not as a hook.",
        ),
        LossCause::ScaleDown => (
            Mention::at(new, new.at("spec.replicas"), "fewer replicas"),
            format!("scaling {key} down deletes the claims of the pods that go"),
            "First sync a commit that sets `whenScaled: Retain`.",
        ),
    };
    // Unless it changes, it is deleted only by a later sync that applies it anyway.
    let old = unit.world.changes.held_before(member.unit, &key);
    let is_now = cause != LossCause::ForcedReplace || old.is_some_and(|old| old.differs_from(new));
    let finding = Finding::new(
        Rule::DataDeleted,
        subject,
        message + &size_remark(&holders[0].1),
    )
    .confidence(Confidence::certain_if(is_now))
    .when(When::OnUpdate)
    .effect(if is_now {
        "The data is lost."
    } else {
        "The data is lost in each sync that applies it."
    })
    .help(format!("{help} {}", acknowledgement(&key)));
    Some(finding)
}
