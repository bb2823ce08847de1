//! The search for the cheapest waves that meet a list of orders.

use std::collections::BTreeMap;

use super::problem::{Companions, Cost, Demand, Direction, WaveProblem};
use super::sweep::Sweep;
use crate::checks::Order;
use crate::fix::change::FindingId;
use crate::graph::MemberId;

const GROUP_SIZE: usize = 8;
const MAX_TRIES_PER_GROUP: usize = 2_000;
/// How many of the waves between an order's two tasks are tried as a place to meet.
const MAX_MEETING_POINTS: usize = 3;
/// A move that drags more tasks than this along is tried only when no smaller one works.
const SHORT_DRAG: usize = 64;
/// Searches with longer drags may make this many moves in all. After that, the remaining orders are met in one sweep.
const MAX_LONG_MOVES: usize = 100_000;

/// Which of an order's two tasks may move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Either or both.
    Cheapest,
    /// The first, to an earlier wave.
    Pull,
    /// The second, to a later wave.
    Push,
}

impl Demand {
    pub fn all(orders: &[Order], finding: FindingId) -> Vec<Self> {
        orders
            .iter()
            .map(|&order| Self { order, finding })
            .collect()
    }
}

/// A task's new wave, and the finding that it was first moved for.
#[derive(Clone, Copy)]
pub struct WaveChange {
    pub member: MemberId,
    pub from: i64,
    pub to: i64,
    pub finding: FindingId,
}

/// One way to meet a group of orders.
struct Solution {
    cost: Cost,
    /// For each order, the wave of its second task.
    waves: Vec<i64>,
}

pub struct Solver<'s> {
    problem: WaveProblem,
    companions: Companions<'s>,
    strategy: Strategy,
    /// Each move that may still be taken back, with the wave before it.
    trail: Vec<(MemberId, i64)>,
    /// The finding that each task was first moved for.
    purposes: BTreeMap<MemberId, FindingId>,
    tries_left: usize,
    drag_limit: usize,
    long_moves_left: usize,
}

impl<'s> Solver<'s> {
    pub fn new(problem: WaveProblem, companions: Companions<'s>, strategy: Strategy) -> Self {
        Self {
            problem,
            companions,
            strategy,
            trail: Vec::new(),
            purposes: BTreeMap::new(),
            tries_left: 0,
            drag_limit: 0,
            long_moves_left: MAX_LONG_MOVES,
        }
    }

    pub fn wave(&self, member: MemberId) -> i64 {
        self.problem.tasks[member].wave
    }

    pub fn changes(&self) -> Vec<WaveChange> {
        let mut changes = Vec::new();
        for (&member, &finding) in &self.purposes {
            let from = self.problem.tasks[member].original_wave;
            let to = self.wave(member);
            if from != to {
                changes.push(WaveChange {
                    member,
                    from,
                    to,
                    finding,
                });
            }
        }
        changes
    }

    /// Meets all of the demands, and keeps those met before. None if that cannot be done.
    pub fn satisfy(&mut self, demands: &[Demand]) -> Option<()> {
        for (position, group) in demands.chunks(GROUP_SIZE).enumerate() {
            let solution = self.cheapest_solution(group);
            if solution.is_none() && self.long_moves_left == 0 {
                return self.sweep(&demands[position * GROUP_SIZE..]);
            }
            for (demand, wave) in group.iter().zip(solution?.waves) {
                self.problem.bind(demand.order);
                self.meet(demand.order, wave)?;
                for (member, _) in self.trail.drain(..) {
                    self.purposes.entry(member).or_insert(demand.finding);
                }
            }
        }
        Some(())
    }

    /// Meets the demands by moving tasks in one direction only, the cheaper one.
    fn sweep(&mut self, demands: &[Demand]) -> Option<()> {
        let directions: &[Direction] = match self.strategy {
            Strategy::Cheapest => &[Direction::Earlier, Direction::Later],
            Strategy::Pull => &[Direction::Earlier],
            Strategy::Push => &[Direction::Later],
        };
        let sweeps = directions.iter().filter_map(|&direction| {
            Sweep::run(&self.problem, self.companions, demands, direction)
        });
        let best = sweeps.min_by_key(|sweep| sweep.problem.cost())?;
        self.problem = best.problem;
        for demand in demands {
            self.problem.bind(demand.order);
        }
        for (member, finding) in best.moved {
            self.purposes.entry(member).or_insert(finding);
        }
        Some(())
    }

    fn cheapest_solution(&mut self, group: &[Demand]) -> Option<Solution> {
        let longest_drag = 16 * self.problem.tasks.len() + SHORT_DRAG;
        self.drag_limit = SHORT_DRAG;
        loop {
            let mut best = None;
            self.tries_left = MAX_TRIES_PER_GROUP;
            self.search(group, &mut Vec::new(), &mut best);
            if best.is_some() || self.drag_limit >= longest_drag || self.long_moves_left == 0 {
                return best;
            }
            self.drag_limit *= 8;
        }
    }

    /// Tries every meeting point of each demand in turn, and leaves the waves as it found them.
    fn search(&mut self, demands: &[Demand], chosen: &mut Vec<i64>, best: &mut Option<Solution>) {
        let mut cost = self.problem.cost();
        let Some((&Demand { order, .. }, rest)) = demands.split_first() else {
            if best.as_ref().is_none_or(|best| cost < best.cost) {
                let waves = chosen.clone();
                *best = Some(Solution { cost, waves });
            }
            return;
        };
        // Further moves seldom undo a cost, except that they can empty the last step and so lift its waits.
        cost.new_waits = 0;
        if best.as_ref().is_some_and(|best| cost >= best.cost) {
            return;
        }
        for wave in self.meeting_points(order) {
            let is_out_of_moves = self.drag_limit > SHORT_DRAG && self.long_moves_left == 0;
            if self.tries_left == 0 || is_out_of_moves {
                return;
            }
            self.tries_left -= 1;
            let mark = self.trail.len();
            self.problem.bind(order);
            if self.meet(order, wave).is_some() {
                chosen.push(wave);
                self.search(rest, chosen, best);
                chosen.pop();
            }
            self.problem.unbind(order);
            for (member, old_wave) in self.trail.split_off(mark).into_iter().rev() {
                self.problem.set_wave(member, old_wave);
            }
        }
    }

    /// The waves worth trying for the order's second task, its own first.
    fn meeting_points(&self, order: Order) -> Vec<i64> {
        let own = self.wave(order.then);
        let pushed = self
            .wave(order.first)
            .saturating_add(i64::from(order.is_strict));
        if own >= pushed {
            return vec![own];
        }
        match self.strategy {
            Strategy::Pull => vec![own],
            Strategy::Push => vec![pushed],
            Strategy::Cheapest => {
                let phase = self.problem.tasks[order.then].phase;
                let between = self.problem.waves_between(phase, own, pushed);
                let mut points = vec![own, pushed];
                points.extend(between.take(MAX_MEETING_POINTS));
                points
            }
        }
    }

    /// Moves the order's second task no earlier than `wave`, and its first ahead of that.
    fn meet(&mut self, order: Order, wave: i64) -> Option<()> {
        let wave_of_first = wave.checked_sub(i64::from(order.is_strict))?;
        self.drag(order.first, wave_of_first, Direction::Earlier, order.then)?;
        self.drag(order.then, wave, Direction::Later, order.first)
    }

    /// Moves `start` as far as `wave`, with all that must go along. None if that would move `anchor` too.
    fn drag(
        &mut self,
        start: MemberId,
        wave: i64,
        direction: Direction,
        anchor: MemberId,
    ) -> Option<()> {
        let mut pending = vec![(start, wave)];
        let mut moves_left = self.drag_limit;
        while let Some((member, wave)) = pending.pop() {
            let old_wave = self.wave(member);
            if direction.has_reached(old_wave, wave) {
                continue;
            }
            if moves_left == 0 || member == anchor || self.problem.tasks[member].is_pinned {
                return None;
            }
            moves_left -= 1;
            if self.drag_limit > SHORT_DRAG {
                self.long_moves_left = self.long_moves_left.saturating_sub(1);
            }
            self.trail.push((member, old_wave));
            let companions = self.companions;
            pending.extend(
                self.problem
                    .move_task(member, wave, direction, companions)?,
            );
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::problem::{Load, WaveTask};
    use super::*;
    use crate::argo::Phase;

    /// Each task is a word such as `a0` or `b-1wp`: a letter from `a` on, its wave, and its marks.
    ///
    /// `w` has a written wave, `p` is pinned, `k` is a workload, and `u` is checked but not awaited.
    fn problem(tasks: &str) -> WaveProblem {
        let mut problem = WaveProblem::default();
        for word in tasks.split(' ') {
            let wave = word[1..]
                .trim_end_matches(char::is_alphabetic)
                .parse()
                .unwrap();
            let has = |mark| word[1..].contains(mark);
            let member = problem.tasks.push_and_get_key(WaveTask {
                phase: Phase::Sync,
                original_wave: wave,
                wave,
                load: Load::default(),
                is_pinned: has('p'),
                is_workload: has('k'),
                is_set: false,
                is_job: false,
                has_written_wave: has('w'),
                earlier: Vec::new(),
                later: Vec::new(),
            });
            let load = Load {
                tasks: 1,
                hooks: 0,
                unawaited: i64::from(has('u')),
            };
            problem.schedule(member, (Phase::Sync, wave), load);
        }
        problem
    }

    /// Each order is `a<b` if it is strict, and `a<=b` if not.
    fn orders(text: &str) -> Vec<Order> {
        let task = |letter: u8| MemberId::from(usize::from(letter - b'a'));
        let order = |word: &str| Order {
            first: task(word.as_bytes()[0]),
            then: task(word.as_bytes()[word.len() - 1]),
            is_strict: !word.contains('='),
        };
        text.split_whitespace().map(order).collect()
    }

    fn solver(tasks: &str, required: &str, strategy: Strategy) -> Solver<'static> {
        let mut problem = problem(tasks);
        for order in orders(required) {
            problem.bind(order);
        }
        Solver::new(problem, &|_| Vec::new(), strategy)
    }

    fn demands(text: &str) -> Vec<Demand> {
        Demand::all(&orders(text), FindingId::from(0))
    }

    fn waves(solver: &Solver) -> Vec<i64> {
        solver.problem.tasks.iter().map(|task| task.wave).collect()
    }

    fn solve(tasks: &str, required: &str, demanded: &str, strategy: Strategy) -> Option<Vec<i64>> {
        let mut solver = solver(tasks, required, strategy);
        solver.satisfy(&demands(demanded))?;
        Some(waves(&solver))
    }

    #[test]
    fn the_cheapest_waves_meet_the_orders() {
        for (case, tasks, required, demanded, expected) in [
            (
                "an order that holds moves nothing",
                "a0 b1",
                "",
                "a<b",
                Some(vec![0, 1]),
            ),
            ("a pull beats a push", "a0 b0", "", "a<b", Some(vec![-1, 0])),
            (
                "the same wave is enough unless strict",
                "a2 b0",
                "",
                "a<=b",
                Some(vec![0, 0]),
            ),
            (
                "a written wave is kept",
                "a1w b0",
                "",
                "a<=b",
                Some(vec![1, 1]),
            ),
            (
                "one push beats two pulls",
                "a0 b0 c0",
                "c<=a",
                "a<b",
                Some(vec![0, 1, 0]),
            ),
            (
                "a new wait costs more than annotations",
                "a0 b0 c0 d0u",
                "c<=a",
                "a<b",
                Some(vec![-1, 0, -1, 0]),
            ),
            (
                "a workload does not pass another",
                "a2w b0k c1k",
                "",
                "a<=b",
                Some(vec![0, 0, 1]),
            ),
            (
                "a chain takes a wave for each link",
                "a0 b0 c0",
                "",
                "a<b b<c",
                Some(vec![-2, -1, 0]),
            ),
            ("a pinned task stays", "a0p b0", "", "a<b", Some(vec![0, 1])),
            (
                "two pinned tasks cannot be ordered",
                "a0p b0p",
                "",
                "a<b",
                None,
            ),
            ("a cycle cannot be ordered", "a0 b0", "", "a<b b<a", None),
        ] {
            let waves = solve(tasks, required, demanded, Strategy::Cheapest);
            assert_eq!(waves, expected, "{case}");
        }
    }

    #[test]
    fn a_strategy_moves_only_its_own_side() {
        for (strategy, tasks, expected) in [
            (Strategy::Pull, "a1w b0 c1 d0", Some(vec![-1, 0, -1, 0])),
            (Strategy::Push, "a1 b0w c1 d0", Some(vec![1, 2, 1, 2])),
            (Strategy::Pull, "a1 b-9223372036854775808 c1 d0", None),
        ] {
            let waves = solve(tasks, "c<=a b<=d", "a<b", strategy);
            assert_eq!(waves, expected, "{tasks}");
        }
    }

    #[test]
    fn a_sweep_meets_all_orders_in_one_direction() {
        for (strategy, tasks, required, demanded, expected) in [
            (
                Strategy::Pull,
                "a0 b1 c2 d2",
                "d<=c",
                "b<a c<b",
                Some(vec![0, -1, -2, -2]),
            ),
            (
                Strategy::Push,
                "a0 b1 c2 d0",
                "a<=d",
                "b<a c<b",
                Some(vec![4, 3, 2, 4]),
            ),
            (
                Strategy::Cheapest,
                "a0p b0 c0",
                "",
                "a<b b<c",
                Some(vec![0, 1, 2]),
            ),
            (
                Strategy::Pull,
                "a0 b0 c0",
                "a<=b b<=a",
                "a<c",
                Some(vec![-1, -1, 0]),
            ),
            (Strategy::Cheapest, "a0 b0", "", "a<b b<a", None),
        ] {
            let mut solver = solver(tasks, required, strategy);
            let swept = solver.sweep(&demands(demanded)).map(|()| waves(&solver));
            assert_eq!(swept, expected, "{tasks} {demanded}");
        }
    }

    #[test]
    fn companions_go_along_with_a_pull() {
        let companions = |member| {
            if usize::from(member) == 0 {
                vec![MemberId::from(2)]
            } else {
                Vec::new()
            }
        };
        let mut solver = Solver::new(problem("a0 b0 c0"), &companions, Strategy::Pull);
        solver.satisfy(&demands("a<b")).unwrap();
        let moved: Vec<_> = solver
            .changes()
            .iter()
            .map(|change| (usize::from(change.member), change.to))
            .collect();
        assert_eq!(moved, [(0, -1), (2, -1)]);
    }
}
