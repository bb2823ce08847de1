//! Which fields an item of `ignoreDifferences` is about.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::kube::Segment;
use crate::yaml::Node;

/// One step of a jq path: `.key`, `."key"`, `["key"]`, `[]`, `[0]` or `| select(.key == "value")`.
static JQ_STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^[\s|]*(?:\.(\w+)|\.?\[?"([^"]*)"\]?|\.?\[(\d*)\]|select\(\s*\.(\w+)\s*==\s*"([^"]*)"\s*\))\??"#).expect("the pattern is valid")
});

/// Whether the rule names the field, or one that it lies in. An expression that is not understood names nothing.
pub fn ignores(rule: Node, path: &[Segment]) -> bool {
    rule.get("jsonPointers")
        .texts()
        .any(|pointer| pointer_leads_along(pointer, path))
        || rule
            .get("jqPathExpressions")
            .texts()
            .any(|expression| jq_leads_along(expression, path).is_some())
}

fn pointer_leads_along(pointer: &str, path: &[Segment]) -> bool {
    let mut segments = path.iter();
    pointer.starts_with('/')
        && pointer
            .split('/')
            .skip(1)
            .all(|part| match segments.next() {
                Some(Segment::Key(key)) => part.replace("~1", "/").replace("~0", "~") == *key,
                Some(Segment::Item { position, .. }) => part.parse() == Ok(*position),
                None => false,
            })
}

fn jq_leads_along(expression: &str, path: &[Segment]) -> Option<()> {
    let (mut rest, mut depth) = (expression.trim(), 0);
    while !rest.is_empty() {
        let step = JQ_STEP.captures(rest)?;
        let part = |group| step.get(group).map(|part| part.as_str());
        let fits = if let Some((field, value)) = part(4).zip(part(5)) {
            matches!(path[..depth].last()?, Segment::Item { item, .. } if item.get(field).is(value))
        } else {
            depth += 1;
            match (path.get(depth - 1)?, part(3)) {
                (_, Some("")) => true,
                (Segment::Item { position, .. }, Some(index)) => index.parse() == Ok(*position),
                (Segment::Key(key), None) => part(1).or(part(2)) == Some(*key),
                _ => false,
            }
        };
        if !fits {
            return None;
        }
        rest = &rest[step[0].len()..];
    }
    (depth > 0).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{self, Schemas};

    #[test]
    fn pointers_and_plain_jq_paths_are_followed() {
        let item = yaml::parse_text("name: web", Schemas::Keep).unwrap();
        let path = [
            Segment::Key("a/b"),
            Segment::Key("items"),
            Segment::Item {
                position: 1,
                item: item[0].root(),
            },
            Segment::Key("image"),
        ];
        for (rule, expected) in [
            ("jsonPointers: [/a~1b/items/1]", true),
            ("jsonPointers: [/a~1b/items/0]", false),
            ("jsonPointers: [/a~1b/items/1/image/tag]", false),
            (r#"jqPathExpressions: ['."a/b".items[]?.image']"#, true),
            (
                r#"jqPathExpressions: ['.["a/b"].items[] | select(.name == "web") | .image']"#,
                true,
            ),
            (
                r#"jqPathExpressions: ['.["a/b"].items[] | select(.name == "db")']"#,
                false,
            ),
            (r#"jqPathExpressions: ['.["a/b"] | to_entries']"#, false),
        ] {
            assert_eq!(
                ignores(
                    yaml::parse_text(rule, Schemas::Keep).unwrap()[0].root(),
                    &path
                ),
                expected,
                "{rule}"
            );
        }
    }
}
