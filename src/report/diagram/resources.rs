//! The graph of each unit's resources. Those with no arrow are counted rather than drawn.

use foldhash::HashSet;
use typed_index_collections::TiSlice;

use super::{Emphasis, Language};
use crate::argo::UnitId;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{PlannedTask, UnitPlan};
use crate::text::listed;

/// A step with no more tasks than this is drawn in full.
const FOLD_ABOVE: usize = 4;
const MOST_LISTED_KINDS: usize = 3;

pub fn draw<L: Language>(plans: &TiSlice<UnitId, UnitPlan>) -> String {
    let mut out = String::from(L::HEADER);
    for (unit, plan) in plans.iter_enumerated() {
        let diagram = UnitDiagram::new(unit, plan);
        for (position, step) in plan.steps.iter().enumerate() {
            let id = format!("u{unit}s{position}");
            let title = if plans.len() > 1 {
                format!("{}, {}", plan.name, step.title)
            } else {
                step.title.clone()
            };
            out += &L::subgraph_start(&id, &title);
            out += &diagram.nodes::<L>(&id, &step.tasks);
            out += L::SUBGRAPH_END;
        }
        out += &diagram.arrows::<L>();
    }
    out + L::FOOTER
}

/// One unit's part of a diagram.
struct UnitDiagram<'p> {
    unit: UnitId,
    plan: &'p UnitPlan,
    highlights: Highlights,
    /// The members that have an arrow or are part of a hazard.
    linked: HashSet<MemberId>,
}

impl<'p> UnitDiagram<'p> {
    fn new(unit: UnitId, plan: &'p UnitPlan) -> Self {
        let highlights = Highlights::as_written(plan);
        let mut linked: HashSet<MemberId> = highlights.members().collect();
        for arrow in &plan.arrows {
            linked.insert(arrow.from);
            linked.insert(arrow.to);
        }
        Self {
            unit,
            plan,
            highlights,
            linked,
        }
    }

    fn node_id(&self, member: MemberId) -> String {
        format!("u{}n{member}", self.unit)
    }

    /// The nodes of one step. In a large step, one node counts all tasks that are not linked.
    fn nodes<L: Language>(&self, step_id: &str, tasks: &[PlannedTask]) -> String {
        let mut out = String::new();
        let mut folded = Vec::new();
        for &task in tasks {
            if tasks.len() <= FOLD_ABOVE || self.linked.contains(&task.member) {
                out += &self.node::<L>(task.member);
            } else {
                folded.push(task);
            }
        }
        if !folded.is_empty() {
            let counts = self.plan.count_by_kind(&folded);
            let kinds = counts.iter().map(|(kind, count)| format!("{count} {kind}"));
            let label = listed(kinds, MOST_LISTED_KINDS);
            out += &L::node(&format!("{step_id}rest"), &label, Emphasis::Plain);
        }
        out
    }

    fn node<L: Language>(&self, member: MemberId) -> String {
        let emphasis = if self.highlights.has_member(member) {
            Emphasis::Hazard
        } else {
            Emphasis::Plain
        };
        let label = self.plan.key(member).to_string();
        L::node(&self.node_id(member), &label, emphasis)
    }

    fn arrows<L: Language>(&self) -> String {
        let mut out = String::new();
        for arrow in &self.plan.arrows {
            let emphasis = if self.highlights.has_arrow(arrow) {
                Emphasis::Hazard
            } else {
                Emphasis::Plain
            };
            let from = self.node_id(arrow.from);
            let to = self.node_id(arrow.to);
            out += &L::arrow(&from, &to, &arrow.label, emphasis);
        }
        out
    }
}
