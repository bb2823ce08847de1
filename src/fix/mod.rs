//! Chooses the smallest change that mends a unit's findings, proves it by playing it through, and turns it into text.

pub mod component;
pub mod edit;
mod editor;
mod requirements;
mod waves;

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::argo::{Directives, Phase, annotation};
use crate::checks::{self, Finding, Place, Repair, Rule, ScheduledUnit, Severity};
use crate::graph::UnitGraph;
use crate::kube::{Key, Resource};
use crate::sync::Schedule;
use waves::{Solver, Strategy};

/// Mending one hazard can uncover the next; real chains end well before this.
const MAX_ROUNDS: usize = 8;
/// With more findings than this, they are mended together or not at all.
const MAX_TRIED_SINGLY: usize = 32;

/// What to write on one object.
#[derive(Clone)]
pub struct Change {
    pub resource: Resource,
    pub set: BTreeMap<String, String>,
    pub remove: Vec<Removal>,
}

/// A key that stood in for an annotation, and is removed.
#[derive(Clone)]
pub struct Removal {
    pub place: Place,
    pub key: String,
    /// The annotation that takes its place.
    pub successor: String,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub member: usize,
    pub key: Key,
    pub from: i64,
    pub to: i64,
}

#[derive(Default)]
pub struct Fix {
    pub changes: Vec<Change>,
    /// For each finding that it mends, by position, the moves that were made for it.
    pub mended: HashMap<usize, Vec<Move>>,
    /// The directives of the members whose annotations change.
    pub amended: Vec<(usize, Directives)>,
}

pub struct Planner<'p, 'w> {
    pub view: ScheduledUnit<'p, 'w>,
    pub findings: &'p [Finding],
    pub allows_unsafe: bool,
    /// The severity of a finding under the user's policy; none if it is hidden.
    pub severity_of: &'p (dyn Fn(&Finding) -> Option<Severity> + Sync),
}

type Identity = (Rule, Key);

impl Planner<'_, '_> {
    pub fn plan(&self) -> Fix {
        let is_mendable = |finding: &Finding| {
            finding.severity > Severity::Note
                && (!finding.orders.is_empty() || self.repairs(finding).next().is_some())
        };
        let all: Vec<usize> = (0..self.findings.len())
            .filter(|&n| is_mendable(&self.findings[n]))
            .collect();
        if all.is_empty() {
            return Fix::default();
        }
        if let Some(fix) = self.attempt(&all) {
            return fix;
        }
        let (mut chosen, mut best) = (Vec::new(), Fix::default());
        for finding in all.into_iter().take(MAX_TRIED_SINGLY) {
            chosen.push(finding);
            match self.attempt(&chosen) {
                Some(fix) => best = fix,
                None => drop(chosen.pop()),
            }
        }
        best
    }

    fn repairs<'f>(&self, finding: &'f Finding) -> impl Iterator<Item = &'f Repair> {
        finding
            .repairs
            .iter()
            .filter(|repair| self.allows_unsafe || !repair.is_unsafe)
    }

    /// A fix for all of the `chosen` findings that brings no new error or warning.
    fn attempt(&self, chosen: &[usize]) -> Option<Fix> {
        let original = self.view.scene;
        let mut changes: BTreeMap<usize, Change> = BTreeMap::new();
        let blank = |member: usize| Change {
            resource: original.members[member].resource.clone(),
            set: BTreeMap::new(),
            remove: Vec::new(),
        };
        for repair in chosen.iter().flat_map(|&n| self.repairs(&self.findings[n])) {
            let change = changes
                .entry(repair.member)
                .or_insert_with(|| blank(repair.member));
            change.set.insert(repair.key.clone(), repair.value.clone());
            change
                .remove
                .extend(repair.replaces.clone().map(|(place, key)| Removal {
                    place,
                    key,
                    successor: repair.key.clone(),
                }));
        }
        let repaired = (!changes.is_empty())
            .then(|| UnitGraph::new(original.world, original.index, &directives(&changes)));
        let scene = repaired.as_ref().unwrap_or(original);
        let moves = [Strategy::Cheapest, Strategy::Pull, Strategy::Push]
            .into_iter()
            .find_map(|strategy| self.settle(scene, chosen, strategy))?;

        let mut mended: HashMap<usize, Vec<Move>> =
            chosen.iter().map(|&n| (n, Vec::new())).collect();
        for (finding, moved) in moves {
            let change = changes
                .entry(moved.member)
                .or_insert_with(|| blank(moved.member));
            change
                .set
                .insert(annotation::WAVE.into(), moved.to.to_string());
            mended.entry(finding).or_default().push(moved);
        }
        Some(Fix {
            amended: directives(&changes),
            changes: changes.into_values().collect(),
            mended,
        })
    }

    /// Moves waves until a play-through is clean. Returns each move with the finding that it was made for.
    fn settle(
        &self,
        scene: &UnitGraph,
        chosen: &[usize],
        strategy: Strategy,
    ) -> Option<Vec<(usize, Move)>> {
        let identity = |finding: &Finding| (finding.rule, finding.subject.key);
        let targets: HashMap<Identity, usize> = chosen
            .iter()
            .map(|&n| (identity(&self.findings[n]), n))
            .collect();
        let mut tolerated: HashMap<Identity, Severity> = HashMap::default();
        for (_, finding) in self
            .findings
            .iter()
            .enumerate()
            .filter(|(n, _)| chosen.binary_search(n).is_err())
        {
            tolerated
                .entry(identity(finding))
                .and_modify(|worst| *worst = finding.severity.max(*worst))
                .or_insert(finding.severity);
        }
        let is_open = |finding: &Finding| {
            let allowed = tolerated
                .get(&identity(finding))
                .copied()
                .unwrap_or(Severity::Note);
            (self.severity_of)(finding) > Some(allowed)
                || (targets.contains_key(&identity(finding))
                    && !finding.orders.is_empty()
                    && finding.severity > Severity::Note)
        };
        let is_repaired = !std::ptr::addr_eq(scene, self.view.scene);
        let own_schedule = is_repaired.then(|| Schedule::of(scene));
        let mut solver = Solver::new(
            scene,
            own_schedule.as_ref().unwrap_or(self.view.schedule),
            strategy,
        );
        if !is_repaired {
            solver.satisfy(
                chosen
                    .iter()
                    .flat_map(|&n| self.findings[n].orders.iter().map(move |&order| (order, n)))
                    .collect(),
            )?;
        }
        for (n, repair) in chosen
            .iter()
            .flat_map(|&n| {
                self.repairs(&self.findings[n])
                    .map(move |repair| (n, repair))
            })
            .filter(|(_, it)| it.is_unsafe)
        {
            let was_before = self.view.schedule.step(repair.member).phase == Phase::PreSync;
            let orders = requirements::of_former_phase(
                scene,
                own_schedule.as_ref()?,
                repair.member,
                was_before,
            );
            solver.satisfy(orders.into_iter().map(|order| (order, n)).collect())?;
        }
        for _ in 0..MAX_ROUNDS {
            let schedule = Schedule::with_waves(scene, &|member| solver.wave(member));
            let mut open = checks::of_order(ScheduledUnit {
                scene,
                schedule: &schedule,
            });
            open.retain(is_open);
            if open.is_empty() {
                return Some(solver.moves());
            }
            open.iter()
                .all(|finding| !finding.orders.is_empty())
                .then_some(())?;
            let purpose = |finding: &Finding| {
                targets
                    .get(&identity(finding))
                    .copied()
                    .unwrap_or(chosen[0])
            };
            solver.satisfy(
                open.iter()
                    .flat_map(|finding| {
                        finding
                            .orders
                            .iter()
                            .map(|&order| (order, purpose(finding)))
                    })
                    .collect(),
            )?;
        }
        None
    }
}

fn directives(changes: &BTreeMap<usize, Change>) -> Vec<(usize, Directives)> {
    let after = |change: &Change| {
        let written = change.resource.annotations();
        Directives::read(|key| {
            change
                .set
                .get(key)
                .map(String::as_str)
                .or(written.entry(key).map(|(_, value)| value.str()))
        })
    };
    changes
        .iter()
        .map(|(&member, change)| (member, after(change)))
        .collect()
}
