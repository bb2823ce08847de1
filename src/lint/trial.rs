//! Tries fixes on all units before any is offered.
//!
//! The planner proves a fix for one unit, but several Applications may sync the file that it edits, and a
//! kustomization may override it. So the input is linted again with the edits laid on top, which builds only the sources
//! that read an edited file.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::Pipeline;
use super::fix_groups::{self, FixGroup};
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
pub struct ProvenFixes {
    pub outcome: Outcome,
    pub routed: RoutedFixes,
    /// The fixes that are not among the edits because of their trial.
    pub withheld: Vec<(UnitFix, Trouble)>,
}

/// Why a trial fails.
#[derive(Clone)]
pub enum Trouble {
    /// It would bring this unit a new error or warning of this rule.
    Harms(String, Rule),
    /// This file is also part of a source that was not read.
    Unchecked(String),
    /// After it, the input could not be read.
    Breaks(InputError),
    /// The unit's kustomization overrides the Component, or its chart the values.
    Overridden(UnitId),
    /// A generator would make this Application of the folder that it adds.
    Generates(Key),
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

/// A unit's fix, and the findings that it is for.
#[derive(Clone)]
struct Candidate<'a> {
    fix: &'a UnitFix,
    targets: Vec<FindingKey<'a>>,
    /// If it was planned again without the shared objects, the first plan and why that failed.
    first_plan: Option<(&'a UnitFix, Trouble)>,
}

/// How far the trial of one group of fixes has got.
struct GroupTrial<'a> {
    units: HashSet<&'a str>,
    accepted: Vec<Candidate<'a>>,
    /// The batches that are still to be tried, the next one last.
    pending: Vec<Vec<Candidate<'a>>>,
    refused: Vec<(&'a UnitFix, Trouble)>,
}

impl<'a> Trial<'a> {
    /// A fix that causes trouble is planned again without the `shared` objects, and is withheld if that fails too.
    pub fn prove(
        &self,
        outcome: Outcome,
        shared: &PinnedObjects,
    ) -> Result<ProvenFixes, InputError> {
        let all = self.candidates(&outcome);
        let routed = self.route(&all);
        if self.trouble_with_edits(&all, &routed).is_none()
            && self.troubles(&all, &routed, &outcome)?.is_empty()
        {
            return Ok(ProvenFixes {
                outcome,
                routed,
                withheld: Vec::new(),
            });
        }

        let careful = self.lint_pinning(shared.clone())?;
        let second_plans = self
            .candidates(&careful)
            .into_iter()
            .filter(|other| shared.contains_key(&other.fix.unit));
        let second_plans = second_plans.map(|other| (other.fix.unit, other)).collect();
        let mut groups = self.groups(&all);
        loop {
            let open: Vec<usize> = (0..groups.len())
                .filter(|&group| !groups[group].pending.is_empty())
                .collect();
            if open.is_empty() {
                break;
            }
            self.try_next_batches(&mut groups, &open, &outcome, &second_plans)?;
        }

        let mut accepted: Vec<Candidate> = groups
            .iter()
            .flat_map(|group| group.accepted.clone())
            .collect();
        let mut refused: Vec<_> = groups.into_iter().flat_map(|group| group.refused).collect();
        let mut routed = self.route(&accepted);
        // They have passed beside others that failed, so they must still be seen to pass without those.
        if !self.troubles(&accepted, &routed, &outcome)?.is_empty() {
            refused.extend(
                accepted
                    .drain(..)
                    .map(|candidate| (candidate.fix, Trouble::Conflicts)),
            );
            routed = RoutedFixes::default();
        }
        refused.sort_by_key(|(fix, _)| fix.unit);

        let replanned = accepted
            .iter()
            .filter(|candidate| candidate.first_plan.is_some());
        let mut pinned: PinnedObjects = replanned
            .map(|candidate| (candidate.fix.unit, shared[&candidate.fix.unit].clone()))
            .collect();
        // What is only overridden is still the right change, to be made by hand.
        for (fix, _) in refused
            .iter()
            .filter(|(_, trouble)| !matches!(trouble, Trouble::Overridden(_)))
        {
            let unit = &self.inventory.units[fix.unit];
            let keys = unit.resources.iter().map(|resource| resource.key);
            pinned.insert(
                fix.unit,
                keys.chain(unit.kind.owner().map(|owner| owner.written))
                    .collect(),
            );
        }
        let withheld = refused
            .into_iter()
            .map(|(fix, trouble)| (fix.clone(), trouble))
            .collect();
        Ok(ProvenFixes {
            routed,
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

    fn candidates<'o>(&self, outcome: &'o Outcome) -> Vec<Candidate<'o>>
    where
        'a: 'o,
    {
        let (fixed, left): (Vec<_>, Vec<_>) = outcome
            .findings
            .iter()
            .partition(|reported| reported.moves.is_some());
        let meant_to_stay: HashSet<FindingKey> = left
            .iter()
            .map(|reported| key_of(reported, self.inventory))
            .collect();
        let mut targets: HashMap<Option<UnitId>, Vec<FindingKey>> = HashMap::default();
        for reported in fixed {
            let key = key_of(reported, self.inventory);
            if !meant_to_stay.contains(&key) {
                targets.entry(reported.unit).or_default().push(key);
            }
        }
        let candidate = |fix: &'o UnitFix| Candidate {
            fix,
            targets: targets.remove(&Some(fix.unit)).unwrap_or_default(),
            first_plan: None,
        };
        outcome.fixes.iter().map(candidate).collect()
    }

    fn groups<'o>(&'o self, all: &[Candidate<'o>]) -> Vec<GroupTrial<'o>> {
        let with_files = |candidate: &Candidate| {
            let edits = self.route(std::slice::from_ref(candidate)).edits;
            (
                &self.inventory.units[candidate.fix.unit],
                edits.into_iter().map(|edit| edit.path).collect(),
            )
        };
        let fixes: Vec<_> = all.iter().map(with_files).collect();
        let around = self
            .surroundings
            .iter()
            .flat_map(|surroundings| &surroundings.inventory.units);
        let trial = |group: FixGroup<'o>| GroupTrial {
            units: group.units,
            accepted: Vec::new(),
            pending: vec![
                group
                    .fixes
                    .iter()
                    .map(|&position| all[position].clone())
                    .collect(),
            ],
            refused: Vec::new(),
        };
        fix_groups::of(&fixes, self.inventory.units.iter().chain(around))
            .into_iter()
            .map(trial)
            .collect()
    }

    /// Tries the next batch of each of the `open` groups in one lint, on top of all that has been accepted.
    fn try_next_batches<'o>(
        &self,
        groups: &mut [GroupTrial<'o>],
        open: &[usize],
        before: &Outcome,
        second_plans: &HashMap<UnitId, Candidate<'o>>,
    ) -> Result<(), InputError> {
        let mut by_group: HashMap<usize, Trouble> = HashMap::default();
        let mut tried = Vec::new();
        for (position, group) in groups.iter().enumerate() {
            let batch = group
                .pending
                .last()
                .filter(|_| open.binary_search(&position).is_ok());
            let with_batch: Vec<Candidate> = group
                .accepted
                .iter()
                .chain(batch.into_iter().flatten())
                .cloned()
                .collect();
            match batch.and_then(|_| self.trouble_with_edits(&with_batch, &self.route(&with_batch)))
            {
                Some(trouble) => {
                    by_group.insert(position, trouble);
                    tried.extend(group.accepted.clone());
                }
                None => tried.extend(with_batch),
            }
        }
        let routed = self.route(&tried);
        let group_of: HashMap<&str, usize> = open
            .iter()
            .flat_map(|&group| groups[group].units.iter().map(move |&unit| (unit, group)))
            .collect();
        for (unit, trouble) in self.troubles(&tried, &routed, before)? {
            match (group_of.get(unit.as_str()), open) {
                (Some(&group), _) | (None, &[group]) => {
                    by_group.entry(group).or_insert(trouble);
                }
                // It shows in a unit that reads none of the files, so only fewer edits can tell whose it is.
                (None, _) => {
                    let (first, second) = open.split_at(open.len() / 2);
                    self.try_next_batches(groups, first, before, second_plans)?;
                    return self.try_next_batches(groups, second, before, second_plans);
                }
            }
        }
        for &group in open {
            groups[group].conclude_batch(by_group.remove(&group), second_plans);
        }
        Ok(())
    }

    fn route(&self, candidates: &[Candidate]) -> RoutedFixes {
        let fixes: Vec<&UnitFix> = candidates.iter().map(|candidate| candidate.fix).collect();
        fix::route(
            &self.inventory.units,
            &fixes,
            &self.value_keys,
            self.pipeline.files(),
            self.accept,
        )
    }

    /// What can be told without a lint.
    fn trouble_with_edits(
        &self,
        candidates: &[Candidate],
        routed: &RoutedFixes,
    ) -> Option<Trouble> {
        let is_refused_alone = |candidate| {
            !self
                .route(std::slice::from_ref(candidate))
                .refusals
                .is_empty()
        };
        if !routed.refusals.is_empty() && !candidates.iter().any(is_refused_alone) {
            return Some(Trouble::Conflicts);
        }
        let edit = routed
            .edits
            .iter()
            .find(|edit| self.inventory.unread_files.contains(&edit.path))?;
        Some(Trouble::Unchecked(
            self.pipeline.files().namer.name(&edit.path),
        ))
    }

    /// Lints with the edits. Each trouble comes with the stable name of the unit that it shows in, which may be empty.
    fn troubles(
        &self,
        candidates: &[Candidate],
        routed: &RoutedFixes,
        before: &Outcome,
    ) -> Result<Vec<(String, Trouble)>, InputError> {
        let mut troubles = Vec::new();
        if routed.edits.is_empty() {
            return Ok(troubles);
        }
        let pipeline = self.pipeline;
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
            troubles.extend(harms(
                &severities(outcome, inventory),
                &pipeline.lint(&edited)?,
                &edited,
            ));
        }
        let edited = pipeline.load_with(&loader)?;
        if let Some(error) = edited.errors.get(self.inventory.errors.len()) {
            let new = edited
                .errors
                .iter()
                .find(|error| !self.inventory.errors.contains(error));
            troubles.push((String::new(), Trouble::Breaks(new.unwrap_or(error).clone())));
            return Ok(troubles);
        }
        if let Some(application) = edited.generated_beyond(self.inventory) {
            troubles.push((String::new(), Trouble::Generates(application)));
            return Ok(troubles);
        }
        let after = pipeline.lint(&edited)?;
        troubles.extend(harms(&severities(before, self.inventory), &after, &edited));
        let left = severities(&after, &edited);
        for Candidate { fix, targets, .. } in candidates {
            let unit = &self.inventory.units[fix.unit];
            if routed.complete.contains(&fix.unit)
                && targets
                    .iter()
                    .any(|key| left.get(key) > Some(&Severity::Note))
            {
                let is_built = matches!(unit.storage, Storage::Kustomization { .. })
                    || self.value_keys.contains_key(&fix.unit);
                let trouble = if is_built {
                    Trouble::Overridden(fix.unit)
                } else {
                    Trouble::Conflicts
                };
                troubles.push((unit.stable_name.clone(), trouble));
            }
        }
        Ok(troubles)
    }
}

impl<'a> GroupTrial<'a> {
    /// A batch that fails is tried again in halves, and a single fix as its second plan.
    fn conclude_batch(
        &mut self,
        trouble: Option<Trouble>,
        second_plans: &HashMap<UnitId, Candidate<'a>>,
    ) {
        let mut batch = self.pending.pop().unwrap_or_default();
        let Some(trouble) = trouble else {
            return self.accepted.append(&mut batch);
        };
        let [
            Candidate {
                fix, first_plan, ..
            },
        ] = &batch[..]
        else {
            self.pending.push(batch.split_off(batch.len() / 2));
            return self.pending.push(batch);
        };
        let trouble = match trouble {
            Trouble::Overridden(unit) if unit != fix.unit => Trouble::Conflicts,
            other => other,
        };
        match (first_plan, second_plans.get(&fix.unit)) {
            (Some(first), _) => self.refused.push(first.clone()),
            (None, Some(second)) => self.pending.push(vec![Candidate {
                first_plan: Some((fix, trouble)),
                ..second.clone()
            }]),
            (None, None) => self.refused.push((fix, trouble)),
        }
    }
}

/// The errors and warnings that are new, or graver than they were.
fn harms(
    old: &HashMap<FindingKey, Severity>,
    after: &Outcome,
    edited: &Inventory,
) -> Vec<(String, Trouble)> {
    let mut harms = Vec::new();
    for new in after
        .findings
        .iter()
        .filter(|reported| reported.finding.is_alarm())
    {
        let key = key_of(new, edited);
        if old.get(&key) < Some(&new.finding.severity()) {
            let victim = new
                .unit
                .map_or(new.finding.subject.key.to_string(), |unit| {
                    edited.units[unit].name.clone()
                });
            harms.push((key.0.into(), Trouble::Harms(victim, new.finding.rule)));
        }
    }
    harms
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
        .map(|reported| (key_of(reported, inventory), reported.finding.severity()))
        .collect()
}
