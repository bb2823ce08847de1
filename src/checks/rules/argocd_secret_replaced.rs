//! `Replace=true` on `argocd-secret`, which the API server of Argo CD fills in at run time.

use crate::argo::application::Application;
use crate::argo::install::{self, is_labelled_as_argo};
use crate::checks::applied::{ARGO_SECRET, AppliedObject, AppliedObjects};
use crate::checks::{Finding, Mention, Rule};
use crate::world::World;

const SIGNING_KEY: &str = "server.secretkey";

pub fn check(applied: &AppliedObjects) -> Vec<Finding> {
    let mut findings = Vec::new();
    for secret in applied
        .objects
        .iter()
        .filter(|object| object.key.is_secret() && object.key.name == ARGO_SECRET)
    {
        let is_kept = secret
            .member
            .is_some_and(|member| member.resource.has_data_key(SIGNING_KEY))
            || applied
                .owner
                .is_some_and(|owner| Application::of(owner).keeps_live_value(&secret.key, "data"));
        if !secret.options.replace || is_kept || !is_of_argo(applied.world, secret) {
            continue;
        }
        let label = format!("has no `{SIGNING_KEY}`");
        let finding = applied
            .finding(
                Rule::ArgocdSecretReplaced,
                secret,
                &label,
                "is synced with `Replace=true`, which empties it",
            )
            .effect(
                "Each sync wipes the signing key and the admin password that Argo CD keeps \
                 there. Every session and token stops working, and the application controller \
                 can fail until argocd-server has created a new key.",
            )
            .help(
                "Use `ServerSideApply=true` in place of `Replace=true`, or put `Replace=true` only \
                 on the resources that need it.",
            )
            .related(secret.member.is_none().then(|| Mention::absent(secret.key)));
        findings.push(finding);
    }
    findings
}

/// Another program may have a Secret of the same name, for example with a token for Argo CD's API.
fn is_of_argo(world: &World, secret: &AppliedObject) -> bool {
    let namespace = secret.key.namespace;
    namespace.is_empty()
        || secret
            .member
            .is_some_and(|member| is_labelled_as_argo(member.resource))
        || world
            .argo
            .runs_in(&secret.key.home())
            .unwrap_or(namespace == install::USUAL_NAMESPACE)
}
