//! What a kustomization file says and refers to. Building it is left to kustomize.

mod closure;
mod file;
mod generators;
mod references;
mod referrer;
mod remote_reference;
mod without_remotes;

pub use closure::{Aim, Closure};
pub use file::{FILE_NAMES, GENERATED_MARK, Kustomization, find};
