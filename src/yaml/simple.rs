//! A shortcut for the simplest block YAML, in which each value is on one line and has no escapes, anchors or tags.
//!
//! Most rendered manifests are written like that, and this reads them several times faster than yaml-rust2 does. It
//! never reports an error. It gives up on anything else, and the main parser then reads the whole document. The tests
//! check that both build the same cells.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use super::builder::DocumentBuilder;
use super::split::Chunk;
use super::tree::CellKind;
use super::{Document, SourceText};

/// At the start of a value, each of these can mean something other than plain text.
const INDICATORS: &[u8] = b"?:,[]{}#&*!|>'\"%@`";
/// YAML limits the length of a key, and the main parser knows exactly how.
const MAX_KEY_BYTES: usize = 512;

/// The parts of `chunk` that are not skipped as a document, if they are a simple map.
pub fn parse(source: &Arc<SourceText>, chunk: &Chunk) -> Option<Document> {
    let text = source.text();
    // Only spaces and line feeds are understood as separators.
    for range in chunk.parsed_ranges() {
        if memchr::memchr3(b'\t', b'\r', 0, &text.as_bytes()[range]).is_some() {
            return None;
        }
    }
    let lines = chunk
        .parsed_ranges()
        .flat_map(|range| content_lines(text, range));
    let mut reader = LineReader {
        lines: lines.peekable(),
        builder: DocumentBuilder::new(source, chunk.parsed_len()),
    };
    let first = reader.take_line_at(0)?;
    reader.read_map(first)?;
    let mut document = reader.builder.finish(chunk.range.clone());
    document.skips_schemas = !chunk.skipped.is_empty();
    Some(document)
}

/// What is left to read of one line. It does not start with a space.
#[derive(Clone, Copy)]
struct Line<'s> {
    text: &'s str,
    /// Where `text` starts in the source.
    offset: usize,
    /// Where `text` starts in its line, counted from 0.
    column: usize,
}

impl<'s> Line<'s> {
    /// What follows the first `length` bytes and the spaces after them.
    fn after(self, length: usize) -> Self {
        let rest = &self.text.as_bytes()[length..];
        let distance = length + rest.iter().take_while(|&&byte| byte == b' ').count();
        Self {
            text: &self.text[distance..],
            offset: self.offset + distance,
            column: self.column + distance,
        }
    }

    fn is_blank_or_comment(self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    /// What follows the dash, if this is an item of a list.
    fn item(self) -> Option<Self> {
        self.text.starts_with("- ").then(|| self.after(1))
    }

    /// The key and what follows its colon, if this starts with a key that needs no quotes.
    fn entry(self) -> Option<(&'s str, Self)> {
        let bytes = self.text.as_bytes();
        let is_in_key = |byte: u8| byte.is_ascii_alphanumeric() || b"-./_".contains(&byte);
        let length = bytes.iter().position(|&byte| !is_in_key(byte))?;
        let is_key = bytes[0].is_ascii_alphanumeric()
            && length <= MAX_KEY_BYTES
            && matches!(bytes[length..], [b':'] | [b':', b' ', ..]);
        is_key.then(|| (&self.text[..length], self.after(length + 1)))
    }

    /// Whether no more than a comment follows the first `length` bytes.
    fn ends_after(self, length: usize) -> bool {
        let rest = &self.text[length..];
        rest.is_empty() || (rest.starts_with(' ') && self.after(length).is_blank_or_comment())
    }

    /// The text between the quotes, if this is one quoted string without escapes.
    fn quoted(self) -> Option<&'s str> {
        let quote = self
            .text
            .chars()
            .next()
            .filter(|first| matches!(first, '"' | '\''))?;
        let (value, _) = self.text[1..].split_once(quote)?;
        let is_simple = !value.contains('\\') && self.ends_after(value.len() + 2);
        is_simple.then_some(value)
    }

    /// The text up to a comment, if this can only be a plain scalar.
    fn plain(self) -> Option<&'s str> {
        let bytes = self.text.as_bytes();
        let mut length = bytes.len();
        for at in memchr::memchr2_iter(b':', b'#', bytes) {
            if matches!(bytes[at..], [b':'] | [b':', b' ', ..]) {
                return None;
            }
            if bytes[..=at].ends_with(b" #") {
                length = at;
                break;
            }
        }
        let value = self.text[..length].trim_end_matches(' ');
        let is_item = value == "-" || value.starts_with("- ");
        let is_plain = !is_item && !INDICATORS.contains(bytes.first()?);
        is_plain.then_some(value)
    }
}

/// The lines in `range` that are not blank or comments.
fn content_lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let newlines = memchr::memchr_iter(b'\n', &text.as_bytes()[range.clone()]);
    let ends = newlines.map(move |at| range.start + at).chain([range.end]);
    let mut start = range.start;
    let lines = ends.map(move |end| {
        let whole = Line {
            text: &text[start..end],
            offset: start,
            column: 0,
        };
        start = end + 1;
        whole.after(0)
    });
    lines.filter(|line| !line.is_blank_or_comment())
}

/// Passes lines on to a builder. Each `read_` method returns `None` to give up.
struct LineReader<'s, Lines: Iterator> {
    lines: Peekable<Lines>,
    builder: DocumentBuilder<'s>,
}

impl<'s, Lines: Iterator<Item = Line<'s>>> LineReader<'s, Lines> {
    /// Consumes the next line if it starts in `column`.
    fn take_line_at(&mut self, column: usize) -> Option<Line<'s>> {
        self.lines.next_if(|line| line.column == column)
    }

    /// Consumes the next line if it is an item that starts in `column`, and returns what follows its dash.
    fn take_item_at(&mut self, column: usize) -> Option<Line<'s>> {
        let content = self.lines.peek()?.item()?;
        self.take_line_at(column)?;
        Some(content)
    }

    /// Reads the map whose first entry is `first`.
    fn read_map(&mut self, first: Line<'s>) -> Option<()> {
        self.builder.open(first.offset, CellKind::Map).ok()?;
        self.read_entry(first)?;
        while let Some(line) = self.take_line_at(first.column) {
            self.read_entry(line)?;
        }
        self.builder.close();

        // A deeper line that nothing has taken continues a value, or is a mistake.
        match self.lines.peek() {
            Some(next) if next.column > first.column => None,
            _ => Some(()),
        }
    }

    fn read_entry(&mut self, line: Line<'s>) -> Option<()> {
        let (key, value) = line.entry()?;
        self.builder.add_scalar(line.offset, key, CellKind::Plain);
        if !value.is_blank_or_comment() {
            return self.read_value(value);
        }
        match self.lines.peek().copied() {
            Some(next) if next.column >= line.column && next.item().is_some() => {
                // The main parser places a list that is not indented at its first item, and any other at its dash.
                let start = if next.column == line.column {
                    next.item()?
                } else {
                    next
                };
                self.read_list(next.column, start.offset)
            }
            Some(next) if next.column > line.column => {
                self.lines.next();
                self.read_map(next)
            }
            _ => {
                self.builder.add_scalar(line.offset, "", CellKind::Plain);
                Some(())
            }
        }
    }

    /// Reads the items whose dashes are in `column`.
    fn read_list(&mut self, column: usize, offset: usize) -> Option<()> {
        self.builder.open(offset, CellKind::List).ok()?;
        while let Some(content) = self.take_item_at(column) {
            if content.entry().is_some() {
                self.read_map(content)?;
            } else {
                self.read_value(content)?;
            }
        }
        self.builder.close();
        Some(())
    }

    /// Reads a scalar, or an empty map or list, that is the rest of its line.
    fn read_value(&mut self, line: Line<'s>) -> Option<()> {
        if let Some(value) = line.plain() {
            self.builder.add_scalar(line.offset, value, CellKind::Plain);
        } else if let Some(value) = line.quoted() {
            self.builder
                .add_scalar(line.offset, value, CellKind::Quoted);
        } else {
            let kind = match line.text.get(..2)? {
                "{}" if line.ends_after(2) => CellKind::Map,
                "[]" if line.ends_after(2) => CellKind::List,
                _ => return None,
            };
            self.builder.open(line.offset, kind).ok()?;
            self.builder.close();
        }
        Some(())
    }
}

#[cfg(test)]
mod tests;
