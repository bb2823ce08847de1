//! What stands in for the remote sources that were not read.

use std::collections::BTreeMap;

use serde_json::Value;

use super::application::Application;
use super::{Plugin, Remote, Version, install};
use crate::kube::{Key, KindKey, Name, Object, Spot};
use crate::text::wildcard;

/// What is assumed of one revision's unread sources.
#[derive(Default)]
pub struct StandIns {
    pub sources: Vec<StandIn>,
    /// Also those that were read, so that two revisions can be compared whichever of them was fetched.
    pub argo_installs: Vec<ArgoInstall>,
    pub unread: Vec<UnreadUnit>,
    pub annotations: Vec<AnnotationsInValues>,
}

pub struct UnreadUnit {
    pub name: String,
    /// The Namespace of its destination, where it may put anything.
    pub destination: Option<Key>,
    /// If all that was not read is well-known sources, the only API groups that it has CRDs of.
    pub groups: Option<Vec<Name>>,
    pub cluster: Name,
    /// Those of its remote sources that were not read.
    pub remotes: Vec<Remote>,
}

/// A map with annotations for Argo CD in the values of a chart that was not read. Some resource probably gets them.
pub struct AnnotationsInValues {
    /// The Application whose source the chart is.
    pub owner: Object,
    /// What messages call the chart.
    pub source: String,
    /// Where the map is in the values, as keys joined by dots.
    pub path: String,
    pub entries: BTreeMap<String, String>,
}

impl UnreadUnit {
    pub fn may_define(&self, kind: KindKey) -> bool {
        self.groups
            .as_ref()
            .is_none_or(|groups| groups.contains(&kind.group))
    }

    pub fn may_hold(&self, object: &Key) -> bool {
        if object.is_namespace() {
            self.destination == Some(*object)
        } else if object.namespace.is_empty() {
            self.groups.is_none() || object.kind.ends_with("Class")
        } else {
            self.destination == Some(object.home())
        }
    }
}

impl StandIns {
    /// Its copy of an install that another revision has.
    pub fn same_as(&self, install: &ArgoInstall) -> Option<&ArgoInstall> {
        let is_same = |own: &&ArgoInstall| {
            own.unit == install.unit
                && own.cluster == install.cluster
                && own.has_controller == install.has_controller
        };
        self.argo_installs.iter().find(is_same)
    }

    /// The installs with a controller, in the cluster that Argo CD runs in, that were not read.
    pub fn unread_argo(&self) -> impl Iterator<Item = &ArgoInstall> {
        self.argo_installs.iter().filter(|install| {
            install.has_controller && !install.is_read && install.cluster.is_empty()
        })
    }
}

/// What a source is known to install, from its name or from the config.
pub struct StandIn {
    /// The name of its unit.
    pub unit: String,
    /// What messages call it.
    pub source: String,
    /// The Application whose source it is.
    pub owner: Option<Object>,
    pub cluster: Name,
    /// The API groups whose CRDs it has.
    pub groups: Vec<Name>,
    /// Empty for all kinds of those groups.
    pub kinds: Vec<Name>,
    /// The name of the controller that it runs.
    pub controller: Option<Name>,
    /// Where that runs, if the user chooses it.
    pub namespace: Option<Name>,
    /// That of its chart or its manifests.
    pub version: Option<String>,
    /// Its values turn native sidecars on, or cannot be read.
    pub may_have_native_sidecars: bool,
    /// Its CRDs are in no manifest, so Argo CD does not expect their kinds.
    pub registers_crds: bool,
    /// Its CRDs that are too large for client-side apply, unless it may ask for another itself.
    pub large_crds: Vec<Name>,
    /// The API groups whose CRDs its values or options leave out.
    pub withheld_groups: Vec<Name>,
    /// The kinds of other operators that it has objects of.
    pub ships: Vec<KindKey>,
    /// The API versions that it no longer serves.
    pub dropped: Vec<String>,
    /// Those that only its later releases serve.
    pub upcoming: Vec<String>,
}

impl StandIn {
    pub fn serves(&self, kind: KindKey) -> bool {
        let has_kind = self.kinds.is_empty() || self.kinds.contains(&kind.kind);
        self.cluster == kind.cluster
            && has_kind
            && self.groups.iter().any(|group| wildcard(group, &kind.group))
    }
}

/// Upstream's chart or manifests of Argo CD, as far as the address, the values and the patches tell.
pub struct ArgoInstall {
    /// The name of its unit.
    pub unit: String,
    pub owner: Option<Object>,
    pub cluster: Name,
    /// Its version or URL in the user's files.
    pub spot: Spot,
    pub is_read: bool,
    /// False if it is only the CRDs.
    pub has_controller: bool,
    pub version: Option<Version>,
    /// It has upstream's redis, which makes its Secret in the same wave as the controller starts.
    pub has_unordered_redis: bool,
    /// It has a CRD that is too large for client-side apply, and no annotation that asks for another.
    pub has_large_crd: bool,
    /// It has upstream's `argocd-secret`, without the keys that the server adds.
    pub has_stock_secret: bool,
    /// The data of `argocd-cm`. None where something that was not read may set it.
    pub settings: Option<ConfigData>,
    /// The data of `argocd-cmd-params-cm`, likewise.
    pub parameters: Option<ConfigData>,
    /// Those that the values of its chart declare.
    pub plugins: Vec<Plugin>,
    /// Whether the ApplicationSet controller runs progressive syncs. None where that is not known.
    pub has_progressive_syncs: Option<bool>,
}

impl ArgoInstall {
    pub fn namespace(&self) -> &str {
        let destination = self
            .owner
            .as_ref()
            .and_then(|owner| Application::of(owner).namespace());
        destination.unwrap_or(install::USUAL_NAMESPACE)
    }

    /// One of its objects.
    pub fn key(&self, group: &str, kind: &str, name: &str) -> Key {
        KindKey::new(self.cluster, group, kind).object(self.namespace().into(), name.into())
    }
}

/// The data of a ConfigMap. It can hold credentials.
#[derive(Default)]
pub struct ConfigData(pub BTreeMap<String, String>);

/// A patch of a kustomization. It can hold the values of a Secret.
#[derive(Clone)]
pub struct Patch {
    /// Empty for any kind.
    pub kind: String,
    /// A regular expression. Empty for any name.
    pub name: String,
    /// A strategic merge patch, or the list of a JSON patch.
    pub body: Value,
}

impl Patch {
    pub fn may_select(&self, kind: &str, name: &str) -> bool {
        let fits = |pattern: &str, text: &str| {
            pattern.is_empty()
                || regex_lite::Regex::new(&format!("^(?:{pattern})$"))
                    .is_ok_and(|regex| regex.is_match(text))
        };
        fits(&self.kind, kind) && fits(&self.name, name)
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }
}
