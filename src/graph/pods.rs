//! The stages of a pod: created, volumes mounted, each init container in turn, then the main containers side by side.

use super::commands;
use super::fact::{Aspect, Certainty, Milestone, Need, Product, Via};
use super::profile::{Context, ResourceFacts};
use crate::kube::pod::{self, DataReference, Pod, split_image};
use crate::kube::{Key, Resource};
use crate::yaml::Node;

/// No real StatefulSet shares more of its claims than this with other manifests.
const MAX_CLAIM_ORDINALS: i64 = 8;

pub fn runs_to_completion(resource: &Resource) -> bool {
    let restarts = || {
        resource
            .at("spec.restartPolicy")
            .filled()
            .is_none_or(|policy| policy == "Always")
    };
    resource.key.group == "batch" || (resource.key.is("", "Pod") && !restarts())
}

pub fn add_stages(profile: &mut ResourceFacts, context: Context, pod: Pod) {
    let resource = context.resource;
    let is_finite = runs_to_completion(resource);
    if !is_finite {
        profile.operates = operated_file(context, pod).map(Into::into);
    }
    let created = push(profile, None, creation(resource, pod));
    let mut last = push(profile, Some(created), mounts(&resource.key, pod));
    for container in pod.init_containers() {
        let is_sidecar = container.get("restartPolicy").is("Always");
        last = push(profile, Some(last), environment(&resource.key, container));
        let holds = !is_sidecar || container.get("startupProbe").exists();
        let end = commands::add_stages(profile, context, pod, container, last, holds);
        last = if holds { end } else { last };
    }
    for container in pod.containers() {
        let started = push(profile, Some(last), environment(&resource.key, container));
        // With no probe, a container counts as ready while its command is still waiting.
        let holds = is_finite
            || container.get("readinessProbe").exists()
            || container.get("startupProbe").exists();
        commands::add_stages(profile, context, pod, container, started, holds);
    }
    if is_finite || profile.operates.is_some() {
        let account = Aspect::Permits(None).of(pod.account(&resource.key));
        if pod.spec.get("automountServiceAccountToken").bool() != Some(false) {
            let need = Need::new(account, Via::PodSpec, pod.account_field().offset())
                .at_most(Certainty::Likely);
            push(
                profile,
                Some(last),
                Milestone {
                    needs: vec![need],
                    ..Milestone::default()
                },
            );
        }
    }
    if resource.key.kind == "CronJob" || resource.at("spec.replicas").int() == Some(0) {
        // Its pods come later or never, but what they refer to must still not vanish.
        for stage in &mut profile.stages {
            stage.makes.clear();
            stage.holds_health = false;
        }
        profile.operates = None;
    } else {
        profile.pod_stage = Some(created);
    }
}

/// Adds a stage that holds health, unless it is empty. Returns the stage that whatever comes next follows.
fn push(profile: &mut ResourceFacts, after: Option<u32>, stage: Milestone) -> u32 {
    if let Some(after) = after.filter(|_| stage.needs.is_empty() && stage.makes.is_empty()) {
        return after;
    }
    profile.stages.push(Milestone {
        after,
        holds_health: true,
        ..stage
    });
    profile.stages.len() as u32 - 1
}

fn operated_file(context: Context, pod: Pod) -> Option<&'static str> {
    pod.containers().find_map(|container| {
        let has_argument = |word: &String| {
            container
                .get("args")
                .texts()
                .any(|argument| argument == word)
        };
        let mut controllers = context
            .knowledge
            .files()
            .filter_map(|file| Some((file, file.controller.as_ref()?)));
        let image = split_image(container.get("image").str()).0;
        controllers
            .find(|(_, rule)| {
                commands::is_one_of(image, &rule.images)
                    && !rule.unless_args.iter().any(has_argument)
            })
            .map(|(file, _)| file.name.as_str())
    })
}

fn creation(resource: &Resource, pod: Pod) -> Milestone {
    let (owner, mut stage) = (&resource.key, Milestone::default());
    let mut need = |name: Node, key: &dyn Fn(&str) -> Key| {
        stage.needs.extend(
            name.filled()
                .map(|text| Need::new(Aspect::Exists.of(key(text)), Via::PodSpec, name.offset())),
        );
    };
    need(pod.account_field(), &|name| {
        owner.sibling("", "ServiceAccount", name)
    });
    need(pod.spec.get("priorityClassName"), &|name| {
        owner.global("scheduling.k8s.io", "PriorityClass", name)
    });
    need(pod.spec.get("runtimeClassName"), &|name| {
        owner.global("node.k8s.io", "RuntimeClass", name)
    });

    let claim = |name: &str| owner.sibling("", "PersistentVolumeClaim", name);
    stage.makes.extend(
        pod.claims()
            .map(|name| Product::new(Aspect::Consumed.of(claim(name.str())), name.offset())),
    );
    for template in resource
        .at("spec.volumeClaimTemplates")
        .items()
        .map(|template| template.at("metadata.name"))
    {
        for ordinal in 0..resource
            .at("spec.replicas")
            .int()
            .unwrap_or(1)
            .min(MAX_CLAIM_ORDINALS)
        {
            let key = claim(&format!("{}-{}-{ordinal}", template.str(), owner.name));
            stage.makes.extend(
                [Aspect::Exists, Aspect::Consumed]
                    .map(|made| Product::new(made.of(key), template.offset())),
            );
        }
    }
    stage
}

fn mounts(owner: &Key, pod: Pod) -> Milestone {
    let mut stage = Milestone::default();
    let named = |group, kind, name: Node, via| {
        Need::new(
            Aspect::Exists.of(owner.sibling(group, kind, name.str())),
            via,
            name.offset(),
        )
    };
    stage.needs.extend(
        pod.claims()
            .map(|name| named("", "PersistentVolumeClaim", name, Via::PodSpec)),
    );
    for volume in pod.mounted_volumes() {
        let required = pod::volume_references(volume)
            .into_iter()
            .filter(|reference| !reference.is_optional);
        stage
            .needs
            .extend(required.map(|reference| data_need(owner, &reference, Via::Volume)));
        let class = volume.at("csi.volumeAttributes.secretProviderClass");
        stage.needs.extend(class.filled().map(|_| {
            named(
                "secrets-store.csi.x-k8s.io",
                "SecretProviderClass",
                class,
                Via::Volume,
            )
        }));
    }
    // The kubelet tries the pull without a missing Secret, and the image may be public.
    let pull_secrets = pod
        .spec
        .get("imagePullSecrets")
        .items()
        .map(|secret| secret.get("name"));
    let pull_needs = pull_secrets
        .filter(|name| name.filled().is_some())
        .map(|name| named("", "Secret", name, Via::PullSecret));
    stage
        .needs
        .extend(pull_needs.map(|need| need.at_most(Certainty::Likely)));
    stage
}

fn environment(owner: &Key, container: Node) -> Milestone {
    let mut references: Vec<_> = pod::env_references(container).collect();
    // Dozens of optional settings often come from one ConfigMap.
    references.dedup_by(|a, b| {
        a.is_optional && b.is_optional && a.kind == b.kind && a.name.str() == b.name.str()
    });
    Milestone {
        needs: references
            .iter()
            .map(|reference| data_need(owner, reference, Via::Env))
            .collect(),
        ..Milestone::default()
    }
}

fn data_need(owner: &Key, reference: &DataReference, via: Via) -> Need {
    let aspect = reference
        .key
        .filter(|_| !reference.is_optional)
        .map_or(Aspect::Exists, |key| Aspect::HasKey(key.into()));
    let need = Need::new(
        aspect.of(owner.sibling("", reference.kind, reference.name.str())),
        via,
        reference.name.offset(),
    );
    if reference.is_optional {
        need.at_most(Certainty::Optional)
    } else {
        need
    }
}
