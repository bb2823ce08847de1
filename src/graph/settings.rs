//! Argo CD's own settings, read from a container as its programs read them.

use super::container::{Arguments, ContainerView};
use crate::shell::UNKNOWN;

impl ContainerView<'_> {
    /// A switch that a flag or else a variable turns on. None where it is set from something out of view.
    pub fn switch(&self, flag: &str, variable: &str) -> Option<bool> {
        let words: Vec<String> = crate::shell::calls(self.command_line(), self)
            .into_iter()
            .flat_map(|call| call.words)
            .collect();
        let value = Arguments::parse(&words, &[] as &[&str], self)
            .flag(&[flag])
            .or(self.value(variable));
        Some(value.is_some_and(|value| value.eq_ignore_ascii_case("true")))
            .filter(|_| value != Some(UNKNOWN))
    }
}

/// None stands for a value that is set from something out of view.
pub struct Sharding<'e> {
    pub is_dynamic: Option<bool>,
    pub pods: i64,
    /// The static shard count.
    pub shards: Option<i64>,
    /// The Deployment whose replicas are the dynamic shard count.
    pub deployment: Option<&'e str>,
    pub lapse_seconds: i64,
}

impl<'e> Sharding<'e> {
    pub const SWITCH: &'static str = "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION";
    pub const SHARDS: &'static str = "ARGOCD_CONTROLLER_REPLICAS";
    pub const CONFIG_MAP: &'static str = "argocd-app-controller-shard-cm";

    pub fn of(environment: &ContainerView<'e>) -> Self {
        let known = |name, default| {
            Some(environment.value(name).unwrap_or(default)).filter(|value| *value != UNKNOWN)
        };
        let heartbeat = known("ARGOCD_CONTROLLER_HEARTBEAT_TIME", "10")
            .map_or(60, |text| text.parse().unwrap_or(10));
        Self {
            is_dynamic: environment.switch("--dynamic-cluster-distribution-enabled", Self::SWITCH),
            pods: environment.resource.at("spec.replicas").int().unwrap_or(1),
            shards: known(Self::SHARDS, "0").map(|text| text.parse().unwrap_or(0)),
            deployment: known(
                "ARGOCD_APPLICATION_CONTROLLER_NAME",
                "argocd-application-controller",
            ),
            lapse_seconds: 3 * if (10..=60).contains(&heartbeat) {
                heartbeat
            } else {
                10
            },
        }
    }
}
