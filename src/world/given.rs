//! What a cluster has before any sync, because every cluster does or the user says so.

use crate::argo::{Version, application};
use crate::facts::Topic;
use crate::knowledge::Knowledge;
use crate::kube::{Key, KindKey, Name};
use crate::text::wildcard;

#[derive(Clone, Copy)]
pub struct Given<'w> {
    pub knowledge: &'w Knowledge,
    pub assumptions: &'w Assumptions,
}

impl Given<'_> {
    /// Whether every cluster has the object, or the user says that this one does.
    pub fn has(&self, key: &Key) -> bool {
        let patterns = &self.assumptions.provided_objects;
        self.knowledge.is_built_in_object(key) || patterns.iter().any(|pattern| key.fits(pattern))
    }

    /// Like [`Self::has`]. A topic that is no object is matched as if it were one, so a controller is
    /// `controller/NAME` and the migrations of a namespace are `database/migrations`.
    pub fn has_topic(&self, topic: Topic) -> bool {
        let none = Name::default();
        let key = match topic {
            Topic::Object(key) => key,
            Topic::Kind(kind) => kind.object(none, none),
            Topic::Selection(selection) => selection
                .kind
                .object(selection.namespace, selection.selector),
            Topic::Migrations(namespace) => KindKey::new(namespace.cluster, "", "database")
                .object(namespace.name, "migrations".into()),
            Topic::Controller(controller) => {
                KindKey::new(controller.cluster, "", "controller").object(none, controller.name)
            }
            Topic::Packages(_) | Topic::Server(_) => return false,
        };
        self.has(&key)
    }

    /// Whether the kind is served before any sync. Argo CD's own kinds are, or nothing would sync.
    pub fn has_kind(&self, kind: KindKey) -> bool {
        let is_argo_kind =
            kind.group == application::GROUP && application::KINDS.contains(&kind.kind.as_str());
        let provided = &self.assumptions.provided_groups;
        is_argo_kind
            || self.knowledge.is_built_in_group(&kind.group)
            || provided
                .iter()
                .any(|pattern| wildcard(pattern, &kind.group))
    }
}

/// What the user says about things that are not in the input.
#[derive(Clone, Default)]
pub struct Assumptions {
    pub version: Option<Version>,
    pub kubernetes_minor: Option<u16>,
    pub self_managed: Option<bool>,
    /// `Kind/name` or `Kind/namespace/name`, with wildcards.
    pub provided_objects: Vec<String>,
    pub provided_groups: Vec<String>,
}
