//! A set of resources, indexed for every lookup that linking needs.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use typed_index_collections::TiVec;

use super::fact::{ControllerKey, Fact, Need, Topic};
use super::label_index::{LabelIndex, PolicySelection};
use super::multimap::MultiMap;
use super::resource_facts::{MilestoneId, Product, ResourceFacts};
use crate::ids::define_id;
use crate::knowledge::template::{ObjectScope, applies};
use crate::knowledge::{Knowledge, plural};
use crate::kube::network::{self, ApiEgress};
use crate::kube::pod::Pod;
use crate::kube::rbac::{self, Access};
use crate::kube::{Key, KindKey, Name, Resource, Selector, crd};
use crate::text::wildcard;
use crate::yaml::Node;

define_id! {
    /// An entry among those of one catalog.
    EntryId
}

/// A resource with its facts. `Id` is what the catalog's owner knows it by: its member, its unit, or nothing.
#[derive(Clone, Copy)]
pub struct Entry<'w, Id> {
    pub id: Id,
    pub resource: &'w Resource,
    pub facts: &'w ResourceFacts,
}

impl<'w, Id: Copy> Entry<'w, Id> {
    pub fn new(id: Id, resource: &'w Resource, facts: &'w ResourceFacts) -> Self {
        Self {
            id,
            resource,
            facts,
        }
    }
    pub fn key(self) -> Key {
        self.resource.key
    }

    pub fn pod(self) -> Option<Pod<'w>> {
        Pod::at(self.resource.root(), self.facts.kind.pod_path?)
    }

    pub fn uses_host_network(self) -> bool {
        self.pod()
            .is_some_and(|pod| pod.spec.get("hostNetwork").is_true())
    }

    /// The container that runs a part of Argo CD.
    pub fn argo_container(self) -> Option<Node<'w>> {
        Some(self.resource.document.node(self.facts.argo_container?.node))
    }

    pub fn has_pods_matching(self, selector: &Selector) -> bool {
        self.pod()
            .is_some_and(|pod| selector.matches(&pod.labels()))
    }

    /// Whether what it makes is deleted with it.
    pub fn owns_products(self) -> bool {
        let scope = ObjectScope::of(self.resource.root());
        let mut entries = self.facts.kind.entries();
        entries.any(|entry| entry.owns_products && applies(&entry.when, &entry.unless, &scope))
    }

    /// For a live object: false if it comes from an earlier render, and its hook policy has removed it since.
    pub fn is_still_there(self) -> bool {
        !self.facts.directives.delete.on_success || self.resource.is_dumped()
    }
}

/// A product, with the resource and the milestone that make it.
#[derive(Clone, Copy)]
pub struct Production<'w, Id> {
    pub maker: Entry<'w, Id>,
    pub milestone: MilestoneId,
    pub product: &'w Product,
}

/// A list of resources that can be searched by key, kind, product and label.
///
/// Each index is built when it is first asked for. Lookups give entries in the catalog's own order.
pub struct Catalog<'w, Id> {
    entries: TiVec<EntryId, Entry<'w, Id>>,
    main_index: OnceLock<MainIndex>,
    /// It needs the labels of every pod, which most runs never ask for.
    label_index: OnceLock<LabelIndex<EntryId>>,
    /// Only an upgrade asks who needs an object.
    user_index: OnceLock<MultiMap<Key, EntryId>>,
    /// By kind and namespace. Only a reference to nothing asks for it.
    name_index: OnceLock<MultiMap<(KindKey, Name), Name>>,
    /// Each workload with one of its bindings, by the API groups that the bound role names.
    operator_index: OnceLock<MultiMap<(Name, Name), (EntryId, EntryId)>>,
}

/// The index for every lookup but those by label.
#[derive(Default)]
struct MainIndex {
    entries: MultiMap<Heading, EntryId>,
    products: MultiMap<Topic, ProductPlace>,
}

/// The kinds that apply to all pods of their namespace.
const NAMESPACE_POLICIES: [&str; 2] = ["ResourceQuota", "LimitRange"];

/// What entries are filed under.
#[derive(PartialEq, Eq, Hash)]
enum Heading {
    Key(Key),
    Kind(KindKey),
    /// Only for the kinds in [`NAMESPACE_POLICIES`].
    KindIn(KindKey, Name),
    DefinitionOf(KindKey),
    BindingOf(Key),
    Runs(ControllerKey),
}

/// Where a product is: at `position` among what one milestone of one entry makes.
#[derive(Clone, Copy)]
struct ProductPlace {
    maker: EntryId,
    milestone: MilestoneId,
    position: usize,
}

impl<'w, Id: Copy> Catalog<'w, Id> {
    pub fn new(entries: impl IntoIterator<Item = Entry<'w, Id>>) -> Self {
        Self {
            entries: entries.into_iter().collect(),
            main_index: OnceLock::new(),
            label_index: OnceLock::new(),
            user_index: OnceLock::new(),
            name_index: OnceLock::new(),
            operator_index: OnceLock::new(),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'w, Id>> {
        self.entries.iter().copied()
    }

    fn under(&self, heading: Heading) -> impl Iterator<Item = Entry<'w, Id>> {
        let found = self.main_index().entries.get(heading);
        found.map(|id| self.entries[id])
    }

    /// There is more than one only where several Applications hold the key.
    pub fn with_key(&self, key: &Key) -> impl Iterator<Item = Entry<'w, Id>> + use<'_, 'w, Id> {
        self.under(Heading::Key(*key))
    }

    pub fn get(&self, key: &Key) -> Option<Entry<'w, Id>> {
        self.with_key(key).next()
    }

    pub fn has(&self, key: &Key) -> bool {
        self.get(key).is_some()
    }

    /// Whether several units hold the key, as the overlays of one base do. The live copy may then be any one's.
    pub fn is_ambiguous(&self, key: &Key) -> bool {
        self.with_key(key).nth(1).is_some()
    }

    /// The live object with this key, unless its hook policy has removed it since.
    pub fn still_there(&self, key: &Key) -> Option<Entry<'w, Id>> {
        self.get(key).filter(|entry| entry.is_still_there())
    }

    /// The keys of a Secret or ConfigMap that is written or made. None where it may have any.
    pub fn keys_of(&self, object: &Key) -> Option<BTreeSet<&'static str>> {
        let mut keys = BTreeSet::new();
        for written in self.with_key(object) {
            // Something fills an object that is shipped empty.
            if !written.resource.has_data() {
                return None;
            }
            for map in written.resource.data_maps() {
                keys.extend(map.entries().map(|(key, _)| Name::new(key.str()).as_str()));
            }
        }
        for made in self.makers_of(object) {
            let known = made
                .product
                .keys
                .as_deref()
                .filter(|keys| !keys.is_empty())?;
            keys.extend(known.iter().map(|key| key.as_str()));
        }
        Some(keys)
    }

    pub fn of_kind(&self, kind: KindKey) -> impl Iterator<Item = Entry<'w, Id>> {
        self.under(Heading::Kind(kind))
    }

    /// The ResourceQuotas or the LimitRanges of one namespace.
    pub fn in_namespace(
        &self,
        kind: KindKey,
        namespace: Name,
    ) -> impl Iterator<Item = Entry<'w, Id>> {
        self.under(Heading::KindIn(kind, namespace))
    }

    pub fn has_kind(&self, kind: KindKey) -> bool {
        self.of_kind(kind).next().is_some()
    }

    pub fn has_policies(&self, cluster: Name) -> bool {
        self.has_kind(KindKey::new(cluster, "networking.k8s.io", "NetworkPolicy"))
    }

    /// The CRDs of the kind.
    pub fn definitions(&self, kind: KindKey) -> impl Iterator<Item = Entry<'w, Id>> {
        self.under(Heading::DefinitionOf(kind))
    }

    /// The class that a claim gets, given its field `storageClassName`.
    pub fn storage_class(&self, claim: &Key, name: Node) -> Option<&'w Resource> {
        let key = claim.global("storage.k8s.io", "StorageClass", name.str());
        if name.exists() {
            return self.get(&key).map(|entry| entry.resource);
        }
        self.default_storage_class(key.cluster)
    }

    pub fn default_storage_class(&self, cluster: Name) -> Option<&'w Resource> {
        let mut classes = self
            .of_kind(KindKey::new(cluster, "storage.k8s.io", "StorageClass"))
            .map(|entry| entry.resource);
        let default_mark = "storageclass.kubernetes.io/is-default-class";
        classes.find(|class| class.annotations().get(default_mark).is("true"))
    }

    pub fn storage_class_of(&self, claim: &Resource) -> Option<&'w Resource> {
        self.storage_class(&claim.key, claim.at("spec.storageClassName"))
    }

    pub fn bindings_naming(&self, account: &Key) -> impl Iterator<Item = Entry<'w, Id>> {
        self.under(Heading::BindingOf(*account))
    }

    /// The bindings that name the account, or a group that it is in.
    pub fn bindings_covering(&self, account: &Key) -> impl Iterator<Item = Entry<'w, Id>> {
        let of_namespace = account.kind_key().object(account.namespace, "*".into());
        let of_cluster = of_namespace.in_namespace(Some("*"));
        let subjects = [*account, of_namespace, of_cluster].into_iter();
        subjects.flat_map(|subject| self.under(Heading::BindingOf(subject)))
    }

    /// The workloads that may update this resource of the object, such as `widgets/status`.
    pub fn operators_of(&self, object: &Key, resource: &str) -> Vec<Entry<'w, Id>> {
        let request = |verb| Access::new(verb, &object.group, resource, object.namespace);
        self.permitted(object.cluster, &["update", "patch"].map(request))
    }

    /// The workloads that may make one of the requests, which are all for one API group. Only a role that names the
    /// group counts, so that of an administrator does not.
    pub fn permitted(&self, cluster: Name, requests: &[Access]) -> Vec<Entry<'w, Id>> {
        let mut operators = Vec::new();
        for (workload, binding) in self.operator_index().get((cluster, requests[0].group)) {
            let binding = self.entries[binding];
            let role = self.get(&rbac::role_of(binding.resource));
            let is_granted = |request| {
                rbac::reaches(&binding.key(), request)
                    && role.is_some_and(|role| rbac::grants(role.resource, request))
            };
            if requests.iter().any(is_granted) {
                operators.push(self.entries[workload]);
            }
        }
        operators
    }

    /// The operator of the kind, if it may create CRDs and so probably registers its own when it starts.
    pub fn registrar(&self, object: &Key) -> Option<Entry<'w, Id>> {
        let resource = "customresourcedefinitions";
        let create = Access::new("create", "apiextensions.k8s.io", resource, Name::default());
        let creators = self.permitted(object.cluster, &[create]);
        let plural = plural(&object.kind);
        let request =
            |verb, resource: &str| Access::new(verb, &object.group, resource, object.namespace);
        let status = format!("{plural}/status");
        let requests = [
            request("update", &plural),
            request("patch", &plural),
            request("watch", &plural),
            request("update", &status),
            request("patch", &status),
        ];
        self.permitted(object.cluster, &requests)
            .into_iter()
            .find(|operator| creators.iter().any(|other| other.key() == operator.key()))
    }

    /// The plural of a kind, as its CRD has it or else by the usual rule.
    pub fn plural_of(&self, kind: KindKey) -> String {
        match self.definitions(kind).next() {
            Some(definition) => crd::plural(definition.resource).into(),
            None => plural(&kind.kind),
        }
    }

    /// The workloads that run the controller.
    pub fn running(&self, controller: ControllerKey) -> impl Iterator<Item = Entry<'w, Id>> {
        self.under(Heading::Runs(controller))
    }

    pub fn productions(&self, topic: Topic) -> impl Iterator<Item = Production<'w, Id>> {
        let mut topics = vec![topic];
        let mut namespace = Name::default();
        if let Topic::Object(key) = topic {
            topics.push(Topic::Object(key.in_namespace(Some("*"))));
            namespace = key.namespace;
        }
        let places = topics
            .into_iter()
            .flat_map(|topic| self.main_index().products.get(topic));
        let productions = places.map(|place| self.production_at(place));
        productions.filter(move |production| production.product.is_made_in(&namespace))
    }

    /// Whatever makes or fills an object with this key at run time.
    pub fn productions_of(
        &self,
        key: &Key,
    ) -> impl Iterator<Item = Production<'w, Id>> + use<'_, 'w, Id> {
        self.productions(Topic::Object(*key))
    }

    pub fn produces(&self, key: &Key) -> bool {
        self.productions_of(key).next().is_some()
    }

    /// Whatever brings the object about at run time. A pod that only uses a claim does not.
    pub fn makers_of(
        &self,
        key: &Key,
    ) -> impl Iterator<Item = Production<'w, Id>> + use<'_, 'w, Id> {
        self.productions_of(key)
            .filter(|made| !matches!(made.product.fact, Fact::Consumed(_)))
    }

    /// Whether the object is written or made.
    pub fn provides(&self, key: &Key) -> bool {
        self.has(key) || self.makers_of(key).next().is_some()
    }

    /// The names of the objects of the key's kind and namespace that are written or made.
    pub fn names_beside(&self, key: &Key) -> BTreeSet<&'static str> {
        let index = self.name_index.get_or_init(|| {
            let mut index = MultiMap::default();
            for entry in self.entries() {
                let products = entry.facts.products();
                let made = products.filter_map(|product| product.fact.present_object());
                for object in made.chain([entry.key()]) {
                    index.insert((object.kind_key(), object.namespace), object.name);
                }
            }
            index
        });
        let names = index.get((key.kind_key(), key.namespace));
        names.map(Name::as_str).collect()
    }

    /// Each need for the object or a key of it, with the entry that has the need.
    pub fn references_to(&self, key: &Key) -> Vec<(Entry<'w, Id>, &'w Need)> {
        let index = self.user_index.get_or_init(|| {
            let mut index = MultiMap::default();
            for (id, entry) in self.entries.iter_enumerated() {
                let objects = entry.facts.needs().filter_map(Need::referred_object);
                for object in BTreeSet::from_iter(objects) {
                    index.insert(object, id);
                }
            }
            index
        });
        let mut references = Vec::new();
        for entry in index.get(*key).map(|id| self.entries[id]) {
            for need in entry.facts.needs() {
                if need.referred_object() == Some(*key) {
                    references.push((entry, need));
                }
            }
        }
        references
    }

    /// Whatever surely installs the kind at run time.
    pub fn sure_installers(&self, kind: KindKey) -> impl Iterator<Item = Production<'w, Id>> {
        self.productions(Topic::Kind(kind))
    }

    /// Whatever installs a package in the cluster.
    pub fn packages(&self, cluster: Name) -> impl Iterator<Item = Production<'w, Id>> {
        self.productions(Topic::Packages(cluster))
    }

    /// Whatever installs the kind at run time: for sure, or going by a package's name.
    pub fn installers(&self, kind: KindKey, knowledge: &Knowledge) -> Vec<Production<'w, Id>> {
        let mut installers: Vec<_> = self.sure_installers(kind).collect();
        for production in self.packages(kind.cluster) {
            let Fact::PackageInstalled(package) = production.product.fact else {
                continue;
            };
            let fits = if package.group.is_empty() {
                knowledge.package_fits(&package.name, &kind.group, &kind.kind)
            } else {
                wildcard(&package.group, &kind.group)
            };
            if fits {
                installers.push(production);
            }
        }
        installers
    }

    /// The workloads in the namespace of `near` whose pods the selector matches.
    pub fn workloads_selected(&self, near: &Key, selector: &Selector) -> Vec<Entry<'w, Id>> {
        let candidates = self.label_index().workloads_for(near, selector);
        let entries = candidates.map(|id| self.entries[id]);
        entries
            .filter(|entry| entry.has_pods_matching(selector))
            .collect()
    }

    /// The NetworkPolicies that select the pods of a workload, which may be in another catalog.
    pub fn policies_selecting(&self, workload: Entry<impl Copy>) -> Vec<Entry<'w, Id>> {
        let groups = self.policy_selection(workload).0.into_iter();
        let ids = groups.flat_map(|group| &self.label_index().policy_groups[group]);
        ids.map(|&id| self.entries[id]).collect()
    }

    /// Tells which those are, without listing them.
    pub fn policy_selection(&self, workload: Entry<impl Copy>) -> PolicySelection {
        let key = workload.key();
        let Some(pod) = workload.pod().filter(|_| self.has_policies(key.cluster)) else {
            return PolicySelection::default();
        };
        let labels = pod.labels();
        self.label_index().selection(&key, pod, |policy| {
            network::pod_selector(self.entries[policy].resource).matches(&labels)
        })
    }

    /// Those that have this effect on connections to the API server.
    pub fn policies_with(
        &self,
        effect: ApiEgress,
        workload: Entry<impl Copy>,
    ) -> Vec<Entry<'w, Id>> {
        let groups = self.policy_selection(workload).0.into_iter();
        let ids = groups.flat_map(|group| self.label_index().by_api_egress.get((group, effect)));
        ids.map(|id| self.entries[id]).collect()
    }

    fn production_at(&self, place: ProductPlace) -> Production<'w, Id> {
        let maker = self.entries[place.maker];
        Production {
            maker,
            milestone: place.milestone,
            product: &maker.facts.milestones[place.milestone].makes[place.position],
        }
    }

    fn main_index(&self) -> &MainIndex {
        self.main_index.get_or_init(|| {
            let mut index = MainIndex::default();
            for (id, entry) in self.entries.iter_enumerated() {
                index.add_entry(id, entry.resource, entry.facts);
                index.add_products(id, entry.facts);
            }
            index
        })
    }

    fn operator_index(&self) -> &MultiMap<(Name, Name), (EntryId, EntryId)> {
        self.operator_index.get_or_init(|| {
            let mut index = MultiMap::default();
            for (id, workload) in self.entries.iter_enumerated() {
                let Some(pod) = workload
                    .pod()
                    .filter(|_| workload.facts.keeps_pods_running())
                else {
                    continue;
                };
                let account = pod.account(&workload.key());
                for binding in self.main_index().entries.get(Heading::BindingOf(account)) {
                    let role = self.get(&rbac::role_of(self.entries[binding].resource));
                    for group in role
                        .into_iter()
                        .flat_map(|role| rbac::groups(role.resource))
                    {
                        index.insert((account.cluster, Name::new(group)), (id, binding));
                    }
                }
            }
            index
        })
    }

    fn label_index(&self) -> &LabelIndex<EntryId> {
        let entries = self.entries.iter_enumerated();
        let entries = entries.map(|(id, entry)| (id, entry.resource, entry.pod()));
        self.label_index.get_or_init(|| LabelIndex::of(entries))
    }
}

impl MainIndex {
    fn add_entry(&mut self, id: EntryId, resource: &Resource, facts: &ResourceFacts) {
        let key = resource.key;
        let mut file_under = |heading| self.entries.insert(heading, id);
        file_under(Heading::Key(key));
        file_under(Heading::Kind(key.kind_key()));
        if key.is_crd() {
            let kind = crd::defined_kind(resource, key.cluster);
            file_under(Heading::DefinitionOf(kind));
        } else if NAMESPACE_POLICIES.contains(&&*key.kind) {
            file_under(Heading::KindIn(key.kind_key(), key.namespace));
        } else if rbac::is_binding(&key) {
            for account in rbac::subjects(resource) {
                file_under(Heading::BindingOf(account));
            }
        } else if let Some(name) = facts.operates {
            let cluster = key.cluster;
            file_under(Heading::Runs(ControllerKey { cluster, name }));
        }
    }

    fn add_products(&mut self, maker: EntryId, facts: &ResourceFacts) {
        for (id, milestone) in facts.milestones.iter_enumerated() {
            for (position, product) in milestone.makes.iter().enumerate() {
                let place = ProductPlace {
                    maker,
                    milestone: id,
                    position,
                };
                self.products.insert(product.fact.topic(), place);
            }
        }
    }
}
