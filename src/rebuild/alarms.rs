//! Ties the findings of a lint to the apps that they are about.

use foldhash::HashMap;

use super::app::AppId;
use super::app_tree::AppTree;
use crate::argo::UnitId;
use crate::checks::Finding;
use crate::kube::{Key, Name};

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
    let by_name: HashMap<(Name, Name), AppId> = tree
        .apps
        .iter_enumerated()
        .filter_map(|(id, app)| Some(((app.key?.kind, app.key?.name), id)))
        .collect();
    let app_of = |key: &Key, unit: Option<UnitId>| {
        let holders: Vec<UnitId> = world.all.with_key(key).map(|entry| entry.id).collect();
        let holder = unit
            .filter(|unit| holders.contains(unit))
            .or(holders.first().copied());
        by_name
            .get(&(key.kind, key.name))
            .copied()
            .or_else(|| tree.app_of(holder?))
    };
    let mut alarms = Vec::new();
    for &KnownFinding {
        finding,
        unit,
        position,
    } in findings
    {
        let position = position.filter(|_| finding.is_alarm());
        if position.is_none() && !finding.grade.stops_rebuild() {
            continue;
        }
        let app = app_of(&finding.subject.key, unit).or_else(|| tree.app_of(unit?));
        let pointed_at = finding
            .related
            .iter()
            .filter(|mention| mention.label.is_some());
        let others = pointed_at
            .filter_map(|mention| app_of(&mention.key, unit))
            .collect();
        alarms.extend(app.map(|app| Alarm {
            finding,
            position,
            app,
            others,
        }));
    }
    alarms
}
