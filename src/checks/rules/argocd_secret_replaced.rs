//! `Replace=true` on `argocd-secret`, which the API server of Argo CD fills in at run time.

use crate::argo::application::Application;
use crate::argo::install::is_labelled_as_argo;
use crate::checks::{Finding, Mention, Rule, unread_install};
use crate::graph::{Member, World};
use crate::kube::Key;
use crate::sync::ScheduledUnit;

const NAME: &str = "argocd-secret";
const SIGNING_KEY: &str = "server.secretkey";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let application = unit.members.unit.application();
    let mut findings = Vec::new();
    for member in unit
        .members
        .own()
        .filter(|member| member.key().is_secret() && member.key().name == NAME)
    {
        let is_kept = member.resource.has_data_key(SIGNING_KEY)
            || application
                .is_some_and(|application| application.keeps_live_value(&member.key(), "data"));
        if unit.members.options(member.id).replace && !is_kept && is_of_argo(unit, member) {
            let subject = Mention::whole(member.resource, format!("has no `{SIGNING_KEY}`"));
            findings.push(describe(
                subject,
                format!(
                    "{} is synced with `Replace=true`, which empties it",
                    member.key()
                ),
            ));
        }
    }
    findings
}

/// Another program may have a Secret of the same name, for example with a token for Argo CD's API.
fn is_of_argo(unit: ScheduledUnit, secret: &Member) -> bool {
    let namespace = secret.key().namespace;
    let mut neighbours = unit.world.all.entries();
    namespace.is_empty()
        || namespace.contains("argo")
        || is_labelled_as_argo(secret.resource)
        || neighbours.any(|entry| {
            entry.key().namespace == namespace
                && (entry.facts.argo_container.is_some() || entry.key().name == "argocd-cm")
        })
}

/// The same for an install of Argo CD that was not read.
pub fn check_unread(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for install in world
        .stand_ins
        .unread_argo()
        .filter(|install| install.has_stock_secret)
    {
        let Some(owner) = &install.owner else {
            continue;
        };
        let application = Application::of(owner);
        let secret = Key::default()
            .sibling("", "Secret", NAME)
            .in_namespace(application.namespace());
        if application.options().replace
            && !application.keeps_live_value(&secret, "data")
            && !world.all.has(&secret)
        {
            let subject = unread_install::at_version(
                install,
                owner.written,
                format!("has an empty {secret}"),
            );
            let message = format!(
                "{} has `Replace=true`, which empties {secret}",
                owner.written
            );
            findings.push(describe(subject, message).related([Mention::absent(secret)]));
        }
    }
    findings
}

fn describe(subject: Mention, message: String) -> Finding {
    Finding::new(Rule::ArgocdSecretReplaced, subject, message)
        .effect(
            "Each sync wipes the signing key and the admin password that Argo CD keeps \
             there. Every session and token stops working, and the application controller \
             can fail until argocd-server has created a new key.",
        )
        .help(
            "Use `ServerSideApply=true` in place of `Replace=true`, or put `Replace=true` only on \
             the resources that need it.",
        )
}
