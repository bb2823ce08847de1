//! Labels and label selectors.

use crate::yaml::Node;

#[derive(Default)]
pub struct Labels<'d>(pub Vec<(&'d str, &'d str)>);

impl<'d> Labels<'d> {
    pub fn of(map: Node<'d>) -> Self {
        Self(
            map.entries()
                .map(|(key, value)| (key.str(), value.str()))
                .collect(),
        )
    }

    pub fn get(&self, key: &str) -> Option<&'d str> {
        self.0
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| *value)
    }
}

#[derive(Default)]
pub struct Selector<'d> {
    /// Pairs that must all be present, by which candidates are looked up.
    pub equal: Labels<'d>,
    expressions: Vec<Node<'d>>,
}

impl<'d> Selector<'d> {
    /// From `matchLabels` and `matchExpressions`. An empty or absent one selects everything.
    pub fn of(node: Node<'d>) -> Self {
        Self {
            equal: Labels::of(node.get("matchLabels")),
            expressions: node.get("matchExpressions").items().collect(),
        }
    }

    /// From a plain map, as a Service has it.
    pub fn of_map(map: Node<'d>) -> Self {
        Self {
            equal: Labels::of(map),
            ..Self::default()
        }
    }

    /// From kubectl's `a=b,c=d`; none for the richer forms.
    pub fn parse(text: &'d str) -> Option<Self> {
        let pair = |term: &'d str| {
            term.split_once("==")
                .or(term.split_once('='))
                .filter(|(key, _)| !key.ends_with('!'))
        };
        Some(Self {
            equal: Labels(text.split(',').map(pair).collect::<Option<_>>()?),
            ..Self::default()
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &'d str> {
        self.equal
            .0
            .iter()
            .map(|(key, _)| *key)
            .chain(self.expressions.iter().map(|it| it.get("key").str()))
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.equal
            .0
            .iter()
            .all(|&(key, value)| labels.get(key) == Some(value))
            && self.expressions.iter().all(|expression| {
                let value = labels.get(expression.get("key").str());
                let is_listed = expression
                    .get("values")
                    .texts()
                    .any(|listed| Some(listed) == value);
                match expression.get("operator").str() {
                    "In" => is_listed,
                    "NotIn" => !is_listed,
                    "Exists" => value.is_some(),
                    "DoesNotExist" => value.is_none(),
                    _ => false,
                }
            })
    }
}
