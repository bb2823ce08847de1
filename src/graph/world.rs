//! Everything in view: all units, what is live, and the Argo CD that syncs them.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::catalog::{Catalog, Entry};
use super::container::ContainerView;
use super::fact::{Aspect, Certainty, Fact};
use super::profile::{Context, ResourceFacts};
use crate::argo::application::{self, Application};
use crate::argo::{Unit, Version};
use crate::knowledge::Knowledge;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::pod::split_image;
use crate::kube::{Key, Resource};
use crate::text::wildcard;
use crate::yaml::{self, Schemas};

/// What the user says about things out of view.
#[derive(Clone, Default)]
pub struct Assumptions {
    pub version: Option<Version>,
    pub self_managed: Option<bool>,
    /// `Kind/name` or `Kind/namespace/name`, with wildcards.
    pub provided_objects: Vec<String>,
    pub provided_groups: Vec<String>,
}

/// The profile of every resource, which a [`World`] borrows.
pub struct WorldFacts {
    units: Vec<Vec<ResourceFacts>>,
    live: Vec<ResourceFacts>,
}

impl WorldFacts {
    /// `live` is sorted by key.
    pub fn of(knowledge: &Knowledge, units: &[Unit], live: &[Resource]) -> Self {
        let all = |neighbours: &[Resource]| -> Vec<ResourceFacts> {
            crate::parallel::map(neighbours, |resource| {
                ResourceFacts::of(Context {
                    knowledge,
                    resource,
                    neighbours,
                })
            })
        };
        Self {
            units: units.iter().map(|unit| all(&unit.resources)).collect(),
            live: all(live),
        }
    }
}

pub struct World<'w> {
    pub knowledge: &'w Knowledge,
    pub units: &'w [Unit],
    pub assumptions: &'w Assumptions,
    /// What the cluster holds before the sync.
    pub live: Catalog<'w>,
    live_resources: &'w [Resource],
    profiles: &'w WorldFacts,
    all: OnceLock<Catalog<'w>>,
    /// What live pods require: they run, so it is there although no input shows it.
    in_use: HashSet<Fact>,
    /// Each part of Argo CD in view; the id is its unit.
    components: Vec<Entry<'w>>,
    /// `group/Kind` patterns with a health check in `argocd-cm`; none where that is out of view.
    custom_health: Option<Vec<String>>,
}

impl<'w> World<'w> {
    pub fn new(
        knowledge: &'w Knowledge,
        units: &'w [Unit],
        live_resources: &'w [Resource],
        profiles: &'w WorldFacts,
        assumptions: &'w Assumptions,
    ) -> Self {
        let entries = || {
            live_resources
                .iter()
                .zip(&profiles.live)
                .map(|(resource, profile)| Entry {
                    id: 0,
                    resource,
                    profile,
                })
        };
        let live =
            Catalog::new(entries().filter(|entry| entry.profile.directives.phase().is_some()));
        let running = live
            .entries()
            .iter()
            .filter(|entry| entry.profile.is_service(entry.resource));
        let required = running
            .flat_map(|entry| entry.profile.needs())
            .filter(|need| need.certainty == Certainty::Certain);
        let in_use = required
            .filter(|need| matches!(need.fact.aspect, Aspect::Exists | Aspect::HasKey(_)))
            .flat_map(|need| [need.fact, Aspect::Exists.of(need.fact.key)])
            .collect();
        let (all, components, custom_health) = (OnceLock::new(), Vec::new(), None);
        let mut world = Self {
            knowledge,
            units,
            assumptions,
            live,
            live_resources,
            profiles,
            all,
            in_use,
            components,
            custom_health,
        };
        let in_own_cluster = |entry: &Entry| entry.resource.key.cluster.is_empty();
        world.components = world
            .entries()
            .filter(|entry| entry.profile.component.is_some())
            .filter(in_own_cluster)
            .collect();
        let is_settings = |entry: &Entry| {
            entry.resource.key.name == "argocd-cm" && entry.resource.key.is("", "ConfigMap")
        };
        let mut settings: Vec<_> = world.entries().filter(is_settings).collect();
        if settings.is_empty() {
            settings.extend(entries().filter(is_settings));
        }
        let patterns = settings
            .iter()
            .flat_map(|entry| health_patterns(entry.resource));
        world.custom_health = (!settings.is_empty()).then(|| patterns.collect());
        world
    }

    /// The resources of one unit; the id is the position in it.
    pub fn unit_entries(&self, unit: usize) -> impl Iterator<Item = Entry<'w>> + use<'w> {
        let pairs = self.units[unit]
            .resources
            .iter()
            .zip(&self.profiles.units[unit]);
        pairs.enumerate().map(|(id, (resource, profile))| Entry {
            id,
            resource,
            profile,
        })
    }

    /// The resources of all units; the id is the unit.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        (0..self.units.len()).flat_map(|id| {
            self.unit_entries(id)
                .map(move |entry| Entry { id, ..entry })
        })
    }

    /// What any unit applies; the id is the unit.
    pub fn all(&self) -> &Catalog<'w> {
        self.all.get_or_init(|| {
            Catalog::new(
                self.entries()
                    .filter(|entry| entry.profile.directives.phase().is_some()),
            )
        })
    }

    pub fn has_live(&self) -> bool {
        !self.live_resources.is_empty()
    }

    /// The live object with this key, unless its hook policy has removed it since.
    pub fn live_object(&self, key: &Key) -> Option<Entry<'w>> {
        self.live.get(key).filter(is_still_there)
    }

    pub fn is_in_use(&self, fact: &Fact) -> bool {
        self.in_use.contains(fact) && self.live.get(&fact.key).is_none()
    }

    /// Whether the cluster has it by nature, or the user says so.
    pub fn is_given(&self, key: &Key) -> bool {
        self.knowledge.is_built_in_object(key)
            || self
                .assumptions
                .provided_objects
                .iter()
                .any(|pattern| key.fits(pattern))
    }

    /// Whether the kind is served before any sync. Argo CD's own kinds are, or nothing would sync.
    pub fn is_given_kind(&self, key: &Key) -> bool {
        self.knowledge.is_built_in_group(&key.group)
            || (key.group == application::GROUP
                && ["Application", "ApplicationSet", "AppProject"].contains(&&*key.kind))
            || self
                .assumptions
                .provided_groups
                .iter()
                .any(|group| wildcard(group, &key.group))
    }

    /// The workloads that run a part of Argo CD: those of `unit` if it has any, else those of all units.
    pub fn running(&self, component: ArgoProgram, unit: usize) -> Vec<Entry<'w>> {
        let running =
            |entry: &Entry| entry.profile.runs(component) && entry.profile.pod_stage.is_some();
        let mut found: Vec<_> = self.components.iter().copied().filter(running).collect();
        if found.iter().any(|entry| entry.id == unit) {
            found.retain(|entry| entry.id == unit);
        }
        found
    }

    /// The container in which a workload of `unit` runs its part of Argo CD.
    pub fn component_environment(
        &self,
        entry: Entry<'w>,
        unit: usize,
    ) -> Option<ContainerView<'w>> {
        let (resource, neighbours) = (entry.resource, &self.units[unit].resources);
        let container = resource.document.node(entry.profile.component?.1);
        Some(ContainerView {
            knowledge: self.knowledge,
            resource,
            neighbours,
            pod: entry.profile.pod(resource)?,
            container,
        })
    }

    /// The version that the user gave, or the one that all images of `component` in view agree on.
    pub fn known_version(&self, component: ArgoProgram, unit: usize) -> Option<Version> {
        let of_image = |entry: &Entry| {
            let (name, tag) = split_image(
                entry
                    .resource
                    .document
                    .node(entry.profile.component?.1)
                    .get("image")
                    .str(),
            );
            // A rebuilt image under another name has version numbers of its own.
            tag.filter(|_| name.contains("argo"))?
                .parse::<Version>()
                .ok()
        };
        let versions: Vec<_> = self.running(component, unit).iter().map(of_image).collect();
        self.assumptions.version.or(versions
            .first()
            .copied()
            .flatten()
            .filter(|_| versions.windows(2).all(|v| v[0] == v[1])))
    }

    /// Whether the unit holds the application controller that syncs it.
    pub fn manages_itself(&self, unit: usize) -> bool {
        let owner = self.units[unit].owner.as_ref();
        let syncs_it = |controller: &Entry| {
            let namespace = controller.resource.key.namespace;
            owner.is_none_or(|owner| {
                owner.written.namespace.is_empty() || owner.written.namespace == namespace
            })
        };
        let own = |entry: &&Entry| {
            entry.id == unit && entry.profile.runs(ArgoProgram::ApplicationController)
        };
        self.components.iter().filter(own).any(|controller| {
            self.assumptions
                .self_managed
                .unwrap_or(syncs_it(controller))
        })
    }

    /// Whether `argocd-cm` gives the kind a health check; none where that ConfigMap is out of view.
    pub fn has_custom_health(&self, key: &Key) -> Option<bool> {
        let patterns = self.custom_health.as_ref()?;
        let name = || {
            if key.group.is_empty() {
                key.kind.to_string()
            } else {
                format!("{}/{}", key.group, key.kind)
            }
        };
        Some(patterns.iter().any(|pattern| wildcard(pattern, &name())))
    }

    /// The unit's Application makes this Namespace with `CreateNamespace=true`.
    pub fn created_namespace(unit: &Unit) -> Option<Key> {
        let name = unit
            .application()
            .filter(|app| app.options().create_namespace)
            .and_then(Application::namespace)?;
        Some(
            Key {
                cluster: unit.cluster,
                ..Key::default()
            }
            .global("", "Namespace", name),
        )
    }
}

pub fn is_still_there(entry: &Entry) -> bool {
    !entry.profile.directives.delete.on_success || entry.resource.is_dumped()
}

fn health_patterns(settings: &Resource) -> Vec<String> {
    let data = settings.at("data");
    let split_keys = data
        .entries()
        .filter_map(|(key, _)| key.str().strip_prefix("resource.customizations.health."));
    let mut patterns: Vec<String> = split_keys.map(|name| name.replacen('_', "/", 1)).collect();
    for document in yaml::parse_text(data.get("resource.customizations").str(), Schemas::Keep)
        .unwrap_or_default()
    {
        let checked = document
            .root()
            .entries()
            .filter(|(_, overrides)| overrides.get("health.lua").filled().is_some());
        patterns.extend(checked.map(|(kind, _)| kind.str().into()));
    }
    patterns
}
