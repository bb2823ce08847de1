//! Interned strings, which make keys small, `Copy` and quick to compare.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex};

use foldhash::HashMap;

use crate::memo::locked;

/// Kubernetes allows no longer name.
const MAX_SHOWN_CHARACTERS: usize = 253;

/// A string that is stored once for the whole process, so a second run on the same input allocates nothing here.
///
/// The double reference keeps it one word wide.
///
/// It hashes by address. Never let the order of a hash map of names reach the output.
#[derive(Clone, Copy)]
pub struct Name(&'static &'static str);

static EMPTY: &str = "";

static NAMES: LazyLock<Mutex<HashMap<&'static str, Name>>> = LazyLock::new(Default::default);

impl Name {
    pub fn new(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let mut names = locked(&NAMES);
        if let Some(&name) = names.get(text) {
            return name;
        }
        let stored: &'static str = String::from(text).leak();
        let name = Self(Box::leak(Box::new(stored)));
        names.insert(stored, name);
        name
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl Default for Name {
    fn default() -> Self {
        Self(&EMPTY)
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0 == other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(other.0)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.0, f)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::clipped(self.0, MAX_SHOWN_CHARACTERS))
    }
}
