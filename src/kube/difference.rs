//! The fields in which two objects differ, however they are written.

use indexmap::IndexMap;

use crate::yaml::Node;

/// One step of the way to a field.
#[derive(Clone, Copy)]
pub enum Segment<'d> {
    Key(&'d str),
    Item { position: usize, item: Node<'d> },
}

/// A field with two values. One of them may be absent.
pub struct FieldDifference<'d> {
    pub path: Vec<Segment<'d>>,
    pub old: Node<'d>,
    pub new: Node<'d>,
}

impl<'d> FieldDifference<'d> {
    /// As in `spec.containers[web].image`.
    pub fn path_text(&self) -> String {
        let mut text = String::new();
        for segment in &self.path {
            match *segment {
                Segment::Key(key) if key.contains(['.', '/']) => text += &format!("[{key}]"),
                Segment::Key(key) => text += &format!(".{key}"),
                Segment::Item { position, item } => {
                    text += &format!(
                        "[{}]",
                        item.get("name")
                            .filled()
                            .map_or(position.to_string(), String::from)
                    )
                }
            }
        }
        text.trim_start_matches('.').into()
    }

    /// The keys of the path, without the items of lists.
    pub fn keys(&self) -> Vec<&'d str> {
        self.path
            .iter()
            .filter_map(|segment| match segment {
                Segment::Key(key) => Some(*key),
                Segment::Item { .. } => None,
            })
            .collect()
    }
}

pub fn differences<'d>(old: Node<'d>, new: Node<'d>) -> Vec<FieldDifference<'d>> {
    let mut found = Vec::new();
    compare(old, new, &mut Vec::new(), &mut found);
    found
}

fn compare<'d>(
    old: Node<'d>,
    new: Node<'d>,
    path: &mut Vec<Segment<'d>>,
    found: &mut Vec<FieldDifference<'d>>,
) {
    // An empty map can mean something, as `emptyDir: {}` does. Empty labels, annotations and lists do not.
    let is_metadata = matches!(
        path.last(),
        Some(Segment::Key("labels" | "annotations" | "data"))
    );
    let is_blank = |node: Node| node.is_null() || (node.is_list() && node.is_empty());
    let mut descend = |segment, old, new, found: &mut _| {
        path.push(segment);
        compare(old, new, path, found);
        path.pop();
    };
    if (old.is_map() && new.is_map())
        || (is_metadata && (old.is_null() || new.is_null()) && (old.is_map() || new.is_map()))
    {
        let mut values: IndexMap<&str, [Option<Node>; 2]> = IndexMap::new();
        for (side, map) in [(1, new), (0, old)] {
            for (key, value) in map.entries() {
                values.entry(key.str()).or_default()[side] = Some(value);
            }
        }
        for (key, [before, now]) in values {
            descend(
                Segment::Key(key),
                before.unwrap_or(old.absent()),
                now.unwrap_or(new.absent()),
                found,
            );
        }
    } else if let Some(pairs) = paired_items(old, new) {
        for (position, before, now) in pairs {
            descend(
                Segment::Item {
                    position,
                    item: if now.exists() { now } else { before },
                },
                before,
                now,
                found,
            );
        }
    } else if !(is_blank(old) && is_blank(new)) && old.to_json() != new.to_json() {
        found.push(FieldDifference {
            path: path.clone(),
            old,
            new,
        });
    }
}

/// The items of two lists that belong together: by name if all have one, and else by position.
/// None if they can only be compared as a whole, as when their order changes.
fn paired_items<'d>(old: Node<'d>, new: Node<'d>) -> Option<Vec<(usize, Node<'d>, Node<'d>)>> {
    if !old.is_list() || !new.is_list() {
        return None;
    }
    let Some((before, now)) = by_name(old).zip(by_name(new)) else {
        let is_alike = old.items().count() == new.items().count() && new.items().all(Node::is_map);
        return is_alike.then(|| {
            old.items()
                .zip(new.items())
                .enumerate()
                .map(|(position, (old, new))| (position, old, new))
                .collect()
        });
    };
    if !now
        .keys()
        .filter_map(|name| before.get_index_of(name))
        .is_sorted()
    {
        return None;
    }
    let kept = now.iter().enumerate().map(|(position, (name, &item))| {
        (
            position,
            before.get(name).copied().unwrap_or(old.absent()),
            item,
        )
    });
    let gone = before
        .iter()
        .enumerate()
        .filter(|(_, (name, _))| !now.contains_key(*name));
    Some(
        kept.chain(gone.map(|(position, (_, &item))| (position, item, new.absent())))
            .collect(),
    )
}

fn by_name(list: Node<'_>) -> Option<IndexMap<&str, Node<'_>>> {
    let items: IndexMap<_, _> = list
        .items()
        .map(|item| Some((item.get("name").filled()?, item)))
        .collect::<Option<_>>()?;
    (items.len() == list.items().count()).then_some(items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{self, Schemas};

    #[test]
    fn only_what_the_api_server_would_see_differs() {
        for (old, new, expected) in [
            ("{a: 1, b: 'x'}", "b: x\na: 0x1", ""),
            ("{a: null, labels: {}, b: []}", "{}", ""),
            ("{a: 1}", "{a: '1'}", "a"),
            ("{}", "{emptyDir: {}}", "emptyDir"),
            ("{}", "{labels: {a.io/b: c}}", "labels[a.io/b]"),
            (
                "{env: [{name: A}, {name: C, value: x}]}",
                "{env: [{name: B}, {name: C, value: z}]}",
                "env[B] env[C].value env[A]",
            ),
            (
                "{env: [{name: A}, {name: B}]}",
                "{env: [{name: B}, {name: A}]}",
                "env",
            ),
            (
                "{ports: [{port: 1}]}",
                "{ports: [{port: 2}]}",
                "ports[0].port",
            ),
            ("{args: [a, b]}", "{args: [a, c]}", "args"),
        ] {
            let [old, new] = [old, new].map(|text| yaml::parse_text(text, Schemas::Keep).unwrap());
            let paths: Vec<String> = differences(old[0].root(), new[0].root())
                .iter()
                .map(FieldDifference::path_text)
                .collect();
            assert_eq!(paths.join(" "), expected);
        }
    }
}
