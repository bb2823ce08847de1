//! The phrases and mentions that several rules share.

use super::finding::Mention;
use crate::argo::Phase;
use crate::graph::{Fact, MemberId, Need, Topic, Via};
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

/// A need as the end of a sentence: "needs key `auth` of Secret/argocd-redis".
pub fn wanted(need: &Need) -> String {
    let is_command = need.via == Via::Command;
    match need.fact {
        Fact::Exists(key) if need.via == Via::PullSecret => format!("pulls its image with {key}"),
        Fact::Exists(key) if is_command => format!("waits for {key}"),
        Fact::Exists(key) | Fact::Filled(key) | Fact::Trusted(key) => format!("needs {key}"),
        Fact::HasKey(key, name) => format!("needs key `{name}` of {key}"),
        Fact::Serving(key) if is_command => format!("waits for {key} to respond"),
        Fact::Serving(key) if need.via == Via::Probe => {
            format!("is not ready until {key} responds")
        }
        Fact::Serving(key) => format!("needs {key} to respond"),
        Fact::Ready(key) if is_command && key.is_job() => format!("waits for {key} to complete"),
        Fact::Ready(key) if is_command => format!("waits for {key} to be ready"),
        Fact::Ready(key) => format!("needs {key} to be ready"),
        Fact::Consumed(_) => "is bound only once a pod mounts it".into(),
        Fact::Admits(key) => format!("must be admitted by {key}"),
        Fact::HasRole(account) => format!("needs the permissions of {account}"),
        Fact::Permitted(_, access) => format!("needs permission to {access}"),
        Fact::Reaches(service) => format!("needs to reach {service}"),
        Fact::ReachesApi(_) => "needs to reach the API server".into(),
        Fact::KindServed(kind) if need.via == Via::Source => {
            format!("installs a {} and so needs its CRD", kind.kind)
        }
        Fact::KindServed(kind) => format!("needs the CRD of {}.{}", kind.kind, kind.group),
        Fact::PackageInstalled(package) => format!("needs the package {}", package.name),
        Fact::ControllerRunning(controller) => format!("needs its controller, {}", controller.name),
        Fact::SelectionReady(selection) => {
            format!(
                "waits for a {} with the labels `{}`",
                selection.kind.kind, selection.selector
            )
        }
        Fact::SetUp(server) => format!("is not ready until {} has been set up", server.program),
        Fact::Migrated(_) => "waits for database migrations".into(),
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
