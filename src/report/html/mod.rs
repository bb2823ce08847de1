//! One page that needs no network and no script: links and radio buttons drive it through CSS.

mod drawing;
mod geometry;
mod layout;

use typed_index_collections::TiSlice;

use super::unit_plan::{Hazard, UnitPlan};
use crate::argo::UnitId;
use crate::text::{counted, markup};
use drawing::Drawing;

const STYLE_SHEET: &str = include_str!("page.css");

/// The radio buttons that show the elements of either the class `before` or the class `after`.
const FIX_SWITCH: &str = "\
    <label><input type=\"radio\" name=\"state\" id=\"before\" checked> As written</label>\
    <label><input type=\"radio\" name=\"state\" id=\"after\"> After the fix</label>";

/// The whole page, with a section for each unit.
pub fn page(plans: &TiSlice<UnitId, UnitPlan>) -> String {
    let has_fix = plans.iter().any(|plan| plan.fixed_steps.is_some());
    let switch = if has_fix { FIX_SWITCH } else { "" };
    let sections: String = plans.keys().map(|unit| section(plans, unit)).collect();
    format!(
        "<!doctype html>\n\
         <html lang=\"en\">\n\
         <meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>Sync order</title>\n\
         <style>\n{STYLE_SHEET}</style>\n\
         <header><h1>Sync order</h1><nav>{switch}</nav>\
         <p>Steps run from left to right. An arrow leads to what an object needs. \
         Click an object for its file and line.</p></header>\n\
         {sections}</html>\n"
    )
}

/// One unit's section, which starts open if the unit has a hazard or is the only one.
fn section(plans: &TiSlice<UnitId, UnitPlan>, unit: UnitId) -> String {
    let plan = &plans[unit];
    let is_open = plans.len() == 1 || !plan.hazards.is_empty();
    let open = if is_open { " open" } else { "" };
    let name = markup(&plan.name);
    let resources = counted(plan.objects.len(), "resource");
    let hazards: String = plan.hazards.iter().map(hazard_paragraph).collect();
    let drawings = drawings(unit, plan);
    format!(
        "<details{open}><summary>{name} <small>{resources}</small></summary>\n\
         {hazards}{drawings}</details>\n"
    )
}

fn hazard_paragraph(hazard: &Hazard) -> String {
    let class = if hazard.is_fixable {
        "finding before"
    } else {
        "finding"
    };
    let heading = &hazard.heading;
    let message = markup(&hazard.message);
    let effect = markup(&hazard.effect);
    format!("<p class=\"{class}\"><b>{heading}</b> {message}.<br><small>{effect}</small></p>\n")
}

/// The drawing of the unit. With a fix, there is one for each side of the switch.
fn drawings(unit: UnitId, plan: &UnitPlan) -> String {
    let as_written = Drawing::as_written(unit, plan);
    let Some(fixed_steps) = &plan.fixed_steps else {
        return as_written.draw("");
    };
    let fixable = plan.hazards.iter().filter(|hazard| hazard.is_fixable);
    let findings = counted(fixable.count(), "finding");
    let before = as_written.draw("before");
    let after = Drawing::after_fix(unit, plan, fixed_steps).draw("after");
    format!(
        "<p class=\"mended after\">The fix mends {findings}. What it moves is green.</p>\n\
         {before}{after}"
    )
}
