//! What a graph is for, and so what is known of the order of its members.

use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::members::Members;
use crate::graph::schedule::Schedule;

#[derive(Clone, Copy)]
pub enum Scope<'w> {
    /// The sync of one unit, in one order.
    Unit(&'w Members<'w>, &'w Schedule),
    /// All Applications together. Only playing their syncs shows the order.
    Cluster(&'w MemberSet<'w>),
}

impl<'w> Scope<'w> {
    pub(super) fn members(self) -> &'w MemberSet<'w> {
        match self {
            Self::Unit(members, _) => members,
            Self::Cluster(members) => members,
        }
    }

    pub(super) fn schedule(self) -> Option<&'w Schedule> {
        match self {
            Self::Unit(_, schedule) => Some(schedule),
            Self::Cluster(_) => None,
        }
    }

    pub(super) fn earliest(self, members: impl Iterator<Item = MemberId>) -> Option<MemberId> {
        members.min_by_key(|&member| self.schedule().map(|schedule| schedule.place_of(member)))
    }

    /// Whether a workload is there before a NetworkPolicy. In a rebuild, that is for each unit's own sync to judge.
    pub(super) fn starts_before(self, workload: MemberId, policy: MemberId) -> bool {
        self.schedule()
            .is_none_or(|schedule| schedule.applies_before(self.members(), workload, policy))
    }
}
