//! One unit's sync as plain data, from which the plan, the diagrams and the page are drawn.

use foldhash::{HashMap, HashSet};
use petgraph::visit::EdgeRef;

use super::Location;
use crate::argo::{Layout, Phase};
use crate::checks::{Finding, ScheduledUnit, Severity, wanted};
use crate::fix::Fix;
use crate::graph::{Certainty, UnitGraph};
use crate::kube::Key;
use crate::sync::{Awaits, Schedule, Simulation, SimulationMode};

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
    pub fn of(view: ScheduledUnit, findings: &[Finding], fix: &Fix) -> Self {
        let ScheduledUnit { scene, schedule } = view;
        let own = scene
            .members
            .iter()
            .enumerate()
            .filter(|(id, member)| member.task == *id);
        let shown = |member: &crate::graph::Member| Shown {
            key: member.resource.key,
            location: Location::of(&member.resource.site()),
            is_pruned: member.is_pruned,
        };
        let task_of = |key: &Key| {
            scene.find(key).or(scene
                .catalog
                .get(key)
                .map(|entry| scene.members[entry.id].task))
        };
        let hazard = |(n, finding): (usize, &Finding)| Hazard {
            heading: format!("{}[{}]", finding.severity, finding.rule),
            message: finding.message.clone(),
            effect: finding.effect.clone(),
            chain: finding
                .mentions()
                .filter(|mention| !mention.label.is_empty())
                .filter_map(|mention| task_of(&mention.key))
                .collect(),
            is_mended: fix.mended.contains_key(&n),
        };
        let fixed = (!fix.changes.is_empty())
            .then(|| UnitGraph::new(scene.world, scene.index, &fix.amended));
        Self {
            name: scene.unit.name.clone(),
            objects: own
                .clone()
                .map(|(id, member)| (id, shown(member)))
                .collect(),
            steps: steps(scene, schedule),
            fixed_steps: fixed.map(|scene| steps(&scene, &Schedule::of(&scene))),
            on_failure: schedule.on_failure.clone(),
            never_applied: own
                .filter(|(_, member)| member.directives.phases().next().is_none())
                .map(|(id, _)| id)
                .collect(),
            arrows: arrows(view),
            hazards: findings
                .iter()
                .enumerate()
                .filter(|(_, finding)| finding.severity > Severity::Note)
                .map(hazard)
                .collect(),
            children: scene.unit.children.clone(),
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

fn steps(scene: &UnitGraph, schedule: &Schedule) -> Vec<ShownStep> {
    let shown = |step: &crate::sync::Step| {
        let task = |task: &crate::sync::Task| {
            let (member, own) = (task.member, &scene.members[task.member]);
            let is_awaited = step.awaits == Awaits::Everything
                || (step.awaits == Awaits::Hooks && own.directives.is_hook);
            ShownTask {
                member,
                is_hook: own.directives.is_hook,
                is_hoisted: task.is_hoisted,
                is_gate: is_awaited && !own.is_pruned && scene.is_checked(member),
            }
        };
        let title = if scene.unit.layout == Layout::Generated {
            format!("Step {}", step.wave)
        } else {
            format!("{} wave {}", step.phase, step.wave)
        };
        ShownStep {
            title,
            phase: step.phase,
            wave: step.wave,
            awaits: step.awaits,
            tasks: step.tasks.iter().map(task).collect(),
        }
    };
    schedule.steps.iter().map(shown).collect()
}

/// As on an empty cluster, so that what happens to be live hides no need.
fn arrows(ScheduledUnit { scene, schedule }: ScheduledUnit) -> Vec<Arrow> {
    let play = Simulation::new(
        scene,
        schedule,
        SimulationMode {
            from: Certainty::Likely,
            has_live: false,
        },
    );
    let (mut arrows, mut seen) = (Vec::new(), HashSet::default());
    for member in scene.catalog.entries().iter().map(|entry| entry.id) {
        for edge in scene.nodes_of(member).flat_map(|node| play.inputs(node)) {
            let Some(need) = edge.weight().need else {
                continue;
            };
            for supplier in play
                .suppliers(edge.target())
                .into_iter()
                .filter_map(|node| scene.graph[node].member())
            {
                let [from, to] = [member, supplier].map(|end| scene.members[end].task);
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
