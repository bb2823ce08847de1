//! Runs a file of examples. Empty lines separate them, and each has two lines of header and then a diff:
//!
//! ```text
//! # One sentence that says what goes wrong.
//! # expect: SEVERITY RULE Kind/name
//! ```
//!
//! The `-` side must give that finding and no other error or warning. The `+` side is a near miss that gives no error
//! or warning, and not the expected note either.

use std::fs;

use super::diff::{self, Side};
use super::{findings, repository_file};

struct Example<'t> {
    summary: &'t str,
    expected: &'t str,
    diff: &'t str,
}

impl<'t> Example<'t> {
    /// None if the header is not two lines of the right form.
    fn parse(text: &'t str) -> Option<Self> {
        let (first_line, rest) = text.split_once('\n')?;
        let (second_line, diff) = rest.split_once('\n')?;
        Some(Self {
            summary: first_line.strip_prefix("# ")?,
            expected: second_line.strip_prefix("# expect: ")?,
            diff,
        })
    }
}

/// Describes each side of the examples in one file that gives the wrong findings.
pub fn faults_in(file: &str) -> Vec<String> {
    let content = fs::read_to_string(repository_file(file)).unwrap();
    let mut faults = Vec::new();
    for text in content.split("\n\n") {
        let Some(Example {
            summary,
            expected,
            diff,
        }) = Example::parse(text)
        else {
            panic!("{file}: an example must start with a sentence and `# expect:`\n{text}");
        };
        let found_on = |side| {
            let mut found = findings(&diff::report(diff, side));
            found.retain(|finding| !finding.starts_with("note") || finding == expected);
            found
        };
        let bad = found_on(Side::Bad);
        if bad != [expected] {
            faults.push(format!(
                "{file}: {summary}\n  expected {expected}, found {bad:?}"
            ));
        }
        let good = found_on(Side::Good);
        if !good.is_empty() {
            faults.push(format!("{file}: {summary}\n  the near miss gives {good:?}"));
        }
    }
    faults
}
