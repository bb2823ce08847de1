//! Controller settings under which some clusters are handled twice, or not at all.

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::Version;
use crate::graph::{ContainerView, Sharding};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::rbac::{self, Access};

const UNCLAIMED: &str = "Shard claims are not kept up, so Applications stay at Refreshing.";

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let mut findings = Vec::new();
    for (member, _) in scene.own().filter(|(_, own)| {
        own.profile.runs(ArgoProgram::ApplicationController) && own.profile.pod_stage.is_some()
    }) {
        let Some(environment) = scene
            .world
            .component_environment(scene.entry(member), scene.index)
        else {
            continue;
        };
        let sharding = Sharding::of(&environment);
        match sharding.is_dynamic {
            Some(true) => findings.extend(dynamic(view, &environment, &sharding)),
            Some(false) => findings.extend(fixed(&environment, &sharding)),
            None => {}
        }
    }
    findings
}

fn finding(environment: &ContainerView, variable: &str, fault: String) -> Finding {
    let resource = environment.resource;
    let subject = match environment.entry(variable) {
        Some(entry) => Mention::at(resource, entry.offset(), "set here"),
        None => Mention::whole(resource, "this controller"),
    };
    Finding::new(
        rule::BROKEN_SHARDING,
        Severity::Warning,
        subject,
        format!("{} {fault}", resource.key),
    )
}

fn fixed(environment: &ContainerView, sharding: &Sharding) -> Option<Finding> {
    // Workloads that each pin a shard divide the work themselves.
    let (shards, pods) = (
        sharding
            .shards
            .filter(|_| environment.value("ARGOCD_CONTROLLER_SHARD").is_none())?,
        sharding.pods,
    );
    let with = |fault| finding(environment, Sharding::SHARDS, fault);
    let matching = format!("Set {} to spec.replicas.", Sharding::SHARDS);
    if environment.resource.key.kind == "Deployment" && pods.max(shards) > 1 {
        let finding = with("is a Deployment, but dynamic cluster distribution is off".into());
        Some(
            finding
                .effect("Its pods have no ordinal, so each takes shard 0, and any other shard is never handled.")
                .help(format!("Set {}=true, or use a StatefulSet.", Sharding::SWITCH)),
        )
    } else if shards > pods {
        Some(
            with(format!(
                "counts {shards} shards, but runs {}",
                crate::text::counted(pods as usize, "pod")
            ))
            .effect("The clusters on the missing shards are never handled.")
            .help(matching),
        )
    } else if shards <= 1 && pods > 1 {
        Some(
            with(format!("runs {pods} pods, but counts one shard"))
                .effect(
                    "Every pod handles every Application, and they overwrite one another's status.",
                )
                .help(matching),
        )
    } else {
        None
    }
}

fn dynamic(view: ScheduledUnit, environment: &ContainerView, sharding: &Sharding) -> Vec<Finding> {
    let (scene, key) = (view.scene, environment.resource.key);
    let with = |fault: String| {
        finding(
            environment,
            Sharding::SWITCH,
            format!("has dynamic cluster distribution on, but {fault}"),
        )
    };
    let mut findings = Vec::new();
    if let Some(name) = sharding.deployment.filter(|name| {
        scene
            .find(&key.sibling("apps", "Deployment", name))
            .is_none()
    }) {
        let exits = scene.version >= Version(2, 10, 1);
        let finding = with(format!("there is no Deployment named `{name}`"))
            .effect(if exits {
                "It takes its shard count from that Deployment, and exits at startup without it."
            } else {
                "It falls back to static sharding."
            })
            .help("Run the controller as a Deployment, and give its name in ARGOCD_APPLICATION_CONTROLLER_NAME.");
        findings.push(Finding {
            severity: if exits {
                Severity::Error
            } else {
                Severity::Warning
            },
            ..finding
        });
    }
    let probe = environment.container.get("readinessProbe");
    let period = probe.get("periodSeconds").int().unwrap_or(10);
    if !probe.at("httpGet.path").str().starts_with("/healthz") {
        findings.push(
            with("no readiness probe on /healthz".into())
                .effect(UNCLAIMED)
                .help("Add the probe; it is what writes the heartbeat."),
        );
    } else if period > sharding.lapse_seconds {
        let fault = format!(
            "is probed only every {period} s, and a claim lapses after {} s",
            sharding.lapse_seconds
        );
        findings.push(
            with(fault)
                .effect(UNCLAIMED)
                .help("Probe at least as often as ARGOCD_CONTROLLER_HEARTBEAT_TIME."),
        );
    }
    if let Some(claims) = scene.find(&key.sibling("", "ConfigMap", Sharding::CONFIG_MAP)) {
        let finding = with(format!("{} is in Git", Sharding::CONFIG_MAP))
            .effect("Each sync and self-heal overwrites the controllers' claims.");
        findings.push(finding.help("Remove it; the controller creates it.").with([
            Mention::whole(view.resource(claims), "the controllers own this"),
        ]));
    }
    let account = environment.pod.account(&key);
    let deployments =
        ["get", "list", "watch"].map(|verb| (verb, key.sibling("apps", "deployments", "")));
    let claims = ["get", "create", "update"]
        .map(|verb| (verb, key.sibling("", "configmaps", Sharding::CONFIG_MAP)));
    let all = scene.world.all();
    let is_granted = |access: &Access| {
        let mut bindings = all
            .bindings_covering(&account)
            .filter(|binding| rbac::reaches(&binding.resource.key, access));
        bindings.any(|binding| {
            all.get(&rbac::role_of(binding.resource))
                .is_none_or(|role| rbac::grants(role.resource, access))
        })
    };
    let accesses = deployments
        .into_iter()
        .chain(claims)
        .map(|(verb, target)| Access {
            verb: verb.into(),
            target,
        });
    let lacking: Vec<_> = accesses.filter(|access| !is_granted(access)).collect();
    if scene.find(&account).is_some() && !lacking.is_empty() {
        let finding = with(format!("may not {}", crate::text::listed(lacking, 6)))
            .effect("It exits or never gets ready.");
        findings.push(
            finding
                .help("Add these to its Role. A rule with resourceNames never allows `create`.")
                .with([Mention::bare(account)]),
        );
    }
    findings
}
