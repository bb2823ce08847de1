//! Who needs what, and who provides it.
//!
//! Each resource gets a [`ResourceFacts`] of its own needs and products. A [`UnitGraph`] then links the profiles of one unit,
//! and of the Applications below it, into a graph that says nothing yet about order.

mod access;
mod admission;
mod catalog;
mod commands;
mod container;
mod databases;
mod fact;
mod index;
mod link;
mod pods;
mod profile;
mod providers;
mod scene;
mod settings;
mod world;

pub use catalog::{Catalog, Entry};
pub use container::ContainerView;
pub use fact::{Aspect, Certainty, Disruption, Fact, Need, Target, Via};
pub use scene::{Edge, Member, Node, UnitGraph};
pub use settings::Sharding;
pub use world::{Assumptions, World, WorldFacts};
