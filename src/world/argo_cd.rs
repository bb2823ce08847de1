//! The Argo CD that syncs the units: where it runs, its release, and its settings.

use foldhash::HashSet;

use super::given::Assumptions;
use super::health::Behaviour;
use super::settings::ArgoSettings;
use crate::argo::install::{self, PARAMETERS};
use crate::argo::{UnitId, Version, application, rolling, values};
use crate::facts::{ContainerView, Entry, EnvironmentFacts};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};
use crate::memo::Memo;
use crate::text::wildcard;
use crate::yaml::Node;

const PROGRESSIVE_FLAG: &str = "--enable-progressive-syncs";
const PROGRESSIVE_VARIABLE: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS";

pub struct ArgoCd<'w> {
    facts: &'w EnvironmentFacts<'w>,
    assumptions: &'w Assumptions,
    /// The workloads that run a part of it in its own cluster.
    workloads: Vec<Entry<'w, UnitId>>,
    /// The Namespaces in which the input shows an install.
    homes: HashSet<Key>,
    /// The patterns for further namespaces from which some install or project takes Applications.
    further_namespaces: Vec<String>,
    /// None where nothing shows `argocd-cm`.
    pub settings: Option<ArgoSettings<'w>>,
    /// The data of each `argocd-cmd-params-cm` that was read.
    parameters: Vec<Node<'w>>,
    /// By the address of the resource.
    behaviours: Memo<usize, Option<Behaviour>>,
}

impl<'w> ArgoCd<'w> {
    pub fn of(facts: &'w EnvironmentFacts<'w>, assumptions: &'w Assumptions) -> Self {
        let environment = facts.environment;
        let resources = facts.entries().map(|entry| entry.resource);
        let mut argo = Self {
            facts,
            assumptions,
            workloads: Vec::new(),
            homes: HashSet::default(),
            further_namespaces: Vec::new(),
            parameters: Vec::new(),
            behaviours: Memo::default(),
            settings: ArgoSettings::find(resources, &environment.live, &environment.stand_ins),
        };
        for entry in facts.entries() {
            argo.add(entry);
        }
        for install in environment
            .stand_ins
            .argo_installs
            .iter()
            .filter(|install| install.has_controller && !install.is_read)
        {
            argo.homes
                .insert(Key::namespace_named(install.cluster, install.namespace()));
            let listed = install
                .parameters
                .as_ref()
                .and_then(|data| data.0.get("application.namespaces"));
            argo.further_namespaces.extend(
                listed
                    .into_iter()
                    .flat_map(|text| values(text))
                    .map(String::from),
            );
        }
        argo
    }

    fn add(&mut self, entry: Entry<'w, UnitId>) {
        let key = entry.key();
        let is_settings =
            key.is("", "ConfigMap") && (key.name == "argocd-cm" || key.name == PARAMETERS);
        if entry.facts.argo_container.is_some() && key.cluster.is_empty() {
            self.workloads.push(entry);
        }
        if entry.facts.argo_container.is_some()
            || is_settings
            || key.is(application::GROUP, "ArgoCD")
        {
            self.homes.insert(key.home());
        }
        if is_settings && key.name == PARAMETERS {
            self.parameters.push(entry.resource.at("data"));
        }
        if is_settings || key.group == application::GROUP {
            let listed = values(
                entry
                    .resource
                    .at("data")
                    .get("application.namespaces")
                    .str(),
            );
            let patterns = listed.chain(entry.resource.at("spec.sourceNamespaces").texts());
            self.further_namespaces.extend(patterns.map(String::from));
        }
    }

    /// Whether Argo CD runs in the Namespace. None if the input shows no install in that cluster.
    pub fn runs_in(&self, namespace: &Key) -> Option<bool> {
        let is_known = self
            .homes
            .iter()
            .any(|home| home.cluster == namespace.cluster && !home.name.is_empty());
        is_known.then(|| self.homes.contains(namespace))
    }

    /// Whether something tells Argo CD to take Applications from a namespace besides its own.
    pub fn may_watch(&self, namespace: &str) -> bool {
        // A pattern between slashes is a regular expression.
        self.further_namespaces
            .iter()
            .any(|pattern| pattern.starts_with('/') || wildcard(pattern, namespace))
    }

    /// The container in which a workload runs its part of Argo CD.
    pub fn container(&self, workload: Entry<'w, UnitId>) -> Option<ContainerView<'w>> {
        self.facts.argo_container(workload)
    }

    /// Whether the ApplicationSet controller that handles the unit surely runs without progressive syncs.
    pub fn lacks_progressive_syncs(&self, unit: UnitId) -> bool {
        let controllers = self.running(ArgoProgram::ApplicationsetController, unit);
        let mut switches: Vec<Option<bool>> = controllers
            .into_iter()
            .map(|controller| {
                self.container(controller)?
                    .switch(PROGRESSIVE_FLAG, PROGRESSIVE_VARIABLE)
            })
            .collect();
        if switches.is_empty() {
            let installs = self.facts.environment.stand_ins.unread_argo();
            switches.extend(installs.map(|install| install.has_progressive_syncs));
        }
        !switches.is_empty() && switches.iter().all(|&switch| switch == Some(false))
    }

    /// The steps in which the unit's ApplicationSet syncs its Applications. Empty if it leaves that to them.
    pub fn rolling_steps(&self, unit: UnitId) -> Vec<Node<'w>> {
        let set = self.facts.units[unit].application_set();
        let steps = set.map(rolling::steps).unwrap_or_default();
        if steps.is_empty() || self.lacks_progressive_syncs(unit) {
            return Vec::new();
        }
        steps
    }

    /// The workloads that run a part of Argo CD: those of `unit` if it has any, and otherwise those of all units.
    pub fn running(&self, program: ArgoProgram, unit: UnitId) -> Vec<Entry<'w, UnitId>> {
        let mut workloads = self.all_running(program);
        if workloads.iter().any(|entry| entry.id == unit) {
            workloads.retain(|entry| entry.id == unit);
        }
        workloads
    }

    fn all_running(&self, program: ArgoProgram) -> Vec<Entry<'w, UnitId>> {
        let workloads = self.workloads.iter().copied();
        workloads
            .filter(|entry| entry.facts.runs(program) && entry.facts.starts_pods())
            .collect()
    }

    /// The version that the user gave, or else the one that all images of `program` agree on, or else the stand-ins.
    pub fn known_version(&self, program: ArgoProgram, unit: UnitId) -> Option<Version> {
        self.version_of(self.running(program, unit))
    }

    /// The release that syncs a whole cluster. Where that is not known, it is the newest.
    pub fn common_version(&self) -> Version {
        self.version_of(self.all_running(ArgoProgram::ApplicationController))
            .unwrap_or(Version::NEWEST)
    }

    fn version_of(&self, workloads: Vec<Entry<UnitId>>) -> Option<Version> {
        if self.assumptions.version.is_some() {
            return self.assumptions.version;
        }
        let mut versions: Vec<_> = workloads.into_iter().map(image_version).collect();
        if versions.is_empty() {
            versions.extend(
                self.facts
                    .environment
                    .stand_ins
                    .unread_argo()
                    .map(|install| install.version),
            );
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
        let owner = self.facts.units[unit].kind.owner();
        let owner_namespace = owner
            .map(|owner| owner.written.namespace)
            .unwrap_or_default();
        self.workloads.iter().any(|workload| {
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

    /// What the user's own health check makes of the resource. None if its kind has none.
    pub fn custom_health(&self, resource: &'w Resource) -> Option<Behaviour> {
        let settings = self
            .settings
            .as_ref()
            .filter(|settings| settings.has_check_for(&resource.key))?;
        let mildest = || {
            settings
                .checks_for(&resource.key)
                .map(|check| check.behaviour(resource))
                .min()
        };
        self.behaviours
            .get_or(&std::ptr::from_ref(resource).addr(), mildest)
    }

    /// A key of `argocd-cmd-params-cm`, if all installs agree on it.
    pub fn parameter(&self, key: &str) -> Option<&'w str> {
        let unread = self
            .facts
            .environment
            .stand_ins
            .unread_argo()
            .map(|install| Some(install.parameters.as_ref()?.0.get(key)?.as_str()));
        let mut values = self
            .parameters
            .iter()
            .map(|data| data.get(key).text())
            .chain(unread);
        let first = values.next()??;
        values.all(|other| other == Some(first)).then_some(first)
    }

    /// Whether the manifest of an application controller was read.
    pub fn has_controller(&self) -> bool {
        self.workloads
            .iter()
            .any(|workload| workload.facts.runs(ArgoProgram::ApplicationController))
    }

    /// The version of the live application controller.
    pub fn live_version(&self) -> Option<Version> {
        let mut workloads = self.facts.live_entries();
        image_version(workloads.find(|entry| entry.facts.runs(ArgoProgram::ApplicationController))?)
    }

    /// The version before this sync, also where the install was not read.
    pub fn earlier_version(&self) -> Option<Version> {
        let mut installs = self.facts.environment.stand_ins_before.unread_argo();
        self.live_version()
            .or_else(|| installs.find_map(|install| install.version))
    }

    /// The application controllers that were read and are taken not to sync themselves.
    pub fn controllers_managed_from_outside(&self) -> impl Iterator<Item = UnitId> {
        let controllers = self.facts.entries().filter(|entry| {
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

fn image_version<Id: Copy>(workload: Entry<Id>) -> Option<Version> {
    install::image_version(workload.argo_container()?)
}
