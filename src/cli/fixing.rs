//! Writes or prints the fixes, and tells the user what is left to do.

use std::fs;
use std::path::Path;

use super::args::FixFlags;
use super::console::{print_text, say};
use super::files::{NewContent, Readers, Writer};
use crate::argo::{Storage, Unit};
use crate::checks::Risk;
use crate::discover::Inventory;
use crate::files::Namer;
use crate::fix::{Change, FileEdit, Overlay, RoutedFixes};
use crate::kube::{Object, Origin};
use crate::lint::{Outcome, Pipeline, ProvenFixes, Reported, Trouble};
use crate::paths::relative_text;
use crate::render::kustomization;
use crate::report::{Location, diff};
use crate::text::{counted, listed};
use crate::yaml::InputError;

/// Lints the input. Under `--fix` or `--diff` it also gives the edits, and tells the user what no edit can do.
pub fn lint_and_route(
    pipeline: &Pipeline,
    inventory: &Inventory,
    flags: &FixFlags,
) -> Result<(Outcome, RoutedFixes), InputError> {
    if flags.emit_patch {
        // An overlay is for one unit, and changes no other.
        return Ok((pipeline.lint(inventory)?, RoutedFixes::default()));
    }
    if !flags.fix && !flags.diff {
        return Ok((pipeline.lint_and_advise(inventory)?, RoutedFixes::default()));
    }
    let writer = Writer::of(pipeline);
    let accept = |edit: &FileEdit| {
        if flags.diff {
            diff::of(edit, &pipeline.files().namer).map(drop)
        } else {
            writer.check_edit(&edit.path)
        }
    };
    let ProvenFixes {
        outcome,
        routed,
        withheld,
    } = pipeline.lint_and_edit(inventory, &accept)?;
    for fix in &routed.by_hand {
        advise(&inventory.units[fix.unit], &fix.changes);
    }
    for (fix, trouble) in &withheld {
        explain_withheld(&inventory.units[fix.unit], &fix.changes, trouble);
    }
    Ok((outcome, routed))
}

fn explain_withheld(unit: &Unit, changes: &[Change], trouble: &Trouble) {
    let reason = match trouble {
        Trouble::Harms(other, rule) => format!(
            "the edit would cause {rule} in {other}; --emit-patch writes an overlay that \
             changes only this Application or source"
        ),
        Trouble::Breaks(error) => format!("the edit would cause this error: {error}"),
        Trouble::Generates(application) => format!(
            "an ApplicationSet would generate {application} from the Component's folder; exclude that in its generator"
        ),
        Trouble::Conflicts => {
            "the edit conflicts with the fix for another Application or source; run again after \
             that fix is applied"
                .into()
        }
        Trouble::Unchecked(file) => {
            format!("{file} is also used by a source that was skipped, which the edit might break")
        }
        Trouble::Overridden(_) if !matches!(unit.storage, Storage::Kustomization { .. }) => {
            "setting the chart's values does not fix it; --emit-patch writes an overlay with this:"
                .into()
        }
        Trouble::Overridden(_)
            if unit
                .application()
                .is_some_and(|application| application.sources().len() > 1) =>
        {
            "the Application has several sources, and a Component in its first kustomization \
             would have no effect. Set this in the source of each resource:"
                .into()
        }
        Trouble::Overridden(_) => {
            "a patch or commonAnnotations in the kustomization overrides any Component. \
             Set this there instead:"
                .into()
        }
    };
    say(&format!("not changed in {}: {reason}", unit.name));
    if matches!(trouble, Trouble::Overridden(_)) {
        for change in changes {
            say(&format!(
                "  {} needs {}",
                change.resource.key,
                new_annotations(change)
            ));
        }
    }
}

pub fn print_diff(pipeline: &Pipeline, edits: &[FileEdit]) -> Result<(), InputError> {
    let mut text = String::new();
    for edit in edits {
        let diff = diff::of(edit, &pipeline.files().namer)?;
        if edit.is_among_values
            && edit.before.is_some()
            && !diff.lines().any(|line| line.starts_with(' '))
        {
            say(
                "note: the lines around a chart's values are left out, so apply this with `git \
                 apply --unidiff-zero`",
            );
        }
        text += &diff;
    }
    print_text(&text)
}

pub fn write_edits(pipeline: &Pipeline, edits: &[FileEdit]) -> Result<(), InputError> {
    let namer = &pipeline.files().namer;
    for edit in edits {
        if fs::read(&edit.path).ok() != edit.old_bytes() {
            let cause = "changed after it was read, so nothing was written; run again";
            return Err(InputError::new(namer.name(&edit.path), cause));
        }
    }
    let contents = edits.iter().map(|edit| NewContent {
        path: &edit.path,
        bytes: edit.new_bytes(),
        readers: Readers::AsUsual,
    });
    Writer::of(pipeline).write_all(&contents.collect::<Vec<_>>())?;
    for edit in edits {
        say(&format!("fixed {}", namer.name(&edit.path)));
    }
    Ok(())
}

pub fn write_overlays(
    pipeline: &Pipeline,
    inventory: &Inventory,
    outcome: &Outcome,
    folder: &Path,
) -> Result<(), InputError> {
    let overlays = pipeline.overlays(inventory, outcome, folder)?;
    if overlays.is_empty() {
        say("no overlay was written: there is nothing that sync waves can fix");
    }
    let files = overlays.iter().flat_map(|overlay| &overlay.files);
    let contents = files.clone().map(|file| NewContent {
        path: &file.path,
        bytes: file.text.clone().into_bytes(),
        readers: if file.holds_secrets {
            Readers::OwnerOnly
        } else {
            Readers::AsUsual
        },
    });
    Writer::of(pipeline).write_all(&contents.collect::<Vec<_>>())?;
    for file in files {
        if pipeline.files().may_have_filled(&file.text) {
            say(&format!(
                "note: {} may contain values from `placeholders` in .wavelint.yaml",
                file.path.display()
            ));
        }
        if file.holds_secrets {
            let path = file.path.display();
            say(&format!(
                "note: {path} is a copy of the input and holds Secret values; do not commit it"
            ));
        }
    }
    for overlay in &overlays {
        let patched = counted(overlay.fix.changes.len(), "resource");
        say(&format!(
            "wrote {}, which patches {patched}; build it with `kustomize build`",
            overlay.folder.display()
        ));
        say(&format!(
            "  {}",
            how_to_sync(
                overlay,
                &inventory.units[overlay.fix.unit],
                &pipeline.files().namer
            )
        ));
        let resources = &inventory.units[overlay.fix.unit].resources;
        if resources
            .iter()
            .any(|resource| resource.has_generated_name())
        {
            say(
                "note: kustomize cannot build an object that has only a generateName; give it a \
                 name, or use --fix",
            );
        }
    }
    Ok(())
}

/// The edit after which Argo CD syncs the overlay's patches.
fn how_to_sync(overlay: &Overlay, unit: &Unit, namer: &Namer) -> String {
    let component = overlay.component_folder();
    if let Storage::Kustomization { folder, .. } = &unit.storage {
        let file = kustomization::FILE_NAMES
            .map(|name| folder.join(name))
            .into_iter()
            .find(|file| file.is_file());
        let entry = relative_text(&namer.absolute(&component), folder);
        return format!(
            "for Argo CD to sync it, add `- {entry}` under `components:` in {}",
            namer.name(&file.unwrap_or(folder.clone()))
        );
    }
    // The source of a generated Application is in a template that others share.
    let is_written =
        |owner: &&Object| !matches!(owner.origin.as_deref(), Some(Origin::Generator(_)));
    match unit.kind.owner().filter(is_written).zip(
        unit.application()
            .and_then(|application| application.sources().into_iter().next()),
    ) {
        Some((owner, source)) => {
            let Location { file, line, .. } = Location::of(&owner.spot_at(source.path_offset()));
            if unit.storage == Storage::Manifests
                && overlay.files.iter().all(|file| !file.holds_secrets)
            {
                let path = namer.in_repository(&overlay.folder.to_string_lossy());
                return format!(
                    "for Argo CD to sync it, make `path: {path}` the source at {file}:{line}; the overlay has a copy of \
                 the manifests, so --fix is the better way if they will change"
                );
            }
            let list = if unit.storage == Storage::Manifests {
                "resources"
            } else {
                "helmCharts"
            };
            format!(
                "for Argo CD to sync its patches, make the source at {file}:{line} a kustomization that has the present \
                 source under `{list}:`, and a copy of {} under `components:`",
                component.display()
            )
        }
        None => format!(
            "or list {} under `components:` in your own kustomization",
            component.display()
        ),
    }
}

/// Says what a change of phase means, that one is on offer, or why a finding was not fixed.
pub fn explain_what_is_left(outcome: &Outcome, allows_unsafe: bool) {
    for Reported { finding, moves, .. } in &outcome.findings {
        let has_remedy = !finding.repairs.is_empty() || !finding.orders.is_empty();
        if !finding.is_alarm() || !has_remedy {
            continue;
        }
        let is_fixed = moves.is_some();
        let risky = finding
            .repairs
            .iter()
            .find_map(|repair| Some((repair.risk?, repair.object)));
        match risky {
            Some((Risk::ChangesPhase, hook)) if is_fixed => say(&format!(
                "note: {hook} becomes a Sync hook: it now runs among the regular resources, \
                 ordered by sync wave, instead of in a separate phase"
            )),
            Some((Risk::ChangesPhase, hook)) if !allows_unsafe => say(&format!(
                "note: {hook} can only be fixed by moving it to another sync phase; \
                 --unsafe-fixes makes it a Sync hook"
            )),
            Some((Risk::Recreates, object)) if is_fixed => say(&format!(
                "note: from now on each sync deletes and recreates {object}"
            )),
            Some((Risk::Recreates, object)) if !allows_unsafe => say(&format!(
                "note: --unsafe-fixes would make each sync delete and recreate {object}"
            )),
            _ if !is_fixed => say(&format!(
                "note: {} on {} was not fixed: every change that was tried causes another \
                 error or warning",
                finding.rule, finding.subject.key
            )),
            _ => {}
        }
    }
}

/// For objects that have no file of their own to edit.
fn advise(unit: &Unit, changes: &[Change]) {
    for change in changes {
        let resource = &change.resource;
        let file = match resource.origin {
            Some(_) => Some(Location::of(&resource.spot()).file),
            None => resource.helm_template().map(String::from),
        };
        let from = file
            .map(|file| format!(", from {file},"))
            .unwrap_or_default();
        say(&format!(
            "not changed in {}: {}{from} needs {}",
            unit.name,
            resource.key,
            new_annotations(change)
        ));
    }
    let is_downloaded = |change: &Change| change.resource.spot().anchor().is_some();
    if changes
        .iter()
        .any(|change| is_downloaded(change) && change.resource.helm_template().is_none())
    {
        say(
            "  To patch a remote source, list it in a kustomization of your own, and run --fix \
             again.",
        );
    } else if changes
        .iter()
        .any(|change| change.resource.helm_template().is_some())
    {
        say(
            "  wavelint found no key in your Helm values that sets this, so set it in the chart's \
             template.",
        );
        say("  If the chart is not yours, list it under `helmCharts:` in a kustomization,");
        say("  run --emit-patch, and list the Component that it writes under `components:`.");
    } else if changes
        .iter()
        .any(|change| change.resource.origin.is_some())
    {
        say("  Set that annotation in the source that the resource comes from.");
    } else {
        say(
            "  Input that is piped in, or has placeholders, is not edited; --emit-patch writes an \
             overlay for it.",
        );
    }
}

fn new_annotations(change: &Change) -> String {
    listed(
        change
            .set
            .iter()
            .map(|(key, value)| format!("`{key}: \"{value}\"`")),
        4,
    )
}
