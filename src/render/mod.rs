//! Turns one source into objects, as Argo CD's repo-server would. [`SourceReader`] is the way in.
//!
//! [`chart`] and [`kustomization`] gather the files that a tool needs, and [`tools`] runs it on a copy of those.

pub mod annotation_values;
mod chart;
mod claims;
mod context;
mod directory;
pub mod helm_values;
mod jsonnet;
pub mod kustomization;
mod layout;
mod learnt;
mod materials;
mod reader;
mod reading;
mod setup;
mod sops;
mod sources;
mod tools;
mod unread;

pub use claims::Claims;
pub use context::{Context, Demand, Wanted};
pub use jsonnet::act_as_jsonnet;
pub use kustomization::{Aim, Closure, GENERATED_MARK, Kustomization};
pub use learnt::{Learnt, build_options};
pub use reader::SourceReader;
pub use reading::{Reading, SourceTraits};
pub use setup::Setup;
pub use sources::{
    DirectorySource, HelmFile, HelmFiles, HelmSource, KustomizeSource, ResolvedSource,
    UnbuiltSource, merged_values,
};
pub use tools::{Renderer, act_as_helm};
pub use unread::{MadeUp, Outline, SkipReason, SourceResult, Unread};
