//! How often, and after what pauses, Argo CD tries a failed sync again.

use jiff::SignedDuration;

use crate::yaml::Node;

pub type Seconds = u64;

const AS_GOOD_AS_ENDLESS: u32 = 10_000;

/// An Application's `syncPolicy.retry`, with Argo CD's defaults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Retry {
    /// None if it never gives up.
    pub limit: Option<u32>,
    duration: Seconds,
    factor: u64,
    max_duration: Seconds,
}

impl Retry {
    /// That of an automated sync without a `retry` block.
    const DEFAULT: Self = Self {
        limit: Some(5),
        duration: 5,
        factor: 2,
        max_duration: 180,
    };

    /// That of a person, who tries again until it works.
    pub const ENDLESS: Self = Self {
        limit: None,
        ..Self::DEFAULT
    };

    /// A `retry` block replaces the default limit, so one without a limit means no retry.
    pub fn read(block: Node) -> Self {
        if !block.exists() {
            return Self::DEFAULT;
        }
        let limit = block.get("limit").int().unwrap_or(0);
        let factor = block.at("backoff.factor").int();
        Self {
            limit: u32::try_from(limit)
                .ok()
                .filter(|&limit| limit < AS_GOOD_AS_ENDLESS),
            duration: seconds(block.at("backoff.duration")).unwrap_or(Self::DEFAULT.duration),
            factor: factor.map_or(Self::DEFAULT.factor, i64::unsigned_abs),
            max_duration: seconds(block.at("backoff.maxDuration"))
                .unwrap_or(Self::DEFAULT.max_duration),
        }
    }

    /// The pause before a retry, counted from 1. The controller raises the count before it works out the pause, so
    /// the first one is already multiplied.
    pub fn pause_before(self, retry: u32) -> Seconds {
        let pause = self
            .duration
            .saturating_mul(self.factor.saturating_pow(retry));
        match self.max_duration {
            0 => pause.max(1),
            longest => pause.clamp(1, longest),
        }
    }

    /// With only the retries that start before the controller's time-out ends the operation.
    pub fn within(self, timeout: Seconds) -> Self {
        let mut elapsed: Seconds = 0;
        let in_time = (1..=self.limit.unwrap_or(AS_GOOD_AS_ENDLESS)).take_while(|&retry| {
            elapsed = elapsed.saturating_add(self.pause_before(retry));
            elapsed <= timeout
        });
        Self {
            limit: Some(in_time.count() as u32),
            ..self
        }
    }

    /// How long it goes on trying after so many retries. None if it never gives up.
    pub fn time_left(self, used: u32) -> Option<Seconds> {
        let pauses = (used..self.limit?).map(|earlier| self.pause_before(earlier + 1));
        Some(pauses.fold(0, Seconds::saturating_add))
    }
}

/// A number of seconds, or a duration such as `1m30s`.
pub fn seconds(field: Node) -> Option<Seconds> {
    let text = field.filled()?;
    let of_duration = || u64::try_from(text.parse::<SignedDuration>().ok()?.as_secs()).ok();
    text.parse().ok().or_else(of_duration)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Schemas, parse_text};

    #[test]
    fn the_limit_and_the_first_pauses() {
        for (policy, limit, pauses) in [
            ("a: b", Some(5), [10, 20, 40]),
            ("retry: {}", Some(0), [10, 20, 40]),
            ("retry: {limit: -1}", None, [10, 20, 40]),
            (
                "retry: {limit: 3, backoff: {duration: '20', factor: 3, maxDuration: 1m30s}}",
                Some(3),
                [60, 90, 90],
            ),
            ("retry: {backoff: {duration: 0s}}", Some(0), [1, 1, 1]),
        ] {
            let documents = parse_text(policy, Schemas::Keep).unwrap();
            let retry = Retry::read(documents[0].root().get("retry"));
            assert_eq!(retry.limit, limit, "{policy}");
            assert_eq!([1, 2, 3].map(|n| retry.pause_before(n)), pauses, "{policy}");
        }
    }
}
