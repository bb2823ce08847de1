//! Adds and removes the entries of a map, whether it is written in block style, in flow style or as an alias.

use std::ops::{Range, RangeInclusive};

use super::Editor;
use super::layout::TextLayout;
use crate::yaml::Node;

/// How far a nested map is indented when the text gives no example.
pub const DEFAULT_INDENT_STEP: usize = 2;
/// The steps of indentation that are copied from the text.
const PLAUSIBLE_INDENT_STEPS: RangeInclusive<usize> = 1..=8;

/// A key and its value, with the map in which they were looked up.
#[derive(Clone, Copy)]
pub struct MapField<'d> {
    pub parent: Node<'d>,
    pub key: Node<'d>,
    pub value: Node<'d>,
}

impl<'d> MapField<'d> {
    /// The field that is in effect for `name`, which a merge may have brought in.
    pub fn find(parent: Node<'d>, name: &str) -> Option<Self> {
        let (key, value) = parent.entry(name)?;
        Some(Self { parent, key, value })
    }

    /// The last field with `name` that is written in `parent` itself.
    pub fn find_written(parent: Node<'d>, name: &str) -> Option<Self> {
        let (key, value) = parent.pairs().filter(|(key, _)| key.is(name)).last()?;
        Some(Self { parent, key, value })
    }
}

pub struct NewEntries {
    /// If set, the entries go into a new map under this key.
    pub under_key: Option<&'static str>,
    /// Each entry as `key: value`.
    pub entries: Vec<String>,
}

impl NewEntries {
    /// The entries as they are written between the braces of a flow map.
    fn flow_text(&self, layout: TextLayout) -> String {
        let entries = self.entries.join(", ");
        match self.under_key {
            Some(key) => format!("{}: {{{entries}}}", layout.format_key(key)),
            None => entries,
        }
    }

    /// The entries as lines of a block map, without that map's own indentation.
    fn block_lines(&self, indent_step: usize) -> Vec<String> {
        let Some(key) = self.under_key else {
            return self.entries.clone();
        };
        let padding = " ".repeat(indent_step);
        let mut lines = vec![format!("{key}:")];
        for entry in &self.entries {
            lines.push(format!("{padding}{entry}"));
        }
        lines
    }
}

impl Editor<'_> {
    /// Adds entries to the value of `map`, which may also be null.
    pub(super) fn add_entries(&mut self, map: MapField, new: &NewEntries) -> Option<()> {
        let layout = self.layout;
        let after_colon = layout.after_colon(map.key)?;
        let is_in_flow_map = layout.is_flow_map(map.parent);
        let flow_text = new.flow_text(layout);
        if map.value.is_shared() && is_in_flow_map {
            // `key: *alias` becomes `key: {<<: *alias, new entries}`, which leaves the shared map as it is.
            self.insert(after_colon, " {<<:".into());
            self.insert(layout.alias_end(map.key)?, format!(", {flow_text}}}"));
        } else if map.value.is_shared() {
            self.merge_shared_block(map.key, after_colon, new);
        } else if layout.is_flow_map(map.value) {
            self.prepend_to_flow_map(map.value, flow_text);
        } else if map.value.is_null() && is_in_flow_map {
            self.replace_scalar(map.value, format!("{{{flow_text}}}"))?;
        } else {
            self.add_to_block_map(map, new)?;
        }
        Some(())
    }

    /// Moves the shared map or its alias under a `<<` key, and adds the new entries beside that key.
    fn merge_shared_block(&mut self, key: Node, after_colon: usize, new: &NewEntries) {
        let layout = self.layout;
        let block_end = layout.block_end(key);
        let shared = layout.text()[after_colon..block_end].trim_end();
        let step = " ".repeat(DEFAULT_INDENT_STEP);
        // Every line moves in by one step, but empty lines stay empty.
        let moved = shared
            .replace('\n', &format!("\n{step}"))
            .replace(&format!("\n{step}\n"), "\n\n");

        let indent = layout.column(key) + DEFAULT_INDENT_STEP;
        let merge = format!("{}{}<<:{moved}", layout.newline(), " ".repeat(indent));
        self.replace(after_colon..after_colon + shared.len(), merge);
        self.insert_lines(block_end, indent, &new.block_lines(DEFAULT_INDENT_STEP));
    }

    /// Puts the entries after the opening brace, with the same spacing as the first entry has.
    pub(super) fn prepend_to_flow_map(&mut self, map: Node, entries: String) {
        let after_brace = map.offset() + 1;
        let Some((first_key, _)) = map.pairs().next() else {
            self.insert(after_brace, entries);
            return;
        };
        let gap = &self.layout.text()[after_brace..first_key.offset().max(after_brace)];
        let text = match gap.rsplit_once('\n') {
            Some((_, indent)) => format!("{}{indent}{entries},", self.layout.newline()),
            None if gap.is_empty() => format!("{entries}, "),
            None => format!("{gap}{entries},"),
        };
        self.insert(after_brace, text);
    }

    /// Adds the entries as lines below the key of a block map, or of a null value.
    fn add_to_block_map(&mut self, map: MapField, new: &NewEntries) -> Option<()> {
        let layout = self.layout;
        self.delete_written_null(map)?;
        // For kubectl a merge overrides the keys written before it, so new entries go after one.
        let has_merge = map.value.pairs().any(|(key, _)| key.is("<<"));
        let at = if has_merge {
            layout.block_end(map.key)
        } else {
            layout.line_end(map.key.offset())
        };
        let step = self.indent_step(map);
        self.insert_lines(at, layout.column(map.key) + step, &new.block_lines(step));
        Some(())
    }

    pub(super) fn delete_written_null(&mut self, field: MapField) -> Option<()> {
        // An empty value has the offset of its key, so a later offset means a written `null` or `~`.
        if field.value.is_null() && field.value.offset() > field.key.offset() {
            self.delete(self.layout.after_colon(field.key)?..self.layout.scalar_end(field.value)?);
        }
        Some(())
    }

    /// How much deeper than its key the entries of a block map are indented.
    pub(super) fn indent_step(&self, map: MapField) -> usize {
        let Some((first_key, _)) = map.value.pairs().next() else {
            return DEFAULT_INDENT_STEP;
        };
        let inner_column = self.layout.column(first_key);
        let outer_column = self.layout.column(map.key);
        match inner_column.checked_sub(outer_column) {
            Some(step) if PLAUSIBLE_INDENT_STEPS.contains(&step) => step,
            _ => DEFAULT_INDENT_STEP,
        }
    }

    /// Removes `entry`, whose value is a scalar, from the value of `map`.
    pub(super) fn remove_entry(&mut self, map: MapField, entry: MapField) -> Option<()> {
        let written = entry.key.offset()..self.layout.scalar_end(entry.value)?;
        let removed = if self.layout.is_flow_map(map.value) {
            self.with_adjacent_comma(written)
        } else {
            self.with_own_lines(map, written)
        };
        self.delete(removed);
        Some(())
    }

    /// Widens an entry of a flow map by the comma after it, or else by the one before it.
    fn with_adjacent_comma(&self, entry: Range<usize>) -> Range<usize> {
        let text = self.layout.text();
        if let Some(after_comma) = text[entry.end..].trim_start().strip_prefix(',') {
            return entry.start..self.layout.offset_of_tail(after_comma.trim_start());
        }
        match text[..entry.start].trim_end().strip_suffix(',') {
            Some(before_comma) => before_comma.len()..entry.end,
            None => entry,
        }
    }

    /// Widens an entry of a block map to whole lines, with the map's key if nothing else would be left under it.
    ///
    /// Comments are kept, and so are the lines that they are on.
    fn with_own_lines(&self, map: MapField, entry: Range<usize>) -> Range<usize> {
        let text = self.layout.text();
        let line_end = self.layout.line_end(entry.end);
        if let Some(to_comment) = text[entry.end..line_end].find('#') {
            return entry.start..entry.end + to_comment;
        }
        if map.value.pairs().count() == 1 {
            let heading = &text[map.key.offset()..entry.start];
            if heading.trim_end().ends_with(':') && !heading.contains('#') {
                return self.layout.line_start(map.key.offset())..line_end;
            }
        }
        self.layout.line_start(entry.start)..line_end
    }
}
