//! The commands that show a sync: `plan` and `graph`.

use serde_json::Value;
use typed_index_collections::TiVec;

use super::args::{GraphFlags, GraphFormat, InputFlags, PlanFlags, PlanFormat};
use super::console::{self, print_text, say};
use super::settings::{Settings, Trust};
use super::status::Status;
use crate::argo::UnitId;
use crate::discover::Inventory;
use crate::lint::Pipeline;
use crate::report::app_map::{self, AppMap};
use crate::report::diagram::{Dot, Mermaid, applications, resources};
use crate::report::focus::focus_on;
use crate::report::overview::Overview;
use crate::report::unit_plan::UnitPlan;
use crate::report::{html, plan, rebuild};
use crate::text::{counted, suggestion};
use crate::yaml::InputError;

type Plans = TiVec<UnitId, UnitPlan>;

pub fn plan(flags: &PlanFlags) -> Result<Status, InputError> {
    show(&flags.input, |pipeline, inventory| {
        if !flags.bootstrap {
            let plans = plans(pipeline, inventory)?;
            note_skips(inventory);
            return Ok(match flags.format {
                PlanFormat::Text => plan::text(&plans),
                PlanFormat::Json => pretty(&plan::json(&plans)),
            });
        }
        let overview = overview(pipeline, inventory)?;
        Ok(match flags.format {
            PlanFormat::Text => rebuild::text(&overview, console::width()),
            PlanFormat::Json => {
                let mut json = plan::json(&overview.plans);
                json["bootstrap"] = rebuild::json(&overview);
                pretty(&json)
            }
        })
    })
}

pub fn graph(flags: &GraphFlags) -> Result<Status, InputError> {
    show(&flags.input, |pipeline, inventory| {
        let focus = flags.focus.as_deref();
        let is_page = flags.format == GraphFormat::Html;
        if !flags.map && !is_page && focus.is_none() {
            return Ok(draw_resources(
                &plans(pipeline, inventory)?,
                flags,
                inventory,
            ));
        }
        let overview = overview(pipeline, inventory)?;
        let maps = match focus {
            Some(pattern) => app_map::around(&overview, pattern),
            None if flags.map || overview.has_several_apps() => app_map::of_clusters(&overview),
            None => Vec::new(),
        };
        if !maps.is_empty() {
            return Ok(draw_maps(&overview, &maps, flags));
        }
        let Some(pattern) = focus else {
            return Ok(draw_resources(&overview.plans, flags, inventory));
        };
        let plans = focus_on(&overview.plans, pattern);
        if plans.is_empty() {
            return Err(unknown_focus(pattern, inventory));
        }
        Ok(draw_resources(&plans, flags, inventory))
    })
}

/// Reads the input, and prints what `draw` makes of it.
fn show(
    flags: &InputFlags,
    draw: impl FnOnce(&Pipeline, &Inventory) -> Result<String, InputError>,
) -> Result<Status, InputError> {
    let mut settings = Settings::resolve(flags, Trust::Base)?;
    let inventory = settings.load()?;
    if inventory.has_no_resources() {
        return Status::of_empty(&settings.pipeline, &inventory);
    }
    print_text(&draw(&settings.pipeline, &inventory)?)?;
    Ok(if inventory.errors.is_empty() {
        Status::Passed
    } else {
        Status::Incomplete
    })
}

fn plans(pipeline: &Pipeline, inventory: &Inventory) -> Result<Plans, InputError> {
    let (_, plans) = pipeline.lint_observing(inventory, UnitPlan::of)?;
    Ok(plans)
}

fn overview<'i>(pipeline: &Pipeline, inventory: &'i Inventory) -> Result<Overview<'i>, InputError> {
    let ((outcome, plans), rebuilds) = pipeline.lint_and_rebuild(inventory, UnitPlan::of)?;
    Ok(Overview {
        inventory,
        outcome,
        plans,
        rebuilds,
    })
}

fn draw_resources(plans: &Plans, flags: &GraphFlags, inventory: &Inventory) -> String {
    note_skips(inventory);
    match flags.format {
        GraphFormat::Dot => resources::draw::<Dot>(plans),
        GraphFormat::Mermaid => resources::draw::<Mermaid>(plans),
        GraphFormat::Json => pretty(&plan::json(plans)),
        GraphFormat::Html => html::resource_page(plans),
    }
}

fn draw_maps(overview: &Overview, maps: &[AppMap], flags: &GraphFlags) -> String {
    match flags.format {
        GraphFormat::Dot => applications::draw::<Dot>(maps),
        GraphFormat::Mermaid => applications::draw::<Mermaid>(maps),
        GraphFormat::Html => html::map_page(overview, maps),
        GraphFormat::Json => {
            let mut json = match &flags.focus {
                Some(pattern) => plan::json(&focus_on(&overview.plans, pattern)),
                None => plan::json(&overview.plans),
            };
            json["maps"] = maps.iter().map(AppMap::json).collect();
            pretty(&json)
        }
    }
}

fn pretty(json: &Value) -> String {
    format!("{json:#}\n")
}

fn note_skips(inventory: &Inventory) {
    if !inventory.skipped.is_empty() {
        let skipped = counted(inventory.skipped.len(), "source");
        say(&format!(
            "note: this leaves out {skipped} that wavelint did not read; `wavelint lint` says why"
        ));
    }
}

/// The error for a pattern that names no object. It suggests the nearest name.
fn unknown_focus(pattern: &str, inventory: &Inventory) -> InputError {
    let resources = inventory.units.iter().flat_map(|unit| &unit.resources);
    let names: Vec<String> = resources.map(|resource| resource.key.to_string()).collect();
    let hint = suggestion(pattern, names.iter().map(String::as_str));
    InputError::new("--focus", format!("there is no {pattern}{hint}"))
}
