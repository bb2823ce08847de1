//! Argo CD release numbers.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u16, pub u16, pub u16);

impl Version {
    /// What an install of unknown version is taken to behave like.
    pub const NEWEST: Self = Self(3, 5, 1);
}

impl FromStr for Version {
    type Err = String;

    /// Takes `v2.12.3`, `2.12` (its newest patch) and image tags with a suffix such as `-rc1`.
    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .strip_prefix('v')
            .unwrap_or(text)
            .split(['-', '+', '_'])
            .next()
            .unwrap_or("");
        match number
            .split('.')
            .map(str::parse)
            .collect::<Result<Vec<u16>, _>>()
            .as_deref()
        {
            Ok(&[major @ 1..=u16::MAX, minor, patch]) => Ok(Self(major, minor, patch)),
            Ok(&[major @ 1..=u16::MAX, minor]) => Ok(Self(major, minor, u16::MAX)),
            _ => Err(format!(
                "`{text}` is not an Argo CD version such as v2.12.3"
            )),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(major, minor, u16::MAX) => write!(f, "v{major}.{minor}"),
            Self(major, minor, patch) => write!(f, "v{major}.{minor}.{patch}"),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Version {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::yaml::typed::parsed(deserializer)
    }
}
