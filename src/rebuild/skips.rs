//! Which app each skip of the input is about.

use foldhash::HashMap;

use super::app::{App, AppKind};
use crate::argo::application::is_set;
use crate::discover::{Extent, Inventory, Skipped};
use crate::kube::{Key, Name};
use crate::render::SkipReason;

pub struct Skips<'i> {
    pub inventory: &'i Inventory,
    pub all: Vec<&'i Skipped>,
    /// By the name of their app.
    by_name: HashMap<&'i str, Vec<&'i Skipped>>,
}

/// A skip names an Application either with or without its kind.
pub fn app_name(skipped: &Skipped) -> &str {
    skipped.name.trim_start_matches("Application/")
}

impl<'i> Skips<'i> {
    pub fn of(inventory: &'i Inventory, environment: Name) -> Self {
        let is_here = |skipped: &&Skipped| {
            skipped.environment.is_empty() || skipped.environment == environment
        };
        let all: Vec<&Skipped> = inventory.skipped.iter().filter(is_here).collect();
        let mut by_name: HashMap<&str, Vec<&Skipped>> = HashMap::default();
        for &skipped in &all {
            by_name.entry(app_name(skipped)).or_default().push(skipped);
        }
        Self {
            inventory,
            all,
            by_name,
        }
    }

    fn named(&self, name: &str) -> &[&'i Skipped] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether nothing was read of some Application with this name.
    pub fn has_whole(&self, key: &Key) -> bool {
        let mut skips = self.named(&key.name).iter();
        !is_set(key) && skips.any(|skipped| skipped.extent == Extent::WholeUnit)
    }

    /// Why all or some of the app was not read.
    pub fn reason_for(&self, app: &App) -> Option<SkipReason> {
        let reason = self.named(&app.name).first().map(|skipped| skipped.reason);
        let Some(unit) = app.unit else {
            return reason;
        };
        if self.inventory.units[unit].is_partial {
            let has_errors = !self.inventory.errors.is_empty();
            reason.or(has_errors.then_some(SkipReason::Broken))
        } else {
            reason.filter(|_| app.kind == AppKind::ApplicationSet)
        }
    }
}
