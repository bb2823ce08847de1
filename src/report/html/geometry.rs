//! The sizes and positions of a drawing, in pixels.

use std::cmp::Ordering;

use super::layout::GridBox;

pub const BOX_WIDTH: usize = 250;
pub const BOX_HEIGHT: usize = 38;
pub const LANE_WIDTH: usize = 300;
const ROW_HEIGHT: usize = 48;
/// The space between a box and each side of its lane.
const BOX_MARGIN: usize = (LANE_WIDTH - BOX_WIDTH) / 2;
/// The space above the first row, which holds the titles of the steps.
const TOP_MARGIN: usize = 60;
const BOTTOM_MARGIN: usize = 8;

/// A position, measured from the top left of the drawing.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: usize,
    pub y: usize,
}

/// Where an arrow touches a box.
#[derive(Clone, Copy, Debug)]
struct Port {
    x: isize,
    y: usize,
    /// The horizontal step that leads away from the box, to the edge of its lane.
    outward: isize,
}

impl Port {
    fn left_of(corner: Point) -> Self {
        Self {
            x: corner.x as isize,
            y: corner.y + BOX_HEIGHT / 2,
            outward: -(BOX_MARGIN as isize),
        }
    }

    fn right_of(corner: Point) -> Self {
        Self {
            x: (corner.x + BOX_WIDTH) as isize,
            y: corner.y + BOX_HEIGHT / 2,
            outward: BOX_MARGIN as isize,
        }
    }
}

pub fn drawing_height(rows: usize) -> usize {
    TOP_MARGIN + rows * ROW_HEIGHT + BOTTOM_MARGIN
}

pub fn top_left(grid_box: &GridBox) -> Point {
    Point {
        x: grid_box.lane * LANE_WIDTH + BOX_MARGIN,
        y: TOP_MARGIN + grid_box.row * ROW_HEIGHT,
    }
}

/// The SVG path of an arrow between the boxes with these top left corners.
pub fn arrow_path(from: Point, to: Point) -> String {
    let (start, end) = match from.x.cmp(&to.x) {
        Ordering::Greater => (Port::left_of(from), Port::right_of(to)),
        Ordering::Less => (Port::right_of(from), Port::left_of(to)),
        Ordering::Equal => (Port::left_of(from), Port::left_of(to)),
    };
    if from.x.abs_diff(to.x) <= LANE_WIDTH {
        direct_path(start, end)
    } else {
        path_between_rows(start, end)
    }
}

fn direct_path(start: Port, end: Port) -> String {
    let Port { x: x1, y: y1, .. } = start;
    let Port { x: x2, y: y2, .. } = end;
    let leave = x1 + start.outward;
    let arrive = x2 + end.outward;
    format!("M{x1} {y1}C{leave} {y1} {arrive} {y2} {x2} {y2}")
}

/// A path along the gap between two rows, so that it never seems to start at a box that it passes.
fn path_between_rows(start: Port, end: Port) -> String {
    let Port { x: x1, y: y1, .. } = start;
    let Port { x: x2, y: y2, .. } = end;
    let gap = if y2 < y1 {
        y1 - ROW_HEIGHT / 2
    } else {
        y1 + ROW_HEIGHT / 2
    };
    let leave = x1 + start.outward;
    let arrive = x2 + end.outward;
    let straight_start = leave + start.outward;
    let straight_end = arrive + end.outward;
    format!(
        "M{x1} {y1}\
         C{leave} {y1} {leave} {gap} {straight_start} {gap}\
         H{straight_end}\
         C{arrive} {gap} {arrive} {y2} {x2} {y2}"
    )
}
