//! Runs git and helm, and reads what they store.

pub mod chart_archive;
pub mod git;
pub mod git_objects;
pub mod helm;
pub mod process;
pub mod scratch;
