//! The small language of rule files: paths, `{placeholders}` and conditions.

mod condition;
mod path;
mod placeholder;

use std::borrow::Cow;

use crate::yaml::Node;

pub use condition::{Condition, applies};
pub use path::FieldPath;
pub use placeholder::Template;

/// A value that a path found.
pub struct Found<'v> {
    /// Empty for a map or list.
    pub text: Cow<'v, str>,
    /// Its source offset, if it has one.
    pub offset: Option<usize>,
}

impl<'v> Found<'v> {
    /// A value that has no place in a source.
    pub fn unplaced(text: impl Into<Cow<'v, str>>) -> Self {
        let text = text.into();
        Self { text, offset: None }
    }
}

/// What paths are looked up in: an object, or a command line.
pub trait Scope {
    fn find(&self, path: &FieldPath) -> Vec<Found<'_>>;
}

/// An object in which paths are looked up.
#[derive(Clone, Copy)]
pub struct ObjectScope<'d> {
    pub root: Node<'d>,
    /// The current item of an `each`. A path that starts with a dot is looked up in it.
    pub item: Node<'d>,
}

impl<'d> ObjectScope<'d> {
    /// The scope outside any `each`, where all paths start at `root`.
    pub fn of(root: Node<'d>) -> Self {
        Self { root, item: root }
    }
}

impl Scope for ObjectScope<'_> {
    fn find(&self, path: &FieldPath) -> Vec<Found<'_>> {
        let start = if path.text.starts_with('.') {
            self.item
        } else {
            self.root
        };
        path.select(start).into_iter().map(value_of).collect()
    }
}

/// A boolean reads as `true` or `false`, however it is spelled.
fn value_of(node: Node<'_>) -> Found<'_> {
    let text = match node.bool() {
        Some(true) => "true",
        Some(false) => "false",
        None => node.str(),
    };
    Found {
        text: Cow::Borrowed(text),
        offset: Some(node.offset()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Schemas, parse_text};

    const SAMPLE: &str = "\
name: my_app
empty: ''
enabled: yes
paused: off
image: registry/team/web
option: a=b=c
labels: {example.com/tier: front, zone: a}
ports: [{name: http, port: 80}, {name: dns, port: 53}]
";

    /// Calls `check` with the sample object, whose first port is the item of an `each`.
    fn in_sample<T>(check: impl FnOnce(&ObjectScope) -> T) -> T {
        let documents = parse_text(SAMPLE, Schemas::Keep).unwrap();
        let root = documents[0].root();
        let item = root.get("ports").items().next().unwrap();
        check(&ObjectScope { root, item })
    }

    fn texts(values: Vec<Found>) -> Vec<String> {
        values.into_iter().map(|found| found.text.into()).collect()
    }

    #[test]
    fn a_path_finds_every_value_that_it_leads_to() {
        for (input, expected) in [
            ("labels.zone", vec!["a"]),
            ("labels[example.com/tier]", vec!["front"]),
            ("labels.*", vec!["front", "a"]),
            ("labels.~", vec!["example.com/tier", "zone"]),
            ("ports[].port", vec!["80", "53"]),
            ("**.name", vec!["my_app", "http", "dns"]),
            (".name", vec!["http"]),
            ("enabled", vec!["true"]),
            ("labels", vec![""]),
            ("missing.name", vec![]),
        ] {
            let path = input.parse().unwrap();
            let found = in_sample(|scope| texts(scope.find(&path)));
            assert_eq!(found, expected, "{input}");
        }
    }

    #[test]
    fn a_condition_holds_if_any_value_fits() {
        for (input, expected) in [
            ("enabled", true),
            ("labels", true),
            ("empty", true),
            ("paused", false),
            ("missing", false),
            ("paused=false", true),
            ("ports[].name=ssh|dns", true),
            ("ports[].name=ssh", false),
            ("image=*/web", true),
            ("missing=*", false),
        ] {
            let condition: Condition = input.parse().unwrap();
            let holds = in_sample(|scope| condition.holds(scope));
            assert_eq!(holds, expected, "{input}");
        }
    }

    #[test]
    fn a_rule_needs_every_when_and_no_unless() {
        fn conditions(text: &str) -> Vec<Condition> {
            let words = text.split_whitespace();
            words.map(|word| word.parse().unwrap()).collect()
        }
        for ((when, unless), expected) in [
            (("", ""), true),
            (("enabled name", "paused"), true),
            (("enabled paused", ""), false),
            (("enabled", "paused name"), false),
        ] {
            let found = in_sample(|scope| applies(&conditions(when), &conditions(unless), scope));
            assert_eq!(found, expected, "when {when}, unless {unless}");
        }
    }

    #[test]
    fn a_template_gives_one_text_for_each_combination_of_values() {
        for (input, expected) in [
            ("plain", vec!["plain"]),
            ("{name}-tls", vec!["my_app-tls"]),
            ("{missing|empty|name|image}", vec!["my_app"]),
            ("{missing|'a:b'}", vec!["a:b"]),
            ("a{missing|''}", vec!["a"]),
            ("{name}-{missing}", vec![]),
            (
                "{labels.*}:{ports[].port}",
                vec!["front:80", "front:53", "a:80", "a:53"],
            ),
        ] {
            let template: Template = input.parse().unwrap();
            let found = in_sample(|scope| texts(template.expand(scope)));
            assert_eq!(found, expected, "{input}");
        }
    }

    #[test]
    fn a_filter_changes_values_and_defaults() {
        for (input, expected) in [
            ("{name:dashed}", "my-app"),
            ("{missing|'a_b':dashed}", "a-b"),
            ("{image:before-slash}", "registry/team"),
            ("{name:before-slash}", ""),
            ("{image:after-slash}", "web"),
            ("{name:after-slash}", "my_app"),
            ("{option:before-equals}", "a"),
        ] {
            let template: Template = input.parse().unwrap();
            let first = in_sample(|scope| template.first(scope));
            assert_eq!(first.as_deref(), Some(expected), "{input}");
        }
    }

    #[test]
    fn a_text_has_the_offset_of_its_first_value_from_the_object() {
        for (input, expected) in [
            ("{name}{image}", Some(6)),
            ("{missing|'a'}{name}", Some(6)),
            ("plain", None),
        ] {
            let template: Template = input.parse().unwrap();
            let offset = in_sample(|scope| template.expand(scope)[0].offset);
            assert_eq!(offset, expected, "{input}");
        }
    }

    #[test]
    fn a_malformed_template_is_refused() {
        for (input, expected) in [
            ("{name", "no closing `}` in `{name`"),
            ("{labels[a}", "no closing `]` in `labels[a`"),
            ("{}", "a path is empty"),
            ("{name:upper}", "unknown filter `upper`"),
        ] {
            assert_eq!(input.parse::<Template>().unwrap_err(), expected);
        }
    }
}
