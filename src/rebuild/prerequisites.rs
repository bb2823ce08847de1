//! What Argo CD must have before it starts an Application's sync: its project, and its destination cluster.

use foldhash::HashMap;

use super::app::AppId;
use super::app_tree::AppTree;
use crate::argo::application::{GROUP, is_application};
use crate::argo::cluster::Cluster;
use crate::graph::{Member, MemberId};
use crate::kube::{Key, Name};
use crate::world::World;

/// The AppProject that an Application names. None if every cluster has it, or the config says that this one does.
pub fn project_of(world: &World, member: &Member) -> Option<Key> {
    let key = member.key();
    let name = member.resource.at("spec.project").filled()?;
    let project = key.sibling(GROUP, "AppProject", name);
    (is_application(&key) && !world.given.has(&project)).then_some(project)
}

#[derive(Default)]
pub struct Prerequisites {
    /// By name, since Argo CD keeps all projects in one namespace.
    projects: HashMap<Name, Vec<MemberId>>,
    /// For each cluster, the Secrets that register it.
    registrations: HashMap<Name, Vec<MemberId>>,
}

impl Prerequisites {
    pub fn of(tree: &AppTree) -> Self {
        let members = tree.members;
        let mut found = Self::default();
        for member in members.applied() {
            let key = member.key();
            if key.is(GROUP, "AppProject") {
                found.projects.entry(key.name).or_default().push(member.id);
            } else if let Some(cluster) = Cluster::of_secret(member.resource) {
                let environment = members.world.environment;
                let cluster = environment.cluster_named(Name::new(&cluster.name));
                let secrets = found.registrations.entry(cluster).or_default();
                secrets.push(member.id);
            }
        }
        found
    }

    /// The copies of the project that can be there before the app starts. Those that it brings itself cannot.
    pub fn projects(&self, tree: &AppTree, app: AppId, project: &Key) -> Vec<MemberId> {
        outside_of(tree, app, self.projects.get(&project.name))
    }

    /// The same for the Secrets that register the app's cluster.
    pub fn registrations(&self, tree: &AppTree, app: AppId) -> Vec<MemberId> {
        let cluster = tree.apps[app].cluster;
        let secrets = self.registrations.get(&cluster);
        outside_of(tree, app, secrets.filter(|_| !cluster.is_empty()))
    }

    pub fn has_project(&self, project: &Key) -> bool {
        self.projects.contains_key(&project.name)
    }

    pub fn registered_clusters(&self) -> impl Iterator<Item = Name> {
        self.registrations.keys().copied()
    }
}

fn outside_of(tree: &AppTree, app: AppId, members: Option<&Vec<MemberId>>) -> Vec<MemberId> {
    let is_outside = |&member: &MemberId| {
        let holder = tree.holder(member);
        holder != app && !tree.is_below(holder, app)
    };
    let mut outside = members.cloned().unwrap_or_default();
    outside.retain(is_outside);
    outside
}

/// Whether a root needs the project that it brings itself. Whoever applies that root must then apply the project too.
pub fn comes_with_root(tree: &AppTree, project: MemberId) -> bool {
    let key = tree.members.key(project);
    let above = std::iter::successors(Some(tree.holder(project)), |&app| tree.apps[app].parent);
    let root = above
        .filter_map(|app| tree.apps[app].unit)
        .filter_map(|unit| tree.members.world.units[unit].kind.owner())
        .last();
    key.is(GROUP, "AppProject") && root.is_some_and(|root| root.at("spec.project").is(&key.name))
}
