//! Labels and label selectors.

use crate::yaml::Node;

#[derive(Default)]
pub struct Labels<'d>(pub Vec<(&'d str, &'d str)>);

impl<'d> Labels<'d> {
    pub fn of(map: Node<'d>) -> Self {
        let pairs = map.entries().map(|(key, value)| (key.str(), value.str()));
        Self(pairs.collect())
    }

    pub fn get(&self, key: &str) -> Option<&'d str> {
        let (_, value) = self.0.iter().find(|(name, _)| *name == key)?;
        Some(value)
    }
}

/// A label selector. An empty one selects everything.
#[derive(Default)]
pub struct Selector<'d> {
    /// The labels that must all be present. Candidates are looked up by them.
    pub equal: Labels<'d>,
    expressions: Vec<Node<'d>>,
}

impl<'d> Selector<'d> {
    /// Reads `matchLabels` and `matchExpressions`. An empty or absent node selects everything.
    pub fn of(node: Node<'d>) -> Self {
        Self {
            equal: Labels::of(node.get("matchLabels")),
            expressions: node.get("matchExpressions").items().collect(),
        }
    }

    /// Reads a plain map of labels, as a Service has it.
    pub fn of_map(map: Node<'d>) -> Self {
        Self {
            equal: Labels::of(map),
            expressions: Vec::new(),
        }
    }

    /// Reads kubectl's `a=b,c=d`. Returns `None` for the other forms, such as `a!=b` and `a in (b)`.
    pub fn parse(text: &'d str) -> Option<Self> {
        let mut pairs = Vec::new();
        for term in text.split(',') {
            let (key, value) = term.split_once("==").or_else(|| term.split_once('='))?;
            if key.ends_with('!') {
                return None;
            }
            pairs.push((key, value));
        }
        Some(Self {
            equal: Labels(pairs),
            expressions: Vec::new(),
        })
    }

    /// The keys of all labels that it looks at.
    pub fn keys(&self) -> impl Iterator<Item = &'d str> {
        let label_keys = self.equal.0.iter().map(|(key, _)| *key);
        let expressions = self.expressions.iter();
        label_keys.chain(expressions.map(|expression| expression.get("key").str()))
    }

    pub fn is_empty(&self) -> bool {
        self.keys().next().is_none()
    }

    /// One of the labels that everything it matches has.
    pub fn required_label(&self) -> Option<(&'d str, &'d str)> {
        self.equal.0.first().copied()
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        let mut equal = self.equal.0.iter();
        let mut expressions = self.expressions.iter();
        equal.all(|&(key, value)| labels.get(key) == Some(value))
            && expressions.all(|&expression| expression_matches(expression, labels))
    }
}

/// Whether `labels` satisfy one item of `matchExpressions`. An unknown operator matches nothing.
pub fn expression_matches(expression: Node, labels: &Labels) -> bool {
    let value = labels.get(expression.get("key").str());
    let mut listed_values = expression.get("values").texts();
    let is_listed = listed_values.any(|listed| Some(listed) == value);
    match expression.get("operator").str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Schemas, parse_text};

    fn selects_web_frontend(selector: &str) -> bool {
        let documents = parse_text(selector, Schemas::Keep).unwrap();
        let labels = Labels(vec![("app", "web"), ("tier", "front")]);
        Selector::of(documents[0].root()).matches(&labels)
    }

    #[test]
    fn every_label_and_expression_must_match() {
        for (input, expected) in [
            ("{}", true),
            ("matchLabels: {app: web}", true),
            ("matchLabels: {app: web, tier: back}", false),
            ("matchLabels: {zone: ''}", false),
            (
                "{matchLabels: {app: web}, matchExpressions: [{key: zone, operator: Exists}]}",
                false,
            ),
        ] {
            assert_eq!(selects_web_frontend(input), expected, "{input}");
        }
    }

    #[test]
    fn expressions_follow_their_operator() {
        for (input, expected) in [
            ("key: app, operator: In, values: [db, web]", true),
            ("key: app, operator: In, values: [db]", false),
            ("key: zone, operator: In, values: [a]", false),
            ("key: app, operator: NotIn, values: [web]", false),
            ("key: zone, operator: NotIn, values: [a]", true),
            ("key: app, operator: Exists", true),
            ("key: zone, operator: Exists", false),
            ("key: app, operator: DoesNotExist", false),
            ("key: zone, operator: DoesNotExist", true),
            ("key: app, operator: in, values: [web]", false),
        ] {
            let selector = format!("matchExpressions: [{{{input}}}]");
            assert_eq!(selects_web_frontend(&selector), expected, "{input}");
        }
    }

    #[test]
    fn only_equalities_are_read_from_a_command_line() {
        for (input, expected) in [
            ("app=web", Some(vec![("app", "web")])),
            ("a==b,c=", Some(vec![("a", "b"), ("c", "")])),
            ("a=b,c!=d", None),
            ("app in (web)", None),
            ("app", None),
        ] {
            let pairs = Selector::parse(input).map(|selector| selector.equal.0);
            assert_eq!(pairs, expected, "{input}");
        }
    }
}
