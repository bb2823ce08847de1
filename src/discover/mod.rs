//! Finds the units. [`Loader`] is the way in.
//!
//! | Stage | From | To |
//! | --- | --- | --- |
//! | [`folder`] | the paths that the user gave | Applications, and the sources that none of them claims |
//! | [`resolve`] | one source of an Application | a folder or chart, and the tool for it |
//! | [`place`] | the objects of all units | resources with a cluster and a namespace |

mod base;
mod discovery;
mod folder;
mod git_generator;
mod inventory;
mod loader;
mod place;
mod repository;
mod resolve;
mod rivals;

pub use base::{Base, Comparison, Previous};
pub use inventory::{Commit, Environment, Extent, Inventory, Skipped, SkippedArgo};
pub use loader::Loader;
