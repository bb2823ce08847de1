//! Replaces, inserts and deletes text in one document.

use std::ops::Range;

use super::layout::TextLayout;
use crate::yaml::{Document, Node};

pub struct Editor<'d> {
    pub(super) layout: TextLayout<'d>,
    /// Their ranges count from the start of the document. All other offsets count from that of the source.
    splices: Vec<Splice>,
}

impl<'d> Editor<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self {
            layout: TextLayout { document },
            splices: Vec::new(),
        }
    }

    /// The document's new text, or `None` if two edits overlap.
    pub fn finish(self) -> Option<String> {
        spliced(self.layout.document.text(), self.splices)
    }

    /// The same for all of `source`, which is the text that holds the document.
    pub fn finish_in(self, source: &str) -> Option<String> {
        let range = self.layout.document.range();
        let text = self.finish()?;
        spliced(source, vec![Splice { range, text }])
    }

    pub(super) fn replace_scalar(&mut self, scalar: Node, text: String) -> Option<()> {
        let end = self.layout.scalar_end(scalar)?;
        self.replace(scalar.offset()..end, text);
        Some(())
    }

    pub(super) fn replace(&mut self, range: Range<usize>, text: String) {
        let document_start = self.layout.document.range().start;
        let start = range.start.saturating_sub(document_start);
        let end = range.end.saturating_sub(document_start);
        let range = start..end;
        self.splices.push(Splice { range, text });
    }

    pub(super) fn insert(&mut self, at: usize, text: String) {
        self.replace(at..at, text);
    }

    pub(super) fn delete(&mut self, range: Range<usize>) {
        self.replace(range, String::new());
    }

    /// Inserts whole lines at the start of a line, or at the end of a text that has no final line end.
    pub(super) fn insert_lines(&mut self, at: usize, indent: usize, lines: &[String]) {
        let newline = self.layout.newline();
        let padding = " ".repeat(indent);
        let is_at_line_start = self.layout.text()[..at].ends_with('\n');
        let mut text = String::new();
        for line in lines {
            if is_at_line_start {
                text += &format!("{padding}{line}{newline}");
            } else {
                text += &format!("{newline}{padding}{line}");
            }
        }
        self.insert(at, text);
    }
}

/// New text for a byte range. An empty range inserts, and an empty text deletes.
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// `text` with the splices made, or `None` if two of them overlap. Insertions at one place keep their order.
pub fn spliced(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut result = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for splice in splices {
        result.push_str(text.get(copied_up_to..splice.range.start)?);
        result.push_str(&splice.text);
        copied_up_to = splice.range.end;
    }
    result.push_str(text.get(copied_up_to..)?);
    Some(result)
}
