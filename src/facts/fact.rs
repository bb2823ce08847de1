//! The words in which needs and products are stated.

use crate::confidence::Confidence;
use crate::knowledge::schema::State;
use crate::kube::rbac::Access;
use crate::kube::{Key, KindKey, Name};

/// Something that is true of a cluster from some moment on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    Exists(Key),
    /// The Secret or ConfigMap has this key.
    HasKey(Key, Name),
    /// An object that is shipped empty has its content.
    Filled(Key),
    Ready(Key),
    /// The Service has a ready pod behind it.
    Serving(Key),
    /// It has its credentials, as a webhook configuration has its CA bundle.
    Trusted(Key),
    /// A pod uses the claim.
    Consumed(Key),
    /// The webhooks of this configuration answer.
    Admits(Key),
    /// The ServiceAccount is bound to some role.
    HasRole(Key),
    /// The ServiceAccount may make this request.
    Permitted(Key, Access),
    /// The pods of this workload can reach the API server.
    ReachesApi(Key),
    /// NetworkPolicies let the pods that have this need reach the Service.
    Reaches(Key),
    /// The API server knows the kind.
    KindServed(KindKey),
    PackageInstalled(Package),
    ControllerRunning(ControllerKey),
    /// Some object of the selection is ready.
    SelectionReady(Selection),
    /// Database migrations have run in this Namespace.
    Migrated(Key),
    /// A server that is unready at first has been set up.
    SetUp(Server),
}

/// The servers of one program in one Namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Server {
    pub namespace: Key,
    pub program: Name,
}

/// Something that installs kinds which no manifest lists, as an OLM Subscription does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Package {
    pub cluster: Name,
    /// The API group of its kinds. Where that is empty, it is guessed from the name.
    pub group: Name,
    pub name: Name,
}

/// The controller that a rule file describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ControllerKey {
    pub cluster: Name,
    pub name: Name,
}

impl ControllerKey {
    /// That of a kind which no rule file describes.
    pub fn operator_of(object: &Key) -> Self {
        Self {
            cluster: object.cluster,
            name: Name::new(&format!("the operator of {}", object.group)),
        }
    }
}

/// The objects of one kind and namespace that have some labels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Selection {
    pub kind: KindKey,
    pub namespace: Name,
    /// As kubectl takes it: `a=b,c=d`.
    pub selector: Name,
}

/// What a fact is about, whatever it says of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Object(Key),
    Kind(KindKey),
    /// Any package in this cluster.
    Packages(Name),
    Controller(ControllerKey),
    Selection(Selection),
    /// The migrations in this Namespace.
    Migrations(Key),
    Server(Server),
}

impl Fact {
    /// The fact that a rule file states with `state`.
    pub fn stated(state: State, key: Key) -> Self {
        match state {
            State::Exists => Self::Exists(key),
            State::Ready => Self::Ready(key),
            State::Serving => Self::Serving(key),
            State::Served => Self::KindServed(key.kind_key()),
            State::Trusted => Self::Trusted(key),
            State::Filled => Self::Filled(key),
        }
    }

    pub fn topic(&self) -> Topic {
        match *self {
            Self::Exists(key)
            | Self::HasKey(key, _)
            | Self::Filled(key)
            | Self::Ready(key)
            | Self::Serving(key)
            | Self::Trusted(key)
            | Self::Consumed(key)
            | Self::Admits(key)
            | Self::HasRole(key)
            | Self::Permitted(key, _)
            | Self::Reaches(key)
            | Self::ReachesApi(key) => Topic::Object(key),
            Self::KindServed(kind) => Topic::Kind(kind),
            Self::PackageInstalled(package) => Topic::Packages(package.cluster),
            Self::ControllerRunning(controller) => Topic::Controller(controller),
            Self::SelectionReady(selection) => Topic::Selection(selection),
            Self::Migrated(namespace) => Topic::Migrations(namespace),
            Self::SetUp(server) => Topic::Server(server),
        }
    }

    /// The one object that it is about, if there is one.
    pub fn object(&self) -> Option<Key> {
        match self.topic() {
            Topic::Object(key) => Some(key),
            _ => None,
        }
    }

    /// The object, if the fact says only that it or one of its keys is there.
    pub fn present_object(&self) -> Option<Key> {
        match *self {
            Self::Exists(key) | Self::HasKey(key, _) => Some(key),
            _ => None,
        }
    }

    /// What it is about, in a word or two.
    pub fn subject(&self) -> String {
        match self.topic() {
            Topic::Object(key) => key.to_string(),
            Topic::Kind(kind) => format!("the CRD of {}", kind.kind),
            Topic::Packages(_) => "a package".into(),
            Topic::Controller(controller) => controller.name.to_string(),
            Topic::Selection(selection) => {
                format!("{} {}", selection.kind.kind, selection.selector)
            }
            Topic::Migrations(_) => "database migrations".into(),
            Topic::Server(server) => server.program.to_string(),
        }
    }

    pub fn is_about_rbac(&self) -> bool {
        matches!(self, Self::HasRole(_) | Self::Permitted(..))
    }
}

/// How a need arises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    Env,
    Volume,
    PullSecret,
    /// A field of the pod spec that names a ServiceAccount, class or claim.
    PodSpec,
    Command,
    /// A readiness or startup probe.
    Probe,
    /// A running program keeps using it, though its pod is ready without it.
    Connection,
    /// A field of the object that its controller follows.
    Field,
    /// The API server checks it when the object is applied.
    Apply,
    Webhook,
    /// A source that was not read is known to have it.
    Source,
}

/// A fact that a resource depends on.
#[derive(Clone, Copy)]
pub struct Need {
    pub fact: Fact,
    pub via: Via,
    pub confidence: Confidence,
    offset: usize,
}

impl Need {
    /// A certain need, which its resource states at `offset`.
    pub fn new(fact: Fact, via: Via, offset: usize) -> Self {
        Self {
            fact,
            via,
            confidence: Confidence::Certain,
            offset,
        }
    }

    /// The same need, no more certain than this.
    pub fn at_most(mut self, confidence: Confidence) -> Self {
        self.confidence = self.confidence.min(confidence);
        self
    }

    /// The object that it names and cannot do without.
    pub fn referred_object(&self) -> Option<Key> {
        let is_reference = !self.fact.is_about_rbac() && !matches!(self.fact, Fact::ReachesApi(_));
        self.fact
            .object()
            .filter(|_| is_reference && self.confidence >= Confidence::Likely)
    }

    /// Where the resource that has the need states it.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

/// A need as the end of a sentence: "needs key `auth` of Secret/argocd-redis".
pub fn wanted(need: &Need) -> String {
    let is_command = need.via == Via::Command;
    match need.fact {
        Fact::Exists(key) if need.via == Via::PullSecret => format!("pulls its image with {key}"),
        Fact::Exists(key) if is_command => format!("waits for {key}"),
        Fact::Exists(key) | Fact::Filled(key) | Fact::Trusted(key) => format!("needs {key}"),
        Fact::HasKey(key, name) => format!("needs key `{name}` of {key}"),
        Fact::Serving(key) if is_command => format!("waits for {key} to respond"),
        Fact::Serving(key) if need.via == Via::Probe => {
            format!("is not ready until {key} responds")
        }
        Fact::Serving(key) => format!("needs {key} to respond"),
        Fact::Ready(key) if is_command && key.is_job() => format!("waits for {key} to complete"),
        Fact::Ready(key) if is_command => format!("waits for {key} to be ready"),
        Fact::Ready(key) => format!("needs {key} to be ready"),
        Fact::Consumed(_) => "is bound only once a pod mounts it".into(),
        Fact::Admits(key) => format!("must be admitted by {key}"),
        Fact::HasRole(account) => format!("needs the permissions of {account}"),
        Fact::Permitted(_, access) => format!("needs permission to {access}"),
        Fact::Reaches(service) => format!("needs to reach {service}"),
        Fact::ReachesApi(_) => "needs to reach the API server".into(),
        Fact::KindServed(kind) if need.via == Via::Source => {
            format!("installs a {} and so needs its CRD", kind.kind)
        }
        Fact::KindServed(kind) => format!("needs the CRD of {}.{}", kind.kind, kind.group),
        Fact::PackageInstalled(package) => format!("needs the package {}", package.name),
        Fact::ControllerRunning(controller) => format!("needs its controller, {}", controller.name),
        Fact::SelectionReady(Selection { kind, selector, .. }) => {
            format!("waits for a {} with the labels `{selector}`", kind.kind)
        }
        Fact::SetUp(server) => format!("is not ready until {} has been set up", server.program),
        Fact::Migrated(_) => "waits for database migrations".into(),
    }
}
