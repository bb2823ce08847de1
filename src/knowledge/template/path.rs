//! Paths such as `spec.ports[].name`, which select nodes of an object.

use std::str::FromStr;

use crate::yaml::Node;

/// A path to any number of nodes.
#[derive(Debug)]
pub struct FieldPath {
    /// The path as it is written.
    pub text: String,
    segments: Vec<PathSegment>,
}

#[derive(Debug)]
enum PathSegment {
    /// `key` or `[key]` selects the value of a key.
    Key(String),
    /// `[]` selects each item of a list.
    Items,
    /// `*` selects each value of a map.
    Values,
    /// `**` selects the node and everything below it.
    Descendants,
    /// `~` selects each key of a map, and ends the path.
    Keys,
}

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("a path is empty".into());
        }
        let mut segments = Vec::new();
        let mut rest = text.trim_start_matches('.');
        while !rest.is_empty() {
            if let Some(opened) = rest.strip_prefix('[') {
                let Some((inside, after)) = opened.split_once(']') else {
                    return Err(format!("no closing `]` in `{text}`"));
                };
                segments.push(match inside {
                    "" => PathSegment::Items,
                    key => PathSegment::Key(key.into()),
                });
                rest = after;
            } else {
                let (word, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
                segments.push(match word {
                    "*" => PathSegment::Values,
                    "**" => PathSegment::Descendants,
                    "~" => PathSegment::Keys,
                    key => PathSegment::Key(key.into()),
                });
                rest = after;
            }
            rest = rest.trim_start_matches('.');
        }
        Ok(Self {
            text: text.into(),
            segments,
        })
    }
}

impl FieldPath {
    /// The nodes that the path leads to when it starts at `from`. Null values are left out.
    pub fn select<'d>(&self, from: Node<'d>) -> Vec<Node<'d>> {
        let mut found = Vec::new();
        follow(from, &self.segments, &mut found);
        found
    }
}

/// Adds the nodes that `segments` lead to from `node` to `found`.
fn follow<'d>(node: Node<'d>, segments: &[PathSegment], found: &mut Vec<Node<'d>>) {
    if node.is_null() {
        return;
    }
    let Some((segment, rest)) = segments.split_first() else {
        found.push(node);
        return;
    };
    match segment {
        PathSegment::Key(key) => follow(node.get(key), rest, found),
        PathSegment::Items => {
            for item in node.items() {
                follow(item, rest, found);
            }
        }
        PathSegment::Values => {
            for (_, value) in node.entries() {
                follow(value, rest, found);
            }
        }
        PathSegment::Keys => found.extend(node.entries().map(|(key, _)| key)),
        PathSegment::Descendants => {
            follow(node, rest, found);
            // The children get the `**` again, so that the search goes on below them.
            for child in node.entries().map(|(_, value)| value).chain(node.items()) {
                follow(child, segments, found);
            }
        }
    }
}
