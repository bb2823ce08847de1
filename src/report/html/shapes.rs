//! The SVG elements that the map and the drawing of a sync share. Each takes plain text and escapes it.

use std::ops::Range;

use indexmap::IndexMap;

use super::geometry::{Metrics, Point};
use crate::text::{clipped, markup};

/// The space between the side of a box and its text.
const PADDING: usize = 8;

/// Defines the head for the arrows of this CSS class, in the drawing with this id.
pub fn arrowhead(drawing: &str, class: &str) -> String {
    format!(
        "<marker id=\"{drawing}{class}\" class=\"{class}\" viewBox=\"0 0 8 8\" \
         refX=\"8\" refY=\"4\" markerUnits=\"userSpaceOnUse\" \
         markerWidth=\"9\" markerHeight=\"9\" orient=\"auto\">\
         <path d=\"M0 0 8 4 0 8z\"/></marker>\n"
    )
}

/// The background of a column, with its two lines of heading.
pub fn column(
    metrics: Metrics,
    lanes: &Range<usize>,
    height: usize,
    title: &str,
    subtitle: &str,
) -> String {
    let x = lanes.start * metrics.lane_width + 4;
    let width = lanes.len() * metrics.lane_width - 8;
    let text_x = metrics.top_left(lanes.start, 0).x;
    let title = markup(title);
    let subtitle = markup(subtitle);
    format!(
        "<g class=\"step\">\
         <rect x=\"{x}\" width=\"{width}\" height=\"{height}\" rx=\"8\"/>\
         <text x=\"{text_x}\" y=\"25\">{title}</text>\
         <text class=\"small\" x=\"{text_x}\" y=\"43\">{subtitle}</text></g>\n"
    )
}

/// A box with a small caption on its first line and a name on its second.
pub fn captioned_box(metrics: Metrics, corner: Point, caption: &str, name: &str) -> String {
    let name = shortened(name, metrics.line_length);
    frame(metrics, corner)
        + &text("small", corner.x + PADDING, corner.y + 14, caption)
        + &text("name", corner.x + PADDING, corner.y + 30, &name)
}

/// A box with a name on one or two lines, and a small tag above it.
pub fn tagged_box(metrics: Metrics, corner: Point, tag: &str, name: &str) -> String {
    let x = corner.x + PADDING;
    let mut svg = frame(metrics, corner);
    svg += &match in_two_lines(name, metrics.line_length) {
        Some((first, second)) => {
            text("name", x, corner.y + 14, &first) + &text("name", x, corner.y + 28, &second)
        }
        None => text("name", x, corner.y + 21, name),
    };
    if !tag.is_empty() {
        svg += &text("tag", corner.x + metrics.box_width - 2, corner.y - 2, tag);
    }
    svg
}

fn frame(metrics: Metrics, Point { x, y }: Point) -> String {
    let width = metrics.box_width;
    let height = metrics.box_height;
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>")
}

fn text(class: &str, x: usize, y: usize, text: &str) -> String {
    format!(
        "<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{}</text>",
        markup(text)
    )
}

/// Splits a name that is too long for one line, after a dash or a slash if it can.
fn in_two_lines(name: &str, length: usize) -> Option<(String, String)> {
    let (limit, _) = name.char_indices().nth(length)?;
    let split = name[..limit]
        .rfind(['-', '/'])
        .map_or(limit, |position| position + 1);
    Some((name[..split].into(), shortened(&name[split..], length)))
}

/// Says below each box, given by its corner, what its red arrows are about. That is often nothing that is drawn.
pub fn hazard_subjects<'s>(
    metrics: Metrics,
    all: impl Iterator<Item = (Point, &'s str)>,
) -> String {
    let mut by_box: IndexMap<Point, Vec<&str>> = IndexMap::new();
    for (corner, subject) in all {
        by_box.entry(corner).or_default().push(subject);
    }
    let mut svg = String::new();
    for (Point { x, y }, subjects) in by_box {
        let line = format!("needs {}", subjects.join(", "));
        let line = clipped(&line, metrics.line_length * 3 / 2);
        svg += &text("subject", x + 2, y + metrics.box_height + 12, &line);
    }
    svg
}

/// Cuts the start off a long name, because the names of one release differ at their end.
pub fn shortened(name: &str, length: usize) -> String {
    let kept_characters = length - 1;
    match name.char_indices().nth_back(kept_characters - 1) {
        Some((start, _)) if start > 1 => format!("…{}", &name[start..]),
        _ => name.into(),
    }
}
