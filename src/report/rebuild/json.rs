//! The rebuild as JSON.

use serde_json::{Value, json};

use super::{cluster_name, order};
use crate::kube::{KindKey, Name};
use crate::rebuild::{ClusterRebuild, Missing, Seed, Verdict};
use crate::report::json::resource;
use crate::report::overview::Overview;

/// The worst verdict and the seeds of all clusters, and then each cluster by itself.
pub fn json(overview: &Overview) -> Value {
    let clusters = overview.clusters();
    let worst = clusters.iter().map(|rebuild| rebuild.verdict()).max();
    let mut objects = Vec::new();
    let mut kinds = Vec::new();
    for &rebuild in &clusters {
        for seed in rebuild.seeds() {
            let list = match seed.missing {
                Missing::Kind(_) => &mut kinds,
                _ => &mut objects,
            };
            list.push(with_users(identity(seed.missing), seed, rebuild));
        }
    }
    json!({
        "verdict": worst.unwrap_or(Verdict::Unknown).to_string(),
        "seed": objects,
        "missing_kinds": kinds,
        "clusters": clusters.into_iter().map(cluster).collect::<Value>(),
    })
}

fn identity(missing: Missing) -> Value {
    match missing {
        Missing::Object(key) => resource(&key),
        Missing::Key(object, key) => {
            let mut fields = resource(&object);
            fields["key"] = json!(key.as_str());
            fields
        }
        // As `provided.objects` names one.
        Missing::Controller(controller) => {
            let kind = KindKey::new(controller.cluster, "", "controller");
            resource(&kind.object(Name::default(), controller.name))
        }
        Missing::Kind(kind) => json!({"group": kind.group.as_str(), "kind": kind.kind.as_str()}),
    }
}

fn with_users(mut fields: Value, seed: &Seed, rebuild: ClusterRebuild) -> Value {
    let whole = rebuild.whole;
    if !rebuild.cluster.is_empty() {
        fields["cluster"] = json!(cluster_name(rebuild));
    }
    if !whole.environment.is_empty() {
        fields["environment"] = json!(whole.environment.as_str());
    }
    fields["needed_by"] = seed.users.iter().map(resource).collect();
    let apps = seed.apps.iter().chain(&seed.further_apps);
    fields["applications"] = apps.map(|&app| whole.apps[app].name.as_str()).collect();
    fields["may_be_in_unread_source"] = json!(seed.may_be_unread);
    fields
}

fn cluster(rebuild: ClusterRebuild) -> Value {
    let whole = rebuild.whole;
    let order = order::rows(rebuild).into_iter().map(|row| {
        let names: Value = row.apps.iter().map(|app| app.name.as_str()).collect();
        json!({"when": row.label, "applications": names})
    });
    let obstacles = rebuild.obstacles().map(|obstacle| {
        json!({
            "application": whole.apps[obstacle.app].name,
            "certain": obstacle.verdict == Verdict::Stalls,
            "cause": obstacle.cause,
            "rule": obstacle.rule.map(|rule| rule.id()),
        })
    });
    let unread = rebuild.unread().map(|source| {
        json!({"name": source.name, "reason": source.reason.map_or("excluded", |reason| reason.id())})
    });
    json!({
        "cluster": cluster_name(rebuild),
        "environment": whole.environment.as_str(),
        "verdict": rebuild.verdict().to_string(),
        "registered": rebuild.is_registered(),
        "order": order.collect::<Value>(),
        "obstacles": obstacles.collect::<Value>(),
        "unread": unread.collect::<Value>(),
    })
}
