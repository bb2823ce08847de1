//! A scene under one schedule, with the phrases that several checks share.

use super::{Mention, Order};
use crate::argo::{Layout, Phase};
use crate::graph::{Aspect, Need, UnitGraph, Via};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};
use crate::sync::{Schedule, UnmetNeed};

#[derive(Clone, Copy)]
pub struct ScheduledUnit<'v, 'w> {
    pub scene: &'v UnitGraph<'w>,
    pub schedule: &'v Schedule,
}

impl<'w> ScheduledUnit<'_, 'w> {
    pub fn resource(self, member: usize) -> &'w Resource {
        self.scene.members[member].resource
    }

    /// "wave 1" or "PreSync wave 0"; for a member of a child, that Application and its wave.
    pub fn when(self, member: usize) -> String {
        let (step, task) = (self.schedule.step(member), self.scene.members[member].task);
        let place = match step.phase {
            _ if self.scene.unit.layout == Layout::Generated => format!("step {}", step.wave),
            Phase::Sync => format!("wave {}", step.wave),
            phase if step.wave == 0 => phase.to_string(),
            phase => format!("{phase} wave {}", step.wave),
        };
        if task == member {
            place
        } else {
            format!("{}, {place}", self.scene.key(task))
        }
    }

    pub fn is_gate(self, member: usize) -> bool {
        self.scene.is_checked(member) && self.schedule.awaits(self.scene, member)
    }

    /// The order between two members' tasks, if waves can bring it about.
    pub fn order(self, first: usize, then: usize, is_strict: bool) -> Option<Order> {
        let [first, then] = [first, then].map(|member| self.scene.members[member].task);
        let is_one_phase = self.schedule.step(first).phase == self.schedule.step(then).phase;
        (first != then && is_one_phase && self.scene.unit.layout != Layout::Generated).then_some(
            Order {
                first,
                then,
                is_strict,
            },
        )
    }

    pub fn needing(self, UnmetNeed { member, need }: UnmetNeed) -> Mention {
        Mention::at(
            self.resource(member),
            need.offset as usize,
            format!("{}: {}", self.when(member), wanted(need)),
        )
    }

    /// For a member that the same cause affects, whose lines the report does not show.
    pub fn also_needing(self, UnmetNeed { member, need }: UnmetNeed) -> Mention {
        Mention::at(self.resource(member), need.offset as usize, "")
    }

    /// Where `member` provides `key`: by being it, or by making it.
    pub fn providing(self, member: usize, key: &Key) -> Mention {
        let (resource, when) = (self.resource(member), self.when(member));
        let mut made = self.scene.members[member]
            .profile
            .stages
            .iter()
            .flat_map(|stage| &stage.makes);
        let is_it =
            |made: &Key| made.kind == "*" || (made.kind == key.kind && made.name == key.name);
        match made
            .find(|product| is_it(&product.fact.key))
            .filter(|_| resource.key != *key)
        {
            Some(product) => Mention::at(
                resource,
                product.offset as usize,
                format!("{when}: {} at run time", brought(product.fact.aspect)),
            ),
            None => Mention::whole(resource, format!("{when}: {} is applied", resource.key)),
        }
    }

    /// The object that a need is about, where it is one.
    pub fn needed(self, need: &Need) -> Option<Mention> {
        let key = need.fact.key;
        let is_object = !matches!(
            need.fact.aspect,
            Aspect::Served
                | Aspect::Operated
                | Aspect::Selected
                | Aspect::Migrated
                | Aspect::Egress
        );
        is_object.then(|| {
            self.scene
                .catalog
                .get(&key)
                .map_or(Mention::bare(key), |entry| {
                    Mention::whole(entry.resource, "")
                })
        })
    }

    /// Whether the member is this part of the Argo CD that runs the sync, and goes down before its successor is up.
    pub fn loses_its_pod(self, member: usize, component: ArgoProgram) -> bool {
        self.scene.is_own_component(member, component) && {
            let (resource, options) = (
                self.resource(member),
                self.scene.members[member].directives.options,
            );
            let unavailable = resource.at("spec.strategy.rollingUpdate.maxUnavailable");
            (options.force && options.within(self.scene.unit.options()).replace == Some(true))
                || (resource.key.kind == "StatefulSet"
                    && !resource.at("spec.updateStrategy.type").is("OnDelete"))
                || resource.at("spec.strategy.type").is("Recreate")
                || unavailable.is("100%")
                || unavailable.int() >= resource.at("spec.replicas").int().or(Some(1))
        }
    }
}

/// Redis runs no program of Argo CD's, so only this label shows that it belongs to the install.
pub fn is_labelled_as_argo(resource: &Resource) -> bool {
    resource.labels().get("app.kubernetes.io/part-of") == Some("argocd")
}

/// A need as a predicate: "needs key `auth` of Secret/argocd-redis".
pub fn wanted(need: &Need) -> String {
    let key = need.fact.key;
    match (need.fact.aspect, need.via) {
        (_, Via::Webhook) => format!("must be admitted by {key}"),
        (_, Via::PullSecret) => format!("pulls its image with {key}"),
        (Aspect::HasKey(name), _) => format!("needs key `{name}` of {key}"),
        (Aspect::Serving, Via::Command) => format!("waits for {key} to answer"),
        (Aspect::Serving, _) => format!("needs {key} to answer"),
        (Aspect::Ready, Via::Command) if key.is_job() => format!("waits for {key} to complete"),
        (Aspect::Ready, Via::Command) => format!("waits for {key} to be ready"),
        (Aspect::Ready, _) => format!("needs {key} to be ready"),
        (Aspect::Selected, _) => format!("waits for a {} with the labels `{}`", key.kind, key.name),
        (Aspect::Served, _) => format!("needs the CRD of {}.{}", key.kind, key.group),
        (Aspect::Operated, _) => format!("needs its controller, {}", key.name),
        (Aspect::Permits(Some(access)), _) => format!("needs permission to {access}"),
        (Aspect::Permits(None), _) => format!("needs the permissions of {key}"),
        (Aspect::Egress, _) => "needs to reach the API server".into(),
        (Aspect::Consumed, _) => "binds only once a pod uses it".into(),
        (Aspect::Migrated, _) => "waits for database migrations".into(),
        (Aspect::Exists, Via::Command) => format!("waits for {key}"),
        (Aspect::Exists | Aspect::Filled | Aspect::Trusted, _) => format!("needs {key}"),
    }
}

/// Whether the member turns Degraded while this need is unmet. One moment of that fails an attempt.
pub fn degrades(view: ScheduledUnit, UnmetNeed { member, need }: UnmetNeed) -> bool {
    let health = view.scene.members[member].profile.health;
    need.via == Via::Field
        && need.fact.aspect != Aspect::Operated
        && health.is_some_and(|health| health.degrades)
}

fn brought(aspect: Aspect) -> &'static str {
    match aspect {
        Aspect::Consumed => "uses the claim",
        Aspect::Migrated => "runs the migrations",
        Aspect::Trusted => "writes the webhook's CA bundle",
        Aspect::Served => "installs the CRD",
        Aspect::Filled => "fills it",
        _ => "makes it",
    }
}
