//! Annotations that Argo CD silently ignores, or cannot read at all.

use super::{Finding, Mention, Place, Repair, Rule, ScheduledUnit, Severity, rule};
use crate::argo::annotation::{
    self, DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HELM_WEIGHT, HOOK, OPTIONS, WAVE,
};
use crate::argo::application::{is_application, is_set};
use crate::argo::{Layout, values};
use crate::graph::Member;
use crate::text::{clipped, nearest};
use crate::yaml::Node;

const HOOKS: [&str; 7] = [
    "PreSync",
    "Sync",
    "PostSync",
    "SyncFail",
    "Skip",
    "PostDelete",
    "PreDelete",
];
const POLICIES: [&str; 3] = ["BeforeHookCreation", "HookSucceeded", "HookFailed"];
const HELM_POLICIES: [&str; 3] = ["before-hook-creation", "hook-succeeded", "hook-failed"];
#[rustfmt::skip]
const HELM_HOOKS: [&str; 12] = [
    "pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete", "pre-rollback",
    "post-rollback", "crd-install", "test", "test-success", "test-failure",
];
#[rustfmt::skip]
const SWITCHES: [&str; 13] = [
    "SkipDryRunOnMissingResource", "Validate", "PruneLast", "Replace", "Force", "ServerSideApply", "Prune", "Delete",
    "ApplyOutOfSyncOnly", "ClientSideApplyMigration", "CreateNamespace", "FailOnSharedResource", "RespectIgnoreDifferences",
];
#[rustfmt::skip]
const OTHER_OPTIONS: [&str; 5] = [
    "Prune=confirm", "Delete=confirm", "PrunePropagationPolicy=foreground", "PrunePropagationPolicy=background",
    "PrunePropagationPolicy=orphan",
];

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let own = view.scene.members[..view.scene.unit.resources.len()]
        .iter()
        .enumerate();
    let mut findings = Vec::new();
    // An ApplicationSet's controller, not a sync, applies what it generates.
    for (id, member) in own.filter(|_| view.scene.unit.layout != Layout::Generated) {
        let mut checker = Checker {
            id,
            member,
            findings: &mut findings,
        };
        member
            .resource
            .annotations()
            .entries()
            .for_each(|(key, value)| checker.annotation(key, value));
        checker.misplaced();
        checker.application_options();
    }
    findings
}

struct Checker<'c> {
    id: usize,
    member: &'c Member<'c>,
    findings: &'c mut Vec<Finding>,
}

impl Checker<'_> {
    fn finding(&self, rule: Rule, at: Node, label: &str, fault: String) -> Finding {
        let resource = self.member.resource;
        Finding::new(
            rule,
            Severity::Warning,
            Mention::at(resource, at.offset(), label),
            format!("{} {fault}", resource.key),
        )
    }

    fn repair(&self, key: &str, value: &str, replaces: Option<(Place, String)>) -> Vec<Repair> {
        vec![Repair {
            member: self.id,
            key: key.into(),
            value: value.into(),
            replaces,
            is_unsafe: false,
        }]
    }

    fn has(&self, key: &str) -> bool {
        self.member.resource.annotations().get(key).exists()
    }

    fn annotation(&mut self, key: Node, value: Node) {
        let (name, text) = (key.str(), value.str());
        if value.exists() && !value.is_string() {
            let finding = self.finding(
                rule::UNQUOTED_ANNOTATION,
                value,
                value.type_name(),
                format!("has an annotation `{name}` that is not a string"),
            );
            let finding = finding.effect(
                "Argo CD cannot read the object's annotations, so the Application fails before anything is applied.",
            );
            self.findings.push(Finding {
                severity: Severity::Error,
                repairs: self.repair(name, text, None),
                ..finding.help("Put the value in quotes.")
            });
        }
        match name {
            WAVE => self.wave(name, value),
            HELM_WEIGHT if !self.has(WAVE) => self.wave(name, value),
            HOOK => self.list(name, value, "hook type", &HOOKS),
            HELM_HOOK if !self.has(HOOK) => self.list(name, value, "Helm hook type", &HELM_HOOKS),
            DELETE_POLICY => self.list(name, value, "delete policy", &POLICIES),
            HELM_DELETE_POLICY => self.list(name, value, "Helm delete policy", &HELM_POLICIES),
            OPTIONS => self.list(
                name,
                value,
                "sync option",
                &sync_options()
                    .iter()
                    .map(String::as_str)
                    .collect::<Vec<_>>(),
            ),
            _ => self.spelling(key, value),
        }
    }

    fn wave(&mut self, name: &str, value: Node) {
        let text = value.str();
        if text.parse::<i64>().is_ok() || !value.is_string() {
            return;
        }
        let meant = text
            .trim_matches([' ', '\t', '\n', '"', '\''])
            .trim_end_matches(".0")
            .replace(['\u{2212}', '\u{2013}'], "-")
            .parse::<i64>()
            .ok();
        let finding = self
            .finding(
                rule::INVALID_SYNC_WAVE,
                value,
                "not an integer",
                format!(
                    "has the wave {:?}, which Argo CD ignores",
                    clipped(text, 40)
                ),
            )
            .effect(format!(
                "It silently syncs in wave {}.",
                self.member.directives.wave
            ))
            .help(meant.map_or(
                "Write a whole number in quotes, such as \"-1\".".into(),
                |wave| format!("Write \"{wave}\"."),
            ));
        self.findings.push(Finding {
            repairs: meant
                .map(|wave| self.repair(name, &wave.to_string(), None))
                .unwrap_or_default(),
            ..finding
        });
    }

    fn list(&mut self, name: &str, value: Node, what: &str, known: &[&str]) {
        let is_empty_hook =
            values(value.str()).next().is_none() && [HOOK, HELM_HOOK].contains(&name);
        let Some(unknown) = values(value.str())
            .find(|item| !known.contains(item))
            .or(is_empty_hook.then_some(""))
        else {
            return;
        };
        let meant = |item| {
            if known.contains(&item) {
                Some(item)
            } else {
                nearest(item, known.iter().copied())
            }
        };
        let effect = match self.member.directives.phases().next() {
            None if [HOOK, HELM_HOOK].contains(&name) => {
                "A hook of no known type is never applied, not even as a plain resource."
            }
            _ => {
                "Values are compared exactly, case included, and an unknown one is silently ignored."
            }
        };
        let finding = self
            .finding(
                rule::UNKNOWN_SYNC_VALUE,
                value,
                "ignored",
                format!("has the unknown {what} `{}`", clipped(unknown, 60)),
            )
            .effect(effect)
            .help(meant(unknown).map_or_else(
                || {
                    format!(
                        "Remove it, or use one of {}.",
                        crate::text::listed(known, 7)
                    )
                },
                |meant| format!("Write `{meant}`."),
            ));
        let corrected: Option<Vec<_>> = values(value.str()).map(meant).collect();
        let repairs = corrected
            .filter(|_| !is_empty_hook)
            .map(|items| self.repair(name, &items.join(","), None));
        self.findings.push(Finding {
            repairs: repairs.unwrap_or_default(),
            ..finding
        });
    }

    fn spelling(&mut self, key: Node, value: Node) {
        let Some(meant) = meant_key(key.str()) else {
            return;
        };
        let finding = self
            .finding(
                rule::MISSPELT_ANNOTATION,
                key,
                "not an annotation that Argo CD reads",
                format!("has `{}` where `{meant}` is meant", key.str()),
            )
            .effect("The annotation is silently ignored.");
        self.findings.push(match self.has(meant) {
            true => Finding {
                severity: Severity::Note,
                ..finding.help("Remove it; the right key is there too.")
            },
            false => Finding {
                repairs: self.repair(
                    meant,
                    value.str(),
                    Some((Place::Annotations, key.str().into())),
                ),
                ..finding.help(format!("Rename it to `{meant}`."))
            },
        });
    }

    fn misplaced(&mut self) {
        let (resource, pod) = (
            self.member.resource,
            self.member
                .profile
                .kind
                .pod_path
                .filter(|path| !path.is_empty()),
        );
        // A CronJob has a Job template around its pod's.
        let job = pod.and_then(|path| path.strip_suffix(".spec.template"));
        let in_pod = job.into_iter().chain(pod).flat_map(|path| {
            let metadata = resource.at(path).get("metadata");
            [
                (
                    Place::PodAnnotations(path),
                    metadata.get("annotations"),
                    "on a template inside it",
                ),
                (
                    Place::PodLabels(path),
                    metadata.get("labels"),
                    "as a label of its pods",
                ),
            ]
        });
        let mut reported = Vec::new();
        for (place, map, whereabouts) in
            [(Place::Labels, resource.at("metadata.labels"), "as a label")]
                .into_iter()
                .chain(in_pod)
        {
            // Kustomize's commonAnnotations and many charts write both places, which is harmless.
            for (key, value) in map
                .pairs()
                .filter(|(key, _)| annotation::ALL.contains(&key.str()))
            {
                if self.has(key.str()) || reported.contains(&key.str()) {
                    continue;
                }
                reported.push(key.str());
                let finding = self
                    .finding(
                        rule::MISPLACED_ANNOTATION,
                        key,
                        "ignored here",
                        format!("has `{}` {whereabouts}", key.str()),
                    )
                    .effect("Argo CD reads it only from the object's own metadata.annotations.")
                    .help("Move it there.");
                // A selector may depend on a pod's label, so that one stays.
                let replaces = Some((place, key.str().into()))
                    .filter(|_| !matches!(place, Place::PodLabels(_)));
                self.findings.push(Finding {
                    repairs: self.repair(key.str(), value.str(), replaces),
                    ..finding
                });
            }
        }
    }

    fn application_options(&mut self) {
        let resource = self.member.resource;
        let path = match resource.key {
            key if is_application(&key) => "spec.syncPolicy.syncOptions",
            key if is_set(&key) => "spec.template.spec.syncPolicy.syncOptions",
            _ => return,
        };
        let known = sync_options();
        for option in resource
            .at(path)
            .items()
            .filter(|option| !option.str().contains("{{") && !known.iter().any(|it| option.is(it)))
        {
            let meant = nearest(option.str(), known.iter().map(String::as_str));
            let finding = self
                .finding(
                    rule::UNKNOWN_SYNC_VALUE,
                    option,
                    "ignored",
                    format!("has the unknown sync option `{}`", clipped(option.str(), 60)),
                )
                .effect("Options are compared exactly, one to a list item, and an unknown one is silently ignored.");
            self.findings.push(
                finding
                    .help(meant.map_or("Remove it.".into(), |meant| format!("Write `{meant}`."))),
            );
        }
    }
}

fn sync_options() -> Vec<String> {
    let switches = SWITCHES
        .iter()
        .flat_map(|name| [format!("{name}=true"), format!("{name}=false")]);
    switches.chain(OTHER_OPTIONS.map(Into::into)).collect()
}

/// The annotation that `written` is a misspelling of.
fn meant_key(written: &str) -> Option<&'static str> {
    let (prefix, name) = written.rsplit_once('/').unwrap_or(("", written));
    let lower = written.to_lowercase();
    if annotation::ALL.contains(&written)
        || !["wave", "hook", "sync", "argo", "helm"]
            .iter()
            .any(|word| lower.contains(word))
    {
        return None;
    }
    let is_argo = ["argocd.io", "argoproj.io", "argocd"].contains(&prefix)
        || nearest(prefix, ["argocd.argoproj.io"]).is_some();
    let by_name = |keys: &[&'static str]| {
        let name_of = |key: &'static str| key.rsplit('/').next().unwrap_or(key);
        let found = nearest(name, keys.iter().copied().map(name_of))?;
        keys.iter().copied().find(|&key| name_of(key) == found)
    };
    match name {
        "wave" | "hook-weight" | "sync-weight" | "sync-order" if is_argo => Some(WAVE),
        "sync-hook" | "sync-phase" if is_argo => Some(HOOK),
        _ if is_argo => by_name(&[WAVE, HOOK, DELETE_POLICY, OPTIONS]),
        _ if prefix == "helm.io" || nearest(prefix, ["helm.sh"]).is_some() => {
            by_name(&[HELM_HOOK, HELM_WEIGHT, HELM_DELETE_POLICY])
        }
        _ if prefix.is_empty() => by_name(&[WAVE]).or(nearest(written, annotation::ALL)),
        _ => None,
    }
}
