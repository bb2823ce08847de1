//! Small random Applications, and a naive simulator that shares nothing with wavelint.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;

use crate::support::manifests::{core, workload};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Secret,
    Deployment,
    /// Makes the Secret of its own name once it runs.
    Job,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    PreSync,
    Sync,
    PostSync,
}

#[derive(Clone, Debug)]
pub struct Item {
    kind: Kind,
    phase: Phase,
    pub wave: i64,
    /// The items whose Secret it reads.
    needs: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct App {
    pub items: Vec<Item>,
}

/// One item reads the Secret of another.
struct Need {
    supplier: usize,
    consumer: usize,
}

/// What a fix costs, as `docs/fixing.md` counts it.
#[derive(Debug, Default)]
pub struct Cost {
    /// Workloads that change their place among the others.
    pub reordered: usize,
    /// Workloads that the sync now waits for, and did not before.
    new_waits: usize,
    annotations: usize,
}

impl Cost {
    /// Fewer new waits are cheaper, and annotations break a tie.
    pub fn rank(&self) -> (usize, usize) {
        (self.new_waits, self.annotations)
    }
}

/// The items that a fix may move in each direction.
struct Movable {
    earlier: BTreeSet<usize>,
    later: BTreeSet<usize>,
}

impl Item {
    /// `kinds` holds the kind of every item in the Application.
    fn random(rng: &mut Rng, kind: Kind, kinds: &[Kind], has_hooks: bool) -> Self {
        let mut phase = Phase::Sync;
        if has_hooks && kind == Kind::Job && rng.bool() {
            phase = match rng.i64(-1..=1) {
                -1 => Phase::PreSync,
                0 => Phase::Sync,
                _ => Phase::PostSync,
            };
        }
        let wave = rng.i64(-1..=1);
        let mut needs = Vec::new();
        for (other, &other_kind) in kinds.iter().enumerate() {
            let can_need = kind != Kind::Secret && other_kind != Kind::Deployment;
            if can_need && rng.u8(..10) < 3 {
                needs.push(other);
            }
        }
        Self {
            kind,
            phase,
            wave,
            needs,
        }
    }

    /// The manifest of the item with index `n`, which is named after that index.
    fn document(&self, n: usize) -> String {
        let mut annotations = Vec::new();
        if self.wave != 0 {
            annotations.push(self.wave.to_string());
        }
        if self.phase != Phase::Sync {
            annotations.push(format!("{:?}", self.phase));
        }
        let at = annotations.join(",");
        let mut needs = String::new();
        for other in &self.needs {
            needs += &format!("{{secretRef: {{name: n{other}}}}}, ");
        }
        match self.kind {
            Kind::Secret => core(&format!("Secret/n{n}"), &at),
            Kind::Deployment => {
                let pod = format!("containers: [{{name: main, image: app, envFrom: [{needs}]}}]");
                workload(&format!("Deployment/n{n}"), &at, &pod)
            }
            Kind::Job => {
                let command = format!("[kubectl, create, secret, generic, n{n}]");
                let pod = format!(
                    "containers: [{{name: main, image: app, envFrom: [{needs}], command: {command}}}]"
                );
                workload(&format!("Job/n{n}"), &at, &pod)
            }
        }
    }

    fn is_workload(&self) -> bool {
        self.kind != Kind::Secret
    }
}

impl App {
    pub fn random(rng: &mut Rng, size: usize, has_hooks: bool) -> Self {
        let choices = [Kind::Secret, Kind::Secret, Kind::Deployment, Kind::Job];
        let count = rng.usize(2..=size);
        let kinds: Vec<Kind> = (0..count)
            .map(|_| choices[rng.usize(..choices.len())])
            .collect();
        let items = kinds
            .iter()
            .map(|&kind| Item::random(rng, kind, &kinds, has_hooks))
            .collect();
        Self { items }
    }

    pub fn documents(&self) -> Vec<String> {
        self.items
            .iter()
            .enumerate()
            .map(|(n, item)| item.document(n))
            .collect()
    }

    pub fn text(&self) -> String {
        self.documents().join("---\n")
    }

    fn indexes(&self) -> Range<usize> {
        0..self.items.len()
    }

    fn step(&self, n: usize) -> (Phase, i64) {
        (self.items[n].phase, self.items[n].wave)
    }

    fn needs(&self) -> Vec<Need> {
        let mut needs = Vec::new();
        for (consumer, item) in self.items.iter().enumerate() {
            for &supplier in &item.needs {
                needs.push(Need { supplier, consumer });
            }
        }
        needs
    }

    /// Applies each step in turn, lets everything run that can, and gives up at the first step that is not all done.
    pub fn converges(&self) -> bool {
        let mut steps: Vec<_> = self.indexes().map(|n| self.step(n)).collect();
        steps.sort();
        let mut is_done = vec![false; self.items.len()];
        for now in steps {
            // No chain of needs is longer than the number of items, so that many rounds are enough.
            for _round in self.indexes() {
                for (n, item) in self.items.iter().enumerate() {
                    let has_its_needs = item.needs.iter().all(|&other| is_done[other]);
                    is_done[n] = self.step(n) <= now && has_its_needs;
                }
            }
            if self.indexes().any(|n| self.step(n) <= now && !is_done[n]) {
                return false;
            }
        }
        true
    }

    /// The same where each item is in the Application that `owners` gives it, and all of those sync at once.
    pub fn converges_among(&self, owners: &[usize]) -> bool {
        let mut is_done = vec![false; self.items.len()];
        for _round in self.indexes() {
            for (n, item) in self.items.iter().enumerate() {
                let mut earlier = self
                    .indexes()
                    .filter(|&other| owners[other] == owners[n] && self.step(other) < self.step(n));
                is_done[n] = earlier.all(|other| is_done[other])
                    && item.needs.iter().all(|&other| is_done[other]);
            }
        }
        !is_done.contains(&false)
    }

    /// The cost of changing the waves to those of `fixed`. It holds only for Applications without hooks.
    pub fn cost_of(&self, fixed: &Self) -> Cost {
        let mut cost = Cost::default();
        for (n, item) in self.items.iter().enumerate() {
            let new_wave = fixed.items[n].wave;
            if new_wave != item.wave {
                cost.annotations += 1;
            }
            if item.is_workload() && self.is_reordered(item, new_wave) {
                cost.reordered += 1;
            }
            if item.is_workload() && fixed.is_awaited(n) && !self.is_awaited(n) {
                cost.new_waits += 1;
            }
        }
        cost
    }

    /// Whether the move takes the item past a workload, or into the wave of one when either of them is a Job.
    fn is_reordered(&self, item: &Item, new_wave: i64) -> bool {
        if new_wave == item.wave {
            return false;
        }
        let passed_waves = item.wave.min(new_wave) + 1..item.wave.max(new_wave);
        let mut workloads = self.items.iter().filter(|other| other.is_workload());
        workloads.any(|other| {
            let involves_job = item.kind == Kind::Job || other.kind == Kind::Job;
            passed_waves.contains(&other.wave) || (other.wave == new_wave && involves_job)
        })
    }

    fn is_awaited(&self, n: usize) -> bool {
        let wave = self.items[n].wave;
        self.items.iter().any(|other| other.wave > wave)
    }

    /// Tries every assignment of waves that keeps the author's order, apart from the fault itself. No more than
    /// `most_reordered` workloads may change their place among the others.
    pub fn cheapest_fix(&self, most_reordered: usize) -> Option<Cost> {
        let movable = self.movable();
        self.wave_assignments()
            .filter(|fixed| self.moves_only(&movable, fixed))
            .filter(|fixed| self.keeps_waits(fixed))
            .filter(Self::converges)
            .map(|fixed| self.cost_of(&fixed))
            .filter(|cost| cost.reordered <= most_reordered)
            .min_by_key(Cost::rank)
    }

    /// A copy of the Application for each way to put its items in the waves -2 to 2.
    fn wave_assignments(&self) -> impl Iterator<Item = Self> {
        const WAVES: [i64; 5] = [-2, -1, 0, 1, 2];
        let count = WAVES.len().pow(self.items.len() as u32);
        // Each digit of the number, in base 5, picks the wave of one item.
        (0..count).map(|mut number| {
            let mut app = self.clone();
            for item in &mut app.items {
                item.wave = WAVES[number % WAVES.len()];
                number /= WAVES.len();
            }
            app
        })
    }

    /// A late supplier and all that it needs may move earlier. Its consumer and all that needs it may move later.
    fn movable(&self) -> Movable {
        let needs = self.needs();
        let mut earlier = BTreeSet::new();
        let mut later = BTreeSet::new();
        for need in &needs {
            if self.step(need.supplier) > self.step(need.consumer) {
                earlier.insert(need.supplier);
                later.insert(need.consumer);
            }
        }
        for _round in self.indexes() {
            for need in &needs {
                if earlier.contains(&need.consumer) {
                    earlier.insert(need.supplier);
                }
                if later.contains(&need.supplier) {
                    later.insert(need.consumer);
                }
            }
        }
        Movable { earlier, later }
    }

    fn moves_only(&self, movable: &Movable, fixed: &Self) -> bool {
        self.indexes()
            .all(|n| match fixed.step(n).cmp(&self.step(n)) {
                Ordering::Less => movable.earlier.contains(&n),
                Ordering::Equal => true,
                Ordering::Greater => movable.later.contains(&n),
            })
    }

    /// Whether each Job that was in an earlier step than its consumer still is.
    fn keeps_waits(&self, fixed: &Self) -> bool {
        for Need { supplier, consumer } in self.needs() {
            let is_job = self.items[supplier].kind == Kind::Job;
            let was_earlier = self.step(supplier) < self.step(consumer);
            let is_earlier = fixed.step(supplier) < fixed.step(consumer);
            if is_job && was_earlier && !is_earlier {
                return false;
            }
        }
        true
    }
}
