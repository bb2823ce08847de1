//! The kinds that `argocd-cm` tells Argo CD to ignore.

use std::sync::Arc;

use crate::argo::cluster::LOCAL_SERVER;
use crate::globs::{self, Dialect};
use crate::kube::KindKey;
use crate::world::{World, parsed_setting};
use crate::yaml::{Document, Node};

pub const EXCLUSIONS: &str = "resource.exclusions";
const INCLUSIONS: &str = "resource.inclusions";

pub struct KindFilters {
    exclusions: Option<Arc<Document>>,
    inclusions: Option<Arc<Document>>,
}

impl KindFilters {
    /// None where neither is set, or `argocd-cm` is not in the input.
    pub fn of(world: &World) -> Option<Self> {
        let settings = world.argo.settings.as_ref()?;
        let [exclusions, inclusions] =
            [EXCLUSIONS, INCLUSIONS].map(|key| parsed_setting(settings.value(key)?));
        (exclusions.is_some() || inclusions.is_some()).then_some(Self {
            exclusions,
            inclusions,
        })
    }

    /// The setting that keeps objects of the kind from being applied.
    pub fn dropping(&self, kind: KindKey) -> Option<&'static str> {
        if let Some(filters) = &self.exclusions
            && is_listed(filters.root(), kind)
        {
            return Some(EXCLUSIONS);
        }
        is_left_out(self.inclusions.as_ref()?.root(), kind).then_some(INCLUSIONS)
    }
}

/// An empty list matches everything.
fn any_fits(list: Node, text: &str) -> bool {
    list.is_empty()
        || list
            .texts()
            .any(|pattern| globs::matches(pattern, Dialect::Directory, text))
}

fn is_for_cluster(filter: Node, kind: KindKey) -> bool {
    let server = if kind.cluster.is_empty() {
        LOCAL_SERVER
    } else {
        &kind.cluster
    };
    any_fits(filter.get("clusters"), server)
}

fn names_kind(filter: Node, kind: KindKey) -> bool {
    let kinds = filter.get("kinds");
    let has_kind = kinds.is_empty() || kinds.texts().any(|name| name == "*" || kind.kind == name);
    has_kind && any_fits(filter.get("apiGroups"), &kind.group)
}

pub fn is_listed(filters: Node, kind: KindKey) -> bool {
    filters
        .items()
        .any(|filter| is_for_cluster(filter, kind) && names_kind(filter, kind))
}

/// Inclusions limit only the clusters that they are for. A cluster that is known by name alone may be any of those.
fn is_left_out(filters: Node, kind: KindKey) -> bool {
    let has_server = kind.cluster.is_empty() || kind.cluster.contains("://");
    let may_include =
        |filter| names_kind(filter, kind) && (!has_server || is_for_cluster(filter, kind));
    filters.items().any(|filter| is_for_cluster(filter, kind)) && !filters.items().any(may_include)
}
