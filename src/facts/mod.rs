//! What each resource needs and makes by itself, and an index of that for a set of resources.

mod catalog;
mod environment;
mod extract;
mod fact;
mod label_index;
mod multimap;
mod resource_facts;

pub use catalog::{Catalog, Entry, Production};
pub use environment::EnvironmentFacts;
pub use extract::{ContainerView, Sharding};
pub use fact::{ControllerKey, Fact, Need, Selection, Topic, Via, wanted};
pub use label_index::PolicySelection;
pub use multimap::MultiMap;
pub use resource_facts::{CommandTarget, Disruption, MilestoneId, ResourceFacts};
