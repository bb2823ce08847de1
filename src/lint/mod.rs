//! Runs every check on every unit, applies the user's policy, and plans the fixes.

pub mod baseline;
mod policy;

use rayon::prelude::*;

pub use policy::{Policy, Suppression};

use crate::argo::{Layout, MissingPath};
use crate::checks::{self, Finding, ScheduledUnit};
use crate::fix::{Change, Fix, Move, Planner};
use crate::graph::{UnitGraph, World};
use crate::sync::Schedule;
use crate::yaml::InputError;
use policy::{PolicyFilter, Tally};

/// A finding as the user gets it.
pub struct Reported {
    pub finding: Finding,
    /// None for a finding between units.
    pub unit: Option<usize>,
    /// The same from run to run, wherever its lines move.
    pub fingerprint: String,
    /// Some if the planned fix mends it, with the waves that it changes.
    pub moves: Option<Vec<Move>>,
}

#[derive(Default)]
pub struct Outcome {
    /// Gravest first, then by place.
    pub findings: Vec<Reported>,
    /// The changes planned for each unit that has any.
    pub fixes: Vec<(usize, Vec<Change>)>,
    pub tally: Tally,
}

/// `observe` sees each unit while its graph exists.
pub fn run<'w, T: Send>(
    world: &'w World<'w>,
    missing_paths: &[MissingPath],
    policy: &Policy,
    allows_unsafe: bool,
    observe: impl Fn(ScheduledUnit, &[Finding], &Fix) -> T + Sync,
) -> Result<(Outcome, Vec<T>), InputError> {
    let judge = PolicyFilter::new(policy, world.units)?;
    let lint_unit = |index: usize| {
        let scene = UnitGraph::new(world, index, &[]);
        let schedule = Schedule::of(&scene);
        let view = ScheduledUnit {
            scene: &scene,
            schedule: &schedule,
        };
        let mut findings = checks::of_order(view);
        findings.extend(checks::of_content(view));
        let (findings, fingerprints) = judge.admit(findings, Some(index));
        let severity_of = |finding: &Finding| judge.severity(finding, Some(index));
        let mut fix = Planner {
            view,
            findings: &findings,
            allows_unsafe,
            severity_of: &severity_of,
        }
        .plan();
        let observed = observe(view, &findings, &fix);
        let report = |(n, (finding, fingerprint))| Reported {
            finding,
            unit: Some(index),
            fingerprint,
            moves: fix.mended.remove(&n),
        };
        (
            findings
                .into_iter()
                .zip(fingerprints)
                .enumerate()
                .map(report)
                .collect::<Vec<_>>(),
            fix.changes,
            observed,
        )
    };
    let per_unit: Vec<_> = match world.units.len() {
        1 => vec![lint_unit(0)],
        count => (0..count).into_par_iter().map(lint_unit).collect(),
    };
    let (mut outcome, mut observations) = (Outcome::default(), Vec::new());
    for (index, (findings, changes, observed)) in per_unit.into_iter().enumerate() {
        outcome.findings.extend(findings);
        outcome.fixes.extend(
            (!changes.is_empty() && world.units[index].layout != Layout::Generated)
                .then_some((index, changes)),
        );
        observations.push(observed);
    }
    Ok((
        finish(outcome, checks::of_world(world, missing_paths), judge),
        observations,
    ))
}

/// For findings that were made without playing a sync.
pub fn judged(findings: Vec<Finding>, policy: &Policy) -> Result<Outcome, InputError> {
    Ok(finish(
        Outcome::default(),
        findings,
        PolicyFilter::new(policy, &[])?,
    ))
}

fn finish(mut outcome: Outcome, unitless: Vec<Finding>, judge: PolicyFilter) -> Outcome {
    let (findings, fingerprints) = judge.admit(unitless, None);
    let report = |(finding, fingerprint)| Reported {
        finding,
        unit: None,
        fingerprint,
        moves: None,
    };
    outcome
        .findings
        .extend(findings.into_iter().zip(fingerprints).map(report));
    let place = |finding: &Finding| {
        finding
            .subject
            .site
            .as_ref()
            .map(|site| (site.document.source.name.clone(), site.offset))
    };
    outcome
        .findings
        .sort_by_cached_key(|Reported { finding, .. }| {
            (
                std::cmp::Reverse(finding.severity),
                place(finding),
                finding.rule,
            )
        });
    Outcome {
        tally: judge.tally(),
        ..outcome
    }
}
