//! The stage that turns a source's files into objects. Kustomize and helm are the user's own, and run on a copy.

mod cache;
mod capabilities;
mod complaint;
mod directory;
mod helm;
mod helm_guard;
mod job;
mod kustomize;
mod memo;
mod origins;
mod renderer;
mod variance;

pub use directory::directory;
pub use helm_guard::act_as_helm;
pub use kustomize::KustomizeBuild;
pub use memo::Memo;
pub use renderer::Renderer;
