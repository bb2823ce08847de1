//! Whether the steps of a RollingSync take effect.

use super::world::World;
use crate::argo::{UnitId, rolling};
use crate::knowledge::schema::ArgoProgram;
use crate::yaml::Node;

const FLAG: &str = "--enable-progressive-syncs";
const VARIABLE: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS";

impl<'w> World<'w> {
    /// Whether the ApplicationSet controller that handles the unit surely runs without progressive syncs.
    pub fn lacks_progressive_syncs(&self, unit: UnitId) -> bool {
        let controllers = self.running(ArgoProgram::ApplicationsetController, unit);
        let mut switches: Vec<Option<bool>> = controllers
            .into_iter()
            .map(|controller| self.argo_container(controller)?.switch(FLAG, VARIABLE))
            .collect();
        if switches.is_empty() {
            let installs = self.stand_ins.unread_argo();
            switches.extend(installs.map(|install| install.has_progressive_syncs));
        }
        !switches.is_empty() && switches.iter().all(|&switch| switch == Some(false))
    }

    /// The steps in which the unit's ApplicationSet syncs its Applications. Empty if it leaves that to them.
    pub fn rolling_steps(&self, unit: UnitId) -> Vec<Node<'w>> {
        let set = self.units[unit].application_set();
        let steps = set.map(rolling::steps).unwrap_or_default();
        if steps.is_empty() || self.lacks_progressive_syncs(unit) {
            return Vec::new();
        }
        steps
    }
}
