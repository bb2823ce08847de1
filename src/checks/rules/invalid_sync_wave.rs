//! A wave that is not an integer.

use crate::argo::annotation::{HELM_WEIGHT, WAVE};
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::text::clipped;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members.annotated().iter();
    members.filter_map(check_member).collect()
}

fn check_member(member: &Member) -> Option<Finding> {
    let annotations = member.resource.annotations();
    let name = if annotations.get(WAVE).exists() {
        WAVE
    } else {
        HELM_WEIGHT
    };
    let value = annotations.get(name);
    if !value.is_string() || value.is_opaque() || value.str().parse::<i64>().is_ok() {
        return None;
    }
    let subject = Mention::at(member.resource, value, "not an integer");
    let message = format!(
        "{} has the sync wave {:?}, which Argo CD ignores",
        member.key(),
        clipped(value.str(), 40)
    );
    let finding = Finding::new(Rule::InvalidSyncWave, subject, message).effect(format!(
        "It silently syncs in wave {}.",
        member.directives.wave
    ));
    Some(match meant_wave(value.str()) {
        Some(wave) => finding
            .help(format!("Write \"{wave}\"."))
            .repairs([Repair::set(member, name, &wave.to_string())]),
        None => finding.help("Write a whole number in quotes, such as \"-1\"."),
    })
}

/// Reads past spaces, a second pair of quotes, `.0`, and a typographer's minus sign.
fn meant_wave(text: &str) -> Option<i64> {
    let number = text
        .trim_matches([' ', '\t', '\n', '"', '\''])
        .trim_end_matches(".0");
    number.replace(['\u{2212}', '\u{2013}'], "-").parse().ok()
}
