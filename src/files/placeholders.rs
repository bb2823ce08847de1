//! Text that something other than Argo CD fills in, and the values that the config gives for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use memchr::memmem;

use super::content::Content;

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

    pub fn are_in(&self, bytes: &[u8]) -> bool {
        self.0
            .iter()
            .any(|(text, _)| memmem::find(bytes, text.as_bytes()).is_some())
    }

    /// What is no UTF-8 stays as it is.
    pub fn fill(&self, content: Arc<Content>) -> Arc<Content> {
        let has_any = self.are_in(&content);
        let Some(Ok(mut filled)) = has_any.then(|| String::from_utf8(content.to_vec())) else {
            return content;
        };
        for (text, value) in &self.0 {
            filled = filled.replace(text, value);
        }
        Content::filled_in(filled.into())
    }
}
