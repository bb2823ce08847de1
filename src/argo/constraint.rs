//! Ranges of versions as Argo CD reads them, which is the way of Masterminds' library for Go.

use std::sync::LazyLock;

use regex_lite::Regex;

/// What stands between a range and the prefix of its tags, where both are one text.
const PREFIX_MARK: &str = " of tags ";

static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^v?([\dxX*]+)(?:\.([\dxX*]+))?(?:\.([\dxX*]+))?(?:-([\w.-]+))?(?:\+[\w.-]+)?$")
        .expect("the pattern is valid")
});
static BOUND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\s,]*(=|!=|>=|=>|<=|=<|>|<|~>|~|\^|)\s*([^\s,]+)").expect("the pattern is valid")
});

/// A version in which the numbers after the first `given` are left open.
struct Partial {
    version: semver::Version,
    given: usize,
}

fn partial(text: &str) -> Option<Partial> {
    let parts = VERSION.captures(text)?;
    let numbers: Vec<u64> = (1..=3)
        .map_while(|group| parts.get(group)?.as_str().parse().ok())
        .collect();
    let number = |position: usize| numbers.get(position).copied().unwrap_or(0);
    let pre = semver::Prerelease::new(parts.get(4).map_or("", |pre| pre.as_str())).ok()?;
    Some(Partial {
        version: semver::Version {
            pre,
            ..semver::Version::new(number(0), number(1), number(2))
        },
        given: numbers.len(),
    })
}

/// A tag such as `v1.4` is a version too.
fn version(text: &str) -> Option<semver::Version> {
    let has_wildcard = text.split(['-', '+']).next()?.contains(['x', 'X', '*']);
    partial(text)
        .filter(|_| !has_wildcard)
        .map(|partial| partial.version)
}

/// Each alternative with its bounds. None if the text is no range.
fn alternatives(text: &str) -> Option<Vec<Vec<(String, Partial)>>> {
    let bounds = |alternative: &str| {
        let written = alternative
            .split_once(" - ")
            .map_or(alternative.into(), |(low, high)| {
                format!(">={} <={}", low.trim(), high.trim())
            });
        let (mut rest, mut bounds) = (written.trim(), Vec::new());
        while !rest.is_empty() || bounds.is_empty() {
            let bound = BOUND.captures(rest)?;
            bounds.push((bound[1].to_string(), partial(&bound[2])?));
            rest = &rest[bound[0].len()..];
        }
        Some(bounds)
    };
    text.split("||").map(bounds).collect()
}

fn holds(operator: &str, bound: &Partial, candidate: &semver::Version) -> bool {
    let numbers = |version: &semver::Version| [version.major, version.minor, version.patch];
    let order_of =
        |count: usize| numbers(candidate)[..count].cmp(&numbers(&bound.version)[..count]);
    let order = if bound.given == 3 {
        candidate.cmp(&bound.version)
    } else {
        order_of(bound.given)
    };
    match operator {
        "" | "=" => order.is_eq(),
        "!=" => order.is_ne(),
        ">" => order.is_gt(),
        "<" => order.is_lt(),
        ">=" | "=>" => order.is_ge(),
        "<=" | "=<" => order.is_le(),
        "^" => {
            let first_above_zero = numbers(&bound.version)
                .iter()
                .position(|&number| number > 0)
                .unwrap_or(2);
            order.is_ge() && order_of(bound.given.min(first_above_zero + 1)).is_eq()
        }
        _ => order.is_ge() && order_of(bound.given.min(2)).is_eq(),
    }
}

/// A revision together with the `tagPrefix` of its source.
pub fn with_prefix(revision: &str, prefix: &str) -> String {
    match prefix {
        "" => revision.into(),
        _ if version(revision).is_some() => format!("{prefix}{revision}"),
        _ => format!("{revision}{PREFIX_MARK}{prefix}"),
    }
}

/// Whether Argo CD first looks for tags that fit it. If none does, it may still be a branch.
pub fn is_range(revision: &str) -> bool {
    let range = revision.split(PREFIX_MARK).next().unwrap_or("");
    version(range).is_none() && alternatives(range).is_some()
}

pub fn newest_fitting<'t>(tags: impl Iterator<Item = &'t str>, revision: &str) -> Option<&'t str> {
    let (range, prefix) = revision.split_once(PREFIX_MARK).unwrap_or((revision, ""));
    let alternatives = alternatives(range)?;
    let fits = |candidate: &semver::Version| {
        alternatives.iter().any(|bounds| {
            let takes_previews = bounds
                .iter()
                .any(|(_, bound)| !bound.version.pre.is_empty());
            (candidate.pre.is_empty() || takes_previews)
                && bounds
                    .iter()
                    .all(|(operator, bound)| holds(operator, bound, candidate))
        })
    };
    let versions = tags.filter_map(|tag| Some((version(tag.strip_prefix(prefix)?)?, tag)));
    versions
        .filter(|(version, _)| fits(version))
        .max()
        .map(|(_, tag)| tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_gives_the_newest_tag_that_fits() {
        let tags = [
            "v0.2.1",
            "v0.3.0",
            "v1.2.0",
            "v1.2.10",
            "v1.2.5",
            "1.3.0",
            "v1.4",
            "v2.0.0-rc1",
            "stable",
            "shop/1.0.1",
            "shop/2.0.0",
        ];
        for (range, newest) in [
            ("1.2.*", "v1.2.10"),
            ("v1.2.X", "v1.2.10"),
            ("*", "v1.4"),
            (">=1.2.0 <1.2.10", "v1.2.5"),
            (">= 1.2, < 1.4", "1.3.0"),
            ("^3 || ~1.2", "v1.2.10"),
            ("1.2.0 || 1.2.5", "v1.2.5"),
            ("1.2.0 - 1.3", "1.3.0"),
            ("~>1.2.3", "v1.2.10"),
            ("1.x, !=1.4.0", "1.3.0"),
            ("^0.2", "v0.2.1"),
            ("^2", ""),
            (">=2.0.0-0", "v2.0.0-rc1"),
            ("3.x", ""),
            (&with_prefix("1.*", "shop/"), "shop/1.0.1"),
        ] {
            assert!(is_range(range), "{range}");
            assert_eq!(
                newest_fitting(tags.into_iter(), range).unwrap_or(""),
                newest,
                "{range}"
            );
        }
        assert!(
            !["main", "v1.4", "1.2.3-x", "release-1.x", ""]
                .into_iter()
                .any(is_range)
        );
    }
}
