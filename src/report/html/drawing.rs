//! One order of a unit's steps as SVG, with a panel of details for each box.

use foldhash::{HashMap, HashSet};

use super::geometry::{Metrics, Point};
use super::layout::{Grid, GridBox, arrange, first_steps};
use super::shapes;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{Arrow, PlannedStep, UnitPlan};
use crate::text::{counted, markup};

const METRICS: Metrics = Metrics::RESOURCES;

/// A unit's sync, either as written or after the fix.
pub struct Drawing<'p> {
    plan: &'p UnitPlan,
    steps: &'p [PlannedStep],
    /// The start of the id of each of its elements, which makes those unique in the page.
    id: String,
    highlights: Highlights,
    grid: Grid,
}

/// An arrow that has a box at both ends.
struct PlacedArrow<'p> {
    arrow: &'p Arrow,
    from_corner: Point,
    to_corner: Point,
    is_hazard: bool,
}

impl<'p> Drawing<'p> {
    pub fn new(
        id: String,
        plan: &'p UnitPlan,
        steps: &'p [PlannedStep],
        shown: Highlights,
    ) -> Self {
        Self {
            plan,
            steps,
            id,
            // The layout follows the hazards as written, so the switch moves only what the fix does.
            grid: arrange(plan, steps, &Highlights::as_written(plan)),
            highlights: shown,
        }
    }

    /// The SVG and the panels, in an element that has this CSS class.
    pub fn draw(&self, class: &str) -> String {
        let id = &self.id;
        let width = self.grid.lanes() * METRICS.lane_width;
        let height = METRICS.height(self.grid.rows);
        let arrows = self.placed_arrows();

        let mut svg = format!("<svg width=\"{width}\" height=\"{height}\">");
        svg += &shapes::arrowhead(id, "plain");
        svg += &shapes::arrowhead(id, "hazard");
        for (step, lanes) in self.steps.iter().zip(&self.grid.columns) {
            svg += &shapes::column(METRICS, lanes, height, &step.title, &step.describe_wait());
        }
        for arrow in &arrows {
            svg += &self.arrow(arrow);
        }
        svg += &self.boxes();
        let hazards = arrows.iter().filter(|placed| placed.is_hazard);
        let subjects = hazards.map(|placed| (placed.from_corner, placed.arrow.subject.as_str()));
        svg += &shapes::hazard_subjects(METRICS, subjects);
        let panels = self.panels(&arrows);
        // A link to the empty element closes a panel, and stays within the drawing without scrolling.
        format!(
            "<div class=\"drawing {class}\">{svg}</svg>\n{panels}<i class=\"closed\" id=\"{id}~closed\"></i></div>\n"
        )
    }

    /// The arrows to draw. Those of hazards come last, so that they lie on top.
    fn placed_arrows(&self) -> Vec<PlacedArrow<'p>> {
        let mut corners: HashMap<MemberId, Point> = HashMap::default();
        for grid_box in &self.grid.boxes {
            if grid_box.is_linked {
                let corner = METRICS.top_left(grid_box.lane, grid_box.row);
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
        let path = METRICS.arrow_path(placed.from_corner, placed.to_corner);
        let user = self.escaped_key(placed.arrow.from);
        let label = markup(&placed.arrow.label);
        format!(
            "<path class=\"arrow {class}\" marker-end=\"url(#{id}{class})\" d=\"{path}\">\
             <title>{user} {label}</title></path>\n"
        )
    }

    /// All boxes, each coloured by whether it is part of a hazard or is moved by the fix.
    fn boxes(&self) -> String {
        let written_steps = first_steps(&self.plan.steps);
        let drawn_steps = first_steps(self.steps);
        let is_moved = |member| {
            let written = written_steps
                .get(&member)
                .map(|&position| &self.plan.steps[position].title);
            written != Some(&self.steps[drawn_steps[&member]].title)
        };
        let mut svg = String::new();
        for grid_box in &self.grid.boxes {
            let class = if self.highlights.has_member(grid_box.first_member()) {
                "hazard"
            } else if grid_box.tasks.iter().any(|task| is_moved(task.member)) {
                "moved"
            } else if self.is_changed(grid_box) {
                "changed"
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
        let mut caption = shapes::shortened(&key.kind, METRICS.line_length);
        for mark in task.marks() {
            caption += &format!(" · {mark}");
        }
        if self.is_changed(grid_box) {
            caption += " · changed";
        }
        let is_folded = grid_box.tasks.len() > 1;
        let folded = if is_folded { " folded" } else { "" };
        let name = if is_folded {
            counted(grid_box.tasks.len(), "resource")
        } else {
            key.name.to_string()
        };

        let panel = self.panel_id(task.member);
        let corner = METRICS.top_left(grid_box.lane, grid_box.row);
        let shape = shapes::captioned_box(METRICS, corner, &caption, &name);
        format!("<a class=\"object {class}{folded}\" href=\"#{panel}\">{shape}</a>\n")
    }

    fn panels(&self, arrows: &[PlacedArrow]) -> String {
        // For each member, the `<li>` elements that say what it needs and what needs it.
        let mut items: HashMap<MemberId, String> = HashMap::default();
        for PlacedArrow { arrow, .. } in arrows {
            let label = markup(&arrow.label);
            let user = self.panel_link(arrow.from);
            let supplier = self.panel_link(arrow.to);
            *items.entry(arrow.from).or_default() += &format!("<li>{label}: {supplier}</li>");
            *items.entry(arrow.to).or_default() += &format!("<li>needed by {user}</li>");
        }
        let mut html = String::new();
        // A hook of two phases has two boxes, which share a panel.
        let mut with_panel = HashSet::default();
        for grid_box in &self.grid.boxes {
            let member = grid_box.first_member();
            if with_panel.insert(member) {
                html += &self.panel(grid_box, &items.remove(&member).unwrap_or_default());
            }
        }
        html
    }

    /// What a click on the box opens: where its objects are written, and then the list items.
    fn panel(&self, grid_box: &GridBox, list_items: &str) -> String {
        let mut objects = String::new();
        for task in &grid_box.tasks {
            let key = self.escaped_key(task.member);
            let place = markup(&self.plan.objects[&task.member].place);
            objects += &format!("<p><b>{key}</b><br><code>{place}</code></p>");
        }
        let id = self.panel_id(grid_box.first_member());
        let drawing = &self.id;
        format!(
            "<aside id=\"{id}\"><a class=\"close\" href=\"#{drawing}~closed\">Close</a>\
             {objects}<ul>{list_items}</ul></aside>\n"
        )
    }

    fn panel_id(&self, member: MemberId) -> String {
        let key = self.plan.key(member);
        format!(
            "{}~{}",
            self.id,
            super::address::slug(
                &format!("{}.{}/{}/{}", key.kind, key.group, key.namespace, key.name)
                    .replace("./", "/")
            )
        )
    }

    fn is_changed(&self, grid_box: &GridBox) -> bool {
        grid_box
            .tasks
            .iter()
            .any(|task| self.plan.objects[&task.member].is_changed)
    }

    fn panel_link(&self, member: MemberId) -> String {
        let panel = self.panel_id(member);
        format!("<a href=\"#{panel}\">{}</a>", self.escaped_key(member))
    }

    fn escaped_key(&self, member: MemberId) -> String {
        markup(&self.plan.key(member).to_string())
    }
}
