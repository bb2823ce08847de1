//! CRDs, and other objects, that do not fit into the annotation in which client-side apply keeps a copy of them.

use crate::argo::StandIn;
use crate::argo::application::Application;
use crate::checks::applied::{AppliedObject, AppliedObjects, ObjectsOrigin};
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::confidence::Confidence;
use crate::kube::{KindKey, Name};
use crate::world::World;

const SERVER_SIDE: &str = "ServerSideApply=true";

const EFFECT: &str = "The apply fails with `metadata.annotations: Too long`, on every attempt.";

pub fn check(applied: &AppliedObjects) -> Vec<Finding> {
    check_as(applied, Rule::CrdTooLarge)
}

pub fn check_other_kinds(applied: &AppliedObjects) -> Vec<Finding> {
    check_as(applied, Rule::ObjectTooLarge)
}

/// The same for a well-known chart that was not read.
pub fn check_known_charts(world: &World) -> Vec<Finding> {
    let is_at_risk = |stand_in: &&StandIn| {
        !stand_in.large_crds.is_empty()
            && stand_in
                .owner
                .as_ref()
                .is_some_and(|owner| Application::of(owner).options().is_client_side())
    };
    let describe = |stand_in: &StandIn| {
        let owner = stand_in.owner.as_ref()?;
        let subject = Mention::object(owner, owner.name_offset(), "has no ServerSideApply=true");
        let message = format!(
            "{} installs {}, whose CRDs are too large for client-side apply",
            owner.written, stand_in.source
        );
        Some(
            Finding::new(Rule::CrdTooLarge, subject, message)
                .confidence(Confidence::Likely)
                .effect(EFFECT)
                .help("Add `ServerSideApply=true` to its syncOptions.")
                .related(stand_in.large_crds.iter().map(|&name| {
                    Mention::absent(
                        KindKey::new(
                            stand_in.cluster,
                            "apiextensions.k8s.io",
                            "CustomResourceDefinition",
                        )
                        .object(Name::default(), name),
                    )
                })),
        )
    };
    world
        .stand_ins
        .sources
        .iter()
        .filter(is_at_risk)
        .filter_map(describe)
        .collect()
}

fn check_as(applied: &AppliedObjects, rule: Rule) -> Vec<Finding> {
    // Without its Application, the sync options are not known.
    let Some(owner) = applied.owner else {
        return Vec::new();
    };
    let large = too_large(applied, rule);
    let Some(((first, size), others)) = large.split_first() else {
        return Vec::new();
    };
    let finding = applied
        .finding(rule, first, size, "is too large for client-side apply")
        .effect(EFFECT)
        .help(format!(
            "Add `ServerSideApply=true` to the syncOptions of {}.",
            owner.written
        ))
        .related([Mention::object(
            owner,
            owner.name_offset(),
            "has no ServerSideApply=true",
        )])
        .related(
            others
                .iter()
                .filter_map(|(other, _)| Some(Mention::listed(other.member?.resource))),
        );
    vec![match applied.origin {
        ObjectsOrigin::Read(members) if !members.version.has_server_side_apply() => finding
            .help("Add `Replace=true` to its sync options. Server-side apply needs Argo CD v2.5."),
        ObjectsOrigin::Read(members) => {
            finding
                .repairs(large.iter().filter_map(|(object, _)| {
                    Some(Repair::options(object.member?, &[SERVER_SIDE]))
                }))
                .application_option(members.unit_id, SERVER_SIDE)
        }
        ObjectsOrigin::StandIn(install) => {
            // If the base revision had it too and runs, something that was not read deals with it.
            let before = applied.world.environment.stand_ins_before.same_as(install);
            let before = before.and_then(|old| AppliedObjects::of_install(applied.world, old));
            let is_new = before.is_none_or(|old| too_large(&old, rule).is_empty());
            finding
                .confidence(Confidence::likely_if(is_new))
                .help(format!(
                    "Add `ServerSideApply=true` to the syncOptions of {}, and sync that change \
                 before the upgrade.",
                    owner.written
                ))
        }
    }]
}

fn too_large<'a>(applied: &AppliedObjects<'a>, rule: Rule) -> Vec<(AppliedObject<'a>, String)> {
    let is_at_risk = |object: &&AppliedObject| {
        object.key.is_crd() == (rule == Rule::CrdTooLarge) && object.options.is_client_side()
    };
    applied
        .objects
        .iter()
        .filter(is_at_risk)
        .filter_map(|object| Some((*object, object.excess()?)))
        .collect()
}
