//! The objects that take part in one unit's sync: its own, those of the Applications below it, and what it prunes.

use std::collections::VecDeque;
use std::ops::Index;
use std::sync::LazyLock;

use indexmap::IndexMap;
use typed_index_collections::TiVec;

use super::catalog::{Catalog, Entry};
use super::fact::Certainty;
use super::removals;
use super::resource_facts::ResourceFacts;
use super::world::World;
use crate::argo::application::is_application;
use crate::argo::{Directives, ResourceId, StandIn, SyncOptions, Unit, UnitId, Version, rolling};
use crate::ids::define_id;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, KindKey, Resource};
use crate::yaml::Node;

define_id! {
    /// A member among those of one unit's sync.
    MemberId
}

impl MemberId {
    /// The member of one of the unit's own resources.
    pub fn of_own(resource: ResourceId) -> Self {
        usize::from(resource).into()
    }
}

/// An object that takes part in a unit's sync.
#[derive(Debug)]
pub struct Member<'w> {
    pub id: MemberId,
    pub resource: &'w Resource,
    pub facts: &'w ResourceFacts,
    /// What its annotations say, unless a fix is being tried or the steps of a RollingSync take their place.
    pub directives: Directives,
    /// The unit that holds it.
    pub unit: UnitId,
    /// The member whose task brings it about: itself, or the unit's own Application that it is below.
    pub task: MemberId,
    /// The Application or ApplicationSet that holds it directly.
    pub parent: Option<MemberId>,
    /// It is live and no longer wanted, so its task deletes it.
    pub is_pruned: bool,
}

impl<'w> Member<'w> {
    pub fn key(&self) -> Key {
        self.resource.key
    }

    pub fn entry(&self) -> Entry<'w, MemberId> {
        self.entry_with(self.id)
    }

    /// Its entry as the world knows it.
    pub fn world_entry(&self) -> Entry<'w, UnitId> {
        self.entry_with(self.unit)
    }

    fn entry_with<Id>(&self, id: Id) -> Entry<'w, Id> {
        Entry {
            id,
            resource: self.resource,
            facts: self.facts,
        }
    }

    /// Whether a sync that goes well applies it.
    pub fn is_applied(&self) -> bool {
        !self.is_pruned && self.directives.phase().is_some()
    }

    /// Whether this unit's sync applies or prunes it directly, and not through an Application below.
    pub fn is_task(&self) -> bool {
        self.task == self.id
    }
}

/// All members of one unit's sync, and the Argo CD that runs it.
#[derive(Debug)]
pub struct Members<'w> {
    pub world: &'w World<'w>,
    pub unit_id: UnitId,
    pub unit: &'w Unit,
    pub version: Version,
    /// The unit holds the application controller that syncs it.
    pub manages_itself: bool,
    /// The members that the sync applies.
    pub catalog: Catalog<'w, MemberId>,
    /// The unit's resources in its own order, then those of the Applications below it, then prunes.
    list: TiVec<MemberId, Member<'w>>,
}

impl<'w> Index<MemberId> for Members<'w> {
    type Output = Member<'w>;

    fn index(&self, id: MemberId) -> &Member<'w> {
        &self.list[id]
    }
}

impl<'w> Members<'w> {
    /// `amended` replaces the directives of some of the unit's own members.
    pub fn of(world: &'w World<'w>, unit_id: UnitId, amended: &[(MemberId, Directives)]) -> Self {
        let unit = &world.units[unit_id];
        let mut list = with_descendants(world, &[unit_id]);
        if unit.application_set().is_some() {
            use_steps_as_waves(
                &world.rolling_steps(unit_id),
                &mut list.raw[..unit.resources.len()],
            );
        }
        add_prunes(world, unit_id, &mut list);
        for &(member, directives) in amended {
            list[member].directives = directives;
        }
        let applied = list.iter().filter(|member| member.is_applied());
        Self {
            world,
            unit_id,
            unit,
            version: world.version(unit_id),
            manages_itself: world.manages_itself(unit_id),
            catalog: Catalog::new(applied.map(Member::entry)),
            list,
        }
    }

    /// The members of several units and of all that is below them. They belong to no one sync, so none is its own.
    pub fn of_roots(world: &'w World<'w>, roots: &[UnitId]) -> Self {
        static NO_UNIT: LazyLock<Unit> = LazyLock::new(Unit::default);
        let unit_id = world.units.next_key();
        let list = with_descendants(world, roots);
        let applied = list.iter().filter(|member| member.is_applied());
        Self {
            world,
            unit_id,
            unit: &NO_UNIT,
            version: world.version(unit_id),
            manages_itself: false,
            catalog: Catalog::new(applied.map(Member::entry)),
            list,
        }
    }

    /// Whether they come from [`Self::of_roots`].
    pub fn spans_world(&self) -> bool {
        self.unit_id == self.world.units.next_key()
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Member<'w>> {
        self.list.iter()
    }

    /// The unit's own members, also those that no sync applies.
    pub fn written(&self) -> &[Member<'w>] {
        &self.list.raw[..self.unit.resources.len()]
    }

    /// The members whose annotations the sync reads. An ApplicationSet reads none of what it generates.
    pub fn annotated(&self) -> &[Member<'w>] {
        if self.unit.kind.is_synced() {
            self.written()
        } else {
            &[]
        }
    }

    /// The unit's own members that the sync applies.
    pub fn own(&self) -> impl Iterator<Item = &Member<'w>> {
        self.written().iter().filter(|member| member.is_applied())
    }

    pub fn pruned(&self) -> impl Iterator<Item = &Member<'w>> {
        self.iter().filter(|member| member.is_pruned)
    }

    /// The pruned members that are really deleted, because neither their Application nor they themselves forbid it.
    pub fn deleted(&self) -> IndexMap<Key, MemberId> {
        let deleted = self
            .pruned()
            .filter(|member| removals::deletes(self.unit, member.facts, self.version));
        deleted.map(|member| (member.key(), member.id)).collect()
    }

    pub fn is_own(&self, id: MemberId) -> bool {
        usize::from(id) < self.unit.resources.len()
    }

    /// The unit's own applied member with this key.
    pub fn find(&self, key: &Key) -> Option<MemberId> {
        let mut ids = self.catalog.with_key(key).map(|entry| entry.id);
        ids.find(|&id| self.is_own(id))
    }

    pub fn key(&self, id: MemberId) -> Key {
        self[id].key()
    }

    /// The member's sync options, with those that it takes from its live copy and from the unit's Application.
    pub fn options(&self, id: MemberId) -> SyncOptions {
        let member = &self[id];
        let live = self
            .live_copy(&member.key())
            .map(|old| Directives::of(old.annotations()).options);
        let own = member.directives.options;
        own.in_force(live.unwrap_or_default(), self.unit.options(), self.version)
    }

    /// Where several units hold the key, they are taken to be for different clusters, and only the unit's own copy counts.
    pub fn live_copy(&self, key: &Key) -> Option<&'w Resource> {
        let any = self.world.live_object(key)?.resource;
        let is_only_copy =
            !self.world.is_ambiguous(key) || self.unit.previous.binary_search(key).is_ok();
        Resource::find(&self.unit.own_live_copies, key).or(is_only_copy.then_some(any))
    }

    /// How surely Argo CD waits for the member's health when it awaits its step. None for a kind with no check.
    pub fn health_check(&self, id: MemberId) -> Option<Certainty> {
        let member = &self[id];
        if self.world.units[member.unit].application_set().is_some() {
            let is_rolled_out =
                member.unit == self.unit_id && !self.world.rolling_steps(member.unit).is_empty();
            return Some(if is_rolled_out {
                Certainty::Certain
            } else {
                Certainty::Passing
            });
        }
        let key = member.key();
        match self.world.has_custom_health(&key) {
            Some(true)
                if self
                    .world
                    .settings
                    .as_ref()
                    .is_some_and(|settings| settings.is_assumed)
                    && !member.facts.has_health_check(self.version) =>
            {
                Some(Certainty::Likely)
            }
            Some(true) => Some(Certainty::Certain),
            Some(false) if is_application(&key) => Some(Certainty::Passing),
            None if is_application(&key) => Some(Certainty::Likely),
            _ if !member.facts.has_health_check(self.version) => None,
            _ if member
                .facts
                .health
                .is_some_and(|health| health.healthy_at_first) =>
            {
                Some(Certainty::Likely)
            }
            _ => Some(Certainty::Certain),
        }
    }

    /// Whether Argo CD surely or probably checks the member's health.
    pub fn is_checked(&self, id: MemberId) -> bool {
        self.health_check(id) >= Some(Certainty::Likely)
    }

    /// Whether the member is this part of the very Argo CD that runs the sync.
    pub fn is_own_program(&self, id: MemberId, program: ArgoProgram) -> bool {
        let member = &self[id];
        self.manages_itself
            && member.is_task()
            && member.facts.runs(program)
            && member.facts.starts_pods()
    }

    /// Whether an update stops the member's running pod before its successor is up.
    pub fn stops_before_successor(&self, id: MemberId) -> bool {
        let resource = self[id].resource;
        let options = self.options(id);
        let is_recreated = options.force && options.replace;
        let rolls_in_place = resource.key.kind == "StatefulSet"
            && !resource.at("spec.updateStrategy.type").is("OnDelete");
        let replicas = resource.at("spec.replicas").int().unwrap_or(1);
        let unavailable = resource.at("spec.strategy.rollingUpdate.maxUnavailable");
        let may_lose_all =
            unavailable.is("100%") || unavailable.int().is_some_and(|count| count >= replicas);
        is_recreated
            || rolls_in_place
            || may_lose_all
            || resource.at("spec.strategy.type").is("Recreate")
    }

    /// Whether some source of the unit that holds the member was not read.
    pub fn has_unread_siblings(&self, id: MemberId) -> bool {
        self.world.units[self[id].unit].is_partial
    }

    /// Whether the CRD of a kind comes, or is taken to come, from outside this sync too.
    pub fn is_defined_elsewhere(&self, kind: KindKey) -> bool {
        let world = self.world;
        let by_application = |stand_in: &StandIn| {
            stand_in.owner.as_ref().is_some_and(|owner| {
                self.catalog
                    .of_kind(owner.written.kind_key())
                    .any(|entry| entry.key().name == owner.written.name)
            })
        };
        world.all.definitions(kind).count() > self.catalog.definitions(kind).count()
            || world
                .stand_ins
                .sources
                .iter()
                .any(|stand_in| stand_in.serves(kind) && !by_application(stand_in))
    }

    /// Whether a member of an unknown kind passes the validation that precedes the first step.
    pub fn skips_dry_run(&self, id: MemberId) -> bool {
        self[id].directives.options.skip_dry_run
            || (self.version.inherits_skip_dry_run() && self.unit.options().skip_dry_run)
    }
}

/// The resources of the top units, and then level by level those of the Applications that they apply.
fn with_descendants<'w>(world: &World<'w>, tops: &[UnitId]) -> TiVec<MemberId, Member<'w>> {
    let size = tops
        .iter()
        .map(|&top| world.units[top].resources.len())
        .sum();
    let mut list: TiVec<MemberId, Member> = TiVec::with_capacity(size);
    let mut pending: VecDeque<(UnitId, Option<MemberId>)> =
        tops.iter().map(|&top| (top, None)).collect();
    while let Some((unit, parent)) = pending.pop_front() {
        let first = list.len();
        for Entry {
            resource, facts, ..
        } in world.unit_entries(unit)
        {
            let id = list.next_key();
            list.push(Member {
                id,
                resource,
                facts,
                directives: facts.directives,
                unit,
                task: parent.map_or(id, |parent| list[parent].task),
                parent,
                is_pruned: false,
            });
        }
        for child in &world.units[unit].children {
            let application = MemberId::from(first + usize::from(child.resource));
            if list[application].is_applied() {
                pending.push_back((child.unit, Some(application)));
            }
        }
    }
    list
}

/// An ApplicationSet ignores the annotations of what it generates. The steps of its RollingSync take their place.
fn use_steps_as_waves(steps: &[Node], applications: &mut [Member]) {
    for application in applications {
        let selecting = rolling::steps_selecting(steps, &application.resource.labels());
        let position = selecting.first().copied().unwrap_or(steps.len());
        application.directives = Directives::read(|_| None);
        application.directives.wave = position as i64 + 1;
    }
}

fn add_prunes<'w>(world: &World<'w>, unit_id: UnitId, list: &mut TiVec<MemberId, Member<'w>>) {
    for old in removals::pruned_by(world, unit_id) {
        let id = list.next_key();
        list.push(Member {
            id,
            resource: old.resource,
            facts: old.facts,
            directives: old.facts.directives,
            unit: unit_id,
            task: id,
            parent: None,
            is_pruned: true,
        });
    }
}
