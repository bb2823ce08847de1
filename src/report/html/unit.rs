//! The findings and the drawing of one unit's sync.

use typed_index_collections::TiSlice;

use super::drawing::Drawing;
use crate::argo::UnitId;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{Hazard, UnitPlan};
use crate::text::{counted, markup};

pub const HOW_TO_READ: &str = "Steps run from left to right. An arrow leads to what a resource needs. \
    Click a resource for its file and line.";

/// The radio buttons that show the elements of either the class `before` or the class `after`. Empty without a fix.
pub fn fix_switch(plans: &TiSlice<UnitId, UnitPlan>) -> &'static str {
    if plans.iter().all(|plan| plan.fixed_steps.is_none()) {
        return "";
    }
    "<nav class=\"switch\">\
     <label><input type=\"radio\" name=\"state\" id=\"before\" checked> As written</label>\
     <label><input type=\"radio\" name=\"state\" id=\"after\"> After the fix</label></nav>"
}

pub fn hazards(plan: &UnitPlan) -> String {
    plan.hazards.iter().map(hazard_paragraph).collect()
}

pub fn hazard_paragraph(hazard: &Hazard) -> String {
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
pub fn drawings(unit: UnitId, plan: &UnitPlan) -> String {
    let highlights = Highlights::as_written(plan);
    let as_written = Drawing::new(format!("u{unit}"), plan, &plan.steps, highlights);
    let Some(fixed_steps) = &plan.fixed_steps else {
        return as_written.draw("");
    };
    let fixable = plan.hazards.iter().filter(|hazard| hazard.is_fixable);
    let findings = counted(fixable.count(), "finding");
    let before = as_written.draw("before");
    let highlights = Highlights::after_fix(plan);
    let after = Drawing::new(format!("u{unit}f"), plan, fixed_steps, highlights).draw("after");
    format!(
        "<p class=\"fixed after\">The fix removes {findings}. The resources that it moves are green.</p>\n\
         {before}{after}"
    )
}
