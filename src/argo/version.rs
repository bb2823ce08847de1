//! Argo CD release numbers, and every way in which releases sync differently.

use std::fmt;
use std::str::FromStr;

/// A release, as major, minor and patch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u16, u16, u16);

/// The patch of a version that was written without one.
const NEWEST_PATCH: u16 = u16::MAX;

impl Version {
    /// What an install of unknown version is taken to behave like.
    pub const NEWEST: Self = Self(3, 5, 1);

    /// With dynamic sharding, a controller that does not find its Deployment exits. Older ones shard statically.
    pub fn exits_without_controller_deployment(self) -> bool {
        self >= Self(2, 10, 1)
    }

    /// What was in the highest wave is pruned first.
    pub fn prunes_waves_in_reverse(self) -> bool {
        self >= Self(2, 10, 10)
    }

    /// The sync goes on only once a pruned object is gone.
    pub fn waits_for_prunes(self) -> bool {
        self >= Self(2, 10, 10)
    }

    /// In upstream's manifests, the controller needs a Secret that an init container of redis makes.
    pub fn has_redis_secret(self) -> bool {
        let backports = [Self(2, 8, 19), Self(2, 9, 15), Self(2, 10, 10)];
        self >= Self(2, 11, 1)
            || backports
                .iter()
                .any(|&first| (self.0, self.1) == (first.0, first.1) && self >= first)
    }

    /// The CRD of ApplicationSet no longer fits into the annotation that client-side apply writes.
    pub fn outgrows_client_side_apply(self) -> bool {
        self >= Self(3, 3, 0)
    }

    /// A finalizer keeps a finished hook until the sync has seen its result.
    pub fn keeps_finished_hooks(self) -> bool {
        self >= Self(3, 0, 0) || self == Self(2, 14, 3)
    }

    /// `SkipDryRunOnMissingResource` on an Application holds for all of its resources.
    pub fn inherits_skip_dry_run(self) -> bool {
        self >= Self(3, 1, 0)
    }

    /// `Force=true` on a resource has an effect.
    pub fn has_force_option(self) -> bool {
        self >= Self(2, 11, 1) || (Self(2, 10, 10)..Self(2, 11, 0)).contains(&self)
    }

    /// `Replace=true` and `Force=true` on the live object count as well.
    pub fn reads_live_options(self) -> bool {
        self >= Self(3, 3, 0)
    }

    /// It is tested with Kubernetes 1.29 and later only. An older release may well run on an old cluster.
    pub fn needs_recent_kubernetes(self) -> bool {
        self >= Self(3, 0, 0)
    }

    pub fn has_post_delete_hooks(self) -> bool {
        self >= Self(2, 10, 0)
    }

    pub fn has_prune_confirmation(self) -> bool {
        self >= Self(2, 14, 0)
    }

    /// `Prune` and `Delete` among an Application's options are the defaults for its resources.
    pub fn inherits_prune_option(self) -> bool {
        self >= Self(3, 4, 0)
    }

    pub fn has_server_side_apply(self) -> bool {
        self >= Self(2, 5, 0)
    }

    pub fn has_helm_4(self) -> bool {
        self >= Self(3, 5, 0)
    }

    pub fn tracks_by_annotation(self) -> bool {
        self >= Self(3, 0, 0)
    }

    /// It refuses `Force=true` under server-side apply, where earlier releases ignore it.
    pub fn validates_apply_options(self) -> bool {
        self >= Self(3, 1, 0)
    }

    /// Under server-side apply, it no longer recreates a binding whose role changes.
    pub fn skips_auth_reconcile(self) -> bool {
        self >= Self(3, 4, 5) || (Self(3, 3, 13)..Self(3, 4, 0)).contains(&self)
    }

    /// That release sets the namespace of what `helmCharts` gives differently.
    pub fn has_kustomize_5_8(self) -> bool {
        self >= Self(3, 3, 0)
    }

    /// A source can have a `valuesObject`.
    pub fn has_values_object(self) -> bool {
        self >= Self(2, 8, 0)
    }

    /// `kustomize.ignoreMissingComponents` has an effect.
    pub fn ignores_missing_components(self) -> bool {
        self >= Self(3, 0, 0)
    }

    /// A values file may be a glob.
    pub fn expands_values_globs(self) -> bool {
        self >= Self(3, 4, 0)
    }

    /// An Application is Missing only if all of its resources are. In older releases one is enough.
    pub fn is_missing_only_when_empty(self) -> bool {
        self >= Self(3, 4, 0)
    }
}

impl FromStr for Version {
    type Err = String;

    /// Takes `v2.12.3`, `2.12` (its newest patch) and image tags with a suffix such as `-rc1`.
    fn from_str(text: &str) -> Result<Self, String> {
        let unprefixed = text.strip_prefix('v').unwrap_or(text);
        let number = unprefixed.split(['-', '+', '_']).next().unwrap_or("");
        let parts: Result<Vec<u16>, _> = number.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major, minor, patch]) if major > 0 => Ok(Self(major, minor, patch)),
            Ok(&[major, minor]) if major > 0 => Ok(Self(major, minor, NEWEST_PATCH)),
            _ => Err(format!(
                "`{text}` is not an Argo CD version such as v2.12.3"
            )),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(major, minor, NEWEST_PATCH) => write!(f, "v{major}.{minor}"),
            Self(major, minor, patch) => write!(f, "v{major}.{minor}.{patch}"),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Version {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::yaml::typed::parsed(deserializer)
    }
}
