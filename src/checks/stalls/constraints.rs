//! What must change for a stall to go away, in the terms that the fix planner takes.

use super::classify::ClassifiedStall;
use crate::argo::{Phase, annotation};
use crate::checks::finding::{Order, Repair, Risk};
use crate::checks::rule::Rule;
use crate::checks::rules::duplicate_resource;
use crate::facts::{Fact, Via};
use crate::graph::{MemberId, kind_rank};
use crate::kube::Resource;
use crate::sync::{Cause, ScheduledUnit, Stall};

#[derive(Clone, Copy)]
pub enum Approach<'a> {
    /// The supplier needs an earlier wave. Unless `is_strict`, the victim's own is early enough.
    Waves { is_strict: bool },
    /// The supplier is in a later phase, so a hook must move into the Sync phase.
    Phases,
    /// The two are Applications of one RollingSync, whose steps must change.
    RollingSteps,
    /// This copy of the supplier is a hook that would come in time, but a later copy replaces it.
    RenameHookCopy(&'a Resource),
    /// This webhook configuration must come after its own backend.
    DelayWebhook(MemberId),
    /// No order helps.
    None,
}

/// How to end a stall, with the parts of that which the fix planner can carry out.
pub struct Remedy<'a> {
    pub approach: Approach<'a>,
    pub orders: Vec<Order>,
    pub repairs: Vec<Repair>,
}

impl<'a> Remedy<'a> {
    /// A remedy with no orders and no repairs. Unless some are added, only a person can carry it out.
    fn new(approach: Approach<'a>) -> Self {
        Self {
            approach,
            orders: Vec::new(),
            repairs: Vec::new(),
        }
    }
}

pub fn remedy<'a>(unit: ScheduledUnit<'a>, classified: &ClassifiedStall) -> Remedy<'a> {
    let stall = &classified.stall;
    let supplier = match stall.cause {
        Cause::Late(supplier) => supplier,
        Cause::Cycle(_) => {
            return delay_webhook(unit, stall).unwrap_or(Remedy::new(Approach::None));
        }
        Cause::Unmet(_) => return Remedy::new(Approach::None),
    };
    if let Some(copy) = duplicate_resource::shadowed_hook(unit, supplier) {
        Remedy::new(Approach::RenameHookCopy(copy))
    } else if !unit.members.unit.kind.is_synced() {
        Remedy::new(Approach::RollingSteps)
    } else if unit.phase(stall.victim().member) == unit.phase(supplier) {
        move_waves(unit, classified, supplier)
    } else {
        move_hooks(unit, [stall.victim().member, supplier])
    }
}

fn move_waves<'a>(
    unit: ScheduledUnit,
    classified: &ClassifiedStall,
    supplier: MemberId,
) -> Remedy<'a> {
    let stall = &classified.stall;
    let is_strict = cannot_wait(unit, classified) && !comes_first_in_a_wave(unit, stall, supplier);
    let mut remedy = Remedy::new(Approach::Waves { is_strict });
    for waiter in stall.chain.iter().chain(&stall.others) {
        if unit.schedule.is_in_earlier_step(waiter.member, supplier) {
            let is_victim = waiter.member == stall.victim().member;
            let order = Order::between(unit, supplier, waiter.member, is_strict && is_victim);
            remedy.orders.extend(order);
        }
    }
    remedy
}

/// Whether the victim fails if its need is met a moment late. A pod that is only starting just waits.
fn cannot_wait(unit: ScheduledUnit, ClassifiedStall { stall, rule, .. }: &ClassifiedStall) -> bool {
    let via = stall.last().need.via;
    let is_refused_pod = unit.key(stall.victim().member).kind == "Pod" && via == Via::PodSpec;
    matches!(rule, Rule::ControllerLockout | Rule::WebhookNotReady)
        || via == Via::Apply
        || is_refused_pod
        || unit.degrades(stall.victim())
}

/// Whether the order of kinds within one wave is enough to meet the need before the victim is applied.
fn comes_first_in_a_wave(unit: ScheduledUnit, stall: &Stall, supplier: MemberId) -> bool {
    let source = unit.key(supplier);
    let is_met_by_apply = match stall.last().need.fact {
        Fact::Ready(_) => false,
        Fact::HasRole(_) | Fact::Permitted(..) | Fact::ReachesApi(_) | Fact::Reaches(_) => true,
        other => other.object() == Some(source),
    };
    is_met_by_apply && kind_rank(&source) < kind_rank(&unit.key(stall.victim().member))
}

fn move_hooks<'a>(unit: ScheduledUnit, members: [MemberId; 2]) -> Remedy<'a> {
    let mut remedy = Remedy::new(Approach::Phases);
    for task in members.map(|member| unit.task(member)) {
        if unit.phase(task) != Phase::Sync {
            remedy.repairs.push(Repair {
                risk: Some(Risk::ChangesPhase),
                ..Repair::set(&unit.members[task], annotation::HOOK, "Sync")
            });
        }
    }
    remedy
}

/// None for a cycle that does not go through a webhook.
fn delay_webhook<'a>(unit: ScheduledUnit<'a>, stall: &Stall) -> Option<Remedy<'a>> {
    let admission = stall
        .chain
        .iter()
        .find(|waiter| waiter.need.via == Via::Webhook)?;
    let configuration = unit.members.catalog.get(&admission.need.fact.object()?)?;
    let mut remedy = Remedy::new(Approach::DelayWebhook(configuration.id));
    for waiter in &stall.chain {
        let order = Order::between(unit, waiter.member, configuration.id, true);
        remedy.orders.extend(order);
    }
    Some(remedy)
}
