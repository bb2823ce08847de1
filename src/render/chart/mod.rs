//! Gathers what helm needs for a chart, from the repository and from the downloads in the cache.

mod dependencies;
mod plan;

pub use plan::{ChartPlan, HelmMaterials};
