//! Text that something other than Argo CD fills in, and the values that the config gives for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use memchr::memmem;

/// The longest come first, so that one may be part of another.
#[derive(Default)]
pub struct Placeholders(Vec<(String, String)>);

impl Placeholders {
    pub fn new(values: &BTreeMap<String, String>) -> Self {
        let mut pairs: Vec<_> = values
            .clone()
            .into_iter()
            .filter(|(text, _)| !text.is_empty())
            .collect();
        pairs.sort_by_key(|(text, _)| Reverse(text.len()));
        Self(pairs)
    }

    /// Whether a text may have been filled in.
    pub fn may_have_given(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|(_, value)| !value.is_empty() && text.contains(value))
    }

    /// None if the bytes hold no placeholder, or are no UTF-8.
    pub fn fill(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        if !self
            .0
            .iter()
            .any(|(text, _)| memmem::find(bytes, text.as_bytes()).is_some())
        {
            return None;
        }
        let mut filled = String::from_utf8(bytes.into()).ok()?;
        for (text, value) in &self.0 {
            filled = filled.replace(text, value);
        }
        Some(filled.into())
    }
}
