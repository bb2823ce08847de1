//! An `apiVersion` that the kind's CRD or the cluster does not serve.

use indexmap::IndexMap;

use crate::argo::{StandIn, UnitId};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact};
use crate::graph::Member;
use crate::kube::crd;
use crate::sync::ScheduledUnit;
use crate::text::listed;
use crate::world::{Supply, Way, World};

/// Why a version is not served.
struct Unserved {
    confidence: Confidence,
    /// The end of a sentence that starts with "which".
    cause: String,
    help: String,
    definition: Option<Mention>,
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut by_api: IndexMap<_, Vec<&Member>> = IndexMap::new();
    for member in unit.members.own() {
        by_api
            .entry((api_of(member), member.key().kind))
            .or_default()
            .push(member);
    }
    let mut findings = Vec::new();
    for users in by_api.into_values() {
        let first = users[0];
        let world = unit.world;
        let Some(refusal) = by_kubernetes(world, first).or_else(|| by_suppliers(world, first))
        else {
            continue;
        };
        let subject = Mention::at(
            first.resource,
            first.resource.at("apiVersion"),
            "not served",
        );
        let message = format!(
            "{} uses the API version `{}`, which {}",
            first.key(),
            api_of(first),
            refusal.cause
        );
        let finding = Finding::new(Rule::VersionNotServed, subject, message)
            .confidence(refusal.confidence)
            .effect(
                "The API server does not know that version, so the sync fails on every attempt.",
            )
            .help(refusal.help)
            .related(refusal.definition)
            .related(
                users[1..]
                    .iter()
                    .map(|other| Mention::listed(other.resource)),
            );
        findings.push(finding);
    }
    findings
}

fn api_of<'w>(member: &Member<'w>) -> &'w str {
    member.resource.at("apiVersion").str()
}

fn by_kubernetes(world: &World, member: &Member) -> Option<Unserved> {
    let api = *world
        .knowledge
        .apis(api_of(member), &member.key().kind)
        .first()?;
    let is_synced = world.units[member.unit].application().is_some();
    let (confidence, cause, advice) = match world.given.assumptions.kubernetes_minor {
        Some(minor) if api.is_served_in(minor) => return None,
        Some(minor) => (
            Confidence::Certain,
            format!("Kubernetes 1.{minor} does not serve"),
            "",
        ),
        None => (
            Confidence::likely_if(is_synced && !may_be_old_cluster(world, member)),
            format!("Kubernetes stopped serving in 1.{}", api.until?),
            " If your cluster is older than that, give its version with --kube-version.",
        ),
    };
    Some(Unserved {
        confidence,
        cause,
        help: format!("Move it to a version that the cluster serves.{advice}"),
        definition: None,
    })
}

/// Any install of an old Argo CD counts, also where it is not clear that it syncs the member.
fn may_be_old_cluster(world: &World, member: &Member) -> bool {
    let installs = world.stand_ins.argo_installs.iter();
    installs
        .filter_map(|install| install.version)
        .chain([world.argo.version(member.unit)])
        .any(|version| !version.needs_recent_kubernetes())
}

fn by_suppliers(world: &World, member: &Member) -> Option<Unserved> {
    let mut definitions = Vec::new();
    let mut stand_ins = Vec::new();
    for supply in world
        .supplies(Fact::KindServed(member.key().kind_key()))
        .take_while(|supply| supply.is_known())
    {
        match supply {
            Supply::Unit(crd, Way::Written) => definitions.push(crd),
            Supply::StandIn(stand_in) => stand_ins.push(stand_in),
            _ => {}
        }
    }
    match (definitions.is_empty(), stand_ins.is_empty()) {
        (false, true) => by_crd(world, member, definitions),
        (true, false) => by_stand_in(world, member, &stand_ins),
        _ => None,
    }
}

fn by_crd(world: &World, member: &Member, mut definitions: Vec<Entry<UnitId>>) -> Option<Unserved> {
    let (_, version) = api_of(member).split_once('/')?;
    definitions.retain(|definition| world.meet(definition.id, member.unit));
    let may_serve = |definition| {
        let served = crd::served_versions(definition);
        served.is_empty() || served.contains(&version)
    };
    if definitions
        .iter()
        .any(|definition| may_serve(definition.resource))
    {
        return None;
    }
    let definition = definitions.first()?.resource;
    Some(Unserved {
        confidence: Confidence::Certain,
        cause: "its CRD does not serve".into(),
        help: format!(
            "Move it to {}.",
            listed(crd::served_versions(definition), 3)
        ),
        definition: Some(Mention::at(
            definition,
            definition.at("spec.versions"),
            "the versions that the CRD defines",
        )),
    })
}

fn by_stand_in(world: &World, member: &Member, servers: &[&StandIn]) -> Option<Unserved> {
    let server = servers.first()?;
    let is_among = |apis: &[String]| apis.iter().any(|api| api == api_of(member));
    let is_unserved = servers
        .iter()
        .all(|stand_in| is_among(&stand_in.dropped) || is_among(&stand_in.upcoming));
    let verb = if is_among(&server.dropped) {
        "no longer serves"
    } else {
        "does not serve yet"
    };
    let is_synced = server.owner.is_some() == world.units[member.unit].kind.owner().is_some();
    is_unserved.then(|| Unserved {
        confidence: Confidence::likely_if(is_synced),
        cause: format!("{} {verb}", server.source),
        help: "Move it to a version that this release serves. The source was not read; `wavelint \
             fetch` downloads it."
            .into(),
        definition: server
            .owner
            .as_ref()
            .map(|owner| Mention::object(owner, owner.name_offset(), "installs the CRD")),
    })
}
