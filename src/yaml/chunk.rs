//! Where a document lies in its source.

use std::ops::Range;

/// Where one document's text lies in its source.
pub struct Chunk {
    pub range: Range<usize>,
    /// What is not parsed. Each range is the whole lines below an `openAPIV3Schema:` key.
    pub skipped: Vec<Range<usize>>,
}

impl Chunk {
    /// A chunk of which nothing is skipped.
    pub fn whole(range: Range<usize>) -> Self {
        Self {
            range,
            skipped: Vec::new(),
        }
    }

    /// The ranges that are parsed: those before, between and after the skipped ones.
    pub fn parsed_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let skip_starts = self.skipped.iter().map(|skip| skip.start);
        let skip_ends = self.skipped.iter().map(|skip| skip.end);
        let starts = std::iter::once(self.range.start).chain(skip_ends);
        let ends = skip_starts.chain([self.range.end]);
        starts.zip(ends).map(|(start, end)| start..end)
    }
}
