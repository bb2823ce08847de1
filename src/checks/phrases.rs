//! The phrases and mentions that several rules share.

use super::finding::Mention;
use crate::argo::Phase;
use crate::facts::{Fact, Need, Topic, wanted};
use crate::graph::MemberId;
use crate::sync::{MemberNeed, ScheduledUnit};

/// "wave 1" or "PreSync wave 0". For a member of a child Application, that Application and its wave.
pub fn when(unit: ScheduledUnit, member: MemberId) -> String {
    let step = unit.step(member);
    let place = if !unit.members.unit.kind.is_synced() {
        format!("step {}", step.wave)
    } else if step.phase == Phase::Sync {
        format!("wave {}", step.wave)
    } else if step.wave == 0 {
        step.phase.to_string()
    } else {
        format!("{} wave {}", step.phase, step.wave)
    };
    if unit.members[member].is_task() {
        place
    } else {
        format!("{}, {place}", unit.key(unit.task(member)))
    }
}

/// A member, shown at its name with its wave and what happens to it there.
pub fn in_its_step(unit: ScheduledUnit, member: MemberId, event: &str) -> Mention {
    Mention::whole(
        unit.resource(member),
        format!("{}: {event}", when(unit, member)),
    )
}

/// A member, shown where it states its need.
pub fn needing(unit: ScheduledUnit, MemberNeed { member, need }: MemberNeed) -> Mention {
    let label = format!("{}: {}", when(unit, member), wanted(need));
    Mention::at_offset(unit.resource(member), need.offset(), label)
}

/// A member that the same cause affects. It is only listed.
pub fn also_needing(unit: ScheduledUnit, MemberNeed { member, need }: MemberNeed) -> Mention {
    Mention::at_offset(unit.resource(member), need.offset(), "").only_listed()
}

/// The object that a need is about, where that is another object.
pub fn needed(unit: ScheduledUnit, need: &Need) -> Option<Mention> {
    if matches!(need.fact, Fact::ReachesApi(_)) {
        return None;
    }
    let key = need.fact.object()?;
    Some(match unit.members.catalog.get(&key) {
        Some(entry) => Mention::listed(entry.resource),
        None => Mention::absent(key),
    })
}

/// A member, shown where it provides `topic`: by being it, or by making it.
pub fn providing(unit: ScheduledUnit, member: MemberId, topic: Topic) -> Mention {
    let resource = unit.resource(member);
    let mut products = unit.members[member].facts.products();
    if topic != Topic::Object(resource.key)
        && let Some(product) = products.find(|product| could_be(product.fact.topic(), topic))
    {
        let deed = if product.is_assumed {
            "assumed to install this; its source was not read".into()
        } else {
            format!("{} at run time", making(product.fact))
        };
        let label = format!("{}: {deed}", when(unit, member));
        return Mention::at_offset(resource, product.offset, label);
    }
    in_its_step(unit, member, &format!("{} is applied", resource.key))
}

/// Whether a product may be the wanted thing. It may be made in many namespaces, and a package may install anything.
fn could_be(made: Topic, wanted: Topic) -> bool {
    match (made, wanted) {
        (Topic::Packages(_), Topic::Kind(_)) => true,
        (Topic::Object(made), Topic::Object(wanted)) => {
            made.kind == wanted.kind && made.name == wanted.name
        }
        _ => made == wanted,
    }
}

fn making(product: Fact) -> &'static str {
    match product {
        Fact::Consumed(_) => "mounts the PersistentVolumeClaim",
        Fact::SetUp(_) => "sets it up",
        Fact::Migrated(_) => "runs the migrations",
        Fact::Trusted(_) => "writes the webhook's CA bundle",
        Fact::KindServed(_) | Fact::PackageInstalled(_) => "installs the CRD",
        Fact::Filled(_) => "fills in its data",
        _ => "creates it",
    }
}
