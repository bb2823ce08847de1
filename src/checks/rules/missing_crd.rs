//! A kind that is left out of the CRDs that the repository keeps for its API group.

use indexmap::IndexMap;

use crate::argo::{StandIn, UnitId};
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
        } else if let Some(chart) = withholder(world, kind, users[0].id) {
            findings.push(describe_withheld(&users, chart));
        } else if is_first_use(world, kind, users[0].id) {
            findings.push(describe_first_use(&users));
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

/// The well-known chart that would install the kind, if its CRDs are turned off and nothing takes their place.
fn withholder<'w>(world: &World<'w>, kind: KindKey, user: UnitId) -> Option<&'w StandIn> {
    let chart = world.stand_ins.sources.iter().find(|chart| {
        chart.cluster == kind.cluster
            && chart.owner.is_some()
            && chart.withheld_groups.contains(&kind.group)
    })?;
    let may_replace = |supply| match supply {
        Supply::MaybeUnread(unit) => unit.name != chart.unit,
        _ => true,
    };
    let is_synced = world.units[user].kind.owner().is_some();
    (is_synced
        && !world.supplies(Fact::KindServed(kind)).any(may_replace)
        && world.live.definitions(kind).next().is_none())
    .then_some(chart)
}

fn describe_withheld(users: &Entries, chart: &StandIn) -> Finding {
    let first = users[0].resource;
    let message = format!(
        "{} needs a CRD that {} leaves out with these values",
        first.key, chart.source
    );
    Finding::new(Rule::MissingCrd, Mention::at(first, first.at("kind"), "no CRD defines this kind"), message)
        .effect("Unless something outside the repository installs that CRD, the sync fails on every attempt.")
        .help("Turn the chart's CRDs on, or list the group under provided.api-groups in .wavelint.yaml.")
        .related(chart.owner.iter().map(|owner| Mention::object(owner, owner.name_offset(), "installs no CRDs")))
        .related(users[1..].iter().map(|other| Mention::listed(other.resource)))
}

/// Whether the commit starts to use an API group that nothing installs, and that nothing in the cluster is known to use.
fn is_first_use(world: &World, kind: KindKey, user: UnitId) -> bool {
    world.changes.commit.is_some()
        && world.units[user].kind.owner().is_some()
        && !world.is_openshift
        && matches!(world.supply(Fact::KindServed(kind)), Supply::Nothing)
        && world.all.packages(kind.cluster).next().is_none()
        && !world
            .live
            .entries()
            .any(|old| old.key().group == kind.group)
}

fn describe_first_use(users: &Entries) -> Finding {
    let first = users[0].resource;
    let message = format!(
        "{} is the first use of `{}`, and nothing in the repository installs that API",
        first.key, first.key.group
    );
    Finding::new(Rule::MissingCrd, Mention::at(first, first.at("kind"), "no CRD defines this kind"), message)
        .effect("Unless the cluster has that CRD from elsewhere, the sync fails on every attempt.")
        .help("Install its operator first, or list the group under provided.api-groups in .wavelint.yaml.")
        .related(users[1..].iter().map(|other| Mention::listed(other.resource)))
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
