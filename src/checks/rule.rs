//! The list of rules. Each has one text in `rules/explain/`, from which every description of it is made.

use std::fmt;
use std::str::FromStr;

use crate::text::suggestion;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule(u8);

macro_rules! rules {
    ($($constant:ident $id:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }
        $(pub const $constant: Rule = Rule(Position::$constant as u8);)*
        const TEXTS: &[(&str, &str)] = &[$(($id, include_str!(concat!("../../rules/explain/", $id, ".md")))),*];
    };
}

rules! {
    CONTROLLER_LOCKOUT "controller-lockout"
    NEED_IN_LATER_WAVE "need-in-later-wave"
    NEED_IN_LATER_PHASE "need-in-later-phase"
    NEED_IN_LATER_APPLICATION "need-in-later-application"
    DEPENDENCY_CYCLE "dependency-cycle"
    MISSING_SYNC_WAVE "missing-sync-wave"
    UNAWAITED_PRODUCER "unawaited-producer"
    PRODUCER_CUT_OFF "producer-cut-off"
    PRODUCER_NOT_PERMITTED "producer-not-permitted"
    MISSING_ARGOCD_SECRET "missing-argocd-secret"
    EXTERNAL_NEED "external-need"
    WEBHOOK_NOT_READY "webhook-not-ready"
    GATE_NEVER_OPENS "gate-never-opens"
    KIND_NOT_SERVED "kind-not-served"
    HOOK_DELETED_IN_USE "hook-deleted-in-use"
    DUPLICATE_RESOURCE "duplicate-resource"
    JOB_TTL_RACE "job-ttl-race"
    IMMUTABLE_FIELD_CHANGED "immutable-field-changed"
    LEFTOVER_HOOK "leftover-hook"
    PRUNE_BLOCKED "prune-blocked"
    PRUNED_WHILE_NEEDED "pruned-while-needed"
    UNQUOTED_ANNOTATION "unquoted-annotation"
    INVALID_SYNC_WAVE "invalid-sync-wave"
    MISSPELT_ANNOTATION "misspelt-annotation"
    MISPLACED_ANNOTATION "misplaced-annotation"
    UNKNOWN_SYNC_VALUE "unknown-sync-value"
    APPLICATION_WAVES_IGNORED "application-waves-ignored"
    SHARED_RESOURCE "shared-resource"
    MISSING_SOURCE_PATH "missing-source-path"
    MISSING_NAMESPACE "missing-namespace"
    CRD_TOO_LARGE "crd-too-large"
    RESTART_DURING_SYNC "restart-during-sync"
    CONTROLLER_PRUNED "controller-pruned"
    REPO_SERVER_OUTAGE "repo-server-outage"
    BROKEN_SHARDING "broken-sharding"
    ROLLING_SYNC_DISABLED "rolling-sync-disabled"
    ROLLING_SYNC_STEPS "rolling-sync-steps"
    STATUS_IN_GIT "status-in-git"
    KNOWN_DEFECT "known-defect"
    STALE_HEALTH "stale-health"
    CLUSTER_CONTROLLER_BEHIND "cluster-controller-behind"
    CONTROLLER_MISSING_SECRET "controller-missing-secret"
    SHARD_UNCLAIMED "shard-unclaimed"
    ROLLOUT_STUCK_PENDING "rollout-stuck-pending"
    WAITING_ON_LATER_WAVE "waiting-on-later-wave"
}

impl Rule {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TEXTS.len() as u8).map(Self)
    }

    pub fn id(self) -> &'static str {
        TEXTS[self.0 as usize].0
    }

    /// Markdown: a one-line summary, why it matters, the fix, and an example as a diff.
    pub fn text(self) -> &'static str {
        TEXTS[self.0 as usize].1
    }

    /// False for the rules whose usual finding is a note, which a level in the config can raise.
    pub fn can_fail(self) -> bool {
        !matches!(
            self,
            EXTERNAL_NEED | MISSING_NAMESPACE | MISSING_SYNC_WAVE | UNAWAITED_PRODUCER
        )
    }

    pub fn summary(self) -> &'static str {
        self.text().lines().next().unwrap_or("")
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let unknown = || {
            format!(
                "unknown rule `{id}`{}",
                suggestion(id, Self::all().map(Self::id))
            )
        };
        Self::all().find(|rule| rule.id() == id).ok_or_else(unknown)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
