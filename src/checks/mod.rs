//! The rules. [`registry`] lists them, and each has a file in `rules/` or comes out of a shared analysis.
//!
//! A check reads what it is given and returns findings. None prints, reads a file, or changes another's findings.

mod dump;
mod exclusions;
mod finding;
mod new_hazards;
mod phrases;
mod projects;
mod races;
mod references;
mod registry;
mod rules;
mod size;
mod stalls;
mod unprovided;
mod unread_install;
mod upgrades;

use foldhash::HashSet;

pub use finding::{
    ApplicationOption, Finding, Mention, MentionRole, Order, Place, Repair, Risk, Severity,
};
pub use phrases::wanted;
pub use registry::Rule;

use crate::graph::World;
use crate::sync::ScheduledUnit;
use registry::Check;

/// The findings that waves and phases have a bearing on. A fix is judged by these.
pub fn of_order(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = stalls::findings(unit);
    findings.extend(races::findings(unit));
    debug_assert!(
        findings
            .iter()
            .all(|finding| finding.rule.comes_from_simulation())
    );
    for check in registry::checks() {
        if let Check::Order(check) = check {
            findings.extend(check(unit));
        }
    }
    without_redundant_notes(findings)
}

/// The findings that depend on the order, and those that hold in any.
pub fn of_unit(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = of_order(unit);
    for check in registry::checks() {
        if let Check::Content(check) = check {
            findings.extend(check(unit));
        }
    }
    findings
}

/// The findings that belong to no single unit.
pub fn of_world(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in registry::checks() {
        if let Check::World(check) = check {
            findings.extend(check(world));
        }
    }
    findings
}

/// The findings in a dump of a cluster, which is the world's only unit.
pub fn of_dump(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in registry::checks() {
        if let Check::Dump(check) = check {
            findings.extend(check(world));
        }
    }
    findings
}

/// A note adds nothing where the same rule has an error or a warning for the same object.
fn without_redundant_notes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let alarms = findings.iter().filter(|finding| finding.is_alarm());
    let alarms: HashSet<_> = alarms.map(Finding::identity).collect();
    findings.retain(|finding| finding.is_alarm() || !alarms.contains(&finding.identity()));
    findings
}
