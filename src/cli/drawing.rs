//! The commands that show a sync: `plan` and `graph`.

use typed_index_collections::TiSlice;

use super::args::InputFlags;
use super::console::{print_text, say};
use super::settings::Settings;
use super::verdict::Verdict;
use crate::argo::UnitId;
use crate::input::Inventory;
use crate::report::focus::focus_on;
use crate::report::unit_plan::UnitPlan;
use crate::text::{counted, suggestion};
use crate::yaml::InputError;

/// `focus` is the pattern of the only object to show, with what it needs and what needs it.
pub fn draw(
    flags: InputFlags,
    focus: Option<&str>,
    format: fn(&TiSlice<UnitId, UnitPlan>) -> String,
) -> Result<Verdict, InputError> {
    let settings = Settings::resolve(&flags)?;
    let inventory = settings.load()?;
    if inventory.has_no_resources() {
        return Verdict::of_empty(&settings.pipeline, &inventory);
    }
    let (_, mut plans) = settings.pipeline.lint_observing(&inventory, UnitPlan::of)?;
    if let Some(pattern) = focus {
        focus_on(&mut plans, pattern);
        if plans.is_empty() {
            return Err(unknown_focus(pattern, &inventory));
        }
    }
    print_text(&format(&plans))?;
    if !inventory.skipped.is_empty() {
        let skipped = counted(inventory.skipped.len(), "skipped unit");
        say(&format!(
            "note: {skipped} not shown; `wavelint lint` says why"
        ));
    }
    Ok(if inventory.errors.is_empty() {
        Verdict::Passed
    } else {
        Verdict::Incomplete
    })
}

/// The error for a pattern that names no object. It suggests the nearest name.
fn unknown_focus(pattern: &str, inventory: &Inventory) -> InputError {
    let resources = inventory.units.iter().flat_map(|unit| &unit.resources);
    let names: Vec<String> = resources.map(|resource| resource.key.to_string()).collect();
    let hint = suggestion(pattern, names.iter().map(String::as_str));
    InputError::new("--focus", format!("there is no {pattern}{hint}"))
}
