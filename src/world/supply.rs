//! The one answer to "who supplies this?", for a kind, an object, a key of one, or a controller.

use super::state::World;
use crate::argo::{StandIn, UnitId, UnreadUnit};
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact};
use crate::kube::{Key, KindKey};

#[derive(Clone, Copy)]
pub enum Supply<'w> {
    /// Every cluster has it, or the user says that this one does.
    Given,
    /// A resource of a unit is it, or makes it.
    Unit(Entry<'w, UnitId>, Way),
    /// A source that was not read is known to install it.
    StandIn(&'w StandIn),
    /// A source that was not read may have it.
    MaybeUnread(&'w UnreadUnit),
    Nothing,
}

/// How a resource supplies something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// It is the object, the CRD or the controller.
    Written,
    /// It makes it at run time, with this confidence.
    Made(Confidence),
}

impl Supply<'_> {
    /// Whether it is known to come about.
    pub fn is_known(self) -> bool {
        !matches!(self, Self::MaybeUnread(_) | Self::Nothing)
    }
}

impl<'w> World<'w> {
    /// The surest supply of a fact.
    pub fn supply(&self, fact: Fact) -> Supply<'w> {
        self.supplies(fact).next().unwrap_or(Supply::Nothing)
    }

    /// Every supply of a fact, the surest first. What is only live is none: a rebuild lacks it.
    pub fn supplies(&self, fact: Fact) -> impl Iterator<Item = Supply<'w>> {
        let is_given = match fact {
            Fact::KindServed(kind) => self.given.has_kind(kind),
            Fact::Exists(key) if self.namespaces.of_applications.contains(&key) => true,
            _ => self.given.has_topic(fact.topic()),
        };
        let stand_ins = self
            .stand_ins
            .sources
            .iter()
            .filter(move |stand_in| match fact {
                Fact::KindServed(kind) => stand_in.serves(kind),
                Fact::ControllerRunning(controller) => {
                    stand_in.cluster == controller.cluster
                        && stand_in.controller == Some(controller.name)
                }
                _ => false,
            });
        let unread = self
            .stand_ins
            .unread
            .iter()
            .filter(move |unit| match (fact, fact.object()) {
                (Fact::KindServed(kind), _) => unit.may_define(kind),
                (Fact::HasKey(..), _) => false,
                (_, Some(object)) => unit.may_hold(&object),
                (_, None) => unit.groups.is_none(),
            });
        // A lookup in the catalog is made only if someone asks that far.
        let of_units = std::iter::once(fact).flat_map(|fact| self.supplies_by_units(fact));
        is_given
            .then_some(Supply::Given)
            .into_iter()
            .chain(of_units)
            .chain(stand_ins.map(Supply::StandIn))
            .chain(unread.map(Supply::MaybeUnread))
    }

    fn supplies_by_units(&self, fact: Fact) -> Vec<Supply<'w>> {
        let all = &self.all;
        let (written, made): (Vec<_>, Vec<_>) = match (fact, fact.object()) {
            (Fact::KindServed(kind), _) => (
                all.definitions(kind).collect(),
                all.installers(kind, self.knowledge),
            ),
            (Fact::ControllerRunning(controller), _) => {
                (all.running(controller).collect(), Vec::new())
            }
            (Fact::HasKey(object, key), _)
                if all
                    .keys_of(&object)
                    .is_some_and(|keys| !keys.contains(key.as_str())) =>
            {
                Default::default()
            }
            (_, Some(object)) => (
                all.with_key(&object).collect(),
                all.makers_of(&object).collect(),
            ),
            (_, None) => (Vec::new(), all.productions(fact.topic()).collect()),
        };
        let mut supplies: Vec<_> = written
            .into_iter()
            .map(|entry| Supply::Unit(entry, Way::Written))
            .collect();
        for made in made {
            let is_guess =
                made.product.is_assumed || matches!(made.product.fact, Fact::PackageInstalled(_));
            supplies.push(Supply::Unit(
                made.maker,
                Way::Made(Confidence::certain_if(!is_guess)),
            ));
        }
        if let Fact::Exists(namespace) = fact {
            let creators = self.namespaces.creators.get(namespace);
            supplies.extend(
                creators
                    .map(|application| Supply::Unit(application, Way::Made(Confidence::Certain))),
            );
        }
        supplies
    }

    /// Whether a source that was not read may hold the object, whatever else does.
    pub fn may_be_unread(&self, object: &Key) -> bool {
        let mut unread = self.stand_ins.unread.iter();
        unread.any(|unit| unit.destination == Some(object.home()))
    }

    /// The same, or that a part of the unit which needs the object was not read.
    pub fn may_be_unread_for(&self, user: UnitId, object: &Key) -> bool {
        self.may_be_unread(object) || self.units[user].is_partial
    }

    /// Whether a part of the unit that was not read may hold the CRD of the kind.
    pub fn may_define_unread(&self, unit: UnitId, kind: KindKey) -> bool {
        let unit = &self.units[unit];
        let mut parts = self
            .stand_ins
            .unread
            .iter()
            .filter(|part| part.name == unit.name)
            .peekable();
        // With no entry, what the unit lacks is a file that is broken.
        unit.is_partial && (parts.peek().is_none() || parts.any(|part| part.may_define(kind)))
    }
}
