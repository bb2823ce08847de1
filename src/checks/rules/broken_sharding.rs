//! Controller settings under which some clusters are handled twice, or not at all.

use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{ContainerView, Sharding};
use crate::graph::Members;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Key;
use crate::kube::rbac::{self, Access};
use crate::sync::ScheduledUnit;
use crate::text::{counted, listed};
use crate::world::World;

const UNCLAIMED: &str = "The controller pods do not renew their hold on their shards, so Applications stay at \
     Refreshing.";

/// An application controller and its settings.
struct ShardedController<'a> {
    members: &'a Members<'a>,
    container: ContainerView<'a>,
    sharding: Sharding<'a>,
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own() {
        if !member.facts.runs(ArgoProgram::ApplicationController) || !member.facts.starts_pods() {
            continue;
        }
        let Some(container) = unit.world.argo.container(member.world_entry()) else {
            continue;
        };
        let controller = ShardedController {
            members: unit.members,
            container,
            sharding: Sharding::of(&container),
        };
        match controller.sharding.is_dynamic {
            Some(false) => findings.extend(controller.check_shard_count()),
            Some(true) => {
                findings.extend(controller.check_deployment());
                findings.extend(controller.check_probe());
                findings.extend(controller.check_claims_in_git());
                findings.extend(controller.check_permissions());
            }
            None => {}
        }
    }
    findings
}

impl ShardedController<'_> {
    fn key(&self) -> Key {
        self.container.resource().key
    }

    /// The start of a finding that points at `variable`.
    fn finding(&self, variable: &str, fault: &str) -> Finding {
        let resource = self.container.resource();
        let subject = match self.container.env_item(variable) {
            Some(item) => Mention::at(resource, item, "set here"),
            None => Mention::whole(resource, "this controller"),
        };
        Finding::new(
            Rule::BrokenSharding,
            subject,
            format!("{} {fault}", resource.key),
        )
    }

    fn dynamic_finding(&self, fault: &str) -> Finding {
        self.finding(
            Sharding::SWITCH,
            &format!("has dynamic cluster distribution on, but {fault}"),
        )
    }

    fn check_shard_count(&self) -> Option<Finding> {
        // Workloads that each pin a shard divide the work themselves.
        if self.container.value("ARGOCD_CONTROLLER_SHARD").is_some() {
            return None;
        }
        let shards = self.sharding.shards?;
        let pods = self.sharding.pods;
        let finding = |fault: &str| self.finding(Sharding::SHARDS, fault);
        let match_them = format!("Set {} to spec.replicas.", Sharding::SHARDS);
        let finding = if self.key().kind == "Deployment" && pods.max(shards) > 1 {
            finding("is a Deployment, but dynamic cluster distribution is off")
                .effect(
                    "A Deployment's pods are not numbered, so each takes shard 0, and no pod \
                     handles the other shards.",
                )
                .help(format!(
                    "Set {}=true, or use a StatefulSet.",
                    Sharding::SWITCH
                ))
        } else if shards > pods {
            finding(&format!(
                "is configured for {shards} shards, but runs {}",
                counted(pods as usize, "pod")
            ))
            .effect("No pod handles the clusters on the remaining shards.")
            .help(match_them)
        } else if shards <= 1 && pods > 1 {
            finding(&format!(
                "runs {pods} pods, but is configured for one shard"
            ))
            .effect("Every pod handles every Application, and they overwrite one another's status.")
            .help(match_them)
        } else {
            return None;
        };
        Some(finding)
    }

    fn check_deployment(&self) -> Option<Finding> {
        let name = self.sharding.deployment?;
        if self
            .members
            .find(&self.key().sibling("apps", "Deployment", name))
            .is_some()
        {
            return None;
        }
        let finding = self
            .dynamic_finding(&format!("there is no Deployment named `{name}`"))
            .help("Run the controller as a Deployment, and give its name in ARGOCD_APPLICATION_CONTROLLER_NAME.");
        Some(
            if self.members.version.exits_without_controller_deployment() {
                finding.impact(Impact::LocksOut).effect(
                    "The controller takes its shard count from that Deployment, and exits at \
                     startup without it.",
                )
            } else {
                finding.effect("The controller falls back to static sharding.")
            },
        )
    }

    fn check_probe(&self) -> Option<Finding> {
        let probe = self.container.container.get("readinessProbe");
        let period = probe.get("periodSeconds").int().unwrap_or(10);
        let lapse = self.sharding.lapse_seconds;
        let finding = if !probe.at("httpGet.path").str().starts_with("/healthz") {
            self.dynamic_finding("has no readiness probe on /healthz")
                .help("Add the probe: the controller writes its heartbeat only when it is probed.")
        } else if period > lapse {
            self.dynamic_finding(&format!(
                "is probed only every {period} s, and a pod loses its shard after {lapse} s \
                 without a heartbeat"
            ))
            .help("Probe at least as often as ARGOCD_CONTROLLER_HEARTBEAT_TIME.")
        } else {
            return None;
        };
        Some(finding.effect(UNCLAIMED))
    }

    fn check_claims_in_git(&self) -> Option<Finding> {
        let claims =
            self.members
                .find(&self.key().sibling("", "ConfigMap", Sharding::CONFIG_MAP))?;
        let finding = self
            .dynamic_finding(&format!("{} is in Git", Sharding::CONFIG_MAP))
            .effect(
                "Each sync and self-heal overwrites the record of which controller pod has which \
                 shard.",
            )
            .help("Remove the ConfigMap from Git; the controller creates it.")
            .related([Mention::whole(
                self.members[claims].resource,
                "the controller pods write this themselves",
            )]);
        Some(finding)
    }

    fn check_permissions(&self) -> Option<Finding> {
        let account = self.container.pod.account(&self.key());
        // An account from outside may have its roles from there too.
        self.members.find(&account)?;
        let namespace = account.namespace;
        let on_deployments = ["get", "list", "watch"]
            .map(|verb| Access::new(verb, "apps", "deployments", namespace));
        let on_claims = ["get", "create", "update"]
            .map(|verb| Access::new(verb, "", "configmaps", namespace).named(Sharding::CONFIG_MAP));
        let mut lacking = [on_deployments, on_claims].concat();
        lacking.retain(|access| !may_be_granted(self.members.world, &account, access));
        if lacking.is_empty() {
            return None;
        }
        let finding = self
            .dynamic_finding(&format!("lacks permission to {}", listed(lacking, 6)))
            .effect("The controller exits or never becomes ready.")
            .help(
                "Add these permissions to its Role. A rule with resourceNames never allows \
                 `create`.",
            )
            .related([Mention::absent(account)]);
        Some(finding)
    }
}

/// A role that is not in the input may allow anything.
fn may_be_granted(world: &World, account: &Key, access: &Access) -> bool {
    world.all.bindings_covering(account).any(|binding| {
        let role = world.all.get(&rbac::role_of(binding.resource));
        rbac::reaches(&binding.key(), access)
            && role.is_none_or(|role| rbac::grants(role.resource, access))
    })
}
