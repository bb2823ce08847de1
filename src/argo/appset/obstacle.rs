//! Why an ApplicationSet cannot be expanded.

use crate::argo::refusal::SetFault;
use crate::go_template;

/// Why some or all Applications of a set are not known.
#[derive(Clone, PartialEq, Eq)]
pub enum Obstacle {
    /// Argo CD fails too. With a piece of the text that is at fault.
    Refused(SetFault, Option<String>),
    UnknownClusters,
    /// A template gives a function a value that it may not take.
    WrongType,
    /// With the reason.
    Unknown(String),
}

/// What a step of an expansion gives, unless something is in the way.
pub(super) type Expanded<T> = Result<T, Obstacle>;

impl Obstacle {
    pub(super) fn malformed(what: &'static str) -> Self {
        Self::Refused(SetFault::Malformed(what), None)
    }

    /// What fails for a cluster whose Secret is not in the input may work with it. Only a template's form is wrong anyway.
    pub(super) fn for_assumed_cluster(self) -> Self {
        match self {
            Self::Refused(
                SetFault::Template(go_template::Fault::MissingKey(_) | go_template::Fault::Failed)
                | SetFault::InvalidName(_),
                _,
            )
            | Self::WrongType => Self::UnknownClusters,
            other => other,
        }
    }
}
