//! The stage that finds where an Application's source is, and which tool Argo CD's repo-server would use on it.

mod helm_files;
mod plugins;
mod resolver;
mod sources;

pub use resolver::{Resolution, Resolver, Unresolved};
pub use sources::{
    DirectorySource, HelmFile, HelmSource, KustomizeSource, ResolvedSource, UnbuiltSource,
};
