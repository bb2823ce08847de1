//! The schedule of a CronJob.

const DESCRIPTORS: [&str; 7] = [
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@midnight",
    "@hourly",
];

/// The lowest and the highest value of each field, and the names of its values from the lowest on.
const FIELDS: [(usize, usize, &str); 5] = [
    (0, 59, ""),
    (0, 23, ""),
    (1, 31, ""),
    (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    (0, 6, "sun mon tue wed thu fri sat"),
];

/// A time zone in front is refused since Kubernetes 1.29, which has `timeZone` for that.
pub fn is_valid(schedule: &str) -> bool {
    if schedule.starts_with('@') {
        let is_duration = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_digit())
                && text.ends_with(['h', 'm', 's'])
        };
        return DESCRIPTORS.contains(&schedule)
            || schedule.strip_prefix("@every ").is_some_and(is_duration);
    }
    let fields: Vec<&str> = schedule.split_whitespace().collect();
    fields.len() == FIELDS.len()
        && fields.iter().zip(FIELDS).all(|(field, bounds)| {
            field
                .split(',')
                .all(|range| range.is_empty() || is_range(range, bounds))
        })
}

fn is_range(text: &str, (lowest, highest, names): (usize, usize, &str)) -> bool {
    let (range, step) = text.split_once('/').unwrap_or((text, "1"));
    let value = |word: &str| {
        let named = names
            .split_whitespace()
            .position(|name| name.eq_ignore_ascii_case(word))
            .map(|position| lowest + position);
        named
            .or(word.parse().ok())
            .filter(|value| (lowest..=highest).contains(value))
    };
    let (start, end) = range.split_once('-').unwrap_or((range, range));
    let is_ordered = matches!(start, "*" | "?")
        || value(start)
            .zip(value(end))
            .is_some_and(|(start, end)| start <= end);
    is_ordered && step.parse::<usize>().is_ok_and(|step| step > 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_schedule_has_five_fields_or_a_descriptor() {
        for good in [
            "*/5 0-6,22 ? JAN-mar sun",
            "0 0 31 2 *",
            "5/90 * * * *",
            "@daily",
            "@every 1h30m",
        ] {
            assert!(super::is_valid(good), "{good}");
        }
        for bad in [
            "0 0 * * 7",
            "0 0 0 * * *",
            "0 22-6 * * *",
            "*/0 * * * *",
            "0 0 L * *",
            "@never",
            "TZ=UTC 0 0 * * *",
        ] {
            assert!(!super::is_valid(bad), "{bad}");
        }
    }
}
