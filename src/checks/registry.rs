//! The one list of rules. `rule.rs` makes the `Rule` enum of it, and `run.rs` the list of checks.

/// Hands the list to another macro. Its order is that of `wavelint rules`, and of findings at the same place.
///
/// A line has the rule's name and id, the impact and the confidence of its usual finding, and its checks.
#[rustfmt::skip]
macro_rules! with_each_rule {
    ($use_list:ident) => {
        $use_list! {
            ControllerLockout        "controller-lockout"         LocksOut      Certain   [Stalls, Races, World(controller_lockout::check_upgrade)];
            NeedInLaterWave          "need-in-later-wave"         StopsSync     Certain   [Stalls];
            NeedInLaterPhase         "need-in-later-phase"        StopsSync     Certain   [Stalls];
            NeedInLaterApplication   "need-in-later-application"  StopsSync     Certain   [Stalls];
            DependencyCycle          "dependency-cycle"           StopsSync     Certain   [Stalls];
            MissingSyncWave          "missing-sync-wave"          HealsItself   Certain   [Races];
            UnawaitedProducer        "unawaited-producer"         HealsItself   Certain   [Races];
            ProducerCutOff           "producer-cut-off"           StopsSync     Likely    [Stalls];
            ConnectionBlocked        "connection-blocked"         StopsSync     Likely    [Stalls];
            ProducerNotPermitted     "producer-not-permitted"     StopsSync     Likely    [Stalls];
            MissingArgocdSecret      "missing-argocd-secret"      LocksOut      Likely    [Content(missing_argocd_secret::check)];
            ExternalNeed             "external-need"              StopsSync     Possible  [Content(external_need::check)];
            WebhookNotReady          "webhook-not-ready"          StopsSync     Certain   [Stalls, Races];
            GateNeverOpens           "gate-never-opens"           StopsSync     Certain   [Stalls, Order(gate_never_opens::check)];
            KindNotServed            "kind-not-served"            StopsSync     Certain   [Order(kind_not_served::check)];
            MissingCrd               "missing-crd"                StopsSync     Likely    [World(missing_crd::check)];
            VersionNotServed         "version-not-served"         StopsSync     Certain   [Content(version_not_served::check)];
            HookDeletedInUse         "hook-deleted-in-use"        Disrupts      Certain   [Order(hook_deleted_in_use::check)];
            DuplicateResource        "duplicate-resource"         Ignored       Certain   [Stalls, Order(duplicate_resource::check), Content(duplicate_resource::check_separators)];
            JobNeverEnds             "job-never-ends"             StopsSync     Certain   [Content(job_never_ends::check)];
            NeedDeletedFirst         "need-deleted-first"         Disrupts      Certain   [Content(need_deleted_first::check)];
            JobTtlRace               "job-ttl-race"               Disrupts      Likely    [Order(job_ttl_race::check)];
            ImmutableFieldChanged    "immutable-field-changed"    StopsSync     Certain   [Content(immutable_field_changed::check), Content(immutable_field_changed::check_replaced_jobs), Content(immutable_field_changed::check_replaced_claims)];
            LeftoverHook             "leftover-hook"              StopsSync     Certain   [Content(leftover_hook::check), Content(leftover_hook::check_after_failure)];
            PruneBlocked             "prune-blocked"              StopsSync     Certain   [Order(prune_blocked::check), Order(prune_blocked::check_finalizers), Content(prune_blocked::check_confirmations)];
            PrunedWhileNeeded        "pruned-while-needed"        Disrupts      Certain   [Order(pruned_while_needed::check), Content(pruned_while_needed::check_keys)];
            DataDeleted              "data-deleted"               DeletesData   Certain   [Content(data_deleted::check)];
            EmptiedApplication       "emptied-application"        NeverSettles  Certain   [Content(emptied_application::check)];
            DanglingReference        "dangling-reference"         StopsSync     Certain   [Content(dangling_reference::check), Content(dangling_reference::check_kinds)];
            SingleNodeClaim          "single-node-claim"          StopsSync     Likely    [Order(single_node_claim::check)];
            UnnamedResource          "unnamed-resource"           StopsSync     Certain   [Content(unnamed_resource::check)];
            UnquotedAnnotation       "unquoted-annotation"        StopsSync     Certain   [Content(unquoted_annotation::check)];
            InvalidSyncWave          "invalid-sync-wave"          Ignored       Certain   [Content(invalid_sync_wave::check)];
            MisspeltAnnotation       "misspelt-annotation"        Ignored       Certain   [Content(misspelt_annotation::check), World(misspelt_annotation::check_values)];
            MisplacedAnnotation      "misplaced-annotation"       Ignored       Certain   [Content(misplaced_annotation::check)];
            MisplacedSyncOption      "misplaced-sync-option"      Ignored       Certain   [Content(misplaced_sync_option::check)];
            UnknownSyncValue         "unknown-sync-value"         Ignored       Certain   [Content(unknown_sync_value::check), World(unknown_sync_value::check_values)];
            ApplicationWavesIgnored  "application-waves-ignored"  Ignored       Certain   [Order(application_waves_ignored::check)];
            SharedResource           "shared-resource"            NeverSettles  Certain   [World(shared_resource::check)];
            MissingSourcePath        "missing-source-path"        StopsSync     Likely    [World(missing_source_path::check)];
            InvalidSource            "invalid-source"             StopsSync     Certain   [World(invalid_source::check)];
            InvalidApplicationSet    "invalid-application-set"    StopsSync     Certain   [World(invalid_application_set::check)];
            InvalidApplication       "invalid-application"        StopsSync     Certain   [Content(invalid_application::check), World(invalid_application::check_values)];
            InvalidResource          "invalid-resource"           StopsSync     Certain   [Content(invalid_resource::check)];
            ProjectRefuses           "project-refuses"            StopsSync     Certain   [World(project_refuses::check)];
            PodRefused               "pod-refused"                StopsSync     Certain   [Content(pod_refused::check)];
            ExcludedKind             "excluded-kind"              Ignored       Certain   [World(excluded_kind::check)];
            MissingNamespace         "missing-namespace"          StopsSync     Possible  [World(missing_namespace::check)];
            CrdTooLarge              "crd-too-large"              StopsSync     Certain   [Objects(crd_too_large::check), World(crd_too_large::check_known_charts)];
            RepeatedListKey          "repeated-list-key"          StopsSync     Certain   [Content(repeated_list_key::check)];
            ObjectTooLarge           "object-too-large"           StopsSync     Certain   [Objects(crd_too_large::check_other_kinds)];
            ReplicasContested        "replicas-contested"         NeverSettles  Certain   [Content(replicas_contested::check)];
            SelfHealLoop             "self-heal-loop"             NeverSettles  Certain   [Content(self_heal_loop::check)];
            SyncNeverStarts          "sync-never-starts"          Ignored       Certain   [Content(sync_never_starts::check_hooks), World(sync_never_starts::check_windows)];
            BrokenHealthCheck        "broken-health-check"        StopsSync     Likely    [World(broken_health_check::check), Content(broken_health_check::check_gates)];
            SecretRegenerated        "secret-regenerated"         Disrupts      Certain   [Content(secret_regenerated::check)];
            RestartDuringSync        "restart-during-sync"        Disrupts      Certain   [Content(restart_during_sync::check)];
            ControllerPruned         "controller-pruned"          LocksOut      Certain   [Order(controller_pruned::check), Content(controller_pruned::check_deletions), Content(controller_pruned::check_stopped)];
            ArgocdSecretReplaced     "argocd-secret-replaced"     Disrupts      Certain   [Objects(argocd_secret_replaced::check)];
            ArgocdSettingsHidden     "argocd-settings-hidden"     LocksOut      Certain   [Content(argocd_settings_hidden::check), Content(argocd_settings_hidden::check_deletions)];
            ControllerUnbound        "controller-unbound"         LocksOut      Likely    [Content(controller_unbound::check)];
            RepoServerOutage         "repo-server-outage"         Disrupts      Certain   [Stalls, Races];
            BrokenSharding           "broken-sharding"            Disrupts      Certain   [Content(broken_sharding::check)];
            RollingSyncDisabled      "rolling-sync-disabled"      Ignored       Certain   [Content(rolling_sync_disabled::check)];
            RollingSyncSteps         "rolling-sync-steps"         Ignored       Certain   [Content(rolling_sync_steps::check)];
            StatusInGit              "status-in-git"              NeverSettles  Certain   [Content(status_in_git::check)];
            KnownDefect              "known-defect"               Disrupts      Certain   [Order(known_defect::check), Objects(known_defect::check_large_objects)];
            UpgradeHazard            "upgrade-hazard"             StopsSync     Likely    [World(upgrade_hazard::check)];
            UnwatchedApplication     "unwatched-application"      StopsSync     Likely    [Content(unwatched_application::check)];
            RebuildStalls            "rebuild-stalls"             StopsSync     Certain   [Rebuild];
            RetriesRunOut            "retries-run-out"            StopsSync     Likely    [Rebuild];
            StaleHealth              "stale-health"               StopsSync     Certain   [Dump(stale_health::check)];
            ClusterControllerBehind  "cluster-controller-behind"  StopsSync     Certain   [Dump(cluster_controller_behind::check)];
            ControllerMissingSecret  "controller-missing-secret"  StopsSync     Certain   [Dump(controller_missing_secret::check)];
            ShardUnclaimed           "shard-unclaimed"            StopsSync     Certain   [Dump(shard_unclaimed::check)];
            RolloutStuckPending      "rollout-stuck-pending"      StopsSync     Certain   [Dump(rollout_stuck_pending::check)];
            WaitingOnLaterWave       "waiting-on-later-wave"      StopsSync     Certain   [Dump(waiting_on_later_wave::check)];
            StuckApplication         "stuck-application"          StopsSync     Certain   [Dump(stuck_application::check)];
        }
    };
}

pub(super) use with_each_rule;
