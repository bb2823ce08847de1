//! The lines that a finding shows, cut out and made safe, as a source for miette.

use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::kube::{Origin, Site};
use crate::text::printable;

/// Bytes kept on each side of the place in a long line.
const REACH: usize = 100;
const LONGEST_MARK: usize = 60;

struct Excerpt {
    name: String,
    range: Range<usize>,
    /// From 0, as miette counts.
    first_line: usize,
    line: usize,
    column: usize,
}

/// All excerpts of one finding, end to end. miette's own source would scan the file anew for each label.
#[derive(Default)]
pub struct Excerpts {
    text: String,
    parts: Vec<Excerpt>,
}

impl Excerpts {
    /// Adds the site's line and the one before it, and returns the span to label.
    pub fn add(&mut self, site: &Site) -> SourceSpan {
        let (source, document) = (&site.document.source, site.document.range());
        let (text, offset) = (
            source.text(),
            site.offset.clamp(document.start, document.end),
        );
        let near = text
            .floor_char_boundary(offset.saturating_sub(2 * REACH))
            .max(document.start)
            ..text.floor_char_boundary(offset + REACH).min(document.end);
        let line = source.line_at(offset, near.clone());
        let (number, column) = source.position(offset);
        let start = self.text.len();
        let is_whole = |at: usize| at == document.start || text.as_bytes()[at - 1] == b'\n';
        let before = Some(line.start)
            .filter(|&at| at > near.start)
            .map(|at| source.line_at(at - 1, near.clone()))
            .filter(|it| is_whole(it.start));
        if let Some(before) = before.clone() {
            self.push(site, before);
            self.text.push('\n');
        }
        self.text += if is_whole(line.start) { "" } else { "…" };
        self.push(site, line.start..offset.min(line.end));
        let mark = self.text.len();
        self.push(site, offset.min(line.end)..line.end);
        let rest = &self.text[mark..];
        let length = rest.floor_char_boundary(
            rest.find(" #")
                .into_iter()
                .chain(rest.find([',', '}']))
                .min()
                .unwrap_or(rest.len())
                .min(LONGEST_MARK),
        );
        self.text += if line.end == near.end && near.end < document.end {
            "…\n"
        } else {
            " \n"
        };
        let name = match site.origin.as_deref() {
            Some(Origin::File(file)) => format!("the render of {file}"),
            _ => source.name.clone(),
        };
        let (line, first_line) = (number - 1, number - 1 - usize::from(before.is_some()));
        self.parts.push(Excerpt {
            name: printable(&name).into(),
            range: start..self.text.len(),
            first_line,
            line,
            column: column - 1,
        });
        (mark, length.max(1)).into()
    }

    fn push(&mut self, site: &Site, range: Range<usize>) {
        let (text, secrets) = (site.document.source.text(), site.document.secret_ranges());
        let (mut at, shown) = (range.start, |part: Range<usize>| {
            printable(&text[part].replace('\t', " ")).into_owned()
        });
        for secret in secrets.iter().take_while(|secret| secret.start < range.end) {
            let hidden = secret.start.max(at)..secret.end.clamp(at, range.end);
            if text
                .get(hidden.clone())
                .is_some_and(|part| !part.trim().is_empty())
            {
                self.text.extend([&shown(at..hidden.start), "<hidden> "]);
                at = hidden.end;
            }
        }
        self.text += &shown(at..range.end);
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Refusing a span that joins two excerpts keeps miette from fusing their snippets.
        let holds = |part: &&Excerpt| {
            part.range.start <= span.offset() && span.offset() + span.len() <= part.range.end
        };
        let part = self
            .parts
            .iter()
            .find(holds)
            .ok_or(MietteError::OutOfBounds)?;
        // It asks with no context for the place that it names in the heading.
        let (line, column) = if lines_before == 0 {
            (part.line, part.column)
        } else {
            (part.first_line, 0)
        };
        let (data, lines) = (
            &self.text.as_bytes()[part.range.clone()],
            part.line - part.first_line + 1,
        );
        Ok(Box::new(MietteSpanContents::new_named(
            part.name.clone(),
            data,
            part.range.clone().into(),
            line,
            column,
            lines,
        )))
    }
}
