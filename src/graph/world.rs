//! Everything in one environment: its units, what is live, and the Argo CD that syncs them.

use std::sync::OnceLock;

use foldhash::HashSet;
use typed_index_collections::{TiSlice, TiVec};

use super::argo_settings::ArgoSettings;
use super::catalog::{Catalog, Entry};
use super::extract::{self, ContainerView, Homes, ResourceContext, StandInIndex};
use super::fact::{Certainty, Fact, Topic};
use super::multimap::MultiMap;
use super::removals::{self, Removals};
use super::resource_facts::ResourceFacts;
use crate::argo::cluster::Clusters;
use crate::argo::{Refusal, StandIns, Unit, UnitId, Version, application, install};
use crate::discover::{Commit, Environment};
use crate::knowledge::Knowledge;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, KindKey, Name, Object, Resource};
use crate::text::wildcard;
use crate::yaml::Node;

/// What the user says about things that are not in the input.
#[derive(Clone, Debug, Default)]
pub struct Assumptions {
    pub version: Option<Version>,
    pub kubernetes_minor: Option<u16>,
    pub self_managed: Option<bool>,
    /// `Kind/name` or `Kind/namespace/name`, with wildcards.
    pub provided_objects: Vec<String>,
    pub provided_groups: Vec<String>,
}

/// The input with the facts of every resource, which a [`World`] borrows and indexes.
#[derive(Debug)]
pub struct WorldFacts<'w> {
    knowledge: &'w Knowledge,
    units: &'w TiSlice<UnitId, Unit>,
    environment: &'w Environment,
    homes: Homes<'w>,
    /// Empty for a unit of another environment.
    of_units: TiVec<UnitId, Vec<ResourceFacts>>,
    of_live: Vec<ResourceFacts>,
}

impl<'w> WorldFacts<'w> {
    pub fn extract(
        knowledge: &'w Knowledge,
        units: &'w TiSlice<UnitId, Unit>,
        environment: &'w Environment,
    ) -> Self {
        let own_units = units.iter().filter(|unit| unit.is_in(environment.name));
        let homes = Homes::new(own_units.collect(), &environment.stand_ins);
        let facts_of_all = |neighbours: &[Resource], stand_ins: &StandInIndex| {
            crate::parallel::map(neighbours, |resource| {
                let mut facts = extract::facts_of(ResourceContext {
                    knowledge,
                    resource,
                    neighbours,
                    homes: &homes,
                });
                stand_ins.add_milestone(&mut facts, resource);
                facts
            })
        };
        let stand_ins = StandInIndex::of(&environment.stand_ins);
        let of_unit = |unit: &Unit| {
            if unit.is_in(environment.name) {
                facts_of_all(&unit.resources.raw, &stand_ins)
            } else {
                Vec::new()
            }
        };
        Self {
            knowledge,
            units,
            environment,
            of_units: units.iter().map(of_unit).collect(),
            of_live: facts_of_all(
                &environment.live,
                &StandInIndex::of(&environment.stand_ins_before),
            ),
            homes,
        }
    }

    fn unit_entries(&self, id: UnitId) -> impl Iterator<Item = Entry<'_, UnitId>> {
        let resources = self.units[id].resources.iter().zip(&self.of_units[id]);
        resources.map(move |(resource, facts)| Entry {
            id,
            resource,
            facts,
        })
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_, UnitId>> {
        self.units.keys().flat_map(|id| self.unit_entries(id))
    }

    fn live_entries(&self) -> impl Iterator<Item = Entry<'_, ()>> {
        let resources = self.environment.live.iter().zip(&self.of_live);
        resources.map(|(resource, facts)| Entry {
            id: (),
            resource,
            facts,
        })
    }
}

/// For each Namespace, the units whose Applications create it.
#[derive(Debug, Default)]
struct NamespaceCreators {
    all: MultiMap<Key, UnitId>,
    /// Those that also give it labels or annotations.
    with_metadata: MultiMap<Key, UnitId>,
}

/// All units and the live objects, indexed for the questions that reach beyond one unit.
#[derive(Debug)]
pub struct World<'w> {
    pub knowledge: &'w Knowledge,
    pub environment: Name,
    /// Those of all environments, to be indexed. [`Self::own_units`] lists this one's.
    pub units: &'w TiSlice<UnitId, Unit>,
    pub refusals: &'w [Refusal],
    pub clusters: &'w Clusters,
    pub stand_ins: &'w StandIns,
    pub stand_ins_before: &'w StandIns,
    /// What any unit applies.
    pub all: Catalog<'w, UnitId>,
    /// What the cluster holds before the sync.
    pub live: Catalog<'w, ()>,
    /// None unless what is live is the base revision of the input.
    pub commit: Option<Commit>,
    removals: OnceLock<Removals>,
    namespace_creators: OnceLock<NamespaceCreators>,
    is_openshift: OnceLock<bool>,
    has_plugin_policies: OnceLock<bool>,
    assumptions: &'w Assumptions,
    facts: &'w WorldFacts<'w>,
    /// What live pods require. They run, so it is there even where no input shows it.
    in_use: HashSet<Fact>,
    /// The workloads that run a part of Argo CD in its own cluster.
    argo_workloads: Vec<Entry<'w, UnitId>>,
    /// None where nothing shows `argocd-cm`.
    pub settings: Option<ArgoSettings<'w>>,
}

impl<'w> World<'w> {
    pub fn new(facts: &'w WorldFacts<'w>, assumptions: &'w Assumptions) -> Self {
        let live = Catalog::new(
            facts
                .live_entries()
                .filter(|entry| entry.facts.is_applied()),
        );
        let is_argo = |entry: &Entry<UnitId>| {
            entry.facts.argo_container.is_some() && entry.key().cluster.is_empty()
        };
        let environment = facts.environment;
        let resources = facts.entries().map(|entry| entry.resource);
        Self {
            knowledge: facts.knowledge,
            units: facts.units,
            environment: environment.name,
            refusals: &environment.refusals,
            all: Catalog::new(facts.entries().filter(|entry| entry.facts.is_applied())),
            in_use: facts_in_use(&live),
            live,
            commit: environment.commit,
            removals: OnceLock::new(),
            namespace_creators: OnceLock::new(),
            is_openshift: OnceLock::new(),
            has_plugin_policies: OnceLock::new(),
            assumptions,
            facts,
            argo_workloads: facts.entries().filter(is_argo).collect(),
            clusters: &environment.clusters,
            stand_ins: &environment.stand_ins,
            stand_ins_before: &environment.stand_ins_before,
            settings: ArgoSettings::find(resources, &environment.live, &environment.stand_ins),
        }
    }

    pub fn own_units(&self) -> impl Iterator<Item = (UnitId, &'w Unit)> + use<'w> {
        let environment = self.environment;
        self.units
            .iter_enumerated()
            .filter(move |(_, unit)| unit.is_in(environment))
    }

    /// The resources of one unit in its own order, also those that no sync applies.
    pub fn unit_entries(&self, unit: UnitId) -> impl Iterator<Item = Entry<'w, UnitId>> + use<'w> {
        self.facts.unit_entries(unit)
    }

    /// The resources of all units, also those that no sync applies.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'w, UnitId>> + use<'w> {
        self.facts.entries()
    }

    pub fn has_live(&self) -> bool {
        !self.facts.environment.live.is_empty()
    }

    /// The live object with this key, unless its hook policy has removed it since.
    pub fn live_object(&self, key: &Key) -> Option<Entry<'w, ()>> {
        self.live.get(key).filter(|entry| entry.is_still_there())
    }

    /// By the key of each object that leaves the input.
    pub fn removals(&self) -> &Removals {
        self.removals.get_or_init(|| removals::of(self))
    }

    /// What an Application or ApplicationSet held that is no longer in the input.
    pub fn departed_with(&self, owner: &Key) -> &'w [Key] {
        let held = self
            .facts
            .environment
            .departed
            .get(&(owner.kind, owner.name));
        held.map_or(&[], Vec::as_slice)
    }

    /// Whether a new object of which no rule knows needs or products names the missing one, and so may make it.
    pub fn may_be_made_by_unknown(&self, missing: &Key) -> bool {
        let is_candidate = |entry: &Entry<UnitId>| {
            let key = entry.key();
            key.home() == missing.home()
                && entry.facts.milestones.is_empty()
                && !self.is_given_kind(key.kind_key())
                && !self.live.has(&key)
        };
        missing.holds_keys()
            && self
                .all
                .entries()
                .filter(is_candidate)
                .any(|entry| entry.resource.document.text().contains(&*missing.name))
    }

    /// Whether several units hold the key, as the overlays of one base do. The live copy may then be any one's.
    pub fn is_ambiguous(&self, key: &Key) -> bool {
        self.all.with_key(key).nth(1).is_some()
    }

    /// Whether only a live pod that requires it shows that the fact holds.
    pub fn is_in_use(&self, fact: &Fact) -> bool {
        self.in_use.contains(fact) && fact.object().is_none_or(|key| !self.live.has(&key))
    }

    /// Whether every cluster has the object, or the user says that this one does.
    pub fn is_given(&self, key: &Key) -> bool {
        let patterns = &self.assumptions.provided_objects;
        self.knowledge.is_built_in_object(key) || patterns.iter().any(|pattern| key.fits(pattern))
    }

    /// Like [`Self::is_given`]. A topic that is no object is matched as if it were one, so a controller is
    /// `controller/NAME` and the migrations of a namespace are `database/migrations`.
    pub fn is_given_topic(&self, topic: Topic) -> bool {
        let none = Name::default();
        let key = match topic {
            Topic::Object(key) => key,
            Topic::Kind(kind) => kind.object(none, none),
            Topic::Selection(selection) => selection
                .kind
                .object(selection.namespace, selection.selector),
            Topic::Migrations(namespace) => KindKey::new(namespace.cluster, "", "database")
                .object(namespace.name, "migrations".into()),
            Topic::Controller(controller) => {
                KindKey::new(controller.cluster, "", "controller").object(none, controller.name)
            }
            Topic::Packages(_) | Topic::Server(_) => return false,
        };
        self.is_given(&key)
    }

    /// Whether the kind is served before any sync. Argo CD's own kinds are, or nothing would sync.
    pub fn is_given_kind(&self, kind: KindKey) -> bool {
        let is_argo_kind = kind.group == application::GROUP
            && matches!(&*kind.kind, "Application" | "ApplicationSet" | "AppProject");
        let provided = &self.assumptions.provided_groups;
        is_argo_kind
            || self.knowledge.is_built_in_group(&kind.group)
            || provided
                .iter()
                .any(|pattern| wildcard(pattern, &kind.group))
    }

    /// Whether an Application reads Missing without this resource, in the releases where one absent resource is enough.
    pub fn is_missed(&self, entry: Entry<UnitId>) -> bool {
        let has_built_in_check = entry
            .facts
            .health
            .is_some_and(|health| health.since.is_none());
        has_built_in_check && self.is_given_kind(entry.key().kind_key())
    }

    /// The workloads that run a part of Argo CD: those of `unit` if it has any, and otherwise those of all units.
    pub fn running(&self, program: ArgoProgram, unit: UnitId) -> Vec<Entry<'w, UnitId>> {
        let mut workloads = self.argo_workloads.clone();
        workloads.retain(|entry| entry.facts.runs(program) && entry.facts.starts_pods());
        if workloads.iter().any(|entry| entry.id == unit) {
            workloads.retain(|entry| entry.id == unit);
        }
        workloads
    }

    /// The container in which a workload runs its part of Argo CD.
    pub fn argo_container(&self, workload: Entry<'w, UnitId>) -> Option<ContainerView<'w>> {
        Some(ContainerView {
            context: ResourceContext {
                knowledge: self.knowledge,
                resource: workload.resource,
                neighbours: &self.units[workload.id].resources.raw,
                homes: &self.facts.homes,
            },
            pod: workload.pod()?,
            container: argo_container_node(workload)?,
        })
    }

    /// The version that the user gave, or else the one that all images of `program` agree on, or else the stand-ins.
    pub fn known_version(&self, program: ArgoProgram, unit: UnitId) -> Option<Version> {
        if self.assumptions.version.is_some() {
            return self.assumptions.version;
        }
        let mut versions: Vec<_> = self
            .running(program, unit)
            .into_iter()
            .map(image_version)
            .collect();
        if versions.is_empty() {
            versions.extend(self.stand_ins.unread_argo().map(|install| install.version));
        }
        let first = (*versions.first()?)?;
        versions
            .iter()
            .all(|&other| other == Some(first))
            .then_some(first)
    }

    /// The release that syncs the unit. Where that is not known, it is the newest.
    pub fn version(&self, unit: UnitId) -> Version {
        let known = self.known_version(ArgoProgram::ApplicationController, unit);
        known.unwrap_or(Version::NEWEST)
    }

    /// Whether the unit holds the application controller that syncs it.
    pub fn manages_itself(&self, unit: UnitId) -> bool {
        let owner = self.units[unit].kind.owner();
        let owner_namespace = owner
            .map(|owner| owner.written.namespace)
            .unwrap_or_default();
        self.argo_workloads.iter().any(|workload| {
            let is_controller =
                workload.id == unit && workload.facts.runs(ArgoProgram::ApplicationController);
            let reads_owner =
                owner_namespace.is_empty() || owner_namespace == workload.key().namespace;
            is_controller && self.assumptions.self_managed.unwrap_or(reads_owner)
        })
    }

    /// Whether `argocd-cm` gives the key's kind a health check. None where that ConfigMap is not in the input.
    pub fn has_custom_health(&self, key: &Key) -> Option<bool> {
        Some(self.settings.as_ref()?.has_check_for(key))
    }

    /// Whether a source that was not read goes into the object's namespace, and so may hold it.
    pub fn may_be_unread(&self, key: &Key) -> bool {
        self.stand_ins.open_namespaces.contains(&key.home())
    }

    /// Whether a part of the unit that was not read may hold the CRD of the kind.
    pub fn may_define_unread(&self, unit: UnitId, kind: KindKey) -> bool {
        let unit = &self.units[unit];
        unit.is_partial
            && self
                .stand_ins
                .unread
                .get(&unit.name)
                .is_none_or(|parts| parts.may_define(kind))
    }

    /// Whether anything in the input serves the kind, or the user says that something does.
    pub fn is_served(&self, kind: KindKey) -> bool {
        self.is_given_kind(kind)
            || self.all.definitions(kind).next().is_some()
            || !self.all.installers(kind, self.knowledge).is_empty()
            || self
                .stand_ins
                .sources
                .iter()
                .any(|stand_in| stand_in.serves(kind))
    }

    /// Whether the objects of two units surely meet in a cluster. Units that no Application claims may be alternatives.
    pub fn meet(&self, first: UnitId, second: UnitId) -> bool {
        let is_synced = |unit: UnitId| self.units[unit].kind.owner().is_some();
        first == second || (is_synced(first) && is_synced(second))
    }

    /// The units whose Applications make the Namespace with `CreateNamespace=true`.
    pub fn creators_of(&self, namespace: &Key) -> impl Iterator<Item = UnitId> {
        self.namespace_creators().all.get(*namespace)
    }

    fn namespace_creators(&self) -> &NamespaceCreators {
        self.namespace_creators.get_or_init(|| {
            let mut creators = NamespaceCreators::default();
            for (id, unit) in self.own_units() {
                if let Some(created) = unit.created_namespace() {
                    creators.all.insert(created, id);
                    if managed_metadata(unit).is_some() {
                        creators.with_metadata.insert(created, id);
                    }
                }
            }
            creators
        })
    }

    /// The labels and annotations that a unit's namespace gets, with the Namespace or the Application that has them.
    /// None where there is no such object, or several differ.
    pub fn namespace_metadata(
        &self,
        unit: UnitId,
        namespace: &Key,
    ) -> Option<(&'w Object, Node<'w>)> {
        let copies = self
            .all
            .with_key(namespace)
            .filter(|copy| self.meet(copy.id, unit));
        let mut found: Vec<_> = copies
            .map(|copy| (&copy.resource.object, copy.resource.at("metadata")))
            .collect();
        // Argo CD labels the namespace itself only if no manifest does.
        if found.is_empty() {
            let creators = self.namespace_creators().with_metadata.get(*namespace);
            let relevant = creators.filter(|&creator| self.meet(creator, unit));
            found.extend(relevant.filter_map(|creator| managed_metadata(&self.units[creator])));
        }
        let (holder, first) = *found.first()?;
        let is_same = |other: Node| other.get("labels").to_json() == first.get("labels").to_json();
        found[1..]
            .iter()
            .all(|&(_, other)| is_same(other))
            .then_some((holder, first))
    }

    /// Whether the input has a network plugin's own kind of policy, which can allow what NetworkPolicies do not.
    pub fn has_plugin_policies(&self) -> bool {
        let is_of_plugin =
            |key: Key| key.kind.ends_with("NetworkPolicy") && key.group != "networking.k8s.io";
        *self
            .has_plugin_policies
            .get_or_init(|| self.entries().any(|entry| is_of_plugin(entry.key())))
    }

    /// Whether the input has an object of one of OpenShift's own API groups.
    pub fn is_openshift(&self) -> bool {
        *self.is_openshift.get_or_init(|| {
            self.all
                .entries()
                .any(|entry| entry.key().group.ends_with(".openshift.io"))
        })
    }

    /// The minor release of Kubernetes, if the user gave one.
    pub fn kubernetes_minor(&self) -> Option<u16> {
        self.assumptions.kubernetes_minor
    }

    /// Whether the manifest of an application controller was read.
    pub fn has_controller(&self) -> bool {
        self.argo_workloads
            .iter()
            .any(|workload| workload.facts.runs(ArgoProgram::ApplicationController))
    }

    /// The version of the live application controller.
    pub fn live_version(&self) -> Option<Version> {
        let mut workloads = self.live.entries();
        image_version(workloads.find(|entry| entry.facts.runs(ArgoProgram::ApplicationController))?)
    }

    /// The version before this sync, also where the install was not read.
    pub fn earlier_version(&self) -> Option<Version> {
        let mut installs = self.stand_ins_before.unread_argo();
        self.live_version()
            .or_else(|| installs.find_map(|install| install.version))
    }

    /// The application controllers that were read and are taken not to sync themselves.
    pub fn controllers_managed_from_outside(&self) -> impl Iterator<Item = UnitId> {
        let controllers = self.entries().filter(|entry| {
            entry.facts.runs(ArgoProgram::ApplicationController) && entry.facts.starts_pods()
        });
        controllers
            .filter(|entry| !self.manages_itself(entry.id))
            .map(|entry| entry.id)
    }

    /// Whether the user says that Argo CD does not sync itself.
    pub fn is_managed_from_outside(&self) -> bool {
        self.assumptions.self_managed == Some(false)
    }
}

fn argo_container_node<'w, Id>(workload: Entry<'w, Id>) -> Option<Node<'w>> {
    Some(
        workload
            .resource
            .document
            .node(workload.facts.argo_container?.node),
    )
}

fn image_version<Id>(workload: Entry<Id>) -> Option<Version> {
    install::image_version(argo_container_node(workload)?)
}

fn facts_in_use(live: &Catalog<()>) -> HashSet<Fact> {
    let mut in_use = HashSet::default();
    for workload in live
        .entries()
        .filter(|entry| entry.facts.keeps_pods_running())
    {
        for need in workload.facts.needs() {
            if need.certainty == Certainty::Certain
                && let Some(key) = need.fact.present_object()
            {
                in_use.extend([need.fact, Fact::Exists(key)]);
            } else if matches!(need.fact, Fact::SetUp(_)) {
                in_use.insert(need.fact);
            }
        }
    }
    in_use
}

/// The unit's Application with its `managedNamespaceMetadata`, if it has any.
fn managed_metadata(unit: &Unit) -> Option<(&Object, Node<'_>)> {
    let application = unit.kind.owner()?;
    let metadata = application.at("spec.syncPolicy.managedNamespaceMetadata");
    metadata.exists().then_some((application, metadata))
}
