//! Objects of a kind that only the same sync installs, which Argo CD refuses before the first step.

use indexmap::IndexMap;

use crate::argo::application::is_application;
use crate::argo::{Storage, Version, annotation};
use crate::checks::grade::When;
use crate::checks::phrases::providing;
use crate::checks::{Finding, Mention, Order, Repair, Rule, new_hazards};
use crate::confidence::Confidence;
use crate::facts::{Fact, Topic};
use crate::graph::{Member, MemberId, Members};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::KindKey;
use crate::sync::ScheduledUnit;
use crate::world::{Supply, Way};

const SKIP_DRY_RUN: &str = "SkipDryRunOnMissingResource=true";

const EFFECT: &str = "Argo CD checks that the cluster knows every kind before the first wave, so each sync fails \
     with nothing applied. Sync waves and retries do not help.";

/// What a kind is not served without.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Installer<'a> {
    source: InstallerSource<'a>,
    /// It is only likely for a stand-in, and for a package with only one sign that the kind is among its own.
    confidence: Confidence,
    when: When,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum InstallerSource<'a> {
    Member(MemberId),
    /// What messages call a source of the unit that was not read, and whose controller registers the CRD.
    StandIn(&'a str),
}

/// The unit's own members whose kinds Argo CD validates before the first step.
fn validated(members: &Members) -> IndexMap<KindKey, Vec<MemberId>> {
    let mut by_kind: IndexMap<KindKey, Vec<MemberId>> = IndexMap::new();
    for member in members.own() {
        if member.key().group.contains('.')
            && !member.resource.awaits_its_api
            && !members.skips_dry_run(member.id)
        {
            by_kind
                .entry(member.key().kind_key())
                .or_default()
                .push(member.id);
        }
    }
    by_kind
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut by_installer: IndexMap<Installer, Vec<MemberId>> = IndexMap::new();
    for (kind, users) in validated(unit.members) {
        if let Some(mut installer) = installer(unit, kind, users[0]) {
            if unit.world.knowledge.comes_before_argo(kind) {
                installer.confidence = Confidence::Possible;
            }
            by_installer.entry(installer).or_default().extend(users);
        }
    }
    let groups = by_installer.into_iter();
    groups
        .map(|(installer, users)| describe(unit, installer, &users))
        .collect()
}

/// None if the kind is served without this sync, or if Argo CD finds its CRD among the unit's own resources.
fn installer<'a>(unit: ScheduledUnit<'a>, kind: KindKey, user: MemberId) -> Option<Installer<'a>> {
    let ScheduledUnit { world, members, .. } = unit;
    let mut own_stand_in = None;
    let mut has_other_supply = false;
    for supply in world
        .supplies(Fact::KindServed(kind))
        .take_while(|supply| supply.is_known())
    {
        match supply {
            Supply::Given => return None,
            Supply::Unit(crd, Way::Written) if crd.id == members.unit_id => return None,
            Supply::Unit(_, Way::Made(_)) => {}
            Supply::StandIn(own) if own.registers_crds && own.unit == members.unit.name => {
                own_stand_in = own_stand_in.or(Some(own))
            }
            _ => has_other_supply = true,
        }
    }
    let is_live = world.live.definitions(kind).next().is_some() || world.live.has_kind(kind);
    let may_be_unread = world.may_define_unread(members.unit_id, kind);
    if let Some(stand_in) = own_stand_in.filter(|_| !has_other_supply && !may_be_unread) {
        let when = if is_live {
            When::OnEmptyCluster
        } else {
            When::Always
        };
        return Some(Installer {
            source: InstallerSource::StandIn(&stand_in.source),
            confidence: Confidence::Likely,
            when,
        });
    }
    let (member, mut confidence) = likeliest_installer(unit, kind, user)?;
    // Whatever else the unit has, it would hardly hold the CRD and also an Application that installs it.
    if members.is_defined_elsewhere(kind)
        || (may_be_unread && !is_application(&unit.key(unit.task(member))))
    {
        return None;
    }
    if may_be_unread {
        confidence = Confidence::Likely;
    }
    let when = if is_live || world.live.has(&unit.key(member)) {
        When::on_empty_cluster(new_hazards::introduces_kind(unit, kind, member))
    } else {
        When::Always
    };
    Some(Installer {
        source: InstallerSource::Member(member),
        confidence,
        when,
    })
}

fn likeliest_installer(
    unit: ScheduledUnit,
    kind: KindKey,
    user: MemberId,
) -> Option<(MemberId, Confidence)> {
    let catalog = &unit.members.catalog;
    let definitions = catalog.definitions(kind).map(|crd| crd.id);
    let installers = catalog.installers(kind, unit.world.knowledge);
    let makers = catalog
        .sure_installers(kind)
        .filter(|made| !made.product.is_assumed)
        .map(|made| made.maker.id);
    if let Some(member) = definitions.chain(makers).next() {
        return Some((member, Confidence::Certain));
    }
    // A package's kinds are in no manifest. Its name is one sign of them, and an earlier wave is another.
    let is_earlier = |package: MemberId| unit.schedule.is_in_earlier_step(package, user);
    if let Some(by_name) = installers.first() {
        let member = by_name.maker.id;
        return Some((
            member,
            Confidence::certain_if(is_earlier(member) && !by_name.product.is_assumed),
        ));
    }
    let mut packages = catalog
        .packages(kind.cluster)
        .filter(|made| !made.product.is_assumed)
        .map(|made| made.maker.id);
    let member = registrar(unit, user)
        .or_else(|| {
            packages
                .find(|&package| is_earlier(package) && may_install(unit.members, package, kind))
        })
        .or_else(|| activator(unit, user))?;
    Some((member, Confidence::Likely))
}

/// The operator of the user's kind, if it may create CRDs and so probably registers its own when it starts.
fn registrar(unit: ScheduledUnit, user: MemberId) -> Option<MemberId> {
    let catalog = &unit.members.catalog;
    let key = unit.key(user);
    // Among those are the network plugins, which run before Argo CD does.
    if unit.world.knowledge.is_shared_group(&key.group)
        || unit.world.knowledge.is_widespread_group(&key.group)
    {
        return None;
    }
    Some(catalog.registrar(&key)?.id)
}

/// An earlier resource of the same product, if the author takes the product's other kinds to appear only after it.
fn activator(unit: ScheduledUnit, user: MemberId) -> Option<MemberId> {
    let (world, key) = (unit.world, unit.key(user));
    let domain = |group: &'static str| {
        group
            .split_once('.')
            .map(|(_, rest)| rest)
            .filter(|rest| rest.contains('.'))
            .unwrap_or(group)
    };
    let product = domain(key.group.as_str());
    // Those have the kinds of many products.
    if matches!(
        product,
        "k8s.io" | "x-k8s.io" | "openshift.io" | "coreos.com"
    ) || world.knowledge.is_widespread_group(&key.group)
    {
        return None;
    }
    let is_unsupplied = |member: &&Member| {
        !world
            .supply(Fact::KindServed(member.key().kind_key()))
            .is_known()
    };
    let relatives: Vec<&Member> = unit
        .members
        .own()
        .filter(|member| domain(member.key().group.as_str()) == product)
        .collect();
    let first = relatives.iter().find(|member| {
        member.key().group != key.group && unit.schedule.is_in_earlier_step(member.id, user)
    })?;
    let later = relatives
        .iter()
        .copied()
        .filter(|member| unit.schedule.is_in_earlier_step(first.id, member.id))
        .filter(is_unsupplied);
    let (skipping, validated): (Vec<_>, Vec<_>) =
        later.partition(|member| unit.members.skips_dry_run(member.id));
    (!skipping.is_empty() && matches!(validated[..], [only] if only.id == user)).then_some(first.id)
}

/// Whether a package whose name does not fit the kind may still be there for it.
fn may_install(members: &Members, package: MemberId, kind: KindKey) -> bool {
    let knowledge = members.world.knowledge;
    let fits_another_kind = || {
        let kinds = members.own().map(|member| member.key().kind_key());
        let mut installers = kinds.flat_map(|other| members.catalog.installers(other, knowledge));
        installers.any(|made| made.maker.id == package)
    };
    members.is_own(package) && !knowledge.is_widespread_group(&kind.group) && !fits_another_kind()
}

fn describe(unit: ScheduledUnit, installer: Installer, users: &[MemberId]) -> Finding {
    let first = unit.resource(users[0]);
    let start = |message| {
        let subject = Mention::at(
            first,
            first.at("kind"),
            "not a known kind when the sync starts",
        );
        Finding::new(Rule::KindNotServed, subject, message)
            .confidence(installer.confidence)
            .when(installer.when)
            .effect(format!("{}{EFFECT}", installer.when.condition()))
    };
    let others = users[1..]
        .iter()
        .map(|&user| Mention::listed(unit.resource(user)));
    let member = match installer.source {
        InstallerSource::Member(member) => member,
        InstallerSource::StandIn(source) => {
            let message = format!(
                "{} needs a CRD that the controller from {source} creates only once it is running",
                first.key
            );
            let help = format!(
                "Add `{}: {SKIP_DRY_RUN}` to it, and put it in a later wave than the controller.",
                annotation::OPTIONS
            );
            return start(message).help(help).related(others);
        }
    };
    let source = unit.key(unit.task(member));
    let doubt = if installer.confidence == Confidence::Certain {
        ""
    } else {
        " probably"
    };
    let finding = start(format!(
        "{} needs a CRD that is{doubt} installed only by {source}, in the same sync",
        first.key
    ))
    .help(format!(
        "Add `{}: SkipDryRunOnMissingResource=true` to it, and keep it in a later wave than \
             {source}.",
        annotation::OPTIONS
    ))
    .related([providing(unit, member, Topic::Kind(first.key.kind_key()))])
    .related(others)
    .repairs(
        users
            .iter()
            .map(|&user| Repair::options(&unit.members[user], &[SKIP_DRY_RUN])),
    )
    .orders(
        users
            .iter()
            .filter_map(|&user| Order::between(unit, member, user, true)),
    );
    // The objects of a chart have no file that could be annotated.
    let version = unit
        .world
        .argo
        .known_version(ArgoProgram::ApplicationController, unit.members.unit_id);
    let is_chart = matches!(unit.members.unit.storage, Storage::Chart | Storage::Remote);
    let is_ordered = users
        .iter()
        .all(|&user| unit.schedule.is_in_earlier_step(member, user));
    if is_chart && is_ordered && version.is_some_and(Version::inherits_skip_dry_run) {
        return finding.application_option(unit.members.unit_id, SKIP_DRY_RUN);
    }
    finding
}
