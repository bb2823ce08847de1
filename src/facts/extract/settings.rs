//! Argo CD's own settings, read from a container as its programs read them.

use super::arguments::Arguments;
use super::container::ContainerView;
use crate::argo::install;
use crate::shell::{self, UNKNOWN};

const DEFAULT_HEARTBEAT_SECONDS: i64 = 10;
const MAX_HEARTBEAT_SECONDS: i64 = 60;
/// A shard's claim lapses after this many heartbeats.
const MISSED_HEARTBEATS: i64 = 3;

impl<'c> ContainerView<'c> {
    /// A switch that a flag, or else a variable, turns on. None where its value is not in the input.
    pub fn switch(&self, flag: &str, variable: &str) -> Option<bool> {
        let calls = shell::calls(self.command_line(), self);
        let words: Vec<String> = calls.into_iter().flat_map(|call| call.words).collect();
        let arguments = Arguments::parse(&words, &[], self);
        match arguments.flag(&[flag]).or(self.value(variable)) {
            Some(UNKNOWN) => None,
            Some(value) => Some(value.eq_ignore_ascii_case("true")),
            None => Some(false),
        }
    }

    /// A variable's value or its default. None where its value is not in the input.
    fn setting(&self, variable: &str, default: &'static str) -> Option<&'c str> {
        let value = self.value(variable).unwrap_or(default);
        (value != UNKNOWN).then_some(value)
    }
}

/// How an application controller divides the clusters. None stands for a value that is not in the input.
pub struct Sharding<'c> {
    pub is_dynamic: Option<bool>,
    pub pods: i64,
    /// The static shard count.
    pub shards: Option<i64>,
    /// The Deployment whose replicas are the dynamic shard count.
    pub deployment: Option<&'c str>,
    /// How long a claim on a shard lasts without a heartbeat.
    pub lapse_seconds: i64,
}

impl<'c> Sharding<'c> {
    pub const SWITCH: &'static str = "ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION";
    pub const SHARDS: &'static str = "ARGOCD_CONTROLLER_REPLICAS";
    pub const CONFIG_MAP: &'static str = "argocd-app-controller-shard-cm";

    pub fn of(container: &ContainerView<'c>) -> Self {
        let shards = container.setting(Self::SHARDS, "0");
        Self {
            is_dynamic: container.switch("--dynamic-cluster-distribution-enabled", Self::SWITCH),
            pods: container.resource().replicas(),
            shards: shards.map(|text| text.parse().unwrap_or(0)),
            deployment: container
                .setting("ARGOCD_APPLICATION_CONTROLLER_NAME", install::CONTROLLER),
            lapse_seconds: MISSED_HEARTBEATS * heartbeat_seconds(container),
        }
    }
}

fn heartbeat_seconds(container: &ContainerView) -> i64 {
    let Some(text) = container.setting("ARGOCD_CONTROLLER_HEARTBEAT_TIME", "") else {
        // The longest is assumed, so that an unknown value raises no alarm.
        return MAX_HEARTBEAT_SECONDS;
    };
    match text.parse() {
        Ok(seconds @ DEFAULT_HEARTBEAT_SECONDS..=MAX_HEARTBEAT_SECONDS) => seconds,
        _ => DEFAULT_HEARTBEAT_SECONDS,
    }
}
