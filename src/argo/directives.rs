//! What an object's annotations tell Argo CD, read exactly as it reads them.

use std::fmt;

use crate::yaml::Node;

pub mod annotation {
    pub const WAVE: &str = "argocd.argoproj.io/sync-wave";
    pub const HOOK: &str = "argocd.argoproj.io/hook";
    pub const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
    pub const OPTIONS: &str = "argocd.argoproj.io/sync-options";
    pub const HELM_HOOK: &str = "helm.sh/hook";
    pub const HELM_WEIGHT: &str = "helm.sh/hook-weight";
    pub const HELM_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";

    pub const ALL: [&str; 7] = [
        WAVE,
        HOOK,
        DELETE_POLICY,
        OPTIONS,
        HELM_HOOK,
        HELM_WEIGHT,
        HELM_DELETE_POLICY,
    ];
}

/// The values of a comma-separated annotation.
pub fn values(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
    SyncFail,
}

impl Phase {
    const ALL: [Self; 4] = [Self::PreSync, Self::Sync, Self::PostSync, Self::SyncFail];

    fn name(self) -> &'static str {
        ["PreSync", "Sync", "PostSync", "SyncFail"][self as usize]
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Default)]
pub struct DeletePolicy {
    pub before_creation: bool,
    pub on_success: bool,
    /// No policy is written, so `before_creation` holds by default.
    pub is_default: bool,
}

#[derive(Clone, Copy, Default)]
pub struct SyncOptions {
    pub skip_dry_run: bool,
    pub replace: Option<bool>,
    pub force: bool,
    pub server_side: Option<bool>,
    pub prune_last: bool,
    pub never_prune: bool,
    pub create_namespace: bool,
    pub out_of_sync_only: bool,
    pub fail_on_shared: bool,
}

impl SyncOptions {
    pub fn read<'t>(options: impl Iterator<Item = &'t str>) -> Self {
        let mut read = Self::default();
        for option in options {
            match option {
                "SkipDryRunOnMissingResource=true" => read.skip_dry_run = true,
                "Replace=true" | "Replace=false" => read.replace = Some(option.ends_with("true")),
                "Force=true" => read.force = true,
                "ServerSideApply=true" | "ServerSideApply=false" => {
                    read.server_side = Some(option.ends_with("true"))
                }
                "PruneLast=true" => read.prune_last = true,
                "Prune=false" => read.never_prune = true,
                "CreateNamespace=true" => read.create_namespace = true,
                "ApplyOutOfSyncOnly=true" => read.out_of_sync_only = true,
                "FailOnSharedResource=true" => read.fail_on_shared = true,
                _ => {}
            }
        }
        read
    }

    /// An object's options together with those that it takes from its Application. Force is not among them.
    pub fn within(self, application: Self) -> Self {
        Self {
            replace: self.replace.or(application.replace),
            server_side: self.server_side.or(application.server_side),
            prune_last: self.prune_last || application.prune_last,
            ..self
        }
    }

    /// Whether a change that the API server refuses is made by deleting the object and creating it anew.
    pub fn recreates(self) -> bool {
        self.force && (self.replace == Some(true) || self.server_side != Some(true))
    }
}

#[derive(Clone, Copy)]
pub struct Directives {
    pub wave: i64,
    pub has_written_wave: bool,
    pub is_hook: bool,
    phases: [bool; 4],
    pub delete: DeletePolicy,
    pub options: SyncOptions,
}

impl Directives {
    pub fn of(annotations: Node) -> Self {
        Self::read(|key| annotations.entry(key).map(|(_, value)| value.str()))
    }

    pub fn read<'t>(lookup: impl Fn(&str) -> Option<&'t str>) -> Self {
        use annotation::{
            DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HELM_WEIGHT, HOOK, OPTIONS, WAVE,
        };
        let wave = [WAVE, HELM_WEIGHT]
            .into_iter()
            .find_map(|key| lookup(key)?.parse().ok());
        let has = |key: &str, wanted: &[&str]| {
            values(lookup(key).unwrap_or("")).any(|value| wanted.contains(&value))
        };

        let is_hook =
            lookup(HOOK).is_some() || lookup(HELM_HOOK).is_some_and(|value| value != "crd-install");
        let mut phases = Phase::ALL.map(|phase| has(HOOK, &[phase.name()]));
        if !is_hook {
            phases[Phase::Sync as usize] = true;
        } else if !phases.contains(&true) && !has(HOOK, &["Skip"]) {
            phases[Phase::PreSync as usize] = has(HELM_HOOK, &["pre-install", "pre-upgrade"]);
            phases[Phase::PostSync as usize] = has(HELM_HOOK, &["post-install", "post-upgrade"]);
        }

        let policy = |argo, helm| {
            is_hook && (has(DELETE_POLICY, &[argo]) || has(HELM_DELETE_POLICY, &[helm]))
        };
        let (before_creation, on_success) = (
            policy("BeforeHookCreation", "before-hook-creation"),
            policy("HookSucceeded", "hook-succeeded"),
        );
        let is_default =
            is_hook && !(before_creation || on_success || policy("HookFailed", "hook-failed"));
        Self {
            wave: wave.unwrap_or(0),
            has_written_wave: wave.is_some(),
            is_hook,
            phases,
            delete: DeletePolicy {
                before_creation: before_creation || is_default,
                on_success,
                is_default,
            },
            options: SyncOptions::read(values(lookup(OPTIONS).unwrap_or(""))),
        }
    }

    pub fn phases(&self) -> impl Iterator<Item = Phase> + use<> {
        Phase::ALL
            .into_iter()
            .zip(self.phases)
            .filter_map(|(phase, runs)| runs.then_some(phase))
    }

    /// When a sync that goes well first applies the object. None for what it never applies.
    pub fn phase(&self) -> Option<Phase> {
        self.phases().find(|&phase| phase != Phase::SyncFail)
    }
}
