//! The milestones of a pod: it is created, its volumes are mounted, each init container runs in turn, and then the
//! main containers run side by side.

use super::commands;
use super::container::ContainerView;
use super::context::ResourceContext;
use crate::confidence::Confidence;
use crate::facts::fact::{Fact, Need, Via};
use crate::facts::resource_facts::{Milestone, MilestoneId, Product, ResourceFacts};
use crate::knowledge::template::ObjectScope;
use crate::kube::pod::{self, DataReference, Pod};
use crate::kube::{Key, Resource};
use crate::yaml::Node;

/// No real StatefulSet shares more of its claims than this with other manifests.
const MAX_CLAIM_ORDINALS: i64 = 8;

pub fn add_milestones(facts: &mut ResourceFacts, context: ResourceContext, pod: Pod) {
    let resource = context.resource;
    let view = |container| ContainerView {
        context,
        pod,
        container,
    };
    facts.runs_to_completion = runs_to_completion(resource);
    if !facts.runs_to_completion {
        let mut containers = pod.containers();
        let controller =
            containers.find_map(|container| context.knowledge.controller_in(container));
        facts.operates = controller.map(|controller| controller.name);
    }

    let created = facts.milestones.push_and_get_key(creation(resource, pod));
    let mut last = add_after(facts, created, mount_needs(context, pod));
    for container in pod.init_containers() {
        let needs = env_needs(facts, last, &resource.key, container);
        last = add_after(facts, last, needs);
        // The pod goes on past a sidecar at once, unless that has a startup probe.
        let is_sidecar = container.get("restartPolicy").is("Always");
        let is_awaited = !is_sidecar || container.get("startupProbe").exists();
        let end = commands::add_milestones(facts, view(container), last, is_awaited);
        if is_awaited {
            last = end;
        }
    }
    for container in pod.containers() {
        let needs = env_needs(facts, last, &resource.key, container);
        let started = add_after(facts, last, needs);
        // With no probe, a container counts as ready while its command is still waiting.
        let mut probes = vec![
            container.get("startupProbe"),
            container.get("readinessProbe"),
        ];
        probes.retain(|probe| probe.exists());
        let is_awaited = facts.runs_to_completion || !probes.is_empty();
        commands::add_milestones(facts, view(container), started, is_awaited);
        if !facts.runs_to_completion {
            let needs_of = |probe| commands::probe_needs(view(container), probe);
            add_after(
                facts,
                started,
                probes.into_iter().flat_map(needs_of).collect(),
            );
        }
    }

    // Jobs and controllers that have a token usually call the API.
    let has_token = pod.spec.get("automountServiceAccountToken").bool() != Some(false);
    if has_token && (facts.runs_to_completion || facts.operates.is_some()) {
        let fact = Fact::HasRole(pod.account(&resource.key));
        let need = Need::new(fact, Via::PodSpec, pod.account_field().offset());
        add_after(facts, last, vec![need.at_most(Confidence::Likely)]);
    }

    if resource.key.kind == "CronJob" || resource.replicas() == 0 {
        keep_only_references(facts);
    } else {
        facts.pod_creation = Some(created);
    }
}

fn runs_to_completion(resource: &Resource) -> bool {
    if resource.key.is_pod() {
        let policy = resource.at("spec.restartPolicy").filled();
        return policy.is_some_and(|policy| policy != "Always");
    }
    resource.key.group == "batch"
}

/// For pods that come later or never. They provide nothing to this sync, but what they refer to must not vanish.
fn keep_only_references(facts: &mut ResourceFacts) {
    for milestone in &mut facts.milestones {
        milestone.makes.clear();
        milestone.holds_health = false;
    }
    facts.operates = None;
}

/// Adds a milestone with these needs, unless there are none. Returns the milestone that the next one follows.
fn add_after(facts: &mut ResourceFacts, after: MilestoneId, needs: Vec<Need>) -> MilestoneId {
    if needs.is_empty() {
        return after;
    }
    let mut milestone = Milestone::new(needs, Vec::new());
    milestone.after = Some(after);
    facts.milestones.push_and_get_key(milestone)
}

/// What the API server checks before it creates a pod, and the claims that the pod then uses.
fn creation(resource: &Resource, pod: Pod) -> Milestone {
    let owner = &resource.key;
    let mut needs = Vec::new();
    let mut makes = Vec::new();
    let account = pod.account_field();
    if account.filled().is_some() {
        let fact = Fact::Exists(pod.account(owner));
        needs.push(Need::new(fact, Via::PodSpec, account.offset()));
    }
    for (field, group, kind) in [
        ("priorityClassName", "scheduling.k8s.io", "PriorityClass"),
        ("runtimeClassName", "node.k8s.io", "RuntimeClass"),
    ] {
        let class = pod.spec.get(field);
        if let Some(name) = class.filled() {
            let fact = Fact::Exists(owner.global(group, kind, name));
            needs.push(Need::new(fact, Via::PodSpec, class.offset()));
        }
    }

    let claim = |name: &str| owner.sibling("", "PersistentVolumeClaim", name);
    for name in pod.claims() {
        let fact = Fact::Consumed(claim(name.str()));
        makes.push(Product::new(fact, name.offset()));
    }
    for template in resource.at("spec.volumeClaimTemplates").items() {
        let name = template.at("metadata.name");
        for ordinal in 0..resource.replicas().min(MAX_CLAIM_ORDINALS) {
            let key = claim(&format!("{}-{}-{ordinal}", name.str(), owner.name));
            makes.push(Product::new(Fact::Exists(key), name.offset()));
            makes.push(Product::new(Fact::Consumed(key), name.offset()));
        }
    }
    Milestone::new(needs, makes)
}

/// What the kubelet needs before it starts any container.
fn mount_needs(context: ResourceContext, pod: Pod) -> Vec<Need> {
    let owner = &context.resource.key;
    let named = |kind, name: Node, via| {
        let key = owner.sibling("", kind, name.str());
        Need::new(Fact::Exists(key), via, name.offset())
    };
    let mut needs = Vec::new();
    for name in pod.claims() {
        needs.push(named("PersistentVolumeClaim", name, Via::PodSpec));
    }
    for volume in pod.mounted_volumes() {
        for reference in pod::volume_references(volume) {
            if !reference.is_optional {
                needs.push(data_need(owner, &reference, Via::Volume));
            }
        }
        let scope = ObjectScope {
            root: context.resource.root(),
            item: volume,
        };
        for template in context.knowledge.volume_needs() {
            needs.extend(context.needs(template, &scope, Via::Volume, None));
        }
    }
    for secret in pod.spec.get("imagePullSecrets").items() {
        let name = secret.get("name");
        if name.filled().is_some() {
            // The kubelet tries the pull without a missing Secret, and the image may be public.
            needs.push(named("Secret", name, Via::PullSecret).at_most(Confidence::Likely));
        }
    }
    needs
}

/// What a container needs in order to start, once the milestone `after` is reached.
fn env_needs(facts: &ResourceFacts, after: MilestoneId, owner: &Key, container: Node) -> Vec<Need> {
    let mut references = pod::env_references(container);
    // Dozens of optional settings often come from one ConfigMap.
    references.dedup_by(|a, b| {
        a.is_optional && b.is_optional && a.kind == b.kind && a.name.str() == b.name.str()
    });
    let need = |reference| data_need(owner, reference, Via::Env);
    let mut needs: Vec<Need> = references.iter().map(need).collect();

    // An optional reference cannot come too early for an object that the container has to wait for anyway.
    let earlier = facts.milestones[..=after]
        .iter()
        .flat_map(|milestone| &milestone.needs);
    let required: Vec<Fact> = earlier
        .chain(&needs)
        .filter(|need| need.confidence == Confidence::Certain)
        .filter_map(|need| need.fact.present_object().map(Fact::Exists))
        .collect();
    needs.retain(|need| need.confidence > Confidence::Optional || !required.contains(&need.fact));
    needs
}

fn data_need(owner: &Key, reference: &DataReference, via: Via) -> Need {
    let object = owner.sibling("", reference.kind, reference.name.str());
    let need = |fact| Need::new(fact, via, reference.name.offset());
    if reference.is_optional {
        need(Fact::Exists(object)).at_most(Confidence::Optional)
    } else if let Some(key) = reference.key {
        need(Fact::HasKey(object, key.into()))
    } else {
        need(Fact::Exists(object))
    }
}
