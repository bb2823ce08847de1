//! The findings and the drawing of one unit's sync.

use super::drawing::Drawing;
use crate::report::highlights::Highlights;
use crate::report::unit_plan::{Hazard, UnitPlan};
use crate::text::{counted, markup};

pub const HOW_TO_READ: &str = "Steps run from left to right. An arrow leads to what a resource needs. \
    Click a resource for its file.";

/// Text as HTML, with what is between backticks as code.
pub fn prose(text: &str) -> String {
    let parts = text.split('`').map(markup).enumerate();
    parts
        .map(|(position, part)| {
            if position % 2 == 1 {
                format!("<code>{part}</code>")
            } else {
                part
            }
        })
        .collect()
}

/// The links that show the elements of either the class `before` or the class `after`. Empty without a fix.
pub fn fix_switch(id: &str, plan: &UnitPlan) -> String {
    if plan.fixed_steps.is_none() {
        return String::new();
    }
    format!(
        "<nav class=\"switch\"><a class=\"written\" href=\"#{id}\">As written</a><a class=\"mended\" href=\"#{id}~fixed\">After the fix</a></nav>\n"
    )
}

pub fn hazards(plan: &UnitPlan) -> String {
    plan.hazards
        .iter()
        .map(|hazard| hazard_paragraph(hazard, ""))
        .collect()
}

/// `links` is HTML.
pub fn hazard_paragraph(hazard: &Hazard, links: &str) -> String {
    let class = if hazard.is_fixable {
        "finding before"
    } else {
        "finding"
    };
    let heading = &hazard.heading;
    let [message, effect, help] =
        [&hazard.message, &hazard.effect, &hazard.help].map(|text| prose(text));
    let place = hazard.place.as_deref().map(markup).unwrap_or_default();
    format!(
        "<p class=\"{class}\"><b>{heading}</b> {message}. <code>{place}</code><br><small>{effect}</small><br>{help} {links}</p>\n"
    )
}

/// The drawing of the unit. With a fix, there is one for each side of the switch.
pub fn drawings(id: &str, plan: &UnitPlan) -> String {
    let highlights = Highlights::as_written(plan);
    let as_written = Drawing::new(id.into(), plan, &plan.steps, highlights);
    let Some(fixed_steps) = &plan.fixed_steps else {
        return as_written.draw("");
    };
    let fixable = plan.hazards.iter().filter(|hazard| hazard.is_fixable);
    let findings = counted(fixable.count(), "finding");
    let before = as_written.draw("before");
    let highlights = Highlights::after_fix(plan);
    let after = Drawing::new(format!("{id}~fixed"), plan, fixed_steps, highlights).draw("");
    let edits: String = plan
        .fix_edits
        .iter()
        .map(|edit| format!("<li>{}</li>", prose(edit)))
        .collect();
    format!(
        "{before}<div class=\"after\" id=\"{id}~fixed\"><div class=\"fixed\">The fix removes {findings}. \
 The resources that it moves are green.<ul>{edits}</ul></div>\n{after}</div>\n"
    )
}
