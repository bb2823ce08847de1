//! Tells what the sync of a change does.

mod json;
pub mod outline;
mod text;

pub use json::json;
pub use text::text;
