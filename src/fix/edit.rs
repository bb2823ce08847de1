//! Edits annotations in the user's own text, leaving every other byte as it is. Each edited document is parsed
//! again, and kept only if it says exactly what was intended.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Change;
use super::editor::{Editor, Splice, spliced};
use crate::kube::objects_of;
use crate::yaml::{self, Document, Schemas, SourceText};

/// The text of `source` with the changes made, and the changes that could not be made safely.
pub fn apply<'c>(source: &SourceText, changes: &[&'c Change]) -> (String, Vec<&'c Change>) {
    let mut changes = changes.to_vec();
    changes.sort_by_key(|change| position(change));
    // Two Applications may sync one file, and then both ask for the same change.
    changes.dedup_by(|a, b| position(a) == position(b) && a.set == b.set);

    let mut edited_documents = Vec::new();
    let mut refused = Vec::new();
    for group in changes.chunk_by(|a, b| a.resource.document.range() == b.resource.document.range())
    {
        let document = &group[0].resource.document;
        match edited_text(document, group) {
            Some(text) if has_intended_content(&text, document, group) => {
                let range = document.range();
                edited_documents.push(Splice { range, text });
            }
            _ => refused.extend(group),
        }
    }
    let text = spliced(source.text(), edited_documents).unwrap_or_else(|| source.text().into());
    (text, refused)
}

/// A kustomization's text with `entry` among its `components`, or `None` if it cannot be added safely.
pub fn with_component(source: &Arc<SourceText>, entry: &str) -> Option<String> {
    let documents = yaml::parse(source, Schemas::Keep).ok()?;
    let document = documents.first()?;
    let mut components: Vec<_> = document.root().get("components").texts().collect();
    for component in &components {
        if component.trim_start_matches("./") == entry {
            return Some(source.text().into());
        }
    }

    let mut editor = Editor::new(document);
    editor.add_component(entry)?;
    let text = editor.finish_in(source.text())?;

    components.push(entry);
    let mut intended = document.root().to_json();
    let intended_fields = intended.as_object_mut()?;
    intended_fields.insert("components".into(), components.into());
    let reparsed = yaml::parse_text(text.as_str(), Schemas::Keep).ok()?;
    (reparsed.first()?.root().to_json() == intended).then_some(text)
}

/// Where the object that a change is for stands in its source: the start of its document, and its node there.
fn position(change: &Change) -> (usize, u32) {
    let object = &change.resource;
    (object.document.range().start, object.root().index())
}

/// The document's text with all of the changes made, or `None` if one cannot be made.
fn edited_text(document: &Document, changes: &[&Change]) -> Option<String> {
    let mut editor = Editor::new(document);
    for change in changes {
        editor.apply_change(change)?;
    }
    editor.finish()
}

/// Whether `text` holds the objects of `original` with the sorted `changes` made, and no other difference.
fn has_intended_content(text: &str, original: &Arc<Document>, changes: &[&Change]) -> bool {
    let Ok(old_objects) = objects_of(original) else {
        return false;
    };
    let documents = yaml::parse_text(text, Schemas::Skip).unwrap_or_default();
    let [document] = documents.as_slice() else {
        return false;
    };
    let Ok(new_objects) = objects_of(document) else {
        return false;
    };
    if old_objects.len() != new_objects.len() {
        return false;
    }
    let mut unchecked = changes;
    for (old, new) in old_objects.iter().zip(&new_objects) {
        let mut intended = old.root().to_json();
        if let Some((change, later_changes)) = unchecked.split_first()
            && change.resource.root().index() == old.root().index()
        {
            apply_to_json(change, &mut intended);
            unchecked = later_changes;
        }
        if without_empty_fields(intended) != without_empty_fields(new.root().to_json()) {
            return false;
        }
    }
    unchecked.is_empty()
}

/// Makes a change to an object's data, which shows what the edited text should say.
fn apply_to_json(change: &Change, object: &mut Value) {
    for removal in &change.remove {
        let pointer = format!("/{}", removal.place.path().replace('.', "/"));
        if let Some(Value::Object(map)) = object.pointer_mut(&pointer) {
            map.remove(&removal.key);
        }
    }
    let annotations = &mut object["metadata"]["annotations"];
    if !annotations.is_object() {
        *annotations = Value::Object(Map::new());
    }
    for (key, value) in &change.set {
        annotations[key] = value.as_str().into();
    }
}

/// Drops the fields that are null or an empty map, since they mean the same as a missing field.
fn without_empty_fields(value: Value) -> Value {
    let Value::Object(fields) = value else {
        return value;
    };
    let mut kept = Map::new();
    for (key, field) in fields {
        let field = without_empty_fields(field);
        if !field.is_null() {
            kept.insert(key, field);
        }
    }
    if kept.is_empty() {
        Value::Null
    } else {
        Value::Object(kept)
    }
}
