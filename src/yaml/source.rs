//! One input as decoded text, with its name, its encoding and its line positions.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::encoding::decode;
use super::position::PositionIndex;
use super::{Encoding, InputError};

pub const MAX_INPUT_BYTES: usize = 512 * 1024 * 1024;

/// The text of one file, of standard input or of one render.
pub struct SourceText {
    /// What reports call it.
    pub name: String,
    /// The file it came from. Standard input and rendered text have none.
    pub path: Option<PathBuf>,
    pub encoding: Encoding,
    text: String,
    /// Built when the first position is asked for.
    positions: OnceLock<PositionIndex>,
}

impl SourceText {
    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            path: None,
            encoding: Encoding::Utf8,
            text: text.into(),
            positions: OnceLock::new(),
        }
    }

    /// Decodes the bytes of an input, and refuses what is too large or is not usable text.
    pub fn decode(name: String, path: Option<PathBuf>, bytes: &[u8]) -> Result<Self, InputError> {
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(Self::too_large(name));
        }
        let (text, is_damaged) = decode(bytes);
        let source = Self {
            path,
            encoding: Encoding::of(bytes),
            ..Self::from_text(name, text)
        };
        if is_damaged {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let cause = "not valid text: a legacy encoding such as Latin-1, or a binary file; save it as UTF-8";
            return Err(source.error_at(offset, cause));
        }
        source.check_characters()?;
        Ok(source)
    }

    /// Refuses NUL bytes, and YAML whose lines all end in a bare carriage return.
    fn check_characters(&self) -> Result<(), InputError> {
        let bytes = self.text.trim_end().as_bytes();
        if let Some(at) = memchr::memchr(0, bytes) {
            return Err(self.error_at(
                at,
                "NUL byte: this is a binary file, or text that is not saved as UTF-8",
            ));
        }
        let has_line_feed = memchr::memchr(b'\n', bytes).is_some();
        let is_json = bytes.starts_with(b"{");
        if !has_line_feed && !is_json && bytes.contains(&b'\r') {
            let cause = "line endings are a bare carriage return (CR); save it with LF or CRLF";
            return Err(self.error_at(0, cause));
        }
        Ok(())
    }

    /// The error for an input of more than [`MAX_INPUT_BYTES`].
    pub fn too_large(name: String) -> InputError {
        let mebibytes = MAX_INPUT_BYTES / (1024 * 1024);
        InputError::new(name, format!("larger than the limit of {mebibytes} MiB"))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset, both counted from 1. The column counts characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let bytes = self.text.as_bytes();
        let index = self.positions.get_or_init(|| PositionIndex::new(bytes));
        index.position(bytes, offset).to_pair()
    }

    /// The line around `offset` without its line end, cut off where it leaves `within`.
    pub fn line_at(&self, offset: usize, within: Range<usize>) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let offset = offset.clamp(within.start, within.end);
        let start = match memchr::memrchr(b'\n', &bytes[within.start..offset]) {
            Some(newline) => within.start + newline + 1,
            None => within.start,
        };
        let mut end = match memchr::memchr(b'\n', &bytes[offset..within.end]) {
            Some(newline) => offset + newline,
            None => within.end,
        };
        if bytes[start..end].ends_with(b"\r") {
            end -= 1;
        }
        start..end
    }

    pub fn error_at(&self, offset: usize, cause: impl fmt::Display) -> InputError {
        InputError {
            position: Some(self.position(offset)),
            ..InputError::new(&self.name, cause)
        }
    }
}
