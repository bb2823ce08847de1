//! The tasks of a sync with their waves, and what it costs to have moved them there.

use std::collections::BTreeMap;
use std::ops::Bound::Excluded;

use typed_index_collections::TiVec;

use crate::argo::Phase;
use crate::argo::application::{is_application, is_set};
use crate::checks::Order;
use crate::fix::change::FindingId;
use crate::fix::requirements;
use crate::graph::{Member, MemberId};
use crate::sync::ScheduledUnit;

/// Compared field by field, so each field matters more than all of those below it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// ApplicationSets that move, each with all of its Applications.
    sets: i64,
    /// Workloads whose written place among the other workloads changes.
    reordered: i64,
    /// Tasks whose health the sync newly waits for.
    pub new_waits: i64,
    annotations: i64,
    /// Those of the annotations that overwrite a wave that the author wrote.
    overwritten: i64,
    pushed: i64,
}

/// What a task adds to its step, or what a whole step holds.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub tasks: i64,
    pub hooks: i64,
    /// Tasks with a health check that the unpatched sync does not wait for.
    pub unawaited: i64,
}

/// The other end of an order.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub task: MemberId,
    /// The number of waves that must lie between the two: 0 or 1.
    pub gap: i64,
}

/// What the choice of waves needs to know about a member.
#[derive(Clone)]
pub struct WaveTask {
    pub phase: Phase,
    pub original_wave: i64,
    pub wave: i64,
    /// Empty for a member that is no task of this unit.
    pub load: Load,
    /// Its wave must not change.
    pub is_pinned: bool,
    /// It starts pods, or is an Application.
    pub is_workload: bool,
    pub is_job: bool,
    pub is_set: bool,
    pub has_written_wave: bool,
    /// The tasks that must not come after it.
    pub earlier: Vec<Neighbour>,
    /// The tasks that must not come before it.
    pub later: Vec<Neighbour>,
}

impl WaveTask {
    fn of(member: &Member) -> Self {
        let key = member.key();
        Self {
            phase: member.directives.phase().unwrap_or(Phase::Sync),
            original_wave: member.directives.wave,
            wave: member.directives.wave,
            load: Load::default(),
            is_pinned: member.is_pruned,
            is_workload: !member.is_pruned && (member.facts.starts_pods() || is_application(&key)),
            is_job: key.is_job(),
            is_set: is_set(&key),
            has_written_wave: member.directives.has_written_wave,
            earlier: Vec::new(),
            later: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Earlier,
    Later,
}

impl Direction {
    /// Whether a task at `wave` is at `goal` or beyond it.
    pub fn has_reached(self, wave: i64, goal: i64) -> bool {
        match self {
            Self::Earlier => wave <= goal,
            Self::Later => wave >= goal,
        }
    }

    /// The wave that lies `gap` further on. None if there is no such number.
    pub fn beyond(self, wave: i64, gap: i64) -> Option<i64> {
        match self {
            Self::Earlier => wave.checked_sub(gap),
            Self::Later => wave.checked_add(gap),
        }
    }
}

/// For a task, those that go along when it moves earlier, although no order says so.
pub type Companions<'c> = &'c dyn Fn(MemberId) -> Vec<MemberId>;

type StepKey = (Phase, i64);

#[derive(Clone, Default)]
pub struct WaveProblem {
    pub tasks: TiVec<MemberId, WaveTask>,
    /// The steps that hold a task, with the waves as they are now.
    steps: BTreeMap<StepKey, Load>,
    /// The original steps that hold a workload, and whether a Job is among them.
    workload_steps: BTreeMap<StepKey, bool>,
    /// How many tasks with a health check the unpatched sync does not wait for.
    unawaited: i64,
    /// Everything but `new_waits`.
    cost: Cost,
}

impl WaveProblem {
    pub fn of(unit: ScheduledUnit) -> Self {
        let mut problem = Self {
            tasks: unit.members.iter().map(WaveTask::of).collect(),
            ..Self::default()
        };
        for step in &unit.schedule.steps {
            for task in &step.tasks {
                let member = &unit.members[task.member];
                let is_unawaited = !member.is_pruned
                    && unit.members.is_checked(member.id)
                    && !unit.is_awaited(member.id);
                let load = Load {
                    // A hoisted task follows its first user, so it keeps no step alive.
                    tasks: i64::from(!task.is_hoisted),
                    hooks: i64::from(member.directives.is_hook),
                    unawaited: i64::from(is_unawaited),
                };
                // A prune's step is not the wave that is written on it.
                if !task.is_hoisted {
                    problem.tasks[member.id].original_wave = step.wave;
                    problem.tasks[member.id].wave = step.wave;
                }
                problem.schedule(member.id, (step.phase, step.wave), load);
            }
        }
        for order in requirements::of(unit) {
            problem.bind(order);
        }
        problem
    }

    /// Counts a task in the step that the unpatched sync has it in.
    pub fn schedule(&mut self, member: MemberId, step: StepKey, load: Load) {
        self.unawaited += load.unawaited;
        self.add_load(step, load, 1);
        let task = &mut self.tasks[member];
        task.load = load;
        if task.is_workload {
            *self.workload_steps.entry(step).or_default() |= task.is_job;
        }
    }

    /// Makes each task of the order take the other along when it moves.
    pub fn bind(&mut self, order: Order) {
        let gap = i64::from(order.is_strict);
        let neighbour = |task| Neighbour { task, gap };
        self.tasks[order.first].later.push(neighbour(order.then));
        self.tasks[order.then].earlier.push(neighbour(order.first));
    }

    /// Takes back the last [`Self::bind`] of these two tasks.
    pub fn unbind(&mut self, order: Order) {
        self.tasks[order.first].later.pop();
        self.tasks[order.then].earlier.pop();
    }

    pub fn set_wave(&mut self, member: MemberId, wave: i64) {
        self.account_for(member, -1);
        self.tasks[member].wave = wave;
        self.account_for(member, 1);
    }

    /// The tasks that may have to go along when this one moves.
    pub fn followers(&self, member: MemberId, direction: Direction) -> &[Neighbour] {
        match direction {
            Direction::Earlier => &self.tasks[member].earlier,
            Direction::Later => &self.tasks[member].later,
        }
    }

    /// Moves a task, and returns those that it takes along, each with the wave that it must reach.
    pub fn move_task(
        &mut self,
        member: MemberId,
        wave: i64,
        direction: Direction,
        companions: Companions,
    ) -> Option<Vec<(MemberId, i64)>> {
        let old_wave = self.tasks[member].wave;
        self.set_wave(member, wave);
        let mut along = Vec::new();
        for follower in self.followers(member, direction) {
            // What was ahead of its supplier already relies on the live one, and is no concern of a push.
            if direction == Direction::Earlier || self.tasks[follower.task].wave >= old_wave {
                along.push((follower.task, direction.beyond(wave, follower.gap)?));
            }
        }
        if direction == Direction::Earlier {
            for companion in companions(member) {
                if self.tasks[companion].phase == self.tasks[member].phase {
                    along.push((companion, wave));
                }
            }
        }
        Some(along)
    }

    /// The waves in use that lie strictly between two others.
    pub fn waves_between(&self, phase: Phase, low: i64, high: i64) -> impl Iterator<Item = i64> {
        let steps = self
            .steps
            .range((Excluded((phase, low)), Excluded((phase, high))));
        steps.map(|((_, wave), _)| *wave)
    }

    pub fn cost(&self) -> Cost {
        // The sync waits for everything but its last step, and for that too if it has a hook and is not the only one.
        let still_unawaited = match self.steps.values().next_back() {
            Some(last) if last.hooks == 0 || self.steps.len() == 1 => last.unawaited,
            _ => 0,
        };
        Cost {
            new_waits: self.unawaited - still_unawaited,
            ..self.cost
        }
    }

    /// Adds the task's load and cost at its present wave. With a `sign` of -1, it takes them away.
    fn account_for(&mut self, member: MemberId, sign: i64) {
        let task = &self.tasks[member];
        if task.wave != task.original_wave {
            self.cost.sets += sign * i64::from(task.is_set);
            self.cost.reordered += sign * i64::from(self.is_reordered(task));
            self.cost.annotations += sign;
            self.cost.overwritten += sign * i64::from(task.has_written_wave);
            self.cost.pushed += sign * i64::from(task.wave > task.original_wave);
        }
        self.add_load((task.phase, task.wave), task.load, sign);
    }

    /// Whether a moved workload has passed another, or now runs beside one where either of them is a Job.
    fn is_reordered(&self, task: &WaveTask) -> bool {
        let low = (task.phase, task.wave.min(task.original_wave));
        let high = (task.phase, task.wave.max(task.original_wave));
        let mut between = self.workload_steps.range((Excluded(low), Excluded(high)));
        let has_passed = between.next().is_some();
        let joined = self.workload_steps.get(&(task.phase, task.wave));
        task.is_workload && (has_passed || joined.is_some_and(|&has_job| has_job || task.is_job))
    }

    fn add_load(&mut self, step: StepKey, load: Load, sign: i64) {
        let total = self.steps.entry(step).or_default();
        total.tasks += sign * load.tasks;
        total.hooks += sign * load.hooks;
        total.unawaited += sign * load.unawaited;
        if total.tasks == 0 {
            self.steps.remove(&step);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Demand {
    pub(super) order: Order,
    pub(super) finding: FindingId,
}
