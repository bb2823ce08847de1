//! The first parser: yaml-rust2's events, with byte offsets worked out from lines and columns.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::split::Chunk;
use super::tree::{Builder, Extent, Fault, Kind};
use super::{Document, SourceText};

pub fn parse(source: &Arc<SourceText>, chunk: &Chunk) -> Result<Vec<Arc<Document>>, Fault> {
    let text: Cow<str> = match chunk.skipped.is_empty() {
        true => source.text()[chunk.range.clone()].into(),
        false => chunk
            .kept()
            .map(|part| &source.text()[part])
            .collect::<String>()
            .into(),
    };
    let mut offsets = Offsets::new(source.text(), chunk, text.is_ascii());
    let mut parser = Parser::new_from_str(&text);
    let mut documents = Vec::new();
    let mut builder = Builder::new(source, text.len());
    let mut anchors: HashMap<usize, Extent> = HashMap::default();
    let mut open_anchors = Vec::new();
    loop {
        let (event, marker) = parser.next_token().map_err(|error| {
            let offset = offsets.of(error.marker());
            match error.info().contains("recursion limit") {
                true => Fault::Limit(offset, "nested deeper than the limit".into()),
                false => Fault::Syntax(offset, error.info().into()),
            }
        })?;
        let finished = match event {
            Event::Scalar(value, style, anchor, tag) => {
                let is_plain = style == TScalarStyle::Plain;
                // An empty value has no token of its own, and its marker points at whatever follows.
                let offset = builder
                    .last_offset()
                    .filter(|_| is_plain && value.is_empty());
                let is_string = tag.map_or(!is_plain, |tag| {
                    !["int", "bool", "float", "null"].contains(&&*tag.suffix)
                });
                let kind = if is_string { Kind::Quoted } else { Kind::Plain };
                Some((
                    anchor,
                    builder.scalar(offset.unwrap_or_else(|| offsets.of(&marker)), &value, kind),
                ))
            }
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                let kind = if matches!(event, Event::MappingStart(..)) {
                    Kind::Map
                } else {
                    Kind::List
                };
                builder.open(offsets.of(&marker), kind)?;
                open_anchors.push(anchor);
                None
            }
            Event::MappingEnd | Event::SequenceEnd => open_anchors.pop().zip(builder.close()),
            Event::Alias(anchor) => {
                let offset = offsets.of(&marker);
                let target = anchors.get(&anchor).ok_or_else(|| {
                    Fault::Limit(
                        offset,
                        "an alias refers to the node that contains it, or to another document"
                            .into(),
                    )
                })?;
                builder.alias(offset, *target)?;
                None
            }
            Event::DocumentEnd => {
                let mut document = std::mem::replace(&mut builder, Builder::new(source, 0))
                    .finish(chunk.range.clone());
                document.skips_schemas = !chunk.skipped.is_empty();
                documents.push(Arc::new(document));
                anchors.clear();
                None
            }
            Event::StreamEnd => break,
            _ => None,
        };
        if let Some((anchor @ 1.., extent)) = finished {
            builder.anchor(extent);
            anchors.insert(anchor, extent);
        }
    }
    match documents.get(1) {
        Some(second) if !second.root().is_null() => Err(Fault::Limit(
            second.root().offset(),
            "a new document must start with a `---` line".into(),
        )),
        _ => Ok(documents),
    }
}

/// Turns markers into source offsets. `Marker::index` counts neither bytes nor characters, so it is never used.
struct Offsets<'s> {
    text: &'s str,
    line_starts: Vec<u32>,
    is_ascii: bool,
    /// The last answer, as line, column and offset, so that one long line is walked once.
    last: (usize, usize, usize),
}

impl<'s> Offsets<'s> {
    fn new(text: &'s str, chunk: &Chunk, is_ascii: bool) -> Self {
        let bytes = text.as_bytes();
        let mut line_starts = Vec::with_capacity(chunk.parsed_len() / 16);
        for part in chunk.kept() {
            // The line that follows the previous part's last line end starts here instead.
            line_starts.pop();
            line_starts.push(part.start as u32);
            let ends =
                memchr::memchr2_iter(b'\n', b'\r', &bytes[part.clone()]).map(|n| part.start + n);
            line_starts.extend(
                ends.filter(|&end| !bytes[end..].starts_with(b"\r\n"))
                    .map(|end| end as u32 + 1),
            );
        }
        Self {
            text: &text[..chunk.range.end],
            line_starts,
            is_ascii,
            last: (0, 0, 0),
        }
    }

    fn of(&mut self, marker: &Marker) -> usize {
        let (line, column) = (marker.line(), marker.col());
        let start = self
            .line_starts
            .get(line.saturating_sub(1))
            .map_or(self.text.len(), |&start| start as usize);
        if self.is_ascii {
            return self.text.floor_char_boundary(start + column);
        }
        let offset = match self.last {
            (last_line, at, offset) if last_line == line && at > column => self.text[..offset]
                .char_indices()
                .nth_back(at - column - 1)
                .map_or(start, |(n, _)| n),
            (last_line, at, offset) if last_line == line => self.advance(offset, column - at),
            _ => self.advance(start, column),
        };
        self.last = (line, column, offset);
        offset
    }

    fn advance(&self, offset: usize, characters: usize) -> usize {
        self.text[offset..]
            .char_indices()
            .nth(characters)
            .map_or(self.text.len(), |(n, _)| offset + n)
    }
}
