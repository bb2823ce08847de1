//! A parsed document, stored as one flat array of cells in the order of the text.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::SourceText;

/// What sort of node a [`TreeCell`] stores.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellKind {
    Map,
    List,
    Alias,
    /// A scalar whose type follows from its text.
    Plain,
    /// A scalar that is a string whatever its text.
    Quoted,
}

impl CellKind {
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Plain | Self::Quoted)
    }

    /// The number of bytes between the start of a scalar and the start of its value.
    pub fn opening_quote_len(self) -> usize {
        usize::from(self == Self::Quoted)
    }
}

/// One stored node. The children of a map or list follow it directly, and a map's keys and values alternate.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeCell {
    /// The byte offset in the source at which the node starts.
    pub offset: u32,
    /// One number serves all kinds, which keeps cells small:
    /// - for a map or list, the index after its last descendant;
    /// - for an alias, the index of its target;
    /// - for a scalar that `is_in_strings`, its index in the document's `strings`;
    /// - for any other scalar, its length in the source.
    pub data: u32,
    pub kind: CellKind,
    /// The scalar's value differs from its text in the source, so it is kept in the document's `strings`.
    pub is_in_strings: bool,
    pub has_anchor: bool,
}

/// One parsed YAML document or JSON value.
pub struct Document {
    pub source: Arc<SourceText>,
    pub(super) cells: Box<[TreeCell]>,
    /// The values of the scalars that cannot be sliced from the source, such as those with escapes.
    pub(super) strings: Box<[Box<str>]>,
    pub(super) skips_schemas: bool,
    /// False when positions were found by searching for each scalar's text.
    pub exact_positions: bool,
    pub(super) secret_ranges: OnceLock<Box<[Range<usize>]>>,
    pub(super) range: Range<u32>,
}

/// Leaves out the content, which may hold Secret values.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("source", &self.source.name)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

impl Document {
    /// Where the document lies in its source.
    pub fn range(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }

    /// A copy in which some scalars have another value. Every node keeps its place in the source.
    pub fn with_values(&self, new_values: Vec<(u32, String)>) -> Self {
        let (mut cells, mut strings) = (self.cells.clone(), self.strings.to_vec());
        for (index, value) in new_values {
            cells[index as usize] = TreeCell {
                data: strings.len() as u32,
                kind: CellKind::Quoted,
                is_in_strings: true,
                ..cells[index as usize]
            };
            strings.push(value.into());
        }
        Self {
            source: self.source.clone(),
            cells,
            strings: strings.into(),
            secret_ranges: OnceLock::new(),
            range: self.range.clone(),
            ..*self
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range()]
    }
}
