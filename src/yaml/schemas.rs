//! Finds the schemas of CustomResourceDefinitions in unparsed text, so that the parser can skip them.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::chunk::Chunk;
use super::{Document, Node};

const SCHEMA_KEY: &str = "openAPIV3Schema";

/// The blocks of lines in the `document` range of `text` that look like schemas and are safe to skip.
pub fn skippable_blocks(text: &str, document: Range<usize>) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..document.end];
    let mut blocks = Vec::new();
    let mut search_from = document.start;
    while let Some(distance) = memmem::find(&bytes[search_from..], SCHEMA_KEY.as_bytes()) {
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
    let mut end = start;
    while end < bytes.len() {
        let rest = &bytes[end..];
        let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
        if ends_block(&rest[..length], indent) {
            break;
        }
        end += length;
    }
    end
}

/// Whether the line has content, and is indented by no more than `indent`.
fn ends_block(line: &[u8], indent: usize) -> bool {
    line.iter().take(indent + 1).any(|&byte| byte != b' ') && !line.trim_ascii().is_empty()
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

/// Whether the schemas of CustomResourceDefinitions, which are most of a typical install, are parsed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Schemas {
    Skip,
    Keep,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_at_the_first_line_that_is_indented_no_further_than_its_key() {
        let block = "   a:\n\n \n    b: c\n";
        for after in ["", "  d: e\n   f: g\n", "h"] {
            let text = format!("  key:\n{block}{after}");
            assert_eq!(
                end_of_block(text.as_bytes(), 7, 2),
                7 + block.len(),
                "{after}"
            );
        }
    }
}
