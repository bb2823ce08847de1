//! Runs the user's own kustomize and helm, on a copy of the files that a source needs.

mod cache;
mod capabilities;
mod complaint;
mod helm;
mod helm_guard;
mod job;
mod kustomize;
mod masking;
mod origins;
mod renderer;
mod tool;
mod variance;

pub use cache::{Rendered, ToolOutput};
pub use complaint::{Complaint, ComplaintKind};
pub use helm_guard::act_as_helm;
pub use job::RenderJob;
pub use kustomize::KustomizeBuild;
pub use renderer::Renderer;
