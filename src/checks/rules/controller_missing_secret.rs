//! A pod of the application controller that cannot start for lack of a Secret.

use crate::checks::dump::controllers;
use crate::checks::{Finding, Mention, Rule};
use crate::kube::{Key, Resource};
use crate::world::World;

pub fn check(world: &World) -> Vec<Finding> {
    let pods = controllers(world, "", "Pod");
    pods.filter_map(|pod| check_pod(world, pod.resource))
        .collect()
}

fn check_pod(world: &World, pod: &Resource) -> Option<Finding> {
    let statuses = pod
        .at("status.initContainerStatuses")
        .items()
        .chain(pod.at("status.containerStatuses").items());
    let mut messages = statuses.map(|status| status.at("state.waiting.message"));
    let (waiting, name) =
        messages.find_map(|message| Some((message, missing_secret(message.str())?)))?;
    let secret = pod.key.sibling("", "Secret", name);
    let message = format!("{} cannot start without {secret}", pod.key);
    let finding = Finding::new(Rule::ControllerMissingSecret, Mention::at(pod, waiting, "waiting"), message)
        .effect("No application controller is running, so nothing syncs, not even a commit that \
             would fix this.")
        .help(format!(
            "{} The pod then starts by itself. A rollback alone does not free a stuck StatefulSet pod: delete the pod \
             afterwards.",
            how_to_get(world, &secret)
        ))
        .related([Mention::absent(secret)]);
    Some(finding)
}

/// The Secret's name in either of the kubelet's two messages.
fn missing_secret(message: &str) -> Option<&str> {
    if let Some(rest) = message.strip_prefix("secret \"") {
        return rest.strip_suffix("\" not found");
    }
    let (_, secret) = message
        .strip_prefix("couldn't find key ")?
        .split_once(" in Secret ")?;
    secret.rsplit('/').next()
}

fn how_to_get(world: &World, secret: &Key) -> String {
    if let Some(made) = world.all.productions_of(secret).next() {
        return format!(
            "Find out why {}, which should create the Secret, has not done so.",
            made.maker.key()
        );
    }
    let advice = world.knowledge.recovery_advice(&secret.name);
    advice.unwrap_or("Create the Secret with kubectl.").into()
}
