//! The stage that turns a source's files into objects. Kustomize and helm are the user's own, and run on a copy.

mod cache;
mod directory;
mod helm;
mod kustomize;
mod renderer;
mod tool;

pub use directory::directory;
pub use renderer::Renderer;
