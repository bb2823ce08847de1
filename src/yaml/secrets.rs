//! Finds the parts of a document's text that must never be shown.

use std::ops::Range;

use foldhash::HashSet;

use super::{Document, Node};

/// The keys whose values are secret in any kind of object.
const SECRET_KEYS: [&str; 3] = [
    "stringData",
    "kubectl.kubernetes.io/last-applied-configuration",
    "secretGenerator",
];

/// The fields of a Secret that hold none of its values.
const PUBLIC_FIELDS: [&str; 6] = ["apiVersion", "kind", "metadata", "type", "immutable", "<<"];
/// The option with which `kubectl create secret` takes a value on its command line.
const LITERAL_OPTION: &str = "--from-literal";

/// The keys below which an Application or a kustomization holds the values of a chart, or the settings of a plugin.
const HELM_KEYS: [&str; 3] = ["helm", "valuesInline", "plugin"];

/// A Helm value is taken to be secret if its name has one of these, in any case.
const CREDENTIAL_WORDS: [&str; 9] = [
    "pass",
    "pwd",
    "webhook_url",
    "webhookurl",
    "token",
    "secret",
    "credential",
    "key",
    "auth",
];

impl Document {
    /// Source ranges that hold Secret values, in order of their start.
    pub fn secret_ranges(&self) -> &[Range<usize>] {
        self.secret_ranges
            .get_or_init(|| find_secret_ranges(self).into())
    }

    /// The [`Node::index`] of each node that holds such a value.
    pub fn secret_nodes(&self) -> HashSet<u32> {
        secrets_in(self).into_iter().map(Node::index).collect()
    }
}

fn secrets_in(document: &Document) -> Vec<Node<'_>> {
    let mut secrets = Vec::new();
    find_secrets_below(document.root(), &mut secrets);
    secrets
}

fn find_secret_ranges(document: &Document) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = secrets_in(document).into_iter().map(Node::extent).collect();
    // Guessed positions could miss a value, so all of the document is hidden.
    if !document.exact_positions && !ranges.is_empty() {
        return vec![document.range()];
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

pub fn names_credential(text: &str) -> bool {
    let lower = text.to_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| lower.contains(word))
}

/// `name` is the key that the node stands under.
fn hide_credentials_in_values<'d>(name: &str, node: Node<'d>, secrets: &mut Vec<Node<'d>>) {
    let is_block_of_values = name == "values" && names_credential(node.str());
    if is_block_of_values || names_credential(name) {
        return hide(node, secrets);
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
        hide_credentials_in_values(name.str(), value, secrets);
    }
    for item in node.items() {
        hide_credentials_in_values(name, item, secrets);
    }
}

fn find_secrets_below<'d>(node: Node<'d>, secrets: &mut Vec<Node<'d>>) {
    if node.str().contains(LITERAL_OPTION)
        || is_patch_of_secret(node.str())
        || holds_url_credential(node.str())
    {
        secrets.push(node);
    }
    // As in a container's `env`.
    if node.get("value").exists() && names_credential(node.get("name").str()) {
        hide(node.get("value"), secrets);
    }
    // As in an `env` that is written as for Docker.
    let env = node.get("env");
    secrets.extend(env.items().filter(|item| {
        item.str()
            .split_once('=')
            .is_some_and(|(name, _)| names_credential(name))
    }));
    for (_, value) in env
        .pairs()
        .filter(|(name, value)| value.text().is_some() && names_credential(name.str()))
    {
        hide(value, secrets);
    }
    let kind = node.get("kind").str();
    // A misspelt `stringData` or a lost indent leaves a value in a field that a Secret does not have.
    if kind == "Secret" && node.get("metadata").exists() {
        for (_, value) in node
            .pairs()
            .filter(|(key, _)| !PUBLIC_FIELDS.contains(&key.str()))
        {
            hide(value, secrets);
        }
    }
    // The entries are read as written, because a repeated key that loses is still in the text.
    for (key, value) in node.pairs() {
        hide_if_secret(kind, key, value, secrets);
    }
    // A Secret's entries are also read resolved, to find those that a merge brings in.
    if kind == "Secret" {
        for (key, value) in node.entries() {
            hide_if_secret(kind, key, value, secrets);
        }
    }
    for (_, value) in node.pairs() {
        find_secrets_below(value, secrets);
    }
    for item in node.items() {
        find_secrets_below(item, secrets);
    }
}

/// Hides what is secret in one entry of a map whose `kind` field is `kind`.
fn hide_if_secret<'d>(kind: &str, key: Node, value: Node<'d>, secrets: &mut Vec<Node<'d>>) {
    if SECRET_KEYS.contains(&key.str()) || (kind == "Secret" && (key.is("data") || key.is("spec")))
    {
        hide(value, secrets);
    } else if HELM_KEYS.contains(&key.str()) {
        hide_credentials_in_values("", value, secrets);
    } else if kind == "SecretList" && key.is("items") {
        for item in value.items() {
            hide(item.get("data"), secrets);
        }
    }
}

/// Hides a node and each node below it, because an alias may lead anywhere in the document.
fn hide<'d>(node: Node<'d>, secrets: &mut Vec<Node<'d>>) {
    if node.is_null() {
        return;
    }
    secrets.push(node);
    for (_, value) in node.pairs() {
        hide(value, secrets);
    }
    for item in node.items() {
        hide(item, secrets);
    }
}
