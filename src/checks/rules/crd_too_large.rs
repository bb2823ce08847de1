//! CRDs that do not fit into the annotation in which client-side apply keeps a copy of them.

use crate::argo::application::Application;
use crate::argo::{ArgoInstall, SyncOptions};
use crate::checks::{Finding, Mention, Repair, Rule, Severity, unread_install};
use crate::graph::World;
use crate::kube::{Resource, objects_of};
use crate::sync::ScheduledUnit;
use crate::yaml;

/// The most that an object's annotations may hold.
const ANNOTATION_LIMIT: usize = 256 * 1024;

/// Shorter YAML never reaches the limit as JSON, so its schema need not be parsed.
const SUSPICIOUS_YAML_BYTES: usize = ANNOTATION_LIMIT * 3 / 4;

const SERVER_SIDE: &str = "ServerSideApply=true";

const EFFECT: &str = "The apply fails with `metadata.annotations: Too long`, on every attempt.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    // Without its Application, the sync options are not known.
    let Some(owner) = unit.members.unit.kind.owner() else {
        return Vec::new();
    };
    let mut large = Vec::new();
    let mut repairs = Vec::new();
    for member in unit.members.own().filter(|member| member.key().is_crd()) {
        let options = unit.members.options(member.id);
        if options.is_client_side()
            && let Some(size) = size_over_limit(member.resource)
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
    let finding = Finding::new(Rule::CrdTooLarge, subject, message)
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
        .related(others.iter().map(|(crd, _)| Mention::listed(crd)));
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
            "{} installs the CRD of ApplicationSet, which is too large for client-side apply from \
             v3.3 on",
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
                "Add `ServerSideApply=true` to the syncOptions of {}, and let it sync that before \
                 the upgrade.",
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

/// The CRD's size as JSON, if that is too large.
fn size_over_limit(crd: &Resource) -> Option<usize> {
    if crd.document.text().len() <= SUSPICIOUS_YAML_BYTES {
        return None;
    }
    let document = yaml::in_full(&crd.document).ok()?;
    let objects = objects_of(&document).ok()?;
    let whole = objects
        .iter()
        .find(|object| object.written == crd.written)?;
    let size = whole.root().to_json().to_string().len();
    (size > ANNOTATION_LIMIT).then_some(size)
}
