//! Reads and writes YAML through serde.
//!
//! serde_yaml is no longer maintained. Replacing it means changing this file, and one call in `build.rs`.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, Visitor};
use serde::{Deserializer, Serialize};

use super::{ErrorKind, InputError};

/// Reads one of wavelint's own files. The error for an unknown key or value suggests the nearest spelling.
pub fn read<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, InputError> {
    serde_yaml::from_str(text).map_err(|error| InputError {
        file: file.into(),
        position: error.location().map(|at| (at.line(), at.column())),
        cause: with_suggestion(without_quoted_string(without_position(&error))),
        kind: ErrorKind::Other,
    })
}

/// Writes one of wavelint's own types as YAML.
pub fn write<T: Serialize>(value: &T) -> String {
    serde_yaml::to_string(value).expect("wavelint's own types have string keys")
}

/// Deserializes a string and parses it with `FromStr`.
pub fn parsed<'de, T: FromStr<Err = String>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_str(FromStrVisitor(PhantomData))
}

/// Parses inside the visitor, so that a failure is reported at the string's own line.
struct FromStrVisitor<T>(PhantomData<T>);

impl<T: FromStr<Err = String>> Visitor<'_> for FromStrVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// The `version: 1` at the top of every file that users store.
#[derive(Clone, Copy, Default)]
pub struct FormatVersion;

impl Visitor<'_> for FormatVersion {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the number 1")
    }

    fn visit_u64<E: Error>(self, version: u64) -> Result<Self, E> {
        if version != 1 {
            return Err(E::custom(format!(
                "format version {version} is unknown; this wavelint reads version 1"
            )));
        }
        Ok(self)
    }
}

impl<'de> serde::Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_u64(Self)
    }
}

/// Why serde_yaml refused a manifest, in words that quote none of it.
pub(super) struct SerdeFailure {
    /// The byte offset in the text that was read, if serde_yaml knows it.
    pub offset: Option<usize>,
    pub cause: String,
}

/// Feeds one document of a manifest to `seed`.
pub(super) fn read_with<'de>(
    text: &'de str,
    seed: impl DeserializeSeed<'de>,
) -> Result<(), SerdeFailure> {
    let Err(error) = seed.deserialize(serde_yaml::Deserializer::from_str(text)) else {
        return Ok(());
    };
    let mut cause = without_position(&error);
    // A message about a value quotes the value, which may be secret. The scanner's messages quote nothing.
    if cause.contains("invalid value") {
        cause = "a value does not fit its tag".into();
    }
    Err(SerdeFailure {
        offset: error.location().map(|at| at.index()),
        cause,
    })
}

/// The error's message without the " at line 1 column 2" that serde_yaml adds.
fn without_position(error: &serde_yaml::Error) -> String {
    let message = error.to_string();
    match message.split_once(" at line ") {
        Some((before, _)) => before.into(),
        None => message,
    }
}

/// A config can name any file, and a file that is no YAML map is one long string.
fn without_quoted_string(message: String) -> String {
    match (
        message.split_once("invalid type: string \""),
        message.rsplit_once("\", expected "),
    ) {
        (Some((before, _)), Some((_, expected))) => {
            format!("{before}invalid type: a string, expected {expected}")
        }
        _ => message,
    }
}

/// In "unknown field `x`, expected `a` or `b`", replaces the list by the nearest name if one is near.
fn with_suggestion(message: String) -> String {
    let Some((problem, expected)) = message.split_once(", expected ") else {
        return message;
    };
    if !problem.contains("unknown ") {
        return message;
    }
    let written = in_backticks(problem).next().unwrap_or("");
    match crate::text::nearest(written, in_backticks(expected)) {
        Some(nearest) => format!("{problem}; did you mean `{nearest}`?"),
        None => message,
    }
}

/// The pieces of `text` that stand between backticks.
fn in_backticks(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}
