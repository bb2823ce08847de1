//! The rules. Each check reads a scene and returns findings; none prints or reads anything.

mod annotations;
mod applications;
mod defects;
mod duplicates;
mod external;
mod finding;
mod gates;
mod hooks;
mod kinds;
mod prunes;
mod races;
mod restarts;
mod rolling;
pub mod rule;
mod sharding;
mod stalls;
mod upgrades;
mod view;

pub use finding::{Finding, Mention, Order, Place, Repair, Severity};
pub use rule::Rule;
pub use view::{ScheduledUnit, wanted};

use crate::argo::MissingPath;
use crate::graph::World;

/// The findings that waves and phases have a bearing on. A fix is judged by these.
pub fn of_order(view: ScheduledUnit) -> Vec<Finding> {
    let checks = [
        stalls::check,
        races::check,
        gates::check,
        kinds::check,
        prunes::check,
        hooks::check,
        applications::check_waves,
    ];
    let mut findings: Vec<Finding> = checks.iter().flat_map(|check| check(view)).collect();
    let grave = findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note);
    let grave: foldhash::HashSet<_> = grave
        .map(|finding| (finding.rule, finding.subject.key))
        .collect();
    findings.retain(|finding| {
        finding.severity > Severity::Note || !grave.contains(&(finding.rule, finding.subject.key))
    });
    duplicates::add(view, &mut findings);
    defects::add(view, &mut findings);
    findings
}

/// The findings that hold in any order.
pub fn of_content(view: ScheduledUnit) -> Vec<Finding> {
    let checks = [
        annotations::check,
        external::check,
        duplicates::check_separators,
        upgrades::check,
        kinds::check_sizes,
        applications::check_status,
        restarts::check,
        sharding::check,
        rolling::check,
    ];
    checks.iter().flat_map(|check| check(view)).collect()
}

/// The findings that belong to no single unit.
pub fn of_world(world: &World, missing_paths: &[MissingPath]) -> Vec<Finding> {
    let mut findings = applications::check_ownership(world);
    findings.extend(applications::check_namespaces(world));
    findings.extend(missing_paths.iter().map(applications::missing_path));
    findings
}
