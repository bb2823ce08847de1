//! The map of one cluster as SVG.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::app_sections::{box_id, section_id};
use super::geometry::{Metrics, Point};
use super::shapes;
use crate::bootstrap::{App, AppId, AppKind, Stage};
use crate::report::app_map::{AppMap, ArrowKind, MapArrow, Status};
use crate::text::{counted, markup};

const METRICS: Metrics = Metrics::APPLICATIONS;
/// So many lanes fit in a laptop's window.
const LANES_IN_WINDOW: usize = 7;
/// A column is split into lanes only if it is longer than this.
const FEWEST_ROWS: usize = 10;
const ARROW_KINDS: [ArrowKind; 4] = [
    ArrowKind::Parent,
    ArrowKind::Need,
    ArrowKind::Wait,
    ArrowKind::Hazard,
];

/// `position` is that of the map in the page.
pub fn draw(position: usize, map: &AppMap) -> String {
    let rows = rows(map);
    let height = METRICS.height(rows);
    let mut svg = String::new();
    for kind in ARROW_KINDS {
        svg += &shapes::arrowhead(&format!("m{position}"), kind.id());
    }

    let mut corners: HashMap<AppId, Point> = HashMap::default();
    let mut next_lane = 0;
    for column in &map.columns {
        let lane_count = column.apps.len().div_ceil(rows);
        let own_rows = column.apps.len().div_ceil(lane_count);
        for (index, &app) in column.apps.iter().enumerate() {
            corners.insert(
                app,
                METRICS.top_left(next_lane + index / own_rows, index % own_rows),
            );
        }
        let lanes = next_lane..next_lane + lane_count;
        let title = column.stage.to_string();
        svg += &shapes::column(METRICS, &lanes, height, &title, explanation(column.stage));
        next_lane = lanes.end;
    }

    let mut subjects: IndexMap<AppId, Vec<&str>> = IndexMap::new();
    for arrow in &map.arrows {
        svg += &one_arrow(position, arrow, &corners);
        if arrow.kind == ArrowKind::Hazard {
            subjects.entry(arrow.from).or_default().push(&arrow.subject);
        }
    }
    for app in map.apps() {
        svg += &one_box(position, map, app, corners[&app]);
    }
    for (app, subjects) in subjects {
        svg += &shapes::hazard_subjects(METRICS, corners[&app], &subjects);
    }
    let width = next_lane * METRICS.lane_width;
    format!(
        "<div class=\"drawing map\"><svg width=\"{width}\" height=\"{height}\">\n{svg}</svg></div>\n"
    )
}

/// The fewest rows with which the map is no wider than a window, or than its columns make it anyway.
fn rows(map: &AppMap) -> usize {
    let sizes = || map.columns.iter().map(|column| column.apps.len());
    let longest = sizes().max().unwrap_or(1);
    let most_lanes = LANES_IN_WINDOW.max(map.columns.len() + 2);
    let lanes = |rows: usize| sizes().map(|size| size.div_ceil(rows)).sum::<usize>();
    let mut candidates = FEWEST_ROWS..longest;
    candidates
        .find(|&rows| lanes(rows) <= most_lanes)
        .unwrap_or(longest)
}

fn explanation(stage: &Stage) -> &'static str {
    match stage {
        Stage::ByHand => "someone applies these first",
        Stage::Waves(waves) if waves.iter().flatten().count() > 1 => "the parent's wave comes first",
        Stage::Waves(_) => "",
        Stage::Unsynced => "left out of the rebuild",
        Stage::Unread => "and in no known Application",
    }
}

fn one_arrow(position: usize, arrow: &MapArrow, corners: &HashMap<AppId, Point>) -> String {
    let class = arrow.kind.id();
    let from = box_id(position, arrow.from);
    let to = box_id(position, arrow.to);
    let path = METRICS.arrow_path(corners[&arrow.from], corners[&arrow.to]);
    let sentence = markup(&arrow.sentence);
    format!(
        "<path class=\"arrow {class}\" data-from=\"{from}\" data-to=\"{to}\" \
         marker-end=\"url(#m{position}{class})\" d=\"{path}\"><title>{sentence}</title></path>\n"
    )
}

fn one_box(position: usize, map: &AppMap, id: AppId, corner: Point) -> String {
    let app = map.app(id);
    let class = match Status::of(app) {
        Status::Hazard => "hazard",
        Status::Plain => "plain",
        Status::Unread => "unread",
    };
    let own_id = box_id(position, id);
    let section = section_id(position, map, id);
    let name = markup(&app.name);
    let shape = shapes::labelled_box(METRICS, corner, &caption(app), &app.name);
    format!(
        "<a class=\"object {class}\" id=\"{own_id}\" href=\"#{section}\"><title>{name}</title>{shape}</a>\n"
    )
}

/// It repeats in words what the colour says.
fn caption(app: &App) -> String {
    let state = match Status::of(app) {
        Status::Hazard => counted(app.findings.len(), "finding"),
        Status::Unread if app.unit.is_some() => "partly checked".into(),
        Status::Unread => "not checked".into(),
        Status::Plain => return app.kind.to_string(),
    };
    match app.kind {
        AppKind::ApplicationSet => format!("Set · {state}"),
        kind => format!("{kind} · {state}"),
    }
}
