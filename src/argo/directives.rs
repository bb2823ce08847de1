//! What an object's annotations tell Argo CD, read exactly as it reads them.

use std::fmt;

use super::Version;
use crate::yaml::Node;

/// The keys of the annotations that decide when and how an object is synced.
pub mod annotation {
    pub const WAVE: &str = "argocd.argoproj.io/sync-wave";
    pub const HOOK: &str = "argocd.argoproj.io/hook";
    pub const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
    pub const OPTIONS: &str = "argocd.argoproj.io/sync-options";
    pub const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";
    pub const IGNORE_HEALTH: &str = "argocd.argoproj.io/ignore-healthcheck";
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

/// Whether a comma-separated annotation holds `wanted`.
fn has_value(text: &str, wanted: &str) -> bool {
    values(text).any(|value| value == wanted)
}

/// The phases of a sync, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
    SyncFail,
}

impl Phase {
    const ALL: [Self; 4] = [Self::PreSync, Self::Sync, Self::PostSync, Self::SyncFail];

    /// How the hook annotation spells it.
    fn name(self) -> &'static str {
        match self {
            Self::PreSync => "PreSync",
            Self::Sync => "Sync",
            Self::PostSync => "PostSync",
            Self::SyncFail => "SyncFail",
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The phases in which an object is applied.
#[derive(Clone, Copy, Default)]
struct PhaseSet([bool; Phase::ALL.len()]);

impl PhaseSet {
    fn only(phase: Phase) -> Self {
        let mut phases = Self::default();
        phases.insert(phase);
        phases
    }

    /// The phases of a hook. Helm's annotation counts only if Argo CD's names no phase and no `Skip`.
    fn of_hook(argo_hook: &str, helm_hook: &str) -> Self {
        let mut phases = Self::default();
        for phase in Phase::ALL {
            if has_value(argo_hook, phase.name()) {
                phases.insert(phase);
            }
        }
        if !phases.is_empty() || has_value(argo_hook, "Skip") {
            return phases;
        }
        for value in values(helm_hook) {
            match value {
                "pre-install" | "pre-upgrade" => phases.insert(Phase::PreSync),
                "post-install" | "post-upgrade" => phases.insert(Phase::PostSync),
                _ => {}
            }
        }
        phases
    }

    fn insert(&mut self, phase: Phase) {
        self.0[phase as usize] = true;
    }

    fn contains(self, phase: Phase) -> bool {
        self.0[phase as usize]
    }

    fn is_empty(self) -> bool {
        !self.0.contains(&true)
    }
}

/// When Argo CD deletes a hook. For an object that is no hook, every field is false.
#[derive(Clone, Copy, Default)]
pub struct DeletePolicy {
    /// The hook of the previous sync is deleted just before the new one is created.
    pub before_creation: bool,
    pub on_success: bool,
    pub on_failure: bool,
    /// No policy is written, so `before_creation` holds by default.
    pub is_default: bool,
}

impl DeletePolicy {
    /// Whether the hook is deleted even if no sync fails.
    pub fn deletes_in_each_sync(self) -> bool {
        self.before_creation || self.on_success
    }
    /// The policy of a hook. Argo CD's annotation and Helm's both count.
    fn of_hook(argo_policy: &str, helm_policy: &str) -> Self {
        let before_creation = has_value(argo_policy, "BeforeHookCreation")
            || has_value(helm_policy, "before-hook-creation");
        let on_success =
            has_value(argo_policy, "HookSucceeded") || has_value(helm_policy, "hook-succeeded");
        let on_failure =
            has_value(argo_policy, "HookFailed") || has_value(helm_policy, "hook-failed");
        let is_default = !before_creation && !on_success && !on_failure;
        Self {
            before_creation: before_creation || is_default,
            on_success,
            on_failure,
            is_default,
        }
    }
}

/// What becomes of an object that has left the manifests, in a sync that prunes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prune {
    Yes,
    No,
    /// The sync halts until a person confirms.
    Confirm,
}

/// The sync options of an object or an Application. `None` means that the option is not written.
#[derive(Clone, Copy, Default)]
pub struct SyncOptions {
    pub skip_dry_run: bool,
    /// `Replace=false` overrides nothing, so it is the same as no option.
    pub replace: bool,
    pub force: bool,
    pub server_side: Option<bool>,
    pub prune_last: bool,
    pub prune: Option<Prune>,
    pub create_namespace: bool,
    pub fail_on_shared: bool,
    /// Server-side apply does not first take over the fields that kubectl once applied.
    pub skips_migration: bool,
    /// With server-side apply, it marks a manifest that only patches an object.
    pub skips_validation: bool,
}

impl SyncOptions {
    /// Reads options such as `Replace=true`, and ignores those that are not spelled exactly.
    pub fn read<'t>(options: impl Iterator<Item = &'t str>) -> Self {
        let mut read = Self::default();
        for option in options {
            match option {
                "SkipDryRunOnMissingResource=true" => read.skip_dry_run = true,
                "Replace=true" => read.replace = true,
                "Force=true" => read.force = true,
                "ServerSideApply=true" => read.server_side = Some(true),
                "ServerSideApply=false" => read.server_side = Some(false),
                "ClientSideApplyMigration=false" => read.skips_migration = true,
                "Validate=false" => read.skips_validation = true,
                "PruneLast=true" => read.prune_last = true,
                "Prune=true" => read.prune = Some(Prune::Yes),
                "Prune=false" => read.prune = Some(Prune::No),
                "Prune=confirm" => read.prune = Some(Prune::Confirm),
                "CreateNamespace=true" => read.create_namespace = true,
                "FailOnSharedResource=true" => read.fail_on_shared = true,
                _ => {}
            }
        }
        read
    }

    /// Whether two texts set one option, to whatever values.
    pub fn is_same_option(first: &str, second: &str) -> bool {
        first.split('=').next() == second.split('=').next()
    }

    /// The written options with the new ones, each in the place of an old value of it or else last.
    pub fn merged<'t>(written: impl Iterator<Item = &'t str>, new: &[&'t str]) -> Vec<&'t str> {
        let mut options: Vec<&str> = written.collect();
        for &option in new {
            match options
                .iter_mut()
                .find(|old| Self::is_same_option(old, option))
            {
                Some(old) => *old = option,
                None => options.push(option),
            }
        }
        options
    }

    /// An object's options as this release reads them, with those of its live copy and of its Application.
    pub fn in_force(self, live: Self, application: Self, version: Version) -> Self {
        let live = if version.reads_live_options() {
            live
        } else {
            Self::default()
        };
        let default_prune = application
            .prune
            .filter(|_| version.inherits_prune_option());
        Self {
            replace: self.replace || live.replace || application.replace,
            force: (self.force || live.force) && version.has_force_option(),
            server_side: self.server_side.or(application.server_side),
            prune_last: self.prune_last || application.prune_last,
            skips_validation: self.skips_validation || application.skips_validation,
            prune: self.prune.or(default_prune),
            ..self
        }
    }

    /// Replace wins over server-side apply.
    pub fn is_server_side(self) -> bool {
        self.server_side == Some(true) && !self.replace
    }

    pub fn is_client_side(self) -> bool {
        self.server_side != Some(true) && !self.replace
    }

    /// Whether a change that the API server refuses is made by deleting the object and creating it anew.
    pub fn recreates(self) -> bool {
        self.force && !self.is_server_side()
    }
}

/// Everything that one object's annotations say about its sync.
#[derive(Clone, Copy)]
pub struct Directives {
    pub wave: i64,
    /// Whether an annotation gives a valid wave. Without one the wave is 0.
    pub has_written_wave: bool,
    pub is_hook: bool,
    /// It is created once its Application has been deleted.
    pub is_post_delete: bool,
    /// Its health counts in that of its Application. A sync waits for it either way.
    pub counts_in_health: bool,
    phases: PhaseSet,
    pub delete: DeletePolicy,
    pub options: SyncOptions,
}

impl Directives {
    /// Reads a map of annotations.
    pub fn of(annotations: Node) -> Self {
        Self::read(|key| annotations.entry(key).map(|(_, value)| value.str()))
    }

    /// Reads the annotations that `lookup` returns by their keys.
    pub fn read<'t>(lookup: impl Fn(&str) -> Option<&'t str>) -> Self {
        let text_of = |key| lookup(key).unwrap_or("");
        let number_of = |key| text_of(key).parse::<i64>().ok();

        let wave = number_of(annotation::WAVE).or_else(|| number_of(annotation::HELM_WEIGHT));
        let argo_hook = lookup(annotation::HOOK);
        let helm_hook = lookup(annotation::HELM_HOOK);
        let is_hook = argo_hook.is_some() || helm_hook.is_some_and(|hook| hook != "crd-install");

        let mut phases = PhaseSet::only(Phase::Sync);
        let mut delete = DeletePolicy::default();
        if is_hook {
            phases = PhaseSet::of_hook(argo_hook.unwrap_or(""), helm_hook.unwrap_or(""));
            delete = DeletePolicy::of_hook(
                text_of(annotation::DELETE_POLICY),
                text_of(annotation::HELM_DELETE_POLICY),
            );
        }
        Self {
            wave: wave.unwrap_or(0),
            has_written_wave: wave.is_some(),
            is_hook,
            is_post_delete: has_value(argo_hook.unwrap_or(""), "PostDelete")
                || has_value(helm_hook.unwrap_or(""), "post-delete"),
            counts_in_health: !is_hook && text_of(annotation::IGNORE_HEALTH) != "true",
            phases,
            delete,
            options: SyncOptions::read(values(text_of(annotation::OPTIONS))),
        }
    }

    /// The phases in which the object is applied, in order.
    pub fn phases(&self) -> impl Iterator<Item = Phase> + use<> {
        let phases = self.phases;
        Phase::ALL
            .into_iter()
            .filter(move |&phase| phases.contains(phase))
    }

    /// The phase in which a successful sync first applies the object, or `None` if it never does.
    pub fn phase(&self) -> Option<Phase> {
        self.phases().find(|&phase| phase != Phase::SyncFail)
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::{PostSync, PreSync, Sync, SyncFail};
    use super::annotation::{
        DELETE_POLICY, HELM_DELETE_POLICY, HELM_HOOK, HELM_WEIGHT, HOOK, WAVE,
    };
    use super::*;

    fn directives(annotations: &[(&str, &str)]) -> Directives {
        Directives::read(|wanted| {
            let (_, value) = annotations.iter().find(|(key, _)| *key == wanted)?;
            Some(*value)
        })
    }

    #[test]
    fn the_wave_is_the_first_annotation_that_is_a_whole_number() {
        for (input, expected) in [
            (vec![], (0, false)),
            (vec![(WAVE, "0")], (0, true)),
            (vec![(WAVE, "-3")], (-3, true)),
            (vec![(WAVE, "+010")], (10, true)),
            (vec![(WAVE, " 1")], (0, false)),
            (vec![(WAVE, "1.5")], (0, false)),
            (vec![(WAVE, "1"), (HELM_WEIGHT, "5")], (1, true)),
            (vec![(WAVE, "one"), (HELM_WEIGHT, "5")], (5, true)),
        ] {
            let read = directives(&input);
            assert_eq!((read.wave, read.has_written_wave), expected, "{input:?}");
        }
    }

    #[test]
    fn helm_decides_the_phases_only_if_argo_cd_names_none() {
        for (input, expected) in [
            (vec![], vec![Sync]),
            (vec![(HOOK, "PostSync, PreSync")], vec![PreSync, PostSync]),
            (vec![(HOOK, "SyncFail")], vec![SyncFail]),
            (vec![(HOOK, "presync")], vec![]),
            (vec![(HELM_HOOK, "pre-upgrade")], vec![PreSync]),
            (vec![(HELM_HOOK, "post-install")], vec![PostSync]),
            (vec![(HELM_HOOK, "test")], vec![]),
            (vec![(HELM_HOOK, "crd-install")], vec![Sync]),
            (vec![(HOOK, "Sync"), (HELM_HOOK, "pre-install")], vec![Sync]),
            (vec![(HOOK, "Skip"), (HELM_HOOK, "pre-install")], vec![]),
            (vec![(HOOK, ""), (HELM_HOOK, "pre-install")], vec![PreSync]),
        ] {
            let phases: Vec<_> = directives(&input).phases().collect();
            assert_eq!(phases, expected, "{input:?}");
        }
    }

    #[test]
    fn a_successful_sync_never_reaches_sync_fail() {
        for (input, expected) in [("SyncFail", None), ("SyncFail,PostSync", Some(PostSync))] {
            assert_eq!(directives(&[(HOOK, input)]).phase(), expected, "{input}");
        }
    }

    #[test]
    fn a_hook_without_a_valid_policy_is_deleted_before_creation() {
        // The columns are `before_creation`, `on_success` and `is_default`.
        for (input, expected) in [
            ((DELETE_POLICY, ""), (true, false, true)),
            ((DELETE_POLICY, "hook-succeeded"), (true, false, true)),
            ((DELETE_POLICY, "BeforeHookCreation"), (true, false, false)),
            ((DELETE_POLICY, "HookSucceeded"), (false, true, false)),
            ((DELETE_POLICY, "HookFailed"), (false, false, false)),
            ((HELM_DELETE_POLICY, "hook-succeeded"), (false, true, false)),
        ] {
            let policy = directives(&[(HOOK, "Sync"), input]).delete;
            let found = (policy.before_creation, policy.on_success, policy.is_default);
            assert_eq!(found, expected, "{input:?}");
        }
    }

    #[test]
    fn only_an_object_with_its_own_force_is_recreated() {
        for ((object, application), expected) in [
            (("Force=true", ""), true),
            (("force=true", ""), false),
            (("Replace=true", "Force=true"), false),
            (("Force=true", "ServerSideApply=true"), false),
            (("Force=true", "ServerSideApply=true,Replace=true"), true),
            (
                ("Force=true,ServerSideApply=false", "ServerSideApply=true"),
                true,
            ),
        ] {
            let inherited = SyncOptions::read(values(application));
            let options = SyncOptions::read(values(object)).in_force(
                SyncOptions::default(),
                inherited,
                Version::NEWEST,
            );
            assert_eq!(options.recreates(), expected, "{object} in {application}");
        }
    }
}
