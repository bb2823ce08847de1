//! Tests through the real binary. Those that need another program are ignored, and `.ci/run` runs them.

mod change;
mod commands;
mod config;
mod examples;
mod fingerprints;
mod fixing;
mod formats;
mod growth;
mod hazards;
mod input;
mod layers;
mod map;
mod order;
mod properties;
mod rebuild;
mod remote;
mod rendering;
mod repository;
mod rule_data;
mod safety;
mod self_managed;
mod sources;
mod stored;
mod support;
mod triage;
mod views;
