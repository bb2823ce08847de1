//! The one owner of a run: it reads the input, lints it, and turns fixes into file edits.
//!
//! It prints nothing, writes none of the user's files and keeps nothing from one call to the next, so one process can
//! run it any number of times.

mod disk;
mod fetch;
mod trial;
mod value_keys;

use std::path::{Path, PathBuf};

use typed_index_collections::TiVec;

use crate::argo::{UnitId, annotation};
use crate::bootstrap::Bootstrap;
use crate::fix::{self, Change, FixLimits, Overlay, PinnedObjects, ValueKeys};
use crate::graph::{Assumptions, World, WorldFacts};
use crate::input::{self, Inventory, Previous};
use crate::knowledge::Knowledge;
use crate::lint::{self, LintedUnit, Outcome, Policy};
use crate::yaml::InputError;
use disk::Disk;
pub use fetch::{FetchScope, Fetched};
use trial::{AcceptEdit, Surroundings, Trial};
pub use trial::{ProvenFixes, Trouble};

/// The outcome of a lint, and what an observer made of each unit.
type Observed<T> = (Outcome, TiVec<UnitId, T>);

/// Everything that decides the result of a run, apart from the files themselves.
#[derive(Debug)]
pub struct Pipeline {
    /// Files, folders, or `-`. Never empty.
    pub paths: Vec<PathBuf>,
    pub previous: Option<Previous>,
    pub options: input::Options,
    pub knowledge: Knowledge,
    pub assumptions: Assumptions,
    pub policy: Policy,
    /// What any fix of this run may change.
    pub fix_limits: FixLimits,
}

impl Pipeline {
    /// Finds, reads and renders the input.
    pub fn load(&self) -> Result<Inventory, InputError> {
        input::load(
            &self.paths,
            self.previous.as_ref(),
            &self.options,
            &self.knowledge,
        )
    }

    pub fn lint(&self, inventory: &Inventory) -> Result<Outcome, InputError> {
        let (outcome, _) = self.lint_observing(inventory, |_| ())?;
        Ok(outcome)
    }

    /// Lints the input, and also returns what `observe` makes of each unit.
    pub fn lint_observing<T: Send>(
        &self,
        inventory: &Inventory,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<Observed<T>, InputError> {
        self.lint_within(inventory, &self.fix_limits, observe)
    }

    /// The same, with the rebuild of each environment.
    pub fn lint_and_bootstrap<T: Send>(
        &self,
        inventory: &Inventory,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<(Observed<T>, Vec<Bootstrap>), InputError> {
        self.with_worlds(inventory, |worlds| {
            let (outcome, observations) =
                lint::run(worlds, &self.policy, &self.fix_limits, observe)?;
            let bootstrap = |world| Bootstrap::of(world, inventory, &outcome);
            let bootstraps = worlds.iter().map(bootstrap).collect();
            Ok(((outcome, observations), bootstraps))
        })
    }

    fn lint_within<T: Send>(
        &self,
        inventory: &Inventory,
        limits: &FixLimits,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<Observed<T>, InputError> {
        self.with_worlds(inventory, |worlds| {
            lint::run(worlds, &self.policy, limits, observe)
        })
    }

    /// Explains a dump of a cluster, which is the inventory's first unit. The other units are dropped.
    pub fn triage(&self, inventory: &mut Inventory) -> Result<Outcome, InputError> {
        // The dump has the real Applications of each ApplicationSet, so those worked out from it would be copies.
        inventory.units.truncate(1);
        inventory.skipped.clear();
        for unit in &mut inventory.units {
            unit.children.clear();
        }
        if let Some(dump) = inventory.units.first()
            && dump
                .resources
                .iter()
                .all(|resource| resource.at("status").is_null())
        {
            let cause =
                "no object has a status, so this is no cluster dump; see `wavelint triage --help`";
            return Err(InputError::new(&dump.name, cause));
        }
        self.with_worlds(inventory, |worlds| lint::triage(&worlds[0], &self.policy))
    }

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

    fn lint_pinning(
        &self,
        inventory: &Inventory,
        pinned: PinnedObjects,
    ) -> Result<Outcome, InputError> {
        let limits = FixLimits {
            pinned,
            ..self.fix_limits.clone()
        };
        Ok(self.lint_within(inventory, &limits, |_| ())?.0)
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

    /// The overlays below `folder` that carry out the fixes.
    pub fn overlays<'a>(
        &self,
        inventory: &Inventory,
        outcome: &'a Outcome,
        folder: &Path,
    ) -> Result<Vec<Overlay<'a>>, InputError> {
        fix::overlays(
            &inventory.units,
            &outcome.fixes,
            folder,
            &Disk::of(&self.options),
        )
    }

    /// There is one world for each environment, and so at least one.
    fn with_worlds<T>(&self, inventory: &Inventory, work: impl FnOnce(&[World]) -> T) -> T {
        let extract =
            |environment| WorldFacts::extract(&self.knowledge, &inventory.units, environment);
        let facts: Vec<WorldFacts> = inventory.environments.iter().map(extract).collect();
        let worlds: Vec<World> = facts
            .iter()
            .map(|facts| World::new(facts, &self.assumptions))
            .collect();
        work(&worlds)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn a_second_run_finds_the_same_and_the_first_leaves_nothing_behind() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/self-managed");
        let pipeline = Pipeline {
            paths: vec![folder.clone()],
            previous: None,
            options: input::Options::in_folder(folder),
            knowledge: Knowledge::load(&[]).unwrap(),
            assumptions: Assumptions::default(),
            policy: Policy::default(),
            fix_limits: FixLimits::default(),
        };
        let run = || {
            let inventory = pipeline.load().unwrap();
            let outcome = pipeline.lint(&inventory).unwrap();
            let fingerprints: Vec<_> = outcome
                .findings
                .iter()
                .map(|reported| reported.fingerprint.clone())
                .collect();
            let resource = inventory.units.first().unwrap().resources.first().unwrap();
            (fingerprints, Arc::downgrade(&resource.document.source))
        };
        let (first, text_of_first) = run();
        let (second, _) = run();
        assert!(!first.is_empty());
        assert_eq!(first, second);
        assert!(text_of_first.upgrade().is_none());
    }
}
