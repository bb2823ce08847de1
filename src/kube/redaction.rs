//! Copies of objects that are safe to show.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashSet;
use regex_lite::Regex;
use serde_json::Value;

use super::key::Key;
use super::object::Object;
use crate::yaml::{Node, names_credential};

pub const HIDDEN: &str = "<hidden>";

/// A shorter value would be found in much that has nothing to do with it.
const SHORTEST_SOUGHT_VALUE: usize = 6;

/// The same for a word that may be any part of a value.
const SHORTEST_SOUGHT_WORD: usize = 12;
/// In any kind, a field whose name ends in one of these holds a credential.
const CREDENTIAL_FIELDS: [&str; 9] = [
    "pass",
    "pwd",
    "webhookurl",
    "password",
    "passwd",
    "token",
    "apikey",
    "clientsecret",
    "secretaccesskey",
];

/// A setting in a file, a script or an argument, up to where its value starts.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:passw\w*|pass|pwd|tokens?|secret|credentials?|[_.-]key|apikey|authorization|webhook_?url)";
    Regex::new(&format!(r#"(?i)^(.*?{name}["']?[ \t]*[:=][ \t]*|.*?<\w*{name}>|\s*\w*(?:password|requirepass|masterauth)[ \t]+)(.*)$"#)).expect("the pattern is valid")
});

/// The text without the value of each setting that is named like a credential, which may be on the lines below it.
fn without_credentials(text: &str) -> String {
    let mut hidden_below = None;
    let mut hide_line = |line: &str| {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if hidden_below
            .is_some_and(|depth| indent > depth || (indent == depth && content.starts_with("- ")))
            && !content.is_empty()
        {
            return format!("{}{HIDDEN}", &line[..indent]);
        }
        let setting = ASSIGNMENT.captures(line);
        let starts_block = |value: &str| value.trim().is_empty() || value.starts_with(['|', '>']);
        if !content.is_empty() {
            hidden_below = setting
                .as_ref()
                .is_some_and(|found| starts_block(&found[2]))
                .then_some(indent);
        }
        setting
            .filter(|found| !found[2].trim().is_empty())
            .map_or(line.into(), |found| format!("{}{HIDDEN}", &found[1]))
    };
    text.split('\n')
        .map(&mut hide_line)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Hides Secret values and credentials, also where a chart has copied one into another object.
pub struct Redaction {
    values: BTreeSet<String>,
    /// All values of the Secrets that the unit's Applications sync.
    synced: Vec<String>,
}

impl Redaction {
    pub fn among<'o>(objects: impl Iterator<Item = &'o Object> + Clone) -> Self {
        let mut values = BTreeSet::new();
        for secret in objects.clone().filter(|object| object.written.is_secret()) {
            for (_, value) in secret_data(secret)
                .into_iter()
                .filter(|(key, _)| names_credential(key))
            {
                values.insert(STANDARD.encode(&value));
                values.extend(String::from_utf8(value));
            }
        }
        // A default password is often just the name of the product.
        values.retain(|value| value.len() >= SHORTEST_SOUGHT_VALUE);
        if !values.is_empty() {
            let public: Vec<&str> = objects.flat_map(names_and_images).collect();
            values.retain(|value| !public.iter().any(|text| text.contains(value.as_str())));
        }
        Self {
            values,
            synced: Vec::new(),
        }
    }

    /// An Application may give its chart a value for one of these Secrets, under any name.
    pub fn with_synced<'o>(mut self, objects: impl Iterator<Item = &'o Object>) -> Self {
        let values = objects
            .filter(|object| object.written.is_secret())
            .flat_map(|secret| secret_data(secret).into_values());
        self.synced = values
            .filter_map(|value| String::from_utf8(value).ok())
            .collect();
        self
    }

    /// A function that copies any node of the object, given the name of its field.
    pub fn of<'a>(&'a self, object: &'a Object) -> impl Fn(&str, Node) -> Value + 'a {
        let secret_nodes = if object.written.is_crd() {
            HashSet::default()
        } else {
            object.document.secret_nodes()
        };
        let hider = Hider {
            values: &self.values,
            synced: if object.written.group == "argoproj.io" {
                &self.synced
            } else {
                &[]
            },
            secret_nodes,
            key: object.written,
        };
        move |name, node| {
            if hider.key.is_crd() {
                node.to_json()
            } else {
                hider.copy(name, node)
            }
        }
    }
}

/// The object's own name, and the name and the image of each of its containers.
fn names_and_images(object: &Object) -> impl Iterator<Item = &str> {
    let containers = object
        .document
        .nodes()
        .filter(|node| node.get("image").is_string());
    let of_containers =
        containers.flat_map(|container| ["name", "image"].map(|field| container.get(field).str()));
    of_containers.chain([object.written.name.as_str()])
}

struct Hider<'a> {
    values: &'a BTreeSet<String>,
    synced: &'a [String],
    secret_nodes: HashSet<u32>,
    key: Key,
}

impl Hider<'_> {
    fn copy(&self, name: &str, node: Node) -> Value {
        // In `password: {abc}`, YAML takes the value for a key.
        let has_bare_key = || node.entries().any(|(_, value)| value.is_null());
        let is_data = ["data", "stringData"].contains(&name);
        if !is_data && self.secret_nodes.contains(&node.index()) && has_bare_key() {
            return HIDDEN.into();
        }
        if node.is_map() {
            // A slip of the pen can make a Secret's value part of a key.
            let shown = |key: &str| {
                key.split_once([':', '=', ' '])
                    .filter(|_| self.secret_nodes.contains(&node.index()))
                    .map_or(key.into(), |(start, _)| format!("{start}{HIDDEN}"))
            };
            return node
                .entries()
                .map(|(key, value)| (shown(key.str()), self.copy(key.str(), value)))
                .collect();
        }
        if node.is_list() {
            // In `[--password, x]`, the item before names it.
            let before = std::iter::once("").chain(node.items().map(Node::str));
            let name_of = |before: &'_ str| {
                if before.starts_with("--") && !before.contains('=') {
                    before.to_string()
                } else {
                    name.to_string()
                }
            };
            return node
                .items()
                .zip(before)
                .map(|(item, before)| self.copy(&name_of(before), item))
                .collect();
        }
        match node.to_json() {
            _ if node.exists() && self.secret_nodes.contains(&node.index()) => HIDDEN.into(),
            Value::String(text) if self.names_credential(name) || text.contains("PRIVATE KEY") => {
                HIDDEN.into()
            }
            Value::String(text) => {
                let text = self.without_synced(without_credentials(&text));
                self.values
                    .iter()
                    .fold(text, |text, value| text.replace(value, HIDDEN))
                    .into()
            }
            other => other,
        }
    }

    fn without_synced(&self, text: String) -> String {
        let words =
            text.split(|character: char| character.is_whitespace() || "\"'".contains(character));
        let secret = words.filter(|word| {
            word.len() >= SHORTEST_SOUGHT_WORD
                && self.synced.iter().any(|value| value.contains(word))
        });
        secret.fold(text.clone(), |text, word| text.replace(word, HIDDEN))
    }

    fn names_credential(&self, field: &str) -> bool {
        let letters = field.to_lowercase().replace(['-', '_', '.'], "");
        let is_variable =
            self.key.holds_keys() && ["secret", "key"].iter().any(|word| letters.ends_with(word));
        is_variable || CREDENTIAL_FIELDS.iter().any(|word| letters.ends_with(word))
    }
}

/// The values of a Secret as the API server stores them.
pub fn secret_data(secret: &Object) -> BTreeMap<&str, Vec<u8>> {
    let decoded = |text: &str| {
        STANDARD
            .decode(text.replace(['\r', '\n'], ""))
            .unwrap_or_else(|_| text.into())
    };
    let encoded = secret
        .at("data")
        .entries()
        .map(|(key, value)| (key.str(), decoded(value.str())));
    encoded
        .chain(
            secret
                .at("stringData")
                .entries()
                .map(|(key, value)| (key.str(), value.str().into())),
        )
        .collect()
}
