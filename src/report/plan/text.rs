//! The plan for people.

use foldhash::HashMap;
use typed_index_collections::TiSlice;

use super::tree::UnitTree;
use crate::argo::UnitId;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{Hazard, PlannedStep, PlannedTask, UnitPlan};
use crate::text::{counted, listed, wrapped};

const WIDTH: usize = 80;
const STEP_INDENT: usize = 3;
/// A run of more ordinary tasks than this is shown as counts.
const FOLD_ABOVE: usize = 4;
const MOST_LISTED_OBJECTS: usize = 8;
/// It keeps two words on one line, and is printed as a space.
const NO_BREAK_SPACE: char = '\u{a0}';

/// The steps of each unit, after a tree of the units if there are several.
pub fn text(plans: &TiSlice<UnitId, UnitPlan>) -> String {
    let tree = UnitTree::of(plans);
    let mut sections = Vec::new();
    if plans.len() > 1 {
        sections.push(tree.text);
    }
    for unit in tree.order {
        sections.push(UnitWriter::new(&plans[unit]).write());
    }
    sections.join("\n")
}

struct UnitWriter<'p> {
    plan: &'p UnitPlan,
    highlights: Highlights,
    /// The hazards still to be written, by the first member of their chain.
    pending_hazards: HashMap<Option<MemberId>, Vec<&'p Hazard>>,
    out: String,
}

impl<'p> UnitWriter<'p> {
    fn new(plan: &'p UnitPlan) -> Self {
        let mut pending_hazards: HashMap<_, Vec<&Hazard>> = HashMap::default();
        for hazard in &plan.hazards {
            let first = hazard.chain.first().copied();
            pending_hazards.entry(first).or_default().push(hazard);
        }
        Self {
            plan,
            highlights: Highlights::as_written(plan),
            pending_hazards,
            out: String::new(),
        }
    }

    fn write(mut self) -> String {
        let plan = self.plan;
        let resources = counted(plan.objects.len(), "resource");
        let steps = counted(plan.steps.len(), "step");
        self.write_line(0, &format!("{}: {resources} in {steps}", plan.name));
        for (step, number) in plan.steps.iter().zip(1..) {
            self.write_step(number, step);
        }
        self.write_list("If a step fails", &plan.on_failure);
        self.write_list("Never applied by a sync", &plan.never_applied);
        self.write_hazards_at(None);
        self.out
    }

    fn write_step(&mut self, number: usize, step: &PlannedStep) {
        self.out.push('\n');
        self.write_line(0, &format!("{number}. {}", step.title));
        for line in self.task_lines(&step.tasks) {
            self.write_line(STEP_INDENT, &line);
        }
        self.write_line(STEP_INDENT, &format!("-> {}", step.describe_wait()));
        for task in &step.tasks {
            self.write_hazards_at(Some(task.member));
        }
    }

    /// A line for each task, but only one for a long run of ordinary tasks.
    fn task_lines(&self, tasks: &[PlannedTask]) -> Vec<String> {
        let mut lines = Vec::new();
        for run in tasks.chunk_by(|&a, &b| self.is_ordinary(a) && self.is_ordinary(b)) {
            if run.len() > FOLD_ABOVE {
                lines.push(self.plan.count_by_kind(run, NO_BREAK_SPACE).join(", "));
            } else {
                lines.extend(run.iter().map(|&task| task_line(self.plan, task)));
            }
        }
        lines
    }

    /// Whether the task has no marks and is part of no hazard.
    fn is_ordinary(&self, task: PlannedTask) -> bool {
        task.marks().is_empty() && !self.highlights.has_member(task.member)
    }

    /// Writes a paragraph that names the members, unless there are none.
    fn write_list(&mut self, title: &str, members: &[MemberId]) {
        if members.is_empty() {
            return;
        }
        let keys = members.iter().map(|&member| self.plan.key(member));
        let line = format!("{title}: {}", listed(keys, MOST_LISTED_OBJECTS));
        self.out.push('\n');
        self.write_line(0, &line);
    }

    /// Writes the pending hazards whose chain starts at `member`. None stands for an empty chain.
    fn write_hazards_at(&mut self, member: Option<MemberId>) {
        for hazard in self.pending_hazards.remove(&member).unwrap_or_default() {
            let line = format!(
                "! {}: {}. {}",
                hazard.heading, hazard.message, hazard.effect
            );
            self.write_line(STEP_INDENT, &line);
        }
    }

    fn write_line(&mut self, indent: usize, text: &str) {
        self.out += &wrapped(text, indent, WIDTH).replace(NO_BREAK_SPACE, " ");
    }
}

fn task_line(plan: &UnitPlan, task: PlannedTask) -> String {
    let key = plan.key(task.member);
    let marks = task.marks();
    if marks.is_empty() {
        key.to_string()
    } else {
        format!("{key}  [{}]", marks.join(", "))
    }
}
