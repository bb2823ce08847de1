//! The one list of rules. Each also has a text in `rules/explain/`, from which every description of it is made.

use std::fmt;
use std::str::FromStr;

use super::finding::{Finding, Severity};
use super::rules::*;
use crate::graph::World;
use crate::sync::ScheduledUnit;
use crate::text::suggestion;

/// Where a rule's findings come from, and what they are about.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// `stalls/classify.rs` gives some stalls this rule.
    Stalls,
    /// `races/classify.rs` gives some races this rule.
    Races,
    /// It looks at one unit, and waves or phases can change what it finds. It runs again to prove a fix.
    Order(fn(ScheduledUnit) -> Vec<Finding>),
    /// It looks at one unit, and finds the same in any order.
    Content(fn(ScheduledUnit) -> Vec<Finding>),
    /// It looks at all units together.
    World(fn(&World) -> Vec<Finding>),
    /// It looks at a dump of a cluster, for `wavelint triage`.
    Dump(fn(&World) -> Vec<Finding>),
}

/// One line of the registry.
struct RuleDefinition {
    id: &'static str,
    text: &'static str,
    default_severity: Severity,
    checks: &'static [Check],
}

/// Makes the `Rule` enum and a [`RuleDefinition`] for each of its variants.
macro_rules! registry {
    ($($name:ident $id:literal $severity:ident $checks:expr;)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $($name,)*
        }

        const RULES: &[Rule] = &[$(Rule::$name,)*];

        const DEFINITIONS: &[RuleDefinition] = {
            use Check::{Content, Dump, Order, Races, Stalls, World};
            &[$(RuleDefinition {
                id: $id,
                text: include_str!(concat!("../../rules/explain/", $id, ".md")),
                default_severity: Severity::$severity,
                checks: &$checks,
            },)*]
        };
    };
}

// The order is that of `wavelint rules`, and of findings at the same place.
registry! {
    // Name                  Id                           Default  Checks
    ControllerLockout        "controller-lockout"         Error    [Stalls, Races, World(controller_lockout::check_unread)];
    NeedInLaterWave          "need-in-later-wave"         Error    [Stalls];
    NeedInLaterPhase         "need-in-later-phase"        Error    [Stalls];
    NeedInLaterApplication   "need-in-later-application"  Error    [Stalls];
    DependencyCycle          "dependency-cycle"           Error    [Stalls];
    MissingSyncWave          "missing-sync-wave"          Note     [Races];
    UnawaitedProducer        "unawaited-producer"         Note     [Races];
    ProducerCutOff           "producer-cut-off"           Warning  [Stalls];
    ConnectionBlocked        "connection-blocked"         Warning  [Stalls];
    ProducerNotPermitted     "producer-not-permitted"     Warning  [Stalls];
    MissingArgocdSecret      "missing-argocd-secret"      Warning  [Content(missing_argocd_secret::check)];
    ExternalNeed             "external-need"              Note     [Content(external_need::check)];
    WebhookNotReady          "webhook-not-ready"          Error    [Stalls, Races];
    GateNeverOpens           "gate-never-opens"           Error    [Stalls, Order(gate_never_opens::check)];
    KindNotServed            "kind-not-served"            Error    [Order(kind_not_served::check), Content(kind_not_served::check_unread)];
    MissingCrd               "missing-crd"                Warning  [World(missing_crd::check)];
    VersionNotServed         "version-not-served"         Error    [Content(version_not_served::check)];
    HookDeletedInUse         "hook-deleted-in-use"        Warning  [Order(hook_deleted_in_use::check)];
    DuplicateResource        "duplicate-resource"         Warning  [Stalls, Order(duplicate_resource::check), Content(duplicate_resource::check_separators)];
    JobNeverEnds             "job-never-ends"             Error    [Content(job_never_ends::check)];
    NeedDeletedFirst         "need-deleted-first"         Warning  [Content(need_deleted_first::check)];
    JobTtlRace               "job-ttl-race"               Warning  [Order(job_ttl_race::check)];
    ImmutableFieldChanged    "immutable-field-changed"    Error    [Content(immutable_field_changed::check), Content(immutable_field_changed::check_replaced_jobs)];
    LeftoverHook             "leftover-hook"              Error    [Content(leftover_hook::check), Content(leftover_hook::check_after_failure)];
    PruneBlocked             "prune-blocked"              Error    [Order(prune_blocked::check), Order(prune_blocked::check_finalizers), Content(prune_blocked::check_confirmations)];
    PrunedWhileNeeded        "pruned-while-needed"        Warning  [Order(pruned_while_needed::check), Content(pruned_while_needed::check_keys)];
    DanglingReference        "dangling-reference"         Warning  [Content(dangling_reference::check), Content(dangling_reference::check_kinds)];
    SingleNodeClaim          "single-node-claim"          Warning  [Order(single_node_claim::check)];
    UnnamedResource          "unnamed-resource"           Error    [Content(unnamed_resource::check)];
    UnquotedAnnotation       "unquoted-annotation"        Error    [Content(unquoted_annotation::check)];
    InvalidSyncWave          "invalid-sync-wave"          Warning  [Content(invalid_sync_wave::check)];
    MisspeltAnnotation       "misspelt-annotation"        Warning  [Content(misspelt_annotation::check)];
    MisplacedAnnotation      "misplaced-annotation"       Warning  [Content(misplaced_annotation::check)];
    MisplacedSyncOption      "misplaced-sync-option"      Warning  [Content(misplaced_sync_option::check)];
    UnknownSyncValue         "unknown-sync-value"         Warning  [Content(unknown_sync_value::check)];
    ApplicationWavesIgnored  "application-waves-ignored"  Warning  [Order(application_waves_ignored::check)];
    SharedResource           "shared-resource"            Warning  [World(shared_resource::check)];
    MissingSourcePath        "missing-source-path"        Warning  [World(missing_source_path::check)];
    InvalidSource            "invalid-source"             Error    [World(invalid_source::check)];
    InvalidApplicationSet    "invalid-application-set"    Error    [World(invalid_application_set::check)];
    ProjectRefuses           "project-refuses"            Error    [World(project_refuses::check)];
    PodRefused               "pod-refused"                Error    [Content(pod_refused::check)];
    ExcludedKind             "excluded-kind"              Warning  [World(excluded_kind::check)];
    MissingNamespace         "missing-namespace"          Note     [World(missing_namespace::check)];
    CrdTooLarge              "crd-too-large"              Error    [Content(crd_too_large::check), World(crd_too_large::check_unread)];
    RepeatedListKey          "repeated-list-key"          Error    [Content(repeated_list_key::check)];
    ObjectTooLarge           "object-too-large"           Error    [Content(crd_too_large::check_other_kinds)];
    ReplicasContested        "replicas-contested"         Warning  [Content(replicas_contested::check)];
    SecretRegenerated        "secret-regenerated"         Warning  [Content(secret_regenerated::check)];
    RestartDuringSync        "restart-during-sync"        Warning  [Content(restart_during_sync::check)];
    ControllerPruned         "controller-pruned"          Error    [Order(controller_pruned::check)];
    ArgocdSecretReplaced     "argocd-secret-replaced"     Warning  [Content(argocd_secret_replaced::check), World(argocd_secret_replaced::check_unread)];
    ArgocdSettingsHidden     "argocd-settings-hidden"     Error    [Content(argocd_settings_hidden::check)];
    ControllerUnbound        "controller-unbound"         Warning  [Content(controller_unbound::check)];
    RepoServerOutage         "repo-server-outage"         Warning  [Stalls, Races];
    BrokenSharding           "broken-sharding"            Warning  [Content(broken_sharding::check)];
    RollingSyncDisabled      "rolling-sync-disabled"      Warning  [Content(rolling_sync_disabled::check)];
    RollingSyncSteps         "rolling-sync-steps"         Warning  [Content(rolling_sync_steps::check)];
    StatusInGit              "status-in-git"              Warning  [Content(status_in_git::check)];
    KnownDefect              "known-defect"               Warning  [Order(known_defect::check), World(known_defect::check_unread)];
    UpgradeHazard            "upgrade-hazard"             Warning  [World(upgrade_hazard::check)];
    StaleHealth              "stale-health"               Error    [Dump(stale_health::check)];
    ClusterControllerBehind  "cluster-controller-behind"  Error    [Dump(cluster_controller_behind::check)];
    ControllerMissingSecret  "controller-missing-secret"  Error    [Dump(controller_missing_secret::check)];
    ShardUnclaimed           "shard-unclaimed"            Error    [Dump(shard_unclaimed::check)];
    RolloutStuckPending      "rollout-stuck-pending"      Error    [Dump(rollout_stuck_pending::check)];
    WaitingOnLaterWave       "waiting-on-later-wave"      Error    [Dump(waiting_on_later_wave::check)];
}

/// The checks of all rules.
pub fn checks() -> impl Iterator<Item = Check> {
    DEFINITIONS
        .iter()
        .flat_map(|definition| definition.checks)
        .copied()
}

impl Rule {
    pub fn all() -> impl Iterator<Item = Self> {
        RULES.iter().copied()
    }

    fn definition(self) -> &'static RuleDefinition {
        &DEFINITIONS[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.definition().id
    }

    /// Markdown: a one-line summary, why it matters, the fix, and an example as a diff.
    pub fn text(self) -> &'static str {
        self.definition().text
    }

    pub fn summary(self) -> &'static str {
        self.text().lines().next().unwrap_or("")
    }

    /// Its summary and the first paragraph of its text, on one line.
    pub fn description(self) -> String {
        let paragraphs = self.text().split("\n\n").take(2);
        let words: Vec<&str> = paragraphs.flat_map(str::split_whitespace).collect();
        words.join(" ")
    }

    /// The severity of its usual finding. A check can give one finding another.
    pub fn default_severity(self) -> Severity {
        self.definition().default_severity
    }

    pub(super) fn comes_from_simulation(self) -> bool {
        let mut checks = self.definition().checks.iter();
        checks.any(|check| matches!(check, Check::Stalls | Check::Races))
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        Self::all().find(|rule| rule.id() == id).ok_or_else(|| {
            let hint = suggestion(id, Self::all().map(Self::id));
            format!("unknown rule `{id}`{hint}")
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
