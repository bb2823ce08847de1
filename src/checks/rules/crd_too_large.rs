//! CRDs, and other objects, that do not fit into the annotation in which client-side apply keeps a copy of them.

use crate::argo::application::Application;
use crate::argo::{ArgoInstall, SyncOptions, UnitKind};
use crate::checks::{Finding, Mention, Repair, Rule, Severity, size, unread_install};
use crate::graph::World;
use crate::sync::ScheduledUnit;

const SERVER_SIDE: &str = "ServerSideApply=true";

const EFFECT: &str = "The apply fails with `metadata.annotations: Too long`, on every attempt.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    check_as(unit, Rule::CrdTooLarge)
}

pub fn check_other_kinds(unit: ScheduledUnit) -> Vec<Finding> {
    check_as(unit, Rule::ObjectTooLarge)
}

fn check_as(unit: ScheduledUnit, rule: Rule) -> Vec<Finding> {
    // Without its Application, the sync options are not known.
    let UnitKind::Application(owner) = &unit.members.unit.kind else {
        return Vec::new();
    };
    let mut large = Vec::new();
    let mut repairs = Vec::new();
    for member in unit
        .members
        .own()
        .filter(|member| member.key().is_crd() == (rule == Rule::CrdTooLarge))
    {
        let options = unit.members.options(member.id);
        if options.is_client_side()
            && let Some(size) = size::over_limit(member.resource)
        {
            large.push((member.resource, size));
            repairs.push(Repair::options(member, &[SERVER_SIDE]));
        }
    }
    let Some((&(first, size), others)) = large.split_first() else {
        return Vec::new();
    };
    let subject = Mention::whole(
        first,
        format!("{} KiB as JSON; the limit is 256 KiB", size / 1024),
    );
    let message = format!("{} is too large for client-side apply", first.key);
    let finding = Finding::new(rule, subject, message)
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
        .related(others.iter().map(|(other, _)| Mention::listed(other)));
    if !unit.members.version.has_server_side_apply() {
        return vec![finding.help(
            "Add `Replace=true` to its sync options. Server-side apply needs Argo CD v2.5.",
        )];
    }
    vec![
        finding
            .repairs(repairs)
            .application_option(unit.members.unit_id, SERVER_SIDE),
    ]
}

/// The same for an install of Argo CD that was not read, going by its version.
pub fn check_unread(world: &World) -> Vec<Finding> {
    let fails = |install: &ArgoInstall| {
        let options = install
            .owner
            .as_ref()
            .map(|owner| Application::of(owner).options());
        install.has_large_crd && options.is_some_and(SyncOptions::is_client_side)
    };
    let mut findings = Vec::new();
    for install in &world.stand_ins.argo_installs {
        let Some(owner) = install
            .owner
            .as_ref()
            .filter(|_| !install.is_read && fails(install))
        else {
            continue;
        };
        let is_old = unread_install::before(world, install).is_some_and(fails);
        let subject = unread_install::at_version(
            install,
            owner.written,
            "has a CRD of more than 256 KiB".into(),
        );
        let message = format!(
            "{} installs the ApplicationSet CRD, which is too large for client-side apply \
             since Argo CD v3.3",
            owner.written
        );
        let finding = Finding::new(Rule::CrdTooLarge, subject, message)
            .severity(if is_old {
                Severity::Note
            } else {
                Severity::Warning
            })
            .effect(EFFECT)
            .help(format!(
                "Add `ServerSideApply=true` to the syncOptions of {}, and sync that change \
                 before the upgrade.",
                owner.written
            ))
            .related([Mention::object(
                owner,
                owner.name_offset(),
                "has no ServerSideApply=true",
            )]);
        findings.push(finding);
    }
    findings
}
