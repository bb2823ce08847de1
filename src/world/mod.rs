//! All units of one environment together, for the questions that reach beyond one of them.

mod argo_cd;
mod given;
pub mod health;
mod namespaces;
mod settings;
mod state;
mod supply;

pub use given::Assumptions;
pub use settings::parsed_setting;
pub use state::World;
pub use supply::{Supply, Way};
