//! The lines that a finding shows, cut out and made safe, as a source for miette.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::kube::{Origin, Spot};
use crate::report::location::value_length;
use crate::text::printable;

/// At most this many bytes are shown before the site.
const REACH_BEFORE: usize = 200;
/// At most this many bytes are shown from the site on.
const REACH_AFTER: usize = 100;
const LONGEST_UNDERLINE: usize = 60;

/// The one or two lines shown for a site. Lines and columns count from 0, as they do in miette.
#[derive(Debug)]
struct Excerpt {
    source_name: String,
    /// Where it is in the text of all excerpts.
    range: Range<usize>,
    first_line: usize,
    site_line: usize,
    site_column: usize,
}

impl Excerpt {
    fn contains(&self, span: &SourceSpan) -> bool {
        self.range.start <= span.offset() && span.offset() + span.len() <= self.range.end
    }
}

/// All excerpts of one finding, end to end. miette's own source would scan the file anew for each label.
#[derive(Debug, Default)]
pub struct Excerpts {
    text: String,
    parts: Vec<Excerpt>,
}

impl Excerpts {
    /// Adds the site's line and the one before it, and returns the span to label.
    pub fn add(&mut self, spot: &Spot) -> SourceSpan {
        let source = &spot.document.source;
        let document = spot.document.range();
        let offset = spot.offset.clamp(document.start, document.end);
        let window = window_around(spot, offset);
        let start = self.text.len();

        let (line_number, column_number) = source.position(offset);
        // No one has the whole render before them, so the lines of a rendered object count from its own start.
        let lines_before = if spot.origin.is_some() {
            source.position(document.start).0
        } else {
            1
        };
        let site_line = line_number - lines_before;
        let mut first_line = site_line;
        let line = source.line_at(offset, window.clone());
        if let Some(previous) = whole_line_before(spot, line.start, &window) {
            self.push_without_secrets(spot, previous);
            self.text.push('\n');
            first_line -= 1;
        }

        let is_cut_short = line.end == window.end && window.end < document.end;
        let underline = self.push_site_line(spot, line, offset);
        self.text += if is_cut_short { "…\n" } else { " \n" };

        self.parts.push(Excerpt {
            source_name: printable(&source_name(spot)).into(),
            range: start..self.text.len(),
            first_line,
            site_line,
            site_column: column_number - 1,
        });
        underline
    }

    /// Appends the line that holds `offset`, and returns the span to underline.
    fn push_site_line(&mut self, spot: &Spot, line: Range<usize>, offset: usize) -> SourceSpan {
        if !is_line_start(spot, line.start) {
            self.text.push('…');
        }
        let split = offset.min(line.end);
        self.push_without_secrets(spot, line.start..split);
        let underline_start = self.text.len();
        self.push_without_secrets(spot, split..line.end);
        let length = value_length(&self.text[underline_start..], LONGEST_UNDERLINE);
        SourceSpan::new(underline_start.into(), length)
    }

    /// Appends a part of the site's source, with `<hidden>` in place of each secret value.
    fn push_without_secrets(&mut self, spot: &Spot, range: Range<usize>) {
        let text = spot.document.source.text();
        let mut position = range.start;
        for secret in spot.document.secret_ranges().iter() {
            if secret.start >= range.end {
                break;
            }
            let hidden = secret.start.max(position)..secret.end.clamp(position, range.end);
            if let Some(value) = text.get(hidden.clone())
                && !value.trim().is_empty()
            {
                self.push_printable(&text[position..hidden.start]);
                self.text += "<hidden> ";
                position = hidden.end;
            }
        }
        self.push_printable(&text[position..range.end]);
    }

    fn push_printable(&mut self, text: &str) {
        self.text += &printable(&text.replace('\t', " "));
    }
}

/// The part of the site's document that is near enough to `offset` to be shown.
fn window_around(spot: &Spot, offset: usize) -> Range<usize> {
    let text = spot.document.source.text();
    let document = spot.document.range();
    let start = text.floor_char_boundary(offset.saturating_sub(REACH_BEFORE));
    let end = text.floor_char_boundary(offset + REACH_AFTER);
    start.max(document.start)..end.min(document.end)
}

/// The line before the one at `line_start`, if all of it is in the window.
fn whole_line_before(
    spot: &Spot,
    line_start: usize,
    window: &Range<usize>,
) -> Option<Range<usize>> {
    if line_start <= window.start {
        return None;
    }
    let line = spot.document.source.line_at(line_start - 1, window.clone());
    is_line_start(spot, line.start).then_some(line)
}

/// The start of the site's document counts as the start of a line.
fn is_line_start(spot: &Spot, offset: usize) -> bool {
    let bytes = spot.document.source.text().as_bytes();
    offset == spot.document.range().start || bytes[offset - 1] == b'\n'
}

/// What the excerpt's heading calls the text that it is cut from.
fn source_name(spot: &Spot) -> String {
    match spot.origin.as_deref() {
        // The heading goes on with a line number, which is not one of that file.
        Some(Origin::File(file)) => format!("{file}, as rendered"),
        Some(Origin::Remote { name, .. }) => format!("{name}, as rendered"),
        _ => spot.document.source.name.clone(),
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Refusing a span that joins two excerpts keeps miette from fusing their snippets.
        let Some(part) = self.parts.iter().find(|part| part.contains(span)) else {
            return Err(MietteError::OutOfBounds);
        };
        // miette asks with no context for the place that it names in the heading.
        let (line, column) = if lines_before == 0 {
            (part.site_line, part.site_column)
        } else {
            (part.first_line, 0)
        };
        let line_count = part.site_line - part.first_line + 1;
        Ok(Box::new(MietteSpanContents::new_named(
            part.source_name.clone(),
            &self.text.as_bytes()[part.range.clone()],
            part.range.clone().into(),
            line,
            column,
            line_count,
        )))
    }
}
