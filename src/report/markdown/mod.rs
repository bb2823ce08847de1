//! One comment for a pull request: the verdict, the findings, the changes, and what was not read.

mod escape;

use std::collections::BTreeMap;
use std::io::{self, Write};

use indexmap::IndexSet;

use super::changes::outline::{self, Line, Section};
use super::github::without_commands;
use super::grouping::Grouped;
use super::wording::remedy;
use super::{Report, remarks};
use crate::checks::Severity;
use crate::render::SkipReason;
use crate::text::{counted, listed};
use escape::{block, code, html, prose};

/// GitHub takes 65,536 characters.
const MOST_BYTES: usize = 65_000;
const MOST_NAMES: usize = 5;
/// With more lines than this in all, each Application is folded.
const MOST_OPEN_LINES: usize = 12;

/// How much of each list is written.
#[derive(Clone, Copy)]
struct Room {
    fields: usize,
    lines: usize,
    items: usize,
}

/// The first that fits is used. The last one always does.
const ROOMS: [Room; 6] = [
    Room {
        fields: 30,
        lines: 200,
        items: 200,
    },
    Room {
        fields: 5,
        lines: 100,
        items: 200,
    },
    Room {
        fields: 0,
        lines: 50,
        items: 100,
    },
    Room {
        fields: 0,
        lines: 5,
        items: 40,
    },
    Room {
        fields: 0,
        lines: 2,
        items: 10,
    },
    Room {
        fields: 0,
        lines: 0,
        items: 1,
    },
];

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut text = String::new();
    for room in ROOMS {
        text = [
            verdict(report),
            findings(report, room),
            changes(report, room),
            gaps(report, room),
        ]
        .concat();
        while text.contains("\n\n\n") {
            text = text.replace("\n\n\n", "\n\n");
        }
        if text.len() < MOST_BYTES {
            break;
        }
    }
    out.write_all(without_commands(&text).as_bytes())
}

fn verdict(report: &Report) -> String {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(level, noun)| (report.count(level), noun));
    let mut parts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, noun)| counted(count, noun))
        .collect();
    let is_incomplete = remarks::of(report)
        .iter()
        .any(|remark| remark.level == Severity::Error);
    if is_incomplete {
        parts.insert(0, "could not check everything".into());
    }
    let mark = if is_incomplete || counts[0].0 > 0 {
        "❌"
    } else if parts.is_empty() {
        "✅"
    } else {
        "⚠️"
    };
    let verdict = if parts.is_empty() {
        "no errors or warnings".into()
    } else {
        parts.join(", ")
    };
    let mut text = format!("### {mark} wavelint: {verdict}\n\n");
    if let Some(previews) = report.previews {
        let losses = previews
            .iter()
            .flat_map(|preview| &preview.resources)
            .filter(|change| change.loses_data());
        let names: IndexSet<String> = losses.map(|change| change.key.to_string()).collect();
        if !names.is_empty() {
            text += &format!(
                "**This change deletes data:** {}.\n\n",
                prose(&listed(names, MOST_NAMES))
            );
        }
        text += &format!("{}\n\n", outline::headline(previews));
    }
    text
}

/// The first items, and a line for the rest.
fn limited(items: Vec<String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let ending = if rest > 0 {
        format!("- and {rest} more\n")
    } else {
        String::new()
    };
    items.into_iter().take(most).chain([ending]).collect()
}

fn folded(summary: &str, body: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n\n")
}

fn findings(report: &Report, room: Room) -> String {
    let item = |reported: &Grouped| {
        let finding = &reported.finding;
        let place = report
            .repository_location(reported)
            .map(|at| format!("At {}, ", code(&format!("{}:{}", at.file, at.line))))
            .unwrap_or_default();
        let body = format!(
            "{}\n\n{}\n\n{place}{}{}\n",
            prose(&finding.effect),
            prose(&remedy(reported)),
            code(finding.rule.id()),
            prose(&report.in_unit(reported))
        );
        folded(
            &format!("<b>{}:</b> {}", finding.severity(), html(&finding.message)),
            &body,
        )
    };
    let items: Vec<String> = report.shown_findings().map(item).collect();
    if items.is_empty() {
        String::new()
    } else {
        format!("#### Findings\n\n{}\n", limited(items, room.items))
    }
}

fn changes(report: &Report, room: Room) -> String {
    let sections = outline::sections(report.previews.unwrap_or_default());
    let is_short = sections
        .iter()
        .map(|section| section.lines().len() + 1)
        .sum::<usize>()
        <= MOST_OPEN_LINES;
    let item = |section: &Section| {
        let mut traits = section.traits();
        let body = resources(section, room);
        if is_short {
            let traits = if traits.is_empty() {
                String::new()
            } else {
                format!(" ({})", prose(&traits.join(", ")))
            };
            return format!("**{}**{traits}\n\n{body}\n", prose(&section.name()));
        }
        traits.push(outline::totals(section.first.resources.iter()));
        folded(
            &format!(
                "<b>{}</b>: {}",
                html(&section.name()),
                html(&traits.join("; "))
            ),
            &body,
        )
    };
    if sections.is_empty() {
        String::new()
    } else {
        format!(
            "#### Changes\n\n{}\n",
            limited(sections.iter().map(item).collect(), room.items)
        )
    }
}

fn resources(section: &Section, room: Room) -> String {
    let lines = section.lines();
    let item = |line: &Line| {
        let emphasis = if line.action.deletes() { "**" } else { "" };
        format!(
            "- {emphasis}{}{emphasis} {}{}\n",
            line.action.word(),
            prose(&line.text),
            if line.loses_data { " ⚠️" } else { "" }
        )
    };
    let mut text = limited(lines.iter().map(item).collect(), room.lines);
    let mut diff = Vec::new();
    for line in lines
        .iter()
        .take(room.lines)
        .filter(|line| room.fields > 0 && !line.fields.is_empty())
    {
        diff.push(format!(
            "@@ {} @@",
            line.text.split(": ").next().unwrap_or("")
        ));
        diff.extend(
            line.fields
                .iter()
                .take(room.fields)
                .flat_map(|field| outline::diff(field)),
        );
        diff.extend(line.fields.get(room.fields).map(|_| {
            format!(
                "and {} more",
                counted(line.fields.len() - room.fields, "field")
            )
        }));
    }
    if !diff.is_empty() {
        text += &format!("\n{}", folded("Changed fields", &block("diff", &diff)));
    }
    text
}

/// What stops the check or hides findings stands in the open. Skips that the change does not touch are folded.
fn gaps(report: &Report, room: Room) -> String {
    let item = |text: &str| format!("- {}\n", prose(text));
    let grave = remarks::of(report)
        .into_iter()
        .filter(|remark| remark.level > Severity::Note);
    let mut open: Vec<String> = grave.map(|remark| item(&remark.text)).collect();
    open.extend(report.argo_line().as_deref().map(item));
    let mut others: BTreeMap<SkipReason, IndexSet<String>> = BTreeMap::new();
    for skipped in report
        .inventory
        .skipped
        .iter()
        .filter(|skipped| !report.skip_policy.refuses(skipped))
    {
        others
            .entry(skipped.reason)
            .or_default()
            .insert(skipped.label());
    }
    let mut text = limited(open, room.items);
    let mut closed: Vec<String> = others
        .iter()
        .map(|(reason, names)| {
            item(&format!(
                "{}: {}",
                reason.meaning(),
                listed(names, 4 * MOST_NAMES)
            ))
        })
        .collect();
    closed.extend(report.inventory.notices.iter().map(|notice| item(notice)));
    if !closed.is_empty() {
        let count = others.values().map(IndexSet::len).sum();
        let summary = if count > 0 {
            format!("{} skipped", counted(count, "source"))
        } else {
            "Remarks".into()
        };
        text += &format!("\n{}", folded(&summary, &limited(closed, room.items)));
    }
    let checked = report.checked();
    let heading = if text.is_empty() {
        ""
    } else {
        "#### Not checked\n\n"
    };
    format!(
        "{heading}{text}\n<sub>Checked {} with {}.</sub>\n",
        counted(checked.units, "unit"),
        counted(checked.resources, "resource")
    )
}
