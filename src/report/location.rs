//! Where in the user's files a report points.

use serde::Serialize;

use crate::kube::{Origin, Site};
use crate::yaml::InputError;

/// A place in a file. Lines and columns count from 1.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Location {
    /// A rendered object is located at the start of the file that it was rendered from, and a downloaded one at the
    /// line that brings it in.
    pub fn of(site: &Site) -> Self {
        let site = site.anchor().unwrap_or(site);
        if let Some(Origin::File(file)) = site.origin.as_deref() {
            return Self {
                file: file.clone(),
                line: 1,
                column: 1,
            };
        }
        let source = &site.document.source;
        let (line, column) = source.position(site.offset);
        Self {
            file: source.name.clone(),
            line,
            column,
        }
    }
}

/// The line of the error, or the first line if it is about the whole file.
pub fn error_line(error: &InputError) -> usize {
    error.position.map_or(1, |(line, _column)| line)
}
