//! The sizes and positions of a drawing, in pixels.

/// The space above the first row, which holds the titles of the steps.
const TOP_MARGIN: usize = 60;
const BOTTOM_MARGIN: usize = 8;

/// A position, measured from the top left of the drawing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: usize,
    pub y: usize,
}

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
        let (x1, start_step) = self.side(from, from.x < to.x);
        let (x2, end_step) = self.side(to, to.x < from.x);
        let y1 = from.y + self.box_height / 2;
        let y2 = to.y + self.box_height / 2;
        let leave = x1 + start_step;
        let arrive = x2 + end_step;
        if from.x.abs_diff(to.x) <= self.lane_width {
            return format!("M{x1} {y1}C{leave} {y1} {arrive} {y2} {x2} {y2}");
        }
        // It runs along the gap between two rows, so that it never seems to start at a box that it passes.
        let half_row = self.row_height / 2;
        let gap = if y2 < y1 {
            y1 - half_row
        } else {
            y1 + half_row
        };
        let straight_start = leave + start_step;
        let straight_end = arrive + end_step;
        format!(
            "M{x1} {y1}\
             C{leave} {y1} {leave} {gap} {straight_start} {gap}\
             H{straight_end}\
             C{arrive} {gap} {arrive} {y2} {x2} {y2}"
        )
    }

    /// The x of one side of a box, and the step that leads from there to the edge of its lane.
    fn side(self, corner: Point, is_right: bool) -> (isize, isize) {
        let margin = self.margin() as isize;
        if is_right {
            ((corner.x + self.box_width) as isize, margin)
        } else {
            (corner.x as isize, -margin)
        }
    }
}
