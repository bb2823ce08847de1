//! The map of one cluster's Applications as plain data, from which the page, the diagrams and the JSON are drawn.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::overview::Overview;
use super::rebuild;
use crate::rebuild::{App, AppId, ClusterRebuild, Link, Rebuild, Stage, Verdict};

pub struct AppMap<'b> {
    pub rebuild: ClusterRebuild<'b>,
    /// From left to right.
    pub columns: Vec<Column<'b>>,
    /// Both ends of each are on the map. Hazards come last, so that they lie on top.
    pub arrows: Vec<MapArrow>,
    /// It shows one app with its neighbours, and not the whole cluster.
    pub is_focused: bool,
}

pub struct Column<'b> {
    pub stage: &'b Stage,
    /// Never empty.
    pub apps: Vec<AppId>,
}

/// It leads from an app to one that it needs.
pub struct MapArrow {
    pub from: AppId,
    pub to: AppId,
    pub kind: ArrowKind,
    /// What is needed, in a word or two.
    pub subject: String,
    /// The need as a sentence without its full stop.
    pub sentence: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArrowKind {
    /// To the app that creates it.
    Parent,
    Need,
    /// A need that is not yet met when the app comes to it.
    Wait,
    Hazard,
}

/// How an app is coloured.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Status {
    Hazard,
    Plain,
    Unread,
}

impl Status {
    pub fn of(app: &App) -> Self {
        if !app.findings.is_empty() || app.verdict != Verdict::Converges {
            Self::Hazard
        } else if app.is_read() {
            Self::Plain
        } else {
            Self::Unread
        }
    }
}

impl ArrowKind {
    pub const ALL: [Self; 4] = [Self::Parent, Self::Need, Self::Wait, Self::Hazard];
    /// Its name in CSS and in JSON.
    pub fn id(self) -> &'static str {
        match self {
            Self::Parent => "parent",
            Self::Need => "need",
            Self::Wait => "wait",
            Self::Hazard => "hazard",
        }
    }
}

impl MapArrow {
    pub fn of_link(link: &Link) -> Self {
        let kind = if link.is_hazard {
            ArrowKind::Hazard
        } else if link.wait_ends.is_some() {
            ArrowKind::Wait
        } else {
            ArrowKind::Need
        };
        Self {
            from: link.from,
            to: link.to,
            kind,
            subject: link.subject.clone(),
            sentence: format!("{} {}", link.user, link.need),
        }
    }

    fn to_parent(whole: &Rebuild, child: AppId) -> Option<Self> {
        let parent = whole.apps[child].parent?;
        let [child_name, parent_name] = [child, parent].map(|app| &whole.apps[app].name);
        Some(Self {
            from: child,
            to: parent,
            kind: ArrowKind::Parent,
            subject: "created by".into(),
            sentence: format!("{child_name} is created by {parent_name}"),
        })
    }
}

/// A map for each cluster, with the apps of other clusters that it needs.
pub fn of_clusters<'b>(overview: &'b Overview) -> Vec<AppMap<'b>> {
    let mut maps = Vec::new();
    for rebuild in overview.clusters() {
        let apps = &rebuild.whole.apps;
        let links = rebuild.whole.links.iter();
        let own_links = links.filter(|link| apps[link.from].cluster == rebuild.cluster);
        let arrows: Vec<MapArrow> = own_links.map(MapArrow::of_link).collect();
        let mut shown: HashSet<AppId> = rebuild.apps().map(|(id, _)| id).collect();
        shown.extend(arrows.iter().map(|arrow| arrow.to));
        maps.push(AppMap::new(rebuild, shown, arrows));
    }
    maps
}

/// A map for each cluster that has an app that `pattern` names, with the apps that are one arrow away.
pub fn around<'b>(overview: &'b Overview, pattern: &str) -> Vec<AppMap<'b>> {
    let mut maps = Vec::new();
    for rebuild in overview.clusters() {
        let whole = rebuild.whole;
        let named: HashSet<AppId> = rebuild
            .apps()
            .filter(|(_, app)| app.key.is_some_and(|key| key.fits(pattern)))
            .map(|(id, _)| id)
            .collect();
        if named.is_empty() {
            continue;
        }
        let needs = whole.links.iter().map(MapArrow::of_link);
        let parents = whole
            .apps
            .keys()
            .filter_map(|app| MapArrow::to_parent(whole, app));
        let mut arrows: Vec<MapArrow> = needs.chain(parents).collect();
        arrows.retain(|arrow| named.contains(&arrow.from) || named.contains(&arrow.to));
        let mut apps = named;
        apps.extend(arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]));
        let mut map = AppMap::new(rebuild, apps, arrows);
        map.is_focused = true;
        maps.push(map);
    }
    maps
}

impl<'b> AppMap<'b> {
    fn new(rebuild: ClusterRebuild<'b>, shown: HashSet<AppId>, mut arrows: Vec<MapArrow>) -> Self {
        let all = &rebuild.whole.apps;
        let mut stages: BTreeMap<&Stage, Vec<AppId>> = BTreeMap::new();
        for app in shown {
            stages.entry(&all[app].stage).or_default().push(app);
        }
        let mut columns = Vec::new();
        for (stage, mut apps) in stages {
            apps.sort_by_key(|&app| (Status::of(&all[app]) != Status::Hazard, &all[app].name, app));
            columns.push(Column { stage, apps });
        }
        arrows.sort_by_key(|arrow| arrow.kind);
        Self {
            rebuild,
            columns,
            arrows,
            is_focused: false,
        }
    }

    pub fn app(&self, id: AppId) -> &'b App {
        &self.rebuild.whole.apps[id]
    }

    /// Its apps, column by column.
    pub fn apps(&self) -> impl Iterator<Item = AppId> {
        self.columns.iter().flat_map(|column| &column.apps).copied()
    }

    pub fn json(&self) -> Value {
        let applications = self.apps().map(|id| {
            let app = self.app(id);
            json!({
                "id": id,
                "name": app.name,
                "kind": app.kind.to_string(),
                "stage": app.stage.to_string(),
                "findings": app.findings.len(),
                "checked": app.is_read(),
            })
        });
        let arrows = self.arrows.iter().map(|arrow| {
            json!({"from": arrow.from, "to": arrow.to, "kind": arrow.kind.id(), "label": arrow.sentence})
        });
        json!({
            "name": rebuild::title(self.rebuild),
            "applications": applications.collect::<Value>(),
            "arrows": arrows.collect::<Value>(),
        })
    }
}
