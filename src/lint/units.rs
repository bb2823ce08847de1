//! Runs every check on every unit, applies the user's policy, and plans the fixes.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use typed_index_collections::{TiSlice, TiVec};

use super::environments::AcrossWorlds;
use super::filter::{Admitted, PolicyFilter, ignored_rules};
use super::old_faults::OldFaults;
use super::outcome::{Outcome, Reported};
use super::policy::Policy;
use crate::argo::{Unit, UnitId};
use crate::checks::{self, ApplicationOption, Finding};
use crate::confidence::Confidence;
use crate::discover::Inventory;
use crate::fix::{Change, FindingId, Fix, FixLimits, Planner, UnitFix};
use crate::graph::{Members, Schedule};
use crate::kube::{Key, Name};
use crate::rebuild;
use crate::sync::ScheduledUnit;
use crate::world::World;
use crate::yaml::InputError;

/// One unit with all that was found out about it. It exists only while that unit is being linted.
#[derive(Clone, Copy)]
pub struct LintedUnit<'a> {
    pub unit: ScheduledUnit<'a>,
    pub findings: &'a TiSlice<FindingId, Finding>,
    pub fix: &'a Fix,
}

/// What is kept of a unit once its graph is gone.
struct UnitResult<T> {
    findings: Found,
    changes: Vec<Change>,
    observation: T,
}

/// The findings so far.
#[derive(Default)]
struct Found {
    reported: Vec<Reported>,
    turned_off: Vec<Reported>,
    /// The objects of those that stop a rebuild.
    explained: HashSet<Key>,
}

impl Found {
    fn add(
        &mut self,
        admitted: Admitted,
        unit: Option<UnitId>,
        environments_of: impl Fn(&Finding) -> Vec<Name>,
    ) {
        let report = |(finding, fingerprint)| Reported {
            environments: environments_of(&finding),
            finding,
            unit,
            fingerprint,
            moves: None,
            changed_value: None,
        };
        self.reported
            .extend(admitted.reported.into_iter().map(report));
        self.turned_off
            .extend(admitted.turned_off.into_iter().map(report));
        self.explained.extend(admitted.explained);
    }

    fn add_of_world(&mut self, findings: Vec<Finding>, world: &World, filter: &PolicyFilter) {
        self.add(filter.admit(findings, None), None, |_| {
            vec![world.environment.name]
        });
    }

    /// Of two findings with one cause the surer one stays, and that of a unit if neither is sure.
    fn add_of_rebuild(&mut self, mut findings: Vec<Finding>, world: &World, filter: &PolicyFilter) {
        let earlier = self
            .reported
            .iter()
            .chain(&self.turned_off)
            .map(|reported| &reported.finding);
        let suspected: HashSet<Key> = earlier
            .filter(|finding| finding.is_suspected_stall())
            .flat_map(Finding::mentions)
            .map(|mention| mention.key)
            .collect();
        let is_sure = |finding: &Finding| finding.grade.confidence == Confidence::Certain;
        findings.retain(|finding| {
            is_sure(finding)
                || !finding
                    .involved()
                    .any(|mention| suspected.contains(&mention.key))
        });
        let stuck: HashSet<Key> = findings
            .iter()
            .filter(|finding| is_sure(finding))
            .flat_map(Finding::involved)
            .map(|mention| mention.key)
            .collect();
        self.reported.retain(|Reported { finding, moves, .. }| {
            !finding.is_suspected_stall()
                || moves.is_some()
                || !stuck.contains(&finding.subject.key)
        });
        self.add_of_world(findings, world, filter);
    }
}

/// Lints each unit in each world that has it. `observe` is shown each unit, and what it returns is handed back beside the outcome.
pub fn run<T: Send>(
    worlds: &[World],
    inventory: &Inventory,
    policy: &Policy,
    old_faults: Option<&OldFaults>,
    limits: &FixLimits,
    observe: impl Fn(LintedUnit) -> T + Sync,
) -> Result<(Outcome, TiVec<UnitId, T>), InputError> {
    let units = worlds[0].units;
    let mut filter = PolicyFilter::new(policy, units)?;
    filter.old_faults = old_faults;
    let lint = |id: UnitId| {
        let mut homes = worlds
            .iter()
            .filter(|world| units[id].is_in(world.environment.name));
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
    let (of_rebuilds, results): (Vec<_>, Vec<_>) = rayon::join(
        || {
            worlds
                .par_iter()
                .map(|world| rebuild::findings(world, inventory))
                .collect()
        },
        || ids.par_iter().copied().map(lint).collect(),
    );
    let mut found = Found::default();

    let mut outcome = Outcome {
        has_read_argo: worlds.iter().any(|world| world.argo.has_controller()),
        not_self_managed: worlds
            .iter()
            .flat_map(|world| world.argo.controllers_managed_from_outside())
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
        found.reported.extend(findings.reported);
        found.turned_off.extend(findings.turned_off);
        found.explained.extend(findings.explained);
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
        found.add_of_world(checks::of_world(world), world, &filter);
    }
    let explained = found.explained.clone();
    for (world, stalls) in worlds.iter().zip(of_rebuilds) {
        found.add_of_rebuild(unexplained(stalls, explained.clone()), world, &filter);
    }
    outcome.findings = found.reported;
    outcome.turned_off = found.turned_off;
    add_application_options(&mut outcome, limits, units);
    outcome.tally = filter.tally(|key, rule| {
        let mut live = worlds.iter().filter_map(|world| world.live.get(key));
        inventory.base.is_none()
            || live.any(|old| ignored_rules(old.resource).is_ok_and(|rules| rules.contains(&rule)))
    });
    Ok((finish(outcome), observations))
}

/// The stalls of a rebuild that have none of their objects in common with an earlier finding that stops it.
fn unexplained(stalls: Vec<(Finding, Vec<Key>)>, mut explained: HashSet<Key>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (finding, keys) in stalls {
        if !keys.iter().any(|key| explained.contains(key)) {
            explained.extend(keys);
            findings.push(finding);
        }
    }
    findings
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
    let mut found = Found::default();
    found.add_of_world(checks::of_dump(world), world, &filter);
    Ok(finish(Outcome {
        findings: found.reported,
        tally: filter.tally(|_, _| true),
        ..Outcome::default()
    }))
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
    let members = Members::of(world, id, &[]);
    ScheduledUnit::with(&members, &Schedule::of(&members), |unit| {
        let all = checks::of_unit(unit);
        let AcrossWorlds {
            elsewhere,
            environments,
        } = AcrossWorlds::of(id, world, &all, others);
        let mut admitted = filter.admit(all, Some(id));
        let (findings, fingerprints): (TiVec<FindingId, _>, Vec<_>) =
            std::mem::take(&mut admitted.reported).into_iter().unzip();
        let planner = Planner {
            unit,
            findings: &findings,
            limits,
            severity_of: &|finding| filter.severity(finding, Some(id)),
        };
        let fix = planner.plan();
        let observation = observe(LintedUnit {
            unit,
            findings: &findings,
            fix: &fix,
        });

        admitted.reported = findings.into_iter().zip(fingerprints).collect();
        let mut found = Found::default();
        for admitted in [admitted, filter.admit(elsewhere, Some(id))] {
            found.add(admitted, Some(id), |finding| environments.of(finding));
        }
        for (finding, moves) in fix.fixed {
            found.reported[usize::from(finding)].moves = Some(moves);
        }
        UnitResult {
            findings: found,
            changes: fix.changes,
            observation,
        }
    })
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
                reported.finding.severity(),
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

fn finish(mut outcome: Outcome) -> Outcome {
    outcome.findings = merge_environments(outcome.findings);
    outcome
        .findings
        .sort_by_cached_key(|Reported { finding, .. }| {
            let spot = finding.subject.spot.as_ref();
            let place = spot.map(|spot| (spot.document.source.name.clone(), spot.offset));
            (Reverse(finding.severity()), place, finding.rule)
        });
    outcome
}
