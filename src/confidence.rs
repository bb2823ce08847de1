//! The one measure of doubt.

/// How sure it is that something holds, weakest first. Of a need: that the sync is held up while it is unmet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Confidence {
    /// It is known not to matter, as a pod starts without an optional Secret.
    Optional,
    /// Nothing that was read shows it. It rests on something outside, or a retry may get past it.
    Possible,
    /// It rests on timing, on a guess, or on a stand-in for a source that was not read.
    Likely,
    Certain,
}

impl Confidence {
    pub fn certain_if(is_certain: bool) -> Self {
        if is_certain {
            Self::Certain
        } else {
            Self::Likely
        }
    }

    pub fn likely_if(is_likely: bool) -> Self {
        if is_likely {
            Self::Likely
        } else {
            Self::Possible
        }
    }
}
