//! Who needs what, and who provides it.
//!
//! [`extract`] works out each resource's own needs and products. [`link`] then joins those of one unit, and of the
//! Applications below it, into a [`UnitGraph`], which says nothing yet about order.

mod argo_settings;
mod catalog;
mod extract;
mod fact;
mod link;
mod members;
mod multimap;
mod progressive_syncs;
mod removals;
mod resource_facts;
mod unit_graph;
mod world;

pub use argo_settings::parsed as parsed_setting;
pub use catalog::{Catalog, Entry};
pub use extract::{ContainerView, Sharding};
pub use fact::{Certainty, ControllerKey, Fact, Need, Topic, Via};
pub use link::{blocking_policies, link};
pub use members::{Member, MemberId, Members};
pub use removals::{Fate, Removal, cascades, is_spared};
pub use resource_facts::{CommandTarget, Disruption};
pub use unit_graph::{Edge, UnitGraph, Vertex, VertexId};
pub use world::{Assumptions, World, WorldFacts};
