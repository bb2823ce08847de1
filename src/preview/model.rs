//! The words in which a change is told.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::kube::{Key, Name};

/// What the change does in one Application, or in one unit that has none.
pub struct AppPreview {
    pub name: String,
    pub environment: Name,
    pub cluster: Name,
    pub presence: Presence,
    pub syncs_by_hand: bool,
    /// Its remote charts and bases.
    pub sources: Vec<VersionChange>,
    /// Deletions first, and then in the order of the sync.
    pub resources: Vec<ResourceChange>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Presence {
    New,
    Stays,
    Removed,
}

/// The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Action {
    Delete,
    Recreate,
    Orphan,
    Restart,
    Run,
    Update,
    Create,
}

pub struct ResourceChange {
    pub key: Key,
    pub action: Action,
    pub holds_data: bool,
    /// As in `10Gi`.
    pub size: Option<String>,
    /// Of its images, or for an Application, of its sources.
    pub versions: Vec<VersionChange>,
    pub fields: Vec<FieldChange>,
    /// Only what every chart bump touches differs, or it is a hook that runs no pod.
    pub is_routine: bool,
    /// What a reader would not expect from the action.
    pub remark: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct VersionChange {
    pub name: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// The values are text or YAML. Each is None where the field is absent.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct FieldChange {
    pub path: String,
    pub from: Option<String>,
    pub to: Option<String>,
    #[serde(skip)]
    pub is_routine: bool,
}

impl Action {
    pub fn word(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::Recreate => "recreate",
            Self::Orphan => "orphan",
            Self::Restart => "restart",
            Self::Run => "run",
            Self::Update => "update",
            Self::Create => "create",
        }
    }

    pub fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::Recreate)
    }
}

impl ResourceChange {
    pub fn new(key: Key, action: Action) -> Self {
        Self {
            key,
            action,
            holds_data: false,
            size: None,
            versions: Vec::new(),
            fields: Vec::new(),
            is_routine: false,
            remark: None,
        }
    }

    pub fn loses_data(&self) -> bool {
        self.holds_data && self.action.deletes()
    }
}

impl VersionChange {
    /// Compares two lists of names, each with a version.
    pub fn between(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> Vec<Self> {
        let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let changes = names.into_iter().map(|name| Self {
            name: name.clone(),
            from: old.get(name).cloned(),
            to: new.get(name).cloned(),
        });
        changes.filter(|change| change.from != change.to).collect()
    }
}
