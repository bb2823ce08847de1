//! Reads the input and lints it. It prints nothing, and writes none of the user's files.

use std::path::PathBuf;

use typed_index_collections::TiVec;

use super::outcome::Outcome;
use super::policy::Policy;
use super::units::{self, LintedUnit};
use crate::argo::UnitId;
use crate::discover::{Inventory, Loader};
use crate::facts::EnvironmentFacts;
use crate::files::Snapshot;
use crate::fix::{FixLimits, PinnedObjects};
use crate::knowledge::Knowledge;
use crate::options::Previous;
use crate::rebuild::Rebuild;
use crate::world::{Assumptions, World};
use crate::yaml::InputError;

/// The outcome of a lint, and what an observer made of each unit.
type Observed<T> = (Outcome, TiVec<UnitId, T>);

/// Everything that decides the result of a run.
pub struct Pipeline {
    /// Files, folders, or `-`. Never empty.
    pub paths: Vec<PathBuf>,
    pub previous: Option<Previous>,
    pub loader: Loader,
    pub knowledge: Knowledge,
    pub assumptions: Assumptions,
    pub policy: Policy,
    /// What any fix of this run may change.
    pub fix_limits: FixLimits,
}

impl Pipeline {
    /// Finds, reads and renders the input.
    pub fn load(&self) -> Result<Inventory, InputError> {
        self.load_with(&self.loader)
    }

    pub(super) fn load_with(&self, loader: &Loader) -> Result<Inventory, InputError> {
        loader.load(&self.paths, self.previous.as_ref(), &self.knowledge)
    }

    pub fn files(&self) -> &Snapshot {
        &self.loader.context.files
    }

    /// A loader for the input as it would be with these files. Nothing is written.
    pub(super) fn with_edits(&self, files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Loader {
        self.loader.with_files(self.files().with_edits(files))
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
    pub fn lint_and_rebuild<T: Send>(
        &self,
        inventory: &Inventory,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<(Observed<T>, Vec<Rebuild>), InputError> {
        self.with_worlds(inventory, |worlds| {
            let (outcome, observations) =
                units::run(worlds, inventory, &self.policy, &self.fix_limits, observe)?;
            let rebuild = |world: &World| {
                Rebuild::of(world, inventory, &outcome.known_in(world.environment.name))
            };
            let rebuilds = worlds.iter().map(rebuild).collect();
            Ok(((outcome, observations), rebuilds))
        })
    }

    fn lint_within<T: Send>(
        &self,
        inventory: &Inventory,
        limits: &FixLimits,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<Observed<T>, InputError> {
        self.with_worlds(inventory, |worlds| {
            units::run(worlds, inventory, &self.policy, limits, observe)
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
        self.with_worlds(inventory, |worlds| units::triage(&worlds[0], &self.policy))
    }

    pub(super) fn lint_pinning(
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

    /// There is one world for each environment, and so at least one.
    fn with_worlds<T>(&self, inventory: &Inventory, work: impl FnOnce(&[World]) -> T) -> T {
        let extract =
            |environment| EnvironmentFacts::extract(&self.knowledge, &inventory.units, environment);
        let facts: Vec<EnvironmentFacts> = inventory.environments.iter().map(extract).collect();
        let worlds: Vec<World> = facts
            .iter()
            .map(|facts| World::new(facts, &self.assumptions))
            .collect();
        work(&worlds)
    }
}
