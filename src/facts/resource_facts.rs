//! What one resource needs and makes, and in which order.

use std::sync::Arc;

use regex_lite::Regex;
use typed_index_collections::TiVec;

use super::fact::{Fact, Need};
use crate::argo::{Directives, Version};
use crate::ids::define_id;
use crate::knowledge::KindFacts;
use crate::knowledge::schema::{ArgoProgram, DisruptionVerb, Health};
use crate::kube::{Key, Name};

define_id! {
    /// A milestone among those of one resource.
    MilestoneId
}

/// Everything that can be said of a resource without a look at its unit's order.
pub struct ResourceFacts {
    pub kind: Arc<KindFacts>,
    pub directives: Directives,
    pub health: Option<Health>,
    pub milestones: TiVec<MilestoneId, Milestone>,
    /// The milestone at which its pods are created. None if applying it starts no pod.
    pub pod_creation: Option<MilestoneId>,
    /// Its pods end by themselves, as those of a Job do.
    pub runs_to_completion: bool,
    pub argo_container: Option<ArgoContainer>,
    /// The name of the controller that it runs.
    pub operates: Option<Name>,
    pub disruptions: Vec<Disruption>,
    /// The Services that its programs cannot work without. Their order does not matter, but the way to them does.
    pub connections: Vec<Need>,
}

/// One thing that happens after a resource is applied, such as an init container running.
pub struct Milestone {
    /// The milestone that it follows. None for one that follows the apply.
    pub after: Option<MilestoneId>,
    pub needs: Vec<Need>,
    pub makes: Vec<Product>,
    /// The resource is not healthy until this milestone is reached.
    pub holds_health: bool,
}

/// Something that comes about at run time, with no manifest of its own.
pub struct Product {
    pub fact: Fact,
    /// The keys of a Secret or ConfigMap. None where they are not known.
    pub keys: Option<Box<[Name]>>,
    /// The namespaces that it is made in, if it is made in many. The fact's namespace is then `*`.
    pub namespaces: Option<Box<[Regex]>>,
    /// Where the resource that makes it says so.
    pub offset: usize,
    /// It comes from something that was not read, so a finding that rests on it is at most a warning.
    pub is_assumed: bool,
}

#[derive(Clone, Copy)]
pub struct ArgoContainer {
    pub program: ArgoProgram,
    /// The container's index in the resource's document.
    pub node: u32,
}

/// The objects that a kubectl command acts on.
#[derive(Clone, Copy)]
pub struct CommandTarget {
    /// The name is empty for all objects of the kind.
    pub key: Key,
    pub selector: Option<Name>,
}

/// A command that restarts, deletes, scales or replaces something.
pub struct Disruption {
    pub verb: DisruptionVerb,
    pub target: CommandTarget,
    pub offset: usize,
}

impl ResourceFacts {
    pub fn has_health_check(&self, version: Version) -> bool {
        self.health
            .is_some_and(|health| health.since <= Some(version))
    }

    pub fn needs(&self) -> impl Iterator<Item = &Need> {
        self.milestones
            .iter()
            .flat_map(|milestone| &milestone.needs)
    }

    /// That each of the controllers which it needs is running.
    pub fn controllers(&self) -> impl Iterator<Item = Fact> {
        let facts = self.needs().map(|need| need.fact);
        facts.filter(|fact| matches!(fact, Fact::ControllerRunning(_)))
    }

    pub fn products(&self) -> impl Iterator<Item = &Product> {
        self.milestones
            .iter()
            .flat_map(|milestone| &milestone.makes)
    }

    /// Whether a sync that goes well applies it.
    pub fn is_applied(&self) -> bool {
        self.directives.phase().is_some()
    }

    pub fn starts_pods(&self) -> bool {
        self.pod_creation.is_some()
    }

    /// Whether it has a pod template that applying it does not start, as a CronJob has.
    pub fn has_idle_pods(&self) -> bool {
        self.kind.pod_path.is_some() && !self.starts_pods()
    }

    pub fn keeps_pods_running(&self) -> bool {
        self.starts_pods() && !self.runs_to_completion
    }

    /// Whether one of its containers is this part of Argo CD, at any number of replicas.
    pub fn runs(&self, program: ArgoProgram) -> bool {
        self.argo_container
            .is_some_and(|container| container.program == program)
    }
}

impl Milestone {
    pub fn new(needs: Vec<Need>, makes: Vec<Product>) -> Self {
        Self {
            after: None,
            needs,
            makes,
            holds_health: true,
        }
    }
    pub fn is_empty(&self) -> bool {
        self.needs.is_empty() && self.makes.is_empty()
    }
}

impl Product {
    pub fn new(fact: Fact, offset: usize) -> Self {
        Self {
            fact,
            keys: None,
            namespaces: None,
            offset,
            is_assumed: false,
        }
    }

    /// Whether it makes `wanted` true, given that both are about the same thing.
    pub fn satisfies(&self, wanted: &Fact) -> bool {
        match (wanted, &self.fact) {
            (Fact::HasKey(_, key), Fact::Exists(_) | Fact::Filled(_)) => {
                self.keys.as_ref().is_none_or(|keys| keys.contains(key))
            }
            (Fact::Exists(_), Fact::Ready(_) | Fact::Serving(_)) => true,
            // Nothing more is known about an object that has no manifest.
            (Fact::Ready(_) | Fact::Serving(_), Fact::Exists(_)) => true,
            (wanted, made) => std::mem::discriminant(wanted) == std::mem::discriminant(made),
        }
    }

    pub fn is_made_in(&self, namespace: &str) -> bool {
        let Some(patterns) = &self.namespaces else {
            return true;
        };
        patterns.iter().any(|pattern| pattern.is_match(namespace))
    }
}
