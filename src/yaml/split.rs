//! Cuts a text into documents without parsing it.

use std::ops::Range;

use memchr::memmem;

use super::Schemas;
use super::chunk::Chunk;
use super::encoding::BOM;
use super::schemas::skippable_blocks;

const DOCUMENT_MARKER: &str = "---";

/// One chunk for each document of `text` that holds more than comments.
pub fn chunks(text: &str, schemas: Schemas) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let mut start = 0;
    for dashes in memmem::find_iter(text.as_bytes(), DOCUMENT_MARKER) {
        if dashes < start {
            continue;
        }
        let Some(separator) = separator_at(text, dashes) else {
            continue;
        };
        let end = separator.start.max(start);
        if let Some(chunk) = chunk_of(text, start..end, schemas) {
            chunks.push(chunk);
        }
        start = separator.end;
    }
    if let Some(chunk) = chunk_of(text, start..text.len(), schemas) {
        chunks.push(chunk);
    }
    chunks
}

/// The offset of the first line that starts as a separator and goes on, which Kubernetes' own splitter refuses.
pub fn bad_separator(text: &str) -> Option<usize> {
    memmem::find_iter(text.as_bytes(), DOCUMENT_MARKER).find(|&dashes| {
        let starts_line = dashes == 0 || text[..dashes].ends_with('\n');
        starts_line
            && !is_blank_or_comment(
                text[dashes + DOCUMENT_MARKER.len()..]
                    .split(['\n', '\r'])
                    .next()
                    .unwrap_or(""),
            )
    })
}

/// The text between two documents, if the `---` at offset `dashes` separates two.
fn separator_at(text: &str, dashes: usize) -> Option<Range<usize>> {
    // Files joined with `cat` keep their byte order marks.
    let before = &text[..dashes];
    let before = before.strip_suffix(BOM).unwrap_or(before);
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let after_dashes = dashes + DOCUMENT_MARKER.len();
    let mut following_lines = text[after_dashes..].split_inclusive('\n');
    let rest_of_line = following_lines.next().unwrap_or("");
    if is_blank_or_comment(rest_of_line) {
        Some(before.len()..after_dashes + rest_of_line.len())
    } else if rest_of_line.starts_with([' ', '\t']) {
        // The next document starts on the same line.
        Some(before.len()..after_dashes)
    } else {
        None
    }
}

/// The chunk for the text in `range`, or `None` if that has no content.
fn chunk_of(text: &str, mut range: Range<usize>, schemas: Schemas) -> Option<Chunk> {
    if text[range.clone()].starts_with(BOM) {
        range.start += BOM.len();
    }
    if !text[range.clone()].lines().any(is_content) {
        return None;
    }
    let skipped = match schemas {
        Schemas::Skip => skippable_blocks(text, range.clone()),
        Schemas::Keep => Vec::new(),
    };
    Some(Chunk { range, skipped })
}

fn is_content(line: &str) -> bool {
    let is_directive = line.starts_with('%');
    !is_directive && !is_blank_or_comment(line)
}

fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#')
}
