//! One file for each output format, all over the same findings. Text from manifests stays text in every one.

pub mod diagram;
pub mod diff;
mod excerpt;
mod github;
mod gitlab;
pub mod html;
mod human;
mod json;
mod junit;
pub mod picture;
pub mod plan;
pub mod rules;
mod sarif;

use std::io::{self, Write};

use crate::checks::{Mention, Severity};
use crate::fix::Move;
use crate::input::{Inventory, Namer};
use crate::kube::{Origin, Site};
use crate::lint::{Outcome, Reported};
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// GitLab Code Quality
    Gitlab,
    Junit,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub has_colour: bool,
    pub width: usize,
    pub shows_notes: bool,
    /// One line for each finding, and no summary.
    pub is_quiet: bool,
    /// Whether to point out the flags that write a fix.
    pub offers_fix: bool,
}

pub struct Report<'r> {
    pub outcome: &'r Outcome,
    pub inventory: &'r Inventory,
    pub namer: &'r Namer,
    pub style: Style,
}

#[derive(Clone, serde::Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub fn of(site: &Site) -> Self {
        let (file, (line, column)) = match site.origin.as_deref() {
            Some(Origin::File(name)) => (name, (1, 1)),
            _ => (
                &site.document.source.name,
                site.document.source.position(site.offset),
            ),
        };
        Self {
            file: file.clone(),
            line,
            column,
        }
    }
}

impl Report<'_> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Human => human::write(self, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Junit => junit::write(self, out),
        }
    }

    fn shown(&self) -> impl Iterator<Item = &Reported> {
        self.outcome
            .findings
            .iter()
            .filter(|reported| self.style.shows_notes || reported.finding.severity > Severity::Note)
    }

    fn count(&self, severity: Severity) -> usize {
        self.outcome
            .findings
            .iter()
            .filter(|reported| reported.finding.severity == severity)
            .count()
    }

    /// How many units were checked, and how many resources they hold.
    fn checked(&self) -> (usize, usize) {
        let units = self
            .inventory
            .units
            .iter()
            .filter(|unit| unit.kind.is_synced());
        units.fold((0, 0), |(count, resources), unit| {
            (count + 1, resources + unit.resources.len())
        })
    }

    fn unit_name(&self, reported: &Reported) -> Option<&str> {
        reported.unit.map(|unit| &*self.inventory.units[unit].name)
    }

    /// " in NAME", where there is more than one unit.
    fn in_unit(&self, reported: &Reported) -> String {
        self.unit_name(reported)
            .filter(|_| self.inventory.units.len() > 1)
            .map_or_else(String::new, |name| format!(" in {name}"))
    }

    fn repository_location(&self, mention: &Mention) -> Option<Location> {
        let location = Location::of(mention.site.as_ref()?);
        Some(Location {
            file: self.namer.in_repository(&location.file),
            ..location
        })
    }
}

/// "wave -1 on A, B and C; wave 2 on D".
fn describe_moves(moves: &[Move]) -> String {
    let mut moves = moves.to_vec();
    moves.sort_by_key(|moved| (moved.to, crate::sync::kind_rank(&moved.key), moved.key));
    let in_wave = |moves: &[Move]| {
        format!(
            "wave {} on {}",
            moves[0].to,
            listed(moves.iter().map(|moved| moved.key), 12)
        )
    };
    moves
        .chunk_by(|a, b| a.to == b.to)
        .map(in_wave)
        .collect::<Vec<_>>()
        .join("; ")
}

/// The help, with the planned waves.
fn remedy(reported: &Reported) -> String {
    match reported.moves.as_deref() {
        Some(moves @ [_, ..]) => format!(
            "{} The smallest fix sets {}.",
            reported.finding.help,
            describe_moves(moves)
        ),
        _ => reported.finding.help.clone(),
    }
}

/// Everything but the places, for formats that have one field of text.
fn full_text(reported: &Reported) -> String {
    [
        &format!("{}.", reported.finding.message),
        &reported.finding.effect,
        &remedy(reported),
    ]
    .map(|part| crate::text::printable(part).into_owned())
    .join("\n")
}
