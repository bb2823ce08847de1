//! One page that loads nothing. Links drive it through CSS, so it works without its script.

mod address;
mod app_sections;
mod drawing;
mod geometry;
mod layout;
mod map_drawing;
mod map_layout;
mod map_sections;
mod shapes;
mod unit;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};
use typed_index_collections::TiSlice;

use super::app_map::AppMap;
use super::overview::Overview;
use super::unit_plan::UnitPlan;
use crate::argo::UnitId;
use crate::text::{counted, markup};

const STYLE_SHEET: &str = include_str!("page.css");
const MAP_SCRIPT: &str = include_str!("map.js");

const MAP_TOOLS: &str = "<nav class=\"tools\" hidden>\
    <input type=\"search\" id=\"search\" placeholder=\"Search Applications  ( / )\" aria-label=\"Search Applications\">\
    <label><input type=\"checkbox\" id=\"findings\"> Only with findings</label>\
    <output id=\"matches\"></output></nav>";

/// The page for one sync, or for the few that `--focus` leaves.
pub fn resource_page(plans: &TiSlice<UnitId, UnitPlan>) -> String {
    let ids = address::of_units(plans);
    let how_to_read = unit::HOW_TO_READ;
    let mut body = format!("<header><h1>Sync order</h1><p>{how_to_read}</p></header>\n");
    for (id, plan) in ids.iter().zip(plans) {
        let switch = unit::fix_switch(id, plan);
        let is_open = plans.len() == 1 || !plan.hazards.is_empty();
        let open = if is_open { " open" } else { "" };
        let name = markup(&plan.name);
        let resources = counted(plan.objects.len(), "resource");
        let hazards = unit::hazards(plan);
        let drawings = unit::drawings(id, plan);
        body += &format!(
            "<details class=\"unit\" id=\"{id}\"{open}><summary>{name} <small>{resources}</small></summary>\n\
             {switch}{hazards}{drawings}</details>\n"
        );
    }
    document(&body)
}

/// The page for a repository: the maps, and behind each box the section of its app.
pub fn map_page(overview: &Overview, maps: &[AppMap]) -> String {
    let ids = address::of_units(&overview.plans);
    let main = map_sections::all(overview, maps, &ids);
    let apps = app_sections::all(overview, maps, &ids);
    document(&format!(
        "<header><h1>Sync order</h1>{MAP_TOOLS}</header>\n<main>\n{main}</main>\n{apps}"
    ))
}

fn document(body: &str) -> String {
    // The hash lets this one script run, and no other.
    let hash = STANDARD.encode(Sha256::digest(MAP_SCRIPT));
    format!(
        "<!doctype html>\n\
         <html lang=\"en\">\n\
         <meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>Sync order</title>\n\
         <style>\n{STYLE_SHEET}</style>\n\
         {body}<script>{MAP_SCRIPT}</script>\n</html>\n"
    )
}
