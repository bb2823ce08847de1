//! An Application or ApplicationSet of a dump that is failed, stuck or degraded, whatever the cause.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::argo::application::{self, Application};
use crate::checks::dump::{self, PodFault, all_of, listed_key};
use crate::checks::finding::{Finding, Mention};
use crate::checks::rule::Rule;
use crate::confidence::Confidence;
use crate::kube::Resource;
use crate::text::{clipped, listed, shell_word};
use crate::world::World;
use crate::yaml::Node;

/// A sync that has run for longer is no longer just slow.
const PATIENCE_SECONDS: i64 = 600;
const MOST_PODS: usize = 3;

/// A message of the API server can quote a whole object or patch, one of git a URL with a password, and one of the
/// repo-server the values on helm's command line.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)(?:\{\\?"|map\[|&?[\w.]+\{).*[}\]]|://[^/\s]*@|(?:Invalid value|Value):\s*"[^"]*"|--set(?:-\w+)?\s(?:.*` failed|.*)"#,
    )
    .expect("the pattern is valid")
});

/// How an Application shows that something is wrong.
struct Trouble<'w> {
    state: &'static str,
    field: Node<'w>,
    message: &'w str,
    /// It may still end by itself.
    is_recent: bool,
}

pub fn check(world: &World) -> Vec<Finding> {
    let now = dump::newest_time(world);
    let of_kind = |kind| all_of(world, application::GROUP, kind).map(|entry| entry.resource);
    let of_applications = of_kind("Application")
        .filter_map(|application| Some((application, trouble_of(application, now)?)));
    let of_sets = of_kind("ApplicationSet").filter_map(|set| Some((set, trouble_of_set(set)?)));
    of_applications
        .chain(of_sets)
        .map(|(owner, trouble)| describe(world, owner, trouble))
        .collect()
}

fn trouble_of_set(set: &Resource) -> Option<Trouble<'_>> {
    let mut conditions = set.at("status.conditions").items();
    let error = conditions
        .find(|item| item.get("type").is("ErrorOccurred") && item.get("status").is("True"))?;
    Some(Trouble {
        state: "cannot generate its Applications",
        field: error.get("type"),
        message: error.get("message").str(),
        is_recent: false,
    })
}

fn trouble_of(application: &Resource, now: Option<i64>) -> Option<Trouble<'_>> {
    let (status, operation) = (
        application.at("status"),
        application.at("status.operationState"),
    );
    let (phase, health) = (operation.get("phase"), status.at("health.status"));
    // After an operation that has failed, a SyncError only repeats its message.
    let error = status.get("conditions").items().find(|item| {
        let is_repeated =
            item.get("type").is("SyncError") && !matches!(phase.str(), "" | "Succeeded");
        item.get("type").str().ends_with("Error") && !is_repeated
    });
    let deletion = application.at("metadata.deletionTimestamp");
    let has_recovered = status.at("sync.status").is("Synced") && health.is("Healthy");
    let is_recent = |start: Node| {
        dump::seconds(start.str())
            .zip(now)
            .is_some_and(|(start, now)| now - start < PATIENCE_SECONDS)
    };
    let (state, field, message, is_recent) = match (error, phase.str(), health.str()) {
        (Some(error), ..) => (
            "cannot be synced",
            error.get("type"),
            error.get("message"),
            false,
        ),
        _ if deletion.exists() => (
            "is still being deleted",
            deletion,
            deletion.absent(),
            is_recent(deletion),
        ),
        (_, "Failed" | "Error", _) if !has_recovered => {
            ("has failed to sync", phase, operation.get("message"), false)
        }
        (_, "Running" | "Terminating", _) => (
            "is still syncing",
            phase,
            operation.get("message"),
            is_recent(operation.get("startedAt")),
        ),
        (.., "Degraded") => ("is Degraded", health, status.at("health.message"), false),
        (.., "Progressing") => (
            "is still Progressing",
            health,
            status.at("health.message"),
            is_recent(status.at("health.lastTransitionTime")),
        ),
        (.., "Missing") if Application::of(application).is_automated() => {
            ("is Missing", health, status.at("health.message"), false)
        }
        _ => return None,
    };
    Some(Trouble {
        state,
        field,
        message: message.str(),
        is_recent,
    })
}

/// The items of its status that the sync has failed on or waits for, or else that may be unhealthy.
fn suspects(application: &Resource) -> Vec<Node<'_>> {
    let is_open = |item: &Node| {
        matches!(item.get("hookPhase").str(), "Running" | "Failed" | "Error")
            || item.get("status").is("SyncFailed")
    };
    let operation = application.at("status.operationState");
    let of_sync: Vec<_> = operation
        .at("syncResult.resources")
        .items()
        .filter(is_open)
        .collect();
    if !of_sync.is_empty() && !operation.get("phase").is("Succeeded") {
        return of_sync;
    }
    application
        .at("status.resources")
        .items()
        .filter(|item| !item.at("health.status").is("Healthy"))
        .collect()
}

fn describe(world: &World, application: &Resource, trouble: Trouble) -> Finding {
    let is_local = Application::of(application).cluster().is_empty();
    let faults_of = |item: Node| {
        world
            .all
            .get(&listed_key(item))
            .filter(|_| is_local)
            .map_or(Vec::new(), |entry| dump::pod_faults(world, entry.resource))
    };
    let mut suspects: Vec<(Node, Vec<PodFault>)> = suspects(application)
        .into_iter()
        .map(|item| (item, faults_of(item)))
        .collect();
    // Since v3.0 a status does not say which of its resources is unhealthy.
    suspects.retain(|(item, faults)| {
        !faults.is_empty()
            || item.get("health").exists()
            || item.get("syncPhase").exists()
            || item.get("hookPhase").exists()
    });
    suspects
        .sort_by_key(|(item, faults)| (faults.is_empty(), !item.get("status").is("SyncFailed")));
    let (item, faults) = suspects.into_iter().next().unzip();
    let faults = faults.unwrap_or_default();
    let of_item = item
        .and_then(|item| {
            item.at("health.message")
                .filled()
                .or(item.get("message").filled())
        })
        .unwrap_or("");

    let mut message = format!("{} {}", application.key, trouble.state);
    if !trouble.message.is_empty() {
        message += &format!(": {}", without_values(trouble.message));
    }
    let mut effect = Vec::from_iter(item.map(|item| match of_item {
        text if text.is_empty() || trouble.message.contains(text) => {
            format!("It is held up by {}.", listed_key(item))
        }
        text => format!(
            "It is held up by {}: {}.",
            listed_key(item),
            without_values(text)
        ),
    }));
    effect.extend(
        faults
            .iter()
            .take(MOST_PODS)
            .map(|fault| format!("{}: {}.", fault.object.key, without_values(&fault.text))),
    );
    effect.extend(
        (!is_local)
            .then(|| "Its pods are in another cluster, which the dump does not show.".into()),
    );

    let said = faults
        .iter()
        .map(|fault| fault.text.as_str())
        .chain([of_item, trouble.message])
        .collect::<Vec<_>>()
        .join("\n");
    let help = match world.knowledge.symptom_in(&said) {
        Some(symptom) if symptom.rules.is_empty() => symptom.step.clone(),
        Some(symptom) => format!(
            "{} See also {}.",
            symptom.step,
            listed(symptom.rules.iter().map(|rule| format!("`{rule}`")), 4)
        ),
        None if trouble.field.is_same_as(application.at("metadata.deletionTimestamp")) => {
            "Look for a finalizer on each of its resources that is left, and for the controller that should remove it.".into()
        }
        None => format!(
            "wavelint does not know this cause. Start with `argocd {} get {}` and the events of its resources.",
            if application::is_set(&application.key) { "appset" } else { "app" },
            shell_word(&application.key.name)
        ),
    };
    // The lines around a message would show what was taken out of it.
    let subject = Mention {
        label: None,
        ..Mention::at(application, trouble.field, "")
    };
    let related = item
        .map(|item| Mention::absent(listed_key(item)))
        .into_iter()
        .chain(
            faults
                .iter()
                .take(MOST_PODS)
                .map(|fault| Mention::at(fault.object, fault.field, "").only_listed()),
        );
    Finding::new(Rule::StuckApplication, subject, message)
        .confidence(Confidence::certain_if(
            !trouble.is_recent || !faults.is_empty(),
        ))
        .effect(effect.join(" "))
        .help(help)
        .related(related)
}

fn without_values(message: &str) -> String {
    let hidden = QUOTED.replace_all(message, |found: &regex_lite::Captures| match &found[0] {
        text if text.starts_with("://") => "://",
        text if text.ends_with("` failed") => "…` failed",
        _ => "…",
    });
    clipped(hidden.trim().trim_end_matches('.'), 500).into()
}
