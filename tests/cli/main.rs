//! Tests through the real binary. Those that need another program are ignored, and `.ci/run` runs them.

mod change;
mod commands;
mod config;
mod examples;
mod fingerprints;
mod fixing;
mod formats;
mod hazards;
mod input;
mod layers;
mod order;
mod properties;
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
