//! The SVG elements that the map and the drawing of a sync share. Each takes plain text and escapes it.

use std::ops::Range;

use super::geometry::{Metrics, Point};
use crate::text::{clipped, markup};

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
pub fn labelled_box(metrics: Metrics, corner: Point, caption: &str, name: &str) -> String {
    let Point { x, y } = corner;
    let width = metrics.box_width;
    let height = metrics.box_height;
    let text_x = x + 8;
    let caption_y = y + 14;
    let name_y = y + height - 8;
    let caption = markup(caption);
    let name = markup(&shortened(metrics, name));
    format!(
        "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>\
         <text class=\"small\" x=\"{text_x}\" y=\"{caption_y}\">{caption}</text>\
         <text x=\"{text_x}\" y=\"{name_y}\">{name}</text>"
    )
}

/// A line below a box that says what its red arrows are about.
pub fn hazard_subjects(metrics: Metrics, corner: Point, subjects: &[&str]) -> String {
    let x = corner.x + 2;
    let y = corner.y + metrics.box_height + 12;
    let text = format!("needs {}", subjects.join(", "));
    let text = markup(&clipped(&text, metrics.line_length * 3 / 2));
    format!("<text class=\"subject\" x=\"{x}\" y=\"{y}\">{text}</text>\n")
}

/// Cuts the start off a long name, because the names of one release differ at their end.
pub fn shortened(metrics: Metrics, name: &str) -> String {
    let kept_characters = metrics.line_length - 1;
    match name.char_indices().nth_back(kept_characters - 1) {
        Some((start, _)) if start > 1 => format!("…{}", &name[start..]),
        _ => name.into(),
    }
}
