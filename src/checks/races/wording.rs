//! What the report says about a race.

use super::constraints::waves_help;
use crate::checks::finding::Finding;
use crate::checks::phrases::{also_needing, needed, needing, providing, when};
use crate::checks::rule::Rule;
use crate::checks::rules::{controller_lockout, repo_server_outage};
use crate::facts::{Fact, wanted};
use crate::sync::{Loss, Race, ScheduledUnit};
use crate::text::listed;

pub fn describe(unit: ScheduledUnit, race: &Race, rule: Rule) -> Finding {
    let waiter = race.worst().waiter;
    let key = unit.key(waiter.member);
    let message = format!("{key} {}, {}", wanted(waiter.need), obstacle(unit, race));
    Finding::new(rule, needing(unit, waiter), message)
        .effect(effect(unit, race))
        .help(help(unit, race))
        .related(needed(unit, waiter.need))
        .related([providing(unit, race.supplier, waiter.need.fact.topic())])
        .related(
            race.racers[1..]
                .iter()
                .map(|racer| also_needing(unit, racer.waiter)),
        )
}

/// The second half of the message, which says why the need may be unmet.
fn obstacle(unit: ScheduledUnit, race: &Race) -> String {
    let supplier = &unit.members[race.supplier];
    if !supplier.is_task() {
        return format!(
            "and nothing waits for {} to provide it",
            unit.key(supplier.task)
        );
    }
    let producer = supplier.key();
    let position = race.supplier_position(unit);
    match race.worst().waiter.need.fact {
        Fact::Exists(key) | Fact::HasKey(key, _) if key == producer => {
            format!("which is applied after it in {}", when(unit, race.supplier))
        }
        Fact::Admits(_) => format!("whose backend {producer} is only starting"),
        _ if position.is_lt() => format!("and no sync wave waits for {producer} to provide it"),
        Fact::Ready(key) if key == producer => "and both start in the same wave".into(),
        Fact::Serving(_) | Fact::Ready(_) => format!("and {producer} only starts in the same wave"),
        _ if position.is_gt() => format!("which {producer} creates later"),
        _ => format!("which {producer} creates in the same wave"),
    }
}

fn effect(unit: ScheduledUnit, race: &Race) -> String {
    let outcome = match race.worst().loss {
        Loss::ControllerDown => controller_lockout::RACE_EFFECT,
        Loss::RepoServerDown => repo_server_outage::RACE_EFFECT,
        Loss::SyncFails => {
            "The first sync attempt is likely to fail, and the Application's `retry` \
             settings allow no second one."
        }
        Loss::StartsWithout => {
            "The reference is optional, so a container that starts first runs without the value until something \
             restarts it."
        }
        Loss::JobDeadline => {
            "The pod waits for it, but the Job fails permanently if its \
             activeDeadlineSeconds run out first."
        }
        Loss::SyncRetries => {
            "The first sync attempt may fail. An automated sync retries and succeeds; a \
             manual sync must be run again."
        }
        Loss::PodRetries => "The pod waits, and starts once what it needs is there.",
    };
    let mut outcome = String::from(outcome);
    if race.worst().loss == Loss::ControllerDown
        && !unit.world.has_live()
        && unit.world.changes.commit.is_none()
    {
        outcome = format!("{outcome} {}", controller_lockout::RACE_ADVICE);
    }
    if race.racers.len() > 1 {
        let others = race.racers[1..].iter();
        let keys = others.map(|racer| unit.key(racer.waiter.member));
        outcome += &format!(" Also waiting: {}.", listed(keys, 2));
    }
    outcome
}

fn help(unit: ScheduledUnit, race: &Race) -> String {
    let task = unit.task(race.supplier);
    let gate = unit.key(task);
    if waves_help(unit, race) {
        let consumer = unit.key(race.worst().waiter.member);
        format!("{gate} must be in an earlier wave than {consumer}.")
    } else if unit.members.is_checked(task) {
        let producer = unit.key(race.supplier);
        format!(
            "{producer} is reported Healthy before it has provided this, so sync waves \
             cannot help. Add an init container that waits for it."
        )
    } else {
        format!(
            "Argo CD {version} has no health check for {kind}, so an earlier wave only adds \
             the 2 s pause between waves. Add a health check to argocd-cm as \
             `resource.customizations.health.{group}_{kind}`, and put the resource in an \
             earlier wave.",
            version = unit.members.version,
            group = gate.group,
            kind = gate.kind,
        )
    }
}
