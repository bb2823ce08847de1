//! The stage that turns a source's files into objects. Kustomize and helm are the user's own, and run on a copy.

mod cache;
mod complaint;
mod directory;
mod helm;
mod helm_guard;
mod helm_process;
mod job;
mod kustomize;
mod renderer;

pub use directory::directory;
pub use helm_guard::act_as_helm;
pub use renderer::Renderer;
