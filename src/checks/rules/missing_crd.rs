//! A kind that is left out of the CRDs that the repository keeps for its API group.

use indexmap::IndexMap;

use crate::argo::UnitId;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{Entry, Fact};
use crate::kube::{KindKey, crd};
use crate::text::counted;
use crate::world::{Supply, World};

/// One CRD alone may be there for a purpose of its own, such as letting charts install their monitors early.
const FEWEST_CRDS: usize = 2;

type Entries<'w> = Vec<Entry<'w, UnitId>>;

pub fn check(world: &World) -> Vec<Finding> {
    let mut crds_by_group: IndexMap<_, Entries> = IndexMap::new();
    let mut users_by_kind: IndexMap<KindKey, Entries> = IndexMap::new();
    for entry in world.all.entries() {
        let key = entry.key();
        if key.is_crd() {
            let kind = crd::defined_kind(entry.resource, key.cluster);
            crds_by_group
                .entry((kind.cluster, kind.group))
                .or_default()
                .push(entry);
        } else if key.group.contains('.') && !entry.resource.awaits_its_api {
            users_by_kind.entry(key.kind_key()).or_default().push(entry);
        }
    }

    let mut findings = Vec::new();
    for (kind, users) in users_by_kind {
        let related = crds_by_group.iter().filter(|((cluster, group), _)| {
            *cluster == kind.cluster && is_related(group, &kind.group)
        });
        let mut crds: Entries = related.flat_map(|(_, crds)| crds.clone()).collect();
        crds.retain(|crd| world.meet(crd.id, users[0].id));
        if crds.len() >= FEWEST_CRDS
            && !may_come_from_elsewhere(world, kind, crds[0].id, users[0].id)
        {
            findings.push(describe(&users, &crds));
        }
    }
    findings
}

/// Whether it is the group of the CRDs, or one below it.
fn is_related(of_crds: &str, group: &str) -> bool {
    group
        .strip_suffix(of_crds)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn may_come_from_elsewhere(world: &World, kind: KindKey, holder: UnitId, user: UnitId) -> bool {
    let is_enough = |supply| match supply {
        // A repository nearly always has some source that was not read, so only one with a fitting name counts.
        Supply::MaybeUnread(unit) => {
            world
                .knowledge
                .package_fits(&unit.name, &kind.group, &kind.kind)
        }
        _ => true,
    };
    world.supplies(Fact::KindServed(kind)).any(is_enough)
        || world.knowledge.is_shared_group(&kind.group)
        || world.live.definitions(kind).next().is_some()
        || [holder, user]
            .iter()
            .any(|&unit| world.may_define_unread(unit, kind))
}

fn describe(users: &Entries, crds: &Entries) -> Finding {
    let first = users[0].resource;
    let subject = Mention::at(first, first.at("kind"), "no CRD defines this kind");
    let message = format!(
        "the repository has no CRD for {}, although it has {} for {}",
        first.key,
        counted(crds.len(), "other CRD"),
        crds[0].resource.at("spec.group").str()
    );
    Finding::new(Rule::MissingCrd, subject, message)
        .effect(
            "Unless something outside the repository installs that CRD, the sync fails on every \
             attempt.",
        )
        .help(format!(
            "Add the CRD of {} beside the others, or check the spelling of the kind. If it \
             is installed from outside the repository, list `{}` under provided.api-groups \
             in .wavelint.yaml.",
            first.key.kind, first.key.group
        ))
        .related([Mention::listed(crds[0].resource)])
        .related(
            users[1..]
                .iter()
                .map(|other| Mention::listed(other.resource)),
        )
}
