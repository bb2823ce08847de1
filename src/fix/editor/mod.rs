//! Turns a change into the smallest splices of a document's text, in the style that is already there.
//!
//! A method returns `None` when the text has a form that it cannot edit. The editor must then be dropped.

mod fields;
mod layout;
mod maps;
mod splice;

use std::collections::BTreeMap;

use super::{Change, Removal};
use crate::checks::Place;
use crate::yaml::Node;
use layout::quoted;
use maps::NewEntries;

pub use fields::{Holder, block_lines};
pub use maps::{DEFAULT_INDENT_STEP, MapField};
pub use splice::{Editor, Splice, spliced};

/// Annotations and their new values.
type ToSet = BTreeMap<String, String>;

impl Editor<'_> {
    /// Adds `entry` to the `components` of a kustomization.
    pub fn add_component(&mut self, entry: &str) -> Option<()> {
        if let Some((key, list)) = self.layout.document.root().entry("components") {
            return self.append_to_list(key, list, entry, entry);
        }
        self.append_components_field(entry);
        Some(())
    }

    /// A list in flow style gets `flow_item` in place of `item`.
    fn append_to_list(&mut self, key: Node, list: Node, item: &str, flow_item: &str) -> Option<()> {
        let layout = self.layout;
        let last = list.items().last();
        if !layout.is_flow_list(list) {
            let indent = match list.items().next() {
                Some(first) => layout.indent_at(first.offset()),
                None => layout.column(key),
            };
            let after_last = layout.line_end(last.unwrap_or(key).offset());
            self.insert_lines(after_last, indent, &[format!("- {item}")]);
        } else if let Some(last) = last {
            self.insert(layout.scalar_end(last)?, format!(", {flow_item}"));
        } else {
            self.insert(list.offset() + 1, flow_item.into());
        }
        Some(())
    }

    /// Adds a `components` list after the last line that is not blank, indented like the `resources` list.
    fn append_components_field(&mut self, item: &str) {
        let document = self.layout.document;
        let indent = match document.root().get("resources").items().next() {
            Some(first) => self.layout.indent_at(first.offset()),
            None => 0,
        };
        let content_length = document.text().trim_end().len();
        let last_byte = document.range().start + content_length.saturating_sub(1);
        let padding = " ".repeat(indent);
        let lines = ["components:".into(), format!("{padding}- {item}")];
        self.insert_lines(self.layout.line_end(last_byte), 0, &lines);
    }

    /// Removes the keys and sets the annotations that `change` lists.
    pub fn apply_change(&mut self, change: &Change) -> Option<()> {
        let root = change.resource.root();
        let metadata = MapField::find(root, "metadata")?;
        let mut to_set = change.set.clone();
        for removal in &change.remove {
            self.apply_removal(root, removal, &mut to_set)?;
        }
        match own_annotations(metadata.value) {
            Some(annotations) => self.set_annotations(annotations, &to_set),
            None => self.add_annotations_field(metadata, to_set),
        }
    }

    /// Removes a key. An annotation is instead rewritten in place as its successor, which then leaves `to_set`.
    fn apply_removal(&mut self, root: Node, removal: &Removal, to_set: &mut ToSet) -> Option<()> {
        let path = removal.place.path();
        let (parent_path, map_name) = path.rsplit_once('.')?;
        let map = MapField::find(root.at(parent_path), map_name)?;
        let removed = MapField::find(map.value, &removal.key)?;
        if removal.place != Place::Annotations {
            return self.remove_entry(map, removed);
        }
        let value = to_set.remove(&removal.successor)?;
        self.replace_scalar(removed.key, self.layout.format_key(&removal.successor))?;
        self.replace_scalar(removed.value, quoted(&value))
    }

    /// Replaces the values of the annotations that are written in the map, and adds the others.
    fn set_annotations(&mut self, annotations: MapField, to_set: &ToSet) -> Option<()> {
        let mut entries = Vec::new();
        for (name, value) in to_set {
            match MapField::find_written(annotations.value, name) {
                Some(old) if old.value.exists() && !annotations.value.is_shared() => {
                    self.replace_value(old, value)?;
                }
                _ => entries.push(self.layout.format_entry(name, value)),
            }
        }
        if entries.is_empty() {
            return Some(());
        }
        let new = NewEntries {
            under_key: None,
            entries,
        };
        self.add_entries(annotations, &new)
    }

    /// Gives an object an `annotations` map of its own.
    fn add_annotations_field(&mut self, metadata: MapField, to_set: ToSet) -> Option<()> {
        // Inherited annotations are copied, so that the original stays as its other users know it.
        let mut annotations = BTreeMap::new();
        for (key, value) in metadata.value.get("annotations").entries() {
            annotations.insert(key.str().to_string(), value.str().to_string());
        }
        annotations.extend(to_set);

        let mut entries = Vec::new();
        for (name, value) in &annotations {
            entries.push(self.layout.format_entry(name, value));
        }
        let new = NewEntries {
            under_key: Some("annotations"),
            entries,
        };
        self.add_entries(metadata, &new)
    }

    /// Replaces the value of a field. If the value is an alias, the alias is replaced and its target is kept.
    fn replace_value(&mut self, field: MapField, value: &str) -> Option<()> {
        if !field.value.is_shared() {
            return self.replace_scalar(field.value, self.layout.quoted_like(field.value, value));
        }
        let key_end = self.layout.scalar_end(field.key)?;
        let alias_end = self.layout.alias_end(field.key)?;
        self.replace(key_end..alias_end, format!(": {}", quoted(value)));
        Some(())
    }
}

/// The `annotations` written in `metadata` itself, unless the metadata is shared or a merge overrides them.
fn own_annotations(metadata: Node<'_>) -> Option<MapField<'_>> {
    let written = MapField::find_written(metadata, "annotations")?;
    let is_in_effect = written.value.index() == metadata.get("annotations").index();
    (is_in_effect && !metadata.is_shared()).then_some(written)
}
