//! Parsed documents without their text, so that the render cache can keep them beside it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::source::SourceText;
use super::tree::{Document, TreeCell};

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredDocument {
    cells: Box<[TreeCell]>,
    strings: Box<[Box<str>]>,
    skips_schemas: bool,
    exact_positions: bool,
    range: Range<u32>,
}

impl StoredDocument {
    pub fn of(document: &Document) -> Self {
        Self {
            cells: document.cells.clone(),
            strings: document.strings.clone(),
            skips_schemas: document.skips_schemas,
            exact_positions: document.exact_positions,
            range: document.range.clone(),
        }
    }

    /// `source` must have the text that it was parsed from.
    pub fn restore(self, source: &Arc<SourceText>) -> Arc<Document> {
        Arc::new(Document {
            source: source.clone(),
            cells: self.cells,
            strings: self.strings,
            skips_schemas: self.skips_schemas,
            exact_positions: self.exact_positions,
            secret_ranges: OnceLock::new(),
            range: self.range,
        })
    }
}
