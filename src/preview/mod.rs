//! What the sync of a change does to each resource, as plain data that holds no secret.

mod application;
mod fields;
mod model;
mod resource;

pub use application::of_world;
pub use model::{Action, AppPreview, FieldChange, Presence, ResourceChange, VersionChange};
