//! A Secret that its chart generates anew in each render.

use crate::argo::UnitId;
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{Entry, Fact, Need, wanted};
use crate::graph::Member;
use crate::kube::Name;
use crate::sync::ScheduledUnit;
use crate::text::listed;

/// A program reads a new certificate at its next start, and keeps no copy that would then be wrong.
const CERTIFICATE_ENDINGS: [&str; 6] = [
    ".crt",
    ".pem",
    "tls.key",
    "ca.key",
    "server.key",
    "client.key",
];

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let application = unit.members.unit.application();
    let mut findings = Vec::new();
    for secret in unit
        .members
        .own()
        .filter(|member| !member.directives.is_hook)
    {
        if let Some(keys) = &secret.resource.changing_keys
            && !application
                .is_some_and(|application| application.keeps_live_value(&secret.key(), "data"))
        {
            findings.push(describe(unit, secret, keys));
        }
    }
    findings
}

/// Whether the need is for one of the keys, and its workload has storage in which the first value can stay.
fn keeps_first_value(user: Entry<UnitId>, need: &Need, keys: &[Name]) -> bool {
    let mut passwords = keys.iter().filter(|key| {
        !CERTIFICATE_ENDINGS
            .iter()
            .any(|ending| key.ends_with(ending))
    });
    let is_read =
        passwords.any(|key| !matches!(need.fact, Fact::HasKey(_, other) if other != *key));
    let has_storage = !user.resource.at("spec.volumeClaimTemplates").is_empty()
        || user.pod().is_some_and(|pod| pod.claims().next().is_some());
    is_read && has_storage && user.facts.keeps_pods_running()
}

fn describe(unit: ScheduledUnit, secret: &Member, keys: &[Name]) -> Finding {
    let subject = Mention::whole(secret.resource, "differs between two renders");
    let names = listed(keys.iter().map(|key| format!("`{key}`")), 3);
    let message = format!(
        "{} gets a new value for {names} each time that its chart is rendered",
        secret.key()
    );
    let finding = Finding::new(Rule::SecretRegenerated, subject, message).help(
        "Give the chart an existing Secret. Or list `/data` under the Application's \
         `ignoreDifferences`, with `RespectIgnoreDifferences=true`.",
    );
    let mut users = unit.world.all.references_to(&secret.key()).into_iter();
    // Without an Application, the values may not be the real ones, and differences may be ignored.
    let keeper =
        users.find(|&(user, need)| user.id == secret.unit && keeps_first_value(user, need, keys));
    match keeper.filter(|_| unit.members.unit.application().is_some()) {
        Some((user, need)) => finding
            .effect(format!(
                "Argo CD renders charts without cluster access, so `lookup` finds nothing \
                 and each commit replaces the value. {} has persistent storage, and is \
                 likely to keep using the first value.",
                user.key()
            ))
            .related([Mention::at_offset(
                user.resource,
                need.offset(),
                wanted(need),
            )]),
        None => finding.impact(Impact::Harmless).effect(
            "Argo CD renders charts without cluster access, so `lookup` finds nothing, and \
             the Application is OutOfSync after each render.",
        ),
    }
}
