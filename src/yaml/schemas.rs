//! Finds the schemas of CustomResourceDefinitions in unparsed text, so that the parser can skip them.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::split::Chunk;
use super::{Document, Node};

const SCHEMA_KEY: &str = "openAPIV3Schema";
/// The lines of a schema are checked in windows of this many bytes.
const WINDOW: usize = 1024;

/// A search for the key above a schema, prepared once for all documents of a source.
#[derive(Debug)]
pub struct SchemaFinder(memmem::Finder<'static>);

impl SchemaFinder {
    pub fn new() -> Self {
        Self(memmem::Finder::new(SCHEMA_KEY))
    }

    /// The blocks of lines in the `document` range of `text` that look like schemas and are safe to skip.
    pub fn skippable_blocks(&self, text: &str, document: Range<usize>) -> Vec<Range<usize>> {
        let bytes = &text.as_bytes()[..document.end];
        let mut blocks = Vec::new();
        let mut search_from = document.start;
        while let Some(distance) = self.0.find(&bytes[search_from..]) {
            let key_start = search_from + distance;
            let Some(block) = block_below_key(bytes, document.start, key_start) else {
                search_from = key_start + SCHEMA_KEY.len();
                continue;
            };
            search_from = block.end;
            // An anchor in the schema may be used outside it, or hide an earlier one of the same name.
            if !block.is_empty() && !may_hold_anchor(bytes, block.clone()) {
                blocks.push(block);
            }
        }
        blocks
    }
}

/// The lines nested below the schema key at `key_start`, if it is alone on a line that is not the first.
fn block_below_key(bytes: &[u8], document_start: usize, key_start: usize) -> Option<Range<usize>> {
    let key_end = key_start + SCHEMA_KEY.len();
    let block_start = match bytes[key_end..] {
        [b':', b'\n', ..] => key_end + 2,
        [b':', b'\r', b'\n', ..] => key_end + 3,
        _ => return None,
    };
    let before_key = &bytes[document_start..key_start];
    let last_non_space = before_key.iter().rposition(|&byte| byte != b' ')?;
    if before_key[last_non_space] != b'\n' {
        return None;
    }
    let indent = before_key.len() - last_non_space - 1;
    Some(block_start..end_of_block(bytes, block_start, indent))
}

/// The end of the run of lines from `start` that are blank or indented by more than `indent`.
fn end_of_block(bytes: &[u8], start: usize, indent: usize) -> usize {
    // Each window answers for the lines whose preceding newline is in it.
    for window_start in (start - 1..bytes.len()).step_by(WINDOW) {
        let rest = &bytes[window_start..];
        if has_only_deeper_lines(rest, indent) {
            continue;
        }
        for newline in memchr::memchr_iter(b'\n', &rest[..WINDOW.min(rest.len())]) {
            if ends_block(&rest[newline + 1..], indent) {
                return window_start + newline + 1;
            }
        }
    }
    bytes.len()
}

/// Whether more than `indent` spaces follow each newline in the first window of `rest`. It has no branch for each
/// byte or line, so that the compiler uses vector instructions.
fn has_only_deeper_lines(rest: &[u8], indent: usize) -> bool {
    // The cost grows with the indent, and no real schema is indented further.
    if indent >= 16 || rest.len() <= WINDOW + indent {
        return false;
    }
    // Stays zero for each byte that only spaces follow.
    let mut differences = [0_u8; WINDOW];
    for distance in 1..=indent + 1 {
        for (difference, later) in differences.iter_mut().zip(&rest[distance..]) {
            *difference |= later ^ b' ';
        }
    }
    let mut after_newlines = 0;
    for (&byte, &difference) in rest.iter().zip(&differences) {
        after_newlines |= if byte == b'\n' { difference } else { 0 };
    }
    after_newlines == 0
}

/// Whether the line at the start of `rest` has content, and is indented by no more than `indent`.
fn ends_block(rest: &[u8], indent: usize) -> bool {
    let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let line = &rest[..length];
    let spaces = line.iter().take_while(|&&byte| byte == b' ').count();
    spaces <= indent && !line.trim_ascii().is_empty()
}

/// Whether an `&` in `block` stands where a node can start, and is followed by what could be a name.
fn may_hold_anchor(bytes: &[u8], block: Range<usize>) -> bool {
    for distance in memchr::memchr_iter(b'&', &bytes[block.clone()]) {
        let at = block.start + distance;
        let starts_node = b" [{,\n\t".contains(&bytes[at - 1]);
        let has_name = !matches!(bytes.get(at + 1), None | Some(b'&' | b' ' | b'\r' | b'\n'));
        if starts_node && has_name {
            return true;
        }
    }
    false
}

/// Whether every skipped block turned out to be the schema of a CRD, rather than text that looks like one.
pub fn skipped_only_schemas(documents: &[Arc<Document>], chunk: &Chunk) -> bool {
    let [document] = documents else {
        return false;
    };
    let text = document.source.text();
    let root = document.root();
    let mut schema_starts = Vec::new();
    for object in std::iter::once(root).chain(root.get("items").items()) {
        if !object.get("kind").is("CustomResourceDefinition") {
            continue;
        }
        for holder in schema_holders(object) {
            if let Some(start) = start_of_emptied_schema(holder, text) {
                schema_starts.push(start);
            }
        }
    }
    let skipped_starts = chunk.skipped.iter().map(|block| block.start);
    skipped_starts.eq(schema_starts)
}

/// The maps of a CRD that can have a schema key: one for each version, and the shared one of `v1beta1`.
fn schema_holders(crd: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let versions = crd.at("spec.versions").items();
    let per_version = versions.map(|version| version.get("schema"));
    per_version.chain([crd.at("spec.validation")])
}

/// The start of the line below the schema key of `holder`, if the parser saw no value for that key.
fn start_of_emptied_schema(holder: Node, text: &str) -> Option<usize> {
    let (key, schema) = holder.entry(SCHEMA_KEY)?;
    if schema.exists() {
        return None;
    }
    let to_newline = text[key.offset()..].find('\n')?;
    Some(key.offset() + to_newline + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_at_the_same_line_wherever_the_windows_fall() {
        for padding in 0..WINDOW + 10 {
            let block = format!("   {}\n\n{}", "x".repeat(padding), "    a: b\n".repeat(300));
            for after in [
                String::new(),
                format!("  c: d\n{block}"),
                format!("e  f\n{block}"),
            ] {
                let text = format!("  key:\n{block}{after}");
                assert_eq!(
                    end_of_block(text.as_bytes(), 7, 2),
                    7 + block.len(),
                    "{padding}"
                );
            }
        }
    }
}
