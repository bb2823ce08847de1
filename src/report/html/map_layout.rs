//! Splits each column of a map into lanes, so that the map is about as wide as a window.

use foldhash::HashMap;

use crate::rebuild::AppId;
use crate::report::app_map::AppMap;

/// So many lanes fit in a laptop's window.
const LANES_IN_WINDOW: usize = 8;
/// A list of apps is split over several lanes only if it is longer than this.
const FEWEST_ROWS: usize = 10;
const MOST_LAYERS: usize = 3;

/// The apps of one lane, from top to bottom.
pub type Lane = Vec<AppId>;

/// For each column, its lanes from left to right. What others in the column need comes first.
pub fn lanes(map: &AppMap) -> Vec<Vec<Lane>> {
    let mut columns = layers(map);
    if columns.iter().flatten().count() > LANES_IN_WINDOW {
        for layers in &mut columns {
            *layers = vec![layers.concat()];
        }
    }
    let sizes: Vec<usize> = columns.iter().flatten().map(Vec::len).collect();
    let rows = rows(&sizes);
    let split = |layers: Vec<Lane>| {
        layers
            .iter()
            .flat_map(|layer| in_lanes(layer, rows))
            .collect()
    };
    columns.into_iter().map(split).collect()
}

/// For each column, its apps by the length of their chain of needs within that column.
fn layers(map: &AppMap) -> Vec<Vec<Lane>> {
    let mut depths: HashMap<AppId, usize> = HashMap::default();
    for _ in 1..MOST_LAYERS {
        let earlier = depths.clone();
        for arrow in &map.arrows {
            if map.app(arrow.from).stage == map.app(arrow.to).stage {
                let after_supplier = earlier.get(&arrow.to).map_or(1, |depth| depth + 1);
                let depth = depths.entry(arrow.from).or_default();
                *depth = after_supplier.max(*depth);
            }
        }
    }
    let mut columns = Vec::new();
    for column in &map.columns {
        let mut layers = vec![Lane::new(); MOST_LAYERS];
        for &app in &column.apps {
            layers[depths.get(&app).copied().unwrap_or(0)].push(app);
        }
        layers.retain(|layer| !layer.is_empty());
        columns.push(layers);
    }
    columns
}

/// The fewest rows with which lists of these sizes are no wider than a window, or than their number makes them anyway.
fn rows(sizes: &[usize]) -> usize {
    let longest = sizes.iter().copied().max().unwrap_or(1);
    let most_lanes = LANES_IN_WINDOW.max(sizes.len() + 2);
    let lanes = |rows: usize| sizes.iter().map(|size| size.div_ceil(rows)).sum::<usize>();
    let mut candidates = FEWEST_ROWS..longest;
    candidates
        .find(|&rows| lanes(rows) <= most_lanes)
        .unwrap_or(longest)
}

/// Lanes of about equal length, none longer than `rows`.
fn in_lanes(apps: &[AppId], rows: usize) -> Vec<Lane> {
    let lane_count = apps.len().div_ceil(rows);
    let lanes = apps.chunks(apps.len().div_ceil(lane_count));
    lanes.map(<[AppId]>::to_vec).collect()
}
