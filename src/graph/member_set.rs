//! The objects that take part in one sync or in a rebuild: those of the top units, and of the Applications below them.

use std::collections::VecDeque;
use std::ops::Index;

use typed_index_collections::TiVec;

use crate::argo::application::is_application;
use crate::argo::{Directives, ResourceId, UnitId, Version};
use crate::confidence::Confidence;
use crate::facts::{Catalog, Entry, Fact, Need, ResourceFacts, Via};
use crate::ids::define_id;
use crate::kube::{Key, KindKey, Object, Resource};
use crate::world::health::Behaviour;
use crate::world::{Supply, Way, World};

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
    /// A member that the unit's sync applies by a task of its own.
    pub(super) fn new<Id>(id: MemberId, unit: UnitId, entry: Entry<'w, Id>) -> Self {
        Self {
            id,
            resource: entry.resource,
            facts: entry.facts,
            directives: entry.facts.directives,
            unit,
            task: id,
            parent: None,
            is_pruned: false,
        }
    }
    pub fn key(&self) -> Key {
        self.resource.key
    }

    pub fn entry(&self) -> Entry<'w, MemberId> {
        Entry::new(self.id, self.resource, self.facts)
    }

    /// Its entry as the world knows it.
    pub fn world_entry(&self) -> Entry<'w, UnitId> {
        Entry::new(self.unit, self.resource, self.facts)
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

pub struct MemberSet<'w> {
    pub world: &'w World<'w>,
    /// The release of Argo CD that syncs them.
    pub version: Version,
    /// The members that are applied.
    pub catalog: Catalog<'w, MemberId>,
    pub(super) list: TiVec<MemberId, Member<'w>>,
    /// How many of the first members are the own resources of the unit whose sync this is.
    pub(super) own_count: usize,
}

impl<'w> Index<MemberId> for MemberSet<'w> {
    type Output = Member<'w>;

    fn index(&self, id: MemberId) -> &Member<'w> {
        &self.list[id]
    }
}

impl<'w> MemberSet<'w> {
    pub(super) fn new(
        world: &'w World<'w>,
        list: TiVec<MemberId, Member<'w>>,
        version: Version,
        own_count: usize,
    ) -> Self {
        let applied = list.iter().filter(|member| member.is_applied());
        Self {
            world,
            version,
            catalog: Catalog::new(applied.map(Member::entry)),
            list,
            own_count,
        }
    }

    /// The members of a rebuild that starts with these units.
    pub fn of_rebuild(world: &'w World<'w>, roots: &[UnitId]) -> Self {
        let list = with_descendants(world, roots);
        Self::new(world, list, world.argo.common_version(), 0)
    }

    pub fn is_own(&self, id: MemberId) -> bool {
        usize::from(id) < self.own_count
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Member<'w>> {
        self.list.iter()
    }

    pub fn applied(&self) -> impl Iterator<Item = &Member<'w>> {
        self.iter().filter(|member| member.is_applied())
    }

    pub fn pruned(&self) -> impl Iterator<Item = &Member<'w>> {
        self.iter().filter(|member| member.is_pruned)
    }

    pub fn key(&self, id: MemberId) -> Key {
        self[id].key()
    }

    /// How surely Argo CD waits for the member's health when it awaits its step. None for a kind with no check.
    pub fn health_check(&self, id: MemberId) -> Option<Confidence> {
        let member = &self[id];
        if self.world.units[member.unit].application_set().is_some() {
            let is_rolled_out =
                self.is_own(id) && !self.world.argo.rolling_steps(member.unit).is_empty();
            return Some(if is_rolled_out {
                Confidence::Certain
            } else {
                Confidence::Possible
            });
        }
        let key = member.key();
        let has_own_check = member.facts.has_health_check(self.version);
        let settings = self.world.argo.settings.as_ref();
        let is_assumed = settings.is_some_and(|settings| settings.is_assumed);
        let health = member.facts.health;
        match self.world.argo.has_custom_health(&key) {
            Some(true) => match self.world.argo.custom_health(member.resource)? {
                Behaviour::Open => is_application(&key).then_some(Confidence::Possible),
                Behaviour::HealthyAtFirst => Some(Confidence::Likely),
                _ => Some(Confidence::certain_if(has_own_check || !is_assumed)),
            },
            Some(false) if is_application(&key) => Some(Confidence::Possible),
            None if is_application(&key) => Some(Confidence::Likely),
            _ if has_own_check => Some(Confidence::certain_if(!health?.healthy_at_first)),
            _ => None,
        }
    }

    /// Whether Argo CD surely or probably checks the member's health.
    pub fn is_checked(&self, id: MemberId) -> bool {
        self.health_check(id) >= Some(Confidence::Likely)
    }

    /// Whether the member turns Degraded while this need is unmet. One moment of that fails an attempt.
    pub fn degrades(&self, id: MemberId, need: &Need) -> bool {
        let member = &self[id];
        // Without its controller, nothing sets the status that would make it Degraded.
        let is_seen_by_controller =
            need.via == Via::Field && !matches!(need.fact, Fact::ControllerRunning(_));
        let by_default = || member.facts.health.is_some_and(|health| health.degrades);
        is_seen_by_controller
            && self
                .world
                .argo
                .custom_health(member.resource)
                .map_or_else(by_default, |own| own == Behaviour::Degrades)
    }

    /// Whether some source of the unit that holds the member was not read.
    pub fn has_unread_siblings(&self, id: MemberId) -> bool {
        self.world.units[self[id].unit].is_partial
    }

    /// Whether the unit has an applied member with this key.
    pub(super) fn unit_holds(&self, unit: UnitId, key: &Key) -> bool {
        let mut copies = self.catalog.with_key(key);
        copies.any(|copy| self[copy.id].unit == unit)
    }

    /// Whether the CRD of a kind comes, or is taken to come, from outside this sync too.
    pub fn is_defined_elsewhere(&self, kind: KindKey) -> bool {
        let is_member = |owner: &Object| {
            let mut of_kind = self.catalog.of_kind(owner.written.kind_key());
            of_kind.any(|entry| entry.key().name == owner.written.name)
        };
        let supplies = self.world.supplies(Fact::KindServed(kind));
        let mut known = supplies.take_while(|supply| supply.is_known());
        known.any(|supply| match supply {
            Supply::Unit(crd, Way::Written) => !self.unit_holds(crd.id, &crd.key()),
            Supply::StandIn(stand_in) => !stand_in.owner.as_ref().is_some_and(is_member),
            _ => false,
        })
    }

    /// Whether a member of an unknown kind passes the validation that precedes the first step.
    pub fn skips_dry_run(&self, id: MemberId) -> bool {
        self[id].directives.options.skip_dry_run
            || (self.version.inherits_skip_dry_run()
                && self.world.units[self[id].unit].options().skip_dry_run)
    }
}

/// The resources of the top units, and then level by level those of the Applications that they apply.
pub(super) fn with_descendants<'w>(
    world: &World<'w>,
    tops: &[UnitId],
) -> TiVec<MemberId, Member<'w>> {
    let mut list: TiVec<MemberId, Member> = TiVec::new();
    let mut pending: VecDeque<(UnitId, Option<MemberId>)> =
        tops.iter().map(|&top| (top, None)).collect();
    while let Some((unit, parent)) = pending.pop_front() {
        let first = list.len();
        for entry in world.unit_entries(unit) {
            let mut member = Member::new(list.next_key(), unit, entry);
            if let Some(parent) = parent {
                member.parent = Some(parent);
                member.task = list[parent].task;
            }
            list.push(member);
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
