//! Which rule a stall falls under, and how grave it is.

use foldhash::HashSet;

use crate::checks::grade::{Grade, Impact, When};
use crate::checks::new_hazards;
use crate::checks::rule::Rule;
use crate::checks::rules::{controller_lockout, duplicate_resource, repo_server_outage};
use crate::facts::{Fact, Via};
use crate::sync::{Cause, ScheduledUnit, Stall};

pub struct ClassifiedStall<'a> {
    pub stall: Stall<'a>,
    pub rule: Rule,
    pub grade: Grade,
}

pub fn classify<'a>(unit: ScheduledUnit, mut stall: Stall<'a>) -> ClassifiedStall<'a> {
    let mut seen: HashSet<_> = stall.chain.iter().map(|waiter| waiter.member).collect();
    stall.others.retain(|waiter| seen.insert(waiter.member));
    controller_lockout::make_controller_the_victim(unit, &mut stall);
    let rule = rule(unit, &stall);
    ClassifiedStall {
        rule,
        grade: grade(unit, &stall, rule),
        stall,
    }
}

fn grade(unit: ScheduledUnit, stall: &Stall, rule: Rule) -> Grade {
    let impact = if rule == Rule::ControllerLockout {
        Impact::LocksOut
    } else {
        Impact::StopsSync
    };
    let when = if stall.mode.has_empty_cluster {
        When::on_empty_cluster(new_hazards::introduces_stall(unit, stall))
    } else {
        When::Always
    };
    Grade {
        impact,
        confidence: stall.mode.weakest,
        when,
    }
}

/// The first rule that fits. Those that name a cause come before those that only name a place.
fn rule(unit: ScheduledUnit, stall: &Stall) -> Rule {
    if controller_lockout::is_lockout(unit, stall) {
        return Rule::ControllerLockout;
    }
    if stall
        .chain
        .iter()
        .any(|waiter| waiter.need.via == Via::Webhook)
    {
        return Rule::WebhookNotReady;
    }
    let supplier = match (stall.cause, stall.last().need.fact) {
        (Cause::Cycle(_), _) => return Rule::DependencyCycle,
        (_, Fact::ReachesApi(_)) => return Rule::ProducerCutOff,
        (Cause::Unmet(_), Fact::Reaches(_)) => return Rule::ConnectionBlocked,
        (Cause::Unmet(_), fact) if fact.is_about_rbac() => return Rule::ProducerNotPermitted,
        (Cause::Unmet(_), _) | (_, Fact::Consumed(_)) => return Rule::GateNeverOpens,
        (Cause::Late(supplier), _) => supplier,
    };
    let victim = stall.victim().member;
    if duplicate_resource::shadowed_hook(unit, supplier).is_some() {
        Rule::DuplicateResource
    } else if repo_server_outage::is_outage(unit, stall) {
        Rule::RepoServerOutage
    } else if !unit.members.is_own(supplier) || !unit.members.is_own(victim) {
        Rule::NeedInLaterApplication
    } else if unit.phase(supplier) != unit.phase(victim) {
        Rule::NeedInLaterPhase
    } else {
        Rule::NeedInLaterWave
    }
}
