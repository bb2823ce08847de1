//! Needs that are met in time only if a supplier is quick, because nothing in the sync waits between the two.

use std::cmp::{Ordering, Reverse};

use indexmap::IndexMap;

use super::propagation::SimulationMode;
use super::scheduled_unit::{MemberNeed, ScheduledUnit};
use super::simulation::simulate;
use crate::confidence::Confidence;
use crate::facts::Via;
use crate::graph::{MemberId, Vertex, VertexId};
use crate::knowledge::schema::ArgoProgram;

/// What starts in the same wave is there well within this time.
const SAFE_DEADLINE_SECONDS: i64 = 300;

/// What it costs to lose a race, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    PodRetries,
    SyncRetries,
    /// A Job may reach its deadline while it waits.
    JobDeadline,
    /// A container starts without an optional value.
    StartsWithout,
    SyncFails,
    RepoServerDown,
    ControllerDown,
}

/// A member that races with a supplier.
#[derive(Clone, Copy)]
pub struct Racer<'a> {
    pub waiter: MemberNeed<'a>,
    pub loss: Loss,
}

/// One supplier of one thing, and the members that do not wait for it.
pub struct Race<'a> {
    pub supplier: MemberId,
    /// Never empty. The one with the worst loss comes first.
    pub racers: Vec<Racer<'a>>,
}

impl<'a> Race<'a> {
    pub fn worst(&self) -> Racer<'a> {
        self.racers[0]
    }

    /// How the supplier's step compares with that of the worst racer.
    pub fn supplier_position(&self, unit: ScheduledUnit) -> Ordering {
        let own = unit.schedule.step_of(self.worst().waiter.member);
        unit.schedule.step_of(self.supplier).cmp(&own)
    }
}

/// One race for each supplier and each thing that it delivers with nothing waiting for it.
pub fn races(unit: ScheduledUnit) -> Vec<Race> {
    let simulation = simulate(unit, SimulationMode::with_live(Confidence::Likely));
    let mut by_cause: IndexMap<_, Vec<Racer>> = IndexMap::new();
    for member in unit.members.own() {
        if member.facts.has_idle_pods() {
            continue;
        }
        for linked in unit.graph.needs_of(member.id) {
            let need = linked.need;
            let waiter = MemberNeed {
                member: member.id,
                need,
            };
            let Some(loss) = loss(unit, waiter, unit.graph.vertices[linked.at]) else {
                continue;
            };
            let racer = Racer { waiter, loss };
            let mut suppliers = simulation.suppliers(linked.provider).into_iter();
            if let Some(supplier) =
                suppliers.find_map(|vertex| unawaited_supplier(unit, racer, vertex))
            {
                let cause = (need.fact.topic(), supplier);
                by_cause.entry(cause).or_default().push(racer);
            }
        }
    }
    let mut races = Vec::new();
    for ((_, supplier), mut racers) in by_cause {
        racers.sort_by_key(|racer| (Reverse(racer.loss), racer.waiter.member));
        racers.dedup_by_key(|racer| racer.waiter.member);
        races.push(Race { supplier, racers });
    }
    races
}

/// What happens if the need of the vertex `at` is met a little late. None if nothing does.
fn loss(unit: ScheduledUnit, waiter: MemberNeed, at: Vertex) -> Option<Loss> {
    let MemberNeed { member, need } = waiter;
    let stops_pod = need.confidence == Confidence::Certain
        && matches!(at, Vertex::Milestone(..))
        && need.via != Via::Webhook;
    if stops_pod && unit.interrupts(member, ArgoProgram::ApplicationController) {
        return Some(Loss::ControllerDown);
    }
    if stops_pod && unit.interrupts(member, ArgoProgram::RepoServer) {
        return Some(Loss::RepoServerDown);
    }
    if need.via == Via::Env && need.confidence == Confidence::Optional {
        return Some(Loss::StartsWithout);
    }
    let fails_attempt =
        matches!(at, Vertex::Applied(_)) || (unit.degrades(waiter) && unit.is_gate(member));
    if fails_attempt {
        let application = unit.members.unit.application();
        let never_retries = application.is_some_and(|application| application.never_retries());
        return Some(if never_retries {
            Loss::SyncFails
        } else {
            Loss::SyncRetries
        });
    }
    let deadline = unit.resource(member).at("spec.activeDeadlineSeconds").int();
    let is_short = deadline.is_some_and(|seconds| seconds < SAFE_DEADLINE_SECONDS);
    match need.via {
        Via::Env | Via::Volume if is_short => Some(Loss::JobDeadline),
        Via::Env | Via::Volume | Via::PullSecret => Some(Loss::PodRetries),
        _ => None,
    }
}

/// The member behind `vertex`, if the sync does not make sure that it has delivered before the racer needs it.
fn unawaited_supplier(unit: ScheduledUnit, racer: Racer, vertex: VertexId) -> Option<MemberId> {
    let consumer = racer.waiter.member;
    let supplier = unit.graph.vertices[vertex].member()?;
    if supplier == consumer {
        return None;
    }
    let task = unit.task(supplier);
    let delivers_by_apply =
        task == supplier && matches!(unit.graph.vertices[vertex], Vertex::Applied(_));
    let own_step = unit.schedule.step_of(consumer);
    let position = unit.schedule.step_of(supplier).cmp(&own_step);
    let is_race = match (position, delivers_by_apply) {
        (Ordering::Less, false) => !(unit.graph.holds_health(vertex) && unit.is_gate(task)),
        (Ordering::Equal, false) => true,
        // The moment between two applies matters only if an attempt fails in it, or a part of Argo CD is down.
        (Ordering::Equal, true) => {
            let is_urgent = racer.loss == Loss::SyncRetries || racer.loss >= Loss::SyncFails;
            is_urgent && !unit.applies_before(supplier, consumer)
        }
        // Any other need on a later step is a stall.
        (Ordering::Greater, false) => racer.loss == Loss::StartsWithout,
        (Ordering::Less | Ordering::Greater, true) => false,
    };
    is_race.then_some(supplier)
}
