//! A unit: the resources that one Application syncs together.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use typed_index_collections::{TiSlice, TiVec};

use super::SyncOptions;
use super::application::{Application, identity};
use super::remote::Remote;
use crate::ids::define_id;
use crate::kube::{Key, Name, Object, Resource};
use crate::yaml::Field;

define_id! {
    /// A unit among all those of one run.
    UnitId
}

define_id! {
    /// A resource among those of one unit.
    ResourceId
}

#[derive(Clone, Default)]
pub enum UnitKind {
    /// What this Application syncs.
    Application(Object),
    /// The Applications that this ApplicationSet generates. No sync applies them, but a RollingSync orders them.
    ApplicationSet(Object),
    /// Manifests that no Application in the input claims.
    #[default]
    Unclaimed,
}

impl UnitKind {
    /// The Application or ApplicationSet that defines the unit.
    pub fn owner(&self) -> Option<&Object> {
        match self {
            Self::Application(owner) | Self::ApplicationSet(owner) => Some(owner),
            Self::Unclaimed => None,
        }
    }

    /// Whether a sync applies the unit's resources, so that their annotations count and waves can move them.
    pub fn is_synced(&self) -> bool {
        !matches!(self, Self::ApplicationSet(_))
    }
}

/// How a unit's objects are kept, which decides where a fix can go.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Manifests,
    Kustomization {
        folder: PathBuf,
        affixes: Affixes,
    },
    Chart,
    /// It is downloaded, so none of its files is the user's.
    Remote,
}

/// Whether a unit is known to be synced, which decides how much its findings count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Standing {
    /// It is that of an Application, holds some, or is named by the user. Or the input has no Application at all.
    #[default]
    Synced,
    /// Its Application may be defined elsewhere.
    MaybeSynced,
    /// It may be a tutorial, a test or a scaffold.
    Unsynced,
}

/// How the user can annotate what one chart gives.
#[derive(Clone)]
pub struct ChartValues {
    /// The keys that look as if they held annotations.
    pub keys: BTreeSet<Vec<String>>,
    /// Where the user keeps values for it.
    pub place: Option<Field>,
    /// The chart's own `values.yaml`, unless the chart is somebody else's.
    pub last_resort: Option<Field>,
}

/// What a kustomization adds to the names of its objects.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Affixes {
    pub prefix: String,
    pub suffix: String,
}

/// An Application or ApplicationSet among a unit's resources, and the unit that it defines.
#[derive(Clone, Copy)]
pub struct Child {
    pub resource: ResourceId,
    pub unit: UnitId,
}

/// The resources that are synced together. Usually they are those of one Application.
#[derive(Default)]
pub struct Unit {
    /// What reports call it.
    pub name: String,
    /// Its name as seen from the repository's root, which is the same from any working folder.
    pub stable_name: String,
    pub kind: UnitKind,
    pub storage: Storage,
    pub standing: Standing,
    /// For each source, the files that were read for it.
    pub files: Vec<Arc<[PathBuf]>>,
    /// The remote charts, bases and files that it names.
    pub remotes: Vec<Remote>,
    /// Empty unless they were asked for.
    pub charts: Vec<ChartValues>,

    /// The site whose values files lead to it. Empty for a unit that all of them have.
    pub environment: Name,
    /// The same for each way of naming it. Empty for the one that Argo CD runs in.
    pub cluster: Name,
    /// The destination namespace. Empty where it is neither given nor evident.
    pub namespace: Name,
    /// Sorted by key. Only objects with the same `generateName` share one.
    pub resources: TiVec<ResourceId, Resource>,
    /// Earlier copies of a key, which Argo CD drops. Sorted by key.
    pub shadowed: Vec<Resource>,
    /// No unit has two parents in one environment, and none is below itself.
    pub children: Vec<Child>,
    /// Some of its sources could not be read.
    pub is_partial: bool,
    /// The change leaves those alone, so nothing that the unit has lost can have gone there.
    pub has_untouched_gaps: bool,
    /// It was built with a made-up cluster or value.
    pub is_guessed: bool,
    /// It comes from a chart that nothing installs, so its real values may be other ones.
    pub has_assumed_values: bool,
    /// For a unit that is one file of a folder, that folder.
    pub file_in: Option<PathBuf>,
    /// The position of its counterpart among the environment's earlier units.
    pub earlier: Option<usize>,
}

impl Unit {
    pub fn find(&self, key: &Key) -> Option<&Resource> {
        Resource::find(&self.resources.raw, key)
    }

    /// The files that were read for it.
    pub fn all_files(&self) -> impl Iterator<Item = &Path> {
        let of_sources = self.files.iter().flat_map(|files| files.iter());
        let of_resources = self
            .resources
            .iter()
            .flat_map(|resource| &resource.document.source.path);
        of_sources.chain(of_resources).map(PathBuf::as_path)
    }

    pub fn application(&self) -> Option<Application<'_>> {
        match &self.kind {
            UnitKind::Application(owner) => Some(Application::of(owner)),
            _ => None,
        }
    }

    pub fn application_set(&self) -> Option<&Object> {
        match &self.kind {
            UnitKind::ApplicationSet(set) => Some(set),
            _ => None,
        }
    }

    /// Whether it is the unit of this very Application or ApplicationSet, and not of a namesake.
    pub fn is_defined_by(&self, object: &Object) -> bool {
        self.kind.owner().is_some_and(|owner| {
            owner.written == object.written && identity(owner) == identity(object)
        })
    }

    /// Whether a later copy of its Application takes the place of its own.
    pub fn is_shadowed(&self) -> bool {
        self.kind.owner().is_some() && self.standing == Standing::Unsynced
    }

    /// Whether what it had at the base and seems to lack now may be in a part that was not read.
    pub fn may_hide_resources(&self) -> bool {
        self.is_partial && !self.has_untouched_gaps
    }

    /// The units of the Applications that it holds, also through an ApplicationSet.
    pub fn applications_below<'u>(&self, units: &'u TiSlice<UnitId, Unit>) -> Vec<&'u Unit> {
        let children = self.children.iter().map(|child| &units[child.unit]);
        let below = |child: &'u Unit| match child.kind {
            UnitKind::ApplicationSet(_) => child.applications_below(units),
            _ => vec![child],
        };
        children.flat_map(below).collect()
    }

    /// Whether its Application leaves a field of a live object as it is, whatever the manifest says.
    pub fn keeps_live_value(&self, key: &Key, path: &str) -> bool {
        self.application()
            .is_some_and(|own| own.keeps_live_value(key, path))
    }

    pub fn options(&self) -> SyncOptions {
        let application = self.application();
        application.map(Application::options).unwrap_or_default()
    }

    /// The Namespace that its Application creates with `CreateNamespace=true`.
    pub fn created_namespace(&self) -> Option<Key> {
        let cluster = self.cluster;
        let key = self.application()?.created_namespace()?;
        Some(Key { cluster, ..key })
    }

    /// Its cluster as its Application names it.
    pub fn written_cluster(&self) -> Name {
        self.application()
            .map_or(self.cluster, Application::cluster)
    }

    pub fn is_in(&self, environment: Name) -> bool {
        self.environment.is_empty() || self.environment == environment
    }

    /// Its name with its environment.
    pub fn label(&self) -> String {
        with_environments(&self.name, &[self.environment])
    }
}

/// Returns a text such as "shop (staging, prod)".
pub fn with_environments(name: &str, environments: &[Name]) -> String {
    let mut named: Vec<&str> = environments.iter().map(|name| name.as_str()).collect();
    named.retain(|name| !name.is_empty());
    if named.is_empty() {
        name.into()
    } else {
        format!("{name} ({})", named.join(", "))
    }
}
