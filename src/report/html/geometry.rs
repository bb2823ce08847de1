//! The sizes and positions of a drawing, in pixels.

use std::cmp::Ordering;

/// The space above the first row, which holds the titles of the steps.
const TOP_MARGIN: usize = 60;
const BOTTOM_MARGIN: usize = 8;

/// A position, measured from the top left of the drawing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: usize,
    pub y: usize,
}

/// Where an arrow touches a box.
#[derive(Clone, Copy)]
struct Port {
    x: isize,
    y: usize,
    /// The horizontal step that leads away from the box, to the edge of its lane.
    outward: isize,
}

/// The sizes of a grid of boxes.
#[derive(Clone, Copy)]
pub struct Metrics {
    pub box_width: usize,
    pub box_height: usize,
    pub lane_width: usize,
    pub row_height: usize,
    /// This many characters fit on one line of a box.
    pub line_length: usize,
}

impl Metrics {
    pub const RESOURCES: Self = Self {
        box_width: 250,
        box_height: 38,
        lane_width: 300,
        row_height: 56,
        line_length: 33,
    };

    pub const APPLICATIONS: Self = Self {
        box_width: 156,
        box_height: 34,
        lane_width: 194,
        row_height: 56,
        line_length: 21,
    };

    pub fn height(self, rows: usize) -> usize {
        TOP_MARGIN + rows * self.row_height + BOTTOM_MARGIN
    }

    pub fn top_left(self, lane: usize, row: usize) -> Point {
        Point {
            x: lane * self.lane_width + self.margin(),
            y: TOP_MARGIN + row * self.row_height,
        }
    }

    /// The space between a box and each side of its lane.
    pub fn margin(self) -> usize {
        (self.lane_width - self.box_width) / 2
    }

    /// The SVG path of an arrow between the boxes with these top left corners.
    pub fn arrow_path(self, from: Point, to: Point) -> String {
        let (start, end) = match from.x.cmp(&to.x) {
            Ordering::Greater => (self.left_of(from), self.right_of(to)),
            Ordering::Less => (self.right_of(from), self.left_of(to)),
            Ordering::Equal => (self.left_of(from), self.left_of(to)),
        };
        if from.x.abs_diff(to.x) <= self.lane_width {
            direct_path(start, end)
        } else {
            path_between_rows(start, end, self.row_height)
        }
    }

    fn left_of(self, corner: Point) -> Port {
        Port {
            x: corner.x as isize,
            y: corner.y + self.box_height / 2,
            outward: -(self.margin() as isize),
        }
    }

    fn right_of(self, corner: Point) -> Port {
        Port {
            x: (corner.x + self.box_width) as isize,
            y: corner.y + self.box_height / 2,
            outward: self.margin() as isize,
        }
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
fn path_between_rows(start: Port, end: Port, row_height: usize) -> String {
    let Port { x: x1, y: y1, .. } = start;
    let Port { x: x2, y: y2, .. } = end;
    let gap = if y2 < y1 {
        y1 - row_height / 2
    } else {
        y1 + row_height / 2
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
