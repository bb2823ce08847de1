//! The overview that opens a plan: which unit syncs which, and in what step.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use crate::argo::UnitId;
use crate::argo::application::is_application;
use crate::graph::MemberId;
use crate::report::unit_plan::{PlannedStep, UnitPlan};
use crate::text::{counted, printable};

#[derive(Default)]
pub struct UnitTree {
    pub text: String,
    /// The units in the order of their lines.
    pub order: Vec<UnitId>,
}

/// An Application or ApplicationSet that a step applies.
struct Branch<'p> {
    step: &'p PlannedStep,
    member: MemberId,
    /// The unit that it defines, if that is in the input.
    unit: Option<UnitId>,
}

impl UnitTree {
    pub fn of(plans: &TiSlice<UnitId, UnitPlan>) -> Self {
        let children = plans.iter().flat_map(|plan| &plan.children);
        let children: HashSet<UnitId> = children.map(|child| child.unit).collect();
        let mut tree = Self::default();
        for unit in plans.keys() {
            if !children.contains(&unit) {
                tree.add_unit(plans, unit, "");
            }
        }
        tree
    }

    /// Ends the current line with the unit, and adds its branches on lines that start with `indent`.
    fn add_unit(&mut self, plans: &TiSlice<UnitId, UnitPlan>, unit: UnitId, indent: &str) {
        let plan = &plans[unit];
        self.order.push(unit);
        self.text += &format!("{} ({})\n", printable(&plan.name), counts(plan));

        let branches = branches(plan);
        for (position, branch) in branches.iter().enumerate() {
            let is_last = position + 1 == branches.len();
            let connector = if is_last { "└─" } else { "├─" };
            let trunk = if is_last { "   " } else { "│  " };
            let step = branch.step.title.trim_start_matches("Sync ").to_lowercase();
            self.text += &format!("{indent}{connector} {step}: ");
            if let Some(child) = branch.unit {
                self.add_unit(plans, child, &format!("{indent}{trunk}"));
            } else {
                let name = plan.key(branch.member).name;
                self.text += &format!("{} (not checked)\n", printable(&name));
            }
        }
    }
}

/// Returns a text such as "3 steps, 1 finding".
fn counts(plan: &UnitPlan) -> String {
    let steps = counted(plan.steps.len(), "step");
    if plan.hazards.is_empty() {
        steps
    } else {
        format!("{steps}, {}", counted(plan.hazards.len(), "finding"))
    }
}

/// The unit's branches, in the order of its sync.
fn branches(plan: &UnitPlan) -> Vec<Branch<'_>> {
    let mut unit_of = HashMap::default();
    for child in &plan.children {
        unit_of.insert(MemberId::of_own(child.resource), child.unit);
    }
    let mut branches = Vec::new();
    for step in &plan.steps {
        for task in &step.tasks {
            let member = task.member;
            let unit = unit_of.get(&member).copied();
            if unit.is_some() || is_application(&plan.key(member)) {
                branches.push(Branch { step, member, unit });
            }
        }
    }
    branches
}
