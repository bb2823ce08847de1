//! A set of resources, indexed for every lookup that linking needs.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use super::fact::Product;
use super::index::Index;
use super::profile::ResourceFacts;
use crate::kube::{Key, Resource, Selector, network, rbac};

#[derive(Clone, Copy)]
pub struct Entry<'w> {
    /// What the catalog's owner knows it by.
    pub id: usize,
    pub resource: &'w Resource,
    pub profile: &'w ResourceFacts,
}

/// A product, with the resource and stage that make it.
#[derive(Clone, Copy)]
pub struct Making<'w> {
    pub maker: Entry<'w>,
    pub stage: u32,
    pub product: &'w Product,
}

#[derive(Default)]
pub struct Catalog<'w> {
    entries: Vec<Entry<'w>>,
    /// By the hash of a [`Heading`]. Sixty-four bits do not collide at these sizes, and keep the index small.
    index: Index<u64, u32>,
    products: Index<u64, (u32, u32, &'w Product)>,
    /// Needs every pod's labels, which most runs never ask for.
    by_label: OnceLock<Index<u64, u32>>,
}

#[derive(Hash)]
enum Heading<'h> {
    Key(Key),
    Kind(Key),
    DefinitionOf(Key),
    BindingsOf(Key),
    Operates(Key),
    /// In the key's namespace, with this label; or with none, all of them.
    Pods(Key, Option<(&'h str, &'h str)>),
    Policies(Key, Option<(&'h str, &'h str)>),
}

impl Heading<'_> {
    fn hash(self) -> u64 {
        FixedState::default().hash_one(self)
    }
}

fn namespace_of(key: &Key) -> Key {
    Key {
        cluster: key.cluster,
        namespace: key.namespace,
        ..Key::default()
    }
}

impl<'w> Catalog<'w> {
    pub fn new(entries: impl IntoIterator<Item = Entry<'w>>) -> Self {
        let mut catalog = Self {
            entries: entries.into_iter().collect(),
            ..Self::default()
        };
        catalog.index = Index::with_capacity(catalog.entries.len());
        // Backwards, so that lookups give entries in their own order.
        for (
            n,
            &Entry {
                resource, profile, ..
            },
        ) in catalog.entries.iter().enumerate().rev()
        {
            let (key, n) = (resource.key, n as u32);
            let mut file = |heading: Heading| catalog.index.insert(heading.hash(), n);
            file(Heading::Key(key));
            file(Heading::Kind(key.of_kind()));
            if key.is_crd() {
                file(Heading::DefinitionOf(key.global(
                    resource.at("spec.group").str(),
                    resource.at("spec.names.kind").str(),
                    "",
                )));
            } else if rbac::is_binding(&key) {
                rbac::subjects(resource).for_each(|account| file(Heading::BindingsOf(account)));
            } else if let Some(name) = profile.operates {
                file(Heading::Operates(key.global("", "controller", &name)));
            }
            for (stage, product) in (0..)
                .zip(&profile.stages)
                .flat_map(|(n, stage)| stage.makes.iter().map(move |made| (n, made)))
            {
                let made = if product.fact.key.kind == "*" {
                    product.fact.key.global("", "*", "")
                } else {
                    product.fact.key
                };
                catalog
                    .products
                    .insert(Heading::Key(made).hash(), (n, stage, product));
            }
        }
        catalog
    }

    pub fn entries(&self) -> &[Entry<'w>] {
        &self.entries
    }

    fn under(&self, heading: Heading) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.index
            .get(&heading.hash())
            .map(|n| self.entries[n as usize])
    }

    /// More than one only where several Applications hold the key.
    pub fn with_key(&self, key: &Key) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.under(Heading::Key(*key))
    }

    pub fn get(&self, key: &Key) -> Option<Entry<'w>> {
        self.with_key(key).next()
    }

    pub fn of_kind(&self, key: &Key) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.under(Heading::Kind(key.of_kind()))
    }

    /// The CRDs of the key's kind.
    pub fn definitions(&self, key: &Key) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.under(Heading::DefinitionOf(key.of_kind()))
    }

    pub fn bindings_naming(&self, account: &Key) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.under(Heading::BindingsOf(*account))
    }

    /// Those that name the account, or a group that it is in.
    pub fn bindings_covering(
        &self,
        account: &Key,
    ) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        let group = Key {
            name: "*".into(),
            ..*account
        };
        [*account, group, group.in_namespace(Some("*"))]
            .into_iter()
            .flat_map(|subject| self.bindings_naming(&subject))
    }

    pub fn controllers(&self, key: &Key) -> impl Iterator<Item = Entry<'w>> + use<'_, 'w> {
        self.under(Heading::Operates(*key))
    }

    /// Whatever makes an object with this key at run time.
    pub fn makings(&self, key: &Key) -> impl Iterator<Item = Making<'w>> + use<'_, 'w> {
        let namespace = key.namespace;
        let found = [*key, key.in_namespace(Some("*"))]
            .into_iter()
            .flat_map(|key| self.products.get(&Heading::Key(key).hash()));
        found
            .filter(move |(.., made)| {
                made.namespaces
                    .as_ref()
                    .is_none_or(|all| all.iter().any(|it| it.is_match(&namespace)))
            })
            .map(|(n, stage, product)| Making {
                maker: self.entries[n as usize],
                stage,
                product,
            })
    }

    /// Whatever installs the key's kind at run time: for sure, or going by a package's name.
    pub fn installers(&self, key: &Key) -> impl Iterator<Item = Making<'w>> + use<'_, 'w> {
        let group = key.group;
        let by_package =
            self.package_installers(key)
                .filter(move |making| match making.product.fact.key {
                    made if made.group.is_empty() => package_fits(&made.name, &group),
                    made => made.group == group,
                });
        self.makings(&key.of_kind()).chain(by_package)
    }

    /// Whatever installs kinds that no manifest lists, such as an OLM Subscription.
    pub fn package_installers(&self, key: &Key) -> impl Iterator<Item = Making<'w>> + use<'_, 'w> {
        self.makings(&key.global("", "*", ""))
    }

    /// The workloads in the key's namespace whose pods the selector matches.
    pub fn workloads_selected(&self, near: &Key, selector: &Selector) -> Vec<Entry<'w>> {
        let index = self.by_label();
        let candidates = index
            .get(&Heading::Pods(namespace_of(near), rarest_label(index, near, selector)).hash());
        let matches = |entry: &Entry| {
            entry
                .profile
                .pod(entry.resource)
                .is_some_and(|pod| selector.matches(&pod.labels()))
        };
        candidates
            .map(|n| self.entries[n as usize])
            .filter(matches)
            .collect()
    }

    pub fn policies_selecting(&self, workload: Entry) -> Vec<Entry<'w>> {
        let key = workload.resource.key;
        let has_policies = self
            .of_kind(&key.global("networking.k8s.io", "NetworkPolicy", ""))
            .next()
            .is_some();
        let Some(pod) = workload
            .profile
            .pod(workload.resource)
            .filter(|_| has_policies)
        else {
            return Vec::new();
        };
        let labels = pod.labels();
        let headings = labels
            .0
            .iter()
            .copied()
            .map(Some)
            .chain([None])
            .map(|label| Heading::Policies(namespace_of(&key), label));
        let candidates = headings
            .flat_map(|heading| self.by_label().get(&heading.hash()))
            .map(|n| self.entries[n as usize]);
        candidates
            .filter(|policy| network::pod_selector(policy.resource).matches(&labels))
            .collect()
    }

    fn by_label(&self) -> &Index<u64, u32> {
        self.by_label.get_or_init(|| {
            let (mut index, numbered) =
                (Index::default(), || self.entries.iter().enumerate().rev());
            for (n, entry) in numbered() {
                let Some(pod) = entry.profile.pod(entry.resource) else {
                    continue;
                };
                for label in pod.labels().0.into_iter().map(Some).chain([None]) {
                    index.insert(
                        Heading::Pods(namespace_of(&entry.resource.key), label).hash(),
                        n as u32,
                    );
                }
            }
            for (n, policy) in
                numbered().filter(|(_, entry)| network::is_policy(&entry.resource.key))
            {
                let label = rarest_label(
                    &index,
                    &policy.resource.key,
                    &network::pod_selector(policy.resource),
                );
                index.insert(
                    Heading::Policies(namespace_of(&policy.resource.key), label).hash(),
                    n as u32,
                );
            }
            index
        })
    }
}

fn rarest_label<'s>(
    index: &Index<u64, u32>,
    near: &Key,
    selector: &Selector<'s>,
) -> Option<(&'s str, &'s str)> {
    let pods_with = |label: &(&str, &str)| {
        index
            .get(&Heading::Pods(namespace_of(near), Some(*label)).hash())
            .len()
    };
    selector.equal.0.iter().copied().min_by_key(pods_with)
}

/// `provider-aws-s3` fits `s3.aws.upbound.io`, and `cert-manager-operator` fits `cert-manager.io`.
fn package_fits(package: &str, group: &str) -> bool {
    const COMMON: [&str; 11] = [
        "operator",
        "operators",
        "provider",
        "family",
        "openshift",
        "redhat",
        "upbound",
        "k8s",
        "kubernetes",
        "io",
        "manager",
    ];
    let name = package.split([':', '@']).next().unwrap_or(package);
    let mut words = name
        .split(['-', '.'])
        .filter(|word| !COMMON.contains(word))
        .peekable();
    let is_in_group = |word: &str| group.split(['-', '.']).any(|part| part == word);
    if name.starts_with("provider-") {
        words.peek().is_some() && words.all(is_in_group)
    } else {
        words.any(is_in_group)
    }
}
