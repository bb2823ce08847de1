//! An offline linter for the order in which Argo CD syncs manifests. The command line is the only interface;
//! `docs/architecture.md` has the map.

mod argo;
mod changes;
mod checks;
mod cli;
mod confidence;
mod discover;
mod downloads;
mod facts;
mod files;
mod fix;
mod globs;
mod go_template;
mod graph;
mod ids;
mod knowledge;
mod kube;
mod lint;
mod lua;
mod memo;
mod opaque;
mod options;
mod parallel;
mod paths;
mod preview;
mod programs;
mod rebuild;
mod render;
mod report;
mod shell;
mod sync;
mod text;
mod validation;
mod world;
mod yaml;

#[cfg(fuzzing)]
pub mod fuzz;

pub use cli::main;
