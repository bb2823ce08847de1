//! `--focus`: narrows the plans to one object, all that it needs, and all that needs it.

use foldhash::HashSet;
use typed_index_collections::{TiSlice, TiVec};

use super::unit_plan::UnitPlan;
use crate::argo::UnitId;
use crate::facts::MultiMap;
use crate::graph::MemberId;

/// The plans that have an object that `pattern` names, each narrowed to those objects.
pub fn focus_on(plans: &TiSlice<UnitId, UnitPlan>, pattern: &str) -> TiVec<UnitId, UnitPlan> {
    let mut focused = TiVec::new();
    for plan in plans {
        let mut named: Vec<MemberId> = plan.objects.keys().copied().collect();
        named.retain(|&member| plan.key(member).fits(pattern));
        if named.is_empty() {
            continue;
        }
        let mut dependants = MultiMap::default();
        for arrow in &plan.arrows {
            dependants.insert(arrow.to, arrow.from);
        }
        let mut kept = dependants.reachable(&named);
        kept.extend(plan.suppliers().reachable(&named));
        let mut narrowed = plan.clone();
        keep_only(&mut narrowed, &kept);
        // The plans that stay get new ids, so the links to children would lead astray.
        narrowed.children.clear();
        focused.push(narrowed);
    }
    focused
}

/// Drops the arrows, hazards and tasks that are about other members, and the steps that this leaves empty.
fn keep_only(plan: &mut UnitPlan, kept: &HashSet<MemberId>) {
    plan.arrows
        .retain(|arrow| kept.contains(&arrow.from) && kept.contains(&arrow.to));
    plan.hazards
        .retain(|hazard| hazard.chain.iter().any(|member| kept.contains(member)));
    for steps in plan.fixed_steps.iter_mut().chain([&mut plan.steps]) {
        for step in steps.iter_mut() {
            step.tasks.retain(|task| kept.contains(&task.member));
        }
        steps.retain(|step| !step.tasks.is_empty());
    }
}
