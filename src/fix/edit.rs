//! Edits annotations in the user's own text, leaving every other byte as it is. Each edited document is parsed
//! again, and kept only if it says exactly what was intended.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::editor::{Editor, spliced};
use super::{Change, Removal};
use crate::kube::objects_of;
use crate::yaml::{self, Document, Schemas, SourceText};

/// The text of `source` with the changes made, and those that could not be made safely.
pub fn apply<'c>(source: &SourceText, changes: &[&'c Change]) -> (String, Vec<&'c Change>) {
    let mut changes = changes.to_vec();
    let place = |change: &Change| {
        (
            change.resource.document.range().start,
            change.resource.root().index(),
        )
    };
    changes.sort_by_key(|change| place(change));
    // Two Applications may sync one file.
    changes.dedup_by(|a, b| place(a) == place(b) && a.set == b.set);
    let (mut documents, mut refused) = (Vec::new(), Vec::new());
    for group in changes.chunk_by(|a, b| a.resource.document.range() == b.resource.document.range())
    {
        let document = &group[0].resource.document;
        match edited(document, group).filter(|text| says_what_was_meant(document, text, group)) {
            Some(text) => documents.push((document.range(), text)),
            None => refused.extend(group),
        }
    }
    (
        spliced(source.text(), documents).unwrap_or_else(|| source.text().into()),
        refused,
    )
}

/// A kustomization's text with `entry` added to its `components`.
pub fn with_component(source: &Arc<SourceText>, entry: &str) -> Option<String> {
    let document = yaml::parse(source, Schemas::Keep)
        .ok()?
        .into_iter()
        .next()?;
    let (root, mut editor) = (document.root(), Editor::new(&document));
    let listed: Vec<_> = root.get("components").texts().collect();
    if listed
        .iter()
        .any(|listed| listed.trim_start_matches("./") == entry)
    {
        return Some(source.text().into());
    }
    editor.add_component(entry)?;
    let mut meant = root.to_json();
    meant.as_object_mut()?.insert(
        "components".into(),
        listed.into_iter().chain([entry]).collect(),
    );
    let text = spliced(source.text(), vec![(document.range(), editor.finish()?)])?;
    (yaml::parse_text(&*text, Schemas::Keep)
        .ok()?
        .first()?
        .root()
        .to_json()
        == meant)
        .then_some(text)
}

fn edited(document: &Document, changes: &[&Change]) -> Option<String> {
    let mut editor = Editor::new(document);
    changes
        .iter()
        .try_for_each(|change| editor.change(change))?;
    editor.finish()
}

fn says_what_was_meant(document: &Arc<Document>, text: &str, changes: &[&Change]) -> bool {
    let verdict = || {
        let [edited] = &yaml::parse_text(text, Schemas::Skip).ok()?[..] else {
            return None;
        };
        let (before, after) = (objects_of(document).ok()?, objects_of(edited).ok()?);
        let mut changes = changes.iter().peekable();
        let is_right = before.iter().zip(&after).all(|(old, new)| {
            let mut meant = old.root().to_json();
            if let Some(change) =
                changes.next_if(|change| change.resource.root().index() == old.root().index())
            {
                for Removal { place, key, .. } in &change.remove {
                    let map = meant.pointer_mut(&format!("/{}", place.path().replace('.', "/")));
                    map.and_then(Value::as_object_mut)
                        .map(|map| map.remove(key));
                }
                let written = &mut meant["metadata"]["annotations"];
                *written = written.as_object().cloned().unwrap_or_default().into();
                change
                    .set
                    .iter()
                    .for_each(|(key, value)| written[key] = value.as_str().into());
            }
            without_empties(meant) == without_empties(new.root().to_json())
        });
        Some(is_right && before.len() == after.len() && changes.next().is_none())
    };
    verdict().unwrap_or(false)
}

fn without_empties(value: Value) -> Value {
    let Value::Object(fields) = value else {
        return value;
    };
    let kept: Map<_, _> = fields
        .into_iter()
        .map(|(key, value)| (key, without_empties(value)))
        .filter(|(_, value)| !value.is_null())
        .collect();
    if kept.is_empty() {
        Value::Null
    } else {
        kept.into()
    }
}
