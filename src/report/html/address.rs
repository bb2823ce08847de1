//! The ids that links into the page use.

use typed_index_collections::{TiSlice, TiVec};

use crate::argo::UnitId;
use crate::report::unit_plan::UnitPlan;

pub type UnitIds = TiVec<UnitId, String>;

/// The id of each unit's part of the page. It is made of the name, so a link outlasts other Applications.
pub fn of_units(plans: &TiSlice<UnitId, UnitPlan>) -> UnitIds {
    let mut counts = foldhash::HashMap::<_, usize>::default();
    let id = |plan: &UnitPlan| {
        let id = format!("app/{}", slug(&plan.name));
        let count = counts.entry(id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            format!("{id}~{count}")
        } else {
            id
        }
    };
    plans.iter().map(id).collect()
}

/// A name as it can stand in an address.
pub fn slug(name: &str) -> String {
    name.bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || b"-./".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("_{byte:02x}")
            }
        })
        .collect()
}
