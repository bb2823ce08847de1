//! One page that needs no network and no script: links and radio buttons drive it through CSS.

mod layout;

use foldhash::HashMap;

use super::picture::{ShownStep, ShownTask, UnitPlan};
use super::plan::waits;
use crate::text::{counted, markup};
use layout::{Cell, arrange};

const BOX_WIDTH: usize = 250;
const BOX_HEIGHT: usize = 38;
const LANE_WIDTH: usize = 300;
const ROW_HEIGHT: usize = 48;
const TOP: usize = 60;
const NAME_LENGTH: usize = 33;

pub fn page(pictures: &[UnitPlan]) -> String {
    let has_fix = pictures.iter().any(|picture| picture.fixed_steps.is_some());
    let switch = "<label><input type=\"radio\" name=\"state\" id=\"before\" checked> As written</label>\
                  <label><input type=\"radio\" name=\"state\" id=\"after\"> After the fix</label>";
    let sections: String = pictures
        .iter()
        .enumerate()
        .map(|(unit, picture)| section(unit, picture, pictures.len() == 1))
        .collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>Sync order</title>\n<style>\n{}</style>\n\
         <header><h1>Sync order</h1><nav>{}</nav>\
         <p>Steps run from left to right. An arrow leads to what an object needs. Click an object for its file and line.</p></header>\n\
         {sections}</html>\n",
        include_str!("page.css"),
        if has_fix { switch } else { "" }
    )
}

fn section(unit: usize, picture: &UnitPlan, is_only: bool) -> String {
    let mut body = String::new();
    for hazard in &picture.hazards {
        let class = if hazard.is_mended {
            "finding before"
        } else {
            "finding"
        };
        body += &format!(
            "<p class=\"{class}\"><b>{}</b> {}.<br><small>{}</small></p>\n",
            hazard.heading,
            markup(&hazard.message),
            markup(&hazard.effect)
        );
    }
    match &picture.fixed_steps {
        None => {
            body += &Drawing {
                picture,
                id: format!("u{unit}"),
                after_fix: false,
            }
            .draw(&picture.steps, "")
        }
        Some(fixed) => {
            body += &format!(
                "<p class=\"mended after\">The fix mends {}. What it moves is green.</p>\n",
                counted(
                    picture.hazards.iter().filter(|it| it.is_mended).count(),
                    "finding"
                )
            );
            body += &Drawing {
                picture,
                id: format!("u{unit}"),
                after_fix: false,
            }
            .draw(&picture.steps, "before");
            body += &Drawing {
                picture,
                id: format!("u{unit}f"),
                after_fix: true,
            }
            .draw(fixed, "after");
        }
    }
    let open = if is_only || !picture.hazards.is_empty() {
        " open"
    } else {
        ""
    };
    format!(
        "<details{open}><summary>{} <small>{}</small></summary>\n{body}</details>\n",
        markup(&picture.name),
        counted(picture.objects.len(), "resource")
    )
}

struct Drawing<'d> {
    picture: &'d UnitPlan,
    id: String,
    after_fix: bool,
}

fn corner(cell: &Cell) -> (usize, usize) {
    (
        cell.lane * LANE_WIDTH + (LANE_WIDTH - BOX_WIDTH) / 2,
        TOP + cell.row * ROW_HEIGHT,
    )
}

fn waves(steps: &[ShownStep]) -> HashMap<usize, &str> {
    steps
        .iter()
        .rev()
        .flat_map(|step| step.tasks.iter().map(|task| (task.member, &*step.title)))
        .collect()
}

impl Drawing<'_> {
    fn draw(&self, steps: &[ShownStep], class: &str) -> String {
        let Self { picture, id, .. } = self;
        let (in_danger, pairs) = picture.danger(self.after_fix);
        // Both states are laid out around the same hazards, so that the switch moves only what the fix does.
        let grid = arrange(picture, steps, &picture.danger(false).0);
        let (width, height) = (
            grid.columns.last().map_or(0, |column| column.end) * LANE_WIDTH,
            TOP + grid.rows * ROW_HEIGHT + 8,
        );
        let marker = |name: &str| {
            format!(
                "<marker id=\"{id}{name}\" class=\"{name}\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerUnits=\"userSpaceOnUse\" markerWidth=\"9\" markerHeight=\"9\" orient=\"auto\"><path d=\"M0 0 8 4 0 8z\"/></marker>"
            )
        };
        let mut svg = format!(
            "<svg width=\"{width}\" height=\"{height}\">{}{}\n",
            marker("plain"),
            marker("hazard")
        );
        for (step, lanes) in steps.iter().zip(&grid.columns) {
            let (x, width) = (lanes.start * LANE_WIDTH + 4, lanes.len() * LANE_WIDTH - 8);
            svg += &format!(
                "<g class=\"step\"><rect x=\"{x}\" width=\"{width}\" height=\"{height}\" rx=\"8\"/><text x=\"{0}\" y=\"25\">{1}</text><text class=\"small\" x=\"{0}\" y=\"43\">{2}</text></g>\n",
                x + 21,
                step.title,
                waits(step)
            );
        }
        let places: HashMap<usize, _> = grid
            .cells
            .iter()
            .rev()
            .filter(|cell| cell.is_linked)
            .map(|cell| (cell.tasks[0].member, corner(cell)))
            .collect();
        let mut arrows: Vec<_> = picture
            .arrows
            .iter()
            .map(|arrow| (pairs.contains(&(arrow.from, arrow.to)), arrow))
            .collect();
        arrows.sort_by_key(|(is_hazard, _)| *is_hazard);
        let mut lines: HashMap<usize, String> = HashMap::default();
        for (is_hazard, arrow) in arrows {
            let (Some(&from), Some(&to)) = (places.get(&arrow.from), places.get(&arrow.to)) else {
                continue;
            };
            let (kind, [user, supplier]) = (
                if is_hazard { "hazard" } else { "plain" },
                [arrow.from, arrow.to].map(|end| markup(&picture.objects[&end].key.to_string())),
            );
            svg += &format!(
                "<path class=\"arrow {kind}\" marker-end=\"url(#{id}{kind})\" d=\"{}\"><title>{user} {}</title></path>\n",
                curve(from, to),
                markup(&arrow.text)
            );
            *lines.entry(arrow.from).or_default() += &format!(
                "<li>{}: <a href=\"#{id}n{}\">{supplier}</a></li>",
                markup(&arrow.text),
                arrow.to
            );
            *lines.entry(arrow.to).or_default() += &format!(
                "<li>needed by <a href=\"#{id}n{}\">{user}</a></li>",
                arrow.from
            );
        }
        let (written, shown, mut panels) = (waves(&picture.steps), waves(steps), String::new());
        // A hook of two phases is drawn twice.
        let mut with_panel = foldhash::HashSet::default();
        for cell in &grid.cells {
            let member = cell.tasks[0].member;
            let is_moved = cell
                .tasks
                .iter()
                .any(|task| written.get(&task.member) != shown.get(&task.member));
            svg += &self.object(
                cell,
                if in_danger.contains(&member) {
                    "hazard"
                } else if is_moved {
                    "moved"
                } else {
                    "plain"
                },
            );
            if with_panel.insert(member) {
                panels += &self.panel(cell, lines.get(&member).map_or("", String::as_str));
            }
        }
        format!("<div class=\"drawing {class}\">{svg}</svg>\n{panels}</div>\n")
    }

    fn object(&self, cell: &Cell, class: &str) -> String {
        let (
            ShownTask {
                member,
                is_hook,
                is_hoisted,
                is_gate,
            },
            (x, y),
        ) = (cell.tasks[0], corner(cell));
        let object = &self.picture.objects[&member];
        let marks = [
            (is_hook, " · hook"),
            (is_hoisted, " · hoisted"),
            (object.is_pruned, " · prune"),
            (is_gate, " · awaited"),
        ];
        let marks: String = marks
            .into_iter()
            .filter_map(|(holds, mark)| holds.then_some(mark))
            .collect();
        let (class, name) = if cell.tasks.len() > 1 {
            (
                format!("{class} folded"),
                counted(cell.tasks.len(), "object"),
            )
        } else {
            (class.into(), shortened(&object.key.name))
        };
        format!(
            "<a class=\"object {class}\" href=\"#{}n{member}\"><rect x=\"{x}\" y=\"{y}\" width=\"{BOX_WIDTH}\" height=\"{BOX_HEIGHT}\" rx=\"5\"/>\
             <text class=\"small\" x=\"{1}\" y=\"{2}\">{3}{marks}</text><text x=\"{1}\" y=\"{4}\">{5}</text></a>\n",
            self.id,
            x + 8,
            y + 14,
            markup(&shortened(&object.key.kind)),
            y + 30,
            markup(&name)
        )
    }

    fn panel(&self, cell: &Cell, lines: &str) -> String {
        let place = |task: &ShownTask| {
            let object = &self.picture.objects[&task.member];
            format!(
                "<p><b>{}</b><br><code>{}:{}</code></p>",
                markup(&object.key.to_string()),
                markup(&object.location.file),
                object.location.line
            )
        };
        let places: String = cell.tasks.iter().map(place).collect();
        format!(
            "<aside id=\"{}n{}\"><a class=\"close\" href=\"#closed\">Close</a>{places}<ul>{lines}</ul></aside>\n",
            self.id, cell.tasks[0].member
        )
    }
}

/// Names of one release differ at their end, so that is what stays.
fn shortened(name: &str) -> String {
    name.char_indices()
        .nth_back(NAME_LENGTH - 2)
        .filter(|(at, _)| *at > 1)
        .map_or_else(|| name.into(), |(at, _)| format!("…{}", &name[at..]))
}

fn curve(from: (usize, usize), to: (usize, usize)) -> String {
    let (y1, y2, bend) = (
        from.1 + BOX_HEIGHT / 2,
        to.1 + BOX_HEIGHT / 2,
        (LANE_WIDTH - BOX_WIDTH) as isize / 2,
    );
    let (x1, out, x2, back) = match from.0.cmp(&to.0) {
        std::cmp::Ordering::Greater => (from.0, -bend, to.0 + BOX_WIDTH, bend),
        std::cmp::Ordering::Less => (from.0 + BOX_WIDTH, bend, to.0, -bend),
        std::cmp::Ordering::Equal => (from.0, -bend, to.0, -bend),
    };
    let (x1, x2) = (x1 as isize, x2 as isize);
    if from.0.abs_diff(to.0) <= LANE_WIDTH {
        return format!("M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}", x1 + out, x2 + back);
    }
    // A longer arrow runs in the gap between two rows, so that it never seems to start at a box that it passes.
    let gap = if y2 < y1 {
        y1 - ROW_HEIGHT / 2
    } else {
        y1 + ROW_HEIGHT / 2
    };
    let (leave, arrive) = (x1 + out, x2 + back);
    format!(
        "M{x1} {y1}C{leave} {y1} {leave} {gap} {} {gap}H{}C{arrive} {gap} {arrive} {y2} {x2} {y2}",
        leave + out,
        arrive + back
    )
}
