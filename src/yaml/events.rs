//! The main parser, which builds documents from yaml-rust2's events.

use std::sync::Arc;

use foldhash::HashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

use super::builder::{BuiltNode, DocumentBuilder};
use super::chunk::Chunk;
use super::fault::ParseFault;
use super::tree::CellKind;
use super::{Document, SourceText};

/// yaml-rust2's number for an anchor.
type AnchorId = usize;

/// What yaml-rust2 reports for a node without an anchor.
const NO_ANCHOR: AnchorId = 0;

/// Parses the parts of `chunk` that are not skipped.
pub fn parse(source: &Arc<SourceText>, chunk: &Chunk) -> Result<Vec<Arc<Document>>, ParseFault> {
    let text: String = chunk
        .parsed_ranges()
        .map(|range| &source.text()[range])
        .collect();
    let mut parser = Parser::new_from_str(&text);
    let mut handler = EventHandler {
        source,
        chunk,
        offsets: MarkerOffsets::new(source.text(), chunk, &text),
        builder: DocumentBuilder::new(source),
        anchors: HashMap::default(),
        open_anchors: Vec::new(),
        documents: Vec::new(),
    };
    loop {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => return handler.finish(),
            Ok((event, marker)) => handler.handle(event, &marker)?,
            Err(error) => return Err(handler.fault_for(&error)),
        }
    }
}

/// Passes the events of one chunk on to a builder, and keeps track of anchors.
struct EventHandler<'s> {
    source: &'s Arc<SourceText>,
    chunk: &'s Chunk,
    offsets: MarkerOffsets<'s>,
    builder: DocumentBuilder<'s>,
    /// The finished nodes of the current document that have an anchor.
    anchors: HashMap<AnchorId, BuiltNode>,
    /// The anchor of each open map or list, innermost last.
    open_anchors: Vec<AnchorId>,
    documents: Vec<Arc<Document>>,
}

impl EventHandler<'_> {
    fn handle(&mut self, event: Event, marker: &Marker) -> Result<(), ParseFault> {
        match event {
            Event::Scalar(value, style, anchor, tag) => {
                let offset = self.scalar_offset(&value, style, marker);
                let kind = scalar_kind(style, tag.as_ref());
                let node = self.builder.add_scalar(offset, &value, kind);
                self.record_anchor(anchor, node);
            }
            Event::MappingStart(anchor, _) => self.open(CellKind::Map, anchor, marker)?,
            Event::SequenceStart(anchor, _) => self.open(CellKind::List, anchor, marker)?,
            Event::MappingEnd | Event::SequenceEnd => self.close(),
            Event::Alias(anchor) => self.add_alias(anchor, marker)?,
            Event::DocumentEnd => self.end_document(),
            _ => {}
        }
        Ok(())
    }

    fn scalar_offset(&mut self, value: &str, style: TScalarStyle, marker: &Marker) -> usize {
        // An empty value has no token of its own, and its marker points at whatever follows.
        if style == TScalarStyle::Plain
            && value.is_empty()
            && let Some(previous) = self.builder.last_offset()
        {
            return previous;
        }
        self.offsets.offset_of(marker)
    }

    fn open(
        &mut self,
        kind: CellKind,
        anchor: AnchorId,
        marker: &Marker,
    ) -> Result<(), ParseFault> {
        self.builder.open(self.offsets.offset_of(marker), kind)?;
        self.open_anchors.push(anchor);
        Ok(())
    }

    fn close(&mut self) {
        let anchor = self.open_anchors.pop().unwrap_or(NO_ANCHOR);
        if let Some(node) = self.builder.close() {
            self.record_anchor(anchor, node);
        }
    }

    fn record_anchor(&mut self, anchor: AnchorId, node: BuiltNode) {
        if anchor != NO_ANCHOR {
            self.builder.mark_anchored(node);
            self.anchors.insert(anchor, node);
        }
    }

    fn add_alias(&mut self, anchor: AnchorId, marker: &Marker) -> Result<(), ParseFault> {
        let offset = self.offsets.offset_of(marker);
        let Some(&target) = self.anchors.get(&anchor) else {
            let cause = "an alias refers to the node that contains it, or to another document";
            return Err(ParseFault::unacceptable(offset, cause));
        };
        self.builder.add_alias(offset, target)
    }

    fn end_document(&mut self) {
        let next_builder = DocumentBuilder::new(self.source);
        let builder = std::mem::replace(&mut self.builder, next_builder);
        let mut document = builder.finish(self.chunk.range.clone());
        document.skips_schemas = !self.chunk.skipped.is_empty();
        self.documents.push(Arc::new(document));
        self.anchors.clear();
    }

    /// The documents of the chunk. A second one with content is refused, since no `---` comes before it.
    fn finish(self) -> Result<Vec<Arc<Document>>, ParseFault> {
        if let Some(second) = self.documents.get(1)
            && second.root().exists()
        {
            let cause = "a new document must start with a `---` line";
            return Err(ParseFault::unacceptable(second.root().offset(), cause));
        }
        Ok(self.documents)
    }

    fn fault_for(&mut self, error: &ScanError) -> ParseFault {
        let offset = self.offsets.offset_of(error.marker());
        if error.info().contains("recursion limit") {
            ParseFault::unacceptable(offset, "nested deeper than the limit")
        } else {
            ParseFault::syntax(offset, error.info())
        }
    }
}

/// A tag decides whether a scalar is a string. Without one, its style does.
fn scalar_kind(style: TScalarStyle, tag: Option<&Tag>) -> CellKind {
    let is_string = match tag {
        Some(tag) => !["int", "bool", "float", "null"].contains(&&*tag.suffix),
        None => style != TScalarStyle::Plain,
    };
    if is_string {
        CellKind::Quoted
    } else {
        CellKind::Plain
    }
}

/// Works out source offsets from the lines and columns of markers.
///
/// `Marker::index` counts neither bytes nor characters, so it is never used.
struct MarkerOffsets<'s> {
    /// The source up to the end of the chunk.
    text: &'s str,
    /// The source offset of each line that the parser sees.
    line_starts: Vec<u32>,
    /// In ASCII text a column is also a number of bytes.
    is_ascii: bool,
    /// The search goes on from the previous answer, so that one long line is walked only once.
    previous: ResolvedMarker,
}

/// A marker's line and column, with the source offset that was found for them.
#[derive(Clone, Copy, Default)]
struct ResolvedMarker {
    line: usize,
    column: usize,
    offset: usize,
}

impl<'s> MarkerOffsets<'s> {
    fn new(source_text: &'s str, chunk: &Chunk, parsed_text: &str) -> Self {
        Self {
            text: &source_text[..chunk.range.end],
            line_starts: line_starts(source_text.as_bytes(), chunk),
            is_ascii: parsed_text.is_ascii(),
            previous: ResolvedMarker::default(),
        }
    }

    fn offset_of(&mut self, marker: &Marker) -> usize {
        let line = marker.line();
        let column = marker.col();
        let line_start = match self.line_starts.get(line.saturating_sub(1)) {
            Some(&start) => start as usize,
            None => self.text.len(),
        };
        if self.is_ascii {
            return self.text.floor_char_boundary(line_start + column);
        }
        let previous = self.previous;
        let offset = if line != previous.line {
            self.step_forward(line_start, column)
        } else if column >= previous.column {
            self.step_forward(previous.offset, column - previous.column)
        } else {
            self.step_back(previous.offset, previous.column - column)
                .unwrap_or(line_start)
        };
        self.previous = ResolvedMarker {
            line,
            column,
            offset,
        };
        offset
    }

    /// The offset that lies `characters` after `offset`, or the end of the text.
    fn step_forward(&self, offset: usize, characters: usize) -> usize {
        match self.text[offset..].char_indices().nth(characters) {
            Some((distance, _)) => offset + distance,
            None => self.text.len(),
        }
    }

    /// The offset that lies `characters` before `offset`. `characters` must not be zero.
    fn step_back(&self, offset: usize, characters: usize) -> Option<usize> {
        let mut before = self.text[..offset].char_indices();
        before.nth_back(characters - 1).map(|(at, _)| at)
    }
}

/// The source offset of each parsed line of `chunk`. A line ends with LF, CRLF or a bare CR.
fn line_starts(source_bytes: &[u8], chunk: &Chunk) -> Vec<u32> {
    let mut starts = Vec::new();
    for range in chunk.parsed_ranges() {
        // The last start so far is that of a skipped line. The parser sees this range there instead.
        starts.pop();
        starts.push(range.start as u32);
        for distance in memchr::memchr2_iter(b'\n', b'\r', &source_bytes[range.clone()]) {
            let at = range.start + distance;
            if !source_bytes[at..].starts_with(b"\r\n") {
                starts.push(at as u32 + 1);
            }
        }
    }
    starts
}
