//! Argo CD's own vocabulary: versions, annotations, Applications, and the units that it syncs.

pub mod application;
pub mod appset;
mod directives;
pub mod rolling;
mod unit;
mod version;

pub use directives::{Directives, Phase, SyncOptions, annotation, values};
pub use unit::{Layout, MissingPath, Unit};
pub use version::Version;
