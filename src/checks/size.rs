//! Whether an object fits into the annotation in which client-side apply keeps a copy of it.

use crate::kube::{Resource, objects_of};
use crate::yaml;

/// The most that an object's annotations may hold.
const ANNOTATION_LIMIT: usize = 256 * 1024;

/// Shorter YAML hardly reaches the limit as JSON, so it need not be converted.
const SUSPICIOUS_YAML_BYTES: usize = ANNOTATION_LIMIT * 3 / 4;

/// The object's size as JSON, if that is too large.
pub fn over_limit(resource: &Resource) -> Option<usize> {
    let size = if resource.key.is_crd() {
        size_of_crd(resource)?
    } else {
        size_of_other(resource)?
    };
    (size > ANNOTATION_LIMIT).then_some(size)
}

/// A CRD is first read without its schema.
fn size_of_crd(crd: &Resource) -> Option<usize> {
    if crd.document.text().len() <= SUSPICIOUS_YAML_BYTES {
        return None;
    }
    let document = yaml::in_full(&crd.document).ok()?;
    let objects = objects_of(&document).ok()?;
    let whole = objects
        .iter()
        .find(|object| object.written == crd.written)?;
    Some(whole.root().to_json().to_string().len())
}

fn size_of_other(resource: &Resource) -> Option<usize> {
    let is_suspicious = resource.document.text().len() > SUSPICIOUS_YAML_BYTES;
    is_suspicious.then(|| resource.root().to_json().to_string().len())
}
