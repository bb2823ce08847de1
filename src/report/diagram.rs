//! The graph as DOT and as Mermaid. Objects with no arrow are counted rather than drawn.

use super::picture::{ShownStep, ShownTask, UnitPlan};
use super::plan::by_kind;
use crate::text::{listed, printable};

/// How one language spells each part. Ids are made here, and only labels carry text from manifests.
struct Language {
    head: &'static str,
    tail: &'static str,
    escape: fn(&str) -> String,
    open: fn(&str, &str) -> String,
    close: &'static str,
    node: fn(&str, &str, bool) -> String,
    arrow: fn(&str, &str, &str, bool) -> String,
}

pub fn dot(pictures: &[UnitPlan]) -> String {
    let language = Language {
        head: "digraph sync {\n  rankdir=RL;\n  node [shape=box];\n",
        tail: "}\n",
        escape: |text| {
            printable(text)
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
        },
        open: |id, title| format!("  subgraph cluster_{id} {{\n    label=\"{title}\";\n"),
        close: "  }\n",
        node: |id, label, is_red| {
            format!(
                "    {id} [label=\"{label}\"{}];\n",
                if is_red {
                    ", color=red, penwidth=2"
                } else {
                    ""
                }
            )
        },
        arrow: |from, to, text, is_red| {
            format!(
                "  {from} -> {to} [{}=\"{text}\"];\n",
                if is_red {
                    "color=red, penwidth=2, label"
                } else {
                    "tooltip"
                }
            )
        },
    };
    draw(pictures, &language)
}

pub fn mermaid(pictures: &[UnitPlan]) -> String {
    let language = Language {
        head: "flowchart RL\n  classDef hazard stroke:#c00,stroke-width:3px\n",
        tail: "",
        escape: |text| {
            let is_plain = |c: char| c.is_alphanumeric() || " /-.,".contains(c);
            printable(text)
                .chars()
                .map(|c| {
                    if is_plain(c) {
                        c.to_string()
                    } else {
                        format!("#{};", u32::from(c))
                    }
                })
                .collect()
        },
        open: |id, title| format!("  subgraph {id}[\"{title}\"]\n"),
        close: "  end\n",
        node: |id, label, is_red| {
            format!(
                "    {id}[\"{label}\"]{}\n",
                if is_red { ":::hazard" } else { "" }
            )
        },
        arrow: |from, to, text, is_red| {
            if is_red {
                format!("  {from} ==>|\"{text}\"| {to}\n")
            } else {
                format!("  {from} --> {to}\n")
            }
        },
    };
    draw(pictures, &language)
}

fn draw(pictures: &[UnitPlan], language: &Language) -> String {
    let mut out = String::from(language.head);
    for (unit, picture) in pictures.iter().enumerate() {
        let (in_danger, pairs) = picture.danger(false);
        let linked: foldhash::HashSet<usize> = picture
            .arrows
            .iter()
            .flat_map(|arrow| [arrow.from, arrow.to])
            .chain(in_danger.iter().copied())
            .collect();
        let id = |member: usize| format!("u{unit}n{member}");
        for (n, ShownStep { title, tasks, .. }) in picture.steps.iter().enumerate() {
            let title = if pictures.len() > 1 {
                format!("{}, {title}", picture.name)
            } else {
                title.clone()
            };
            out += &(language.open)(&format!("u{unit}s{n}"), &(language.escape)(&title));
            let (drawn, counted): (Vec<ShownTask>, Vec<ShownTask>) = tasks
                .iter()
                .partition(|task| linked.contains(&task.member) || tasks.len() <= 4);
            for member in drawn.iter().map(|task| task.member) {
                out += &(language.node)(
                    &id(member),
                    &(language.escape)(&picture.objects[&member].key.to_string()),
                    in_danger.contains(&member),
                );
            }
            if !counted.is_empty() {
                let kinds = listed(
                    by_kind(picture, &counted)
                        .iter()
                        .map(|(kind, count)| format!("{count} {kind}")),
                    3,
                );
                out += &(language.node)(
                    &format!("u{unit}s{n}rest"),
                    &(language.escape)(&kinds),
                    false,
                );
            }
            out += language.close;
        }
        for arrow in &picture.arrows {
            out += &(language.arrow)(
                &id(arrow.from),
                &id(arrow.to),
                &(language.escape)(&arrow.text),
                pairs.contains(&(arrow.from, arrow.to)),
            );
        }
    }
    out + language.tail
}
