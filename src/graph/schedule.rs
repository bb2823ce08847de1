//! The steps of a sync: phases, waves, kind order, hoisting, and which steps wait for health.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::member_set::{Member, MemberId, MemberSet};
use crate::argo::Phase;
use crate::graph::Members;
use crate::ids::define_id;
use crate::kube::{Key, Resource, crd};

define_id! {
    /// A step of one schedule. An earlier step compares as less.
    StepId
}

#[rustfmt::skip]
const KIND_ORDER: [&str; 35] = [
    "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodSecurityPolicy", "PodDisruptionBudget",
    "ServiceAccount", "Secret", "SecretList", "ConfigMap", "StorageClass", "PersistentVolume", "PersistentVolumeClaim",
    "CustomResourceDefinition", "ClusterRole", "ClusterRoleList", "ClusterRoleBinding", "ClusterRoleBindingList",
    "Role", "RoleList", "RoleBinding", "RoleBindingList", "Service", "DaemonSet", "Pod", "ReplicationController",
    "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet", "Job", "CronJob", "IngressClass", "Ingress",
    "APIService",
];

/// Within a step, lower ranks are applied first. All other kinds share the last rank and go by name.
pub fn kind_rank(key: &Key) -> usize {
    let position = KIND_ORDER.iter().position(|kind| key.kind == *kind);
    position.unwrap_or(KIND_ORDER.len())
}

/// The apply or the prune of one member. A hook has one task for each of its phases.
#[derive(Clone, Copy)]
pub struct Task {
    pub member: MemberId,
    /// It is a Namespace or CRD that Argo CD moved to the step of its first user.
    pub is_hoisted: bool,
    phase: Phase,
    wave: i64,
}

impl Task {
    fn new(member: MemberId, phase: Phase, wave: i64) -> Self {
        Self {
            member,
            is_hoisted: false,
            phase,
            wave,
        }
    }

    fn phase_and_wave(&self) -> (Phase, i64) {
        (self.phase, self.wave)
    }
}

/// Which tasks of a step must be healthy before the sync goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaits {
    Everything,
    Hooks,
    Nothing,
}

impl Awaits {
    pub fn includes(self, task: &Member) -> bool {
        match self {
            Self::Everything => true,
            Self::Hooks => task.directives.is_hook,
            Self::Nothing => false,
        }
    }
}

/// The tasks of one wave of one phase.
pub struct Step {
    pub phase: Phase,
    pub wave: i64,
    /// In the order in which they are carried out.
    pub tasks: Vec<Task>,
    pub awaits: Awaits,
}

/// Where a task stands. An earlier one compares as less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TaskPlace {
    pub step: StepId,
    /// Its position among the tasks of all steps.
    pub position: u32,
}

/// The steps of one unit's sync, in order.
pub struct Schedule {
    pub steps: TiVec<StepId, Step>,
    /// The SyncFail hooks.
    pub on_failure: Vec<MemberId>,
    /// None for a member that is never applied.
    places: TiVec<MemberId, Option<TaskPlace>>,
}

impl Schedule {
    /// The schedule that the members' own annotations give.
    pub fn of(members: &Members) -> Self {
        Self::with_waves(members, &|member| members[member].directives.wave)
    }

    /// The schedule in which each of the unit's own members has the wave that `wave_of` gives it.
    pub fn with_waves(members: &Members, wave_of: &dyn Fn(MemberId) -> i64) -> Self {
        let mut tasks = Vec::new();
        let mut on_failure = Vec::new();
        for member in members.written() {
            for phase in member.directives.phases() {
                if phase == Phase::SyncFail {
                    on_failure.push(member.id);
                } else {
                    tasks.push(Task::new(member.id, phase, wave_of(member.id)));
                }
            }
        }
        hoist_definitions(members, &mut tasks);
        add_prunes(members, &mut tasks);

        let mut steps = steps_of(members, tasks);
        let has_other_steps =
            steps.len() > 1 || !on_failure.is_empty() || creates_namespace_first(members);
        if let Some(last) = steps.last_mut() {
            last.awaits = awaited_at_the_end(members, last, has_other_steps);
        }
        Self {
            places: places(members, &steps),
            steps,
            on_failure,
        }
    }

    /// The step of the member's first task. For a member that is never applied, it is [`Self::end`].
    pub fn step_of(&self, member: MemberId) -> StepId {
        self.places[member].map_or(self.end(), |place| place.step)
    }

    /// The moment after the last step.
    pub fn end(&self) -> StepId {
        self.steps.next_key()
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.steps.iter().flat_map(|step| &step.tasks)
    }

    pub fn is_in_first_step(&self, member: MemberId) -> bool {
        self.steps.first_key() == Some(self.step_of(member))
    }

    pub fn is_in_earlier_step(&self, first: MemberId, second: MemberId) -> bool {
        self.step_of(first) < self.step_of(second)
    }

    /// Whether the API server has accepted `first` by the time `second` is sent.
    pub fn applies_before(&self, members: &MemberSet, first: MemberId, second: MemberId) -> bool {
        // Within a step, all objects of one kind are sent at once.
        let is_sent_at_once = self.step_of(first) == self.step_of(second)
            && members.key(first).kind == members.key(second).kind;
        let places = self.places[first].zip(self.places[second]);
        !is_sent_at_once && places.is_some_and(|(first, second)| first < second)
    }

    /// Where the member's first task stands. One that is never applied comes last.
    pub(super) fn place_of(&self, member: MemberId) -> TaskPlace {
        self.places[member].unwrap_or(TaskPlace {
            step: self.end(),
            position: 0,
        })
    }
}

fn steps_of(members: &Members, mut tasks: Vec<Task>) -> TiVec<StepId, Step> {
    tasks.sort_by_cached_key(|task| {
        let member = &members[task.member];
        let key = member.key();
        // Prunes come first in their step.
        let is_apply = !member.is_pruned;
        let within_step = (is_apply, kind_rank(&key), key.name, task.member);
        (task.phase_and_wave(), within_step)
    });
    let step = |tasks: &[Task]| Step {
        phase: tasks[0].phase,
        wave: tasks[0].wave,
        tasks: tasks.into(),
        awaits: Awaits::Everything,
    };
    let groups = tasks.chunk_by(|a, b| a.phase_and_wave() == b.phase_and_wave());
    groups.map(step).collect()
}

/// `CreateNamespace=true` adds a step of its own to a first sync.
fn creates_namespace_first(members: &Members) -> bool {
    let namespace = members.unit.created_namespace();
    namespace.is_some_and(|key| members.find(&key).is_none()) && !members.world.has_live()
}

/// A sync ends as soon as its last step is applied, unless that has a hook.
fn awaited_at_the_end(members: &Members, last: &Step, has_other_steps: bool) -> Awaits {
    let is_hook = |task: &Task| members[task.member].directives.is_hook;
    if !last.tasks.iter().any(is_hook) {
        Awaits::Nothing
    } else if has_other_steps {
        Awaits::Everything
    } else {
        Awaits::Hooks
    }
}

fn places(members: &Members, steps: &TiVec<StepId, Step>) -> TiVec<MemberId, Option<TaskPlace>> {
    let mut places: TiVec<MemberId, _> = vec![None; members.count()].into();
    let mut position = 0;
    for (id, step) in steps.iter_enumerated() {
        for task in &step.tasks {
            places[task.member].get_or_insert(TaskPlace { step: id, position });
            position += 1;
        }
    }
    // What a child Application holds counts as applied with that Application.
    for member in members.iter() {
        places[member.id] = places[member.task];
    }
    places
}

/// Hoists the Namespaces, and then the CRDs.
fn hoist_definitions(members: &Members, tasks: &mut [Task]) {
    // Argo CD writes the destination into every object without a namespace, cluster-scoped ones included.
    let used = |key: Key| match key.namespace.as_str() {
        "" => members.unit.namespace,
        _ => key.namespace,
    };
    let namespace = |object: &Resource| object.key.is_namespace().then_some(object.key.name);
    hoist(members, tasks, used, namespace);
    let kind = |object: &Resource| {
        object
            .key
            .is_crd()
            .then(|| crd::defined_kind(object, object.key.cluster))
    };
    hoist(members, tasks, |key| key.kind_key(), kind);
}

/// Moves each task that defines something to the step of the first task that uses it, if that is earlier.
fn hoist<T: Eq + Hash>(
    members: &Members,
    tasks: &mut [Task],
    used: impl Fn(Key) -> T,
    defined: impl Fn(&Resource) -> Option<T>,
) {
    let mut first_uses: HashMap<T, (Phase, i64)> = HashMap::default();
    for task in tasks.iter() {
        let own = task.phase_and_wave();
        let first = first_uses
            .entry(used(members.key(task.member)))
            .or_insert(own);
        *first = own.min(*first);
    }
    for task in tasks {
        if let Some(thing) = defined(members[task.member].resource)
            && let Some(&(phase, wave)) = first_uses.get(&thing)
            && (phase, wave) < task.phase_and_wave()
        {
            task.phase = phase;
            task.wave = wave;
            task.is_hoisted = true;
        }
    }
}

/// Adds a task for each prune. Newer releases mirror their waves, so that prunes in 0, 1 and 5 run in 5, 1 and 0.
fn add_prunes(members: &Members, tasks: &mut Vec<Task>) {
    let waves = members.pruned().map(|member| member.directives.wave);
    let waves: BTreeSet<i64> = waves.collect();
    let reversed: HashMap<&i64, &i64> = waves.iter().zip(waves.iter().rev()).collect();
    let applied = tasks.iter().filter(|task| task.phase == Phase::Sync);
    let all_waves = applied.map(|task| task.wave).chain(waves.iter().copied());
    let highest = all_waves.fold(0, i64::max);
    for member in members.pruned() {
        let written = member.directives.wave;
        let wave = if members.options(member.id).prune_last {
            highest.saturating_add(1)
        } else if members.version.prunes_waves_in_reverse() {
            *reversed[&written]
        } else {
            written
        };
        tasks.push(Task::new(member.id, Phase::Sync, wave));
    }
}
