//! The clusters that Argo CD knows.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::url::Url;
use crate::kube::{Name, Object};
use crate::yaml::Node;

pub const LOCAL_NAME: &str = "in-cluster";
pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";
pub const SECRET_TYPE_LABEL: &str = "argocd.argoproj.io/secret-type";

/// What a cluster Secret says, apart from its credentials.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Cluster {
    pub name: String,
    pub server: String,
    pub project: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub struct Clusters {
    /// No two have the same name.
    pub known: Vec<Cluster>,
    /// The user has listed them. Otherwise there may be more than the repository shows.
    pub is_complete: bool,
}

impl Cluster {
    /// None for any other object, and for a Secret in which neither the name nor the server is readable.
    pub fn of_secret(secret: &Object) -> Option<Self> {
        if !secret.written.is_secret() || secret.labels().get(SECRET_TYPE_LABEL) != Some("cluster")
        {
            return None;
        }
        let field = |key: &str| {
            let encoded =
                || String::from_utf8(STANDARD.decode(secret.at("data").get(key).str()).ok()?).ok();
            secret
                .at("stringData")
                .get(key)
                .text()
                .map(String::from)
                .or_else(encoded)
                .unwrap_or_default()
        };
        let pairs = |map: Node| {
            map.entries()
                .map(|(key, value)| (key.str().into(), value.str().into()))
                .collect()
        };
        let name = field("name");
        let mut server = field("server");
        // An address with a credential in it must not reach a name or a report, and a placeholder is no address.
        if !server.starts_with("http") || server.contains('@') {
            if name.is_empty() || name.contains(['<', '[', '$', '{']) {
                return None;
            }
            server = format!("https://{name}.invalid");
        }
        Some(Self {
            name,
            server,
            project: field("project"),
            labels: pairs(secret.at("metadata.labels")),
            annotations: pairs(secret.annotations()),
        })
    }

    /// None where the Secret's address could not be read, and one was made up.
    pub fn readable_server(&self) -> Option<&str> {
        Some(self.server.as_str()).filter(|server| !server.ends_with(".invalid"))
    }

    pub fn is_local(&self) -> bool {
        is_local(&self.server)
    }
}

/// Whether a name or a server means the cluster that Argo CD runs in.
pub fn is_local(destination: &str) -> bool {
    destination == LOCAL_NAME || destination.starts_with("https://kubernetes.default")
}

/// A cluster's name or server for a report, without the user and the query, since either may hold a credential.
pub fn shown(destination: &str) -> String {
    let url = Url::parse(destination);
    if url.scheme.is_empty() {
        destination.into()
    } else {
        format!("{}://{}", url.scheme, url.shown())
    }
}

impl Clusters {
    /// One name for a cluster, whether a destination gives its name or its server. Empty for the local one.
    pub fn identify(&self, destination: Name) -> Name {
        let is_meant = |cluster: &&Cluster| {
            cluster.name == *destination || cluster.server.trim_end_matches('/') == &*destination
        };
        match self
            .known
            .iter()
            .find(is_meant)
            .filter(|_| !destination.is_empty())
        {
            Some(cluster) if cluster.is_local() => Name::default(),
            Some(cluster) => Name::new(cluster.server.trim_end_matches('/')),
            None => destination,
        }
    }
}
