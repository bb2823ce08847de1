//! Ties the findings of a lint to the apps that they are about.

use foldhash::HashMap;

use super::app::AppId;
use super::app_tree::AppTree;
use crate::argo::UnitId;
use crate::argo::application::is_application;
use crate::checks::{Finding, Rule};
use crate::kube::Key;

/// A finding that the user has not suppressed.
#[derive(Clone, Copy)]
pub struct KnownFinding<'o> {
    pub finding: &'o Finding,
    pub unit: Option<UnitId>,
    /// Its position in the report. None if its rule is turned off.
    pub position: Option<usize>,
}

/// A finding that is an error or a warning, or that stops a rebuild.
pub struct Alarm<'o> {
    pub finding: &'o Finding,
    /// Its position in the report, if it is an error or a warning there.
    pub position: Option<usize>,
    pub app: AppId,
    /// The apps of the other objects that it points at.
    pub others: Vec<AppId>,
}

pub fn of<'o>(tree: &AppTree, findings: &[KnownFinding<'o>]) -> Vec<Alarm<'o>> {
    let world = tree.members.world;
    let mut by_name = HashMap::default();
    for (id, app) in tree.apps.iter_enumerated() {
        if let Some(key) = app.key {
            by_name.insert((key.kind, key.name), id);
        }
    }
    let app_of = |key: &Key, unit: Option<UnitId>| {
        let holders: Vec<UnitId> = world.all.with_key(key).map(|entry| entry.id).collect();
        let own = unit.filter(|unit| holders.contains(unit));
        let named = by_name.get(&(key.kind, key.name)).copied();
        named.or_else(|| tree.app_of(own.or(holders.first().copied())?))
    };
    let mut alarms = Vec::new();
    for known in findings {
        let KnownFinding { finding, unit, .. } = *known;
        let position = known.position.filter(|_| finding.is_alarm());
        if position.is_none() && !finding.grade.stops_rebuild() {
            continue;
        }
        let app = app_of(&finding.subject.key, unit).or_else(|| tree.app_of(unit?));
        let pointed_at = finding.related.iter().filter(|other| {
            other.label.is_some()
                || (finding.rule == Rule::SharedResource && is_application(&other.key))
        });
        let others = pointed_at.filter_map(|other| app_of(&other.key, unit));
        alarms.extend(app.map(|app| Alarm {
            finding,
            position,
            app,
            others: others.collect(),
        }));
    }
    alarms
}
