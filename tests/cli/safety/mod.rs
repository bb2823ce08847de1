//! The guarantees of `docs/security.md`.
#![cfg(unix)]

mod accounting;
mod boundary;
mod cache;
mod programs;
mod secrets;
mod writing;

use crate::support::manifests::{core, reading, workload};

const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";

/// A Deployment that waits for a Secret of a later wave.
fn deadlock() -> String {
    let web = workload("Deployment/web", "", &reading("login"));
    format!("{web}---\n{}", core("Secret/login", "1"))
}
