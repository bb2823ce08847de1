//! Whether a hazard that only a rebuild meets was there at the base revision, or comes with the commit.

use super::references::has_like;
use crate::argo::{Directives, Phase};
use crate::facts::Entry;
use crate::graph::MemberId;
use crate::kube::{Key, KindKey};
use crate::sync::{Cause, MemberNeed, ScheduledUnit, Stall};

pub fn introduces_stall(unit: ScheduledUnit, stall: &Stall) -> bool {
    let is_ambiguous = |waiter: &MemberNeed| unit.world.all.is_ambiguous(&unit.key(waiter.member));
    if unit.world.changes.commit.is_none() || stall.chain.iter().any(is_ambiguous) {
        return false;
    }
    if stall
        .chain
        .iter()
        .any(|&waiter| earlier_waiters(unit, waiter).is_empty())
    {
        return true;
    }
    let Cause::Late(supplier) = stall.cause else {
        return false;
    };
    let Some(supplied) = earlier_self(unit, unit.task(supplier)).map(step) else {
        return true;
    };
    let victim = stall.victim();
    let waiters = if unit.members.is_own(victim.member) {
        earlier_waiters(unit, victim)
    } else {
        Vec::from_iter(earlier_self(unit, unit.task(victim.member)))
    };
    waiters.into_iter().all(|waiter| step(waiter) >= supplied)
}

/// Whether the unit had no object of the kind that was validated beside its installer at the base revision.
pub fn introduces_kind(unit: ScheduledUnit, kind: KindKey, installer: MemberId) -> bool {
    let was_validated = |any: Entry<()>| {
        let old = unit
            .world
            .changes
            .held_before(unit.members.unit_id, &any.key());
        old.is_some_and(|old| !Directives::of(old.annotations()).options.skip_dry_run)
    };
    let had_user = unit.world.live.of_kind(kind).any(was_validated);
    unit.world.changes.commit.is_some() && !(had_user && unit.world.live.has(&unit.key(installer)))
}

/// The live objects of the waiter's kind that had its need. A hook often has a new name in each release.
fn earlier_waiters<'a>(unit: ScheduledUnit<'a>, waiter: MemberNeed) -> Vec<Entry<'a, ()>> {
    let member = &unit.members[waiter.member];
    let key = member.key();
    // A need that linking adds, such as for a webhook, is stated nowhere.
    let is_stated = has_like(member.entry(), waiter.need);
    let namesakes = unit
        .world
        .live
        .of_kind(key.kind_key())
        .filter(|old| old.key().namespace == key.namespace);
    namesakes
        .filter(|&old| !is_stated || has_like(old, waiter.need))
        .collect()
}

fn earlier_self(unit: ScheduledUnit<'_>, member: MemberId) -> Option<Entry<'_, ()>> {
    let key = unit.key(member);
    let is_same = |old: Key| {
        old.namespace == key.namespace && old.name_without_hash() == key.name_without_hash()
    };
    unit.world
        .live
        .of_kind(key.kind_key())
        .find(|old| is_same(old.key()))
}

fn step(old: Entry<()>) -> (Option<Phase>, i64) {
    (old.facts.directives.phase(), old.facts.directives.wave)
}
