//! All that `plan` and `graph` can show.

use typed_index_collections::TiVec;

use super::unit_plan::UnitPlan;
use crate::argo::UnitId;
use crate::bootstrap::{Bootstrap, ClusterRebuild};
use crate::input::Inventory;
use crate::lint::Outcome;

#[derive(Debug)]
pub struct Overview<'i> {
    pub inventory: &'i Inventory,
    pub outcome: Outcome,
    pub plans: TiVec<UnitId, UnitPlan>,
    /// One for each environment.
    pub bootstraps: Vec<Bootstrap>,
}

impl Overview<'_> {
    /// The rebuild of each cluster in each environment.
    pub fn clusters(&self) -> Vec<ClusterRebuild<'_>> {
        self.bootstraps
            .iter()
            .flat_map(Bootstrap::clusters)
            .collect()
    }

    /// Whether there is more than one thing that is synced as a whole.
    pub fn has_several_apps(&self) -> bool {
        let counts = self.bootstraps.iter().map(|bootstrap| bootstrap.apps.len());
        counts.sum::<usize>() > 1
    }
}
