//! Chooses waves. Each order is met by pulling its first task earlier, by pushing its second later, or by both.
//! A bounded search picks the cheapest combination.

mod problem;
mod solver;
mod sweep;

pub use problem::{Demand, WaveProblem};
pub use solver::{Solver, Strategy, WaveChange};
