//! Chooses waves. Each order is met by pulling its first task earlier, pushing its second later, or both; a bounded
//! search picks the cheapest combination.

use std::collections::BTreeMap;
use std::ops::Bound::Excluded;

use super::{Move, requirements};
use crate::argo::Phase;
use crate::checks::Order;
use crate::graph::{Member, UnitGraph};
use crate::sync::Schedule;

/// Orders are searched together in groups of this size, with at most so many tries for a group.
const GROUP: usize = 8;
const TRIES: usize = 2_000;
const MEETING_POINTS: usize = 3;
/// A move that drags more tasks than this along is tried only when no smaller one works, which keeps the cost linear.
const SHORT_DRAG: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    Cheapest,
    Pull,
    Push,
}

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// Workloads whose written place among other workloads changes.
    reordered: i64,
    new_waits: i64,
    annotations: i64,
    /// Those of the annotations that overwrite a wave that the author wrote.
    overwritten: i64,
    pushed: i64,
}

#[derive(Clone, Copy, Default)]
struct Load {
    tasks: i64,
    hooks: i64,
    /// Tasks with a health check that the unpatched sync does not wait for.
    unawaited: i64,
}

struct Task {
    phase: Phase,
    original: i64,
    wave: i64,
    load: Load,
    /// The other end of each order, and whether it is strict.
    earlier: Vec<(u32, bool)>,
    later: Vec<(u32, bool)>,
}

pub struct Solver<'s, 'w> {
    scene: &'s UnitGraph<'w>,
    strategy: Strategy,
    /// By member. One that is no task of this unit has no load and is never moved.
    tasks: Vec<Task>,
    steps: BTreeMap<(Phase, i64), Load>,
    /// The original steps that hold a workload, and whether a Job is among them.
    workloads: BTreeMap<(Phase, i64), bool>,
    unawaited: i64,
    cost: Cost,
    /// Each change, with the wave before it.
    trail: Vec<(usize, i64)>,
    /// The finding that each task was first moved for.
    purposes: BTreeMap<usize, usize>,
    tries_left: usize,
    drag_limit: usize,
}

impl<'s, 'w> Solver<'s, 'w> {
    pub fn new(scene: &'s UnitGraph<'w>, schedule: &Schedule, strategy: Strategy) -> Self {
        let (steps, workloads, cost, trail, purposes) = Default::default();
        let idle = |member: &Member| {
            let (phase, wave) = (
                member.directives.phase().unwrap_or(Phase::Sync),
                member.directives.wave,
            );
            Task {
                phase,
                original: wave,
                wave,
                load: Load::default(),
                earlier: Vec::new(),
                later: Vec::new(),
            }
        };
        let tasks = scene.members.iter().map(idle).collect();
        let mut solver = Self {
            scene,
            strategy,
            tasks,
            steps,
            workloads,
            unawaited: 0,
            cost,
            trail,
            purposes,
            tries_left: 0,
            drag_limit: 0,
        };
        for (step, task) in schedule
            .steps
            .iter()
            .flat_map(|step| step.tasks.iter().map(move |task| (step, task)))
        {
            let (member, own) = (task.member, &scene.members[task.member]);
            let is_unawaited =
                !own.is_pruned && scene.is_checked(member) && !schedule.awaits(scene, member);
            let load = Load {
                tasks: i64::from(!task.is_hoisted),
                hooks: own.directives.is_hook.into(),
                unawaited: is_unawaited.into(),
            };
            let wave = if task.is_hoisted {
                own.directives.wave
            } else {
                step.wave
            };
            solver.unawaited += load.unawaited;
            solver.shift((step.phase, step.wave), load, 1);
            let entry = &mut solver.tasks[member];
            (entry.original, entry.wave, entry.load) = (wave, wave, load);
            if solver.is_workload(member) {
                *solver.workloads.entry((step.phase, wave)).or_default() |=
                    scene.key(member).is_job();
            }
        }
        requirements::of(scene, schedule)
            .into_iter()
            .for_each(|order| solver.bind(order));
        solver
    }

    pub fn wave(&self, member: usize) -> i64 {
        self.tasks[member].wave
    }

    pub fn moves(&self) -> Vec<(usize, Move)> {
        let moved = |(&member, &purpose): (&usize, &usize)| {
            let Task { original, wave, .. } = self.tasks[member];
            (wave != original).then_some((
                purpose,
                Move {
                    member,
                    key: self.scene.key(member),
                    from: original,
                    to: wave,
                },
            ))
        };
        self.purposes.iter().filter_map(moved).collect()
    }

    /// Meets all of the orders, each given with the finding that it is for.
    pub fn satisfy(&mut self, orders: Vec<(Order, usize)>) -> Option<()> {
        for group in orders.chunks(GROUP) {
            let mut best = None;
            let longest = 16 * self.tasks.len() + SHORT_DRAG;
            for limit in std::iter::successors(Some(SHORT_DRAG), |&limit| {
                (limit < longest).then_some(limit * 8)
            }) {
                (self.drag_limit, self.tries_left) = (limit, TRIES);
                self.search(group, &mut Vec::new(), &mut best);
                if best.is_some() {
                    break;
                }
            }
            for (&(order, purpose), wave) in group.iter().zip(best?.1) {
                self.bind(order);
                self.meet(order, wave)?;
                for (member, _) in self.trail.drain(..) {
                    self.purposes.entry(member).or_insert(purpose);
                }
            }
        }
        Some(())
    }

    fn search(
        &mut self,
        orders: &[(Order, usize)],
        chosen: &mut Vec<i64>,
        best: &mut Option<(Cost, Vec<i64>)>,
    ) {
        let cost = self.total_cost();
        let Some((&(order, _), rest)) = orders.split_first() else {
            if best.as_ref().is_none_or(|(lowest, _)| cost < *lowest) {
                *best = Some((cost, chosen.clone()));
            }
            return;
        };
        // Further moves seldom undo a cost, except that they can empty the last step and so lift its waits.
        let is_hopeless = best.as_ref().is_some_and(|(lowest, _)| {
            Cost {
                new_waits: 0,
                ..cost
            } >= *lowest
        });
        for wave in self.meeting_points(order) {
            if is_hopeless || self.tries_left == 0 {
                return;
            }
            self.tries_left = self.tries_left.saturating_sub(1);
            let mark = self.trail.len();
            self.bind(order);
            if self.meet(order, wave).is_some() {
                chosen.push(wave);
                self.search(rest, chosen, best);
                chosen.pop();
            }
            self.tasks[order.first].later.pop();
            self.tasks[order.then].earlier.pop();
            for (member, wave) in self.trail.split_off(mark).into_iter().rev() {
                self.place(member, wave);
            }
        }
    }

    /// The waves worth trying for the order's second task, its own first.
    fn meeting_points(&self, order: Order) -> Vec<i64> {
        let (phase, own) = (self.tasks[order.then].phase, self.wave(order.then));
        let latest = self
            .wave(order.first)
            .saturating_add(order.is_strict.into());
        if own >= latest {
            return vec![own];
        }
        let between = self
            .steps
            .range((Excluded((phase, own)), Excluded((phase, latest))))
            .map(|((_, wave), _)| *wave);
        match self.strategy {
            Strategy::Pull => vec![own],
            Strategy::Push => vec![latest],
            Strategy::Cheapest => [own, latest]
                .into_iter()
                .chain(between.take(MEETING_POINTS))
                .collect(),
        }
    }

    fn meet(&mut self, order: Order, wave: i64) -> Option<()> {
        self.drag(
            order.first,
            wave.checked_sub(order.is_strict.into())?,
            -1,
            order.then,
        )?;
        self.drag(order.then, wave, 1, order.first)
    }

    /// Moves `start` to `wave`, earlier or later by `direction`, with all that must go along. `anchor` must stay.
    fn drag(&mut self, start: usize, wave: i64, direction: i64, anchor: usize) -> Option<()> {
        let (mut pending, mut budget) = (vec![(start, wave)], self.drag_limit);
        while let Some((member, wave)) = pending.pop() {
            let (old, phase) = (self.wave(member), self.tasks[member].phase);
            if wave.cmp(&old) != direction.cmp(&0) {
                continue;
            }
            budget = budget
                .checked_sub(1)
                .filter(|_| member != anchor && !self.scene.members[member].is_pruned)?;
            self.trail.push((member, old));
            self.place(member, wave);
            let task = &self.tasks[member];
            let bound = if direction < 0 {
                &task.earlier
            } else {
                &task.later
            };
            for (other, gap) in bound
                .iter()
                .map(|&(other, is_strict)| (other as usize, i64::from(is_strict)))
            {
                // What was ahead of its supplier already relies on the live one, and is no concern of this move.
                if direction < 0 || self.wave(other) >= old {
                    pending.push((other, wave.checked_add(gap * direction)?));
                }
            }
            if direction < 0 {
                let companions = requirements::companions(self.scene, member).into_iter();
                pending.extend(
                    companions
                        .filter(|&other| self.tasks[other].phase == phase)
                        .map(|other| (other, wave)),
                );
            }
        }
        Some(())
    }

    fn bind(
        &mut self,
        Order {
            first,
            then,
            is_strict,
        }: Order,
    ) {
        self.tasks[first].later.push((then as u32, is_strict));
        self.tasks[then].earlier.push((first as u32, is_strict));
    }

    fn place(&mut self, member: usize, wave: i64) {
        for sign in [-1, 1] {
            let Task {
                phase,
                load,
                wave: now,
                ..
            } = self.tasks[member];
            self.shift((phase, now), load, sign);
            self.charge(member, sign);
            self.tasks[member].wave = wave;
        }
    }

    fn shift(&mut self, step: (Phase, i64), load: Load, sign: i64) {
        let total = self.steps.entry(step).or_default();
        *total = Load {
            tasks: total.tasks + sign * load.tasks,
            hooks: total.hooks + sign * load.hooks,
            unawaited: total.unawaited + sign * load.unawaited,
        };
        if total.tasks == 0 {
            self.steps.remove(&step);
        }
    }

    fn is_workload(&self, member: usize) -> bool {
        let own = &self.scene.members[member];
        !own.is_pruned
            && (own.profile.pod_stage.is_some()
                || crate::argo::application::is_application(&own.resource.key))
    }

    /// Adds or takes away what the member costs at its present wave.
    fn charge(&mut self, member: usize, sign: i64) {
        let Task {
            phase,
            original,
            wave,
            ..
        } = self.tasks[member];
        if wave == original {
            return;
        }
        let passes = self
            .workloads
            .range((
                Excluded((phase, original.min(wave))),
                Excluded((phase, original.max(wave))),
            ))
            .next()
            .is_some();
        let joins_job = self
            .workloads
            .get(&(phase, wave))
            .is_some_and(|&has_job| has_job || self.scene.key(member).is_job());
        self.cost.reordered += sign * i64::from(self.is_workload(member) && (passes || joins_job));
        self.cost.annotations += sign;
        self.cost.overwritten +=
            sign * i64::from(self.scene.members[member].directives.has_written_wave);
        self.cost.pushed += sign * i64::from(wave > original);
    }

    fn total_cost(&self) -> Cost {
        let last = self
            .steps
            .values()
            .next_back()
            .filter(|last| last.hooks == 0 || self.steps.len() == 1);
        Cost {
            new_waits: self.unawaited - last.map_or(0, |last| last.unawaited),
            ..self.cost
        }
    }
}
