//! Refuses the manifests that Argo CD's parser refuses, although yaml-rust2 reads them.

use std::marker::PhantomData;

use serde::de::IgnoredAny;

use super::chunk::Chunk;
use super::{InputError, SourceText, split, typed};

/// serde_yaml and Go's library are both ports of libyaml, so the one answers for the other.
pub fn check(source: &SourceText, chunks: &[Chunk]) -> Result<(), InputError> {
    let text = source.text();
    if let Some(offset) = split::bad_separator(text) {
        return Err(source.error_at(offset, "only a comment may follow `---` on its line"));
    }
    let faults = crate::parallel::map(chunks, |chunk| {
        let whole = &text[chunk.range.clone()];
        // Without schemas, offsets are wrong. So they are left out only for a first look, and only if they have no tab.
        let without_schemas: String = chunk.parsed_ranges().map(|range| &text[range]).collect();
        let is_plain = chunk
            .skipped
            .iter()
            .all(|schema| !text[schema.clone()].contains('\t'));
        if whole.trim_start().starts_with('{') || (is_plain && fault_in(&without_schemas).is_none())
        {
            return None;
        }
        let (offset, cause) = fault_in(whole)?;
        Some(source.error_at(
            chunk.range.start + offset,
            format!("invalid YAML for Argo CD: {cause}"),
        ))
    });
    faults.into_iter().flatten().next().map_or(Ok(()), Err)
}

fn fault_in(document: &str) -> Option<(usize, String)> {
    // Only Go's parser accepts the escape `\'` in double quotes.
    let failure =
        typed::read_with(&document.replace("\\'", "''"), PhantomData::<IgnoredAny>).err()?;
    match failure.cause.split_once(" at position ") {
        Some((cause, offset)) => Some((offset.parse().ok()?, cause.into())),
        None => Some((failure.offset?, failure.cause)),
    }
}
