//! Decodes a file's bytes into text, and encodes edited text the same way again.

use std::string::FromUtf8Error;

use super::InputError;
use super::position::LineColumn;

/// The text encodings that Argo CD reads. UTF-16 always has a byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Tells the encoding of the file `name` from its first bytes.
    pub(super) fn detect(name: &str, bytes: &[u8]) -> Result<Self, InputError> {
        let cause = match bytes {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
                "UTF-32 text, which Argo CD does not read; save it as UTF-8"
            }
            [0x1f, 0x8b, ..] => "a binary gzip file; decompress it first",
            [1..0x7f, 0, 1..0x7f, 0, ..] | [0, 1..0x7f, 0, 1..0x7f, ..] => {
                "NUL bytes: UTF-16 with no byte order mark; save it as UTF-8"
            }
            [0xff, 0xfe, ..] => return Ok(Self::Utf16Le),
            [0xfe, 0xff, ..] => return Ok(Self::Utf16Be),
            [0xef, 0xbb, 0xbf, ..] => return Ok(Self::Utf8WithBom),
            _ => return Ok(Self::Utf8),
        };
        Err(InputError::new(name, cause))
    }

    /// Decodes the bytes in which this encoding was detected, and drops their byte order mark.
    pub(super) fn decode(self, name: &str, mut bytes: Vec<u8>) -> Result<String, InputError> {
        match self {
            Self::Utf8 => decode_utf8(name, bytes),
            Self::Utf8WithBom => {
                bytes.drain(..BOM.len());
                decode_utf8(name, bytes)
            }
            Self::Utf16Le => decode_utf16(name, &bytes[2..], u16::from_le_bytes),
            Self::Utf16Be => decode_utf16(name, &bytes[2..], u16::from_be_bytes),
        }
    }
}

fn decode_utf8(name: &str, bytes: Vec<u8>) -> Result<String, InputError> {
    String::from_utf8(bytes).map_err(|error| invalid_utf8(name, &error))
}

fn invalid_utf8(name: &str, error: &FromUtf8Error) -> InputError {
    let bytes = error.as_bytes();
    let cause = if bytes.contains(&0) {
        "a binary file, not text"
    } else {
        "not valid UTF-8: a legacy encoding such as Latin-1, or binary data; save it as UTF-8"
    };
    let valid_bytes = &bytes[..error.utf8_error().valid_up_to()];
    InputError {
        position: Some(LineColumn::START.after(valid_bytes).to_pair()),
        ..InputError::new(name, cause)
    }
}

fn decode_utf16(
    name: &str,
    bytes: &[u8],
    to_unit: fn([u8; 2]) -> u16,
) -> Result<String, InputError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units = pairs.iter().copied().map(to_unit);
    match char::decode_utf16(units).collect() {
        Ok(text) if odd_byte.is_empty() => Ok(text),
        _ => Err(InputError::new(name, "damaged UTF-16; save it as UTF-8")),
    }
}
