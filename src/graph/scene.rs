//! The graph of one unit. An edge leads from what depends to what it depends on.

use petgraph::graph::{DiGraph, NodeIndex};

use super::catalog::{Catalog, Entry};
use super::fact::{Certainty, Need};
use super::link::Linker;
use super::profile::ResourceFacts;
use super::world::World;
use crate::argo::application::{is_application, is_set};
use crate::argo::{Directives, Layout, Phase, Unit, Version, rolling};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};

pub struct Member<'w> {
    pub resource: &'w Resource,
    pub profile: &'w ResourceFacts,
    /// The profile's, unless a fix is being tried.
    pub directives: Directives,
    pub unit: usize,
    /// The member whose task brings it about: itself, or the Application of this unit that it is below.
    pub task: usize,
    /// The Application or ApplicationSet that holds it directly.
    pub parent: Option<usize>,
    /// It is live and no longer wanted, so its task deletes it.
    pub is_pruned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Node {
    /// True before the sync, and on a rebuild too.
    Given,
    /// True before the sync only because `--from` shows it.
    Live,
    Never,
    /// From the member's step on, once all inputs hold.
    Applied(u32),
    Milestone {
        member: u32,
        stage: u32,
    },
    Ready(u32),
    All,
    Any,
    /// The object (or with `pods`, its pods) is created before the other member is applied.
    Precedes {
        member: u32,
        other: u32,
        pods: bool,
    },
}

impl Node {
    pub fn member(self) -> Option<usize> {
        match self {
            Self::Applied(member) | Self::Milestone { member, .. } | Self::Ready(member) => {
                Some(member as usize)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Edge<'w> {
    pub certainty: Certainty,
    /// None for an edge that only gives the graph its shape.
    pub need: Option<&'w Need>,
}

pub struct UnitGraph<'w> {
    pub world: &'w World<'w>,
    pub index: usize,
    pub unit: &'w Unit,
    pub version: Version,
    pub manages_itself: bool,
    /// The unit's resources in its own order, then those of the Applications below it, then prunes.
    pub members: Vec<Member<'w>>,
    /// The members that a sync applies; the id is the member.
    pub catalog: Catalog<'w>,
    pub graph: DiGraph<Node, Edge<'w>>,
    pub(super) applied: Vec<NodeIndex>,
    pub(super) ready: Vec<NodeIndex>,
    /// Needs of the unit's own members that nothing in the scene provides.
    pub unprovided: Vec<(usize, &'w Need)>,
}

impl<'w> UnitGraph<'w> {
    /// `amended` replaces the directives of some of the unit's resources.
    pub fn new(world: &'w World<'w>, index: usize, amended: &[(usize, Directives)]) -> Self {
        let unit = &world.units[index];
        let mut members = members(world, index);
        amended
            .iter()
            .for_each(|&(member, directives)| members[member].directives = directives);
        let applied = members
            .iter()
            .enumerate()
            .filter(|(_, member)| !member.is_pruned && member.directives.phase().is_some());
        let mut scene = Self {
            world,
            index,
            unit,
            version: world
                .known_version(ArgoProgram::ApplicationController, index)
                .unwrap_or(Version::NEWEST),
            manages_itself: world.manages_itself(index),
            catalog: Catalog::new(applied.map(|(id, member)| Entry {
                id,
                resource: member.resource,
                profile: member.profile,
            })),
            members,
            graph: DiGraph::new(),
            applied: Vec::new(),
            ready: Vec::new(),
            unprovided: Vec::new(),
        };
        (scene.graph, scene.applied, scene.ready, scene.unprovided) = Linker::link(&scene);
        scene
    }

    /// The unit's own members that a sync applies.
    pub fn own(&self) -> impl Iterator<Item = (usize, &Member<'w>)> {
        let own = self.members[..self.unit.resources.len()].iter().enumerate();
        own.filter(|(_, member)| member.directives.phase().is_some())
    }

    pub fn pruned(&self) -> impl Iterator<Item = (usize, &Member<'w>)> {
        self.members
            .iter()
            .enumerate()
            .filter(|(_, member)| member.is_pruned)
    }

    pub fn is_own(&self, member: usize) -> bool {
        member < self.unit.resources.len()
    }

    /// The unit's own applied member with this key.
    pub fn find(&self, key: &Key) -> Option<usize> {
        self.catalog
            .with_key(key)
            .map(|entry| entry.id)
            .find(|&id| self.is_own(id))
    }

    pub fn key(&self, member: usize) -> Key {
        self.members[member].resource.key
    }

    pub fn entry(&self, id: usize) -> Entry<'w> {
        Entry {
            id,
            resource: self.members[id].resource,
            profile: self.members[id].profile,
        }
    }

    pub fn applied(&self, member: usize) -> NodeIndex {
        self.applied[member]
    }

    pub fn ready(&self, member: usize) -> NodeIndex {
        self.ready[member]
    }

    /// All nodes of a member: its apply, its stages and its health.
    pub fn nodes_of(&self, member: usize) -> impl Iterator<Item = NodeIndex> + use<> {
        let last = self.ready[member]
            .index()
            .max(self.applied[member].index() + self.members[member].profile.stages.len());
        (self.applied[member].index()..=last).map(NodeIndex::new)
    }

    /// How surely Argo CD waits for the member's health when it awaits its step. None for a kind with no check.
    pub fn gate(&self, member: usize) -> Option<Certainty> {
        let Member {
            resource,
            profile,
            unit,
            ..
        } = &self.members[member];
        let owner = &self.world.units[*unit];
        if owner.layout == Layout::Generated {
            let is_rolling = owner
                .owner
                .as_ref()
                .is_some_and(|set| !rolling::steps(set).is_empty());
            return Some(if is_rolling && *unit == self.index {
                Certainty::Certain
            } else {
                Certainty::Passing
            });
        }
        match self.world.has_custom_health(&resource.key) {
            Some(true) => Some(Certainty::Certain),
            Some(false) if is_application(&resource.key) => Some(Certainty::Passing),
            None if is_application(&resource.key) => Some(Certainty::Likely),
            _ => profile
                .has_health_check(self.version)
                .then_some(Certainty::Certain),
        }
    }

    /// False for a stage that goes on beside its member's health.
    pub fn holds_health(&self, node: NodeIndex) -> bool {
        match self.graph[node] {
            Node::Milestone { member, stage } => {
                self.members[member as usize].profile.stages[stage as usize].holds_health
            }
            _ => true,
        }
    }

    pub fn is_checked(&self, member: usize) -> bool {
        self.gate(member) >= Some(Certainty::Likely)
    }

    /// Whether the member is the controller that runs this very sync, or another part of that Argo CD.
    pub fn is_own_component(&self, member: usize, component: ArgoProgram) -> bool {
        let profile = self.members[member].profile;
        self.manages_itself
            && self.members[member].task == member
            && profile.runs(component)
            && profile.pod_stage.is_some()
    }

    /// Whether an unknown kind passes the validation that precedes the first step.
    pub fn skips_dry_run(&self, member: usize) -> bool {
        self.members[member].directives.options.skip_dry_run
            || (self.unit.options().skip_dry_run && self.version >= Version(3, 1, 0))
    }
}

fn members<'w>(world: &World<'w>, index: usize) -> Vec<Member<'w>> {
    let mut members: Vec<Member> = Vec::with_capacity(world.units[index].resources.len());
    let mut pending = std::collections::VecDeque::from([(index, None::<usize>)]);
    while let Some((unit, parent)) = pending.pop_front() {
        let first = members.len();
        for Entry {
            resource, profile, ..
        } in world.unit_entries(unit)
        {
            let task = parent.map_or(members.len(), |parent| members[parent].task);
            members.push(Member {
                resource,
                profile,
                directives: profile.directives,
                unit,
                task,
                parent,
                is_pruned: false,
            });
        }
        let children = world.units[unit]
            .children
            .iter()
            .map(|&(resource, child)| (child, first + resource));
        let applied = children.filter(|&(_, parent)| members[parent].directives.phase().is_some());
        pending.extend(applied.map(|(child, parent)| (child, Some(parent))));
    }
    let unit = &world.units[index];
    if let Some(set) = unit.owner.as_ref().filter(|owner| is_set(&owner.written)) {
        let steps = rolling::steps(set);
        for member in &mut members[..unit.resources.len()] {
            let first_step = rolling::steps_selecting(&steps, &member.resource.labels())
                .first()
                .copied();
            member.directives = Directives::read(|_| None);
            member.directives.wave = first_step.unwrap_or(steps.len()) as i64 + 1;
        }
    }
    // CRDs are not tracked, so they are never pruned; an object that moved to another unit is taken over.
    for key in unit
        .previous
        .iter()
        .filter(|key| !key.is_crd() && unit.layout != Layout::Generated && !unit.is_partial)
    {
        let is_kept = Resource::find(&unit.resources, key).is_some()
            || (world.units.len() > 1
                && world.all().get(key).is_some_and(|entry| {
                    entry.id != index && world.units[entry.id].owner.is_some()
                }));
        if let Some(Entry {
            resource, profile, ..
        }) = world.live.get(key).filter(|_| !is_kept)
            && !profile.directives.is_hook
            && profile.directives.phase() == Some(Phase::Sync)
        {
            let (directives, task) = (profile.directives, members.len());
            members.push(Member {
                resource,
                profile,
                directives,
                unit: index,
                task,
                parent: None,
                is_pruned: true,
            });
        }
    }
    members
}
