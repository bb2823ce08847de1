//! Sorts what surrounds the units by site.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::stand_ins;
use crate::argo::plugin::PluginMatch;
use crate::argo::{BuildOption, Fault, Refusal, SourceFault, StandIns};
use crate::confidence::Confidence;
use crate::discover::discovery::{Discovery, OutlinedUnit};
use crate::discover::inventory::Environment;
use crate::knowledge::Knowledge;
use crate::kube::Name;
use crate::render::{Context, build_options};

/// Never empty. Nothing is live in them yet.
pub fn of(
    now: &Discovery,
    before: &Discovery,
    context: &Context,
    knowledge: &Knowledge,
) -> Vec<Environment> {
    let of_units = now.units.iter().map(|unit| unit.environment);
    let all = of_units.chain(now.outlined.iter().map(|unit| unit.environment));
    let mut names: BTreeSet<&str> = all
        .map(Name::as_str)
        .filter(|name| !name.is_empty())
        .collect();
    if names.is_empty() {
        names.insert("");
    }
    let environment = |name: Name| {
        let stand_ins_of = |units: &[OutlinedUnit]| {
            stand_ins::of(
                units
                    .iter()
                    .filter(|unit| is_seen_from(name, unit.environment)),
                context,
                knowledge,
            )
        };
        let stand_ins = stand_ins_of(&now.outlined);
        let clusters = now.learnt.clusters(&context.options.declared, name);
        let own_units = now
            .units
            .iter()
            .filter(|unit| is_seen_from(name, unit.environment));
        Environment {
            name,
            live: Vec::new(),
            still_written: HashSet::default(),
            commit: before.commit,
            spellings: own_units
                .map(|unit| (clusters.identify(unit.cluster), unit.cluster))
                .collect(),
            clusters,
            earlier_units: Arc::default(),
            refusals: refusals(now, name, &stand_ins),
            stand_ins,
            stand_ins_before: stand_ins_of(&before.outlined),
        }
    };
    names.into_iter().map(Name::new).map(environment).collect()
}

fn is_seen_from(environment: Name, other: Name) -> bool {
    other.is_empty() || other == environment
}

/// Each build option that a kustomization needs stays a refusal only if `argocd-cm` may lack it.
fn refusals(discovery: &Discovery, environment: Name, stand_ins: &StandIns) -> Vec<Refusal> {
    let own = discovery
        .refusals
        .iter()
        .filter(|(other, _)| is_seen_from(environment, *other));
    let mut refusals: Vec<Refusal> = own.map(|(_, refusal)| refusal.clone()).collect();
    if refusals.is_empty() {
        return refusals;
    }
    let local_units = discovery
        .units
        .iter()
        .filter(|unit| is_seen_from(environment, unit.environment) && unit.cluster.is_empty());
    let (options, mut evidence) =
        build_options(local_units.flat_map(|unit| &unit.objects), stand_ins);
    // A plugin may take the source over, and an install that was skipped may have other settings.
    if discovery
        .learnt
        .plugins
        .iter()
        .any(|plugin| plugin.discovery != PluginMatch::None)
        || discovery
            .outlined
            .iter()
            .any(|unit| unit.outline.hides_argo)
    {
        evidence = Confidence::Possible;
    }
    refusals.retain_mut(|refusal| {
        let Fault::Source(SourceFault::LacksBuildOption(option, known)) = &mut refusal.fault else {
            return true;
        };
        *known = evidence;
        // Whoever inflates charts has turned that on.
        !option.is_among(&options)
            && (evidence != Confidence::Possible || *option != BuildOption::EnableHelm)
    });
    refusals
}
