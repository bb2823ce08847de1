//! One unit's sync as plain data, from which the plan, the diagrams and the page are drawn.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Location;
use crate::argo::{Child, Phase};
use crate::checks::Finding;
use crate::confidence::Confidence;
use crate::facts::{MultiMap, wanted};
use crate::fix::Fix;
use crate::graph::{Awaits, MemberId, Members, Schedule, Step};
use crate::kube::Key;
use crate::lint::LintedUnit;
use crate::sync::{ScheduledUnit, SimulationMode, simulate};
use crate::text::counted;

/// What there is to show of one unit's sync. It outlives the unit's graph.
#[derive(Clone)]
pub struct UnitPlan {
    pub name: String,
    /// The unit's own objects, and those that it prunes.
    pub objects: HashMap<MemberId, PlannedObject>,
    pub steps: Vec<PlannedStep>,
    /// The steps once the fix is applied, if there is one.
    pub fixed_steps: Option<Vec<PlannedStep>>,
    /// Each annotation that the fix sets, as a sentence without its full stop.
    pub fix_edits: Vec<String>,
    /// The SyncFail hooks.
    pub on_failure: Vec<MemberId>,
    pub never_applied: Vec<MemberId>,
    pub arrows: Vec<Arrow>,
    pub hazards: Vec<Hazard>,
    pub children: Vec<Child>,
}

/// An object that the sync applies or prunes directly.
#[derive(Clone)]
pub struct PlannedObject {
    pub key: Key,
    pub location: Location,
    /// The location for a person.
    pub place: String,
    /// The change creates, updates or prunes it.
    pub is_changed: bool,
}

/// One wave of one phase, or one step of a RollingSync.
#[derive(Clone)]
pub struct PlannedStep {
    pub title: String,
    pub phase: Phase,
    pub wave: i64,
    pub awaits: Awaits,
    pub tasks: Vec<PlannedTask>,
}

/// The apply or the prune of one object in one step.
#[derive(Clone, Copy)]
pub struct PlannedTask {
    pub member: MemberId,
    pub is_hook: bool,
    pub is_hoisted: bool,
    pub is_prune: bool,
    /// The sync waits for it to be healthy.
    pub is_gate: bool,
}

/// A need, which leads from the object that has it to one that supplies it.
#[derive(Clone)]
pub struct Arrow {
    pub from: MemberId,
    pub to: MemberId,
    /// The need as the end of a sentence.
    pub label: String,
    /// What is needed, such as `Secret/login`.
    pub subject: String,
}

/// An error or a warning in the unit.
#[derive(Clone)]
pub struct Hazard {
    pub heading: String,
    pub message: String,
    pub effect: String,
    pub help: String,
    /// None for an object with no manifest.
    pub place: Option<String>,
    /// The members that it involves. The first is the one at which the sync stops.
    pub chain: Vec<MemberId>,
    /// The planned fix removes it.
    pub is_fixable: bool,
}

impl UnitPlan {
    pub fn of(linted: LintedUnit) -> Self {
        let unit = linted.unit;
        let members = unit.members;
        Self {
            name: members.unit.label(),
            objects: objects(members),
            steps: steps(members, unit.schedule),
            fixed_steps: fixed_steps(unit, linted.fix),
            fix_edits: linted
                .fix
                .changes
                .iter()
                .flat_map(|change| {
                    change.set.iter().map(|(name, value)| {
                        format!("{} gets `{name}: {value}`", change.resource.key)
                    })
                })
                .collect(),
            on_failure: unit.schedule.on_failure.clone(),
            never_applied: never_applied(members),
            arrows: arrows(unit),
            hazards: hazards(linted),
            children: members.unit.children.clone(),
        }
    }

    pub fn key(&self, member: MemberId) -> Key {
        self.objects[&member].key
    }

    pub fn is_changed(&self) -> bool {
        self.objects.values().any(|object| object.is_changed)
    }

    /// The members that each member's arrows lead to.
    pub fn suppliers(&self) -> MultiMap<MemberId, MemberId> {
        let mut suppliers = MultiMap::default();
        for arrow in &self.arrows {
            suppliers.insert(arrow.from, arrow.to);
        }
        suppliers
    }

    /// A text such as "3 ConfigMap" for each kind among the tasks, in the order in which the kinds first appear.
    pub fn count_by_kind(&self, tasks: &[PlannedTask], space: char) -> Vec<String> {
        let mut counts: IndexMap<_, usize> = IndexMap::new();
        for task in tasks {
            *counts
                .entry(self.key(task.member).kind.as_str())
                .or_default() += 1;
        }
        let text = |(kind, count)| format!("{count}{space}{kind}");
        counts.into_iter().map(text).collect()
    }
}

impl Hazard {
    /// The texts of a finding, tied to no member.
    pub fn of(finding: &Finding) -> Self {
        Self {
            heading: format!("{}[{}]", finding.severity(), finding.rule),
            message: finding.message.clone(),
            effect: finding.effect.clone(),
            help: finding.help.clone(),
            place: finding.subject.spot.as_ref().map(Location::in_words),
            chain: Vec::new(),
            is_fixable: false,
        }
    }
}

impl PlannedStep {
    fn of(members: &Members, step: &Step) -> Self {
        let mut tasks = Vec::new();
        for task in &step.tasks {
            let member = &members[task.member];
            let is_awaited = step.awaits.includes(member) && !member.is_pruned;
            tasks.push(PlannedTask {
                member: member.id,
                is_hook: member.directives.is_hook,
                is_hoisted: task.is_hoisted,
                is_prune: member.is_pruned,
                is_gate: is_awaited && members.is_checked(member.id),
            });
        }
        let title = if members.unit.kind.is_synced() {
            format!("{} wave {}", step.phase, step.wave)
        } else {
            format!("Step {}", step.wave)
        };
        Self {
            title,
            phase: step.phase,
            wave: step.wave,
            awaits: step.awaits,
            tasks,
        }
    }

    /// Says what the sync waits for before it leaves this step.
    pub fn describe_wait(&self) -> String {
        let gates = self.tasks.iter().filter(|task| task.is_gate).count();
        if self.awaits == Awaits::Nothing {
            "last step: waits for nothing".into()
        } else if gates == 0 {
            "waits for no health check".into()
        } else {
            format!("waits for {}", counted(gates, "resource"))
        }
    }
}

impl PlannedTask {
    /// A word for each way in which it is more than an ordinary apply.
    pub fn marks(self) -> Vec<&'static str> {
        let all = [
            (self.is_hook, "hook"),
            (self.is_hoisted, "hoisted"),
            (self.is_prune, "prune"),
            (self.is_gate, "awaited"),
        ];
        let own = all.into_iter().filter(|(applies, _)| *applies);
        own.map(|(_, mark)| mark).collect()
    }
}

fn objects(members: &Members) -> HashMap<MemberId, PlannedObject> {
    let mut objects = HashMap::default();
    for member in members.iter().filter(|member| member.is_task()) {
        let object = PlannedObject {
            key: member.key(),
            location: Location::of(&member.resource.spot()),
            place: Location::in_words(&member.resource.spot()),
            is_changed: members.world.changes.commit.is_some()
                && (member.is_pruned
                    || members
                        .live_copy(&member.key())
                        .is_none_or(|old| old.differs_from(member.resource))),
        };
        objects.insert(member.id, object);
    }
    objects
}

fn steps(members: &Members, schedule: &Schedule) -> Vec<PlannedStep> {
    let steps = schedule.steps.iter();
    steps.map(|step| PlannedStep::of(members, step)).collect()
}

fn fixed_steps(unit: ScheduledUnit, fix: &Fix) -> Option<Vec<PlannedStep>> {
    if fix.changes.is_empty() {
        return None;
    }
    let members = Members::of(unit.world, unit.members.unit_id, &fix.amended);
    Some(steps(&members, &Schedule::of(&members)))
}

/// The objects that are in no phase of a sync.
fn never_applied(members: &Members) -> Vec<MemberId> {
    let tasks = members.iter().filter(|member| member.is_task());
    let unapplied = tasks.filter(|member| member.directives.phases().next().is_none());
    unapplied.map(|member| member.id).collect()
}

/// One arrow for each pair of objects of which the first needs the second.
fn arrows(unit: ScheduledUnit) -> Vec<Arrow> {
    // The cluster is taken to be empty, so that what happens to be live hides no need.
    let simulation = simulate(unit, SimulationMode::on_empty_cluster(Confidence::Likely));
    let mut arrows = Vec::new();
    let mut seen = HashSet::default();
    for entry in unit.members.catalog.entries() {
        let from = unit.task(entry.id);
        for (need, supplier) in simulation.supplied_needs(entry.id) {
            if let Some(to) = supplier.member().map(|member| unit.task(member))
                && from != to
                && seen.insert((from, to))
            {
                arrows.push(Arrow {
                    from,
                    to,
                    label: wanted(need),
                    subject: need.fact.subject(),
                });
            }
        }
    }
    arrows
}

fn hazards(linted: LintedUnit) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for (id, finding) in linted.findings.iter_enumerated() {
        if finding.is_alarm() {
            hazards.push(Hazard {
                chain: chain(linted.unit, finding),
                is_fixable: linted.fix.fixed.contains_key(&id),
                ..Hazard::of(finding)
            });
        }
    }
    hazards
}

/// The objects that the finding labels: each itself if it is the unit's own, or else the Application that it is below.
fn chain(unit: ScheduledUnit, finding: &Finding) -> Vec<MemberId> {
    let mut chain = Vec::new();
    for mention in finding.mentions().filter(|mention| mention.label.is_some()) {
        // The unit's own members come first in its catalog.
        let entry = unit.members.catalog.get(&mention.key);
        chain.extend(entry.map(|entry| unit.task(entry.id)));
    }
    chain
}
