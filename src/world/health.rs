//! The user's own health checks, and what each makes of a resource that has just been applied.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::argo::application::{GROUP, is_application};
use crate::knowledge::api::Schema;
use crate::kube::{Key, Resource};
use crate::lua::{self, Answer};
use crate::text::wildcard;
use crate::yaml::{self, Schemas};

const SCRIPT_KEY: &str = "resource.customizations.health.";
pub const OPEN_LIBS_KEY: &str = "resource.customizations.useOpenLibs.";
const ALL_KEY: &str = "resource.customizations";

pub struct HealthCheck<'r> {
    /// `group/Kind`, with wildcards.
    pub kinds: String,
    pub script: String,
    pub has_open_libs: bool,
    /// The object and the offset at which it is written. None for an install that was not read.
    pub place: Option<(&'r Resource, usize)>,
    /// It has gone past a limit once, so it is not run again.
    is_given_up: AtomicBool,
}

/// What a sync that waits for a resource meets. The mildest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    /// It is Healthy whatever happens.
    Open,
    /// It is Healthy until its controller says otherwise, so a sync may not wait for it.
    HealthyAtFirst,
    Gates,
    /// It gates, and turns Degraded if something is amiss.
    Degrades,
    /// The script stops with an error until the resource has a status.
    CrashesAtFirst,
    /// It is Degraded before its controller has seen it.
    FailsAtFirst,
    /// Its own manifest keeps it from being Healthy.
    NeverHealthy,
}

impl<'r> HealthCheck<'r> {
    /// Argo CD takes checks from keys of their own, and from one key that holds them all as YAML.
    pub fn all_in(data: &BTreeMap<&str, &str>, holder: Option<&'r Resource>) -> Vec<Self> {
        let offset = |key| {
            holder.map(|holder| {
                holder
                    .at(data_path(holder))
                    .entry(key)
                    .map_or(holder.name_offset(), |(key, _)| key.offset())
            })
        };
        let new = |kinds: String, script: &str, has_open_libs, offset: Option<usize>| Self {
            kinds,
            script: script.into(),
            has_open_libs,
            place: holder.zip(offset),
            is_given_up: AtomicBool::new(false),
        };
        let mut checks = Vec::new();
        for (key, script) in data.iter().filter(|(_, script)| !script.is_empty()) {
            if let Some(name) = key.strip_prefix(SCRIPT_KEY) {
                let has_open_libs = data
                    .get(format!("{OPEN_LIBS_KEY}{name}").as_str())
                    .is_some_and(|value| value.trim().eq_ignore_ascii_case("true"));
                checks.push(new(
                    name.replacen('_', "/", 1),
                    script,
                    has_open_libs,
                    offset(*key),
                ));
            }
        }
        // Argo CD's operator writes these into argocd-cm.
        let of_operator = holder
            .filter(|holder| holder.key.is(GROUP, "ArgoCD"))
            .map(|holder| holder.at("spec"));
        for item in of_operator
            .iter()
            .flat_map(|spec| spec.get("resourceHealthChecks").items())
        {
            let kinds = format!("{}/{}", item.get("group").str(), item.get("kind").str());
            let has_open_libs =
                data.contains_key(format!("{OPEN_LIBS_KEY}{}", kinds.replace('/', "_")).as_str());
            checks.push(new(
                kinds.trim_start_matches('/').into(),
                item.get("check").str(),
                has_open_libs,
                Some(item.get("check").offset()),
            ));
        }
        let together = data
            .get(ALL_KEY)
            .copied()
            .or(of_operator.and_then(|spec| spec.get("resourceCustomizations").text()));
        for document in together
            .into_iter()
            .flat_map(|text| yaml::parse_text(text, Schemas::Keep).unwrap_or_default())
        {
            for (kind, overrides) in document.root().entries() {
                let script = overrides.get("health.lua").filled();
                checks.extend(script.map(|script| {
                    new(
                        kind.str().into(),
                        script,
                        overrides.get("health.lua.useOpenLibs").is_true(),
                        offset(ALL_KEY),
                    )
                }));
            }
        }
        // One that names the kind wins over a wildcard.
        checks.sort_by_key(|check| check.kinds.contains('*'));
        checks
    }

    pub fn is_for(&self, key: &Key) -> bool {
        wildcard(
            &self.kinds,
            format!("{}/{}", key.group, key.kind).trim_start_matches('/'),
        )
    }

    /// Runs it on the resource without a status, and with one that says that it waits for something.
    pub fn behaviour(&self, resource: &Resource) -> Behaviour {
        let mut object = resource.root().to_json();
        if self.is_given_up.load(Ordering::Relaxed) || !object["metadata"].is_object() {
            return Behaviour::Gates;
        }
        object
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("status"));
        object["metadata"]["generation"] = 1.into();
        if !resource.key.namespace.is_empty() {
            object["metadata"]["namespace"] = resource.key.namespace.as_str().into();
        }
        let run = |status| lua::run(&self.script, self.has_open_libs, &object, &status);
        let waiting = run(waiting_status());
        // What it stumbles over before it reads the status may be a default, or something else that a live object has.
        let stumbles_early = matches!(waiting.answer, Answer::Crash(_)) && !waiting.reads_status;
        if waiting.answer == Answer::Unknown || stumbles_early {
            self.is_given_up
                .store(waiting.is_past_limit, Ordering::Relaxed);
            return Behaviour::Gates;
        }
        // The API server gives its own kinds a status at once.
        let first = if Schema::built_in(resource).is_some() && resource.key.group != GROUP {
            waiting.answer.clone()
        } else {
            run(Value::Null).answer
        };
        let word = |answer: &Answer| match answer {
            Answer::Status(status) => status.clone(),
            _ => String::new(),
        };
        // Only what is known of the status of a kind can show that a check passes over it.
        let is_status_known = matches!(
            &*resource.key.kind,
            "PersistentVolumeClaim" | "Ingress" | "Service"
        ) || is_application(&resource.key);
        match (&*word(&first), &*word(&waiting.answer)) {
            (_, "Healthy") if !waiting.reads_status => Behaviour::Open,
            ("Healthy", "Healthy") if is_status_known => Behaviour::Open,
            _ if !waiting.reads_status => Behaviour::NeverHealthy,
            ("Suspended", "Suspended") => Behaviour::NeverHealthy,
            ("Healthy", _) => Behaviour::HealthyAtFirst,
            ("Degraded", _) => Behaviour::FailsAtFirst,
            _ if matches!(
                (&first, &waiting.answer),
                (Answer::Crash(_), Answer::Status(_))
            ) =>
            {
                Behaviour::CrashesAtFirst
            }
            (_, "Degraded") => Behaviour::Degrades,
            _ => Behaviour::Gates,
        }
    }
}

/// Where argocd-cm, or the resource of Argo CD's operator, has its settings.
pub fn data_path(holder: &Resource) -> &'static str {
    if holder.key.is(GROUP, "ArgoCD") {
        "spec.extraConfig"
    } else {
        "data"
    }
}

/// The usual ways to say that a resource is not ready.
fn waiting_status() -> Value {
    json!({
        "observedGeneration": 1,
        "phase": "Pending",
        "loadBalancer": {},
        "health": {"status": "Progressing"},
        "sync": {"status": "OutOfSync"},
        "conditions": [{"type": "Ready", "status": "False", "reason": "Pending", "message": "", "observedGeneration": 1}],
    })
}
