//! `--fix` and `--diff`: the same edits to the user's own files, written or shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::say;
use super::files;
use crate::argo::{Layout, Unit};
use crate::fix::{Change, component, edit};
use crate::input::{
    Inventory, Namer, find_kustomization, read_source, relative_text, working_folder,
};
use crate::lint::Outcome;
use crate::report::{Location, diff};
use crate::text::listed;
use crate::yaml::{self, Encoding, InputError, Schemas, SourceText};

const COMPONENT: &str = "wavelint-waves";

struct Rewrite {
    path: PathBuf,
    /// The file as it was read; none for a new one.
    before: Option<Arc<SourceText>>,
    text: String,
    /// The units whose fix it is part of.
    units: Vec<usize>,
}

pub struct Edits {
    rewrites: Vec<Rewrite>,
    namer: Namer,
    diffs: Vec<String>,
    /// Why some units are left as they are.
    pub refusals: Vec<InputError>,
}

impl Edits {
    pub fn plan(
        inventory: &Inventory,
        outcome: &Outcome,
        as_diff: bool,
    ) -> Result<Self, InputError> {
        let namer = Namer::here()?;
        let mut by_file: BTreeMap<&PathBuf, (Vec<usize>, Vec<&Change>)> = BTreeMap::new();
        let mut attempts = Vec::new();
        for (index, changes) in &outcome.fixes {
            let (unit, mut rendered) = (&inventory.units[*index], Vec::new());
            for change in changes {
                // The next `helm template --output-dir` would undo an edit.
                let is_helm_output = |path: &&PathBuf| {
                    change
                        .resource
                        .helm_template()
                        .is_some_and(|it| path.ends_with(it))
                };
                match change
                    .resource
                    .document
                    .source
                    .path
                    .as_ref()
                    .filter(|path| !is_helm_output(path))
                {
                    Some(path) => {
                        let (units, changes) = by_file.entry(path).or_default();
                        units.push(*index);
                        changes.push(change);
                    }
                    None => rendered.push(change.clone()),
                }
            }
            match &unit.layout {
                _ if rendered.is_empty() => {}
                Layout::Kustomization(folder) => {
                    attempts.push((vec![*index], add_component(unit, folder, &rendered, &namer)))
                }
                _ => advise(unit, &rendered),
            }
        }
        attempts.extend(
            by_file
                .into_iter()
                .map(|(path, (units, changes))| (units, edit_file(path, &changes))),
        );

        let (mut accepted, mut refusals, mut held_back) =
            (Vec::new(), Vec::new(), foldhash::HashSet::default());
        for (units, attempt) in attempts {
            let with_diff = |rewrite: Rewrite| {
                let diff = if as_diff {
                    rewrite.diff()?
                } else {
                    String::new()
                };
                Ok((
                    Rewrite {
                        units: units.clone(),
                        ..rewrite
                    },
                    diff,
                ))
            };
            match attempt.and_then(|rewrites| {
                rewrites
                    .into_iter()
                    .filter(Rewrite::changes_anything)
                    .map(with_diff)
                    .collect::<Result<Vec<_>, _>>()
            }) {
                Ok(rewrites) => accepted.extend(rewrites),
                Err(refusal) => {
                    refusals.push(refusal);
                    held_back.extend(units);
                }
            }
        }
        // Half of a unit's fix can be worse than none. Of two Applications on one kustomization, the first is mended.
        let mut seen = foldhash::HashSet::default();
        accepted.retain(|(rewrite, _)| {
            !rewrite.units.iter().any(|unit| held_back.contains(unit))
                && seen.insert(rewrite.path.clone())
        });
        let (rewrites, diffs) = accepted.into_iter().unzip();
        Ok(Self {
            rewrites,
            namer,
            diffs,
            refusals,
        })
    }

    pub fn diff(self) -> String {
        self.diffs.concat()
    }

    /// Returns whether a kustomization was changed, whose effect only a new render can show.
    pub fn write(&self) -> Result<bool, InputError> {
        if let Some(changed) = self
            .rewrites
            .iter()
            .find(|rewrite| std::fs::read(&rewrite.path).ok() != rewrite.old_bytes())
        {
            return Err(InputError::new(
                self.namer.name(&changed.path),
                "changed after it was read, so nothing was written; run again",
            ));
        }
        for Rewrite {
            path, before, text, ..
        } in &self.rewrites
        {
            files::replace(
                path,
                &before
                    .as_ref()
                    .map_or(Encoding::Utf8, |source| source.encoding)
                    .encode(text),
                false,
            )?;
            say(&format!("fixed {}", self.namer.name(path)));
        }
        Ok(self.rewrites.iter().any(|rewrite| {
            rewrite
                .path
                .parent()
                .is_some_and(|folder| folder.ends_with(COMPONENT))
        }))
    }

    /// Takes a Component back where a new render shows that the hazard is still there.
    pub fn undo_ineffective(
        &self,
        inventory: &Inventory,
        after: &Outcome,
    ) -> Result<(), InputError> {
        for (unit, changes) in after
            .fixes
            .iter()
            .map(|(unit, changes)| (&inventory.units[*unit], changes))
        {
            let Layout::Kustomization(folder) = &unit.layout else {
                continue;
            };
            let is_its = |rewrite: &&Rewrite| {
                [folder, &folder.join(COMPONENT)]
                    .iter()
                    .any(|it| rewrite.path.parent() == Some(it))
            };
            for rewrite in self.rewrites.iter().filter(is_its) {
                match rewrite.old_bytes() {
                    Some(bytes) => files::replace(&rewrite.path, &bytes, false)?,
                    None => drop(
                        std::fs::remove_file(&rewrite.path)
                            .and_then(|()| std::fs::remove_dir(folder.join(COMPONENT))),
                    ),
                }
            }
            say(&format!(
                "taken back: a patch or commonAnnotations of {} overrides the Component. Set this there:",
                unit.name
            ));
            changes.iter().for_each(|change| {
                say(&format!(
                    "  {} needs {}",
                    change.resource.key,
                    wanted(change)
                ))
            });
        }
        Ok(())
    }
}

impl Rewrite {
    fn new(path: PathBuf, before: Option<Arc<SourceText>>, text: String) -> Self {
        Self {
            path,
            before,
            text,
            units: Vec::new(),
        }
    }

    fn old_bytes(&self) -> Option<Vec<u8>> {
        self.before
            .as_ref()
            .map(|source| source.encoding.encode(source.text()))
    }

    fn changes_anything(&self) -> bool {
        self.before
            .as_ref()
            .is_none_or(|before| before.text() != self.text)
    }

    fn diff(&self) -> Result<String, InputError> {
        let name = relative_text(&self.path, &working_folder()?);
        let mark = match self
            .before
            .as_ref()
            .map_or(Encoding::Utf8, |source| source.encoding)
        {
            Encoding::Utf8 => "",
            Encoding::Utf8WithBom => "\u{feff}",
            _ => {
                return Err(InputError::new(
                    name,
                    "is UTF-16, for which there is no diff; use --fix",
                ));
            }
        };
        let secret_lines = self.before.as_ref().map(secret_lines).unwrap_or_default();
        let old = self
            .before
            .as_ref()
            .map(|source| format!("{mark}{}", source.text()));
        let hunks = diff::unified(
            &name,
            old.as_deref(),
            &format!("{mark}{}", self.text),
            &secret_lines,
        );
        hunks.ok_or_else(|| InputError::new(name, "a diff would show a Secret's value; use --fix"))
    }
}

fn edit_file(path: &Path, changes: &[&Change]) -> Result<Vec<Rewrite>, InputError> {
    let source = changes[0].resource.document.source.clone();
    match edit::apply(&source, changes) {
        (text, refused) if refused.is_empty() => {
            Ok(vec![Rewrite::new(path.into(), Some(source), text)])
        }
        (_, refused) => {
            let objects = listed(refused.iter().map(|change| change.resource.key), 3);
            Err(InputError::new(
                &source.name,
                format!(
                    "the annotations of {objects} cannot be edited safely, so its unit was left alone; use --emit-patch"
                ),
            ))
        }
    }
}

fn add_component(
    unit: &Unit,
    folder: &Path,
    changes: &[Change],
    namer: &Namer,
) -> Result<Vec<Rewrite>, InputError> {
    let path = folder.join(COMPONENT).join("kustomization.yaml");
    let file = find_kustomization(folder)
        .ok_or_else(|| InputError::new(namer.name(folder), "has no kustomization file"))?;
    let (source, earlier) = (
        read_source(&file, namer.name(&file))?,
        files::earlier_output(&path)?,
    );
    let text = edit::with_component(&source, COMPONENT).ok_or_else(|| {
        InputError::new(&source.name, "cannot be edited safely; use --emit-patch")
    })?;
    let patches = component::component(unit, changes, earlier.as_deref());
    let before = earlier.map(|text| Arc::new(SourceText::from_text(namer.name(&path), text)));
    Ok(vec![
        Rewrite::new(path, before, patches),
        Rewrite::new(file, Some(source), text),
    ])
}

fn wanted(change: &Change) -> String {
    listed(
        change
            .set
            .iter()
            .map(|(key, value)| format!("`{key}: \"{value}\"`")),
        4,
    )
}

/// For objects that have no file of their own to edit.
fn advise(unit: &Unit, changes: &[Change]) {
    for change @ Change { resource, .. } in changes {
        let from = resource
            .origin
            .as_ref()
            .map(|_| Location::of(&resource.site()).file)
            .or(resource.helm_template().map(Into::into));
        let from = from.map_or_else(String::new, |file| format!(", from {file},"));
        say(&format!(
            "not changed in {}: {}{from} needs {}",
            unit.name,
            resource.key,
            wanted(change)
        ));
    }
    if changes
        .iter()
        .any(|change| change.resource.helm_template().is_some())
    {
        say(
            "  Set that in the template, or through a value for annotations. For a chart that is not yours, list it under",
        );
        say(
            "  `helmCharts:` in a kustomization, and the Component that --emit-patch writes under `components:`.",
        );
    } else {
        say("  Input that is piped in cannot be edited; --emit-patch writes an overlay for it.");
    }
}

fn secret_lines(source: &Arc<SourceText>) -> Vec<std::ops::Range<usize>> {
    let documents = yaml::parse(source, Schemas::Skip).unwrap_or_default();
    let lines = |range: &std::ops::Range<usize>| {
        // A range runs on to the next token, which may be past a line end or a `---`.
        let last = range.start
            + source.text()[range.clone()]
                .trim_end()
                .len()
                .saturating_sub(1);
        source.position(range.start).0 - 1..source.position(last).0
    };
    documents
        .iter()
        .flat_map(|document| document.secret_ranges())
        .map(lines)
        .collect()
}
