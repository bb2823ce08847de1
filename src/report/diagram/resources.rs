//! The graph of each unit's resources. Those with no arrow are counted rather than drawn.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use super::{Emphasis, Language};
use crate::argo::UnitId;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::UnitPlan;
use crate::text::listed;

/// A step with no more tasks than this is drawn in full.
const FOLD_ABOVE: usize = 4;
const MOST_LISTED_KINDS: usize = 3;

pub fn draw<L: Language>(plans: &TiSlice<UnitId, UnitPlan>) -> String {
    let mut out = String::from(L::HEADER);
    for (unit, plan) in plans.iter_enumerated() {
        out += &draw_unit::<L>(unit, plan, plans.len() > 1);
    }
    out + L::FOOTER
}

fn draw_unit<L: Language>(unit: UnitId, plan: &UnitPlan, is_one_of_several: bool) -> String {
    let node_id = |member: MemberId| format!("u{unit}n{member}");
    let highlights = Highlights::as_written(plan);
    let mut linked: HashSet<MemberId> = highlights.members().collect();
    linked.extend(plan.arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]));

    let mut out = String::new();
    let mut steps_of_members = HashMap::default();
    for (position, step) in plan.steps.iter().enumerate() {
        let id = format!("u{unit}s{position}");
        let title = if is_one_of_several {
            format!("{}, {}", plan.name, step.title)
        } else {
            step.title.clone()
        };
        out += &L::subgraph_start(&id, &title);
        // In a large step, one node counts all tasks that are not linked.
        let mut folded = Vec::new();
        for &task in &step.tasks {
            steps_of_members.entry(task.member).or_insert(position);
            if step.tasks.len() <= FOLD_ABOVE || linked.contains(&task.member) {
                let label = plan.key(task.member).to_string();
                let emphasis = Emphasis::hazard_if(highlights.has_member(task.member));
                out += &L::node(&node_id(task.member), &label, emphasis);
            } else {
                folded.push(task);
            }
        }
        if !folded.is_empty() {
            let label = listed(plan.count_by_kind(&folded, ' '), MOST_LISTED_KINDS);
            out += &L::node(&format!("{id}rest"), &label, Emphasis::Plain);
        }
        out += L::SUBGRAPH_END;
    }
    for arrow in &plan.arrows {
        let emphasis = Emphasis::hazard_if(highlights.has_arrow(arrow));
        let [from, to] = [arrow.from, arrow.to].map(node_id);
        let is_to_later = steps_of_members.get(&arrow.to) > steps_of_members.get(&arrow.from);
        let draw = if is_to_later {
            L::arrow_to_later
        } else {
            L::arrow
        };
        out += &draw(&from, &to, &arrow.label.replace('`', ""), emphasis);
    }
    out
}
