//! What a click on a box of the map opens.

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::address::UnitIds;
use super::unit;
use crate::rebuild::{App, AppId};
use crate::report::app_map::{AppMap, ArrowKind};
use crate::report::overview::Overview;
use crate::report::rebuild::verdict;
use crate::report::unit_plan::Hazard;
use crate::text::{counted, markup};

/// The content of one section. An app that several environments share has one section for all of them.
struct Section<'b> {
    app: &'b App,
    /// The id of its first box.
    way_back: String,
    findings: IndexSet<usize>,
    /// What stops it in a rebuild, and is no finding.
    obstacles: IndexSet<String>,
    needs: IndexSet<String>,
    needed_by: IndexSet<String>,
}

pub fn box_id(position: usize, app: AppId) -> String {
    format!("m{position}a{app}")
}

pub fn section_id(position: usize, app: &App, ids: &UnitIds) -> String {
    match app.unit {
        Some(unit) => ids[unit].clone(),
        None => format!("unread{position}/{}", super::address::slug(&app.name)),
    }
}

pub fn all(overview: &Overview, maps: &[AppMap], ids: &UnitIds) -> String {
    let mut sections: IndexMap<String, Section> = IndexMap::new();
    for (position, map) in maps.iter().enumerate() {
        let id_of = |app: AppId| section_id(position, map.app(app), ids);
        let link_to = |app: AppId| {
            format!(
                "<a href=\"#{}\">{}</a>",
                id_of(app),
                markup(&map.app(app).name)
            )
        };
        for id in map.apps() {
            let app = map.app(id);
            let section = sections.entry(id_of(id)).or_insert_with(|| Section {
                app,
                way_back: box_id(position, id),
                findings: IndexSet::new(),
                obstacles: IndexSet::new(),
                needs: IndexSet::new(),
                needed_by: IndexSet::new(),
            });
            section.findings.extend(&app.findings);
        }
        for obstacle in map.rebuild.obstacles() {
            if obstacle.rule.is_none()
                && let Some(section) = sections.get_mut(&id_of(obstacle.app))
            {
                let sentence = verdict::describe(map.rebuild.whole, obstacle);
                section.obstacles.insert(sentence);
            }
        }
        for arrow in map
            .arrows
            .iter()
            .filter(|arrow| arrow.kind != ArrowKind::Parent)
        {
            let sentence = unit::prose(&arrow.sentence);
            let item = |other| format!("{}: {sentence}", link_to(other));
            sections[&id_of(arrow.from)].needs.insert(item(arrow.to));
            sections[&id_of(arrow.to)]
                .needed_by
                .insert(item(arrow.from));
        }
    }
    let sections = sections.into_iter();
    sections
        .map(|(id, section)| section.html(&id, overview, ids))
        .collect()
}

impl Section<'_> {
    fn html(self, id: &str, overview: &Overview, ids: &UnitIds) -> String {
        let way_back = &self.way_back;
        let name = markup(&self.app.name);
        let facts = self.facts(overview);
        let mut html = format!(
            "<section class=\"app unit\" id=\"{id}\"><a class=\"back\" href=\"#{way_back}\">← Back to the map</a>\n\
             <h2>{name} <small>{facts}</small></h2>\n"
        );
        html += &self.why_unread();
        if let Some(unit) = self.app.unit {
            html += &unit::fix_switch(id, &overview.plans[unit]);
        }
        html += &self.hazards(overview, ids);
        for obstacle in &self.obstacles {
            html += &format!(
                "<p class=\"finding\">In a rebuild, {}</p>\n",
                unit::prose(obstacle)
            );
        }
        html += &list("Needs", self.needs.into_iter().collect());
        html += &list("Needed by", self.needed_by.into_iter().collect());
        if let Some(unit) = self.app.unit {
            html += &format!("<p class=\"legend\">{}</p>\n", unit::HOW_TO_READ);
            html += &unit::drawings(id, &overview.plans[unit]);
        }
        html + "</section>\n"
    }

    fn facts(&self, overview: &Overview) -> String {
        let app = self.app;
        let mut facts = vec![app.kind.to_string(), app.stage.to_string()];
        if let Some(unit) = app.unit {
            facts.push(counted(overview.plans[unit].objects.len(), "resource"));
        }
        if app.is_manual {
            facts.push("no automated sync".into());
        }
        facts.join(" · ")
    }

    fn why_unread(&self) -> String {
        if self.app.is_read() {
            return String::new();
        }
        let extent = match self.app.unit {
            Some(_) => "A part of it was not checked",
            None => "It was not checked",
        };
        let reason = match self.app.skip {
            Some(reason) => format!("{}. To include: {}", reason.meaning(), reason.remedy()),
            None => "the config excludes it".into(),
        };
        format!(
            "<p class=\"verdict\">{extent}: {}.</p>\n",
            unit::prose(&reason)
        )
    }

    /// The findings of its own sync, and then those that another sync has about it.
    fn hazards(&self, overview: &Overview, ids: &UnitIds) -> String {
        let plan = self.app.unit.map(|unit| &overview.plans[unit]);
        let own = plan.into_iter().flat_map(|plan| &plan.hazards);
        let own_messages: HashSet<&str> = own.map(|hazard| hazard.message.as_str()).collect();
        let mut html = plan.map(unit::hazards).unwrap_or_default();
        for &position in &self.findings {
            let reported = &overview.outcome.findings[position];
            let finding = &reported.finding;
            let link = reported.unit.map(|unit| {
                let (id, name) = (&ids[unit], markup(&overview.plans[unit].name));
                if reported.moves.is_some() {
                    format!("<a href=\"#{id}~fixed\">See {name} after the fix</a>")
                } else {
                    format!("<a href=\"#{id}\">See {name}</a>")
                }
            });
            if !own_messages.contains(finding.message.as_str()) {
                html += &unit::hazard_paragraph(&Hazard::of(finding), &link.unwrap_or_default());
            }
        }
        html
    }
}

/// A list that can be closed. The items are HTML.
pub fn list(title: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    let count = items.len();
    let open = if count <= MOST_OPEN_ITEMS {
        " open"
    } else {
        ""
    };
    let items: String = items
        .iter()
        .map(|item| format!("<li>{item}</li>\n"))
        .collect();
    format!(
        "<details{open}><summary>{title} <small>{count}</small></summary><ul>\n{items}</ul></details>\n"
    )
}

/// A longer list starts closed, so that the map stays on the first screen.
const MOST_OPEN_ITEMS: usize = 8;
