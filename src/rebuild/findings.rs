//! Reports what only the syncs of all Applications together show.

use super::app::AppId;
use super::script::Setting;
use super::skips::Skips;
use super::stalls::{self, RebuildStall};
use super::timeline::{Outlook, Timeline};
use crate::argo::Seconds;
use crate::checks::{Finding, Mention, Rule, When, has_like};
use crate::confidence::Confidence;
use crate::discover::Inventory;
use crate::facts::{Entry, ResourceFacts, wanted};
use crate::graph::{MemberId, MemberSet};
use crate::kube::Key;
use crate::sync::{Cause, MemberNeed, Stall};
use crate::text::spoken_duration;
use crate::world::World;

/// Each with the objects that it is about. The same stall may be there once for each outlook, the surest first.
pub fn findings(world: &World, inventory: &Inventory) -> Vec<(Finding, Vec<Key>)> {
    // What stops one Application is found in its own unit, and units that none syncs may be alternatives.
    let owners = world.own_units().filter_map(|(_, unit)| unit.kind.owner());
    if owners.count() < 2 {
        return Vec::new();
    }
    let skips = Skips::of(inventory, world.environment.name);
    Setting::with(world, &skips, |setting| {
        let unlucky = Timeline::run(setting, Outlook::UNLUCKY);
        if unlucky.unfinished().next().is_none() {
            return Vec::new();
        }
        let mut surer = vec![Outlook::LUCKY, Outlook::QUICK];
        if world.has_live() {
            surer.splice(
                ..0,
                [Outlook::LUCKY, Outlook::QUICK, Outlook::UNLUCKY].map(Outlook::with_live),
            );
        }
        let mut findings = Vec::new();
        for timeline in surer
            .into_iter()
            .map(|outlook| Timeline::run(setting, outlook))
            .chain([unlucky])
        {
            for RebuildStall { stall, .. } in stalls::find(&timeline) {
                findings.push((
                    describe(&timeline, &stall),
                    stall.keys(setting.graph.members),
                ));
            }
        }
        findings
    })
}

pub fn describe(timeline: &Timeline, stall: &Stall) -> Finding {
    let members = timeline.graph.members;
    let name_of = |app: AppId| &timeline.tree.apps[app].name;
    let needing = |waiter: MemberNeed| {
        let app = name_of(timeline.tree.owner(waiter.member));
        let label = format!("in {app}: {}", wanted(waiter.need));
        let resource = members[waiter.member].resource;
        Mention::at_offset(resource, waiter.need.offset(), label)
    };
    let victim = stall.victim();
    let app = timeline.tree.owner(victim.member);
    let provider = timeline.provider_of(victim);
    let source = provider.and_then(|vertex| timeline.suppliers(vertex).next());
    let supplier = name_of(source.unwrap_or(app));
    let start = |rule, obstacle: String| {
        let key = members.key(victim.member);
        let message = format!("{key} {}, {obstacle}", wanted(victim.need));
        Finding::new(rule, needing(victim), message)
    };
    let finding = match stall.cause {
        Cause::Late(_) => {
            let met = provider.and_then(|vertex| timeline.time(vertex));
            let holder = timeline.tree.holder(victim.member);
            let obstacle = format!(
                "which {supplier} provides {}",
                too_late(timeline, holder, met)
            );
            start(Rule::RetriesRunOut, obstacle)
                .confidence(Confidence::likely_if(timeline.outlook.pod_start == Outlook::LUCKY.pod_start)) .effect("Its sync stays failed until the next commit, or until someone starts it again.")
                .help(format!("Raise `syncPolicy.retry.limit` of {}, or have it wait for {supplier} with a later sync wave.", name_of(holder)))
        }
        Cause::Cycle(_) => start(
            Rule::RebuildStalls,
            if source.is_none_or(|source| source == app) {
                "which its own sync never gets to, because the syncs wait for each other".into()
            } else {
                format!("which {supplier} never applies, because the syncs wait for each other")
            },
        )
        .confidence(stall.mode.weakest)
        .effect("None of these syncs ends, and no order between their Applications helps.")
        .help(
            "Move one of the needed resources to a wave before the resource that its own sync \
                 waits for.",
        ),
        Cause::Unmet(_) => start(
            Rule::RebuildStalls,
            "and nothing in the repository provides that".into(),
        )
        .confidence(Confidence::Likely)
        .effect("Its Application never becomes healthy.")
        .help("Add what provides it."),
    };
    let when = if stall.mode.has_empty_cluster && members.world.has_live() {
        When::on_empty_cluster(is_new(members, stall))
    } else {
        When::Always
    };
    let waiters = stall.chain.iter();
    let needed = waiters.filter_map(|waiter| members.catalog.get(&waiter.need.fact.object()?));
    let effect = format!("{}{}", when.condition(), finding.effect);
    finding
        .when(when)
        .effect(effect)
        .related(stall.chain[1..].iter().map(|&waiter| needing(waiter)))
        .related(needed.map(|entry| Mention::listed(entry.resource)))
}

/// The end of a sentence about a need that is `met` after the last retry of an app.
fn too_late(timeline: &Timeline, app: AppId, met: Option<Seconds>) -> String {
    let sync = timeline.syncs[app];
    let since = sync.failing_since.unwrap_or(0);
    let delay = spoken_duration(met.unwrap_or(since).saturating_sub(since));
    let patience = spoken_duration(sync.last_attempt.unwrap_or(since) - since);
    let limit = match sync.progress.retries {
        0 => "has no retries".into(),
        1 => format!("gives up after 1 retry ({patience})"),
        count => format!("gives up after {count} retries ({patience})"),
    };
    let name = &timeline.tree.apps[app].name;
    format!("roughly {delay} after the first attempt, but {name} {limit}")
}

/// Whether the commit has changed a need of the chain, or the wave of one of its ends.
fn is_new(members: &MemberSet, stall: &Stall) -> bool {
    let world = members.world;
    let step = |facts: &ResourceFacts| (facts.directives.phase(), facts.directives.wave);
    let has_moved = |new: Entry<MemberId>| {
        let old = world.live.get(&new.key());
        old.is_none_or(|old| step(old.facts) != step(new.facts))
    };
    let has_changed = |&MemberNeed { member, need }: &MemberNeed| {
        let new = members[member].entry();
        let old = world.live.get(&new.key());
        let has_gained_need = has_like(new, need) && old.is_some_and(|old| !has_like(old, need));
        let needed = need.fact.object().and_then(|key| members.catalog.get(&key));
        has_moved(new) || has_gained_need || needed.is_some_and(has_moved)
    };
    world.changes.commit.is_some() && stall.chain.iter().any(has_changed)
}
