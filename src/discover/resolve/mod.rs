//! The stage that finds where an Application's source is, and which tool Argo CD's repo-server would use on it.

mod helm_files;
mod plugins;
mod resolver;

pub use resolver::{Remarks, Resolution, Resolver, Unresolved};
