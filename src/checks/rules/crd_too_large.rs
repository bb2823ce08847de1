//! CRDs, and other objects, that do not fit into the annotation in which client-side apply keeps a copy of them.

use crate::checks::applied::{AppliedObject, AppliedObjects, ObjectsOrigin};
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::confidence::Confidence;

const SERVER_SIDE: &str = "ServerSideApply=true";

const EFFECT: &str = "The apply fails with `metadata.annotations: Too long`, on every attempt.";

pub fn check(applied: &AppliedObjects) -> Vec<Finding> {
    check_as(applied, Rule::CrdTooLarge)
}

pub fn check_other_kinds(applied: &AppliedObjects) -> Vec<Finding> {
    check_as(applied, Rule::ObjectTooLarge)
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
