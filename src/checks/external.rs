//! What pods require and nothing in view provides.

use indexmap::IndexMap;

use super::view::is_labelled_as_argo;
use super::{Finding, ScheduledUnit, Severity, rule};
use crate::graph::{Aspect, Certainty, Fact, Via};
use crate::sync::UnmetNeed;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let (scene, world) = (view.scene, view.scene.world);
    let is_elsewhere = |fact: &Fact| {
        world.units.len() > 1
            && (world.all().get(&fact.key).is_some()
                || world.all().makings(&fact.key).next().is_some())
    };
    let mut by_fact: IndexMap<Fact, Vec<UnmetNeed>, foldhash::fast::RandomState> =
        IndexMap::default();
    for &(member, need) in &scene.unprovided {
        let is_reference = matches!(
            need.via,
            Via::Env | Via::Volume | Via::PullSecret | Via::PodSpec
        );
        if is_reference
            && need.certainty >= Certainty::Likely
            && !matches!(need.fact.aspect, Aspect::Permits(_))
        {
            by_fact
                .entry(Aspect::Exists.of(need.fact.key))
                .or_default()
                .push(UnmetNeed { member, need });
        }
    }
    for (member, own) in scene.own() {
        for need in own
            .profile
            .needs()
            .filter(|need| is_missing_key(view, &need.fact))
        {
            by_fact
                .entry(need.fact)
                .or_default()
                .push(UnmetNeed { member, need });
        }
    }
    by_fact
        .into_iter()
        .filter(|(fact, _)| fact.aspect != Aspect::Exists || !is_elsewhere(fact))
        .map(|(fact, hops)| describe(view, fact, hops))
        .collect()
}

fn is_missing_key(view: ScheduledUnit, fact: &Fact) -> bool {
    let (scene, Aspect::HasKey(name)) = (view.scene, fact.aspect) else {
        return false;
    };
    let written = scene
        .catalog
        .get(&fact.key)
        .map(|entry| entry.resource.has_data() && !entry.resource.has_data_key(&name));
    let made = scene.catalog.makings(&fact.key).map(|it| {
        it.product
            .keys
            .as_ref()
            .is_some_and(|keys| !keys.is_empty() && !keys.contains(&name))
    });
    written
        .into_iter()
        .chain(made)
        .reduce(|a, b| a && b)
        .unwrap_or(false)
        && scene
            .world
            .live
            .get(&fact.key)
            .is_none_or(|live| !live.resource.is_dumped())
        && !scene.world.is_given(&fact.key)
}

fn describe(view: ScheduledUnit, fact: Fact, mut hops: Vec<UnmetNeed>) -> Finding {
    let scene = view.scene;
    let is_argo = |hop: &UnmetNeed| {
        let member = &scene.members[hop.member];
        let is_part = || scene.manages_itself && is_labelled_as_argo(member.resource);
        fact.key.kind == "Secret"
            && hop.need.certainty == Certainty::Certain
            && !scene.unit.is_partial
            && member.profile.pod_stage.is_some()
            && (member.profile.component.is_some() || is_part())
    };
    hops.dedup_by_key(|hop| hop.member);
    hops.sort_by_cached_key(|hop| !is_argo(hop));
    let (consumer, key) = (scene.key(hops[0].member), fact.key);
    let message = match fact.aspect {
        Aspect::HasKey(name) => {
            format!("{consumer} needs key `{name}` of {key}, which has other keys but not that one")
        }
        _ => format!("{consumer} needs {key}, which nothing in view provides"),
    };
    let finding = match is_argo(&hops[0]) {
        true => Finding::new(rule::MISSING_ARGOCD_SECRET, Severity::Warning, view.needing(hops[0]), message)
            .effect("Argo CD's own pods cannot start without it, and a stopped Argo CD cannot sync the cure.")
            .help(format!("Add the Secret or what makes it. If it is there already, list `{key}` under provided.objects in .wavelint.yaml.")),
        false if scene.world.live.get(&key).is_some_and(|live| matches!(fact.aspect, Aspect::HasKey(name) if live.resource.has_data_key(&name))) => {
            Finding::new(rule::PRUNED_WHILE_NEEDED, Severity::Warning, view.needing(hops[0]), message)
                .effect("This release removes the key, so the next pod cannot start.")
                .help("Keep the key, or drop the reference.")
        }
        false => Finding::new(rule::EXTERNAL_NEED, Severity::Note, view.needing(hops[0]), message)
            .effect("It is taken to come from outside.")
            .help("List it under provided.objects in .wavelint.yaml."),
    };
    let others = hops[1..].iter().map(|&hop| view.also_needing(hop));
    finding.with(view.needed(hops[0].need)).with(others)
}
