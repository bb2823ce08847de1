//! The lines that end the report for people.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::checks::Severity;
use crate::discover::{Extent, Inventory, Skipped};
use crate::lint::Outcome;
use crate::render::SkipReason;
use crate::report::Report;
use crate::report::grouping::Grouped;
use crate::text::{counted, listed, shell_word};

const MOST_SKIPPED_NAMES: usize = 3;

/// What was not checked, what the user can do next, and then the totals.
pub fn lines(report: &Report) -> Vec<String> {
    let mut lines = unchecked_lines(report);
    if report.style.is_brief && report.shown_findings().next().is_none() {
        return lines;
    }
    if !report.style.is_brief {
        lines.extend(policy_lines(report.outcome));
    }
    lines.extend(fix_line(report));
    lines.push(format!("checked {}: {}", extent(report), totals(report)));
    lines
}

/// What was skipped, and what the change itself may hide.
pub fn unchecked_lines(report: &Report) -> Vec<String> {
    let mut lines = if report.style.is_brief {
        Vec::from_iter(curable_line(report))
    } else {
        skipped_lines(report.inventory)
    };
    lines.extend(report.argo_line());
    lines.extend(
        report
            .outcome
            .tally
            .newly_hidden
            .iter()
            .map(|edit| format!("warning: {edit}")),
    );
    lines
}

fn policy_lines(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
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
    lines
}

fn fix_line(report: &Report) -> Option<String> {
    let fixable = report
        .findings
        .iter()
        .filter(|grouped| report.style.offers_fix && grouped.moves.is_some());
    let (in_place, others): (Vec<&Grouped>, Vec<_>) =
        fixable.partition(|grouped| match grouped.unit {
            Some(unit) => report.outcome.fixed_in_place.contains(&unit),
            None => !report.outcome.fixed_in_place.is_empty(),
        });
    if !in_place.is_empty() {
        let base = report
            .inventory
            .base
            .as_ref()
            .map(|base| format!(" --from-git {}", shell_word(base)))
            .unwrap_or_default();
        return Some(format!(
            "{} can be fixed automatically: run `wavelint lint{base} --fix` on the same input",
            counted(in_place.len(), "finding")
        ));
    }
    (!others.is_empty()).then(|| {
        format!(
            "--emit-patch writes a kustomize overlay for {}",
            counted(others.len(), "finding")
        )
    })
}

/// The skips that the change does not touch, as far as one command cures them.
fn curable_line(report: &Report) -> Option<String> {
    let is_curable = |skipped: &&Skipped| {
        skipped.reason == SkipReason::Remote
            && skipped.inputs.is_some()
            && !skipped.is_changed
            && !report.skip_policy.allows(skipped)
    };
    let names: IndexSet<&str> = report
        .inventory
        .skipped
        .iter()
        .filter(is_curable)
        .map(|skipped| skipped.name.as_str())
        .collect();
    let is_only_argo = names.len() == 1
        && report
            .skipped_argo()
            .is_some_and(|argo| argo.unit == names[0]);
    (!names.is_empty() && !is_only_argo).then(|| {
        format!(
            "not checked until you run `wavelint fetch`: {}",
            listed(&names, MOST_SKIPPED_NAMES)
        )
    })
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
        let names = listed(names.iter().collect::<IndexSet<_>>(), MOST_SKIPPED_NAMES);
        lines.push(format!("skipped {count}, {}: {names}", reason.meaning()));
        lines.push(format!("  to include: {}", reason.remedy()));
    }
    lines
}

/// Returns a text such as "2 of 4 units in full and 1 in part, 40 resources".
fn extent(report: &Report) -> String {
    let checked = report.checked();
    let skipped = report.inventory.skipped.iter();
    let skipped_units = skipped
        .filter(|skipped| skipped.extent == Extent::WholeUnit)
        .count();
    let all_units = counted(checked.units + skipped_units, "unit");
    let resources = counted(checked.resources, "resource");
    if checked.partial_units > 0 {
        format!(
            "{} of {all_units} in full and {} in part, {resources}",
            checked.units - checked.partial_units,
            checked.partial_units
        )
    } else if skipped_units == 0 {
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
