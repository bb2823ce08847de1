//! How Argo CD and its cluster are set up, as far as that changes what a source gives.
//!
//! Much of it is itself in the repository, and shows only once that has been read. So every question is noted, and the
//! input is read again if what has been learnt changes an answer.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use super::learnt::{self, Learnt};
use crate::argo::application::identity;
use crate::argo::{Clusters, Plugin, Version, install};
use crate::knowledge::Knowledge;
use crate::knowledge::schema::SecretTools;
use crate::kube::{Key, Name, Object};
use crate::memo::locked;
use crate::options::{Declared, KubeVersion};
use crate::text::wildcard;

#[derive(Default)]
pub struct Setup {
    declared: Declared,
    pub kube_version: String,
    /// Each `group/version` and `group/version/Kind` that the cluster serves before any sync.
    pub given_apis: Vec<String>,
    pub secret_tools: SecretTools,
    learnt: Learnt,
    asked: Mutex<Questions>,
}

#[derive(Default)]
struct Questions {
    clusters: bool,
    plugins: bool,
    version: bool,
    globbing: bool,
    namespaces: bool,
    apis: BTreeSet<String>,
}

impl Setup {
    pub fn new(declared: &Declared, knowledge: &Knowledge, learnt: Learnt) -> Self {
        let built_in = || knowledge.files().map(|file| &file.built_in);
        let default_version =
            built_in().find_map(|facts| facts.kubernetes_version.as_ref()?.parse().ok());
        let version: KubeVersion = declared
            .kube_version
            .clone()
            .or(default_version)
            .unwrap_or_default();
        let mut given_apis = declared.api_versions.clone();
        for api in built_in()
            .flat_map(|facts| &facts.apis)
            .filter(|api| api.is_served_in(version.minor))
        {
            given_apis.push(api.version.clone());
            given_apis.extend(
                api.kinds
                    .iter()
                    .map(|kind| format!("{}/{kind}", api.version)),
            );
        }
        let mut secret_tools = SecretTools::default();
        for tools in knowledge.files().map(|file| file.secret_tools.clone()) {
            secret_tools.fillers.extend(tools.fillers);
            secret_tools.generators.extend(tools.generators);
            secret_tools.values_schemes.extend(tools.values_schemes);
        }
        Self {
            secret_tools,
            declared: declared.clone(),
            kube_version: version.text,
            given_apis,
            learnt,
            asked: Mutex::default(),
        }
    }

    fn asked(&self) -> MutexGuard<'_, Questions> {
        locked(&self.asked)
    }

    /// Those that an ApplicationSet sees.
    pub fn clusters(&self, set: &Object, environment: Name) -> Clusters {
        self.asked().clusters = true;
        let mut clusters = self.learnt.clusters(&self.declared, environment);
        let is_declared = |name: &str| {
            self.declared
                .clusters
                .iter()
                .flatten()
                .any(|cluster| cluster.name == name)
        };
        let set = identity(set);
        clusters.known.retain(|cluster| {
            is_declared(&cluster.name)
                || !self
                    .learnt
                    .hidden_clusters
                    .contains(&(set, cluster.name.clone()))
        });
        clusters
    }

    /// The plugin that the config gives for a name.
    pub fn mapped_plugin(&self, name: &str) -> Option<&Plugin> {
        self.declared
            .plugins
            .iter()
            .find(|plugin| wildcard(&plugin.name, name))
    }

    /// The plugins that the repository declares.
    pub fn plugins(&self) -> &[Plugin] {
        self.asked().plugins = true;
        &self.learnt.plugins
    }

    pub fn argo_version(&self) -> Version {
        self.asked().version |= self.declared.argo_version.is_none();
        self.declared
            .argo_version
            .or(self.learnt.version)
            .unwrap_or(Version::NEWEST)
    }

    /// What Argo CD calls an Application. Outside its own namespace that is `NAMESPACE_NAME`.
    pub fn instance_name(&self, application: &Key) -> String {
        let namespace = application.namespace.as_str();
        if ["", install::USUAL_NAMESPACE].contains(&namespace) {
            return application.name.as_str().into();
        }
        self.asked().namespaces = true;
        let is_further = |(home, pattern): &(Name, String)| {
            *home != namespace && !home.is_empty() && wildcard(pattern, namespace)
        };
        if self.learnt.further_namespaces.iter().any(is_further) {
            format!("{namespace}_{}", application.name.as_str())
        } else {
            application.name.as_str().into()
        }
    }

    pub fn has_new_file_globbing(&self) -> bool {
        self.asked().globbing = true;
        self.learnt.has_new_file_globbing
    }

    /// Those of the APIs that a chart asks about whose group the user says that the cluster has.
    pub fn provided_among(&self, apis: &BTreeSet<String>) -> Vec<String> {
        let is_provided = |api: &&String| {
            self.declared
                .api_groups
                .iter()
                .any(|pattern| wildcard(pattern, learnt::group_of(api)))
        };
        apis.iter().filter(is_provided).cloned().collect()
    }

    /// What the repository installs of the groups that a chart asks about.
    pub fn installed_among(&self, apis: &BTreeSet<String>) -> BTreeSet<String> {
        self.asked().apis.extend(apis.iter().cloned());
        self.learnt.installed_among(apis)
    }

    /// Whether any question so far would have had another answer.
    pub fn is_outdated_by(&self, new: &Learnt) -> bool {
        let asked = self.asked();
        let old = &self.learnt;
        (asked.clusters
            && (old.clusters != new.clusters || old.hidden_clusters != new.hidden_clusters))
            || (asked.plugins && old.plugins != new.plugins)
            || (asked.namespaces && old.further_namespaces != new.further_namespaces)
            || (asked.version && old.version != new.version)
            || (asked.globbing && old.has_new_file_globbing != new.has_new_file_globbing)
            || old.installed_among(&asked.apis) != new.installed_among(&asked.apis)
    }

    pub fn learnt(&self) -> &Learnt {
        &self.learnt
    }
}
