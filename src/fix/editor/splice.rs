//! Replaces ranges of a text.

use std::fmt;
use std::ops::Range;

/// New text for a byte range. An empty range inserts, and an empty text deletes.
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Leaves out the text, which may hold Secret values.
impl fmt::Debug for Splice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Splice")
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

/// `text` with the splices made, or `None` if two of them overlap. Insertions at one place keep their order.
pub fn spliced(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut result = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for splice in splices {
        result.push_str(text.get(copied_up_to..splice.range.start)?);
        result.push_str(&splice.text);
        copied_up_to = splice.range.end;
    }
    result.push_str(text.get(copied_up_to..)?);
    Some(result)
}
