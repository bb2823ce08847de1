//! What a kustomization file says and refers to. Building it is left to kustomize.

mod closure;
mod file;
mod references;

pub use closure::Closure;
pub use file::{FILE_NAMES, GENERATED_MARK, Kustomization, find};
