//! `wavelint plan --bootstrap`: whether each cluster comes back from nothing. The map uses the same sentences.

mod json;
mod order;
pub mod seeds;
mod text;
pub mod verdict;

pub use json::json;
pub use text::text;

use crate::argo::{cluster, with_environments};
use crate::rebuild::{AppId, ClusterRebuild, Rebuild};
use crate::text::listed;

const MOST_NAMED_APPS: usize = 3;

/// The cluster's name, with its environment.
pub fn title(rebuild: ClusterRebuild) -> String {
    with_environments(&cluster_name(rebuild), &[rebuild.whole.environment])
}

fn cluster_name(rebuild: ClusterRebuild) -> String {
    if rebuild.cluster.is_empty() {
        cluster::LOCAL_NAME.into()
    } else {
        cluster::shown(&rebuild.cluster)
    }
}

/// Returns a text such as "shop, blog, wiki and 4 more".
fn app_names(whole: &Rebuild, apps: impl IntoIterator<Item = AppId>) -> String {
    let names = apps.into_iter().map(|app| &whole.apps[app].name);
    listed(names, MOST_NAMED_APPS)
}
