//! `wavelint plan`: the sync step by step.

use std::fmt::Write;

use serde_json::{Value, json};

use super::json::resource;
use super::picture::{ShownStep, ShownTask, UnitPlan};
use crate::sync::Awaits;
use crate::text::{counted, listed, printable};

const WIDTH: usize = 80;
/// A run of more plain objects than this is shown as counts.
const FOLD_ABOVE: usize = 4;

pub fn text(pictures: &[UnitPlan]) -> String {
    let mut out = String::new();
    let children: foldhash::HashSet<usize> = pictures
        .iter()
        .flat_map(|picture| &picture.children)
        .map(|&(_, unit)| unit)
        .collect();
    let mut order = Vec::new();
    (0..pictures.len())
        .filter(|unit| !children.contains(unit))
        .for_each(|root| tree(pictures, root, "", "", &mut order, &mut out));
    if pictures.len() == 1 {
        out.clear();
    }
    for picture in order.into_iter().map(|unit| &pictures[unit]) {
        out += if out.is_empty() { "" } else { "\n" };
        unit(picture, &mut out);
    }
    out
}

fn line(out: &mut String, indent: usize, text: &str) {
    let (first, rest) = (" ".repeat(indent), " ".repeat(indent + 2));
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(&first)
        .subsequent_indent(&rest)
        .word_separator(textwrap::WordSeparator::AsciiSpace);
    *out += &textwrap::fill(
        &printable(text),
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
    .replace('\u{a0}', " ");
    out.push('\n');
}

/// Also notes the `order` in which it meets the units.
fn tree(
    pictures: &[UnitPlan],
    unit: usize,
    lead: &str,
    indent: &str,
    order: &mut Vec<usize>,
    out: &mut String,
) {
    order.push(unit);
    let picture = &pictures[unit];
    let hazards = Some(picture.hazards.len())
        .filter(|&count| count > 0)
        .map_or_else(String::new, |count| {
            format!(", {}", counted(count, "finding"))
        });
    let _ = writeln!(
        out,
        "{lead}{} ({}{hazards})",
        printable(&picture.name),
        counted(picture.steps.len(), "step")
    );
    let unit_of: foldhash::HashMap<usize, usize> = picture.children.iter().copied().collect();
    let tasks = picture
        .steps
        .iter()
        .flat_map(|step| step.tasks.iter().map(move |task| (step, task.member)));
    let below: Vec<_> = tasks
        .filter(|(_, member)| {
            crate::argo::application::is_application(&picture.objects[member].key)
                || unit_of.contains_key(member)
        })
        .collect();
    for (n, (step, member)) in below.iter().enumerate() {
        let (branch, trunk) = if n + 1 == below.len() {
            ("└─", "   ")
        } else {
            ("├─", "│  ")
        };
        let lead = format!(
            "{indent}{branch} {}: ",
            step.title.trim_start_matches("Sync ").to_lowercase()
        );
        match unit_of.get(member) {
            Some(&child) => tree(
                pictures,
                child,
                &lead,
                &format!("{indent}{trunk}"),
                order,
                out,
            ),
            None => {
                *out += &format!(
                    "{lead}{} (not shown here)\n",
                    printable(&picture.objects[member].key.name)
                )
            }
        }
    }
}

fn unit(picture: &UnitPlan, out: &mut String) {
    line(
        out,
        0,
        &format!(
            "{}: {} in {}",
            picture.name,
            counted(picture.objects.len(), "resource"),
            counted(picture.steps.len(), "step")
        ),
    );
    let (in_danger, _) = picture.danger(false);
    let mut hazards: foldhash::HashMap<Option<usize>, Vec<_>> = foldhash::HashMap::default();
    picture.hazards.iter().for_each(|hazard| {
        hazards
            .entry(hazard.chain.first().copied())
            .or_default()
            .push(hazard)
    });
    let mut explain = |member: Option<usize>, out: &mut String| {
        for hazard in hazards.remove(&member).unwrap_or_default() {
            line(
                out,
                3,
                &format!(
                    "! {}: {}. {}",
                    hazard.heading, hazard.message, hazard.effect
                ),
            );
        }
    };
    for (step, number) in picture.steps.iter().zip(1..) {
        out.push('\n');
        line(out, 0, &format!("{number}. {}", step.title));
        let marks = |task: &ShownTask| {
            let marks = [
                (task.is_hook, "hook"),
                (task.is_hoisted, "hoisted"),
                (picture.objects[&task.member].is_pruned, "prune"),
                (task.is_gate, "awaited"),
            ];
            marks
                .into_iter()
                .filter_map(|(holds, mark)| holds.then_some(mark))
                .collect::<Vec<_>>()
        };
        let is_plain =
            |task: &ShownTask| marks(task).is_empty() && !in_danger.contains(&task.member);
        for run in step.tasks.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            if run.len() > FOLD_ABOVE {
                line(
                    out,
                    3,
                    &by_kind(picture, run)
                        .iter()
                        .map(|(kind, count)| format!("{count}\u{a0}{kind}"))
                        .collect::<Vec<_>>()
                        .join(", "),
                );
                continue;
            }
            for task in run {
                let marks = Some(marks(task).join(", "))
                    .filter(|marks| !marks.is_empty())
                    .map_or_else(String::new, |marks| format!("  [{marks}]"));
                line(
                    out,
                    3,
                    &format!("{}{marks}", picture.objects[&task.member].key),
                );
            }
        }
        line(out, 3, &format!("-> {}", waits(step)));
        step.tasks
            .iter()
            .for_each(|task| explain(Some(task.member), out));
    }
    for (title, members) in [
        ("If a step fails", &picture.on_failure),
        ("Never applied by a sync", &picture.never_applied),
    ] {
        if !members.is_empty() {
            out.push('\n');
            line(
                out,
                0,
                &format!(
                    "{title}: {}",
                    listed(members.iter().map(|member| picture.objects[member].key), 8)
                ),
            );
        }
    }
    explain(None, out);
}

pub(super) fn by_kind(
    picture: &UnitPlan,
    tasks: &[ShownTask],
) -> indexmap::IndexMap<&'static str, usize> {
    let mut counts = indexmap::IndexMap::new();
    tasks.iter().for_each(|task| {
        *counts
            .entry(picture.objects[&task.member].key.kind.as_str())
            .or_default() += 1
    });
    counts
}

pub(super) fn waits(step: &ShownStep) -> String {
    match (
        step.awaits,
        step.tasks.iter().filter(|task| task.is_gate).count(),
    ) {
        (Awaits::Nothing, _) => "last step: waits for nothing".into(),
        (_, 0) => "waits for no health check".into(),
        (_, gates) => format!("waits for {}", counted(gates, "resource")),
    }
}

pub fn json(pictures: &[UnitPlan]) -> String {
    let unit = |picture: &UnitPlan| {
        let resources = |members: &[usize]| {
            members
                .iter()
                .map(|member| resource(&picture.objects[member].key))
                .collect::<Value>()
        };
        let task = |task: &ShownTask| {
            let object = &picture.objects[&task.member];
            json!({"id": task.member, "resource": resource(&object.key), "location": object.location,
                "hook": task.is_hook, "hoisted": task.is_hoisted, "prune": object.is_pruned, "awaited": task.is_gate})
        };
        let step = |step: &ShownStep| json!({"phase": step.phase.to_string(), "wave": step.wave, "tasks": step.tasks.iter().map(task).collect::<Value>()});
        let (_, pairs) = picture.danger(false);
        json!({
            "name": picture.name,
            "steps": picture.steps.iter().map(step).collect::<Value>(),
            "needs": picture.arrows.iter().map(|it| json!({"from": it.from, "to": it.to, "label": it.text, "hazard": pairs.contains(&(it.from, it.to))})).collect::<Value>(),
            "findings": picture.hazards.iter().map(|it| json!({"title": it.heading, "message": it.message, "effect": it.effect, "chain": it.chain})).collect::<Value>(),
            "on_failure": resources(&picture.on_failure),
            "never_applied": resources(&picture.never_applied),
            "children": picture.children.iter().filter_map(|&(_, unit)| pictures.get(unit)).map(|child| &*child.name).collect::<Value>(),
        })
    };
    format!(
        "{:#}\n",
        json!({"version": 1, "units": pictures.iter().map(unit).collect::<Value>()})
    )
}
