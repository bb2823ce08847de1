//! Tells a reference that was broken from one to something that comes from outside.

use std::collections::BTreeSet;

use crate::argo::UnitId;
use crate::changes::Fate;
use crate::confidence::Confidence;
use crate::facts::{Catalog, Entry, Fact, Need, Via};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Name};
use crate::text::nearest;
use crate::world::World;

/// What a reference lacks.
#[derive(Clone, PartialEq, Eq)]
pub enum Lack {
    Object,
    /// With the keys that the object has.
    Key(Name, BTreeSet<&'static str>),
}

/// Which side of a reference the commit has changed.
#[derive(Clone, Copy)]
pub enum Side<'w> {
    /// What it refers to was there at the base revision.
    Provider,
    /// It takes the place of this one, which resolved.
    Reference(&'w Need),
    /// It is new, and too near to something in the input to mean anything else.
    New,
}

#[derive(Clone)]
pub struct BrokenReference<'w> {
    pub user: Entry<'w, UnitId>,
    pub need: &'w Need,
    pub object: Key,
    pub lack: Lack,
    pub side: Side<'w>,
    /// The name or the key that was probably meant.
    pub meant: Option<&'static str>,
}

/// None if the need is met, was unmet before too, or is another rule's to report.
pub fn broken<'w>(
    world: &World<'w>,
    user: Entry<'w, UnitId>,
    need: &'w Need,
) -> Option<BrokenReference<'w>> {
    let is_controller = is_vital_to_controller(world, user, need);
    if (world.changes.commit.is_none() && !is_controller)
        || matches!(need.via, Via::Command | Via::Probe)
    {
        return None;
    }
    let object = need
        .referred_object()
        .filter(|object| !world.given.has(object))?;
    let lack = lack_in(&world.all, need).or_else(|| emptied(world, need))?;
    let was_there = lack_in(&world.live, need).is_none();
    if !was_there
        && (was_unmet_before(world, need, &object, &lack) || world.all.is_ambiguous(&user.key()))
    {
        return None;
    }
    // A StatefulSet that is scaled down leaves its claims.
    if object.is_claim()
        && world
            .live
            .makers_of(&object)
            .any(|made| world.all.has(&made.maker.key()))
    {
        return None;
    }
    let meant = meant(world, need);
    let side = if was_there {
        // What a sync deletes is `pruned-while-needed`.
        let is_pruned = match lack {
            Lack::Object => world.changes.fate(&object) == Some(Fate::Deleted),
            Lack::Key(_, ref keys) => {
                !keys.is_empty()
                    && !is_controller
                    && world.live.has(&object)
                    && world.units[user.id].find(&object).is_some()
            }
        };
        (world.changes.commit.is_some() && !is_pruned && !world.may_be_made_by_unknown(&object))
            .then_some(Side::Provider)?
    } else if let Some(old) = near_earlier_need(world, user, &object, meant)
        .or_else(|| replaced_need(world, user, need, &object))
    {
        Side::Reference(old)
    } else {
        let is_sure = match lack {
            Lack::Object => meant.is_some_and(|name| is_unused(world, &object, name)),
            Lack::Key(..) => meant.is_some() || world.changes.commit.is_some(),
        };
        is_sure.then_some(Side::New)?
    };
    Some(BrokenReference {
        user,
        need,
        object,
        lack,
        side,
        meant,
    })
}

/// The name or the key that an unmet need was probably meant to have.
pub fn meant(world: &World, need: &Need) -> Option<&'static str> {
    match lack_in(&world.all, need)? {
        Lack::Object => meant_name(world, &need.fact.object()?),
        Lack::Key(key, keys) => nearest(&key, keys),
    }
}

/// Whether the controller that syncs its own unit cannot start without it.
pub fn is_vital_to_controller(world: &World, user: Entry<UnitId>, need: &Need) -> bool {
    need.confidence == Confidence::Certain
        && user.facts.runs(ArgoProgram::ApplicationController)
        && user.facts.starts_pods()
        && world.argo.manages_itself(user.id)
}

/// None if the catalog has what is needed, or may have it.
fn lack_in<Id: Copy>(catalog: &Catalog<Id>, need: &Need) -> Option<Lack> {
    let object = need.fact.object()?;
    if !catalog.provides(&object) {
        return Some(Lack::Object);
    }
    let Fact::HasKey(_, key) = need.fact else {
        return None;
    };
    let keys = catalog.keys_of(&object)?;
    (!keys.contains(key.as_str())).then_some(Lack::Key(key, keys))
}

/// The lack of an object that had the key written in it, and now has none at all.
fn emptied(world: &World, need: &Need) -> Option<Lack> {
    let Fact::HasKey(object, key) = need.fact else {
        return None;
    };
    let had_key = world.live.get(&object)?.resource.has_data_key(&key);
    let is_empty = !world.all.get(&object)?.resource.has_data()
        && !world.all.produces(&object)
        && !world.all.is_ambiguous(&object);
    (had_key && is_empty).then(|| Lack::Key(key, BTreeSet::new()))
}

fn is_given(world: &World, need: &Need) -> bool {
    need.fact
        .object()
        .is_some_and(|object| world.given.has(&object))
}

fn was_unmet_before(world: &World, need: &Need, object: &Key, lack: &Lack) -> bool {
    let before = world.live.references_to(object);
    match lack {
        Lack::Object => !before.is_empty(),
        Lack::Key(..) => before.iter().any(|(_, old)| old.fact == need.fact),
    }
}

/// A reference to the same name or the `meant` one that resolved and is gone. The user may have had another name or
/// namespace then, and the reference another kind.
fn near_earlier_need<'w>(
    world: &World<'w>,
    user: Entry<UnitId>,
    object: &Key,
    meant: Option<&str>,
) -> Option<&'w Need> {
    world.changes.commit?;
    let key = user.key();
    let was_user = |old: &Entry<()>| {
        old.key() == key
            || (!world.all.has(&old.key())
                && (old.key().name == key.name || old.key().namespace == key.namespace))
    };
    let is_slip_of =
        |was: Key| world.given.has(&was) && nearest(&object.name, [was.name.as_str()]).is_some();
    let is_near = |old: &&Need| {
        old.referred_object().is_some_and(|was| {
            was != *object
                && (was.name == object.name
                    || is_slip_of(was)
                    || Some(was.name_without_hash()) == meant)
        })
    };
    let earlier = world
        .live
        .of_kind(key.kind_key())
        .filter(was_user)
        .flat_map(|old| old.facts.needs());
    earlier.filter(is_near).find(|old| {
        (is_given(world, old) || lack_in(&world.live, old).is_none()) && !has_like(user, old)
    })
}

/// A reference of the same sort that the user had at the base revision, and has given up for none that resolves.
fn replaced_need<'w>(
    world: &World<'w>,
    user: Entry<UnitId>,
    need: &Need,
    object: &Key,
) -> Option<&'w Need> {
    world.changes.commit?;
    let old = world.live.get(&user.key())?;
    let is_alike = |other: &&Need| {
        other.via == need.via
            && other
                .referred_object()
                .is_some_and(|other| other.kind == object.kind)
    };
    let dropped: Vec<&Need> = old
        .facts
        .needs()
        .filter(is_alike)
        .filter(|old| lack_in(&world.live, old).is_none() && !has_like(user, old))
        .collect();
    let gained = user.facts.needs().filter(is_alike).filter(|new| {
        (is_given(world, new) || lack_in(&world.all, new).is_none()) && !has_like(old, new)
    });
    if dropped.len() <= gained.count() {
        return None;
    }
    let of_same_object = dropped
        .iter()
        .find(|old| old.fact.object() == Some(*object));
    of_same_object.or(dropped.first()).copied()
}

/// Whether the entry has this need, apart from the hash in the name of a generated object.
pub fn has_like<Id>(entry: Entry<Id>, need: &Need) -> bool {
    let is_like = |one: Key, other: Key| {
        Key {
            name: other.name,
            ..one
        } == other
            && one.name_without_hash() == other.name_without_hash()
    };
    entry
        .facts
        .needs()
        .any(|other| match (other.fact, need.fact) {
            (Fact::Exists(one), Fact::Exists(other)) => is_like(one, other),
            (Fact::HasKey(one, one_key), Fact::HasKey(other, other_key)) => {
                one_key == other_key && is_like(one, other)
            }
            (one, other) => one == other,
        })
}

/// The name of the object in the input that a missing one is probably a misspelling of, or was renamed to.
pub fn meant_name(world: &World, missing: &Key) -> Option<&'static str> {
    let names = world.all.names_beside(missing);
    // Numbered objects are no misspellings of one another.
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit() || c == '-', "");
    let is_numbered_twin = |name: &&str| {
        letters(name) == letters(&missing.name)
            && format!("{name}{}", missing.name).contains(|c: char| c.is_ascii_digit())
    };
    let written = names.iter().map(|&name| {
        Key {
            name: name.into(),
            ..*missing
        }
        .name_without_hash()
    });
    let near = nearest(
        &missing.name,
        written.filter(|name| missing.name != *name && !is_numbered_twin(name)),
    );
    if near.is_some() || !world.live.provides(missing) {
        return near;
    }
    let mut new_names = names.into_iter().filter(|&name| {
        !world.live.provides(&Key {
            name: name.into(),
            ..*missing
        })
    });
    new_names.next().filter(|_| new_names.next().is_none())
}

fn is_unused(world: &World, missing: &Key, name: &str) -> bool {
    world
        .all
        .references_to(&Key {
            name: name.into(),
            ..*missing
        })
        .is_empty()
}
