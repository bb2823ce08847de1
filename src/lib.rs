//! An offline linter for the order in which Argo CD syncs manifests. The command line is the only interface;
//! `docs/architecture.md` has the map.

mod argo;
mod bootstrap;
mod checks;
mod cli;
mod fix;
mod globs;
mod go_template;
mod graph;
mod ids;
mod input;
mod knowledge;
mod kube;
mod lint;
mod parallel;
mod pipeline;
mod report;
mod shell;
mod sync;
mod text;
mod yaml;

#[cfg(fuzzing)]
pub mod fuzz;

pub use cli::main;
