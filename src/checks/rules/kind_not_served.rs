//! Objects of a kind that only the same sync installs, which Argo CD refuses before the first step.

use indexmap::IndexMap;

use crate::argo::application::is_application;
use crate::argo::{StandIn, Storage, Version, annotation};
use crate::checks::phrases::providing;
use crate::checks::{Finding, Mention, Order, Repair, Rule, Severity, new_hazards};
use crate::graph::{MemberId, Members, Topic};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::KindKey;
use crate::sync::ScheduledUnit;

const SKIP_DRY_RUN: &str = "SkipDryRunOnMissingResource=true";

const EFFECT: &str = "Argo CD checks that the cluster knows every kind before the first wave, so each sync fails \
     with nothing applied. Sync waves and retries do not help.";

/// The member without which a kind is not served.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Installer {
    member: MemberId,
    evidence: InstallerEvidence,
}

/// How sure it is that the kind is not served without its installer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum InstallerEvidence {
    Sure,
    /// The installer is a stand-in, or a package with only one sign that the kind is among its own.
    Probable,
    /// `--from` shows that the kind is served already.
    OnlyOnRebuild,
    /// The same, but a rebuild of the base revision did not fail on it.
    NewlyOnRebuild,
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
        if let Some(installer) = installer(unit, kind, users[0]) {
            by_installer.entry(installer).or_default().extend(users);
        }
    }
    let groups = by_installer.into_iter();
    groups
        .map(|(installer, users)| describe(unit, installer, &users))
        .collect()
}

/// The same where the installer is a source of the unit that was not read.
pub fn check_unread(unit: ScheduledUnit) -> Vec<Finding> {
    let ScheduledUnit { world, members, .. } = unit;
    let is_own = |stand_in: &StandIn| stand_in.registers_crds && stand_in.unit == members.unit.name;
    if !members.unit.is_partial || !world.stand_ins.sources.iter().any(is_own) {
        return Vec::new();
    }
    let mut by_source: IndexMap<&str, Vec<MemberId>> = IndexMap::new();
    for (kind, users) in validated(members) {
        let mut servers: Vec<&StandIn> = world.stand_ins.sources.iter().collect();
        servers.retain(|stand_in| stand_in.serves(kind));
        let is_defined = world.is_given_kind(kind)
            || world.all.definitions(kind).next().is_some()
            || world.may_define_unread(members.unit_id, kind);
        if let Some(first) = servers.first()
            && servers.iter().all(|stand_in| is_own(stand_in))
            && !is_defined
        {
            by_source.entry(&first.source).or_default().extend(users);
        }
    }
    let mut findings = Vec::new();
    for (source, users) in by_source {
        let first = unit.resource(users[0]);
        let subject = Mention::at(
            first,
            first.at("kind"),
            "not a known kind when the sync starts",
        );
        let message = format!(
            "{} needs a CRD that the controller from {source} creates only once it is running",
            first.key
        );
        let mut finding = Finding::new(Rule::KindNotServed, subject, message)
            .severity(Severity::Warning)
            .effect(EFFECT)
            .help(format!(
                "Add `{}: {SKIP_DRY_RUN}` to it, and put it in a later wave than the controller.",
                annotation::OPTIONS
            ))
            .related(
                users[1..]
                    .iter()
                    .map(|&user| Mention::listed(unit.resource(user))),
            );
        if world.live.has_kind(first.key.kind_key()) {
            finding = finding
                .severity(Severity::Note)
                .effect(format!("{} {EFFECT}", new_hazards::condition(false)));
        }
        findings.push(finding);
    }
    findings
}

/// None if the kind is served without this sync, or if Argo CD finds its CRD among the unit's own resources.
fn installer(unit: ScheduledUnit, kind: KindKey, user: MemberId) -> Option<Installer> {
    let ScheduledUnit { world, members, .. } = unit;
    if world.is_given_kind(kind)
        || members
            .catalog
            .definitions(kind)
            .any(|crd| members.is_own(crd.id))
    {
        return None;
    }
    let mut installer = likeliest_installer(unit, kind, user)?;
    if members.is_defined_elsewhere(kind) {
        return None;
    }
    if world.may_define_unread(members.unit_id, kind) {
        // Whatever else the unit has, it would hardly hold the CRD and also an Application that installs it.
        if !is_application(&unit.key(unit.task(installer.member))) {
            return None;
        }
        installer.evidence = InstallerEvidence::Probable;
    }
    let has_live_definition = world.live.definitions(kind).next().is_some();
    if has_live_definition
        || world.live.has_kind(kind)
        || world.live.has(&unit.key(installer.member))
    {
        installer.evidence = if new_hazards::introduces_kind(unit, kind, installer.member) {
            InstallerEvidence::NewlyOnRebuild
        } else {
            InstallerEvidence::OnlyOnRebuild
        };
    }
    Some(installer)
}

fn likeliest_installer(unit: ScheduledUnit, kind: KindKey, user: MemberId) -> Option<Installer> {
    let catalog = &unit.members.catalog;
    let definitions = catalog.definitions(kind).map(|crd| crd.id);
    let installers = catalog.installers(kind, unit.world.knowledge);
    let makers = catalog
        .sure_installers(kind)
        .filter(|made| !made.product.is_assumed)
        .map(|made| made.maker.id);
    if let Some(member) = definitions.chain(makers).next() {
        return Some(Installer {
            member,
            evidence: InstallerEvidence::Sure,
        });
    }
    // A package's kinds are in no manifest. Its name is one sign of them, and an earlier wave is another.
    let is_earlier = |package: MemberId| unit.schedule.is_in_earlier_step(package, user);
    if let Some(by_name) = installers.first() {
        let member = by_name.maker.id;
        let evidence = if is_earlier(member) && !by_name.product.is_assumed {
            InstallerEvidence::Sure
        } else {
            InstallerEvidence::Probable
        };
        return Some(Installer { member, evidence });
    }
    let mut packages = catalog
        .packages(kind.cluster)
        .filter(|made| !made.product.is_assumed)
        .map(|made| made.maker.id);
    let member = registrar(unit, user).or_else(|| {
        packages.find(|&package| is_earlier(package) && may_install(unit.members, package, kind))
    })?;
    Some(Installer {
        member,
        evidence: InstallerEvidence::Probable,
    })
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
    let (severity, doubt, condition) = match installer.evidence {
        InstallerEvidence::Sure => (Severity::Error, "", String::new()),
        InstallerEvidence::Probable => (Severity::Warning, " probably", String::new()),
        InstallerEvidence::OnlyOnRebuild => (
            Severity::Note,
            "",
            format!("{} ", new_hazards::condition(false)),
        ),
        InstallerEvidence::NewlyOnRebuild => (
            Severity::Warning,
            "",
            format!("{} ", new_hazards::condition(true)),
        ),
    };
    let first = unit.resource(users[0]);
    let source = unit.key(unit.task(installer.member));
    let subject = Mention::at(
        first,
        first.at("kind"),
        "not a known kind when the sync starts",
    );
    let message = format!(
        "{} needs a CRD that is{doubt} installed only by {source}, in the same sync",
        first.key
    );
    let finding = Finding::new(Rule::KindNotServed, subject, message)
        .severity(severity)
        .effect(format!("{condition}{EFFECT}"))
        .help(format!(
            "Add `{}: SkipDryRunOnMissingResource=true` to it, and keep it in a later wave than \
             {source}.",
            annotation::OPTIONS
        ))
        .related([providing(
            unit,
            installer.member,
            Topic::Kind(first.key.kind_key()),
        )])
        .related(
            users[1..]
                .iter()
                .map(|&user| Mention::listed(unit.resource(user))),
        )
        .repairs(
            users
                .iter()
                .map(|&user| Repair::options(&unit.members[user], &[SKIP_DRY_RUN])),
        )
        .orders(
            users
                .iter()
                .filter_map(|&user| Order::between(unit, installer.member, user, true)),
        );
    // The objects of a chart have no file that could be annotated.
    let version = unit
        .world
        .known_version(ArgoProgram::ApplicationController, unit.members.unit_id);
    let is_chart = matches!(unit.members.unit.storage, Storage::Chart | Storage::Remote);
    let is_ordered = users
        .iter()
        .all(|&user| unit.schedule.is_in_earlier_step(installer.member, user));
    if is_chart && is_ordered && version.is_some_and(Version::inherits_skip_dry_run) {
        return finding.application_option(unit.members.unit_id, SKIP_DRY_RUN);
    }
    finding
}
