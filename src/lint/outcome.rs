//! The result of a lint.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::argo::UnitId;
use crate::checks::{Finding, Severity};
use crate::fix::{Move, UnitFix};
use crate::kube::{Name, Spot};
use crate::rebuild::KnownFinding;
use crate::yaml::InputError;

/// A finding as the user gets it.
pub struct Reported {
    pub finding: Finding,
    /// None for a finding between units.
    pub unit: Option<UnitId>,
    /// The environments that have it. The one without a name stands for all.
    pub environments: Vec<Name>,
    /// The same from run to run, wherever its lines move.
    pub fingerprint: String,
    /// The waves that change for it. None if the planned fix does not fix it.
    pub moves: Option<Vec<Move>>,
    /// For an object of a chart, the line of its values that the change has edited.
    pub changed_value: Option<Spot>,
}

/// What the user's policy has hidden, and which parts of it have hidden nothing.
#[derive(Default)]
pub struct Tally {
    pub suppressed: usize,
    pub baselined: usize,
    /// A description of each suppression that matched nothing.
    pub unused: Vec<String>,
    /// How many entries of the baseline matched nothing.
    pub stale_baseline: usize,
    /// How the change itself may hide findings, for each file.
    pub newly_hidden: Vec<InputError>,
}

/// The findings of all units, their fixes, and what the policy has hidden.
#[derive(Default)]
pub struct Outcome {
    /// Gravest first, and then by place.
    pub findings: Vec<Reported>,
    /// Those of the rules that the user has turned off. A level never changes a rebuild's verdict, so that sees them.
    pub turned_off: Vec<Reported>,
    pub fixes: Vec<UnitFix>,
    /// The units whose fix `--fix` is known to write.
    pub fixed_in_place: HashSet<UnitId>,
    pub tally: Tally,
    /// Whether the manifest of an application controller was read.
    pub has_read_argo: bool,
    /// The names of the units with an application controller that is taken not to sync itself.
    pub not_self_managed: BTreeSet<String>,
}

impl Outcome {
    /// How many findings are at least this grave.
    pub fn count_from(&self, severity: Severity) -> usize {
        let findings = self.findings.iter();
        findings
            .filter(|reported| reported.finding.severity() >= severity)
            .count()
    }

    /// The findings of one environment, also those whose rule is turned off.
    pub fn known_in(&self, environment: Name) -> Vec<KnownFinding<'_>> {
        let reported = self
            .findings
            .iter()
            .enumerate()
            .map(|(position, reported)| (reported, Some(position)));
        let all = reported.chain(self.turned_off.iter().map(|reported| (reported, None)));
        let here = all.filter(|(reported, _)| {
            reported
                .environments
                .iter()
                .any(|name| name.is_empty() || *name == environment)
        });
        here.map(|(reported, position)| KnownFinding {
            finding: &reported.finding,
            unit: reported.unit,
            position,
        })
        .collect()
    }
}
