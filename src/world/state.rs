//! Everything in one environment: its units, what is live, and the Argo CD that syncs them.

use foldhash::HashSet;

use super::argo_cd::ArgoCd;
use super::given::{Assumptions, Given};
use super::namespaces::{Namespaces, managed_metadata};
use crate::argo::{StandIns, UnitId, Version};
use crate::changes::{ChangeSet, Sides};
use crate::confidence::Confidence;
use crate::facts::{Catalog, Entry, EnvironmentFacts, Fact};
use crate::kube::{Key, Object, Resource};
use crate::yaml::Node;

/// All units and the live objects, indexed.
pub struct World<'w> {
    facts: &'w EnvironmentFacts<'w>,
    pub stand_ins: &'w StandIns,
    /// What any unit applies.
    pub all: Catalog<'w, UnitId>,
    /// What the cluster holds before the sync.
    pub live: Catalog<'w, ()>,
    pub given: Given<'w>,
    pub argo: ArgoCd<'w>,
    pub changes: ChangeSet<'w>,
    pub(super) namespaces: Namespaces<'w>,
    /// What live pods require. They run, so it is there even where no input shows it.
    in_use: HashSet<Fact>,
    /// The input has a network plugin's own kind of policy, which can allow what NetworkPolicies do not.
    pub has_plugin_policies: bool,
    /// The input has an object of one of OpenShift's own API groups.
    pub is_openshift: bool,
}

/// A world is the facts of its environment, and more.
impl<'w> std::ops::Deref for World<'w> {
    type Target = &'w EnvironmentFacts<'w>;

    fn deref(&self) -> &Self::Target {
        &self.facts
    }
}

impl<'w> World<'w> {
    pub fn new(facts: &'w EnvironmentFacts<'w>, assumptions: &'w Assumptions) -> Self {
        let all = Catalog::new(facts.entries().filter(|entry| entry.facts.is_applied()));
        let live = Catalog::new(
            facts
                .live_entries()
                .filter(|entry| entry.facts.is_applied()),
        );
        let argo = ArgoCd::of(facts, assumptions);
        let changes = ChangeSet::between(Sides {
            facts,
            all: &all,
            live: &live,
            version_of: &|unit| argo.version(unit),
            earlier_version: argo.earlier_version().unwrap_or(Version::NEWEST),
        });
        let keys = || facts.entries().map(Entry::key);
        Self {
            facts,
            stand_ins: &facts.environment.stand_ins,
            given: Given {
                knowledge: facts.knowledge,
                assumptions,
            },
            namespaces: Namespaces::of(facts),
            in_use: facts_in_use(&live),
            has_plugin_policies: keys()
                .any(|key| key.kind.ends_with("NetworkPolicy") && key.group != "networking.k8s.io"),
            is_openshift: keys().any(|key| key.group.ends_with(".openshift.io")),
            all,
            live,
            argo,
            changes,
        }
    }

    /// The live object that a unit's sync updates. None if it creates one.
    ///
    /// Where several units hold the key, they are taken to be for different clusters, and only the unit's own copy counts.
    pub fn live_copy(&self, unit: UnitId, key: &Key) -> Option<&'w Resource> {
        let any = self.live.still_there(key)?.resource;
        self.changes
            .held_before(unit, key)
            .or((!self.all.is_ambiguous(key)).then_some(any))
    }

    pub fn has_live(&self) -> bool {
        !self.facts.environment.live.is_empty()
    }

    /// Whether a new object of which no rule knows needs or products names the missing one, and so may make it.
    pub fn may_be_made_by_unknown(&self, missing: &Key) -> bool {
        let is_candidate = |entry: &Entry<UnitId>| {
            let key = entry.key();
            key.home() == missing.home()
                && entry.facts.milestones.is_empty()
                && !self.given.has_kind(key.kind_key())
                && !self.live.has(&key)
        };
        missing.holds_keys()
            && self
                .all
                .entries()
                .filter(is_candidate)
                .any(|entry| entry.resource.document.text().contains(&*missing.name))
    }

    /// Whether only a live pod that requires it shows that the fact holds.
    pub fn is_in_use(&self, fact: &Fact) -> bool {
        self.in_use.contains(fact) && fact.object().is_none_or(|key| !self.live.has(&key))
    }

    /// Whether an Application reads Missing without this resource, in the releases where one absent resource is enough.
    pub fn is_missed(&self, entry: Entry<UnitId>) -> bool {
        let has_built_in_check = entry
            .facts
            .health
            .is_some_and(|health| health.since.is_none());
        has_built_in_check && self.given.has_kind(entry.key().kind_key())
    }

    /// Whether the objects of two units surely meet in a cluster. Units that no Application claims may be alternatives.
    pub fn meet(&self, first: UnitId, second: UnitId) -> bool {
        let is_synced = |unit: UnitId| self.units[unit].kind.owner().is_some();
        first == second || (is_synced(first) && is_synced(second))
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
            let creators = self.namespaces.labellers.get(*namespace);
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
}

fn facts_in_use(live: &Catalog<()>) -> HashSet<Fact> {
    let mut in_use = HashSet::default();
    for workload in live
        .entries()
        .filter(|entry| entry.facts.keeps_pods_running())
    {
        for need in workload.facts.needs() {
            if need.confidence == Confidence::Certain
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
