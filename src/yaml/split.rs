//! Cuts a text into documents and finds the CRD schemas in them, without parsing.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::{Document, Schemas};

/// One document's text. Each skipped range is whole lines below an `openAPIV3Schema:` key.
pub struct Chunk {
    pub range: Range<usize>,
    pub skipped: Vec<Range<usize>>,
}

impl Chunk {
    pub fn whole(range: Range<usize>) -> Self {
        Self {
            range,
            skipped: Vec::new(),
        }
    }

    pub fn parsed_len(&self) -> usize {
        self.range.len() - self.skipped.iter().map(Range::len).sum::<usize>()
    }

    /// The parts that are parsed.
    pub fn kept(&self) -> impl Iterator<Item = Range<usize>> {
        let starts =
            std::iter::once(self.range.start).chain(self.skipped.iter().map(|skip| skip.end));
        let ends = self
            .skipped
            .iter()
            .map(|skip| skip.start)
            .chain([self.range.end]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}

const BOM: &str = "\u{feff}";
const SCHEMA_KEY: &str = "openAPIV3Schema";

pub fn chunks(text: &str, schemas: Schemas) -> Vec<Chunk> {
    let schema_key = memmem::Finder::new(SCHEMA_KEY);
    let mut chunks = Vec::new();
    let mut push = |start: usize, end: usize| {
        let start = if text[start..end].starts_with(BOM) {
            start + BOM.len()
        } else {
            start
        };
        let is_content = |line: &str| {
            !line.starts_with('%') && !matches!(line.trim().bytes().next(), None | Some(b'#'))
        };
        if text[start..end].lines().any(is_content) {
            let skipped = if schemas == Schemas::Skip {
                schemas_in(text, start..end, &schema_key)
            } else {
                Vec::new()
            };
            chunks.push(Chunk {
                range: start..end,
                skipped,
            });
        }
    };
    let mut start = 0;
    for marker in memmem::find_iter(text.as_bytes(), "---") {
        // Files joined with `cat` keep their byte order marks.
        let before = text[..marker].strip_suffix(BOM).unwrap_or(&text[..marker]);
        if marker < start || !(before.is_empty() || before.ends_with('\n')) {
            continue;
        }
        let rest = text[marker + 3..]
            .split_inclusive('\n')
            .next()
            .unwrap_or("");
        let is_bare = matches!(rest.trim_start().bytes().next(), None | Some(b'#'));
        if is_bare || rest.starts_with([' ', '\t']) {
            push(start, before.len().max(start));
            start = marker + 3 + if is_bare { rest.len() } else { 0 };
        }
    }
    push(start, text.len());
    chunks
}

fn schemas_in(text: &str, range: Range<usize>, key: &memmem::Finder) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..range.end];
    let mut skipped = Vec::new();
    let mut from = range.start;
    while let Some(found) = key.find(&bytes[from..]) {
        let at = from + found;
        from = at + SCHEMA_KEY.len();
        let indent = bytes[range.start..at]
            .iter()
            .rev()
            .take_while(|&&byte| byte == b' ')
            .count();
        let Some(line_end) = [&b":\n"[..], b":\r\n"]
            .into_iter()
            .find(|end| bytes[from..].starts_with(end))
        else {
            continue;
        };
        if at - indent == range.start || bytes[at - indent - 1] != b'\n' {
            continue;
        }
        from += line_end.len();
        let end = end_of_block(bytes, from, indent);
        // An anchor in the schema may be used outside it, or hide an earlier one of the same name.
        let has_anchor = memchr::memchr_iter(b'&', &bytes[from..end]).any(|n| {
            matches!(
                bytes[from + n - 1],
                b' ' | b'[' | b'{' | b',' | b'\n' | b'\t'
            ) && bytes
                .get(from + n + 1)
                .is_some_and(|next| !b"& \r\n".contains(next))
        });
        if end > from && !has_anchor {
            skipped.push(from..end);
        }
        from = end;
    }
    skipped
}

/// Where the lines that are blank or deeper than `indent` end.
fn end_of_block(bytes: &[u8], start: usize, indent: usize) -> usize {
    let (mut line, deeper) = (start, vec![b' '; indent + 1]);
    for end in memchr::memchr_iter(b'\n', &bytes[start..])
        .map(|n| start + n + 1)
        .chain([bytes.len()])
    {
        if !bytes[line..end].starts_with(&deeper) && !bytes[line..end].trim_ascii().is_empty() {
            return line;
        }
        line = end;
    }
    line
}

/// Whether every skipped block turned out to be the schema of a CRD, rather than text that looks like one.
pub fn skipped_only_schemas(documents: &[Arc<Document>], chunk: &Chunk) -> bool {
    let [document] = documents else { return false };
    let root = document.root();
    let definitions = std::iter::once(root).chain(root.get("items").items());
    let holders = definitions
        .filter(|object| object.get("kind").is("CustomResourceDefinition"))
        .flat_map(|crd| {
            let per_version = crd
                .at("spec.versions")
                .items()
                .map(|version| version.get("schema"));
            per_version.chain([crd.at("spec.validation")])
        });
    let emptied = holders
        .filter_map(|holder| holder.entry(SCHEMA_KEY))
        .filter(|(_, schema)| schema.is_null());
    let key_lines: Vec<usize> = emptied
        .filter_map(|(key, _)| {
            document.source.text()[key.offset()..]
                .find('\n')
                .map(|n| key.offset() + n + 1)
        })
        .collect();
    key_lines
        .into_iter()
        .eq(chunk.skipped.iter().map(|skip| skip.start))
}

/// The first `{{` that stands where YAML expects a key or value; those inside strings are ordinary data.
pub fn template_action(text: &str) -> Option<usize> {
    text.match_indices("{{")
        .take(10_000)
        .map(|(at, _)| at)
        .find(|&at| {
            let before = text[..at].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', ':', '-'])
        })
}
