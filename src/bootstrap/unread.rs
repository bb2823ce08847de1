//! What was not read, and so leaves the verdict on a rebuild open.

use foldhash::{HashMap, HashSet};

use super::app::{App, AppKind, Stage};
use super::tree::Tree;
use crate::input::{Extent, Inventory, SkipReason, Skipped};
use crate::kube::Name;

#[derive(Debug)]
pub struct UnreadSource {
    pub name: String,
    /// None for an Application that the config excludes.
    pub reason: Option<SkipReason>,
    /// None where it may bring Applications for any cluster.
    pub cluster: Option<Name>,
}

pub fn skipped_in(inventory: &Inventory, environment: Name) -> impl Iterator<Item = &Skipped> {
    let all = inventory.skipped.iter();
    all.filter(move |skipped| skipped.environment.is_empty() || skipped.environment == environment)
}

pub fn find(tree: &Tree, inventory: &Inventory) -> Vec<UnreadSource> {
    let mut unread = Vec::new();
    for app in tree
        .apps
        .iter()
        .filter(|app| app.takes_part() && !app.is_read())
    {
        unread.push(UnreadSource {
            name: app.name.clone(),
            reason: app.skip,
            cluster: (app.kind == AppKind::Application).then_some(app.cluster),
        });
    }
    let apps: HashMap<&str, &App> = tree.apps.iter().map(|app| (&*app.name, app)).collect();
    let mut seen = HashSet::default();
    for skipped in skipped_in(inventory, tree.members.world.environment) {
        // Nothing syncs these, so they have no part in a rebuild.
        let is_unused = matches!(skipped.reason, SkipReason::Unlisted | SkipReason::Hidden);
        if !is_unused && !apps.contains_key(&*skipped.name) && seen.insert(&skipped.name) {
            unread.push(UnreadSource {
                name: skipped.name.clone(),
                reason: Some(skipped.reason),
                cluster: None,
            });
        }
    }
    for error in inventory
        .errors
        .iter()
        .filter(|error| seen.insert(&error.file))
    {
        unread.push(UnreadSource {
            name: error.file.clone(),
            reason: Some(SkipReason::Broken),
            cluster: None,
        });
    }
    unread
}

/// An app for each skipped unit that is not yet among those of the tree.
pub fn further_apps(tree: &Tree, inventory: &Inventory) -> Vec<App> {
    let mut names: HashSet<&str> = tree.apps.iter().map(|app| &*app.name).collect();
    let mut apps = Vec::new();
    for skipped in skipped_in(inventory, tree.members.world.environment) {
        if skipped.extent == Extent::WholeUnit && names.insert(&skipped.name) {
            apps.push(App {
                skip: Some(skipped.reason),
                stage: Stage::Unread,
                ..App::new(skipped.name.clone(), AppKind::Manifests)
            });
        }
    }
    apps
}
