//! What every format says besides the findings: what could not be read, what was skipped, and what the change hides.

use super::Report;
use crate::checks::Severity;
use crate::discover::Skipped;
use crate::render::SkipReason;
use crate::text::listed;
use crate::yaml::InputError;

const MOST_NAMES: usize = 20;

pub struct Remark {
    pub level: Severity,
    /// `unreadable`, `skipped` or `policy-changed`.
    pub title: &'static str,
    /// The file or unit that it is about, as seen from the repository's root.
    pub file: String,
    pub line: usize,
    pub text: String,
}

/// Gravest first.
pub fn of(report: &Report) -> Vec<Remark> {
    let of_file = |level, title, error: &InputError| Remark {
        level,
        title,
        file: report.namer.in_repository(&error.file),
        line: error.position.map_or(1, |(line, _column)| line),
        text: error.to_string(),
    };
    let of_skip = |skipped: &Skipped| {
        let level = if report.skip_policy.refuses(skipped) {
            Severity::Error
        } else {
            Severity::Note
        };
        Remark {
            text: describe(&[skipped.label()], skipped.reason, skipped.is_changed),
            ..of_file(level, "skipped", &InputError::new(&skipped.name, ""))
        }
    };
    let mut remarks: Vec<Remark> = report
        .inventory
        .errors
        .iter()
        .map(|error| of_file(Severity::Error, "unreadable", error))
        .collect();
    remarks.extend(
        report
            .outcome
            .tally
            .newly_hidden
            .iter()
            .map(|edit| of_file(Severity::Warning, "policy-changed", edit)),
    );
    remarks.extend(report.inventory.skipped.iter().map(of_skip));
    remarks.sort_by_key(|remark| std::cmp::Reverse(remark.level));
    remarks
}

/// Says that some sources were skipped for one reason, and what to do about it.
pub fn describe(names: &[String], reason: SkipReason, is_changed: bool) -> String {
    let (is, was) = if names.len() == 1 {
        ("is", "was")
    } else {
        ("are", "were")
    };
    let state = if is_changed {
        format!("{is} changed, and {was} not checked")
    } else {
        format!("{was} skipped")
    };
    format!(
        "{} {state} ({}): {}, or add `{{unit: NAME, reason: WHY}}` to `allowed-skips`",
        listed(names, MOST_NAMES),
        reason.meaning(),
        reason.remedy()
    )
}
