//! `--focus`: narrows the plans to one object, all that it needs, and all that needs it.

use foldhash::{HashMap, HashSet};
use typed_index_collections::{TiSlice, TiVec};

use super::unit_plan::{Arrow, PlannedStep, UnitPlan};
use crate::argo::UnitId;
use crate::graph::MemberId;

/// For each member, those that are one arrow away in one direction.
type Adjacency = HashMap<MemberId, Vec<MemberId>>;

/// The plans that have an object that `pattern` names, each narrowed to those objects.
pub fn focus_on(plans: &TiSlice<UnitId, UnitPlan>, pattern: &str) -> TiVec<UnitId, UnitPlan> {
    let mut focused = TiVec::new();
    for plan in plans {
        let named = named_members(plan, pattern);
        if named.is_empty() {
            continue;
        }
        let kept = with_dependencies_and_dependants(&named, &plan.arrows);
        let mut narrowed = plan.clone();
        keep_only(&mut narrowed, &kept);
        // The plans that stay get new ids, so the links to children would lead astray.
        narrowed.children.clear();
        focused.push(narrowed);
    }
    focused
}

fn named_members(plan: &UnitPlan, pattern: &str) -> Vec<MemberId> {
    plan.objects
        .iter()
        .filter(|(_, object)| object.key.fits(pattern))
        .map(|(&member, _)| member)
        .collect()
}

fn with_dependencies_and_dependants(members: &[MemberId], arrows: &[Arrow]) -> HashSet<MemberId> {
    let mut dependencies = Adjacency::default();
    let mut dependants = Adjacency::default();
    for arrow in arrows {
        dependencies.entry(arrow.from).or_default().push(arrow.to);
        dependants.entry(arrow.to).or_default().push(arrow.from);
    }
    let mut all = reachable(members, &dependencies);
    all.extend(reachable(members, &dependants));
    all
}

/// The starts themselves, and all that can be reached from them.
fn reachable(starts: &[MemberId], adjacency: &Adjacency) -> HashSet<MemberId> {
    let mut reached = HashSet::default();
    let mut pending = starts.to_vec();
    while let Some(member) = pending.pop() {
        let is_new = reached.insert(member);
        if is_new && let Some(next) = adjacency.get(&member) {
            pending.extend(next);
        }
    }
    reached
}

/// Drops the arrows, hazards and tasks that are about other members.
fn keep_only(plan: &mut UnitPlan, kept: &HashSet<MemberId>) {
    plan.arrows
        .retain(|arrow| kept.contains(&arrow.from) && kept.contains(&arrow.to));
    plan.hazards
        .retain(|hazard| hazard.chain.iter().any(|member| kept.contains(member)));
    keep_tasks(&mut plan.steps, kept);
    if let Some(steps) = &mut plan.fixed_steps {
        keep_tasks(steps, kept);
    }
}

/// Drops the tasks of other members, and the steps that this leaves empty.
fn keep_tasks(steps: &mut Vec<PlannedStep>, kept: &HashSet<MemberId>) {
    for step in steps.iter_mut() {
        step.tasks.retain(|task| kept.contains(&task.member));
    }
    steps.retain(|step| !step.tasks.is_empty());
}
