//! What the page for a repository opens on: each cluster's verdict, map and seeds, and what was not checked.

use foldhash::HashSet;

use super::address::UnitIds;
use super::app_sections::list;
use super::{map_drawing, unit};
use crate::report::app_map::AppMap;
use crate::report::overview::Overview;
use crate::report::rebuild::seeds::{self, SeedLine};
use crate::report::rebuild::{self, verdict};
use crate::report::unit_plan::Hazard;
use crate::text::markup;

const LEGEND: &str = "<p class=\"legend\">Waves run from left to right. An arrow leads to an Application that is needed; \
    it is <span class=\"wait\">dashed</span> if the sync has to wait for it, and <span class=\"hazard\">red</span> \
    if a finding is about it. Grey boxes were not checked. Point at a box for its arrows, and click it for its own graph.</p>\n";

pub fn all(overview: &Overview, maps: &[AppMap], ids: &UnitIds) -> String {
    let mut html = String::from(LEGEND);
    if maps.len() > 1 {
        html += &index(maps);
    }
    for (position, map) in maps.iter().enumerate() {
        html += &cluster(
            position,
            map,
            &map_drawing::draw(position, map, ids, &overview.plans),
        );
    }
    html + &other_findings(overview) + &skipped(overview)
}

fn index(maps: &[AppMap]) -> String {
    let mut links = String::new();
    for (position, map) in maps.iter().enumerate() {
        let title = markup(&rebuild::title(map.rebuild));
        let verdict = map.rebuild.verdict();
        links += &format!("<a class=\"{verdict}\" href=\"#m{position}\">{title}: {verdict}</a>\n");
    }
    format!("<nav class=\"index\">{links}</nav>\n")
}

fn cluster(position: usize, map: &AppMap, drawing: &str) -> String {
    let rebuild = map.rebuild;
    let title = markup(&rebuild::title(rebuild));
    let class = rebuild.verdict();
    let headline = markup(&verdict::headline(rebuild));
    let reasons = verdict::obstacles(rebuild)
        .into_iter()
        .chain(verdict::doubts(rebuild));
    let reasons = list("Why", reasons.map(|reason| unit::prose(&reason)).collect());
    let (sure, unsure) = seeds::sure_and_unsure(rebuild);
    let seeds = seed_list(seeds::HEADING, sure) + &seed_list(seeds::UNSURE_HEADING, unsure);
    format!(
        "<section id=\"m{position}\"><h2>{title}</h2>\n\
         <div class=\"verdict {class}\"><b>Rebuild from nothing: {headline}</b>{reasons}{seeds}</div>\n\
         {drawing}</section>\n"
    )
}

fn seed_list(heading: &str, lines: Vec<SeedLine>) -> String {
    let item = |line: &SeedLine| {
        let text = format!(
            "<b>{}</b>, {}",
            unit::prose(&line.what),
            unit::prose(&line.why)
        );
        let Some(in_full) = &line.in_full else {
            return text;
        };
        format!(
            "{text}<details><summary>All of them</summary>{}</details>",
            markup(in_full)
        )
    };
    list(heading, lines.iter().map(item).collect())
}

/// The errors and warnings that belong to no box.
fn other_findings(overview: &Overview) -> String {
    let apps = overview.rebuilds.iter().flat_map(|whole| &whole.apps);
    let placed: HashSet<usize> = apps.flat_map(|app| &app.findings).copied().collect();
    let mut html = String::new();
    for (position, reported) in overview.outcome.findings.iter().enumerate() {
        if reported.finding.is_alarm() && !placed.contains(&position) {
            html += &unit::hazard_paragraph(&Hazard::of(&reported.finding), "");
        }
    }
    if html.is_empty() {
        return html;
    }
    format!("<h2>Findings outside any Application</h2>\n{html}")
}

fn skipped(overview: &Overview) -> String {
    let inventory = overview.inventory;
    let mut items = Vec::new();
    for skipped in &inventory.skipped {
        let name = markup(&skipped.label());
        let meaning = markup(skipped.reason.meaning());
        let remedy = unit::prose(skipped.reason.remedy());
        items.push(format!(
            "<b>{name}</b>: {meaning}. <small>To include: {remedy}.</small>"
        ));
    }
    items.extend(
        inventory
            .errors
            .iter()
            .map(|error| unit::prose(&error.to_string())),
    );
    list("Not checked", items)
}
