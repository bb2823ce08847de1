//! Finds the parts of a document's text that must never be shown.

use std::ops::Range;

use super::{Document, Node};

/// The keys whose values are secret in any kind of object.
const SECRET_KEYS: [&str; 3] = [
    "stringData",
    "kubectl.kubernetes.io/last-applied-configuration",
    "secretGenerator",
];

/// The option with which `kubectl create secret` takes a value on its command line.
const LITERAL_OPTION: &str = "--from-literal";

/// The keys below which an Application or a kustomization holds the values of a chart, or the settings of a plugin.
const HELM_KEYS: [&str; 3] = ["helm", "valuesInline", "plugin"];

/// A Helm value is taken to be secret if its name has one of these, in any case.
const CREDENTIAL_WORDS: [&str; 6] = ["passw", "token", "secret", "credential", "key", "auth"];

impl Document {
    /// Source ranges that hold Secret values, in order of their start.
    pub fn secret_ranges(&self) -> &[Range<usize>] {
        self.secret_ranges
            .get_or_init(|| find_secret_ranges(self).into())
    }
}

fn find_secret_ranges(document: &Document) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    find_secrets_below(document.root(), &mut ranges);
    // Guessed positions could miss a value, so all of the document is hidden.
    if !document.exact_positions && !ranges.is_empty() {
        ranges.clear();
        ranges.push(document.range());
    }
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// Whether a URL in the text has a user part, or a token in its query.
fn holds_url_credential(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let url = rest.split(char::is_whitespace).next().unwrap_or("");
        let authority = url.split('/').next().unwrap_or("");
        let query = url.split_once('?').map_or("", |(_, query)| query);
        (authority.contains('@') && !authority.starts_with("git@")) || names_credential(query)
    })
}

/// Whether a string is a manifest or a patch that sets the data of a Secret.
fn is_patch_of_secret(text: &str) -> bool {
    let is_merge = text.contains("kind") && text.contains("Secret") && text.contains("data");
    let is_json_patch = text.contains("op") && text.contains("value") && text.contains("/data");
    text.contains(':') && (text.contains("stringData") || is_merge || is_json_patch)
}

fn names_credential(text: &str) -> bool {
    let lower = text.to_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| lower.contains(word))
}

/// `name` is the key that the node stands under.
fn hide_credentials_in_values(name: &str, node: Node, ranges: &mut Vec<Range<usize>>) {
    let is_block_of_values = name == "values" && names_credential(node.str());
    if is_block_of_values || names_credential(name) {
        return hide(node, ranges);
    }
    for (key, value) in node.pairs() {
        // An item of `parameters` has its name beside its value.
        let name = if node.get("name").exists()
            && ["value", "string", "array", "map"].contains(&key.str())
        {
            node.get("name")
        } else {
            key
        };
        hide_credentials_in_values(name.str(), value, ranges);
    }
    for item in node.items() {
        hide_credentials_in_values(name, item, ranges);
    }
}

fn find_secrets_below(node: Node, ranges: &mut Vec<Range<usize>>) {
    if node.str().contains(LITERAL_OPTION)
        || is_patch_of_secret(node.str())
        || holds_url_credential(node.str())
    {
        ranges.push(node.extent());
    }
    // As in a container's `env`.
    if node.get("value").exists() && names_credential(node.get("name").str()) {
        hide(node.get("value"), ranges);
    }
    let kind = node.get("kind").str();
    // The entries are read as written, because a repeated key that loses is still in the text.
    for (key, value) in node.pairs() {
        hide_if_secret(kind, key, value, ranges);
    }
    // A Secret's entries are also read resolved, to find those that a merge brings in.
    if kind == "Secret" {
        for (key, value) in node.entries() {
            hide_if_secret(kind, key, value, ranges);
        }
    }
    for (_, value) in node.pairs() {
        find_secrets_below(value, ranges);
    }
    for item in node.items() {
        find_secrets_below(item, ranges);
    }
}

/// Hides what is secret in one entry of a map whose `kind` field is `kind`.
fn hide_if_secret(kind: &str, key: Node, value: Node, ranges: &mut Vec<Range<usize>>) {
    if SECRET_KEYS.contains(&key.str()) || (kind == "Secret" && key.is("data")) {
        hide(value, ranges);
    } else if HELM_KEYS.contains(&key.str()) {
        hide_credentials_in_values("", value, ranges);
    } else if kind == "SecretList" && key.is("items") {
        for item in value.items() {
            hide(item.get("data"), ranges);
        }
    }
}

/// Hides a node and each node below it, because an alias may lead anywhere in the document.
fn hide(node: Node, ranges: &mut Vec<Range<usize>>) {
    if node.is_null() {
        return;
    }
    ranges.push(node.extent());
    for (_, value) in node.pairs() {
        hide(value, ranges);
    }
    for item in node.items() {
        hide(item, ranges);
    }
}
