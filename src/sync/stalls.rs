//! Finds each gate of one unit that a simulation leaves shut.

use foldhash::HashSet;

use super::causes::{Cause, CauseSearch, LateInput, Playback, Stall};
use super::propagation::{Moment, Propagation, SimulationMode};
use super::scheduled_unit::{MemberNeed, ScheduledUnit};
use super::simulation::{moment_of, simulate};
use crate::confidence::Confidence;
use crate::facts::Via;
use crate::graph::{MemberId, StepId, VertexId};

/// One stall for each root cause, the most certain ones first.
pub fn stalls(unit: ScheduledUnit) -> Vec<Stall> {
    let search = |mode| {
        let propagation = simulate(unit, mode);
        UnitSync { unit, propagation }.stalls()
    };
    // This simulation counts the most needs and has nothing live. If it shows no stall, none of the others does.
    if search(SimulationMode::on_empty_cluster(Confidence::Possible)).is_empty() {
        return Vec::new();
    }
    let confidences = [
        Confidence::Certain,
        Confidence::Likely,
        Confidence::Possible,
    ];
    let mut modes = Vec::from(confidences.map(SimulationMode::with_live));
    if unit.world.has_live() {
        modes.push(SimulationMode::on_empty_cluster(Confidence::Likely));
    }
    let mut seen = HashSet::default();
    let all = modes.into_iter().flat_map(search);
    all.filter(|stall| seen.insert(stall.cause)).collect()
}

struct UnitSync<'a> {
    unit: ScheduledUnit<'a>,
    propagation: Propagation<'a>,
}

impl<'a> UnitSync<'a> {
    fn stalls(&self) -> Vec<Stall<'a>> {
        let unit = self.unit;
        let mut search = CauseSearch::new(self);
        // Earlier steps go first. What is late for a later step is late for them too, so no vertex is visited twice.
        for task in unit.schedule.tasks() {
            if unit.members.is_own(task.member)
                && let Some((vertex, step)) = self.shut_gate(task.member)
            {
                search.explore(LateInput::new(vertex, None), moment_of(step));
            }
        }
        let stalls = search.into_stalls();
        stalls
            .filter(|stall| !is_within_one_child(unit, stall))
            .collect()
    }

    fn has_health_check(&self, member: MemberId) -> bool {
        self.unit.members.health_check(member) >= Some(self.propagation.mode.weakest)
    }

    /// The first deadline that the member misses: to be healthy in its step, to be applied, or ever to be healthy.
    fn shut_gate(&self, member: MemberId) -> Option<(VertexId, StepId)> {
        let unit = self.unit;
        let step = unit.schedule.step_of(member);
        let ready = unit.graph.ready(member);
        let is_checked = self.has_health_check(member);
        let deadlines = [
            (is_checked && unit.is_awaited(member)).then_some((ready, step)),
            Some((unit.graph.applied(member), step)),
            // Nothing waits for the last step, but what can never be healthy there never works.
            (is_checked && !unit.key(member).is_claim()).then_some((ready, unit.schedule.end())),
        ];
        let mut deadlines = deadlines.into_iter().flatten();
        deadlines.find(|&(vertex, step)| !self.propagation.is_true_by(vertex, moment_of(step)))
    }
}

impl<'a> Playback<'a> for UnitSync<'a> {
    fn propagation(&self) -> &Propagation<'a> {
        &self.propagation
    }

    fn holdup(&self, _: VertexId) -> Option<LateInput<'a>> {
        None
    }

    fn cause_at(&self, input: VertexId, _: MemberNeed, deadline: Moment) -> Option<Cause> {
        let member = self.propagation.vertex(input).member()?;
        (moment_of(self.unit.schedule.step_of(member)) > deadline).then_some(Cause::Late(member))
    }

    fn stops_sync(&self, waiter: MemberNeed, vertex: VertexId) -> bool {
        let is_gate = self.has_health_check(waiter.member) && self.unit.is_awaited(waiter.member);
        let is_refused = matches!(waiter.need.via, Via::Apply | Via::Webhook);
        is_refused || (is_gate && self.unit.graph.holds_health(vertex))
    }
}

/// Whether the stall lies wholly inside one child Application, whose own unit reports it.
fn is_within_one_child(unit: ScheduledUnit, stall: &Stall) -> bool {
    let child = unit.task(stall.victim().member);
    let is_in_child = |waiter: &MemberNeed| {
        !unit.members.is_own(waiter.member) && unit.task(waiter.member) == child
    };
    !matches!(stall.cause, Cause::Late(_)) && stall.chain.iter().all(is_in_child)
}
