//! What was not read, and so leaves the verdict on a rebuild open.

use foldhash::HashSet;

use super::app::{App, AppKind, Stage};
use super::app_tree::AppTree;
use super::skips::{Skips, app_name};
use crate::discover::Extent;
use crate::kube::Name;
use crate::render::SkipReason;

pub struct UnreadSource {
    pub name: String,
    /// None for an Application that the config excludes.
    pub reason: Option<SkipReason>,
    /// None where it can matter to any cluster, because it may hold Applications or come before them.
    pub cluster: Option<Name>,
}

pub fn find(tree: &AppTree, skips: &Skips) -> Vec<UnreadSource> {
    let mut unread = Vec::new();
    let mut seen = HashSet::default();
    for app in tree.apps.iter().filter(|app| !app.is_read()) {
        seen.insert(app.name.as_str());
        if app.takes_part() {
            unread.push(UnreadSource {
                name: app.name.clone(),
                reason: app.skip,
                cluster: Some(app.cluster).filter(|cluster| !cluster.is_empty()),
            });
        }
    }
    for skipped in &skips.all {
        // Nothing syncs these, so they have no part in a rebuild.
        let is_unused = matches!(skipped.reason, SkipReason::Unlisted | SkipReason::Hidden)
            && !skipped.hides_applications;
        if !is_unused && seen.insert(app_name(skipped)) {
            unread.push(UnreadSource {
                name: skipped.name.clone(),
                reason: Some(skipped.reason),
                cluster: None,
            });
        }
    }
    // A broken file usually makes its app a partly read one. If not, it must still count.
    let reason = Some(SkipReason::Broken);
    if unread.iter().all(|source| source.reason != reason) {
        unread.extend(skips.inventory.errors.iter().map(|error| UnreadSource {
            name: error.file.clone(),
            reason,
            cluster: None,
        }));
    }
    unread
}

/// An app for each skipped unit that is not yet among those of the tree.
pub fn further_apps(tree: &AppTree, skips: &Skips) -> Vec<App> {
    let unread = tree.apps.iter().filter(|app| !app.is_read());
    let mut names: HashSet<&str> = unread.map(|app| app.name.as_str()).collect();
    let mut apps = Vec::new();
    for skipped in &skips.all {
        if skipped.extent == Extent::WholeUnit && names.insert(app_name(skipped)) {
            apps.push(App {
                skip: Some(skipped.reason),
                stage: Stage::Unread,
                ..App::new(skipped.name.clone(), AppKind::Manifests)
            });
        }
    }
    apps
}
