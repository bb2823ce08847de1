//! Small random Applications, and a naive simulator that shares nothing with wavelint.

use fastrand::Rng;

use crate::support::manifests::{core, workload};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Secret,
    Deployment,
    /// Makes the Secret of its own name once it runs.
    Job,
}

#[derive(Clone, Debug)]
pub struct Item {
    kind: Kind,
    /// -1 is PreSync, 0 a plain resource, 1 PostSync.
    phase: i64,
    pub wave: i64,
    /// The items whose Secret it reads.
    needs: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct App {
    pub items: Vec<Item>,
}

impl App {
    pub fn random(rng: &mut Rng, size: usize, has_hooks: bool) -> Self {
        let kinds: Vec<Kind> = (0..rng.usize(2..=size))
            .map(|_| [Kind::Secret, Kind::Secret, Kind::Deployment, Kind::Job][rng.usize(..4)])
            .collect();
        let item = |&kind: &Kind| Item {
            kind,
            phase: if has_hooks && kind == Kind::Job && rng.bool() {
                rng.i64(-1..=1)
            } else {
                0
            },
            wave: rng.i64(-1..=1),
            needs: (0..kinds.len())
                .filter(|&other| {
                    kind != Kind::Secret && kinds[other] != Kind::Deployment && rng.u8(..10) < 3
                })
                .collect(),
        };
        Self {
            items: kinds.iter().map(item).collect(),
        }
    }

    pub fn documents(&self) -> Vec<String> {
        let document = |(n, item): (usize, &Item)| {
            let wave = Some(item.wave.to_string()).filter(|_| item.wave != 0);
            let hook = [Some("PreSync"), None, Some("PostSync")][(item.phase + 1) as usize]
                .map(String::from);
            let at = wave.into_iter().chain(hook).collect::<Vec<_>>().join(",");
            let needs: String = item
                .needs
                .iter()
                .map(|other| format!("{{secretRef: {{name: n{other}}}}}, "))
                .collect();
            match item.kind {
                Kind::Secret => core(&format!("Secret/n{n}"), &at),
                Kind::Deployment => workload(
                    &format!("Deployment/n{n}"),
                    &at,
                    &format!("containers: [{{envFrom: [{needs}]}}]"),
                ),
                Kind::Job => workload(
                    &format!("Job/n{n}"),
                    &at,
                    &format!(
                        "containers: [{{envFrom: [{needs}], command: [kubectl, create, secret, generic, n{n}]}}]"
                    ),
                ),
            }
        };
        self.items.iter().enumerate().map(document).collect()
    }

    pub fn text(&self) -> String {
        self.documents().join("---\n")
    }

    fn step(&self, n: usize) -> (i64, i64) {
        (self.items[n].phase, self.items[n].wave)
    }

    /// Applies each step in turn, lets everything run that can, and gives up at the first step that is not all done.
    pub fn converges(&self) -> bool {
        let all = 0..self.items.len();
        let mut steps: Vec<_> = all.clone().map(|n| self.step(n)).collect();
        steps.sort();
        let mut is_done = vec![false; all.len()];
        steps.into_iter().all(|now| {
            for n in all.clone().cycle().take(all.len() * all.len()) {
                is_done[n] =
                    self.step(n) <= now && self.items[n].needs.iter().all(|&other| is_done[other]);
            }
            all.clone().all(|n| is_done[n] || self.step(n) > now)
        })
    }

    /// For Applications without hooks: workloads reordered, new waits and annotations, as `docs/fixing.md` has them.
    pub fn cost_of(&self, fixed: &Self) -> (usize, usize, usize) {
        let workloads = || (0..self.items.len()).filter(|&n| self.items[n].kind != Kind::Secret);
        let is_reordered = |n: &usize| {
            let (from, to, is_job) = (self.items[*n].wave, fixed.items[*n].wave, |n: usize| {
                self.items[n].kind == Kind::Job
            });
            let meets = |other: usize| {
                (from.min(to) + 1..from.max(to)).contains(&self.items[other].wave)
                    || (self.items[other].wave == to && (is_job(*n) || is_job(other)))
            };
            from != to && workloads().any(meets)
        };
        let is_awaited =
            |app: &Self, n: usize| app.items.iter().any(|other| other.wave > app.items[n].wave);
        let new_waits = workloads()
            .filter(|&n| is_awaited(fixed, n) && !is_awaited(self, n))
            .count();
        (
            workloads().filter(is_reordered).count(),
            new_waits,
            self.items
                .iter()
                .zip(&fixed.items)
                .filter(|(a, b)| a.wave != b.wave)
                .count(),
        )
    }

    /// Tries every assignment of waves that keeps the author's order where it is not the fault: only a late supplier
    /// and its needs move earlier, only its consumers later, every written wait stays, and no more than
    /// `most_reordered` workloads change their place among the others.
    pub fn cheapest_fix(&self, most_reordered: usize) -> Option<(usize, usize, usize)> {
        let pairs = || {
            self.items
                .iter()
                .enumerate()
                .flat_map(|(n, item)| item.needs.iter().map(move |&supplier| (supplier, n)))
        };
        let keeps_waits = |fixed: &Self| {
            pairs().all(|(job, n)| {
                self.items[job].kind != Kind::Job
                    || self.step(job) >= self.step(n)
                    || fixed.step(job) < fixed.step(n)
            })
        };
        let (mut may_advance, mut may_wait): (Vec<_>, Vec<_>) = pairs()
            .filter(|&(supplier, n)| self.step(supplier) > self.step(n))
            .unzip();
        for (supplier, n) in self.items.iter().flat_map(|_| pairs()) {
            may_advance.extend(may_advance.contains(&n).then_some(supplier));
            may_wait.extend(may_wait.contains(&supplier).then_some(n));
        }
        let moves_only_the_fault = |fixed: &Self| {
            let is_allowed = |n| {
                (fixed.step(n) >= self.step(n) || may_advance.contains(&n))
                    && (fixed.step(n) <= self.step(n) || may_wait.contains(&n))
            };
            (0..self.items.len()).all(is_allowed)
        };
        let candidate = |mut code: i64| {
            let mut fixed = self.clone();
            fixed
                .items
                .iter_mut()
                .for_each(|item| (item.wave, code) = (code % 5 - 2, code / 5));
            fixed
        };
        let candidates = (0..5_i64.pow(self.items.len() as u32)).map(candidate);
        candidates
            .filter(|fixed| moves_only_the_fault(fixed) && keeps_waits(fixed) && fixed.converges())
            .map(|fixed| self.cost_of(&fixed))
            .filter(|cost| cost.0 <= most_reordered)
            .min_by_key(|cost| (cost.1, cost.2))
    }
}
