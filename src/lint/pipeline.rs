//! Reads the input and lints it. It prints nothing, and writes none of the user's files.

use std::path::PathBuf;
use std::sync::OnceLock;

use typed_index_collections::TiVec;

use super::old_faults::OldFaults;
use super::outcome::Outcome;
use super::policy::Policy;
use super::units::{self, LintedUnit};
use crate::argo::UnitId;
use crate::checks::Severity;
use crate::discover::{Base, Inventory, Loader, Previous};
use crate::facts::EnvironmentFacts;
use crate::files::Snapshot;
use crate::fix::{FixLimits, PinnedObjects};
use crate::knowledge::Knowledge;
use crate::kube::Name;
use crate::preview::{self, AppPreview};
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
    /// The base is judged only once the change has an error or a warning.
    pub old_faults: OnceLock<OldFaults>,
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
                self.judge(worlds, inventory, &self.fix_limits, observe)?;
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
            self.judge(worlds, inventory, limits, observe)
        })
    }

    /// With a base, a fault that it has too is a note, and is not fixed.
    fn judge<T: Send>(
        &self,
        worlds: &[World],
        inventory: &Inventory,
        limits: &FixLimits,
        observe: impl Fn(LintedUnit) -> T + Sync,
    ) -> Result<Observed<T>, InputError> {
        let run = |old_faults| {
            units::run(
                worlds,
                inventory,
                &self.policy,
                old_faults,
                limits,
                &observe,
            )
        };
        let Some(base) = self.base().filter(|_| inventory.base.is_some()) else {
            return run(None);
        };
        if self.old_faults.get().is_none() {
            let observed = run(None)?;
            if observed.0.count_from(Severity::Warning) == 0 {
                return Ok(observed);
            }
            let before = self.loader.load_base(base, &self.paths, &self.knowledge);
            let policy = Policy::default();
            // A base that cannot be judged has no known fault.
            let judged = self.with_worlds(&before, |worlds| {
                units::run(worlds, &before, &policy, None, limits, |_| ())
            });
            self.old_faults.get_or_init(|| {
                judged
                    .map(|(outcome, _)| OldFaults::of(&outcome, &before, inventory))
                    .unwrap_or_default()
            });
        }
        run(self.old_faults.get())
    }

    pub fn base(&self) -> Option<&Base> {
        match &self.previous {
            Some(Previous::Revision(base)) => Some(base),
            _ => None,
        }
    }

    /// What syncing the change does. Without a base, everything is new.
    pub fn preview(&self, inventory: &Inventory) -> Vec<AppPreview> {
        self.with_worlds(inventory, |worlds| {
            let mut previews = Vec::new();
            for (position, world) in worlds.iter().enumerate() {
                // A unit that all environments have is told once.
                previews.extend(
                    preview::of_world(world, inventory)
                        .into_iter()
                        .filter(|preview| position == 0 || !preview.environment.is_empty()),
                );
            }
            if worlds.len() == 1 {
                previews
                    .iter_mut()
                    .for_each(|preview| preview.environment = Name::default());
            }
            previews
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
