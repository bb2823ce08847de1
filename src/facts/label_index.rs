//! An index for matching selectors with pods.

use foldhash::HashMap;

use super::multimap::MultiMap;
use crate::kube::network::{self, ApiEgress};
use crate::kube::pod::Pod;
use crate::kube::{Key, Name, Resource, Selector};

/// `Id` is what the catalog knows an entry by.
pub struct LabelIndex<Id> {
    /// Each workload is filed under every label of its pods, and under none.
    workloads: MultiMap<LabelHeading, Id>,
    /// The NetworkPolicies that have the same namespace and the same selector. None is empty.
    pub policy_groups: Vec<Vec<Id>>,
    /// The policies of each group, by what they do to connections to the API server.
    pub by_api_egress: MultiMap<(usize, ApiEgress), Id>,
    /// Each of those is filed under the rarest label that it selects by.
    groups_by_label: MultiMap<LabelHeading, usize>,
}

/// Stands for the NetworkPolicies of one catalog that select some pods, as the positions of their groups.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct PolicySelection(pub(super) Vec<usize>);

/// One label in one namespace. Without a label, it stands for the whole namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LabelHeading {
    cluster: Name,
    namespace: Name,
    label: Option<(Name, Name)>,
}

impl LabelHeading {
    fn new(near: &Key, label: Option<(&str, &str)>) -> Self {
        Self {
            cluster: near.cluster,
            namespace: near.namespace,
            label: label.map(|(key, value)| (Name::new(key), Name::new(value))),
        }
    }

    /// The headings under which these pods are filed.
    fn all_of(workload: &Key, pod: Pod) -> impl Iterator<Item = Self> {
        let labels = pod.labels().0.into_iter().map(Some).chain([None]);
        labels.map(|label| Self::new(workload, label))
    }
}

impl<Id: Copy> LabelIndex<Id> {
    pub fn of<'w>(entries: impl Iterator<Item = (Id, &'w Resource, Option<Pod<'w>>)>) -> Self {
        let mut index = Self {
            workloads: MultiMap::default(),
            policy_groups: Vec::new(),
            by_api_egress: MultiMap::default(),
            groups_by_label: MultiMap::default(),
        };
        let mut policies = Vec::new();
        for (id, resource, pod) in entries {
            if let Some(pod) = pod {
                for heading in LabelHeading::all_of(&resource.key, pod) {
                    index.workloads.insert(heading, id);
                }
            }
            if network::is_policy(&resource.key) {
                policies.push((id, resource));
            }
        }
        let mut groups = HashMap::default();
        for (id, policy) in policies {
            let scope = (policy.key.home(), policy.at("spec.podSelector").to_json());
            let group = *groups.entry(scope).or_insert(index.policy_groups.len());
            index
                .by_api_egress
                .insert((group, network::api_egress(policy)), id);
            if group == index.policy_groups.len() {
                let heading = index.rarest_heading(&policy.key, &network::pod_selector(policy));
                index.groups_by_label.insert(heading, group);
                index.policy_groups.push(Vec::new());
            }
            index.policy_groups[group].push(id);
        }
        index
    }

    /// The workloads in the namespace of `near` that the selector may match.
    pub fn workloads_for(
        &self,
        near: &Key,
        selector: &Selector,
    ) -> impl Iterator<Item = Id> + use<'_, Id> {
        self.workloads.get(self.rarest_heading(near, selector))
    }

    /// `selects` is asked about one policy of each group that may select the pods.
    pub fn selection(
        &self,
        workload: &Key,
        pod: Pod,
        selects: impl Fn(Id) -> bool,
    ) -> PolicySelection {
        let candidates = LabelHeading::all_of(workload, pod)
            .flat_map(|heading| self.groups_by_label.get(heading));
        let selecting = candidates.filter(|&group| selects(self.policy_groups[group][0]));
        PolicySelection(selecting.collect())
    }

    /// The heading with the fewest workloads among those that every match of the selector is filed under.
    fn rarest_heading(&self, near: &Key, selector: &Selector) -> LabelHeading {
        let labels = selector.equal.0.iter();
        let headings = labels.map(|&label| LabelHeading::new(near, Some(label)));
        let rarest = headings.min_by_key(|&heading| self.workloads.get(heading).len());
        rarest.unwrap_or(LabelHeading::new(near, None))
    }
}
