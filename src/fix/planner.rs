//! Finds a fix for as many findings as it can, and accepts one only after a simulation with it is clean.

use std::collections::BTreeMap;

use foldhash::HashMap;
use typed_index_collections::TiSlice;

use super::change::{Change, FindingId, Fix, Move, Removal};
use super::limits::FixLimits;
use super::requirements;
use super::waves::{Demand, Solver, Strategy, WaveChange, WaveProblem};
use crate::argo::{Directives, Phase, annotation};
use crate::checks::{self, Finding, Repair, Risk, Rule, Severity};
use crate::graph::{MemberId, Members, Schedule};
use crate::kube::Key;
use crate::sync::ScheduledUnit;

/// Fixing one hazard can uncover the next. Real chains end well before this.
const MAX_ROUNDS: usize = 8;
/// If all findings cannot be fixed together, only this many are tried one at a time.
const MAX_TRIED_SINGLY: usize = 32;

pub struct Planner<'a> {
    pub unit: ScheduledUnit<'a>,
    pub findings: &'a TiSlice<FindingId, Finding>,
    pub limits: &'a FixLimits,
    /// The severity of a finding under the user's policy. None if it is hidden.
    pub severity_of: &'a (dyn Fn(&Finding) -> Option<Severity> + Sync),
}

type Changes = BTreeMap<MemberId, Change>;

/// What a simulation must no longer find, and what it may still find.
#[derive(Default)]
struct Goal {
    targets: HashMap<(Rule, Key), FindingId>,
    /// The findings that are not being fixed. They may stay, but not get graver.
    tolerated: HashMap<(Rule, Key), Severity>,
}

impl Planner<'_> {
    pub fn plan(&self) -> Fix {
        let mut fixable: Vec<FindingId> = self.findings.keys().collect();
        fixable.retain(|&id| self.is_fixable(id));
        if fixable.is_empty() {
            return Fix::default();
        }
        if let Some(fix) = self.attempt(&fixable) {
            return fix;
        }
        let mut chosen = Vec::new();
        let mut best = Fix::default();
        for finding in fixable.into_iter().take(MAX_TRIED_SINGLY) {
            chosen.push(finding);
            if let Some(fix) = self.attempt(&chosen) {
                best = fix;
            } else {
                chosen.pop();
            }
        }
        best
    }

    fn is_fixable(&self, id: FindingId) -> bool {
        let finding = &self.findings[id];
        let units = self.unit.world.units;
        let is_for_application = self.limits.application_option(finding, units).is_some();
        let has_remedy = !finding.orders.is_empty() || self.allowed_repairs(id).next().is_some();
        finding.is_alarm() && !is_for_application && has_remedy
    }

    fn allowed_repairs(&self, id: FindingId) -> impl Iterator<Item = &Repair> {
        let repairs = self.findings[id].repairs.iter();
        repairs.filter(|repair| {
            (self.limits.allows_unsafe || repair.risk.is_none()) && !self.is_pinned(repair.object)
        })
    }

    fn is_pinned(&self, key: Key) -> bool {
        self.limits.is_pinned(self.unit.members.unit_id, key)
    }

    /// A fix for all of the `chosen` findings that brings no new error or warning. `chosen` is sorted.
    fn attempt(&self, chosen: &[FindingId]) -> Option<Fix> {
        let mut changes = self.repair(chosen);
        let wave_changes = if changes.is_empty() {
            self.choose_waves(self.unit, chosen, &[self.stated_demands(chosen)])?
        } else {
            // The orders of most findings were worked out for annotations that the repairs have changed.
            let amended = new_directives(&changes);
            let members = Members::of(self.unit.world, self.unit.members.unit_id, &amended);
            ScheduledUnit::with(&members, &Schedule::of(&members), |repaired| {
                self.choose_waves(
                    repaired,
                    chosen,
                    &self.demands_after_repair(repaired, chosen),
                )
            })?
        };

        let mut fixed: HashMap<FindingId, Vec<Move>> =
            chosen.iter().map(|&id| (id, Vec::new())).collect();
        for moved in wave_changes {
            let WaveChange { from, to, .. } = moved;
            let change = self.change_of(&mut changes, moved.member);
            change.set.insert(annotation::WAVE.into(), to.to_string());
            let key = self.unit.key(moved.member);
            let moves = fixed.entry(moved.finding).or_default();
            moves.push(Move { key, from, to });
        }
        Some(Fix {
            amended: new_directives(&changes),
            changes: changes.into_values().collect(),
            fixed,
        })
    }

    fn change_of<'c>(&self, changes: &'c mut Changes, member: MemberId) -> &'c mut Change {
        changes.entry(member).or_insert_with(|| Change {
            resource: self.unit.resource(member).clone(),
            set: BTreeMap::new(),
            remove: Vec::new(),
        })
    }

    /// The changes that the findings ask for by themselves.
    fn repair(&self, chosen: &[FindingId]) -> Changes {
        let mut changes = Changes::new();
        for repair in chosen.iter().flat_map(|&id| self.allowed_repairs(id)) {
            let change = self.change_of(&mut changes, repair.member);
            let successor = repair.annotation.clone();
            change.set.insert(successor.clone(), repair.value.clone());
            if let Some((place, key)) = repair.replaces.clone() {
                change.remove.push(Removal {
                    place,
                    key,
                    successor,
                });
            }
        }
        changes
    }

    fn stated_demands(&self, chosen: &[FindingId]) -> Vec<Demand> {
        let demands = chosen
            .iter()
            .map(|&id| Demand::all(&self.findings[id].orders, id));
        demands.flatten().collect()
    }

    /// For each hook that moves into the Sync phase, the orders that keep it where its phase had it. Last come the
    /// orders of the findings that set a sync option, which still hold.
    fn demands_after_repair(&self, unit: ScheduledUnit, chosen: &[FindingId]) -> Vec<Vec<Demand>> {
        let mut batches = Vec::new();
        let mut setting_options = Vec::new();
        for &id in chosen {
            for repair in self.allowed_repairs(id) {
                if repair.risk == Some(Risk::ChangesPhase) {
                    let was_before = self.unit.phase(repair.member) == Phase::PreSync;
                    let orders = requirements::of_former_phase(unit, repair.member, was_before);
                    batches.push(Demand::all(&orders, id));
                }
                if repair.annotation == annotation::OPTIONS {
                    setting_options.push(id);
                }
            }
        }
        setting_options.dedup();
        batches.push(self.stated_demands(&setting_options));
        batches
    }

    /// Tries each strategy until one ends in a clean simulation. The `first_demands` are met batch by batch.
    fn choose_waves(
        &self,
        unit: ScheduledUnit,
        chosen: &[FindingId],
        first_demands: &[Vec<Demand>],
    ) -> Option<Vec<WaveChange>> {
        let goal = self.goal(chosen);
        let companions = |member| requirements::companions(unit.members, member);
        [Strategy::Cheapest, Strategy::Pull, Strategy::Push]
            .into_iter()
            .find_map(|strategy| {
                let mut problem = WaveProblem::of(unit);
                for (member, task) in problem.tasks.iter_mut_enumerated() {
                    task.is_pinned |= self.is_pinned(unit.key(member));
                }
                let mut solver = Solver::new(problem, &companions, strategy);
                for batch in first_demands {
                    solver.satisfy(batch)?;
                }
                for _ in 0..MAX_ROUNDS {
                    let schedule =
                        Schedule::with_waves(unit.members, &|member| solver.wave(member));
                    let open = ScheduledUnit::with(unit.members, &schedule, |moved| {
                        self.open_demands(moved, &goal, chosen[0])
                    })?;
                    if open.is_empty() {
                        return Some(solver.changes());
                    }
                    solver.satisfy(&open)?;
                }
                None
            })
    }

    fn goal(&self, chosen: &[FindingId]) -> Goal {
        let mut goal = Goal::default();
        for (id, finding) in self.findings.iter_enumerated() {
            if chosen.binary_search(&id).is_ok() {
                goal.targets.insert(finding.identity(), id);
            } else {
                let severity = finding.severity();
                let gravest = goal.tolerated.entry(finding.identity()).or_insert(severity);
                *gravest = severity.max(*gravest);
            }
        }
        goal
    }

    /// The orders that the unit still lacks. None if it has a finding in the way that no wave fixes.
    ///
    /// The moves for a newly uncovered finding are put down to `fallback`.
    fn open_demands(
        &self,
        unit: ScheduledUnit,
        goal: &Goal,
        fallback: FindingId,
    ) -> Option<Vec<Demand>> {
        let mut demands = Vec::new();
        for finding in checks::of_order(unit) {
            let target = goal.targets.get(&finding.identity()).copied();
            let tolerated = goal.tolerated.get(&finding.identity()).copied();
            let is_worse = (self.severity_of)(&finding) > Some(tolerated.unwrap_or(Severity::Note));
            if is_worse && finding.orders.is_empty() {
                return None;
            }
            if is_worse || (target.is_some() && finding.is_alarm()) {
                demands.extend(Demand::all(&finding.orders, target.unwrap_or(fallback)));
            }
        }
        Some(demands)
    }
}

fn new_directives(changes: &Changes) -> Vec<(MemberId, Directives)> {
    changes
        .iter()
        .map(|(&member, change)| (member, change.directives()))
        .collect()
}
