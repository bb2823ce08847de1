//! What a fix consists of.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use crate::argo::{Directives, SyncOptions, UnitId, annotation};
use crate::checks::Place;
use crate::graph::MemberId;
use crate::ids::define_id;
use crate::kube::{Key, Resource};

define_id! {
    /// A finding among those of one unit.
    FindingId
}

/// What to write on one object.
#[derive(Clone)]
pub struct Change {
    pub resource: Resource,
    /// Annotations and their new values.
    pub set: BTreeMap<String, String>,
    pub remove: Vec<Removal>,
}

impl Change {
    pub fn sets_only_options(&self) -> bool {
        self.set.keys().all(|name| name == annotation::OPTIONS)
    }

    /// What the object's annotations tell Argo CD once the change is made.
    pub(super) fn directives(&self) -> Directives {
        let written = self.resource.annotations();
        Directives::read(|key| match self.set.get(key) {
            Some(value) => Some(value),
            None => written.entry(key).map(|(_, value)| value.str()),
        })
    }
}

/// A key that stood in for an annotation, and is removed.
#[derive(Clone)]
pub struct Removal {
    pub place: Place,
    pub key: String,
    /// The annotation that takes its place.
    pub successor: String,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub key: Key,
    pub from: i64,
    pub to: i64,
}

/// The planner's result for one unit.
#[derive(Default)]
pub struct Fix {
    pub changes: Vec<Change>,
    /// Each finding that it fixes, with the moves that were made for that finding.
    pub fixed: HashMap<FindingId, Vec<Move>>,
    /// The new directives of the members whose annotations change.
    pub amended: Vec<(MemberId, Directives)>,
}

/// What a field that is no annotation is to hold.
#[derive(Clone, PartialEq, Eq)]
pub enum FieldValue {
    Text(String),
    /// This sync option, among the others of a list.
    Option(&'static str),
}

impl FieldValue {
    pub(super) fn apply_to(&self, old: &mut Value) {
        match self {
            Self::Text(text) => *old = text.as_str().into(),
            Self::Option(option) => {
                let written = old
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                *old = SyncOptions::merged(written, &[option]).into();
            }
        }
    }
}

/// What is to be written for one unit. It is never nothing.
#[derive(Clone)]
pub struct UnitFix {
    pub unit: UnitId,
    pub changes: Vec<Change>,
    /// The sync options that its Application gets.
    pub options: Vec<&'static str>,
}
