//! What pods refer to and nothing in the input provides. Each case goes to one of three rules.

use indexmap::IndexMap;

use super::finding::Finding;
use super::phrases::{also_needing, needed, needing};
use super::references;
use super::rule::Rule;
use crate::argo::install::is_labelled_as_argo;
use crate::confidence::Confidence;
use crate::facts::{Fact, Via};
use crate::graph::Members;
use crate::kube::{Key, Name};
use crate::sync::{MemberNeed, ScheduledUnit};
use crate::world::Supply;

/// An object or a key that is referred to and not there.
pub struct Unprovided<'a> {
    pub object: Key,
    /// The key that is missing, if the object itself is there.
    key: Option<Name>,
    /// Never empty. Argo CD's own pods come first.
    users: Vec<MemberNeed<'a>>,
}

/// What it means that something is not provided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Explanation {
    /// It is a Secret that Argo CD's own pods cannot start without.
    StopsArgo,
    /// The live object has the key, so this release removes it.
    KeyRemoved,
    FromOutside,
}

impl Unprovided<'_> {
    /// The help for a name or a key that looks misspelt.
    pub fn correction(&self, unit: ScheduledUnit) -> Option<String> {
        let meant = references::meant(unit.world, self.users[0].need)?;
        Some(format!("Did you mean `{meant}`?"))
    }

    /// The start of a finding, to which the rule adds its effect and help.
    pub fn finding(&self, unit: ScheduledUnit, rule: Rule) -> Finding {
        let first = self.users[0];
        let user = unit.key(first.member);
        let object = self.object;
        let message = match self.key {
            Some(key) => format!(
                "{user} needs key `{key}` of {object}, which has other keys but not that one"
            ),
            None => format!(
                "{user} needs {object}, which is not provided by the manifests that were read"
            ),
        };
        Finding::new(rule, needing(unit, first), message)
            .related(needed(unit, first.need))
            .related(
                self.users[1..]
                    .iter()
                    .map(|&waiter| also_needing(unit, waiter)),
            )
    }
}

/// Everything unprovided that has this explanation.
pub fn find(unit: ScheduledUnit, wanted: Explanation) -> Vec<Unprovided> {
    let mut found = Vec::new();
    for ((object, key), mut users) in users_by_missing_thing(unit) {
        users.retain(|waiter| {
            references::broken(
                unit.world,
                unit.members[waiter.member].world_entry(),
                waiter.need,
            )
            .is_none()
        });
        if users.is_empty() {
            continue;
        }
        users.dedup_by_key(|waiter| waiter.member);
        users.sort_by_cached_key(|&waiter| !stops_argo(unit.members, waiter, object));
        let is_live_key = |key: Name| {
            unit.world
                .live
                .get(&object)
                .is_some_and(|live| live.resource.has_data_key(&key))
        };
        let explanation = if stops_argo(unit.members, users[0], object) {
            Explanation::StopsArgo
        } else if key.is_some_and(is_live_key) {
            Explanation::KeyRemoved
        } else {
            Explanation::FromOutside
        };
        if explanation == wanted {
            found.push(Unprovided { object, key, users });
        }
    }
    found
}

/// The members that refer to each missing object, or to each missing key of an object.
type Users<'a> = IndexMap<(Key, Option<Name>), Vec<MemberNeed<'a>>, foldhash::fast::RandomState>;

fn users_by_missing_thing(unit: ScheduledUnit) -> Users {
    let world = unit.world;
    let mut users = Users::default();
    for &(member, need) in &unit.graph.unprovided {
        let is_reference = matches!(
            need.via,
            Via::Env | Via::Volume | Via::PullSecret | Via::PodSpec
        );
        if is_reference
            && need.confidence >= Confidence::Likely
            && let Some(object) = need.fact.present_object()
            && !unit.members.unit.is_partial
            && matches!(world.supply(Fact::Exists(object)), Supply::Nothing)
        {
            users
                .entry((object, None))
                .or_default()
                .push(MemberNeed { member, need });
        }
    }
    for member in unit.members.own() {
        for need in member.facts.needs() {
            if let Fact::HasKey(object, key) = need.fact
                && lacks_key(unit.members, &object, key)
            {
                users
                    .entry((object, Some(key)))
                    .or_default()
                    .push(MemberNeed {
                        member: member.id,
                        need,
                    });
            }
        }
    }
    users
}

/// Whether the object is written or made with known keys, and this is none of them.
fn lacks_key(members: &Members, object: &Key, key: Name) -> bool {
    // An object in a dump may have got more keys from elsewhere.
    let is_dumped = members
        .world
        .live
        .get(object)
        .is_some_and(|live| live.resource.is_dumped());
    let keys = members
        .catalog
        .provides(object)
        .then(|| members.catalog.keys_of(object));
    keys.flatten()
        .is_some_and(|keys| !keys.contains(key.as_str()))
        && !is_dumped
        && !members.world.given.has(object)
}

fn stops_argo(members: &Members, MemberNeed { member, need }: MemberNeed, object: Key) -> bool {
    let member = &members[member];
    // A source that was not read may hold the Secret.
    if object.kind != "Secret" || need.confidence != Confidence::Certain || members.unit.is_partial
    {
        return false;
    }
    let is_argo = member.facts.argo_container.is_some()
        || (members.manages_itself && is_labelled_as_argo(member.resource));
    is_argo && member.facts.starts_pods()
}
