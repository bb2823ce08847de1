//! One unit's sync as plain data, from which the plan, the diagrams and the page are drawn.

use foldhash::{HashMap, HashSet};
use petgraph::visit::EdgeRef;

use super::Location;
use crate::argo::Phase;
use crate::checks::{Finding, wanted};
use crate::graph::{Certainty, Members};
use crate::kube::Key;
use crate::lint::LintedUnit;
use crate::sync::{Awaits, Schedule, ScheduledUnit, Simulation, SimulationMode, Step};

pub struct UnitPlan {
    pub name: String,
    /// By member; only the unit's own and its prunes are there.
    pub objects: HashMap<usize, Shown>,
    pub steps: Vec<ShownStep>,
    /// The steps once the fix is applied, if there is one.
    pub fixed_steps: Option<Vec<ShownStep>>,
    pub on_failure: Vec<usize>,
    pub never_applied: Vec<usize>,
    pub arrows: Vec<Arrow>,
    pub hazards: Vec<Hazard>,
    /// Each member that is an Application, with its unit.
    pub children: Vec<(usize, usize)>,
}

pub struct Shown {
    pub key: Key,
    pub location: Location,
    pub is_pruned: bool,
}

pub struct ShownStep {
    pub title: String,
    pub phase: Phase,
    pub wave: i64,
    pub awaits: Awaits,
    pub tasks: Vec<ShownTask>,
}

#[derive(Clone, Copy)]
pub struct ShownTask {
    pub member: usize,
    pub is_hook: bool,
    pub is_hoisted: bool,
    /// The sync waits for it to be healthy.
    pub is_gate: bool,
}

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub text: String,
}

pub struct Hazard {
    pub heading: String,
    pub message: String,
    pub effect: String,
    /// The members of its chain, the one that it stops at first.
    pub chain: Vec<usize>,
    pub is_mended: bool,
}

impl UnitPlan {
    pub fn of(
        LintedUnit {
            unit,
            findings,
            fix,
        }: LintedUnit,
    ) -> Self {
        let members = unit.members;
        let tasks = || members.iter().filter(|member| member.is_task());
        let shown = |member: &crate::graph::Member| Shown {
            key: member.key(),
            location: Location::of(&member.resource.site()),
            is_pruned: member.is_pruned,
        };
        let task_of = |key: &Key| {
            members
                .find(key)
                .or(members.catalog.get(key).map(|entry| unit.task(entry.id)))
        };
        let hazard = |(id, finding): (_, &Finding)| Hazard {
            heading: format!("{}[{}]", finding.severity, finding.rule),
            message: finding.message.clone(),
            effect: finding.effect.clone(),
            chain: finding
                .mentions()
                .filter(|mention| mention.label.is_some())
                .filter_map(|mention| task_of(&mention.key))
                .map(usize::from)
                .collect(),
            is_mended: fix.fixed.contains_key(&id),
        };
        let fixed = (!fix.changes.is_empty())
            .then(|| Members::of(unit.world, members.unit_id, &fix.amended));
        Self {
            name: members.unit.name.clone(),
            objects: tasks()
                .map(|member| (member.id.into(), shown(member)))
                .collect(),
            steps: steps(members, unit.schedule),
            fixed_steps: fixed.map(|members| steps(&members, &Schedule::of(&members))),
            on_failure: unit
                .schedule
                .on_failure
                .iter()
                .map(|&id| id.into())
                .collect(),
            never_applied: tasks()
                .filter(|member| member.directives.phases().next().is_none())
                .map(|member| member.id.into())
                .collect(),
            arrows: arrows(unit),
            hazards: findings
                .iter_enumerated()
                .filter(|(_, finding)| finding.is_alarm())
                .map(hazard)
                .collect(),
            children: members
                .unit
                .children
                .iter()
                .map(|child| (child.resource.into(), child.unit.into()))
                .collect(),
        }
    }

    /// The members of hazards' chains, and each pair of them that is in one chain.
    pub fn danger(&self, after_fix: bool) -> (HashSet<usize>, HashSet<(usize, usize)>) {
        let chains = || {
            self.hazards
                .iter()
                .filter(|hazard| !(after_fix && hazard.is_mended))
                .map(|hazard| &hazard.chain)
        };
        let pairs = chains().flat_map(|chain| {
            chain
                .iter()
                .take(20)
                .flat_map(move |&a| chain.iter().take(20).map(move |&b| (a, b)))
        });
        (chains().flatten().copied().collect(), pairs.collect())
    }

    /// Keeps only the object that `pattern` names, all that it needs, and all that needs it. False if it is not here.
    pub fn focus(&mut self, pattern: &str) -> bool {
        let centre: HashSet<usize> = self
            .objects
            .iter()
            .filter(|(_, object)| object.key.fits(pattern))
            .map(|(&member, _)| member)
            .collect();
        let reach = |ends: fn(&Arrow) -> (usize, usize)| {
            let mut next: HashMap<usize, Vec<usize>> = HashMap::default();
            self.arrows
                .iter()
                .map(ends)
                .for_each(|(from, to)| next.entry(from).or_default().push(to));
            let (mut reached, mut pending) =
                (centre.clone(), Vec::from_iter(centre.iter().copied()));
            while let Some(member) = pending.pop() {
                pending.extend(
                    next.get(&member)
                        .into_iter()
                        .flatten()
                        .filter(|&&other| reached.insert(other)),
                );
            }
            reached
        };
        let kept = &reach(|arrow| (arrow.from, arrow.to)) | &reach(|arrow| (arrow.to, arrow.from));
        self.arrows
            .retain(|arrow| kept.contains(&arrow.from) && kept.contains(&arrow.to));
        self.hazards
            .retain(|hazard| hazard.chain.iter().any(|member| kept.contains(member)));
        for steps in std::iter::once(&mut self.steps).chain(&mut self.fixed_steps) {
            steps
                .iter_mut()
                .for_each(|step| step.tasks.retain(|task| kept.contains(&task.member)));
            steps.retain(|step| !step.tasks.is_empty());
        }
        !centre.is_empty()
    }
}

fn steps(members: &Members, schedule: &Schedule) -> Vec<ShownStep> {
    let shown = |step: &Step| {
        let mut tasks = Vec::new();
        for task in &step.tasks {
            let member = &members[task.member];
            tasks.push(ShownTask {
                member: member.id.into(),
                is_hook: member.directives.is_hook,
                is_hoisted: task.is_hoisted,
                is_gate: step.awaits.includes(member)
                    && !member.is_pruned
                    && members.is_checked(member.id),
            });
        }
        let title = if members.unit.kind.is_synced() {
            format!("{} wave {}", step.phase, step.wave)
        } else {
            format!("Step {}", step.wave)
        };
        ShownStep {
            title,
            phase: step.phase,
            wave: step.wave,
            awaits: step.awaits,
            tasks,
        }
    };
    schedule.steps.iter().map(shown).collect()
}

/// As on an empty cluster, so that what happens to be live hides no need.
fn arrows(unit: ScheduledUnit) -> Vec<Arrow> {
    let simulation = Simulation::run(unit, SimulationMode::rebuild(Certainty::Likely));
    let mut arrows = Vec::new();
    let mut seen = HashSet::default();
    for member in unit.members.catalog.entries().map(|entry| entry.id) {
        for edge in unit
            .graph
            .vertices_of(member)
            .flat_map(|vertex| simulation.inputs(vertex))
        {
            let Some(need) = edge.weight().need() else {
                continue;
            };
            let suppliers = simulation.suppliers(edge.target()).into_iter();
            for supplier in suppliers.filter_map(|vertex| simulation.vertex(vertex).member()) {
                let [from, to] = [member, supplier].map(|end| usize::from(unit.task(end)));
                if from != to && seen.insert((from, to)) {
                    arrows.push(Arrow {
                        from,
                        to,
                        text: wanted(need),
                    });
                }
            }
        }
    }
    arrows
}
