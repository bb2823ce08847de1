//! Argo CD's own vocabulary: versions, annotations, Applications, and the units that it syncs.

pub mod application;
pub mod appset;
mod build_environment;
pub mod cluster;
pub mod constraint;
mod directives;
pub mod ignored;
pub mod install;
pub mod plugin;
pub mod project;
mod refusal;
pub mod remote;
mod retry;
pub mod rolling;
mod source_settings;
mod stand_in;
mod unit;
pub mod url;
mod version;

pub use build_environment::BuildEnvironment;
pub use cluster::{Cluster, Clusters};
pub use directives::{Directives, Phase, Prune, SyncOptions, annotation, values};
pub use plugin::Plugin;
pub use refusal::{BuildOption, Fault, Refusal, SetFault, SourceFault};
pub use remote::{Remote, RemoteUse};
pub use retry::{Retry, Seconds, seconds};
pub use source_settings::{
    DirectorySettings, HelmParameter, HelmSettings, JsonnetSettings, JsonnetValue,
    KustomizeSettings, PluginSettings, SourceSettings, Tool, WantedCapabilities,
};
pub use stand_in::{
    AnnotationsInValues, ArgoInstall, ConfigData, Patch, StandIn, StandIns, UnreadUnit,
};
pub use unit::{
    Affixes, ChartValues, Child, ResourceId, Standing, Storage, Unit, UnitId, UnitKind,
    with_environments,
};
pub use version::Version;
