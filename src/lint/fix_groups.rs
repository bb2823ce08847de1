//! Sorts fixes into groups that can be tried side by side, because no unit reads the files of two of them.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::argo::Unit;

#[derive(Default)]
pub struct FixGroup<'a> {
    /// Their positions among the fixes.
    pub fixes: Vec<usize>,
    /// The stable names of the units that they are for, and of those that read a file which they edit.
    pub units: HashSet<&'a str>,
}

/// `fixes` has the unit of each fix, and the files that it edits.
pub fn of<'a>(
    fixes: &[(&'a Unit, Vec<PathBuf>)],
    all_units: impl Iterator<Item = &'a Unit>,
) -> Vec<FixGroup<'a>> {
    let mut sets = UnionFind::new(fixes.len());
    let mut by_file: HashMap<&Path, usize> = HashMap::default();
    let mut touched = Vec::new();
    for (position, (unit, files)) in fixes.iter().enumerate() {
        touched.push((unit.stable_name.as_str(), position));
        for file in files {
            sets.union(position, *by_file.entry(file).or_insert(position));
        }
    }
    for unit in all_units {
        let positions = unit.all_files().filter_map(|file| by_file.get(file));
        touched.extend(positions.map(|&position| (unit.stable_name.as_str(), position)));
    }
    let mut by_unit = HashMap::default();
    for &(name, position) in &touched {
        sets.union(position, *by_unit.entry(name).or_insert(position));
    }

    let mut groups: IndexMap<usize, FixGroup> = IndexMap::new();
    for position in 0..fixes.len() {
        groups
            .entry(sets.find(position))
            .or_default()
            .fixes
            .push(position);
    }
    for (name, position) in by_unit {
        groups[&sets.find(position)].units.insert(name);
    }
    groups.into_values().collect()
}
