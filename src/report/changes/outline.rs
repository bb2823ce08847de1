//! Folds the changes into the lines that a person reads, in any format.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use similar::{ChangeTag, TextDiff};

use crate::argo::application::{is_application, is_application_or_set};
use crate::argo::{cluster, with_environments};
use crate::kube::{Key, Name};
use crate::preview::{Action, AppPreview, FieldChange, Presence, ResourceChange, VersionChange};
use crate::text::{clipped, counted, listed};

const MOST_NAMES: usize = 3;
/// More resources than this with one action, and nothing else to say of them, take one line.
const MOST_PLAIN_LINES: usize = 6;
const MOST_LINES_OF_VALUE: usize = 12;
const LONGEST_VALUE: usize = 160;
const LONGEST_VERSION: usize = 32;
const LONGEST_LIST: usize = 90;

/// One Application, or several with the same change.
pub struct Section<'p> {
    pub first: &'p AppPreview,
    names: Vec<String>,
}

/// One resource, or several of which there is little to say.
pub struct Line<'p> {
    pub action: Action,
    pub text: String,
    pub loses_data: bool,
    pub fields: Vec<&'p FieldChange>,
}

pub fn sections(previews: &[AppPreview]) -> Vec<Section<'_>> {
    let mut sections: IndexMap<_, Section> = IndexMap::new();
    for preview in previews {
        // On another cluster, a resource often has the Application's name in its own.
        let resources: Vec<_> = preview
            .resources
            .iter()
            .map(|change| {
                (
                    change.key.kind,
                    change.key.name.replace(&preview.name, ""),
                    change.action,
                    &change.size,
                    &change.versions,
                    &change.fields,
                )
            })
            .collect();
        let section = sections
            .entry((
                preview.presence,
                preview.syncs_by_hand,
                &preview.sources,
                resources,
            ))
            .or_insert(Section {
                first: preview,
                names: Vec::new(),
            });
        section
            .names
            .push(with_environments(&preview.name, &[preview.environment]));
    }
    sections.into_values().collect()
}

/// As in "2 deleted, 1 restarted".
pub fn totals<'p>(changes: impl Iterator<Item = &'p ResourceChange>) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    for change in changes {
        *counts.entry(change.action).or_default() += 1;
    }
    let parts = counts.into_iter().map(|(action, count)| match action {
        Action::Delete => format!("{count} deleted"),
        Action::Recreate => format!("{count} recreated"),
        Action::Orphan => format!("{count} left behind"),
        Action::Restart => format!("{count} restarted"),
        Action::Run => format!("{} run", counted(count, "hook")),
        Action::Update => format!("{count} updated"),
        Action::Create => format!("{count} created"),
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// One sentence on the whole change.
pub fn headline(previews: &[AppPreview]) -> String {
    let changes = || previews.iter().flat_map(|preview| &preview.resources);
    match changes().next() {
        Some(_) => format!(
            "In {}: {}.",
            counted(previews.len(), "Application"),
            totals(changes())
        ),
        None => "The sync changes no resource that was read.".into(),
    }
}

impl<'p> Section<'p> {
    pub fn name(&self) -> String {
        listed(&self.names, MOST_NAMES)
    }

    /// What is to be known of the Application itself.
    pub fn traits(&self) -> Vec<String> {
        let preview = self.first;
        let mut traits = Vec::new();
        match preview.presence {
            Presence::New => traits.push("new".into()),
            Presence::Removed => traits.push("removed".into()),
            Presence::Stays => {}
        }
        traits.extend(
            preview
                .sources
                .iter()
                .take(MOST_NAMES)
                .map(|source| version(source, false)),
        );
        if preview.syncs_by_hand {
            traits.push("syncs only by hand".into());
        }
        if self.names.len() > 1 {
            traits.push("the same in each".into());
        } else if !preview.cluster.is_empty() {
            traits.push(format!("on {}", cluster::shown(&preview.cluster)));
        }
        traits
    }

    pub fn lines(&self) -> Vec<Line<'p>> {
        let all = &self.first.resources;
        let is_plain = |change: &ResourceChange| {
            change.versions.is_empty()
                && !change.holds_data
                && change.fields.is_empty()
                && !is_application_or_set(&change.key)
                && !change.key.is_namespace()
        };
        let mut folds: BTreeMap<(Action, bool, &Option<String>), Vec<Key>> = BTreeMap::new();
        for change in all
            .iter()
            .filter(|change| change.is_routine || is_plain(change))
        {
            folds
                .entry((change.action, change.is_routine, &change.remark))
                .or_default()
                .push(change.key);
        }
        folds.retain(|(_, is_routine, _), keys| {
            keys.len() > if *is_routine { 1 } else { MOST_PLAIN_LINES }
        });
        let mut lines = Vec::new();
        for change in all {
            match folds
                .get(&(change.action, change.is_routine, &change.remark))
                .filter(|_| change.is_routine || is_plain(change))
            {
                None => lines.push(line(change)),
                Some(keys) if keys[0] == change.key => lines.push(folded(change, keys)),
                Some(_) => {}
            }
        }
        lines
    }
}

fn line(change: &ResourceChange) -> Line<'_> {
    let mut details: Vec<String> = Vec::new();
    if change.loses_data() {
        details.push(
            change
                .size
                .as_ref()
                .map_or("holds data".into(), |size| format!("holds {size} of data")),
        );
    }
    details.extend(
        change
            .versions
            .iter()
            .take(MOST_NAMES)
            .map(|own| version(own, !is_application(&change.key))),
    );
    let fields: Vec<&FieldChange> = change
        .fields
        .iter()
        .filter(|field| !field.is_routine)
        .collect();
    let is_told = |field: &&&FieldChange| {
        !change.versions.is_empty()
            && [".image", ".targetRevision"]
                .iter()
                .any(|end| field.path.ends_with(end))
    };
    let names: IndexSet<String> = fields
        .iter()
        .filter(|field| !is_told(field))
        .map(|field| brief(field))
        .collect();
    let most = if names
        .iter()
        .take(MOST_NAMES)
        .map(String::len)
        .sum::<usize>()
        > LONGEST_LIST
    {
        1
    } else {
        MOST_NAMES
    };
    if change.key.is_crd() && !names.is_empty() {
        details.push(counted(fields.len(), "field"));
    } else if !names.is_empty() {
        details.push(listed(names, most));
    } else if details.is_empty() && !change.fields.is_empty() && change.action != Action::Run {
        details.push("only version labels".into());
    }
    details.extend(change.remark.clone());
    let separator = if details.is_empty() { "" } else { ": " };
    Line {
        action: change.action,
        text: format!("{}{separator}{}", change.key, details.join("; ")),
        loses_data: change.loses_data(),
        fields: if change.key.is_crd() {
            Vec::new()
        } else {
            fields
        },
    }
}

fn folded<'p>(first: &ResourceChange, keys: &[Key]) -> Line<'p> {
    let mut kinds: IndexMap<Name, usize> = IndexMap::new();
    for key in keys {
        *kinds.entry(key.kind).or_default() += 1;
    }
    let what = if first.is_routine && first.action == Action::Update {
        "only version labels".into()
    } else {
        listed(
            kinds.iter().map(|(kind, count)| format!("{count} {kind}")),
            2 * MOST_PLAIN_LINES,
        )
    };
    let remark = first
        .remark
        .as_ref()
        .map(|remark| format!("; {remark}"))
        .unwrap_or_default();
    Line {
        action: first.action,
        text: format!("{}: {what}{remark}", counted(keys.len(), "resource")),
        loses_data: false,
        fields: Vec::new(),
    }
}

fn version(change: &VersionChange, is_image: bool) -> String {
    let name = change.name.rsplit('/').next().unwrap_or("");
    // A digest says nothing to a reader once the tag differs.
    let tags = [&change.from, &change.to]
        .map(|version| version.as_deref().and_then(|text| text.split('@').next()));
    let versions = if tags[0] == tags[1] {
        [change.from.as_deref(), change.to.as_deref()]
    } else {
        tags
    };
    let whole = |tag: &str| {
        format!("{}:{tag}", change.name)
            .trim_end_matches(':')
            .to_string()
    };
    match versions.map(|version| version.map(|text| clipped(text, LONGEST_VERSION))) {
        [Some(from), Some(to)] if is_image => format!("`{name}:{from}` → `{name}:{to}`"),
        [Some(from), Some(to)] => format!("`{name}` `{from}` → `{to}`"),
        [Some(from), None] => format!("without `{}`", whole(&from)),
        [None, to] => format!("`{}`", whole(&to.unwrap_or_default())),
    }
}

/// The end of the field's path, with both values if they are numbers or switches.
fn brief(field: &FieldChange) -> String {
    let pod_parts = ["spec.jobTemplate.", "spec.template.", "spec.", "metadata."];
    let path = pod_parts.iter().fold(field.path.as_str(), |path, start| {
        path.strip_prefix(start).unwrap_or(path)
    });
    let path = path
        .strip_prefix("containers[")
        .and_then(|rest| rest.split_once("]."))
        .map_or(path, |(_, field)| field);
    let is_simple = |text: &&str| text.parse::<i64>().is_ok() || text.parse::<bool>().is_ok();
    match [&field.from, &field.to].map(|value| value.as_deref()) {
        [Some(from), Some(to)] if is_simple(&from) && is_simple(&to) => {
            format!("`{path}` {from} → {to}")
        }
        [None, _] => format!("`+{path}`"),
        [_, None] => format!("`-{path}`"),
        _ => format!("`{path}`"),
    }
}

/// The field's path, and then its old and new lines as in a diff.
pub fn diff(field: &FieldChange) -> Vec<String> {
    let [from, to] = [&field.from, &field.to].map(|value| {
        value
            .as_ref()
            .map(|text| format!("{}\n", text.trim_end()))
            .unwrap_or_default()
    });
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&from, &to);
    let changed = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal);
    let mut lines: Vec<String> = changed
        .map(|change| {
            format!(
                "{} {}",
                change.tag(),
                clipped(change.value().trim_end(), LONGEST_VALUE)
            )
        })
        .collect();
    if lines.is_empty() {
        lines.push("  a value that is not shown".into());
    } else if lines.len() > MOST_LINES_OF_VALUE {
        let rest = lines.split_off(MOST_LINES_OF_VALUE);
        lines.push(format!("  and {} more", counted(rest.len(), "line")));
    }
    lines.insert(0, format!("{}:", clipped(&field.path, LONGEST_VALUE)));
    lines
}
