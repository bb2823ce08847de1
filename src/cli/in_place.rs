//! `--fix` and `--diff`: the same edits to the user's own files, written or shown.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{files, say};
use crate::argo::{Layout, Unit, annotation};
use crate::fix::{Change, component, edit};
use crate::input::{Inventory, Namer, find_kustomization, read_source, relative};
use crate::lint::Outcome;
use crate::report::{Location, diff};
use crate::text::listed;
use crate::yaml::{self, Encoding, InputError, Schemas, Source};

const COMPONENT: &str = "wavelint-waves";

struct Rewrite {
    path: PathBuf,
    /// The file as it was read; none for a new one.
    before: Option<Arc<Source>>,
    text: String,
}

fn rewrites(inventory: &Inventory, outcome: &Outcome) -> Result<Vec<Rewrite>, InputError> {
    let mut by_file: BTreeMap<&PathBuf, Vec<&Change>> = BTreeMap::new();
    let mut rewrites = Vec::new();
    for (unit, changes) in &outcome.fixes {
        let (unit, mut rendered) = (&inventory.units[*unit], Vec::new());
        for change in changes {
            match &change.resource.document.source.path {
                Some(path) => by_file.entry(path).or_default().push(change),
                None => rendered.push(change.clone()),
            }
        }
        match &unit.layout {
            _ if rendered.is_empty() => {}
            Layout::Kustomization(folder) => rewrites.extend(add_component(unit, folder, &rendered)?),
            _ => advise(&rendered),
        }
    }
    for (path, mut changes) in by_file {
        // The next `helm template --output-dir` would undo an edit.
        advise(
            &changes
                .extract_if(.., |change| change.resource.helm_template().is_some_and(|it| path.ends_with(it)))
                .cloned()
                .collect::<Vec<_>>(),
        );
        let Some(source) = changes.first().map(|change| change.resource.document.source.clone()) else { continue };
        match edit::apply(&source, &changes) {
            (text, refused) if refused.is_empty() => {
                rewrites.push(Rewrite { path: path.clone(), before: Some(source), text })
            }
            // Half of a fix can be worse than none.
            (_, refused) => {
                let objects = listed(refused.iter().map(|change| change.resource.key), 3);
                return Err(InputError::new(
                    &source.name,
                    format!(
                        "the annotations of {objects} cannot be edited safely, so nothing was changed; use --emit-patch"
                    ),
                ));
            }
        }
    }
    rewrites.retain(|rewrite| rewrite.before.as_ref().is_none_or(|before| before.text() != rewrite.text));
    Ok(rewrites)
}

fn add_component(unit: &Unit, folder: &std::path::Path, changes: &[Change]) -> Result<[Rewrite; 2], InputError> {
    let (namer, path) = (Namer::here()?, folder.join(COMPONENT).join("kustomization.yaml"));
    let file =
        find_kustomization(folder).ok_or_else(|| InputError::new(namer.name(folder), "has no kustomization file"))?;
    let (source, earlier) = (read_source(&file, namer.name(&file))?, files::earlier_output(&path)?);
    let text = edit::with_component(&source, COMPONENT)
        .ok_or_else(|| InputError::new(&source.name, "cannot be edited safely; use --emit-patch"))?;
    let patches = component::component(unit, changes, earlier.as_deref());
    let before = earlier.map(|text| Arc::new(Source::from_text(namer.name(&path), text)));
    Ok([Rewrite { path, before, text: patches }, Rewrite { path: file, before: Some(source), text }])
}

/// For objects that have no file of their own to edit.
fn advise(changes: &[Change]) {
    for change in changes {
        let from = if change.resource.origin.is_some() {
            Some(Location::of(&change.resource.site()).file)
        } else {
            change.resource.helm_template().map(Into::into)
        };
        let wanted = listed(change.set.iter().map(|(key, value)| format!("`{key}: \"{value}\"`")), 4);
        say(&format!(
            "not changed: {}{} needs {wanted}",
            change.resource.key,
            from.map_or_else(String::new, |file| format!(", from {file},"))
        ));
    }
    if changes.iter().any(|change| change.resource.helm_template().is_some()) {
        say(
            "  Set that in the template, or through a value for annotations. For a chart that is not yours, list it under",
        );
        say("  `helmCharts:` in a kustomization, and the Component that --emit-patch writes under `components:`.");
    } else if !changes.is_empty() {
        say("  Input that is piped in or generated cannot be edited; --emit-patch writes an overlay for it.");
    }
}

/// Returns whether a kustomization was changed, whose effect only a new render can show.
pub fn write(inventory: &Inventory, outcome: &Outcome) -> Result<bool, InputError> {
    let (rewrites, namer) = (rewrites(inventory, outcome)?, Namer::here()?);
    for Rewrite { path, before, .. } in &rewrites {
        if std::fs::read(path).ok() != before.as_ref().map(|source| source.encoding.encode(source.text())) {
            return Err(InputError::new(
                namer.name(path),
                "changed after it was read, so nothing was written; run again",
            ));
        }
    }
    for Rewrite { path, before, text } in &rewrites {
        files::replace(path, &before.as_ref().map_or(Encoding::Utf8, |source| source.encoding).encode(text), false)?;
        say(&format!("fixed {}", namer.name(path)));
    }
    Ok(rewrites.iter().any(|rewrite| rewrite.path.parent().is_some_and(|folder| folder.ends_with(COMPONENT))))
}

pub fn warn_of_ineffective(inventory: &Inventory, after: &Outcome) {
    for (unit, changes) in
        after.fixes.iter().filter(|(unit, _)| matches!(inventory.units[*unit].layout, Layout::Kustomization(_)))
    {
        let objects = listed(changes.iter().map(|change| change.resource.key), 3);
        say(&format!(
            "warning: in {}, a patch or commonAnnotations overrides the Component for {objects}; set the wave there",
            inventory.units[*unit].name
        ));
    }
}

pub fn diff(inventory: &Inventory, outcome: &Outcome) -> Result<String, InputError> {
    let here = PathBuf::from(".").canonicalize().map_err(|error| InputError::new(".", error))?;
    let mut all = String::new();
    for Rewrite { path, before, text } in rewrites(inventory, outcome)? {
        let name = relative(&path, &here).to_string_lossy().replace('\\', "/");
        let mark = match before.as_ref().map_or(Encoding::Utf8, |source| source.encoding) {
            Encoding::Utf8 => "",
            Encoding::Utf8WithBom => "\u{feff}",
            _ => return Err(InputError::new(name, "is UTF-16, for which there is no diff; use --fix")),
        };
        let secret_lines = before.as_ref().map(secret_lines).unwrap_or_default();
        let old = before.map(|source| format!("{mark}{}", source.text()));
        let hunks = diff::unified(&name, old.as_deref(), &format!("{mark}{text}"), &secret_lines);
        all += &hunks.ok_or_else(|| InputError::new(name, "a diff would show a Secret's value; use --fix"))?;
    }
    Ok(all)
}

fn secret_lines(source: &Arc<Source>) -> Vec<std::ops::Range<usize>> {
    let documents = yaml::parse(source, Schemas::Skip).unwrap_or_default();
    let lines = |range: &std::ops::Range<usize>| {
        // A range runs on to the next token, which may be past a line end or a `---`.
        let last = range.start + source.text()[range.clone()].trim_end().len().saturating_sub(1);
        source.position(range.start).0 - 1..source.position(last).0
    };
    documents.iter().flat_map(|document| document.secret_ranges()).map(lines).collect()
}

/// Says what a change of phase means, or that one is on offer.
pub fn explain_unsafe(inventory: &Inventory, outcome: &Outcome, is_allowed: bool) {
    for reported in outcome
        .findings
        .iter()
        .filter(|it| it.finding.severity > crate::checks::Severity::Note && it.moves.is_some() == is_allowed)
    {
        for (repair, unit) in
            reported.finding.repairs.iter().filter(|repair| repair.is_unsafe).zip(reported.unit.into_iter().cycle())
        {
            let hook = inventory.units[unit].resources[repair.member].key;
            say(&match is_allowed {
                true => format!(
                    "note: {hook} becomes a Sync hook: it now runs beside the other resources of its wave, no longer before or after them all"
                ),
                false => format!(
                    "note: only a change of phase mends {hook}; --unsafe-fixes sets `{}: Sync` on it",
                    annotation::HOOK
                ),
            });
        }
    }
}
