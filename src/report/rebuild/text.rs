//! The rebuild for people: about one screen for each cluster.

use super::order::{self, Row};
use super::seeds::{self, SeedLine};
use super::{title, verdict};
use crate::rebuild::{AppKind, ClusterRebuild};
use crate::report::overview::Overview;
use crate::text::{clipped, counted, listed, wrapped};

const MOST_ROWS: usize = 14;
const MOST_SEEDS: usize = 8;
const MOST_UNSURE_SEEDS: usize = 4;
const MOST_OBSTACLES: usize = 3;
const LONGEST_LABEL: usize = 32;
/// The room that " and 100 more" takes.
const ROOM_FOR_COUNT: usize = 13;
const INDENT: usize = 2;

pub fn text(overview: &Overview, width: usize) -> String {
    let mut screens = Vec::new();
    for rebuild in overview.clusters() {
        let mut screen = Screen {
            width,
            text: String::new(),
        };
        screen.write_title(rebuild);
        screen.write_order(rebuild);
        screen.write_seeds(rebuild);
        screen.write_verdict(rebuild);
        screens.push(screen.text);
    }
    screens.join("\n")
}

struct Screen {
    width: usize,
    text: String,
}

impl Screen {
    fn write_title(&mut self, rebuild: ClusterRebuild) {
        let apps = rebuild.apps();
        let applications = apps.filter(|(_, app)| app.kind == AppKind::Application);
        let count = match applications.count() {
            0 => String::new(),
            count => format!(": {}", counted(count, "Application")),
        };
        self.write_line(0, &format!("Rebuild of {}{count}", title(rebuild)));
    }

    fn write_order(&mut self, rebuild: ClusterRebuild) {
        let mut rows = order::rows(rebuild);
        if rows.is_empty() {
            return;
        }
        fold_middle(&mut rows);
        self.write_heading("Order");
        let labels: Vec<_> = rows
            .iter()
            .map(|row| clipped(&row.label, LONGEST_LABEL))
            .collect();
        let label_width = labels
            .iter()
            .map(|label| label.chars().count())
            .max()
            .unwrap_or(0);
        let room = self.width.saturating_sub(label_width + 2 * INDENT);
        for (row, label) in rows.iter().zip(labels) {
            let names = names_within(row, room);
            self.write_line(INDENT, &format!("{label:label_width$}  {names}"));
        }
        for remark in order::remarks(rebuild) {
            self.write_line(INDENT, &remark);
        }
    }

    fn write_seeds(&mut self, rebuild: ClusterRebuild) {
        let (sure, unsure) = seeds::sure_and_unsure(rebuild);
        if sure.is_empty() && unsure.is_empty() {
            self.write_heading("Must be there first: nothing, in the manifests that were read");
        }
        self.write_seed_list(seeds::HEADING, &sure, MOST_SEEDS);
        let room = MOST_SEEDS
            .saturating_sub(sure.len())
            .clamp(2, MOST_UNSURE_SEEDS);
        self.write_seed_list(seeds::UNSURE_HEADING, &unsure, room);
    }

    fn write_seed_list(&mut self, heading: &str, lines: &[SeedLine], most: usize) {
        if lines.is_empty() {
            return;
        }
        self.write_heading(heading);
        let sentence = |line: &SeedLine| format!("{}, {}", line.what, line.why);
        self.write_first(most, lines.iter().map(sentence).collect());
    }

    fn write_verdict(&mut self, rebuild: ClusterRebuild) {
        self.write_heading(&format!("Verdict: {}", verdict::headline(rebuild)));
        self.write_first(MOST_OBSTACLES, verdict::obstacles(rebuild));
        for sentence in verdict::doubts(rebuild) {
            self.write_line(INDENT, &sentence);
        }
    }

    fn write_first(&mut self, most: usize, lines: Vec<String>) {
        for line in lines.iter().take(most) {
            self.write_line(INDENT, line);
        }
        if lines.len() > most {
            let rest = lines.len() - most;
            self.write_line(
                INDENT,
                &format!("and {rest} more; --format json lists them all"),
            );
        }
    }

    fn write_heading(&mut self, heading: &str) {
        self.text.push('\n');
        self.write_line(0, heading);
    }

    fn write_line(&mut self, indent: usize, line: &str) {
        self.text += &wrapped(line, indent, self.width);
    }
}

/// Joins the rows that do not fit into one. The last two stay, because they show where a rebuild ends.
fn fold_middle(rows: &mut Vec<Row>) {
    if rows.len() <= MOST_ROWS {
        return;
    }
    let start = MOST_ROWS - 3;
    let middle: Vec<Row> = rows.drain(start..rows.len() - 2).collect();
    let joined = Row {
        label: counted(middle.len(), "more step"),
        apps: middle.into_iter().flat_map(|row| row.apps).collect(),
    };
    rows.insert(start, joined);
}

/// As many of the row's names as fit in `room` characters, and a count of the others.
fn names_within(row: &Row, room: usize) -> String {
    let names = || row.apps.iter().map(|app| &app.name);
    let all = listed(names(), usize::MAX);
    if all.chars().count() <= room {
        return all;
    }
    let mut length = ROOM_FOR_COUNT;
    let fitting = names().take_while(|name| {
        length += name.chars().count() + ", ".len();
        length <= room
    });
    listed(names(), fitting.count().max(1))
}
