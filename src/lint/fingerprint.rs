//! What identifies a finding from one run to the next. Users store these, so what goes into one must never change.

use crate::checks::{Finding, MentionRole};
use crate::kube::Key;

/// `unit` is the unit's stable name. `repeat` counts the earlier findings that are otherwise the same.
pub fn fingerprint(finding: &Finding, unit: &str, repeat: usize) -> String {
    let mut hasher = blake3::Hasher::new();
    let mut add = |part: &str| {
        hasher.update(part.as_bytes());
        hasher.update(b"\0");
    };
    add(finding.rule.id());
    add(unit);
    add(&repeat.to_string());
    for key in involved_keys(finding) {
        add(&key.cluster);
        add(&key.group);
        add(&key.kind);
        add(&key.namespace);
        add(key.name_without_hash());
    }
    hasher.finalize().to_hex()[..32].into()
}

/// The subject, and then every related object that is involved, so that a further cause makes a new finding.
fn involved_keys(finding: &Finding) -> Vec<Key> {
    let involved = finding
        .related
        .iter()
        .filter(|mention| mention.role == MentionRole::Involved);
    let mut keys: Vec<Key> = involved.map(|mention| mention.key).collect();
    keys.sort();
    keys.dedup();
    keys.insert(0, finding.subject.key);
    keys
}
