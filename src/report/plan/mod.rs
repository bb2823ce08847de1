//! `wavelint plan`: the sync step by step.

mod json;
mod text;
mod tree;

pub use json::json;
pub use text::text;
