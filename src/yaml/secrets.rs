//! The parts of a document's text that must never be shown.

use std::ops::Range;

use super::{Document, Node};

/// Where a value is secret whatever object it is in.
const SECRET_KEYS: [&str; 3] = [
    "stringData",
    "kubectl.kubernetes.io/last-applied-configuration",
    "secretGenerator",
];

impl Document {
    /// Source ranges that hold Secret values, in order of their start.
    pub fn secret_ranges(&self) -> &[Range<usize>] {
        self.secret_ranges.get_or_init(|| {
            let mut ranges = Vec::new();
            if ["Secret", "--from-literal"]
                .iter()
                .chain(&SECRET_KEYS)
                .any(|word| self.text().contains(word))
            {
                collect(self.root(), &mut ranges);
            }
            if !self.exact_positions && !ranges.is_empty() {
                ranges = vec![self.range()];
            }
            ranges.sort_by_key(|range| range.start);
            ranges.into()
        })
    }
}

fn collect(node: Node, ranges: &mut Vec<Range<usize>>) {
    if node.str().contains("--from-literal") {
        ranges.push(node.extent());
    }
    let is_secret = node.get("kind").is("Secret");
    let is_secret_list = node.get("kind").is("SecretList");
    // As written, since a repeated key that loses is still in the text; and resolved, for what a merge brings in.
    for (key, value) in node
        .pairs()
        .chain(is_secret.then(|| node.entries()).into_iter().flatten())
    {
        if SECRET_KEYS.contains(&key.str()) || (is_secret && key.is("data")) {
            hide(value, ranges);
        } else if is_secret_list && key.is("items") {
            value
                .items()
                .for_each(|item| hide(item.get("data"), ranges));
        }
    }
    node.pairs().for_each(|(_, value)| collect(value, ranges));
    node.items().for_each(|item| collect(item, ranges));
}

/// Goes down to each scalar, because an alias may lead anywhere in the document.
fn hide(node: Node, ranges: &mut Vec<Range<usize>>) {
    if node.exists() {
        ranges.push(node.extent());
        node.pairs()
            .map(|(_, value)| value)
            .chain(node.items())
            .for_each(|child| hide(child, ranges));
    }
}
