//! A unit's graph together with one order of its steps.

use crate::argo::Phase;
use crate::facts::Need;
use crate::graph::{self, Graph, MemberId, Members, Schedule, Step};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};
use crate::world::World;

/// What simulations and rules look at. A fix is tried by pairing the same members with another schedule.
#[derive(Clone, Copy)]
pub struct ScheduledUnit<'a> {
    pub world: &'a World<'a>,
    pub members: &'a Members<'a>,
    pub graph: &'a Graph<'a>,
    pub schedule: &'a Schedule,
}

/// A need, and the member that has it and so waits for it.
#[derive(Clone, Copy)]
pub struct MemberNeed<'a> {
    pub member: MemberId,
    pub need: &'a Need,
}

impl<'a> ScheduledUnit<'a> {
    /// Links the members in this order, and gives `work` the result.
    pub fn with<T>(
        members: &Members,
        schedule: &Schedule,
        work: impl FnOnce(ScheduledUnit) -> T,
    ) -> T {
        let graph = graph::link(graph::Scope::Unit(members, schedule));
        work(ScheduledUnit {
            world: members.world,
            members,
            graph: &graph,
            schedule,
        })
    }

    pub fn key(self, member: MemberId) -> Key {
        self.members.key(member)
    }

    pub fn resource(self, member: MemberId) -> &'a Resource {
        self.members[member].resource
    }

    /// The member whose task brings this one about.
    pub fn task(self, member: MemberId) -> MemberId {
        self.members[member].task
    }

    pub fn step(self, member: MemberId) -> &'a Step {
        &self.schedule.steps[self.schedule.step_of(member)]
    }

    pub fn phase(self, member: MemberId) -> Phase {
        self.step(member).phase
    }

    /// Whether the sync goes on only once this member's task is healthy, if its kind has a health check.
    pub fn is_awaited(self, member: MemberId) -> bool {
        let Some(step) = self.schedule.steps.get(self.schedule.step_of(member)) else {
            return false;
        };
        step.awaits.includes(&self.members[self.task(member)])
    }

    /// Whether the sync surely or probably waits for the member to be healthy.
    pub fn is_gate(self, member: MemberId) -> bool {
        self.members.is_checked(member) && self.is_awaited(member)
    }

    /// Whether the API server has accepted `first` by the time `second` is sent.
    pub fn applies_before(self, first: MemberId, second: MemberId) -> bool {
        self.schedule.applies_before(self.members, first, second)
    }

    /// Whether the member is this part of the Argo CD that runs the sync, and goes down before its successor is up.
    pub fn interrupts(self, member: MemberId, program: ArgoProgram) -> bool {
        self.members.is_own_program(member, program) && self.members.stops_before_successor(member)
    }

    pub fn degrades(self, MemberNeed { member, need }: MemberNeed) -> bool {
        self.members.degrades(member, need)
    }
}
