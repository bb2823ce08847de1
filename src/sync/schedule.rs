//! The steps of a sync: phases, waves, kind order, hoisting, and which steps wait for health.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::argo::{Phase, Version};
use crate::graph::{UnitGraph, World};
use crate::kube::Key;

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
    KIND_ORDER
        .iter()
        .position(|kind| key.kind == *kind)
        .unwrap_or(KIND_ORDER.len())
}

#[derive(Clone, Copy)]
pub struct Task {
    pub member: usize,
    pub is_hoisted: bool,
    phase: Phase,
    wave: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaits {
    Everything,
    Hooks,
    Nothing,
}

pub struct Step {
    pub phase: Phase,
    pub wave: i64,
    /// In the order in which they are carried out.
    pub tasks: Vec<Task>,
    pub awaits: Awaits,
}

pub struct Schedule {
    pub steps: Vec<Step>,
    /// The SyncFail hooks.
    pub on_failure: Vec<usize>,
    /// For each member, the first step that holds its task and the task's place in the whole sync.
    places: Vec<Option<(u32, u32)>>,
}

impl Schedule {
    pub fn of(scene: &UnitGraph) -> Self {
        Self::with_waves(scene, &|member| scene.members[member].directives.wave)
    }

    pub fn with_waves(scene: &UnitGraph, wave_of: &dyn Fn(usize) -> i64) -> Self {
        let mut tasks = Vec::with_capacity(scene.unit.resources.len());
        for (member, own) in scene.members[..scene.unit.resources.len()]
            .iter()
            .enumerate()
        {
            tasks.extend(own.directives.phases().map(|phase| Task {
                member,
                is_hoisted: false,
                phase,
                wave: wave_of(member),
            }));
        }
        let on_failure: Vec<_> = tasks
            .extract_if(.., |task| task.phase == Phase::SyncFail)
            .map(|task| task.member)
            .collect();
        hoist(scene, &mut tasks);
        add_prunes(scene, &mut tasks);
        tasks.sort_by_cached_key(|task| {
            let key = scene.key(task.member);
            (
                task.phase,
                task.wave,
                !scene.members[task.member].is_pruned,
                kind_rank(&key),
                key.name,
                task.member,
            )
        });

        let step = |tasks: &[Task]| Step {
            phase: tasks[0].phase,
            wave: tasks[0].wave,
            tasks: tasks.into(),
            awaits: Awaits::Everything,
        };
        let mut steps: Vec<Step> = tasks
            .chunk_by(|a, b| (a.phase, a.wave) == (b.phase, b.wave))
            .map(step)
            .collect();
        let creates_namespace = World::created_namespace(scene.unit)
            .is_some_and(|key| scene.find(&key).is_none() && !scene.world.has_live());
        let has_other_steps = steps.len() > 1 || !on_failure.is_empty() || creates_namespace;
        if let Some(last) = steps.last_mut() {
            last.awaits = match last
                .tasks
                .iter()
                .any(|task| scene.members[task.member].directives.is_hook)
            {
                true if has_other_steps => Awaits::Everything,
                true => Awaits::Hooks,
                false => Awaits::Nothing,
            };
        }

        let mut places = vec![None; scene.members.len()];
        let in_order = (0..)
            .zip(&steps)
            .flat_map(|(n, step)| step.tasks.iter().map(move |task| (n, task.member)));
        for (position, (step, member)) in (0..).zip(in_order) {
            places[member].get_or_insert((step, position));
        }
        for (n, member) in scene.members.iter().enumerate() {
            places[n] = places[member.task];
        }
        Self {
            steps,
            on_failure,
            places,
        }
    }

    /// The index of the member's step. One that is never applied comes after all.
    pub fn step_of(&self, member: usize) -> usize {
        self.places[member].map_or(self.steps.len(), |(step, _)| step as usize)
    }

    pub fn step(&self, member: usize) -> &Step {
        &self.steps[self.step_of(member)]
    }

    /// Whether the API server has accepted `first` by the time `second` is sent. One kind is sent all at once.
    pub fn applies_before(&self, scene: &UnitGraph, first: usize, second: usize) -> bool {
        let is_one_run = self.step_of(first) == self.step_of(second)
            && scene.key(first).kind == scene.key(second).kind;
        self.places[first]
            .zip(self.places[second])
            .is_some_and(|(a, b)| a < b && !is_one_run)
    }

    /// Whether the sync goes on only once this member's task is healthy, if its kind has a health check.
    pub fn awaits(&self, scene: &UnitGraph, member: usize) -> bool {
        self.steps
            .get(self.step_of(member))
            .is_some_and(|step| match step.awaits {
                Awaits::Everything => true,
                Awaits::Hooks => scene.members[scene.members[member].task].directives.is_hook,
                Awaits::Nothing => false,
            })
    }
}

/// A Namespace, then a CRD, takes the step of its first user if that is earlier.
fn hoist(scene: &UnitGraph, tasks: &mut [Task]) {
    // Argo CD writes the destination into every object without a namespace, cluster-scoped ones included.
    let namespace_used = |key: &Key| Key {
        name: if key.namespace.is_empty() {
            scene.unit.namespace
        } else {
            key.namespace
        },
        ..Key::default()
    };
    hoist_by(scene, tasks, namespace_used, |member| {
        Some(scene.key(member))
            .filter(Key::is_namespace)
            .map(|key| Key {
                name: key.name,
                ..Key::default()
            })
    });
    hoist_by(scene, tasks, Key::of_kind, |member| {
        let crd = Some(scene.members[member].resource).filter(|resource| resource.key.is_crd())?;
        Some(crd.key.global(
            crd.at("spec.group").str(),
            crd.at("spec.names.kind").str(),
            "",
        ))
    });
}

fn hoist_by(
    scene: &UnitGraph,
    tasks: &mut [Task],
    uses: impl Fn(&Key) -> Key,
    defines: impl Fn(usize) -> Option<Key>,
) {
    let defined: Vec<_> = tasks
        .iter()
        .enumerate()
        .filter_map(|(n, task)| Some((n, defines(task.member)?)))
        .collect();
    if defined.is_empty() {
        return;
    }
    let mut first_use: HashMap<Key, (Phase, i64)> = HashMap::default();
    for task in &*tasks {
        let step = (task.phase, task.wave);
        first_use
            .entry(uses(&scene.key(task.member)))
            .and_modify(|first| *first = step.min(*first))
            .or_insert(step);
    }
    for (n, key) in defined {
        if let Some(&(phase, wave)) = first_use
            .get(&key)
            .filter(|&&first| first < (tasks[n].phase, tasks[n].wave))
        {
            tasks[n] = Task {
                phase,
                wave,
                is_hoisted: true,
                ..tasks[n]
            };
        }
    }
}

fn add_prunes(scene: &UnitGraph, tasks: &mut Vec<Task>) {
    let waves: BTreeSet<i64> = scene
        .pruned()
        .map(|(_, member)| member.directives.wave)
        .collect();
    let mirrored: HashMap<i64, i64> = waves
        .iter()
        .copied()
        .zip(waves.iter().copied().rev())
        .collect();
    let highest = tasks
        .iter()
        .filter(|task| task.phase == Phase::Sync)
        .map(|task| task.wave)
        .chain(waves)
        .fold(0, i64::max);
    tasks.extend(scene.pruned().map(|(member, pruned)| {
        let wave = match pruned.directives.wave {
            _ if pruned
                .directives
                .options
                .within(scene.unit.options())
                .prune_last =>
            {
                highest.saturating_add(1)
            }
            wave if scene.version >= Version(2, 10, 10) => mirrored[&wave],
            wave => wave,
        };
        Task {
            member,
            is_hoisted: false,
            phase: Phase::Sync,
            wave,
        }
    }));
}
