//! The Application resource.

use super::SyncOptions;
use crate::kube::{Key, Name, Object};
use crate::yaml::Node;

pub const GROUP: &str = "argoproj.io";

pub fn is_application(key: &Key) -> bool {
    key.is(GROUP, "Application")
}

pub fn is_set(key: &Key) -> bool {
    key.is(GROUP, "ApplicationSet")
}

#[derive(Clone, Copy)]
pub struct Application<'d> {
    pub spec: Node<'d>,
}

impl<'d> Application<'d> {
    pub fn of(object: &'d Object) -> Self {
        Self {
            spec: object.at("spec"),
        }
    }

    pub fn sources(self) -> Vec<Node<'d>> {
        let hydrated = self.spec.at("sourceHydrator.syncSource");
        match self.spec.get("sources") {
            _ if hydrated.exists() => vec![hydrated],
            sources if !sources.is_empty() => sources.items().collect(),
            _ => Some(self.spec.get("source"))
                .filter(|source| source.exists())
                .into_iter()
                .collect(),
        }
    }

    /// Empty for the cluster that Argo CD runs in.
    pub fn cluster(self) -> Name {
        let destination = self.spec.get("destination");
        let cluster = destination
            .get("server")
            .filled()
            .unwrap_or(destination.get("name").str())
            .trim_end_matches('/');
        let is_own = cluster == "in-cluster" || cluster.starts_with("https://kubernetes.default");
        if is_own {
            Name::default()
        } else {
            cluster.into()
        }
    }

    pub fn namespace(self) -> Option<&'d str> {
        self.spec.at("destination.namespace").filled()
    }

    pub fn options(self) -> SyncOptions {
        SyncOptions::read(self.spec.at("syncPolicy.syncOptions").texts())
    }

    pub fn is_automated(self) -> bool {
        let automated = self.spec.at("syncPolicy.automated");
        automated.exists() && automated.get("enabled").bool() != Some(false)
    }

    /// A person who syncs by hand may prune at any time.
    pub fn may_prune(self) -> bool {
        !self.is_automated() || self.spec.at("syncPolicy.automated.prune").is_true()
    }

    /// A `retry` block replaces the five default attempts, so one without a limit means none.
    pub fn never_retries(self) -> bool {
        let retry = self.spec.at("syncPolicy.retry");
        retry.exists() && retry.get("limit").int().unwrap_or(0) == 0
    }
}

/// A repository's address without what differs between its HTTPS and SSH forms.
pub fn repository_id(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.split_once('@').map_or(address, |(_, rest)| rest);
    address
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .replacen(':', "/", 1)
        .to_lowercase()
}
