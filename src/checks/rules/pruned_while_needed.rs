//! An object or a key that the sync deletes while something still needs it.

use crate::argo::UnitId;
use crate::argo::application::{Application, is_application, is_application_or_set};
use crate::changes::{Fate, Removal};
use crate::checks::grade::{Impact, When};
use crate::checks::phrases::{in_its_step, needing};
use crate::checks::unprovided::{self, Explanation};
use crate::checks::{Finding, Mention, Rule, references};
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact, Need, wanted};
use crate::kube::Key;
use crate::sync::{MemberNeed, ScheduledUnit};
use crate::world::{Supply, Way, World};

/// Something that is still in the input, and cannot do without an object.
struct User {
    mention: Mention,
    unit: UnitId,
    impact: Impact,
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    let mut findings = Vec::new();
    for (object, removal) in &world.changes.removals {
        if removal.unit != unit.members.unit_id
            || removal.fate != Fate::Deleted
            || is_replaced(unit, object)
        {
            continue;
        }
        let mut users = referring_to(unit, object);
        if object.is_namespace() {
            users.extend(living_in(unit, object));
        }
        // An overlay that nothing syncs may hold the object for itself.
        users.retain(|user| {
            user.unit == removal.unit
                || world.units[user.unit].kind.owner().is_some()
                || !world.all.provides(object)
        });
        users.sort_by_key(|user| user.unit != removal.unit);
        if !users.is_empty() {
            findings.push(describe(unit, object, removal, users));
        }
    }
    findings
}

fn is_replaced(unit: ScheduledUnit, object: &Key) -> bool {
    let world = unit.world;
    let is_synced = |holder: UnitId| {
        holder == unit.members.unit_id || world.units[holder].kind.owner().is_some()
    };
    let replaces = |supply| match supply {
        // An Application creates a missing Namespace again, but not what was in it.
        Supply::Unit(_, Way::Made(_)) | Supply::Given if object.is_namespace() => {
            world.given.has(object)
        }
        Supply::Unit(entry, _) => is_synced(entry.id),
        other => other.is_known(),
    };
    world.supplies(Fact::Exists(*object)).any(replaces) || world.may_be_made_by_unknown(object)
}

fn referring_to(unit: ScheduledUnit, object: &Key) -> Vec<User> {
    let mut users = Vec::new();
    for (entry, need) in unit.world.all.references_to(object) {
        let own = unit
            .members
            .find(&entry.key())
            .filter(|_| entry.id == unit.members.unit_id);
        users.push(User {
            mention: match own {
                Some(member) => needing(unit, MemberNeed { member, need }),
                None => Mention::at_offset(entry.resource, need.offset(), wanted(need)),
            },
            unit: entry.id,
            impact: if object.is_claim() {
                Impact::DeletesData
            } else if references::is_vital_to_controller(unit.world, entry, need) {
                Impact::LocksOut
            } else if is_required(unit.world, entry, need, object) {
                Impact::StopsSync
            } else {
                Impact::Disrupts
            },
        });
    }
    users
}

/// Whether the commit breaks a reference that its user cannot do without, and that nothing unread could meet.
fn is_required(world: &World, user: Entry<UnitId>, need: &Need, object: &Key) -> bool {
    world
        .changes
        .commit
        .is_some_and(|commit| !commit.has_new_skip)
        && need.confidence == Confidence::Certain
        && !world.may_be_unread_for(user.id, object)
}

/// The objects in a Namespace, and the Applications that send there what was not read.
fn living_in(unit: ScheduledUnit, namespace: &Key) -> Vec<User> {
    let user = |entry: Entry<UnitId>, label| User {
        mention: Mention::whole(entry.resource, label),
        unit: entry.id,
        impact: if entry.key().is_claim()
            || !entry.resource.at("spec.volumeClaimTemplates").is_empty()
        {
            Impact::DeletesData
        } else {
            Impact::Disrupts
        },
    };
    let all = &unit.world.all;
    let inside = all
        .entries()
        .filter(|entry| entry.key().home() == *namespace);
    let mut users: Vec<User> = inside
        .map(|entry| user(entry, "lives in that namespace"))
        .collect();
    for entry in all.entries().filter(|entry| is_application(&entry.key())) {
        let application = Application::of(entry.resource);
        let destination =
            Key::namespace_named(application.cluster(), application.namespace().unwrap_or(""));
        if destination == *namespace
            && unit
                .world
                .stand_ins
                .unread
                .iter()
                .any(|unread| unread.may_hold(namespace))
        {
            users.push(user(entry, "deploys into that namespace"));
        }
    }
    users
}

/// `users` is never empty.
fn describe(unit: ScheduledUnit, object: &Key, removal: &Removal, mut users: Vec<User>) -> Finding {
    let is_by_hand = unit
        .members
        .unit
        .application()
        .is_some_and(|application| !application.is_automated());
    let gravest = users
        .iter()
        .map(|user| user.impact)
        .find(|&impact| impact != Impact::Disrupts);
    let subject = users.remove(0).mention;
    let source = removal.source;
    let pruned = unit.members.pruned().find(|member| member.key() == source);
    let (deed, cause) = match (pruned, unit.members.find(&source)) {
        (Some(pruned), _) if source == *object => {
            ("is pruned".into(), in_its_step(unit, pruned.id, "pruned"))
        }
        (Some(_), _) if is_application_or_set(&source) && !unit.members.unit.kind.is_synced() => (
            format!("is deleted with {source},"),
            Mention::absent(source),
        ),
        (Some(pruned), _) => (
            format!("is deleted with its owner {source},"),
            in_its_step(unit, pruned.id, "pruned"),
        ),
        (None, Some(owner)) => (
            format!("is deleted because {source} no longer creates it,"),
            in_its_step(unit, owner, "now creates a different resource"),
        ),
        (None, None) => (
            format!("is deleted with {source},"),
            Mention::absent(source),
        ),
    };
    let message = format!("{object} {deed} although {} still needs it", subject.key);
    let effect = if object.is_claim() {
        "With pruning on, the PersistentVolumeClaim is deleted as soon as no pod uses it, \
         and so is its data unless the volume is retained. No new pod can start."
    } else if object.is_namespace() {
        "With pruning on, it is deleted along with everything in it, whichever Application \
         that belongs to."
    } else {
        "With pruning on it is deleted, and what needs it fails from then on, at the latest when a \
         pod restarts."
    };
    let help = match references::meant_name(unit.world, object) {
        Some(meant) if !object.is_namespace() => format!(
            "Did you mean `{meant}`? Change the reference in the same commit, or keep the old \
             name."
        ),
        _ => "Keep it, or remove the reference. If you are moving it elsewhere, first sync it \
             once with `Prune=false`."
            .into(),
    };
    Finding::new(Rule::PrunedWhileNeeded, subject, message)
        .impact(gravest.unwrap_or(Impact::Disrupts))
        .confidence(Confidence::certain_if(!is_by_hand))
        .when(When::OnUpdate)
        .effect(effect)
        .help(help)
        .related([cause])
        .related(users.into_iter().map(|user| user.mention.only_listed()))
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
            .impact(if unit.world.changes.commit.is_some() {
                Impact::StopsSync
            } else {
                Impact::Disrupts
            })
            .effect("This change removes the key, so new pods cannot start.")
            .help(
                missing
                    .correction(unit)
                    .unwrap_or("Keep the key, or remove the reference.".into()),
            );
        findings.push(finding);
    }
    findings
}
