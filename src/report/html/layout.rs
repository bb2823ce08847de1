//! Places a unit's objects: a column for each step, lanes within it by depth of need, and a band for each group of
//! objects that are connected. Below those, one box stands for all loose objects of a kind.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use crate::report::picture::{ShownStep, ShownTask, UnitPlan};

const MOST_LANES: usize = 4;

pub struct Cell {
    pub lane: usize,
    pub row: usize,
    pub tasks: Vec<ShownTask>,
    /// Arrows may end here.
    pub is_linked: bool,
}

pub struct Grid {
    /// The lanes of each step.
    pub columns: Vec<std::ops::Range<usize>>,
    pub cells: Vec<Cell>,
    pub rows: usize,
}

pub fn arrange(picture: &UnitPlan, steps: &[ShownStep], in_danger: &HashSet<usize>) -> Grid {
    let step_of: HashMap<usize, usize> = steps
        .iter()
        .enumerate()
        .rev()
        .flat_map(|(n, step)| step.tasks.iter().map(move |task| (task.member, n)))
        .collect();
    let mut groups = UnionFind::new(picture.objects.keys().max().map_or(0, |last| last + 1));
    let mut depths: HashMap<usize, usize> = in_danger.iter().map(|&member| (member, 0)).collect();
    for _ in 0..MOST_LANES {
        for arrow in &picture.arrows {
            groups.union(arrow.from, arrow.to);
            let below = *depths.entry(arrow.to).or_default() + 1;
            let own = depths.entry(arrow.from).or_default();
            *own = if step_of.get(&arrow.from) == step_of.get(&arrow.to) {
                below.max(*own).min(MOST_LANES - 1)
            } else {
                *own
            };
        }
    }
    let mut grid = Grid {
        columns: Vec::new(),
        cells: Vec::new(),
        rows: 0,
    };
    let endangered: HashSet<usize> = in_danger
        .iter()
        .map(|&member| groups.find(member))
        .collect();
    let mut bands: BTreeMap<(bool, usize), Vec<(usize, ShownTask)>> = BTreeMap::new();
    let mut loose = Vec::new();
    for (n, step) in steps.iter().enumerate() {
        let depth_of = |task: &ShownTask| {
            depths
                .get(&task.member)
                .filter(|_| step_of[&task.member] == n)
        };
        let (first, lanes) = (
            grid.columns.last().map_or(0, |column| column.end),
            step.tasks.iter().filter_map(depth_of).max(),
        );
        grid.columns.push(first..first + 1 + lanes.unwrap_or(&0));
        let mut by_kind: indexmap::IndexMap<_, Vec<ShownTask>> = indexmap::IndexMap::new();
        for &task in &step.tasks {
            let group = groups.find(task.member);
            match depth_of(&task) {
                Some(depth) => bands
                    .entry((!endangered.contains(&group), group))
                    .or_default()
                    .push((first + depth, task)),
                None => by_kind
                    .entry(picture.objects[&task.member].key.kind)
                    .or_default()
                    .push(task),
            }
        }
        loose.push(by_kind);
    }
    for band in bands.into_values() {
        grid.add_band(band, picture, in_danger);
    }
    let top = grid.rows;
    for (column, by_kind) in grid.columns.clone().into_iter().zip(loose) {
        for (n, tasks) in by_kind.into_values().enumerate() {
            grid.add(Cell {
                lane: column.start + n % column.len(),
                row: top + n / column.len(),
                tasks,
                is_linked: false,
            });
        }
    }
    grid
}

impl Grid {
    fn add(&mut self, cell: Cell) {
        self.rows = self.rows.max(cell.row + 1);
        self.cells.push(cell);
    }

    /// From the last lane back, so that each object can sit level with the first that needs it.
    fn add_band(
        &mut self,
        mut band: Vec<(usize, ShownTask)>,
        picture: &UnitPlan,
        in_danger: &HashSet<usize>,
    ) {
        let (top, members): (_, HashSet<usize>) = (
            self.rows,
            band.iter().map(|(_, task)| task.member).collect(),
        );
        let mut suppliers: HashMap<usize, Vec<usize>> = HashMap::default();
        picture
            .arrows
            .iter()
            .filter(|arrow| members.contains(&arrow.from))
            .for_each(|arrow| suppliers.entry(arrow.from).or_default().push(arrow.to));
        let mut wanted_row: HashMap<usize, usize> = HashMap::default();
        band.sort_by_key(|(lane, _)| std::cmp::Reverse(*lane));
        for lane in band.chunk_by_mut(|a, b| a.0 == b.0) {
            lane.sort_by_key(|(_, task)| {
                (
                    !in_danger.contains(&task.member),
                    wanted_row.get(&task.member).copied().unwrap_or(usize::MAX),
                )
            });
            for (row, &(lane, task)) in (top..).zip(&*lane) {
                for &supplier in suppliers.get(&task.member).into_iter().flatten() {
                    wanted_row.entry(supplier).or_insert(row);
                }
                self.add(Cell {
                    lane,
                    row,
                    tasks: vec![task],
                    is_linked: true,
                });
            }
        }
    }
}
