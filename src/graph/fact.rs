//! The words in which needs and products are stated.

use crate::knowledge::schema::State;
use crate::kube::rbac::Access;
use crate::kube::{Key, Name};

/// Something that is true of a cluster from some moment on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fact {
    pub key: Key,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aspect {
    Exists,
    HasKey(Name),
    /// An object that is shipped empty has its content.
    Filled,
    Ready,
    /// The Service has a ready pod behind it.
    Serving,
    /// The API server knows the key's kind.
    Served,
    /// It has its credentials, as a webhook configuration has its CA bundle.
    Trusted,
    /// The controller of the rule file that the key names is running.
    Operated,
    /// Some workload that the key's name selects by labels is ready.
    Selected,
    /// The ServiceAccount may do this, or without an access, anything at all.
    Permits(Option<&'static Access>),
    /// The workload's pods can reach the API server.
    Egress,
    /// A pod uses the claim.
    Consumed,
    /// Database migrations have run in the key's namespace.
    Migrated,
}

impl Aspect {
    pub fn of(self, key: Key) -> Fact {
        Fact { key, aspect: self }
    }
}

impl From<State> for Aspect {
    fn from(state: State) -> Self {
        match state {
            State::Exists => Self::Exists,
            State::Ready => Self::Ready,
            State::Serving => Self::Serving,
            State::Served => Self::Served,
            State::Trusted => Self::Trusted,
            State::Filled => Self::Filled,
        }
    }
}

/// How surely an unmet need holds things up, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The pod starts without it.
    Optional,
    /// It holds until a retry, with no sync waiting for it.
    Passing,
    Likely,
    Certain,
}

/// How a need arises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Env,
    Volume,
    PullSecret,
    /// A field of the pod spec that names a ServiceAccount, class or claim.
    PodSpec,
    Command,
    /// A field of the object that its controller follows.
    Field,
    /// The API server checks it when the object is applied.
    Apply,
    Webhook,
}

#[derive(Clone, Copy)]
pub struct Need {
    pub fact: Fact,
    pub via: Via,
    pub certainty: Certainty,
    /// Where the resource that has the need states it.
    pub offset: u32,
}

impl Need {
    pub fn new(fact: Fact, via: Via, offset: usize) -> Self {
        Self {
            fact,
            via,
            certainty: Certainty::Certain,
            offset: offset as u32,
        }
    }

    pub fn at_most(self, certainty: Certainty) -> Self {
        Self {
            certainty: self.certainty.min(certainty),
            ..self
        }
    }
}

/// Something that comes about at run time, with no manifest of its own.
pub struct Product {
    pub fact: Fact,
    /// None where the keys are not known.
    pub keys: Option<Box<[Name]>>,
    /// Regular expressions for the namespaces that it is made in, where the key's is `*`.
    pub namespaces: Option<Box<[regex_lite::Regex]>>,
    pub offset: u32,
}

impl Product {
    pub fn new(fact: Fact, offset: usize) -> Self {
        Self {
            fact,
            keys: None,
            namespaces: None,
            offset: offset as u32,
        }
    }
}

/// One thing that happens after a resource is applied, such as an init container running.
#[derive(Default)]
pub struct Milestone {
    /// The stage that it follows; none for one that starts with the apply.
    pub after: Option<u32>,
    pub needs: Vec<Need>,
    pub makes: Vec<Product>,
    /// The resource is not healthy until this stage is through.
    pub holds_health: bool,
}

/// The objects that a kubectl command acts on. `key.name` is empty for all of the kind.
#[derive(Clone, Copy)]
pub struct Target {
    pub key: Key,
    pub selector: Option<Name>,
}

/// A command that restarts, deletes, scales or replaces something.
pub struct Disruption {
    pub verb: &'static str,
    pub target: Target,
    pub offset: usize,
}
