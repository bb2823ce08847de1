//! What identifies a finding from one run to the next. Users store these, so what goes into one must never change.

use crate::checks::{Finding, MentionRole};
use crate::kube::{Key, Name};

/// `unit` is the unit's stable name. `repeat` counts the earlier findings that are otherwise the same.
/// `written_cluster` says how the Application of an object names its cluster.
pub fn fingerprint(
    finding: &Finding,
    unit: &str,
    repeat: usize,
    written_cluster: impl Fn(&Key) -> Name,
) -> String {
    let mut hasher = blake3::Hasher::new();
    let mut add = |part: &str| {
        hasher.update(part.as_bytes());
        hasher.update(b"\0");
    };
    add(finding.rule.id());
    add(unit);
    add(&repeat.to_string());
    for key in involved_keys(finding, written_cluster) {
        add(&key.cluster);
        add(&key.group);
        add(&key.kind);
        add(&key.namespace);
        add(key.name_without_hash());
    }
    hasher.finalize().to_hex()[..32].into()
}

/// The subject, and then every related object that is involved, so that a further cause makes a new finding.
fn involved_keys(finding: &Finding, written_cluster: impl Fn(&Key) -> Name) -> Vec<Key> {
    let as_written = |key: Key| Key {
        cluster: written_cluster(&key),
        ..key
    };
    let involved = finding
        .related
        .iter()
        .filter(|mention| mention.role == MentionRole::Involved);
    let mut keys: Vec<Key> = involved.map(|mention| as_written(mention.key)).collect();
    keys.sort();
    keys.dedup();
    keys.insert(0, as_written(finding.subject.key));
    keys
}
