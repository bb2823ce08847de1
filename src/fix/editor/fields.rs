//! Sets a field at any depth, and adds the maps on the way to it that are not there.

use super::Editor;
use super::layout::quoted;
use super::maps::{DEFAULT_INDENT_STEP, MapField};
use crate::argo::SyncOptions;
use crate::fix::change::FieldValue;
use crate::yaml::Node;

/// The last thing on a path that exists.
#[derive(Clone, Copy)]
pub enum Holder<'d> {
    Field(MapField<'d>),
    /// The top of a document, or an item of a list.
    Unnamed(Node<'d>),
}

impl Editor<'_> {
    /// `rest` are the keys below the holder.
    pub fn set_field(&mut self, holder: Holder, rest: &[String], value: &FieldValue) -> Option<()> {
        let field = match holder {
            Holder::Field(field) => field,
            Holder::Unnamed(_) if rest.is_empty() => return None,
            Holder::Unnamed(map) => return self.append_to_map(map, rest, value),
        };
        match value {
            FieldValue::Text(text) if rest.is_empty() => self.replace_value(field, text),
            FieldValue::Option(option) if rest.is_empty() => self.add_option(field, option),
            _ => self.add_nested(field, rest, value),
        }
    }

    /// Takes the place of the same option with another value, or else comes last.
    fn add_option(&mut self, list: MapField, option: &str) -> Option<()> {
        let mut written = list.value.items();
        if let Some(old) = written.find(|old| SyncOptions::is_same_option(old.str(), option)) {
            return self.replace_scalar(old, option.into());
        }
        self.append_to_list(list.key, list.value, option, &quoted(option))
    }

    fn add_nested(&mut self, map: MapField, keys: &[String], value: &FieldValue) -> Option<()> {
        let layout = self.layout;
        if map.value.is_shared() {
            return None;
        }
        let after_colon = layout.after_colon(map.key)?;
        let is_written_empty = layout.text()[map.value.offset()..].starts_with("{}");
        if layout.is_flow_map(map.parent) || (layout.is_flow_map(map.value) && !is_written_empty) {
            let entry = self.flow_entry(keys, value);
            if map.value.is_null() {
                return self.replace_scalar(map.value, format!("{{{entry}}}"));
            }
            self.prepend_to_flow_map(map.value, entry);
            return Some(());
        }
        if is_written_empty {
            self.delete(after_colon..map.value.offset() + "{}".len());
        } else {
            self.delete_written_null(map)?;
        }
        let step = self.indent_step(map);
        let lines = self.block_lines(keys, value, step);
        let below_key = layout.line_end(map.key.offset());
        self.insert_lines(below_key, layout.column(map.key) + step, &lines);
        Some(())
    }

    fn append_to_map(&mut self, map: Node, keys: &[String], value: &FieldValue) -> Option<()> {
        let layout = self.layout;
        if layout.is_flow_map(map) {
            self.prepend_to_flow_map(map, self.flow_entry(keys, value));
            return Some(());
        }
        let (last_key, last_value) = map.pairs().last()?;
        let lines = self.block_lines(keys, value, DEFAULT_INDENT_STEP);
        // The items of a list need not be indented, so where it ends is not known.
        let at = if last_value.is_list()
            && layout.column(last_key) == layout.indent_at(last_key.offset())
        {
            layout.line_start(last_key.offset())
        } else {
            layout.block_end(last_key)
        };
        self.insert_lines(at, layout.column(last_key), &lines);
        Some(())
    }

    /// `keys` is never empty.
    fn flow_entry(&self, keys: &[String], value: &FieldValue) -> String {
        let inner = match (&keys[1..], value) {
            ([], FieldValue::Text(text)) => quoted(text),
            ([], FieldValue::Option(option)) => format!("[{}]", quoted(option)),
            (rest, _) => format!("{{{}}}", self.flow_entry(rest, value)),
        };
        format!("{}: {inner}", self.layout.format_key(&keys[0]))
    }

    fn block_lines(&self, keys: &[String], value: &FieldValue, step: usize) -> Vec<String> {
        let formatted: Vec<String> = keys.iter().map(|key| self.layout.format_key(key)).collect();
        block_lines(&formatted, value, step)
    }
}

/// The lines that give a value to the field at these keys, which are ready to be written.
pub fn block_lines(keys: &[String], value: &FieldValue, step: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (depth, key) in keys.iter().enumerate() {
        lines.push(format!("{}{key}:", " ".repeat(depth * step)));
    }
    match (value, lines.last_mut()) {
        (FieldValue::Text(text), Some(last)) => *last += &format!(" {}", quoted(text)),
        (FieldValue::Option(option), _) => {
            lines.push(format!("{}- {option}", " ".repeat(keys.len() * step)))
        }
        (FieldValue::Text(_), None) => {}
    }
    lines
}
