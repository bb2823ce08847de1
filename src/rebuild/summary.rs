//! The result of a rebuild, as plain data.

use std::collections::BTreeSet;

use foldhash::HashSet;
use typed_index_collections::TiVec;

use super::alarms::{self, KnownFinding};
use super::app::{App, AppId, Verdict};
use super::links::{self, Link};
use super::obstacles::{self, Obstacle};
use super::script::Setting;
use super::seeds::{self, Seed};
use super::skips::Skips;
use super::timeline::{Outlook, Timeline};
use super::unread::{self, UnreadSource};
use crate::discover::Inventory;
use crate::kube::Name;
use crate::world::World;

/// The rebuild of all clusters of one environment. It outlives the world.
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
    /// `findings` are those of this environment.
    pub fn of(world: &World, inventory: &Inventory, findings: &[KnownFinding]) -> Self {
        let skips = Skips::of(inventory, world.environment.name);
        Setting::with(world, &skips, |setting| {
            Self::in_setting(setting, &skips, findings)
        })
    }

    fn in_setting(setting: Setting, skips: &Skips, findings: &[KnownFinding]) -> Self {
        let tree = setting.tree;
        let [lucky, unlucky] =
            [Outlook::LUCKY, Outlook::UNLUCKY].map(|outlook| Timeline::run(setting, outlook));
        let alarms = alarms::of(tree, findings);
        let seeds = seeds::find(setting);
        let obstacles = obstacles::find(&lucky, &unlucky, &alarms, &seeds);
        // A sync that only may stall would hide the order of all that follows it.
        let shown = if unlucky.unfinished().next().is_none() {
            &unlucky
        } else {
            &lucky
        };
        let links = links::find(shown, &alarms);
        let mut apps = tree.apps.clone();
        for (app, sync) in apps.iter_mut().zip(&shown.syncs) {
            app.progress = sync.progress;
            if app.name == "." {
                app.name = "the top folder".into();
            }
        }
        for alarm in alarms {
            // Those who share a resource are all at fault.
            let accomplices = alarm.others.iter().filter(|&&other| {
                alarm.finding.rule == crate::checks::Rule::SharedResource && other != alarm.app
            });
            for &app in accomplices.chain([&alarm.app]).collect::<BTreeSet<_>>() {
                apps[app].findings.extend(alarm.position);
            }
        }
        for obstacle in &obstacles {
            let app = &mut apps[obstacle.app];
            app.verdict = app.verdict.max(obstacle.verdict);
        }
        apps.extend(unread::further_apps(tree, skips));
        Self {
            environment: tree.members.world.environment.name,
            apps,
            links,
            seeds,
            obstacles,
            unread: unread::find(tree, skips),
            name_clash: tree.name_clash(),
            registered: setting.prerequisites.registered_clusters().collect(),
        }
    }

    /// Its part for each cluster, Argo CD's own first.
    pub fn clusters(&self) -> Vec<ClusterRebuild<'_>> {
        let clusters: BTreeSet<Name> = self.apps.iter().map(|app| app.cluster).collect();
        let of_cluster = |cluster| ClusterRebuild {
            whole: self,
            cluster,
        };
        clusters.into_iter().map(of_cluster).collect()
    }
}

/// The part of a rebuild that is about one cluster.
#[derive(Clone, Copy)]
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
