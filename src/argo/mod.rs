//! Argo CD's own vocabulary: versions, annotations, Applications, and the units that it syncs.

pub mod application;
pub mod appset;
mod directives;
pub mod remote;
pub mod rolling;
mod source_settings;
mod stand_in;
mod unit;
pub mod url;
mod version;

pub use directives::{Directives, Phase, SyncOptions, annotation, values};
pub use remote::{Remote, RemoteUse};
pub use source_settings::{DirectorySettings, HelmSettings, KustomizeSettings, SourceSettings};
pub use stand_in::{ArgoInstall, ConfigData, Patch, StandIn, StandIns};
pub use unit::{Affixes, Child, MissingPath, ResourceId, Storage, Unit, UnitId, UnitKind};
pub use version::Version;

/// Whether the object belongs to an install of Argo CD. For redis, which runs no program of Argo CD's, only this tells.
pub fn is_labelled_as_argo(object: &crate::kube::Object) -> bool {
    object.labels().get("app.kubernetes.io/part-of") == Some("argocd")
}
