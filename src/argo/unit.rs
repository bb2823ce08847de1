//! A sync unit: the resources that one Application syncs together.

use std::path::PathBuf;

use super::SyncOptions;
use super::application::Application;
use crate::kube::{Key, Name, Object, Resource};

/// How a unit's objects are kept, which decides where a fix can go.
#[derive(Clone, PartialEq, Eq)]
pub enum Layout {
    Manifests,
    Kustomization(PathBuf),
    Chart(PathBuf),
    /// The Applications of an ApplicationSet, which no sync applies but RollingSync may put in order.
    Generated,
}

pub struct Unit {
    pub name: String,
    /// The Application or ApplicationSet that defines it, if that is in view.
    pub owner: Option<Object>,
    pub layout: Layout,
    pub cluster: Name,
    /// Empty where it is neither given nor evident.
    pub namespace: Name,
    /// Sorted by key, each key once.
    pub resources: Vec<Resource>,
    /// Earlier copies of a key, which Argo CD drops.
    pub shadowed: Vec<Resource>,
    /// The unit of each Application or ApplicationSet among `resources`, as (resource, unit). These form a forest.
    pub children: Vec<(usize, usize)>,
    /// Some of its sources could not be read.
    pub is_partial: bool,
    /// What the unit held before, where `--from` shows it.
    pub previous: Vec<Key>,
}

/// An Application's path that should be in this repository and is not.
pub struct MissingPath {
    pub application: Object,
    pub offset: usize,
    pub path: String,
    pub nearest: Option<String>,
}

impl Unit {
    pub fn application(&self) -> Option<Application<'_>> {
        self.owner
            .as_ref()
            .filter(|_| self.layout != Layout::Generated)
            .map(Application::of)
    }

    pub fn options(&self) -> SyncOptions {
        self.application()
            .map(Application::options)
            .unwrap_or_default()
    }
}
