//! An offline linter for the order in which Argo CD syncs manifests. The command line is the only interface;
//! `docs/architecture.md` has the map.

mod argo;
mod checks;
mod cli;
mod discover;
mod downloads;
mod files;
mod fix;
mod globs;
mod go_template;
mod graph;
mod ids;
mod knowledge;
mod kube;
mod lint;
mod memo;
mod options;
mod parallel;
mod paths;
mod programs;
mod rebuild;
mod render;
mod report;
mod shell;
mod sync;
mod text;
mod yaml;

#[cfg(fuzzing)]
pub mod fuzz;

pub use cli::main;
