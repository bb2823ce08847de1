//! All that `plan` and `graph` can show.

use typed_index_collections::TiVec;

use super::unit_plan::UnitPlan;
use crate::argo::UnitId;
use crate::discover::Inventory;
use crate::lint::Outcome;
use crate::rebuild::{ClusterRebuild, Rebuild};

pub struct Overview<'i> {
    pub inventory: &'i Inventory,
    pub outcome: Outcome,
    pub plans: TiVec<UnitId, UnitPlan>,
    /// One for each environment.
    pub rebuilds: Vec<Rebuild>,
}

impl Overview<'_> {
    /// The rebuild of each cluster in each environment.
    pub fn clusters(&self) -> Vec<ClusterRebuild<'_>> {
        self.rebuilds.iter().flat_map(Rebuild::clusters).collect()
    }

    /// Whether there is more than one thing that is synced as a whole.
    pub fn has_several_apps(&self) -> bool {
        let counts = self.rebuilds.iter().map(|whole| whole.apps.len());
        counts.sum::<usize>() > 1
    }
}
