//! How a run ends.

use std::process::ExitCode;

use crate::discover::Inventory;
use crate::lint::Pipeline;
use crate::yaml::InputError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Nothing is at the failing level.
    Passed,
    Failed,
    /// The job could not be done in full.
    Incomplete,
}

impl Status {
    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Incomplete => 2,
        })
    }

    /// For input in which nothing could be checked, which must never pass.
    pub fn of_empty(pipeline: &Pipeline, inventory: &Inventory) -> Result<Self, InputError> {
        // Those errors have been printed, and say why.
        if !inventory.errors.is_empty() {
            return Ok(Self::Incomplete);
        }
        let cause = match inventory.skipped.first() {
            Some(skipped) => format!(
                "nothing was checked, because everything was skipped ({}); {}",
                skipped.reason.meaning(),
                skipped.reason.remedy()
            ),
            None => "nothing to check: it contains no Kubernetes object".into(),
        };
        Err(InputError::new(
            pipeline.paths[0].display().to_string(),
            cause,
        ))
    }
}
