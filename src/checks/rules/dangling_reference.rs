//! A reference that the commit breaks, on either of its sides.

use foldhash::HashSet;

use crate::changes::Fate;
use crate::checks::references::{self, BrokenReference, Lack, Side};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{Fact, wanted};
use crate::graph::{Member, MemberId};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::KindKey;
use crate::sync::ScheduledUnit;
use crate::text::listed;
use crate::world::World;
use crate::yaml::Node;

const MAX_LISTED_KEYS: usize = 8;

const LOCKOUT_EFFECT: &str = "The sync stops the running application controller, and the new one cannot start. No \
     controller is left to apply a fix.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    let mut findings = Vec::new();
    let mut seen = HashSet::default();
    for member in unit.members.own() {
        for need in member.facts.needs() {
            let Some(found) = references::broken(world, member.world_entry(), need) else {
                continue;
            };
            if !seen.insert((found.object, missing_key(&found))) {
                continue;
            }
            // The unit of the first user reports for all.
            let all = with_same_cause(world, &found);
            if all[0].user.id == unit.members.unit_id
                && let Some(first) = unit.members.find(&all[0].user.key())
            {
                findings.push(describe(unit, first, &all));
            }
        }
    }
    findings
}

fn missing_key(broken: &BrokenReference) -> Option<&'static str> {
    match broken.lack {
        Lack::Object => None,
        Lack::Key(key, _) => Some(key.as_str()),
    }
}

/// Never empty. Argo CD's controller comes first.
fn with_same_cause<'w>(world: &World<'w>, one: &BrokenReference<'w>) -> Vec<BrokenReference<'w>> {
    let references = world.all.references_to(&one.object).into_iter();
    let mut all: Vec<_> = references
        .filter_map(|(user, need)| references::broken(world, user, need))
        .filter(|other| missing_key(other) == missing_key(one))
        .collect();
    all.sort_by_key(|other| !references::is_vital_to_controller(world, other.user, other.need));
    all.dedup_by_key(|other| other.user.key());
    all
}

fn describe(unit: ScheduledUnit, member: MemberId, all: &[BrokenReference]) -> Finding {
    let world = unit.world;
    let first = &all[0];
    let object = first.object;
    let missing = match first.lack {
        Lack::Object => object.to_string(),
        Lack::Key(..) => target(first.need.fact),
    };
    let message = format!("{} needs {missing}, {}", first.user.key(), problem(first));
    // A name that is like none in the input may have been made by hand.
    let is_certain = first.lack != Lack::Object
        || (first.meant.is_some() && !matches!(first.side, Side::Provider));
    let is_lockout = is_certain
        && references::is_vital_to_controller(world, first.user, first.need)
        && unit.interrupts(member, ArgoProgram::ApplicationController);

    let finding = match doubt(world, first) {
        Some(doubt) => Finding::new(Rule::DanglingReference, mention(first), message)
            .confidence(Confidence::Possible)
            .effect(doubt),
        None if is_lockout => {
            Finding::new(Rule::ControllerLockout, mention(first), message).effect(LOCKOUT_EFFECT)
        }
        None => {
            let confidence = Confidence::certain_if(is_broken_by_commit(world, first));
            Finding::new(Rule::DanglingReference, mention(first), message)
                .confidence(confidence)
                .effect(effect(first))
        }
    };
    let provider = match (world.all.get(&object), world.live.get(&object)) {
        (Some(new), _) => Mention::whole(new.resource, "lacks the key"),
        (None, Some(old)) => Mention::whole(old.resource, "was here"),
        (None, None) => Mention::absent(object),
    };
    finding
        .help(help(first))
        .related([provider])
        .related(all[1..].iter().map(|other| mention(other).only_listed()))
}

fn problem(broken: &BrokenReference) -> String {
    let old = match (broken.side, &broken.lack) {
        (Side::Provider, Lack::Object) => {
            return "which this commit removes from the repository".into();
        }
        (Side::Provider, Lack::Key(..)) => return "and this commit removes that key".into(),
        (Side::New, _) => return "which does not exist".into(),
        (Side::Reference(old), _) => old.fact,
    };
    let new = broken.object;
    match old.object() {
        Some(was) if was.kind == new.kind && was.namespace != new.namespace => format!(
            "which is in the namespace `{}` and not in `{}`",
            was.namespace, new.namespace
        ),
        _ => format!(
            "which does not exist; before this commit the reference was to {}",
            target(old)
        ),
    }
}

fn target(fact: Fact) -> String {
    match fact {
        Fact::HasKey(object, key) => format!("key `{key}` of {object}"),
        other => other
            .object()
            .map(|object| object.to_string())
            .unwrap_or_default(),
    }
}

/// Why the reference may work all the same.
fn doubt(world: &World, broken: &BrokenReference) -> Option<&'static str> {
    let is_kept = world.changes.fate(&broken.object) == Some(Fate::Kept);
    let has_new_skip = world
        .changes
        .commit
        .is_some_and(|commit| commit.has_new_skip);
    let is_near_unread = world.may_be_unread_for(broken.user.id, &broken.object);
    if broken.lack != Lack::Object {
        None
    } else if is_kept {
        Some("It is not pruned, so it stays in this cluster. A new cluster would lack it.")
    } else if broken.meant.is_none() && (has_new_skip || is_near_unread) {
        Some("A source that was not read may provide it.")
    } else {
        None
    }
}

/// Whether a required reference resolved at the base, and nothing unread could meet it now. An object that leaves the
/// repository without being deleted stays in this cluster.
fn is_broken_by_commit(world: &World, broken: &BrokenReference) -> bool {
    let may_be_unread = world.may_be_unread_for(broken.user.id, &broken.object);
    let may_be_met = broken.lack == Lack::Object
        && (may_be_unread || !matches!(broken.side, Side::Reference(_)));
    world.changes.commit.is_some() && broken.need.confidence == Confidence::Certain && !may_be_met
}

fn effect(broken: &BrokenReference) -> &'static str {
    match (broken.side, &broken.lack) {
        (Side::Provider, Lack::Object) => {
            "Nothing in the repository provides it any more. Once it is deleted, and on a new \
             cluster, what needs it fails."
        }
        _ if broken.user.pod().is_some() => {
            "Its next pod cannot start, so a sync that waits for it hangs."
        }
        _ => "It cannot do its work, and a sync that waits for it hangs or fails.",
    }
}

fn help(broken: &BrokenReference) -> String {
    let suggestion = broken
        .meant
        .map(|meant| format!("Did you mean `{meant}`? "))
        .unwrap_or_default();
    match (&broken.lack, broken.side) {
        (Lack::Key(_, keys), _) if keys.is_empty() => {
            "Keep the key, or remove the reference.".into()
        }
        (Lack::Key(_, keys), _) => format!(
            "{suggestion}Its keys are {}.",
            listed(keys.iter().map(|key| format!("`{key}`")), MAX_LISTED_KEYS)
        ),
        (_, Side::Provider) => {
            format!("{suggestion}Keep it, or change what refers to it in the same commit.")
        }
        _ if broken.meant.is_some() => suggestion.trim_end().into(),
        _ => "Correct the name, or add the resource. If it is created outside the repository, \
             create it before you sync, and list this finding under `ignore` in .wavelint.yaml."
            .into(),
    }
}

/// The user, shown at the word that is wrong.
fn mention(broken: &BrokenReference) -> Mention {
    let name_offset = broken.need.offset();
    let key = missing_key(broken)
        .and_then(|key| key_field(broken.user.resource.root(), name_offset, key));
    Mention::at_offset(
        broken.user.resource,
        key.map_or(name_offset, Node::offset),
        wanted(broken.need),
    )
}

/// The `key` beside the name at `name_offset`, or among the `items` there.
fn key_field<'d>(node: Node<'d>, name_offset: usize, key: &str) -> Option<Node<'d>> {
    if node
        .entries()
        .any(|(_, value)| value.is_string() && value.offset() == name_offset)
    {
        let holders = std::iter::once(node).chain(node.get("items").items());
        return holders
            .map(|holder| holder.get("key"))
            .find(|field| field.is(key));
    }
    let mut below = node.entries().map(|(_, value)| value).chain(node.items());
    below.find_map(|inner| key_field(inner, name_offset, key))
}

/// Objects whose CRD the commit drops.
pub fn check_kinds(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    let Some(commit) = world.changes.commit else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    let mut seen = HashSet::default();
    for member in unit.members.own() {
        let kind = member.key().kind_key();
        if seen.insert(kind)
            && world
                .all
                .of_kind(kind)
                .next()
                .is_some_and(|first| first.id == member.unit)
            && let Some(finding) = of_dropped_kind(world, member, kind)
        {
            findings.push(finding.confidence(Confidence::likely_if(!commit.has_new_skip)));
        }
    }
    findings
}

fn of_dropped_kind(world: &World, user: &Member, kind: KindKey) -> Option<Finding> {
    let crd = world.live.definitions(kind).next()?;
    if world.supply(Fact::KindServed(kind)).is_known() {
        return None;
    }
    let subject = Mention::at(user.resource, user.resource.at("kind"), "needs its CRD");
    let message = format!(
        "{} needs {}, which this commit removes from the repository",
        user.key(),
        crd.key()
    );
    let others = world
        .all
        .of_kind(kind)
        .filter(|other| other.key() != user.key());
    let finding = Finding::new(Rule::DanglingReference, subject, message)
        .effect(
            "On a new cluster the sync fails. If the CRD is deleted from this cluster, all \
             resources of its kind are deleted with it.",
        )
        .help(
            "Keep the CRD, or remove these resources first. If something else installs it \
             now, list its group under provided.api-groups in .wavelint.yaml.",
        )
        .related([Mention::whole(crd.resource, "was here")])
        .related(others.map(|other| Mention::listed(other.resource)));
    Some(finding)
}
