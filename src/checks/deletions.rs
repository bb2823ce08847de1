//! Tells how a change comes to delete a live object, and whether that looks meant.

use std::collections::BTreeSet;

use super::finding::{Finding, Mention};
use super::grade::When;
use super::rule::Rule;
use crate::argo::application::{is_application, is_application_or_set, is_set};
use crate::argo::{Unit, UnitId};
use crate::changes::{Fate, Removal, Trigger};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::kube::pod::split_image;
use crate::kube::{Key, Origin, Resource, Spot};
use crate::world::World;

/// One live object that a unit's sync deletes, or may delete.
#[derive(Clone, Copy)]
pub struct Deletion<'w> {
    world: &'w World<'w>,
    pub old: &'w Resource,
    pub removal: Removal<'w>,
}

pub fn deletions<'w>(world: &'w World<'w>, unit: UnitId) -> impl Iterator<Item = Deletion<'w>> {
    let own = world
        .changes
        .removals
        .iter()
        .filter(move |(_, removal)| removal.unit == unit && removal.fate != Fate::Kept);
    own.filter_map(move |(key, &removal)| {
        Some(Deletion {
            world,
            old: removal.holder?.find(key)?,
            removal,
        })
    })
}

impl<'w> Deletion<'w> {
    fn unit(self) -> &'w Unit {
        &self.world.units[self.removal.unit]
    }

    /// From the object that leaves Git down to this one.
    pub fn chain(self) -> Vec<Key> {
        self.world
            .changes
            .chain(self.old.key)
            .into_iter()
            .rev()
            .collect()
    }

    pub fn confidence(self) -> Confidence {
        Confidence::certain_if(
            self.removal.fate == Fate::Deleted && self.removal.trigger == Trigger::Automatic,
        )
    }

    /// Whether an ApplicationSet starts it, by no longer generating an Application.
    pub fn is_by_set(self) -> bool {
        self.unit().application_set().is_some()
    }

    /// The start of a finding about it. `remark` follows its name, as a size does.
    pub fn finding(self, rule: Rule, remark: &str) -> Finding {
        let (spot, label) = self.place();
        let subject = Mention {
            spot: Some(spot),
            label: Some(label.into()),
            ..Mention::absent(self.old.key)
        };
        let chain = self.chain();
        let mut finding = Finding::new(rule, subject, format!("{}{remark}", self.story()))
            .confidence(self.confidence())
            .when(When::OnUpdate)
            .related([Mention::whole(self.old, "is deleted")])
            .related(
                self.unit()
                    .kind
                    .owner()
                    .map(|owner| Mention::object(owner, owner.name_offset(), "").only_listed()),
            )
            .related(
                chain[..chain.len() - 1]
                    .iter()
                    .map(|&key| Mention::absent(key)),
            );
        finding.cause = Some(self.removal.source);
        finding
    }

    /// One sentence, such as "renaming ApplicationSet/x deletes Application/y, whose finalizer deletes Service/z".
    fn story(self) -> String {
        let chain = self.chain();
        let (source, unit) = (chain[0], &self.unit().name);
        let is_alone = chain.len() == 1;
        let successor = self.successor_of(source);
        let is_moved = successor.is_some_and(|new| new.key() == source);
        let mut story = match (successor, self.unit().application_set()) {
            (Some(new), _) if is_moved && is_alone => format!(
                "moving it from {unit} to {} {} {source}",
                self.world.units[new.id].name,
                self.verb()
            ),
            (Some(new), _) if is_moved => format!(
                "moving {source} from {unit} to {} {} it",
                self.world.units[new.id].name,
                self.verb()
            ),
            (Some(new), _) if is_alone && new.key().name == source.name => format!(
                "moving it to the namespace {} deletes {source}",
                new.key().namespace
            ),
            (Some(new), _) if is_alone => {
                format!("renaming it to {} deletes {source}", new.key().name)
            }
            (Some(new), _) if is_set(&source) => format!("renaming {source} to {}", new.key().name),
            (Some(new), _) => format!(
                "renaming {source} to {} deletes the old one",
                new.key().name
            ),
            (None, Some(_)) => format!("{unit} no longer generates {source}"),
            (None, None) if is_set(&source) && !is_alone => format!("removing {source}"),
            (None, None) if !self.is_pruned_by_unit(source) => {
                format!("removing its manifest deletes {source}")
            }
            (None, None) => format!("{unit} prunes {source}"),
        };
        for (position, pair) in chain.windows(2).enumerate() {
            let (parent, child) = (pair[0], pair[1]);
            let is_subject = position == 0 && !is_moved && is_set(&parent);
            story += &match parent {
                _ if is_subject => format!(" deletes {child}"),
                _ if is_application(&parent) && position == 0 && is_moved => {
                    format!(", and its finalizer deletes {child}")
                }
                _ if is_application(&parent) => format!(", whose finalizer deletes {child}"),
                _ => format!(", and with it {child}"),
            };
        }
        story
    }

    /// Another unit answers for what a unit had that is gone itself.
    fn is_pruned_by_unit(self, key: Key) -> bool {
        let pruned = self.world.changes.pruned(self.removal.unit);
        pruned.iter().any(|old| old.key() == key)
    }

    fn verb(self) -> &'static str {
        if self.removal.fate == Fate::Contested {
            "may prune"
        } else {
            "deletes"
        }
    }

    /// What has to happen first, as the start of an effect.
    pub fn condition(self) -> &'static str {
        match (self.removal.fate, self.removal.trigger) {
            (Fate::Contested, _) => {
                "This happens if the old Application syncs before the new one. "
            }
            (_, Trigger::Automatic) => "",
            (_, Trigger::Unknown) => "This happens if whatever syncs these manifests prunes. ",
            (_, Trigger::SyncByHand) => "This happens when someone syncs with pruning. ",
            (_, Trigger::Confirmation) => "This happens once someone confirms the deletion. ",
        }
    }

    /// The line to look at in what the repository has now.
    fn place(self) -> (Spot, &'static str) {
        if let Some(new) = self.successor_of(self.removal.source) {
            return (new.resource.spot(), "takes the place of the old one");
        }
        if let Some(user) = self
            .remaining_user()
            .filter(|user| user.id == self.removal.unit)
        {
            return (user.resource.spot(), "used it, and stays");
        }
        match self.unit().kind.owner() {
            Some(owner) => (owner.spot(), "deletes it"),
            None => (self.old.spot(), "is deleted"),
        }
    }

    /// The resource that takes the place of a deleted one, under the same key or another.
    pub fn successor_of(self, key: Key) -> Option<Entry<'w, UnitId>> {
        let world = self.world;
        let is_synced = |entry: &Entry<UnitId>| {
            (entry.id == self.removal.unit || world.units[entry.id].kind.owner().is_some())
                && !world.units[entry.id].is_shadowed()
        };
        let again = world
            .all
            .with_key(&key)
            .filter(is_synced)
            .find(|entry| world.changes.brings_back(entry.id, &key));
        let old = world.changes.removals.get(&key)?.holder?.find(&key)?;
        let mut new_ones = world
            .all
            .of_kind(key.kind_key())
            .filter(|entry| !world.live.has(&entry.key()))
            .filter(is_synced);
        again.or_else(|| new_ones.find(|&new| self.is_renamed_to(old, new)))
    }

    fn is_renamed_to(self, old: &Resource, new: Entry<UnitId>) -> bool {
        let units = || self.world.own_units().map(|(_, unit)| unit);
        if is_application_or_set(&old.key) {
            let before = self
                .world
                .environment
                .own_earlier_units()
                .find(|unit| unit.is_defined_by(old));
            let now = units().find(|unit| unit.is_defined_by(new.resource));
            let has_same = |path| {
                old.at(path).exists() && old.at(path).to_json() == new.resource.at(path).to_json()
            };
            return ["spec.source", "spec.sources", "spec.generators"]
                .into_iter()
                .any(has_same)
                || before
                    .zip(now)
                    .is_some_and(|(before, now)| runs_the_same(before, now));
        }
        let holder = self
            .world
            .changes
            .removals
            .get(&old.key)
            .and_then(|removal| removal.holder);
        let unit = &self.world.units[new.id];
        match (holder, self.world.environment.earlier_self(unit)) {
            (Some(holder), Some(earlier)) => {
                std::ptr::eq(holder, earlier)
                    && (old.key.name == new.key().name || old.key.namespace == new.key().namespace)
            }
            (Some(holder), None) => runs_the_same(holder, unit),
            (None, _) => false,
        }
    }

    /// A workload that used it, or something that it made, and that is still there.
    pub fn remaining_user(self) -> Option<Entry<'w, UnitId>> {
        let world = self.world;
        let products = world
            .live
            .get(&self.old.key)
            .into_iter()
            .flat_map(|old| old.facts.products())
            .filter_map(|product| product.fact.object());
        let users = products
            .chain([self.old.key])
            .flat_map(|key| world.live.references_to(&key));
        let is_same_copy = |new: &Entry<UnitId>| match (
            self.removal.holder,
            world.environment.earlier_self(&world.units[new.id]),
        ) {
            (Some(holder), Some(earlier)) if std::ptr::eq(holder, earlier) => true,
            _ => {
                world.units[new.id].kind.owner().is_some()
                    && world.changes.held_before(new.id, &self.old.key).is_none()
            }
        };
        users
            .filter(|(old, _)| old.pod().is_some())
            .find_map(|(old, _)| world.all.with_key(&old.key()).find(is_same_copy))
    }

    /// Why the deletion looks like an accident. None if the repository has given up all that belongs to the object.
    pub fn sign_of_accident(self) -> Option<String> {
        if let Some(new) = self.successor_of(self.old.key) {
            return Some(if new.key() == self.old.key {
                "It is created again, but empty.".into()
            } else {
                format!("{} takes its place, and starts empty.", new.key())
            });
        }
        if let Some(user) = self.remaining_user() {
            return Some(format!("{}, which used it, stays.", user.key()));
        }
        let is_written = self.world.environment.still_written.contains(&self.old.key)
            || self.is_left_in_repository();
        is_written.then(|| "The repository still has its manifest.".into())
    }

    /// Whether a unit that nothing syncs has it now, as when its folder stays or is moved aside.
    fn is_left_in_repository(self) -> bool {
        let is_aside = |unit: &Unit| unit.kind.owner().is_none() && unit.earlier.is_none();
        let is_same = |new: &Resource| {
            new.key.kind == self.old.key.kind
                && (new.key.name == self.old.key.name
                    || template_of(new).is_some_and(|file| Some(file) == template_of(self.old)))
        };
        self.world
            .own_units()
            .any(|(_, unit)| is_aside(unit) && unit.resources.iter().any(is_same))
    }
}

/// The template of a local chart that gives it, without the name of a revision.
fn template_of(resource: &Resource) -> Option<&str> {
    match resource.origin.as_deref()? {
        Origin::File(name) => name.rsplit(':').next(),
        _ => None,
    }
}

/// Whether both run the same images, in any versions.
fn runs_the_same(one: &Unit, other: &Unit) -> bool {
    fn images(unit: &Unit) -> BTreeSet<&str> {
        let containers = unit
            .resources
            .iter()
            .flat_map(|resource| resource.at("spec.template.spec.containers").items());
        containers
            .map(|container| split_image(container.get("image").str()).0)
            .collect()
    }
    !images(one).is_empty() && images(one) == images(other)
}
