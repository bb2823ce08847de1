//! One order of a unit's steps as SVG, with a panel of details for each box.

use foldhash::{HashMap, HashSet};

use super::geometry::{self, BOX_HEIGHT, BOX_WIDTH, LANE_WIDTH, Point};
use super::layout::{Grid, GridBox, arrange};
use crate::argo::UnitId;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{Arrow, PlannedStep, UnitPlan};
use crate::text::{counted, markup};

/// This many characters fit on one line of a box.
const LONGEST_NAME: usize = 33;

/// A unit's sync, either as written or after the fix.
#[derive(Debug)]
pub struct Drawing<'p> {
    plan: &'p UnitPlan,
    steps: &'p [PlannedStep],
    /// The start of the id of each of its elements, which makes those unique in the page.
    id: String,
    highlights: Highlights,
    grid: Grid,
}

/// An arrow that has a box at both ends.
#[derive(Debug)]
struct PlacedArrow<'p> {
    arrow: &'p Arrow,
    from_corner: Point,
    to_corner: Point,
    is_hazard: bool,
}

impl<'p> Drawing<'p> {
    pub fn as_written(unit: UnitId, plan: &'p UnitPlan) -> Self {
        let highlights = Highlights::as_written(plan);
        Self {
            plan,
            steps: &plan.steps,
            id: format!("u{unit}"),
            grid: arrange(plan, &plan.steps, &highlights),
            highlights,
        }
    }

    pub fn after_fix(unit: UnitId, plan: &'p UnitPlan, steps: &'p [PlannedStep]) -> Self {
        Self {
            plan,
            steps,
            id: format!("u{unit}f"),
            // The layout follows the hazards as written, so the switch moves only what the fix does.
            grid: arrange(plan, steps, &Highlights::as_written(plan)),
            highlights: Highlights::after_fix(plan),
        }
    }

    /// The SVG and the panels, in an element that has this CSS class.
    pub fn draw(&self, class: &str) -> String {
        let width = self.grid.lanes() * LANE_WIDTH;
        let height = geometry::drawing_height(self.grid.rows);
        let arrows = self.placed_arrows();

        let mut svg = format!("<svg width=\"{width}\" height=\"{height}\">");
        svg += &self.arrowhead("plain");
        svg += &self.arrowhead("hazard");
        svg.push('\n');
        svg += &self.step_columns(height);
        for arrow in &arrows {
            svg += &self.arrow(arrow);
        }
        svg += &self.boxes();
        let panels = self.panels(&arrows);
        format!("<div class=\"drawing {class}\">{svg}</svg>\n{panels}</div>\n")
    }

    /// Defines the head for the arrows of this CSS class.
    fn arrowhead(&self, class: &str) -> String {
        let id = &self.id;
        format!(
            "<marker id=\"{id}{class}\" class=\"{class}\" viewBox=\"0 0 8 8\" \
             refX=\"8\" refY=\"4\" markerUnits=\"userSpaceOnUse\" \
             markerWidth=\"9\" markerHeight=\"9\" orient=\"auto\">\
             <path d=\"M0 0 8 4 0 8z\"/></marker>"
        )
    }

    /// The background and the title of each step.
    fn step_columns(&self, height: usize) -> String {
        let mut svg = String::new();
        for (step, lanes) in self.steps.iter().zip(&self.grid.columns) {
            let x = lanes.start * LANE_WIDTH + 4;
            let width = lanes.len() * LANE_WIDTH - 8;
            let text_x = x + 21;
            let title = &step.title;
            let wait = step.describe_wait();
            svg += &format!(
                "<g class=\"step\">\
                 <rect x=\"{x}\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\
                 <text x=\"{text_x}\" y=\"25\">{title}</text>\
                 <text class=\"small\" x=\"{text_x}\" y=\"43\">{wait}</text></g>\n"
            );
        }
        svg
    }

    /// The arrows to draw. Those of hazards come last, so that they lie on top.
    fn placed_arrows(&self) -> Vec<PlacedArrow<'p>> {
        let mut corners: HashMap<MemberId, Point> = HashMap::default();
        for grid_box in &self.grid.boxes {
            if grid_box.is_linked {
                let corner = geometry::top_left(grid_box);
                corners.entry(grid_box.first_member()).or_insert(corner);
            }
        }
        let mut placed = Vec::new();
        for arrow in &self.plan.arrows {
            if let Some(&from_corner) = corners.get(&arrow.from)
                && let Some(&to_corner) = corners.get(&arrow.to)
            {
                placed.push(PlacedArrow {
                    arrow,
                    from_corner,
                    to_corner,
                    is_hazard: self.highlights.has_arrow(arrow),
                });
            }
        }
        placed.sort_by_key(|arrow| arrow.is_hazard);
        placed
    }

    fn arrow(&self, placed: &PlacedArrow) -> String {
        let id = &self.id;
        let class = if placed.is_hazard { "hazard" } else { "plain" };
        let path = geometry::arrow_path(placed.from_corner, placed.to_corner);
        let user = self.escaped_key(placed.arrow.from);
        let label = markup(&placed.arrow.label);
        format!(
            "<path class=\"arrow {class}\" marker-end=\"url(#{id}{class})\" d=\"{path}\">\
             <title>{user} {label}</title></path>\n"
        )
    }

    /// All boxes, each coloured by whether it is part of a hazard or is moved by the fix.
    fn boxes(&self) -> String {
        let written_titles = first_step_titles(&self.plan.steps);
        let drawn_titles = first_step_titles(self.steps);
        let is_moved = |member| written_titles.get(&member) != drawn_titles.get(&member);
        let mut svg = String::new();
        for grid_box in &self.grid.boxes {
            let class = if self.highlights.has_member(grid_box.first_member()) {
                "hazard"
            } else if grid_box.tasks.iter().any(|task| is_moved(task.member)) {
                "moved"
            } else {
                "plain"
            };
            svg += &self.one_box(grid_box, class);
        }
        svg
    }

    /// A box with the kind on its first line and the name on its second. It links to its panel.
    fn one_box(&self, grid_box: &GridBox, class: &str) -> String {
        let task = grid_box.tasks[0];
        let key = self.plan.key(task.member);
        let mut caption = markup(&shortened(&key.kind));
        for mark in task.marks() {
            caption += &format!(" · {mark}");
        }
        let is_folded = grid_box.tasks.len() > 1;
        let folded = if is_folded { " folded" } else { "" };
        let name = if is_folded {
            counted(grid_box.tasks.len(), "object")
        } else {
            markup(&shortened(&key.name))
        };

        let panel = self.panel_id(task.member);
        let Point { x, y } = geometry::top_left(grid_box);
        let text_x = x + 8;
        let caption_y = y + 14;
        let name_y = y + 30;
        format!(
            "<a class=\"object {class}{folded}\" href=\"#{panel}\">\
             <rect x=\"{x}\" y=\"{y}\" width=\"{BOX_WIDTH}\" height=\"{BOX_HEIGHT}\" rx=\"5\"/>\
             <text class=\"small\" x=\"{text_x}\" y=\"{caption_y}\">{caption}</text>\
             <text x=\"{text_x}\" y=\"{name_y}\">{name}</text></a>\n"
        )
    }

    fn panels(&self, arrows: &[PlacedArrow]) -> String {
        let mut list_items = self.arrow_list_items(arrows);
        let mut html = String::new();
        // A hook of two phases has two boxes, which share a panel.
        let mut with_panel = HashSet::default();
        for grid_box in &self.grid.boxes {
            let member = grid_box.first_member();
            if with_panel.insert(member) {
                let items = list_items.remove(&member).unwrap_or_default();
                html += &self.panel(grid_box, &items);
            }
        }
        html
    }

    /// For each member, the `<li>` elements that say what it needs and what needs it.
    fn arrow_list_items(&self, arrows: &[PlacedArrow]) -> HashMap<MemberId, String> {
        let mut items: HashMap<MemberId, String> = HashMap::default();
        for PlacedArrow { arrow, .. } in arrows {
            let label = markup(&arrow.label);
            let user = self.panel_link(arrow.from);
            let supplier = self.panel_link(arrow.to);
            *items.entry(arrow.from).or_default() += &format!("<li>{label}: {supplier}</li>");
            *items.entry(arrow.to).or_default() += &format!("<li>needed by {user}</li>");
        }
        items
    }

    /// What a click on the box opens: where its objects are written, and then the list items.
    fn panel(&self, grid_box: &GridBox, list_items: &str) -> String {
        let mut objects = String::new();
        for task in &grid_box.tasks {
            let key = self.escaped_key(task.member);
            let location = &self.plan.objects[&task.member].location;
            let file = markup(&location.file);
            let line = location.line;
            objects += &format!("<p><b>{key}</b><br><code>{file}:{line}</code></p>");
        }
        let id = self.panel_id(grid_box.first_member());
        format!(
            "<aside id=\"{id}\"><a class=\"close\" href=\"#closed\">Close</a>\
             {objects}<ul>{list_items}</ul></aside>\n"
        )
    }

    fn panel_id(&self, member: MemberId) -> String {
        format!("{}n{member}", self.id)
    }

    fn panel_link(&self, member: MemberId) -> String {
        let panel = self.panel_id(member);
        format!("<a href=\"#{panel}\">{}</a>", self.escaped_key(member))
    }

    fn escaped_key(&self, member: MemberId) -> String {
        markup(&self.plan.key(member).to_string())
    }
}

/// The title of the first step that each member is in.
fn first_step_titles(steps: &[PlannedStep]) -> HashMap<MemberId, &str> {
    let mut titles = HashMap::default();
    for step in steps {
        for task in &step.tasks {
            titles.entry(task.member).or_insert(step.title.as_str());
        }
    }
    titles
}

/// Cuts the start off a long name, because the names of one release differ at their end.
fn shortened(name: &str) -> String {
    let kept_characters = LONGEST_NAME - 1;
    match name.char_indices().nth_back(kept_characters - 1) {
        Some((start, _)) if start > 1 => format!("…{}", &name[start..]),
        _ => name.into(),
    }
}
