//! How a document is written: where its lines and scalars end, how it is indented, and what it quotes.

use serde_json::Value;

use crate::yaml::{Document, Node};

/// Columns and indents are capped at this, which bounds the padding that an edit writes.
const MAX_INDENT: usize = 1000;

/// Answers questions about the text of one document. All offsets are offsets in its source.
#[derive(Clone, Copy)]
pub struct TextLayout<'d> {
    pub document: &'d Document,
}

impl<'d> TextLayout<'d> {
    /// The source from its start to the end of the document, which source offsets can index.
    pub fn text(self) -> &'d str {
        &self.document.source.text()[..self.document.range().end]
    }

    /// The line end of the document's first line.
    pub fn newline(self) -> &'static str {
        let first_line = self.document.text().split('\n').next().unwrap_or("");
        if first_line.ends_with('\r') {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// Whether the node is written in flow style, as `{a: b}`.
    pub fn is_flow_map(self, node: Node) -> bool {
        self.opens_with(node, '{')
    }

    /// Whether the node is written in flow style, as `[a, b]`.
    pub fn is_flow_list(self, node: Node) -> bool {
        self.opens_with(node, '[')
    }

    fn opens_with(self, node: Node, bracket: char) -> bool {
        (node.is_map() || node.is_list()) && self.text()[node.offset()..].starts_with(bracket)
    }

    /// The start of the line that holds `offset`, or of the document if that is later.
    pub fn line_start(self, offset: usize) -> usize {
        let start = self.text()[..offset].rfind('\n').map_or(0, |at| at + 1);
        start.max(self.document.range().start)
    }

    /// The offset after the line end of the line that holds `offset`, or the end of the document.
    pub fn line_end(self, offset: usize) -> usize {
        match memchr::memchr(b'\n', &self.text().as_bytes()[offset..]) {
            Some(distance) => offset + distance + 1,
            None => self.text().len(),
        }
    }

    /// The number of characters before the node on its line.
    pub fn column(self, node: Node) -> usize {
        let (_line, column) = self.document.source.position(node.offset());
        column.saturating_sub(1).min(MAX_INDENT)
    }

    pub fn indent_at(self, offset: usize) -> usize {
        let line = &self.text()[self.line_start(offset)..];
        let leading = line.bytes().take(MAX_INDENT);
        leading.take_while(|&byte| byte == b' ').count()
    }

    /// The end of the last line of the value of `key`, which is the last that is indented deeper than the key.
    pub fn block_end(self, key: Node) -> usize {
        let key_column = self.column(key);
        let mut block_end = self.line_end(key.offset());
        let mut line_start = block_end;
        while line_start < self.text().len() {
            let line_end = self.line_end(line_start);
            let content = self.text()[line_start..line_end].trim();
            if !content.is_empty() {
                if self.indent_at(line_start) > key_column {
                    block_end = line_end;
                } else if !content.starts_with('#') {
                    break;
                }
            }
            line_start = line_end;
        }
        block_end
    }

    /// The offset after a scalar and its closing quote, or `None` for an unquoted one that spans lines.
    pub fn scalar_end(self, node: Node) -> Option<usize> {
        let start = node.offset();
        let rest = &self.text()[start..];
        let first = rest.chars().next()?;
        if first == '"' || first == '\'' {
            let length_inside = rest[1..].find(first)?;
            return Some(start + length_inside + 2);
        }
        if node.is_null() {
            // A null has no text, so the `~` or `null` is measured in the source.
            let length = rest.find(|c: char| !c.is_ascii_alphabetic() && c != '~');
            return Some(start + length.unwrap_or(rest.len()));
        }
        let after_scalar = rest.strip_prefix(node.str())?;
        Some(self.offset_of_tail(after_scalar))
    }

    /// The offset after the colon that follows `key`.
    pub fn after_colon(self, key: Node) -> Option<usize> {
        let key_end = self.scalar_end(key)?;
        Some(key_end + self.text()[key_end..].find(':')? + 1)
    }

    /// The offset after the `*alias` that is the value of `key`, or `None` if the value is no alias.
    pub fn alias_end(self, key: Node) -> Option<usize> {
        let after_key = &self.text()[self.scalar_end(key)?..];
        let value = after_key.trim_start_matches([':', ' ']);
        let from_name = value.strip_prefix('*')?;
        let is_in_name = |c: char| !c.is_whitespace() && c != ',' && c != '}';
        let after_name = from_name.trim_start_matches(is_in_name);
        Some(self.offset_of_tail(after_name))
    }

    /// The offset at which `tail` starts. It must run to the end of the document.
    pub fn offset_of_tail(self, tail: &str) -> usize {
        self.text().len() - tail.len()
    }

    /// `name` as a key: bare if that is safe, and quoted if it is not or if the document is JSON.
    pub fn format_key(self, name: &str) -> String {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "./-_".contains(c);
        let can_be_bare =
            name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_safe);
        let is_json = self.document.text().trim_start().starts_with('{');
        if can_be_bare && !is_json {
            name.into()
        } else {
            quoted(name)
        }
    }

    /// A map entry whose value is a string, as `name: "value"`.
    pub fn format_entry(self, name: &str, value: &str) -> String {
        format!("{}: {}", self.format_key(name), quoted(value))
    }

    /// `value` in single quotes if `old` has them and they can hold it, and otherwise in double quotes.
    pub fn quoted_like(self, old: Node, value: &str) -> String {
        if self.text()[old.offset()..].starts_with('\'') && !value.contains('\'') {
            format!("'{value}'")
        } else {
            quoted(value)
        }
    }
}

/// `text` in double quotes, escaped so that it is valid in both YAML and JSON.
pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
