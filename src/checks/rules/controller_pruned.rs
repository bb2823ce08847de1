//! An application controller that deletes or stops itself, for good or before its successor runs.

use crate::argo::application::{identity, is_application};
use crate::argo::{ArgoInstall, Unit, UnitId, install};
use crate::changes::has_finalizer;
use crate::checks::deletions::{Deletion, deletions};
use crate::checks::grade::When;
use crate::checks::phrases::in_its_step;
use crate::checks::{Finding, Mention, Order, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::graph::MemberId;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Resource;
use crate::sync::ScheduledUnit;
use crate::world::World;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let is_controller =
        |id: &MemberId| members.is_own_program(*id, ArgoProgram::ApplicationController);
    let Some(new) = members.own().map(|member| member.id).find(is_controller) else {
        return Vec::new();
    };
    let is_running_already = unit
        .world
        .live
        .get(&unit.key(new))
        .is_some_and(|live| live.facts.starts_pods());
    if is_running_already {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for old in members.deleted().into_values().filter(is_controller) {
        if !unit.schedule.is_in_earlier_step(new, old) {
            findings.push(describe(unit, old, new));
        }
    }
    findings
}

fn describe(unit: ScheduledUnit, old: MemberId, new: MemberId) -> Finding {
    let subject = in_its_step(unit, new, "applied only after pruning");
    let message = format!(
        "{} is pruned before its replacement {} is running",
        unit.key(old),
        unit.key(new)
    );
    Finding::new(Rule::ControllerPruned, subject, message).when(When::OnUpdate)
        .effect(
            "With pruning on, the application controller deletes itself first, and may be \
             gone before it has applied its replacement.",
        )
        .help(
            "Add `PruneLast=true` to the Application's syncOptions, or keep the old workload for one release, at 0 \
             replicas and in a later wave.",
        )
        .related([in_its_step(unit, old, "pruned")])
        .orders(Order::between(unit, new, old, true))
}

/// A change that deletes the controller with no successor in its unit, or the Application that manages it.
pub fn check_deletions(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    if world.argo.is_managed_from_outside() {
        return Vec::new();
    }
    let all: Vec<Deletion> = deletions(world, unit.members.unit_id).collect();
    let has_successor = |deletion: &Deletion| {
        let is_controller =
            |entry: Entry<UnitId>| entry.facts.runs(ArgoProgram::ApplicationController);
        let is_new_install = |install: &ArgoInstall| install.unit == unit.members.unit.name;
        deletion.removal.parent.is_none()
            && (world.unit_entries(unit.members.unit_id).any(is_controller)
                || world.stand_ins.unread_argo().any(is_new_install))
    };
    let of_controller = all.iter().find(|deletion| {
        is_own_controller(deletion.old, deletion.removal.holder) && !has_successor(deletion)
    });
    let of_application = all
        .iter()
        .find(|deletion| manages_argo(world, deletion.old));
    let (deletion, remark, effect) = match (of_controller, of_application) {
        (Some(deletion), _) => (deletion, ", which is Argo CD's own controller", GONE),
        (None, Some(deletion))
            if has_finalizer(deletion.old, deletion.removal.holder)
                && is_unread(world, deletion.old) =>
        {
            (deletion, ", whose finalizer deletes Argo CD itself", GONE)
        }
        (None, Some(deletion))
            if deletion.successor_of(deletion.old.key).is_none() && !is_still_managed(world) =>
        {
            (
                deletion,
                ", which manages Argo CD itself",
                "Argo CD keeps running, but no commit reaches its own install any more.",
            )
        }
        _ => return Vec::new(),
    };
    let finding = deletion.finding(Rule::ControllerPruned, remark).effect(format!("{}{effect}", deletion.condition()))
        .help("Keep it. To rename or move it, first sync a commit that takes the finalizer off its Application, or gives its resources `Prune=false,Delete=false`.");
    vec![finding]
}

/// A change to the unit that leaves it without a running controller, although no object that was read is deleted.
pub fn check_stopped(unit: ScheduledUnit) -> Vec<Finding> {
    let (world, id) = (unit.world, unit.members.unit_id);
    let is_running = |entry: Entry<UnitId>| {
        entry.facts.runs(ArgoProgram::ApplicationController) && entry.resource.replicas() > 0
    };
    if world.changes.commit.is_none()
        || world.argo.is_managed_from_outside()
        || world.stand_ins.unread_argo().next().is_some()
    {
        return Vec::new();
    }
    let finding = scaled_to_zero(unit).or_else(|| dropped_install(world, id));
    let finding = finding.filter(|_| !world.entries().any(is_running));
    Vec::from_iter(finding.map(|finding| finding.when(When::OnUpdate)))
}

fn scaled_to_zero(unit: ScheduledUnit) -> Option<Finding> {
    let holder = unit.members.unit;
    let application = holder.application()?;
    let controller = holder.resources.iter().find(|new| {
        new.replicas() == 0
            && unit
                .world
                .changes
                .held_before(unit.members.unit_id, &new.key)
                .is_some_and(|old| is_own_controller(old, Some(holder)))
            && !application.keeps_live_value(&new.key, "spec.replicas")
    })?;
    let subject = Mention::at(controller, controller.at("spec.replicas"), "no replica");
    let message = format!(
        "{} is scaled to 0, and is Argo CD's own controller",
        controller.key
    );
    let finding = Finding::new(Rule::ControllerPruned, subject, message)
        .effect("Argo CD stops itself, and nothing is left to sync a fix.")
        .help("Keep a replica. To pause the syncs, use a sync window.");
    Some(finding)
}

fn dropped_install(world: &World, id: UnitId) -> Option<Finding> {
    let unit = &world.units[id];
    let owner = unit
        .kind
        .owner()
        .filter(|_| !world.changes.dropped_unread(id).is_empty())?;
    world
        .environment
        .stand_ins_before
        .unread_argo()
        .find(|install| install.unit == unit.name)?;
    let subject = Mention::object(owner, owner.name_offset(), "prunes it");
    let message = format!(
        "{} no longer has the source that installs Argo CD itself",
        owner.written
    );
    let finding = Finding::new(Rule::ControllerPruned, subject, message)
        .confidence(Confidence::Likely)
        .effect(GONE)
        .help("Keep that source, or put another install of Argo CD in its place.");
    Some(finding)
}

const GONE: &str = "Argo CD deletes itself, and nothing is left to sync a fix.";

/// Whether it is the controller that syncs its own Application, and not one of another install.
fn is_own_controller(workload: &Resource, holder: Option<&Unit>) -> bool {
    let owner = holder
        .and_then(|unit| unit.kind.owner())
        .map(|owner| owner.written.namespace)
        .unwrap_or_default();
    install::controller_container(workload).is_some()
        && workload.replicas() > 0
        && workload.key.cluster.is_empty()
        && (owner.is_empty() || owner == workload.key.namespace)
}

fn is_unread(world: &World, application: &Resource) -> bool {
    world
        .environment
        .stand_ins_before
        .unread_argo()
        .any(|install| {
            install
                .owner
                .as_ref()
                .is_some_and(|owner| identity(owner) == identity(application))
        })
}

fn manages_argo(world: &World, application: &Resource) -> bool {
    let holds_controller = |unit: &Unit| {
        unit.is_defined_by(application)
            && unit
                .resources
                .iter()
                .any(|old| is_own_controller(old, Some(unit)))
    };
    is_application(&application.key)
        && (is_unread(world, application)
            || world.environment.own_earlier_units().any(holds_controller))
}

fn is_still_managed(world: &World) -> bool {
    world
        .own_units()
        .any(|(id, unit)| unit.kind.owner().is_some() && world.argo.manages_itself(id))
        || world
            .stand_ins
            .unread_argo()
            .any(|install| install.owner.is_some())
}
