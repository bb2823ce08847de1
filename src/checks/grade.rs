//! How grave a finding is. A rule says what happens, how sure that is, and when. Only [`Grade::level`] makes a level
//! of that.

use std::fmt;

use crate::confidence::Confidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grade {
    pub impact: Impact,
    pub confidence: Confidence,
    pub when: When,
}

/// What happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impact {
    /// The sync fails or hangs, or the Application never becomes healthy.
    StopsSync,
    /// It takes down the controller that would have to repair it.
    LocksOut,
    DeletesData,
    /// Its manifests and its workloads go too.
    DeletesDataOnPurpose,
    /// Something that runs breaks, or one attempt to sync does.
    Disrupts,
    /// The Application is out of sync again and again.
    NeverSettles,
    /// Argo CD passes over what the author wrote.
    Ignored,
    HealsItself,
    Harmless,
}

/// In which syncs it happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    Always,
    /// Only over objects that are live already.
    OnUpdate,
    /// Only on an empty cluster, and the commit brings that about.
    NewlyOnEmptyCluster,
    /// Only on an empty cluster, which this one is not.
    OnEmptyCluster,
    /// Only on a deletion, or after another failure.
    Later,
    /// At the base too, so it is not the doing of the change.
    AlsoAtBase,
}

impl Grade {
    /// Each of the three sets a ceiling, and the lowest counts.
    pub fn level(self) -> Severity {
        let by_impact = match self.impact {
            Impact::StopsSync | Impact::LocksOut | Impact::DeletesData => Severity::Error,
            Impact::DeletesDataOnPurpose
            | Impact::Disrupts
            | Impact::NeverSettles
            | Impact::Ignored => Severity::Warning,
            Impact::HealsItself | Impact::Harmless => Severity::Note,
        };
        let by_confidence = match self.confidence {
            Confidence::Certain => Severity::Error,
            Confidence::Likely => Severity::Warning,
            Confidence::Possible | Confidence::Optional => Severity::Note,
        };
        let by_time = match self.when {
            When::Always | When::OnUpdate => Severity::Error,
            When::NewlyOnEmptyCluster => Severity::Warning,
            When::OnEmptyCluster | When::Later | When::AlsoAtBase => Severity::Note,
        };
        by_impact.min(by_confidence).min(by_time)
    }

    /// Whether it surely or probably stops the first sync to an empty cluster.
    ///
    /// Argo CD is installed by hand before that, so a lockout does not.
    pub fn stops_rebuild(self) -> bool {
        self.impact == Impact::StopsSync
            && self.confidence >= Confidence::Likely
            && !matches!(self.when, When::OnUpdate | When::Later)
    }
}

impl When {
    pub fn on_empty_cluster(is_new: bool) -> Self {
        if is_new {
            Self::NewlyOnEmptyCluster
        } else {
            Self::OnEmptyCluster
        }
    }

    /// What a finding's effect starts with.
    pub fn condition(self) -> &'static str {
        match self {
            Self::NewlyOnEmptyCluster => {
                "This commit syncs, because what it needs is already in the cluster, but it breaks \
                 the first sync to a new cluster. "
            }
            Self::OnEmptyCluster => {
                "This happens only on a new cluster, because the current one already has what is \
                 needed. "
            }
            Self::AlsoAtBase => "This was so before this change. ",
            Self::Always | Self::OnUpdate | Self::Later => "",
        }
    }
}

/// How grave a finding is, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weakest_of_the_three_decides_the_level() {
        use Confidence::{Certain, Likely, Possible};
        let table = [
            (
                Impact::StopsSync,
                Certain,
                When::Always,
                Severity::Error,
                true,
            ),
            (
                Impact::StopsSync,
                Certain,
                When::OnUpdate,
                Severity::Error,
                false,
            ),
            (
                Impact::LocksOut,
                Certain,
                When::Always,
                Severity::Error,
                false,
            ),
            (
                Impact::StopsSync,
                Likely,
                When::Always,
                Severity::Warning,
                true,
            ),
            (
                Impact::StopsSync,
                Certain,
                When::NewlyOnEmptyCluster,
                Severity::Warning,
                true,
            ),
            (
                Impact::Ignored,
                Certain,
                When::Always,
                Severity::Warning,
                false,
            ),
            (
                Impact::StopsSync,
                Certain,
                When::OnEmptyCluster,
                Severity::Note,
                true,
            ),
            (
                Impact::DeletesData,
                Possible,
                When::Always,
                Severity::Note,
                false,
            ),
            (
                Impact::StopsSync,
                Certain,
                When::Later,
                Severity::Note,
                false,
            ),
            (
                Impact::HealsItself,
                Certain,
                When::Always,
                Severity::Note,
                false,
            ),
        ];
        for (impact, confidence, when, level, stops_rebuild) in table {
            let grade = Grade {
                impact,
                confidence,
                when,
            };
            assert_eq!(
                (grade.level(), grade.stops_rebuild()),
                (level, stops_rebuild),
                "{grade:?}"
            );
        }
    }
}
