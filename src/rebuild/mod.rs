//! Whether a cluster comes back from nothing: all Applications of one environment, synced together from the start.
//!
//! [`tree`] picks the Applications, [`script`] turns the sync of each into actions, and [`timeline`] plays all of
//! them against one graph. The other modules read the result.

mod app;
mod links;
mod obstacles;
mod prerequisites;
mod script;
mod seeds;
mod skips;
mod stops;
mod timeline;
mod tree;
mod unread;

use foldhash::HashSet;
use typed_index_collections::TiVec;

use crate::discover::Inventory;
use crate::graph::{self, Members, World};
use crate::kube::Name;
use crate::lint::Outcome;
use app::Progress;
use prerequisites::Prerequisites;
use skips::Skips;
use timeline::{Outlook, Timeline};
use tree::AppTree;

pub use app::{App, AppId, AppKind, Stage, Verdict};
pub use links::Link;
pub use obstacles::Obstacle;
pub use seeds::{Missing, Seed};
pub use unread::UnreadSource;

/// The rebuild of all clusters of one environment. It outlives the world.
#[derive(Debug)]
pub struct Rebuild {
    pub environment: Name,
    /// Each comes after its parent.
    pub apps: TiVec<AppId, App>,
    pub links: Vec<Link>,
    /// What must be there first, the most needed first.
    pub seeds: Vec<Seed>,
    /// Those that are certain come first.
    pub obstacles: Vec<Obstacle>,
    pub unread: Vec<UnreadSource>,
    /// One of two different Applications with the same name.
    pub name_clash: Option<AppId>,
    /// The clusters for which the repository has a cluster Secret.
    registered: HashSet<Name>,
}

impl Rebuild {
    pub fn of(world: &World, inventory: &Inventory, outcome: &Outcome) -> Self {
        let roots = tree::roots(world);
        let skips = Skips::of(inventory, world.environment);
        let graph = graph::link(Members::of_roots(world, &roots));
        let tree = AppTree::of(&graph.members, &roots, &skips);
        let prerequisites = Prerequisites::of(&tree);
        let scripts = script::of_all(&graph, &tree, &prerequisites);
        let [lucky, unlucky] = [Outlook::LUCKY, Outlook::UNLUCKY]
            .map(|outlook| Timeline::run(&graph, &tree, &scripts, outlook));

        let alarms = tree.alarms(outcome);
        let obstacles = obstacles::find(&lucky, &unlucky, &alarms);
        // A sync that only may stall would hide the order of all that follows it.
        let shown = if unlucky.is_complete() {
            &unlucky
        } else {
            &lucky
        };
        let links = links::find(shown, &alarms);
        let seeds = seeds::find(&graph, &tree, &prerequisites);
        let progress: Vec<Progress> = tree.apps.keys().map(|app| shown.progress(app)).collect();
        let unread = unread::find(&tree, &skips, inventory);
        let further_apps = unread::further_apps(&tree, &skips);
        let name_clash = tree.name_clash();

        let mut apps = tree.apps;
        for (app, progress) in apps.iter_mut().zip(progress) {
            app.progress = progress;
            if app.name == "." {
                app.name = "the top folder".into();
            }
        }
        for alarm in alarms {
            apps[alarm.app].findings.push(alarm.position);
        }
        for obstacle in &obstacles {
            let app = &mut apps[obstacle.app];
            app.verdict = app.verdict.max(obstacle.verdict);
        }
        apps.extend(further_apps);
        Self {
            environment: world.environment,
            apps,
            links,
            seeds,
            obstacles,
            unread,
            name_clash,
            registered: prerequisites.registered_clusters().collect(),
        }
    }

    /// Its part for each cluster, Argo CD's own first.
    pub fn clusters(&self) -> Vec<ClusterRebuild<'_>> {
        let mut clusters: Vec<Name> = self.apps.iter().map(|app| app.cluster).collect();
        clusters.sort_by_key(|cluster| cluster.as_str());
        clusters.dedup();
        let of_cluster = |cluster| ClusterRebuild {
            whole: self,
            cluster,
        };
        clusters.into_iter().map(of_cluster).collect()
    }
}

/// The part of a rebuild that is about one cluster.
#[derive(Clone, Copy, Debug)]
pub struct ClusterRebuild<'b> {
    pub whole: &'b Rebuild,
    pub cluster: Name,
}

impl<'b> ClusterRebuild<'b> {
    pub fn apps(self) -> impl Iterator<Item = (AppId, &'b App)> {
        let apps = self.whole.apps.iter_enumerated();
        apps.filter(move |(_, app)| app.cluster == self.cluster)
    }

    /// The obstacles in the cluster itself, and those that keep one of its Applications from coming up.
    pub fn obstacles(self) -> impl Iterator<Item = &'b Obstacle> {
        let obstacles = self.whole.obstacles.iter();
        obstacles.filter(move |obstacle| obstacle.clusters.contains(&self.cluster))
    }

    pub fn unread(self) -> impl Iterator<Item = &'b UnreadSource> {
        let unread = self.whole.unread.iter();
        unread.filter(move |source| source.cluster.is_none_or(|own| own == self.cluster))
    }

    pub fn seeds(self) -> impl Iterator<Item = &'b Seed> {
        let seeds = self.whole.seeds.iter();
        seeds.filter(move |seed| seed.missing.cluster() == self.cluster)
    }

    /// Whether Argo CD learns of the cluster without a person's help.
    pub fn is_registered(self) -> bool {
        self.cluster.is_empty() || self.whole.registered.contains(&self.cluster)
    }

    pub fn verdict(self) -> Verdict {
        let of_obstacles = self.obstacles().map(|obstacle| obstacle.verdict);
        let of_unread = self.unread().map(|_| Verdict::Unknown);
        let of_clash = self.whole.name_clash.map(|_| Verdict::Unknown);
        let worst = of_obstacles.chain(of_unread).chain(of_clash).max();
        worst.unwrap_or(Verdict::Converges)
    }
}
