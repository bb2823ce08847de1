//! The map of one cluster as SVG.

use foldhash::HashMap;
use typed_index_collections::TiSlice;

use super::address::UnitIds;
use super::app_sections::{box_id, section_id};
use super::geometry::{Metrics, Point};
use super::{map_layout, shapes};
use crate::argo::UnitId;
use crate::rebuild::{App, AppId, AppKind, Stage};
use crate::report::app_map::{AppMap, ArrowKind, MapArrow, Status};
use crate::report::rebuild::verdict;
use crate::report::unit_plan::UnitPlan;
use crate::text::{counted, markup};

const METRICS: Metrics = Metrics::APPLICATIONS;
/// The map shrinks to this share of its size to fit the window, and beyond that the page scrolls.
const SMALLEST_PERCENT: usize = 85;

/// `position` is that of the map in the page.
pub fn draw(
    position: usize,
    map: &AppMap,
    ids: &UnitIds,
    plans: &TiSlice<UnitId, UnitPlan>,
) -> String {
    let lanes_by_column = map_layout::lanes(map);
    let rows = lanes_by_column.iter().flatten().map(Vec::len).max();
    let height = METRICS.height(rows.unwrap_or(0));
    let mut svg = String::new();
    for kind in ArrowKind::ALL {
        svg += &shapes::arrowhead(&format!("m{position}"), kind.id());
    }

    let mut corners: HashMap<AppId, Point> = HashMap::default();
    let mut next_lane = 0;
    for (column, lanes) in map.columns.iter().zip(lanes_by_column) {
        let span = next_lane..next_lane + lanes.len();
        let title = column.stage.to_string();
        svg += &shapes::column(METRICS, &span, height, &title, explanation(column.stage));
        for apps in lanes {
            for (row, app) in apps.into_iter().enumerate() {
                corners.insert(app, METRICS.top_left(next_lane, row));
            }
            next_lane += 1;
        }
    }

    for arrow in &map.arrows {
        svg += &one_arrow(position, arrow, &corners);
    }
    for app in map.apps() {
        let is_changed = map
            .app(app)
            .unit
            .is_some_and(|unit| plans[unit].is_changed());
        svg += &one_box(position, map, app, corners[&app], ids, is_changed);
    }
    let hazards = map.arrows.iter().filter(|it| it.kind == ArrowKind::Hazard);
    let subjects = hazards.map(|arrow| (corners[&arrow.from], arrow.subject.as_str()));
    svg += &shapes::hazard_subjects(METRICS, subjects);
    let width = next_lane * METRICS.lane_width;
    let smallest = width * SMALLEST_PERCENT / 100;
    format!(
        "<div class=\"map\"><svg viewBox=\"0 0 {width} {height}\" \
         style=\"min-width: {smallest}px; max-width: {width}px\">\n{svg}</svg></div>\n"
    )
}

fn explanation(stage: &Stage) -> &'static str {
    match stage {
        Stage::ByHand => "someone applies these first",
        Stage::Waves(waves) if waves.iter().flatten().count() > 1 => {
            "the parent's wave comes first"
        }
        Stage::Waves(waves) if waves.iter().all(Option::is_none) => "when their parent syncs",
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

fn one_box(
    position: usize,
    map: &AppMap,
    id: AppId,
    corner: Point,
    ids: &UnitIds,
    is_changed: bool,
) -> String {
    let app = map.app(id);
    let class = match Status::of(app) {
        Status::Hazard => "hazard",
        Status::Plain if is_changed => "changed",
        Status::Plain => "plain",
        Status::Unread => "unread",
    };
    let own_id = box_id(position, id);
    let section = section_id(position, app, ids);
    let name = markup(&app.name);
    let shown_name = app.name.trim_start_matches("ApplicationSet/");
    let shape = shapes::tagged_box(METRICS, corner, &tag(map, app, is_changed), shown_name);
    format!(
        "<a class=\"object {class}\" id=\"{own_id}\" href=\"#{section}\"><title>{name}</title>{shape}</a>\n"
    )
}

/// Says in words what the colour says, and the kind of what is no Application.
fn tag(map: &AppMap, app: &App, is_changed: bool) -> String {
    let mut words = Vec::from_iter(is_changed.then(|| "changed".into()));
    if app.cluster != map.rebuild.cluster {
        words.push("other cluster".into());
    }
    if app.kind != AppKind::Application {
        words.push(app.kind.to_string());
    }
    match Status::of(app) {
        Status::Hazard if app.findings.is_empty() => words.push(verdict::verb(app.verdict).into()),
        Status::Hazard => words.push(counted(app.findings.len(), "finding")),
        Status::Unread if app.unit.is_some() => words.push("partly checked".into()),
        Status::Unread => words.push("not checked".into()),
        Status::Plain => {}
    }
    words.join(" · ")
}
