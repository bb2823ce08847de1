//! One module for each output format, all over the same findings.
//! Text from manifests stays text in every one.

pub mod app_map;
pub mod changes;
pub mod diagram;
pub mod diff;
pub mod focus;
mod github;
mod gitlab;
mod grouping;
mod highlights;
pub mod html;
mod human;
mod json;
mod junit;
mod location;
pub mod manifests;
mod markdown;
pub mod overview;
pub mod plan;
pub mod rebuild;
mod remarks;
pub mod rules;
mod sarif;
pub mod unit_plan;
mod wording;

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use crate::argo::with_environments;
use crate::checks::Severity;
use crate::discover::{Inventory, Skipped, SkippedArgo};
use crate::files::Namer;
use crate::lint::{Outcome, Reported, SkipPolicy};
use crate::preview::AppPreview;
use crate::render::SkipReason;
use crate::text::listed;
use grouping::Grouped;

pub use github::without_commands;
pub use location::Location;

const MOST_UNIT_NAMES: usize = 3;

/// A format in which findings can be written.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Human,
    /// For programs; it has the notes too
    Json,
    /// A comment for a pull request; with a base it has the changes too
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML, for test reports
    Junit,
}

/// How much a report says, and how it looks on a terminal.
#[derive(Clone, Copy)]
pub struct Style {
    pub has_colour: bool,
    pub width: usize,
    pub shows_notes: bool,
    /// One line for each finding, and no summary.
    pub is_quiet: bool,
    /// Whether to point out the flags that write a fix.
    pub offers_fix: bool,
    /// It is read on every commit, so it leaves out what the commit has no part in.
    pub is_brief: bool,
}

/// The result of a lint, with all that is needed to write it in any format.
pub struct Report<'r> {
    outcome: &'r Outcome,
    findings: Vec<Grouped<'r>>,
    inventory: &'r Inventory,
    skip_policy: &'r SkipPolicy,
    namer: &'r Namer,
    style: Style,
    /// What the sync of the change does, for the format that tells it.
    pub previews: Option<&'r [AppPreview]>,
}

/// How much was checked.
#[derive(Clone, Copy, Default)]
struct CheckedCounts {
    units: usize,
    partial_units: usize,
    resources: usize,
}

impl<'r> Report<'r> {
    pub fn new(
        outcome: &'r Outcome,
        inventory: &'r Inventory,
        skip_policy: &'r SkipPolicy,
        namer: &'r Namer,
        style: Style,
    ) -> Self {
        Self {
            outcome,
            findings: grouping::of(&outcome.findings),
            inventory,
            skip_policy,
            namer,
            style,
            previews: None,
        }
    }

    /// What belongs on standard error beside a report in this format.
    pub fn asides(&self, format: Format) -> Vec<String> {
        let mut refused: IndexMap<_, IndexSet<String>> = IndexMap::new();
        // What is broken has an error of its own.
        let is_untold = |skipped: &&Skipped| {
            skipped.reason != SkipReason::Broken || self.inventory.errors.is_empty()
        };
        for skipped in self
            .inventory
            .skipped
            .iter()
            .filter(|skipped| self.skip_policy.refuses(skipped))
            .filter(is_untold)
        {
            refused
                .entry((skipped.reason, skipped.is_changed))
                .or_default()
                .insert(skipped.label());
        }
        let line = |((reason, is_changed), names): (_, IndexSet<String>)| {
            format!(
                "error: {}",
                remarks::describe(&Vec::from_iter(names), reason, is_changed)
            )
        };
        let mut lines: Vec<String> = refused.into_iter().map(line).collect();
        if format != Format::Human {
            lines.extend(self.argo_line());
        } else if self.style.is_quiet {
            lines.extend(human::unchecked_lines(self));
        }
        lines
    }
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Human => human::write(self, out),
            Format::Json => json::write(self, out),
            Format::Markdown => markdown::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Junit => junit::write(self, out),
        }
    }

    /// The skipped unit that holds Argo CD. A copy that nothing syncs does not count once another install has been read.
    fn skipped_argo(&self) -> Option<&SkippedArgo> {
        let skipped = &self.inventory.skipped_argo;
        skipped
            .iter()
            .find(|argo| argo.is_synced)
            .or(skipped.first().filter(|_| !self.outcome.has_read_argo))
    }

    /// The line that says that Argo CD's own install was skipped, and how to include it.
    fn argo_line(&self) -> Option<String> {
        let argo = self.skipped_argo()?;
        let remedy = argo.reason.remedy();
        Some(format!(
            "Argo CD's own install, in {}, was not checked; to include it, {remedy}",
            argo.unit
        ))
    }

    /// The findings, without the notes unless the style shows them.
    fn shown_findings(&self) -> impl Iterator<Item = &Grouped<'r>> {
        self.findings
            .iter()
            .filter(|grouped| self.style.shows_notes || grouped.finding.is_alarm())
    }

    /// How many findings have exactly this severity, shown or not.
    fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|grouped| grouped.finding.severity() == severity)
            .count()
    }

    /// Counts the units that a sync applies, and their resources.
    fn checked(&self) -> CheckedCounts {
        let mut checked = CheckedCounts::default();
        for unit in &self.inventory.units {
            if unit.kind.is_synced() {
                checked.units += 1;
                checked.partial_units += usize::from(unit.is_partial);
                checked.resources += unit.resources.len();
            }
        }
        checked
    }

    fn unit_name(&self, reported: &Reported) -> Option<&str> {
        Some(&self.inventory.units[reported.unit?].name)
    }

    /// Returns " in NAMES" if the finding is in some of several units, with its environments if it has any.
    fn in_unit(&self, grouped: &Grouped) -> String {
        let names: IndexSet<&str> = grouped
            .all()
            .filter_map(|reported| self.unit_name(reported))
            .collect();
        let is_telling = !names.is_empty() && self.inventory.units.len() > 1;
        let place = if is_telling {
            format!(" in {}", listed(names, MOST_UNIT_NAMES))
        } else {
            String::new()
        };
        with_environments(&place, &grouped.environments())
    }

    /// The same location, with the file named from the repository's root.
    fn in_repository(&self, location: Location) -> Location {
        Location {
            file: self.namer.in_repository(&location.file),
            ..location
        }
    }

    fn repository_location(&self, reported: &Reported) -> Option<Location> {
        Some(self.in_repository(Location::of_finding(reported)?))
    }
}
