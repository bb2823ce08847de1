//! Which rule a race falls under, and how grave it is.

use crate::checks::grade::Impact;
use crate::checks::rule::Rule;
use crate::facts::Via;
use crate::sync::{Loss, Race, ScheduledUnit};

pub fn rule(unit: ScheduledUnit, race: &Race) -> Rule {
    let worst = race.worst();
    match worst.loss {
        Loss::ControllerDown => Rule::ControllerLockout,
        Loss::RepoServerDown => Rule::RepoServerOutage,
        _ if worst.waiter.need.via == Via::Webhook => Rule::WebhookNotReady,
        _ if race.supplier_position(unit).is_lt() => Rule::UnawaitedProducer,
        _ => Rule::MissingSyncWave,
    }
}

pub fn impact(unit: ScheduledUnit, race: &Race) -> Impact {
    match race.worst().loss {
        Loss::ControllerDown => Impact::LocksOut,
        Loss::PodRetries | Loss::SyncRetries => Impact::HealsItself,
        Loss::StartsWithout if may_be_meant(unit, race) => Impact::Harmless,
        Loss::StartsWithout | Loss::JobDeadline | Loss::SyncFails | Loss::RepoServerDown => {
            Impact::Disrupts
        }
    }
}

/// An optional value that the author puts later, or that Argo CD itself writes, is one that a first start can lack.
fn may_be_meant(unit: ScheduledUnit, race: &Race) -> bool {
    race.supplier_position(unit).is_gt()
        || unit.members[race.supplier].facts.argo_container.is_some()
}
