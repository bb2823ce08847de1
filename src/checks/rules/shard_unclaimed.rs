//! A dynamic shard that no running controller has a claim on.

use serde_json::Value;

use crate::argo::UnitId;
use crate::checks::dump::{all_of, controllers, seconds};
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{Entry, Sharding};
use crate::kube::Name;
use crate::text::listed;
use crate::world::World;

/// No real install has more, and a dump may say anything.
const MAX_SHARDS: i64 = 1000;

/// What the controllers' ConfigMap says about one shard.
struct ShardClaim {
    shard: Option<i64>,
    /// The name of a pod. Empty for a shard that nobody holds.
    holder: String,
    /// In seconds since 1970.
    heartbeat: Option<i64>,
}

pub fn check(world: &World) -> Vec<Finding> {
    let deployments = controllers(world, "apps", "Deployment");
    deployments
        .filter_map(|deployment| check_deployment(world, deployment))
        .collect()
}

fn check_deployment(world: &World, deployment: Entry<UnitId>) -> Option<Finding> {
    let sharding = Sharding::of(&world.argo.container(deployment)?);
    // One replica handles everything, whatever is claimed.
    if sharding.is_dynamic != Some(true) || sharding.pods <= 1 {
        return None;
    }
    let key = deployment.key();
    let (subject, faults) = if let Some(map) =
        world
            .all
            .get(&key.sibling("", "ConfigMap", Sharding::CONFIG_MAP))
    {
        let field = map.resource.at("data.shardControllerMapping");
        let faults = faults(world, &sharding, key.namespace, &read_claims(field.str()));
        (
            Mention::at(map.resource, field, "which controller pod has which shard"),
            faults,
        )
    } else if all_of(world, "", "ConfigMap").any(|other| other.key().namespace == key.namespace) {
        let fault = format!("{} is missing", Sharding::CONFIG_MAP);
        (
            Mention::whole(deployment.resource, "uses dynamic cluster distribution"),
            vec![fault],
        )
    } else {
        // The dump was made without ConfigMaps.
        return None;
    };
    if faults.is_empty() {
        return None;
    }
    let finding = Finding::new(Rule::ShardUnclaimed, subject, format!("in {key}, {}", listed(faults, 4)))
        .effect("No controller handles the clusters of such a shard, so their Applications stay at Refreshing.")
        .help(
            "Scale the controller to 0, wait until the shards' heartbeats have expired, and \
             scale it up again. Upgrade to v3.0.0 or later, or use static sharding.",
        )
        .related([Mention::listed(deployment.resource)]);
    Some(finding)
}

fn read_claims(json: &str) -> Vec<ShardClaim> {
    let claims: Vec<Value> = serde_json::from_str(json).unwrap_or_default();
    let claim = |fields: Value| ShardClaim {
        shard: fields["ShardNumber"].as_i64(),
        holder: fields["ControllerName"].as_str().unwrap_or("").into(),
        heartbeat: fields["HeartbeatTime"].as_str().and_then(seconds),
    };
    claims.into_iter().map(claim).collect()
}

/// What is wrong with each shard that has no valid claim.
fn faults(
    world: &World,
    sharding: &Sharding,
    namespace: Name,
    claims: &[ShardClaim],
) -> Vec<String> {
    let pods = controllers(world, "", "Pod").map(Entry::key);
    let pods: Vec<Name> = pods
        .filter(|pod| pod.namespace == namespace)
        .map(|pod| pod.name)
        .collect();
    let now = claims
        .iter()
        .filter_map(|claim| claim.heartbeat)
        .chain(crate::checks::dump::newest_time(world))
        .max()
        .unwrap_or(0);
    let mut faults = Vec::new();
    for shard in 0..sharding.pods.min(MAX_SHARDS) {
        let claim = claims.iter().find(|claim| claim.shard == Some(shard));
        let Some(claim) = claim.filter(|claim| !claim.holder.is_empty()) else {
            faults.push(format!("no controller pod has shard {shard}"));
            continue;
        };
        let age = claim.heartbeat.map_or(0, |heartbeat| now - heartbeat);
        if !pods.is_empty() && pods.iter().all(|pod| *pod != claim.holder.as_str()) {
            faults.push(format!(
                "shard {shard} is assigned to the pod {}, which no longer exists",
                claim.holder
            ));
        } else if age > sharding.lapse_seconds {
            faults.push(format!(
                "the last heartbeat for shard {shard} is {age} s old"
            ));
        }
    }
    faults
}
