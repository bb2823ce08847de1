//! Finds the values of Secrets that a chart generates anew each time, by rendering it twice.

use std::sync::Arc;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::files::parse_objects;
use crate::kube::{Name, Object};
use crate::render::materials::Materials;
use crate::yaml::SourceText;

/// How the template functions start whose results differ from call to call.
const RANDOM_FUNCTIONS: [&str; 9] = [
    "rand",
    "uuidv4",
    "genCA",
    "genSelfSigned",
    "genSigned",
    "genPrivateKey",
    "htpasswd",
    "bcrypt",
    "encryptAES",
];

/// The keys of one Secret whose values differ between two renders.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChangingKeys {
    namespace: String,
    name: String,
    keys: Vec<String>,
}

/// Whether a second render may give other Secrets.
pub fn may_vary(output: &[u8], materials: &Materials) -> bool {
    let has = |bytes: &[u8], word: &str| memmem::find(bytes, word.as_bytes()).is_some();
    has(output, "\nkind: Secret\n")
        && materials
            .unpacked()
            .iter()
            .any(|(_, bytes)| RANDOM_FUNCTIONS.iter().any(|name| has(bytes, name)))
}

pub fn between(first: &[u8], second: &[u8]) -> Vec<ChangingKeys> {
    let [first, second] = [first, second].map(String::from_utf8_lossy);
    let objects = |text| parse_objects(SourceText::from_text("", text)).unwrap_or_default();
    let mut changes = Vec::new();
    let documents = first.split("\n---\n").zip(second.split("\n---\n"));
    for (one, other) in documents.filter(|(one, other)| one != other) {
        changes.extend(
            objects(one)
                .iter()
                .zip(&objects(other))
                .filter_map(|(one, other)| changing_keys(one, other)),
        );
    }
    changes
}

fn changing_keys(one: &Object, other: &Object) -> Option<ChangingKeys> {
    let mut keys = Vec::new();
    for (map, other_map) in one.data_maps().into_iter().zip(other.data_maps()) {
        let changed = map
            .entries()
            .filter(|(key, value)| value.str() != other_map.get(key.str()).str());
        keys.extend(changed.map(|(key, _)| key.str().to_string()));
    }
    let secret = one.written;
    (secret.is_secret() && secret == other.written && !keys.is_empty()).then(|| ChangingKeys {
        namespace: secret.namespace.as_str().into(),
        name: secret.name.as_str().into(),
        keys,
    })
}

pub fn mark(objects: &mut [Object], changes: &[ChangingKeys]) {
    for secret in objects
        .iter_mut()
        .filter(|object| object.written.is_secret())
    {
        let key = secret.written;
        if let Some(change) = changes
            .iter()
            .find(|change| *key.name == change.name && *key.namespace == change.namespace)
        {
            secret.changing_keys = Some(Arc::new(
                change.keys.iter().map(|key| Name::new(key)).collect(),
            ));
        }
    }
}
