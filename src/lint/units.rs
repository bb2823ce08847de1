//! Runs every check on every unit, applies the user's policy, and plans the fixes.

use rayon::prelude::*;
use std::cmp::Reverse;

use foldhash::HashMap;
use typed_index_collections::{TiSlice, TiVec};

use super::environments::Spread;
use super::filter::PolicyFilter;
use super::outcome::{Outcome, Reported};
use super::policy::Policy;
use crate::argo::{Unit, UnitId};
use crate::checks::{self, ApplicationOption, Finding};
use crate::fix::{Change, FindingId, Fix, FixLimits, Planner, UnitFix};
use crate::graph::{self, Members, World};
use crate::sync::{Schedule, ScheduledUnit};
use crate::yaml::InputError;

/// One unit with all that was found out about it. It exists only while that unit is being linted.
#[derive(Clone, Copy, Debug)]
pub struct LintedUnit<'a> {
    pub unit: ScheduledUnit<'a>,
    pub findings: &'a TiSlice<FindingId, Finding>,
    pub fix: &'a Fix,
}

/// What is kept of a unit once its graph is gone.
struct UnitResult<T> {
    findings: Vec<Reported>,
    changes: Vec<Change>,
    observation: T,
}

/// Lints each unit in each world that has it. `observe` is shown each unit, and what it returns is handed back beside the outcome.
pub fn run<T: Send>(
    worlds: &[World],
    policy: &Policy,
    limits: &FixLimits,
    observe: impl Fn(LintedUnit) -> T + Sync,
) -> Result<(Outcome, TiVec<UnitId, T>), InputError> {
    let units = worlds[0].units;
    let filter = PolicyFilter::new(policy, units)?;
    let lint = |id: UnitId| {
        let mut homes = worlds
            .iter()
            .filter(|world| units[id].is_in(world.environment));
        let first = homes.next().unwrap_or(&worlds[0]);
        lint_unit(
            first,
            &homes.collect::<Vec<_>>(),
            id,
            &filter,
            limits,
            &observe,
        )
    };
    let ids: Vec<UnitId> = units.keys().collect();
    let results: Vec<_> = match ids[..] {
        // Waking threads for one unit would only cost time.
        [only] => vec![lint(only)],
        _ => ids.par_iter().copied().map(lint).collect(),
    };

    let mut outcome = Outcome {
        has_read_argo: worlds.iter().any(World::has_controller),
        not_self_managed: worlds
            .iter()
            .flat_map(World::controllers_managed_from_outside)
            .map(|unit| units[unit].name.clone())
            .collect(),
        ..Outcome::default()
    };
    let mut observations = TiVec::new();
    for (
        unit,
        UnitResult {
            findings,
            changes,
            observation,
        },
    ) in ids.into_iter().zip(results)
    {
        outcome.findings.extend(findings);
        if !changes.is_empty() && units[unit].kind.is_synced() {
            outcome.fixes.push(UnitFix {
                unit,
                changes,
                options: Vec::new(),
            });
        }
        observations.push(observation);
    }
    for world in worlds {
        add_without_unit(&mut outcome, checks::of_world(world), world, &filter);
    }
    add_application_options(&mut outcome, limits, units);
    Ok((finish(outcome, &filter), observations))
}

fn add_application_options(
    outcome: &mut Outcome,
    limits: &FixLimits,
    units: &TiSlice<UnitId, Unit>,
) {
    for reported in &mut outcome.findings {
        let Some(ApplicationOption { unit, option }) =
            limits.application_option(&reported.finding, units)
        else {
            continue;
        };
        reported.moves = Some(Vec::new());
        match outcome.fixes.iter_mut().find(|fix| fix.unit == unit) {
            Some(fix) => fix.options.push(option),
            None => outcome.fixes.push(UnitFix {
                unit,
                changes: Vec::new(),
                options: vec![option],
            }),
        }
    }
}

/// Explains a dump of a cluster, which is the world's only unit.
pub fn triage(world: &World, policy: &Policy) -> Result<Outcome, InputError> {
    // An annotation that suppresses a rule is about the repository, so those in the dump are not read.
    let filter = PolicyFilter::new(policy, TiSlice::from_ref(&[]))?;
    let mut outcome = Outcome::default();
    add_without_unit(&mut outcome, checks::of_dump(world), world, &filter);
    Ok(finish(outcome, &filter))
}

/// The fix is planned in the first `world`. The `others` that have the unit add the findings that only they have.
fn lint_unit<T>(
    world: &World,
    others: &[&World],
    id: UnitId,
    filter: &PolicyFilter,
    limits: &FixLimits,
    observe: &impl Fn(LintedUnit) -> T,
) -> UnitResult<T> {
    let graph = graph::link(Members::of(world, id, &[]));
    let schedule = Schedule::of(&graph.members);
    let unit = ScheduledUnit::new(&graph, &schedule);
    let all = checks::of_unit(unit);
    let spread = Spread::of(id, world, &all, others);
    let (findings, fingerprints): (TiVec<FindingId, _>, Vec<_>) =
        filter.admit(all, Some(id)).into_iter().unzip();

    let planner = Planner {
        unit,
        findings: &findings,
        limits,
        severity_of: &|finding| filter.severity(finding, Some(id)),
    };
    let mut fix = planner.plan();
    let observation = observe(LintedUnit {
        unit,
        findings: &findings,
        fix: &fix,
    });

    let mut reported = Vec::with_capacity(findings.len());
    for ((finding_id, finding), fingerprint) in findings.into_iter_enumerated().zip(fingerprints) {
        reported.push(Reported {
            environments: spread.environments.of(&finding),
            finding,
            unit: Some(id),
            fingerprint,
            moves: fix.fixed.remove(&finding_id),
        });
    }
    for (finding, fingerprint) in filter.admit(spread.elsewhere, Some(id)) {
        reported.push(Reported {
            environments: spread.environments.of(&finding),
            finding,
            unit: Some(id),
            fingerprint,
            moves: None,
        });
    }
    UnitResult {
        findings: reported,
        changes: fix.changes,
        observation,
    }
}

fn add_without_unit(
    outcome: &mut Outcome,
    findings: Vec<Finding>,
    world: &World,
    filter: &PolicyFilter,
) {
    for (finding, fingerprint) in filter.admit(findings, None) {
        outcome.findings.push(Reported {
            finding,
            unit: None,
            environments: vec![world.environment],
            fingerprint,
            moves: None,
        });
    }
}

/// A fault that several environments have alike is reported once.
fn merge_environments(findings: Vec<Reported>) -> Vec<Reported> {
    let mut merged: Vec<Reported> = Vec::with_capacity(findings.len());
    let mut positions = HashMap::default();
    for reported in findings {
        let environment = reported.environments[0];
        if !environment.is_empty() && reported.environments.len() == 1 {
            let likeness = (
                reported.fingerprint.clone(),
                reported.finding.severity,
                reported.finding.message.clone(),
            );
            let position = *positions.entry(likeness).or_insert(merged.len());
            if let Some(first) = merged
                .get_mut(position)
                .filter(|first| !first.environments.contains(&environment))
            {
                first.environments.push(environment);
                continue;
            }
        }
        merged.push(reported);
    }
    merged
}

fn finish(mut outcome: Outcome, filter: &PolicyFilter) -> Outcome {
    outcome.findings = merge_environments(outcome.findings);
    outcome
        .findings
        .sort_by_cached_key(|Reported { finding, .. }| {
            let spot = finding.subject.spot.as_ref();
            let place = spot.map(|spot| (spot.document.source.name.clone(), spot.offset));
            (Reverse(finding.severity), place, finding.rule)
        });
    outcome.tally = filter.tally();
    outcome
}
