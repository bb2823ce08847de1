//! Hook objects that vanish under their users.

use indexmap::IndexMap;

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::{annotation, values};
use crate::graph::{Aspect, Certainty, Entry};
use crate::knowledge::template::{ObjectScope, applies};
use crate::sync::UnmetNeed;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let is_deleted = |member: &usize| {
        let policy = scene.members[*member].directives.delete;
        scene.is_own(*member) && (policy.on_success || policy.before_creation)
    };
    if !scene.own().any(|(member, _)| is_deleted(&member)) {
        return Vec::new();
    }
    let mut users: IndexMap<usize, Vec<Mention>> = IndexMap::new();
    for (member, own) in scene.own().filter(|(_, own)| !own.directives.is_hook) {
        let key = own.resource.key;
        let is_lasting = |need: &&crate::graph::Need| {
            need.certainty >= Certainty::Likely
                && matches!(need.fact.aspect, Aspect::Exists | Aspect::HasKey(_))
        };
        for need in own
            .profile
            .needs()
            .filter(is_lasting)
            .filter(|_| !key.is_job())
        {
            let owner = || {
                scene
                    .catalog
                    .makings(&need.fact.key)
                    .map(|making| making.maker)
                    .find(owns_products)
                    .map(|maker| maker.id)
            };
            if let Some(hook) = scene
                .find(&need.fact.key)
                .or_else(owner)
                .filter(is_deleted)
                .filter(|&hook| !scene.key(hook).is_job())
            {
                users
                    .entry(hook)
                    .or_default()
                    .push(view.needing(UnmetNeed { member, need }));
            }
        }
        let namespace = scene.find(&key.home());
        for hook in namespace
            .into_iter()
            .chain(scene.catalog.definitions(&key).map(|crd| crd.id))
            .filter(is_deleted)
        {
            users
                .entry(hook)
                .or_default()
                .push(Mention::whole(own.resource, "is deleted along with it"));
        }
    }
    users
        .into_iter()
        .map(|(hook, users)| describe(view, hook, users))
        .collect()
}

fn owns_products(maker: &Entry) -> bool {
    let scope = ObjectScope::of(maker.resource.root());
    maker
        .profile
        .kind
        .rules
        .iter()
        .any(|(_, rule)| rule.owns_products && applies(&rule.when, &rule.unless, &scope))
}

fn describe(view: ScheduledUnit, hook: usize, mut users: Vec<Mention>) -> Finding {
    let (resource, policy) = (
        view.resource(hook),
        view.scene.members[hook].directives.delete,
    );
    let (key, annotations) = (resource.key, resource.annotations());
    let helm_types = || values(annotations.get(annotation::HELM_HOOK).str());
    let is_install_only = helm_types().any(|it| it.ends_with("-install"))
        && !helm_types().any(|it| it.ends_with("-upgrade"));
    let (severity, effect) = match &*key.kind {
        "PersistentVolumeClaim" => (
            Severity::Error,
            "Kubernetes keeps a claim while a pod uses it, so the sync hangs on the deletion; once the pod goes, so does the data.",
        ),
        "Namespace" | "CustomResourceDefinition" => {
            (Severity::Warning, "Everything in it is deleted with it.")
        }
        _ if policy.on_success => (
            Severity::Warning,
            "Running pods go on, but the next one cannot start.",
        ),
        "ServiceAccount" => (
            Severity::Warning,
            "The tokens of running pods stop working when their account is replaced.",
        ),
        _ if policy.is_default || is_install_only => (
            Severity::Warning,
            "Argo CD runs every hook on every full sync, so a generated value changes under the running pods.",
        ),
        _ => (
            Severity::Note,
            "It is missing for a moment in each sync, and self-heal does not restore a hook.",
        ),
    };
    let fate = if policy.on_success {
        "deleted when the sync succeeds"
    } else {
        "deleted and made anew in every sync"
    };
    let written = [
        annotation::DELETE_POLICY,
        annotation::HELM_DELETE_POLICY,
        annotation::HOOK,
        annotation::HELM_HOOK,
    ];
    let field = written
        .map(|name| annotations.get(name))
        .into_iter()
        .find(|field| field.exists())
        .unwrap_or(annotations);
    let label = if policy.is_default {
        "with no delete policy, BeforeHookCreation applies"
    } else {
        fate
    };
    let message = format!(
        "{key} is a hook that is {fate}, but {} depends on it",
        users[0].key
    );
    users
        .iter_mut()
        .skip(1)
        .for_each(|user| user.label = "".into());
    Finding::new(rule::HOOK_DELETED_IN_USE, severity, Mention::at(resource, field.offset(), label), message)
        .effect(effect)
        .help("Make it a plain resource in an early wave. If a PreSync hook needs it too, give the hook a copy under another name.")
        .with(users)
}
