//! A hook that Argo CD deletes while a plain resource depends on it.

use indexmap::IndexMap;

use crate::argo::{annotation, values};
use crate::checks::grade::Impact;
use crate::checks::phrases::needing;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Need;
use crate::graph::{Member, MemberId, Members};
use crate::kube::pod::Pod;
use crate::sync::{MemberNeed, ScheduledUnit};
use crate::yaml::Node;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    if !members.own().any(|member| is_deleted(members, member.id)) {
        return Vec::new();
    }
    let mut users: IndexMap<MemberId, Vec<Mention>> = IndexMap::new();
    for member in members.own().filter(|member| !member.directives.is_hook) {
        let key = member.key();
        // A Job has ended by the time that hooks are deleted.
        if !key.is_job() {
            for need in member.facts.needs() {
                if let Some(hook) = deleted_provider(members, need)
                    && !is_unaffected(member, &members[hook])
                {
                    let user = needing(
                        unit,
                        MemberNeed {
                            member: member.id,
                            need,
                        },
                    );
                    users.entry(hook).or_default().push(user);
                }
            }
        }
        let definitions = members
            .catalog
            .definitions(key.kind_key())
            .map(|crd| crd.id);
        for holder in members.find(&key.home()).into_iter().chain(definitions) {
            if is_deleted(members, holder) {
                let user = Mention::whole(member.resource, "is deleted along with it");
                users.entry(holder).or_default().push(user);
            }
        }
    }
    users
        .into_iter()
        .map(|(hook, users)| describe(&members[hook], users))
        .collect()
}

fn is_deleted(members: &Members, id: MemberId) -> bool {
    members.is_own(id) && members[id].directives.delete.deletes_in_each_sync()
}

/// A pod that mounts no token does not notice that its account is replaced.
fn is_unaffected(user: &Member, hook: &Member) -> bool {
    let mounts_token = |pod: Pod| {
        let of_account = hook.resource.at("automountServiceAccountToken").bool();
        let has_projected = pod
            .spec
            .get("volumes")
            .items()
            .flat_map(|volume| volume.at("projected.sources").items())
            .any(|source| source.get("serviceAccountToken").exists());
        has_projected
            || pod
                .spec
                .get("automountServiceAccountToken")
                .bool()
                .or(of_account)
                != Some(false)
    };
    hook.key().is("", "ServiceAccount")
        && !hook.directives.delete.on_success
        && user.entry().pod().is_some_and(|pod| !mounts_token(pod))
}

/// The hook that is the needed object, or that takes the object along when it is deleted.
fn deleted_provider(members: &Members, need: &Need) -> Option<MemberId> {
    if need.confidence < Confidence::Likely {
        return None;
    }
    let object = need.fact.present_object()?;
    let provider = members.find(&object).or_else(|| {
        let mut makers = members
            .catalog
            .productions_of(&object)
            .map(|made| made.maker);
        makers
            .find(|maker| maker.owns_products())
            .map(|maker| maker.id)
    })?;
    (is_deleted(members, provider) && !members.key(provider).is_job()).then_some(provider)
}

/// `users` is never empty.
fn describe(hook: &Member, mut users: Vec<Mention>) -> Finding {
    let policy = hook.directives.delete;
    let fate = if policy.on_success {
        "deleted when the sync succeeds"
    } else {
        "deleted and recreated in every sync"
    };
    let label = if policy.is_default {
        "with no delete policy, BeforeHookCreation applies"
    } else {
        fate
    };
    let subject = Mention::at(
        hook.resource,
        deciding_annotation(hook.resource.annotations()),
        label,
    );
    let first_user = users.remove(0);
    let message = format!(
        "{} is a hook that is {fate}, but {} depends on it",
        hook.key(),
        first_user.key
    );
    let (impact, effect) = consequence(hook);
    Finding::new(Rule::HookDeletedInUse, subject, message)
        .impact(impact)
        .effect(effect)
        .help(
            "Make it a regular resource in an early sync wave. If a PreSync hook needs it \
             too, give that hook a copy under another name.",
        )
        .related([first_user])
        .related(users.into_iter().map(Mention::only_listed))
}

/// The delete policy, or else what makes the object a hook.
fn deciding_annotation(annotations: Node) -> Node {
    use annotation::{DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HOOK};
    let fields =
        [DELETE_POLICY, HELM_DELETE_POLICY, HOOK, HELM_HOOK].map(|name| annotations.get(name));
    fields
        .into_iter()
        .find(|field| field.exists())
        .unwrap_or(annotations)
}

fn consequence(hook: &Member) -> (Impact, &'static str) {
    let policy = hook.directives.delete;
    match &*hook.key().kind {
        "PersistentVolumeClaim" => (
            Impact::DeletesData,
            "Kubernetes keeps a PersistentVolumeClaim while a pod uses it, so the sync hangs \
             on the deletion. Once the pod is gone, the data is deleted too.",
        ),
        "Namespace" | "CustomResourceDefinition" => {
            (Impact::Disrupts, "Everything in it is deleted with it.")
        }
        _ if policy.on_success => (
            Impact::Disrupts,
            "Running pods keep working, but new ones cannot start.",
        ),
        "ServiceAccount" => (
            Impact::Disrupts,
            "The tokens of running pods stop working when their ServiceAccount is replaced.",
        ),
        _ if (policy.is_default && hook.key().is_secret()) || is_meant_for_install_only(hook) => (
            Impact::Disrupts,
            "Argo CD runs every hook in every full sync, so a generated value changes while \
             running pods still use the old one.",
        ),
        _ => (
            Impact::HealsItself,
            "It is missing for a moment in each sync, and self-heal does not restore a hook.",
        ),
    }
}

/// Helm would run such a hook once, but Argo CD does not tell an install from an upgrade.
fn is_meant_for_install_only(hook: &Member) -> bool {
    let types = hook.resource.annotations().get(annotation::HELM_HOOK).str();
    let runs_on = |event: &str| values(types).any(|hook_type| hook_type.ends_with(event));
    runs_on("-install") && !runs_on("-upgrade")
}
