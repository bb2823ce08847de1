//! One input as decoded text, with line positions and the way back to its bytes.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

pub const MAX_INPUT_BYTES: usize = 512 * 1024 * 1024;

/// Input that cannot be used. Never quotes the input, which may hold Secret values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputError {
    pub file: String,
    pub position: Option<(usize, usize)>,
    pub cause: String,
    pub kind: ErrorKind,
}

/// The causes of an [`InputError`] that callers treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorKind {
    /// The text holds `{{ }}` actions that were never rendered.
    UnrenderedTemplate,
    /// It is valid YAML or JSON, but no Kubernetes object.
    NotAnObject,
    /// It is a kustomization or a Component, which is built and not applied.
    Kustomization,
    Other,
}

impl InputError {
    pub fn new(file: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self {
            file: file.into(),
            position: None,
            cause: cause.to_string(),
            kind: ErrorKind::Other,
        }
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub struct SourceText {
    /// What reports call it.
    pub name: String,
    /// The file it came from; none for standard input and rendered text.
    pub path: Option<PathBuf>,
    pub encoding: Encoding,
    text: String,
    landmarks: OnceLock<Vec<Landmark>>,
}

/// A known position every few hundred bytes, so that finding any other is quick even in one endless line.
#[derive(Clone, Copy)]
struct Landmark {
    line: u32,
    column: u32,
}

const LANDMARK_SPACING: usize = 512;

impl Landmark {
    fn after(self, bytes: &[u8]) -> Self {
        let characters =
            |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32;
        match memchr::memrchr(b'\n', bytes) {
            None => Self {
                column: self.column + characters(bytes),
                ..self
            },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u32,
                column: 1 + characters(&bytes[last + 1..]),
            },
        }
    }
}

const START: Landmark = Landmark { line: 1, column: 1 };

impl SourceText {
    pub fn from_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            path: None,
            encoding: Encoding::Utf8,
            text: text.into(),
            landmarks: OnceLock::new(),
        }
    }

    pub fn decode(
        name: String,
        path: Option<PathBuf>,
        mut bytes: Vec<u8>,
    ) -> Result<Self, InputError> {
        if bytes.len() > MAX_INPUT_BYTES {
            return Err(Self::too_large(name));
        }
        let (encoding, text) = match bytes.as_slice() {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
                return Err(InputError::new(
                    name,
                    "UTF-32 text, which Argo CD does not read; save it as UTF-8",
                ));
            }
            [0x1f, 0x8b, ..] => {
                return Err(InputError::new(
                    name,
                    "a binary gzip file; decompress it first",
                ));
            }
            [0xff, 0xfe, rest @ ..] => (Encoding::Utf16Le, utf16(&name, rest, u16::from_le_bytes)?),
            [0xfe, 0xff, rest @ ..] => (Encoding::Utf16Be, utf16(&name, rest, u16::from_be_bytes)?),
            [1..0x7f, 0, 1..0x7f, 0, ..] | [0, 1..0x7f, 0, 1..0x7f, ..] => {
                return Err(InputError::new(
                    name,
                    "NUL bytes: UTF-16 with no byte order mark; save it as UTF-8",
                ));
            }
            [0xef, 0xbb, 0xbf, ..] => {
                bytes.drain(..3);
                (Encoding::Utf8WithBom, utf8(&name, bytes)?)
            }
            _ => (Encoding::Utf8, utf8(&name, bytes)?),
        };
        let source = Self {
            path,
            encoding,
            ..Self::from_text(name, text)
        };
        let bytes = source.text.trim_end().as_bytes();
        if let Some(at) = memchr::memchr(0, bytes) {
            return Err(source.error_at(at, "NUL byte: this is a binary or damaged file"));
        }
        if memchr::memchr(b'\n', bytes).is_none()
            && !bytes.starts_with(b"{")
            && bytes.contains(&b'\r')
        {
            return Err(source.error_at(
                0,
                "line endings are a bare carriage return (CR); save it with LF or CRLF",
            ));
        }
        Ok(source)
    }

    pub fn too_large(name: String) -> InputError {
        InputError::new(
            name,
            format!("larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20),
        )
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Line and column, both from 1, the column in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let bytes = self.text.as_bytes();
        let landmarks = self.landmarks.get_or_init(|| {
            let rest = bytes.chunks(LANDMARK_SPACING).scan(START, |at, chunk| {
                *at = at.after(chunk);
                Some(*at)
            });
            std::iter::once(START).chain(rest).collect()
        });
        let offset = offset.min(bytes.len());
        let nearest = offset / LANDMARK_SPACING;
        let found = landmarks[nearest].after(&bytes[nearest * LANDMARK_SPACING..offset]);
        (found.line as usize, found.column as usize)
    }

    /// The line around `offset` without its line end, cut off where it leaves `within`.
    pub fn line_at(&self, offset: usize, within: Range<usize>) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let offset = offset.clamp(within.start, within.end);
        let start = memchr::memrchr(b'\n', &bytes[within.start..offset])
            .map_or(within.start, |n| within.start + n + 1);
        let end =
            memchr::memchr(b'\n', &bytes[offset..within.end]).map_or(within.end, |n| offset + n);
        start..end - usize::from(end > start && bytes[end - 1] == b'\r')
    }

    pub fn error_at(&self, offset: usize, cause: impl fmt::Display) -> InputError {
        InputError {
            position: Some(self.position(offset)),
            ..InputError::new(&self.name, cause)
        }
    }
}

fn utf8(name: &str, bytes: Vec<u8>) -> Result<String, InputError> {
    String::from_utf8(bytes).map_err(|error| {
        let at = START.after(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let cause = match error.as_bytes().contains(&0) {
            true => "a binary file, not text",
            false => "not valid UTF-8: a legacy encoding such as Latin-1, or binary data; save it as UTF-8",
        };
        InputError { position: Some((at.line as usize, at.column as usize)), ..InputError::new(name, cause) }
    })
}

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, InputError> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| InputError::new(name, "damaged UTF-16; save it as UTF-8"))
}
