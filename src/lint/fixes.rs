//! Turns the planned fixes into edits, or into advice, that do no harm.

use std::path::Path;

use super::outcome::Outcome;
use super::pipeline::Pipeline;
use super::trial::{AcceptEdit, ProvenFixes, Surroundings, Trial};
use super::{changed_values, value_keys};
use crate::argo::{Storage, annotation};
use crate::discover::Inventory;
use crate::fix::{self, Change, Overlay, PinnedObjects, ValueKeys};
use crate::yaml::InputError;

impl Pipeline {
    /// Lints the input, and turns the fixes that stand their trial into edits to the user's own files.
    pub fn lint_and_edit(
        &self,
        inventory: &Inventory,
        accept: AcceptEdit,
    ) -> Result<ProvenFixes, InputError> {
        let outcome = self.lint(inventory)?;
        let value_keys = value_keys::find(self, inventory, &outcome.fixes);
        let (outcome, left_alone) = self.within_reach(inventory, outcome, &value_keys)?;
        let surroundings = if outcome.fixes.is_empty() {
            None
        } else {
            Surroundings::of(self)
        };
        let whole = surroundings
            .as_ref()
            .map_or(inventory, |surroundings| &surroundings.inventory);
        let shared = fix::shared_objects(&inventory.units, &whole.units, |file| {
            inventory.unread_files.contains(file)
        });
        Trial {
            pipeline: self,
            inventory,
            accept,
            surroundings,
            value_keys,
            left_alone,
        }
        .prove(outcome, &shared)
    }

    /// Plans a chart's fix again if it changes an object that no value annotates. Where that fixes as much, the new
    /// plan is kept, and the objects that it must leave alone are returned with it.
    fn within_reach(
        &self,
        inventory: &Inventory,
        outcome: Outcome,
        value_keys: &ValueKeys,
    ) -> Result<(Outcome, PinnedObjects), InputError> {
        let mut left_alone = PinnedObjects::default();
        for (&id, keys) in value_keys {
            let unit = &inventory.units[id];
            let rendered = unit
                .resources
                .iter()
                .filter(|resource| resource.origin.is_some());
            left_alone.insert(
                id,
                rendered
                    .map(|resource| resource.key)
                    .filter(|key| !keys.contains_key(key))
                    .collect(),
            );
        }
        if left_alone.is_empty() {
            return Ok((outcome, left_alone));
        }
        let fixed_in = |outcome: &Outcome, unit| {
            outcome
                .findings
                .iter()
                .filter(|reported| reported.unit == Some(unit) && reported.moves.is_some())
                .count()
        };
        let confined = self.lint_pinning(inventory, left_alone.clone())?;
        left_alone.retain(|&unit, _| fixed_in(&confined, unit) >= fixed_in(&outcome, unit));
        Ok((
            self.lint_pinning(inventory, left_alone.clone())?,
            left_alone,
        ))
    }

    /// Lints the input for a report, which must not advise a change that harms another unit.
    pub fn lint_and_advise(&self, inventory: &Inventory) -> Result<Outcome, InputError> {
        let outcome = self.lint(inventory)?;
        if outcome.fixes.is_empty() || inventory.units.len() == 1 {
            return Ok(outcome);
        }
        let shared = fix::shared_objects(&inventory.units, &inventory.units, |file| {
            inventory.unread_files.contains(file)
        });
        let mut needs_trial = false;
        let mut confined = PinnedObjects::default();
        for fix in &outcome.fixes {
            let Some(keys) = shared.get(&fix.unit) else {
                continue;
            };
            let mut of_shared = fix
                .changes
                .iter()
                .filter(|change| keys.contains(&change.resource.key));
            if of_shared.all(Change::sets_only_options) {
                continue;
            }
            // Many overlays of one base have the same missing option, and a trial for each would slow every lint.
            if fix
                .changes
                .iter()
                .any(|change| change.set.contains_key(annotation::OPTIONS))
            {
                confined.insert(fix.unit, keys.clone());
            } else {
                needs_trial = true;
            }
        }
        let outcome = if confined.is_empty() {
            outcome
        } else {
            self.lint_pinning(inventory, confined.clone())?
        };
        if !needs_trial {
            return Ok(outcome);
        }
        let trial = Trial {
            pipeline: self,
            inventory,
            accept: &|_| Ok(()),
            surroundings: None,
            value_keys: ValueKeys::default(),
            left_alone: confined,
        };
        Ok(trial.prove(outcome, &shared)?.outcome)
    }

    /// Adds to an outcome what only a report needs. To learn what `--fix` would do, it may have to try that.
    pub fn annotate(
        &self,
        outcome: &mut Outcome,
        inventory: &Inventory,
        offers_fix: bool,
    ) -> Result<(), InputError> {
        if let Some(base) = self.base() {
            changed_values::blame(outcome, inventory, self.loader.comparison(base));
        }
        if !offers_fix || outcome.fixes.is_empty() {
            return Ok(());
        }
        let fixes: Vec<_> = outcome.fixes.iter().collect();
        outcome.fixed_in_place = if fixes
            .iter()
            .all(|fix| inventory.units[fix.unit].storage == Storage::Manifests)
        {
            fix::route(
                &inventory.units,
                &fixes,
                &ValueKeys::default(),
                self.files(),
                &|_| Ok(()),
            )
            .complete
        } else {
            self.lint_and_edit(inventory, &|_| Ok(()))?.routed.complete
        };
        Ok(())
    }

    /// The overlays below `folder` that carry out the fixes.
    pub fn overlays<'a>(
        &self,
        inventory: &Inventory,
        outcome: &'a Outcome,
        folder: &Path,
    ) -> Result<Vec<Overlay<'a>>, InputError> {
        let overlays = fix::overlays(&inventory.units, &outcome.fixes, folder, self.files())?;
        if overlays.is_empty() || inventory.generated().next().is_none() {
            return Ok(overlays);
        }
        let files = overlays.iter().flat_map(|overlay| &overlay.files);
        let loader = self.with_edits(files.map(|file| {
            (
                self.files().namer.absolute(&file.path),
                file.text.clone().into_bytes(),
            )
        }));
        match self.load_with(&loader)?.generated_beyond(inventory) {
            Some(application) => Err(InputError::new(
                folder.to_string_lossy(),
                format!(
                    "an ApplicationSet would generate {application} from it, so nothing was written; choose another folder with --patch-dir"
                ),
            )),
            None => Ok(overlays),
        }
    }
}
