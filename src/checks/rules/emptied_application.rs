//! An Application that has lost all of its manifests, so that Argo CD refuses to sync it.

use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::When;
use crate::checks::rule::Rule;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let Some(owner) = members
        .unit
        .kind
        .owner()
        .filter(|_| unit.world.changes.is_emptied(members.unit_id))
    else {
        return Vec::new();
    };
    let subject = Mention::object(owner, owner.name_offset(), "has no manifests left");
    let finding = Finding::new(Rule::EmptiedApplication, subject, format!("this change leaves {} with no manifests", owner.written))
        .when(When::OnUpdate)
        .effect("Argo CD starts no automated sync that would prune everything. The old resources keep running, and the Application shows a SyncError.")
        .help("To delete its resources, remove the Application too, or set `syncPolicy.automated.allowEmpty: true`.")
        .related(members.pruned().map(|old| Mention::listed(old.resource)));
    vec![finding]
}
