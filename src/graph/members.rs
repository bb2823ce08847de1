//! The members of one unit's sync: its own resources, those of the Applications below it, and what it prunes.

use indexmap::IndexMap;
use typed_index_collections::TiVec;

use super::member_set::{Member, MemberId, MemberSet, with_descendants};
use crate::argo::{Directives, SyncOptions, Unit, UnitId, annotation, rolling, values};
use crate::changes::Fate;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};
use crate::world::World;
use crate::yaml::Node;

/// All members of one unit's sync, and the Argo CD that runs it.
pub struct Members<'w> {
    pub unit_id: UnitId,
    pub unit: &'w Unit,
    /// The unit holds the application controller that syncs it.
    pub manages_itself: bool,
    /// The unit's resources in its own order, then those of the Applications below it, then prunes.
    set: MemberSet<'w>,
}

impl<'w> std::ops::Deref for Members<'w> {
    type Target = MemberSet<'w>;

    fn deref(&self) -> &MemberSet<'w> {
        &self.set
    }
}

impl<'w> Members<'w> {
    /// `amended` replaces the directives of some of the unit's own members.
    pub fn of(world: &'w World<'w>, unit_id: UnitId, amended: &[(MemberId, Directives)]) -> Self {
        let unit = &world.units[unit_id];
        let mut list = with_descendants(world, &[unit_id]);
        if unit.application_set().is_some() {
            let steps = world.argo.rolling_steps(unit_id);
            use_steps_as_waves(&steps, &mut list.raw[..unit.resources.len()]);
        }
        add_prunes(world, unit_id, &mut list);
        for &(member, directives) in amended {
            list[member].directives = directives;
        }
        Self {
            unit_id,
            unit,
            manages_itself: world.argo.manages_itself(unit_id),
            set: MemberSet::new(
                world,
                list,
                world.argo.version(unit_id),
                unit.resources.len(),
            ),
        }
    }

    /// The unit's own members, also those that no sync applies.
    pub fn written(&self) -> &[Member<'w>] {
        &self.list.raw[..self.own_count]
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

    /// The pruned members that are really deleted, because neither their Application nor they themselves forbid it.
    pub fn deleted(&self) -> IndexMap<Key, MemberId> {
        let deleted = self
            .pruned()
            .filter(|member| self.world.changes.fate(&member.key()) == Some(Fate::Deleted));
        deleted.map(|member| (member.key(), member.id)).collect()
    }

    /// The unit's own applied member with this key.
    pub fn find(&self, key: &Key) -> Option<MemberId> {
        let mut ids = self.catalog.with_key(key).map(|entry| entry.id);
        ids.find(|&id| self.is_own(id))
    }

    /// The member's sync options, with those that it takes from its live copy and from the unit's Application.
    pub fn options(&self, id: MemberId) -> SyncOptions {
        let member = &self[id];
        let old = self.live_copy(&member.key());
        let own = member.directives.options;
        let changed = old.filter(|old| !old.is_copy_of(member.resource));
        let live = changed.map(|old| Directives::of(old.annotations()).options);
        own.in_force(live.unwrap_or_default(), self.unit.options(), self.version)
    }

    pub fn live_copy(&self, key: &Key) -> Option<&'w Resource> {
        self.world.live_copy(self.unit_id, key)
    }

    /// Whether Argo CD has the API server work out what an apply would change.
    pub fn has_server_diff(&self) -> bool {
        let written = self.unit.kind.owner().map_or("", |owner| {
            owner.annotations().get(annotation::COMPARE_OPTIONS).str()
        });
        let own = values(written).find_map(|option| option.strip_prefix("ServerSideDiff="));
        own.or(self.world.argo.parameter("controller.diff.server.side")) == Some("true")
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
        let replicas = resource.replicas();
        let unavailable = resource.at("spec.strategy.rollingUpdate.maxUnavailable");
        let may_lose_all =
            unavailable.is("100%") || unavailable.int().is_some_and(|count| count >= replicas);
        is_recreated
            || rolls_in_place
            || may_lose_all
            || resource.at("spec.strategy.type").is("Recreate")
    }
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
    for old in world.changes.pruned(unit_id) {
        let mut member = Member::new(list.next_key(), unit_id, *old);
        member.is_pruned = true;
        if world.units[unit_id].application_set().is_some() {
            // An ApplicationSet deletes at once, whatever the steps say.
            member.directives = Directives::read(|_| None);
            member.directives.wave = 1;
        }
        list.push(member);
    }
}
