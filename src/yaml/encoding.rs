//! How a file's text is encoded, so that edited text can be written the same way again.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The text encodings that Argo CD reads. UTF-16 always has a byte order mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

/// The byte order mark.
pub const BOM: &str = "\u{feff}";

impl Encoding {
    /// The bytes of `text`, after the byte order mark if the encoding has one.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let utf16_units = BOM.encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => format!("{BOM}{text}").into(),
            Self::Utf16Le => utf16_units.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => utf16_units.flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The encoding that a byte order mark names, or else UTF-8.
    pub(super) fn of(bytes: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(bytes) {
            None => Self::Utf8,
            Some((named, _)) if named == UTF_16LE => Self::Utf16Le,
            Some((named, _)) if named == UTF_16BE => Self::Utf16Be,
            Some(_) => Self::Utf8WithBom,
        }
    }
}

/// The text without its byte order mark, and whether it is damaged. What is not valid becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_damaged) = UTF_8.decode(bytes);
    (text, is_damaged)
}
