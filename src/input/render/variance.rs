//! Finds the values of Secrets that a chart generates anew each time, by rendering it twice.
//!
//! The result is kept at the end of the output, so that the cache holds it and a warm run renders nothing.

use std::sync::Arc;

use memchr::memmem;

use crate::input::files::parse_objects;
use crate::input::obtain::Materials;
use crate::input::paths::has_extension;
use crate::kube::{Name, Object};
use crate::yaml::SourceText;

const MARK: &[u8] = b"\n# wavelint: changing keys ";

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

/// For each Secret that has any, its position among the objects and the keys whose values change.
type Changes = Vec<(usize, Vec<String>)>;

/// Whether a second render may give other Secrets. What an archive holds is not looked at.
pub fn may_vary(output: &[u8], materials: &Materials) -> bool {
    let has = |bytes: &[u8], word: &str| memmem::find(bytes, word.as_bytes()).is_some();
    let mut files = materials.files.iter();
    has(output, "\nkind: Secret\n")
        && files.any(|(place, material)| {
            has_extension(place, "tgz")
                || RANDOM_FUNCTIONS
                    .iter()
                    .any(|name| has(&material.bytes, name))
        })
}

/// Adds to the first output what differs in the second.
pub fn note(first: &mut Vec<u8>, second: Vec<u8>) {
    let objects = |bytes| {
        SourceText::decode(String::new(), None, bytes)
            .and_then(parse_objects)
            .unwrap_or_default()
    };
    let mut changes = Changes::new();
    for (position, (one, other)) in objects(first.clone())
        .iter()
        .zip(&objects(second))
        .enumerate()
    {
        let keys = changing_keys(one, other);
        if !keys.is_empty() {
            changes.push((position, keys));
        }
    }
    if !changes.is_empty() {
        first.extend(MARK);
        first.extend(serde_json::to_vec(&changes).unwrap_or_default());
    }
}

fn changing_keys(one: &Object, other: &Object) -> Vec<String> {
    let mut keys = Vec::new();
    if one.written.is_secret() && one.written == other.written {
        for (map, other_map) in one.data_maps().into_iter().zip(other.data_maps()) {
            let changed = map
                .entries()
                .filter(|(key, value)| value.str() != other_map.get(key.str()).str());
            keys.extend(changed.map(|(key, _)| key.str().to_string()));
        }
    }
    keys
}

/// Takes the note off the end of an output.
pub fn take_note(output: &mut Vec<u8>) -> Changes {
    let Some(start) = memmem::rfind(output, MARK) else {
        return Changes::new();
    };
    let Ok(changes) = serde_json::from_slice(&output[start + MARK.len()..]) else {
        return Changes::new();
    };
    output.truncate(start);
    changes
}

pub fn mark(objects: &mut [Object], changes: Changes) {
    for (position, keys) in changes {
        if let Some(secret) = objects.get_mut(position) {
            secret.changing_keys = Some(Arc::new(keys.iter().map(|key| Name::new(key)).collect()));
        }
    }
}
