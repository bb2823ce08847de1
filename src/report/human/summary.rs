//! The lines that end the report for people.

use std::collections::BTreeMap;

use crate::checks::Severity;
use crate::discover::{Extent, Inventory};
use crate::report::Report;
use crate::text::{counted, listed};

const MOST_SKIPPED_NAMES: usize = 3;

/// What was skipped, what the user can do next, and then the totals.
pub fn lines(report: &Report) -> Vec<String> {
    let outcome = report.outcome;
    let mut lines = skipped_lines(report.inventory);
    lines.extend(report.argo_line());
    if !outcome.not_self_managed.is_empty() {
        lines.push(format!(
            "wavelint assumed that the Argo CD in {} does not manage itself, and did not \
             check whether a sync can take it down; if it does manage itself, set \
             `argocd.self-managed: true` in .wavelint.yaml",
            listed(&outcome.not_self_managed, MOST_SKIPPED_NAMES)
        ));
    }
    for unused in &outcome.tally.unused {
        lines.push(format!("unused suppression: {unused}"));
    }
    if outcome.tally.stale_baseline > 0 {
        lines.push(format!(
            "the baseline lists {} that wavelint no longer reports; update it with \
             --write-baseline",
            counted(outcome.tally.stale_baseline, "finding")
        ));
    }
    let findings = outcome.findings.iter();
    let fixable = findings.filter(|reported| reported.moves.is_some()).count();
    if fixable > 0 && report.style.offers_fix {
        lines.push(format!(
            "{} can be fixed automatically: --fix edits the files, --emit-patch writes a \
             kustomize overlay",
            counted(fixable, "finding")
        ));
    }
    lines.push(format!("checked {}: {}", extent(report), totals(report)));
    lines
}

/// Two lines for each reason to skip: what it applied to, and how to include that.
fn skipped_lines(inventory: &Inventory) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for skipped in &inventory.skipped {
        let names = by_reason.entry(skipped.reason).or_default();
        names.push(skipped.label());
    }
    let mut lines = Vec::new();
    for (reason, names) in by_reason {
        let count = names.len();
        let names = listed(&names, MOST_SKIPPED_NAMES);
        lines.push(format!("skipped {count}, {}: {names}", reason.meaning()));
        lines.push(format!("  to include: {}", reason.remedy()));
    }
    lines
}

/// Returns a text such as "2 of 3 units, 40 resources".
fn extent(report: &Report) -> String {
    let checked = report.checked();
    let skipped = report.inventory.skipped.iter();
    let skipped_units = skipped
        .filter(|skipped| skipped.extent == Extent::WholeUnit)
        .count();
    let all_units = counted(checked.units + skipped_units, "unit");
    let resources = counted(checked.resources, "resource");
    if skipped_units == 0 {
        format!("{all_units}, {resources}")
    } else {
        format!("{} of {all_units}, {resources}", checked.units)
    }
}

/// Returns a text such as "1 error, 0 warnings, 2 suppressed".
fn totals(report: &Report) -> String {
    let mut totals = vec![
        counted(report.count(Severity::Error), "error"),
        counted(report.count(Severity::Warning), "warning"),
    ];
    let notes = report.count(Severity::Note);
    if notes > 0 {
        let mut total = counted(notes, "note");
        if !report.style.shows_notes {
            total += " (--notes shows them)";
        }
        totals.push(total);
    }
    let tally = &report.outcome.tally;
    if tally.suppressed > 0 {
        totals.push(format!("{} suppressed", tally.suppressed));
    }
    if tally.baselined > 0 {
        totals.push(format!("{} in the baseline", tally.baselined));
    }
    let unreadable = report.inventory.errors.len();
    if unreadable > 0 {
        totals.push(format!("{unreadable} unreadable"));
    }
    totals.join(", ")
}
