//! Where in the user's files a report points.

use serde::Serialize;

use crate::kube::{Origin, Spot};
use crate::lint::Reported;

/// A location covers at most this many bytes.
const LONGEST_VALUE: usize = 400;

/// A place in a file. Lines and columns count from 1.
#[derive(Clone, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The column after the key or value that starts there.
    #[serde(skip)]
    pub end_column: usize,
}

impl Location {
    /// A rendered object is located at the start of the file that it was rendered from, and a downloaded one at the
    /// line that brings it in.
    pub fn of(spot: &Spot) -> Self {
        let spot = spot.anchor().unwrap_or(spot);
        if let Some(Origin::File(file)) = spot.origin.as_deref() {
            return Self {
                file: file.clone(),
                line: 1,
                column: 1,
                end_column: 2,
            };
        }
        let source = &spot.document.source;
        let (line, column) = source.position(spot.offset);
        let text = source.text();
        let window = spot.offset..text.floor_char_boundary(spot.offset + LONGEST_VALUE);
        let rest_of_line = text
            .get(window)
            .and_then(|rest| rest.lines().next())
            .unwrap_or("");
        let value = rest_of_line.get(..value_length(rest_of_line, LONGEST_VALUE));
        Self {
            file: source.name.clone(),
            line,
            column,
            end_column: column + value.map_or(1, |value| value.chars().count()),
        }
    }

    pub fn of_finding(reported: &Reported) -> Option<Self> {
        reported
            .changed_value
            .as_ref()
            .or(reported.finding.subject.spot.as_ref())
            .map(Self::of)
    }

    /// The file and the line, as far as that is known.
    pub fn in_words(spot: &Spot) -> String {
        let Self { file, line, .. } = Self::of(spot);
        let is_rendered = matches!(
            spot.anchor().unwrap_or(spot).origin.as_deref(),
            Some(Origin::File(_))
        );
        if is_rendered {
            format!("rendered from {file}")
        } else {
            format!("{file}:{line}")
        }
    }
}

/// How many bytes to mark: up to a comment, or to where a value in a flow collection ends. It is never 0.
pub fn value_length(rest_of_line: &str, longest: usize) -> usize {
    let mut length = rest_of_line.len().min(longest);
    if let Some(comment) = rest_of_line.find(" #") {
        length = length.min(comment);
    }
    if let Some(delimiter) = rest_of_line.find([',', '}']) {
        length = length.min(delimiter);
    }
    let value = &rest_of_line[..rest_of_line.floor_char_boundary(length)];
    value.trim_ascii_end().len().max(1)
}

#[cfg(test)]
mod tests {
    use super::value_length;

    #[test]
    fn only_the_value_is_marked() {
        let cases = [
            ("db", "db"),
            ("db  ", "db"),
            ("db   # the database", "db"),
            ("db }", "db"),
            ("db, key: url}", "db"),
            ("two words ", "two words"),
            ("a-name-that-is-too-long", "a-name-tha"),
            ("  ", " "),
            ("\u{a0}", "\u{a0}"),
        ];
        for (rest_of_line, marked) in cases {
            assert_eq!(&rest_of_line[..value_length(rest_of_line, 10)], marked);
        }
    }
}
