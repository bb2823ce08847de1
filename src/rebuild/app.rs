//! One thing that is synced as a whole, and its place in a rebuild.

use std::fmt;

use crate::argo::{Seconds, UnitId};
use crate::confidence::Confidence;
use crate::ids::define_id;
use crate::kube::{Key, Name};
use crate::render::SkipReason;

define_id! {
    /// An app among those of one environment.
    AppId
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AppKind {
    Application,
    ApplicationSet,
    /// Manifests that no Application syncs.
    Manifests,
}

/// An Application, an ApplicationSet or a folder of manifests, whether or not it was read.
#[derive(Clone)]
pub struct App {
    pub name: String,
    pub kind: AppKind,
    /// The Application or ApplicationSet itself.
    pub key: Option<Key>,
    /// None if nothing of it was read.
    pub unit: Option<UnitId>,
    /// Why all or some of it was not read.
    pub skip: Option<SkipReason>,
    pub cluster: Name,
    pub parent: Option<AppId>,
    pub stage: Stage,
    /// How surely its parent waits for its health.
    pub health_check: Option<Confidence>,
    pub is_manual: bool,
    pub progress: Progress,
    /// The worst of the obstacles that lie in it.
    pub verdict: Verdict,
    /// The positions of its errors and warnings among the outcome's findings.
    pub findings: Vec<usize>,
}

/// Where the manifests put an app in the order, earliest first.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    /// Nothing in the repository creates it, so a person has to.
    ByHand,
    /// The wave or RollingSync step of each ancestor, and then its own. None where a parent uses no waves.
    Waves(Vec<Option<i64>>),
    /// Manifests that nothing syncs, beside Applications that say what is synced.
    Unsynced,
    /// Manifests that were not read, and that no Application is known to sync.
    Unread,
}

/// Whether an app or a cluster comes up, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Converges,
    Unknown,
    Stalls,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converges => "converges",
            Self::Unknown => "unknown",
            Self::Stalls => "stalls",
        })
    }
}

/// How far an app gets.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// When its sync starts. None if it never does.
    pub start: Option<Seconds>,
    /// When all of it is applied and healthy.
    pub end: Option<Seconds>,
    /// How many of its attempts fail first. Only an app with a limit counts them.
    pub retries: u32,
}

impl App {
    pub(super) fn new(name: String, kind: AppKind) -> Self {
        Self {
            name,
            kind,
            key: None,
            unit: None,
            skip: None,
            cluster: Name::default(),
            parent: None,
            stage: Stage::ByHand,
            health_check: None,
            is_manual: false,
            progress: Progress::default(),
            verdict: Verdict::Converges,
            findings: Vec::new(),
        }
    }

    /// Whether all of its manifests were read.
    pub fn is_read(&self) -> bool {
        self.unit.is_some() && self.skip.is_none()
    }

    /// Whether what was not read of it may hold Applications, and so anything at all. A published chart seldom does.
    pub fn may_hide_applications(&self) -> bool {
        let is_local = self.takes_part() && self.cluster.is_empty();
        is_local && !self.is_read() && self.skip != Some(SkipReason::Remote)
    }

    /// Whether a rebuild applies it.
    pub fn takes_part(&self) -> bool {
        matches!(self.stage, Stage::ByHand | Stage::Waves(_))
    }
}

impl Stage {
    /// The stage of a child with this wave.
    pub(super) fn then(&self, wave: Option<i64>) -> Self {
        let mut waves = match self {
            Self::Waves(waves) => waves.clone(),
            _ => Vec::new(),
        };
        waves.push(wave);
        Self::Waves(waves)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ByHand => f.write_str("by hand"),
            Self::Waves(waves) => {
                let numbers: Vec<String> = waves.iter().flatten().map(i64::to_string).collect();
                if numbers.is_empty() {
                    f.write_str("at once")
                } else {
                    write!(f, "wave {}", numbers.join(" / "))
                }
            }
            Self::Unsynced => f.write_str("in no Application"),
            Self::Unread => f.write_str("not read"),
        }
    }
}

impl fmt::Display for AppKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Application => "Application",
            Self::ApplicationSet => "ApplicationSet",
            Self::Manifests => "Manifests",
        })
    }
}
