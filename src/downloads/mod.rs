//! Remote sources: their copies in the cache, and [`Fetcher`], which gets them.

mod artifact;
mod attempt;
mod cache;
pub mod cache_file;
mod chart;
mod failure;
mod fetcher;
mod file;
mod repository;
mod store;

pub use attempt::FetchLimits;
pub use cache::{Downloads, Mirror};
pub use failure::FetchFailure;
pub use fetcher::Fetcher;
pub use store::Download;
