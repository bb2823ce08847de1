//! The small language of rule files: paths, `{placeholders}` and conditions.

use std::borrow::Cow;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use crate::yaml::{Node, typed};

/// A value found by a path, with its source offset where it has one. A map or list has empty text.
pub struct Found<'v> {
    pub text: Cow<'v, str>,
    pub offset: Option<usize>,
}

/// What paths are looked up in: an object, or a command line.
pub trait Scope {
    fn find(&self, path: &Path) -> Vec<Found<'_>>;
}

pub struct Path {
    pub text: String,
    steps: Vec<Step>,
}

enum Step {
    Key(String),
    /// `[]`: each item of a list.
    Items,
    /// `*`: each value of a map.
    Values,
    /// `**`: the node and everything below it.
    Descendants,
    /// `~`: each key of a map.
    Keys,
}

impl FromStr for Path {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut steps, mut rest) = (Vec::new(), text.trim_start_matches('.'));
        while !rest.is_empty() {
            let (step, after) = if let Some(bracketed) = rest.strip_prefix('[') {
                let (key, after) = bracketed
                    .split_once(']')
                    .ok_or(format!("no closing `]` in `{text}`"))?;
                (
                    if key.is_empty() {
                        Step::Items
                    } else {
                        Step::Key(key.into())
                    },
                    after,
                )
            } else {
                match rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())) {
                    ("*", after) => (Step::Values, after),
                    ("**", after) => (Step::Descendants, after),
                    ("~", after) => (Step::Keys, after),
                    (key, after) => (Step::Key(key.into()), after),
                }
            };
            steps.push(step);
            rest = after.trim_start_matches('.');
        }
        if text.is_empty() {
            Err("a path is empty".into())
        } else {
            Ok(Self {
                text: text.into(),
                steps,
            })
        }
    }
}

impl Path {
    pub fn select<'d>(&self, from: Node<'d>) -> Vec<Node<'d>> {
        let mut found = Vec::new();
        follow(from, &self.steps, &mut found);
        found
    }
}

fn follow<'d>(node: Node<'d>, steps: &[Step], found: &mut Vec<Node<'d>>) {
    match steps {
        _ if node.is_null() => {}
        [] => found.push(node),
        [Step::Key(key), rest @ ..] => follow(node.get(key), rest, found),
        [Step::Items, rest @ ..] => node.items().for_each(|item| follow(item, rest, found)),
        [Step::Values, rest @ ..] => node
            .entries()
            .for_each(|(_, value)| follow(value, rest, found)),
        [Step::Keys, ..] => found.extend(node.entries().map(|(key, _)| key)),
        [Step::Descendants, rest @ ..] => {
            follow(node, rest, found);
            node.entries()
                .map(|(_, value)| value)
                .chain(node.items())
                .for_each(|child| follow(child, steps, found));
        }
    }
}

/// An object, with the item of an `each` for the paths that start with a dot.
#[derive(Clone, Copy)]
pub struct ObjectScope<'d> {
    pub root: Node<'d>,
    pub item: Node<'d>,
}

impl<'d> ObjectScope<'d> {
    pub fn of(root: Node<'d>) -> Self {
        Self { root, item: root }
    }
}

impl Scope for ObjectScope<'_> {
    fn find(&self, path: &Path) -> Vec<Found<'_>> {
        let nodes = path.select(if path.text.starts_with('.') {
            self.item
        } else {
            self.root
        });
        let text = |node: Node<'_>| node.bool().map(|flag| if flag { "true" } else { "false" });
        let found = nodes
            .into_iter()
            .map(|node| (text(node).unwrap_or(node.str()), node.offset()));
        found
            .map(|(text, offset)| Found {
                text: text.into(),
                offset: Some(offset),
            })
            .collect()
    }
}

/// `path` holds when it is set to anything but false; `path=a|b` when it has one of the values.
pub struct Condition {
    pub path: Path,
    pub values: Vec<String>,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, values) = text.split_once('=').unwrap_or((text, ""));
        Ok(Self {
            path: path.parse()?,
            values: values.split_terminator('|').map(Into::into).collect(),
        })
    }
}

impl Condition {
    pub fn holds(&self, scope: &dyn Scope) -> bool {
        scope
            .find(&self.path)
            .iter()
            .any(|found| match self.values.is_empty() {
                true => found.text != "false",
                false => self
                    .values
                    .iter()
                    .any(|value| crate::text::wildcard(value, &found.text)),
            })
    }
}

pub fn applies(when: &[Condition], unless: &[Condition], scope: &dyn Scope) -> bool {
    when.iter().all(|condition| condition.holds(scope))
        && !unless.iter().any(|condition| condition.holds(scope))
}

/// Text with `{path|other.path|'default':filter}` placeholders.
pub struct Template(Vec<Part>);

enum Part {
    Text(String),
    Placeholder {
        paths: Vec<Path>,
        default: Option<String>,
        filter: fn(&str) -> String,
    },
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut pieces = text.split('{');
        let mut parts = vec![Part::Text(pieces.next().unwrap_or("").into())];
        for piece in pieces {
            let (inside, after) = piece
                .split_once('}')
                .ok_or(format!("no closing `}}` in `{text}`"))?;
            let (choices, filter) = inside
                .rsplit_once(':')
                .filter(|(_, f)| !f.contains('\''))
                .unwrap_or((inside, ""));
            let filter: fn(&str) -> String = match filter {
                "" => |value| value.into(),
                "dashed" => |value| value.replace('_', "-"),
                "before-slash" => |value| {
                    value
                        .rsplit_once('/')
                        .map_or("", |(before, _)| before)
                        .into()
                },
                "after-slash" => |value| value.rsplit('/').next().unwrap_or("").into(),
                "before-equals" => |value| value.split('=').next().unwrap_or("").into(),
                other => return Err(format!("unknown filter `{other}`")),
            };
            let (defaults, paths): (Vec<_>, Vec<_>) = choices
                .split('|')
                .partition(|choice| choice.starts_with('\''));
            let paths = paths
                .into_iter()
                .map(str::parse)
                .collect::<Result<_, _>>()?;
            let default = defaults.first().map(|text| text.trim_matches('\'').into());
            parts.extend([
                Part::Placeholder {
                    paths,
                    default,
                    filter,
                },
                Part::Text(after.into()),
            ]);
        }
        Ok(Self(parts))
    }
}

impl Template {
    /// One text for each value of its placeholders; none if one of them has no value.
    pub fn expand(&self, scope: &dyn Scope) -> Vec<Found<'static>> {
        let mut texts = vec![Found {
            text: "".into(),
            offset: None,
        }];
        for part in &self.0 {
            match part {
                Part::Text(text) => texts
                    .iter_mut()
                    .for_each(|found| found.text.to_mut().push_str(text)),
                Part::Placeholder {
                    paths,
                    default,
                    filter,
                } => {
                    let filled = |path| {
                        scope
                            .find(path)
                            .into_iter()
                            .filter(|found| !found.text.is_empty())
                            .collect()
                    };
                    let fallback = || {
                        default
                            .iter()
                            .map(|text| Found {
                                text: text.into(),
                                offset: None,
                            })
                            .collect()
                    };
                    let values: Vec<Found> = paths
                        .iter()
                        .map(filled)
                        .find(|v: &Vec<_>| !v.is_empty())
                        .unwrap_or_else(fallback);
                    let join = |head: &Found, value: &Found| Found {
                        text: format!("{}{}", head.text, filter(&value.text)).into(),
                        offset: head.offset.or(value.offset),
                    };
                    texts = texts
                        .iter()
                        .flat_map(|head| values.iter().map(|value| join(head, value)))
                        .collect();
                }
            }
        }
        texts
    }

    pub fn first(&self, scope: &dyn Scope) -> Option<String> {
        self.expand(scope)
            .into_iter()
            .next()
            .map(|found| found.text.into_owned())
    }
}

macro_rules! deserialize_from_str {
    ($($type:ty),*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                typed::parsed(deserializer)
            }
        }
    )*};
}

deserialize_from_str!(Path, Condition, Template);
