//! Whether an object fits into the annotation in which client-side apply keeps a copy of it.

use crate::kube::Resource;
use crate::yaml::Node;

/// The most that an object's annotations may hold.
const ANNOTATION_LIMIT: usize = 256 * 1024;

/// JSON adds four quotes and a comma to a line such as `type: string`.
const PUNCTUATION_BYTES: usize = 5;

/// Go writes each of `<`, `>` and `&` as an escape of this length.
const ESCAPE_BYTES: usize = 6;

/// The object's size as JSON, if that is too large.
pub fn over_limit(resource: &Resource) -> Option<usize> {
    let size = if resource.key.is_crd() {
        size_of_crd(resource)?
    } else {
        size_of_other(resource)?
    };
    (size > ANNOTATION_LIMIT).then_some(size)
}

/// A CRD is first read without its schema.
fn size_of_crd(crd: &Resource) -> Option<usize> {
    if most_as_json(crd.document.text()) <= ANNOTATION_LIMIT {
        return None;
    }
    Some(size_as_json(crd.in_full().root()))
}

/// How large YAML without aliases gets as JSON at most. Half of a schema is indentation, so few have to be parsed.
fn most_as_json(yaml: &str) -> usize {
    let count = |[a, b, c]: [u8; 3]| memchr::memchr3_iter(a, b, c, yaml.as_bytes()).count();
    let lines = yaml
        .lines()
        .map(|line| PUNCTUATION_BYTES + line.trim_ascii_start().len());
    // In flow style, each bracket or comma comes with a word that needs quotes.
    lines.sum::<usize>()
        + (ESCAPE_BYTES - 1) * count(*b"<>&")
        + 2 * count(*b"[{,")
        + count(*b"\"\\\t")
}

fn size_of_other(resource: &Resource) -> Option<usize> {
    let is_suspicious = resource.document.text().len() > ANNOTATION_LIMIT / ESCAPE_BYTES;
    is_suspicious.then(|| size_as_json(resource.root()))
}

fn size_as_json(root: Node) -> usize {
    let json = root.to_json().to_string();
    json.len() + json.matches(['<', '>', '&']).count() * (ESCAPE_BYTES - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    #[test]
    fn size_counts_the_escapes_that_go_writes() {
        for (text, expected) in [
            ("a: b", 9),
            ("a: '\"'", 10),
            ("a: <&>", 26),
            ("a: [b,c]", 15),
            ("a:\n  b:\n  - c", 17),
        ] {
            let documents = yaml::parse_text(text, yaml::Schemas::Keep).unwrap();
            assert_eq!(size_as_json(documents[0].root()), expected, "{text}");
            assert!(most_as_json(text) >= expected, "{text}");
        }
    }
}
