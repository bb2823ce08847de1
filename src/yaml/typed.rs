//! serde_yaml is no longer maintained. Replacing it means changing this file, and one call in `build.rs`.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, Visitor};
use serde::{Deserializer, Serialize};

use super::{ErrorKind, InputError};

/// Reads one of wavelint's own files. An unknown key or value gets the nearest spelling.
pub fn read<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, InputError> {
    serde_yaml::from_str(text).map_err(|error| InputError {
        file: file.into(),
        position: error.location().map(|at| (at.line(), at.column())),
        cause: with_suggestion(without_position(&error)),
        kind: ErrorKind::Other,
    })
}

/// Reads a scalar with `FromStr`, inside the visitor so that a failure is reported at the scalar's own line.
pub fn parsed<'de, T: FromStr<Err = String>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct Parse<T>(PhantomData<T>);
    impl<T: FromStr<Err = String>> Visitor<'_> for Parse<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Parse(PhantomData))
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
        let unknown = || {
            E::custom(format!(
                "format version {version} is unknown; this wavelint reads version 1"
            ))
        };
        (version == 1).then_some(self).ok_or_else(unknown)
    }
}

impl<'de> serde::Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_u64(Self)
    }
}

pub fn write<T: Serialize>(value: &T) -> String {
    serde_yaml::to_string(value).expect("wavelint's own types have string keys")
}

/// Feeds a document to `seed`. A failure carries its byte offset, where there is one.
pub(super) fn read_with<'de>(
    text: &'de str,
    seed: impl DeserializeSeed<'de, Value = ()>,
) -> Result<(), (Option<usize>, String)> {
    seed.deserialize(serde_yaml::Deserializer::from_str(text))
        .map_err(|error| {
            // Messages about a value quote it; those of the scanner do not.
            let cause =
                Some(without_position(&error)).filter(|cause| !cause.contains("invalid value"));
            (
                error.location().map(|at| at.index()),
                cause.unwrap_or("a value does not fit its tag".into()),
            )
        })
}

fn without_position(error: &serde_yaml::Error) -> String {
    let message = error.to_string();
    message.split(" at line ").next().unwrap_or(&message).into()
}

fn with_suggestion(message: String) -> String {
    let Some((fault, expected)) = message
        .split_once(", expected ")
        .filter(|(fault, _)| fault.contains("unknown "))
    else {
        return message;
    };
    let written = fault.split('`').nth(1).unwrap_or("");
    match crate::text::nearest(written, expected.split('`').skip(1).step_by(2)) {
        Some(nearest) => format!("{fault}; did you mean `{nearest}`?"),
        None => message,
    }
}
