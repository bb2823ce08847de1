//! Whether a cluster comes back from nothing: all Applications of one environment, synced together from the start.
//!
//! [`app_tree`] picks the Applications, [`script`] turns the sync of each into actions, and [`timeline`] plays all of
//! them against one graph. [`findings`] reports what stalls, and [`summary`] is what `plan --bootstrap` shows.

mod alarms;
mod app;
mod app_tree;
mod findings;
mod links;
mod obstacles;
mod prerequisites;
mod script;
mod seeds;
mod skips;
mod stalls;
mod summary;
mod timeline;
mod unread;

pub use alarms::KnownFinding;
pub use app::{App, AppId, AppKind, Stage, Verdict};
pub use findings::findings;
pub use links::Link;
pub use obstacles::Obstacle;
pub use seeds::{Missing, Seed};
pub use summary::{ClusterRebuild, Rebuild};
