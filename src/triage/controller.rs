//! An application controller that does not start, or runs without a shard.

use super::{all_of, seconds};
use crate::checks::{Finding, Mention, Severity, rule};
use crate::graph::{Entry, Sharding, World};
use crate::knowledge::schema::ArgoProgram;
use crate::text::listed;

fn controllers<'w>(
    world: &World<'w>,
    group: &'static str,
    kind: &'static str,
) -> impl Iterator<Item = Entry<'w>> {
    all_of(world, group, kind)
        .filter(|entry| entry.profile.runs(ArgoProgram::ApplicationController))
}

pub fn check_pods(world: &World) -> Vec<Finding> {
    let check = |Entry { resource: pod, .. }| {
        let statuses = pod
            .at("status.initContainerStatuses")
            .items()
            .chain(pod.at("status.containerStatuses").items());
        let (message, name) = statuses
            .map(|status| status.at("state.waiting.message"))
            .find_map(|message| Some((message, missing_secret(message.str())?)))?;
        let secret = pod.key.sibling("", "Secret", name);
        let maker = world
            .all()
            .makings(&secret)
            .next()
            .map(|making| making.maker.resource.key);
        let first = match maker {
            Some(maker) => format!("See why {maker}, which makes it, has not."),
            None if name == "argocd-redis" => "Apply the new redis Deployment, Role, RoleBinding and NetworkPolicy with kubectl, or create the Secret with a key `auth`.".into(),
            None => "Create the Secret with kubectl.".into(),
        };
        let finding = Finding::new(
            rule::CONTROLLER_MISSING_SECRET,
            Severity::Error,
            Mention::at(pod, message.offset(), "waiting"),
            format!("{} cannot start without {secret}", pod.key),
        );
        Some(
            finding
                .effect("No controller runs, so nothing syncs, the commit that would mend it included.")
                .help(format!("{first} The pod then starts by itself. A rollback alone does not free a stuck StatefulSet pod: delete the pod afterwards."))
                .with([Mention::bare(secret)]),
        )
    };
    controllers(world, "", "Pod").filter_map(check).collect()
}

/// The Secret in either of the kubelet's two messages.
fn missing_secret(message: &str) -> Option<&str> {
    let absent = message
        .strip_prefix("secret \"")
        .and_then(|rest| rest.strip_suffix("\" not found"));
    absent.or_else(|| {
        message
            .strip_prefix("couldn't find key ")?
            .split_once(" in Secret ")?
            .1
            .rsplit('/')
            .next()
    })
}

pub fn check_shards(world: &World) -> Vec<Finding> {
    controllers(world, "apps", "Deployment")
        .filter_map(|deployment| shards_of(world, deployment))
        .collect()
}

fn shards_of<'w>(world: &World<'w>, deployment: Entry<'w>) -> Option<Finding> {
    let (sharding, key) = (
        Sharding::of(&world.component_environment(deployment, 0)?),
        deployment.resource.key,
    );
    // One replica handles everything, whatever is claimed.
    (sharding.is_dynamic? && sharding.pods > 1).then_some(())?;
    let (subject, faults) = match world
        .all()
        .get(&key.sibling("", "ConfigMap", Sharding::CONFIG_MAP))
        .map(|entry| entry.resource)
    {
        None => {
            all_of(world, "", "ConfigMap")
                .find(|entry| entry.resource.key.namespace == key.namespace)?;
            (
                Mention::whole(deployment.resource, "uses dynamic distribution"),
                vec![format!("{} is missing", Sharding::CONFIG_MAP)],
            )
        }
        Some(map) => {
            let field = map.at("data.shardControllerMapping");
            let claims: Vec<serde_json::Value> =
                serde_json::from_str(field.str()).unwrap_or_default();
            let pods: Vec<_> = controllers(world, "", "Pod")
                .map(|pod| pod.resource.key)
                .filter(|pod| pod.namespace == key.namespace)
                .collect();
            let beat = |claim: &serde_json::Value| seconds(claim["HeartbeatTime"].as_str()?);
            // The dump has no clock of its own, so its newest time stands for the present.
            let reconciled = all_of(world, "argoproj.io", "Application")
                .filter_map(|it| seconds(it.resource.at("status.reconciledAt").str()));
            let now = claims
                .iter()
                .filter_map(beat)
                .chain(reconciled)
                .max()
                .unwrap_or(0);
            let fault = |shard: i64| {
                let claim = claims.iter().find(|claim| claim["ShardNumber"] == shard);
                match claim
                    .and_then(|claim| claim["ControllerName"].as_str())
                    .filter(|name| !name.is_empty())
                {
                    None => Some(format!("shard {shard} is unclaimed")),
                    Some(holder)
                        if !pods.is_empty() && pods.iter().all(|pod| pod.name != holder) =>
                    {
                        Some(format!("shard {shard} is held by {holder}, which is gone"))
                    }
                    Some(_) => claim
                        .and_then(beat)
                        .map(|at| now - at)
                        .filter(|&age| age > sharding.lapse_seconds)
                        .map(|age| format!("the claim on shard {shard} is {age} s old")),
                }
            };
            (
                Mention::at(map, field.offset(), "the claims"),
                (0..sharding.pods.min(1000)).filter_map(fault).collect(),
            )
        }
    };
    (!faults.is_empty()).then_some(())?;
    let finding = Finding::new(
        rule::SHARD_UNCLAIMED,
        Severity::Error,
        subject,
        format!("in {key}, {}", listed(faults, 4)),
    );
    Some(
        finding
            .effect("No controller handles the clusters of such a shard, so their Applications stay at Refreshing.")
            .help("Scale the controller to 0, wait until the claims have lapsed, and scale it up again. Upgrade to v3.0.0 or later, or use static sharding.")
            .with([Mention::whole(deployment.resource, "")]),
    )
}
