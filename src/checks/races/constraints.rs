//! The waves that would end a race.

use crate::checks::finding::Order;
use crate::sync::{Loss, Race, ScheduledUnit};

/// Whether an earlier wave for the supplier makes the sync wait for what it delivers.
pub fn waves_help(unit: ScheduledUnit, race: &Race) -> bool {
    let is_the_object_itself =
        race.worst().waiter.need.fact.object() == Some(unit.key(race.supplier));
    // A checked supplier that is in an earlier wave already, and still races, is healthy before it delivers.
    let can_become_a_gate =
        unit.members.is_checked(unit.task(race.supplier)) && race.supplier_position(unit).is_ge();
    is_the_object_itself || can_become_a_gate
}

pub fn orders(unit: ScheduledUnit, race: &Race) -> Vec<Order> {
    if !waves_help(unit, race) {
        return Vec::new();
    }
    let mut orders = Vec::new();
    for racer in &race.racers {
        // Beside a graver loss, one that a retry makes good is not worth a new wait.
        if racer.loss > Loss::SyncRetries || racer.loss == race.worst().loss {
            let consumer = racer.waiter.member;
            orders.extend(Order::between(unit, race.supplier, consumer, true));
        }
    }
    orders
}
