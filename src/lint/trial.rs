//! Tries fixes on all units before any is offered.
//!
//! The planner proves a fix for one unit, but several Applications may sync the file that it edits, and a
//! kustomization may override it. So the input is read and linted again, with the edits in memory.

use std::path::PathBuf;

use foldhash::HashMap;

use super::Pipeline;
use super::outcome::{Outcome, Reported};
use crate::argo::{Storage, UnitId};
use crate::checks::{Rule, Severity};
use crate::discover::Inventory;
use crate::fix::{self, FileEdit, PinnedObjects, RoutedFixes, UnitFix, ValueKeys};
use crate::kube::Key;
use crate::programs::git;
use crate::yaml::InputError;

/// Can refuse an edit, and with it the fix of each unit that the edit is part of.
pub type AcceptEdit<'a> = &'a dyn Fn(&FileEdit) -> Result<(), InputError>;

/// A lint whose fixes have been tried together.
#[derive(Debug)]
pub struct ProvenFixes {
    pub outcome: Outcome,
    pub routed: RoutedFixes,
    /// The fixes that are not among the edits because of their trial.
    pub withheld: Vec<(UnitFix, Trouble)>,
}

/// Why a trial fails.
#[derive(Debug)]
pub enum Trouble {
    /// It would bring this unit a new error or warning of this rule.
    Harms(String, Rule),
    /// This file is also part of a source that was not read.
    Unchecked(String),
    /// After it, the input could not be read.
    Breaks(InputError),
    /// The unit's kustomization overrides the Component, or its chart the values.
    Overridden(UnitId),
    /// It does not go together with the fix of another unit.
    Conflicts,
}

/// What stays the same about a finding when waves change: its unit, its rule and its subject.
type FindingKey<'a> = (&'a str, Rule, Key);

pub(super) struct Trial<'a> {
    pub pipeline: &'a Pipeline,
    pub inventory: &'a Inventory,
    pub accept: AcceptEdit<'a>,
    pub surroundings: Option<Surroundings>,
    pub value_keys: ValueKeys,
    /// The objects that no plan may change, such as those of a chart that no value annotates.
    pub left_alone: PinnedObjects,
}

/// The whole repository as it is now, where only a part of it is linted.
pub(super) struct Surroundings {
    root: PathBuf,
    pub inventory: Inventory,
    outcome: Outcome,
}

impl Surroundings {
    /// None if there is no more to the repository than is linted, or if it cannot be linted as a whole.
    pub fn of(pipeline: &Pipeline) -> Option<Self> {
        let real_paths: Vec<PathBuf> = pipeline
            .paths
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let root = git::root_of(real_paths.first()?).filter(|root| !real_paths.contains(root))?;
        let inventory = pipeline
            .loader
            .load(std::slice::from_ref(&root), None, &pipeline.knowledge)
            .ok()?;
        let outcome = pipeline.lint(&inventory).ok()?;
        Some(Self {
            root,
            inventory,
            outcome,
        })
    }
}

/// A unit's fix, and the outcome that says which findings it is for.
type Candidate<'a> = (&'a UnitFix, &'a Outcome);

impl Trial<'_> {
    /// A fix that causes trouble is planned again without the `shared` objects, and is withheld if that fails too.
    pub fn prove(
        &self,
        outcome: Outcome,
        shared: &PinnedObjects,
    ) -> Result<ProvenFixes, InputError> {
        let all: Vec<Candidate> = outcome.fixes.iter().map(|fix| (fix, &outcome)).collect();
        if self.trouble(&all)?.is_none() {
            let routed = self.route(&all);
            return Ok(ProvenFixes {
                outcome,
                routed,
                withheld: Vec::new(),
            });
        }

        let careful = self.lint_pinning(shared.clone())?;
        let mut accepted: Vec<Candidate> = Vec::new();
        let mut withheld = Vec::new();
        let mut pinned = PinnedObjects::default();
        for fix in &outcome.fixes {
            let Some(trouble) = self.try_adding(&mut accepted, (fix, &outcome))? else {
                continue;
            };
            if let Some(shared) = shared.get(&fix.unit)
                && let Some(other) = careful.fixes.iter().find(|other| other.unit == fix.unit)
                && self.try_adding(&mut accepted, (other, &careful))?.is_none()
            {
                pinned.insert(fix.unit, shared.clone());
                continue;
            }
            // What is only overridden is still the right change, to be made by hand.
            if !matches!(trouble, Trouble::Overridden(_)) {
                let unit = &self.inventory.units[fix.unit];
                let keys = unit.resources.iter().map(|resource| resource.key);
                pinned.insert(
                    fix.unit,
                    keys.chain(unit.kind.owner().map(|owner| owner.written))
                        .collect(),
                );
            }
            withheld.push((fix.clone(), trouble));
        }
        Ok(ProvenFixes {
            routed: self.route(&accepted),
            outcome: self.lint_pinning(pinned)?,
            withheld,
        })
    }

    fn lint_pinning(&self, mut pinned: PinnedObjects) -> Result<Outcome, InputError> {
        for (&unit, keys) in &self.left_alone {
            pinned.entry(unit).or_default().extend(keys);
        }
        self.pipeline.lint_pinning(self.inventory, pinned)
    }

    fn try_adding<'c>(
        &self,
        accepted: &mut Vec<Candidate<'c>>,
        candidate: Candidate<'c>,
    ) -> Result<Option<Trouble>, InputError> {
        accepted.push(candidate);
        let trouble = self.trouble(accepted)?;
        if trouble.is_some() {
            accepted.pop();
        }
        Ok(match trouble {
            Some(Trouble::Overridden(unit)) if unit != candidate.0.unit => Some(Trouble::Conflicts),
            other => other,
        })
    }

    fn route(&self, candidates: &[Candidate]) -> RoutedFixes {
        let fixes: Vec<&UnitFix> = candidates.iter().map(|(fix, _)| *fix).collect();
        fix::route(
            &self.inventory.units,
            &fixes,
            &self.value_keys,
            self.pipeline.files(),
            self.accept,
        )
    }

    fn trouble(&self, candidates: &[Candidate]) -> Result<Option<Trouble>, InputError> {
        let routed = self.route(candidates);
        let is_refused_alone =
            |candidate: &Candidate| !self.route(&[*candidate]).refusals.is_empty();
        if !routed.refusals.is_empty() && !candidates.iter().any(is_refused_alone) {
            return Ok(Some(Trouble::Conflicts));
        }
        let Some((_, before)) = candidates.first().filter(|_| !routed.edits.is_empty()) else {
            return Ok(None);
        };

        let pipeline = self.pipeline;
        if let Some(edit) = routed
            .edits
            .iter()
            .find(|edit| self.inventory.unread_files.contains(&edit.path))
        {
            return Ok(Some(Trouble::Unchecked(
                pipeline.files().namer.name(&edit.path),
            )));
        }
        let loader = pipeline.with_edits(
            routed
                .edits
                .iter()
                .map(|edit| (edit.path.clone(), edit.new_bytes())),
        );
        if let Some(Surroundings {
            root,
            inventory,
            outcome,
        }) = &self.surroundings
        {
            let edited = loader.load(std::slice::from_ref(root), None, &pipeline.knowledge)?;
            if let Some(harm) = harm(
                &severities(outcome, inventory),
                &pipeline.lint(&edited)?,
                &edited,
            ) {
                return Ok(Some(harm));
            }
        }
        let edited = pipeline.load_with(&loader)?;
        if let Some(error) = edited.errors.get(self.inventory.errors.len()) {
            let is_new = |error: &&InputError| !self.inventory.errors.contains(error);
            return Ok(Some(Trouble::Breaks(
                edited.errors.iter().find(is_new).unwrap_or(error).clone(),
            )));
        }
        let after = self.pipeline.lint(&edited)?;
        if let Some(harm) = harm(&severities(before, self.inventory), &after, &edited) {
            return Ok(Some(harm));
        }

        let left = severities(&after, &edited);
        for (fix, outcome) in candidates
            .iter()
            .filter(|(fix, _)| routed.complete.contains(&fix.unit))
        {
            let of_unit = || {
                outcome
                    .findings
                    .iter()
                    .filter(|reported| reported.unit == Some(fix.unit))
            };
            let is_meant_to_stay = |key| {
                of_unit().any(|other| other.moves.is_none() && key_of(other, self.inventory) == key)
            };
            let mut fixed = of_unit()
                .filter(|reported| reported.moves.is_some())
                .map(|reported| key_of(reported, self.inventory));
            if fixed.any(|key| left.get(&key) > Some(&Severity::Note) && !is_meant_to_stay(key)) {
                return Ok(Some(match self.inventory.units[fix.unit].storage {
                    Storage::Kustomization { .. } => Trouble::Overridden(fix.unit),
                    _ if self.value_keys.contains_key(&fix.unit) => Trouble::Overridden(fix.unit),
                    _ => Trouble::Conflicts,
                }));
            }
        }
        Ok(None)
    }
}

/// The first error or warning that is new, or graver than it was.
fn harm(
    old: &HashMap<FindingKey, Severity>,
    after: &Outcome,
    edited: &Inventory,
) -> Option<Trouble> {
    let mut alarms = after
        .findings
        .iter()
        .filter(|reported| reported.finding.is_alarm());
    let new = alarms
        .find(|reported| old.get(&key_of(reported, edited)) < Some(&reported.finding.severity))?;
    let victim = new
        .unit
        .map_or(new.finding.subject.key.to_string(), |unit| {
            edited.units[unit].name.clone()
        });
    Some(Trouble::Harms(victim, new.finding.rule))
}

fn key_of<'a>(reported: &Reported, inventory: &'a Inventory) -> FindingKey<'a> {
    let unit = reported
        .unit
        .map_or("", |unit| &inventory.units[unit].stable_name);
    (unit, reported.finding.rule, reported.finding.subject.key)
}

/// The gravest severity for each key.
fn severities<'a>(
    outcome: &Outcome,
    inventory: &'a Inventory,
) -> HashMap<FindingKey<'a>, Severity> {
    // The gravest findings come first, and the last one wins.
    let mildest_first = outcome.findings.iter().rev();
    mildest_first
        .map(|reported| (key_of(reported, inventory), reported.finding.severity))
        .collect()
}
