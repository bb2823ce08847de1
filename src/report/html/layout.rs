//! Places a unit's objects: a column for each step, lanes within it by depth of need, and a band for each group of
//! objects that are connected. Below those, one box stands for all loose objects of a kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::facts::MultiMap;
use crate::graph::MemberId;
use crate::kube::Name;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{PlannedStep, PlannedTask, UnitPlan};

const MOST_LANES: usize = 4;

/// One linked task, or all loose tasks of one kind in one step.
pub struct GridBox {
    pub lane: usize,
    pub row: usize,
    /// It is never empty.
    pub tasks: Vec<PlannedTask>,
    /// Arrows may end here.
    pub is_linked: bool,
}

impl GridBox {
    /// The member that stands for the whole box.
    pub fn first_member(&self) -> MemberId {
        self.tasks[0].member
    }
}

#[derive(Default)]
pub struct Grid {
    /// The lanes of each step.
    pub columns: Vec<Range<usize>>,
    pub boxes: Vec<GridBox>,
    pub rows: usize,
}

/// The tasks of one step that have no arrow and are part of no hazard, by kind.
type LooseTasks = IndexMap<Name, Vec<PlannedTask>>;

/// Lays out `steps`, which are those of the plan before or after its fix.
pub fn arrange(plan: &UnitPlan, steps: &[PlannedStep], highlights: &Highlights) -> Grid {
    let first_steps = first_steps(steps);
    let depths = depths(plan, &first_steps, highlights);
    let mut grid = Grid::default();
    let mut linked = Vec::new();
    let mut loose_by_step = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        let first_lane = grid.lanes();
        let mut last_lane = first_lane;
        let mut loose = LooseTasks::new();
        for &task in &step.tasks {
            // A hook of several phases is linked only in the first.
            if first_steps[&task.member] == position
                && let Some(depth) = depths.get(&task.member)
            {
                let lane = first_lane + depth;
                last_lane = last_lane.max(lane);
                linked.push(GridBox {
                    lane,
                    row: 0,
                    tasks: vec![task],
                    is_linked: true,
                });
            } else {
                let kind = plan.key(task.member).kind;
                loose.entry(kind).or_default().push(task);
            }
        }
        grid.columns.push(first_lane..last_lane + 1);
        loose_by_step.push(loose);
    }

    let suppliers = plan.suppliers();
    for band in bands(plan, linked, highlights) {
        grid.add_band(band, &suppliers, highlights);
    }
    grid.add_loose(loose_by_step);
    grid
}

pub fn first_steps(steps: &[PlannedStep]) -> HashMap<MemberId, usize> {
    let mut first_steps = HashMap::default();
    for (position, step) in steps.iter().enumerate() {
        for task in &step.tasks {
            first_steps.entry(task.member).or_insert(position);
        }
    }
    first_steps
}

/// The lane of each linked member within its step, which is after those of its suppliers there.
fn depths(
    plan: &UnitPlan,
    first_steps: &HashMap<MemberId, usize>,
    highlights: &Highlights,
) -> HashMap<MemberId, usize> {
    let mut depths = HashMap::default();
    for member in highlights.members() {
        depths.insert(member, 0);
    }
    // Each pass carries a depth at least one arrow further, so this many reach the last lane.
    for _ in 0..MOST_LANES {
        for arrow in &plan.arrows {
            let after_supplier = *depths.entry(arrow.to).or_default() + 1;
            let depth = depths.entry(arrow.from).or_default();
            if first_steps.get(&arrow.from) == first_steps.get(&arrow.to) {
                *depth = usize::max(*depth, after_supplier).min(MOST_LANES - 1);
            }
        }
    }
    depths
}

/// Splits the boxes into the groups that arrows connect. Those with a hazard come first.
fn bands(plan: &UnitPlan, boxes: Vec<GridBox>, highlights: &Highlights) -> Vec<Vec<GridBox>> {
    let last_member = plan.objects.keys().max();
    let member_count = last_member.map_or(0, |&last| usize::from(last) + 1);
    let mut groups = UnionFind::<usize>::new(member_count);
    for arrow in &plan.arrows {
        groups.union(arrow.from.into(), arrow.to.into());
    }
    let root_of = |member: MemberId| groups.find(member.into());
    let hazard_roots: HashSet<usize> = highlights.members().map(root_of).collect();

    let mut bands: BTreeMap<_, Vec<GridBox>> = BTreeMap::new();
    for grid_box in boxes {
        let root = root_of(grid_box.first_member());
        let rank = (!hazard_roots.contains(&root), root);
        bands.entry(rank).or_default().push(grid_box);
    }
    bands.into_values().collect()
}

impl Grid {
    /// How many lanes all steps have together.
    pub fn lanes(&self) -> usize {
        self.columns.last().map_or(0, |column| column.end)
    }

    fn add(&mut self, grid_box: GridBox) {
        self.rows = self.rows.max(grid_box.row + 1);
        self.boxes.push(grid_box);
    }

    /// Fills new rows from the last lane back, so that an object can sit level with the first that needs it.
    fn add_band(
        &mut self,
        mut band: Vec<GridBox>,
        suppliers: &MultiMap<MemberId, MemberId>,
        highlights: &Highlights,
    ) {
        let top = self.rows;
        let mut wanted_rows: HashMap<MemberId, usize> = HashMap::default();
        band.sort_by_key(|placed| Reverse(placed.lane));
        for same_lane in band.chunk_by_mut(|a, b| a.lane == b.lane) {
            same_lane.sort_by_key(|placed| {
                let member = placed.first_member();
                let wanted_row = wanted_rows.get(&member).copied().unwrap_or(usize::MAX);
                // The members of hazards come first in their lane.
                (Reverse(highlights.has_member(member)), wanted_row)
            });
            for (row, placed) in (top..).zip(same_lane) {
                for supplier in suppliers.get(placed.first_member()) {
                    wanted_rows.entry(supplier).or_insert(row);
                }
                placed.row = row;
            }
        }
        for placed in band {
            self.add(placed);
        }
    }

    /// Fills new rows with a box for each kind in each step, spread over the lanes of that step.
    fn add_loose(&mut self, loose_by_step: Vec<LooseTasks>) {
        let top = self.rows;
        for (step, loose) in loose_by_step.into_iter().enumerate() {
            let lanes = self.columns[step].clone();
            for (position, tasks) in loose.into_values().enumerate() {
                self.add(GridBox {
                    lane: lanes.start + position % lanes.len(),
                    row: top + position / lanes.len(),
                    tasks,
                    is_linked: false,
                });
            }
        }
    }
}
