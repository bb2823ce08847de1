//! Runs the checks of the registry.

use super::applied::AppliedObjects;
use super::finding::{Finding, without_redundant_notes};
use super::registry::with_each_rule;
use super::rule::Rule;
use super::rules::*;
use super::{races, stalls};
use crate::sync::ScheduledUnit;
use crate::world::World;

/// Where a rule's findings come from, and what they are about.
#[derive(Clone, Copy)]
enum Check {
    /// `stalls/classify.rs` gives some stalls this rule.
    Stalls,
    /// `races/classify.rs` gives some races this rule.
    Races,
    /// It looks at one unit, and waves or phases can change what it finds. It runs again to prove a fix.
    Order(fn(ScheduledUnit) -> Vec<Finding>),
    /// It looks at one unit, and finds the same in any order.
    Content(fn(ScheduledUnit) -> Vec<Finding>),
    /// It looks at the objects of one sync one by one, and also at those that a stand-in is known to have.
    Objects(fn(&AppliedObjects) -> Vec<Finding>),
    /// The rebuild of the whole cluster gives some stalls this rule.
    Rebuild,
    /// It looks at all units together.
    World(fn(&World) -> Vec<Finding>),
    /// It looks at a dump of a cluster, for `wavelint triage`.
    Dump(fn(&World) -> Vec<Finding>),
}

macro_rules! list_checks {
    ($($name:ident $id:literal $impact:ident $confidence:ident $checks:expr;)*) => {
        const CHECKS: &[(Rule, &[Check])] = {
            use Check::{Content, Dump, Objects, Order, Races, Rebuild, Stalls, World};
            &[$((Rule::$name, &$checks),)*]
        };
    };
}

with_each_rule!(list_checks);

fn checks() -> impl Iterator<Item = Check> {
    CHECKS.iter().flat_map(|(_, checks)| *checks).copied()
}

fn comes_from_simulation(rule: Rule) -> bool {
    let (_, checks) = CHECKS[rule as usize];
    checks
        .iter()
        .any(|check| matches!(check, Check::Stalls | Check::Races))
}

/// The findings that waves and phases have a bearing on. A fix is judged by these.
pub fn of_order(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = stalls::findings(unit);
    findings.extend(races::findings(unit));
    debug_assert!(
        findings
            .iter()
            .all(|finding| comes_from_simulation(finding.rule))
    );
    for check in checks() {
        if let Check::Order(check) = check {
            findings.extend(check(unit));
        }
    }
    without_redundant_notes(findings)
}

/// The findings that depend on the order, and those that hold in any.
pub fn of_unit(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = of_order(unit);
    let applied = AppliedObjects::of_unit(unit.members);
    for check in checks() {
        match check {
            Check::Content(check) => findings.extend(check(unit)),
            Check::Objects(check) => findings.extend(check(&applied)),
            _ => {}
        }
    }
    findings
}

/// The findings that belong to no single unit.
pub fn of_world(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    let stand_ins = AppliedObjects::of_stand_ins(world);
    for check in checks() {
        match check {
            Check::World(check) => findings.extend(check(world)),
            Check::Objects(check) => findings.extend(stand_ins.iter().flat_map(check)),
            _ => {}
        }
    }
    findings
}

/// The findings in a dump of a cluster, which is the world's only unit.
pub fn of_dump(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in checks() {
        if let Check::Dump(check) = check {
            findings.extend(check(world));
        }
    }
    // Another rule knows more of such an Application.
    let others = findings
        .iter()
        .filter(|finding| finding.rule != Rule::StuckApplication);
    let explained: foldhash::HashSet<_> = others
        .flat_map(Finding::mentions)
        .map(|mention| mention.key)
        .collect();
    findings.retain(|finding| {
        finding.rule != Rule::StuckApplication || !explained.contains(&finding.subject.key)
    });
    findings
}
